//! Float and integer instructions.

use spiracl_builtins::{Primitive, Scalar, Ty};
use spiracl_ir::{Effects, Type, Value};
use spiracl_options::Target;
use spirv::{Capability, GlslStd450Op as Glsl, Op};

use super::Instruction;
use crate::site::Site;

/// An operation on 32-bit lanes. A position is -1 if no bit is set.
#[derive(Clone, Copy)]
pub(crate) enum WordOp {
    HighestOne,
    LowestOne,
    CountOnes,
    Reverse,
}

impl Site<'_, '_> {
    /// Doubles have no transcendental instructions, and DXIL lacks a few more.
    pub fn has_instruction(&self, primitive: Primitive, ty: Type) -> bool {
        use Primitive::*;
        let is_double = ty.element() == Type::F64;
        match primitive {
            Fma => true,
            Acosh | Asinh | Atanh | Atan2 | Ldexp if self.options.target == Target::DirectX => false,
            Ldexp | Rsqrt | Sqrt => !is_double || self.options.target != Target::DirectX,
            _ => !is_double,
        }
    }

    pub fn float_instruction(&mut self, primitive: Primitive, operands: &[Value]) -> Value {
        // lavapipe's instructions for these two treat a double as if it had a float's precision.
        if self.b.ty(operands[0]).element() == Type::F64
            && matches!(primitive, Primitive::Rint | Primitive::Trunc)
        {
            let name = if primitive == Primitive::Rint { "rint" } else { "trunc" };
            return self.call_library(name, &[Ty::scalar(Scalar::Double)], operands);
        }
        let op = match primitive {
            Primitive::Abs => Glsl::FAbs,
            Primitive::Acos => Glsl::Acos,
            Primitive::Acosh => Glsl::Acosh,
            Primitive::Asin => Glsl::Asin,
            Primitive::Asinh => Glsl::Asinh,
            Primitive::Atan => Glsl::Atan,
            Primitive::Atan2 => Glsl::Atan2,
            Primitive::Atanh => Glsl::Atanh,
            Primitive::Ceil => Glsl::Ceil,
            Primitive::Cos => Glsl::Cos,
            Primitive::Cosh => Glsl::Cosh,
            Primitive::Exp => Glsl::Exp,
            Primitive::Exp2 => Glsl::Exp2,
            Primitive::Floor => Glsl::Floor,
            Primitive::Fma => Glsl::Fma,
            Primitive::Ldexp => Glsl::Ldexp,
            Primitive::Log => Glsl::Log,
            Primitive::Log2 => Glsl::Log2,
            Primitive::Max => Glsl::NMax,
            Primitive::Min => Glsl::NMin,
            Primitive::Powr => Glsl::Pow,
            Primitive::Rint => Glsl::RoundEven,
            Primitive::Rsqrt => Glsl::InverseSqrt,
            Primitive::Sin => Glsl::Sin,
            Primitive::Sinh => Glsl::Sinh,
            Primitive::Sqrt => Glsl::Sqrt,
            Primitive::Tan => Glsl::Tan,
            Primitive::Tanh => Glsl::Tanh,
            Primitive::Trunc => Glsl::Trunc,
            Primitive::Divide
            | Primitive::Exp10
            | Primitive::Log10
            | Primitive::MulAdd
            | Primitive::Recip => {
                return self.hardware(primitive, operands);
            }
        };
        if primitive == Primitive::Fma
            && self.options.device.khr_fma.contains(self.b.ty(operands[0]).lane_bits())
        {
            return self.lanewise(
                Instruction::core(Op::FmaKHR).needing(&[Capability::FMAKHR]).within("SPV_KHR_fma"),
                operands,
            );
        }
        self.lanewise(Instruction::glsl(op), operands)
    }

    /// `fma`, if the device is known to round it once.
    pub fn fused_multiply_add(&mut self, operands: &[Value]) -> Option<Value> {
        let (device, bits) = (&self.options.device, self.b.ty(operands[0]).lane_bits());
        let fuses = device.fused_fma.contains(bits) || device.khr_fma.contains(bits);
        fuses.then(|| self.float_instruction(Primitive::Fma, operands))
    }

    /// The larger or smaller of two floats, neither of which is NaN.
    pub fn ordered_extreme(&mut self, larger: bool, x: Value, y: Value) -> Value {
        self.lanewise(Instruction::glsl(if larger { Glsl::FMax } else { Glsl::FMin }), &[x, y])
    }

    pub fn word_instruction(&mut self, op: WordOp, word: Value) -> Value {
        let instruction = match op {
            WordOp::HighestOne => Instruction::glsl(Glsl::FindUMsb),
            WordOp::LowestOne => Instruction::glsl(Glsl::FindILsb),
            WordOp::CountOnes => Instruction::core(Op::BitCount),
            WordOp::Reverse if self.options.target == Target::OpenCl => Instruction::core(Op::BitReverse)
                .needing(&[Capability::BitInstructions])
                .within("SPV_KHR_bit_instructions"),
            WordOp::Reverse => Instruction::core(Op::BitReverse),
        };
        self.lanewise(instruction, &[word])
    }

    pub fn extended_multiply_high(&mut self, x: Value, y: Value, signed: bool) -> Value {
        let both_halves = Instruction::core(if signed { Op::SMulExtended } else { Op::UMulExtended });
        self.lanewise(Instruction { member: Some(1), ..both_halves }, &[x, y])
    }

    /// The two halves in a word, as floats, the low one first.
    pub fn unpack_halves(&mut self, word: Value) -> [Value; 2] {
        let pair = self.raw(
            Instruction::glsl(Glsl::UnpackHalf2x16),
            Effects::empty(),
            Type::F32.with_lanes(2),
            &[word],
        );
        [0, 1].map(|lane| self.b.extract(pair, lane))
    }

    /// The dot product of two words of four bytes, each signed or not.
    pub fn packed_dot_instruction(&mut self, [x, y]: [Value; 2], signs: [bool; 2]) -> Value {
        let (op, first, second) = match signs {
            [true, true] => (Op::SDot, x, y),
            [false, false] => (Op::UDot, x, y),
            [true, false] => (Op::SUDot, x, y),
            [false, true] => (Op::SUDot, y, x),
        };
        let instruction = Instruction::core(op)
            .needing(&[Capability::DotProduct, Capability::DotProductInput4x8BitPacked])
            .within("SPV_KHR_integer_dot_product")
            .with_literal(2);
        let format = self.b.u32(spirv::PackedVectorFormat::PackedVectorFormat4x8Bit as u32);
        self.raw(instruction, Effects::empty(), Type::I32, &[first, second, format])
    }
}
