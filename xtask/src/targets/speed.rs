//! The check `speed`: the processor time of whole processes, ours beside a peer's.

// The standard library can neither measure nor limit the processor time of a child.
#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use super::{Name, Trial, amdgpu, compile, directx};
use crate::corpus::{FlagSet, Program};
use crate::fetch::peers;
use crate::jobs::Progress;
use crate::shell;

/// How many times faster than its peer a target must compile the corpus.
const GOAL: f64 = 15.0;
const OUR_RUNS: usize = 3;
/// A run that takes this many seconds varies too little to be worth repeating.
const LONG_RUN: f64 = 1.0;

fn seconds_of_children() -> f64 {
    // SAFETY: all zeros is a valid `rusage`, and `getrusage` only writes to it.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    [usage.ru_utime, usage.ru_stime].iter().map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6).sum()
}

/// The best of `runs`, or `None` if the command fails. One that is stopped at `limit` seconds counts as that long.
fn best_time(command: &mut Command, runs: usize, limit: Option<u64>, output: &Path) -> Result<Option<f64>> {
    if let Some(seconds) = limit {
        let limit = libc::rlimit { rlim_cur: seconds, rlim_max: seconds };
        // SAFETY: `setrlimit` is a plain system call, which a child may make before it executes.
        unsafe { command.pre_exec(move || Ok(_ = libc::setrlimit(libc::RLIMIT_CPU, &limit))) };
    }
    let mut best = f64::INFINITY;
    for _ in 0..runs {
        fs::remove_file(output).ok();
        let start = seconds_of_children();
        let status = command.output()?.status;
        if !status.success() && (limit.is_none() || status.signal() != Some(libc::SIGKILL)) {
            return Ok(None);
        }
        best = best.min(seconds_of_children() - start);
        if best > LONG_RUN {
            break;
        }
    }
    Ok(Some(best))
}

fn summary(ratios: &[(f64, &Program)]) -> Option<(f64, String)> {
    let mean = (ratios.iter().map(|(ratio, _)| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    let (worst, program) = ratios.iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
    Some((
        mean,
        format!("{mean:.1} in the geometric mean of {}; {worst:.1} on {}", ratios.len(), program.name),
    ))
}

/// Our command and the peer's, to be run in the program's folder. DirectX has none for a program with no kernel.
pub fn commands(
    name: Name,
    compiler: &Path,
    program: &Program,
    output: &Path,
) -> Result<Option<[Command; 2]>> {
    let mut ours = Command::new(compiler);
    let (our_flags, clang_flags): (&[&str], &[&str]) = match name {
        Name::Opencl => (&["--target=opencl"], &["--target=spirv64", "-x", "cl", "-c"]),
        Name::Spir => {
            (&["--target=spir", "--output-format=bc"], &["--target=spir64", "-x", "cl", "-c", "-emit-llvm"])
        }
        Name::Amdgpu => (&amdgpu::OURS, amdgpu::CLANG),
        Name::Directx => {
            let Some(first) = directx::kernels(compiler, program, output)?.into_iter().next() else {
                return Ok(None);
            };
            compile(&mut ours, program, &["--target=directx", "--kernel", &first], output)?;
            let mut clspv = Command::new(peers::Clspv::fetch()?.command);
            clspv.args(program.words(FlagSet::Fair)?).arg("-o").arg(output).current_dir(&program.root);
            return Ok(Some([ours, clspv]));
        }
    };
    let mut clang = Command::new(peers::clang()?);
    compile(&mut ours, program, our_flags, output)?;
    compile(clang.arg("-O2"), program, clang_flags, output)?;
    Ok(Some([ours, clang]))
}

impl Trial<'_> {
    /// Times our command and the peer's on each program that both compile.
    pub(super) fn race(&mut self, name: Name) -> Result<()> {
        let (label, peer) = (&format!("{name:?} speed").to_lowercase(), name.peer());
        if self.is_sample || !self.wants(label) {
            return Ok(());
        }
        let folder = shell::target("targets");
        fs::create_dir_all(&folder)?;
        let (output, record) = (folder.join("timed"), folder.join(label.replace(' ', "-") + ".json"));
        let mut theirs: BTreeMap<String, Option<f64>> =
            fs::read(&record).map_or(Ok(BTreeMap::new()), |text| serde_json::from_slice(&text))?;
        let progress = Progress::new(label, self.programs.len());
        let mut ratios = Vec::new();
        for program in &self.programs {
            progress.step();
            let Some([mut our_command, mut their_command]) = commands(name, self.compiler, program, &output)?
            else {
                continue;
            };
            if self.peer_runs > 0 || !theirs.contains_key(&program.name) {
                let time = best_time(&mut their_command, self.peer_runs.max(1), self.peer_limit, &output)?;
                theirs.insert(program.name.clone(), time);
                fs::write(&record, serde_json::to_string(&theirs)?)?;
            }
            match best_time(&mut our_command, OUR_RUNS, None, &output)? {
                Some(ours) => ratios.extend(theirs[&program.name].map(|theirs| (theirs / ours, program))),
                None => {
                    self.failures.add(format!("{} ({label})", program.name), "it does not compile".into())
                }
            }
        }
        for package in ratios.chunk_by(|a, b| a.1.package == b.1.package) {
            summary(package).inspect(|(_, text)| println!("  {}: {text}", package[0].1.package));
        }
        let (mean, text) = summary(&ratios).context("no program could be timed")?;
        println!("{label}, in times {peer}'s: {text}");
        if mean < GOAL {
            self.failures.add(label.into(), format!("less than {GOAL} times as fast as {peer}"));
        }
        self.checks_run += 1;
        Ok(())
    }
}
