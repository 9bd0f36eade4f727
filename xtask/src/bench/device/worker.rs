//! One contender's side of a measurement. It has a process of its own, so that drivers share nothing.

use std::fs;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use clap::{Args, Subcommand};

use super::case::{Case, Range, Source};
use super::clspv;
use super::data::Argument;
use super::opencl::{Code, Kernel, Memory, Session, cpu_seconds};
use crate::bench::{Clock, FIGURE};

/// The size at which a launch costs next to nothing.
pub const SMALL: usize = 64;
const LAUNCHES: u32 = 2000;

#[derive(Args)]
pub struct Worker {
    driver: PathBuf,
    #[arg(long)]
    clock: Clock,
    /// Load clspv's module in place of the source
    #[arg(long)]
    clspv: bool,
    #[command(subcommand)]
    job: Job,
}

#[derive(Subcommand)]
enum Job {
    /// Print the kind of device and its name
    Describe,
    /// Time `batch` launches for each line of input, then write the outputs of one more
    Kernel {
        name: String,
        n: usize,
        batch: u32,
        outputs: PathBuf,
    },
    FirstResult {
        name: String,
        outputs: PathBuf,
    },
    /// Print the nanoseconds of the best of `runs` builds
    Build {
        runs: u32,
        file: PathBuf,
        #[arg(allow_hyphen_values = true)]
        flags: String,
    },
    Start,
    WaitedLaunch,
    QueuedLaunch,
    Write {
        bytes: usize,
    },
    Read {
        bytes: usize,
    },
    /// Print the resident memory as launches and builds add up
    Growth,
}

/// A kernel's source and arguments, with its memory on the device.
struct Setup<'a> {
    session: &'a Session,
    source: Source,
    range: Range,
    arguments: Vec<(Argument, Option<Memory>)>,
}

impl Worker {
    pub fn run(&self) -> Result<()> {
        let (session, start) = self.timed(|| Session::open(&self.driver))?;
        let setup = |name: &str, n| Setup::new(&session, &Case::named(name)?, n);
        let tiny = || {
            let setup =
                Setup { range: Range { global: vec![64], local: Some(vec![64]) }, ..setup("triad", SMALL)? };
            let kernel = setup.kernel(None)?;
            setup.launch(&kernel, 1)?;
            anyhow::Ok((setup, kernel))
        };
        let figure = match &self.job {
            Job::Describe => {
                println!("{FIGURE}{} {}", session.is_gpu()?, session.device_name()?);
                return Ok(());
            }
            Job::Kernel { name, n, batch, outputs } => {
                let setup = setup(name, *n)?;
                let module = self.clspv.then(|| clspv::cached_module(&setup.source)).transpose()?;
                let kernel = setup.kernel(module.as_deref())?;
                setup.launch(&kernel, 1)?;
                println!("{FIGURE}0");
                for _ in std::io::stdin().lines() {
                    let seconds = self.timed(|| setup.launch(&kernel, *batch))?.1;
                    println!("{FIGURE}{}", seconds / f64::from(*batch));
                }
                // The last launch is the one checked, as a driver may have specialised the kernel by now.
                setup.fill()?;
                setup.launch(&kernel, 1)?;
                return Ok(fs::write(outputs, setup.outputs()?)?);
            }
            Job::FirstResult { name, outputs } => {
                let setup = setup(name, SMALL)?;
                let ((_kernel, bytes), seconds) = self.timed(|| {
                    let module = self.clspv.then(|| clspv::module(&setup.source)).transpose()?;
                    let kernel = setup.kernel(module.as_deref())?;
                    kernel.launch(&setup.range)?;
                    Ok((kernel, setup.outputs()?))
                })?;
                fs::write(outputs, bytes)?;
                seconds
            }
            Job::Build { runs, file, flags } => {
                let mut best = f64::INFINITY;
                for run in 0..*runs {
                    // No driver may answer from memory of the last build.
                    let text = [fs::read(file)?, format!("\ntypedef int run_{run};\n").into()].concat();
                    best = best.min(self.timed(|| session.build(&Code::Source { text: &text, flags }))?.1);
                }
                best * 1e9
            }
            Job::Start => start,
            Job::WaitedLaunch => {
                let (setup, kernel) = tiny()?;
                self.median(LAUNCHES, || setup.launch(&kernel, 1))?
            }
            Job::QueuedLaunch => {
                let (setup, kernel) = tiny()?;
                self.timed(|| setup.launch(&kernel, LAUNCHES))?.1 / f64::from(LAUNCHES)
            }
            Job::Write { bytes } | Job::Read { bytes } => {
                let (memory, sent) = (session.buffer(*bytes)?, b"spiracl!".repeat(bytes / 8));
                let mut received = vec![1; *bytes];
                session.write(&memory, &sent)?;
                let seconds = self.median(9, || match self.job {
                    Job::Write { .. } => session.write(&memory, &sent),
                    _ => session.read(&memory, &mut received),
                })?;
                session.read(&memory, &mut received)?;
                anyhow::ensure!(sent == received, "the bytes came back changed");
                seconds
            }
            Job::Growth => {
                let (setup, kernel) = tiny()?;
                show_growth("10,000 launches", || setup.launch(&kernel, 10_000))?;
                return show_growth("100 builds", || {
                    (0..100).try_for_each(|_| setup.launch(&setup.kernel(None)?, 1))
                });
            }
        };
        println!("{FIGURE}{figure}");
        Ok(())
    }

    fn timed<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
        let (cpu, wall) = (cpu_seconds(), Instant::now());
        let value = work()?;
        Ok((value, if self.clock == Clock::Cpu { cpu_seconds() - cpu } else { wall.elapsed().as_secs_f64() }))
    }

    fn median(&self, count: u32, mut work: impl FnMut() -> Result<()>) -> Result<f64> {
        let mut times = (0..count).map(|_| Ok(self.timed(&mut work)?.1)).collect::<Result<Vec<_>>>()?;
        Ok(*times.select_nth_unstable_by(count as usize / 2, f64::total_cmp).1)
    }
}

impl<'a> Setup<'a> {
    fn new(session: &'a Session, case: &Case, n: usize) -> Result<Self> {
        let mut arguments = Vec::new();
        for argument in case.arguments(n)? {
            let memory =
                if let Argument::Array(array) = &argument { Some(session.allocate(array)?) } else { None };
            arguments.push((argument, memory));
        }
        let setup = Self { session, source: case.source()?, range: case.range(n)?, arguments };
        setup.fill()?;
        Ok(setup)
    }

    fn fill(&self) -> Result<()> {
        for (seed, argument) in (0..).zip(&self.arguments) {
            if let (Argument::Array(array), Some(memory)) = argument {
                self.session.write(memory, &array.contents(seed))?;
            }
        }
        Ok(())
    }

    /// Builds the source, or else `module`, and sets the arguments.
    fn kernel(&self, module: Option<&[u8]>) -> Result<Kernel<'a>> {
        let Source { file, kernel, flags } = &self.source;
        let kernel = match module {
            Some(module) => self.session.kernel(&Code::Binary(module), kernel)?,
            None => self
                .session
                .kernel(&Code::Source { text: &fs::read(file)?, flags: &flags.join(" ") }, kernel)?,
        };
        for (index, (argument, memory)) in self.arguments.iter().enumerate() {
            match argument {
                Argument::Value(bytes) => kernel.set_value(index, bytes),
                Argument::Local(size) => kernel.set_local(index, *size),
                Argument::Array(_) => memory.iter().try_for_each(|memory| kernel.set_memory(index, memory)),
            }
            .with_context(|| format!("at argument {index}"))?;
        }
        Ok(kernel)
    }

    fn launch(&self, kernel: &Kernel, count: u32) -> Result<()> {
        (0..count).try_for_each(|_| kernel.launch(&self.range))?;
        self.session.finish()
    }

    /// Every output, one after another.
    fn outputs(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        for (argument, memory) in &self.arguments {
            if let (Some(_), Some(memory)) = (argument.output(), memory) {
                let mut output = vec![0; memory.size];
                self.session.read(memory, &mut output)?;
                bytes.append(&mut output);
            }
        }
        Ok(bytes)
    }
}

/// Does ten steps of work, and prints the resident memory before and after each.
fn show_growth(step: &str, work: impl Fn() -> Result<()>) -> Result<()> {
    let mut sizes = vec![resident_mebibytes()?];
    for _ in 0..10 {
        work()?;
        sizes.push(resident_mebibytes()?);
    }
    println!("MiB after each {step}: {sizes:.1?}");
    Ok(())
}

fn resident_mebibytes() -> Result<f64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let size = status.lines().find_map(|line| line.strip_prefix("RssAnon:")?.strip_suffix("kB"));
    Ok(size.context("no resident size")?.trim().parse::<f64>()? / 1024.0)
}
