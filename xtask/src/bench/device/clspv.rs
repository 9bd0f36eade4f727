//! clspv's module for a kernel, at the same accuracy as ours.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::Result;

use super::case::Source;
use crate::fetch::{self, peers::Clspv};
use crate::shell::{self, Run};

/// clspv takes its math from libclc, which is written to OpenCL's limits, unless told to use an instruction.
/// These are the instructions that clvk allows on lavapipe, and `fma`, which lavapipe and NVIDIA's GPUs fuse.
const FLAGS: &str = "-w -spv-version=1.5 -long-vector -rewrite-packed-structs -std430-ubo-layout \
    --use-native-builtins=ceil,copysign,fabs,fdim,floor,fma,fmax,fmin,half_cos,half_exp,half_exp10,half_exp2,\
    half_rsqrt,half_sin,half_sqrt,half_tan,isequal,isfinite,isgreater,isgreaterequal,isinf,isless,islessequal,\
    islessgreater,isnan,isnormal,isnotequal,isordered,isunordered,mad,rint,round,rsqrt,signbit,sqrt,trunc";

/// Seconds. clspv never finishes some programs.
const TIME_LIMIT: u32 = 30;

/// Runs clspv.
pub fn module(source: &Source) -> Result<Vec<u8>> {
    let output = shell::target("bench").join(format!("clspv-{}.spv", std::process::id()));
    let mut clspv = shell::limited(&Clspv::fetch()?.command, TIME_LIMIT);
    clspv.arg(&source.file).args(&source.flags).args(FLAGS.split(' ')).arg("-o").arg(&output).read()?;
    let module = fs::read(&output)?;
    fs::remove_file(output)?;
    Ok(module)
}

/// Runs clspv unless the cache has its answer for this text and these flags.
pub fn cached_module(source: &Source) -> Result<Vec<u8>> {
    let mut key = DefaultHasher::new();
    (fs::read(&source.file)?, &source.flags, FLAGS).hash(&mut key);
    let folder = fetch::cache()?.join("clspv-kernels");
    let file = folder.join(format!("{}-{:016x}.spv", source.kernel, key.finish()));
    if !file.exists() {
        fs::create_dir_all(folder)?;
        fs::write(&file, module(source)?)?;
    }
    Ok(fs::read(file)?)
}
