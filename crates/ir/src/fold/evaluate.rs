//! Evaluates operations on constants, a lane at a time.
//!
//! Float arithmetic is done in `f64` and rounded to the type. For one addition, multiplication or
//! division of halves or floats, that is the correctly rounded result. What the device alone decides
//! (division by zero, a float beyond an integer's range) is left to it.

use crate::{BinaryOp, Builder, CastOp, Compare, Op, Scalar, Type, UnaryOp, Value};
use rustc_apfloat::ieee::{Double, Half};
use rustc_apfloat::{Float, FloatConvert};

/// The bits of the nearest `ty` to `value`.
pub(crate) fn float_bits(ty: Type, value: f64) -> u64 {
    match ty.scalar {
        Scalar::F16 => {
            let half: Half = Double::from_bits(value.to_bits().into()).convert(&mut false).value;
            half.to_bits() as u64
        }
        Scalar::F32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    }
}

impl Type {
    /// The number that the `bits` of one float lane stand for.
    pub fn float_value(self, bits: u64) -> f64 {
        match self.scalar {
            Scalar::F16 => {
                let double: Double = Half::from_bits(bits.into()).convert(&mut false).value;
                f64::from_bits(double.to_bits() as u64)
            }
            Scalar::F32 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    /// The bits of the nearest float lane to a computed `value`. Hosts differ in the NaNs that they
    /// compute, so every NaN becomes the same one.
    pub fn rounded_bits(self, value: f64) -> u64 {
        match self.scalar {
            _ if !value.is_nan() => float_bits(self, value),
            Scalar::F16 => 0x7e00,
            Scalar::F32 => 0x7fc0_0000,
            _ => 0x7ff8_0000_0000_0000,
        }
    }

    pub const fn sign_bit(self) -> u64 {
        1 << (self.lane_bits() - 1)
    }
}

impl BinaryOp {
    pub fn is_commutative(self) -> bool {
        use BinaryOp::*;
        matches!(self, Add | Mul | And | Or | Xor | FAdd | FMul)
    }

    fn evaluate(self, ty: Type, a: u64, b: u64) -> Option<u64> {
        let (signed_a, signed_b) = (ty.sign_extend(a), ty.sign_extend(b));
        let count = b % u64::from(ty.lane_bits());
        let float = |op: fn(f64, f64) -> f64| ty.rounded_bits(op(ty.float_value(a), ty.float_value(b)));
        Some(match self {
            BinaryOp::Add => a.wrapping_add(b),
            BinaryOp::Sub => a.wrapping_sub(b),
            BinaryOp::Mul => a.wrapping_mul(b),
            BinaryOp::UDiv => a.checked_div(b)?,
            BinaryOp::SDiv => signed_a.checked_div(signed_b)? as u64,
            BinaryOp::URem => a.checked_rem(b)?,
            BinaryOp::SRem => signed_a.checked_rem(signed_b)? as u64,
            BinaryOp::And => a & b,
            BinaryOp::Or => a | b,
            BinaryOp::Xor => a ^ b,
            BinaryOp::Shl => a << count,
            BinaryOp::LShr => a >> count,
            BinaryOp::AShr => (signed_a >> count) as u64,
            BinaryOp::FAdd => float(|a, b| a + b),
            BinaryOp::FSub => float(|a, b| a - b),
            BinaryOp::FMul => float(|a, b| a * b),
            BinaryOp::FDiv => float(|a, b| a / b),
        })
    }
}

impl Compare {
    pub(super) fn evaluate(self, ty: Type, a: u64, b: u64) -> bool {
        match self {
            Compare::Eq => a == b,
            Compare::Ne => a != b,
            Compare::ULt => a < b,
            Compare::ULe => a <= b,
            Compare::SLt => ty.sign_extend(a) < ty.sign_extend(b),
            Compare::SLe => ty.sign_extend(a) <= ty.sign_extend(b),
            Compare::FEq => ty.float_value(a) == ty.float_value(b),
            Compare::FNe => ty.float_value(a) != ty.float_value(b),
            Compare::FLt => ty.float_value(a) < ty.float_value(b),
            Compare::FLe => ty.float_value(a) <= ty.float_value(b),
        }
    }
}

impl CastOp {
    fn evaluate(self, from: Type, to: Type, bits: u64) -> Option<u64> {
        // Through `f64`, a 64-bit integer would be rounded twice on its way to a float.
        let from_integer = |value: i128| match to.scalar {
            Scalar::F32 => (value as f32).to_bits().into(),
            _ => float_bits(to, value as f64),
        };
        let to_integer = |low: i128, high: i128| {
            let value = from.float_value(bits);
            (!value.is_nan() && (low..=high).contains(&(value as i128))).then_some(value as i128 as u64)
        };
        match self {
            CastOp::Trunc | CastOp::ZExt | CastOp::Bitcast => Some(bits),
            CastOp::SExt => Some(from.sign_extend(bits) as u64),
            CastOp::FloatToSigned => to_integer(-i128::from(to.sign_bit()), i128::from(to.sign_bit()) - 1),
            CastOp::FloatToUnsigned => to_integer(0, to.lane_mask().into()),
            CastOp::SignedToFloat => Some(from_integer(from.sign_extend(bits).into())),
            CastOp::UnsignedToFloat => Some(from_integer(bits.into())),
            CastOp::FloatToFloat => Some(to.rounded_bits(from.float_value(bits))),
            CastOp::PtrToInt | CastOp::IntToPtr | CastOp::SpaceCast => (bits == 0).then_some(0),
        }
    }
}

impl Op {
    /// One lane of the result of an operation that works lane by lane, from that lane of each operand.
    /// `from` is the type of the first operand.
    pub fn evaluate(self, from: Type, to: Type, operands: &[u64]) -> Option<u64> {
        let bits = match (self, operands) {
            (Op::Unary(UnaryOp::Not), &[a]) => !a,
            (Op::Unary(UnaryOp::FNeg), &[a]) => a ^ to.sign_bit(),
            (Op::Binary(op), &[a, b]) => op.evaluate(to, a, b)?,
            (Op::MulAdd, &[a, b, c]) => BinaryOp::FAdd.evaluate(to, BinaryOp::FMul.evaluate(to, a, b)?, c)?,
            (Op::Compare(op), &[a, b]) => op.evaluate(from, a, b).into(),
            (Op::Cast(op), &[a]) if from.lanes == to.lanes => op.evaluate(from, to, a)?,
            (Op::Select, &[condition, a, b]) => [b, a][condition as usize],
            _ => return None,
        };
        Some(bits & to.lane_mask())
    }
}

/// The value of an instruction whose operands are all constants.
pub(super) fn constants(builder: &mut Builder, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
    let &first = operands.first()?;
    let from = builder.ty(first);
    match op {
        Op::Cast(CastOp::Bitcast | CastOp::Trunc) | Op::Extract(_) if builder.is_undefined(first) => {
            Some(builder.undefined(ty))
        }
        Op::Cast(CastOp::Bitcast) if from.lanes != ty.lanes => reinterpret(builder, first, ty),
        Op::Extract(lane) => builder.lane(first, lane).map(|bits| builder.splat_bits(ty, bits)),
        Op::Unary(_) | Op::Binary(_) | Op::MulAdd | Op::Compare(_) | Op::Cast(_) | Op::Select => {
            let mut lanes = [0; 16];
            for lane in 0..ty.lanes {
                let mut bits = [0; 3];
                for (bits, &operand) in bits.iter_mut().zip(operands) {
                    *bits = builder.lane(operand, lane)?;
                }
                lanes[usize::from(lane)] = op.evaluate(from, ty, &bits[..operands.len()])?;
            }
            Some(builder.lane_bits(ty, &lanes[..ty.lanes.into()]))
        }
        _ => None,
    }
}

fn reinterpret(builder: &mut Builder, value: Value, to: Type) -> Option<Value> {
    let from = builder.ty(value);
    let width = from.lane_bits() as usize / 8;
    let mut bytes = [0; 128];
    for (lane, chunk) in (0..from.lanes).zip(bytes.chunks_mut(width)) {
        chunk.copy_from_slice(&builder.lane(value, lane)?.to_le_bytes()[..width]);
    }
    Some(builder.constant_from_bytes(to, &bytes))
}

impl Builder {
    /// The numeric constant that little-endian `bytes` begin with. Missing bytes are zero.
    pub fn constant_from_bytes(&mut self, ty: Type, bytes: &[u8]) -> Value {
        let mut lanes = [0; 16];
        for (lane, chunk) in lanes.iter_mut().zip(bytes.chunks(ty.lane_bits() as usize / 8)) {
            *lane = chunk.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        }
        self.lane_bits(ty, &lanes[..ty.lanes.into()])
    }
}
