//! `convert_*`, with saturation and rounding modes.
//!
//! The hardware converts floats to integers toward zero, and to floats to nearest. Every other
//! rounding to a float is done on the bits, which no driver can fold away or flush.

use spiracl_builtins::{Conversion, Primitive, Rounding, Scalar};
use spiracl_ir::BinaryOp::{Add, And, LShr, Or, Shl, Sub, Xor};
use spiracl_ir::{CastOp, Compare, MathFlags, Type, UnaryOp, Value};

use crate::site::{Format, Site, type_of};

/// The smallest and largest values of an integer type.
fn range(scalar: Scalar) -> (i128, i128) {
    let count = 1i128 << scalar.bits();
    if scalar.is_signed() { (-count / 2, count / 2 - 1) } else { (0, count - 1) }
}

impl Site<'_, '_> {
    pub fn convert(&mut self, x: Value, conversion: Conversion) -> Value {
        // Saturation and rounding are asked for by name, whatever the math options.
        self.b.math = MathFlags::empty();
        let Conversion { from, to, saturate, rounding } = conversion;
        let ty = type_of(to).with_lanes(self.b.ty(x).lanes);
        match (from.is_float(), to.is_float()) {
            (false, false) => {
                let x = if saturate { self.clamp_to_range(x, from, to) } else { x };
                self.b.resize(x, ty, from.is_signed())
            }
            (true, false) => self.float_to_integer(x, conversion),
            (false, true) if to == Scalar::Half => {
                // Rounding twice is harmless: an integer that a float cannot hold is far beyond any half.
                let single =
                    self.integer_to_float(x, from, Type::F32.with_lanes(ty.lanes), Rounding::NearestEven);
                self.convert(single, Conversion { from: Scalar::Float, ..conversion })
            }
            (false, true) => self.integer_to_float(x, from, ty, rounding),
            // A driver may take a double to a half by way of a float, rounding twice.
            (true, true)
                if to.bits() >= from.bits()
                    || (to.bits() * 2 == from.bits() && rounding == Rounding::NearestEven) =>
            {
                self.b.cast(CastOp::FloatToFloat, x, ty)
            }
            (true, true) => {
                let bits = self.narrow_float(x, to.bits(), rounding);
                let bits = self.b.resize(bits, ty.as_int(), false);
                self.b.bitcast(bits, ty)
            }
        }
    }

    pub fn double_to_half(&mut self, x: Value) -> Value {
        let (from, to, rounding) = (Scalar::Double, Scalar::Half, Rounding::NearestEven);
        self.convert(x, Conversion { from, to, saturate: false, rounding })
    }

    /// Clamps an integer, in its own type, to the values that `to` has.
    pub fn clamp_to_range(&mut self, mut x: Value, from: Scalar, to: Scalar) -> Value {
        let ((from_low, from_high), (low, high)) = (range(from), range(to));
        if low > from_low {
            x = self.max_with(x, low as i64, from.is_signed());
        }
        if high < from_high {
            x = self.min_with(x, high as i64, from.is_signed());
        }
        x
    }

    fn float_to_integer(
        &mut self,
        x: Value,
        Conversion { from, to, saturate, rounding }: Conversion,
    ) -> Value {
        let lanes = self.b.ty(x).lanes;
        let float = if from == Scalar::Double { Type::F64 } else { Type::F32 }.with_lanes(lanes);
        let integer = Type::int(to.bits().max(32)).with_lanes(lanes);
        let x = self.b.cast(CastOp::FloatToFloat, x, float);
        let is_directed = matches!(rounding, Rounding::Up | Rounding::Down);
        let may_flush = from == Scalar::Double && !self.options.device.denorm_preserve.double;
        let x = if is_directed && may_flush { self.without_denormals(x) } else { x };
        let x = match rounding {
            Rounding::TowardZero => x,
            Rounding::NearestEven => self.float_instruction(Primitive::Rint, &[x]),
            Rounding::Up => self.float_instruction(Primitive::Ceil, &[x]),
            Rounding::Down => self.float_instruction(Primitive::Floor, &[x]),
        };
        let cast =
            if to.is_signed() || to.bits() < 32 { CastOp::FloatToSigned } else { CastOp::FloatToUnsigned };
        if !saturate {
            let converted = self.b.cast(cast, x, integer);
            return self.resized(converted, to.bits(), false);
        }

        let (low, high) = range(to);
        let lowest = self.b.float(float, low as f64);
        let raised = self.float_instruction(Primitive::Max, &[x, lowest]);
        let converted = if to.bits() <= Format::of(float.lane_bits()).fraction {
            let highest = self.b.float(float, high as f64);
            let clamped = self.float_instruction(Primitive::Min, &[raised, highest]);
            self.b.cast(cast, clamped, integer)
        } else {
            // The largest integer is no float, but the power of two after it is.
            let (beyond, highest) =
                (self.b.float(float, (high + 1) as f64), self.b.int(integer, high as i64));
            let overflows = self.b.compare(Compare::FLe, beyond, raised);
            // SPIR-V makes a conversion that does not fit undefined behaviour, even if nothing uses it.
            let fitting = self.b.select(overflows, lowest, raised);
            let converted = self.b.cast(cast, fitting, integer);
            self.b.select(overflows, highest, converted)
        };
        // NaN was raised to the lowest value, which for these is the zero that it must give.
        if !to.is_signed() {
            return self.resized(converted, to.bits(), false);
        }
        let (is_nan, zero) = (self.is_nan(x), self.b.zero(integer));
        let saturated = self.b.select(is_nan, zero, converted);
        self.resized(saturated, to.bits(), false)
    }

    /// Makes a denormal into a normal number that is as tiny, so that it still rounds away from zero.
    fn without_denormals(&mut self, x: Value) -> Value {
        let ty = self.b.ty(x);
        let smallest_normal = Format::of(ty.lane_bits()).smallest_normal();
        let (bits, magnitude) = (self.bits_of(x), self.magnitude_bits(x));
        let previous = self.b.binary_with(Sub, magnitude, 1);
        let is_denormal = self.b.compare_with(Compare::ULt, previous, smallest_normal);
        let raised = self.b.binary_with(Or, bits, smallest_normal);
        let bits = self.b.select(is_denormal, raised, bits);
        self.b.bitcast(bits, ty)
    }

    /// Where a directed mode rounds away from zero.
    fn rounds_away(&mut self, rounding: Rounding, negative: Value) -> Value {
        match rounding {
            Rounding::Up => self.b.unary(UnaryOp::Not, negative),
            Rounding::Down => negative,
            _ => self.b.zero(self.b.ty(negative)),
        }
    }

    /// In a directed mode, drops the bits that do not fit, converts exactly, and steps to the next float
    /// if the mode calls for it.
    fn integer_to_float(&mut self, x: Value, from: Scalar, to: Type, rounding: Rounding) -> Value {
        let (signed, format) = (from.is_signed(), Format::of(to.lane_bits()));
        let excess = i64::from(from.bits()) - i64::from(format.fraction + 1);
        if rounding == Rounding::NearestEven || excess <= 0 {
            let x = self.resized(x, from.bits().max(32), signed);
            return self.b.cast(if signed { CastOp::SignedToFloat } else { CastOp::UnsignedToFloat }, x, to);
        }
        let ty = self.b.ty(x);
        let (magnitude, negative) = match signed {
            true => (self.absolute(x), self.has_top_bit(x)),
            false => (x, self.b.zero(ty.as_bool())),
        };
        let zeros = self.leading_zeros(magnitude);
        let zeros = self.min_with(zeros, excess, false);
        let (zeros, widest_loss) = (self.b.resize(zeros, ty, false), self.b.int(ty, (1 << excess) - 1));
        let loss_mask = self.b.binary(LShr, widest_loss, zeros);
        let lost = self.b.binary(And, magnitude, loss_mask);
        let kept = self.b.binary(Xor, magnitude, lost);
        let truncated = self.b.cast(CastOp::UnsignedToFloat, kept, to);

        let (inexact, away) =
            (self.b.compare_with(Compare::Ne, lost, 0), self.rounds_away(rounding, negative));
        let steps = self.b.binary(And, inexact, away);
        let (bits, step) = (self.bits_of(truncated), self.b.cast(CastOp::ZExt, steps, to.as_int()));
        let (rounded, sign) =
            (self.b.binary(Add, bits, step), self.select_ints(negative, to.as_int(), format.sign(), 0));
        let bits = self.b.binary(Or, rounded, sign);
        self.b.bitcast(bits, to)
    }

    /// The bits of `x` rounded to a float of `bits` bits, in integers as wide as `x`.
    ///
    /// Rebiasing the exponent in place lets one shift round the significand and carry into the exponent.
    /// A subnormal result keeps an exponent field of one, which is its leading bit, and shifts further.
    pub fn narrow_float(&mut self, x: Value, bits: u32, rounding: Rounding) -> Value {
        let ty = self.b.ty(x).as_int();
        let (from, to) = (Format::of(ty.lane_bits()), Format::of(bits));
        let (rebias, dropped) = (from.bias() - to.bias(), i64::from(from.fraction - to.fraction));
        let (magnitude, negative) = (self.magnitude_bits(x), self.has_top_bit(x));

        let exponent = self.b.binary_with(LShr, magnitude, from.fraction.into());
        let excess = self.b.binary_with(Sub, exponent, 1);
        let excess = self.max_with(excess, 0, true);
        let excess = self.min_with(excess, rebias, true);
        let excess_field = self.b.binary_with(Shl, excess, from.fraction.into());
        let significand = self.b.binary(Sub, magnitude, excess_field);
        let longest = self.b.int(ty, dropped + rebias);
        let shift = self.b.binary(Sub, longest, excess);
        let shift = self.min_with(shift, i64::from(from.fraction) + 2, false);

        let one = self.b.int(ty, 1);
        let unit = self.b.binary(Shl, one, shift);
        let just_short = self.b.binary(Sub, unit, one);
        let (increment, largest) = if rounding == Rounding::NearestEven {
            let truncated = self.b.binary(LShr, significand, shift);
            let (odd, short_of_half) =
                (self.b.binary(And, truncated, one), self.b.binary(LShr, just_short, one));
            (self.b.binary(Add, short_of_half, odd), self.b.int(ty, to.infinity()))
        } else {
            let (away, infinite, zero) =
                (self.rounds_away(rounding, negative), self.is_infinite(x), self.b.zero(ty));
            let may_be_infinite = self.b.binary(Or, away, infinite);
            (
                self.b.select(away, just_short, zero),
                self.select_ints(may_be_infinite, ty, to.infinity(), to.infinity() - 1),
            )
        };
        let nudged = self.b.binary(Add, significand, increment);
        let rounded = self.b.binary(LShr, nudged, shift);
        let number = self.min(rounded, largest, false);

        let (is_nan, nan) = (self.is_nan(x), self.b.int(ty, to.infinity() | to.smallest_normal() >> 1));
        let (magnitude, sign) =
            (self.b.select(is_nan, nan, number), self.select_ints(negative, ty, to.sign(), 0));
        self.b.binary(Or, magnitude, sign)
    }
}
