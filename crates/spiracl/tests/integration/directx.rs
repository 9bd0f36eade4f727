//! DXIL, as Microsoft's validator judges it, and the stage before, as LLVM does. `cargo xtask target directx` runs kernels.

use std::fs::File;
use std::process::Command;

use serde_json::{Value, json};
use spiracl::builtins::{Overload, families};

use crate::every_builtin;
use crate::workspace::Workspace;

const EVERYTHING: &str = r#"
typedef struct { int a; char b; float4 c; } Record;
constant sampler_t linear = CLK_FILTER_LINEAR;
global int total = 258;
kernel void k(global const float *in, local volatile int *scratch, constant Record *table, Record record, uchar small,
              read_only image2d_t image, sampler_t sampler, global float4 *out, global int *unused, read_write image3d_t volume) {
    *out = read_imagef(image, linear, (float2)*in) + read_imagef(image, sampler, (float2)1) + table[small].c + record.c;
    write_imagei(volume, 0, read_imagei(volume, (int4)1) + atomic_inc(scratch) + total++);
    printf("%d\n", small);
}
"#;

impl Workspace {
    /// Compiles k.cl, validates the shader, and gives its description.
    #[track_caller]
    fn valid_shader(&self, flags: &str) -> Value {
        self.succeed(&format!("k.cl --target directx -w {flags}"));
        let validator =
            std::env::var_os("SPIRACL_DXIL_VALIDATOR").expect("no validator: run 'cargo xtask test'");
        let verdict =
            Command::new(validator).stdin(File::open(self.path("a.dxil")).unwrap()).output().unwrap();
        assert!(verdict.status.success(), "{flags}: {}", String::from_utf8_lossy(&verdict.stdout));
        serde_json::from_slice(&self.read("a.dxil.json")).unwrap()
    }

    /// The stage before DXIL. With no declarations, LLVM also checks that it knows each intrinsic.
    #[track_caller]
    fn verified_intrinsics(&self, flags: &str) -> String {
        self.succeed(&format!("k.cl --target directx -w --output-format=ll {flags}"));
        let text = self.text("a.ll");
        let kept: Vec<_> =
            text.lines().filter(|line| !(line.starts_with("declare") && line.contains("@llvm."))).collect();
        std::fs::write(self.path("bare.ll"), kept.join("\n")).unwrap();
        ["a.ll", "bare.ll"].into_iter().for_each(|file| drop(self.judge("llvm-as-22", &[file])));
        text
    }
}

#[test]
fn the_description_says_where_each_argument_goes() {
    let description =
        Workspace::new(&[("k.cl", EVERYTHING)]).valid_shader("-cl-std=CL2.0 -enable-printf --local-size 8,4");
    let place = |resource: &Value| {
        json!([resource["class"], resource["register"], resource["shape"], resource["content"]])
    };
    let places: Vec<_> = description["resources"].as_array().unwrap().iter().map(place).collect();
    let expected = [
        json!(["srv", 0, "raw_buffer", {"argument": 2}]),
        json!(["srv", 1, "texture2d", {"argument": 5}]),
        json!(["uav", 0, "raw_buffer", {"argument": 0}]),
        json!(["uav", 1, "raw_buffer", {"argument": 7}]),
        json!(["uav", 2, "texture3d", {"argument": 9}]),
        json!(["uav", 3, "raw_buffer", {"program_variables": {"data": "0201000025640a00"}}]),
        json!(["uav", 4, "raw_buffer", {"printf": {"size": 1 << 20}}]),
        json!(["cbv", 0, "constant_buffer", {"constants": {"size": 80}}]),
        json!(["sampler", 0, "sampler", {"argument": 6}]),
        json!(["sampler", 1, "sampler", {"literal_sampler": 32}]),
    ];
    assert_eq!(places, expected);
    let constants = [
        json!({"offset": 32, "size": 32, "value": {"argument": 3}}),
        json!({"offset": 64, "size": 1, "value": {"argument": 4}}),
        json!({"offset": 68, "size": 4, "value": {"sampler_mask": 6}}),
    ];
    assert_eq!(description["constants"].as_array().unwrap()[3..], constants);
    assert_eq!(
        (&description["group_size"], &description["arguments"][1]["local_size"]),
        (&json!([8, 4, 1]), &json!(32_768))
    );
}

#[test]
fn every_shader_model_is_valid_and_the_lowest_that_serves_is_the_default() {
    let folder = Workspace::new(&[("k.cl", EVERYTHING)]);
    for model in (0..=7).map(|minor| format!("6.{minor}")) {
        assert_eq!(
            folder.valid_shader(&format!("-cl-std=CL2.0 -O0 --shader-model {model}"))["shader_model"],
            *model
        );
    }
    folder.verified_intrinsics("-cl-std=CL2.0");
    let needs = [
        ("6.0", "global short *p) {\n*p *= *p;"),
        ("6.2", "global half *p) {\n*p *= *p;"),
        ("6.6", "global long *p, local long *q) {\natom_add(p, atom_inc(q));"),
    ];
    for (model, rest) in needs {
        let folder = Workspace::new(&[(
            "k.cl",
            &format!("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void k({rest} }}"),
        )]);
        assert_eq!(folder.valid_shader("")["shader_model"], model);
        if model != "6.0" {
            let message = folder.fail("k.cl --target directx --shader-model 6.1");
            assert!(
                message.starts_with("k.cl:3:") && message.contains(&format!("--shader-model {model}")),
                "{message}"
            );
        }
    }
}

#[test]
fn the_stage_before_has_the_intrinsics() {
    let folder =
        Workspace::new(&[("k.cl", include_str!("../../../../tests/cases/builtins/directx-intrinsics.cl"))]);
    let reached = [
        ("position", "thread.id( group.id( thread.id.in.group( resource.handlefrombinding."),
        ("tests", "isinf."),
        ("ranges", "saturate. nclamp. sclamp. uclamp. lerp."),
        ("vectors", "dot2. dot3. dot4."),
        ("arithmetic", "imad. umad. rsqrt."),
    ];
    for (kernel, intrinsics) in reached {
        folder.valid_shader(&format!("--kernel {kernel}"));
        let text = folder.verified_intrinsics(&format!("--kernel {kernel}"));
        intrinsics
            .split(' ')
            .for_each(|name| assert!(text.contains(&format!("@llvm.dx.{name}")), "{name} is not in\n{text}"));
    }
    let folder = Workspace::new(&[("k.cl", "kernel void k(global uint *p) { *p = get_sub_group_id(); }")]);
    assert!(folder.verified_intrinsics("-cl-std=CL2.0").contains("@llvm.dx.flattened.thread.id.in.group("));
}

#[test]
fn every_builtin_makes_a_valid_shader() {
    let flags = "-cl-std=CL2.0 -cl-arm-integer-dot-product -enable-printf";
    let options: spiracl::Options = format!("--target directx {flags}").parse().unwrap();
    let is_supported = |overload: &Overload| {
        overload.requirement().extension.is_none_or(|extension| options.has(extension))
            && !overload.image().is_some_and(|call| call.image.kind.is_multisampled())
            && overload.lanes() <= 3
    };
    // Each name, at a type that changes from one to the next, and more of those that have many.
    let sample = |(index, family): (usize, spiracl::builtins::Family)| {
        let overloads: Vec<_> = family.overloads().into_iter().filter(is_supported).collect();
        let first = index % overloads.len().clamp(1, 13);
        overloads.into_iter().skip(first).step_by(13)
    };
    let overloads: Vec<_> = families().enumerate().flat_map(sample).collect();
    assert!(overloads.len() > 700, "only {} overloads", overloads.len());
    for (number, batch) in overloads.chunks(16).enumerate() {
        let source = every_builtin::program(batch);
        let folder = Workspace::new(&[("k.cl", &source)]);
        let flags = format!("{flags} {}", if number % 2 == 0 { "" } else { "-cl-native-math" });
        for rest in source.split("kernel void ").skip(1) {
            folder.valid_shader(&format!("{flags} --kernel {}", rest.split_once('(').unwrap().0));
        }
    }
}

#[test]
fn constants_that_the_validator_dislikes_do_not_reach_it() {
    let source = "kernel void k(global float *p, global int *q) { int unset, a[2] = {*q}; \
                  *p = native_log2(INFINITY) + acos(-INFINITY); *q = *q / 0 + (uint)*q / 0 + unset + a[*q] + a[7]; }";
    for level in ["-O0", "-O2"] {
        Workspace::new(&[("k.cl", source)]).valid_shader(&format!("{level} -cl-native-math"));
    }
}

#[test]
fn names_are_escaped() {
    let folder = Workspace::new(&[("k.cl", "kernel void k$é(global int *é) { *é = 1; }")]);
    assert_eq!(folder.valid_shader("--kernel 'k$é'")["arguments"][0]["name"], "é");
    assert!(folder.verified_intrinsics("").contains(r#"@"k$\C3\A9"("#));
}

#[test]
fn what_it_cannot_express_is_an_error_at_its_line() {
    let sources = [
        "kernel void k(global int *p) {\nlocal int big[9000]; big[*p] = 1; *p = big[p[1]]; }",
        "kernel void k(global int *p) {\nfor (;;) *p += 1; }",
        "\n__attribute__((reqd_work_group_size(1, 1, 128))) kernel void k() {}",
    ];
    for source in sources {
        let folder = Workspace::new(&[("k.cl", source), ("a.dxil.json", "stale")]);
        let message = folder.fail("k.cl --target directx");
        assert!(message.starts_with("k.cl:2:"), "{message}");
        assert!(message.contains("the directx target cannot express"), "{message}");
        assert!(!folder.path("a.dxil.json").exists());
    }
}

#[test]
fn mistaken_options_say_what_would_do() {
    let folder = Workspace::new(&[("k.cl", "kernel void one() {} kernel void two() {}")]);
    let mistakes = [
        ("--target directx", "the kernels are one, two"),
        ("--target directx --kernel three", "the kernels are one, two"),
        ("--target directx --shader-model 5.1", "6.0, 6.1"),
        ("--target directx --local-size 1,0", "one to three positive numbers"),
        ("--kernel one", "--target directx"),
    ];
    for (flags, advice) in mistakes {
        let message = folder.fail(&format!("k.cl {flags}"));
        assert!(message.contains(advice), "{message}");
    }
    folder.valid_shader("--kernel two");
}
