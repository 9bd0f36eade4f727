//! C's arithmetic on one lane.
//!
//! An integer is kept in 64 bits, extended as its sign says. A float is kept as its own bits. Arithmetic on
//! `half` and `float` goes through `f64`, which is wide enough that the second rounding changes nothing.

use crate::tree::{BinaryOp, UnaryOp};
use crate::types::Type;
use rustc_apfloat::ieee::{Double, Half};
use rustc_apfloat::{Float, FloatConvert};

/// The value of type `ty` that has these low bits.
pub fn wrap(ty: Type, bits: u64) -> u64 {
    let unused = 64 - ty.lane_bits();
    if ty.is_signed() { ((bits << unused) as i64 >> unused) as u64 } else { bits << unused >> unused }
}

/// The number that an integer stands for.
pub fn integer(ty: Type, bits: u64) -> i128 {
    if ty.is_signed() { (bits as i64).into() } else { bits.into() }
}

pub fn to_f64(ty: Type, bits: u64) -> f64 {
    match ty.lane_bits() {
        16 => {
            let wide: Double = Half::from_bits(bits.into()).convert(&mut false).value;
            f64::from_bits(wide.to_bits() as u64)
        }
        32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

pub fn from_f64(ty: Type, value: f64) -> u64 {
    match ty.lane_bits() {
        // The sign and payload of a NaN that arithmetic makes differ between hosts.
        bits if value.is_nan() => [0x7e00, 0x7fc0_0000, 0x7ff8 << 48][bits as usize / 32],
        16 => {
            let narrow: Half = Double::from_bits(value.to_bits().into()).convert(&mut false).value;
            narrow.to_bits() as u64
        }
        32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    }
}

pub fn is_true(ty: Type, bits: u64) -> bool {
    if ty.has_floats() { bits << (65 - ty.lane_bits()) != 0 } else { bits != 0 }
}

pub fn convert(from: Type, to: Type, bits: u64) -> u64 {
    match (from.has_floats(), to.has_floats()) {
        _ if to.is(Type::BOOL) => is_true(from, bits).into(),
        (false, false) => wrap(to, bits),
        (false, true) if to.lane_bits() == 32 => (integer(from, bits) as f32).to_bits().into(),
        (false, true) => from_f64(to, integer(from, bits) as f64),
        // What is out of range saturates, as in clang, so that `int least = MAXFLOAT` does what was meant.
        (true, false) => {
            let greatest = i128::from(u64::MAX >> (64 - to.lane_bits() + u32::from(to.is_signed())));
            (to_f64(from, bits) as i128).clamp(if to.is_signed() { !greatest } else { 0 }, greatest) as u64
        }
        (true, true) if from.lane_bits() == to.lane_bits() => bits,
        (true, true) => from_f64(to, to_f64(from, bits)),
    }
}

/// `Not` gives 0 or 1.
pub fn unary(op: UnaryOp, ty: Type, bits: u64) -> u64 {
    match op {
        UnaryOp::Negate if ty.has_floats() => bits ^ 1 << (ty.lane_bits() - 1),
        UnaryOp::Negate => wrap(ty, bits.wrapping_neg()),
        UnaryOp::Complement => wrap(ty, !bits),
        UnaryOp::Not => (!is_true(ty, bits)).into(),
        UnaryOp::ByteSwap => bits.swap_bytes() >> (64 - ty.lane_bits()),
    }
}

/// `ty` is the type of both operands. A truth is 0 or 1. Dividing an integer by zero gives nothing.
pub fn binary(op: BinaryOp, ty: Type, a: u64, b: u64) -> Option<u64> {
    use BinaryOp::*;
    let order = || match ty.has_floats() {
        true => to_f64(ty, a).partial_cmp(&to_f64(ty, b)),
        false => Some(integer(ty, a).cmp(&integer(ty, b))),
    };
    let float = |compute: fn(f64, f64) -> f64| from_f64(ty, compute(to_f64(ty, a), to_f64(ty, b)));
    let count = b as u32 & (ty.lane_bits() - 1);
    Some(match op {
        Eq => order().is_some_and(|order| order.is_eq()).into(),
        Ne => order().is_none_or(|order| order.is_ne()).into(),
        Lt => order().is_some_and(|order| order.is_lt()).into(),
        Le => order().is_some_and(|order| order.is_le()).into(),
        Gt => order().is_some_and(|order| order.is_gt()).into(),
        Ge => order().is_some_and(|order| order.is_ge()).into(),
        LogicalAnd => (is_true(ty, a) && is_true(ty, b)).into(),
        LogicalOr => (is_true(ty, a) || is_true(ty, b)).into(),
        Add if ty.has_floats() => float(|a, b| a + b),
        Sub if ty.has_floats() => float(|a, b| a - b),
        Mul if ty.has_floats() => float(|a, b| a * b),
        Div if ty.has_floats() => float(|a, b| a / b),
        Add => wrap(ty, a.wrapping_add(b)),
        Sub => wrap(ty, a.wrapping_sub(b)),
        Mul => wrap(ty, a.wrapping_mul(b)),
        Div => wrap(ty, integer(ty, a).checked_div(integer(ty, b))? as u64),
        Rem => wrap(ty, integer(ty, a).checked_rem(integer(ty, b))? as u64),
        Shl => wrap(ty, a << count),
        Shr => (integer(ty, a) >> count) as u64,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
    })
}
