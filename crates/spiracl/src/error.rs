//! A failed compilation.

use std::fmt;

use spiracl_options::OptionError;
use spiracl_source::{Report, Severity};

/// Why a compilation failed. `Display` gives the text that the command prints.
///
/// ```
/// let source = "kernel void k(global int *out) {\n    *out = missing;\n}";
/// let error = spiracl::Compiler::default().compile_str(source).unwrap_err();
/// let place = error.diagnostics[0].span.as_ref().unwrap();
/// assert_eq!((place.line, place.column), (2, 12));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The errors, and the warnings among them, in the order in which they arose.
    pub diagnostics: Vec<Report>,
}

impl Error {
    /// An error that has no place in the source.
    pub fn new(message: impl fmt::Display) -> Self {
        let message = message.to_string();
        let report = Report { severity: Severity::Error, message, span: None, notes: Vec::new(), help: None };
        Self { diagnostics: vec![report] }
    }
}

impl From<OptionError> for Error {
    fn from(error: OptionError) -> Self {
        Self::new(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text: String = self.diagnostics.iter().map(|report| report.render(false)).collect();
        formatter.write_str(text.trim_end())
    }
}

impl std::error::Error for Error {}
