//! Judges, peers and test data, each fetched once into a folder of the cache.
//!
//! A folder is filled under a temporary name and then renamed, so one that exists is complete.

pub mod debian;
pub mod dxil;
pub mod judges;
pub mod packages;
pub mod peers;
pub mod tool_chains;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;

use crate::corpus::Manifest;

/// Something that `cargo xtask fetch` can bring.
#[derive(Clone, Copy, ValueEnum)]
pub enum Item {
    /// SPIRV-Tools, lavapipe and the validation layer
    Judges,
    /// The packages that hold the corpus
    Corpus,
    /// piglit's OpenCL tests
    Piglit,
    /// clspv and clang
    Peers,
    /// LLVM, the ROCm device libraries, Intel's CPU runtime and DXIL's validator
    ToolChains,
}

pub fn fetch(items: &[Item]) -> Result<()> {
    for item in if items.is_empty() { Item::value_variants() } else { items } {
        let paths = match item {
            Item::Judges => vec![judges::Judges::fetch()?.prefix],
            Item::Corpus => Manifest::all()?.iter().map(packages::corpus).collect::<Result<_>>()?,
            Item::Piglit => vec![packages::piglit()?],
            Item::Peers => vec![peers::Clspv::fetch()?.command, peers::clang()?],
            Item::ToolChains => {
                tool_chains::llvm()?;
                vec![tool_chains::device_libraries()?, tool_chains::intel_runtime()?, dxil::validator()?]
            }
        };
        paths.iter().for_each(|path| println!("{}", path.display()));
    }
    Ok(())
}

/// The root of the cache.
pub fn cache() -> Result<PathBuf> {
    let folder = match std::env::var_os("SPIRACL_CACHE") {
        Some(folder) => PathBuf::from(folder),
        None => std::env::home_dir().context("set HOME or SPIRACL_CACHE")?.join(".cache/spiracl"),
    };
    Ok(std::path::absolute(folder)?)
}

/// The cache's folder `name`. If it is missing, `fill` gets an empty one, and a scratch folder for downloads.
fn cached(name: &str, fill: impl FnOnce(&Path, &Path) -> Result<()>) -> Result<PathBuf> {
    let folder = cache()?.join(name);
    if !folder.exists() {
        eprintln!("Fetching {name}");
        let scratch = cache()?.join(format!("partial-{}", std::process::id())).join(name);
        let filled = scratch.join("filled");
        fs::create_dir_all(&filled)?;
        let outcome = fill(&filled, &scratch).and_then(|()| {
            fs::create_dir_all(folder.parent().unwrap_or(&folder))?;
            Ok(fs::rename(&filled, &folder)?)
        });
        fs::remove_dir_all(cache()?.join(format!("partial-{}", std::process::id())))?;
        outcome.with_context(|| format!("cannot fetch {name}"))?;
    }
    Ok(folder)
}
