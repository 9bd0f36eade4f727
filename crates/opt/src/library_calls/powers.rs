//! Makes cheaper operations of `pow`, `powr`, `pown` and `rootn`.
//!
//! They differ from products and roots only at special values. `powr` is NaN for a negative base and
//! for `0^0`, and treats -0 as +0. `pow(x, 0.5)` is +0 for -0, and +infinity for -infinity.

use super::{Cost, sibling, unprefixed};
use spiracl_builtins::{Scalar, Ty};
use spiracl_ir::{BinaryOp, Builder, CastOp, MathFlags, Op, Overload, Type, Value};

/// The largest power that fast math multiplies out.
const MAX_PRODUCT: f64 = 16.0;

pub(super) fn concerns(overload: Overload, cost: Cost) -> bool {
    matches!(overload.stem(), "pow" | "powr" | "pown" | "rootn")
        || cost == Cost::High && matches!(overload.stem(), "native_powr" | "half_powr")
}

pub(super) fn simplify(
    builder: &mut Builder,
    overload: Overload,
    arguments: &[Value],
    cost: Cost,
) -> Option<Value> {
    let (true, &[x, y]) = (concerns(overload, cost), arguments) else { return None };
    let mut call = Call { ty: builder.ty(x), math: builder.math, builder, overload, cost };
    if cost == Cost::High {
        return call.patched(unprefixed(overload), x, y);
    }
    let exponent = call.number(y);
    match overload.stem() {
        "rootn" => call.root(x, exponent?),
        "powr" => {
            exponent.and_then(|exponent| call.constant_power(x, exponent)).or_else(|| call.by_logarithm(x, y))
        }
        "pown" => call.constant_power(x, exponent?),
        _ => {
            exponent.and_then(|exponent| call.constant_power(x, exponent)).or_else(|| call.narrower_pow(x, y))
        }
    }
}

pub(super) struct Call<'a> {
    pub builder: &'a mut Builder,
    overload: Overload,
    pub ty: Type,
    pub math: MathFlags,
    cost: Cost,
}

impl Call<'_> {
    pub fn number(&self, value: Value) -> Option<f64> {
        let (ty, bits) = (self.builder.ty(value), self.builder.bits(value)?);
        Some(if ty.is_float() { ty.float_value(bits) } else { ty.sign_extend(bits) as f64 })
    }

    /// Calls another builtin at the same type.
    pub fn call(&mut self, name: &str, arguments: &[Value]) -> Option<Value> {
        let param = |&argument: &Value| match self.builder.ty(argument).is_float() {
            true => self.overload.result(),
            false => Ty::Number(Scalar::Int, self.ty.lanes),
        };
        let overload = sibling(name, &arguments.iter().map(param).collect::<Vec<_>>())?;
        Some(self.builder.emit(Op::Builtin(overload), self.ty, arguments))
    }

    fn reciprocal(&mut self, x: Value) -> Value {
        let one = self.builder.float(self.ty, 1.0);
        self.builder.binary(BinaryOp::FDiv, one, x)
    }

    fn constant_power(&mut self, x: Value, exponent: f64) -> Option<Value> {
        let is_powr = self.overload.stem() == "powr";
        if exponent.abs() == 0.5 {
            let infinity = if is_powr { MathFlags::empty() } else { MathFlags::NO_INFINITY };
            let name = if exponent > 0.0 { "sqrt" } else { "rsqrt" };
            return self
                .math
                .contains(MathFlags::NO_SIGNED_ZERO | infinity)
                .then(|| self.call(name, &[x]))?;
        }
        let is_short = (-1.0..=2.0).contains(&exponent)
            || exponent.abs() <= MAX_PRODUCT && self.math.contains(MathFlags::REASSOCIATE);
        let keeps_special_values =
            !is_powr || self.math.contains(MathFlags::NO_NAN | MathFlags::NO_SIGNED_ZERO);
        (exponent.fract() == 0.0 && is_short && keeps_special_values).then(|| self.whole_power(x, exponent))
    }

    pub fn whole_power(&mut self, x: Value, exponent: f64) -> Value {
        let product = self.product(x, exponent.abs() as u32);
        if exponent < 0.0 { self.reciprocal(product) } else { product }
    }

    /// `x` to the power `count`, by squaring.
    fn product(&mut self, x: Value, count: u32) -> Value {
        let mut product = self.builder.float(self.ty, 1.0);
        for bit in (0..u32::BITS - count.leading_zeros()).rev() {
            product = self.builder.binary(BinaryOp::FMul, product, product);
            if count >> bit & 1 == 1 {
                product = self.builder.binary(BinaryOp::FMul, product, x);
            }
        }
        product
    }

    fn root(&mut self, x: Value, degree: f64) -> Option<Value> {
        let any_zero = self.math.contains(MathFlags::NO_SIGNED_ZERO);
        match degree as i64 {
            1 => Some(x),
            -1 => Some(self.reciprocal(x)),
            2 if any_zero => self.call("sqrt", &[x]),
            -2 if any_zero => self.call("rsqrt", &[x]),
            3 => self.call("cbrt", &[x]),
            _ => None,
        }
    }

    /// `pow` as a function that has fewer cases to tell apart.
    fn narrower_pow(&mut self, x: Value, y: Value) -> Option<Value> {
        let integers = Type::I32.with_lanes(self.ty.lanes);
        let (base, exponent) = (self.number(x), self.number(y));
        if let Some(count) = exponent.filter(|&count| f64::from(count as i32) == count) {
            let count = self.builder.int(integers, count as i64);
            return self.call("pown", &[x, count]);
        }
        // Only a double holds every `int`.
        if let Some((CastOp::SignedToFloat, count)) = self.builder.as_cast(y)
            && self.builder.ty(count) == integers
            && (self.ty.element() == Type::F64 || self.math.contains(MathFlags::APPROXIMATE))
        {
            return self.call("pown", &[x, count]);
        }
        // Where a negative base would give NaN, finite math says that there is none.
        let is_finite = self.math.contains(MathFlags::NO_NAN | MathFlags::NO_INFINITY);
        let has_positive_base = base.is_some_and(|base| base > 0.0 && base != 1.0 && base.is_finite())
            || is_finite && exponent.is_some_and(|exponent| exponent.fract().abs() > 0.0);
        match base {
            Some(2.0) => self.call("exp2", &[y]),
            Some(10.0) => self.call("exp10", &[y]),
            _ if has_positive_base => self.by_logarithm(x, y).or_else(|| self.call("powr", &[x, y])),
            _ => None,
        }
    }

    /// `exp2(y * log2(x))`, which the relaxed limits allow for floats.
    pub fn by_logarithm(&mut self, x: Value, y: Value) -> Option<Value> {
        if !self.math.contains(MathFlags::APPROXIMATE)
            || (self.ty.element() != Type::F32 && self.cost == Cost::Low)
        {
            return None;
        }
        // The logarithm of zero is infinite, though neither the base nor the power is.
        self.builder.math -= MathFlags::NO_INFINITY;
        let logarithm = match self.number(x) {
            Some(base) => self.builder.float(self.ty, libm::log2(base)),
            None => self.call("log2", &[x])?,
        };
        let scaled = self.builder.binary(BinaryOp::FMul, y, logarithm);
        self.call("exp2", &[scaled])
    }
}
