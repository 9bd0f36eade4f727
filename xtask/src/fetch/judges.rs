//! The programs that judge our output: SPIRV-Tools, lavapipe and Vulkan's validation layer.
//!
//! They come from conda-forge, since Debian 12's are too old: its lavapipe silently ends long loops.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::{cache, debian};
use crate::shell::{self, Run};

const PACKAGES: [&str; 3] = ["spirv-tools", "mesa-lavapipe>=26", "vulkan-validation-layers"];

#[derive(Clone)]
pub struct Judges {
    pub prefix: PathBuf,
    /// The folder of a manifest for the validation layer.
    layers: PathBuf,
}

impl Judges {
    /// The judges under `SPIRACL_JUDGES`, or else those in the cache.
    pub fn fetch() -> Result<Self> {
        let prefix = match std::env::var_os("SPIRACL_JUDGES") {
            Some(prefix) => std::path::absolute(prefix)?,
            None => environment("judges", &PACKAGES)?,
        };
        if !Command::new("/sbin/ldconfig").arg("-p").read()?.contains("libvulkan.so.1") {
            debian::install("libvulkan1")?;
        }
        Ok(Self { layers: write_layer_manifest(&prefix)?, prefix })
    }

    /// Whether the environment names a Vulkan device. Measurements then leave lavapipe out.
    pub fn device_is_chosen() -> bool {
        ["VK_DRIVER_FILES", "VK_ICD_FILENAMES", "SPIRACL_DEVICE"]
            .map(std::env::var_os)
            .iter()
            .any(Option::is_some)
    }

    pub fn spirv_val(&self) -> PathBuf {
        self.prefix.join("bin/spirv-val")
    }

    /// Makes `command` find the judges, with lavapipe as its only device.
    pub fn equip(&self, command: &mut Command) -> Result<()> {
        let vulkan = self.prefix.join("share/vulkan");
        let driver =
            shell::files_under(&vulkan.join("icd.d"), ".json")?.pop().context("lavapipe is missing")?;
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let path = std::iter::once(self.prefix.join("bin")).chain(std::env::split_paths(&inherited));
        command.env("PATH", std::env::join_paths(path)?);
        command.env("VK_ICD_FILENAMES", &driver).env("VK_DRIVER_FILES", &driver);
        command.env("VK_LAYER_PATH", &self.layers);
        Ok(())
    }
}

/// The cache's conda environment `name`. It cannot be moved, so a stamp marks it complete.
pub(super) fn environment(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let prefix = cache()?.join(name);
    let stamp = prefix.join("installed");
    if !stamp.exists() {
        eprintln!("Fetching {name}");
        create_environment(&prefix, packages)?;
        std::fs::write(stamp, packages.join("\n"))?;
    }
    Ok(prefix)
}

fn create_environment(prefix: &Path, packages: &[&str]) -> Result<()> {
    let installer = ["micromamba", "mamba", "conda"].into_iter().find_map(shell::find).context(
        "the judges come from conda-forge: install micromamba (mamba and conda also work), or set \
         SPIRACL_JUDGES to a prefix that holds SPIRV-Tools, lavapipe 26 and Vulkan's validation layer",
    )?;
    if prefix.exists() {
        std::fs::remove_dir_all(prefix)?;
    }
    let mut create = Command::new(installer);
    create.args([
        "create",
        "--yes",
        "--quiet",
        "--override-channels",
        "--channel",
        "conda-forge",
        "--prefix",
    ]);
    create.arg(prefix).args(packages).read().map(drop)
}

/// The package's own manifest gives no path for the layer's library, so the loader cannot open it.
fn write_layer_manifest(prefix: &Path) -> Result<PathBuf> {
    const NAME: &str = "VkLayer_khronos_validation";
    let original = prefix.join(format!("share/vulkan/explicit_layer.d/{NAME}.json"));
    let text = std::fs::read(&original).with_context(|| format!("cannot read {}", original.display()))?;
    let mut manifest: serde_json::Value = serde_json::from_slice(&text)?;
    manifest["layer"]["library_path"] = prefix.join(format!("lib/lib{NAME}.so")).to_string_lossy().into();
    let folder = shell::target("layers");
    std::fs::create_dir_all(&folder)?;
    std::fs::write(folder.join(format!("{NAME}.json")), manifest.to_string())?;
    Ok(folder)
}
