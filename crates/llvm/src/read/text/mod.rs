//! Reads LLVM's text.
//!
//! Anything at the top of a module may be named before it is defined. So a first pass notes where each thing
//! is, and the second reads them in an order that suits: attribute groups, metadata, variables, functions.
//! A named type is read when it is first used.

mod attributes;
mod constants;
mod function;
mod instruction;
mod lexer;
mod types;

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::{Assembler, MAX_DEPTH, RawMetadata};
use crate::model::{
    Attribute, ConstantId, Function, FunctionId, Global, GlobalId, Module, ReadError, Symbol, TypeId,
};
use lexer::{Kind, Token};

/// The error is boxed to keep the frames of the recursive parts small.
type Parsed<T> = Result<T, Box<ReadError>>;
type Name<'a> = Cow<'a, [u8]>;

/// The module in a file of text.
pub fn text(text: &[u8]) -> Result<Module, ReadError> {
    if u32::try_from(text.len()).is_err() {
        return Err(ReadError::new("the file is longer than 4 GiB"));
    }
    let mut parser = Parser {
        text,
        token: lexer::token(text, 0),
        a: Assembler::default(),
        named_types: FxHashMap::default(),
        symbols: FxHashMap::default(),
        groups: FxHashMap::default(),
        nodes: FxHashMap::default(),
        locals: function::Locals::default(),
        depth: 0,
        declared_functions: 0,
        undeclared_intrinsics: Vec::new(),
    };
    parser.module().map_err(|error| *error)?;
    Ok(parser.a.module)
}

/// Something that is read when it is first used.
#[derive(Clone, Copy)]
enum Lazy<T> {
    At(usize),
    Read(T),
}

#[derive(Clone, Copy)]
enum Named {
    Global(GlobalId),
    Function(FunctionId),
    Alias(Lazy<ConstantId>),
}

/// Where the things that are read in order begin.
#[derive(Default)]
struct Outline {
    groups: Vec<usize>,
    nodes: Vec<usize>,
    globals: Vec<usize>,
    functions: Vec<usize>,
}

struct Parser<'a> {
    text: &'a [u8],
    token: Token<'a>,
    a: Assembler<'a>,
    named_types: FxHashMap<Name<'a>, Lazy<TypeId>>,
    symbols: FxHashMap<Name<'a>, Named>,
    groups: FxHashMap<&'a [u8], Vec<Attribute>>,
    /// The position of each numbered node among the raw metadata.
    nodes: FxHashMap<&'a [u8], u32>,
    locals: function::Locals<'a>,
    depth: u32,
    declared_functions: usize,
    /// A call may name an intrinsic that nothing declares. These come after the other functions.
    undeclared_intrinsics: Vec<Function>,
}

#[cold]
fn fail_at<T>(position: usize, message: impl Into<String>) -> Parsed<T> {
    Err(Box::new(ReadError { message: message.into(), position: Some(position as u32) }))
}

impl<'a> Parser<'a> {
    fn advance(&mut self) -> Token<'a> {
        let next = self.peek();
        std::mem::replace(&mut self.token, next)
    }

    fn peek(&self) -> Token<'a> {
        lexer::token(self.text, self.token.end)
    }

    fn seek(&mut self, position: usize) {
        self.token = lexer::token(self.text, position);
    }

    #[cold]
    fn expected<T>(&self, what: &str) -> Parsed<T> {
        let Token { kind, start, end, .. } = self.token;
        let found = match kind {
            Kind::End => "the end of the file".into(),
            Kind::Unclosed => "a string that is not closed".into(),
            _ => format!("'{}'", self.text[start..end.min(start + 40)].escape_ascii()),
        };
        fail_at(start, format!("expected {what}, found {found}"))
    }

    fn at(&self, mark: u8) -> bool {
        self.token.kind == Kind::Mark(mark)
    }

    fn eat(&mut self, mark: u8) -> bool {
        self.at(mark).then(|| self.advance()).is_some()
    }

    fn eat_word(&mut self, word: &str) -> bool {
        (self.token.kind == Kind::Word && self.token.text == word.as_bytes())
            .then(|| self.advance())
            .is_some()
    }

    fn expect(&mut self, mark: u8) -> Parsed<()> {
        if self.eat(mark) { Ok(()) } else { self.expected(&format!("'{}'", char::from(mark))) }
    }

    fn expect_word(&mut self, word: &str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { self.expected(&format!("'{word}'")) }
    }

    fn take(&mut self, kind: Kind, what: &str) -> Parsed<Token<'a>> {
        if self.token.kind == kind { Ok(self.advance()) } else { self.expected(what) }
    }

    /// What `lookup` makes of the next word.
    fn keyword<T>(&mut self, what: &str, lookup: impl FnOnce(&str) -> Option<T>) -> Parsed<T> {
        let Some(found) = lookup(self.token.word()) else { return self.expected(what) };
        self.advance();
        Ok(found)
    }

    fn number<T: std::str::FromStr>(&mut self) -> Parsed<T> {
        self.keyword("a number", |word| word.parse().ok())
    }

    /// Items between commas, up to and past `close`.
    fn list<T>(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() {
                self.expect(b',')?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Skips a token, or all from an opening bracket to its partner.
    fn skip(&mut self) -> Parsed<()> {
        let mut open = 0usize;
        loop {
            match self.token.kind {
                Kind::Mark(b'(' | b'[' | b'{') => open += 1,
                Kind::Mark(b')' | b']' | b'}') => open = open.saturating_sub(1),
                Kind::End | Kind::Unclosed => {
                    return self.expected(if open > 0 { "a closing bracket" } else { "more" });
                }
                _ => {}
            }
            self.advance();
            if open == 0 {
                return Ok(());
            }
        }
    }

    /// Counts `levels` of nesting while `inner` runs.
    fn nested<T>(&mut self, levels: u32, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth + levels > MAX_DEPTH {
            return fail_at(self.token.start, "this is nested too deeply, or is defined by itself");
        }
        self.depth += levels;
        let parsed = inner(self);
        self.depth -= levels;
        parsed
    }

    /// Reads something that is defined elsewhere in the text.
    fn elsewhere<T>(&mut self, position: usize, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let here = self.token;
        self.seek(position);
        let parsed = self.nested(1, read);
        self.token = here;
        parsed
    }

    fn module(&mut self) -> Parsed<()> {
        let outline = self.outline()?;
        for position in outline.groups {
            self.seek(position);
            self.attribute_group()?;
        }
        self.a.metadata.resize_with(outline.nodes.len(), || RawMetadata::Other);
        for (index, position) in outline.nodes.into_iter().enumerate() {
            self.seek(position);
            self.eat_word("distinct");
            self.a.metadata[index] = self.node()?;
        }
        for position in outline.globals {
            self.seek(position);
            self.global()?;
        }
        self.declared_functions = outline.functions.len();
        for position in outline.functions {
            self.seek(position);
            self.function()?;
        }
        self.a.module.functions.append(&mut self.undeclared_intrinsics);
        Ok(())
    }

    fn starts_entity(&self) -> bool {
        match self.token.kind {
            Kind::End => true,
            Kind::Local | Kind::Global | Kind::Metadata | Kind::Other => self.peek().kind == Kind::Mark(b'='),
            _ => match self.token.word() {
                "target" => matches!(self.peek().word(), "triple" | "datalayout"),
                word => matches!(
                    word,
                    "define" | "declare" | "attributes" | "source_filename" | "module" | "uselistorder"
                ),
            },
        }
    }

    fn define_symbol(&mut self, name: Token<'a>, named: Named) -> Parsed<()> {
        match self.symbols.insert(name.bytes(), named) {
            Some(_) => fail_at(name.start, format!("'@{}' is defined twice", name.string())),
            None => Ok(()),
        }
    }

    fn outline(&mut self) -> Parsed<Outline> {
        let mut outline = Outline::default();
        while self.token.kind != Kind::End {
            if !self.starts_entity() {
                return self.expected("a definition or a declaration of LLVM IR");
            }
            let first = self.advance();
            self.eat(b'=');
            let rest = self.token.start;
            match (first.kind, first.word()) {
                (Kind::Local, _)
                    if self.named_types.insert(first.bytes(), Lazy::At(first.start)).is_some() =>
                {
                    return fail_at(first.start, format!("'%{}' is defined twice", first.string()));
                }
                (Kind::Metadata, _) if first.text[0].is_ascii_digit() => {
                    self.nodes.insert(first.text, outline.nodes.len() as u32);
                    outline.nodes.push(rest);
                }
                (Kind::Global, _) => {
                    self.prefix()?;
                    if self.eat_word("alias") {
                        self.define_symbol(first, Named::Alias(Lazy::At(self.token.start)))?;
                    } else {
                        self.define_symbol(first, Named::Global(GlobalId(outline.globals.len() as u32)))?;
                        outline.globals.push(first.start);
                    }
                }
                (_, "define" | "declare") => {
                    while self.token.kind != Kind::Global {
                        self.skip()?;
                    }
                    self.define_symbol(
                        self.token,
                        Named::Function(FunctionId(outline.functions.len() as u32)),
                    )?;
                    outline.functions.push(first.start);
                }
                (_, "attributes") => outline.groups.push(rest),
                (_, "target") => {
                    let is_triple = self.advance().word() == "triple";
                    self.expect(b'=')?;
                    let value = self.take(Kind::String, "a string")?.string();
                    *(if is_triple { &mut self.a.module.triple } else { &mut self.a.module.data_layout }) =
                        value;
                    continue;
                }
                (_, "module") => return fail_at(first.start, "inline assembly is not supported"),
                _ => {}
            }
            while !self.starts_entity() {
                self.skip()?;
            }
        }
        Ok(outline)
    }

    fn global(&mut self) -> Parsed<()> {
        let name = self.advance();
        self.expect(b'=')?;
        let prefix = self.prefix()?;
        let is_constant = self.keyword("'global' or 'constant'", |word| {
            ["global", "constant"].iter().position(|&it| it == word)
        })? == 1;
        let ty = self.ty()?;
        let initializer = if prefix.is_declaration { None } else { Some(self.constant(ty)?) };
        let mut align = 0;
        while !self.starts_entity() {
            if self.eat_word("align") {
                align = self.alignment()?;
            } else if self.token.starts_line && !self.at(b',') {
                return self.expected("a definition or a declaration");
            } else {
                self.skip()?;
            }
        }
        let symbol = Symbol {
            linkage: prefix.linkage,
            position: name.start as u32,
            ..Symbol::external(name.string())
        };
        self.a.module.add_global(Global { symbol, ty, space: prefix.space, is_constant, align, initializer });
        Ok(())
    }

    /// `!{...}`, or a node of debug information, which is skipped.
    fn node(&mut self) -> Parsed<RawMetadata<'a>> {
        if self.token.kind == Kind::Metadata && self.peek().kind == Kind::Mark(b'(') {
            self.advance();
            return self.skip().map(|()| RawMetadata::Other);
        }
        self.expect(b'!')?;
        if self.token.kind == Kind::String {
            return Ok(RawMetadata::String(self.advance().bytes()));
        }
        self.expect(b'{')?;
        let operands = self.nested(4, |this| this.list(b'}', Self::metadata))?;
        Ok(RawMetadata::Node(operands, [None; 2]))
    }

    /// An operand of a node, or an attachment, as a position among the raw metadata.
    fn metadata(&mut self) -> Parsed<Option<u32>> {
        if self.eat_word("null") {
            return Ok(None);
        }
        let item = match self.token.kind {
            Kind::Metadata if self.token.text[0].is_ascii_digit() => {
                let name = self.advance();
                let known = self.nodes.get(name.text).map(|&index| Ok(Some(index)));
                return known
                    .unwrap_or_else(|| fail_at(name.start, format!("'!{}' is not defined", name.string())));
            }
            Kind::Metadata | Kind::Mark(b'!') => self.node()?,
            _ => RawMetadata::Constant(self.typed_constant()?),
        };
        self.a.metadata.push(item);
        Ok(Some(self.a.metadata.len() as u32 - 1))
    }
}
