//! Rules for integer and boolean arithmetic.

use super::cast::narrow_pair;
use crate::BinaryOp::*;
use crate::{BinaryOp, Builder, CastOp, Compare, Op, Type, UnaryOp, Value};

pub(super) fn unary(builder: &mut Builder, op: UnaryOp, value: Value) -> Option<Value> {
    match builder.definition(value)? {
        (Op::Unary(inner), &[operand]) if inner == op => Some(operand),
        (Op::Compare(compare), &[a, b]) => Some(match compare {
            Compare::Eq => builder.compare(Compare::Ne, a, b),
            Compare::Ne => builder.compare(Compare::Eq, a, b),
            Compare::ULt => builder.compare(Compare::ULe, b, a),
            Compare::ULe => builder.compare(Compare::ULt, b, a),
            Compare::SLt => builder.compare(Compare::SLe, b, a),
            Compare::SLe => builder.compare(Compare::SLt, b, a),
            Compare::FEq => builder.compare(Compare::FNe, a, b),
            Compare::FNe => builder.compare(Compare::FEq, a, b),
            Compare::FLt | Compare::FLe => return None,
        }),
        _ => None,
    }
}

pub(super) fn binary(
    builder: &mut Builder,
    op: BinaryOp,
    ty: Type,
    left: Value,
    right: Value,
) -> Option<Value> {
    let simpler = match builder.bits(right) {
        Some(bits) => with_constant(builder, op, ty, left, bits),
        None => with_variable(builder, op, ty, left, right),
    };
    if simpler.is_some() || !matches!(op, UDiv | URem) || ty.lane_bits() != 64 {
        return simpler;
    }
    // Devices divide 64-bit integers in software.
    let (left, right) = narrow_pair(builder, CastOp::ZExt, left, right)?;
    let narrow = builder.binary(op, left, right);
    Some(builder.cast(CastOp::ZExt, narrow, ty))
}

/// The rules that keep the promise of no signed overflow.
pub(crate) fn without_wrap(
    builder: &mut Builder,
    op: BinaryOp,
    ty: Type,
    left: Value,
    right: Value,
) -> Option<Value> {
    if left.is_constant() {
        return (op != Sub && !right.is_constant()).then(|| builder.binary_no_wrap(op, right, left));
    }
    let constant = builder.signed(right)?;
    let (op, left, constant) = match (op, builder.as_binary_with(left)) {
        (Sub, _) => (Add, left, constant.checked_neg()?),
        (_, Some((inner, x, first))) if inner == op && builder[left].no_signed_wrap => {
            let merge = if op == Add { i64::checked_add } else { i64::checked_mul };
            (op, x, merge(ty.sign_extend(first), constant)?)
        }
        _ => return None,
    };
    (ty.sign_extend(constant as u64) == constant).then(|| {
        let constant = builder.int(ty, constant);
        builder.binary_no_wrap(op, left, constant)
    })
}

fn with_variable(builder: &mut Builder, op: BinaryOp, ty: Type, left: Value, right: Value) -> Option<Value> {
    match op {
        Sub | Xor if left == right => Some(builder.zero(ty)),
        And | Or if left == right => Some(left),
        Shl | LShr | AShr if builder.bits(left) == Some(0) => Some(left),
        Sub => match builder.definition(left)? {
            (Op::Binary(Add), &[a, b] | &[b, a]) if a == right => Some(b),
            _ => None,
        },
        And | Or | Xor => {
            let ((cast, a), (other, b)) = (builder.as_cast(left)?, builder.as_cast(right)?);
            let both_booleans = cast == other && builder.ty(a).is_bool() && builder.ty(b).is_bool();
            both_booleans.then(|| {
                let combined = builder.binary(op, a, b);
                builder.cast(cast, combined, ty)
            })
        }
        _ => None,
    }
}

fn with_constant(builder: &mut Builder, op: BinaryOp, ty: Type, left: Value, bits: u64) -> Option<Value> {
    let all = ty.lane_mask();
    let with = |builder: &mut Builder, op, bits: u64| Some(builder.binary_with(op, left, bits as i64));
    match (op, bits) {
        (Add | Sub | Or | Xor | Shl | LShr | AShr, 0) | (Mul | UDiv | SDiv, 1) => Some(left),
        (Mul, 0) | (URem | SRem, 1) => Some(builder.zero(ty)),
        (Or, _) if bits == all => Some(builder.splat_bits(ty, all)),
        (Xor, _) if bits == all => Some(builder.unary(UnaryOp::Not, left)),
        (Sub, _) => with(builder, Add, bits.wrapping_neg()),
        (UDiv, _) if bits.is_power_of_two() => with(builder, LShr, bits.trailing_zeros().into()),
        (URem, _) if bits.is_power_of_two() => with(builder, And, bits - 1),
        (SDiv, _) if bits < ty.sign_bit() && builder.is_non_negative(left) => with(builder, UDiv, bits),
        (SRem, _) if bits < ty.sign_bit() && builder.is_non_negative(left) => with(builder, URem, bits),
        (AShr, _) if builder.is_non_negative(left) => with(builder, LShr, bits),
        (Shl | LShr | AShr, _) if bits >= ty.lane_bits().into() => None,
        (LShr, _) if builder.possible_bits(left) >> bits == 0 => Some(builder.zero(ty)),
        (And, _) => match builder.possible_bits(left) {
            possible if possible & bits == possible => Some(left),
            possible if possible & bits == 0 => Some(builder.zero(ty)),
            _ => merge_constants(builder, op, ty, left, bits),
        },
        _ => merge_constants(builder, op, ty, left, bits),
    }
}

/// `(x inner first) op second` as one operation on `x`.
fn merge_constants(builder: &mut Builder, op: BinaryOp, ty: Type, left: Value, second: u64) -> Option<Value> {
    let (inner, x, first) = builder.as_binary_with(left)?;
    let width = u64::from(ty.lane_bits());
    if matches!(inner, Shl | LShr | AShr) && first >= width {
        return None;
    }
    let (op, bits) = match (inner, op) {
        (Add, Add) => (Add, first.wrapping_add(second)),
        (Mul, Mul) => (Mul, first.wrapping_mul(second)),
        (And, And) => (And, first & second),
        (Or, Or) => (Or, first | second),
        (Xor, Xor) => (Xor, first ^ second),
        (Shl, Mul) => (Mul, second << first),
        (Mul, Shl) => (Mul, first << second),
        (Shl, Shl) | (LShr, LShr) if first + second >= width => (And, 0),
        (Shl, Shl) | (LShr, LShr) | (AShr, AShr) => (op, (first + second).min(width - 1)),
        (Shl, LShr) if first == second => (And, ty.lane_mask() >> first),
        (LShr | AShr, Shl) if first == second => (And, u64::MAX << first),
        _ => return None,
    };
    Some(builder.binary_with(op, x, bits as i64))
}
