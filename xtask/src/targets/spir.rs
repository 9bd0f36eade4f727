//! SPIR: LLVM verifies the corpus, and Intel's CPU runtime runs the kernel tests from bitcode.

use anyhow::Result;

use super::opencl::{NOT_FOR_EITHER, NOT_FOR_INTEL};
use super::{Trial, attempt_all, compile, suffixed, tool, values};
use crate::fetch::tool_chains;

/// What Intel's runtime gets wrong or lacks only among the builtins that SPIR calls by name.
const NOT_AS_CALLS: &[&str] = &[
    // It has no `arm_dot`.
    "builtins/dot-product.cl",
    // `vstorea_half3` writes a fourth half.
    "builtins/vector-data.cl",
    // `work_group_all` takes the bitwise and of its arguments.
    "builtins/work-group.cl",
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
    values::judge(trial, "spir", &[NOT_FOR_INTEL, NOT_FOR_EITHER, NOT_AS_CALLS].concat(), values::on_intel)?;
    values::scenes(trial, "spir")
}
