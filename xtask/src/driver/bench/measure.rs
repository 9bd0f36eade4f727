//! The measurements. Each prints seconds, and fails if the driver's results are wrong.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Subcommand;

use super::kernels::{self, GROUP, ITEMS, Kernel, SCALE};
use super::opencl::{Program, Session};

const LAUNCHES: u32 = 2000;

#[derive(Subcommand)]
pub enum Measure {
    Start,
    FirstResult { kernel: String },
    WaitedLaunch,
    QueuedLaunch,
    Memory,
}

impl Measure {
    pub fn run(&self) -> Result<()> {
        let input: Vec<_> = (0..ITEMS).map(|index| index as f32 / ITEMS as f32).collect();
        let (session, start) = timed(|| Session::open(&input))?;
        let warm = || first_result(&session, &SCALE, &input).map(|(program, _)| program);
        let time = match self {
            Self::Start => start,
            Self::FirstResult { kernel } => {
                let found = kernels::ALL.iter().find(|known| known.name == kernel);
                first_result(&session, found.context("no such kernel")?, &input)?.1
            }
            Self::WaitedLaunch => {
                let program = warm()?;
                let once = |_| Ok(timed(|| program.launch(GROUP).and_then(|()| session.finish()))?.1);
                let mut times = (0..LAUNCHES).map(once).collect::<Result<Vec<_>>>()?;
                *times.select_nth_unstable(LAUNCHES as usize / 2).1
            }
            Self::QueuedLaunch => {
                let program = warm()?;
                timed(|| queue_launches(&session, &program, LAUNCHES))?.1 / LAUNCHES
            }
            Self::Memory => {
                let program = warm()?;
                show_growth("launches", 10_000, |count| queue_launches(&session, &program, count))?;
                return show_growth("builds", 100, |count| (0..count).try_for_each(|_| warm().map(drop)));
            }
        };
        println!("{}", time.as_secs_f64());
        Ok(())
    }
}

fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, Duration)> {
    let start = Instant::now();
    Ok((work()?, start.elapsed()))
}

fn first_result<'a>(session: &'a Session, kernel: &Kernel, input: &[f32]) -> Result<(Program<'a>, Duration)> {
    let ((program, output), time) = timed(|| {
        let program = session.build(kernel.source)?;
        program.launch(ITEMS)?;
        Ok((program, session.read()?))
    })?;
    for (index, found) in output.into_iter().enumerate() {
        let expected = (kernel.expected)(input, index);
        ensure!((found - expected).abs() <= 1e-3 * expected, "element {index} is {found}, not {expected}");
    }
    Ok((program, time))
}

fn queue_launches(session: &Session, program: &Program, count: u32) -> Result<()> {
    (0..count).try_for_each(|_| program.launch(GROUP))?;
    session.finish()
}

/// Does ten steps of work, and prints the resident memory before and after each.
fn show_growth(what: &str, step: u32, work: impl Fn(u32) -> Result<()>) -> Result<()> {
    let mut sizes = vec![resident_mebibytes()?];
    for _ in 0..10 {
        work(step)?;
        sizes.push(resident_mebibytes()?);
    }
    println!("MiB after each {step} {what}: {sizes:.1?}");
    Ok(())
}

fn resident_mebibytes() -> Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let size = status.lines().find_map(|line| line.strip_prefix("RssAnon:")?.strip_suffix("kB"));
    Ok(size.context("no resident size")?.trim().parse::<f64>()? / 1024.0)
}
