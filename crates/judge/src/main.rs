//! Runs the tests that `spiracl test` takes, for the other targets and on other people's software: OpenCL SPIR-V
//! and SPIR on an OpenCL runtime, and DXIL on Vulkan once dxil-spirv has translated it.

mod directx;
mod opencl;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use clap::Parser;
use spiracl::cases::{Code, Config, Outcome, Report, Test};
use spiracl::options::{Extension, Features, Standard, Target};
use spiracl::{Options, Source};

#[derive(Parser)]
struct Arguments {
    /// `opencl`, `spir` or `directx`
    #[arg(long)]
    target: Target,
    /// An OpenCL loader, or for `directx` a program that turns DXIL into SPIR-V
    #[arg(long, value_name = "PATH")]
    with: PathBuf,
    /// Have the OpenCL runtime compile the source itself, with these options
    #[arg(long, value_name = "OPTIONS", allow_hyphen_values = true)]
    own_compiler: Option<String>,
    /// Have the OpenCL runtime build with -cl-opt-disable
    #[arg(long)]
    unoptimised: bool,
    /// Run pipes and `printf` on an OpenCL runtime, before any files
    #[arg(long)]
    scenes: bool,
    /// Print only the tests that do not pass, and the totals
    #[arg(long)]
    quiet: bool,
    files: Vec<PathBuf>,
    /// More options for the compiler
    #[arg(last = true)]
    options: Vec<String>,
}

/// Something that runs one target's output.
trait Runner {
    /// Whether it has an extension or a feature that the compiler has.
    fn has(&self, extension: &str) -> bool;
    /// Compiles `source` and runs each test.
    fn run(&self, source: &Source, options: &Options, tests: &[Test]) -> Result<Vec<Outcome>>;
}

fn main() -> Result<ExitCode> {
    let arguments = Arguments::parse();
    let mut report = Report::new(arguments.quiet);
    let runner: Box<dyn Runner> = match arguments.target {
        Target::OpenCl | Target::Spir => {
            let runtime = opencl::Runtime::open(
                &arguments.with,
                arguments.own_compiler.as_deref(),
                arguments.unoptimised,
            )?;
            if arguments.scenes {
                let mut options: Options = format!("-cl-std=CL2.0 --target={}", arguments.target).parse()?;
                options.apply(&arguments.options)?;
                for (name, outcome) in runtime.scenes(&options) {
                    report.add(Path::new("scenes"), name, &outcome);
                }
            }
            Box::new(runtime)
        }
        Target::DirectX => Box::new(directx::Translated::open(&arguments.with)?),
        target => bail!("nothing here runs the {target} target"),
    };
    for path in &arguments.files {
        if let Err(error) = run_file(&*runner, &arguments, path, &mut report) {
            report.add(path, "build", &error.into());
        }
    }
    Ok(if report.finish().0 == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// A file that only checks that it builds, or that it does not, says nothing about a target.
fn run_file(runner: &dyn Runner, arguments: &Arguments, path: &Path, report: &mut Report) -> Result<()> {
    let config = Config::read(path)?;
    if config.tests.is_empty()
        || config.expect_build_fail
        || config.platform_regex.is_some()
        || config.device_regex.is_some()
    {
        return Ok(());
    }
    let Code::Source(source) = config.code.as_ref().context("there is no program")? else {
        bail!("there is no source")
    };
    let mut options = Options { target: arguments.target, ..Options::default() };
    (options.language.features, options.language.standard) = (Features::All, Standard::Cl3_0);
    let has = |name: &&String| {
        Extension::from_name(name).is_some_and(|extension| options.has(extension)) && runner.has(name)
    };
    if let Some(need) = config.required.iter().find(|name| !has(name)) {
        report.add(path, "build", &Outcome::Unsupported(need.clone()));
        return Ok(());
    }
    options.language.standard = config.standard();
    options.apply_str(&config.build_options)?;
    options.apply(&arguments.options)?;
    for (test, outcome) in config.tests.iter().zip(runner.run(source, &options, &config.tests)?) {
        report.add(path, &test.name, &outcome);
    }
    Ok(())
}
