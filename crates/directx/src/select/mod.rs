//! Turns the SPIR-V instructions that lowering chose into DXIL's operations.
//!
//! Atomics and barriers stay, since their form depends on where the memory is.

mod math;
mod wave;

use spiracl_builtins::{Arithmetic, Geometric, Lowering, Relational, Scalar};
use spiracl_ir::{
    BinaryOp, Builder, CastOp, Function, FunctionId, Module, Op, Overload, Rewriter, Type, Value, Values,
};
use spiracl_llvm::model::Dialect;
use spirv::{GlslStd450Op, Op as Spirv};

use crate::operation::{Dx, Operations};

/// Builds the replacement of one instruction.
struct Selector<'a> {
    b: &'a mut Builder,
    operations: Operations,
}

impl Selector<'_> {
    fn dx(&mut self, op: Dx, operands: &[Value]) -> Value {
        self.operations.lanewise(self.b, op, operands)
    }
}

pub(crate) fn select(module: &Module, function: FunctionId, operations: Operations) -> Function {
    Rewriter::rebuild(&module[function], |rewriter, b, _, inst| {
        let raw = match inst.op {
            Op::Raw { id, .. } if operations.find(id).is_none() => Some(&module[id]),
            Op::MulAdd => None,
            _ => return None,
        };
        let operands = rewriter.operands(b, inst);
        let mut selector = Selector { b, operations };
        match raw {
            None => Some(selector.dx(Dx::FMad, &operands)),
            Some(raw) if raw.set.is_some() => selector.math(GlslStd450Op::from_u32(raw.opcode)?, &operands),
            Some(raw) => match Spirv::from_u32(raw.opcode)? {
                Spirv::BitCount => Some(selector.dx(Dx::CountBits, &operands)),
                Spirv::BitReverse => Some(selector.dx(Dx::ReverseBits, &operands)),
                op => selector.wave(op, inst.ty, operands.get(1..)?),
            },
        }
    })
}

/// Whether `op` is a builtin that DirectX has an intrinsic for, with OpenCL's meaning.
pub(crate) fn has_intrinsic(op: Op) -> bool {
    let Op::Builtin(overload) = op else { return false };
    let is_float = overload.scalar() == Scalar::Float;
    match overload.lowering() {
        Lowering::Arithmetic(Arithmetic::Clamp | Arithmetic::Mad24) => overload.scalar().bits() == 32,
        Lowering::Arithmetic(Arithmetic::Mix) | Lowering::Relational(Relational::Inf) => is_float,
        Lowering::Geometric(Geometric::Dot) => is_float && overload.lanes() > 1,
        _ => false,
    }
}

/// Lowers such a builtin.
pub(crate) fn intrinsic(
    b: &mut Builder,
    operations: Operations,
    overload: Overload,
    args: &[Value],
) -> Value {
    let (ty, scalar) = (b.ty(args[0]), overload.scalar());
    let args: Values =
        args.iter().map(|&arg| if b.ty(arg).is_vector() { arg } else { b.splat(arg, ty.lanes) }).collect();
    let expands = operations.dialect == Dialect::Llvm37;
    let op = match overload.lowering() {
        Lowering::Geometric(_) => {
            return operations.pure(
                b,
                [Dx::Dot2, Dx::Dot3, Dx::Dot4][usize::from(ty.lanes) - 2],
                Type::F32,
                &args,
            );
        }
        Lowering::Relational(_) => {
            let holds = operations.lanewise_to(b, Dx::IsInf, ty.as_bool(), &args);
            return b.cast(if ty.is_vector() { CastOp::SExt } else { CastOp::ZExt }, holds, ty.as_int());
        }
        Lowering::Arithmetic(Arithmetic::Mad24) if scalar.is_signed() => Dx::SMad,
        Lowering::Arithmetic(Arithmetic::Mad24) => Dx::UMad,
        Lowering::Arithmetic(Arithmetic::Mix) if expands => {
            let span = b.binary(BinaryOp::FSub, args[1], args[0]);
            return b.emit(Op::MulAdd, ty, &[span, args[2], args[0]]);
        }
        Lowering::Arithmetic(Arithmetic::Mix) => Dx::Lerp,
        _ if ty.is_float()
            && b.bits(args[1]) == Some(0)
            && b.bits(args[2]) == Some(1f32.to_bits().into()) =>
        {
            return operations.lanewise(b, Dx::Saturate, &args[..1]);
        }
        _ => {
            let [clamp, max, min] = match scalar {
                Scalar::Float => [Dx::FClamp, Dx::FMax, Dx::FMin],
                Scalar::Int => [Dx::SClamp, Dx::SMax, Dx::SMin],
                _ => [Dx::UClamp, Dx::UMax, Dx::UMin],
            };
            if expands {
                let raised = operations.lanewise(b, max, &args[..2]);
                return operations.lanewise(b, min, &[raised, args[2]]);
            }
            clamp
        }
    };
    operations.lanewise(b, op, &args)
}
