//! The kernels of `tests/bench/kernels.txt`: where each comes from, and how it is launched at a size `n`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use super::data::{Argument, evaluate};
use crate::corpus::Manifest;
use crate::fetch::packages;
use crate::shell;

/// The error allowed in a float, as a share of its size plus the output's mean size.
const FLOAT_TOLERANCE: f64 = 1e-4;

pub struct Case {
    pub name: String,
    pub class: String,
    pub held_aside: bool,
    /// The sizes for a CPU and for a GPU.
    pub sizes: [usize; 2],
    fields: BTreeMap<String, String>,
}

pub struct Source {
    pub file: PathBuf,
    pub kernel: String,
    pub flags: Vec<String>,
}

pub struct Range {
    pub global: Vec<usize>,
    /// The driver chooses if there is none.
    pub local: Option<Vec<usize>>,
}

fn folder() -> PathBuf {
    shell::root().join("tests/bench")
}

/// A file of ours, or `PACKAGE/PATH` in the corpus, which is fetched if need be.
fn locate(path: &str) -> Result<PathBuf> {
    let Some((package, path)) = path.split_once('/') else { return Ok(folder().join(path)) };
    let manifest = Manifest::all()?.into_iter().find(|manifest| manifest.name == package);
    Ok(packages::corpus(&manifest.with_context(|| format!("the corpus has no {package}"))?)?.join(path))
}

impl Case {
    pub fn all() -> Result<Vec<Self>> {
        let text = std::fs::read_to_string(folder().join("kernels.txt"))?.replace("\n  ", " ");
        let paragraphs = text.split("\n\n").filter(|paragraph| !paragraph.lines().all(is_comment));
        paragraphs.map(|text| Self::parse(text).with_context(|| format!("in the kernel\n{text}"))).collect()
    }

    pub fn named(name: &str) -> Result<Self> {
        Self::all()?.into_iter().find(|case| case.name == name).context("no such kernel")
    }

    fn parse(paragraph: &str) -> Result<Self> {
        let mut fields = BTreeMap::new();
        for line in paragraph.lines().filter(|line| !is_comment(line)) {
            let (key, value) = line.split_once(": ").context("a line is not `KEY: VALUE`")?;
            fields.insert(key.to_owned(), value.to_owned());
        }
        for key in ["name", "class", "source", "size", "range", "arguments"] {
            ensure!(fields.contains_key(key), "`{key}` is missing");
        }
        let (cpu, gpu) = fields["size"].split_once(' ').context("`size` is not two numbers")?;
        let held_aside = match fields.get("set").map(String::as_str) {
            None => false,
            Some("held-aside") => true,
            Some(other) => bail!("no set is called {other}"),
        };
        let (name, class) = (fields["name"].clone(), fields["class"].clone());
        Ok(Self { name, class, held_aside, sizes: [cpu.parse()?, gpu.parse()?], fields })
    }

    pub fn source(&self) -> Result<Source> {
        let (path, kernel) = self.fields["source"].split_once(' ').context("`source` names no kernel")?;
        let file = locate(path)?;
        let headers = match self.fields.get("include") {
            Some(headers) => locate(headers)?,
            None => file.with_file_name(""),
        };
        let flags = self.fields.get("flags").into_iter().flat_map(|flags| flags.split(' '));
        let flags = flags.map(String::from).chain([format!("-I{}", headers.display())]).collect();
        Ok(Source { file, kernel: kernel.into(), flags })
    }

    pub fn range(&self, n: usize) -> Result<Range> {
        let extent = |text: &str| text.split(',').map(|side| evaluate(side, n)).collect::<Result<Vec<_>>>();
        let mut parts = self.fields["range"].split(" by ").map(extent);
        Ok(Range { global: parts.next().context("no range")??, local: parts.next().transpose()? })
    }

    pub fn arguments(&self, n: usize) -> Result<Vec<Argument>> {
        let parse = |text| Argument::parse(text, n).with_context(|| format!("in the argument {text}"));
        self.fields["arguments"].split(' ').map(parse).collect()
    }

    /// For integers it is an absolute difference.
    pub fn tolerance(&self, float: bool) -> Result<f64> {
        let usual = if float { FLOAT_TOLERANCE } else { 0.0 };
        Ok(self.fields.get("tolerance").map_or(Ok(usual), |text| text.parse())?)
    }
}

fn is_comment(line: &str) -> bool {
    line.starts_with('#')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kernel_is_described_at_both_sizes_and_a_third_are_held_aside() {
        let cases = Case::all().unwrap();
        for case in &cases {
            for n in case.sizes {
                let Range { global, local } = case.range(n).unwrap();
                let even = global.iter().zip(local.iter().flatten()).all(|(items, group)| items % group == 0);
                assert!(even, "{}", case.name);
                assert!(case.arguments(n).unwrap().iter().any(|argument| argument.output().is_some()));
            }
        }
        assert_eq!(cases.iter().filter(|case| case.held_aside).count() * 3, cases.len());
    }
}
