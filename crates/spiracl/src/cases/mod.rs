//! Unit tests for kernels, in the format of piglit's program tester, for whatever runs them.

mod argument;
mod config;
mod report;
pub mod values;

pub use argument::Kind;
pub use config::{Code, Config, Test};
pub use report::{Outcome, Report};

use anyhow::{Result, ensure};
use argument::Argument;

use crate::options::Standard;

/// What an output holds before the kernel runs, so that a missing store is seen.
const UNWRITTEN: u8 = 0xcd;

impl Config {
    /// What the file is built as, before its own options: OpenCL C 1.2 unless it needs another version.
    pub fn standard(&self) -> Standard {
        match self.max_version.unwrap_or(12).min(12).max(self.min_version) {
            ..=10 => Standard::Cl1_0,
            11 => Standard::Cl1_1,
            12 => Standard::Cl1_2,
            13..=20 => Standard::Cl2_0,
            _ => Standard::Cl3_0,
        }
    }
}

impl Test {
    /// The index and the kind of each argument, and the first contents of a buffer or an image.
    pub fn arguments(&self) -> impl Iterator<Item = (usize, &Kind, Vec<u8>)> {
        let is_input = |output: &&Argument| self.inputs.iter().any(|input| input.index == output.index);
        let blank_outputs =
            self.outputs.iter().filter(move |output| !is_input(output)).map(|output| (output, true));
        self.inputs.iter().map(|input| (input, false)).chain(blank_outputs).map(
            |(Argument { index, kind }, blank)| {
                let contents = match kind {
                    Kind::Buffer(data) | Kind::Image(data, _) if blank => vec![UNWRITTEN; data.bytes.len()],
                    Kind::Buffer(data) | Kind::Image(data, _) => data.bytes.clone(),
                    _ => Vec::new(),
                };
                (*index, kind, contents)
            },
        )
    }

    /// Compares each output with what `read` gives for its index.
    pub fn check(&self, mut read: impl FnMut(usize) -> Result<Vec<u8>>) -> Result<Outcome> {
        let (mut problems, mut printed) = (Vec::new(), String::new());
        for Argument { index, kind } in &self.outputs {
            let (Kind::Buffer(expected) | Kind::Image(expected, _)) = kind else { continue };
            let result = read(*index)?;
            ensure!(
                result.len() >= expected.bytes.len(),
                "argument {index} is longer in arg_out than in arg_in"
            );
            if expected.is_printed {
                printed += &format!("arg_out: {index} {}\n", expected.spell(&result));
                continue;
            }
            let differences = expected.differences(&result);
            if !self.settings.expect_fail {
                problems.extend(differences.iter().map(|difference| format!("argument {index}{difference}")));
            } else if differences.is_empty() {
                problems
                    .push(format!("argument {index} matches, but expect_test_fail says that it should not"));
            }
        }
        Ok(match (problems.is_empty(), printed.is_empty()) {
            (false, _) => Outcome::Fail(problems.join("\n")),
            (true, false) => Outcome::Printed(printed),
            (true, true) => Outcome::Pass,
        })
    }
}
