//! SPIR: LLVM verifies the corpus, and piglit's own tester runs the cases from bitcode on Intel's CPU runtime.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::{Trial, Verdict, attempt_all, compile, suffixed, tool};
use crate::fetch::{packages, tool_chains};
use crate::shell;

/// Cases that the tester skips or fails on Intel's runtime even when that compiles the source itself.
const NOT_FOR_INTEL: [&str; 9] = [
    "builtins/address-space.cl",
    "builtins/conversion.cl",
    "builtins/dot-product.cl",
    "builtins/geometric.cl",
    "builtins/samplers.cl",
    "builtins/sub-group.cl",
    "builtins/vector-data.cl",
    "builtins/work-group.cl",
    "memory/generic-pointer-to-three-spaces.cl",
];

pub(super) fn judge(trial: &mut Trial) -> Result<()> {
    let compiler = trial.compiler;
    tool_chains::llvm()?;
    for (label, extension) in [("spir text", "ll"), ("spir bitcode", "bc")] {
        trial.check_programs(label, |program, stem| {
            let module = suffixed(stem, extension);
            attempt_all([
                compile(&mut tool(compiler), program, &["--target=spir"], &module)?,
                tool("opt-22").args(["-passes=verify", "-disable-output"]).arg(&module),
            ])
        })?;
    }
    if trial.wants("spir cases") {
        let (runtime, piglit) = (tool_chains::intel_runtime()?, packages::piglit()?);
        let folder = shell::root().join("tests/cases");
        let named = shell::files_under(&folder, ".cl")?
            .into_iter()
            .map(|case| (case.strip_prefix(&folder).unwrap_or(&case).to_string_lossy().into_owned(), case));
        let cases = named.filter(|(name, _)| !NOT_FOR_INTEL.contains(&name.as_str())).collect();
        trial.check("spir cases", cases, |case, stem| run_case(compiler, &runtime, &piglit, case, stem))?;
    }
    let clang = ["--target=spir64", "-x", "cl", "-O2", "-c", "-emit-llvm"];
    trial.time("spir speed", &["--target=spir", "--output-format=bc"], &clang)
}

/// Compiles `case`, and writes its configuration anew with the bitcode as the program.
fn run_case(compiler: &Path, runtime: &Path, piglit: &Path, case: &Path, stem: &Path) -> Result<Verdict> {
    let source = fs::read_to_string(case)?;
    let configuration = source.split_once("/*!").and_then(|(_, rest)| rest.split_once("!*/"));
    let (configuration, _) = configuration.context("a case begins with its configuration")?;
    let setting =
        |key: &str| configuration.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(':'));
    let standard = match setting("clc_version_min").map(str::trim) {
        Some("20") => "-cl-std=CL2.0",
        Some("30") => "-cl-std=CL3.0",
        _ => "-cl-std=CL1.2",
    };
    let flags = shlex::split(setting("build_options").unwrap_or_default()).context("unbalanced quotes")?;

    let (bitcode, test) = (suffixed(stem, "bc"), suffixed(stem, "program_test"));
    let name = bitcode.file_name().unwrap_or_default().display();
    let program = format!("[config]\nprogram_binary_file: {name}\nbuild_options: -x spir -spir-std=1.2");
    let kept = configuration
        .lines()
        .filter(|line| !line.starts_with("build_options") && !line.starts_with("clc_version"));
    fs::write(&test, kept.collect::<Vec<_>>().join("\n").replacen("[config]", &program, 1) + "\n")?;

    let mut spiracl = tool(compiler);
    if let failure @ Err(_) = shell::attempt(
        spiracl.args(["--target=spir", standard]).args(flags).arg(case).arg("-o").arg(&bitcode),
    )? {
        return Ok(failure);
    }
    let libraries = [runtime.join("lib"), runtime.join("lib/intel-ocl-cpu"), piglit.join("lib")];
    let mut tester = tool(piglit.join("bin/cl-program-tester"));
    tester
        .env("OCL_ICD_VENDORS", runtime.join("etc/OpenCL/vendors"))
        .env("LD_LIBRARY_PATH", std::env::join_paths(libraries)?);
    let output = tester.arg(&test).output()?;
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    // The tester succeeds when it skips.
    Ok(if said.contains(r#"{"result": "pass" }"#) && output.status.success() { Ok(()) } else { Err(said) })
}
