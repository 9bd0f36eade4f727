//! Development tasks, run as `cargo xtask`.

mod apps;
mod bench;
mod corpus;
mod differential;
mod dist;
mod driver;
mod fetch;
mod fuzz;
mod growth;
mod inputs;
mod jobs;
mod manual;
mod poorer;
mod shell;
mod targets;
mod test;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use fetch::judges::Judges;
use shell::Run;

const PROFILES: [&str; 2] = ["portable", "native"];

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run every test, fetching the judges and data that are missing
    Test(test::Test),
    /// Compile the corpus of real programs and validate the modules
    Corpus(corpus::Corpus),
    /// Compare the results of random programs with PoCL's
    Differential(differential::Differential),
    /// Check that cost follows the size of the input, and that limits hold
    Growth(growth::Growth),
    /// Fuzz each parser
    Fuzz(fuzz::Fuzz),
    /// Judge and time a target other than Vulkan
    Target(targets::Target),
    /// Check LLVM IR, bitcode and OpenCL SPIR-V as inputs
    Inputs(inputs::Inputs),
    /// Run real applications on the OpenCL driver and check their results
    Apps(apps::Apps),
    /// Time compiling, kernels and the driver beside the peers
    Bench(bench::Bench),
    /// One measurement of `bench`, which needs a process of its own
    #[command(hide = true)]
    BenchWorker(bench::Worker),
    /// Measure the error of the math builtins
    #[command(disable_help_flag = true)]
    Accuracy {
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Compute the math library's coefficients
    #[command(disable_help_flag = true)]
    Coefficients {
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Make an archive of the command, the driver and the C library
    Dist(dist::Dist),
    /// Build the OpenCL driver and install it
    InstallDriver(driver::Install),
    /// Remove the OpenCL driver
    UninstallDriver(driver::Location),
    /// Fetch judges and test data into the cache (SPIRACL_CACHE, or ~/.cache/spiracl)
    Fetch { items: Vec<fetch::Item> },
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Test(test) => test.run(),
        Task::Corpus(corpus) => corpus.run(),
        Task::Differential(differential) => differential.run(),
        Task::Growth(growth) => growth.run(),
        Task::Fuzz(fuzz) => fuzz.run(),
        Task::Dist(dist) => dist.run(),
        Task::Target(target) => target.run(),
        Task::Inputs(inputs) => inputs.run(),
        Task::Apps(apps) => apps.run(),
        Task::Bench(bench) => bench.run(),
        Task::BenchWorker(worker) => worker.run(),
        Task::Accuracy { arguments } => launch_accuracy("accuracy", &arguments),
        Task::Coefficients { arguments } => launch_accuracy("coefficients", &arguments),
        Task::InstallDriver(install) => install.run(),
        Task::UninstallDriver(location) => location.uninstall(),
        Task::Fetch { items } => fetch::fetch(&items),
    };
    outcome.map(|()| ExitCode::SUCCESS).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

/// These tasks live in a crate of their own, so that the others build quickly.
fn launch_accuracy(task: &str, arguments: &[String]) -> Result<()> {
    let mut command = shell::cargo();
    if task == "accuracy" && !Judges::device_is_chosen() {
        Judges::fetch()?.equip(&mut command)?;
    }
    command.args(["run", "--quiet", "--profile", "checked", "--package", "spiracl-accuracy", "--", task]);
    command.args(arguments).run()
}
