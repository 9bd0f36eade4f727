//! Evaluates math builtins on constants.
//!
//! `libm` gives the same bits on every host. It works in `f64`, where each of these functions is within
//! OpenCL's limit for doubles, and the result is rounded once more for a narrower type.

use smallvec::SmallVec;
use spiracl_ir::{Builder, Overload, Type, Value};
use std::f64::consts::PI;

pub(super) fn evaluate(
    builder: &mut Builder,
    overload: Overload,
    ty: Type,
    arguments: &[Value],
) -> Option<Value> {
    let name = super::unprefixed(overload);
    let number = |argument: Value, lane: u8| {
        let (ty, bits) = (builder.ty(argument), builder.lane(argument, lane)?);
        let number = if ty.is_float() { ty.float_value(bits) } else { ty.sign_extend(bits) as f64 };
        // Some builtins pass on the sign of a NaN, which rounding would lose.
        (!number.is_nan() && !ty.is_pointer()).then_some(number)
    };
    let lane = |lane| {
        let numbers: Option<SmallVec<[f64; 3]>> =
            arguments.iter().map(|&argument| number(argument, lane)).collect();
        apply(name, &numbers?).map(|result| ty.rounded_bits(result))
    };
    let lanes: SmallVec<[u64; 4]> = (0..ty.lanes).map(lane).collect::<Option<_>>()?;
    Some(builder.lane_bits(ty, &lanes))
}

fn apply(name: &str, numbers: &[f64]) -> Option<f64> {
    Some(match (name, numbers) {
        ("acos", &[x]) => libm::acos(x),
        ("acosh", &[x]) if x >= 1.0 => libm::acosh(x),
        ("acospi", &[x]) => libm::acos(x) / PI,
        ("asin", &[x]) => libm::asin(x),
        ("asinh", &[x]) => libm::asinh(x),
        ("asinpi", &[x]) => libm::asin(x) / PI,
        ("atan", &[x]) => libm::atan(x),
        ("atan2", &[y, x]) => libm::atan2(y, x),
        ("atanh", &[x]) => libm::atanh(x),
        ("atanpi", &[x]) => libm::atan(x) / PI,
        ("cbrt", &[x]) => libm::cbrt(x),
        ("ceil", &[x]) => libm::ceil(x),
        ("copysign", &[x, y]) => libm::copysign(x, y),
        ("cos", &[x]) => libm::cos(x),
        ("cosh", &[x]) => libm::cosh(x),
        ("cospi", &[0.0]) => 1.0,
        ("divide", &[x, y]) => x / y,
        ("erf", &[x]) => libm::erf(x),
        ("erfc", &[x]) => libm::erfc(x),
        ("exp", &[x]) => libm::exp(x),
        ("exp10", &[x]) => libm::pow(10.0, x),
        ("exp2", &[x]) => libm::exp2(x),
        ("expm1", &[x]) => libm::expm1(x),
        ("fabs", &[x]) => libm::fabs(x),
        ("floor", &[x]) => libm::floor(x),
        ("fmax", &[x, y]) => libm::fmax(x, y),
        ("fmin", &[x, y]) => libm::fmin(x, y),
        ("fmod", &[x, y]) => libm::fmod(x, y),
        ("hypot", &[x, y]) => libm::hypot(x, y),
        ("ldexp", &[x, n]) => libm::ldexp(x, n as i32),
        ("log", &[x]) => libm::log(x),
        ("log10", &[x]) => libm::log10(x),
        ("log1p", &[x]) => libm::log1p(x),
        ("log2", &[x]) => libm::log2(x),
        ("pow" | "pown", &[x, y]) => libm::pow(x, y),
        ("powr", &[x, y]) if x > 0.0 && x.is_finite() && y.is_finite() => libm::pow(x, y),
        ("recip", &[x]) => 1.0 / x,
        ("rint", &[x]) => libm::rint(x),
        ("round", &[x]) => libm::round(x),
        ("rsqrt", &[x]) => 1.0 / libm::sqrt(x),
        ("sin", &[x]) => libm::sin(x),
        ("sinh", &[x]) => libm::sinh(x),
        ("sinpi" | "tanpi", &[zero @ 0.0]) => zero,
        ("sqrt", &[x]) => libm::sqrt(x),
        ("tan", &[x]) => libm::tan(x),
        ("tanh", &[x]) => libm::tanh(x),
        ("tgamma", &[x @ 1.0..=20.0]) if x.fract() == 0.0 => (1..x as u32).map(f64::from).product(),
        ("trunc", &[x]) => libm::trunc(x),
        _ => return None,
    })
}
