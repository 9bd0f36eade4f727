//! SPIR: LLVM verifies the corpus, and Intel's CPU runtime runs the kernel tests from bitcode.

use anyhow::Result;

use super::opencl::{NOT_FOR_EITHER, NOT_FOR_INTEL};
use super::{Trial, attempt_all, compile, suffixed, tool, values};
use crate::fetch::tool_chains;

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
    values::judge(trial, "spir", &[NOT_FOR_INTEL, NOT_FOR_EITHER].concat(), values::on_intel)?;
    values::scenes(trial, "spir")
}
