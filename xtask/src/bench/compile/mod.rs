//! `cargo xtask bench`: compile time and memory on the corpus, beside clspv and clang.
//!
//! The compilers take turns on each program, spiracl and clspv with the same flags, and each keeps its best run.
//! Whole processes and calls of the C API are timed apart.

mod table;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::{Bench, Peer};
use crate::corpus::{FlagSet, Program};
use crate::fetch::peers::{self, Clspv};
use crate::jobs::Progress;
use crate::shell::{self, Run};

/// Seconds for one measurement.
const TIME_LIMIT: u32 = 60;

/// The cost of one compilation.
#[derive(Clone, Copy)]
struct Cost {
    milliseconds: f64,
    mebibytes: f64,
}

/// One program's costs. A compiler that fails on it has none.
struct Sample<'a> {
    program: &'a Program,
    spiracl: Option<Cost>,
    clspv: Option<Cost>,
    clang: Option<Cost>,
    spiracl_call: Option<Cost>,
    clspv_call: Option<Cost>,
}

struct Tools {
    stopwatch: PathBuf,
    spiracl: PathBuf,
    library: Option<PathBuf>,
    clspv: Option<Clspv>,
    clang: Option<PathBuf>,
}

pub fn run(bench: &Bench) -> Result<()> {
    bench.compile()
}

impl Bench {
    fn compile(&self) -> Result<()> {
        let programs = self.selection.programs()?;
        let tools = self.tools()?;
        let progress = Progress::new("bench", programs.len());
        let samples =
            programs.iter().map(|program| self.measure(&tools, program).inspect(|_| progress.step()));
        let samples = samples.collect::<Result<Vec<_>>>()?;
        let details = shell::target("bench").join("programs.tsv");
        fs::write(&details, table::details(&samples))?;
        print!("{}", table::summary(&samples));
        eprintln!("Each program's figures are in {}", details.display());
        Ok(())
    }

    fn tools(&self) -> Result<Tools> {
        let build_library = || {
            if let Some(library) = &self.library {
                return Ok(std::path::absolute(library)?);
            }
            shell::cargo().args(["build", "--release", "--package", "spiracl-capi"]).run()?;
            anyhow::Ok(shell::target("release").join("libspiracl_c.so"))
        };
        Ok(Tools {
            stopwatch: stopwatch()?,
            spiracl: shell::spiracl(self.compiler.as_deref(), "release")?,
            library: Some(build_library()?),
            clspv: self.wants(Peer::Clspv).then(Clspv::fetch).transpose()?,
            clang: self.wants(Peer::Clang).then(peers::clang).transpose()?,
        })
    }

    fn measure<'a>(&self, tools: &Tools, program: &'a Program) -> Result<Sample<'a>> {
        let stopwatch = |mode: &str, subject: &Path| {
            let mut command = shell::limited(&tools.stopwatch, TIME_LIMIT);
            command.arg(mode).arg(subject).current_dir(&program.root);
            command
        };
        let process = |compiler: &Path, words: &[String]| {
            let mut command = stopwatch("process", compiler);
            command.args(words).arg("-o").arg(output());
            command
        };
        let words = program.words(FlagSet::Fair)?;
        let mut clang_words = ["--target=spirv64", "-O2", "-c", "-w", "-x", "cl"].map(String::from).to_vec();
        clang_words.extend(program.words(FlagSet::Plain)?);
        let [spiracl, clspv, clang] = self.best_in_turn([
            Some(process(&tools.spiracl, &words)),
            tools.clspv.as_ref().map(|clspv| process(&clspv.command, &words)),
            tools.clang.as_ref().map(|clang| process(clang, &clang_words)),
        ]);

        // A source given as a string has no folder of its own to find headers in.
        let folder = format!("-I{}", Path::new(&words[0]).parent().unwrap_or(Path::new(".")).display());
        let flags = shlex::try_join(words[1..].iter().chain([&folder]).map(String::as_str))?;
        let call = |library: &Path| {
            read_cost(stopwatch("library", library).args([&self.runs.to_string(), &words[0], &flags]))
        };
        let peer = tools.clspv.as_ref().filter(|_| clspv.is_some() && tools.library.is_some());
        let spiracl_call = tools.library.as_deref().and_then(call);
        let clspv_call = peer.and_then(|clspv| call(&clspv.library));
        Ok(Sample { program, spiracl, clspv, clang, spiracl_call, clspv_call })
    }

    fn best_in_turn<const N: usize>(&self, mut commands: [Option<Command>; N]) -> [Option<Cost>; N] {
        let mut best = [None::<Cost>; N];
        for _ in 0..self.runs {
            for (command, best) in commands.iter_mut().zip(&mut best) {
                // Replacing a file makes the next compiler wait for the last one's write to reach the disk.
                fs::remove_file(output()).ok();
                match command.as_mut().and_then(read_cost) {
                    Some(cost) if best.is_none_or(|best| cost.milliseconds < best.milliseconds) => {
                        *best = Some(cost)
                    }
                    Some(_) => {}
                    None => (*command, *best) = (None, None),
                }
            }
        }
        best
    }
}

fn output() -> PathBuf {
    shell::target("bench").join("out.spv")
}

/// Builds `stopwatch.c`.
pub fn stopwatch() -> Result<PathBuf> {
    let stopwatch = shell::target("bench").join("stopwatch");
    fs::create_dir_all(shell::target("bench"))?;
    let source = shell::root().join("xtask/src/bench/compile/stopwatch.c");
    Command::new("cc").args(["-O2", "-o"]).arg(&stopwatch).arg(source).arg("-ldl").run()?;
    Ok(stopwatch)
}

fn read_cost(stopwatch: &mut Command) -> Option<Cost> {
    let output = stopwatch.read().ok()?;
    let (nanoseconds, kibibytes) = output.lines().last()?.split_once(' ')?;
    Some(Cost {
        milliseconds: nanoseconds.parse::<f64>().ok()? / 1e6,
        mebibytes: kibibytes.parse::<f64>().ok()? / 1024.0,
    })
}
