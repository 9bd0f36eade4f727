//! `spiracl FILE.cl -o OUT.spv`: its files, its streams and its exit status.

use serde_json::Value;

use crate::workspace::Workspace;

const SAXPY: &str = include_str!("../../../../examples/saxpy.cl");
const WRONG: &str = "kernel void k(global int *out) {\n    *out = first;\n    *out = second;\n}\n";

fn saxpy() -> Workspace {
    Workspace::new(&[("saxpy.cl", SAXPY), ("wrong.cl", WRONG)])
}

#[test]
fn success_is_silent_and_the_module_is_valid() {
    let folder = saxpy();
    assert_eq!(folder.succeed("saxpy.cl -o saxpy.spv"), b"");
    folder.judge("spirv-val", &["--target-env", "vulkan1.0", "saxpy.spv"]);
}

#[test]
fn every_route_in_and_out_gives_the_same_module() {
    let folder = Workspace::new(&[("saxpy.cl", SAXPY), ("flags", "saxpy.cl -o 'from flags.spv'")]);
    let module = folder.succeed("saxpy.cl -o -");
    folder.succeed("saxpy.cl");
    assert_eq!(folder.read("a.spv"), module);
    folder.succeed("@flags");
    assert_eq!(folder.read("from flags.spv"), module);
    assert_eq!(folder.run_with_input("-o -", SAXPY).stdout, module);
    assert_eq!(folder.run_with_input("- -o=-", SAXPY).stdout, module);

    folder.succeed("saxpy.cl --output-format=c");
    let list = folder.text("a.spvinc");
    let words = list.strip_prefix('{').unwrap().strip_suffix("}\n").unwrap().split(",\n");
    assert_eq!(words.flat_map(|word| word.parse::<u32>().unwrap().to_le_bytes()).collect::<Vec<_>>(), module);
}

#[test]
fn assembly_text_assembles_to_the_same_module() {
    let source = r#"
        #pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void k(global float *f, global half *h, global double *d) {
            printf("a\\ \"%f\"\n", floor(f[0]) * 0.1f);
            f[1] = INFINITY, f[2] = NAN, f[3] = -0.0f, f[4] = 1e-44f;
            h[0] *= -0.3h, h[1] += 1e-7h;
            d[0] *= 1e300, d[1] += INFINITY;
        }"#;
    let folder = Workspace::new(&[("k.cl", source)]);
    folder.succeed("k.cl -enable-printf -S");
    folder.succeed("k.cl -enable-printf -o direct.spv");
    folder.judge(
        "spirv-as",
        &["--target-env", "vulkan1.0", "--preserve-numeric-ids", "a.spvasm", "-o", "a.spv"],
    );
    assert_eq!(folder.read("a.spv")[20..], folder.read("direct.spv")[20..]);
}

#[test]
fn several_inputs_are_linked() {
    let folder = Workspace::new(&[
        ("a.cl", "static int own(void) { return 1; } int shared(void) { return own(); }"),
        (
            "b.cl",
            "static int own(void) { return 2; } int shared(void); kernel void k(global int *x) { *x = shared() + own(); }",
        ),
    ]);
    folder.succeed("a.cl b.cl -o linked.spv");
    folder.judge("spirv-val", &["--target-env", "vulkan1.0", "linked.spv"]);
    assert!(folder.fail("b.cl").contains("shared"));
}

#[test]
fn errors_have_places_and_leave_no_output() {
    let folder = saxpy();
    folder.succeed("saxpy.cl -o out.spv");
    let errors = folder.fail("wrong.cl -o out.spv");
    assert!(errors.starts_with("wrong.cl:2:12: error: "), "{errors}");
    assert!(
        errors.contains("wrong.cl:3:12: error: ") && errors.contains("*out = first;") && errors.contains('^')
    );
    assert!(!folder.path("out.spv").exists());
}

#[test]
fn colour_is_for_terminals_unless_asked_for() {
    let folder = saxpy();
    assert!(!folder.fail("wrong.cl").contains('\x1b'));
    assert!(folder.fail("wrong.cl --color").contains('\x1b'));
}

#[test]
fn json_diagnostics_are_one_object_a_line() {
    let folder = saxpy();
    let parse = |line| {
        folder.fail(line).lines().map(|line| serde_json::from_str(line).unwrap()).collect::<Vec<Value>>()
    };
    let errors = parse("wrong.cl --diagnostics-format=json");
    let place = |error: &Value| {
        format!("{} {} {} {}", error["severity"], error["file"], error["line"], error["column"])
    };
    assert_eq!(
        errors.iter().map(place).collect::<Vec<_>>(),
        [r#""error" "wrong.cl" 2 12"#, r#""error" "wrong.cl" 3 12"#]
    );
    assert!(parse("-nonsense --diagnostics-format=json")[0]["file"].is_null());
}

#[test]
fn warnings_can_be_dropped_or_made_errors() {
    let folder = Workspace::new(&[("w.cl", "#warning careful\nkernel void k() {}")]);
    let outcome = folder.run("w.cl");
    assert!(outcome.status == Some(0) && outcome.stderr.starts_with("w.cl:1:"), "{outcome:?}");
    folder.succeed("w.cl -w");
    assert!(folder.fail("w.cl -Werror").contains("error: careful"));
}

#[test]
fn syntax_only_writes_nothing() {
    let folder = saxpy();
    folder.succeed("saxpy.cl -fsyntax-only");
    assert!(!folder.path("a.spv").exists());
    folder.fail("wrong.cl -fsyntax-only");
}

#[test]
fn preprocessing_goes_to_standard_output() {
    let folder = Workspace::new(&[("a.cl", "int a = B + C;\n"), ("c.h", "#define C 4\n")]);
    let text = String::from_utf8(folder.succeed("a.cl -E -D B=3 -include c.h")).unwrap();
    assert!(text.contains("int a = 3 + 4;"), "{text}");
}

#[test]
fn the_dependency_file_names_every_header_as_make_spells_it() {
    let folder = Workspace::new(&[
        ("k.cl", "#include \"a $b#.h\"\n#include <inner.h>\nkernel void k() {}"),
        ("a $b#.h", "#include <inner.h>\n"),
        ("my dir/inner.h", ""),
    ]);
    folder.succeed("k.cl -I 'my dir' -MD -o k.spv");
    assert_eq!(folder.text("k.d"), "k.spv: \\\n  k.cl \\\n  a\\ $$b\\#.h \\\n  my\\ dir/inner.h\n");
    folder.succeed("k.cl -I 'my dir' -fsyntax-only -MF rule -MT all -MP");
    let rule = folder.text("rule");
    assert!(rule.starts_with("all: \\\n  k.cl") && rule.ends_with("\nmy\\ dir/inner.h:\n"), "{rule}");
}

#[test]
fn mistakes_about_files_are_explained_and_destroy_nothing() {
    let folder = saxpy();
    assert!(folder.fail("missing.cl -o saxpy.cl").contains("cannot read 'missing.cl'"));
    assert!(folder.fail("saxpy.cl -o ./saxpy.cl").contains("would overwrite the input"));
    assert!(folder.fail("saxpy.cl -MF saxpy.cl").contains("would overwrite the input"));
    assert_eq!(folder.text("saxpy.cl"), SAXPY);
    assert!(folder.fail("saxpy.cl -o no/such/folder.spv").contains("cannot write 'no/such/folder.spv'"));
    assert!(folder.fail("rnu saxpy.cl").contains("did you mean 'spiracl run'?"));
}

#[test]
fn misspelt_options_get_the_nearest_name() {
    let folder = saxpy();
    assert!(folder.fail("saxpy.cl -cl-fast-relax-math").contains("did you mean '-cl-fast-relaxed-math'?"));
    assert!(folder.fail("saxpy.cl --use-native-builtins=sqrt,flor").contains("'flor'"));
}

#[test]
fn a_reader_that_stops_early_is_no_error() {
    let folder = Workspace::new(&[("long.cl", &"int a;\n".repeat(100_000))]);
    let mut child = folder.command("long.cl -E").spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn help_is_short_and_names_the_commands() {
    let folder = saxpy();
    let text = |line| String::from_utf8(folder.succeed(line)).unwrap();
    let help = text("--help");
    assert!(help.lines().count() < 60 && help.contains("\n  run ") && !help.contains("-hack-scf"), "{help}");
    assert!(text("--help-all").contains("-hack-scf"));
    assert_eq!(text("--version"), concat!("spiracl ", env!("CARGO_PKG_VERSION"), "\n"));
}

#[test]
fn bash_completes_subcommands_and_options() {
    let workspace = Workspace::new(&[]);
    std::fs::write(workspace.path("script"), workspace.succeed("completions bash")).unwrap();
    for (word, expected) in [("dem", "demangle\n"), ("--pod-u", "--pod-ubo\n")] {
        let script = format!(
            ". ./script; COMP_WORDS=(spiracl {word}); COMP_CWORD=1; _spiracl spiracl {word} spiracl; echo ${{COMPREPLY[@]}}"
        );
        assert_eq!(workspace.judge("bash", &["-c", &script]), expected);
    }
}
