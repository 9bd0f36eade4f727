//! `--help` and `--version`.

use spiracl::options::{self, Query};

const USAGE: &str = "\
Compiles OpenCL C to Vulkan SPIR-V.

Usage:
  spiracl FILE.cl... -o OUT.spv [OPTIONS]
  spiracl COMMAND ...

Options are spelled as for clspv: one dash or two, with '=value' or a separate value.
With no file, or '-', the source is standard input.

Commands ('spiracl COMMAND --help' says more):
";

pub fn answer(query: Query) -> String {
    if query == Query::Version {
        return format!("spiracl {}\n", env!("CARGO_PKG_VERSION"));
    }
    let commands = crate::commands::summaries().into_iter();
    let commands: String = commands.map(|(name, about)| format!("  {name:10}{about}\n")).collect();
    format!("{USAGE}{commands}{}", options::help(query == Query::HelpAll))
}
