//! `cargo xtask differential`: random programs must give what PoCL gives, in every way that they can be compiled.
//!
//! Programs go in batches, which spreads the cost of starting each judge. Every batch takes the main ways, and one of
//! the others in turn. A program that fails is tried alone, and Intel's runtime is asked whether PoCL is right. It is
//! then shrunk, and saved as a test with the right values.

mod ways;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, bail, ensure};
use clap::{Args, ValueEnum};
use spiracl_generator::{Program, test_file};

use crate::{jobs, shell};
use ways::{Outcome, Tools, Way};

const BATCH: u64 = 16;
/// One batch in this many has generic pointers.
const GENERIC_TURN: u64 = 4;

#[derive(Args)]
pub struct Differential {
    /// The first program's seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many programs, from consecutive seeds
    #[arg(long, default_value_t = 320)]
    count: u64,
    /// Take every program through these ways and no others
    #[arg(long, value_delimiter = ',', value_name = "WAYS")]
    only: Vec<Way>,
    /// Compare with Intel's runtime, which takes a third of the time, and ask PoCL only about what differs
    #[arg(long)]
    intel: bool,
    /// Shrink at most this many of the programs that fail
    #[arg(long, default_value_t = 1, value_name = "COUNT")]
    shrink: usize,
    /// Use this executable and build none
    #[arg(long, value_name = "PATH")]
    compiler: Option<PathBuf>,
}

/// What `cargo xtask test` runs. DirectX's translator takes too long to build for it.
pub fn sample(compiler: &Path) -> Result<()> {
    let ways = Way::value_variants().iter().copied().filter(|&way| way != Way::Directx).collect();
    Differential {
        seed: BATCH - 6,
        count: 12,
        only: ways,
        intel: false,
        shrink: 0,
        compiler: Some(compiler.into()),
    }
    .run()
}

impl Differential {
    pub fn run(&self) -> Result<()> {
        let compiler = shell::spiracl(self.compiler.as_deref(), "checked")?;
        let tools =
            Tools::fetch(compiler, if self.only.is_empty() { Way::value_variants() } else { &self.only })?;
        let seeds: Vec<_> = (self.seed..self.seed + self.count).collect();
        let batches: Vec<_> = seeds.chunk_by(|a, b| a / BATCH == b / BATCH).collect();
        let shrunk = AtomicUsize::new(0);
        let tallies = jobs::map("differential", &batches, |seeds| {
            let number = seeds[0] / BATCH;
            let batch = Batch {
                tools: &tools,
                folder: shell::target("differential").join(format!("batch-{}", seeds[0])),
                references: if self.intel { [Way::Intel, Way::Pocl] } else { [Way::Pocl, Way::Intel] },
                generic: number % GENERIC_TURN == 1,
                may_shrink: &|| shrunk.fetch_add(1, Ordering::Relaxed) < self.shrink,
            };
            fs::create_dir_all(&batch.folder)?;
            let tally = batch.check(seeds, &self.ways(number))?;
            fs::remove_dir_all(&batch.folder)?;
            anyhow::Ok(tally)
        });
        let tallies = tallies.into_iter().collect::<Result<Vec<_>>>()?;
        let total = |field: fn(&Tally) -> u64| tallies.iter().map(field).sum::<u64>();
        let (failed, unjudged) = (total(|tally| tally.failed), total(|tally| tally.unjudged));
        println!(
            "differential: {} programs, {} results agree, {failed} fail. The second reference overruled the first on {}, and neither ran {unjudged}",
            self.count,
            total(|tally| tally.agreed),
            total(|tally| tally.overruled),
        );
        ensure!(failed + unjudged == 0, "the programs are in {}", shell::target("differential").display());
        Ok(())
    }

    fn ways(&self, batch: u64) -> Vec<Way> {
        if !self.only.is_empty() {
            return self.only.clone();
        }
        let others: Vec<_> = Way::value_variants().iter().filter(|way| !Way::ALWAYS.contains(way)).collect();
        // The second term keeps a way from always meeting generic pointers, or never.
        let turn = (batch + batch / (GENERIC_TURN * others.len() as u64)) as usize % others.len();
        [&Way::ALWAYS[..], &[*others[turn]]].concat()
    }
}

#[derive(Default)]
struct Tally {
    agreed: u64,
    failed: u64,
    overruled: u64,
    unjudged: u64,
}

struct Batch<'a> {
    tools: &'a Tools,
    folder: PathBuf,
    /// The one that is always asked, and the second opinion.
    references: [Way; 2],
    generic: bool,
    may_shrink: &'a (dyn Fn() -> bool + Sync),
}

impl Batch<'_> {
    fn standard(&self) -> &'static str {
        if self.generic { "-cl-std=CL2.0" } else { "-cl-std=CL1.2" }
    }

    fn write(&self, programs: &[Program]) -> Result<PathBuf> {
        let file = self.folder.join("programs.cl");
        fs::write(&file, test_file(programs))?;
        Ok(file)
    }

    fn run(&self, way: Way, programs: &[Program]) -> Result<Vec<Outcome>> {
        let names: Vec<_> = programs.iter().map(Program::name).collect();
        self.tools.run(way, &self.write(programs)?, self.standard(), &names, true)
    }

    fn run_one(&self, way: Way, program: &Program) -> Result<Outcome> {
        Ok(self.run(way, std::slice::from_ref(program))?.remove(0))
    }

    /// A crash takes the rest of the batch with it, so those programs get another run, in halves.
    fn run_each(&self, way: Way, programs: &[Program]) -> Result<Vec<Outcome>> {
        let mut outcomes = self.run(way, programs)?;
        let Some(first) = outcomes.iter().position(|outcome| matches!(outcome, Outcome::Failed(_))) else {
            return Ok(outcomes);
        };
        if programs.len() > 1 {
            let together = outcomes.split_off(first).remove(0);
            let (head, tail) = programs[first..].split_at(if first == 0 { programs.len() / 2 } else { 1 });
            for part in [head, tail].into_iter().filter(|part| !part.is_empty()) {
                outcomes.extend(self.run_each(way, part)?);
            }
            if !outcomes.iter().any(|outcome| matches!(outcome, Outcome::Failed(_))) {
                outcomes[first] = together;
            }
        }
        Ok(outcomes)
    }

    /// Each judge gets a few programs wrong with its optimiser, and others without, so what differs runs again with it.
    fn confirm(
        &self,
        way: Way,
        programs: &[Program],
        mut outcomes: Vec<Outcome>,
        references: &[Outcome],
    ) -> Result<Vec<Outcome>> {
        for ((program, outcome), expected) in programs.iter().zip(&mut outcomes).zip(references) {
            if matches!((&*outcome, expected), (Outcome::Ran(got), Outcome::Ran(right)) if got != right) {
                let file = self.write(std::slice::from_ref(program))?;
                if self.tools.run(way, &file, self.standard(), &[program.name()], false)?[0] == *expected {
                    println!(
                        "note  {}: {} is right only when its judge optimises",
                        program.name(),
                        way.name()
                    );
                    *outcome = expected.clone();
                }
            }
        }
        Ok(outcomes)
    }

    fn check(&self, seeds: &[u64], ways: &[Way]) -> Result<Tally> {
        let programs: Vec<_> = seeds.iter().map(|&seed| Program::generate(seed, self.generic)).collect();
        let mut tally = Tally::default();
        let references = self.run_each(self.references[0], &programs)?;
        let run = |&way| self.confirm(way, &programs, self.run_each(way, &programs)?, &references);
        let results = ways.iter().map(run).collect::<Result<Vec<_>>>()?;
        for (index, (program, mut expected)) in programs.iter().zip(references).enumerate() {
            let results: Vec<_> = ways.iter().zip(&results).map(|(&way, all)| (way, &all[index])).collect();
            let agrees =
                |outcome: &Outcome, expected: &Outcome| *outcome == Outcome::NotRun || outcome == expected;
            let mut reference = self.references[0];
            if !results.iter().all(|(_, outcome)| agrees(outcome, &expected)) {
                let second = self.run_one(self.references[1], program)?;
                let seconded = matches!(expected, Outcome::Failed(_))
                    || results.iter().any(|(_, outcome)| **outcome == second);
                if matches!(second, Outcome::Ran(_)) && second != expected && seconded {
                    (reference, expected, tally.overruled) =
                        (self.references[1], second, tally.overruled + 1);
                }
            }
            if let Outcome::Failed(said) = &expected {
                println!("UNJUDGED  {}\n{said}", self.save(program, &expected, "unjudged")?.display());
                tally.unjudged += 1;
                continue;
            }
            tally.agreed += results.iter().filter(|(_, outcome)| **outcome == expected).count() as u64;
            let wrong: Vec<_> = results.iter().filter(|(_, outcome)| !agrees(outcome, &expected)).collect();
            let Some(&&(way, outcome)) = wrong.first() else { continue };
            tally.failed += 1;
            let names: Vec<_> = wrong.iter().map(|(way, _)| way.name()).collect();
            println!("FAIL  {}: {}", self.save(program, &expected, "whole")?.display(), names.join(", "));
            if let Outcome::Failed(said) = outcome {
                said.lines().take(8).for_each(|line| println!("      {line:.200}"));
            }
            if (self.may_shrink)() {
                // One of spiracl's own ways is a much quicker guide, if one is right.
                let right =
                    results.iter().find(|(way, outcome)| Way::ALWAYS.contains(way) && **outcome == expected);
                let small = self.shrink(program, way, outcome, right.map_or(reference, |(way, _)| *way));
                println!(
                    "      shrunk to {}",
                    self.save(&small, &self.run_one(reference, &small)?, "small")?.display()
                );
            }
        }
        Ok(tally)
    }

    /// Keeps a crash a crash, and wrong values wrong.
    fn shrink(&self, program: &Program, way: Way, outcome: &Outcome, guide: Way) -> Program {
        let fails = |candidate: &Program| {
            let mut check = shell::limited(&self.tools.compiler, 60);
            check
                .args(["-fsyntax-only", "-w", self.standard()])
                .arg(self.write(std::slice::from_ref(candidate))?);
            if check.output()?.status.code() == Some(1) {
                bail!("it uses a name that is gone");
            }
            Ok(match (outcome, self.run_one(way, candidate)?) {
                (Outcome::Failed(_), Outcome::Failed(_)) => true,
                (Outcome::Ran(_), Outcome::Ran(got)) => {
                    matches!(self.run_one(guide, candidate)?, Outcome::Ran(right) if right != got)
                }
                _ => false,
            })
        };
        program.shrink(|candidate| fails(candidate).unwrap_or(false))
    }

    /// Writes `program` as a test that expects these values.
    fn save(&self, program: &Program, expected: &Outcome, label: &str) -> Result<PathBuf> {
        let mut text = test_file(std::slice::from_ref(program));
        if self.generic {
            text = text.replacen("[config]\n", "[config]\nclc_version_min: 20\n", 1);
        }
        if let Outcome::Ran(values) = expected {
            text = text.split_inclusive('\n').filter(|line| !line.starts_with("arg_out:")).collect();
            text = text.replacen("!*/", &format!("{values}!*/"), 1);
        }
        let file = self.folder.with_file_name(format!("{}-{label}.cl", program.name()));
        fs::write(&file, text)?;
        Ok(file)
    }
}
