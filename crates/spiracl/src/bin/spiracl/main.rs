//! The command `spiracl`.
//!
//! A compilation takes about as long as starting a process, so that path builds no `clap` parser and opens no
//! Vulkan loader. Only a subcommand does.

mod commands;
mod compile;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod startup;
mod terminal;

use std::process::ExitCode;

/// `EX_SOFTWARE`, which tells a fault of ours from one in the input.
const INTERNAL_ERROR: i32 = 70;

fn main() -> ExitCode {
    std::panic::set_hook(Box::new(report_panic));
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    match words.first().and_then(|word| word.to_str()) {
        Some(name) if commands::exists(name) => commands::main(),
        _ => {
            #[cfg(all(target_os = "linux", target_env = "gnu"))]
            startup::prepare();
            compile::main(words)
        }
    }
}

fn report_panic(panic: &std::panic::PanicHookInfo<'_>) {
    let payload = panic.payload();
    let message = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref().map(String::as_str));
    let message = message.unwrap_or("no message");
    // `println!` panics when its reader has gone, as `head` does.
    if message.starts_with("failed printing to stdout") {
        std::process::exit(1);
    }
    let place = panic.location().map(|place| format!(" at {place}")).unwrap_or_default();
    terminal::complain(&format!(
        "error: internal error{place}: {message}\n\
         help: this is a bug in spiracl {}; please report it with the source and the command line\n",
        env!("CARGO_PKG_VERSION")
    ));
    let backtrace = std::backtrace::Backtrace::capture();
    if backtrace.status() == std::backtrace::BacktraceStatus::Captured {
        terminal::complain(&backtrace.to_string());
    }
    std::process::exit(INTERNAL_ERROR);
}
