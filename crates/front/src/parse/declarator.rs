//! Declarators and type names.
//!
//! A declarator is read into a list of steps, ordered from its name outwards, which are then applied to the
//! specifiers' type from the outside in.

use super::attribute::Attributes;
use super::specifier::{Qualification, Specifiers};
use super::{Parser, Result};
use crate::constant::{Evaluator, scalar};
use crate::scope::Entity;
use crate::tree::{Storage, Variable};
use crate::types::{Kind, Parameter, Signature, Type};
use smallvec::SmallVec;
use spiracl_builtins::Space;
use spiracl_preprocessor::{Symbol, TokenKind, kw};
use spiracl_source::{Diagnostic, Loc};

#[derive(Debug)]
pub struct Declarator {
    /// Empty if it is abstract.
    pub name: Symbol,
    pub ty: Type,
    pub loc: Loc,
    /// Its own, and those of its specifiers.
    pub attributes: Attributes,
}

enum Step {
    Pointer(Qualification),
    Block(Qualification),
    Array(Option<u64>),
    Function { parameters: Vec<Parameter>, variadic: bool },
}

type Steps = SmallVec<[(Step, Loc); 2]>;

impl Parser<'_, '_> {
    pub(super) fn declarator(&mut self, specifiers: &Specifiers) -> Result<Declarator> {
        let attributes = specifiers.attributes.clone();
        let mut declarator =
            Declarator { name: Symbol::EMPTY, ty: specifiers.ty, loc: self.token.loc, attributes };
        let mut steps = Steps::new();
        match self.steps(&mut declarator, &mut steps).and_then(|()| self.apply(&mut declarator, steps)) {
            Ok(()) => Ok(declarator),
            Err(reported) => {
                self.poison(declarator.name);
                Err(reported)
            }
        }
    }

    fn steps(&mut self, declarator: &mut Declarator, steps: &mut Steps) -> Result {
        self.attributes(&mut declarator.attributes)?;
        let loc = self.token.loc;
        if matches!(self.token.kind, TokenKind::Star | TokenKind::Caret) {
            let is_pointer = self.eat(TokenKind::Star);
            if !is_pointer {
                self.caret();
            }
            let mut qualification = Qualification::default();
            while self.qualifier(&mut qualification)? || self.at_attribute() {
                self.attributes(&mut declarator.attributes)?;
            }
            self.nested(|parser| parser.steps(declarator, steps))?;
            steps.push((
                if is_pointer { Step::Pointer(qualification) } else { Step::Block(qualification) },
                loc,
            ));
            return Ok(());
        }
        if self.at_name() {
            (declarator.name, declarator.loc) = (self.advance().symbol, loc);
        } else if self.at(TokenKind::LParen) && self.groups_declarator() {
            self.advance();
            self.nested(|parser| parser.steps(declarator, steps))?;
            self.expect(TokenKind::RParen)?;
        }
        loop {
            let loc = self.token.loc;
            let step = match self.token.kind {
                TokenKind::LBracket if !self.at_attribute() => Step::Array(self.nested(Self::array_length)?),
                TokenKind::LParen => {
                    let (parameters, variadic) = self.nested_heavily(Self::parameter_list)?;
                    Step::Function { parameters, variadic }
                }
                _ => return self.attributes(&mut declarator.attributes),
            };
            steps.push((step, loc));
        }
    }

    /// Whether the `(` here opens a declarator, and not a parameter list.
    fn groups_declarator(&mut self) -> bool {
        match self.next.kind {
            TokenKind::Identifier => self.next.is(kw::__ATTRIBUTE__) || !self.begins_type(self.next),
            kind => kind != TokenKind::RParen && kind != TokenKind::Ellipsis,
        }
    }

    fn array_length(&mut self) -> Result<Option<u64>> {
        self.advance();
        while self.eat_word(kw::STATIC) || self.qualifier(&mut Qualification::default())? {}
        if self.eat(TokenKind::RBracket) {
            return Ok(None);
        }
        let loc = self.token.loc;
        let length = self.assignment()?;
        let length = self.rvalue(length)?;
        self.expect(TokenKind::RBracket)?;
        let ty = self.tree[length].ty;
        if !ty.is_integer() {
            return self
                .fail(loc, format!("the length of an array must be an integer, not '{}'", self.show(ty)));
        }
        match Evaluator::new(&self.tree, &self.types).scalar(length) {
            Ok(bits) if scalar::integer(ty, bits) < 0 => self.fail(loc, "the length of an array is negative"),
            Ok(bits) => Ok(Some(bits)),
            Err(_) => Err(self.report(
                Diagnostic::error(loc, "OpenCL C does not have variable-length arrays")
                    .with_help("make the length a constant, for example a macro set with -D"),
            )),
        }
    }

    /// The parameters, and whether `...` follows them.
    fn parameter_list(&mut self) -> Result<(Vec<Parameter>, bool)> {
        self.advance();
        let (mut parameters, mut variadic) = (Vec::new(), false);
        if !self.at(TokenKind::RParen) {
            self.scopes.open();
            let result = self.parameters(&mut parameters);
            self.scopes.close();
            result?;
            variadic = self.eat(TokenKind::Ellipsis);
        }
        self.expect(TokenKind::RParen)?;
        Ok((parameters, variadic))
    }

    fn parameters(&mut self, parameters: &mut Vec<Parameter>) -> Result {
        while !self.at(TokenKind::Ellipsis) {
            let specifiers = self.specifiers()?;
            let declarator = self.declarator(&specifiers)?;
            let alone = parameters.is_empty() && self.at(TokenKind::RParen);
            if alone && declarator.ty.is(Type::VOID) && declarator.name == Symbol::EMPTY {
                break;
            }
            parameters.push(self.parameter(&specifiers, &declarator)?);
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn parameter(&mut self, specifiers: &Specifiers, declarator: &Declarator) -> Result<Parameter> {
        let &Declarator { name, mut ty, loc, .. } = declarator;
        if !specifiers.is_only_a_type() {
            return self.fail(specifiers.loc, "a parameter can have only a type and qualifiers");
        }
        match self.types.kind(ty) {
            Kind::Array(element, _) => {
                ty = self.pointer_to(element.within(ty).or_in_space(Space::Private), loc)?
            }
            Kind::Function(_) => return self.fail(loc, "OpenCL C does not have pointers to functions"),
            Kind::Void => return self.fail(loc, "a parameter cannot have type 'void'"),
            Kind::Block(_) => return self.fail(loc, "a parameter cannot be a block"),
            _ => {}
        }
        if let Some(space) = ty.space().filter(|&space| space != Space::Private) {
            self.error(loc, format!("a parameter is private, and cannot itself be {}", space.name()));
        }
        self.check_half(ty, "a parameter of", loc);
        let parameter =
            Parameter { name, ty, loc, written: specifiers.written, literal: declarator.attributes.literal };
        self.declare_parameter(parameter)?;
        Ok(parameter)
    }

    /// Gives a parameter a variable: once for the rest of its prototype, and again for the function's body.
    pub(super) fn declare_parameter(&mut self, Parameter { name, ty, loc, .. }: Parameter) -> Result {
        let variable =
            Variable::new(name, ty.in_space(Space::Private), self.types.align(ty), Storage::Parameter, loc);
        let variable = self.tree.add_variable(variable);
        if name == Symbol::EMPTY { Ok(()) } else { self.declare(name, Entity::Variable(variable), loc) }
    }

    #[inline(never)]
    fn apply(&mut self, declarator: &mut Declarator, steps: Steps) -> Result {
        let mut ty = declarator.ty;
        if let Some(size) = declarator.attributes.vector.take() {
            ty = self.vector_of(ty, size, declarator.loc)?;
        }
        for (step, loc) in steps.into_iter().rev() {
            let kind = self.types.kind(ty);
            let is_handle = matches!(kind, Kind::Image(_) | Kind::Sampler | Kind::Pipe(..) | Kind::Block(_));
            ty = match (step, kind) {
                (Step::Pointer(_) | Step::Array(_), Kind::Function(_)) => {
                    return self.fail(declarator.loc, "OpenCL C does not have pointers to functions");
                }
                (Step::Pointer(_) | Step::Array(_), _) if is_handle => {
                    return self
                        .fail(loc, format!("there can be no pointer to, or array of, '{}'", self.show(ty)));
                }
                (Step::Pointer(qualification), _) => {
                    let pointer = self.pointer_to(ty.or_in_space(self.dialect.default_space()), loc)?;
                    self.qualify(pointer, qualification, loc)?
                }
                (Step::Block(qualification), _) => {
                    let block = self.block_of(ty, loc)?;
                    self.qualify(block, qualification, loc)?
                }
                (Step::Array(length), _) => {
                    self.require_complete(ty, loc)?;
                    self.array_of(ty, length, loc)?
                }
                (Step::Function { parameters, variadic }, _) => {
                    self.function_type(Signature { result: ty, parameters, variadic }, declarator.loc)?
                }
            };
        }
        declarator.ty = ty;
        Ok(())
    }

    fn function_type(&mut self, signature: Signature, loc: Loc) -> Result<Type> {
        self.check_result(signature.result, loc)?;
        let made = self.types.function(Signature { result: signature.result.unqualified(), ..signature });
        self.within_limits(made, loc)
    }

    pub(super) fn check_result(&mut self, ty: Type, loc: Loc) -> Result {
        use Kind::*;
        if matches!(self.types.kind(ty), Image(_) | Sampler | Pipe(..) | Block(_) | Function(_) | Array(..)) {
            return self.fail(loc, format!("a function cannot return '{}'", self.show(ty)));
        }
        if ty.space().is_some() {
            self.error(loc, "a function's result cannot have an address space");
        }
        self.check_half(ty, "a result of", loc);
        Ok(())
    }

    /// The type of a block literal's function, with the parameter list that stands here, if one does.
    pub(super) fn function_giving(&mut self, result: Type, loc: Loc) -> Result<Type> {
        let (parameters, variadic) =
            if self.at(TokenKind::LParen) { self.parameter_list()? } else { Default::default() };
        self.skip_attributes()?;
        self.function_type(Signature { result, parameters, variadic }, loc)
    }

    pub(crate) fn type_name(&mut self) -> Result<Type> {
        let specifiers = self.specifiers()?;
        if !specifiers.is_only_a_type() {
            return self.fail(specifiers.loc, "a type name can have only a type and qualifiers");
        }
        let declarator = self.declarator(&specifiers)?;
        if declarator.name != Symbol::EMPTY {
            return self
                .fail(declarator.loc, format!("expected ')' before '{}'", self.spell(declarator.name)));
        }
        Ok(declarator.ty)
    }

    pub(super) fn parenthesized_type(&mut self) -> Result<Type> {
        self.expect(TokenKind::LParen)?;
        let ty = self.nested(Self::type_name)?;
        self.expect(TokenKind::RParen)?;
        Ok(ty)
    }
}
