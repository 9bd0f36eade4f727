//! `cargo xtask fuzz`: runs `cargo fuzz` on each parser, from seeds made of the project's own files.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};

use crate::fetch::peers;
use crate::shell::{self, Run};

/// Longer seeds slow every mutation of them, and find no more.
const MAX_BYTES: usize = 8192;

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "snake_case")]
enum Parser {
    Source,
    Options,
    Names,
    TestFormat,
    LlvmText,
    LlvmBitcode,
    Spirv,
    Binary,
}

#[derive(Args)]
pub struct Fuzz {
    /// Only these
    parsers: Vec<Parser>,
    /// For each
    #[arg(long, default_value_t = 600)]
    seconds: u32,
    /// Make the seeds with this executable
    #[arg(long, value_name = "PATH")]
    compiler: Option<PathBuf>,
}

impl Fuzz {
    pub fn run(&self) -> Result<()> {
        shell::find("cargo-fuzz").context("install it first: cargo install --locked cargo-fuzz")?;
        let compiler = shell::spiracl(self.compiler.as_deref(), "checked")?;
        let mut failed = Vec::new();
        for parser in if self.parsers.is_empty() { Parser::value_variants() } else { &self.parsers } {
            let name = parser.to_possible_value().context("each has a name")?.get_name().to_owned();
            let corpus = shell::target("fuzz").join(&name);
            if !corpus.exists() {
                let seeds = parser.seeds(&compiler)?;
                fs::create_dir_all(&corpus)?;
                for (number, seed) in seeds.iter().filter(|seed| seed.len() <= MAX_BYTES).enumerate() {
                    fs::write(corpus.join(format!("seed-{number}")), seed)?;
                }
            }
            // The parsers are safe Rust, which needs no sanitizer and so no nightly compiler.
            let mut command = shell::cargo();
            command.args(["fuzz", "run", "--dev", "--sanitizer=none", "--features=libfuzzer", &name]);
            command.env("CARGO_PROFILE_DEV_OPT_LEVEL", "1").arg(&corpus).arg("--");
            command.args([
                "-timeout=20",
                "-verbosity=0",
                "-print_final_stats=1",
                &format!("-max_len={MAX_BYTES}"),
            ]);
            failed.extend(command.arg(format!("-max_total_time={}", self.seconds)).run().err().map(|_| name));
        }
        ensure!(failed.is_empty(), "{} failed; the inputs are in fuzz/artifacts", failed.join(", "));
        Ok(())
    }
}

impl Parser {
    fn seeds(self, compiler: &Path) -> Result<Vec<Vec<u8>>> {
        let root = shell::root();
        let mut programs = Vec::new();
        for folder in ["tests/cases", "examples", "crates/front/tests", "crates/preprocessor/tests"] {
            programs.extend(shell::files_under(&root.join(folder), ".cl")?);
        }
        // A program that a compiler refuses gives no seed.
        let outputs = |tool: &Path, flags: &str| {
            let output = |program| {
                Command::new(tool)
                    .args(flags.split(' '))
                    .arg(program)
                    .args(["-w", "-cl-std=CL2.0", "-o", "-"])
                    .output()
            };
            let outputs = programs.iter().map(output).collect::<Result<Vec<_>, _>>()?.into_iter();
            anyhow::Ok(
                outputs
                    .filter(|output| output.status.success())
                    .map(|output| output.stdout)
                    .collect::<Vec<_>>(),
            )
        };
        let lines = |text: String| text.lines().map(Vec::from).collect::<Vec<_>>();
        let files = || programs.iter().map(fs::read_to_string).collect::<Result<Vec<_>, _>>();
        let clang = |flags: &str| outputs(&peers::clang()?, &format!("--target=spir64 -emit-llvm {flags}"));
        Ok(match self {
            Self::Source => {
                files()?.iter().map(|text| text.rsplit("!*/").next().unwrap_or(text).into()).collect()
            }
            Self::TestFormat => {
                files()?.iter().filter_map(|text| text.split_inclusive("!*/").next()).map(Vec::from).collect()
            }
            Self::Options => {
                let help = Command::new(compiler).arg("--help-all").read()?;
                lines(help)
                    .iter()
                    .filter_map(|line| line.trim_ascii().split(|&byte| byte == b' ').next())
                    .map(Vec::from)
                    .collect()
            }
            Self::Names => {
                let text = String::from_utf8(outputs(compiler, "--target=spir")?.concat())?;
                let mut names: Vec<_> =
                    text.split(['@', '(']).filter(|word| word.starts_with("_Z")).collect();
                names.sort_unstable();
                names.dedup();
                let prototypes = Command::new(compiler).arg("demangle").args(&names).read()?;
                [lines(names.join("\n")), lines(prototypes)].concat()
            }
            Self::LlvmText => {
                [outputs(compiler, "--target=spir")?, clang("-S -O2")?, clang("-S -O0")?].concat()
            }
            Self::LlvmBitcode => {
                [outputs(compiler, "--target=spir --output-format=bc")?, clang("-c -O2")?].concat()
            }
            Self::Spirv => {
                [outputs(compiler, "--target=opencl")?, outputs(compiler, "--target=opencl -O0")?].concat()
            }
            Self::Binary => {
                let stored = fs::read(root.join("crates/opencl/tests/driver/version-1.bin"))?;
                [outputs(compiler, "-enable-printf -cl-kernel-arg-info")?, vec![stored]].concat()
            }
        })
    }
}
