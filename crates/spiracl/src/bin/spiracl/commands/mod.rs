//! The subcommands, one to a file.

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::terminal::Style;

#[derive(Parser)]
#[command(name = "spiracl")]
enum Command {}

/// Whether `name` is a subcommand. This builds no parser.
pub fn exists(name: &str) -> bool {
    Command::has_subcommand(name)
}

/// The name and the one-line description of each subcommand.
pub fn summaries() -> Vec<(String, String)> {
    let summary = |command: &clap::Command| {
        (command.get_name().into(), command.get_about().map(ToString::to_string).unwrap_or_default())
    };
    Command::command().get_subcommands().map(summary).collect()
}

pub fn main() -> ExitCode {
    run(Command::try_parse().unwrap_or_else(|error| error.exit())).unwrap_or_else(|error| {
        let error = error.downcast().unwrap_or_else(|other| spiracl::Error::new(format_args!("{other:#}")));
        Style::default().show(&error.diagnostics);
        ExitCode::FAILURE
    })
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {}
}
