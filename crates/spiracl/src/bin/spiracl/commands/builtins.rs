//! `spiracl builtins`: the catalogue, an overload to a line.

use std::process::ExitCode;

use anyhow::{Result, bail};
use spiracl::builtins::names::{Scheme, SpirVersion};
use spiracl::builtins::{Overload, families, lookup};

use super::names::TargetName;

#[derive(clap::Args)]
pub struct Args {
    /// The builtins to list. With none, all of them
    names: Vec<String>,
    /// Add a column with each overload's mangled name on this target
    #[arg(long, value_enum, value_name = "TARGET")]
    mangled: Option<TargetName>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut chosen: Vec<_> = if args.names.is_empty() { families().collect() } else { Vec::new() };
    for name in &args.names {
        let Some(family) = lookup(name) else {
            let known: Vec<_> = families().map(|family| family.name()).collect();
            match spiracl::options::nearest(name, known.iter().map(AsRef::as_ref)) {
                Some(nearest) => bail!("no builtin is named '{name}'; did you mean '{nearest}'?"),
                None => bail!("no builtin is named '{name}'"),
            }
        };
        chosen.push(family);
    }
    for family in chosen {
        let rows: Result<Vec<_>> = family.overloads().into_iter().map(|one| columns(one, &args)).collect();
        crate::terminal::print(table(&rows?).as_bytes())?;
    }
    Ok(ExitCode::SUCCESS)
}

fn columns(overload: Overload, args: &Args) -> Result<Vec<String>> {
    let effects: Vec<_> = overload.effects().iter_names().map(|(name, _)| name.to_lowercase()).collect();
    let mut columns = vec![
        format!("{} {overload}", overload.result()),
        overload.class().name().into(),
        if effects.is_empty() { "pure".into() } else { effects.join(",") },
        overload.requirement().to_string(),
    ];
    if let Some(target) = args.mangled.map(Into::into) {
        columns.push(overload.prototype(target).mangle(Scheme { target, version: SpirVersion::V2_0 })?);
    }
    Ok(columns)
}

fn table(rows: &[Vec<String>]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells: String = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        format!("{}\n", cells.trim_end())
    };
    rows.iter().map(line).collect()
}
