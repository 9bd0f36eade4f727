//! `OpenCL.std`, conversions, and the other instructions that compute with numbers.

use spiracl_builtins::Rounding;
use spiracl_ir::{BinaryOp, CastOp, Compare, Type, Value, Values};

use super::Site;
use crate::call::catalogue_scalar;

impl Site<'_> {
    /// Most of `OpenCL.std` is named as in OpenCL C, after `s_` or `u_` if it is on integers.
    pub(super) fn extended(&mut self, name: &str, args: &[Value], result: Type) -> Option<Value> {
        let (name, signed) = match name.split_at_checked(2) {
            Some(("s_", name)) => (name, true),
            Some(("u_", name)) => (name, false),
            _ => (name, true),
        };
        let name = match name {
            "fclamp" => "clamp",
            "fmax_common" => "max",
            "fmin_common" => "min",
            "prefetch" => return Some(Value::NONE),
            _ if name.starts_with("vload") || name.starts_with("vstore") => {
                return self.vector_data(name, args, result);
            }
            _ => name,
        };
        self.call(name, signed, args, result)
    }

    fn vector_data(&mut self, name: &str, args: &[Value], result: Type) -> Option<Value> {
        let (name, rounding) = match (name.strip_suffix("_r"), args) {
            (Some(name), &[_, _, _, mode]) => {
                (name, Rounding::ALL.get(self.b.bits(mode)? as usize)?.suffix())
            }
            _ => (name, ""),
        };
        let (count, data) =
            if name.starts_with("vload") { (2, result) } else { (3, self.b.ty(*args.first()?)) };
        let mut args = Values::from_slice(args.get(..count)?);
        args[count - 2] = self.index(args[count - 2], self.size)?;
        let lanes = if data.is_vector() { data.lanes.to_string() } else { String::new() };
        self.call(&format!("{}{lanes}{rounding}", name.trim_end_matches('n')), true, &args, result)
    }

    pub(super) fn conversion(
        &mut self,
        name: &str,
        postfixes: &str,
        args: &[Value],
        result: Type,
    ) -> Option<Value> {
        let (from_signed, to_signed) = match name {
            "ConvertFToS" | "ConvertSToF" | "SConvert" | "FConvert" => (true, true),
            "ConvertFToU" | "ConvertUToF" | "UConvert" => (false, false),
            "SatConvertSToU" => (true, false),
            "SatConvertUToS" => (false, true),
            _ => return self.brain_float(name, args, result),
        };
        let saturates = result.is_int() && (name.starts_with("Sat") || postfixes.contains("_sat"));
        let rounding = Rounding::ALL.map(Rounding::suffix).into_iter().find(|mode| postfixes.ends_with(mode));
        let to = spiracl_builtins::Ty::Number(catalogue_scalar(result, to_signed)?, result.lanes);
        let name = format!("convert_{to}{}{}", if saturates { "_sat" } else { "" }, rounding.unwrap_or(""));
        self.call(&name, from_signed, args, result)
    }

    /// A `bfloat16` is the high half of a float, held in an integer.
    fn brain_float(&mut self, name: &str, args: &[Value], result: Type) -> Option<Value> {
        let &[value] = args else { return None };
        let [short, word, float] = [Type::I16, Type::I32, Type::F32].map(|ty| ty.with_lanes(result.lanes));
        match name {
            "ConvertBF16ToFINTEL" if self.b.ty(value) == short => {
                let bits = self.b.cast(CastOp::ZExt, value, word);
                let bits = self.b.binary_with(BinaryOp::Shl, bits, 16);
                Some(self.b.bitcast(bits, float))
            }
            "ConvertFToBF16INTEL" if self.b.ty(value) == float => {
                let bits = self.b.bitcast(value, word);
                let high = self.b.binary_with(BinaryOp::LShr, bits, 16);
                let odd = self.b.binary_with(BinaryOp::And, high, 1);
                let half = self.b.binary_with(BinaryOp::Add, odd, 0x7fff);
                let rounded = self.b.binary(BinaryOp::Add, bits, half);
                let rounded = self.b.binary_with(BinaryOp::LShr, rounded, 16);
                let (is_nan, quiet) = (
                    self.b.compare(Compare::FNe, value, value),
                    self.b.binary_with(BinaryOp::Or, high, 0x40),
                );
                let chosen = self.b.select(is_nan, quiet, rounded);
                Some(self.b.cast(CastOp::Trunc, chosen, short))
            }
            _ => None,
        }
    }

    pub(super) fn numeric(&mut self, name: &str, args: &[Value], result: Type) -> Option<Value> {
        let ty = self.b.ty(*args.first()?);
        let relation = match (name, args) {
            ("IsNan", _) => "isnan",
            ("IsInf", _) => "isinf",
            ("IsFinite", _) => "isfinite",
            ("IsNormal", _) => "isnormal",
            ("SignBitSet", _) => "signbit",
            ("Ordered", _) => "isordered",
            ("Unordered", _) => "isunordered",
            ("FOrdEqual", _) => "isequal",
            ("FUnordNotEqual", _) => "isnotequal",
            ("FOrdGreaterThan", _) => "isgreater",
            ("FOrdGreaterThanEqual", _) => "isgreaterequal",
            ("FOrdLessThan", _) => "isless",
            ("FOrdLessThanEqual", _) => "islessequal",
            ("LessOrGreater" | "FOrdNotEqual", _) => "islessgreater",
            ("Any" | "All", &[vector]) => {
                let holds = self.truth(vector, ty.as_bool())?;
                let combined =
                    self.combine_lanes(if name == "Any" { BinaryOp::Or } else { BinaryOp::And }, holds);
                return self.truth(combined, result);
            }
            ("Dot", &[left, right]) if ty.lanes > 4 && ty.is_float() && self.b.ty(right) == ty => {
                let products = self.b.binary(BinaryOp::FMul, left, right);
                return Some(self.combine_lanes(BinaryOp::FAdd, products));
            }
            ("Dot", _) if ty.is_float() => return self.call("dot", true, args, result),
            ("FmaKHR", _) => return self.call("fma", true, args, result),
            ("FMod", &[_, divisor]) => return self.floored_remainder(args, divisor),
            ("BitReverse", _) => return self.call("bit_reverse", false, args, result),
            ("BitCount", _) if result.is_int() && result.lanes == ty.lanes => {
                let count = self.call("popcount", false, args, ty)?;
                return Some(self.b.resize(count, result, false));
            }
            ("BitFieldInsert", _) => return self.bit_field("bitfield_insert", args, result),
            ("BitFieldSExtract", _) => return self.bit_field("bitfield_extract_signed", args, result),
            ("BitFieldUExtract", _) => return self.bit_field("bitfield_extract_unsigned", args, result),
            _ => return self.integer_dot(name.trim_end_matches("KHR"), args, result),
        };
        let answer = self.call(relation, true, args, if ty.is_vector() { ty.as_int() } else { Type::I32 })?;
        self.truth(answer, result)
    }

    fn combine_lanes(&mut self, op: BinaryOp, vector: Value) -> Value {
        let lanes = self.b.lanes(vector);
        lanes[1..].iter().fold(lanes[0], |all, &lane| self.b.binary(op, all, lane))
    }

    /// The remainder with the sign of the divisor.
    fn floored_remainder(&mut self, args: &[Value], divisor: Value) -> Option<Value> {
        let ty = self.b.ty(divisor);
        let remainder = self.call("fmod", true, args, ty)?;
        let same_sign = self.call("copysign", true, &[remainder, divisor], ty)?;
        let (is_right, moved) = (
            self.b.compare(Compare::FEq, same_sign, remainder),
            self.b.binary(BinaryOp::FAdd, remainder, divisor),
        );
        Some(self.b.select(is_right, same_sign, moved))
    }

    /// The last two operands are an offset and a count, of any width.
    fn bit_field(&mut self, name: &str, args: &[Value], result: Type) -> Option<Value> {
        let (values, &[offset, count]) = args.split_last_chunk()?;
        let mut args = Values::from_slice(values);
        args.extend([self.index(offset, Type::I32)?, self.index(count, Type::I32)?]);
        self.call(name, false, &args, result)
    }

    /// A scalar operand holds four bytes.
    fn integer_dot(&mut self, name: &str, args: &[Value], result: Type) -> Option<Value> {
        let (signs, accumulator) = match name.strip_suffix("AccSat") {
            Some(name) => (name, Some(*args.get(2)?)),
            None => (name, None),
        };
        let (signs, spelling) = match signs {
            "SDot" => ([true, true], "ss_int"),
            "UDot" => ([false, false], "uu_uint"),
            "SUDot" => ([true, false], "su_int"),
            _ => return None,
        };
        let &[left, right] = args.first_chunk()?;
        let (ty, bytes) = (self.b.ty(left), Type::I8.with_lanes(4));
        if self.b.ty(right) != ty || !ty.is_int() || !result.is_int() || result.is_vector() {
            return None;
        }
        let sum = if ty == Type::I32 || ty == bytes {
            let words = [left, right].map(|value| self.b.bitcast(value, Type::I32));
            let sum = self.call(&format!("dot_4x8packed_{spelling}"), false, &words, Type::I32)?;
            self.b.resize(sum, result, signs[0])
        } else {
            let wide = result.with_lanes(ty.lanes);
            let (left, right) = (self.b.resize(left, wide, signs[0]), self.b.resize(right, wide, signs[1]));
            let products = self.b.binary(BinaryOp::Mul, left, right);
            self.combine_lanes(BinaryOp::Add, products)
        };
        accumulator
            .map_or(Some(sum), |accumulator| self.call("add_sat", signs[0], &[sum, accumulator], result))
    }
}
