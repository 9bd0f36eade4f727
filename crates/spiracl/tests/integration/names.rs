//! Mangled names and the catalogue, held against clang's declarations of every builtin.

use std::collections::{BTreeSet, HashSet};
use std::process::Command;

use spiracl::builtins::names::{Prototype, Scheme, Target};
use spiracl::builtins::{Class, Overload, families, library};

use crate::workspace::Workspace;

fn clang(arguments: &[&str]) -> String {
    let output =
        Command::new("clang-22").args(arguments).output().expect("no clang-22: run 'cargo xtask test'");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The mangled name and the result type of each function in clang's header.
fn declarations(triple: &str) -> BTreeSet<(String, String)> {
    let headers = format!("{}/include", clang(&["-print-resource-dir"]).trim());
    let flags = "-cl-std=CL3.0 -finclude-default-header -ast-dump=json -x cl /dev/null".split(' ');
    let tree = clang(
        &["-cc1", "-triple", triple, "-internal-isystem", &headers]
            .into_iter()
            .chain(flags)
            .collect::<Vec<_>>(),
    );
    let functions = tree.split("\"mangledName\": \"").skip(1).filter(|rest| rest.starts_with("_Z"));
    let declaration = |rest: &str| {
        let result = rest.split_once("\"qualType\": \"")?.1.split_once(" (")?.0;
        Some((rest.split_once('"')?.0.into(), result.into()))
    };
    functions.map(|rest| declaration(rest).unwrap()).collect()
}

/// Checks each name, and gives the builtins that they declare.
fn check_against_clang(triple: &str, flag: &str, target: Target, count: usize) -> HashSet<Overload> {
    let declared = declarations(triple);
    let names: BTreeSet<_> = declared.iter().map(|(name, _)| format!("{name}\n")).collect();
    assert_eq!(names.len(), count);

    let names: String = names.into_iter().collect();
    let folder = Workspace::new(&[("names", &names)]);
    let filter = |command: &str, from: &str, to: &str| {
        let mut command = folder.command(&format!("{command} --target {flag}"));
        let output = command.stdin(std::fs::File::open(folder.path(from)).unwrap()).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
        std::fs::write(folder.path(to), output.stdout).unwrap();
        folder.text(to)
    };
    assert_eq!(filter("demangle", "names", "prototypes").lines().find(|line| !line.ends_with(')')), None);
    let again = filter("mangle", "prototypes", "again");
    assert_eq!(names.lines().zip(again.lines()).find(|(before, after)| before != after), None);
    assert_eq!(again.len(), names.len());

    let scheme = Scheme { target, ..Scheme::default() };
    let mut found = HashSet::new();
    for (name, result) in &declared {
        let prototype = Prototype::demangle(name, scheme).unwrap();
        // The families left out are those of Intel's and AMD's own extensions.
        if prototype.name.starts_with("intel_") || prototype.name.starts_with("amd_") {
            continue;
        }
        let overload = prototype.overload().unwrap_or_else(|| panic!("the catalogue lacks {prototype}"));
        let as_type = |text: &str| Prototype::parse(&format!("f({text})"), scheme).unwrap();
        assert_eq!(as_type(&overload.result().to_string()), as_type(result), "the result of {prototype}");
        assert_eq!(&overload.prototype(target).mangle(scheme).unwrap(), name);
        found.insert(overload);
    }
    found
}

#[test]
fn spir64_names_round_trip_and_match_the_catalogue() {
    let found = check_against_clang("spir64", "spir64", Target::Spir64, 13_672);
    let is_undeclared =
        |family: &spiracl::builtins::Family| !family.overloads().iter().any(|one| found.contains(one));
    // clang's parser, not its header, knows pipes, `enqueue_kernel` and the functions that query a block.
    let rest = families()
        .filter(is_undeclared)
        .filter(|family| ![Class::Pipe, Class::Enqueue].contains(&family.class()));
    let names: Vec<_> = rest.map(|family| family.name()).collect();
    assert_eq!(
        names.join(" "),
        "arm_dot arm_dot_acc arm_dot_acc_sat vloada_half vstorea_half vstorea_half_rte vstorea_half_rtz \
         vstorea_half_rtp vstorea_half_rtn __clspv_vloada_half2 __clspv_vloada_half4 to_global to_local \
         to_private printf"
    );
}

#[test]
fn amdgcn_names_round_trip_and_match_the_catalogue() {
    check_against_clang("amdgcn-amd-amdhsa", "amdgcn", Target::Amdgcn, 12_082);
}

#[test]
fn each_overload_is_the_first_candidate_for_its_own_parameters() {
    use spiracl::builtins::{Scalar, Ty};
    for family in families() {
        assert_eq!(library::lookup(&family.name()).map(|found| found.name()), Some(family.name()));
        for overload in family.overloads() {
            let args: Vec<_> = overload.params().collect();
            assert_eq!(family.candidates(&args).first(), Some(&overload));
            let sized: Vec<_> =
                args.iter().map(|&ty| if ty == Ty::Size { Ty::scalar(Scalar::UInt) } else { ty }).collect();
            assert!(family.candidates(&sized).contains(&overload), "{overload}");
        }
    }
}

fn printed(line: &str) -> String {
    String::from_utf8(Workspace::new(&[]).succeed(line)).unwrap()
}

#[test]
fn types_beyond_the_builtins_mangle_as_clang_mangles_them() {
    for (name, text) in [
        ("_Z1fPU3AS1PU3AS1iS0_PiS4_", "f(global int* global*, global int*, private int*, private int*)"),
        ("_Z1fPU3AS1VKDv4_fS_PU3AS1S_", "f(const volatile global float4*, float4, global float4*)"),
        ("_Z1fPU3AS4rKPU3AS1i", "f(global int* const restrict generic*)"),
        ("_Z1f3Foo3BarPU3AS1S_9ndrange_tba", "f(Foo, Bar, global Foo*, ndrange_t, bool, signed char)"),
        (
            "_Z1fU13block_pointerFvvEU13block_pointerFvPU3AS3vzES1_",
            "f(void (^)(), void (^)(local void*, ...), void (^)())",
        ),
    ] {
        assert_eq!(printed(&format!("demangle {name}")), format!("{text}\n"));
        assert_eq!(printed(&format!("mangle '{text}'")), format!("{name}\n"));
    }
    assert_eq!(printed("mangle 'f(__global float * restrict p, unsigned long n)'"), "_Z1fPU3AS1fm\n");
    assert_eq!(printed("mangle --target spir 'vload2(size_t, const float*)'"), "_Z6vload2jPKf\n");
    assert_eq!(printed("mangle '__read_pipe_2(pipe int, generic void*, uint, uint)'"), "__read_pipe_2\n");
}

#[test]
fn substitutions_count_in_base_36() {
    let params: Vec<_> = (0..38).map(|index| format!("T{index}")).collect();
    let text = format!("f({}, T11, T36, T37)", params.join(", "));
    let name = printed(&format!("mangle '{text}'"));
    assert!(name.ends_with("3T37SA_SZ_S10_\n"), "{name}");
    assert_eq!(printed(&format!("demangle {name}")), text + "\n");
}

#[test]
fn older_spellings_are_read() {
    for (name, text) in [
        ("_Z1fPKU3AS2c", "f(const constant char*)"),
        ("_Z1fPiS_", "f(private int*, private int*)"),
        ("_Z3maxDv4_fDv4_f", "max(float4, float4)"),
        ("_Z5fractfPU8CLglobalf", "fract(float, global float*)"),
        ("_Z12write_imagei11ocl_image3dDv4_iS_", "write_imagei(ocl_image3d, int4, int4)"),
        ("_Z12write_imagei14ocl_image3d_woDv4_iS_", "write_imagei(write_only image3d_t, int4, int4)"),
        ("_Z12write_imagei14ocl_image3d_woDv4_iS0_", "write_imagei(write_only image3d_t, int4, int4)"),
    ] {
        assert_eq!(printed(&format!("demangle {name}")), format!("{text}\n"));
    }
}

#[test]
fn demangle_rewrites_names_within_text_and_leaves_the_rest() {
    let outcome =
        Workspace::new(&[]).run_with_input("demangle", "call @_Z3sinf(é) _Z3sin x_Z3sinf _Z9sinf\n_Z3cosd");
    assert_eq!(
        String::from_utf8(outcome.stdout).unwrap(),
        "call @sin(float)(é) _Z3sin x_Z3sinf _Z9sinf\ncos(double)"
    );
}

#[test]
fn malformed_names_are_errors_with_a_position() {
    let position = |name: &str| Prototype::demangle(name, Scheme::default()).unwrap_err().position.unwrap();
    assert_eq!(
        ["sin", "_Z9sinf", "_Z3sinDv5_f", "_Z3sinS_", "_Z1fPU3AS9f", "_Z1ffé"].map(position),
        [0, 2, 8, 6, 6, 5]
    );
    assert!(position(&format!("_Z1f{}f", "P".repeat(100_000))) < 100);

    let name = "_Z1fU13block_pointerFvPU3AS3vzEPU3AS1VU7_AtomicDv4_DhS3_";
    let text = Prototype::demangle(name, Scheme::default()).unwrap().to_string();
    for cut in 0..name.len() {
        // A prefix may be a name too, but never the same one.
        assert_ne!(
            Prototype::demangle(&name[..cut], Scheme::default()).map(|read| read.to_string()),
            Ok(text.clone())
        );
    }
    assert!((0..text.len()).all(|cut| Prototype::parse(&text[..cut], Scheme::default()).is_err()));
}

#[test]
fn mangle_says_what_is_wrong() {
    let folder = Workspace::new(&[]);
    assert!(folder.fail("mangle 'sin(float'").contains("column 10: expected `,` or `)`"));
    for ty in ["atomic_int", "void (^)()", "pipe", "generic int*"] {
        let message = folder.fail(&format!("mangle --spir-version 1.2 'f({ty})'"));
        assert!(message.contains(&format!("SPIR 1.2 has no type `{ty}`")), "{message}");
    }
}

#[test]
fn builtins_lists_class_effects_and_requirement() {
    let words = |line: &str| printed(line).split_whitespace().collect::<Vec<_>>().join(" ");
    assert_eq!(words("builtins barrier"), "void barrier(uint) synchronization reads,writes,convergent CL1.0");
    assert_eq!(
        words("builtins sub_group_ballot --mangled spir64"),
        "uint4 sub_group_ballot(int) sub-group convergent CL1.0+cl_khr_subgroup_ballot _Z16sub_group_balloti"
    );
    assert!(Workspace::new(&[]).fail("builtins smoothstop").contains("did you mean 'smoothstep'?"));
}
