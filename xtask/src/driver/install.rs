//! `cargo xtask install-driver` and `uninstall-driver`.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use clap::Args;

use super::LIBRARY;
use crate::shell::{self, Run};

const SYSTEM_VENDORS: &str = "/etc/OpenCL/vendors";

#[derive(Args)]
pub struct Location {
    /// For every user: in /usr/local/lib and /etc/OpenCL/vendors, through sudo if there is one
    #[arg(long)]
    system: bool,
    /// For one user, under this folder [default: ~/.local]
    #[arg(long, conflicts_with = "system", value_name = "FOLDER")]
    prefix: Option<PathBuf>,
}

#[derive(Args)]
pub struct Install {
    #[command(flatten)]
    location: Location,
    /// A driver that is already built
    #[arg(long, value_name = "FILE")]
    library: Option<PathBuf>,
}

impl Install {
    pub fn run(&self) -> Result<()> {
        self.location.install(&self.library.clone().map_or_else(|| super::build("release"), Ok)?)
    }
}

impl Location {
    /// Where the library goes, and the file that tells loaders of it.
    fn paths(&self) -> Result<(PathBuf, PathBuf)> {
        let (prefix, vendors): (PathBuf, PathBuf) = match &self.prefix {
            _ if self.system => ("/usr/local".into(), SYSTEM_VENDORS.into()),
            chosen => {
                let prefix = chosen.clone().or(std::env::home_dir().map(|home| home.join(".local")));
                let prefix = std::path::absolute(prefix.context("set HOME, or give --prefix")?)?;
                (prefix.clone(), prefix.join("etc/OpenCL/vendors"))
            }
        };
        Ok((prefix.join("lib").join(LIBRARY), vendors.join("spiracl.icd")))
    }

    /// Only the copying is privileged, never the build.
    fn run(&self, words: &[&OsStr]) -> Result<()> {
        let sudo = shell::find("sudo").filter(|_| self.system);
        Command::new(sudo.as_deref().unwrap_or(Path::new("env"))).args(words).run()
    }

    fn install(&self, built: &Path) -> Result<()> {
        let (library, entry) = self.paths()?;
        let staged = shell::target("spiracl.icd");
        std::fs::write(&staged, [library.as_os_str().as_encoded_bytes(), b"\n"].concat())?;
        for (source, target) in [(built, &library), (&staged, &entry)] {
            self.run(&["install".as_ref(), "-Dm644".as_ref(), source.as_ref(), target.as_ref()])?;
            println!("Installed {}", target.display());
        }
        if let Some(vendors) = entry.parent().filter(|_| !self.system) {
            let vendors = shlex::try_quote(&vendors.to_string_lossy())?.into_owned();
            println!(
                "Loaders read {SYSTEM_VENDORS} unless told otherwise:\n    export OCL_ICD_VENDORS={vendors}"
            );
        }
        Ok(())
    }

    pub fn uninstall(&self) -> Result<()> {
        let (library, entry) = self.paths()?;
        self.run(&["rm".as_ref(), "-fv".as_ref(), entry.as_ref(), library.as_ref()])
    }
}
