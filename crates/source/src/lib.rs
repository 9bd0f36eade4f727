//! Source files, locations and diagnostics.
//!
//! Every token, tree node and instruction carries a four-byte [`Loc`]. The [`SourceMap`] turns one back into a
//! file, line and column with its macro and include trail, and does that work only when asked. Stages report
//! [`Diagnostic`]s to a [`Diagnostics`] sink; [`SourceMap::resolve`] makes each a self-contained [`Report`],
//! which renders as text.

mod diagnostic;
mod file;
mod map;
mod render;
mod report;

pub use diagnostic::{Diagnostic, Diagnostics, MAX_ERRORS, MAX_WARNINGS, Severity, WarningPolicy};
pub use file::SourceFile;
pub use map::{Loc, Position, SourceMap};
pub use report::{Note, NoteKind, Report, Span};
