//! The subcommands, one to a file.

mod builtins;
mod completions;
mod device;
mod devices;
mod names;
mod reflect;
mod run;
mod test;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::terminal::Style;

#[derive(Parser)]
#[command(name = "spiracl")]
enum Command {
    /// Run a kernel on a Vulkan device, and print or save its results
    Run(run::Args),
    /// Run kernel unit tests, written in the format of piglit's program tester
    Test(test::Args),
    /// List the Vulkan devices
    Devices,
    /// Print a module's descriptor map, or its reflection as JSON
    Reflect(reflect::Args),
    /// List the overloads of builtins, with their class, effects and requirement
    Builtins(builtins::Args),
    /// Turn mangled names into prototypes, also within other text
    Demangle(names::Args),
    /// Turn prototypes into mangled names
    Mangle(names::Args),
    /// Print a script that completes commands and options in a shell
    Completions(completions::Args),
}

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
    let words = device::wrap_compiler_options(&Command::command(), std::env::args_os().collect());
    run(Command::parse_from(words)).unwrap_or_else(|error| {
        let error = match error.downcast() {
            Ok(spiracl::host::Error::Compile(error)) => anyhow::Error::from(error),
            Ok(other) => other.into(),
            Err(other) => other,
        };
        let error = error.downcast().unwrap_or_else(|other| spiracl::Error::new(format_args!("{other:#}")));
        Style::default().show(&error.diagnostics);
        ExitCode::FAILURE
    })
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Run(args) => run::run(args),
        Command::Test(args) => test::run(args),
        Command::Devices => devices::run(),
        Command::Reflect(args) => reflect::run(args),
        Command::Builtins(args) => builtins::run(args),
        Command::Demangle(args) => names::demangle(args),
        Command::Mangle(args) => names::mangle(args),
        Command::Completions(args) => completions::run(args, Command::command()),
    }
}
