//! AMDGPU: each program links to a code object, and describes its kernels to the runtime as clang's does.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::Result;

use super::{Trial, attempt_all, compile, suffixed, tool};
use crate::fetch::{peers, tool_chains};
use crate::shell::Run;

const CPU: &str = "-mcpu=gfx1100";
pub(super) const OURS: [&str; 2] = ["--target=amdgpu", CPU];
/// clang declares shuffles and integer dot products for this target only if their macros are defined.
pub(super) const CLANG: &[&str] = &[
    "--target=amdgcn-amd-amdhsa",
    CPU,
    "-nogpulib",
    "-x",
    "cl",
    "-S",
    "-emit-llvm",
    "-Dcl_khr_subgroup_shuffle",
    "-Dcl_khr_integer_dot_product",
    "-D__opencl_c_integer_dot_product_input_4x8bit",
    "-D__opencl_c_integer_dot_product_input_4x8bit_packed",
];
/// Entries of a kernel's metadata that depend on its code, as the hidden arguments do too.
const OF_THE_BODY: [&str; 3] = ["gpr_count:", "_segment_fixed_size:", ".kernarg_segment_size:"];

pub(super) fn judge(trial: &mut Trial) -> Result<()> {
    let (compiler, clang, libraries) = (trial.compiler, peers::clang()?, tool_chains::device_libraries()?);
    tool_chains::llvm()?;
    trial.check_programs("amdgpu metadata", |program, stem| {
        let [ours, theirs] = ["ll", "clang.ll"].map(|extension| suffixed(stem, extension));
        let compiled = attempt_all([
            compile(&mut tool(compiler), program, &OURS, &ours)?,
            compile(tool(&clang).arg("-O0"), program, CLANG, &theirs)?,
        ])?;
        if compiled.is_err() {
            return Ok(compiled);
        }
        let (ours, theirs) = (kernel_metadata(&ours)?, kernel_metadata(&theirs)?);
        let differing = theirs.keys().chain(ours.keys()).find(|&name| ours.get(name) != theirs.get(name));
        Ok(differing.map_or(Ok(()), |name| {
            let lines = |all: &BTreeMap<_, Vec<String>>| all.get(name).cloned().unwrap_or_default();
            let first = lines(&ours).into_iter().zip(lines(&theirs)).find(|(ours, theirs)| ours != theirs);
            Err(format!("error: the metadata of '{name}' is not clang's\n{first:?}\n"))
        }))
    })?;
    trial.check_programs("amdgpu link", |program, stem| {
        let mut spiracl = tool(compiler);
        spiracl.arg("--rocm-device-lib-path").arg(&libraries);
        attempt_all([compile(&mut spiracl, program, &OURS, &suffixed(stem, "hsaco"))?])
    })
}

/// What LLVM's code generator records of each kernel in the module `file`, by name. The bodies are emptied
/// first, which saves minutes and leaves only what the signature and the attributes decide.
fn kernel_metadata(file: &Path) -> Result<BTreeMap<String, Vec<String>>> {
    let mut in_body = false;
    let mut emptied = String::new();
    for line in fs::read_to_string(file)?.lines() {
        in_body &= line != "}";
        if !in_body {
            in_body = line.starts_with("define ");
            emptied.extend([line, if in_body { "\n  unreachable\n" } else { "\n" }]);
        }
    }
    fs::write(file, emptied)?;
    let assembly = tool("llc-22").args([CPU, "-O0", "-o", "-"]).arg(file).read()?;
    let (_, kernels) = assembly.split_once("amdhsa.kernels:").unwrap_or_default();
    let (kernels, _) = kernels.split_once("\namdhsa.").unwrap_or_default();
    let describe = |kernel: &str| {
        let name = kernel.lines().find_map(|line| line.strip_prefix("    .name:")).unwrap_or_default();
        let entries = kernel.split("\n      - ").map(|entry| match entry.split_once("hidden_") {
            Some((_, rest)) => rest.split_once('\n').unwrap_or_default().1,
            None => entry,
        });
        let lines =
            entries.flat_map(str::lines).filter(|line| !OF_THE_BODY.iter().any(|key| line.contains(key)));
        (name.trim().into(), lines.map(|line| line.trim().into()).collect())
    };
    Ok(kernels.split("\n  - ").skip(1).map(describe).collect())
}
