//! Declaration specifiers and type qualifiers.

use super::attribute::Attributes;
use super::{Parser, Reported, Result};
use crate::advice::keyword_advice;
use crate::scope::Entity;
use crate::types::{CONST, Kind, Qualifiers, RESTRICT, Type, VOLATILE, Written};
use spiracl_builtins::{Access, Image, ImageKind, Scalar, Space};
use spiracl_options::{Extension, Standard};
use spiracl_preprocessor::{Symbol, Token, TokenKind, kw};
use spiracl_source::Loc;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StorageClass {
    #[default]
    None,
    Typedef,
    Extern,
    Static,
}

#[derive(Debug)]
pub struct Specifiers {
    pub ty: Type,
    pub storage: StorageClass,
    pub inline: bool,
    pub kernel: bool,
    /// `__auto_type`: `ty` has only the qualifiers.
    pub deduced: bool,
    pub written: Written,
    pub attributes: Attributes,
    /// The word that began the last specifier.
    last: Token,
    pub loc: Loc,
}

impl Specifiers {
    pub fn is_only_a_type(&self) -> bool {
        self.storage == StorageClass::None && !self.inline && !self.kernel && !self.deduced
    }
}

#[derive(Clone, Copy, Default)]
pub struct Qualification {
    qualifiers: Qualifiers,
    space: Option<Space>,
}

/// The words that make up a type.
#[derive(Default)]
struct Words {
    base: Option<Type>,
    /// The base is `char`, `int` or `double`, which other words may modify.
    modifiable: bool,
    signed: Option<bool>,
    short: bool,
    longs: u8,
    atomic: bool,
    pipe: bool,
    access: Option<Access>,
    qualification: Qualification,
}

impl Words {
    fn has_type(&self) -> bool {
        self.base.is_some() || self.signed.is_some() || self.short || self.longs > 0
    }
}

impl Parser<'_, '_> {
    #[inline]
    pub(super) fn is_keyword(&self, word: Symbol) -> bool {
        word.is_keyword() && (word != kw::PIPE || self.dialect.standard >= Standard::Cl2_0)
    }

    /// Whether declaration specifiers begin with `token`.
    #[inline]
    pub(crate) fn begins_type(&mut self, token: Token) -> bool {
        if token.kind != TokenKind::Identifier {
            return false;
        }
        if !self.is_keyword(token.symbol) {
            return match self.lookup(token.symbol) {
                Entity::Typedef(_) => true,
                Entity::Undeclared => token.symbol == kw::TYPEOF,
                _ => false,
            };
        }
        use kw::*;
        #[rustfmt::skip]
        return !matches!(
            token.symbol,
            BREAK | CASE | CONTINUE | DEFAULT | DO | ELSE | FOR | GOTO | IF | RETURN | SWITCH | WHILE | SIZEOF
                | TRUE | FALSE | VEC_STEP | ALIGNOF | __ALIGNOF | __ALIGNOF__ | GENERIC_SELECTION
                | __ASM | __ASM__ | __EXTENSION__ | __FUNC__ | __FUNCTION__ | __PRETTY_FUNCTION__
                | __LABEL__ | STATIC_ASSERT
        );
    }

    pub(super) fn specifiers(&mut self) -> Result<Specifiers> {
        self.specifiers_after(Attributes::default())
    }

    pub(super) fn specifiers_after(&mut self, attributes: Attributes) -> Result<Specifiers> {
        let mut specifiers = Specifiers {
            ty: Type::INT,
            storage: StorageClass::None,
            inline: false,
            kernel: false,
            deduced: false,
            written: Written::Plainly,
            attributes,
            last: self.token,
            loc: self.token.loc,
        };
        let mut words = Words::default();
        self.attributes(&mut specifiers.attributes)?;
        while let word @ Token { kind: TokenKind::Identifier, .. } = self.token
            && self.specifier(&mut specifiers, &mut words)?
        {
            specifiers.last = word;
        }
        if !words.has_type() {
            return Err(self.missing_type());
        }
        specifiers.ty = self.combine_words(&words, specifiers.loc)?;
        if let Some(size) = specifiers.attributes.vector.take() {
            specifiers.ty = self.vector_of(specifiers.ty, size, specifiers.loc)?;
        }
        Ok(specifiers)
    }

    #[cold]
    fn missing_type(&mut self) -> Reported {
        if !self.at_name() {
            return self.unexpected("a type");
        }
        if matches!(self.next.kind, TokenKind::LParen | TokenKind::Eq | TokenKind::Semicolon) {
            let name = self.advance();
            self.poison(name.symbol);
            return self
                .error(name.loc, format!("the declaration of '{}' has no type", self.spell(name.symbol)));
        }
        let name = self.advance();
        while self.eat(TokenKind::Star) {}
        self.undeclared(name, true);
        if self.at_name() {
            self.poison(self.token.symbol);
        }
        Reported
    }

    /// Reports a declarator with no name, which the specifiers may have taken for a keyword.
    #[cold]
    pub(super) fn missing_name(&mut self, &Specifiers { last, .. }: &Specifiers) -> Reported {
        match keyword_advice(last.symbol, self.input.names()) {
            Some(advice) => self.error(last.loc, advice),
            None => self.unexpected("a name"),
        }
    }

    /// For a declaration with no declarator, such as `int local;`. Gives whether it warned.
    pub(super) fn warn_of_keyword_name(&mut self, &Specifiers { last, .. }: &Specifiers) -> bool {
        keyword_advice(last.symbol, self.input.names()).map(|advice| self.warn(last.loc, advice)).is_some()
    }

    /// Reads one specifier, if the token begins one.
    fn specifier(&mut self, specifiers: &mut Specifiers, words: &mut Words) -> Result<bool> {
        let Token { symbol, loc, .. } = self.token;
        if !self.is_keyword(symbol) {
            if words.has_type() {
                return Ok(false);
            }
            match self.lookup(symbol) {
                Entity::Typedef(ty) => {
                    self.advance();
                    (words.base, specifiers.written) = (Some(ty), Written::Typedef(symbol, ty));
                }
                Entity::Undeclared if symbol == kw::TYPEOF => words.base = Some(self.type_of()?),
                _ => return Ok(false),
            }
            return Ok(true);
        }
        if self.qualifier(&mut words.qualification)? {
            return Ok(true);
        }
        let base = match symbol {
            kw::STRUCT | kw::UNION => self.nested_heavily(Self::record_specifier)?,
            kw::ENUM => self.nested_heavily(|parser| parser.enum_specifier(&mut specifiers.written))?,
            kw::__TYPEOF | kw::__TYPEOF__ => self.type_of()?,
            kw::__ATTRIBUTE | kw::__ATTRIBUTE__ => {
                return self.attributes(&mut specifiers.attributes).map(|()| true);
            }
            kw::ALIGNAS => return self.alignas(&mut specifiers.attributes).map(|()| true),
            kw::ATOMIC if self.next.kind == TokenKind::LParen => {
                self.advance();
                words.atomic = true;
                self.parenthesized_type()?
            }
            _ => return self.keyword_specifier(specifiers, words),
        };
        self.set_base(words, base, loc).map(|()| true)
    }

    fn set_base(&mut self, words: &mut Words, base: Type, loc: Loc) -> Result {
        match words.base.replace(base) {
            None => Ok(()),
            Some(first) => {
                let message = format!("a second type follows '{}': is a ';' missing?", self.show(first));
                let advice = keyword_advice(self.token.symbol, self.input.names());
                self.fail(loc, advice.filter(|_| !self.is_name(self.next)).unwrap_or(message))
            }
        }
    }

    fn keyword_specifier(&mut self, specifiers: &mut Specifiers, words: &mut Words) -> Result<bool> {
        let Token { symbol, loc, .. } = self.token;
        match symbol {
            kw::VOID => self.set_base(words, Type::VOID, loc)?,
            kw::BOOL | kw::C99_BOOL => self.set_base(words, Type::BOOL, loc)?,
            kw::HALF | kw::__FP16 | kw::FLOAT16 => self.set_base(words, Type::HALF, loc)?,
            kw::FLOAT => self.set_base(words, Type::FLOAT, loc)?,
            kw::CHAR | kw::INT | kw::DOUBLE => {
                words.modifiable = true;
                let base = match symbol {
                    kw::CHAR => Type::CHAR,
                    kw::INT => Type::INT,
                    _ => self.require(100, Extension::KhrFp64, "'double'", loc).map(|()| Type::DOUBLE)?,
                };
                self.set_base(words, base, loc)?;
            }
            kw::__AUTO_TYPE => {
                specifiers.deduced = true;
                self.set_base(words, Type::INT, loc)?;
            }
            kw::SHORT => words.short = true,
            kw::LONG => words.longs = words.longs.saturating_add(1),
            kw::SIGNED | kw::__SIGNED | kw::__SIGNED__ | kw::UNSIGNED => {
                let signed = symbol != kw::UNSIGNED;
                if words.signed.replace(signed) == Some(!signed) {
                    return self.fail(loc, "a type cannot be both signed and unsigned");
                }
            }
            kw::ATOMIC => words.atomic = true,
            kw::PIPE => {
                self.require(200, Extension::Pipes, "'pipe'", loc)?;
                words.pipe = true;
            }
            kw::READ_ONLY | kw::__READ_ONLY => self.set_access(words, Access::ReadOnly)?,
            kw::WRITE_ONLY | kw::__WRITE_ONLY => self.set_access(words, Access::WriteOnly)?,
            kw::READ_WRITE | kw::__READ_WRITE => self.set_access(words, Access::ReadWrite)?,
            kw::KERNEL | kw::__KERNEL => specifiers.kernel = true,
            kw::INLINE | kw::__INLINE | kw::__INLINE__ => specifiers.inline = true,
            kw::NORETURN | kw::__EXTENSION__ => {}
            kw::TYPEDEF => self.set_storage(specifiers, StorageClass::Typedef)?,
            kw::EXTERN => self.set_storage(specifiers, StorageClass::Extern)?,
            kw::STATIC => self.set_storage(specifiers, StorageClass::Static)?,
            kw::AUTO | kw::REGISTER if self.pragmas.storage_classes => {}
            kw::AUTO | kw::REGISTER | kw::THREAD_LOCAL | kw::COMPLEX | kw::IMAGINARY => {
                self.error(loc, format!("OpenCL C does not have '{}'", self.spell(symbol)));
            }
            _ => return Ok(false),
        }
        self.advance();
        Ok(true)
    }

    /// Fails unless the program has a version and an extension, which `what` needs.
    pub(crate) fn require(&mut self, since: u32, extension: Extension, what: &str, loc: Loc) -> Result {
        self.dialect
            .lack(since, Some(extension))
            .map_or(Ok(()), |lack| self.fail(loc, format!("{what} {lack}")))
    }

    fn set_access(&mut self, words: &mut Words, access: Access) -> Result {
        match words.access.replace(access) {
            Some(first) if first != access => self.fail(self.token.loc, "multiple access qualifiers"),
            _ => Ok(()),
        }
    }

    fn set_storage(&mut self, specifiers: &mut Specifiers, storage: StorageClass) -> Result {
        let Token { symbol, loc, .. } = self.token;
        if storage != StorageClass::Typedef
            && !self.pragmas.storage_classes
            && let Some(lack) = self.dialect.lack(120, None)
        {
            self.error(loc, format!("'{}' {lack}", self.spell(symbol)));
        }
        match std::mem::replace(&mut specifiers.storage, storage) {
            first if first == StorageClass::None || first == storage => Ok(()),
            _ => self.fail(loc, "a declaration can have only one of 'typedef', 'extern' and 'static'"),
        }
    }

    /// Reads one qualifier or address space, if the token is one.
    pub(super) fn qualifier(&mut self, into: &mut Qualification) -> Result<bool> {
        let Token { symbol, loc, kind, .. } = self.token;
        let (qualifiers, space) = match symbol {
            _ if kind != TokenKind::Identifier => return Ok(false),
            kw::CONST | kw::__CONST | kw::__CONST__ => (CONST, None),
            kw::VOLATILE | kw::__VOLATILE | kw::__VOLATILE__ => (VOLATILE, None),
            kw::RESTRICT | kw::__RESTRICT | kw::__RESTRICT__ => (RESTRICT, None),
            kw::PRIVATE | kw::__PRIVATE => (0, Some(Space::Private)),
            kw::GLOBAL | kw::__GLOBAL => (0, Some(Space::Global)),
            kw::LOCAL | kw::__LOCAL => (0, Some(Space::Local)),
            kw::CONSTANT | kw::__CONSTANT => (0, Some(Space::Constant)),
            kw::GENERIC | kw::__GENERIC => {
                self.require(200, Extension::GenericAddressSpace, "the generic address space", loc)?;
                (0, Some(Space::Generic))
            }
            _ => return Ok(false),
        };
        into.qualifiers |= qualifiers;
        into.space = self.one_space(into.space, space, loc)?;
        self.advance();
        Ok(true)
    }

    fn one_space(&mut self, first: Option<Space>, second: Option<Space>, loc: Loc) -> Result<Option<Space>> {
        match (first, second) {
            (Some(first), Some(second)) if first != second => {
                self.fail(loc, format!("a type cannot be both {} and {}", first.name(), second.name()))
            }
            _ => Ok(first.or(second)),
        }
    }

    pub(super) fn qualify(&mut self, ty: Type, with: Qualification, loc: Loc) -> Result<Type> {
        if with.qualifiers & RESTRICT != 0 && !self.types.is_pointer(self.types.innermost(ty)) {
            self.error(loc, format!("only a pointer can be 'restrict', and '{}' is not one", self.show(ty)));
        }
        let space = self.one_space(ty.space(), with.space, loc)?;
        Ok(space.map_or(ty, |space| ty.in_space(space)).with(with.qualifiers))
    }

    fn combine_words(&mut self, words: &Words, loc: Loc) -> Result<Type> {
        let mut ty = words.base.unwrap_or(Type::INT);
        if words.signed.is_some() || words.short || words.longs > 0 {
            let integer = |bits| Type::scalar(Scalar::integer(bits, words.signed != Some(false)));
            let modifiable = words.modifiable || words.base.is_none();
            ty = match (ty, words.short, words.longs) {
                (Type::CHAR, false, 0) if modifiable => integer(8),
                (Type::INT, true, 0) if modifiable => integer(16),
                (Type::INT, false, 0) if modifiable => integer(32),
                (Type::INT, false, 1 | 2) if modifiable => integer(64),
                (Type::DOUBLE, false, 1) if modifiable && words.signed.is_none() => ty,
                _ => return self.fail(loc, "these words do not make a type"),
            };
        }
        if words.atomic {
            ty = match ty.number() {
                _ if self.dialect.standard < Standard::Cl2_0 => {
                    return self.fail(loc, "'_Atomic' needs OpenCL C 2.0: compile with -cl-std=CL2.0");
                }
                Some((scalar, 1)) => Type::atomic(scalar),
                _ => return self.fail(loc, format!("'{}' cannot be atomic", self.show(ty))),
            };
        }
        if words.pipe || words.access.is_some() {
            ty = self.with_access(ty, words.access.unwrap_or(Access::ReadOnly), words.pipe, loc)?;
        }
        self.qualify(ty, words.qualification, loc)
    }

    fn with_access(&mut self, ty: Type, access: Access, pipe: bool, loc: Loc) -> Result<Type> {
        let packet = match self.types.kind(ty) {
            _ if pipe => ty,
            Kind::Pipe(_, packet) => packet,
            Kind::Image(Image { access: first, .. }) if first != Access::ReadOnly && first != access => {
                return self.fail(loc, "multiple access qualifiers");
            }
            Kind::Image(Image { kind, .. }) => {
                if access == Access::ReadWrite {
                    self.require(200, Extension::ReadWriteImages, "a read_write image", loc)?;
                }
                if access != Access::ReadOnly && kind == ImageKind::D3 {
                    self.require(100, Extension::Khr3dImageWrites, "writing to a 3D image", loc)?;
                }
                return Ok(Type::image(Image { kind, access }).within(ty));
            }
            _ => return self.fail(loc, "only an image or a pipe can have an access qualifier"),
        };
        if access == Access::ReadWrite {
            return self.fail(loc, "a pipe is either read_only or write_only");
        }
        let made = self.types.pipe(access, packet);
        self.within_limits(made, loc)
    }

    fn type_of(&mut self) -> Result<Type> {
        self.advance();
        self.expect(TokenKind::LParen)?;
        let ty = self.nested_heavily(|parser| match parser.begins_type(parser.token) {
            true => parser.type_name(),
            false => {
                let operand = parser.expression()?;
                parser.reject_callee(operand)?;
                // Being private is left to be deduced again, so that the type can also be a member's.
                let ty = parser.tree[operand].ty;
                Ok(if ty.space() == Some(Space::Private) { ty.without_space() } else { ty })
            }
        })?;
        self.expect(TokenKind::RParen)?;
        Ok(ty)
    }

    fn alignas(&mut self, attributes: &mut Attributes) -> Result {
        self.advance();
        self.expect(TokenKind::LParen)?;
        let align = self.nested_heavily(|parser| match parser.begins_type(parser.token) {
            true => parser.type_name().map(|ty| parser.types.align(ty)),
            false => parser.alignment(0),
        })?;
        attributes.align = attributes.align.max(align);
        self.expect(TokenKind::RParen)
    }
}
