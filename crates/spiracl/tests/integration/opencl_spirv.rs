//! OpenCL SPIR-V, as spirv-val judges it. `cargo xtask target opencl` runs kernels.

use spiracl::builtins::{Class, Overload, families};

use crate::every_builtin;
use crate::llvm_targets::EVERYTHING;
use crate::workspace::Workspace;

impl Workspace {
    /// Compiles k.cl, validates it for `environment`, reads it back, and gives its assembly text.
    #[track_caller]
    fn valid_kernels(&self, flags: &str, environment: &str) -> String {
        self.succeed(&format!("k.cl --target opencl -w {flags}"));
        self.judge("spirv-val", &["--target-env", environment, "a.spv"]);
        self.succeed("a.spv --target spir -o back.bc");
        self.judge("spirv-dis", &["a.spv"])
    }
}

#[test]
fn every_kind_of_argument_and_pipes() {
    let folder = Workspace::new(&[("k.cl", EVERYTHING)]);
    for (flags, model) in [("", "Physical64"), ("-arch=spir -O0 -g", "Physical32")] {
        let text = folder.valid_kernels(&format!("-cl-std=CL2.0 {flags}"), "spv1.3");
        let pipes = ["OpReadPipe", "OpReservedWritePipe", "OpGroupCommitWritePipe", "OpGetMaxPipePackets"];
        for expected in
            pipes.into_iter().chain([model, "LocalSize 4 2 1", "ByVal", "kernel_arg_type.k.float*,int*,"])
        {
            assert!(text.contains(expected), "{expected} is not in\n{text}");
        }
        let write = text.lines().find(|line| line.contains("OpWritePipe")).unwrap();
        assert!(write.ends_with("%uint_32 %uint_16"), "{write}");
    }
}

#[test]
fn every_overload_makes_a_valid_module() {
    let flags = "-cl-std=CL2.0 -cl-arm-integer-dot-product";
    let options: spiracl::Options = format!("--target opencl {flags}").parse().unwrap();
    let is_offered = |overload: &Overload| {
        overload.class() != Class::Pipe
            && overload.requirement().extension.is_none_or(|extension| options.has(extension))
    };
    // Every name, and one in seven of its overloads.
    let sampled =
        families().flat_map(|family| family.overloads().into_iter().filter(is_offered).rev().step_by(7));
    let overloads: Vec<_> = sampled.collect();
    assert!(overloads.len() > 2_000, "only {} overloads", overloads.len());
    for batch in overloads.chunks(256) {
        Workspace::new(&[("k.cl", &every_builtin::program(batch))]).valid_kernels(flags, "spv1.3");
    }
}

#[test]
fn a_module_asks_for_no_more_than_it_uses() {
    let source = "kernel void k(global half *p) { vstore_half(sqrt(vload_half(0, p)), 1, p); }";
    let text = Workspace::new(&[("k.cl", source)]).valid_kernels("", "opencl1.2");
    assert!(
        text.contains("Float16Buffer") && !text.contains("Float16\n") && !text.contains("Float64"),
        "{text}"
    );
}

#[test]
fn tables_outgrow_one_instruction() {
    let elements: String = (0..70_000).map(|element| format!("{element},")).collect();
    let source = format!(
        "constant int table[1 << 20] = {{{elements}}}; kernel void k(global int *p) {{ *p = table[*p]; }}"
    );
    let text = Workspace::new(&[("k.cl", &source)]).valid_kernels("", "opencl1.2");
    assert!(text.contains("%uint_69999") && text.contains("OpConstantNull"));
}

#[test]
fn what_it_cannot_express_is_an_error_at_its_line() {
    let source = "struct Node { constant struct Node *next; };\nconstant struct Node ring = { &ring };\n\
                  kernel void k(global int *p) { *p = (&ring)[*p].next != 0; }";
    let message = Workspace::new(&[("k.cl", source)]).fail("k.cl --target opencl");
    assert!(
        message.starts_with("k.cl:2:") && message.contains("the opencl target cannot express"),
        "{message}"
    );
}

const LIBRARY: &str = "constant int offsets[2] = {3, 4};
    static int hidden(int x) { return x * 10; }
    int scale(int x) { return hidden(x); }
    __attribute__((overloadable)) float halve(float x) { return x / 2; }";
const PROGRAM: &str = "extern constant int offsets[2];
    int scale(int);
    __attribute__((overloadable)) float halve(float);
    kernel void k(global int *p) { *p = scale(*p) + offsets[*p & 1] + halve(*p * 1.0f); }";

#[test]
fn modules_link_with_each_other_and_with_clangs() {
    let folder = Workspace::new(&[("library.cl", LIBRARY), ("k.cl", PROGRAM)]);
    folder.succeed("library.cl --target opencl -o library.spv");
    let imports = folder.valid_kernels("", "opencl1.2");
    assert!(imports.contains(r#"LinkageAttributes "_Z5halvef" Import"#), "{imports}");
    folder.judge("spirv-link", &["a.spv", "library.spv", "-o", "linked.spv"]);
    let linked = folder.judge("spirv-dis", &["linked.spv"]);
    assert!(!linked.contains("LinkageAttributes") && !linked.contains("hidden"), "{linked}");

    for (ours, theirs) in [("library.cl", "k.cl"), ("k.cl", "library.cl")] {
        folder.succeed(&format!("{ours} --target spir -o ours.bc"));
        folder.judge("clang-22", &["--target=spir64", "-c", "-emit-llvm", theirs, "-o", "theirs.bc"]);
        let linked = folder.judge("llvm-link-22", &["-S", "ours.bc", "theirs.bc"]);
        assert!(!linked.contains("declare spir_func") && !linked.contains("= external"), "{linked}");
    }
    for target in ["opencl", "spir"] {
        let message = folder.fail(&format!("k.cl --target {target} -fwhole-program"));
        assert!(message.contains("'offsets' is declared, but never defined"), "{message}");
    }
}

#[test]
fn a_kernel_has_one_return() {
    let source = "kernel void k(global int *data) {
        for (int i = 0; i < data[0]; i++) if (data[i] == 3) { data[1] = i; return; }
        if (get_local_id(0) == 0) { data[2] = 1; return; }
        data[3] = 2;
    }";
    let workspace = Workspace::new(&[("k.cl", source)]);
    let text = String::from_utf8(workspace.succeed("k.cl --target spir --output-format=ll -o -")).unwrap();
    assert_eq!(text.matches("ret void").count(), 1, "{text}");
}
