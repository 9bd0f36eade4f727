//! Standard output and standard error.

use std::io::{self, IsTerminal, Write};

use serde_json::{Value, json};
use spiracl::{Report, Span};

/// How diagnostics are written.
#[derive(Clone, Copy, Default)]
pub struct Style {
    pub json: bool,
    /// `None` leaves it to the terminal.
    pub color: Option<bool>,
}

impl Style {
    /// Writes `reports` to standard error.
    pub fn show(self, reports: &[Report]) {
        if reports.is_empty() {
            return;
        }
        let color = self.color.unwrap_or_else(wants_color);
        let render = |report| if self.json { format!("{}\n", to_json(report)) } else { report.render(color) };
        complain(&reports.iter().map(render).collect::<String>());
    }
}

fn wants_color() -> bool {
    let declined = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    !declined && io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

fn to_json(report: &Report) -> Value {
    let located = |message: &str, span: &Option<Span>| {
        let span = span.as_ref();
        json!({
            "message": message,
            "file": span.map(|span| &span.file),
            "line": span.map(|span| span.line),
            "column": span.map(|span| span.column),
            "length": span.map(|span| span.highlight.len()),
        })
    };
    let mut object = located(&report.message, &report.span);
    object["severity"] = report.severity.to_string().into();
    object["notes"] = report.notes.iter().map(|note| located(&note.message, &note.span)).collect();
    object["help"] = report.help.clone().into();
    object["rendered"] = report.render(false).into();
    object
}

/// Writes to standard error. If that fails, there is nobody left to tell.
pub fn complain(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Writes to standard output. A reader that has had enough, as `head` does, is no error.
pub fn print(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}
