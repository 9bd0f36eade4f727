//! `SPIRACL_DUMP=FOLDER`: each build leaves its source, options, log and module there.

use super::Build;
use crate::log;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};

/// The files of one build.
pub struct Dump(Option<std::path::PathBuf>);

impl Dump {
    /// Writes the source first, so that it is there even if the build never ends.
    pub fn start(source: Option<&[u8]>, options: &str) -> Self {
        static BUILDS: AtomicU32 = AtomicU32::new(0);
        let dump = Self(std::env::var_os("SPIRACL_DUMP").map(|folder| {
            Path::new(&folder).join(format!(
                "{}-{}",
                std::process::id(),
                BUILDS.fetch_add(1, Ordering::Relaxed)
            ))
        }));
        source.inspect(|source| dump.write("cl", source));
        dump.write("options", options.as_bytes());
        dump
    }

    pub fn finish(self, build: &Build) {
        self.write("log", build.log.as_bytes());
        if let Some(Ok(words)) =
            self.0.as_ref().and(build.executable.as_ref()).map(|executable| executable.whole_module())
        {
            self.write("spv", &super::Binary::Module(words).encode());
        }
    }

    fn write(&self, extension: &str, bytes: &[u8]) {
        let Some(path) =
            self.0.as_ref().filter(|_| !bytes.is_empty()).map(|stem| stem.with_extension(extension))
        else {
            return;
        };
        let written =
            path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(&path, bytes));
        if let Err(error) = written {
            log::always(format_args!("cannot write {}: {error}", path.display()));
        }
    }
}
