//! Reports as text: `file:line:column: error: message`, which editors parse, above the source line.

use crate::{NoteKind, Report, Severity, Span};
use annotate_snippets::renderer::{AnsiColor, Style};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use std::fmt::{self, Write};

impl Report {
    /// The text of the report, ending in a newline. `colour` adds ANSI escapes.
    pub fn render(&self, colour: bool) -> String {
        let mut out = Writer { text: String::new(), colour };
        let (level, hue) = match self.severity {
            Severity::Error => (Level::ERROR, AnsiColor::BrightRed),
            Severity::Warning => (Level::WARNING, AnsiColor::Yellow),
        };
        out.heading(self.span.as_ref(), &self.severity.to_string(), hue, &self.message);
        out.snippet(self.span.as_ref(), level);
        for note in &self.notes {
            out.heading(note.span.as_ref(), "note", AnsiColor::BrightGreen, &note.message);
            if note.kind != NoteKind::Include {
                out.snippet(note.span.as_ref(), Level::NOTE);
            }
        }
        if let Some(help) = &self.help {
            out.heading(None, "help", AnsiColor::BrightCyan, help);
        }
        out.text
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.render(false).trim_end())
    }
}

struct Writer {
    text: String,
    colour: bool,
}

impl Writer {
    fn heading(&mut self, span: Option<&Span>, label: &str, hue: AnsiColor, message: &str) {
        let (bold, hue) =
            if self.colour { (Style::new().bold(), hue.on_default().bold()) } else { Default::default() };
        let place = match span {
            None => String::new(),
            Some(at) if at.column == 0 => format!("{}: ", at.file),
            Some(at) => format!("{}:{}:{}: ", at.file, at.line, at.column),
        };
        // Writing to a string cannot fail.
        let _ = writeln!(self.text, "{bold}{place}{bold:#}{hue}{label}:{hue:#} {bold}{message}{bold:#}");
    }

    fn snippet(&mut self, span: Option<&Span>, level: Level) {
        let Some(span) = span.filter(|span| !span.text.is_empty()) else { return };
        let snippet = Snippet::source(&span.text)
            .line_start(span.line as usize)
            .annotation(AnnotationKind::Primary.span(span.highlight.clone()));
        let renderer = if self.colour { Renderer::styled() } else { Renderer::plain() };
        let rendered = renderer.render(&[Group::with_level(level).element(snippet)]);
        // The first line is an empty gutter, meant to set the source off from a title.
        for line in rendered.lines().skip(1) {
            self.text.push_str(line);
            self.text.push('\n');
        }
    }
}
