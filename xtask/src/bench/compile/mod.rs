//! Compile time and peak memory on the corpus, for each interface, target and kind of input.
//!
//! The contenders take turns on each program, and each keeps its best run. Peers are slow, so all but the main
//! table take a sample of the programs.

use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use clap::ValueEnum;

use super::device::Field;
use super::report::{Row, Table};
use super::{Bench, Clock, LONG_RUN, Peer, figure};
use crate::corpus::{FlagSet, Program};
use crate::fetch::peers::Clspv;
use crate::inputs::{self, Form};
use crate::jobs::Progress;
use crate::shell::{self, Run};
use crate::targets::{self, Name};

/// Seconds for one measurement.
const TIME_LIMIT: u32 = 30;

/// Each class of programs, and the bytes of preprocessed source that it stays under.
pub const SIZES: [(&str, usize); 3] = [("tiny", 4_000), ("typical", 400_000), ("huge", usize::MAX)];

const INPUTS: [(&str, Form); 3] =
    [("LLVM bitcode", Form::Bitcode), ("LLVM IR text", Form::Text), ("OpenCL SPIR-V", Form::Spirv)];

pub struct Course<'a> {
    bench: &'a Bench,
    entries: Vec<Entry>,
    stopwatch: PathBuf,
    spiracl: PathBuf,
    clspv: Option<Clspv>,
}

struct Entry {
    program: Program,
    /// An index of `SIZES`.
    size: usize,
}

/// What is timed of one contender on one program.
enum Subject {
    Process(Command),
    /// A process that repeats a call, and prints the nanoseconds of the best.
    Calls(Command),
}

/// The cost of one compilation.
#[derive(Clone, Copy)]
struct Cost {
    milliseconds: f64,
    mebibytes: f64,
}

/// A third of the programs, chosen by name so that filters do not change which.
fn is_held_aside(program: &Program) -> bool {
    program.name.bytes().map(usize::from).sum::<usize>() % 3 == 0
}

fn output() -> PathBuf {
    shell::target("bench").join("output")
}

/// Builds `stopwatch.c`.
pub fn stopwatch() -> Result<PathBuf> {
    let stopwatch = shell::target("bench").join("stopwatch");
    fs::create_dir_all(shell::target("bench"))?;
    let source = shell::root().join("xtask/src/bench/compile/stopwatch.c");
    Command::new("cc").args(["-O2", "-o"]).arg(&stopwatch).arg(source).arg("-ldl").run()?;
    Ok(stopwatch)
}

fn columns(peer: Option<&str>) -> Vec<String> {
    ["spiracl"].into_iter().chain(peer).map(String::from).collect()
}

/// The file `given`, or else `file` from a release build with these `arguments`.
fn built(given: Option<&Path>, arguments: &[&str], file: &str) -> Result<PathBuf> {
    if let Some(given) = given {
        return Ok(std::path::absolute(given)?);
    }
    shell::cargo().args(["build", "--release"]).args(arguments).run()?;
    Ok(shell::target("release").join(file))
}

/// The source file and one string of flags. A source given as a string has no folder to find headers in.
fn file_and_flags(program: &Program, set: FlagSet) -> Result<[String; 2]> {
    let words = program.words(set)?;
    let folder = format!("-I{}", Path::new(&words[0]).parent().unwrap_or(Path::new(".")).display());
    Ok([words[0].clone(), shlex::try_join(words[1..].iter().chain([&folder]).map(String::as_str))?])
}

impl<'a> Course<'a> {
    pub fn lay_out(bench: &'a Bench) -> Result<Self> {
        let stopwatch = stopwatch()?;
        let spiracl = shell::spiracl(bench.compiler.as_deref(), "release")?;
        let mut entries = Vec::new();
        for program in bench.selection.programs()? {
            if bench.takes(&program.name, is_held_aside(&program)) {
                let mut preprocess = Command::new(&spiracl);
                preprocess.arg("-E").args(program.words(FlagSet::Plain)?).current_dir(&program.root);
                let length = preprocess.read()?.len();
                entries.push(Entry { program, size: SIZES.partition_point(|size| size.1 <= length) });
            }
        }
        entries.sort_by_key(|entry| entry.size);
        let clspv = bench.wants(Peer::Clspv).then(Clspv::fetch).transpose()?;
        Ok(Self { bench, entries, stopwatch, spiracl, clspv })
    }

    fn beside_clspv(&self) -> Vec<String> {
        columns(self.clspv.as_ref().map(|_| "clspv"))
    }

    fn is_huge(&self, program: &Program) -> bool {
        self.entries.iter().any(|entry| entry.program.name == program.name && entry.size == SIZES.len() - 1)
    }

    pub fn command(&self) -> Result<Vec<Table>> {
        self.race("Compiling with the command", self.beside_clspv(), NonZeroUsize::MIN, |program| {
            let words = program.words(FlagSet::Fair)?;
            let compilers = [&self.spiracl].into_iter().chain(self.clspv.iter().map(|clspv| &clspv.command));
            Ok(compilers.map(|compiler| process(compiler, &words)).collect())
        })
    }

    pub fn interfaces(&self, field: &Field) -> Result<Vec<Table>> {
        let Bench { library, crate_timer, sample, .. } = self.bench;
        let library = built(library.as_deref(), &["--package", "spiracl-capi"], "libspiracl_c.so")?;
        let timer = built(crate_timer.as_deref(), &["--example", "time_compile"], "examples/time_compile")?;
        // A peer takes seconds for each call on a huge program.
        let runs = |program: &Program| if self.is_huge(program) { 1 } else { self.bench.runs };
        let calls = |mut command: Command, program: &Program, set| {
            command.arg(runs(program).to_string()).args(file_and_flags(program, set)?);
            anyhow::Ok(Subject::Calls(command))
        };
        let c_api = |library: &Path, program: &Program| {
            let mut command = Command::new(&self.stopwatch);
            command.arg("library").arg(library);
            calls(command, program, FlagSet::Fair)
        };
        let peer = |program: &Program| self.clspv.as_ref().map(|clspv| c_api(&clspv.library, program));
        let mut tables =
            self.race("Compiling through the C API", self.beside_clspv(), *sample, |program| {
                [c_api(&library, program)].into_iter().chain(peer(program)).collect()
            })?;
        tables.extend(self.race("Compiling through the crate", self.beside_clspv(), *sample, |program| {
            [calls(Command::new(&timer), program, FlagSet::Fair)].into_iter().chain(peer(program)).collect()
        })?);
        let drivers = field.drivers();
        let mut builds = self.race("`clBuildProgram`", drivers.names(), *sample, |program| {
            drivers.builders()?.into_iter().map(|builder| calls(builder, program, FlagSet::Joined)).collect()
        })?;
        // Ours leaves the back end to the first launch, so this ratio flatters it.
        builds[0].is_headline = false;
        tables.extend(builds);
        Ok(tables)
    }

    pub fn targets(&self) -> Result<Vec<Table>> {
        let mut tables = Vec::new();
        for &name in Name::value_variants() {
            let wanted = self.bench.wants(if name.peer() == "clang" { Peer::Clang } else { Peer::Clspv });
            let (title, columns) =
                (format!("Compiling to {}", name.title()), columns(wanted.then(|| name.peer())));
            tables.extend(self.race(&title, columns, self.bench.sample, |program| {
                let commands = targets::timed_commands(name, &self.spiracl, program, &output())?;
                Ok(commands
                    .into_iter()
                    .flatten()
                    .take(1 + usize::from(wanted))
                    .map(Subject::Process)
                    .collect())
            })?);
        }
        Ok(tables)
    }

    pub fn inputs(&self) -> Result<Vec<Table>> {
        let mut tables = Vec::new();
        for (kind, form) in INPUTS {
            let clspv = self.clspv.as_ref().filter(|_| form != Form::Spirv);
            let (title, columns) = (format!("Compiling from {kind}"), columns(clspv.map(|_| "clspv")));
            tables.extend(self.race(&title, columns, self.bench.sample, |program| {
                let Some(input) = inputs::by_clang(form, program, &self.spiracl)? else {
                    return Ok(Vec::new());
                };
                let mut words = vec![input.to_string_lossy().into_owned(), "-arch=spir64".into()];
                words.extend(program.added_flags(FlagSet::Fair));
                words.extend(
                    program.words(FlagSet::Plain)?.into_iter().filter(|word| word.starts_with("-cl-")),
                );
                let ours = process(&self.spiracl, &words);
                words.extend(["-x", "ir"].map(String::from));
                Ok([ours].into_iter().chain(clspv.map(|clspv| process(&clspv.command, &words))).collect())
            })?);
        }
        Ok(tables)
    }

    /// The time and the memory of `subjects` on one in `step` programs of each size. Those with none are left out.
    fn race(
        &self,
        title: &str,
        columns: Vec<String>,
        step: NonZeroUsize,
        subjects: impl Fn(&Program) -> Result<Vec<Subject>>,
    ) -> Result<Vec<Table>> {
        let classes = self.entries.chunk_by(|a, b| a.size == b.size);
        let entries: Vec<_> = classes.flat_map(|class| class.iter().step_by(step.get())).collect();
        let mut time = Table::new(title, "ms", columns.clone());
        let mut memory = Table::new(&format!("{title}: peak memory"), "MiB", columns);
        memory.is_headline = false;
        let progress = Progress::new(title, entries.len());
        for Entry { program, size } in entries {
            let costs = self.best_in_turn(&subjects(program)?, &program.root);
            progress.step();
            let row = |figure: fn(Cost) -> f64| Row {
                label: program.name.clone(),
                group: SIZES[*size].0.into(),
                held_aside: is_held_aside(program),
                figures: costs.iter().map(|cost| cost.map(figure)).collect(),
            };
            if !costs.is_empty() {
                let rows = (row(|cost| cost.milliseconds), row(|cost| cost.mebibytes));
                time.rows.push(rows.0);
                memory.rows.push(rows.1);
            }
        }
        Ok(vec![time, memory])
    }

    fn best_in_turn(&self, subjects: &[Subject], folder: &Path) -> Vec<Option<Cost>> {
        let mut best: Vec<_> = subjects.iter().map(|subject| self.cost(subject, folder)).collect();
        for _ in 1..self.bench.runs {
            for (subject, best) in subjects.iter().zip(&mut best) {
                let (Subject::Process(_), Some(best)) = (subject, best) else { continue };
                let again =
                    (best.milliseconds < LONG_RUN * 1e3).then(|| self.cost(subject, folder)).flatten();
                *best = again.filter(|cost| cost.milliseconds < best.milliseconds).unwrap_or(*best);
            }
        }
        best
    }

    fn cost(&self, subject: &Subject, folder: &Path) -> Option<Cost> {
        let (Subject::Process(command) | Subject::Calls(command)) = subject;
        // Replacing a file makes the next compiler wait for the last one's write to reach the disk.
        fs::remove_file(output()).ok();
        let mut timed = shell::limited(&self.stopwatch, TIME_LIMIT);
        timed.arg(if self.bench.clock == Clock::Cpu { "cpu" } else { "process" });
        timed.arg(command.get_program()).args(command.get_args()).current_dir(folder);
        let said =
            timed.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?)))).read().ok()?;
        let (whole, kibibytes) = said.lines().last()?.split_once(' ')?;
        let nanoseconds = if let Subject::Calls(_) = subject { figure(&said).ok()? } else { whole };
        let (nanoseconds, kibibytes): (f64, f64) = (nanoseconds.parse().ok()?, kibibytes.parse().ok()?);
        Some(Cost { milliseconds: nanoseconds / 1e6, mebibytes: kibibytes / 1024.0 })
    }
}

fn process(compiler: &Path, words: &[String]) -> Subject {
    let mut command = Command::new(compiler);
    command.args(words).arg("-o").arg(output());
    Subject::Process(command)
}
