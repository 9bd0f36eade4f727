//! Rules for putting vectors together and taking them apart.

use crate::{Builder, CastOp, Op, Type, Value};

pub(super) fn construct(builder: &mut Builder, ty: Type, lanes: &[Value]) -> Option<Value> {
    let Some(&first) = lanes.iter().find(|&&lane| !builder.is_undefined(lane)) else {
        return Some(builder.undefined(ty));
    };
    if first.is_constant() {
        let mut bits = [0; 16];
        for (bits, &lane) in bits.iter_mut().zip(lanes) {
            *bits = builder.lane(lane, 0)?;
        }
        return Some(builder.lane_bits(ty, &bits[..lanes.len()]));
    }
    let (Op::Extract(_), &[source]) = builder.definition(first)? else { return None };
    let in_place = |(index, &lane): (u8, &Value)| {
        builder.is_undefined(lane) || builder.definition(lane) == Some((Op::Extract(index), &[source]))
    };
    (builder.ty(source) == ty && (0..).zip(lanes).all(in_place)).then_some(source)
}

pub(super) fn extract(builder: &mut Builder, lane: u8, vector: Value) -> Option<Value> {
    let ty = builder.ty(vector);
    match builder.definition(vector)? {
        (Op::Construct, lanes) => Some(lanes[usize::from(lane)]),
        (Op::Cast(op @ (CastOp::ZExt | CastOp::SExt | CastOp::Bitcast)), &[source]) => {
            let from = builder.ty(source);
            let is_constructed = matches!(builder.definition(source), Some((Op::Construct, _)));
            (from.lanes == ty.lanes && (from.is_bool() || is_constructed)).then(|| {
                let scalar = builder.extract(source, lane);
                builder.cast(op, scalar, ty.element())
            })
        }
        _ => None,
    }
}
