//! The OpenCL driver: installing it, and testing it through the system's loader.

mod install;
mod test;

use std::path::PathBuf;

use anyhow::Result;
pub use install::{Install, Location};
pub use test::test;

use crate::shell::{self, Run};

const LIBRARY: &str = "libspiracl_opencl.so";

/// Builds the driver with a Cargo `profile` other than `dev`, and returns its path.
pub fn build(profile: &str) -> Result<PathBuf> {
    // Building the whole workspace's libraries reuses what the tests have compiled.
    let selection =
        if profile == "checked" { ["--workspace", "--lib"] } else { ["--package", "spiracl-opencl"] };
    shell::cargo().args(["build", "--profile", profile]).args(selection).run()?;
    Ok(shell::target(profile).join(LIBRARY))
}
