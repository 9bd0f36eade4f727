//! DirectX: Microsoft's validator and signer judge each kernel of the corpus, and LLVM verifies the stage before.
//! The kernel tests run on lavapipe once dxil-spirv has translated them.
//!
//! A sample takes one kernel of each program. It leaves out the signer, which needs wine, and the translator,
//! which takes minutes to build.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;

use super::{Trial, Verdict, compile, suffixed, tool, values};
use crate::corpus::Program;
use crate::fetch::judges::Judges;
use crate::fetch::{dxil, tool_chains};
use crate::shell;

/// dxil-spirv asks Vulkan to keep neither infinities nor the denormals of doubles, so lavapipe loses them in these.
const NOT_FOR_LAVAPIPE: &[&str] =
    &["passes/folding-keeps-exact-values.cl", "amdgcn-f64-inline-immediates.cl"];

/// How the compiler begins to say that a kernel is beyond Direct3D's limits.
const BEYOND_LIMITS: [&str; 2] = ["cannot express more than", "cannot express a kernel that uses more than"];

pub(super) fn judge(trial: &mut Trial) -> Result<()> {
    let validator = dxil::validator()?;
    check_kernels(trial, "directx valid", "dxil", |shader| with_input(tool(&validator), shader))?;
    tool_chains::llvm()?;
    check_kernels(trial, "directx text", "ll", |module| {
        let mut command = tool("opt-22");
        command.args(["-passes=verify", "-disable-output"]).arg(module);
        Ok(command)
    })?;
    if trial.is_sample {
        return Ok(());
    }
    if trial.wants("directx digest") {
        let signer = dxil::Signer::fetch()?;
        check_kernels(trial, "directx digest", "dxil", |shader| {
            let mut wine = with_input(tool("wine"), shader)?;
            signer.equip(&mut wine);
            Ok(wine)
        })?;
    }
    let judges = Judges::fetch()?;
    values::judge(trial, "directx", NOT_FOR_LAVAPIPE, |judge| {
        judges.equip(judge.arg("--with").arg(dxil::translator()?))
    })
}

fn with_input(mut command: Command, file: &Path) -> Result<Command> {
    command.stdin(File::open(file)?);
    Ok(command)
}

/// Asked for a kernel that no program can have, the compiler lists those that this one has.
pub(super) fn kernels(compiler: &Path, program: &Program, output: &Path) -> Result<Vec<String>> {
    let said =
        shell::attempt(compile(&mut tool(compiler), program, &["--target=directx", "--kernel=?"], output)?)?;
    let said = said.err().unwrap_or_default();
    let list = said.lines().find_map(|line| Some(line.split_once("the kernels are ")?.1));
    Ok(list.into_iter().flat_map(|list| list.split(", ")).map(String::from).collect())
}

/// Compiles each kernel of each program to `format`, and runs on each file the command that `judge` gives.
fn check_kernels(
    trial: &mut Trial,
    label: &str,
    format: &str,
    judge: impl Fn(&Path) -> Result<Command> + Sync,
) -> Result<()> {
    let (compiler, most) = (trial.compiler, if trial.is_sample { 1 } else { usize::MAX });
    let [judged, beyond] = [0, 0].map(AtomicUsize::new);
    trial.check_programs(label, |program, stem| -> Result<Verdict> {
        let output = suffixed(stem, format);
        let kernels = kernels(compiler, program, &output)?;
        if kernels.is_empty() {
            return shell::attempt(compile(
                &mut tool(compiler),
                program,
                &["--target=directx", "-fsyntax-only"],
                &output,
            )?);
        }
        for kernel in kernels.iter().take(most) {
            let flags = ["--target=directx", "--output-format", format, "--kernel", kernel];
            let verdict = match shell::attempt(compile(&mut tool(compiler), program, &flags, &output)?)? {
                Err(said) if BEYOND_LIMITS.iter().any(|words| said.contains(words)) => {
                    beyond.fetch_add(1, Ordering::Relaxed);
                    continue;
                }
                Ok(()) => shell::attempt(&mut judge(&output)?)?,
                failure => failure,
            };
            if let Err(said) = verdict {
                return Ok(Err(format!("{said}in the kernel {kernel}\n")));
            }
            judged.fetch_add(1, Ordering::Relaxed);
            fs::remove_file(&output)?;
        }
        Ok(Ok(()))
    })?;
    if trial.wants(label) {
        println!(
            "{label}: {} kernels pass, and {} are beyond Direct3D's limits",
            judged.into_inner(),
            beyond.into_inner()
        );
    }
    Ok(())
}
