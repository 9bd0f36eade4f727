//! `cargo xtask bench-drivers`: OpenCL drivers side by side.
//!
//! Every measurement is a fresh process with the shader caches off, so nothing is compiled already. The
//! drivers take turns, and each figure is the best of its rounds.

mod kernels;
mod measure;
mod opencl;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
pub use measure::Measure;

use crate::shell::{self, Run};

/// Seconds for one measurement.
const TIME_LIMIT: u32 = 600;

/// Mesa's, NVIDIA's two, and PoCL's.
const NO_CACHES: [(&str, &str); 4] = [
    ("MESA_SHADER_CACHE_DISABLE", "true"),
    ("__GL_SHADER_DISK_CACHE", "0"),
    ("CUDA_CACHE_DISABLE", "1"),
    ("POCL_KERNEL_CACHE", "0"),
];

#[derive(Args)]
pub struct Bench {
    /// The library of the driver to judge
    driver: PathBuf,
    /// The library of the driver to compare it with
    peer: PathBuf,
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Instead of timing, show how resident memory grows over 100,000 launches and 1,000 builds
    #[arg(long)]
    memory: bool,
}

impl Bench {
    pub fn run(&self) -> Result<()> {
        if self.memory {
            for driver in [&self.driver, &self.peer] {
                println!("{}\n{}", driver.display(), measure(driver, &["memory"])?);
            }
            return Ok(());
        }
        println!("| Measure | Driver | Peer | Ratio |\n|---|--:|--:|--:|");
        let mut logarithms = 0.0;
        for kernel in kernels::ALL {
            let label = format!("Source to first result, `{}`, ms", kernel.name);
            logarithms += self.row(&label, 1e3, &["first-result", kernel.name])?.ln();
        }
        let mean = (logarithms / kernels::ALL.len() as f64).exp();
        println!("| Source to first result, geometric mean | | | {mean:.2} |");
        self.row("Loading the driver and making a queue, ms", 1e3, &["start"])?;
        self.row("A launch that is waited for, µs", 1e6, &["waited-launch"])?;
        self.row("A launch among many that are queued, µs", 1e6, &["queued-launch"]).map(drop)
    }

    /// Prints one comparison, with seconds multiplied by `scale`, and returns the ratio.
    fn row(&self, label: &str, scale: f64, arguments: &[&str]) -> Result<f64> {
        let mut best = [f64::INFINITY; 2];
        for _ in 0..self.rounds {
            for (best, driver) in best.iter_mut().zip([&self.driver, &self.peer]) {
                let said = measure(driver, arguments)?;
                let seconds = said.lines().last().and_then(|line| line.parse().ok());
                *best = best.min(seconds.with_context(|| format!("no time in {said:?}"))?);
            }
        }
        let [ours, theirs] = best.map(|seconds| seconds * scale);
        println!("| {label} | {ours:.1} | {theirs:.1} | {:.2} |", ours / theirs);
        Ok(ours / theirs)
    }
}

fn measure(driver: &Path, arguments: &[&str]) -> Result<String> {
    let mut command = shell::limited(&std::env::current_exe()?, TIME_LIMIT);
    command.arg("measure-driver").args(arguments).envs(NO_CACHES);
    // The first is for ocl-icd, and the second for Khronos's loader.
    command.env("OCL_ICD_VENDORS", driver).env("OCL_ICD_FILENAMES", driver);
    command.read().with_context(|| format!("cannot measure {}", driver.display()))
}
