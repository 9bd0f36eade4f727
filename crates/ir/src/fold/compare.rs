//! Rules for comparisons and selects.

use super::cast::narrow_pair;
use crate::Compare::*;
use crate::{BinaryOp, Builder, CastOp, Compare, ConstantKind, Function, Op, Type, UnaryOp, Value};

pub(super) fn compare(
    builder: &mut Builder,
    op: Compare,
    ty: Type,
    left: Value,
    right: Value,
) -> Option<Value> {
    if matches!(op, Eq | Ne | FEq | FNe) && left.is_constant() && !right.is_constant() {
        return Some(builder.compare(op, right, left));
    }
    if let Some(value) = compare_choice(builder, op, ty, left, right) {
        return Some(value);
    }
    let operand = builder.ty(left);
    if operand.is_float() {
        return None;
    }
    if let Some(outcome) = known_outcome(builder, op, left, right) {
        return Some(builder.splat_bits(ty, outcome.into()));
    }
    if operand.is_bool() && matches!(op, Eq | Ne) {
        let same = (builder.bits(right)? == 1) == (op == Eq);
        return Some(if same { left } else { builder.unary(UnaryOp::Not, left) });
    }
    if let (Eq | Ne, Some((a, 1, 0)), Some((b, 1, 0))) =
        (op, as_choice(builder, left), as_choice(builder, right))
    {
        return Some(builder.compare(op, a, b));
    }
    if operand.lane_bits() != 64 || !operand.is_int() {
        return None;
    }
    if let Some((left, right)) = narrow_pair(builder, CastOp::SExt, left, right) {
        return Some(builder.compare(op, left, right));
    }
    let (left, right) = narrow_pair(builder, CastOp::ZExt, left, right)?;
    let unsigned = match op {
        SLt => ULt,
        SLe => ULe,
        _ => op,
    };
    Some(builder.compare(unsigned, left, right))
}

fn known_outcome(function: &Function, op: Compare, left: Value, right: Value) -> Option<bool> {
    let is_object = |value| {
        matches!(function.definition(value), Some((Op::Var { .. }, _)))
            || matches!(function.constant(value), Some(ConstantKind::Global(_)))
    };
    match (op, function.bits(left), function.bits(right)) {
        _ if left == right => Some(matches!(op, Eq | ULe | SLe)),
        (ULt, _, Some(0)) => Some(false),
        (ULe, Some(0), _) => Some(true),
        (Eq | Ne, _, Some(0)) if is_object(left) => Some(op == Ne),
        (ULt, _, Some(limit)) => (function.possible_bits(left) < limit).then_some(true),
        _ => None,
    }
}

/// A value that is one of two constants: its condition, and its bits when that holds and when not.
fn as_choice(function: &Function, value: Value) -> Option<(Value, u64, u64)> {
    let ty = function.ty(value);
    let (condition, if_true, if_false) = match function.definition(value)? {
        (Op::Cast(CastOp::ZExt), &[condition]) => (condition, 1, 0),
        (Op::Cast(CastOp::SExt), &[condition]) => (condition, ty.lane_mask(), 0),
        (Op::Select, &[condition, a, b]) => (condition, function.bits(a)?, function.bits(b)?),
        _ => return None,
    };
    (function.ty(condition) == ty.as_bool()).then_some((condition, if_true, if_false))
}

/// Compares a constant with each of the two constants that the other operand can be.
fn compare_choice(builder: &mut Builder, op: Compare, ty: Type, left: Value, right: Value) -> Option<Value> {
    let (choice, constant) = if left.is_constant() { (right, left) } else { (left, right) };
    let constant = builder.bits(constant)?;
    let (condition, if_true, if_false) = as_choice(builder, choice)?;
    let outcome = |bits| {
        let (a, b) = if choice == left { (bits, constant) } else { (constant, bits) };
        op.evaluate(builder.ty(left), a, b)
    };
    Some(match (outcome(if_true), outcome(if_false)) {
        (true, false) => condition,
        (false, true) => builder.unary(UnaryOp::Not, condition),
        (both, _) => builder.splat_bits(ty, both.into()),
    })
}

pub(super) fn select(builder: &mut Builder, ty: Type, condition: Value, a: Value, b: Value) -> Option<Value> {
    if let Some(bits) = builder.bits(condition) {
        return Some(if bits == 0 { b } else { a });
    }
    if a == b || builder.is_undefined(b) || builder.is_undefined(condition) {
        return Some(a);
    }
    if builder.is_undefined(a) {
        return Some(b);
    }
    if let Some((Op::Unary(UnaryOp::Not), &[inverse])) = builder.definition(condition) {
        return Some(builder.select(inverse, b, a));
    }
    match (builder.definition(a), builder.definition(b)) {
        (Some((Op::Select, &[same, a, _])), _) if same == condition => {
            return Some(builder.select(same, a, b));
        }
        (_, Some((Op::Select, &[same, _, b]))) if same == condition => {
            return Some(builder.select(same, a, b));
        }
        _ => {}
    }
    if ty.is_int() && builder.ty(condition) == ty.as_bool() {
        return match (builder.bits(a)?, builder.bits(b)?) {
            (1, 0) => Some(builder.cast(CastOp::ZExt, condition, ty)),
            (all, 0) if all == ty.lane_mask() => Some(builder.cast(CastOp::SExt, condition, ty)),
            _ => None,
        };
    }
    if builder.ty(condition) != ty {
        return None;
    }
    match (builder.bits(a), builder.bits(b)) {
        (_, Some(0)) => Some(builder.binary(BinaryOp::And, condition, a)),
        (Some(1), _) => Some(builder.binary(BinaryOp::Or, condition, b)),
        (Some(0), Some(1)) => Some(builder.unary(UnaryOp::Not, condition)),
        _ => None,
    }
}
