//! `spiracl run`, `test`, `devices` and `reflect`.

use crate::workspace::Workspace;

const SAXPY: &str = include_str!("../../../../examples/saxpy.cl");

fn printed(folder: &Workspace, line: &str) -> String {
    String::from_utf8(folder.succeed(line)).unwrap()
}

#[test]
fn results_are_printed_or_saved_and_can_be_fed_back() {
    let folder = Workspace::new(&[("saxpy.cl", SAXPY)]);
    assert_eq!(printed(&folder, "run saxpy.cl a=2 x=1,2,3 y=10,20,30"), "y = [12.0, 24.0, 36.0]\n");
    assert_eq!(
        printed(&folder, "run -O0 saxpy.cl 0.5 range:3 -D UNUSED zeros:3 --save y=y.npy --profile portable"),
        ""
    );
    assert!(folder.read("y.npy").starts_with(b"\x93NUMPY"));
    assert_eq!(
        printed(&folder, "run saxpy.cl a=-4 x=y.npy y=y.npy --global 1 --offset 2"),
        "y = [0.0, 0.5, -3.0]\n"
    );
    folder.succeed("saxpy.cl -cl-kernel-arg-info -o saxpy.spv");
    assert_eq!(printed(&folder, "run saxpy.spv a=0x1p1 x=1 y=1"), "y = [3.0]\n");
    let timed = folder.run("run saxpy.cl a=1 x=1 y=1 --time").stderr;
    assert!(
        timed.lines().map(|line| line.split(' ').next().unwrap()).eq(["compile", "pipeline", "kernel"]),
        "{timed}"
    );
}

#[test]
fn pictures_go_out_and_come_back_in() {
    let source = "
        kernel void draw(write_only image2d_t picture) {
            int2 at = (int2)(get_global_id(0), get_global_id(1));
            write_imagef(picture, at, (float4)(at.x, at.y, 51, 255) / 255);
        }
        kernel void probe(read_only image2d_t picture, sampler_t sampler, global int3 *out) {
            *out = convert_int3_rte(255 * read_imagef(picture, sampler, (float2)(99, 2)).xyz);
        }";
    let folder = Workspace::new(&[("a.cl", source)]);
    folder.succeed("run a.cl --kernel draw picture=5x3 --save picture=a.png");
    assert_eq!(
        printed(&folder, "run a.cl --kernel probe a.png clamp_to_edge zeros:1"),
        "out = [(4, 2, 51)]\n"
    );
}

#[test]
fn an_image_that_is_only_measured_may_have_any_format() {
    let source = "kernel void k(global int2 *size, image2d_t image) { *size = get_image_dim(image); }";
    let folder = Workspace::new(&[("a.cl", source)]);
    for format in ["FLOAT", "SIGNED_INT16", "UNSIGNED_INT8"] {
        assert_eq!(
            printed(&folder, &format!("run a.cl --validate zeros:1 5x3:{format}")),
            "size = [(5, 3)]\n"
        );
    }
}

#[test]
fn each_mistake_says_what_to_change() {
    let folder = Workspace::new(&[
        ("saxpy.cl", SAXPY),
        ("two.cl", "kernel void a(global char *c) {} kernel void b(void) {}"),
    ]);
    folder.succeed("run two.cl --kernel a c=1 --save c=c.npy");
    for (line, advice) in [
        ("run two.cl", "choose one with --kernel: a, b"),
        ("run two.cl --kernel c", "the program has: a, b"),
        ("run two.cl --kernel b", "add --global"),
        ("run two.cl --kernel a c=200", "200 does not fit in char"),
        ("run saxpy.cl a=1 x=1", "add y=VALUE"),
        ("run saxpy.cl z=1", "it has: a, x, y"),
        ("run saxpy.cl 1 2 3 4", "one argument too many"),
        ("run saxpy.cl a=1 x=c.npy y=1", "holds char, not float"),
        ("run saxpy.cl 1 1 1 --local 99999", "work-group size"),
        ("run saxpy.cl 1 1 1 --device nonesuch", "`spiracl devices` lists them"),
        ("run saxpy.cl 1 1 1 -cl-nonsense", "-cl-nonsense"),
        ("reflect saxpy.cl", "not a SPIR-V module"),
    ] {
        let message = folder.fail(line);
        assert!(message.contains(advice), "{line}: {message}");
    }
}

#[test]
fn devices_are_listed_or_there_is_advice_on_getting_one() {
    let folder = Workspace::new(&[]);
    assert!(printed(&folder, "devices").starts_with("0: "));
    let output = folder
        .command("devices")
        .env("VK_ICD_FILENAMES", "none.json")
        .env("VK_DRIVER_FILES", "none.json")
        .output()
        .unwrap();
    assert!(
        output.status.code() == Some(1)
            && String::from_utf8(output.stderr).unwrap().contains("mesa-vulkan-drivers")
    );
}

#[test]
fn reflect_prints_the_descriptor_map_or_json() {
    let folder = Workspace::new(&[("saxpy.cl", SAXPY)]);
    folder.succeed("saxpy.cl -o saxpy.spv");
    let map = printed(&folder, "reflect saxpy.spv");
    assert!(
        map.contains("kernel,saxpy,arg,y,argOrdinal,2,descriptorSet,0,binding,1,offset,0,argKind,buffer\n"),
        "{map}"
    );
    let json: serde_json::Value =
        serde_json::from_slice(&folder.succeed("reflect --json saxpy.spv")).unwrap();
    assert_eq!(
        (&json["kernels"][0]["name"], &json["kernels"][0]["argument_count"]),
        (&"saxpy".into(), &3.into())
    );
}

/// The exit status and the report for one test of a kernel that copies two floats.
fn copy_test(config: &str, input: &str, output: &str) -> (Option<i32>, String) {
    let file = format!(
        "[config]\nkernel_name: k\nglobal_size: 2 0 0 # both\n{config}\n[test]\nname: copy\n\
         arg_in: 1 buffer float[2] \\\n {input}\narg_out: 0 buffer {output}\n[program source]\n\
         kernel void k(global float *out, global float *in) {{ out[get_global_id(0)] = in[get_global_id(0)]; }}"
    );
    let outcome = Workspace::new(&[("a.program_test", &file)]).run("test a.program_test");
    (outcome.status, String::from_utf8(outcome.stdout).unwrap())
}

#[test]
fn a_test_passes_only_with_the_right_values() {
    for (config, input, output, status, report) in [
        ("", "nan -inf", "float[2] nan -inf", 0, "pass  a.program_test: copy\n1 passed, 0 failed"),
        ("", "repeat 0x1.000004p0", "float[2] repeat 1 tolerance 2 ulp", 0, "1 passed"),
        ("", "repeat 0x1.000004p0", "float[2] repeat 1 tolerance 1 ulp", 1, "1 failed"),
        ("", "1 2.5", "float[2] 1 2 tolerance 0.5", 0, "1 passed"),
        (
            "",
            "1 2.5",
            "float[2] 1 2 tolerance 0.4",
            1,
            "argument 0[1]: got 2.5 (0x40200000), expected 2.0 (0x40000000)",
        ),
        ("", "1 2", "float[2] 1 nan tolerance 4 ulp", 1, "1 failed"),
        ("", "0 0", "float[3] 0 0 0", 1, "argument 0[2]: got"),
        ("expect_test_fail: true", "1 2", "float[2] 1 3", 0, "1 passed"),
        ("expect_test_fail: true", "1 2", "float[2] 1 2", 1, "expect_test_fail"),
        (
            "require_device_extensions: cl_absent",
            "1 2",
            "float[2] 1 2",
            1,
            "(needs cl_absent)\n0 passed, 0 failed, 1 skipped",
        ),
        ("", "1 2 3", "float[2] 1 2", 1, "a.program_test:7: 2 values are needed, not 3"),
    ] {
        let outcome = copy_test(config, input, output);
        assert!(
            outcome.0 == Some(status) && outcome.1.contains(report),
            "{config} {input} {output}: {outcome:?}"
        );
    }
}

#[test]
fn a_file_without_tests_must_build_or_fail_as_it_says() {
    let refused = "/*!\n[config]\nexpect_build_fail: true\n!*/\nkernel void k(void) { CODE; }";
    let folder = Workspace::new(&[("saxpy.cl", SAXPY), ("refused.cl", refused)]);
    assert!(printed(&folder, "test saxpy.cl refused.cl").ends_with("2 passed, 0 failed, 0 skipped\n"));
    assert_eq!(folder.run("test refused.cl -DCODE=").status, Some(1));
}
