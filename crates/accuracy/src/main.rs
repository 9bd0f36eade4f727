//! What `cargo xtask accuracy` and `cargo xtask coefficients` run.

use anyhow::{Result, ensure};
use clap::Parser;
use spiracl_accuracy::coefficients;
use spiracl_accuracy::format::Format;
use spiracl_accuracy::measure::bench::{Bench, Fusing};
use spiracl_accuracy::measure::{functions, measure, report};

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Measure the worst error of the math builtins, and print the tables of docs/accuracy.md
    Accuracy {
        /// Measure only these functions
        names: Vec<String>,
        /// How many inputs to draw for each function and type, beyond the special values
        #[arg(long, default_value_t = 1 << 20)]
        count: usize,
    },
    /// Write the math library's coefficients.cl
    Coefficients,
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Accuracy { names, count } => accuracy(&names, count),
        Task::Coefficients => Ok(std::fs::write(coefficients::PATH, coefficients::generate()?)?),
    }
}

fn accuracy(names: &[String], count: usize) -> Result<()> {
    let mut functions = functions::all();
    for name in names {
        ensure!(functions.iter().any(|function| function.name == name), "no function is called '{name}'");
    }
    functions.retain(|function| names.is_empty() || names.iter().any(|name| name == function.name));

    let bench = Bench::open()?;
    let modes = [false, true].map(|relaxed| Fusing::ALL.map(|fusing| (fusing, relaxed))).concat();
    let mut measurements = Vec::new();
    for format in Format::ALL.into_iter().filter(|&format| bench.supports(format)) {
        eprintln!("measuring {} on {}", format.name(), bench.device_name());
        measurements.extend(measure(&bench, &functions, format, count, &modes)?);
    }
    print!("{}", report::tables(&functions, &measurements));
    let failures = report::failures(&measurements);
    ensure!(failures.is_empty(), "past the limit:\n{}", failures.join("\n"));
    Ok(())
}
