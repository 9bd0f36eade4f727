//! clinfo asks for every property, and builds a kernel to ask for its own.

use anyhow::{Result, bail, ensure};

use super::{App, Check, Site};

pub fn app() -> App {
    App { name: "clinfo", packages: &["clinfo"], checks: vec![Check::new("properties", properties)] }
}

fn properties(site: &Site) -> Result<String> {
    let log = site.logged("clinfo", site.command("clinfo")?.arg("--raw"))?;
    // It prints a query that fails as `<function:line: what : error -30>`.
    if let Some(line) = log.lines().find(|line| line.contains(": error ") || line.contains("size mismatch")) {
        bail!("{line}");
    }
    for (property, value) in [
        ("CL_PLATFORM_NAME", "spiracl"),
        ("CL_DEVICE_NAME", "llvmpipe"),
        ("CL_DEVICE_VERSION", "OpenCL 3.0"),
        ("CL_DEVICE_IMAGE_SUPPORT", "CL_TRUE"),
        ("CL_DEVICE_EXTENSIONS", "cl_khr_fp64"),
        ("CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE", ""),
    ] {
        let found = log.lines().any(|line| line.contains(property) && line.contains(value));
        ensure!(found, "no {property} with `{value}`");
    }
    Ok(format!("{} properties", log.lines().filter(|line| line.contains(" CL_")).count()))
}
