//! Generated programs that pass a limit of SPIR-V or a budget of the compiler, run in both profiles.

use crate::workspace::Workspace;

fn assert_prints(source: &str, arguments: &str, expected: &str) {
    let workspace = Workspace::new(&[("large.cl", source)]);
    workspace.succeed("large.cl -o large.spv");
    workspace.judge("spirv-val", &["--target-env", "vulkan1.0", "large.spv"]);
    for profile in ["portable", "native"] {
        // lavapipe would take minutes to optimise some of these.
        let mut command = workspace.command(&format!("run large.cl --profile {profile} {arguments}"));
        let output = command.env("GALLIVM_PERF", "nopt").output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert_eq!(String::from_utf8_lossy(&output.stdout).trim_end(), expected, "{profile}: {errors}");
        assert!(output.status.success(), "{profile}: {errors}");
    }
}

#[test]
fn a_table_longer_than_one_instruction_is_nested() {
    let entries: String = (0..70_000).map(|index| format!("{},", index % 251)).collect();
    let source = format!(
        "constant uchar table[] = {{ {entries} }};
        kernel void k(global uint *data) {{ data[get_global_id(0)] = table[data[get_global_id(0)]]; }}"
    );
    assert_prints(&source, "data=3,32767,32768,69999", "data = [3, 137, 138, 221]");
}

#[test]
fn an_else_if_chain_may_be_longer_than_spirv_can_nest() {
    let chain: String = (0..1100).map(|arm| format!("if (*p == {arm}) *p = {}; else ", arm * 3)).collect();
    let source = format!(
        "kernel void k(global int *data) {{ global int *p = data + get_global_id(0); {chain} *p = -1; }}"
    );
    assert_prints(&source, "data=1,1099,1100", "data = [3, 3297, -1]");
}

#[test]
fn a_long_run_of_early_returns_stays_shallow() {
    let run: String =
        (0..130).map(|arm| format!("sum += *p; if (*p == {arm}) {{ *p = sum; return; }}\n")).collect();
    let source = format!(
        "kernel void k(global int *data) {{ global int *p = data + get_global_id(0); int sum = 0; {run} *p = -sum; }}"
    );
    assert_prints(&source, "data=1,129,130", "data = [2, 16770, -16900]");
}

/// Each level permutes eight pointers in two ways, so the tuples of objects outgrow any budget for clones.
#[test]
fn calls_with_too_many_tuples_of_objects_pass_tags() {
    let head =
        |level| format!("__attribute__((noinline)) int f{level}(P a, P b, P c, P d, P e, P f, P g, P h)");
    let mut source = format!("typedef int *P;\n{} {{ return *a * 10 + *b; }}\n", head(0));
    for level in 1..24 {
        let call = |order| format!("f{}({order})", level - 1);
        let (rotated, swapped) = (call("b, c, d, e, f, g, h, a"), call("b, a, c, d, e, f, g, h"));
        source += &format!("{} {{ return *a & 1 ? {rotated} : {swapped}; }}\n", head(level));
    }
    for name in ["k", "twin"] {
        source += &format!(
            "kernel void {name}(global int *data) {{
                int a = *data, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8;
                *data = f23(&a, &b, &c, &d, &e, &f, &g, &h);
            }}"
        );
    }
    let workspace = Workspace::new(&[("large.cl", &source)]);
    workspace.succeed("large.cl -o large.spv");
    workspace.judge("spirv-val", &["--target-env", "vulkan1.0", "large.spv"]);
    let size = workspace.read("large.spv").len();
    assert!(size < 16 << 20, "{size} bytes");
}

#[test]
fn a_program_with_no_kernel_is_a_valid_module() {
    let workspace = Workspace::new(&[("empty.cl", "int helper(void) { return 1; }")]);
    workspace.succeed("empty.cl -o empty.spv");
    workspace.judge("spirv-val", &["--target-env", "vulkan1.0", "empty.spv"]);
}

#[test]
fn threads_do_not_change_the_output() {
    let kernel = |index: usize| {
        let steps: String =
            (0..40).map(|step| format!("x = x * {} + data[x & 1];", index + step + 2)).collect();
        format!("kernel void k{index}(global uint *data) {{ uint x = data[0]; {steps} data[0] = x; }}\n")
    };
    let workspace = Workspace::new(&[("many.cl", &(0..200).map(kernel).collect::<String>())]);
    workspace.succeed("many.cl -o threads.spv");
    workspace.judge("taskset", &["1", env!("CARGO_BIN_EXE_spiracl"), "many.cl", "-o", "alone.spv"]);
    assert!(workspace.read("threads.spv") == workspace.read("alone.spv"));

    let last = (0..40).fold(5u32, |x, step| x.wrapping_mul(step + 201).wrapping_add([5, 6][x as usize & 1]));
    let printed = workspace.succeed("run many.cl --kernel k199 data=5,6");
    assert_eq!(String::from_utf8(printed).unwrap().trim_end(), format!("data = [{last}, 6]"));
}

fn assert_is_valid_for_each_spirv(source: &str) {
    let workspace = Workspace::new(&[("large.cl", source)]);
    for (target, environment) in [("vulkan", "vulkan1.0"), ("opencl", "spv1.3")] {
        workspace.succeed(&format!("large.cl --target={target} -o large.spv"));
        workspace.judge("spirv-val", &["--target-env", environment, "large.spv"]);
    }
}

#[test]
fn a_switch_may_have_more_cases_than_spirv_allows() {
    let cases =
        |first: u32, count: u32| (0..count).map(|n| format!("case {}:", first + 5 * n)).collect::<String>();
    let source = format!(
        "kernel void k(global int *data) {{
            global int *p = data + get_global_id(0);
            int x = -1;
            switch (*p) {{ {} x = 10; break; {} return; {} x = 30; break; case 3: x = 40; break; default: x--; }}
            *p = x;
        }}",
        cases(0, 16_500),
        cases(1, 7_999),
        cases(2, 9),
    );
    assert_is_valid_for_each_spirv(&source);
    let workspace = Workspace::new(&[("large.cl", &source)]);
    // The device compares with each case in turn, and would take minutes to optimise that.
    let mut command = workspace.command("run large.cl data=0,82495,82500,39991,39996,42,3,4");
    let output = command.env("GALLIVM_PERF", "nopt").output().unwrap();
    assert_eq!(String::from_utf8(output.stdout).unwrap(), "data = [10, 10, -2, 39991, -2, 30, 40, -2]\n");
}

#[test]
fn a_function_may_have_more_parameters_than_spirv_allows() {
    for (ty, count) in [("int", 300), ("int16", 70)] {
        let each = |item: &dyn Fn(usize) -> String| (1..=count).map(item).collect::<Vec<_>>().join(", ");
        let source = format!(
            "static __attribute__((noinline)) int f({}) {{ {ty} r = a1 * a{count} + a7; return *(int *)&r; }}
            kernel void k(global int *data) {{ int x = *data; *data = f({arguments}); x++; *data += f({arguments}); }}",
            each(&|n| format!("{ty} a{n}")),
            arguments = each(&|n| format!("x + {n}")),
        );
        assert_is_valid_for_each_spirv(&source);
        assert_prints(&source, "data=0", &format!("data = [{}]", count + 7 + 2 * (count + 1) + 8));
    }
}
