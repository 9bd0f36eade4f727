//! OpenCL SPIR-V: spirv-val judges the corpus, and Intel's CPU runtime or else PoCL runs the kernel tests.

use anyhow::Result;

use super::{Trial, attempt_all, compile, suffixed, tool, values};
use crate::fetch::judges::Judges;
use crate::fetch::tool_chains;

/// What Intel's runtime gets wrong or lacks.
pub(super) const NOT_FOR_INTEL: &[&str] = &[
    // A saturating conversion of NaN, and `normalize` of infinities.
    "builtins/conversion.cl",
    "builtins/geometric.cl",
    // Atomic addition of halves.
    "builtins/float-atomics.cl",
    // Work-item ids in a call with many arguments, and `step` and `mad_sat` on vectors.
    "calls-workitem-id.cl",
    "builtin-float-step-1.0.generated.cl",
    "builtin-int-mad_sat-1.0.generated.cl",
    "builtin-long-mad_sat-1.0.generated.cl",
    "builtin-uint-mad_sat-1.0.generated.cl",
    // These expect an accurate `native_powr`.
    "gegl-gamma-2-2-to-linear.cl",
    "gegl-rgb-gamma-u8-to-ragabaf.cl",
    // These write past their buffers, which on a CPU is the host's heap.
    "bswap.cl",
    "clz-optimizations.cl",
];

/// What PoCL gets wrong as well.
pub(super) const NOT_FOR_EITHER: &[&str] = &[
    // `to_global` and its kin never give null.
    "builtins/address-space.cl",
    "memory/generic-pointer-to-three-spaces.cl",
    // This expects flushed denormals.
    "amdgcn-f32-inline-immediates.cl",
];

pub(super) fn judge(trial: &mut Trial) -> Result<()> {
    let (compiler, validator) = (trial.compiler, Judges::fetch()?.spirv_val());
    trial.check_programs("opencl valid", |program, stem| {
        let module = suffixed(stem, "spv");
        attempt_all([
            compile(&mut tool(compiler), program, &["--target=opencl"], &module)?,
            tool(&validator).args(["--target-env", "spv1.3"]).arg(&module),
        ])
    })?;
    values::judge(trial, "opencl", &[NOT_FOR_INTEL, NOT_FOR_EITHER].concat(), values::on_intel)?;
    values::scenes(trial, "opencl")?;
    // PoCL is a large download.
    if !trial.is_sample {
        values::judge_only(trial, "opencl pocl", NOT_FOR_INTEL, |judge| {
            tool_chains::choose_new_pocl(judge.args(["--with", "libOpenCL.so.1"]))
        })?;
    }
    Ok(())
}
