//! `spiracl demangle` and `spiracl mangle`: between Itanium names and OpenCL C prototypes.

use std::io::{self, BufRead, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::ValueEnum;
use spiracl::builtins::names::{Prototype, Scheme, SpirVersion, Target, demangle_within};

use crate::terminal::Style;

#[derive(Clone, Copy, ValueEnum)]
pub enum TargetName {
    Spir,
    Spir64,
    Amdgcn,
}

impl From<TargetName> for Target {
    fn from(name: TargetName) -> Target {
        match name {
            TargetName::Spir => Target::Spir,
            TargetName::Spir64 => Target::Spir64,
            TargetName::Amdgcn => Target::Amdgcn,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum VersionName {
    #[value(name = "1.2")]
    V1_2,
    #[value(name = "2.0")]
    V2_0,
}

#[derive(clap::Args)]
pub struct Args {
    /// What to rewrite. With none, each line of standard input
    inputs: Vec<String>,
    /// Whose address-space numbers and size_t the names use
    #[arg(long, value_enum, default_value = "spir64")]
    target: TargetName,
    /// The SPIR version, whose types alone may be mangled
    #[arg(long, value_enum, default_value = "2.0", value_name = "VERSION")]
    spir_version: VersionName,
}

impl Args {
    fn scheme(&self) -> Scheme {
        let version = match self.spir_version {
            VersionName::V1_2 => SpirVersion::V1_2,
            VersionName::V2_0 => SpirVersion::V2_0,
        };
        Scheme { target: self.target.into(), version }
    }

    /// Prints each input, rewritten, as soon as it arrives, until the inputs or the reader end.
    fn filter(&self, mut rewrite: impl FnMut(&[u8]) -> Vec<u8>) -> Result<()> {
        let arguments: String = self.inputs.iter().map(|input| format!("{input}\n")).collect();
        let mut input: Box<dyn BufRead> =
            if arguments.is_empty() { Box::new(io::stdin().lock()) } else { Box::new(arguments.as_bytes()) };
        let mut line = Vec::new();
        while input.read_until(b'\n', &mut line).context("cannot read standard input")? > 0 {
            match io::stdout().write_all(&rewrite(&line)) {
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => break,
                outcome => outcome.context("cannot write standard output")?,
            }
            line.clear();
        }
        Ok(())
    }
}

pub fn demangle(args: Args) -> Result<ExitCode> {
    args.filter(|line| demangle_within(line, args.scheme()))?;
    Ok(ExitCode::SUCCESS)
}

pub fn mangle(args: Args) -> Result<ExitCode> {
    let (scheme, mut status) = (args.scheme(), ExitCode::SUCCESS);
    args.filter(|line| {
        let line = String::from_utf8_lossy(line);
        let text = line.trim_end();
        // A bare name is what `demangle` leaves of a function that is not mangled.
        let name = match text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            true => Ok(text.into()),
            false => Prototype::parse(text, scheme).and_then(|prototype| prototype.mangle(scheme)),
        };
        name.map(|name| (name + "\n").into_bytes()).unwrap_or_else(|error| {
            Style::default().show(&spiracl::Error::new(format_args!("in '{text}': {error}")).diagnostics);
            status = ExitCode::FAILURE;
            Vec::new()
        })
    })?;
    Ok(status)
}
