//! CLBlast's own test compares GEMM with a BLAS on the host, in every layout and transposition.

use anyhow::{Context, Result, ensure};

use super::{App, Check, Site};

const ROUTINES: [&str; 5] = ["HGEMM", "SGEMM", "DGEMM", "CGEMM", "ZGEMM"];

pub fn app() -> App {
    App { name: "clblast", packages: &["clblast-tests"], checks: vec![Check::new("gemm", gemm)] }
}

fn gemm(site: &Site) -> Result<String> {
    let log = site.logged("gemm", &mut site.command("clblast_test_xgemm")?)?;
    // A kernel that does not build counts as skipped. Only the legend of each routine may show that mark.
    let unbuilt = |line: &str| line.contains('\\') && !line.contains("->");
    ensure!(!log.lines().any(unbuilt), "a kernel did not build");
    // Each routine runs twice, with its direct and its indirect kernel. Skipped cases have invalid sizes.
    let runs: Vec<_> = log.split("Starting tests").skip(1).collect();
    for routine in ROUTINES {
        ensure!(runs.iter().any(|run| run.contains(routine)), "{routine} did not run");
    }
    let mut total = 0;
    for run in runs {
        let count = |outcome| {
            let (before, _) = run.split_once(&format!(" test(s) {outcome}"))?;
            before.rsplit(|c: char| !c.is_ascii_digit()).next()?.parse::<u32>().ok()
        };
        let passed = count("passed").filter(|&passed| passed > 0 && count("failed") == Some(0));
        total += passed.context("a routine had failures, or no passes")?;
    }
    Ok(format!("{total} cases of {}", ROUTINES.join(", ")))
}
