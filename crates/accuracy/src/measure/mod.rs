//! Measures the worst error of each math function on a Vulkan device.
//!
//! For each type and function the references are computed once. The function then runs in each mode:
//! four ways of fusing, with and without relaxed math. Modes that give the same module run once.

pub mod bench;
mod degrade;
pub mod functions;
pub mod inputs;
pub mod judge;
pub mod report;

use crate::format::Format;
use anyhow::{Context, Result};
use bench::{Bench, Fusing};
use functions::{Function, Shape};
use judge::{Judge, Rules, Worst};

pub struct Measurement {
    pub function: &'static str,
    pub format: Format,
    pub fusing: Fusing,
    pub relaxed: bool,
    pub worst: Worst,
}

/// Measures over the special values and `count` more inputs, in each of `modes` (fusing, relaxed).
pub fn measure(
    bench: &Bench,
    functions: &[Function],
    format: Format,
    count: usize,
    modes: &[(Fusing, bool)],
) -> Result<Vec<Measurement>> {
    let flushes = bench.flushes(format)?;
    let mut measurements = Vec::new();
    for shape in Shape::ALL.into_iter().filter(|&shape| functions.iter().any(|f| f.shape == shape)) {
        let batch = bench.upload(inputs::inputs(shape, format, count), format)?;
        for function in functions.iter().filter(|function| function.shape == shape) {
            let Some(limit) = function.limits[format as usize] else { continue };
            let judge = Judge::new(function, format, limit, &batch.inputs);
            let mut runs: Vec<(Vec<u32>, Vec<f64>)> = Vec::new();
            // An option that asks for more accuracy is not meant for use with relaxed math.
            for &(fusing, relaxed) in
                modes.iter().filter(|(_, relaxed)| !relaxed || function.option.is_none())
            {
                let context = || format!("cannot evaluate {} in {}", function.name, format.name());
                let words = bench.compile(function, format, fusing, relaxed).with_context(context)?;
                let run = runs.iter().position(|(earlier, _)| *earlier == words).unwrap_or(runs.len());
                if run == runs.len() {
                    let results = bench.run(&words, &batch, function.returns_int).with_context(context)?;
                    runs.push((words, results));
                }
                let worst = judge.worst(&runs[run].1, Rules { relaxed, flushes });
                measurements.push(Measurement { function: function.name, format, fusing, relaxed, worst });
            }
        }
    }
    Ok(measurements)
}
