//! Expressions as values.
//!
//! A chain such as `a + b + c + ...` leans left, so `value` walks down its left operands in a loop, and
//! applies the waiting operators on the way back. `&&`, `||` and `?:` do without branches where their
//! operands are cheap and safe to evaluate anyway.

use super::body::{Local, Lowerer};
use super::place::Place;
use crate::tree::{BinaryOp, Expr, ExprId, ExprKind};
use crate::types::{Type, VOLATILE};
use smallvec::SmallVec;
use spiracl_ir::{self as ir, Compare, Value, Values};

/// The most nodes that are evaluated needlessly to save a branch.
const SPECULATED_NODES: u32 = 12;
/// A chain of conditions nests until it is this deep in constructs, and is flat beyond.
pub const NESTED_ARMS: u32 = 24;

impl Lowerer<'_> {
    /// The value of an expression that is not an aggregate. `void` has none, and gives `Value::NONE`.
    pub fn value(&mut self, id: ExprId) -> Value {
        self.nested(id, |this| this.chain(id))
            .unwrap_or_else(|| self.b.undefined(self.ir_type(self.tree[id].ty)))
    }

    /// Evaluates any expression for its effects.
    pub fn discard(&mut self, id: ExprId) {
        let ty = self.tree[id].ty;
        if self.types.is_aggregate(ty) || ty.is(Type::VOID) && ty.space().is_some() {
            self.place(id);
        } else {
            self.value(id);
        }
    }

    fn chain(&mut self, mut id: ExprId) -> Value {
        let floor = self.waiting.len();
        while let Some(left) = self.first_operand(id) {
            self.waiting.push(std::mem::replace(&mut id, left));
        }
        let mut value = self.operand(id);
        while self.waiting.len() > floor
            && let Some(id) = self.waiting.pop()
        {
            value = self.apply(id, value);
        }
        value
    }

    /// The factors of a float product.
    pub fn factors(&self, id: ExprId) -> Option<(ExprId, ExprId)> {
        match self.tree[id].kind {
            ExprKind::Binary(BinaryOp::Mul, left, right) => Some((left, right)),
            _ => None,
        }
    }

    /// The operand that an operator evaluates first, if `apply` can go on from its value.
    fn first_operand(&self, id: ExprId) -> Option<ExprId> {
        match self.tree[id].kind {
            ExprKind::Contract(_, left, _) => Some(self.factors(left).map_or(left, |(first, _)| first)),
            ExprKind::Binary(_, left, _) | ExprKind::Offset(_, left, _) | ExprKind::Logical(_, left, _) => {
                Some(left)
            }
            ExprKind::Convert(left) | ExprKind::Comma(left, _) => {
                let ty = self.tree[left].ty;
                (!self.types.is_aggregate(ty) && (!ty.is(Type::VOID) || ty.space().is_none())).then_some(left)
            }
            ExprKind::Unary(_, left) | ExprKind::Reinterpret(left) | ExprKind::Swizzle(left, _) => Some(left),
            _ => None,
        }
    }

    fn apply(&mut self, id: ExprId, first: Value) -> Value {
        let Expr { kind, ty, loc } = self.tree[id];
        self.b.loc = loc;
        match kind {
            ExprKind::Convert(operand) => self.convert(first, self.tree[operand].ty, ty),
            ExprKind::Reinterpret(_) => self.reinterpret(first, ty),
            ExprKind::Unary(op, _) => self.unary(op, first, ty),
            ExprKind::Swizzle(_, chosen) => self.swizzle(first, chosen, ty.lanes()),
            ExprKind::Binary(op, left, right) => {
                let right = self.value(right);
                self.b.loc = loc;
                self.binary(op, first, right, self.tree[left].ty)
            }
            ExprKind::Contract(op, left, right) => match self.factors(left) {
                Some((_, second)) => {
                    let (second, addend) = (self.value(second), self.value(right));
                    self.b.loc = loc;
                    self.multiply_add([first, second, addend], (op == BinaryOp::Sub).then_some(2))
                }
                None => {
                    let term = self.term(right, true);
                    self.b.loc = loc;
                    self.combine(op, first, term, ty)
                }
            },
            ExprKind::Offset(op, _, index) => {
                let index = self.index(index);
                self.b.loc = loc;
                self.offset(op, first, index, ty)
            }
            ExprKind::Logical(op, _, right) => self.short_circuit(op, first, right),
            ExprKind::Comma(_, second) => self.value_or_effects(second),
            _ => unreachable!("only these have a first operand"),
        }
    }

    fn value_or_effects(&mut self, id: ExprId) -> Value {
        let ty = self.tree[id].ty;
        if !self.types.is_aggregate(ty) && !ty.is(Type::VOID) {
            return self.value(id);
        }
        self.discard(id);
        Value::NONE
    }

    #[inline(never)]
    fn swizzle(&mut self, vector: Value, chosen: u64, lanes: u8) -> Value {
        let indices: SmallVec<[Value; 16]> =
            (0..lanes).map(|n| self.b.u32((chosen >> (4 * n)) as u32 & 15)).collect();
        self.gather(vector, &indices)
    }

    fn operand(&mut self, id: ExprId) -> Value {
        let Expr { kind, ty, loc } = self.tree[id];
        match kind {
            ExprKind::Constant(_) if ty.is(Type::VOID) => Value::NONE,
            ExprKind::Constant(bits) => self.b.splat_bits(self.ir_type(ty), bits),
            ExprKind::Variable(variable) => match (self.tree[variable].constant, self.local(variable)) {
                // Its definition came after this use.
                (Some(bits), _) => self.b.splat_bits(self.ir_type(ty), bits),
                (_, Some(Local::Value(value))) => value,
                (_, Some(Local::Unset)) => self.b.undefined(self.ir_type(ty)),
                _ => self.read(id),
            },
            ExprKind::Literal(_) | ExprKind::Deref(..) | ExprKind::Member(..) | ExprKind::Index(..) => {
                self.read(id)
            }
            ExprKind::Address(object) => self.address(object),
            ExprKind::Call(function, arguments) => self.call(function, arguments, None, loc),
            ExprKind::Builtin(overload, arguments) => self.builtin(overload, arguments, ty, loc),
            ExprKind::Conditional(..) => self.conditional(id, None),
            ExprKind::Statements(compound) => self.statement_expression(compound, None),
            ExprKind::Assign(target, value) => self.assign(id, target, value),
            _ => self.other_operand(id),
        }
    }

    #[inline(never)]
    fn other_operand(&mut self, id: ExprId) -> Value {
        let Expr { kind, ty, loc } = self.tree[id];
        match kind {
            ExprKind::Update { op, target, value, gives_old, contract } => {
                // As in clang, the right side goes first, so that a call there may change the target.
                let is_pointer = self.types.is_pointer(ty);
                let term = if is_pointer { (self.index(value), None) } else { self.term(value, contract) };
                let (target, computed) = (self.target(target), self.tree[value].ty);
                self.b.loc = loc;
                let old = self.read_target(&target);
                let new = if is_pointer {
                    self.offset(op, old, term.0, ty)
                } else {
                    let widened = self.convert(old, ty, computed);
                    let result = self.combine(op, widened, term, computed);
                    self.convert(result, computed, ty)
                };
                self.write_target(&target, new);
                if gives_old { old } else { new }
            }
            ExprKind::Lane(vector, index) => {
                let (vector, index) = (self.value(vector), self.lane_index(index));
                self.gather(vector, &[index])
            }
            ExprKind::Vector(parts) => {
                let mut lanes = Values::new();
                for part in self.tree.list(parts) {
                    let part = self.value(part);
                    lanes.extend(self.b.lanes(part));
                }
                self.b.construct(&lanes)
            }
            ExprKind::Distance(end, start) => {
                let pointers = [self.value(end), self.value(start)];
                self.b.loc = loc;
                self.distance(pointers, self.tree[end].ty)
            }
            ExprKind::Otherwise(first, second) => {
                let first = self.value(first);
                let holds = self.convert(first, ty, Type::BOOL);
                let label = self.b.begin_if(holds);
                self.b.exit(label, &[first]);
                self.b.begin_else();
                self.arm(second, label, None);
                self.b.end_with(self.ir_type(ty))
            }
            ExprKind::Intrinsic(intrinsic, arguments) => self.intrinsic(intrinsic, arguments, loc),
            ExprKind::Block(..) => Value::NONE,
            ExprKind::Convert(operand) => {
                self.discard(operand);
                Value::NONE
            }
            ExprKind::Comma(first, second) => {
                self.discard(first);
                self.value_or_effects(second)
            }
            _ => unreachable!("{kind:?} is not a value"),
        }
    }

    fn read(&mut self, id: ExprId) -> Value {
        let (place, Expr { ty, loc, .. }) = (self.place(id), self.tree[id]);
        self.b.loc = loc;
        self.load(place, self.ir_type(ty))
    }

    #[inline(never)]
    fn assign(&mut self, id: ExprId, target: ExprId, value: ExprId) -> Value {
        let value = self.value(value);
        let target = self.target(target);
        self.b.loc = self.tree[id].loc;
        self.write_target(&target, value);
        value
    }

    /// Whether an expression is small, has no effects, and cannot fault.
    fn is_cheap(&self, id: ExprId, budget: &mut u32) -> bool {
        let Some(left) = budget.checked_sub(1) else { return false };
        *budget = left;
        let Expr { kind, ty, .. } = self.tree[id];
        match kind {
            _ if ty.is(Type::VOID) || ty.has(VOLATILE) || self.ir_type(ty).is_handle() => false,
            ExprKind::Constant(_) => true,
            ExprKind::Variable(variable) => self.local(variable).is_some(),
            ExprKind::Binary(BinaryOp::Div | BinaryOp::Rem, ..) => false,
            ExprKind::Convert(a)
            | ExprKind::Reinterpret(a)
            | ExprKind::Unary(_, a)
            | ExprKind::Swizzle(a, _)
            | ExprKind::Member(a, _) => self.is_cheap(a, budget),
            ExprKind::Binary(_, a, b) | ExprKind::Contract(_, a, b) | ExprKind::Logical(_, a, b) => {
                self.is_cheap(a, budget) && self.is_cheap(b, budget)
            }
            ExprKind::Conditional(a, b, c) => {
                [a, b, c].into_iter().all(|operand| self.is_cheap(operand, budget))
            }
            _ => false,
        }
    }

    fn are_cheap(&self, operands: &[ExprId]) -> bool {
        let mut budget = SPECULATED_NODES;
        operands.iter().all(|&operand| self.is_cheap(operand, &mut budget))
    }

    fn short_circuit(&mut self, op: BinaryOp, left: Value, right: ExprId) -> Value {
        let is_and = op == BinaryOp::LogicalAnd;
        if self.are_cheap(&[right]) {
            let right = self.value(right);
            return self.b.binary(if is_and { ir::BinaryOp::And } else { ir::BinaryOp::Or }, left, right);
        }
        let label = self.b.begin_if(left);
        for evaluates in [is_and, !is_and] {
            let value = if evaluates { self.value(right) } else { self.b.bool(!is_and) };
            self.b.exit(label, &[value]);
            if evaluates == is_and {
                self.b.begin_else();
            }
        }
        self.b.end_with(ir::Type::BOOL)
    }

    /// Leaves `label` with the value of one arm of a `?:`, or with that value in `into`.
    fn arm(&mut self, id: ExprId, label: Value, into: Option<Place>) {
        let value = match into {
            Some(place) => {
                self.initialize_place(place, id);
                Value::NONE
            }
            None => self.value_or_effects(id),
        };
        self.b.exit(label, (value != Value::NONE).then_some(value).as_slice());
    }

    /// `?:`. An aggregate's value goes `into` a place.
    #[inline(never)]
    pub fn conditional(&mut self, id: ExprId, into: Option<Place>) -> Value {
        let parts = |id: ExprId| match self.tree[id].kind {
            ExprKind::Conditional(condition, then, otherwise) => Some((condition, then, otherwise)),
            _ => None,
        };
        let (condition, then, otherwise) = parts(id).expect("this is a conditional");
        let (ty, by_lane) = (self.tree[id].ty, self.tree[condition].ty.is_vector());
        if by_lane || into.is_none() && self.are_cheap(&[then, otherwise]) {
            let mut condition = self.value(condition);
            let (then, otherwise) = (self.value(then), self.value(otherwise));
            if by_lane {
                condition = self.b.compare_with(Compare::SLt, condition, 0);
            }
            return self.b.select(condition, then, otherwise);
        }
        let arms = std::iter::successors(parts(id), |&(.., otherwise)| parts(otherwise));
        let arms: SmallVec<[_; 4]> =
            arms.take_while(|&(condition, ..)| !self.tree[condition].ty.is_vector()).collect();
        if self.depth + arms.len() as u32 <= NESTED_ARMS || arms.len() == 1 {
            let condition = self.value(condition);
            let label = self.b.begin_if(condition);
            self.arm(then, label, into);
            self.b.begin_else();
            self.arm(otherwise, label, into);
        } else {
            let label = self.b.begin_block();
            for &(condition, then, _) in &arms {
                let condition = self.value(condition);
                self.b.begin_if(condition);
                self.arm(then, label, into);
                self.b.end();
            }
            self.arm(arms[arms.len() - 1].2, label, into);
        }
        if into.is_none() && !ty.is(Type::VOID) {
            return self.b.end_with(self.ir_type(ty));
        }
        self.b.end();
        Value::NONE
    }
}
