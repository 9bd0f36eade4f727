//! What judges the targets other than Vulkan.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use super::{debian, judges};
use crate::shell;

/// Puts LLVM 22's tools and its linker on the `PATH`.
pub fn llvm() -> Result<()> {
    for (program, package) in [("opt-22", "llvm-22"), ("ld.lld-22", "lld-22")] {
        if shell::find(program).is_none() {
            debian::install(package)?;
        }
    }
    Ok(())
}

/// The folder of the ROCm device libraries.
pub fn device_libraries() -> Result<PathBuf> {
    Ok(judges::environment("rocm", &["--no-deps", "rocm-device-libs=6.4.3"])?.join("lib/amdgcn/bitcode"))
}

/// The prefix of Intel's OpenCL runtime for CPUs.
pub fn intel_runtime() -> Result<PathBuf> {
    judges::environment("intel-opencl", &["intel-opencl-rt"])
}

/// Makes that runtime the only one that `command` finds.
pub fn choose_intel_runtime(command: &mut Command) -> Result<()> {
    let runtime = intel_runtime()?;
    let libraries = std::env::join_paths([runtime.join("lib"), runtime.join("lib/intel-ocl-cpu")])?;
    command.env("OCL_ICD_VENDORS", runtime.join("etc/OpenCL/vendors")).env("LD_LIBRARY_PATH", libraries);
    Ok(())
}

/// Makes PoCL 7.1, which takes SPIR-V, the only platform of `command`.
pub fn choose_new_pocl(command: &mut Command) -> Result<()> {
    let prefix = judges::environment("pocl", &["pocl-cpu=7.1", "ocl-icd"])?;
    // It runs its own `llvm-spirv` and linker.
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let path = std::iter::once(prefix.join("bin")).chain(std::env::split_paths(&inherited));
    command.env("PATH", std::env::join_paths(path)?).env("LD_LIBRARY_PATH", prefix.join("lib"));
    command.env("OCL_ICD_VENDORS", prefix.join("etc/OpenCL/vendors")).env("POCL_KERNEL_CACHE", "0");
    Ok(())
}

/// Clang 19, and Khronos's translator for its bitcode.
pub fn translator() -> Result<(PathBuf, PathBuf)> {
    if shell::find("clang-19").is_none() {
        debian::install("clang-19")?;
    }
    Ok(("clang-19".into(), judges::environment("llvm-spirv", &["llvm-spirv-19"])?.join("bin/llvm-spirv-19")))
}
