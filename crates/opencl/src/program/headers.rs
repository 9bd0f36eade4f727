//! The headers that a build read, kept so that its binary can be made later from the same text.

use spiracl::{Files, Includes};
use std::cell::RefCell;
use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Snapshot {
    files: RefCell<HashMap<PathBuf, Vec<u8>>>,
    frozen: bool,
}

impl Snapshot {
    /// From now on, only the files that have been read exist.
    pub fn freeze(self) -> Self {
        Self { frozen: true, ..self }
    }
}

impl Includes for Snapshot {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if self.frozen {
            return self.files.borrow().get(path).cloned().ok_or(io::ErrorKind::NotFound.into());
        }
        let text = Files::default().read(path)?;
        self.files.borrow_mut().insert(path.into(), text.clone());
        Ok(text)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        Files::default().identity(path)
    }
}
