//! The figures as Markdown, for `docs/performance.md`.

use super::{Cost, Sample};

/// Which two figures a table compares.
struct Comparison {
    title: &'static str,
    peer: &'static str,
    unit: &'static str,
    costs: fn(&Sample) -> (Option<Cost>, Option<Cost>),
    figure: fn(Cost) -> f64,
}

const COMPARISONS: [Comparison; 4] = [
    Comparison {
        title: "Whole process",
        peer: "clspv",
        unit: "ms",
        costs: |sample| (sample.spiracl, sample.clspv),
        figure: |cost| cost.milliseconds,
    },
    Comparison {
        title: "In process, through the C API",
        peer: "clspv",
        unit: "ms",
        costs: |sample| (sample.spiracl_call, sample.clspv_call),
        figure: |cost| cost.milliseconds,
    },
    Comparison {
        title: "Peak memory",
        peer: "clspv",
        unit: "MiB",
        costs: |sample| (sample.spiracl, sample.clspv),
        figure: |cost| cost.mebibytes,
    },
    Comparison {
        title: "Whole process, beside clang to OpenCL SPIR-V at `-O2`",
        peer: "clang",
        unit: "ms",
        costs: |sample| (sample.spiracl, sample.clang),
        figure: |cost| cost.milliseconds,
    },
];

fn geometric_mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    (values.map(f64::ln).sum::<f64>() / count).exp()
}

/// A table for each comparison that was measured, with a row for each package.
pub fn summary(samples: &[Sample]) -> String {
    let compiled = |cost: fn(&Sample) -> Option<Cost>| samples.iter().filter_map(cost).collect::<Vec<_>>();
    let ours = compiled(|sample| sample.spiracl);
    let mut text = format!(
        "spiracl compiles {} of {} programs, in {:.2} ms and {:.1} MiB. Figures are geometric means, and each \
         table covers the programs that both compilers take.\n",
        ours.len(),
        samples.len(),
        geometric_mean(ours.iter().map(|cost| cost.milliseconds)),
        geometric_mean(ours.iter().map(|cost| cost.mebibytes)),
    );
    for comparison in &COMPARISONS {
        let Some(total) = comparison.row("**All**", samples) else { continue };
        let Comparison { title, peer, unit, .. } = comparison;
        text += &format!("\n### {title}\n\n");
        text +=
            &format!("| Package | Programs | spiracl ({unit}) | {peer} ({unit}) | Ratio | Worst ratio |\n");
        text += "|---|--:|--:|--:|--:|--:|\n";
        let packages = samples.chunk_by(|a, b| a.program.package == b.program.package);
        text.extend(packages.filter_map(|package| comparison.row(&package[0].program.package, package)));
        text += &total;
    }
    text
}

impl Comparison {
    fn row(&self, label: &str, samples: &[Sample]) -> Option<String> {
        let both = samples.iter().map(self.costs).filter_map(|(ours, theirs)| ours.zip(theirs));
        let pairs: Vec<_> = both.map(|(ours, theirs)| ((self.figure)(ours), (self.figure)(theirs))).collect();
        let worst = pairs.iter().map(|(ours, theirs)| theirs / ours).reduce(f64::min)?;
        let ours = geometric_mean(pairs.iter().map(|pair| pair.0));
        let theirs = geometric_mean(pairs.iter().map(|pair| pair.1));
        let (count, ratio) = (pairs.len(), theirs / ours);
        Some(format!("| {label} | {count} | {ours:.2} | {theirs:.1} | {ratio:.1}x | {worst:.1}x |\n"))
    }
}

/// Every figure, as tab-separated values.
pub fn details(samples: &[Sample]) -> String {
    let mut text = String::from("program");
    for column in ["spiracl", "clspv", "clang", "spiracl call", "clspv call"] {
        text += &format!("\t{column} ms\t{column} MiB");
    }
    for sample in samples {
        text += &format!("\n{}", sample.program.name);
        for cost in [sample.spiracl, sample.clspv, sample.clang, sample.spiracl_call, sample.clspv_call] {
            text += &cost
                .map_or("\t\t".into(), |cost| format!("\t{:.3}\t{:.1}", cost.milliseconds, cost.mebibytes));
        }
    }
    text + "\n"
}
