//! The token stream.
//!
//! Tokens come from a stack of those that macros have produced and, when it is empty, from the innermost open
//! file. Most need no attention, and two tight loops copy runs of them into a small buffer for the parser. The
//! rest (directives, macro names, ends of files) go through [`Preprocessor::next_raw`] and the macro expander.

use crate::directives::Conditional;
use crate::files::Files;
use crate::macros::{Expander, Macros};
use crate::{Includes, Interner, Symbol, Token, TokenKind};
use spiracl_options::Options;
use spiracl_source::{Diagnostic, Diagnostics, Loc, SourceMap};

/// Tokens prepared at a time: enough to amortise the call, and few enough to stay in the cache.
const BATCH: usize = 256;

pub(crate) const EOF: Token = Token::new(TokenKind::Eof, Symbol::EMPTY, Loc::NONE);

/// What a program can ask about the front end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    /// `__has_builtin`
    Builtin,
    /// `__has_attribute`. The name comes without any surrounding double underscores.
    Attribute,
}

/// Preprocesses one source file: call [`start`](Self::start), then [`next_token`](Self::next_token) or
/// [`print`](Self::print).
pub struct Preprocessor<'a> {
    pub sources: &'a mut SourceMap,
    pub interner: &'a mut Interner,
    pub diagnostics: &'a mut Diagnostics,
    pub(crate) options: &'a Options,
    pub(crate) includes: &'a dyn Includes,
    pub(crate) has: &'a dyn Fn(Query, &str) -> bool,
    pub(crate) files: Files,
    pub(crate) conditionals: Vec<Conditional>,
    pub(crate) macros: Macros,
    pub(crate) expander: Expander,
    /// Tokens to be read before the file's, the next one last. An `Eof` here fences off what is below it.
    pub(crate) pending: Vec<Token>,
    /// Spare room for the tokens of a directive.
    pub(crate) line: Vec<Token>,
    /// For `-E`: unknown pragmas and stray characters are passed on.
    pub(crate) verbatim: bool,
    ready: Vec<Token>,
    cursor: usize,
}

impl<'a> Preprocessor<'a> {
    pub fn new(
        options: &'a Options,
        sources: &'a mut SourceMap,
        interner: &'a mut Interner,
        diagnostics: &'a mut Diagnostics,
        includes: &'a dyn Includes,
        has: &'a dyn Fn(Query, &str) -> bool,
    ) -> Self {
        Self {
            sources,
            interner,
            diagnostics,
            options,
            includes,
            has,
            files: Files::default(),
            conditionals: Vec::new(),
            macros: Macros::default(),
            expander: Expander::default(),
            pending: Vec::new(),
            line: Vec::new(),
            verbatim: false,
            ready: Vec::with_capacity(BATCH),
            cursor: 0,
        }
    }

    /// Applies `-D`, `-U` and `-include`, and opens the source. Quoted includes are sought beside `name`.
    pub fn start(&mut self, name: &str, text: Vec<u8>) {
        self.apply_macro_options();
        self.open_main_file(name, text);
    }

    /// The next token for the parser. At the end, and once diagnostics have stopped, that is always `Eof`.
    #[inline]
    pub fn next_token(&mut self) -> Token {
        loop {
            if let Some(&token) = self.ready.get(self.cursor) {
                self.cursor += 1;
                return token;
            }
            self.refill();
        }
    }

    /// Replaces `batch` with the next few tokens, at least one. It is for a parser that keeps its own cursor, and
    /// is not to be mixed with [`next_token`](Self::next_token).
    pub fn next_batch(&mut self, batch: &mut Vec<Token>) {
        self.refill();
        std::mem::swap(&mut self.ready, batch);
    }

    #[inline(never)]
    fn refill(&mut self) {
        self.ready.clear();
        self.cursor = 0;
        while self.ready.len() < BATCH {
            if self.diagnostics.is_stopped() {
                return self.ready.push(EOF);
            }
            let name = if self.pending.is_empty() { self.copy_from_file() } else { self.copy_from_pending() };
            let mut token = match name {
                Some(name) => name,
                // The parser catches up before a directive runs, so that messages come in the order of the text.
                None if !self.ready.is_empty() => return,
                None => self.next_raw(),
            };
            if token.kind == TokenKind::Identifier && self.expand(&mut token) {
                continue;
            }
            match token.kind {
                TokenKind::Invalid if !self.verbatim || self.opens_comment(token) => {
                    self.report_invalid(token)
                }
                TokenKind::Eof => return self.ready.push(token),
                _ => self.ready.push(token),
            }
        }
    }

    /// Copies tokens up to a name that may be a macro's, which it returns, or up to anything else of note,
    /// which it leaves unread.
    fn copy_from_file(&mut self) -> Option<Token> {
        let (ready, macros, interner) = (&mut self.ready, &self.macros, &mut *self.interner);
        self.files.with_lexer(|lexer| {
            while ready.len() < BATCH {
                let token = lexer.next::<false>(interner);
                match token.kind {
                    TokenKind::Identifier if macros.may_define(token.symbol) => return Some(token),
                    TokenKind::Hash | TokenKind::Eof | TokenKind::Invalid => {
                        lexer.unread(token);
                        break;
                    }
                    _ => ready.push(token),
                }
            }
            None
        })
    }

    /// As [`Self::copy_from_file`], into which it runs on.
    fn copy_from_pending(&mut self) -> Option<Token> {
        while let Some(token) = self.pending.pop() {
            match token.kind {
                TokenKind::Identifier if self.macros.may_define(token.symbol) => return Some(token),
                TokenKind::MacroEnd => self.macros.end_expansion(token),
                TokenKind::Invalid => return Some(token),
                _ => self.ready.push(token),
            }
        }
        self.copy_from_file()
    }

    /// The next token, with directives carried out but no macro expanded. An `Eof` stays to be read again.
    #[inline]
    pub(crate) fn next_raw(&mut self) -> Token {
        loop {
            match self.peek_pending() {
                Some(&mut token) => {
                    if token.kind != TokenKind::Eof {
                        self.pending.pop();
                    }
                    return token;
                }
                None => {
                    if let Some(token) = self.step_in_file() {
                        return token;
                    }
                }
            }
        }
    }

    /// Reads a token, or else carries out a directive or leaves a header.
    fn step_in_file(&mut self) -> Option<Token> {
        if self.diagnostics.is_stopped() {
            return Some(EOF);
        }
        let token = self.files.with_lexer(|lexer| lexer.next::<false>(self.interner));
        match token.kind {
            TokenKind::Hash if token.has(Token::LINE_START) => self.directive(token.loc),
            TokenKind::Eof if self.leave_file() => {}
            _ => return Some(token),
        }
        None
    }

    /// The next pending token. Expansions that have no tokens left end here.
    #[inline]
    pub(crate) fn peek_pending(&mut self) -> Option<&mut Token> {
        while let Some(end) = self.pending.pop_if(|token| token.kind == TokenKind::MacroEnd) {
            self.macros.end_expansion(end);
        }
        self.pending.last_mut()
    }

    /// The next token that is not a macro to be expanded.
    #[inline]
    pub(crate) fn next_expanded(&mut self) -> Token {
        loop {
            let mut token = self.next_raw();
            if token.kind != TokenKind::Identifier || !self.macros.may_define(token.symbol) {
                return token;
            }
            if self.diagnostics.is_stopped() {
                return EOF;
            }
            if !self.expand(&mut token) {
                return token;
            }
        }
    }

    /// Runs `read` on a stream that holds only `tokens`, and then an `Eof` at `end`.
    pub(crate) fn reading<T>(&mut self, tokens: &[Token], end: Loc, read: impl FnOnce(&mut Self) -> T) -> T {
        self.pending.push(Token { loc: end, ..EOF });
        self.pending.extend(tokens.iter().rev());
        let result = read(self);
        self.drop_fence();
        result
    }

    /// Discards pending tokens up to and including the nearest `Eof`.
    pub(crate) fn drop_fence(&mut self) {
        while self.next_raw().kind != TokenKind::Eof {}
        self.pending.pop();
    }

    /// `tokens` with their macros expanded.
    pub(crate) fn expanded(&mut self, tokens: &[Token]) -> Vec<Token> {
        self.reading(tokens, Loc::NONE, |this| {
            std::iter::repeat_with(|| this.next_expanded())
                .take_while(|token| token.kind != TokenKind::Eof)
                .collect()
        })
    }

    pub(crate) fn spelling(&self, token: Token) -> &str {
        token.spelling(self.interner)
    }

    /// The tokens as they were written, with one space for any white space between them.
    pub(crate) fn joined(&self, tokens: &[Token]) -> String {
        let mut text = String::new();
        for &token in tokens {
            if token.has(Token::SPACE) && !text.is_empty() {
                text.push(' ');
            }
            text.push_str(self.spelling(token));
        }
        text
    }

    pub(crate) fn opens_comment(&self, token: Token) -> bool {
        token.kind == TokenKind::Invalid && self.spelling(token) == "/*"
    }

    #[cold]
    pub(crate) fn report_invalid(&mut self, token: Token) {
        let spelling = self.spelling(token);
        let error = |message: String| Diagnostic::error(token.loc, message);
        let diagnostic = match spelling.trim_start_matches('L').chars().next().unwrap_or_default() {
            '/' => return self.diagnostics.fatal(error("unterminated /* comment".into())),
            quote @ ('"' | '\'') => error(format!("missing terminating {quote} character")),
            '\\' if spelling.len() > 1 => {
                error("source is not valid UTF-8".into()).with_help("save the file as UTF-8")
            }
            // Text copied from a web page is full of these, and clang takes them as spaces too.
            space if space.is_whitespace() => {
                Diagnostic::warning(token.loc, format!("treating U+{:04X} as a space", space as u32))
            }
            stray if stray.is_ascii_graphic() => error(format!("unexpected character '{stray}'")),
            stray => error(format!("unexpected character U+{:04X}", stray as u32)),
        };
        self.diagnostics.report(diagnostic);
    }
}
