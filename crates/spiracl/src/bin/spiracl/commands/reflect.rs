//! `spiracl reflect`: a module's interface, as text.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use spiracl::reflection::Reflection;

use super::device::read_module;

#[derive(clap::Args)]
pub struct Args {
    /// A SPIR-V module made by spiracl or clspv
    module: PathBuf,
    /// Print all of the reflection, as JSON
    #[arg(long)]
    json: bool,
    /// Write to this file instead of standard output
    #[arg(short, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let name = args.module.display();
    let reflection =
        Reflection::parse(&read_module(&args.module)?).with_context(|| format!("cannot read '{name}'"))?;
    ensure!(
        reflection != Reflection::default(),
        "'{name}' has no reflection: it was stripped, or made by another compiler"
    );
    let text = match args.json {
        true => serde_json::to_string_pretty(&reflection)? + "\n",
        false => reflection.descriptor_map().to_string(),
    };
    match args.output {
        Some(path) => {
            std::fs::write(&path, text).with_context(|| format!("cannot write '{}'", path.display()))?
        }
        None => crate::terminal::print(text.as_bytes())?,
    }
    Ok(ExitCode::SUCCESS)
}
