//! Kernels that are finished at launch: what each launch lets them assume, and the values that they give.

use spiracl::Assumptions;
use spiracl::host::{Kernel, Target};
use spiracl::runtime::{Arg, Range};

use crate::launches::{buffer, build, on_each_target, once, read};

fn kernel(target: &Target, source: &str) -> Kernel {
    build(target, "", source).kernel("k").unwrap()
}

fn run(kernel: &Kernel, args: &[Arg], range: &Range) -> Assumptions {
    kernel.launch(args, range).unwrap();
    kernel.assumptions(args, range).unwrap()
}

fn int(value: u32) -> Arg {
    Arg::bytes(&value.to_ne_bytes())
}

#[test]
fn a_buffer_passed_twice_is_not_taken_to_be_apart() {
    let source = "kernel void k(global uint *sum, global const uint *terms, int count) {
        for (int i = 0; i < count; i++) sum[1] += terms[i];
    }";
    on_each_target(|target| {
        let kernel = kernel(target, source);
        let (sum, terms) = (buffer(target, &[1, 2, 3]), buffer(target, &[1, 2, 3]));
        let apart = run(&kernel, &[Arg::Buffer(sum.clone()), Arg::Buffer(terms.clone()), int(3)], &once());
        assert_eq!((apart.apart, read(target, &sum)), (0b11, vec![1, 8, 3]));
        let twice = run(&kernel, &[Arg::Buffer(terms.clone()), Arg::Buffer(terms.clone()), int(3)], &once());
        assert_eq!((twice.apart, read(target, &terms)), (0, vec![1, 9, 3]));
    });
}

#[test]
fn parts_of_one_buffer_are_apart_only_if_they_share_no_byte() {
    let source = "kernel void k(global uint *to, global const uint *from) {
        for (int i = 0; i < 128; i++) to[i] = from[i] + 1;
    }";
    on_each_target(|target| {
        let (kernel, whole) = (kernel(target, source), buffer(target, &[0; 256]));
        let part = |start: u64| Arg::Buffer(whole.slice(4 * start, 512).unwrap());
        assert_eq!(run(&kernel, &[part(128), part(0)], &once()).apart, 0b11);
        assert_eq!(run(&kernel, &[part(64), part(0)], &once()).apart, 0);
        assert_eq!(read(target, &whole), [[0; 64], [1; 64], [2; 64], [1; 64]].concat());
    });
}

#[test]
fn an_odd_offset_is_not_taken_to_be_aligned() {
    let source = "kernel void k(global char *bytes, ulong offset) {
        global uint *data = (global uint *)(bytes + offset);
        vstore4(vload4(0, data).wzyx, 0, data);
    }";
    on_each_target(|target| {
        let (kernel, data) = (kernel(target, source), buffer(target, &[1, 2, 3, 4, 5]));
        let at = |offset: u64| [Arg::Buffer(data.clone()), Arg::bytes(&offset.to_ne_bytes())];
        assert_eq!(run(&kernel, &at(0), &once()).multiples, 0b10);
        assert_eq!(run(&kernel, &at(4), &once()).multiples, 0);
        assert_eq!(read(target, &data), [4, 5, 1, 2, 3]);
    });
}

#[test]
fn an_integer_is_taken_for_a_multiple_only_while_it_is_one() {
    let source = "kernel void k(global uint *out, global const uchar *bytes, uint start) {
        *out = bytes[start] << 24 | bytes[start + 1] << 16 | bytes[start + 2] << 8 | bytes[start + 3];
    }";
    on_each_target(|target| {
        let (kernel, out) = (kernel(target, source), buffer(target, &[0]));
        let bytes = target.device().buffer_from(&Vec::from_iter(0..64)).unwrap();
        for (start, multiples) in [(16, 0b100), (17, 0), (32, 0b100), (2, 0)] {
            let args = [Arg::Buffer(out.clone()), Arg::Buffer(bytes.clone()), int(start)];
            assert_eq!(run(&kernel, &args, &once()).multiples, multiples);
            assert_eq!(read(target, &out), [0x0001_0203 + start * 0x0101_0101]);
        }
    });
}

#[test]
fn only_a_whole_range_fixes_the_group_size_and_only_so_many_sizes_do() {
    let source = "kernel void k(global uint *out) { out[get_global_id(0)] = get_local_size(0) << 8 | get_local_id(0); }";
    on_each_target(|target| {
        let (kernel, out) = (kernel(target, source), buffer(target, &[0; 40]));
        let size_for = |range: Range| run(&kernel, &[Arg::Buffer(out.clone())], &range).group_size;
        assert_eq!(size_for(Range::new(&[2]).with_local(&[2]).with_offset(&[1])), None);
        assert_eq!(read(target, &out)[..4], [0, 0x200, 0x201, 0]);
        assert_eq!(size_for(Range::new(&[3]).with_local(&[2])), None);
        assert_eq!(read(target, &out)[..4], [0x200, 0x201, 0x100, 0]);
        for size in 1..=18 {
            assert_eq!(
                size_for(Range::new(&[2 * size]).with_local(&[size])),
                (size < 16).then_some([size, 1, 1])
            );
            let group = (0..size).map(|id| size << 8 | id);
            assert_eq!(read(target, &out)[..2 * size as usize], Vec::from_iter(group.clone().chain(group)));
        }
    });
}

#[test]
fn a_pointer_that_was_stored_still_reaches_its_buffer() {
    let source = "kernel void k(global uint *data, global ulong *slot, int stores) {
        if (stores) { *slot = (ulong)data; return; }
        uint before = *data;
        *(global uint *)*slot += 5;
        data[1] = *data - before;
    }";
    on_each_target(|target| {
        let (kernel, data, slot) = (kernel(target, source), buffer(target, &[1, 0]), buffer(target, &[0, 0]));
        for stores in [1, 0] {
            run(&kernel, &[Arg::Buffer(data.clone()), Arg::Buffer(slot.clone()), int(stores)], &once());
        }
        assert_eq!(read(target, &data), [6, 5]);
    });
}

#[test]
fn atomics_reach_a_buffer_whether_or_not_it_is_passed_twice() {
    let source = "kernel void k(global uint *counts, global uint *steps) {
        atomic_add(counts, steps[1]);
        steps[2] = steps[0];
    }";
    on_each_target(|target| {
        let (kernel, counts, steps) =
            (kernel(target, source), buffer(target, &[1, 2, 0]), buffer(target, &[7, 10, 0]));
        run(&kernel, &[Arg::Buffer(counts.clone()), Arg::Buffer(steps.clone())], &once());
        run(&kernel, &[Arg::Buffer(counts.clone()), Arg::Buffer(counts.clone())], &once());
        assert_eq!([read(target, &counts), read(target, &steps)], [[13, 2, 13], [7, 10, 7]]);
    });
}
