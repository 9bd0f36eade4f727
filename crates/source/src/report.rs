//! Diagnostics as plain data, which outlives the [`SourceMap`].

use crate::{Diagnostic, Loc, Severity, SourceMap};
use std::ops::Range;

/// A longer macro or include trail loses its middle.
const MAX_TRAIL: usize = 8;
/// Bytes of a line that are kept on each side of the place in question.
const MAX_CONTEXT: usize = 200;

/// A diagnostic with its places looked up. `Display` renders it without colour.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    pub severity: Severity,
    pub message: String,
    pub span: Option<Span>,
    /// The macro trail from the outside in, the include trail from the inside out, then any remarks.
    pub notes: Vec<Note>,
    pub help: Option<String>,
}

/// A token in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub file: String,
    /// Counts from 1. In a binary file, it and the column are 0.
    pub line: u32,
    /// Counts bytes from 1.
    pub column: u32,
    /// The source line; of a very long one, the part around the token.
    pub text: String,
    /// The token's bytes within `text`.
    pub highlight: Range<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub kind: NoteKind,
    pub message: String,
    pub span: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoteKind {
    /// The place in a macro's body from which the token came.
    Expansion,
    /// The `#include` through which the file was reached.
    Include,
    Remark,
}

impl SourceMap {
    pub fn resolve(&self, diagnostic: &Diagnostic) -> Report {
        let loc = diagnostic.loc;
        let mut notes = Vec::new();

        let mut expansions: Vec<Loc> =
            std::iter::successors(Some(loc), |&loc| Some(self.expansion(loc)?.used_at))
                .filter(|loc| loc.is_expansion())
                .collect();
        expansions.reverse();
        push_trail(&mut notes, &expansions, NoteKind::Expansion, |loc| {
            let expansion = self.expansion(loc)?;
            let name = self.span(expansion.definition)?;
            let spelling = Loc(expansion.definition.0 + (loc.0 - expansion.start));
            Some((format!("expanded from macro '{}'", &name.text[name.highlight]), spelling))
        });

        let includer =
            |loc: &Loc| Some(self.inclusion(self.outermost(*loc))?.included_at).filter(|at| !at.is_none());
        let includes: Vec<Loc> = std::iter::successors(includer(&loc), includer).collect();
        push_trail(&mut notes, &includes, NoteKind::Include, |loc| Some(("included from here".into(), loc)));

        notes.extend(diagnostic.notes.iter().map(|(loc, text)| (NoteKind::Remark, text.clone(), *loc)));
        Report {
            severity: diagnostic.severity,
            message: diagnostic.message.clone(),
            span: self.span(loc),
            notes: notes
                .into_iter()
                .map(|(kind, message, at)| Note { kind, message, span: self.span(at) })
                .collect(),
            help: diagnostic.help.clone(),
        }
    }

    fn span(&self, loc: Loc) -> Option<Span> {
        let loc = self.outermost(loc);
        let position = self.position(loc)?;
        let inclusion = self.inclusion(loc)?;
        let (line, column) = inclusion.file.line_and_column(loc.0 - inclusion.start);
        let (before, after) = if line == 0 {
            Default::default()
        } else {
            inclusion.file.line(line).split_at(column as usize - 1)
        };
        let before = String::from_utf8_lossy(&before[before.len().saturating_sub(MAX_CONTEXT)..]);
        let after = String::from_utf8_lossy(&after[..after.len().min(MAX_CONTEXT)]);
        Some(Span {
            file: position.file.to_owned(),
            line: position.line,
            column: position.column,
            highlight: before.len()..before.len() + word_length(&after),
            text: [before, after].concat(),
        })
    }
}

fn push_trail(
    notes: &mut Vec<(NoteKind, String, Loc)>,
    trail: &[Loc],
    kind: NoteKind,
    describe: impl Fn(Loc) -> Option<(String, Loc)>,
) {
    let omitted = MAX_TRAIL / 2..trail.len().saturating_sub(MAX_TRAIL / 2);
    for (index, &loc) in trail.iter().enumerate() {
        if !omitted.contains(&index) {
            notes.extend(describe(loc).map(|(message, loc)| (kind, message, loc)));
        } else if index == omitted.start {
            notes.push((kind, format!("{} more not shown", omitted.len()), Loc::NONE));
        }
    }
}

/// The length of the word or number that `text` starts with, or else of its first character.
fn word_length(text: &str) -> usize {
    let word = text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
    word.max(text.chars().next().map_or(0, char::len_utf8))
}
