//! Directives. Each is lexed to the end of its line and then carried out; an error abandons the line.

mod conditional;
mod expression;
mod pragma;
mod skip;

pub(crate) use conditional::Conditional;

use crate::files::HeaderName;
use crate::lexer::{Lexer, line_end};
use crate::literal::unquote;
use crate::{Preprocessor, Symbol, Token, TokenKind, kw, parse_string};
use spiracl_source::{Diagnostic, Loc};

pub(crate) type Result<T = ()> = std::result::Result<T, Diagnostic>;

/// A directive's line.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    /// The location of the `#`.
    pub start: Loc,
    pub name: Token,
    /// What follows the name.
    pub tokens: &'a [Token],
    pub end: Loc,
}

impl Preprocessor<'_> {
    /// Carries out the directive whose `#`, at `start`, has just been read.
    pub(crate) fn directive(&mut self, start: Loc) {
        let mut tokens = std::mem::take(&mut self.line);
        let (name, end) = self.files.with_lexer(|lexer| {
            let name = lexer.next::<true>(self.interner);
            // What follows these is not made of C's tokens, and goes on as one string.
            let text = match name.symbol {
                kw::INCLUDE | kw::INCLUDE_NEXT => header_name_length(lexer),
                kw::ERROR | kw::WARNING => {
                    lexer.skip_blanks::<true>();
                    Some(line_end(lexer.text, lexer.at) - lexer.at)
                }
                _ => None,
            };
            if let Some(length) = text {
                let text = String::from_utf8_lossy(&lexer.text[lexer.at..][..length]);
                tokens.push(Token::new(TokenKind::String, self.interner.intern(&text), lexer.loc()));
                // A comment that opens in a message may run on over the following lines.
                lexer.at += if matches!(name.symbol, kw::ERROR | kw::WARNING) { 0 } else { length };
            }
            lexer.rest_of_line(self.interner, &mut tokens);
            (name, lexer.loc())
        });
        let last = tokens.last().copied().unwrap_or(name);
        if self.opens_comment(last) {
            self.report_invalid(last);
        } else if let Err(error) = self.run(Line { start, name, tokens: &tokens, end }) {
            self.diagnostics.report(error);
        }
        tokens.clear();
        self.line = tokens;
    }

    fn run(&mut self, line: Line) -> Result {
        match line.name.symbol {
            kw::DEFINE => self.define(line.tokens, line.end, false)?,
            kw::UNDEF => {
                let name = self.sole_macro_name(line)?;
                self.macros.undefine(name);
            }
            kw::IF | kw::IFDEF | kw::IFNDEF => self.open_conditional(line),
            kw::ELIF | kw::ELIFDEF | kw::ELIFNDEF | kw::ELSE => self.continue_conditional(line)?,
            kw::ENDIF => self.close_conditional(line)?,
            kw::INCLUDE | kw::INCLUDE_NEXT => {
                let tokens = self.expanded(line.tokens);
                let (header, rest) =
                    self.header_name(&tokens, line.tokens.first().map_or(line.end, |t| t.loc))?;
                self.expect_end(line, rest);
                self.include(&header, line.name.symbol == kw::INCLUDE_NEXT);
            }
            kw::PRAGMA => self.pragma(line.start, line.tokens)?,
            kw::LINE => {
                let tokens = self.expanded(line.tokens);
                self.set_line(line, &tokens)?;
            }
            kw::ERROR => return Err(Diagnostic::error(line.name.loc, self.message(line))),
            kw::WARNING => return Err(Diagnostic::warning(line.name.loc, self.message(line))),
            kw::IDENT => {}
            _ if line.name.kind == TokenKind::Eof => {}
            // A line marker from another preprocessor: `# 12 "file" flags`.
            _ if line.name.kind == TokenKind::Number => {
                self.set_line(line, &[&[line.name], line.tokens].concat())?
            }
            _ => {
                let message = format!("invalid preprocessing directive '#{}'", self.spelling(line.name));
                return Err(Diagnostic::error(line.name.loc, message));
            }
        }
        Ok(())
    }

    fn message(&self, line: Line) -> String {
        match self.interner.resolve(line.tokens[0].symbol).trim_end() {
            "" => format!("#{}", self.spelling(line.name)),
            text => text.to_owned(),
        }
    }

    /// The header that `tokens` start by naming, and the tokens that are left.
    pub(crate) fn header_name<'t>(&self, tokens: &'t [Token], loc: Loc) -> Result<(HeaderName, &'t [Token])> {
        let (text, length) = match tokens.first().map(|token| token.kind) {
            Some(TokenKind::String) => (self.spelling(tokens[0]).to_owned(), 1),
            Some(TokenKind::Less) => {
                let close = tokens.iter().position(|token| token.kind == TokenKind::Greater);
                let close =
                    close.ok_or_else(|| Diagnostic::error(loc, "expected '>' after the header's name"))?;
                (self.joined(&tokens[..=close]), close + 1)
            }
            _ => return Err(Diagnostic::error(loc, "expected \"FILENAME\" or <FILENAME>")),
        };
        match unquote(&text) {
            "" => Err(Diagnostic::error(loc, "empty file name")),
            name => {
                Ok((HeaderName { name: name.into(), angled: text.starts_with('<'), loc }, &tokens[length..]))
            }
        }
    }

    fn set_line(&mut self, line: Line, tokens: &[Token]) -> Result {
        let number = tokens.first().and_then(|&token| self.spelling(token).parse::<i32>().ok());
        let number = number.ok_or_else(|| {
            let loc = tokens.first().map_or(line.end, |token| token.loc);
            Diagnostic::error(loc, "expected a line number from 0 to 2147483647")
        })?;
        let name = tokens.get(1).map(|&token| self.string_value(token)).transpose()?;
        self.sources.add_line_mark(Loc(line.end.0 + 1), number.unsigned_abs(), name.as_deref());
        Ok(())
    }

    fn string_value(&self, token: Token) -> Result<String> {
        if token.kind != TokenKind::String {
            return Err(Diagnostic::error(token.loc, "expected a string literal"));
        }
        let mut bytes = Vec::new();
        parse_string(self.spelling(token), &mut bytes)
            .map_err(|message| Diagnostic::error(token.loc, message))?;
        Ok(String::from_utf8_lossy(&bytes).into())
    }

    fn sole_macro_name(&mut self, line: Line) -> Result<Symbol> {
        let name = macro_name(line.tokens, line.end)?;
        self.expect_end(line, &line.tokens[1..]);
        Ok(name.symbol)
    }

    fn expect_end(&mut self, line: Line, rest: &[Token]) {
        if let Some(extra) = rest.first() {
            let message = format!("extra tokens at end of #{} directive", self.spelling(line.name));
            self.diagnostics.warning(extra.loc, message);
        }
    }
}

/// The first of `tokens`, which must be a name.
pub(crate) fn macro_name(tokens: &[Token], end: Loc) -> Result<Token> {
    match tokens.first() {
        Some(&name) if name.kind == TokenKind::Identifier => Ok(name),
        Some(other) => Err(Diagnostic::error(other.loc, "macro name must be an identifier")),
        None => Err(Diagnostic::error(end, "macro name missing")),
    }
}

/// Moves to the next token and, if that is `"name"` or `<name>`, returns its length.
fn header_name_length(lexer: &mut Lexer) -> Option<usize> {
    let close = match lexer.skip_blanks::<true>() {
        b'"' => b'"',
        b'<' => b'>',
        _ => return None,
    };
    let rest = &lexer.text[lexer.at + 1..];
    memchr::memchr2(close, b'\n', rest).filter(|&end| rest[end] == close).map(|end| end + 2)
}
