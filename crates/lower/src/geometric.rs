//! Geometric functions.
//!
//! A sum of squares overflows or underflows long before the length does. So a vector is first scaled
//! by the power of two that brings its largest lane to just above 1. That is exact for every lane that
//! is a normal number in the unit vector. Halves are computed as floats, which have the range already.

use spiracl_builtins::{Geometric, Primitive};
use spiracl_ir::BinaryOp::{And, FMul, FSub, Sub};
use spiracl_ir::{CastOp, Compare, MathFlags, Type, UnaryOp, Value, Values};

use crate::site::{Format, Site};

impl Site<'_, '_> {
    pub fn geometric(&mut self, op: Geometric, args: &[Value]) -> Value {
        let is_half = self.result.element() == Type::F16;
        let working = if is_half { Type::F32 } else { self.result };
        let widen = |&arg| self.b.cast(CastOp::FloatToFloat, arg, working.with_lanes(self.b.ty(arg).lanes));
        let args: Values = args.iter().map(widen).collect();
        let relaxed = self.b.math.contains(MathFlags::APPROXIMATE);
        let value = match op {
            Geometric::Cross => self.cross(args[0], args[1]),
            Geometric::Dot => self.dot(args[0], args[1]),
            Geometric::Length { fast } => self.length(args[0], fast || relaxed || is_half),
            Geometric::Distance { fast } => {
                let difference = self.b.binary(FSub, args[0], args[1]);
                self.length(difference, fast || relaxed || is_half)
            }
            Geometric::Normalize { fast } => self.normalize(args[0], fast || relaxed),
        };
        self.b.cast(CastOp::FloatToFloat, value, self.result)
    }

    fn dot(&mut self, x: Value, y: Value) -> Value {
        let (x, y) = (self.b.lanes(x), self.b.lanes(y));
        let first = self.b.binary(FMul, x[0], y[0]);
        (1..x.len()).fold(first, |sum, lane| self.mul_add(x[lane], y[lane], sum))
    }

    fn cross(&mut self, x: Value, y: Value) -> Value {
        let (x, y) = (self.b.lanes(x), self.b.lanes(y));
        let mut lanes = Values::from_elem(self.b.zero(self.b.ty(x[0])), x.len());
        for (lane, (next, last)) in lanes.iter_mut().zip([(1, 2), (2, 0), (0, 1)]) {
            // Two rounded products make the cross product of parallel vectors exactly zero.
            let (plus, minus) =
                (self.b.binary(FMul, x[next], y[last]), self.b.binary(FMul, x[last], y[next]));
            *lane = self.b.binary(FSub, plus, minus);
        }
        self.b.construct(&lanes)
    }

    fn largest_magnitude(&mut self, x: Value) -> Value {
        let magnitudes = self.float_instruction(Primitive::Abs, &[x]);
        self.reduce(magnitudes, |site, largest, lane| {
            site.float_instruction(Primitive::Max, &[largest, lane])
        })
    }

    /// The factor that brings `largest` near 1, and its inverse. Both are normal numbers.
    fn scales_for(&mut self, largest: Value) -> [Value; 2] {
        let ty = self.b.ty(largest);
        let format = Format::of(ty.lane_bits());
        let twice_bias = format.infinity() - format.smallest_normal();
        let bits = self.bits_of(largest);
        let power = self.b.binary_with(And, bits, format.infinity());
        let power = self.max_with(power, format.smallest_normal(), false);
        let power = self.min_with(power, twice_bias - format.smallest_normal(), false);
        let twice_bias = self.b.int(ty.as_int(), twice_bias);
        [self.b.binary(Sub, twice_bias, power), power].map(|bits| self.b.bitcast(bits, ty))
    }

    fn times_scalar(&mut self, vector: Value, factor: Value) -> Value {
        let factor = self.b.splat(factor, self.b.ty(vector).lanes);
        self.b.binary(FMul, vector, factor)
    }

    fn length(&mut self, x: Value, fast: bool) -> Value {
        if !self.b.ty(x).is_vector() {
            return self.float_instruction(Primitive::Abs, &[x]);
        }
        if fast {
            let square = self.dot(x, x);
            return self.float_instruction(Primitive::Sqrt, &[square]);
        }
        let largest = self.largest_magnitude(x);
        let [scale, unscale] = self.scales_for(largest);
        let scaled = self.times_scalar(x, scale);
        let square = self.dot(scaled, scaled);
        let length = self.root(Primitive::Sqrt, square);
        self.b.binary(FMul, length, unscale)
    }

    fn normalize(&mut self, x: Value, fast: bool) -> Value {
        let direction = if fast { x } else { self.finite_direction(x) };
        let square = self.dot(direction, direction);
        let factor = match fast {
            true => self.float_instruction(Primitive::Rsqrt, &[square]),
            false => self.root(Primitive::Rsqrt, square),
        };
        let (unit, zero) = (self.times_scalar(direction, factor), self.b.zero(self.b.ty(square)));
        let is_zero = self.b.compare(Compare::FEq, square, zero);
        self.b.select(is_zero, x, unit)
    }

    /// A vector parallel to `x` that can be squared. Infinite lanes count as one, and then the rest as zero.
    fn finite_direction(&mut self, x: Value) -> Value {
        let ty = self.b.ty(x);
        let largest = self.largest_magnitude(x);
        let ([scale, _], any_infinite) = (self.scales_for(largest), self.is_infinite(largest));
        let zero = self.b.zero(ty.element());
        let scale = self.b.select(any_infinite, zero, scale);
        let scaled = self.times_scalar(x, scale);
        let (one, negative) = (self.b.float(ty, 1.0), self.has_top_bit(x));
        let minus_one = self.b.unary(UnaryOp::FNeg, one);
        let (sign, infinite) = (self.b.select(negative, minus_one, one), self.is_infinite(x));
        self.b.select(infinite, sign, scaled)
    }
}
