//! The instructions of `GLSL.std.450`.

use std::f64::consts::{LN_2, LOG2_E};

use spiracl_ir::BinaryOp::{And, FAdd, FMul, FSub, LShr, Or, Sub};
use spiracl_ir::{Compare, MathFlags, Type, Value};
use spirv::GlslStd450Op as Glsl;

use super::Selector;
use crate::operation::Dx;

impl Selector<'_> {
    pub(super) fn math(&mut self, op: Glsl, operands: &[Value]) -> Option<Value> {
        let x = operands[0];
        let is_double = self.b.ty(x).element() == Type::F64;
        let op = match op {
            Glsl::RoundEven | Glsl::Floor | Glsl::Ceil | Glsl::Trunc if is_double => {
                return Some(self.round_double(op, x));
            }
            Glsl::RoundEven => Dx::Rint,
            Glsl::Floor => Dx::Floor,
            Glsl::Ceil => Dx::Ceil,
            Glsl::Trunc => Dx::Trunc,
            Glsl::FAbs => Dx::Abs,
            Glsl::Sin => Dx::Sin,
            Glsl::Cos => Dx::Cos,
            Glsl::Tan => Dx::Tan,
            Glsl::Asin => Dx::Asin,
            Glsl::Acos => Dx::Acos,
            Glsl::Atan => Dx::Atan,
            Glsl::Sinh => Dx::Sinh,
            Glsl::Cosh => Dx::Cosh,
            Glsl::Tanh => Dx::Tanh,
            Glsl::Exp2 => Dx::Exp2,
            Glsl::Log2 => Dx::Log2,
            Glsl::Sqrt => Dx::Sqrt,
            Glsl::InverseSqrt => Dx::Rsqrt,
            Glsl::FMax | Glsl::NMax => Dx::FMax,
            Glsl::FMin | Glsl::NMin => Dx::FMin,
            Glsl::Fma if is_double => Dx::Fma,
            Glsl::Fma => Dx::FMad,
            Glsl::FindILsb => Dx::FirstBitLow,
            _ => return self.composed(op, operands),
        };
        Some(self.dx(op, operands))
    }

    fn composed(&mut self, op: Glsl, operands: &[Value]) -> Option<Value> {
        let (x, ty) = (operands[0], self.b.ty(operands[0]));
        Some(match op {
            Glsl::Exp => {
                let factor = self.b.float(ty, LOG2_E);
                let exponent = self.b.binary(FMul, x, factor);
                self.dx(Dx::Exp2, &[exponent])
            }
            Glsl::Log => {
                let (logarithm, factor) = (self.dx(Dx::Log2, &[x]), self.b.float(ty, LN_2));
                self.b.binary(FMul, logarithm, factor)
            }
            Glsl::Pow => {
                let logarithm = self.dx(Dx::Log2, &[x]);
                let exponent = self.b.binary(FMul, logarithm, operands[1]);
                self.dx(Dx::Exp2, &[exponent])
            }
            Glsl::FindUMsb => self.highest_bit(x),
            Glsl::UnpackHalf2x16 => {
                let words = [x, self.b.binary_with(LShr, x, 16)];
                let halves = words
                    .map(|word| self.operations.lanewise_to(self.b, Dx::HalfToFloat, Type::F32, &[word]));
                self.b.construct(&halves)
            }
            _ => return None,
        })
    }

    /// The position of the highest one, or -1. DXIL counts from the top.
    pub(super) fn highest_bit(&mut self, x: Value) -> Value {
        let (from_top, top) = (self.dx(Dx::FirstBitHigh, &[x]), self.b.int(self.b.ty(x), 31));
        let (position, is_zero) = (self.b.binary(Sub, top, from_top), self.b.compare_with(Compare::Eq, x, 0));
        let none = self.b.int(self.b.ty(x), -1);
        self.b.select(is_zero, none, position)
    }

    /// DXIL rounds no doubles. Adding 2^52 leaves no room for a fraction, and so rounds to the nearest integer.
    fn round_double(&mut self, op: Glsl, x: Value) -> Value {
        self.b.math = MathFlags::empty();
        let ty = self.b.ty(x);
        let [zero, one, large] = [0.0, 1.0, 2f64.powi(52)].map(|constant| self.b.float(ty, constant));
        let magnitude = self.dx(Dx::Abs, &[x]);
        let raised = self.b.binary(FAdd, magnitude, large);
        let mut rounded = self.b.binary(FSub, raised, large);
        if op != Glsl::RoundEven {
            let (went_up, went_down) = (
                self.b.compare(Compare::FLt, magnitude, rounded),
                self.b.compare(Compare::FLt, rounded, magnitude),
            );
            let (less, more) = (self.b.select(went_up, one, zero), self.b.select(went_down, one, zero));
            let (inward, outward) = (self.b.binary(FSub, rounded, less), self.b.binary(FAdd, rounded, more));
            let goes_outward = match op {
                Glsl::Floor => self.b.compare(Compare::FLt, x, zero),
                Glsl::Ceil => self.b.compare(Compare::FLt, zero, x),
                _ => self.b.zero(ty.as_bool()),
            };
            rounded = self.b.select(goes_outward, outward, inward);
        }
        let [bits, rounded] = [x, rounded].map(|value| self.b.bitcast(value, ty.as_int()));
        let sign = self.b.binary_with(And, bits, i64::MIN);
        let signed = self.b.binary(Or, rounded, sign);
        let (signed, has_fraction) =
            (self.b.bitcast(signed, ty), self.b.compare(Compare::FLt, magnitude, large));
        self.b.select(has_fraction, signed, x)
    }
}
