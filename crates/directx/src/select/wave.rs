//! Sub-group instructions as wave operations.
//!
//! DXIL reduces with every operator, but scans only sums and products and has no clusters. The rest is a
//! loop over the lanes, in which each thread combines the values that concern it.

use spiracl_ir::BinaryOp::{self, Add, And, LShr, Shl, Sub, Xor};
use spiracl_ir::{CastOp, Compare, Effects, Type, Unroll, Value};
use spirv::{GroupOperation, Op};

use super::Selector;
use crate::operation::Dx;

/// How two values become one.
#[derive(Clone, Copy)]
enum Combine {
    /// With its number among `WaveOpKind`.
    Arithmetic(BinaryOp, u32),
    /// With its number among `WaveBitOpKind`.
    Bits(BinaryOp, u32),
    Extreme(Dx),
}

impl Combine {
    fn of(op: Op) -> Option<Combine> {
        Some(match op {
            Op::GroupNonUniformIAdd => Combine::Arithmetic(Add, 0),
            Op::GroupNonUniformFAdd => Combine::Arithmetic(BinaryOp::FAdd, 0),
            Op::GroupNonUniformIMul => Combine::Arithmetic(BinaryOp::Mul, 1),
            Op::GroupNonUniformFMul => Combine::Arithmetic(BinaryOp::FMul, 1),
            Op::GroupNonUniformBitwiseAnd | Op::GroupNonUniformLogicalAnd => Combine::Bits(And, 0),
            Op::GroupNonUniformBitwiseOr | Op::GroupNonUniformLogicalOr => Combine::Bits(BinaryOp::Or, 1),
            Op::GroupNonUniformBitwiseXor | Op::GroupNonUniformLogicalXor => Combine::Bits(Xor, 2),
            Op::GroupNonUniformSMin => Combine::Extreme(Dx::SMin),
            Op::GroupNonUniformUMin => Combine::Extreme(Dx::UMin),
            Op::GroupNonUniformFMin => Combine::Extreme(Dx::FMin),
            Op::GroupNonUniformSMax => Combine::Extreme(Dx::SMax),
            Op::GroupNonUniformUMax => Combine::Extreme(Dx::UMax),
            Op::GroupNonUniformFMax => Combine::Extreme(Dx::FMax),
            _ => return None,
        })
    }
}

impl Selector<'_> {
    /// `operands` are those after the scope. Gives `None` if `op` is not about sub-groups.
    pub(super) fn wave(&mut self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        let whole = |selector: &mut Self, op| {
            selector.operations.call(selector.b, op, Effects::CONVERGENT, ty, operands)
        };
        let operation = |selector: &Self| GroupOperation::from_u32(selector.b.bits(operands[0])? as u32);
        Some(match op {
            Op::GroupNonUniformElect => whole(self, Dx::WaveIsFirst),
            Op::GroupNonUniformAll => whole(self, Dx::WaveAll),
            Op::GroupNonUniformAny => whole(self, Dx::WaveAny),
            Op::GroupNonUniformAllEqual => whole(self, Dx::WaveAllEqual),
            Op::GroupNonUniformBallot => whole(self, Dx::WaveBallot),
            Op::GroupNonUniformBroadcastFirst => self.dx(Dx::WaveReadFirst, operands),
            Op::GroupNonUniformBroadcast | Op::GroupNonUniformShuffle => {
                let source = self.b.splat(operands[1], ty.lanes);
                self.dx(Dx::WaveReadAt, &[operands[0], source])
            }
            Op::GroupNonUniformInverseBallot => {
                let lane = self.query(Dx::WaveLaneIndex);
                self.has_bit(operands[0], lane)
            }
            Op::GroupNonUniformBallotBitExtract => self.has_bit(operands[0], operands[1]),
            Op::GroupNonUniformBallotBitCount => {
                let end = self.end_of(operation(self)?);
                let words = self.words_below(operands[1], end);
                words.into_iter().fold(self.b.u32(0), |sum, word| {
                    let count = self.dx(Dx::CountBits, &[word]);
                    self.b.binary(Add, sum, count)
                })
            }
            Op::GroupNonUniformBallotFindLSB | Op::GroupNonUniformBallotFindMSB => {
                self.find_bit(operands[0], op == Op::GroupNonUniformBallotFindMSB)
            }
            _ => {
                self.combine_lanes(Combine::of(op)?, operation(self)?, operands[1], operands.get(2).copied())
            }
        })
    }

    fn query(&mut self, op: Dx) -> Value {
        self.operations.pure(self.b, op, Type::I32, &[])
    }

    /// One past the last lane that `operation` covers for this thread.
    fn end_of(&mut self, operation: GroupOperation) -> Value {
        if !matches!(operation, GroupOperation::InclusiveScan | GroupOperation::ExclusiveScan) {
            return self.query(Dx::WaveLaneCount);
        }
        let lane = self.query(Dx::WaveLaneIndex);
        self.b.binary_with(Add, lane, (operation == GroupOperation::InclusiveScan).into())
    }

    fn has_bit(&mut self, mask: Value, lane: Value) -> Value {
        let (index, position) = (self.b.binary_with(LShr, lane, 5), self.b.binary_with(And, lane, 31));
        let word = (1..4).fold(self.b.extract(mask, 0), |word, candidate| {
            let (chosen, other) =
                (self.b.compare_with(Compare::Eq, index, candidate.into()), self.b.extract(mask, candidate));
            self.b.select(chosen, other, word)
        });
        let shifted = self.b.binary(LShr, word, position);
        let bit = self.b.binary_with(And, shifted, 1);
        self.b.compare_with(Compare::Ne, bit, 0)
    }

    /// The words of `mask`, without the bits from `end` on.
    fn words_below(&mut self, mask: Value, end: Value) -> [Value; 4] {
        let (one, position) = (self.b.u32(1), self.b.binary_with(And, end, 31));
        let bit = self.b.binary(Shl, one, position);
        let (partial, last) = (self.b.binary(Sub, bit, one), self.b.binary_with(LShr, end, 5));
        [0, 1, 2, 3].map(|index| {
            let (word, zero) = (self.b.extract(mask, index), self.b.u32(0));
            let cut = self.b.binary(And, word, partial);
            let (is_last, is_past) = (
                self.b.compare_with(Compare::Eq, last, index.into()),
                self.b.compare_with(Compare::ULt, last, index.into()),
            );
            let word = self.b.select(is_last, cut, word);
            self.b.select(is_past, zero, word)
        })
    }

    fn find_bit(&mut self, mask: Value, highest: bool) -> Value {
        let end = self.query(Dx::WaveLaneCount);
        let words = self.words_below(mask, end);
        let order = if highest { [0, 1, 2, 3] } else { [3, 2, 1, 0] };
        order.into_iter().fold(self.b.u32(u32::MAX), |found, index: usize| {
            let position = if highest {
                self.highest_bit(words[index])
            } else {
                self.dx(Dx::FirstBitLow, &[words[index]])
            };
            let position = self.b.binary_with(Add, position, 32 * index as i64);
            let is_empty = self.b.compare_with(Compare::Eq, words[index], 0);
            self.b.select(is_empty, found, position)
        })
    }

    fn combine_lanes(
        &mut self,
        combine: Combine,
        operation: GroupOperation,
        x: Value,
        cluster: Option<Value>,
    ) -> Value {
        if self.b.ty(x).is_bool() {
            let word = self.b.cast(CastOp::ZExt, x, Type::I32);
            let combined = self.combine_lanes(combine, operation, word, cluster);
            return self.b.compare_with(Compare::Ne, combined, 0);
        }
        let (op, kinds): (_, &[u32]) = match (operation, combine) {
            (GroupOperation::Reduce, Combine::Arithmetic(_, kind)) => (Dx::WaveReduce, &[kind, 0]),
            (GroupOperation::Reduce, Combine::Bits(_, kind)) => (Dx::WaveReduceBits, &[kind]),
            (GroupOperation::Reduce, Combine::Extreme(op)) => {
                let kind = if matches!(op, Dx::SMin | Dx::UMin | Dx::FMin) { 2 } else { 3 };
                (Dx::WaveReduce, &[kind, matches!(op, Dx::UMin | Dx::UMax).into()])
            }
            (GroupOperation::InclusiveScan | GroupOperation::ExclusiveScan, Combine::Arithmetic(_, kind)) => {
                (Dx::WavePrefix, &[kind, 0])
            }
            _ => return self.combine_in_loop(combine, operation, x, cluster),
        };
        let operands: Vec<Value> =
            [x].into_iter().chain(kinds.iter().map(|&kind| self.b.u32(kind))).collect();
        let combined = self.operations.call(self.b, op, Effects::CONVERGENT, self.b.ty(x), &operands);
        if operation == GroupOperation::InclusiveScan { self.apply(combine, combined, x) } else { combined }
    }

    fn apply(&mut self, combine: Combine, x: Value, y: Value) -> Value {
        match combine {
            Combine::Arithmetic(op, _) | Combine::Bits(op, _) => self.b.binary(op, x, y),
            Combine::Extreme(op) => self.dx(op, &[x, y]),
        }
    }

    fn identity(&mut self, combine: Combine, ty: Type) -> Value {
        match combine {
            Combine::Arithmetic(BinaryOp::FMul, _) => self.b.float(ty, 1.0),
            Combine::Arithmetic(BinaryOp::Mul, _) => self.b.int(ty, 1),
            Combine::Bits(And, _) | Combine::Extreme(Dx::UMin) => self.b.int(ty, -1),
            Combine::Extreme(Dx::SMin) => self.b.splat_bits(ty, ty.lane_mask() >> 1),
            Combine::Extreme(Dx::SMax) => self.b.splat_bits(ty, !(ty.lane_mask() >> 1)),
            Combine::Extreme(Dx::FMin) => self.b.float(ty, f64::INFINITY),
            Combine::Extreme(Dx::FMax) => self.b.float(ty, f64::NEG_INFINITY),
            _ => self.b.zero(ty),
        }
    }

    fn combine_in_loop(
        &mut self,
        combine: Combine,
        operation: GroupOperation,
        x: Value,
        cluster: Option<Value>,
    ) -> Value {
        let (ty, everyone) = (self.b.ty(x), self.b.bool(true));
        let active = self.operations.call(
            self.b,
            Dx::WaveBallot,
            Effects::CONVERGENT,
            Type::I32.with_lanes(4),
            &[everyone],
        );
        let (own, count, end) =
            (self.query(Dx::WaveLaneIndex), self.query(Dx::WaveLaneCount), self.end_of(operation));
        let first = [self.b.u32(0), self.identity(combine, ty)];

        let (label, carried) = self.b.begin_loop(&first, Unroll::Unspecified);
        let (lane, so_far) = (carried[0], carried[1]);
        let value = self.dx(Dx::WaveReadAt, &[x, lane]);
        let in_range = match cluster {
            Some(size) => {
                let distance = self.b.binary(Xor, lane, own);
                self.b.compare(Compare::ULt, distance, size)
            }
            None => self.b.compare(Compare::ULt, lane, end),
        };
        let (is_active, combined) = (self.has_bit(active, lane), self.apply(combine, so_far, value));
        let counts = self.b.binary(And, is_active, in_range);
        let next = [self.b.binary_with(Add, lane, 1), self.b.select(counts, combined, so_far)];
        let is_done = self.b.compare(Compare::Eq, next[0], count);
        self.b.begin_if(is_done);
        self.b.exit(label, &next[1..]);
        self.b.end();
        self.b.repeat(label, &next);
        self.b.end_with(ty)
    }
}
