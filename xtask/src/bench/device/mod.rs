//! What runs on a device: OpenCL drivers side by side, each in processes of its own, taking turns.
//!
//! The first contender is our driver. The outputs of the others must agree with its own, or the run fails.

mod case;
mod clspv;
mod data;
mod opencl;
mod vendor;
mod worker;

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};
use case::Case;
use data::Scalar;
use worker::SMALL;
pub use worker::Worker;

use super::report::{Row, Table};
use super::{Bench, Clock, FIGURE, LONG_RUN, Peer, figure};
use crate::fetch::judges::Judges;
use crate::jobs::Progress;
use crate::shell::{self, Run};

/// Seconds for one measurement.
const TIME_LIMIT: u32 = 120;

/// Mesa's, NVIDIA's two, and PoCL's.
const NO_CACHES: [(&str, &str); 4] = [
    ("MESA_SHADER_CACHE_DISABLE", "true"),
    ("__GL_SHADER_DISK_CACHE", "0"),
    ("CUDA_CACHE_DISABLE", "1"),
    ("POCL_KERNEL_CACHE", "0"),
];

/// Characters shown of why a contender failed.
const LONGEST_REASON: usize = 1500;

const NVIDIA_DRIVER: &str = "libnvidia-opencl.so.1";

#[derive(Clone)]
pub struct Contender {
    name: String,
    driver: PathBuf,
    /// The driver is ours, and is given clspv's module.
    by_clspv: bool,
}

pub struct Field<'a> {
    bench: &'a Bench,
    contenders: Vec<Contender>,
    /// Gives lavapipe, on a machine where no GPU is found or chosen.
    judges: Option<Judges>,
    /// The name of our device.
    pub device: String,
    pub is_gpu: bool,
}

/// A worker that holds a kernel ready, and launches it when asked.
struct Launcher {
    child: Child,
    figures: BufReader<ChildStdout>,
    errors: PathBuf,
}

impl Contender {
    /// Reads `NAME=LIBRARY`.
    pub fn parse(text: &str) -> Result<Self> {
        let (name, driver) = text.split_once('=').context("write NAME=LIBRARY")?;
        Ok(Self { name: name.into(), driver: driver.into(), by_clspv: false })
    }
}

impl<'a> Field<'a> {
    pub fn gather(bench: &'a Bench) -> Result<Self> {
        let driver = bench
            .driver
            .as_deref()
            .map_or_else(|| crate::driver::build("release"), |given| Ok(std::path::absolute(given)?))?;
        let ours = Contender { name: "spiracl".into(), driver, by_clspv: false };
        let mut field = Self {
            bench,
            contenders: vec![ours.clone()],
            judges: None,
            device: String::new(),
            is_gpu: false,
        };
        if bench.wants(Peer::Clspv) {
            crate::fetch::peers::Clspv::fetch()?;
            field.contenders.push(Contender { name: "clspv".into(), by_clspv: true, ..ours.clone() });
        }
        for peer in &bench.peer {
            // A bare name is for the system to find.
            let driver =
                if peer.driver.exists() { std::path::absolute(&peer.driver)? } else { peer.driver.clone() };
            field.contenders.push(Contender { driver, ..peer.clone() });
        }
        if !Judges::device_is_chosen() && !field.describe(&ours).is_ok_and(|(is_gpu, _)| is_gpu) {
            field.judges = Some(Judges::fetch()?);
        }
        (field.is_gpu, field.device) = field.describe(&ours)?;
        let nvidia = Contender { name: "NVIDIA".into(), driver: NVIDIA_DRIVER.into(), by_clspv: false };
        if field.is_gpu && field.describe(&nvidia).is_ok() {
            field.contenders.push(nvidia);
        }
        for contender in &field.contenders {
            let device =
                field.describe(contender).with_context(|| format!("cannot use {}", contender.name))?.1;
            eprintln!("{} runs on {device}", contender.name);
        }
        Ok(field)
    }

    fn worker(&self, contender: &Contender) -> Result<Command> {
        let mut command = shell::limited(&std::env::current_exe()?, TIME_LIMIT);
        command.arg("bench-worker").arg(&contender.driver).args(contender.by_clspv.then_some("--clspv"));
        match self.bench.clock {
            Clock::Wall => command.arg("--clock=wall"),
            Clock::Cpu => command.arg("--clock=cpu").env("LP_NUM_THREADS", "1"),
        };
        self.equip(&mut command)?;
        Ok(command)
    }

    fn equip(&self, command: &mut Command) -> Result<()> {
        self.judges.iter().try_for_each(|judges| judges.equip(command))
    }

    fn describe(&self, contender: &Contender) -> Result<(bool, String)> {
        let said = self.worker(contender)?.arg("describe").read()?;
        let (is_gpu, name) = figure(&said)?.split_once(' ').context("the device has no name")?;
        Ok((is_gpu.parse()?, name.into()))
    }

    pub fn names(&self) -> Vec<String> {
        self.contenders.iter().map(|contender| contender.name.clone()).collect()
    }

    /// The best of `rounds` turns for each contender. One that fails has no figure.
    fn best(&self, label: &str, rounds: u32, mut turn: impl FnMut(usize) -> Result<f64>) -> Vec<Option<f64>> {
        let mut best = vec![Some(f64::INFINITY); self.contenders.len()];
        for round in 0..rounds {
            for (index, best) in best.iter_mut().enumerate() {
                let Some(so_far) = best.filter(|&so_far| round == 0 || so_far < LONG_RUN) else { continue };
                let outcome = turn(index).inspect_err(|error| {
                    let reason: String = format!("{error:#}").chars().take(LONGEST_REASON).collect();
                    eprintln!("{label}: {} fails: {}", self.contenders[index].name, reason.trim_end());
                });
                *best = outcome.ok().map(|figure| so_far.min(figure));
            }
        }
        best
    }

    /// A table with a row for each chosen kernel. `measure` leaves each contender's outputs in its file.
    fn each_kernel(
        &self,
        title: &str,
        size: impl Fn(&Case) -> usize,
        measure: impl Fn(&Case, usize) -> Result<Vec<Option<f64>>>,
    ) -> Result<Table> {
        let mut cases = Case::all()?;
        cases.retain(|case| self.bench.takes(&format!("{} {}", case.name, case.class), case.held_aside));
        let mut table = Table::new(title, "ms", self.names());
        let progress = Progress::new("kernels", cases.len());
        for case in cases {
            case.source()?;
            let n = size(&case);
            let mut seconds = measure(&case, n)?;
            let ours = seconds[0].map(|_| fs::read(outputs(0))).transpose()?;
            for (index, seconds) in seconds.iter_mut().enumerate().filter(|(_, seconds)| seconds.is_some()) {
                let theirs = fs::read(outputs(index))?;
                fs::remove_file(outputs(index))?;
                if let Some(Err(error)) = ours.as_ref().map(|ours| compare(&case, n, ours, &theirs)) {
                    table.faults.push(format!("{}, {}: {error:#}", case.name, self.contenders[index].name));
                    *seconds = None;
                }
            }
            let figures = seconds.iter().map(|seconds| seconds.map(|seconds| seconds * 1e3)).collect();
            table.rows.push(Row {
                label: case.name,
                group: case.class,
                held_aside: case.held_aside,
                figures,
            });
            progress.step();
        }
        Ok(table)
    }

    pub fn kernels(&self) -> Result<Table> {
        // A GPU's launches are short beside the wait for one.
        let batch = if self.is_gpu { 10 } else { 1 };
        let size = |case: &Case| case.sizes[usize::from(self.is_gpu || self.bench.gpu_sizes)];
        self.each_kernel("Kernel time", size, |case, n| {
            let mut launchers: Vec<Option<Launcher>> = self.contenders.iter().map(|_| None).collect();
            let seconds = self.best(&case.name, 3 * self.bench.runs, |index| {
                let launcher = match &mut launchers[index] {
                    Some(launcher) => launcher,
                    slot => {
                        let mut worker = self.worker(&self.contenders[index])?;
                        worker
                            .args(["kernel", &case.name, &n.to_string(), &batch.to_string()])
                            .arg(outputs(index));
                        slot.insert(Launcher::start(worker, outputs(index).with_extension("log"))?)
                    }
                };
                launcher.launch()
            });
            for mut launcher in launchers.into_iter().flatten() {
                launcher.child.wait()?;
                fs::remove_file(launcher.errors)?;
            }
            Ok(seconds)
        })
    }

    /// Runs a job in a fresh process, with every cache off.
    fn once(&self, index: usize, job: &[&str], outputs: Option<&Path>) -> Result<f64> {
        let said = self.worker(&self.contenders[index])?.args(job).args(outputs).envs(NO_CACHES).read()?;
        Ok(figure(&said)?.parse()?)
    }

    pub fn first_result(&self) -> Result<Table> {
        let measure = |case: &Case, _| {
            let turn = |index| self.once(index, &["first-result", &case.name], Some(&outputs(index)));
            Ok(self.best(&case.name, self.bench.runs, turn))
        };
        self.each_kernel("Source to first result", |_| SMALL, measure)
    }

    /// The contenders that are given source.
    pub fn drivers(&self) -> Self {
        let contenders = self.contenders.iter().filter(|contender| !contender.by_clspv).cloned().collect();
        Self { contenders, judges: self.judges.clone(), device: self.device.clone(), ..*self }
    }

    /// For each contender, a command that times builds once it is given a count, a file and flags.
    pub fn builders(&self) -> Result<Vec<Command>> {
        let builder = |contender| {
            let mut worker = self.worker(contender)?;
            worker.arg("build").envs(NO_CACHES);
            Ok(worker)
        };
        self.contenders.iter().map(builder).collect()
    }

    /// A table of jobs in which only the driver matters.
    fn each_job(&self, title: &str, jobs: &[(&str, &[&str])]) -> Table {
        let drivers = self.drivers();
        let mut table = Table::new(title, "µs", drivers.names());
        for (label, job) in jobs {
            let seconds = drivers.best(label, self.bench.runs, |index| drivers.once(index, job, None));
            table
                .rows
                .push(Row::plain(label, seconds.iter().map(|seconds| seconds.map(|seconds| seconds * 1e6))));
        }
        table
    }

    pub fn launches(&self) -> Table {
        let jobs: [(&str, &[&str]); 3] = [
            ("Loading the driver and making a queue", &["start"]),
            ("A launch that is waited for", &["waited-launch"]),
            ("A launch among many that are queued", &["queued-launch"]),
        ];
        self.each_job("Launches", &jobs)
    }

    pub fn transfers(&self) -> Table {
        let jobs: [(&str, &[&str]); 6] = [
            ("Writing 4 kB", &["write", "4000"]),
            ("Reading 4 kB", &["read", "4000"]),
            ("Writing 1 MB", &["write", "1000000"]),
            ("Reading 1 MB", &["read", "1000000"]),
            ("Writing 100 MB", &["write", "100000000"]),
            ("Reading 100 MB", &["read", "100000000"]),
        ];
        self.each_job("Transfers", &jobs)
    }

    pub fn show_growth(&self) -> Result<()> {
        for contender in &self.drivers().contenders {
            println!("{}\n{}", contender.name, self.worker(contender)?.arg("growth").envs(NO_CACHES).read()?);
        }
        Ok(())
    }
}

impl Launcher {
    fn start(mut worker: Command, errors: PathBuf) -> Result<Self> {
        let worker = worker.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(fs::File::create(&errors)?);
        let mut child = worker.spawn()?;
        let figures = BufReader::new(child.stdout.take().context("no pipe")?);
        let mut launcher = Self { child, figures, errors };
        launcher.figure().inspect_err(|_| _ = (launcher.child.wait(), fs::remove_file(&launcher.errors)))?;
        Ok(launcher)
    }

    fn launch(&mut self) -> Result<f64> {
        writeln!(self.child.stdin.as_ref().context("no pipe")?)?;
        self.figure()
    }

    fn figure(&mut self) -> Result<f64> {
        let mut line = String::new();
        while !line.starts_with(FIGURE) {
            line.clear();
            if self.figures.read_line(&mut line)? == 0 {
                anyhow::bail!(
                    "{}\n{}",
                    self.child.wait()?,
                    String::from_utf8_lossy(&fs::read(&self.errors)?)
                );
            }
        }
        Ok(figure(&line)?.parse()?)
    }
}

fn outputs(contender: usize) -> PathBuf {
    shell::target("bench").join(format!("outputs-{}-{contender}", std::process::id()))
}

fn compare(case: &Case, n: usize, ours: &[u8], theirs: &[u8]) -> Result<()> {
    ensure!(ours.len() == theirs.len(), "the outputs differ in length");
    let mut start = 0;
    for array in case.arguments(n)?.iter().filter_map(|argument| argument.output()) {
        let tolerance = case.tolerance(!matches!(array.scalar, Scalar::Integer(_)))?;
        let span = start..start + array.size();
        start = span.end;
        array.compare(&ours[span.clone()], &theirs[span], tolerance)?;
    }
    Ok(())
}
