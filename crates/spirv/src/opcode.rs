//! The SPIR-V opcode of each plain operation.

use spiracl_ir::{BinaryOp, CastOp, Compare, Type, UnaryOp};
use spirv::Op;

pub fn unary(op: UnaryOp, ty: Type) -> Op {
    match op {
        UnaryOp::Not if ty.is_bool() => Op::LogicalNot,
        UnaryOp::Not => Op::Not,
        UnaryOp::FNeg => Op::FNegate,
    }
}

pub fn binary(op: BinaryOp, ty: Type) -> Op {
    match op {
        BinaryOp::And if ty.is_bool() => Op::LogicalAnd,
        BinaryOp::Or if ty.is_bool() => Op::LogicalOr,
        BinaryOp::Xor if ty.is_bool() => Op::LogicalNotEqual,
        BinaryOp::And => Op::BitwiseAnd,
        BinaryOp::Or => Op::BitwiseOr,
        BinaryOp::Xor => Op::BitwiseXor,
        BinaryOp::Add => Op::IAdd,
        BinaryOp::Sub => Op::ISub,
        BinaryOp::Mul => Op::IMul,
        BinaryOp::UDiv => Op::UDiv,
        BinaryOp::SDiv => Op::SDiv,
        BinaryOp::URem => Op::UMod,
        BinaryOp::SRem => Op::SRem,
        BinaryOp::Shl => Op::ShiftLeftLogical,
        BinaryOp::LShr => Op::ShiftRightLogical,
        BinaryOp::AShr => Op::ShiftRightArithmetic,
        BinaryOp::FAdd => Op::FAdd,
        BinaryOp::FSub => Op::FSub,
        BinaryOp::FMul => Op::FMul,
        BinaryOp::FDiv => Op::FDiv,
    }
}

/// `ty` is that of the operands.
pub fn compare(op: Compare, ty: Type) -> Op {
    match op {
        Compare::Eq if ty.is_bool() => Op::LogicalEqual,
        Compare::Ne if ty.is_bool() => Op::LogicalNotEqual,
        Compare::Eq => Op::IEqual,
        Compare::Ne => Op::INotEqual,
        Compare::SLt => Op::SLessThan,
        Compare::SLe => Op::SLessThanEqual,
        Compare::ULt => Op::ULessThan,
        Compare::ULe => Op::ULessThanEqual,
        Compare::FEq => Op::FOrdEqual,
        Compare::FNe => Op::FUnordNotEqual,
        Compare::FLt => Op::FOrdLessThan,
        Compare::FLe => Op::FOrdLessThanEqual,
    }
}

/// Booleans have no casts, and a cast of address spaces depends on its direction.
pub fn cast(op: CastOp) -> Op {
    match op {
        CastOp::Trunc | CastOp::ZExt => Op::UConvert,
        CastOp::SExt => Op::SConvert,
        CastOp::FloatToSigned => Op::ConvertFToS,
        CastOp::FloatToUnsigned => Op::ConvertFToU,
        CastOp::SignedToFloat => Op::ConvertSToF,
        CastOp::UnsignedToFloat => Op::ConvertUToF,
        CastOp::FloatToFloat => Op::FConvert,
        CastOp::PtrToInt => Op::ConvertPtrToU,
        CastOp::IntToPtr => Op::ConvertUToPtr,
        CastOp::Bitcast | CastOp::SpaceCast => Op::Bitcast,
    }
}
