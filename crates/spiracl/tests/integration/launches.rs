//! `spiracl::host` and the runtime under it: every way of binding, on devices made poorer on purpose.

use std::sync::{Arc, Mutex};

use spiracl::host::{Error, Executable, Target};
use spiracl::options::Profile;
use spiracl::runtime::{self, Arg, Buffer, DeviceInfo, Instance, Range, RangeError};
use spiracl::{MemoryIncludes, Source};

/// Runs `test` in both profiles, on the device as it is and as one with little to offer.
pub fn on_each_target(test: impl Fn(&Target)) {
    let impoverish = |info: &mut DeviceInfo| {
        (info.unified_memory, info.non_semantic_info) = (false, false);
        (info.limits.push_descriptors, info.limits.workgroup_count) = (0, [3, 2, 2]);
        info.features.max_push_constant_size = 128;
    };
    let mut adapter = Instance::new(true).unwrap().default_adapter().unwrap();
    for _ in 0..2 {
        let device = adapter.open().unwrap();
        for profile in [Profile::Portable, Profile::Native] {
            test(&Target::new(device.clone(), Some(profile)));
        }
        device.finish().unwrap();
        impoverish(&mut adapter.info);
    }
}

pub fn build(target: &Target, flags: &str, source: &str) -> Executable {
    let mut options = target.options().clone();
    options.apply_str(flags).unwrap();
    target
        .build(vec![Source::new("test.cl", source)], &options, &MemoryIncludes::new())
        .unwrap_or_else(|error| panic!("{error}"))
}

pub fn buffer(target: &Target, values: &[u32]) -> Buffer {
    target
        .device()
        .buffer_from(&values.iter().flat_map(|value| value.to_ne_bytes()).collect::<Vec<_>>())
        .unwrap()
}

pub fn read(target: &Target, buffer: &Buffer) -> Vec<u32> {
    target
        .device()
        .read_to_vec(buffer)
        .unwrap()
        .as_chunks()
        .0
        .iter()
        .map(|&word| u32::from_ne_bytes(word))
        .collect()
}

pub fn once() -> Range {
    Range::new(&[1])
}

#[test]
fn a_split_range_gives_every_work_item_its_own_ids() {
    let source = "kernel void k(global uint *out) {
        global uint *mine = out + 6 * get_global_linear_id();
        for (int axis = 0; axis < 3; axis++) {
            mine[axis] = get_global_id(axis) << 16 | get_group_id(axis) << 8 | get_local_size(axis);
            mine[3 + axis] = get_global_size(axis) << 16 | get_num_groups(axis) << 8 | get_enqueued_local_size(axis);
        }
    }";
    let (global, local, offset) = ([9, 7, 3], [2, 3, 1], [5, 6, 7]);
    let item = |id: [u32; 3]| {
        let group = [0, 1, 2].map(|axis| id[axis] / local[axis]);
        let own = [0, 1, 2].map(|a| {
            (id[a] + offset[a]) << 16 | group[a] << 8 | local[a].min(global[a] - group[a] * local[a])
        });
        [own, [0, 1, 2].map(|a| global[a] << 16 | global[a].div_ceil(local[a]) << 8 | local[a])].concat()
    };
    let expected: Vec<_> =
        (0..9 * 7 * 3).flat_map(|index| item([index % 9, index / 9 % 7, index / 63])).collect();
    on_each_target(|target| {
        let (kernel, out) = (
            build(target, "-cl-std=CL2.0", source).kernel("k").unwrap(),
            buffer(target, &vec![0; expected.len()]),
        );
        kernel
            .launch(&[Arg::Buffer(out.clone())], &Range::new(&global).with_local(&local).with_offset(&offset))
            .unwrap();
        assert_eq!(read(target, &out), expected);
    });
}

#[test]
fn chosen_work_groups_fit_and_are_even_where_they_must_be() {
    let limits = Instance::new(false).unwrap().default_adapter().unwrap().info.limits;
    let choose =
        |global: &[u32], uniform| Range { uniform, ..Range::new(global) }.local_size(None, &limits).unwrap();
    assert_eq!(choose(&[1 << 20], true), [256, 1, 1]);
    assert_eq!(choose(&[1000], true), [250, 1, 1]);
    assert_eq!((choose(&[1009], true), choose(&[1009], false)), ([1, 1, 1], [256, 1, 1]));
    let tile = choose(&[640, 480], true);
    assert!(tile[0] >= 16 && tile[1] > 1 && tile[0] * tile[1] == 256, "{tile:?}");
    assert_eq!(
        Range::new(&[8]).with_local(&[4]).local_size(Some([2, 1, 1]), &limits),
        Err(RangeError::Required([2, 1, 1]))
    );
    assert_eq!(
        Range::new(&[8]).with_offset(&[u32::MAX]).local_size(None, &limits),
        Err(RangeError::TooLarge)
    );
}

#[test]
fn a_prime_range_has_uneven_groups_only_if_the_kernel_cannot_tell() {
    const PRIME: u32 = 257;
    let source = "#define ID (get_global_id(1) * get_global_size(0) + get_global_id(0))
        kernel void blind(global uint *out) { out[ID] += get_global_size(0); }
        kernel void asks(global uint *out) { out[ID] = get_local_size(out[ID]); }
        kernel void shares(global uint *out) { local uint id; id = ID; out[atomic_or(&id, 0)] = 1; }";
    let target = Target::new(Instance::new(true).unwrap().default_adapter().unwrap().open().unwrap(), None);
    let (program, range) = (build(&target, "", source), Range::new(&[PRIME; 2]));
    for (name, group, value) in
        [("blind", None, PRIME), ("asks", Some([1; 3]), 1), ("shares", Some([1; 3]), 1)]
    {
        let (kernel, out) = (program.kernel(name).unwrap(), buffer(&target, &vec![0; PRIME.pow(2) as usize]));
        let args = [Arg::Buffer(out.clone())];
        kernel.launch(&args, &range).unwrap();
        assert_eq!(kernel.assumptions(&args, &range).unwrap().group_size, group, "{name}");
        assert!(read(&target, &out).iter().all(|&found| found == value), "{name}");
    }
}

#[test]
fn plain_data_arrives_wherever_it_is_put() {
    let source = "typedef struct { uint words[N]; } Table;
        constant uint primes[] = {2, 3, 5, 7};
        kernel void k(uchar index, global uint *total, Table table, local uint *scratch) {
            scratch[index] = table.words[N - 1];
            *total += scratch[index] * primes[index];
        }";
    on_each_target(|target| {
        for (words, flags) in [(2, ""), (2, "-pod-ubo"), (300, "")] {
            let (kernel, total) = (
                build(target, &format!("-DN={words} {flags}"), source).kernel("k").unwrap(),
                buffer(target, &[0]),
            );
            // More launches than one batch or one descriptor pool holds.
            for round in 0..200u32 {
                let table = Arg::bytes(&round.to_ne_bytes().repeat(words));
                kernel
                    .launch(&[Arg::bytes(&[3]), Arg::Buffer(total.clone()), table, Arg::Local(16)], &once())
                    .unwrap();
            }
            assert_eq!(read(target, &total), [7 * (0..200).sum::<u32>()]);
        }
    });
}

#[test]
fn a_kernel_can_tell_null_and_repeated_buffers() {
    let source = "kernel void k(global uint *out, global uint *a, global uint *b) {
        *out = !b ? 1 : a == b ? 2 : a + *out == b ? *b : 4;
    }";
    on_each_target(|target| {
        let skip = target.device().info().limits.buffer_alignment;
        let (whole, other) =
            (buffer(target, &[vec![0; skip as usize / 4], vec![3]].concat()), buffer(target, &[0]));
        let (head, tail) = (whole.slice(0, 4).unwrap(), whole.slice(skip, 4).unwrap());
        let kernel = build(target, "", source).kernel("k").unwrap();
        let results =
            [Arg::Null, Arg::Buffer(whole.clone()), Arg::Buffer(tail), Arg::Buffer(other)].map(|second| {
                let out = buffer(target, &[skip as u32 / 4]);
                kernel
                    .launch(&[Arg::Buffer(out.clone()), Arg::Buffer(head.clone()), second], &once())
                    .unwrap();
                read(target, &out)[0]
            });
        assert_eq!(results, [1, 2, 3, 4]);
    });
}

#[test]
fn kernels_lowered_apart_share_the_variables_of_their_program() {
    let source = "global uint other = 9, count = 40, *global place = &count;
        kernel void bump(void) { ++*place; }
        kernel void get(global uint *out) { *out = count + other; }";
    on_each_target(|target| {
        let (program, out) = (build(target, "-cl-std=CL2.0", source), buffer(target, &[0]));
        program.kernel("bump").unwrap().launch(&[], &once()).unwrap();
        program.kernel("get").unwrap().launch(&[Arg::Buffer(out.clone())], &once()).unwrap();
        assert_eq!(read(target, &out), [50]);
    });
}

#[test]
fn printf_arrives_in_the_order_of_launches_and_stops_when_full() {
    let source = r#"kernel void k(int n) { for (int i = 0; i < n; i++) printf("%s %d %.1v2hlf %v3hhd\n", "n", n, (float2)(0.5f, i), (char3)(1, -2, 3)); }"#;
    on_each_target(|target| {
        let printed = Arc::new(Mutex::new(Vec::<u8>::new()));
        let sink = printed.clone();
        target.device().set_printf_sink(move |text| sink.lock().unwrap().extend(text));
        let kernel = build(target, "-printf-buffer-size=64", source).kernel("k").unwrap();
        for n in [1i32, 100] {
            kernel.launch(&[Arg::bytes(&n.to_ne_bytes())], &once()).unwrap();
        }
        target.device().finish().unwrap();
        let printed = String::from_utf8(printed.lock().unwrap().clone()).unwrap();
        assert_eq!(printed, "n 1 0.5,0.0 1,-2,3\nn 100 0.5,0.0 1,-2,3\nn 100 0.5,1.0 1,-2,3\n");
    });
}

#[test]
fn fma_rounds_once_whether_or_not_the_driver_is_known_to_fuse() {
    // With `e` the epsilon, `(1 + e)(1 - e) - 1` is `-e²`, or zero if the product is rounded.
    let source = "
        kernel void k(global uint *exact, float one) {
            exact[0] = fma(1 + FLT_EPSILON * one, 1 - FLT_EPSILON * one, -one) == -0x1p-46f;
            exact[1] = fma(1 + DBL_EPSILON * one, 1 - DBL_EPSILON * one, -(double)one) == -0x1p-104;
        }";
    let mut adapter = Instance::new(true).unwrap().default_adapter().unwrap();
    for fused in [adapter.info.features.fused_fma, spiracl::options::FloatWidths::NONE] {
        adapter.info.features.fused_fma = fused;
        let target = Target::new(adapter.open().unwrap(), None);
        let exact = target.device().buffer(8).unwrap();
        let args = [Arg::Buffer(exact.clone()), Arg::bytes(&1f32.to_ne_bytes())];
        build(&target, "", source).kernel("k").unwrap().launch(&args, &once()).unwrap();
        assert_eq!(target.device().read_to_vec(&exact).unwrap(), [1, 0, 0, 0, 1, 0, 0, 0], "{fused:?}");
    }
}

#[test]
fn a_wrong_argument_is_named() {
    on_each_target(|target| {
        let kernel = build(target, "", "kernel void k(float scale) {}").kernel("k").unwrap();
        let problem = "must be a value of 4 bytes (float scale), but it is a value of 8 bytes".into();
        assert_eq!(
            kernel.launch(&[Arg::bytes(&[0; 8])], &once()),
            Err(Error::Runtime(runtime::Error::Argument { ordinal: 0, problem }))
        );
    });
}
