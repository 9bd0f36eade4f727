//! The SPIR and AMDGPU targets, as LLVM 22, clang and the ROCm device libraries judge them.

use std::collections::BTreeSet;

use spiracl::builtins::{Class, Lowering, Overload, families};

use crate::every_builtin;
use crate::workspace::Workspace;

const SPIR: &str = "--target spir";
const AMDGPU: &str = "--target amdgpu -mcpu=gfx1100";
const CLANG_AMDGPU: &str = "--target=amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib";

/// Every kind of kernel argument, and the calls whose names are not mangled.
pub const EVERYTHING: &str = r#"
typedef struct { int a; char b; float4 c; } Record;
constant sampler_t linear = CLK_FILTER_LINEAR;
__attribute__((reqd_work_group_size(4, 2, 1), work_group_size_hint(1, 2, 3), vec_type_hint(uint4)))
kernel void k(global const float *restrict in, local volatile int *scratch, constant Record *table, Record record,
              uchar small, read_only image2d_t image, sampler_t sampler, global float4 *out, read_only pipe int from,
              write_only pipe Record to, global atomic_int *count) {
    int n;
    *out = read_imagef(image, linear, (int2)0) + read_imagef(image, sampler, (int2)0) + table[small].c + sincos(*in, (global float *)out);
    read_pipe(from, &n);
    write_pipe(to, &record);
    reserve_id_t id = reserve_read_pipe(from, 2);
    if (is_valid_reserve_id(id)) {
        read_pipe(from, id, 0, &n);
        commit_read_pipe(from, id);
    }
    id = work_group_reserve_write_pipe(to, 1);
    write_pipe(to, id, 0, &record);
    work_group_commit_write_pipe(to, id);
    n += get_pipe_num_packets(from) + get_pipe_max_packets(to) + atomic_fetch_add(count, *scratch);
    n += sub_group_shuffle_xor((long)n, 1) + sub_group_shuffle(small, 3);
    printf("%d: %s %v2hhx\n", n, "text", (uchar2)small);
}
"#;

impl Workspace {
    fn clang(&self, flags: &str) -> String {
        self.judge(
            "clang-22",
            &format!("-x cl -w -S -emit-llvm -o - {flags}").split_whitespace().collect::<Vec<_>>(),
        )
    }

    /// The text that spiracl writes, once LLVM has verified it.
    fn verified(&self, flags: &str) -> String {
        self.succeed(&format!("k.cl -o k.ll {flags}"));
        self.judge("llvm-as-22", &["k.ll", "-o", "k.bc"]);
        self.text("k.ll")
    }
}

/// The functions that `text` calls or declares, as `marker` says, other than LLVM's own.
fn functions<'a>(text: &'a str, marker: &str) -> BTreeSet<&'a str> {
    let names = text
        .lines()
        .filter(|line| line.contains(marker))
        .filter_map(|line| line.split_once('@')?.1.split_once('('));
    names.map(|(name, _)| name).filter(|name| !name.starts_with("llvm.")).collect()
}

#[test]
fn spir_calls_what_clang_calls() {
    let folder = Workspace::new(&[("k.cl", EVERYTHING)]);
    for arch in ["spir", "spir64"] {
        let ours = folder.verified(&format!("{SPIR} -cl-std=CL2.0 -arch={arch}"));
        let theirs = folder.clang(&format!("k.cl -cl-std=CL2.0 --target={arch}"));
        assert_eq!(functions(&ours, "declare "), functions(&theirs, "declare "));
        assert!(ours.contains("ptr byval({ [4 x i64] }) align 16 %3, i8 zeroext %4"), "{ours}");
    }
}

#[test]
fn text_and_bitcode_agree_and_names_are_escaped() {
    let name = "odd \"name\\é.cl";
    let folder = Workspace::new(&[(name, &EVERYTHING.replace("void k(", "void k$é("))]);
    for target in [SPIR, AMDGPU] {
        let [text, bitcode] = ["ll", "bc"].map(|format| {
            folder.succeed(&format!("'{name}' {target} -cl-std=CL2.0 --output-format={format} -o module"));
            folder.judge("opt-22", &["-S", "-passes=strip", "module"])
        });
        assert_eq!(text, bitcode);
        assert!(text.contains(r#""odd \22name\\\C3\A9.cl""#) && text.contains(r#"@"k$\C3\A9"("#), "{text}");
    }
}

#[test]
fn clspvs_formats_are_spir() {
    let folder = Workspace::new(&[("k.cl", "kernel void k(global size_t *p) { *p = get_global_id(0); }")]);
    folder.succeed("k.cl --output-format=bc");
    assert!(
        folder.judge("llvm-dis-22", &["a.bc", "-o", "-"]).contains("call spir_func i32 @_Z13get_global_idj")
    );
}

#[test]
fn native_math_calls_the_native_functions() {
    let source = "constant float llvm[] = {1, 2}; kernel void k(global float *p, int i) { *p = sin(llvm[i]) + tan(*p) + cbrt(*p); }";
    let text =
        Workspace::new(&[("k.cl", source)]).verified(&format!("{AMDGPU} -use-native-builtins=sin,cbrt"));
    assert_eq!(functions(&text, "declare "), ["_Z10native_sinf", "_Z3tanf", "_Z4cbrtf"].into());
}

#[test]
fn a_code_object_describes_its_kernel() {
    let folder = Workspace::new(&[("k.cl", EVERYTHING)]);
    for flags in ["-mcpu=gfx1100", "-mcpu=gfx90a -O0"] {
        folder.succeed(&format!("k.cl --target amdgpu {flags} -cl-std=CL2.0 --output-format=hsaco"));
        let notes = folder.judge("llvm-readelf-22", &["--notes", "a.hsaco"]);
        for expected in
            [r"1:3:4:8:8:%d\72 %s %v2hhx\n", "hidden_printf_buffer", "dynamic_shared_pointer", "uint4"]
        {
            assert!(notes.contains(expected), "{expected} is not in\n{notes}");
        }
    }
}

#[test]
fn missing_tools_are_named() {
    let folder = Workspace::new(&[("k.cl", "kernel void k() {}")]);
    let mut command = folder.command(&format!("k.cl {AMDGPU} -o k.hsaco --rocm-device-lib-path=."));
    let output = command.env("PATH", folder.path("nothing")).output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(said.contains("install llvm-22 lld-22") && said.contains("install rocm-device-libs"), "{said}");
}

#[test]
fn what_a_target_lacks_is_an_error_at_its_line() {
    let raw = "__attribute__((spirv_op(204))) int f(int);\nkernel void k(global int *p) { *p = f(*p); }";
    let cases = [
        (
            AMDGPU,
            "kernel void k(global uint4 *p) {\n *p = sub_group_ballot(1); }",
            "the amdgpu target does not have",
        ),
        (SPIR, "kernel void k() {\n get_default_queue(); }", "not supported on the spir target"),
        (SPIR, raw, "spir target cannot have a SPIR-V instruction"),
        (AMDGPU, raw, "amdgpu target cannot have a SPIR-V instruction"),
        (
            AMDGPU,
            "kernel void k(constant char *s) {\n printf(\"%s\", s); }",
            "amdgpu target cannot have a `printf`",
        ),
        (
            AMDGPU,
            "kernel void k(global int *p) {\n local int a[20000]; a[*p] = 1; *p = a[1]; }",
            "local memory",
        ),
        (AMDGPU, "\n__attribute__((reqd_work_group_size(64, 64, 1))) kernel void k() {}", "more than 1024"),
        (AMDGPU, "\nkernel void __printf_alloc() { printf(\"!\"); }", "the name of a library function"),
    ];
    for (target, source, expected) in cases {
        let said = Workspace::new(&[("k.cl", source)]).fail(&format!("k.cl {target}"));
        assert!(said.starts_with("k.cl:2:") && said.contains(expected), "{said}");
    }
}

#[test]
fn a_sub_group_size_that_the_gpu_lacks_gets_a_warning() {
    let folder =
        Workspace::new(&[("k.cl", "__attribute__((intel_reqd_sub_group_size(64))) kernel void k() {}")]);
    folder.succeed("k.cl --target amdgpu -mcpu=gfx90a");
    assert!(folder.fail(&format!("k.cl {AMDGPU} -Werror")).contains("on gfx1100 it is 32"));
}

#[test]
fn the_device_libraries_define_every_builtin_that_is_called() {
    let flags = format!("{AMDGPU} -cl-std=CL2.0 -cl-arm-integer-dot-product -w");
    let options: spiracl::Options = flags.parse().unwrap();
    let is_offered = |overload: &Overload| {
        overload.requirement().extension.is_none_or(|extension| options.has(extension))
            && !overload.image().is_some_and(|call| call.image.kind.is_multisampled())
            && overload.class() != Class::Pipe
            && overload.lowering() != Lowering::Unsupported
    };
    let overloads: Vec<_> = families().flat_map(|family| family.overloads()).filter(is_offered).collect();
    assert!(overloads.len() > 13_000, "only {} overloads", overloads.len());
    let folder = Workspace::new(&[("k.cl", &every_builtin::program(&overloads))]);
    let text = folder.verified(&flags);

    let libraries =
        std::env::var("HIP_DEVICE_LIB_PATH").expect("'cargo xtask test' names the device libraries");
    let [opencl, ockl] = ["opencl", "ockl"].map(|name| format!("{libraries}/{name}.bc"));
    let defined = folder.judge("llvm-nm-22", &["--defined-only", "-j", &opencl, &ockl]);
    let undefined = &functions(&text, "declare ") - &defined.lines().collect();
    assert!(undefined.is_empty(), "{undefined:?}");
}

/// Calls that LLVM's `amdgpu-simplifylib` may fold, each with its type.
fn probes() -> Vec<(&'static str, String)> {
    let mut calls = Vec::new();
    for name in ["pow", "powr"] {
        let exponents =
            ["0", "1", "2", "-1", "0.5f", "-0.5f", "3", "-5", "12", "13", "40", "2.5f", "y", "n", "floor(y)"];
        calls.extend(exponents.map(|y| format!("{name}(x, (float)({y}))")));
        calls.extend(["fabs(x)", "x * x", "2.0f", "3.0f"].map(|x| format!("{name}({x}, y)")));
    }
    for name in ["pown", "rootn"] {
        calls.extend(["0", "1", "2", "3", "-1", "-2", "12", "40", "n"].map(|n| format!("{name}(x, {n})")));
    }
    let unary = "acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi erf erfc exp exp2 \
        exp10 expm1 fabs floor log log2 log10 rint round rsqrt sin sinh sinpi sqrt tan tanh tanpi tgamma trunc \
        native_sin native_sqrt native_exp half_exp half_sqrt";
    for name in unary.split(' ') {
        calls.extend(["x", "0.0f", "1.0f", "2.0f"].map(|x| format!("{name}({x})")));
    }
    calls.extend(["native_powr(x, 2.0f)", "half_powr(x, 2.0f)"].map(String::from));
    let shared = "sin(x)+cos(x) fma(x,y,x) mad(x,y,x) fmin(x,y) fmax(x,y) ldexp(x,n) copysign(x,y) powr(x,y) sqrt(x) log(x)";
    let mut probes: Vec<_> = calls.into_iter().map(|call| ("float", call)).collect();
    for ty in ["half", "float", "double", "float4"] {
        probes.extend(shared.split(' ').map(|call| (ty, call.into())));
    }
    probes.extend(
        ["fmin(x, y.x)", "pow(x, (float4)2)", "pow(x, (float4)(1, 2, 3, 4))"]
            .map(|call| ("float4", call.into())),
    );
    probes
}

#[test]
fn every_call_that_llvm_folds_is_folded() {
    let probes = probes();
    let kernels = probes.iter().enumerate().map(|(index, (ty, call))| {
        format!("kernel void k{index}(global {ty} *out, {ty} x, {ty} y, int n) {{ *out = {call}; }}\n")
    });
    let source =
        String::from("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n") + &kernels.collect::<String>();
    let folder = Workspace::new(&[("k.cl", &source)]);
    let callees = |text: &str| -> Vec<BTreeSet<String>> {
        let bodies =
            text.split("\ndefine ").filter(|body| body.lines().next().unwrap().contains("amdgpu_kernel"));
        bodies.map(|body| functions(body, " call ").into_iter().map(String::from).collect()).collect()
    };
    let mut unfolded = Vec::new();
    for flags in ["", "-cl-fast-relaxed-math"] {
        let raw = folder.clang(&format!("k.cl {CLANG_AMDGPU} -O1 -Xclang -disable-llvm-passes {flags}"));
        std::fs::write(folder.path("clang.ll"), raw).unwrap();
        let [before, after] = ["", ",amdgpu-simplifylib,amdgpu-simplifylib,dce"].map(|folding| {
            let passes = format!("-passes=always-inline,function(sroa,early-cse{folding})");
            callees(&folder.judge("opt-22", &["-S", "-amdgpu-prelink", &passes, "clang.ll"]))
        });
        let ours = callees(&folder.verified(&format!("{AMDGPU} {flags}")));
        assert!(
            before.iter().zip(&after).filter(|(before, after)| before != after).count() > probes.len() / 3
        );
        for (index, probe) in probes.iter().enumerate() {
            let kept = &(&before[index] - &after[index]) & &ours[index];
            unfolded.extend((!kept.is_empty()).then(|| format!("{probe:?} {flags}: {kept:?}")));
        }
    }
    assert_eq!(unfolded, Vec::<String>::new());
}
