//! Flags as clspv's users and clvk write them.

use spiracl_options::*;

fn options(line: &str) -> Options {
    line.parse().unwrap()
}

fn error(line: &str) -> String {
    line.parse::<Invocation>().unwrap_err().to_string()
}

#[test]
fn every_spelling_of_a_flag_means_the_same() {
    let mut expected = Options::default();
    expected.language.standard = Standard::Cl2_0;
    expected.device.fp64 = false;
    expected.optimization.enabled = false;
    expected.preprocessor.define("N(x)", "x==2");
    expected.preprocessor.include_directories.push("a b".into());
    for line in [
        "-cl-std=CL2.0 -fp64=0 -O0 -DN(x)=x==2 '-Ia b'",
        "--cl-std CL2.0 --fp64=false -O 0 -D \"N(x)=x==2\" -I 'a b'",
        "-cl-std=CL3.0 -cl-std=CL2.0 -fp64 -fp64=0 -cl-opt-disable -D=N(x)=x==2 -I='a b' -g=0",
    ] {
        assert_eq!(options(line), expected, "{line}");
    }
}

#[test]
fn macros_keep_their_order() {
    let define = |name: &str, value: &str| Macro::Define { name: name.into(), value: value.into() };
    let macros = options("-DA -UA -DA=").preprocessor.macros;
    assert_eq!(macros, [define("A", "1"), Macro::Undefine("A".into()), define("A", "")]);
}

#[test]
fn lists_accumulate_as_clvk_expects() {
    let options = options(
        "-no-8bit-storage=ubo -no-8bit-storage=ssbo -rounding-mode-rte=16,32 \
         --use-native-builtins=fma, --use-native-builtins=ceil,sqrt,",
    );
    assert_eq!(options.device.storage_8bit, NarrowStorage { push_constant: true, ..NarrowStorage::NONE });
    assert_eq!(options.device.rounding_mode_rte, FloatWidths { double: false, ..FloatWidths::ALL });
    assert_eq!(options.math.native_builtins, ["ceil", "sqrt"]);
}

#[test]
fn explicit_choices_override_the_profile_in_any_order() {
    let memory = |line| (options(line).pointer_bits(), options(line).device_addresses());
    assert_eq!(memory(""), (32, false));
    assert_eq!(memory("-arch=spir64"), (64, false));
    assert_eq!(memory("-arch=spirv64 -physical-storage-buffers"), (64, true));
    assert_eq!(memory("--profile native"), (64, true));
    assert_eq!(memory("-arch=spir --profile native"), (32, false));
    assert_eq!(memory("-physical-storage-buffers=0 --profile native"), (64, false));
}

#[test]
fn features_follow_the_standard_the_list_and_the_device() {
    use Extension::*;
    let state = |line, extension| (options(line).has(extension), options(line).defines(extension));
    assert_eq!(state("", GenericAddressSpace), (false, false));
    assert_eq!(state("-cl-std=CL2.0", GenericAddressSpace), (true, true));
    assert_eq!(state("-cl-std=CL3.0", GenericAddressSpace), (false, false));
    assert_eq!(state("-cl-std=CL3.0 -profile=native", GenericAddressSpace), (true, true));
    assert_eq!(state("-cl-std=CL3.0", AtomicScopeDevice), (true, false));
    let listed = "-cl-std=CL3.0 -enable-feature-macros=__opencl_c_generic_address_space";
    assert_eq!(state(listed, GenericAddressSpace), (true, true));
    assert_eq!(state(listed, AtomicScopeDevice), (false, false));
    assert_eq!(state(listed, Fp64), (true, true));
    assert_eq!(state("-fp64=0", KhrFp64), (false, false));
}

#[test]
fn mistakes_say_what_to_change() {
    for (line, expected) in [
        ("--global-ofset=1", "unknown option '--global-ofset'; did you mean '--global-offset'?"),
        ("-o", "'-o' needs a value"),
        ("-fp64=no", "'no' is not 0 or 1"),
        ("-spv-version=2.0", "'2.0' is not one of 1.0, 1.1"),
        ("-max-ubo-size=-1", "'-1' is not a number"),
        ("-cl-std=CLC++", "needs a C++ front end"),
        ("-x c++", "'c++' is not one of cl, ir"),
        ("--target=vulkan --output-format=bc", "has no format"),
        ("-enable-feature-macros=__opencl_c_subgroup", "did you mean '__opencl_c_subgroups'?"),
        ("-pod-pushconstant -pod-ubo", "'-pod-ubo' and '-pod-pushconstant' cannot be used together"),
        (
            "-pod-pushconstant -cluster-pod-kernel-args=0",
            "'-pod-pushconstant' and '-cluster-pod-kernel-args=0'",
        ),
        ("-rounding-mode-rte=16 -fp16=0", "'-rounding-mode-rte=16' and '-fp16=0'"),
        (
            "-denorm-preserve=16,32 -denorm-flush-to-zero=32",
            "'-denorm-preserve=32' and '-denorm-flush-to-zero=32'",
        ),
        ("-profile=native -constant-args-ubo", "'-profile=native' and '-constant-args-ubo'"),
        ("-physical-storage-buffers", "add '-arch=spir64'"),
    ] {
        assert!(error(line).contains(expected), "{line}: {}", error(line));
    }
    assert_eq!(options("-pod-ubo -pod-pushconstant=0").interface.pod_arguments, PodArguments::UniformBuffer);
}

#[test]
fn build_options_name_no_files_and_fail_whole() {
    let mut options = Options::default();
    for line in ["-DA -o out.spv", "-DA kernel.cl", "-DA -E"] {
        assert!(options.apply_str(line).is_err(), "{line}");
        assert_eq!(options, Options::default());
    }
}

#[test]
fn files_may_come_anywhere() {
    let invocation: Invocation = "a.cl -o=x.spv - -MFdeps -- -b.cl".parse().unwrap();
    assert_eq!(invocation.inputs, ["a.cl", "-", "-b.cl"].map(std::path::PathBuf::from));
    assert_eq!((invocation.output, invocation.dependency_file), (Some("x.spv".into()), Some("deps".into())));
}

#[test]
fn the_docs_hold_the_table() {
    let docs = include_str!("../../../docs/options.md");
    let start = docs.find("| Option |").unwrap_or(docs.len());
    assert!(docs[start..] == markdown(), "docs/options.md must end with:\n\n{}", markdown());
}

#[test]
fn the_target_decides_the_format_and_the_pointer_width() {
    use spiracl_options::{Format, Target};
    let chosen = |line: &str| {
        let invocation: Invocation = line.parse().unwrap();
        (invocation.options.target, invocation.format(), invocation.options.pointer_bits())
    };
    assert_eq!(chosen("-o a.bc"), (Target::Vulkan, Format::Spirv, 32));
    assert_eq!(chosen("--output-format=bc"), (Target::Spir, Format::LlvmBitcode, 32));
    assert_eq!(chosen("--target spir"), (Target::Spir, Format::LlvmText, 64));
    assert_eq!(chosen("--target spir -arch=spir -o a.bc"), (Target::Spir, Format::LlvmBitcode, 32));
    assert_eq!(chosen("--target amdgpu -mcpu=gfx90a -o a.hsaco"), (Target::AmdGpu, Format::CodeObject, 64));
    let refusal = |line: &str| line.parse::<Invocation>().unwrap_err().to_string();
    assert!(refusal("--target amdgpu -mcpu=gfx1").contains("gfx1030, gfx1031"));
    assert!(refusal("--target amdgpu").contains("-mcpu=gfx1100"));
    assert!(refusal("--target spir --output-format=hsaco").ends_with("it has ll, bc"));
}
