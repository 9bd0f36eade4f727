//! CLBlast's own test compares GEMM with a BLAS on the host, in every layout and transposition.

use anyhow::{Context, Result, ensure};

use super::{App, Check, Site};

const ROUTINES: [&str; 4] = ["SGEMM", "DGEMM", "CGEMM", "ZGEMM"];

pub fn app() -> App {
    App { name: "clblast", packages: &["clblast-tests"], checks: vec![Check::new("gemm", gemm)] }
}

fn gemm(site: &Site) -> Result<String> {
    let log = site.logged("gemm", &mut site.command("clblast_test_xgemm")?)?;
    // A kernel that does not build counts as skipped. Only the legend of each routine may show that mark.
    let unbuilt = |line: &str| line.contains('\\') && !line.contains("->");
    ensure!(!log.lines().any(unbuilt), "a kernel did not build");
    let mut total = 0;
    for routine in ROUTINES {
        let (_, rest) =
            log.split_once(&format!("'{routine}'")).with_context(|| format!("{routine} did not run"))?;
        let part = rest.split("Starting tests").next().unwrap_or(rest);
        let passed = |line: &str| line.split_once(" passed /")?.0.rsplit(' ').next()?.parse::<u32>().ok();
        let count: u32 = part.lines().filter_map(passed).sum();
        ensure!(count > 0, "no case of {routine} passed");
        total += count;
    }
    Ok(format!("{total} cases of {}", ROUTINES.join(", ")))
}
