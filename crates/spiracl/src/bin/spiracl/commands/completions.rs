//! `spiracl completions`: a script that completes subcommands and options in a shell.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Arg, ArgAction, Command, ValueHint};
use clap_complete::Shell;

#[derive(clap::Args)]
pub struct Args {
    shell: Shell,
}

/// `command` has the subcommands. The compiler's options come from their own table.
pub fn run(args: Args, command: Command) -> Result<ExitCode> {
    let option = |(name, takes_value, help): (&'static str, bool, &'static str)| {
        let option = Arg::new(name).help(help.replace('`', ""));
        let option = if let [letter] = *name.as_bytes() {
            option.short(char::from(letter))
        } else {
            option.long(name)
        };
        if takes_value { option.value_hint(ValueHint::AnyPath) } else { option.action(ArgAction::SetTrue) }
    };
    let options = spiracl::options::flags().filter(|(name, ..)| !matches!(*name, "h" | "help")).map(option);
    let inputs = Arg::new("inputs").num_args(0..).value_hint(ValueHint::FilePath);
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command.args(options).arg(inputs), "spiracl", &mut script);
    std::io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}
