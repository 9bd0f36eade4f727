//! `cargo xtask test`: every test, built with the `checked` profile, with the judges at hand.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};

use crate::corpus::Corpus;
use crate::fetch::judges::Judges;
use crate::fetch::{dxil, packages, peers, tool_chains};
use crate::shell::{self, Run};
use crate::{PROFILES, jobs, targets};

/// By default each configuration runs one in this many of piglit's generated tests, and no two the same ones.
const SAMPLE: usize = 12;
/// Files for one process, which spreads the cost of starting Vulkan.
const BATCH: usize = 8;
/// Seconds for one batch.
const TIME_LIMIT: u32 = 600;

/// piglit's tests that cannot run here. Any other skip is a failure.
pub const CANNOT_RUN: [&str; 5] = [
    // These need an AMD device.
    "amdgcn-callee-saved-registers.cl",
    "call-clobbers-amdgcn.cl",
    // This adds double denormals, which lavapipe flushes.
    "amdgcn-f64-inline-immediates.cl",
    // This asks for a work-group that no device has.
    "program-tester-check-local-size-test-should-skip.cl",
    // Debian's package lacks its header.
    "include-directories.cl",
];

/// Each of these expects one value that C99's Annex F rules out, as `docs/accuracy.md` explains.
pub const WRONG_IN_PIGLIT: [&str; 6] = [
    "fdiv-modifiers-f32.cl",
    "fdiv-modifiers-f64.cl",
    "builtin-float-copysign-1.0.generated.cl",
    "builtin-float-fmod-1.0.generated.cl",
    "builtin-float-pow-1.0.generated.cl",
    "builtin-float-tgamma-1.0.generated.cl",
];

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Suite {
    /// Unit, integration and documentation tests
    Rust,
    /// The C API, through its shared and its static library
    CApi,
    /// The kernel tests in tests/cases, on lavapipe
    Cases,
    /// The same, on devices that lack optional features
    Poorer,
    /// piglit's program tests, on lavapipe
    Piglit,
    /// piglit's API tests and tests/cases, through the OpenCL driver
    Driver,
    /// The corpus, through spirv-val
    Corpus,
    /// A sample for each judge of the other targets
    Targets,
    /// A sample of what other compilers write, as input
    Inputs,
    /// A few random programs, against PoCL
    Differential,
    /// The commands and the links in the manual
    Docs,
}

#[derive(Args)]
pub struct Test {
    /// Run only these suites
    suites: Vec<Suite>,
    /// Run all of piglit's generated tests in every configuration, and every poorer device, not a sample
    #[arg(long)]
    all: bool,
    /// Use this executable and build none
    #[arg(long, value_name = "PATH")]
    compiler: Option<PathBuf>,
}

impl Test {
    pub fn run(&self) -> Result<()> {
        let judges = Judges::fetch()?;
        let suites = if self.suites.is_empty() { Suite::value_variants() } else { &self.suites };
        let compiler = match &self.compiler {
            // Built as the tests will want it, so that no crate is compiled twice.
            None if suites.contains(&Suite::Rust) => {
                cargo_test().arg("--no-run").run()?;
                shell::target("checked").join("spiracl")
            }
            given => shell::spiracl(given.as_deref(), "checked")?,
        };
        let mut summary = String::new();
        let mut passed = true;
        for &suite in suites {
            let start = Instant::now();
            let outcome = self.run_suite(suite, &judges, &compiler);
            passed &= outcome.is_ok();
            let verdict = outcome.map_or_else(|error| format!("FAILED: {error:#}"), |()| "ok".into());
            summary += &format!("{:8}{:4} s  {verdict}\n", format!("{suite:?}"), start.elapsed().as_secs());
        }
        print!("\n{summary}");
        ensure!(passed, "some tests failed");
        Ok(())
    }

    fn run_suite(&self, suite: Suite, judges: &Judges, compiler: &Path) -> Result<()> {
        match suite {
            Suite::Rust => {
                // It judges the preprocessor and the front end.
                peers::clang()?;
                tool_chains::llvm()?;
                let mut command = cargo_test();
                command.env("HIP_DEVICE_LIB_PATH", tool_chains::device_libraries()?);
                command.env("SPIRACL_DXIL_VALIDATOR", dxil::validator()?);
                judges.equip(&mut command)?;
                command.env("SPIRACL_VALIDATE", "1").args(["--no-fail-fast", "--", "--quiet"]).run()
            }
            Suite::CApi => c_api(),
            Suite::Cases => {
                let files = test_files(&shell::root().join("tests/cases"))?;
                run_kernels("cases", judges, compiler, |_| files.clone())
            }
            Suite::Poorer => crate::poorer::test(judges, compiler, self.all),
            Suite::Piglit => {
                let piglit = packages::piglit()?;
                let usable = |folder| {
                    let mut files = test_files(&piglit.join(folder))?;
                    files.retain(|file| {
                        !CANNOT_RUN.iter().chain(&WRONG_IN_PIGLIT).any(|name| file.ends_with(name))
                    });
                    anyhow::Ok(files)
                };
                let (written, generated) = (usable("tests/cl/program")?, usable("generated_tests/cl")?);
                run_kernels("piglit", judges, compiler, |configuration| {
                    let (first, step) = if self.all { (0, 1) } else { (configuration, SAMPLE) };
                    written.iter().chain(generated.iter().skip(first).step_by(step)).cloned().collect()
                })
            }
            Suite::Driver => crate::driver::test(judges),
            Suite::Corpus => Corpus::default().run_with(compiler),
            Suite::Inputs => crate::inputs::sample(compiler),
            Suite::Targets => targets::sample(compiler),
            Suite::Docs => crate::manual::test(judges, compiler),
            Suite::Differential => crate::differential::sample(compiler),
        }
    }
}

fn cargo_test() -> Command {
    let mut command = shell::cargo();
    command.args(["test", "--workspace", "--profile", "checked"]);
    command
}

fn c_api() -> Result<()> {
    shell::cargo().args(["build", "--workspace", "--lib", "--profile", "checked"]).run()?;
    let (source, built) = (shell::root().join("crates/capi"), shell::target("checked"));
    for library in ["libspiracl_c.so", "libspiracl_c.a"] {
        let test = built.join(format!("test-{library}.out"));
        let mut cc = Command::new("cc");
        cc.args(["-std=c99", "-Wall", "-Wextra", "-Werror", "-pthread", "-I"]).arg(source.join("include"));
        cc.arg(source.join("tests/api.c")).arg(built.join(library)).args(["-lm", "-o"]).arg(&test).run()?;
        shell::limited(&test, TIME_LIMIT).run()?;
    }
    Ok(())
}

pub fn test_files(folder: &Path) -> Result<Vec<PathBuf>> {
    Ok([shell::files_under(folder, ".cl")?, shell::files_under(folder, ".program_test")?].concat())
}

/// Runs `spiracl test` in each profile, optimised and not, on the `files` for that configuration's number.
fn run_kernels(
    suite: &str,
    judges: &Judges,
    compiler: &Path,
    files: impl Fn(usize) -> Vec<PathBuf>,
) -> Result<()> {
    let configurations = PROFILES.into_iter().flat_map(|profile| [(profile, "-O2"), (profile, "-O0")]);
    let mut failed = Vec::new();
    for (number, (profile, level)) in configurations.enumerate() {
        let label = format!("{suite}, {profile} {level}");
        let files = files(number);
        let outcomes = jobs::map(&label, &files.chunks(BATCH).collect::<Vec<_>>(), |batch| {
            let mut command = shell::limited(compiler, TIME_LIMIT);
            judges.equip(&mut command)?;
            command.env("SPIRACL_PROFILE", profile).env("SPIRACL_VALIDATE", "1");
            shell::attempt(command.args(["test", "--quiet", level]).args(*batch))
        });
        let failures: Vec<_> = outcomes
            .into_iter()
            .filter_map(|outcome| outcome.map(Result::err).transpose())
            .collect::<Result<_>>()?;
        failures.iter().for_each(|output| print!("{output}"));
        println!("{label}: {} files, {}", files.len(), if failures.is_empty() { "ok" } else { "FAILED" });
        failed.extend((!failures.is_empty()).then_some(label));
    }
    ensure!(failed.is_empty(), "{}", failed.join("; "));
    Ok(())
}
