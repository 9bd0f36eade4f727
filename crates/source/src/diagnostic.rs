//! Errors and warnings as the compiler's stages raise them, and the sink that collects them.

use crate::{Loc, Report, SourceMap};
use std::fmt;

/// Compilation stops at this many errors.
pub const MAX_ERRORS: usize = 20;
/// Warnings beyond this many are dropped.
pub const MAX_WARNINGS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
        })
    }
}

/// A message about a place in the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub loc: Loc,
    pub message: String,
    pub notes: Vec<(Loc, String)>,
    /// What the user can change.
    pub help: Option<String>,
}

impl Diagnostic {
    #[cold]
    pub fn error(loc: Loc, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, loc, message: message.into(), notes: Vec::new(), help: None }
    }

    #[cold]
    pub fn warning(loc: Loc, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(loc, message) }
    }

    pub fn with_note(mut self, loc: Loc, text: impl Into<String>) -> Self {
        self.notes.push((loc, text.into()));
        self
    }

    pub fn with_help(mut self, text: impl Into<String>) -> Self {
        self.help = Some(text.into());
        self
    }
}

/// What becomes of warnings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WarningPolicy {
    #[default]
    Report,
    /// `-w`
    Ignore,
    /// `-Werror`
    Error,
}

impl WarningPolicy {
    /// The policy for `-w` and `-Werror`. As in clang, `-w` wins.
    pub fn new(ignore: bool, as_errors: bool) -> Self {
        match (ignore, as_errors) {
            (true, _) => Self::Ignore,
            (false, true) => Self::Error,
            (false, false) => Self::Report,
        }
    }
}

/// The diagnostics of one compilation, in the order in which they were raised.
#[derive(Debug, Default)]
pub struct Diagnostics {
    policy: WarningPolicy,
    list: Vec<Diagnostic>,
    errors: usize,
    warnings: usize,
    stopped: bool,
}

impl Diagnostics {
    pub fn new(policy: WarningPolicy) -> Self {
        Self { policy, ..Self::default() }
    }

    #[cold]
    pub fn report(&mut self, mut diagnostic: Diagnostic) {
        if self.stopped {
            return;
        }
        match (diagnostic.severity, self.policy) {
            (Severity::Warning, WarningPolicy::Ignore) => {}
            (Severity::Warning, WarningPolicy::Report) => {
                self.warnings += 1;
                if self.warnings <= MAX_WARNINGS {
                    self.list.push(diagnostic);
                } else if self.warnings == MAX_WARNINGS + 1 {
                    self.list
                        .push(Diagnostic::warning(Loc::NONE, "too many warnings; the rest are not shown"));
                }
            }
            _ => {
                diagnostic.severity = Severity::Error;
                self.errors += 1;
                self.stopped = self.errors > MAX_ERRORS;
                if self.stopped {
                    diagnostic = Diagnostic::error(Loc::NONE, "too many errors; stopping here");
                }
                self.list.push(diagnostic);
            }
        }
    }

    pub fn error(&mut self, loc: Loc, message: impl Into<String>) {
        self.report(Diagnostic::error(loc, message));
    }

    pub fn warning(&mut self, loc: Loc, message: impl Into<String>) {
        self.report(Diagnostic::warning(loc, message));
    }

    /// Reports an error after which any other would only mislead, such as a missing header.
    pub fn fatal(&mut self, diagnostic: Diagnostic) {
        self.report(diagnostic);
        self.stopped = true;
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    pub fn error_count(&self) -> usize {
        self.errors
    }

    /// Whether a fatal error or [`MAX_ERRORS`] has been reached. Later reports are dropped.
    #[inline]
    pub fn is_stopped(&self) -> bool {
        self.stopped
    }

    pub fn iter(&self) -> impl Iterator<Item = &Diagnostic> {
        self.list.iter()
    }

    pub fn resolve(&self, sources: &SourceMap) -> Vec<Report> {
        self.iter().map(|diagnostic| sources.resolve(diagnostic)).collect()
    }
}
