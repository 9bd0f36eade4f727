//! What a device needs beside our own timings: clpeak's figures, and the checks that its results are right.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};

use super::{Contender, Field};
use crate::PROFILES;
use crate::bench::report::{Row, Table};
use crate::shell::{self, Run};

/// Seconds for one test of clpeak's.
const TIME_LIMIT: u32 = 600;

const ACCURACY_INPUTS: &str = "100000";

const CLPEAK_TESTS: [(&str, &str); 3] = [
    ("Global bandwidth (GB/s)", "--global-bandwidth"),
    ("`float` rate (GFLOPS)", "--compute-sp"),
    ("`double` rate (GFLOPS)", "--compute-dp"),
];

/// The best figure of any vector width.
fn best_width(log: &str) -> Option<f64> {
    let widths =
        log.lines().map(str::trim).filter(|line| line.starts_with("float") || line.starts_with("double"));
    widths.filter_map(|line| line.split_once(':')?.1.trim().parse().ok()).reduce(f64::max)
}

impl Field<'_> {
    pub fn clpeak(&self) -> Result<Table> {
        if shell::find("clpeak").is_none() {
            crate::fetch::debian::install("clpeak")?;
        }
        let drivers = self.drivers();
        let mut table = Table::new("clpeak", "", drivers.names());
        table.more_is_better = true;
        for (label, test) in CLPEAK_TESTS {
            let figures = drivers.best(label, 1, |index| self.run_clpeak(&drivers.contenders[index], test));
            table.rows.push(Row::plain(label, figures));
        }
        Ok(table)
    }

    fn run_clpeak(&self, contender: &Contender, test: &str) -> Result<f64> {
        // Every loader takes a folder of vendors' files.
        let vendors = shell::target("bench").join("vendors");
        fs::create_dir_all(&vendors)?;
        fs::write(vendors.join("only.icd"), contender.driver.as_os_str().as_encoded_bytes())?;
        let mut clpeak = shell::limited("clpeak".as_ref(), TIME_LIMIT);
        clpeak.args(["--platform", "0", "--device", "0", test]);
        self.equip(clpeak.env("OCL_ICD_VENDORS", vendors).env_remove("OCL_ICD_FILENAMES"))?;
        best_width(&clpeak.read()?).context("it gives no figure")
    }

    /// Runs the cases, the accuracy check and hashcat's self-test on our device. Gives each one's verdict.
    pub fn checks(&self) -> Result<Vec<(String, Result<()>)>> {
        let compiler = shell::spiracl(self.bench.compiler.as_deref(), "release")?;
        let cases = crate::test::test_files(&shell::root().join("tests/cases"))?;
        let mut commands = Vec::new();
        for profile in PROFILES {
            let mut command = Command::new(&compiler);
            command.args(["test", "--quiet"]).args(&cases).env("SPIRACL_PROFILE", profile);
            commands.push((format!("The cases, in the {profile} profile"), command));
        }
        let mut accuracy = Command::new(std::env::current_exe()?);
        accuracy.args(["accuracy", "--count", ACCURACY_INPUTS]);
        commands.push(("The accuracy of the math builtins".into(), accuracy));
        let mut hashcat = Command::new(std::env::current_exe()?);
        hashcat.args(["apps", "hashcat", "--driver"]).arg(&self.contenders[0].driver);
        commands.push(("hashcat's self-test, in ten modes".into(), hashcat));
        let verdict = |(label, mut command): (String, Command)| {
            eprintln!("{label}");
            // Naming the device keeps the other tasks from choosing lavapipe.
            let outcome =
                self.equip(command.env("SPIRACL_DEVICE", &self.device)).and_then(|()| command.run());
            (label, outcome)
        };
        Ok(commands.into_iter().map(verdict).collect())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn clpeaks_best_width_is_found() {
        let log = "  Compute units   : 132\n  Global memory bandwidth (GBPS)\n    float   : 9.5\n    float2  : 12.25\n";
        assert_eq!(super::best_width(log), Some(12.25));
    }
}
