//! What each fuzz target does with its input. None may panic, hang or run away with memory.
//!
//! Whatever parses goes on through the rest of the compiler, where debug builds verify the IR after each pass.

// The driver keeps this to itself.
#[path = "../../crates/opencl/src/program/binary.rs"]
pub mod program_binary;

use std::path::Path;

use program_binary::Binary;
use spiracl::builtins::names::{Prototype, Scheme, SpirVersion, Target, demangle_within};
use spiracl::cases::Config;
use spiracl::options::Invocation;
use spiracl::reflection::Reflection;
use spiracl::{Compiler, Options, Source};

const CONFIGURATIONS: [&str; 8] = [
    "-enable-printf -spv-version=1.3",
    "-cl-std=CL2.0 --profile=native -enable-printf -spv-version=1.6",
    "-cl-std=CL3.0 -O0 -g -int8=0 -int16=0 -spv-version=1.3",
    "-cl-std=CL2.0 --target=opencl",
    "-cl-std=CL2.0 --target=spir",
    "-cl-std=CL2.0 --target=spir -O0",
    "-cl-std=CL2.0 --target=amdgpu -mcpu=gfx1100",
    "-cl-std=CL2.0 --target=directx --local-size=8",
];

fn compile_with(options: Options, name: &str, bytes: &[u8]) {
    let formats = options.target.formats();
    let format = formats[bytes.len() / 32 % formats.len().min(2)];
    if let Err(error) = Compiler::new(options).isolated().emit(vec![Source::new(name, bytes)], format) {
        assert!(!error.to_string().is_empty());
    }
}

/// The input's length picks the options, so that an input that fails is a plain file for the command.
fn compile(name: &str, bytes: &[u8]) {
    let flags = CONFIGURATIONS[bytes.len() / 4 % CONFIGURATIONS.len()];
    compile_with(flags.parse().expect("the flags are valid"), name, bytes);
}

pub fn source(bytes: &[u8]) {
    compile("input.cl", bytes);
}

pub fn llvm_text(bytes: &[u8]) {
    compile("input.ll", bytes);
}

pub fn llvm_bitcode(bytes: &[u8]) {
    compile("input.bc", bytes);
}

pub fn spirv(bytes: &[u8]) {
    compile("input.spv", bytes);
}

pub fn options(bytes: &[u8]) {
    const KERNEL: &str = "constant int table[] = { 1, 2 };
        kernel void k(global int *p, local short *q, char c, float3 f) { *q = c; p[get_global_id(0)] = table[*q] / f.z; }";
    let line = String::from_utf8_lossy(bytes);
    drop(line.parse::<Invocation>());
    if let Ok(mut options) = line.parse::<Options>() {
        options.optimization = Options::default().optimization;
        compile_with(options, "input.cl", KERNEL.as_bytes());
    }
}

pub fn names(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    for target in [Target::Spir, Target::Spir64, Target::Amdgcn] {
        let scheme = Scheme { target, version: SpirVersion::V2_0 };
        demangle_within(bytes, scheme);
        for prototype in
            [Prototype::demangle(&text, scheme), Prototype::parse(&text, scheme)].into_iter().flatten()
        {
            drop((prototype.to_string(), prototype.overload()));
            if let Ok(name) = prototype.mangle(scheme) {
                let again = Prototype::demangle(&name, scheme).and_then(|read| read.mangle(scheme));
                assert!(again.ok().is_none_or(|again| again == name), "{name}");
            }
        }
    }
}

pub fn test_format(bytes: &[u8]) {
    // Such a key would open a file of the fuzzer's choosing.
    if bytes.windows(5).any(|word| word == b"_file") {
        return;
    }
    for name in ["input.cl", "input.program_test"] {
        for test in
            Config::of(Path::new(name), Source::new(name, bytes)).map_or(Vec::new(), |config| config.tests)
        {
            test.settings.range();
            let contents: Vec<_> = test.arguments().map(|(index, _, contents)| (index, contents)).collect();
            let read =
                |wanted| contents.iter().find(|(index, _)| *index == wanted).map(|(_, bytes)| bytes.clone());
            drop(test.check(|index| Ok(read(index).unwrap_or_default())));
        }
    }
}

/// A program binary, which may also be a Vulkan module with reflection.
pub fn binary(bytes: &[u8]) {
    // No mutation would get past the checksum.
    let body = &bytes[..bytes.len().saturating_sub(4)];
    let sealed = [body, &crc32fast::hash(body).to_le_bytes()].concat();
    for binary in [bytes, &sealed].into_iter().filter_map(Binary::decode) {
        assert_eq!(Binary::decode(&binary.encode()).as_ref(), Some(&binary));
        if let Binary::Module(words) = binary {
            Reflection::parse(&words).expect("decoding has parsed it").descriptor_map().to_string();
        }
    }
}
