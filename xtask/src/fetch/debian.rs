//! Debian's packages: downloaded without privileges, or installed.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};

use crate::shell::{self, Run};

/// The release whose versions the manifests name.
const RELEASE: &str = "bookworm";

/// Downloads the binary `package` (a name, or `name=version`) into the empty folder `into`.
pub fn download(package: &str, into: &Path) -> Result<PathBuf> {
    get(&["download"], package, into)?;
    shell::files_under(into, ".deb")?.pop().with_context(|| format!("apt gave no file for {package}"))
}

/// Downloads the source `package` and returns its upstream archive.
pub fn download_source(package: &str, into: &Path) -> Result<PathBuf> {
    get(&["source", "--tar-only"], package, into)?;
    let archives = shell::files_under(into, ".orig.tar.xz")?;
    archives.into_iter().next().with_context(|| format!("{package} has no upstream archive"))
}

/// Installs `package` on this machine.
pub fn install(package: &str) -> Result<()> {
    eprintln!("Installing {package}");
    let attempt = || {
        apt().arg("update").read().ok();
        apt().args(["install", "--yes", "--no-install-recommends", package]).read()
    };
    attempt().map(drop).with_context(|| format!("install it first: sudo apt-get install {package}"))
}

fn apt() -> Command {
    let mut command = Command::new("apt-get");
    command.arg("-qq").env("DEBIAN_FRONTEND", "noninteractive");
    command
}

fn get(verb: &[&str], package: &str, into: &Path) -> Result<()> {
    let get = |package| private_apt()?.args(verb).arg(package).current_dir(into).read().map(drop);
    match (get(package), package.split_once('=')) {
        // A mirror drops a version as soon as a security update replaces it.
        (Err(_), Some((name, version))) => {
            eprintln!("The mirror no longer has {name} {version}: taking its successor");
            get(name)
        }
        (outcome, _) => outcome,
    }
}

/// apt with package lists of its own, which add the source packages of this machine's mirrors.
fn private_apt() -> Result<Command> {
    static UPDATED: OnceLock<()> = OnceLock::new();
    let state = super::cache()?.join("apt");
    let command = || {
        let mut command = apt();
        for (setting, path) in [
            ("Dir::Etc::SourceList", "sources.list"),
            ("Dir::Etc::SourceParts", "none"),
            ("Dir::State::Lists", "lists"),
            ("Dir::Cache", "cache"),
        ] {
            command.arg("-o").arg(format!("{setting}={}", state.join(path).display()));
        }
        command
    };
    if UPDATED.get().is_none() {
        for folder in ["none", "lists/partial", "cache"] {
            fs::create_dir_all(state.join(folder))?;
        }
        fs::write(state.join("sources.list"), sources()?)?;
        command().arg("update").read()?;
        UPDATED.get_or_init(|| ());
    }
    Ok(command())
}

fn sources() -> Result<String> {
    let targets =
        apt().args(["indextargets", "--no-release-info", "--format", "$(RELEASE) $(REPO_URI)"]).read();
    let targets = targets.context("the test data comes from Debian's packages, which needs apt")?;
    let mirrors: BTreeSet<_> = targets.lines().filter_map(|line| line.split_once(' ')).collect();
    let lines: String = (mirrors.iter())
        .filter(|(release, _)| [RELEASE, &format!("{RELEASE}-security")].contains(release))
        .map(|(release, mirror)| format!("deb {mirror} {release} main\ndeb-src {mirror} {release} main\n"))
        .collect();
    ensure!(!lines.is_empty(), "the test data comes from Debian {RELEASE}: add it to apt's sources");
    Ok(lines)
}
