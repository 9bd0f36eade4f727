//! `spiracl test`: unit tests for kernels, in the format of piglit's program tester.

mod execute;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use spiracl::Source;
use spiracl::host::Target;

use super::device::DeviceArgs;
use spiracl::cases::{Code, Config, Outcome, Report};

#[derive(clap::Args)]
#[command(after_help = "Compiler options, such as -O0 or -D NAME=1, may stand anywhere among these.")]
pub struct Args {
    /// OpenCL C with its tests between /*! and !*/, or .program_test files
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Print only the tests that do not pass, and the totals
    #[arg(long)]
    quiet: bool,
    /// Run the tests on this Vulkan module instead of compiling their source
    #[arg(long, value_name = "FILE")]
    module: Option<PathBuf>,
    /// Run the tests on this program: OpenCL C, LLVM IR, bitcode or OpenCL SPIR-V
    #[arg(long, value_name = "FILE", conflicts_with = "module")]
    program: Option<PathBuf>,
    #[command(flatten)]
    device: DeviceArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let target = args.device.open()?;
    let mut report = Report::new(args.quiet);
    for path in &args.files {
        if let Err(error) = run_file(&target, &args, path, &mut report) {
            report.add(path, "build", &error.into());
        }
    }
    Ok(if report.finish() == (0, 0) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn run_file(target: &Target, args: &Args, path: &Path, report: &mut Report) -> Result<()> {
    let mut config = Config::read(path)?;
    if let Some(module) = &args.module {
        config.code = Some(Code::Module(module.clone()));
    }
    if let Some(program) = &args.program {
        config.code = Some(Code::Source(Source::read(program)?));
    }
    let name = config.name.clone().unwrap_or("build".into());
    let outcome = match execute::unmet_requirement(target, &config)? {
        Some(need) => Outcome::Unsupported(need),
        None => match execute::build(target, &args.device, &mut config)? {
            Err(_) if config.expect_build_fail => Outcome::Pass,
            Err(error) => Outcome::Fail(error.to_string()),
            Ok(_) if config.expect_build_fail => {
                Outcome::Fail("it builds, but expect_build_fail says that it should not".into())
            }
            Ok(executable) if config.tests.is_empty() => {
                config.defaults.kernel.as_deref().map(|name| executable.kernel(name)).transpose()?;
                Outcome::Pass
            }
            Ok(executable) => {
                for test in &config.tests {
                    let outcome =
                        execute::run(target.device(), &executable, test).unwrap_or_else(Outcome::from);
                    report.add(path, &test.name, &outcome);
                }
                return Ok(());
            }
        },
    };
    report.add(path, &name, &outcome);
    Ok(())
}
