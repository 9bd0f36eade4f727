//! `cargo xtask target`: the outside judges of each target other than Vulkan, and its speed beside a peer's.

mod amdgpu;
mod directx;
mod opencl;
mod spir;
mod values;

pub use values::executable as judge_executable;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};

use crate::corpus::{Failures, FlagSet, Program, Selection};
use crate::fetch::peers;
use crate::jobs::{self, Progress};
use crate::shell::{self, Run};

/// Seconds for one run of a tool.
const TIME_LIMIT: u32 = 900;
/// How many times faster than its peer a target must compile the corpus.
const SPEED_GOAL: f64 = 15.0;
const TIMED_RUNS: usize = 3;
/// A sample leaves out hashcat, on which LLVM takes minutes, and has about this many of the other items.
const SAMPLE: usize = 4;

/// What a judge said against an item, if anything.
type Verdict = Result<(), String>;

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Name {
    /// `valid` (spirv-val), and `cases` and `piglit` (Intel's CPU runtime)
    Opencl,
    /// `text`, `bitcode` (LLVM's verifier) and `cases` (Intel's CPU runtime)
    Spir,
    /// `metadata` (against clang's) and `link` (to a gfx1100 code object)
    Amdgpu,
    /// `valid` (Microsoft's validator), `text` (LLVM), `digest` (dxil.dll), and `cases` and `piglit` (dxil-spirv)
    Directx,
}

#[derive(Args)]
pub struct Target {
    name: Name,
    #[command(flatten)]
    selection: Selection,
    /// Run only these of the target's checks and `speed`
    #[arg(long, value_delimiter = ',', value_name = "CHECKS")]
    only: Vec<String>,
    /// Use this executable and build none
    #[arg(long, value_name = "PATH")]
    compiler: Option<PathBuf>,
    /// Show every failure in full
    #[arg(long, short)]
    verbose: bool,
}

/// One run of a target's checks.
struct Trial<'a> {
    compiler: &'a Path,
    programs: Vec<Program>,
    only: &'a [String],
    is_sample: bool,
    checks_run: usize,
    failures: Failures,
}

impl Target {
    pub fn run(&self) -> Result<()> {
        let compiler = shell::spiracl(self.compiler.as_deref(), "release")?;
        let mut trial = Trial::new(&compiler, self.selection.programs()?, &self.only, false);
        trial.judge(self.name)?;
        trial.finish(self.verbose)
    }
}

/// A few items for each judge of each target.
pub fn sample(compiler: &Path) -> Result<()> {
    let mut programs = Selection::default().programs()?;
    programs.retain(|program| program.package != "hashcat");
    let mut trial = Trial::new(compiler, programs, &[], true);
    Name::value_variants().iter().try_for_each(|&name| trial.judge(name))?;
    trial.finish(false)
}

impl<'a> Trial<'a> {
    fn new(compiler: &'a Path, programs: Vec<Program>, only: &'a [String], is_sample: bool) -> Self {
        Self { compiler, programs, only, is_sample, checks_run: 0, failures: Failures::default() }
    }

    fn judge(&mut self, name: Name) -> Result<()> {
        match name {
            Name::Opencl => opencl::judge(self),
            Name::Directx => directx::judge(self),
            Name::Spir => spir::judge(self),
            Name::Amdgpu => amdgpu::judge(self),
        }
    }

    fn finish(self, verbose: bool) -> Result<()> {
        ensure!(self.checks_run > 0, "the target has none of the checks {:?}", self.only);
        self.failures.print(verbose);
        ensure!(self.failures.count() == 0, "{} failures", self.failures.count());
        Ok(())
    }

    /// Whether the check `label`, such as `spir text`, is to run.
    fn wants(&self, label: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|check| label.split(' ').nth(1) == Some(check))
    }

    /// Runs the check `label` on each of `items`, which come with their names.
    fn check<T: Sync>(
        &mut self,
        label: &str,
        items: Vec<(String, T)>,
        judge: impl Fn(&T, &Path) -> Result<Verdict> + Sync,
    ) -> Result<()> {
        if !self.wants(label) {
            return Ok(());
        }
        let step = if self.is_sample { items.len().div_ceil(SAMPLE) } else { 1 };
        let items: Vec<_> = items.into_iter().step_by(step).collect();
        let folder = shell::target("targets").join(label.replace(' ', "-"));
        fs::create_dir_all(&folder)?;
        let verdicts =
            jobs::map(label, &items, |(name, item)| judge(item, &folder.join(name.replace('/', "-"))));
        let before = self.failures.count();
        for ((name, _), verdict) in items.iter().zip(verdicts) {
            verdict?.unwrap_or_else(|message| self.failures.add(format!("{name} ({label})"), message));
        }
        println!("{label}: {} of {} pass", items.len() - (self.failures.count() - before), items.len());
        self.checks_run += 1;
        Ok(())
    }

    /// Runs the check `label` on each program. `judge` also gets a path to name its files after.
    fn check_programs(
        &mut self,
        label: &str,
        judge: impl Fn(&Program, &Path) -> Result<Verdict> + Sync,
    ) -> Result<()> {
        let programs = std::mem::take(&mut self.programs);
        self.check(
            label,
            programs.iter().map(|program| (program.name.clone(), program)).collect(),
            |program, stem| judge(program, stem),
        )?;
        self.programs = programs;
        Ok(())
    }

    /// Times whole processes, with `ours` for spiracl and `theirs` for clang.
    fn time(&mut self, label: &str, ours: &[&str], theirs: &[&str]) -> Result<()> {
        let compiler = self.compiler;
        self.race(label, "clang", |program, output| {
            let mut commands = [Command::new(compiler), Command::new(peers::clang()?)];
            compile(&mut commands[0], program, ours, output)?;
            compile(&mut commands[1], program, theirs, output)?;
            Ok(Some(commands))
        })
    }

    /// Times our command and the `peer`'s on each program that `commands` gives them for, taking each one's best run.
    fn race(
        &mut self,
        label: &str,
        peer: &str,
        commands: impl Fn(&Program, &Path) -> Result<Option<[Command; 2]>>,
    ) -> Result<()> {
        if self.is_sample || !self.wants(label) {
            return Ok(());
        }
        let output = shell::target("targets").join("timed");
        fs::create_dir_all(shell::target("targets"))?;
        let progress = Progress::new(label, self.programs.len());
        let mut ratios = Vec::new();
        for program in &self.programs {
            progress.step();
            let Some(mut commands) = commands(program, &output)? else { continue };
            let mut best = [f64::INFINITY; 2];
            for _ in 0..TIMED_RUNS {
                for (best, command) in best.iter_mut().zip(&mut commands) {
                    fs::remove_file(&output).ok();
                    let start = Instant::now();
                    command.read()?;
                    *best = best.min(start.elapsed().as_secs_f64());
                }
            }
            ratios.push((best[1] / best[0], &program.name));
        }
        let mean = (ratios.iter().map(|(ratio, _)| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        let (worst, name) =
            ratios.iter().min_by(|a, b| a.0.total_cmp(&b.0)).context("no program could be timed")?;
        println!(
            "{label}: {mean:.1} times {peer}'s in the geometric mean of {}; {worst:.1} on {name}",
            ratios.len()
        );
        if mean < SPEED_GOAL {
            self.failures.add(label.into(), format!("less than {SPEED_GOAL} times as fast as {peer}"));
        }
        self.checks_run += 1;
        Ok(())
    }
}

/// Makes `command`, which is spiracl or clang, compile `program`.
fn compile<'c>(
    command: &'c mut Command,
    program: &Program,
    flags: &[&str],
    output: &Path,
) -> Result<&'c mut Command> {
    Ok(command
        .args(flags)
        .arg("-w")
        .args(program.words(FlagSet::Plain)?)
        .arg("-o")
        .arg(output)
        .current_dir(&program.root))
}

fn tool(program: impl AsRef<Path>) -> Command {
    shell::limited(program.as_ref(), TIME_LIMIT)
}

/// Runs `commands` in turn until one fails.
fn attempt_all<const N: usize>(commands: [&mut Command; N]) -> Result<Verdict> {
    for command in commands {
        if let failure @ Err(_) = shell::attempt(command)? {
            return Ok(failure);
        }
    }
    Ok(Ok(()))
}

/// `stem` with one more extension.
fn suffixed(stem: &Path, extension: &str) -> PathBuf {
    format!("{}.{extension}", stem.display()).into()
}
