//! The check `speed`: the processor time of whole processes, ours beside a peer's.

// Only `getrusage` tells the time of a child to the microsecond.
#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use super::{Trial, compile};
use crate::corpus::Program;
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

/// The best of `runs`, or `None` if the command fails.
fn best_time(command: &mut Command, runs: usize, output: &Path) -> Result<Option<f64>> {
    let mut best = f64::INFINITY;
    for _ in 0..runs {
        fs::remove_file(output).ok();
        let start = seconds_of_children();
        if shell::attempt(command)?.is_err() {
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

impl Trial<'_> {
    /// With `ours` for spiracl and `theirs` for clang.
    pub(super) fn time(&mut self, label: &str, ours: &[&str], theirs: &[&str]) -> Result<()> {
        let compiler = self.compiler;
        self.race(label, "clang", |program, output| {
            let mut commands = [Command::new(compiler), Command::new(peers::clang()?)];
            compile(&mut commands[0], program, ours, output)?;
            compile(&mut commands[1], program, theirs, output)?;
            Ok(Some(commands))
        })
    }

    /// Times our command and the `peer`'s on each program that `commands` gives them for, and that both compile.
    pub(super) fn race(
        &mut self,
        label: &str,
        peer: &str,
        commands: impl Fn(&Program, &Path) -> Result<Option<[Command; 2]>>,
    ) -> Result<()> {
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
            let Some([mut our_command, mut their_command]) = commands(program, &output)? else { continue };
            if self.peer_runs > 0 || !theirs.contains_key(&program.name) {
                let time = best_time(&mut their_command, self.peer_runs.max(1), &output)?;
                theirs.insert(program.name.clone(), time);
                fs::write(&record, serde_json::to_string(&theirs)?)?;
            }
            match best_time(&mut our_command, OUR_RUNS, &output)? {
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
