//! A line for each test, and the totals.

use std::path::Path;

pub enum Outcome {
    Pass,
    /// It passes, and these lines give the outputs that it asks to have printed.
    Printed(String),
    Fail(String),
    /// The test needs this, which the device lacks.
    Unsupported(String),
}

impl From<anyhow::Error> for Outcome {
    fn from(error: anyhow::Error) -> Self {
        Self::Fail(format!("{error:#}"))
    }
}

pub struct Report {
    quiet: bool,
    passed: usize,
    failed: usize,
    unsupported: usize,
}

impl Report {
    pub fn new(quiet: bool) -> Self {
        Self { quiet, passed: 0, failed: 0, unsupported: 0 }
    }

    /// Prints the totals, and gives how many tests failed and how many were skipped.
    pub fn finish(self) -> (usize, usize) {
        println!("{} passed, {} failed, {} skipped", self.passed, self.failed, self.unsupported);
        (self.failed, self.unsupported)
    }

    pub fn add(&mut self, path: &Path, name: &str, outcome: &Outcome) {
        let path = path.display();
        if let Outcome::Printed(lines) = outcome {
            print!("{lines}");
        }
        match outcome {
            Outcome::Pass | Outcome::Printed(_) => {
                self.passed += 1;
                if !self.quiet {
                    println!("pass  {path}: {name}");
                }
            }
            Outcome::Fail(details) => {
                self.failed += 1;
                println!("FAIL  {path}: {name}");
                details.lines().for_each(|line| println!("      {line}"));
            }
            Outcome::Unsupported(need) => {
                self.unsupported += 1;
                println!("skip  {path}: {name} (needs {need})");
            }
        }
    }
}
