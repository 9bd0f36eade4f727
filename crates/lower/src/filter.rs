//! Linear filtering at coordinates that a target's samplers take only normalised.

use spiracl_ir::{BinaryOp, Builder, Compare, Type, Value};

/// The sampler multiplies `scaled` by `extent` again. If the two roundings cross a texel's centre,
/// a linear filter takes in a third texel, which may be huge. Then this steps back over the centre.
pub fn keep_between_centres(
    b: &mut Builder,
    position: Value,
    extent: Value,
    scaled: Value,
    mut floor: impl FnMut(&mut Builder, Value) -> Value,
) -> Value {
    let reached = b.binary(BinaryOp::FMul, scaled, extent);
    let [wanted_pair, reached_pair] = [position, reached].map(|position| {
        let half = b.float(Type::F32, 0.5);
        let shifted = b.binary(BinaryOp::FSub, position, half);
        floor(b, shifted)
    });
    let crossed = b.compare(Compare::FNe, wanted_pair, reached_pair);
    // Twice the error, since once may be too little to change `scaled`.
    let error = b.binary(BinaryOp::FSub, position, reached);
    let step = b.binary(BinaryOp::FAdd, error, error);
    let step = b.binary(BinaryOp::FDiv, step, extent);
    let stepped = b.binary(BinaryOp::FAdd, scaled, step);
    b.select(crossed, stepped, scaled)
}
