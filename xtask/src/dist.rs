//! `cargo xtask dist`: an archive of the command, the driver, the C library, completions, the manual and the licences.

use std::collections::BTreeSet;
use std::env::consts::{ARCH, DLL_PREFIX, DLL_SUFFIX, EXE_SUFFIX, OS};
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::shell::{self, Run};

const PACKAGES: [&str; 3] = ["--package=spiracl", "--package=spiracl-capi", "--package=spiracl-opencl"];
/// A tenth of clspv.
const MAX_COMMAND_BYTES: u64 = 11_000_000;
/// Each shell, and where it looks under a prefix's `share`.
const COMPLETIONS: [(&str, &str); 4] = [
    ("bash", "bash-completion/completions/spiracl"),
    ("zsh", "zsh/site-functions/_spiracl"),
    ("fish", "fish/vendor_completions.d/spiracl.fish"),
    ("powershell", "powershell/spiracl.ps1"),
];

#[derive(Args)]
pub struct Dist {
    /// Cargo's profile
    #[arg(long, default_value = "release")]
    profile: String,
}

impl Dist {
    pub fn run(&self) -> Result<()> {
        shell::cargo().args(["build", "--locked", "--profile", &self.profile]).args(PACKAGES).run()?;
        let built = shell::target(if self.profile == "dev" { "debug" } else { &self.profile });
        let command = built.join(format!("spiracl{EXE_SUFFIX}"));
        let size = fs::metadata(&command)?.len();
        ensure!(
            size <= MAX_COMMAND_BYTES || self.profile != "release",
            "the command has grown to {size} bytes"
        );

        let name = format!("spiracl-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION"));
        let (root, folder) = (shell::root(), shell::target("dist").join(&name));
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        copy(&command, &folder.join("bin"))?;
        for library in ["spiracl_c", "spiracl_opencl"] {
            copy(&built.join(format!("{DLL_PREFIX}{library}{DLL_SUFFIX}")), &folder.join("lib"))?;
        }
        copy(&root.join("crates/capi/include"), &folder)?;
        for file in ["README.md", "CHANGELOG.md", "LICENSE-APACHE", "LICENSE-MIT", "docs", "examples"] {
            copy(&root.join(file), &folder.join("share/doc/spiracl"))?;
        }
        fs::write(folder.join("share/doc/spiracl/THIRD-PARTY-LICENSES"), third_party_licences()?)?;
        for (shell, file) in COMPLETIONS {
            let file = folder.join("share").join(file);
            fs::create_dir_all(file.parent().unwrap_or(&folder))?;
            fs::write(file, Command::new(&command).args(["completions", shell]).read()?)?;
        }

        let archive = format!("{name}.tar.gz");
        Command::new("tar").args(["-czf", &archive, &name]).current_dir(shell::target("dist")).run()?;
        println!("{}", folder.with_file_name(archive).display());
        Ok(())
    }
}

/// Copies a file or a folder into the folder `into`.
pub fn copy(from: &Path, into: &Path) -> Result<()> {
    let to = into.join(from.file_name().context("a path to copy has no name")?);
    if from.is_dir() {
        return fs::read_dir(from)?.try_for_each(|entry| copy(&entry?.path(), &to));
    }
    fs::create_dir_all(into)?;
    fs::copy(from, to).map(drop).with_context(|| format!("cannot copy {}", from.display()))
}

/// The licence files of each crate that is linked in.
fn third_party_licences() -> Result<String> {
    let tree = shell::cargo()
        .args(["tree", "--edges=normal,no-proc-macro", "--prefix=none"])
        .args(PACKAGES)
        .read()?;
    let linked: BTreeSet<_> =
        tree.lines().map(|line| line.split(' ').take(2).collect::<Vec<_>>().join(" ")).collect();
    let metadata: serde_json::Value =
        serde_json::from_str(&shell::cargo().args(["metadata", "--format-version=1"]).read()?)?;
    let mut text = String::new();
    for package in metadata["packages"].as_array().context("Cargo lists no packages")? {
        let field = |key: &str| package[key].as_str().unwrap_or_default();
        let name = format!("{} v{}", field("name"), field("version"));
        if field("source").is_empty() || !linked.contains(&name) {
            continue;
        }
        text += &format!("==== {name}: {} ====\n\n", field("license"));
        for file in
            shell::files_under(Path::new(field("manifest_path")).parent().unwrap_or(shell::root()), "")?
        {
            let name = file.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
            if ["LICENSE", "COPYING", "COPYRIGHT", "NOTICE"].iter().any(|start| name.starts_with(start)) {
                text += &format!("{}\n", String::from_utf8_lossy(&fs::read(file)?));
            }
        }
    }
    Ok(text)
}
