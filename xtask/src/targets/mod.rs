//! `cargo xtask target`: the outside judges of each target other than Vulkan, and its speed beside a peer's.

mod amdgpu;
mod directx;
mod opencl;
mod speed;
mod spir;
mod values;

pub use speed::commands as timed_commands;
pub use values::{executable as judge_executable, suites};

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};

use crate::corpus::{Failures, FlagSet, Program, Selection};
use crate::jobs;
use crate::shell;

/// Seconds for one run of a tool.
const TIME_LIMIT: u32 = 900;
/// A sample leaves out hashcat, on which LLVM takes minutes, and has about this many of the other items.
const SAMPLE: usize = 4;

/// What a judge said against an item, if anything.
pub type Verdict = Result<(), String>;

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Name {
    /// `valid` (spirv-val), `cases`, `piglit` and `scenes` (Intel's CPU runtime), and `pocl` (what that gets wrong)
    Opencl,
    /// `text` and `bitcode` (LLVM's verifier), and `cases`, `piglit` and `scenes` (Intel's CPU runtime)
    Spir,
    /// `metadata` (against clang's) and `link` (to a gfx1100 code object)
    Amdgpu,
    /// `valid` (Microsoft's validator), `text` (LLVM), `digest` (dxil.dll), and `cases` and `piglit` (dxil-spirv)
    Directx,
}

impl Name {
    pub fn title(self) -> &'static str {
        match self {
            Self::Opencl => "OpenCL SPIR-V",
            Self::Spir => "SPIR",
            Self::Amdgpu => "AMDGPU",
            Self::Directx => "DirectX",
        }
    }

    /// The compiler that its speed is compared with. No other takes OpenCL C to DirectX.
    pub fn peer(self) -> &'static str {
        if matches!(self, Self::Directx) { "clspv" } else { "clang" }
    }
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
    /// How many times `speed` runs the peer on a program; 0 takes its times from the last run
    #[arg(long, default_value_t = 3, value_name = "N")]
    peer_runs: usize,
    /// Stop the peer after this long, so that the ratio is a lower bound. clang takes 20 s for a program of hashcat's
    #[arg(long, value_name = "SECONDS")]
    peer_limit: Option<u64>,
    /// Show every failure in full
    #[arg(long, short)]
    verbose: bool,
}

/// One run of a target's checks.
pub struct Trial<'a> {
    compiler: &'a Path,
    programs: Vec<Program>,
    only: &'a [String],
    is_sample: bool,
    peer_runs: usize,
    peer_limit: Option<u64>,
    checks_run: usize,
    failures: Failures,
}

impl Target {
    pub fn run(&self) -> Result<()> {
        let compiler = shell::spiracl(self.compiler.as_deref(), "release")?;
        let mut trial = Trial::new(&compiler, self.selection.programs()?, &self.only, false);
        (trial.peer_runs, trial.peer_limit) = (self.peer_runs, self.peer_limit);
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
    pub fn new(compiler: &'a Path, programs: Vec<Program>, only: &'a [String], is_sample: bool) -> Self {
        Self {
            compiler,
            programs,
            only,
            is_sample,
            peer_runs: 0,
            peer_limit: None,
            checks_run: 0,
            failures: Failures::default(),
        }
    }

    fn judge(&mut self, name: Name) -> Result<()> {
        match name {
            Name::Opencl => opencl::judge(self),
            Name::Directx => directx::judge(self),
            Name::Spir => spir::judge(self),
            Name::Amdgpu => amdgpu::judge(self),
        }?;
        self.race(name)
    }

    pub fn finish(self, verbose: bool) -> Result<()> {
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
    pub fn check<T: Sync>(
        &mut self,
        label: &str,
        items: Vec<(String, T)>,
        judge: impl Fn(&T, &Path) -> Result<Verdict> + Sync,
    ) -> Result<()> {
        if !self.wants(label) {
            return Ok(());
        }
        let step = if self.is_sample { items.len().div_ceil(SAMPLE).max(1) } else { 1 };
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
    pub fn check_programs(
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

pub fn tool(program: impl AsRef<Path>) -> Command {
    shell::limited(program.as_ref(), TIME_LIMIT)
}

/// Runs `commands` in turn until one fails.
pub fn attempt_all<const N: usize>(commands: [&mut Command; N]) -> Result<Verdict> {
    for command in commands {
        if let failure @ Err(_) = shell::attempt(command)? {
            return Ok(failure);
        }
    }
    Ok(Ok(()))
}

/// `stem` with one more extension.
pub fn suffixed(stem: &Path, extension: &str) -> PathBuf {
    format!("{}.{extension}", stem.display()).into()
}
