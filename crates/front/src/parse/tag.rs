//! `struct`, `union` and `enum` specifiers.

use super::attribute::Attributes;
use super::{Declarator, Parser, Result};
use crate::constant::scalar;
use crate::scope::Tag;
use crate::types::{Field, Kind, RecordId, Type, Written};
use spiracl_builtins::Scalar;
use spiracl_preprocessor::{Symbol, Token, TokenKind, kw};
use spiracl_source::{Diagnostic, Loc};

impl Parser<'_, '_> {
    /// The keyword, attributes and name, with what the name already means. A definition or a declaration that
    /// stands alone looks only in the innermost scope.
    fn tag_head(&mut self, attributes: &mut Attributes) -> Result<(Token, Option<Tag>)> {
        let keyword = self.advance();
        self.attributes(attributes)?;
        if !self.at_name() {
            let unnamed = Token::new(TokenKind::Identifier, Symbol::EMPTY, keyword.loc);
            let defines = matches!(self.token.kind, TokenKind::LBrace | TokenKind::Colon);
            return if defines { Ok((unnamed, None)) } else { Err(self.unexpected("a name or '{'")) };
        }
        let name = self.advance();
        if matches!(self.token.kind, TokenKind::LBrace | TokenKind::Semicolon) {
            return Ok((name, self.scopes.tags.get_at(name.symbol, self.scopes.depth()).flatten()));
        }
        if self.in_library() && self.scopes.tags.get(name.symbol).is_none() {
            self.lookup(name.symbol);
        }
        Ok((name, self.scopes.tags.get(name.symbol)))
    }

    fn declare_tag(&mut self, name: Symbol, tag: Tag) {
        if name != Symbol::EMPTY {
            self.scopes.tags.set(name, Some(tag), self.scopes.depth());
        }
    }

    #[cold]
    fn wrong_tag<T>(&mut self, name: Token) -> Result<T> {
        self.fail(name.loc, format!("'{}' was declared as another kind of tag", self.spell(name.symbol)))
    }

    pub(super) fn record_specifier(&mut self) -> Result<Type> {
        let is_union = self.token.is(kw::UNION);
        let mut attributes = Attributes::default();
        let (name, known) = self.tag_head(&mut attributes)?;
        let id = match known {
            Some(Tag::Record(id)) if self.types.record(id).is_union == is_union => id,
            Some(_) => return self.wrong_tag(name),
            None => {
                let made = self.types.new_record(name.symbol, is_union, name.loc);
                let id = self.within_limits(made, name.loc)?;
                self.declare_tag(name.symbol, Tag::Record(id));
                id
            }
        };
        let record = self.types.record_mut(id);
        record.packed |= attributes.packed;
        record.least_align = record.least_align.max(attributes.align);
        if self.at(TokenKind::LBrace) {
            self.record_body(id, name.loc)?;
        }
        Ok(self.types.record(id).ty)
    }

    fn record_body(&mut self, id: RecordId, loc: Loc) -> Result {
        let record = self.types.record_mut(id);
        if std::mem::replace(&mut record.defined, true) {
            let (ty, first) = (record.ty, record.loc);
            let diagnostic = Diagnostic::error(loc, format!("redefinition of '{}'", self.show(ty)));
            return Err(self.report(diagnostic.with_note(first, "the earlier definition is here")));
        }
        record.loc = loc;
        let mut attributes =
            Attributes { packed: record.packed, align: record.least_align, ..Attributes::default() };
        let pack = self.pragmas.pack;
        self.advance();
        let mut fields = Vec::new();
        while !matches!(self.token.kind, TokenKind::RBrace | TokenKind::Eof) {
            let open = self.open;
            if self.member_declaration(&mut fields).is_err() {
                self.recover(open);
            }
        }
        self.expect(TokenKind::RBrace)?;
        self.attributes(&mut attributes)?;
        self.lay_out(id, fields, pack, &attributes, loc)
    }

    #[inline(never)]
    fn lay_out(
        &mut self,
        id: RecordId,
        mut fields: Vec<Field>,
        pack: Option<u32>,
        attributes: &Attributes,
        loc: Loc,
    ) -> Result {
        let count = fields.len();
        for (position, field) in fields.iter_mut().enumerate() {
            field.packed |= attributes.packed;
            if position + 1 < count && !self.types.is_complete(field.ty) {
                self.error(field.loc, "only the last member of a struct can be an array of unknown length");
            }
        }
        let made = self.types.complete_record(id, fields, pack, attributes.align.max(1));
        for field in self.within_limits(made, loc)? {
            self.error(field.loc, format!("duplicate member '{}'", self.spell(field.name)));
        }
        Ok(())
    }

    fn member_declaration(&mut self, fields: &mut Vec<Field>) -> Result {
        if self.eat(TokenKind::Semicolon) {
            return Ok(());
        }
        if self.token.is(kw::STATIC_ASSERT) {
            return self.static_assertion();
        }
        let specifiers = self.specifiers()?;
        if !specifiers.is_only_a_type() {
            return self.fail(specifiers.loc, "a member can have only a type and qualifiers");
        }
        if self.at(TokenKind::Semicolon) {
            let record = self.types.as_record(specifiers.ty).map(|id| self.types.record(id));
            if record.is_some_and(|record| record.tag == Symbol::EMPTY && record.alias == Symbol::EMPTY) {
                let Attributes { align, packed, .. } = specifiers.attributes;
                let (ty, loc) = (specifiers.ty, specifiers.loc);
                fields.push(Field { name: Symbol::EMPTY, ty, offset: 0, align, packed, loc });
            } else if !self.warn_of_keyword_name(&specifiers)
                && !matches!(specifiers.written, Written::Enum(..))
            {
                self.warn(specifiers.loc, "this declares no member, as it has no name");
            }
            return self.expect(TokenKind::Semicolon);
        }
        loop {
            let declarator = self.declarator(&specifiers)?;
            if self.at(TokenKind::Colon) {
                self.error(self.token.loc, "OpenCL C does not have bit-fields");
                self.advance();
                self.integer_constant()?;
            } else if declarator.name == Symbol::EMPTY {
                return Err(self.missing_name(&specifiers));
            }
            self.check_member(&declarator)?;
            let Declarator { name, ty, loc, attributes: Attributes { align, packed, .. } } = declarator;
            fields.push(Field { name, ty, offset: 0, align, packed, loc });
            if self.at(TokenKind::RBrace) {
                self.warn(self.previous, "expected ';' after the last member");
                return Ok(());
            }
            if !self.eat(TokenKind::Comma) {
                return self.expect(TokenKind::Semicolon);
            }
        }
    }

    #[inline(never)]
    fn check_member(&mut self, &Declarator { ty, loc, .. }: &Declarator) -> Result {
        if ty.space().is_some() {
            return self.fail(loc, "a member cannot have an address space");
        }
        match self.types.kind(self.types.innermost(ty)) {
            Kind::Image(_)
            | Kind::Sampler
            | Kind::Event
            | Kind::Pipe(..)
            | Kind::Function(_)
            | Kind::Block(_) => self.fail(loc, format!("a member cannot have type '{}'", self.show(ty))),
            _ => self.require_complete(self.types.innermost(ty), loc),
        }
    }

    #[inline(never)]
    pub(super) fn enum_specifier(&mut self, written: &mut Written) -> Result<Type> {
        let mut attributes = Attributes::default();
        let (name, known) = self.tag_head(&mut attributes)?;
        let fixed = if self.at(TokenKind::Colon) && self.begins_type(self.next) {
            self.advance();
            let specifiers = self.specifiers()?;
            if !specifiers.ty.is_integer() {
                return self.fail(specifiers.loc, "the type of an enum must be an integer");
            }
            Some(specifiers.ty.unqualified())
        } else {
            None
        };
        let ty = match (known, self.at(TokenKind::LBrace)) {
            (Some(Tag::Record(_)), _) => return self.wrong_tag(name),
            (Some(Tag::Enum(Some(_))), true) if fixed.is_none() => {
                return self.fail(name.loc, format!("redefinition of 'enum {}'", self.spell(name.symbol)));
            }
            (_, true) => {
                let ty = self.enumerators(fixed, attributes)?;
                self.declare_tag(name.symbol, Tag::Enum(Some(ty)));
                ty
            }
            (Some(Tag::Enum(ty)), false) => ty.unwrap_or(Type::UINT),
            (None, false) => {
                self.declare_tag(name.symbol, Tag::Enum(fixed));
                fixed.unwrap_or(Type::UINT)
            }
        };
        *written = Written::Enum(name.symbol, ty);
        Ok(ty)
    }

    /// Gives the enum's type: as in clang, unsigned unless a value is negative, and wider than `int` if it
    /// must be. The enumerators that `int` cannot hold take that type too.
    fn enumerators(&mut self, fixed: Option<Type>, mut attributes: Attributes) -> Result<Type> {
        let fits = |ty: Type, value: i128| scalar::integer(ty, scalar::wrap(ty, value as u64)) == value;
        self.advance();
        let (mut value, mut least, mut greatest) = (0, 0, 0);
        let mut beyond_int = Vec::new();
        loop {
            let name = self.name()?;
            self.skip_attributes()?;
            if self.eat(TokenKind::Eq) {
                value = self.integer_constant()?;
            }
            let choices = fixed.map_or([Type::INT, Type::UINT, Type::LONG, Type::ULONG], |ty| [ty; 4]);
            let Some(ty) = choices.into_iter().find(|&ty| fits(ty, value)) else {
                return self.fail(name.loc, format!("the value {value} is too large for the enum"));
            };
            beyond_int.extend((ty != Type::INT).then_some(self.scopes.constants.len()));
            let entity = self.scopes.add_constant(ty, value as u64);
            self.declare(name.symbol, entity, name.loc)?;
            (least, greatest, value) = (value.min(least), value.max(greatest), value + 1);
            if !self.eat(TokenKind::Comma) || self.at(TokenKind::RBrace) {
                break;
            }
        }
        self.expect(TokenKind::RBrace)?;
        self.attributes(&mut attributes)?;
        let widths = [8, 16, 32, 64].into_iter().filter(|&bits| attributes.packed || bits >= 32);
        let mut types = widths.map(|bits| Type::scalar(Scalar::integer(bits, least < 0)));
        let ty = fixed.or(types.find(|&ty| fits(ty, least) && fits(ty, greatest))).unwrap_or(Type::LONG);
        for constant in beyond_int {
            self.scopes.constants[constant].0 = ty;
        }
        Ok(if attributes.align == 0 { ty } else { ty.aligned(attributes.align) })
    }
}
