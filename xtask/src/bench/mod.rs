//! `cargo xtask bench`: every measurement of speed, beside the peers. `docs/performance.md` gives the method.

mod compile;
mod device;
mod report;

pub use compile::stopwatch;

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
pub use device::Worker;
use device::{Contender, Field};

use crate::corpus::Selection;
use crate::shell;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// Compile time and memory on the corpus
    Compile,
    /// The time that kernels run
    Kernels,
    /// Source to first result, with every cache off
    FirstResult,
    Launches,
    Transfers,
    /// Resident memory over 100,000 launches and 1,000 builds; only on request
    Growth,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Peer {
    Clspv,
    Clang,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Set {
    Tuning,
    HeldAside,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Clock {
    Wall,
    /// The process's CPU time, with lavapipe on one thread: for a busy machine
    Cpu,
}

#[derive(Args)]
pub struct Bench {
    // The filters also choose kernels, by name or class.
    #[command(flatten)]
    selection: Selection,
    /// Run only these parts
    #[arg(long, value_delimiter = ',')]
    only: Vec<Part>,
    /// Take only the inputs of this set
    #[arg(long)]
    set: Option<Set>,
    /// Leave these peers out
    #[arg(long, value_delimiter = ',')]
    skip: Vec<Peer>,
    /// Another OpenCL driver to run beside ours. NVIDIA's is found without this
    #[arg(long, value_name = "NAME=LIBRARY", value_parser = Contender::parse)]
    peer: Vec<Contender>,
    #[arg(long, default_value = "wall")]
    clock: Clock,
    /// Turns of each contender at each measurement; a kernel gets three times as many
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Launch kernels at the sizes for a GPU, whatever the device
    #[arg(long)]
    gpu_sizes: bool,
    /// Time this executable and build none
    #[arg(long, value_name = "PATH")]
    compiler: Option<PathBuf>,
    /// Time this libspiracl_c.so and build none
    #[arg(long, value_name = "PATH")]
    library: Option<PathBuf>,
    /// Time this libspiracl_opencl.so and build none
    #[arg(long, value_name = "PATH")]
    driver: Option<PathBuf>,
}

impl Bench {
    pub fn run(&self) -> Result<()> {
        fs::create_dir_all(shell::target("bench"))?;
        let runs = |part| self.only.contains(&part) || self.only.is_empty() && part != Part::Growth;
        if runs(Part::Compile) {
            compile::run(self)?;
        }
        if self.only == [Part::Compile] {
            return Ok(());
        }
        let field = Field::gather(self)?;
        if runs(Part::Growth) {
            field.show_growth()?;
        }
        let mut faults = Vec::new();
        for part in [Part::Kernels, Part::FirstResult, Part::Launches, Part::Transfers] {
            let table = match part {
                _ if !runs(part) => continue,
                Part::Kernels => field.kernels()?,
                Part::FirstResult => field.first_result()?,
                Part::Launches => field.launches()?,
                _ => field.transfers()?,
            };
            println!("### {}\n\n{}", table.title, table.details());
            if table.has_means() {
                println!("{}", table.means());
            }
            faults.extend(table.faults);
        }
        ensure!(faults.is_empty(), "outputs disagree:\n{}", faults.join("\n"));
        Ok(())
    }

    fn wants(&self, peer: Peer) -> bool {
        !self.skip.contains(&peer)
    }

    fn takes(&self, name: &str, held_aside: bool) -> bool {
        self.selection.matches(name) && self.set.is_none_or(|set| held_aside == (set == Set::HeldAside))
    }
}
