//! LLVM's own instructions on scalars.

use spiracl_ir::{self as ir, Inst, MathFlags, Type, UnaryOp};
use spiracl_llvm::model::{BinaryOp, CastOp, FastMath, Op, Value};
use spiracl_llvm::translate;

use super::{Emitter, Lanes};
use crate::operation::Dx;

/// DXIL has one flag for all liberties.
pub(super) fn is_fast(inst: &Inst) -> bool {
    inst.math.contains(
        MathFlags::REASSOCIATE | MathFlags::NO_NAN | MathFlags::NO_INFINITY | MathFlags::NO_SIGNED_ZERO,
    )
}

impl Emitter<'_> {
    /// One lane of `inst`.
    pub(super) fn arithmetic(&mut self, inst: &Inst, operands: &[Value]) -> Value {
        let (ty, from) = (inst.ty, self.function.ty(self.function.operands(inst)[0]));
        let math = if from.is_float() && is_fast(inst) { FastMath::FAST } else { FastMath::empty() };
        let op = match inst.op {
            ir::Op::Unary(UnaryOp::Not) => {
                return self.with_constant(BinaryOp::Xor, ty, operands[0], ty.lane_mask());
            }
            ir::Op::Unary(UnaryOp::FNeg) => {
                let minus_zero = self.bits(ty, 1 << (ty.lane_bits() - 1));
                return self.push(Op::Binary(BinaryOp::FSub, math), ty, &[minus_zero, operands[0]]);
            }
            // The validator refuses these, and any value will do.
            ir::Op::Binary(ir::BinaryOp::UDiv | ir::BinaryOp::SDiv) if self.known(operands[1]) == Some(0) => {
                return operands[1];
            }
            ir::Op::Binary(op) => Op::Binary(translate::binary(op), math),
            ir::Op::Compare(op) => Op::Compare(translate::predicate(op), FastMath::empty()),
            ir::Op::Cast(op) => Op::Cast(translate::cast(op, from, ty)),
            ir::Op::Select => Op::Select,
            op => unreachable!("{op:?} has been lowered"),
        };
        self.push(op, ty, operands)
    }

    pub(super) fn with_constant(&mut self, op: BinaryOp, ty: Type, x: Value, y: u64) -> Value {
        let y = self.bits(ty, y);
        self.push(Op::Binary(op, FastMath::empty()), ty, &[x, y])
    }

    fn cast(&mut self, op: CastOp, x: Value, from: Type, to: Type) -> Value {
        if from == to { x } else { self.push(Op::Cast(op), to, &[x]) }
    }

    /// The bits of `lanes`, which are scalars of type `from`, as scalars of type `to`.
    pub(super) fn reinterpret(&mut self, lanes: &[Value], from: Type, to: Type) -> Lanes {
        let (from_bits, to_bits) = (from.lane_bits(), to.lane_bits());
        if from_bits == to_bits {
            return lanes.iter().map(|&lane| self.cast(CastOp::BitCast, lane, from, to)).collect();
        }
        if from.is_float() && from != Type::F64 || to.is_float() && to != Type::F64 {
            let integers = self.reinterpret(lanes, from, from.as_int());
            let regrouped = self.reinterpret(&integers, from.as_int(), to.as_int());
            return self.reinterpret(&regrouped, to.as_int(), to);
        }
        // Doubles come and go as words, so that they need no 64-bit integers.
        if from == Type::F64 {
            let words: Lanes = lanes
                .iter()
                .flat_map(|&lane| self.call_for_struct(Dx::SplitDouble, from, &[lane], 2))
                .collect();
            return self.reinterpret(&words, Type::I32, to);
        }
        if to == Type::F64 {
            let words = self.reinterpret(lanes, from, Type::I32);
            return words.chunks(2).map(|pair| self.call(Dx::MakeDouble, to, to, pair)).collect();
        }
        if from_bits < to_bits {
            return lanes
                .chunks((to_bits / from_bits) as usize)
                .map(|parts| self.join(parts, from, to))
                .collect();
        }
        let pieces = lanes
            .iter()
            .flat_map(|&lane| (0..from_bits).step_by(to_bits as usize).map(move |shift| (lane, shift)));
        let piece = |(lane, shift): (Value, u32)| {
            let shifted =
                if shift == 0 { lane } else { self.with_constant(BinaryOp::LShr, from, lane, shift.into()) };
            self.cast(CastOp::Trunc, shifted, from, to)
        };
        pieces.map(piece).collect()
    }

    fn join(&mut self, parts: &[Value], from: Type, to: Type) -> Value {
        let first = self.cast(CastOp::ZExt, parts[0], from, to);
        (1..).zip(&parts[1..]).fold(first, |whole, (index, &part)| {
            let wide = self.cast(CastOp::ZExt, part, from, to);
            let moved = self.with_constant(BinaryOp::Shl, to, wide, index * u64::from(from.lane_bits()));
            self.push(Op::Binary(BinaryOp::Or, FastMath::empty()), to, &[whole, moved])
        })
    }
}
