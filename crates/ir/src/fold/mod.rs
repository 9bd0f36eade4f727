//! Folds an instruction as it is built.
//!
//! An instruction whose operands are all constants is evaluated. Otherwise the rules for its
//! operation look at a bounded number of the instructions behind its operands, so building stays
//! linear. The rules leave these forms:
//!
//! - the constant operand of a commutative operation is on the right, and `x - c` is `x + -c`;
//! - a constant pointer offset is one `PtrAdd` of stride 1 on a pointer that has no such offset;
//! - a cast to the generic space comes after the pointer arithmetic, and never before an access.
//!
//! No rule makes a value of a type that its operands were not made from.

mod bits;
mod cast;
mod compare;
mod evaluate;
mod float;
mod integer;
mod pointer;
mod vector;

pub(crate) use evaluate::float_bits;
pub(crate) use integer::without_wrap;

use crate::{BinaryOp, Builder, CastOp, ConstantKind, Function, Op, Type, Value};

/// A simpler value for the instruction, if there is one.
pub(crate) fn simplify(builder: &mut Builder, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
    if operands.iter().all(|operand| operand.is_constant())
        && let Some(value) = evaluate::constants(builder, op, ty, operands)
    {
        return Some(value);
    }
    match (op, operands) {
        (Op::Unary(op), &[value]) => integer::unary(builder, op, value),
        (Op::Binary(op), &[left, right])
            if op.is_commutative() && left.is_constant() && !right.is_constant() =>
        {
            Some(builder.binary(op, right, left))
        }
        (Op::Binary(op), &[left, right]) if ty.is_float() => float::binary(builder, op, ty, left, right),
        (Op::Binary(op), &[left, right]) => integer::binary(builder, op, ty, left, right),
        (Op::MulAdd, &[a, b, c]) => float::mul_add(builder, a, b, c),
        (Op::Compare(op), &[left, right]) => compare::compare(builder, op, ty, left, right),
        (Op::Cast(op @ (CastOp::PtrToInt | CastOp::IntToPtr | CastOp::SpaceCast)), &[value]) => {
            pointer::cast(builder, op, ty, value)
        }
        (Op::Cast(op), &[value]) => cast::cast(builder, op, ty, value),
        (Op::Select, &[condition, a, b]) => compare::select(builder, ty, condition, a, b),
        (Op::Construct, _) => vector::construct(builder, ty, operands),
        (Op::Extract(lane), &[vector]) => vector::extract(builder, lane, vector),
        (Op::PtrAdd { stride }, &[pointer, index]) => pointer::add(builder, pointer, index, stride),
        (Op::Load(_) | Op::Store(_) | Op::Copy { .. } | Op::Zero { .. }, _) => {
            pointer::access(builder, op, ty, operands)
        }
        _ => None,
    }
}

impl Function {
    /// The bits of one lane of a constant. An undefined value counts as zero.
    pub fn lane(&self, value: Value, lane: u8) -> Option<u64> {
        match self.constant(value)? {
            ConstantKind::Bits(bits) => Some(*bits),
            ConstantKind::Lanes(lanes) => Some(lanes[usize::from(lane)]),
            ConstantKind::Undefined => Some(0),
            ConstantKind::Global(_) => None,
        }
    }

    /// The cast that makes `value`, and its operand.
    pub fn as_cast(&self, value: Value) -> Option<(CastOp, Value)> {
        match self.definition(value)? {
            (Op::Cast(op), &[operand]) => Some((op, operand)),
            _ => None,
        }
    }

    /// `value` as an operation with a constant on the right that is the same in every lane.
    pub fn as_binary_with(&self, value: Value) -> Option<(BinaryOp, Value, u64)> {
        match self.definition(value)? {
            (Op::Binary(op), &[left, right]) => Some((op, left, self.bits(right)?)),
            _ => None,
        }
    }

    /// A pointer as another pointer and a constant number of bytes.
    pub fn base_and_offset(&self, pointer: Value) -> (Value, i64) {
        if let Some((Op::PtrAdd { stride }, &[base, index])) = self.definition(pointer)
            && let Some(index) = self.signed(index)
        {
            return (base, index.wrapping_mul(stride.into()));
        }
        (pointer, 0)
    }
}
