//! `cargo xtask growth`: cost must follow the size of the input, and what is too large must be refused quickly.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Args;
use spiracl_generator::shapes::{DEEP, EXPLOSIVE, LONG, Shape, TANGLED};

use crate::bench;
use crate::shell::{self, Run};

const TARGETS: &str =
    "vulkan,vulkan -O0,vulkan --profile=native,opencl,spir,amdgpu -mcpu=gfx1100,directx --kernel=k";
/// What ten times the input may cost.
const MAX_RATIO: f64 = 15.0;
const MAX_COST: Cost = Cost { seconds: 5.0, mebibytes: 1024.0 };
const DEPTHS: [usize; 2] = [120, 100_000];
const DOUBLINGS: [usize; 6] = [14, 18, 22, 26, 30, 60];
const TANGLES: [usize; 3] = [500, 1000, 20_000];

#[derive(Args)]
pub struct Growth {
    /// Only the shapes whose name contains one of these
    filters: Vec<String>,
    /// Each is a target, with any other options
    #[arg(long, value_delimiter = ',', default_value = TARGETS)]
    targets: Vec<String>,
    /// Measure the reading of this format, by compiling the long shapes to it first
    #[arg(long, value_parser = ["ll", "bc", "spv"])]
    input: Option<String>,
    /// The smaller of the two sizes that are compared
    #[arg(long, default_value_t = 2000)]
    size: usize,
    /// Use this executable and build none
    #[arg(long, value_name = "PATH")]
    compiler: Option<PathBuf>,
}

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    mebibytes: f64,
}

/// Gives a line about what passes.
type Check<'a> = &'a dyn Fn(&Trial) -> Result<String>;

struct Trial<'a> {
    stopwatch: &'a Path,
    compiler: &'a Path,
    target: &'a str,
    input: Option<&'a str>,
    shape: &'a Shape,
}

impl Growth {
    pub fn run(&self) -> Result<()> {
        let (compiler, stopwatch) =
            (shell::spiracl(self.compiler.as_deref(), "release")?, bench::stopwatch()?);
        fs::create_dir_all(shell::target("growth"))?;
        let kinds: [(_, Check); 4] = [
            (LONG, &|trial| trial.compare(self.size)),
            (DEEP, &|trial| trial.bound(&DEPTHS)),
            (EXPLOSIVE, &|trial| trial.bound(&DOUBLINGS)),
            (TANGLED, &|trial| trial.bound(&TANGLES)),
        ];
        let (mut failures, input) = (0, self.input.as_deref());
        for (shapes, check) in kinds.into_iter().take(if input.is_some() { 1 } else { usize::MAX }) {
            let wanted = |shape: &&Shape| {
                self.filters.is_empty() || self.filters.iter().any(|part| shape.name.contains(part))
            };
            for shape in shapes.iter().filter(wanted) {
                for target in &self.targets {
                    let outcome =
                        check(&Trial { stopwatch: &stopwatch, compiler: &compiler, target, input, shape });
                    failures += usize::from(outcome.is_err());
                    let verdict = outcome.unwrap_or_else(|error| format!("FAIL  {error:#}"));
                    println!("{:26}{target:25} {verdict}", shape.name);
                }
            }
        }
        ensure!(
            failures == 0,
            "{failures} failed; the programs are in {}",
            shell::target("growth").display()
        );
        Ok(())
    }
}

impl Trial<'_> {
    /// The cost, and the first line of the error if the program was refused.
    fn measure(&self, size: usize) -> Result<(Cost, Option<String>)> {
        let mut file = shell::target("growth").join(format!("{}-{size}.cl", self.shape.name));
        fs::write(&file, (self.shape.source)(size))?;
        if let Some(format) = self.input {
            let mut command = Command::new(self.compiler);
            command
                .args(["-w", "-fwhole-program", "--target", if format == "spv" { "opencl" } else { "spir" }])
                .arg(&file);
            file.set_extension(format);
            command.arg("-o").arg(&file).read()?;
        }
        let mut command = Command::new("prlimit");
        command.args(["--cpu=6", "--as=3000000000"]).arg(self.stopwatch).arg("cpu").arg(self.compiler);
        command.args(["-w", "-enable-printf", "-spv-version=1.3", "--target"]).args(self.target.split(' '));
        let output = command.arg(&file).args(["-o", "/dev/null"]).output()?;
        let [printed, said] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        let (nanoseconds, kibibytes) =
            printed.trim().split_once(' ').context("the compiler did not start")?;
        let cost = Cost {
            seconds: nanoseconds.parse::<f64>()? / 1e9,
            mebibytes: kibibytes.parse::<f64>()? / 1024.0,
        };
        let error =
            said.lines().find_map(|line| line.split_once("error: ")).map(|(_, message)| message.to_owned());
        let clean =
            output.status.success() || error.as_ref().is_some_and(|error| !error.starts_with("internal"));
        ensure!(
            clean && cost.seconds <= MAX_COST.seconds && cost.mebibytes <= MAX_COST.mebibytes,
            "{size} takes {:.1} s and {:.0} MiB {}",
            cost.seconds,
            cost.mebibytes,
            said.trim().lines().next().unwrap_or_default()
        );
        Ok((cost, error))
    }

    fn compare(&self, size: usize) -> Result<String> {
        let [small, large] = [size, 10 * size].map(|size| match self.measure(size)? {
            (cost, None) => Ok(cost),
            (_, Some(error)) => anyhow::bail!("{size} is refused: {error}"),
        });
        let (small, large) = (small?, large?);
        let (time, memory) = (large.seconds / small.seconds, large.mebibytes / small.mebibytes);
        let text = format!(
            "{:5.0} ms ({time:4.1} times) {:4.0} MiB ({memory:4.1} times)",
            large.seconds * 1e3,
            large.mebibytes
        );
        ensure!(time <= MAX_RATIO && memory <= MAX_RATIO, "{text}");
        Ok(text)
    }

    /// Each size may be refused, except the first.
    fn bound(&self, sizes: &[usize]) -> Result<String> {
        let (mut most, mut refusal) = (Cost { seconds: 0.0, mebibytes: 0.0 }, String::new());
        for &size in sizes {
            let (cost, error) = self.measure(size)?;
            most = Cost {
                seconds: most.seconds.max(cost.seconds),
                mebibytes: most.mebibytes.max(cost.mebibytes),
            };
            if let Some(error) = error.filter(|_| refusal.is_empty()) {
                refusal = format!("{size} is refused: {error}");
                ensure!(size != sizes[0], "{refusal}");
            }
        }
        Ok(format!("{:5.0} ms at most    {:4.0} MiB {refusal}", most.seconds * 1e3, most.mebibytes))
    }
}
