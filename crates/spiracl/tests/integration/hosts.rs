//! The library as a guest in other programs: on small stacks, and on many threads.

use spiracl::options::Format;
use spiracl::{Compiler, Error, Source};
use spiracl_generator::shapes::{DEEP, EXPLOSIVE, LONG, Shape, TANGLED};
use spiracl_generator::{Program, test_file};

const SMALL_STACK: usize = 128 << 10;
const TARGETS: [(&str, Format); 7] = [
    ("-spv-version=1.3 -enable-printf", Format::Spirv),
    ("-O0 -g --profile=native -enable-printf", Format::Spirv),
    ("--target=opencl", Format::Spirv),
    ("--target=spir", Format::LlvmBitcode),
    ("--target=spir -O0", Format::LlvmText),
    ("--target=amdgpu -mcpu=gfx1100", Format::LlvmBitcode),
    ("--target=directx --kernel=k", Format::Dxil),
];

fn compile(source: &str, (flags, format): (&str, Format)) -> Result<Vec<u8>, Error> {
    Ok(Compiler::new(flags.parse()?).emit(vec![Source::new("k.cl", source)], format)?.bytes)
}

fn on_a_small_stack(run: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(SMALL_STACK).spawn(run).unwrap().join().unwrap();
}

#[track_caller]
fn assert_compiles(shape: &Shape, size: usize) {
    for target in TARGETS {
        if let Err(error) = compile(&(shape.source)(size), target) {
            panic!("{} of {size} with {}: {:.400}", shape.name, target.0, error.to_string());
        }
    }
}

#[test]
fn every_shape_compiles_for_every_target() {
    on_a_small_stack(|| {
        LONG.iter().chain(TANGLED).for_each(|shape| assert_compiles(shape, 50));
        EXPLOSIVE.iter().for_each(|shape| assert_compiles(shape, 5));
    });
}

#[test]
fn nesting_needs_none_of_the_hosts_stack() {
    on_a_small_stack(|| {
        for shape in DEEP {
            assert_compiles(shape, 120);
            // Just within each of the limits, and then past them all.
            for depth in [250, 500, 1000] {
                let outcome = compile(&(shape.source)(depth), TARGETS[0]);
                assert!(
                    outcome.err().is_none_or(|error| error.to_string().contains(" nest")),
                    "{}",
                    shape.name
                );
            }
            let error = compile(&(shape.source)(1100), TARGETS[0]).unwrap_err();
            assert!(
                error.to_string().contains(" nest") && error.diagnostics[0].span.is_some(),
                "{}",
                shape.name
            );
        }
    });
}

#[test]
fn output_is_the_same_on_any_number_of_threads() {
    let source = |seed| test_file(&[Program::generate(seed, false)]).replace(&format!("p{seed}_main"), "k");
    let outputs = |seed| TARGETS.map(|target| compile(&source(seed), target).unwrap());
    let alone: Vec<_> = (0..6).map(outputs).collect();
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..6).map(|seed| scope.spawn(move || outputs(seed))).collect();
        assert!(threads.into_iter().map(|thread| thread.join().unwrap()).eq(alone.iter().cloned()));
    });
    // Another process has other addresses and other seeds for its hash tables.
    let workspace = crate::workspace::Workspace::new(&[("k.cl", &source(0))]);
    for ((flags, format), expected) in TARGETS.into_iter().zip(&alone[0]) {
        let format = format.name();
        workspace.succeed(&format!("k.cl -w {flags} --output-format={format} -o k.out"));
        assert!(workspace.read("k.out") == *expected, "{flags}");
    }
}
