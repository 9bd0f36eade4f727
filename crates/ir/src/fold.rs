//! Folds an instruction as it is built.

use crate::{Builder, Op, Scalar, Type, Value};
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

/// A simpler value for the instruction, if there is one.
pub(crate) fn simplify(builder: &mut Builder, op: Op, _ty: Type, operands: &[Value]) -> Option<Value> {
    match (op, builder.definition(*operands.first()?)?) {
        (Op::Extract(lane), (Op::Construct, lanes)) => Some(lanes[usize::from(lane)]),
        _ => None,
    }
}
