//! `-E`: the token stream as text that compiles to the same tokens, on the same lines of the same files.

use crate::lexer::first_token;
use crate::macros::quoted;
use crate::{Preprocessor, Token, TokenKind};
use spiracl_source::{Loc, SourceMap};

/// A longer gap is bridged by a line marker.
const MAX_BLANK_LINES: u32 = 8;

#[derive(Default)]
struct Page {
    text: String,
    /// Where a compiler that read the text so far would believe itself to be.
    file: Option<String>,
    line: u32,
}

impl Page {
    fn end_line(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
            self.line = self.line.wrapping_add(1);
        }
    }

    /// Starts a new line that stands for the one with `loc`, and returns the column of `loc`.
    fn move_to(&mut self, loc: Loc, sources: &SourceMap) -> u32 {
        self.end_line();
        let Some(to) = sources.position(loc) else { return 1 };
        match to.line.checked_sub(self.line) {
            Some(gap @ ..=MAX_BLANK_LINES) if self.file.as_deref() == Some(to.file) => {
                self.text.extend((0..gap).map(|_| '\n'));
            }
            _ => {
                self.text += &format!("# {} {}\n", to.line, quoted(to.file));
                self.file = Some(to.file.to_owned());
            }
        }
        self.line = to.line;
        to.column
    }
}

impl Preprocessor<'_> {
    /// Preprocesses the whole source to text. Call it in place of [`next_token`](Self::next_token).
    pub fn print(&mut self) -> String {
        self.verbatim = true;
        let mut page = Page::default();
        let mut previous: Option<Token> = None;
        loop {
            let token = self.next_token();
            match (token.kind, previous) {
                (TokenKind::Eof, _) => break,
                (TokenKind::PragmaEnd, _) => {
                    previous = None;
                    continue;
                }
                (TokenKind::Pragma, _) => _ = page.move_to(token.loc, self.sources),
                (_, Some(previous)) if !token.has(Token::LINE_START) => {
                    if token.has(Token::SPACE) || self.would_merge(previous, token) {
                        page.text.push(' ');
                    }
                }
                _ => {
                    let column = page.move_to(token.loc, self.sources);
                    // Only indentation is kept: what follows a `_Pragma` may be very far along its line.
                    page.text.extend((1..column).take_while(|_| previous.is_some()).map(|_| ' '));
                }
            }
            page.text.push_str(self.spelling(token));
            previous = Some(token);
        }
        page.end_line();
        page.text
    }

    /// Whether two tokens would be lexed differently with no space between them.
    fn would_merge(&mut self, left: Token, right: Token) -> bool {
        use TokenKind::*;
        let (first, second) = (self.spelling(left), self.spelling(right));
        let length = first.len();
        let stands_alone = |kind| matches!(kind, LParen | RParen | Comma | Semicolon);
        match (left.kind, right.kind) {
            (Pragma, _) | (Dot, Dot) | (Question, Question) => true,
            (a, b) if stands_alone(a) || stands_alone(b) => false,
            _ => first_token(&[first, second].concat(), self.interner).is_none_or(|(_, end)| end != length),
        }
    }
}
