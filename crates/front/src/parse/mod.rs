//! A recursive-descent parser that checks as it goes: what it reads, it hands at once to the methods in
//! `check`.
//!
//! An error is reported where it is found and then returned as [`Reported`], up to the nearest statement,
//! member or declaration, which skips to its end and goes on. A name whose declaration failed is marked, so
//! that its uses fail silently. Chains of operators, `?:` and `else if` are read in loops; all else that
//! nests is counted.

mod attribute;
mod block;
mod declaration;
mod declarator;
mod expression;
mod function;
mod initializer;
mod jump;
mod literal;
mod pragma;
mod raw;
mod specifier;
mod statement;
mod tag;

pub use attribute::is_attribute;
pub use declarator::Declarator;

use crate::advice::keyword_advice;
use crate::dialect::Dialect;
use crate::library::LibraryInput;
use crate::limits;
use crate::scope::Scopes;
use crate::tree::{FunctionId, StmtId, Tree, VariableId};
use crate::types::{TooMuch, Type, Types};
use block::OpenBlock;
use jump::Jumps;
use pragma::Pragmas;
use spiracl_preprocessor::{Interner, Preprocessor, Symbol, Token, TokenKind};
use spiracl_source::{Diagnostic, Diagnostics, Loc};

/// An error that the diagnostics already hold.
#[derive(Clone, Copy, Debug)]
pub struct Reported;

pub type Result<T = ()> = std::result::Result<T, Reported>;

const EOF: Token = Token::new(TokenKind::Eof, Symbol::EMPTY, Loc::NONE);

pub enum Input<'a, 'p> {
    Program(&'a mut Preprocessor<'p>),
    Library(Box<LibraryInput>),
}

impl Input<'_, '_> {
    pub fn names(&self) -> &Interner {
        match self {
            Input::Program(preprocessor) => preprocessor.interner,
            Input::Library(library) => &library.names,
        }
    }

    pub fn diagnostics(&mut self) -> &mut Diagnostics {
        match self {
            Input::Program(preprocessor) => preprocessor.diagnostics,
            Input::Library(library) => &mut library.diagnostics,
        }
    }
}

/// How many brackets the tokens so far have left open.
#[derive(Clone, Copy, Default)]
struct Open {
    braces: i32,
    parentheses: i32,
}

pub struct Parser<'a, 'p> {
    pub input: Input<'a, 'p>,
    pub token: Token,
    pub next: Token,
    /// The tokens from `cursor` on follow `next`.
    batch: Vec<Token>,
    cursor: usize,
    /// The last token that was consumed.
    previous: Loc,
    open: Open,
    nesting: u32,
    /// How much of `limits::REPEATED_VALUES` is used.
    repeated_values: usize,
    pub dialect: Dialect,
    pub pragmas: Pragmas,
    pub types: Types,
    pub tree: Tree,
    pub scopes: Scopes,
    /// The function whose body is being read.
    pub function: Option<FunctionId>,
    /// The block literals that enclose the token, of which the last is `function`.
    open_blocks: Vec<OpenBlock>,
    jumps: Jumps,
    /// The items and the variables of the open compound statements.
    statements: Vec<StmtId>,
    locals: Vec<VariableId>,
    /// The offsets and values of the open initialisers.
    entries: Vec<u32>,
}

impl<'a, 'p> Parser<'a, 'p> {
    pub fn new(input: Input<'a, 'p>, dialect: Dialect, pointer_bits: u32) -> Self {
        Parser {
            pragmas: Pragmas::new(matches!(input, Input::Library(_))),
            input,
            token: EOF,
            next: EOF,
            batch: Vec::new(),
            cursor: 0,
            previous: Loc::NONE,
            open: Open::default(),
            nesting: 0,
            repeated_values: 0,
            dialect,
            types: Types::new(pointer_bits),
            tree: Tree::default(),
            scopes: Scopes::default(),
            function: None,
            open_blocks: Vec::new(),
            jumps: Jumps::default(),
            statements: Vec::new(),
            locals: Vec::new(),
            entries: Vec::new(),
        }
    }

    /// Takes up the input's tokens from the first.
    fn begin(&mut self) {
        self.next = EOF;
        self.shift();
        self.advance();
    }

    /// Sets aside the tokens that are being read, to `parse` others.
    pub fn with_tokens<T>(&mut self, tokens: Vec<Token>, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (
            self.token,
            self.next,
            std::mem::replace(&mut self.batch, tokens),
            std::mem::take(&mut self.cursor),
        );
        self.begin();
        let result = parse(self);
        (self.token, self.next, self.batch, self.cursor) = outer;
        result
    }

    pub fn translation_unit(&mut self) {
        self.begin();
        while !self.at(TokenKind::Eof) {
            let open = self.open;
            if self.declaration().is_err() {
                self.recover(open);
                if self.eat(TokenKind::RBrace) {
                    self.open = open;
                }
            }
        }
    }

    pub fn in_library(&self) -> bool {
        matches!(self.input, Input::Library(_))
    }

    /// Consumes the token, and gives it.
    #[inline(always)]
    pub fn advance(&mut self) -> Token {
        let token = self.shift();
        match token.kind {
            TokenKind::LBrace => self.open.braces += 1,
            TokenKind::RBrace => self.open.braces -= 1,
            TokenKind::LParen => self.open.parentheses += 1,
            TokenKind::RParen => self.open.parentheses -= 1,
            _ => {}
        }
        self.previous = token.loc;
        if self.at(TokenKind::Pragma) {
            self.standalone_pragmas();
        }
        token
    }

    #[inline(always)]
    fn shift(&mut self) -> Token {
        if self.cursor >= self.batch.len() {
            self.refill();
        }
        let token = self.token;
        self.token = self.next;
        self.next = self.batch[self.cursor];
        self.cursor += 1;
        token
    }

    #[cold]
    fn refill(&mut self) {
        self.cursor = 0;
        match &mut self.input {
            Input::Program(preprocessor) => preprocessor.next_batch(&mut self.batch),
            Input::Library(_) => {
                self.batch.clear();
                self.batch.push(EOF);
            }
        }
    }

    #[inline]
    pub fn at(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    #[inline]
    pub fn eat(&mut self, kind: TokenKind) -> bool {
        self.at(kind) && {
            self.advance();
            true
        }
    }

    fn eat_word(&mut self, word: Symbol) -> bool {
        self.token.is(word) && self.eat(TokenKind::Identifier)
    }

    #[inline]
    pub fn expect(&mut self, kind: TokenKind) -> Result {
        if self.eat(kind) { Ok(()) } else { Err(self.missing(kind)) }
    }

    #[cold]
    fn missing(&mut self, kind: TokenKind) -> Reported {
        if kind == TokenKind::Semicolon && !self.at(TokenKind::Eof) {
            let found = self.found();
            return self.error(self.previous, format!("expected ';' after this, before {found}"));
        }
        self.unexpected(&format!("'{}'", kind.text()))
    }

    fn found(&self) -> String {
        match self.token.kind {
            TokenKind::Eof | TokenKind::PragmaEnd => format!("the {}", self.token.kind.text()),
            _ => format!("'{:.40}'", self.token.spelling(self.input.names())),
        }
    }

    #[cold]
    pub fn unexpected(&mut self, wanted: &str) -> Reported {
        let message = format!("expected {wanted} before {}", self.found());
        if self.at(TokenKind::Eof) {
            // Everything else that is open would report the same.
            self.input.diagnostics().fatal(Diagnostic::error(self.previous, message));
            return Reported;
        }
        let help = keyword_advice(self.token.symbol, self.input.names());
        self.report(Diagnostic { help, ..Diagnostic::error(self.token.loc, message) })
    }

    /// Whether the token is an identifier and no keyword.
    #[inline]
    fn at_name(&self) -> bool {
        self.is_name(self.token)
    }

    #[inline]
    fn is_name(&self, token: Token) -> bool {
        token.kind == TokenKind::Identifier && !self.is_keyword(token.symbol)
    }

    pub fn name(&mut self) -> Result<Token> {
        if self.at_name() { Ok(self.advance()) } else { Err(self.unexpected("a name")) }
    }

    /// Skips the rest of the statement or declaration that began when `open` was current.
    #[cold]
    fn recover(&mut self, open: Open) {
        loop {
            let level = self.open.braces - open.braces;
            match self.token.kind {
                TokenKind::Eof => break,
                TokenKind::RBrace if level <= 0 => break,
                TokenKind::Semicolon if level <= 0 => {
                    self.advance();
                    break;
                }
                TokenKind::RBrace if level == 1 => {
                    self.advance();
                    let declares = self.at_name() && matches!(self.next.kind, TokenKind::Semicolon);
                    if declares {
                        self.poison(self.token.symbol);
                    } else if !matches!(
                        self.token.kind,
                        TokenKind::Comma | TokenKind::RParen | TokenKind::Semicolon
                    ) {
                        break;
                    }
                }
                _ => drop(self.advance()),
            }
        }
        self.open.parentheses = open.parentheses;
    }

    /// Skips from an opening bracket to just past its partner.
    fn skip_group(&mut self) {
        let level = |open: Open| open.braces + open.parentheses;
        let outside = level(self.open);
        while self.advance().kind != TokenKind::Eof && level(self.open) > outside {}
    }

    /// Runs `parse` one level deeper.
    #[inline]
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.nested_by(1, parse)
    }

    /// Runs `parse` on a part of a type or a compound literal, which takes several times the stack that other
    /// levels do.
    fn nested_heavily<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.nested_by(limits::NESTING / limits::TYPE_DEPTH, parse)
    }

    #[inline]
    fn nested_by<T>(&mut self, levels: u32, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.nesting + levels > limits::NESTING {
            return Err(self.too_deep());
        }
        self.nesting += levels;
        let result = parse(self);
        self.nesting -= levels;
        result
    }

    #[cold]
    fn too_deep(&mut self) -> Reported {
        let diagnostic = limits::too_deep(self.token.loc);
        self.input.diagnostics().fatal(diagnostic);
        Reported
    }

    #[cold]
    pub fn report(&mut self, diagnostic: Diagnostic) -> Reported {
        self.input.diagnostics().report(diagnostic);
        Reported
    }

    #[cold]
    pub fn error(&mut self, loc: Loc, message: impl Into<String>) -> Reported {
        self.report(Diagnostic::error(loc, message))
    }

    #[cold]
    pub fn fail<T>(&mut self, loc: Loc, message: impl Into<String>) -> Result<T> {
        Err(self.error(loc, message))
    }

    #[cold]
    pub fn warn(&mut self, loc: Loc, message: impl Into<String>) {
        self.report(Diagnostic::warning(loc, message));
    }

    /// Reports at `loc` the limit that making a type ran into.
    #[inline]
    pub fn within_limits<T>(&mut self, made: std::result::Result<T, TooMuch>, loc: Loc) -> Result<T> {
        made.map_err(|limit| self.error(loc, limit))
    }

    pub fn pointer_to(&mut self, pointee: Type, loc: Loc) -> Result<Type> {
        let made = self.types.pointer(pointee);
        self.within_limits(made, loc)
    }

    pub fn array_of(&mut self, element: Type, length: Option<u64>, loc: Loc) -> Result<Type> {
        let made = self.types.array(element, length);
        self.within_limits(made, loc)
    }

    pub fn spell(&self, name: Symbol) -> &str {
        self.input.names().resolve(name)
    }

    /// A type for a message, without its own qualifiers.
    pub fn show(&self, ty: Type) -> String {
        self.types.show(ty.unqualified(), self.input.names())
    }
}
