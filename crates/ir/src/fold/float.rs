//! Rules for float arithmetic. Each is exact, or asks for the flags that allow it.

use crate::BinaryOp::{FAdd, FDiv, FMul, FSub};
use crate::{BinaryOp, Builder, MathFlags, Type, UnaryOp, Value};

fn number(builder: &Builder, value: Value) -> Option<f64> {
    builder.bits(value).map(|bits| builder.ty(value).float_value(bits))
}

pub(super) fn binary(
    builder: &mut Builder,
    op: BinaryOp,
    ty: Type,
    left: Value,
    right: Value,
) -> Option<Value> {
    let constant = number(builder, right)?;
    let any_zero = builder.math.contains(MathFlags::NO_SIGNED_ZERO);
    let reassociates = builder.math.contains(MathFlags::REASSOCIATE);
    match op {
        FAdd | FSub if constant == 0.0 && (any_zero || constant.is_sign_negative() == (op == FAdd)) => {
            Some(left)
        }
        FMul | FDiv if constant == 1.0 => Some(left),
        FMul | FDiv if constant == -1.0 => Some(builder.unary(UnaryOp::FNeg, left)),
        FMul if constant == 0.0 && any_zero && builder.math.contains(MathFlags::NO_NAN) => Some(right),
        FDiv if is_normal(ty, constant) && is_normal(ty, 1.0 / constant) => {
            let is_power_of_two = constant.to_bits() << 12 == 0;
            (is_power_of_two || reassociates).then(|| {
                let reciprocal = builder.float(ty, 1.0 / constant);
                builder.binary(FMul, left, reciprocal)
            })
        }
        FAdd | FMul if reassociates => {
            let (inner, x, first) = builder.as_binary_with(left)?;
            let first = ty.float_value(first);
            let merged = if op == FAdd { first + constant } else { first * constant };
            (inner == op && builder[left].math.contains(MathFlags::REASSOCIATE) && is_normal(ty, merged))
                .then(|| {
                    let merged = builder.float(ty, merged);
                    builder.binary(op, x, merged)
                })
        }
        _ => None,
    }
}

/// Whether `value` keeps its precision as a `ty`, on a device that flushes denormals too.
fn is_normal(ty: Type, value: f64) -> bool {
    let (least, most) = match ty.lane_bits() {
        16 => (1.0 / 16384.0, 65504.0),
        32 => (f32::MIN_POSITIVE.into(), f32::MAX.into()),
        _ => (f64::MIN_POSITIVE, f64::MAX),
    };
    (least..=most).contains(&value.abs())
}

pub(super) fn mul_add(builder: &mut Builder, a: Value, b: Value, c: Value) -> Option<Value> {
    let is_trivial = |factor| number(builder, factor).is_some_and(|factor| factor == 1.0 || factor == 0.0);
    let adds_nothing = builder.bits(c) == Some(builder.ty(c).sign_bit())
        || builder.bits(c) == Some(0) && builder.math.contains(MathFlags::NO_SIGNED_ZERO);
    (a.is_constant() && b.is_constant() || is_trivial(a) || is_trivial(b) || adds_nothing).then(|| {
        let product = builder.binary(FMul, a, b);
        builder.binary(FAdd, product, c)
    })
}
