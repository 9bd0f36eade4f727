//! The intrinsics on floats, most of which are builtins under another name.

use spiracl_builtins::{Pointee, Ty};
use spiracl_ir::BinaryOp::{And, FAdd, Or};
use spiracl_ir::{CastOp, Compare, Op, Type, UnaryOp, Value, Values};
use spiracl_llvm::model::{self, Predicate};

use super::unsupported;
use crate::call::{catalogue_pointer, catalogue_scalar};
use crate::operand::{Form, Operand};
use crate::{Importer, Outcome};

fn builtin_for(name: &str) -> Option<&str> {
    Some(match name {
        "nearbyint" | "roundeven" => "rint",
        "minnum" | "minimumnum" => "fmin",
        "maxnum" | "maximumnum" => "fmax",
        "sincos" => "sin",
        "sincos:second" => "cos",
        "sincospi" => "sinpi",
        "sincospi:second" => "cospi",
        "modf:second" => "trunc",
        "acos" | "asin" | "atan" | "atan2" | "ceil" | "copysign" | "cos" | "cosh" | "exp" | "exp10"
        | "exp2" | "fabs" | "floor" | "fma" | "log" | "log10" | "log2" | "pow" | "rint" | "round" | "sin"
        | "sinh" | "sqrt" | "tan" | "tanh" | "trunc" => name,
        _ => return None,
    })
}

impl Importer<'_> {
    pub(super) fn float_intrinsic(
        &mut self,
        name: &str,
        result: Form,
        operands: &[Operand],
    ) -> Outcome<Operand> {
        let (form, x) = (operands[0].form, operands[0].value());
        let ty = form.value_type();
        let alike: Values = operands.iter().take_while(|it| it.form == form).map(Operand::value).collect();
        let integer = operands.get(1).filter(|it| it.form.is_int() && it.form.words() == 1);
        let value = match (name, &alike[..], integer) {
            ("fmuladd", [_, _, _], _) => self.b.emit(Op::MulAdd, ty, &alike),
            ("minimum" | "maximum", &[_, y], _) => self.extreme(name == "minimum", x, y)?,
            ("powi" | "ldexp", _, Some(exponent)) => {
                let mut exponent = self
                    .resize(exponent, exponent.form.with_bits(exponent.form.bits.next_multiple_of(32)), true)
                    .value();
                if self.b.ty(exponent).lane_bits() == 64 {
                    let name = format!("convert_int{}_sat", lanes_suffix(self.b.ty(exponent)));
                    exponent = self.builtin(&name, true, &[exponent])?;
                }
                if !self.b.ty(exponent).is_vector() {
                    exponent = self.b.splat(exponent, ty.lanes);
                }
                self.builtin(if name == "powi" { "pown" } else { name }, true, &[x, exponent])?
            }
            ("frexp" | "modf", [_], _) => self.with_second_result(name, x)?.0,
            ("frexp:second", [_], _) if result.is_int() => {
                let exponent = self.with_second_result("frexp", x)?.1;
                return Ok(self.resize(&self.wrap(exponent), result, true));
            }
            ("lrint" | "llrint" | "lround" | "llround", [_], _) => {
                let whole = self.builtin(name.trim_start_matches('l'), false, &[x])?;
                return self.cast(model::CastOp::FpToSi, &Operand::one(form, whole), result);
            }
            ("fptosi.sat" | "fptoui.sat", [_], _) if result.is_int() && result.words() == 1 => {
                return self.saturating_conversion(x, result, name == "fptosi.sat");
            }
            ("is.fpclass", _, Some(classes)) => {
                let classes = self.b.bits(classes.value()).ok_or("the classes are not constant")?;
                self.is_in_classes(x, classes)
            }
            ("convert.to.fp16", [_], _) => {
                let half = self.b.cast(CastOp::FloatToFloat, x, Type::F16.with_lanes(ty.lanes));
                self.b.bitcast(half, Type::I16.with_lanes(ty.lanes))
            }
            _ => match builtin_for(name) {
                Some(builtin) if alike.len() == operands.len() => self.builtin(builtin, false, &alike)?,
                _ => return unsupported(),
            },
        };
        Ok(self.wrap(value))
    }

    /// Unlike `fmin` and `fmax`, it gives a NaN if either operand is one, and puts -0 below +0.
    fn extreme(&mut self, least: bool, x: Value, y: Value) -> Outcome<Value> {
        let ty = self.b.ty(x);
        let ordinary = self.builtin(if least { "fmin" } else { "fmax" }, false, &[x, y])?;
        let [x_bits, y_bits] = [x, y].map(|value| self.b.bitcast(value, ty.as_int()));
        let of_equals = self.b.binary(if least { Or } else { And }, x_bits, y_bits);
        let (of_equals, are_equal) = (self.b.bitcast(of_equals, ty), self.b.compare(Compare::FEq, x, y));
        let ordered = self.b.select(are_equal, of_equals, ordinary);
        let (has_nan, nan) = (self.compare_floats(Predicate::FUno, x, y), self.b.binary(FAdd, x, y));
        Ok(self.b.select(has_nan, nan, ordered))
    }

    /// Calls a builtin that gives a second result through a pointer.
    fn with_second_result(&mut self, name: &str, x: Value) -> Outcome<(Value, Value)> {
        let ty = self.b.ty(x);
        let second = if name == "frexp" { Type::I32.with_lanes(ty.lanes) } else { ty };
        let (Some(scalar), Some(pointee)) = (catalogue_scalar(ty, true), catalogue_scalar(second, true))
        else {
            return unsupported();
        };
        let (pointer, access) = self.temporary(self.layouts.plain(second));
        let types = [
            Ty::Number(scalar, ty.lanes),
            catalogue_pointer(self.b.ty(pointer), Pointee::Number(pointee, ty.lanes), false),
        ];
        let first = self.builtin_taking(name, &types, &[x, pointer])?;
        Ok((first, self.b.load(second, pointer, access)))
    }

    fn saturating_conversion(&mut self, x: Value, to: Form, signed: bool) -> Outcome<Operand> {
        let whole = if to.is_ordinary_number() { to } else { to.with_bits(to.bits.next_multiple_of(32)) };
        let ty = whole.value_type();
        let name = catalogue_scalar(ty, signed).map_or("", |scalar| scalar.name());
        let mut value = self.builtin(&format!("convert_{name}{}_sat", lanes_suffix(ty)), signed, &[x])?;
        if whole != to {
            let greatest = (1i64 << (to.bits - u32::from(signed))).wrapping_sub(1);
            let limits = [if signed { !greatest } else { 0 }, greatest].map(|limit| self.b.int(ty, limit));
            value = self.builtin("clamp", signed, &[value, limits[0], limits[1]])?;
        }
        Ok(self.resize(&Operand::one(whole, value), to, false))
    }

    /// The bits of `classes` are, from the lowest: signalling NaN, quiet NaN, then infinity, normal, subnormal
    /// and zero for negative numbers, and the same backwards for positive ones. Each is a range of magnitudes.
    fn is_in_classes(&mut self, x: Value, classes: u64) -> Value {
        let ty = self.b.ty(x).as_int();
        let fraction_bits = match ty.lane_bits() {
            16 => 10,
            32 => 23,
            _ => 52,
        };
        let (greatest, least_normal) = ((ty.lane_mask() >> 1) as i64, 1i64 << fraction_bits);
        let infinity = greatest & -least_normal;
        let quiet = infinity + least_normal / 2;
        let bits = self.b.bitcast(x, ty);
        let (magnitude, is_negative) =
            (self.b.binary_with(And, bits, greatest), self.b.compare_with(Compare::SLt, bits, 0));
        let is_positive = self.b.unary(UnaryOp::Not, is_negative);
        let mut holds = self.b.zero(ty.as_bool());
        for (negative, positive, first, last) in [
            (0, 0, infinity + 1, quiet - 1),
            (1, 1, quiet, greatest),
            (2, 9, infinity, infinity),
            (3, 8, least_normal, infinity - 1),
            (4, 7, 1, least_normal - 1),
            (5, 6, 0, 0),
        ] {
            let has_sign = match (classes >> negative & 1, classes >> positive & 1) {
                (0, 0) => continue,
                (1, 0) => is_negative,
                (0, _) => is_positive,
                _ => self.b.int(ty.as_bool(), 1),
            };
            let distance = self.b.binary_with(spiracl_ir::BinaryOp::Sub, magnitude, first);
            let is_within = self.b.compare_with(Compare::ULe, distance, last - first);
            let is_member = self.b.binary(And, is_within, has_sign);
            holds = self.b.binary(Or, holds, is_member);
        }
        holds
    }
}

/// The digits that end the name of a vector type.
fn lanes_suffix(ty: Type) -> String {
    if ty.is_vector() { ty.lanes.to_string() } else { String::new() }
}
