//! The measurements as Markdown tables, and the failures as a list.

use super::Measurement;
use super::bench::Fusing;
use super::functions::Function;
use crate::format::Format;

/// One line for each measurement that is past its limit.
pub fn failures(measurements: &[Measurement]) -> Vec<String> {
    let describe = |m: &Measurement| {
        let (worst, relaxed) = (m.worst, if m.relaxed { ", relaxed" } else { "" });
        format!(
            "{} in {} ({:?}{relaxed}): {:?} gives {:?}, {:.2} ulp from {:?}",
            m.function,
            m.format.name(),
            m.fusing,
            worst.arguments,
            worst.result,
            worst.ulps,
            worst.expected,
        )
    };
    measurements.iter().filter(|m| !m.worst.passes()).map(describe).collect()
}

/// The greatest of `values`, rounded up.
fn greatest(values: impl Iterator<Item = f64>) -> String {
    values.reduce(f64::max).map_or_else(String::new, |value| format!("{:.2}", (value * 100.0).ceil() / 100.0))
}

pub fn tables(functions: &[Function], measurements: &[Measurement]) -> String {
    let mut exact = Vec::new();
    let mut default = "| Function | half | limit | float | unfused | limit | double | unfused | limit |\n\
                       |---|--:|--:|--:|--:|--:|--:|--:|--:|\n"
        .to_owned();
    let mut relaxed = "| Function | Relaxed limit for float | Share of it used |\n|---|---|--:|\n".to_owned();
    for function in functions {
        let own = || measurements.iter().filter(|m| m.function == function.name);
        if function.limits.iter().flatten().all(|&limit| limit == 0.0) && own().all(|m| m.worst.passes()) {
            exact.push(format!("`{}`", function.name));
            continue;
        }
        default += &format!("| `{}` |", function.name);
        for format in Format::ALL {
            let columns: &[&[Fusing]] = match format {
                Format::Half => &[&Fusing::ALL],
                _ => &[&[Fusing::Known, Fusing::Fused, Fusing::Unknown], &[Fusing::Unfused]],
            };
            let limit = function.limits[format as usize];
            for fusings in columns {
                let chosen =
                    own().filter(|m| m.format == format && !m.relaxed && fusings.contains(&m.fusing));
                let worst = greatest(chosen.map(|m| m.worst.ulps));
                default +=
                    &format!(" {} |", if limit == Some(0.0) && worst == "0.00" { "exact" } else { &worst });
            }
            default += &format!(" {} |", limit.map_or_else(String::new, |limit| limit.to_string()));
        }
        default.push('\n');
        if let Some(limit) = function.relaxed.filter(|_| !function.name.starts_with("half_")) {
            let chosen = own().filter(|m| m.format == Format::Float && m.relaxed);
            let share = greatest(chosen.map(|m| m.worst.share));
            relaxed += &format!("| `{}` | {} | {share} |\n", function.name, limit.description);
        }
    }
    if !exact.is_empty() {
        default += &format!("\nExact or correctly rounded throughout: {}.\n", exact.join(", "));
    }
    format!("{default}\n{relaxed}")
}
