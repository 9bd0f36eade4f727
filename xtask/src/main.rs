//! Development tasks, run as `cargo xtask`.

mod fetch;
mod manifest;
mod shell;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Fetch judges and test data into the cache (SPIRACL_CACHE, or ~/.cache/spiracl)
    Fetch { items: Vec<fetch::Item> },
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Fetch { items } => fetch::fetch(&items),
    }
}
