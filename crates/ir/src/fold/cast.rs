//! Rules for numeric casts.
//!
//! C widens before it computes, and `size_t` may have 64 bits. Where only the low bits of such a
//! computation are kept, it is done again at the narrow width, and the wide one dies.

use crate::BinaryOp::*;
use crate::CastOp::*;
use crate::{Builder, CastOp, Function, Op, Type, UnaryOp, Value};

/// How many instructions one truncation may look at.
const NARROWING_BUDGET: u32 = 24;

pub(super) fn cast(builder: &mut Builder, op: CastOp, to: Type, value: Value) -> Option<Value> {
    if builder.ty(value) == to {
        return Some(value);
    }
    match (op, builder.as_cast(value)) {
        (Trunc, Some((inner @ (Trunc | ZExt | SExt), source))) => {
            Some(builder.resize(source, to, inner == SExt))
        }
        (Trunc, _) => truncate(builder, value, to),
        (ZExt | SExt, Some((ZExt, source))) => Some(builder.cast(ZExt, source, to)),
        (SExt, Some((SExt, source))) | (Bitcast, Some((Bitcast, source))) => {
            Some(builder.cast(op, source, to))
        }
        (ZExt, Some((Trunc, source))) if builder.ty(source) == to => {
            Some(builder.binary_with(And, source, builder.ty(value).lane_mask() as i64))
        }
        (SExt, _) if builder.is_non_negative(value) => Some(builder.cast(ZExt, value, to)),
        (SignedToFloat | UnsignedToFloat, Some((ZExt, source))) if builder.ty(source).lane_bits() == 32 => {
            Some(builder.cast(UnsignedToFloat, source, to))
        }
        (SignedToFloat, Some((SExt, source))) if builder.ty(source).lane_bits() == 32 => {
            Some(builder.cast(op, source, to))
        }
        (FloatToFloat, Some((FloatToFloat, source)))
            if builder.ty(source).lane_bits() < builder.ty(value).lane_bits() =>
        {
            Some(builder.cast(op, source, to))
        }
        _ => None,
    }
}

fn truncate(builder: &mut Builder, value: Value, to: Type) -> Option<Value> {
    if let Some((And, x, mask)) = builder.as_binary_with(value)
        && mask & to.lane_mask() == to.lane_mask()
    {
        return Some(builder.cast(Trunc, x, to));
    }
    if let Some(low) = builder.low_half(value) {
        return Some(builder.cast(Trunc, low, to));
    }
    if !narrows(builder, value, to, &mut { NARROWING_BUDGET }) {
        return None;
    }
    let (op, operands) = builder.definition(value)?;
    let mut narrow = [Value::NONE; 3];
    let narrow = &mut narrow[..operands.len()];
    narrow.copy_from_slice(operands);
    for operand in &mut narrow[usize::from(op == Op::Select)..] {
        *operand = builder.cast(Trunc, *operand, to);
    }
    Some(builder.emit(op, to, narrow))
}

impl Function {
    /// The first word of a 64-bit integer that was put together from two.
    pub fn low_half(&self, value: Value) -> Option<Value> {
        let (Bitcast, pair) = self.as_cast(value)? else { return None };
        let (Op::Construct, &[low, _]) = self.definition(pair)? else { return None };
        (self.ty(value) == Type::I64 && self.ty(low) == Type::I32).then_some(low)
    }
}

impl Builder {
    /// The low 32 bits of an index, computed in 32 bits even if the wide value has other uses.
    pub fn low_word(&mut self, index: Value) -> Value {
        self.low_word_within(index, &mut { NARROWING_BUDGET })
    }

    fn low_word_within(&mut self, value: Value, budget: &mut u32) -> Value {
        match self.definition(value).filter(|_| *budget > 0 && self.ty(value) == Type::I64) {
            Some((Op::Binary(op), &[left, right]))
                if matches!(op, Add | Sub | Mul)
                    || op == Shl && self.bits(right).is_some_and(|count| count < 32) =>
            {
                *budget -= 1;
                let (left, right) = (self.low_word_within(left, budget), self.low_word_within(right, budget));
                self.binary(op, left, right)
            }
            _ => self.resize(value, Type::I32, true),
        }
    }
}

/// Whether the low bits of `value` can be computed at the width of `to` with no wider operation.
fn narrows(function: &Function, value: Value, to: Type, budget: &mut u32) -> bool {
    let Some((op, operands)) = function.definition(value) else { return true };
    if *budget == 0 {
        return false;
    }
    *budget -= 1;
    let short_count = |count| function.bits(count).is_some_and(|count| count < to.lane_bits().into());
    let extends = |value, by| {
        function
            .as_cast(value)
            .is_some_and(|(op, from)| op == by && function.ty(from).lane_bits() <= to.lane_bits())
    };
    match (op, operands) {
        (Op::Cast(_), _) => {
            extends(value, ZExt) || extends(value, SExt) || function.low_half(value).is_some()
        }
        (Op::Unary(UnaryOp::Not), &[a]) => narrows(function, a, to, budget),
        (Op::Binary(Add | Sub | Mul | And | Or | Xor), &[a, b]) | (Op::Select, &[_, a, b]) => {
            narrows(function, a, to, budget) && narrows(function, b, to, budget)
        }
        (Op::Binary(Shl), &[a, count]) => short_count(count) && narrows(function, a, to, budget),
        (Op::Binary(LShr), &[a, count]) => short_count(count) && extends(a, ZExt),
        (Op::Binary(AShr), &[a, count]) => short_count(count) && extends(a, SExt),
        _ => false,
    }
}

/// The 32-bit values that `extension` makes `left` and `right` from. One of them may be a constant.
pub(super) fn narrow_pair(
    builder: &mut Builder,
    extension: CastOp,
    left: Value,
    right: Value,
) -> Option<(Value, Value)> {
    let narrow = Type::I32.with_lanes(builder.ty(left).lanes);
    let fits = |value| match builder.signed(value) {
        Some(constant) if extension == SExt => i32::try_from(constant).is_ok(),
        Some(constant) => u32::try_from(constant).is_ok(),
        None => {
            builder.as_cast(value).is_some_and(|(op, from)| op == extension && builder.ty(from) == narrow)
        }
    };
    (fits(left) && fits(right))
        .then(|| (builder.cast(Trunc, left, narrow), builder.cast(Trunc, right, narrow)))
}
