//! The manifests in `tests/corpus`.
//!
//! One names a package in a `# source: REGISTRY PACKAGE` line, then has a row for each program: a path from the
//! package's root, a tab, and shell-quoted flags.

use std::path::Path;

use anyhow::{Context, Result};

use crate::shell;

pub struct Manifest {
    pub name: String,
    pub registry: String,
    pub package: String,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub path: String,
    pub flags: Vec<String>,
}

impl Manifest {
    pub fn all() -> Result<Vec<Self>> {
        let files = shell::files_under(&shell::root().join("tests/corpus"), ".tsv")?;
        files.iter().map(|file| Self::read(file).with_context(|| format!("in {}", file.display()))).collect()
    }

    fn read(file: &Path) -> Result<Self> {
        let text = std::fs::read_to_string(file)?;
        let source = text.lines().find_map(|line| line.strip_prefix("# source: ")?.split_once(' '));
        let (registry, package) = source.context("no `# source: REGISTRY PACKAGE` line")?;
        let rows = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| {
            let (path, flags) = line.split_once('\t').unwrap_or((line, ""));
            let flags = shlex::split(flags).with_context(|| format!("unbalanced quotes after {path}"))?;
            Ok(Row { path: path.into(), flags })
        });
        Ok(Self {
            name: file.file_stem().unwrap_or_default().to_string_lossy().into(),
            registry: registry.into(),
            package: package.into(),
            rows: rows.collect::<Result<_>>()?,
        })
    }
}
