//! Every overload that Vulkan supports compiles to a valid module.

use std::fmt::Write;
use std::sync::Mutex;

use spiracl::builtins::{Class, Lowering, Overload, Pointer, Space, Ty, families};

use crate::workspace::Workspace;

const FLAGS: &str = "-cl-std=CL2.0 -cl-arm-integer-dot-product -enable-printf -spv-version=1.3 -w";
/// The validator's time grows faster than the size of a function or a module.
const CALLS_IN_A_KERNEL: usize = 16;
const CALLS_IN_A_MODULE: usize = 256;

/// An expression of type `ty` whose value the compiler cannot know, or else a constant that `seed` picks.
fn argument(ty: Ty, position: usize, seed: usize) -> String {
    match ty {
        Ty::Pointer(Pointer { to: spiracl::builtins::Pointee::Event, .. }) => "&event".into(),
        Ty::Pointer(pointer) => {
            let base = match pointer.space {
                Space::Private => "own",
                Space::Constant => "table",
                Space::Local => "shared",
                Space::Global => "out",
                Space::Generic => ["out", "shared"][seed % 2],
            };
            format!("({ty}){base}")
        }
        Ty::Image(_) => "image".into(),
        Ty::Sampler => "sampler".into(),
        Ty::Event => "event".into(),
        Ty::MemoryOrder => {
            format!(
                "memory_order_{}",
                ["relaxed", "acquire", "release", "acq_rel", "seq_cst"][(seed + position) % 5]
            )
        }
        Ty::MemoryScope => format!("memory_scope_{}", ["work_group", "device", "sub_group"][seed % 3]),
        _ => format!("*(global const {ty} *)(in + {position})"),
    }
}

fn statement(overload: Overload, index: usize) -> String {
    let mut args: Vec<_> =
        overload.params().enumerate().map(|(position, ty)| argument(ty, position, index)).collect();
    if overload.stem().contains("clustered") {
        *args.last_mut().unwrap() = "4u".into();
    } else if overload.lowering() == Lowering::Printf {
        args = vec![r#""%v2hld""#.into(), "*(global const int2 *)in".into()];
    }
    let call = format!("{}({})", overload.name(), args.join(", "));
    match overload.result() {
        Ty::Void => format!("{call};"),
        Ty::Event => format!("event = {call};"),
        Ty::Bool | Ty::Pointer(_) => format!("*(global int *)(out + {index}) = !{call};"),
        result => format!("*(global {result} *)(out + {index}) = {call};"),
    }
}

pub fn program(overloads: &[Overload]) -> String {
    let mut source = String::from("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n");
    let without_images = overloads.chunk_by(|a, b| a.class() != Class::Image && b.class() != Class::Image);
    let mut index = 0;
    for calls in without_images.flat_map(|run| run.chunks(CALLS_IN_A_KERNEL)) {
        let image = calls[0]
            .image()
            .map_or(String::new(), |call| format!(", {} image, sampler_t sampler", call.image));
        let buffers =
            "global uint16 (*restrict out)[2], global const uint16 (*restrict in)[2], constant uint *table";
        let _ = writeln!(source, "kernel void k{index}({buffers}{image}) {{");
        source += "local uint16 shared[4]; uint16 own[2]; event_t event = 0;\n";
        for &overload in calls {
            let _ = writeln!(source, "{} // {overload}", statement(overload, index));
            index += 1;
        }
        source += "}\n";
    }
    source
}

#[test]
fn every_supported_overload_compiles_to_a_valid_module() {
    let options: spiracl::Options = FLAGS.parse().unwrap();
    let has = |extension| options.has(extension);
    let is_supported = |overload: &Overload| {
        overload.requirement().extension.is_none_or(has)
            && !overload.image().is_some_and(|call| call.image.kind.is_multisampled())
    };
    let overloads: Vec<_> = families().flat_map(|family| family.overloads()).filter(is_supported).collect();
    assert!(overloads.len() > 14_000, "only {} overloads", overloads.len());

    let batches = Mutex::new(overloads.chunks(CALLS_IN_A_MODULE).enumerate());
    let failures = Mutex::new(Vec::new());
    let next = || batches.lock().unwrap().next();
    let work = || {
        while let Some((number, batch)) = next() {
            let folder = Workspace::new(&[("all.cl", &program(batch))]);
            let profile = ["portable", "native"][number % 2];
            let check = || {
                folder.succeed(&format!("all.cl -o all.spv {FLAGS} -profile={profile}"));
                folder.judge("spirv-val", &["--target-env", "vulkan1.1", "all.spv"]);
            };
            if std::panic::catch_unwind(check).is_err() {
                failures.lock().unwrap().push(format!(
                    "{} to {} ({profile})",
                    batch[0],
                    batch[batch.len() - 1]
                ));
            }
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(work);
        }
    });
    assert_eq!(failures.into_inner().unwrap(), Vec::<String>::new());
}

#[test]
fn sub_groups_name_the_spirv_version_that_they_need() {
    let source = "kernel void k(global int *p) {\n    *p = sub_group_reduce_add(*p);\n}";
    let message = Workspace::new(&[("k.cl", source)]).fail("k.cl -cl-std=CL2.0 -spv-version=1.0");
    assert!(message.starts_with("k.cl:2:") && message.contains("-spv-version=1.3"), "{message}");
}
