//! Where headers come from. The compiler itself opens no files.

use std::io;
use std::path::{Component, Path, PathBuf};

/// The host's side of `#include`.
///
/// `#include "name"` tries the includer's directory, [`Includes::named`], then each `-I` directory.
/// `#include <name>` leaves out the first.
pub trait Includes {
    /// The contents of a file. The search goes on after an error of the kind `NotFound`, `NotADirectory` or
    /// `IsADirectory`; any other is reported.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// A header that is held in memory, under the name by which programs include it.
    fn named(&self, _name: &str) -> Option<Vec<u8>> {
        None
    }

    /// A path that is the same for every way of reaching one file. Called only once `#pragma once` is in use.
    fn identity(&self, path: &Path) -> PathBuf {
        normalise(path)
    }
}

/// Removes `.` and `..` without regard to links.
fn normalise(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => _ = normal.pop(),
            other => normal.push(other),
        }
    }
    normal
}

/// Headers in memory, as pairs of a path and a text, and no others. The default has none.
#[derive(Clone, Debug, Default)]
pub struct MemoryIncludes {
    headers: Vec<(PathBuf, Vec<u8>)>,
}

impl MemoryIncludes {
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a header. Of two with one name, the first is used.
    pub fn add(&mut self, name: impl AsRef<Path>, text: impl Into<Vec<u8>>) {
        self.headers.push((normalise(name.as_ref()), text.into()));
    }
}

impl Includes for MemoryIncludes {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let path = normalise(path);
        let (_, text) = self.headers.iter().find(|(name, _)| *name == path).ok_or(io::ErrorKind::NotFound)?;
        Ok(text.clone())
    }

    fn named(&self, name: &str) -> Option<Vec<u8>> {
        self.read(Path::new(name)).ok()
    }
}
