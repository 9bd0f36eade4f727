//! Test programs, unpacked from the packages that ship them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use super::{cached, debian};
use crate::corpus::Manifest;
use crate::shell::{self, Run};

/// The root from which the programs of `manifest` are compiled.
pub fn corpus(manifest: &Manifest) -> Result<PathBuf> {
    let package = manifest.package.as_str();
    cached(&format!("corpus/{}", manifest.name), |into, scratch| {
        let folders: BTreeSet<_> = manifest.rows.iter().filter_map(|row| row.path.rsplit_once('/')).collect();
        let patterns: BTreeSet<_> = folders.iter().map(|(folder, _)| format!("*/{folder}/*")).collect();
        let mut tar = tar(into, 1, &patterns);
        match manifest.registry.as_str() {
            "apt" => unpack_deb(&debian::download(package, scratch)?, tar),
            "apt-source" => tar.arg("--file").arg(debian::download_source(package, scratch)?).run(),
            "crate" => tar.arg("--file").arg(download_crate(package, scratch)?).run(),
            "pypi" => unpack_wheel(package, &[], into, scratch),
            other => bail!("unknown registry `{other}`"),
        }
    })
}

/// piglit's OpenCL tests and their runners: 2 GB of the package are left packed.
pub fn piglit() -> Result<PathBuf> {
    cached("piglit", |into, scratch| {
        let parts = ["tests/cl/*", "generated_tests/cl/*", "bin/cl-*", "lib/*"];
        let patterns = parts.iter().map(|part| format!("./usr/lib/*/piglit/{part}")).collect();
        unpack_deb(&debian::download("piglit", scratch)?, tar(into, 5, &patterns))
    })
}

/// The tests of PyOpenCL `version`, which only its source has.
pub fn pyopencl_tests(version: &str) -> Result<PathBuf> {
    cached(&format!("pyopencl-{version}"), |into, scratch| {
        let archive = download_source_archive(&format!("pyopencl=={version}"), scratch)?;
        tar(into, 2, &["*/test/*".into()].into()).arg("--file").arg(archive).run()
    })
}

fn pip_download(package: &str, flags: &[&str], scratch: &Path) -> Result<()> {
    let pip = || {
        let mut command = Command::new("python3");
        command.args(["-m", "pip"]);
        command
    };
    if pip().arg("--version").read().is_err() {
        debian::install("python3-pip")?;
    }
    pip().args(["download", "--no-deps"]).args(flags).arg(package).current_dir(scratch).read().map(drop)
}

/// The source archive of a PyPI `package`, given as `NAME==VERSION`.
pub fn download_source_archive(package: &str, scratch: &Path) -> Result<PathBuf> {
    pip_download(package, &["--no-binary", package.split('=').next().unwrap_or(package)], scratch)?;
    shell::files_under(scratch, ".tar.gz")?.pop().context("pip gave no archive")
}

/// Unpacks the wheel of `package`, chosen by pip under `flags`.
pub fn unpack_wheel(package: &str, flags: &[&str], into: &Path, scratch: &Path) -> Result<()> {
    pip_download(package, &[&["--only-binary=:all:"], flags].concat(), scratch)?;
    let wheel = shell::files_under(scratch, ".whl")?.pop().context("pip gave no wheel")?;
    Command::new("python3").args(["-m", "zipfile", "--extract"]).arg(wheel).arg(into).run()
}

fn tar(into: &Path, leading_folders: u32, patterns: &BTreeSet<String>) -> Command {
    let mut command = Command::new("tar");
    command.args(["--extract", "--no-same-owner", &format!("--strip-components={leading_folders}")]);
    command.arg("--directory").arg(into).arg("--wildcards").args(patterns);
    command
}

fn unpack_deb(package: &Path, mut tar: Command) -> Result<()> {
    let mut dpkg =
        Command::new("dpkg-deb").arg("--fsys-tarfile").arg(package).stdout(Stdio::piped()).spawn()?;
    tar.args(["--file", "-"]).stdin(dpkg.stdout.take().context("no pipe from dpkg-deb")?).run()?;
    ensure!(dpkg.wait()?.success(), "cannot unpack {}", package.display());
    Ok(())
}

/// `cargo info` leaves the crate's archive in Cargo's own cache.
pub fn download_crate(package: &str, scratch: &Path) -> Result<PathBuf> {
    Command::new(env!("CARGO")).args(["info", &package.replace('=', "@")]).current_dir(scratch).read()?;
    let home = std::env::var_os("CARGO_HOME").map(PathBuf::from);
    let home = home.or_else(|| Some(std::env::home_dir()?.join(".cargo"))).context("set CARGO_HOME")?;
    let archive = format!("/{}.crate", package.replace('=', "-"));
    shell::files_under(&home.join("registry/cache"), &archive)?.pop().context("cargo kept no archive")
}
