//! clpeak checks no values and ignores failures, so each test must print all its figures.

use anyhow::{Context, Result, ensure};

use super::{App, Check, Site};

pub fn app() -> App {
    // Each test, and the label of its last figure.
    let tests = [
        ("kernel-latency", "Kernel launch latency"),
        ("global-bandwidth", "float16"),
        ("compute-sp", "float16"),
        ("compute-dp", "double16"),
        ("compute-integer", "int16"),
        ("transfer-bandwidth", "memcpy to mapped ptr"),
    ];
    let checks = tests.map(|(test, label)| Check::new(test, move |site| measure(site, test, label)));
    App { name: "clpeak", packages: &["clpeak"], checks: checks.into() }
}

fn measure(site: &Site, test: &str, label: &str) -> Result<String> {
    let log = site.logged("clpeak", site.command("clpeak")?.arg(format!("--{test}")))?;
    ensure!(!log.to_lowercase().contains("skipped"), "it skipped a test");
    let line = log.lines().map(str::trim).find(|line| line.starts_with(label));
    let figure = line.and_then(|line| line.split_once(':')?.1.split_whitespace().next()?.parse::<f64>().ok());
    let figure = figure.with_context(|| format!("no figure for {label}"))?;
    ensure!(figure.is_finite() && figure > 0.0, "{label} is {figure}");
    Ok(format!("{label} {figure}"))
}
