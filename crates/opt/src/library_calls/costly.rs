//! More rules for powers, for a target whose power functions cost far more than a few comparisons.
//!
//! Each takes a cheaper function that is right at ordinary values, and patches in the special ones.

use super::powers::Call;
use spiracl_ir::{BinaryOp, CastOp, Compare, MathFlags, Op, Type, Value};

/// The largest `float` that an `int` holds. Every power beyond it has overflowed or vanished, and is even.
const LARGEST_COUNT: f64 = 2_147_483_520.0;

impl Call<'_> {
    /// `name` is that of the call, less any `native_` or `half_`.
    pub(super) fn patched(&mut self, name: &str, x: Value, y: Value) -> Option<Value> {
        match (name, self.number(y)) {
            ("rootn", Some(degree @ (2.0 | -2.0))) => self.unsigned_root(x, degree),
            ("powr", Some(exponent @ (0.5 | -0.5))) => self.unsigned_root(x, exponent),
            ("pow", Some(exponent @ (0.5 | -0.5))) => {
                let root = self.unsigned_root(x, exponent)?;
                let is_least = self.compare(Compare::FEq, x, f64::NEG_INFINITY);
                Some(self.replace(root, is_least, if exponent > 0.0 { f64::INFINITY } else { 0.0 }))
            }
            ("powr", Some(exponent @ (-1.0 | 0.0 | 1.0 | 2.0))) => self.small_powr(x, exponent),
            ("powr", _) => self.by_logarithm(x, y),
            ("pown", _) => self.signed_by_logarithm(x, y),
            ("pow", _) => self.whole_pow(x, y).or_else(|| self.unsigned_pow(x, y)),
            _ => None,
        }
    }

    fn compare(&mut self, op: Compare, x: Value, number: f64) -> Value {
        let number = self.builder.float(self.ty, number);
        self.builder.compare(op, x, number)
    }

    /// `value`, but `number` where `condition` holds.
    fn replace(&mut self, value: Value, condition: Value, number: f64) -> Value {
        let number = self.builder.float(self.ty, number);
        self.builder.select(condition, number, value)
    }

    /// The name of the builtin that gives `value`.
    fn maker(&self, value: Value) -> Option<&'static str> {
        let (Op::Builtin(overload), _) = self.builder.definition(value)? else { return None };
        Some(overload.stem())
    }

    /// The square root or its reciprocal, as `direction` is positive or negative, with no sign for -0.
    fn unsigned_root(&mut self, x: Value, direction: f64) -> Option<Value> {
        let root = self.call(if direction > 0.0 { "sqrt" } else { "rsqrt" }, &[x])?;
        self.call("fabs", &[root])
    }

    fn small_powr(&mut self, x: Value, exponent: f64) -> Option<Value> {
        let (zero, nan) = (self.builder.float(self.ty, 0.0), self.builder.float(self.ty, f64::NAN));
        if exponent == 0.0 {
            let (is_positive, is_finite) =
                (self.builder.compare(Compare::FLt, zero, x), self.compare(Compare::FLt, x, f64::INFINITY));
            let is_ordinary = self.builder.binary(BinaryOp::And, is_positive, is_finite);
            return Some(self.replace(nan, is_ordinary, 1.0));
        }
        let magnitude = self.call("fabs", &[x])?;
        let power = self.whole_power(magnitude, exponent);
        let is_negative = self.builder.compare(Compare::FLt, x, zero);
        Some(self.builder.select(is_negative, nan, power))
    }

    /// `pow` as `pown`, if every lane of `y` is a whole number.
    fn whole_pow(&mut self, x: Value, y: Value) -> Option<Value> {
        let is_whole =
            |lane| self.builder.lane(y, lane).is_some_and(|bits| self.ty.float_value(bits).fract() == 0.0);
        let is_rounded = matches!(self.maker(y), Some("ceil" | "floor" | "rint" | "round" | "trunc"))
            && self.math.contains(MathFlags::NO_NAN);
        let is_converted =
            matches!(self.builder.as_cast(y), Some((CastOp::SignedToFloat | CastOp::UnsignedToFloat, _)));
        if self.ty.element() != Type::F32 || !((0..self.ty.lanes).all(is_whole) || is_rounded || is_converted)
        {
            return None;
        }
        let [least, most] = [-LARGEST_COUNT, LARGEST_COUNT].map(|limit| self.builder.float(self.ty, limit));
        let y = self.call("fmax", &[y, least])?;
        let y = self.call("fmin", &[y, most])?;
        let count = self.builder.cast(CastOp::FloatToSigned, y, self.ty.as_int());
        self.signed_by_logarithm(x, count).or_else(|| self.call("pown", &[x, count]))
    }

    /// `pow` as `powr`, if `x` is never negative. They differ where `pow` is 1 whatever its other argument.
    fn unsigned_pow(&mut self, x: Value, y: Value) -> Option<Value> {
        let is_square =
            matches!(self.builder.definition(x), Some((Op::Binary(BinaryOp::FMul), [a, b])) if a == b);
        if !is_square && self.maker(x) != Some("fabs") {
            return None;
        }
        let power = self.by_logarithm(x, y).or_else(|| self.call("powr", &[x, y]))?;
        let (base_is_one, exponent_is_zero) =
            (self.compare(Compare::FEq, x, 1.0), self.compare(Compare::FEq, y, 0.0));
        let is_one = self.builder.binary(BinaryOp::Or, base_is_one, exponent_is_zero);
        Some(self.replace(power, is_one, 1.0))
    }

    /// `pown` by way of the magnitude's logarithm. An odd power keeps the sign.
    fn signed_by_logarithm(&mut self, x: Value, count: Value) -> Option<Value> {
        if !self.math.contains(MathFlags::APPROXIMATE) {
            return None;
        }
        let (magnitude, y) =
            (self.call("fabs", &[x])?, self.builder.cast(CastOp::SignedToFloat, count, self.ty));
        let power = self.by_logarithm(magnitude, y)?;
        let signed = self.call("copysign", &[power, x])?;
        let parity = self.builder.binary_with(BinaryOp::And, count, 1);
        let is_odd = self.builder.compare_with(Compare::Ne, parity, 0);
        let (power, is_zero) =
            (self.builder.select(is_odd, signed, power), self.builder.compare_with(Compare::Eq, count, 0));
        Some(self.replace(power, is_zero, 1.0))
    }
}
