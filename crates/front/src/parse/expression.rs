//! The grammar of expressions.

use super::{Parser, Result};
use crate::constant::{Evaluator, NotConstant, scalar};
use crate::scope::Entity;
use crate::tree::{BinaryOp, ExprId, ExprKind, Storage, Variable};
use crate::types::{Field, Kind, Type};
use smallvec::SmallVec;
use spiracl_builtins::Space;
use spiracl_ir::Linkage;
use spiracl_options::Extension;
use spiracl_preprocessor::{Symbol, Token, TokenKind, kw};
use spiracl_source::Loc;

pub type Arguments = SmallVec<[ExprId; 8]>;

/// The operator, and how tightly it binds.
fn binary_operator(kind: TokenKind) -> Option<(BinaryOp, u8)> {
    use {BinaryOp as Op, TokenKind::*};
    Some(match kind {
        Star => (Op::Mul, 10),
        Slash => (Op::Div, 10),
        Percent => (Op::Rem, 10),
        Plus => (Op::Add, 9),
        Minus => (Op::Sub, 9),
        Shl => (Op::Shl, 8),
        Shr => (Op::Shr, 8),
        Less => (Op::Lt, 7),
        LessEq => (Op::Le, 7),
        Greater => (Op::Gt, 7),
        GreaterEq => (Op::Ge, 7),
        EqEq => (Op::Eq, 6),
        BangEq => (Op::Ne, 6),
        Amp => (Op::And, 5),
        Caret => (Op::Xor, 4),
        Pipe => (Op::Or, 3),
        AmpAmp => (Op::LogicalAnd, 2),
        PipePipe => (Op::LogicalOr, 1),
        _ => return None,
    })
}

/// The operation of a compound assignment.
fn assignment_operator(kind: TokenKind) -> Option<BinaryOp> {
    use {BinaryOp as Op, TokenKind::*};
    Some(match kind {
        StarEq => Op::Mul,
        SlashEq => Op::Div,
        PercentEq => Op::Rem,
        PlusEq => Op::Add,
        MinusEq => Op::Sub,
        ShlEq => Op::Shl,
        ShrEq => Op::Shr,
        AmpEq => Op::And,
        CaretEq => Op::Xor,
        PipeEq => Op::Or,
        _ => return None,
    })
}

impl Parser<'_, '_> {
    pub(crate) fn expression(&mut self) -> Result<ExprId> {
        let mut left = self.assignment()?;
        while self.at(TokenKind::Comma) {
            let loc = self.advance().loc;
            let right = self.assignment()?;
            left = self.comma(left, right, loc)?;
        }
        Ok(left)
    }

    pub(crate) fn assignment(&mut self) -> Result<ExprId> {
        let left = self.conditional()?;
        let op = assignment_operator(self.token.kind);
        if op.is_none() && !self.at(TokenKind::Eq) {
            return Ok(left);
        }
        let operator = self.advance();
        let right = self.nested(Self::assignment)?;
        match op {
            None => self.assign(left, right, operator.loc),
            Some(op) => self.update(op, left, right, operator),
        }
    }

    #[inline]
    fn conditional(&mut self) -> Result<ExprId> {
        let first = self.binary(0)?;
        if self.at(TokenKind::Question) { self.conditional_chain(first) } else { Ok(first) }
    }

    #[inline(never)]
    fn conditional_chain(&mut self, mut last: ExprId) -> Result<ExprId> {
        let mut arms = SmallVec::<[(ExprId, Option<ExprId>, Loc); 2]>::new();
        while self.at(TokenKind::Question) {
            let loc = self.advance().loc;
            let then = if self.at(TokenKind::Colon) { None } else { Some(self.nested(Self::expression)?) };
            self.expect(TokenKind::Colon)?;
            arms.push((last, then, loc));
            last = self.binary(0)?;
        }
        while let Some((condition, then, loc)) = arms.pop() {
            last = self.choose(condition, then, last, loc)?;
        }
        Ok(last)
    }

    /// Operands joined by operators that bind more tightly than `floor`.
    fn binary(&mut self, floor: u8) -> Result<ExprId> {
        let mut left = self.unary()?;
        while let Some((op, precedence)) =
            binary_operator(self.token.kind).filter(|&(_, binds)| binds > floor)
        {
            let operator = self.advance();
            let right = self.nested(|parser| parser.binary(precedence))?;
            left = self.operate(op, left, right, operator)?;
        }
        Ok(left)
    }

    pub(crate) fn integer_constant(&mut self) -> Result<i128> {
        let expr = self.nested(Self::conditional)?;
        self.integer_value(expr)
    }

    pub(crate) fn integer_value(&mut self, expr: ExprId) -> Result<i128> {
        let expr = self.integer_operand(expr, "this constant")?;
        match Evaluator::new(&self.tree, &self.types).scalar(expr) {
            Ok(bits) => Ok(scalar::integer(self.tree[expr].ty, bits)),
            Err(NotConstant(loc)) => self.fail(loc, "expected an integer that is known at compile time"),
        }
    }

    /// A cast expression: an operand with its prefix and postfix operators.
    fn unary(&mut self) -> Result<ExprId> {
        use TokenKind::*;
        let kind = self.token.kind;
        let primary = match kind {
            Identifier if !self.is_keyword(self.token.symbol) => self.identifier()?,
            Number => self.number()?,
            LParen if self.begins_type(self.next) => return self.nested(Self::cast_or_literal),
            LParen => self.nested(Self::parenthesized)?,
            Plus | Minus | Tilde | Bang | Star | Amp | PlusPlus | MinusMinus => {
                let operator = self.advance();
                let operand = self.nested(Self::unary)?;
                return self.prefix(operator, operand);
            }
            Identifier => self.nested(Self::keyword_expression)?,
            Char => self.character()?,
            String => self.string()?,
            Caret if matches!(self.next.kind, LParen | LBrace) || self.begins_type(self.next) => {
                self.nested_heavily(Self::block_literal)?
            }
            _ => return Err(self.unexpected("an expression")),
        };
        self.postfix(primary)
    }

    fn parenthesized(&mut self) -> Result<ExprId> {
        self.advance();
        let inner =
            if self.at(TokenKind::LBrace) { self.statement_expression()? } else { self.expression()? };
        self.expect(TokenKind::RParen)?;
        Ok(inner)
    }

    #[inline]
    pub(crate) fn postfix(&mut self, mut expr: ExprId) -> Result<ExprId> {
        use TokenKind::*;
        while matches!(self.token.kind, LBracket | LParen | Dot | Arrow | PlusPlus | MinusMinus) {
            expr = self.nested(|parser| parser.postfix_operator(expr))?;
        }
        Ok(expr)
    }

    #[inline(never)]
    fn postfix_operator(&mut self, operand: ExprId) -> Result<ExprId> {
        if self.at(TokenKind::LParen) {
            return self.call(operand);
        }
        let operator = self.advance();
        match operator.kind {
            TokenKind::LBracket => {
                let index = self.expression()?;
                self.expect(TokenKind::RBracket)?;
                self.subscript(operand, index, operator.loc)
            }
            TokenKind::Dot | TokenKind::Arrow => {
                let name = self.name()?;
                self.member(operand, name, operator.kind == TokenKind::Arrow)
            }
            _ => self.increment(operator, operand, true),
        }
    }

    /// A list of expressions in parentheses.
    pub(crate) fn arguments(&mut self) -> Result<Arguments> {
        self.expect(TokenKind::LParen)?;
        let mut arguments = Arguments::new();
        while !arguments.is_empty() || !self.at(TokenKind::RParen) {
            let argument = self.assignment()?;
            arguments.push(self.rvalue(argument)?);
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        self.expect(TokenKind::RParen)?;
        Ok(arguments)
    }

    #[inline(never)]
    fn identifier(&mut self) -> Result<ExprId> {
        let Token { symbol, loc, .. } = self.token;
        let (kind, ty) = match self.lookup(symbol) {
            Entity::Variable(id) if !self.open_blocks.is_empty() => {
                self.advance();
                return self.variable_in_block(symbol, id, loc);
            }
            Entity::Block(value) => return self.named_block(value),
            Entity::Variable(id) => (ExprKind::Variable(id), self.tree[id].ty),
            Entity::Constant(index) => {
                let (ty, bits) = self.scopes.constants[index as usize];
                (ExprKind::Constant(bits), ty)
            }
            Entity::Typedef(_) if self.next.kind == TokenKind::LParen => {
                let message = format!("a type cannot be called: write '({})(...)'", self.spell(symbol));
                return self.fail(loc, message);
            }
            Entity::Typedef(_) => return Err(self.unexpected("an expression")),
            Entity::NotLookedUp | Entity::Undeclared | Entity::Invalid => {
                return Err(self.undeclared(self.token, false));
            }
            _ => (ExprKind::Callee(symbol), Type::CALLEE),
        };
        self.advance();
        Ok(self.node(kind, ty, loc))
    }

    #[inline(never)]
    fn keyword_expression(&mut self) -> Result<ExprId> {
        let Token { symbol, loc, .. } = self.token;
        match symbol {
            kw::TRUE | kw::FALSE => {
                self.advance();
                Ok(self.constant((symbol == kw::TRUE).into(), Type::BOOL, loc))
            }
            kw::SIZEOF | kw::VEC_STEP | kw::ALIGNOF | kw::__ALIGNOF | kw::__ALIGNOF__ => self.measurement(),
            kw::GENERIC_SELECTION => self.generic_selection(),
            kw::__FUNC__ | kw::__FUNCTION__ | kw::__PRETTY_FUNCTION__ => {
                self.advance();
                let name = self.function.map_or("", |function| self.spell(self.tree[function].name));
                self.string_literal(name.into(), loc)
            }
            kw::__EXTENSION__ => {
                self.advance();
                self.unary()
            }
            _ => Err(self.unexpected("an expression")),
        }
    }

    /// `sizeof`, `_Alignof` or `vec_step`.
    fn measurement(&mut self) -> Result<ExprId> {
        let Token { symbol, loc, .. } = self.advance();
        let (ty, align) = if self.at(TokenKind::LParen) && self.begins_type(self.next) {
            let mut ty = self.parenthesized_type()?;
            if self.at(TokenKind::LBrace) {
                let literal = self.compound_literal(ty, loc).and_then(|literal| self.postfix(literal))?;
                ty = self.tree[literal].ty;
            }
            (ty, self.types.align(ty))
        } else {
            let operand = self.unary()?;
            self.reject_callee(operand)?;
            (self.tree[operand].ty, self.declared_alignment(operand))
        };
        self.require_complete(ty, loc)?;
        let (value, ty) = match symbol {
            kw::SIZEOF => (self.types.size(ty), self.types.size_type(false)),
            kw::VEC_STEP if ty.is_arithmetic() || ty.is_vector() => {
                (u32::from(ty.lanes()).next_power_of_two(), Type::INT)
            }
            kw::VEC_STEP => {
                return self
                    .fail(loc, format!("vec_step takes a scalar or a vector, not '{}'", self.show(ty)));
            }
            _ => (align, self.types.size_type(false)),
        };
        Ok(self.constant(value.into(), ty, loc))
    }

    fn declared_alignment(&self, operand: ExprId) -> u32 {
        let natural = self.types.align(self.tree[operand].ty);
        match self.tree[operand].kind {
            ExprKind::Variable(id) => self.tree[id].align,
            ExprKind::Member(record, offset) => {
                let fields = self.types.as_record(self.tree[record].ty).map(|id| self.types.named_fields(id));
                let is_it =
                    |(_, field): &(u32, Field)| field.offset == offset && field.ty.is(self.tree[operand].ty);
                fields.into_iter().flatten().find(is_it).map_or(natural, |(_, field)| field.align)
            }
            _ => natural,
        }
    }

    fn generic_selection(&mut self) -> Result<ExprId> {
        let loc = self.advance().loc;
        self.expect(TokenKind::LParen)?;
        let control = self.assignment().and_then(|control| self.rvalue(control))?;
        let control = self.value_type(control);
        let (mut chosen, mut default) = (None, None);
        while self.eat(TokenKind::Comma) {
            let place = self.token.loc;
            let ty = if self.eat_word(kw::DEFAULT) { None } else { Some(self.type_name()?) };
            self.expect(TokenKind::Colon)?;
            let value = self.assignment()?;
            match ty {
                None if default.replace(value).is_some() => {
                    return self.fail(place, "a second 'default' association");
                }
                // `long long` and `signed char` are not types of their own here, so the first match wins.
                Some(ty) if self.types.identical(ty, control) => chosen = chosen.or(Some(value)),
                _ => {}
            }
        }
        self.expect(TokenKind::RParen)?;
        chosen
            .or(default)
            .ok_or_else(|| self.error(loc, format!("no association is for '{}'", self.show(control))))
    }

    /// What begins with a type in parentheses: a cast, a vector literal or a compound literal.
    #[inline(never)]
    fn cast_or_literal(&mut self) -> Result<ExprId> {
        let loc = self.token.loc;
        let ty = self.parenthesized_type()?;
        let literal = if self.at(TokenKind::LBrace) {
            self.compound_literal(ty, loc)?
        } else if ty.is_vector()
            && self.at(TokenKind::LParen)
            && self.next.kind != TokenKind::LBrace
            && !self.begins_type(self.next)
        {
            self.vector_literal(ty, loc)?
        } else {
            let operand = self.unary()?;
            return self.cast(operand, ty, loc);
        };
        self.postfix(literal)
    }

    #[inline(never)]
    fn vector_literal(&mut self, ty: Type, loc: Loc) -> Result<ExprId> {
        let parts = self.arguments()?;
        match parts[..] {
            [only] if self.tree[only].ty.is_arithmetic() => Ok(self.convert(only, ty.unqualified())),
            [only] => self.cast(only, ty, loc),
            _ => self.vector_from(&parts, ty, loc),
        }
    }

    #[inline(never)]
    fn compound_literal(&mut self, ty: Type, loc: Loc) -> Result<ExprId> {
        if matches!(self.types.kind(ty), Kind::Image(_) | Kind::Pipe(..) | Kind::Sampler | Kind::Function(_))
        {
            return self.fail(loc, format!("a compound literal cannot have type '{}'", self.show(ty)));
        }
        let (ty, storage) = match (self.function, ty.space()) {
            (Some(_), None | Some(Space::Private)) => (ty.in_space(Space::Private), Storage::Automatic(None)),
            (None, None | Some(Space::Constant | Space::Global)) => {
                let writable = self.dialect.has(Extension::ProgramScopeGlobalVariables);
                let ty = ty.or_in_space(if writable { Space::Global } else { Space::Constant });
                (ty, Storage::Static { data: None, linkage: Linkage::Internal, defined: true })
            }
            (_, Some(space)) => {
                return self.fail(loc, format!("a compound literal here cannot be {}", space.name()));
            }
        };
        let variable = Variable {
            may_change: true,
            ..Variable::new(Symbol::EMPTY, ty, self.types.align(ty), storage, loc)
        };
        let id = self.tree.add_variable(variable);
        self.nested_heavily(|parser| parser.initialize(id, None, loc))?;
        self.locals.extend(self.function.map(|_| id));
        let kind = if self.function.is_some() { ExprKind::Literal(id) } else { ExprKind::Variable(id) };
        Ok(self.node(kind, self.tree[id].ty, loc))
    }
}
