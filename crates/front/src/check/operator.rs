//! Unary, binary, conditional and assignment operators.

use super::Use;
use super::convert::{promoted, rank};
use crate::constant::scalar;
use crate::parse::{Parser, Reported, Result};
use crate::tree::{BinaryOp, Expr, ExprId, ExprKind, UnaryOp};
use crate::types::{Kind, Type, encloses};
use spiracl_builtins::Scalar;
use spiracl_preprocessor::{Token, TokenKind};
use spiracl_source::{Diagnostic, Loc};

fn is_numeric(ty: Type) -> bool {
    ty.number().is_some() || ty.is(Type::BOOL)
}

/// The type to which two numbers or vectors convert. A scalar joins a vector only if it loses nothing by its
/// type.
#[inline]
fn common_type(a: Type, b: Type) -> Option<Type> {
    if !is_numeric(a) || !is_numeric(b) {
        return None;
    }
    match (a.is_vector(), b.is_vector()) {
        (false, false) => Some(std::cmp::max_by_key(promoted(a), promoted(b), |&ty| rank(ty))),
        (true, true) => (a == b).then_some(a),
        (true, false) => (rank(a) >= rank(b)).then_some(a),
        (false, true) => (rank(b) >= rank(a)).then_some(b),
    }
}

/// The type in which an operator on numbers computes.
#[inline]
fn operand_type(op: BinaryOp, a: Type, b: Type) -> Option<Type> {
    let integers = |ty: Type| is_numeric(ty) && !ty.has_floats();
    match op {
        BinaryOp::Shl | BinaryOp::Shr => {
            (integers(a) && integers(b) && (!b.is_vector() || a.lanes() == b.lanes())).then(|| promoted(a))
        }
        BinaryOp::Rem | BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => {
            common_type(a, b).filter(|&ty| integers(ty))
        }
        _ => common_type(a, b),
    }
}

impl Parser<'_, '_> {
    #[inline(never)]
    pub fn prefix(&mut self, operator: Token, operand: ExprId) -> Result<ExprId> {
        let loc = operator.loc;
        match operator.kind {
            TokenKind::Amp => return self.address_of(operand, loc),
            TokenKind::Star => return self.dereference(operand, loc),
            TokenKind::PlusPlus | TokenKind::MinusMinus => return self.increment(operator, operand, false),
            _ => {}
        }
        let operand = self.rvalue(operand)?;
        let ty = self.value_type(operand);
        let op = match operator.kind {
            TokenKind::Bang if ty.is_vector() => {
                return Ok(self.apply_unary(UnaryOp::Not, operand, ty.mask(), loc));
            }
            TokenKind::Bang => {
                let operand = self.truth(operand)?;
                let not = self.apply_unary(UnaryOp::Not, operand, Type::BOOL, loc);
                return Ok(self.convert(not, Type::INT));
            }
            TokenKind::Plus if is_numeric(ty) => {
                let operand = self.promote(operand);
                return Ok(self.detached(operand));
            }
            TokenKind::Minus if is_numeric(ty) => UnaryOp::Negate,
            TokenKind::Tilde if is_numeric(ty) && !ty.has_floats() => UnaryOp::Complement,
            _ => return Err(self.invalid_operand(operator, ty)),
        };
        let operand = self.promote(operand);
        Ok(self.apply_unary(op, operand, promoted(ty), loc))
    }

    pub(super) fn apply_unary(&mut self, op: UnaryOp, operand: ExprId, ty: Type, loc: Loc) -> ExprId {
        match self.tree.constant(operand) {
            Some(bits) => self.become_constant(operand, scalar::unary(op, self.tree[operand].ty, bits), ty),
            None => self.node(ExprKind::Unary(op, operand), ty, loc),
        }
    }

    #[cold]
    fn invalid_operand(&mut self, operator: Token, ty: Type) -> Reported {
        self.error(
            operator.loc,
            format!("invalid operand to '{}': '{}'", operator.kind.text(), self.show(ty)),
        )
    }

    #[cold]
    fn invalid_operands(&mut self, operator: &str, a: Type, b: Type, loc: Loc) -> Reported {
        let message = format!("invalid operands to '{operator}': '{}' and '{}'", self.show(a), self.show(b));
        let (vector, other) = if a.is_vector() { (a, b) } else { (b, a) };
        let mut diagnostic = Diagnostic::error(loc, message);
        if vector.is_vector() && other.is_arithmetic() && rank(other) > rank(vector) {
            let lane = self.show(vector.lane());
            diagnostic.help = Some(format!("the scalar outranks the vector's elements: make it a '{lane}'"));
        } else if a != b && other.is_vector() {
            diagnostic.help = self.conversion_advice(other, vector);
        } else if [a, b].iter().any(|&ty| matches!(self.types.kind(ty), Kind::Atomic(_))) {
            diagnostic.help = Some("use atomic_load, atomic_store and the other atomic functions".into());
        }
        self.report(diagnostic)
    }

    #[inline(never)]
    pub fn operate(&mut self, op: BinaryOp, left: ExprId, right: ExprId, operator: Token) -> Result<ExprId> {
        let (left, right) = (self.rvalue(left)?, self.rvalue(right)?);
        let (a, b, loc) = (self.value_type(left), self.value_type(right), operator.loc);
        if op.is_logical() && !a.is_vector() && !b.is_vector() {
            return self.short_circuit(op, left, right, loc);
        }
        match operand_type(op, a, b) {
            Some(ty) => Ok(self.apply_binary(op, left, right, ty, loc)),
            None => self.on_pointers(op, left, right, operator),
        }
    }

    /// Converts both operands to `ty`, and applies `op`.
    pub(super) fn apply_binary(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        ty: Type,
        loc: Loc,
    ) -> ExprId {
        let (left, right) = (self.convert(left, ty), self.convert(right, ty));
        let gives_truth = op.is_comparison() || op.is_logical();
        if let (Some(a), Some(b)) = (self.tree.constant(left), self.tree.constant(right))
            && let Some(bits) = scalar::binary(op, ty, a, b)
        {
            self.forget(right);
            return self.become_constant(left, bits, if gives_truth { Type::INT } else { ty });
        }
        if !gives_truth {
            let kind = if self.may_contract(op, ty) { ExprKind::Contract } else { ExprKind::Binary };
            return self.node(kind(op, left, right), ty, loc);
        }
        if ty.is_vector() {
            return self.node(ExprKind::Binary(op, left, right), ty.mask(), loc);
        }
        let truth = self.node(ExprKind::Binary(op, left, right), Type::BOOL, loc);
        self.convert(truth, Type::INT)
    }

    fn may_contract(&self, op: BinaryOp, ty: Type) -> bool {
        matches!(op, BinaryOp::Add | BinaryOp::Sub) && ty.has_floats() && self.pragmas.contract
    }

    fn short_circuit(&mut self, op: BinaryOp, left: ExprId, right: ExprId, loc: Loc) -> Result<ExprId> {
        let (right, left) = (self.truth(right)?, self.truth(left)?);
        let truth = match self.tree.constant(left) {
            Some(bits) if (bits != 0) == (op == BinaryOp::LogicalOr) => left,
            Some(_) => right,
            None => self.node(ExprKind::Logical(op, left, right), Type::BOOL, loc),
        };
        Ok(self.convert(truth, Type::INT))
    }

    fn on_pointers(&mut self, op: BinaryOp, left: ExprId, right: ExprId, operator: Token) -> Result<ExprId> {
        let (a, b, loc) = (self.value_type(left), self.value_type(right), operator.loc);
        match (op, self.types.pointee(a), self.types.pointee(b)) {
            (BinaryOp::Add | BinaryOp::Sub, Some(_), None) if b.is_integer() => {
                self.offset(op, left, right, loc)
            }
            (BinaryOp::Add, None, Some(_)) if a.is_integer() => self.offset(op, right, left, loc),
            (BinaryOp::Sub, Some(x), Some(y)) if self.types.compatible(x, y) => {
                self.require_stride(x, loc)?;
                let ty = self.common_pointer(left, right, loc)?;
                let kind = ExprKind::Distance(self.convert(left, ty), self.convert(right, ty));
                Ok(self.node(kind, self.types.size_type(true), loc))
            }
            (_, Some(_), Some(_)) if op.is_comparison() => {
                let ty = self.common_pointer(left, right, loc)?;
                Ok(self.apply_binary(op, left, right, ty, loc))
            }
            (_, Some(_), None) | (_, None, Some(_))
                if op.is_comparison() && (a.is_integer() || b.is_integer()) =>
            {
                let (ty, integer) = if a.is_integer() { (b, left) } else { (a, right) };
                if !self.is_null(integer) {
                    self.warn(loc, "comparison between a pointer and an integer");
                }
                Ok(self.apply_binary(op, left, right, ty, loc))
            }
            _ => Err(self.invalid_operands(operator.kind.text(), a, b, loc)),
        }
    }

    fn require_stride(&mut self, pointee: Type, loc: Loc) -> Result {
        if pointee.is(Type::VOID) { Ok(()) } else { self.require_complete(pointee, loc) }
    }

    pub(super) fn offset(
        &mut self,
        op: BinaryOp,
        pointer: ExprId,
        index: ExprId,
        loc: Loc,
    ) -> Result<ExprId> {
        let ty = self.value_type(pointer);
        self.require_stride(self.types.pointee(ty).unwrap_or(Type::VOID), loc)?;
        Ok(self.node(ExprKind::Offset(op, pointer, index), ty, loc))
    }

    /// The type to which two pointers convert, to be compared or chosen between.
    fn common_pointer(&mut self, left: ExprId, right: ExprId, loc: Loc) -> Result<Type> {
        let (a, b) = (self.value_type(left), self.value_type(right));
        let (x, y) = match self.types.pointee(a).zip(self.types.pointee(b)) {
            _ if self.is_null(left) && self.types.is_pointer(b) => return Ok(b),
            Some(pointees) if a != b && !self.is_null(right) => pointees,
            _ => return Ok(a),
        };
        let (wider, other) = if encloses(x.space(), y.space()) { (x, y) } else { (y, x) };
        if !encloses(wider.space(), other.space()) {
            let message =
                format!("'{}' and '{}' point into different address spaces", self.show(a), self.show(b));
            return self.fail(loc, message);
        }
        let compatible = self.types.compatible(x, y);
        if !compatible && !x.is(Type::VOID) && !y.is(Type::VOID) {
            self.warn(loc, format!("incompatible pointer types: '{}' and '{}'", self.show(a), self.show(b)));
        }
        let pointee = if compatible { wider } else { Type::VOID.within(wider) };
        self.pointer_to(pointee.with(other.qualifiers()), loc)
    }

    pub fn comma(&mut self, left: ExprId, right: ExprId, loc: Loc) -> Result<ExprId> {
        let (left, right) = (self.rvalue(left)?, self.rvalue(right)?);
        Ok(self.node(ExprKind::Comma(left, right), self.value_type(right), loc))
    }

    /// `condition ? then : otherwise`, where `then` may be left out.
    #[inline(never)]
    pub fn choose(
        &mut self,
        condition: ExprId,
        then: Option<ExprId>,
        otherwise: ExprId,
        loc: Loc,
    ) -> Result<ExprId> {
        let (condition, otherwise) = (self.rvalue(condition)?, self.rvalue(otherwise)?);
        let tested = self.value_type(condition);
        if tested.has_floats() {
            let diagnostic =
                Diagnostic::error(loc, format!("the condition of '?:' cannot be a '{}'", self.show(tested)));
            return Err(self.report(diagnostic.with_help("compare it with zero")));
        }
        let Some(then) = then else {
            if !tested.is_integer() && !self.types.is_pointer(tested) {
                return self.fail(
                    loc,
                    format!("'?:' with no middle operand needs a scalar, not '{}'", self.show(tested)),
                );
            }
            let ty = self.common_arm_type(condition, otherwise, loc)?;
            if ty.is_vector() || ty == Type::VOID {
                return Err(self.invalid_operands("?:", tested, ty, loc));
            }
            let kind = ExprKind::Otherwise(self.convert(condition, ty), self.convert(otherwise, ty));
            return Ok(self.node(kind, ty, loc));
        };
        let then = self.rvalue(then)?;
        let (condition, ty) = match tested.is_vector() {
            true => (condition, self.selected_type(tested, then, otherwise, loc)?),
            false => (self.truth(condition)?, self.common_arm_type(then, otherwise, loc)?),
        };
        if let Some(bits) = self.tree.constant(condition) {
            let chosen = self.convert(if bits != 0 { then } else { otherwise }, ty);
            return Ok(self.detached(chosen));
        }
        let kind = ExprKind::Conditional(condition, self.convert(then, ty), self.convert(otherwise, ty));
        Ok(self.node(kind, ty, loc))
    }

    fn common_arm_type(&mut self, then: ExprId, otherwise: ExprId, loc: Loc) -> Result<Type> {
        let (a, b) = (self.value_type(then), self.value_type(otherwise));
        if let Some(ty) = common_type(a, b) {
            return Ok(ty);
        }
        match (self.types.kind(a), self.types.kind(b)) {
            (Kind::Void, _) | (_, Kind::Void) => Ok(Type::VOID),
            (Kind::Record(_) | Kind::Event | Kind::ReserveId | Kind::Image(_) | Kind::Sampler, _)
                if a == b =>
            {
                Ok(a)
            }
            (Kind::Pointer(_), Kind::Pointer(_)) => self.common_pointer(then, otherwise, loc),
            (Kind::Pointer(_), _) | (_, Kind::Pointer(_)) if a.is_integer() || b.is_integer() => {
                let (ty, integer) = if a.is_integer() { (b, then) } else { (a, otherwise) };
                if !self.is_null(integer) {
                    self.warn(loc, "'?:' chooses between a pointer and an integer");
                }
                Ok(ty)
            }
            _ => Err(self.invalid_operands("?:", a, b, loc)),
        }
    }

    /// The result of `?:` with a vector for its condition. Two scalars are not promoted, but become vectors.
    fn selected_type(&mut self, mask: Type, then: ExprId, otherwise: ExprId, loc: Loc) -> Result<Type> {
        let (a, b) = (self.value_type(then), self.value_type(otherwise));
        let Some(mut ty) = common_type(a, b) else { return Err(self.invalid_operands("?:", a, b, loc)) };
        if !ty.is_vector() {
            let greater = std::cmp::max_by_key(a, b, |&ty| rank(ty));
            ty = Type::vector(greater.number().map_or(Scalar::Int, |(scalar, _)| scalar), mask.lanes());
        }
        if ty.mask() != mask.mask() {
            let (mask, ty) = (self.show(mask), self.show(ty));
            let rule = "must have elements of the same number and size";
            return self.fail(loc, format!("the condition '{mask}' and the result '{ty}' {rule}"));
        }
        Ok(ty)
    }

    #[inline(never)]
    pub fn assign(&mut self, target: ExprId, value: ExprId, loc: Loc) -> Result<ExprId> {
        let ty = self.modifiable(target, loc)?;
        if matches!(self.types.kind(ty), Kind::Image(_) | Kind::Sampler | Kind::Pipe(..) | Kind::Atomic(_)) {
            return Err(self.invalid_operands("=", ty, self.value_type(value), loc));
        }
        let value = self.convert_for(Use::Assignment, value, ty)?;
        Ok(self.node(ExprKind::Assign(target, value), ty, loc))
    }

    /// A compound assignment.
    #[inline(never)]
    pub fn update(&mut self, op: BinaryOp, target: ExprId, value: ExprId, operator: Token) -> Result<ExprId> {
        let (ty, mut value) = (self.modifiable(target, operator.loc)?, self.rvalue(value)?);
        let given = self.value_type(value);
        let mut contract = false;
        match (operand_type(op, ty, given), self.types.pointee(ty)) {
            (Some(computed), _) if computed.lanes() == ty.lanes() => {
                (value, contract) = (self.convert(value, computed), self.may_contract(op, computed));
            }
            (_, Some(pointee)) if given.is_integer() && matches!(op, BinaryOp::Add | BinaryOp::Sub) => {
                self.require_stride(pointee, operator.loc)?;
            }
            _ => return Err(self.invalid_operands(operator.kind.text(), ty, given, operator.loc)),
        }
        Ok(self.node(ExprKind::Update { op, target, value, gives_old: false, contract }, ty, operator.loc))
    }

    /// `++` or `--`.
    #[inline(never)]
    pub fn increment(&mut self, operator: Token, target: ExprId, postfix: bool) -> Result<ExprId> {
        let ty = self.value_type(target);
        let op = if operator.kind == TokenKind::PlusPlus { BinaryOp::Add } else { BinaryOp::Sub };
        if !self.types.is_pointer(ty) && (!is_numeric(ty) || ty.is_vector() && ty.has_floats()) {
            return Err(self.invalid_operand(operator, ty));
        }
        let one = self.constant(1, if ty.is_vector() { ty.lane() } else { Type::INT }, operator.loc);
        let update = self.update(op, target, one, operator)?;
        if let Expr { kind: ExprKind::Update { gives_old, .. }, .. } = &mut self.tree[update] {
            *gives_old = postfix;
        }
        Ok(update)
    }
}
