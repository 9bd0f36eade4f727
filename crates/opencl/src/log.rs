//! `SPIRACL_LOG`: 1 explains each failure on standard error, and 2 also lists every call.

use std::fmt::Arguments;
use std::io::Write;
use std::sync::LazyLock;

pub const FAILURES: u32 = 1;
pub const CALLS: u32 = 2;

static LEVEL: LazyLock<u32> =
    LazyLock::new(|| std::env::var("SPIRACL_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(0));

pub fn enabled(level: u32) -> bool {
    *LEVEL >= level
}

pub fn at(level: u32, message: Arguments) {
    if enabled(level) {
        always(message);
    }
}

pub fn always(message: Arguments) {
    // A host with no standard error must not fail for it.
    let _ = writeln!(std::io::stderr(), "spiracl: {message}");
}
