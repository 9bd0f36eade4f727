//! `cargo xtask bench`: every measurement of speed, beside the peers. `docs/performance.md` gives the method.

mod chart;
mod compile;
mod device;
mod report;

pub use compile::stopwatch;

use std::fs;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use compile::{Course, SIZES};
pub use device::Worker;
use device::{Contender, Field};
use report::Table;

use crate::corpus::Selection;
use crate::shell;

/// Starts the line on which a measuring process gives its figure, since a driver or a compiler may print too.
const FIGURE: &str = "figure: ";

/// A run of this many seconds varies too little to be worth repeating.
const LONG_RUN: f64 = 1.0;

/// `docs/performance.md` is written from this heading on.
const FIGURES_HEADING: &str = "\n## Figures\n";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// Compile time and memory of the command, on the whole corpus
    Compile,
    /// The same through the C API, the crate and clBuildProgram
    Interfaces,
    /// The same for the other targets
    Targets,
    /// The same from LLVM IR and SPIR-V
    Inputs,
    /// The time that kernels run
    Kernels,
    /// Source to first result, with every cache off
    FirstResult,
    Launches,
    Transfers,
    /// clpeak's bandwidth and rates; unasked only on a GPU
    Clpeak,
    /// The cases, the accuracy check and hashcat's self-test; unasked only on a GPU
    Checks,
    /// Resident memory over 100,000 launches and 1,000 builds; never unasked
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
    /// Run the parts that need a device, and none that only compile
    #[arg(long, conflicts_with = "only")]
    on_device: bool,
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
    /// Take one program in N for the interfaces, targets and inputs
    #[arg(long, default_value = "10", value_name = "N")]
    sample: NonZeroUsize,
    /// Put the figures and the chart into docs/
    #[arg(long)]
    write_docs: bool,
    /// Launch kernels at the sizes for a GPU, whatever the device
    #[arg(long)]
    gpu_sizes: bool,
    /// Time this executable and build none
    #[arg(long, value_name = "PATH")]
    compiler: Option<PathBuf>,
    /// Time this libspiracl_c.so and build none
    #[arg(long, value_name = "PATH")]
    library: Option<PathBuf>,
    /// Time this build of the example time_compile and build none
    #[arg(long, value_name = "PATH")]
    crate_timer: Option<PathBuf>,
    /// Time this libspiracl_opencl.so and build none
    #[arg(long, value_name = "PATH")]
    driver: Option<PathBuf>,
}

/// What a run has found so far.
#[derive(Default)]
struct Findings {
    markdown: String,
    tables: Vec<Table>,
    faults: Vec<String>,
}

impl Findings {
    fn add_section(&mut self, title: &str, body: &str) {
        let section = format!("\n### {title}\n\n{body}");
        print!("{section}");
        self.markdown += &section;
    }

    fn add_table(&mut self, table: Table) {
        let means = if table.has_means() { table.means() + "\n" } else { String::new() };
        self.add_section(&table.title, &(means + &table.details()));
        self.tables.push(table);
    }
}

impl Bench {
    pub fn run(&self) -> Result<()> {
        let folder = shell::target("bench");
        fs::create_dir_all(&folder)?;
        let only_compiles = |part: &Part| matches!(part, Part::Compile | Part::Targets | Part::Inputs);
        let needs_device = self.only.is_empty() || !self.only.iter().all(only_compiles);
        let field = needs_device.then(|| Field::gather(self)).transpose()?;
        let mut findings = Findings::default();
        self.measure_compiling(field.as_ref(), &mut findings)?;
        field.iter().try_for_each(|field| self.measure_running(field, &mut findings))?;

        let Findings { markdown, tables, mut faults } = findings;
        let machine = machine(field.as_ref())?;
        let (markdown, chart) = (format!("\n{machine}\n{markdown}"), chart::draw(&tables, &machine));
        let details = tables.iter().map(|table| format!("### {}\n\n{}\n", table.title, table.details()));
        fs::write(folder.join("details.md"), details.collect::<String>())?;
        fs::write(folder.join("figures.md"), &markdown)?;
        fs::write(folder.join("performance.svg"), &chart)?;
        eprintln!("figures.md, details.md and performance.svg are in {}", folder.display());
        if self.write_docs {
            let page = shell::root().join("docs/performance.md");
            let text = fs::read_to_string(&page)?;
            let (method, _) =
                text.split_once(FIGURES_HEADING).context("the page has no heading for figures")?;
            fs::write(&page, [method, FIGURES_HEADING, &markdown].concat())?;
            fs::write(page.with_extension("svg"), chart)?;
        }
        faults.extend(tables.iter().filter(|table| table.unit != "MiB").flat_map(Table::all_faults));
        ensure!(faults.is_empty(), "\n{}", faults.join("\n"));
        Ok(())
    }

    fn measure_compiling(&self, field: Option<&Field>, findings: &mut Findings) -> Result<()> {
        let runs = |part| self.only.contains(&part) || self.only.is_empty() && !self.on_device;
        if ![Part::Compile, Part::Interfaces, Part::Targets, Part::Inputs].into_iter().any(runs) {
            return Ok(());
        }
        let course = Course::lay_out(self)?;
        let mut tables = Vec::new();
        if runs(Part::Compile) {
            tables.extend(course.command()?);
            findings.add_section(&tables[0].title, &tables[0].means());
        }
        if let Some(field) = field.filter(|_| runs(Part::Interfaces)) {
            tables.extend(course.interfaces(field)?);
        }
        if runs(Part::Targets) {
            tables.extend(course.targets()?);
        }
        if runs(Part::Inputs) {
            tables.extend(course.inputs()?);
        }
        findings.add_section(
            "Each interface, target and input",
            &report::overview(&tables, &SIZES.map(|size| size.0)),
        );
        findings.tables.extend(tables);
        Ok(())
    }

    fn measure_running(&self, field: &Field, findings: &mut Findings) -> Result<()> {
        let runs = |part, unasked| self.only.contains(&part) || self.only.is_empty() && unasked;
        if runs(Part::Kernels, true) {
            findings.add_table(field.kernels()?);
        }
        if runs(Part::FirstResult, true) {
            findings.add_table(field.first_result()?);
        }
        if runs(Part::Launches, true) {
            findings.add_table(field.launches());
        }
        if runs(Part::Transfers, true) {
            findings.add_table(field.transfers());
        }
        if runs(Part::Clpeak, field.is_gpu) {
            findings.add_table(field.clpeak()?);
        }
        if runs(Part::Checks, field.is_gpu) {
            let mut list = String::new();
            for (label, verdict) in field.checks()? {
                list += &format!("- {label}: {}\n", if verdict.is_ok() { "passed" } else { "**failed**" });
                findings.faults.extend(verdict.err().map(|_| format!("{label}: failed")));
            }
            findings.add_section("Checks", &list);
        }
        if runs(Part::Growth, false) {
            field.show_growth()?;
        }
        Ok(())
    }

    fn wants(&self, peer: Peer) -> bool {
        !self.skip.contains(&peer)
    }

    fn takes(&self, name: &str, held_aside: bool) -> bool {
        self.selection.matches(name) && self.set.is_none_or(|set| held_aside == (set == Set::HeldAside))
    }
}

fn figure(said: &str) -> Result<&str> {
    said.lines().find_map(|line| line.strip_prefix(FIGURE)).with_context(|| format!("no figure in {said:?}"))
}

/// The hardware, in a sentence.
fn machine(field: Option<&Field>) -> Result<String> {
    let processors = fs::read_to_string("/proc/cpuinfo")?;
    let model = processors.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    let (model, cores) =
        (model.map_or(std::env::consts::ARCH, |model| model.1), std::thread::available_parallelism()?);
    let device = field.map_or(String::new(), |field| format!("; kernels on {}", field.device));
    Ok(format!("{cores} cores of {model}{device}."))
}
