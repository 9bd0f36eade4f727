//! PyOpenCL's own tests, from the source of the version that is installed.

use anyhow::{Context, Result};

use super::{App, Check, Site};
use crate::fetch::packages;
use crate::shell::Run;

/// Debian's modules belong to this Python, whichever is first on the `PATH`.
const PYTHON: &str = "/usr/bin/python3";

pub fn app() -> App {
    // Reductions, scans and sorts are in `algorithm`.
    let checks =
        ["array", "clmath", "algorithm"].map(|suite| Check::new(suite, move |site| test(site, suite)));
    let packages = &["python3-pyopencl", "python3-pytest", "python3-mako", "python3-scipy"];
    App { name: "pyopencl", packages, checks: checks.into() }
}

fn test(site: &Site, suite: &str) -> Result<String> {
    let version =
        site.command(PYTHON)?.args(["-c", "import pyopencl; print(pyopencl.VERSION_TEXT)"]).read()?;
    let tests = packages::pyopencl_tests(version.trim())?;
    let mut command = site.command(PYTHON)?;
    command.env("PYOPENCL_TEST", "spiracl").env("PYOPENCL_CTX", "spiracl");
    command.args(["-B", "-m", "pytest", "-p", "no:cacheprovider", "--verbose", "-ra", "--tb=short"]);
    let log = site.logged("pytest", command.arg(tests.join(format!("test_{suite}.py"))))?;
    let summary = log.lines().last().filter(|line| line.contains(" passed")).context("no test passed")?;
    Ok(summary.trim_matches(['=', ' ']).into())
}
