//! Sources and headers from the file system, which the compiler's stages never touch themselves.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use spiracl_preprocessor::{Includes, MemoryIncludes};

use crate::Error;

/// A longer file is refused, so that an endless one cannot exhaust memory.
const MAX_FILE_BYTES: u64 = 256 << 20;

/// One input: OpenCL C, or a module of [another kind](Source::kind).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// What diagnostics call it. `#include "..."` looks in its folder first.
    pub name: String,
    /// Its contents. Text may be in any encoding that extends ASCII.
    pub text: Vec<u8>,
}

impl Source {
    /// A source held in memory.
    pub fn new(name: impl Into<String>, text: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), text: text.into() }
    }

    /// The contents of a file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::named(path.to_string_lossy().into(), read_file(path))
    }

    /// All that `reader` gives.
    pub fn from_reader(name: impl Into<String>, reader: impl Read) -> Result<Self, Error> {
        Self::named(name.into(), read_all(reader, 0))
    }

    fn named(name: String, text: io::Result<Vec<u8>>) -> Result<Self, Error> {
        let text = text.map_err(|error| Error::new(format_args!("cannot read '{name}': {error}")))?;
        Ok(Self { name, text })
    }
}

fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    read_all(file, length)
}

fn read_all(reader: impl Read, expected: u64) -> io::Result<Vec<u8>> {
    let mut text = Vec::with_capacity(expected.min(MAX_FILE_BYTES) as usize + 1);
    if reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut text)? as u64 > MAX_FILE_BYTES {
        return Err(io::Error::other(format!("it is longer than {} MiB", MAX_FILE_BYTES >> 20)));
    }
    Ok(text)
}

/// Headers from the file system, with a record of those that were read.
#[derive(Debug, Default)]
pub struct Files<'a> {
    in_memory: Option<&'a MemoryIncludes>,
    read: RefCell<BTreeSet<PathBuf>>,
}

impl<'a> Files<'a> {
    /// The file system, behind `headers`.
    pub fn behind(headers: &'a MemoryIncludes) -> Self {
        Self { in_memory: Some(headers), ..Self::default() }
    }

    /// The files that have been read, sorted.
    pub fn into_dependencies(self) -> Vec<PathBuf> {
        self.read.into_inner().into_iter().collect()
    }
}

impl Includes for Files<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if let Some(Ok(text)) = self.in_memory.map(|headers| headers.read(path)) {
            return Ok(text);
        }
        let text = read_file(path)?;
        self.read.borrow_mut().insert(path.into());
        Ok(text)
    }

    fn named(&self, name: &str) -> Option<Vec<u8>> {
        self.in_memory?.named(name)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        fs::canonicalize(path).unwrap_or_else(|_| MemoryIncludes::new().identity(path))
    }
}
