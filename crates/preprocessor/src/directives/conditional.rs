//! `#if` and its relatives. A group that is not taken is skipped up to the directive that ends it, which is then
//! carried out like any other.

use super::{Line, Result, skip::skip_group};
use crate::{Preprocessor, Symbol, TokenKind, kw};
use spiracl_source::{Diagnostic, Loc};

pub(crate) struct Conditional {
    loc: Loc,
    /// One of its groups has been taken.
    taken: bool,
    seen_else: bool,
    /// The macro that it tests, for as long as it may be an include guard.
    guard: Option<Symbol>,
}

impl Preprocessor<'_> {
    pub(super) fn open_conditional(&mut self, line: Line) {
        let guard = if self.files.is_first_token(line.start) { guard(line) } else { None };
        let taken = self.take_group(line);
        self.conditionals.push(Conditional { loc: line.name.loc, taken, seen_else: false, guard });
    }

    pub(super) fn continue_conditional(&mut self, line: Line) -> Result {
        let mut conditional = self.pop_conditional(line)?;
        if conditional.seen_else {
            self.diagnostics.error(line.name.loc, format!("#{} after #else", self.spelling(line.name)));
        }
        if line.name.symbol == kw::ELSE {
            self.expect_end(line, line.tokens);
            conditional.seen_else = true;
        }
        if conditional.taken {
            self.files.with_lexer(skip_group);
        } else {
            conditional.taken = self.take_group(line);
        }
        self.conditionals.push(Conditional { guard: None, ..conditional });
        Ok(())
    }

    pub(super) fn close_conditional(&mut self, line: Line) -> Result {
        let conditional = self.pop_conditional(line)?;
        self.expect_end(line, line.tokens);
        if let Some(guard) = conditional.guard
            && self.files.with_lexer(|lexer| lexer.skip_blanks::<false>()) == 0
        {
            self.files.set_guard(guard);
        }
        Ok(())
    }

    /// Reports those that the current file has left open.
    pub(crate) fn close_conditionals(&mut self) {
        for conditional in self.conditionals.drain(self.files.outer_conditionals()..) {
            self.diagnostics.error(conditional.loc, "unterminated conditional directive: #endif is missing");
        }
    }

    fn pop_conditional(&mut self, line: Line) -> Result<Conditional> {
        let in_this_file = self.conditionals.len() > self.files.outer_conditionals();
        (self.conditionals.pop_if(|_| in_this_file)).ok_or_else(|| {
            Diagnostic::error(line.name.loc, format!("#{} without #if", self.spelling(line.name)))
        })
    }

    /// Returns whether the directive's condition holds, and skips its group if not.
    fn take_group(&mut self, line: Line) -> bool {
        let holds = match line.name.symbol {
            kw::IF | kw::ELIF => self.evaluate(line),
            kw::IFDEF | kw::ELIFDEF => self.sole_macro_name(line).map(|name| self.is_defined(name)),
            kw::IFNDEF | kw::ELIFNDEF => self.sole_macro_name(line).map(|name| !self.is_defined(name)),
            _ => Ok(true),
        };
        let holds = holds.map_err(|error| self.diagnostics.report(error)).unwrap_or(false);
        if !holds {
            self.files.with_lexer(skip_group);
        }
        holds
    }
}

/// The name in `#ifndef NAME`, `#if !defined NAME` or `#if !defined(NAME)`.
fn guard(line: Line) -> Option<Symbol> {
    let name = match (line.name.symbol, line.tokens) {
        (kw::IFNDEF, [name]) => name,
        (kw::IF, [not, defined, operand @ ..]) if not.kind == TokenKind::Bang && defined.is(kw::DEFINED) => {
            match operand {
                [name] => name,
                [open, name, _] if open.kind == TokenKind::LParen => name,
                _ => return None,
            }
        }
        _ => return None,
    };
    (name.kind == TokenKind::Identifier).then_some(name.symbol)
}
