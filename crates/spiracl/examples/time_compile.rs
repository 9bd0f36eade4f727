//! Prints the nanoseconds that the crate takes to compile a file, at best. `cargo xtask bench` runs it.
//!
//!     cargo run --release --example time_compile -- RUNS FILE FLAGS

use std::time::Instant;

use spiracl::{Compiler, Source};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [runs, file, flags] = &arguments[..] else { return Err("give RUNS, FILE and FLAGS".into()) };
    let mut best = u128::MAX;
    for _ in 0..runs.parse()? {
        let source = Source::read(file)?;
        let start = Instant::now();
        Compiler::new(flags.parse()?).compile(vec![source])?;
        best = best.min(start.elapsed().as_nanos());
    }
    println!("figure: {best}");
    Ok(())
}
