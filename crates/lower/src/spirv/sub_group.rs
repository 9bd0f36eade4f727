//! Sub-group functions.
//!
//! Values move between work-items as 32-bit words, and narrow ones are combined in 32 bits, so that few
//! calls need `shaderSubgroupExtendedTypes`. Relative shuffles and rotations are plain shuffles, whose
//! capability more hosts accept.

use spiracl_builtins::{Ballot, Collective, Combine, Scalar};
use spiracl_ir::BinaryOp::{Add, And, LShr, Sub, Xor};
use spiracl_ir::{CastOp, Compare, Effects, Input, Type, UnaryOp, Value, Values};
use spiracl_options::SpirvVersion;
use spirv::Capability::{
    GroupNonUniform, GroupNonUniformArithmetic, GroupNonUniformBallot, GroupNonUniformClustered,
    GroupNonUniformShuffle, GroupNonUniformVote,
};
use spirv::{Capability, GroupOperation, Op, Scope};

use super::Instruction;
use crate::site::Site;

const VOTE: &[Capability] = &[GroupNonUniform, GroupNonUniformVote];
const BALLOT: &[Capability] = &[GroupNonUniform, GroupNonUniformBallot];
const MASK: Type = Type::I32.with_lanes(4);

impl Site<'_, '_> {
    pub fn require_sub_groups(&mut self) {
        if !self.options.allows_spirv(SpirvVersion::V1_3) {
            self.fail("sub-group functions need `-spv-version=1.3` or later".into());
        }
    }

    pub(super) fn group_instruction(
        &mut self,
        instruction: Instruction,
        ty: Type,
        operands: &[Value],
    ) -> Value {
        self.require_sub_groups();
        let operands: Values = [self.b.u32(Scope::Subgroup as u32)].iter().chain(operands).copied().collect();
        self.raw(instruction, Effects::CONVERGENT, ty, &operands)
    }

    /// An instruction that gives a boolean, as an `int`.
    fn group_test(&mut self, op: Op, capabilities: &'static [Capability], operands: &[Value]) -> Value {
        let holds = self.group_instruction(Instruction::core(op).needing(capabilities), Type::BOOL, operands);
        self.b.cast(CastOp::ZExt, holds, Type::I32)
    }

    pub fn sub_group(&mut self, op: Collective, scalar: Scalar, args: &[Value]) -> Value {
        let source = match op {
            Collective::Elect => return self.group_test(Op::GroupNonUniformElect, &[GroupNonUniform], &[]),
            Collective::All | Collective::Any => {
                let op = if op == Collective::All { Op::GroupNonUniformAll } else { Op::GroupNonUniformAny };
                let predicate = self.b.compare_with(Compare::Ne, args[0], 0);
                return self.group_test(op, VOTE, &[predicate]);
            }
            Collective::AllEqual => {
                let value = self.at_least_32_bits(args[0], scalar);
                return self.group_test(Op::GroupNonUniformAllEqual, VOTE, &[value]);
            }
            Collective::Reduce(combine) if args.len() == 2 => {
                return self.combine(GroupOperation::ClusteredReduce, combine, scalar, args);
            }
            Collective::Reduce(combine) => {
                return self.combine(GroupOperation::Reduce, combine, scalar, args);
            }
            Collective::InclusiveScan(combine) => {
                return self.combine(GroupOperation::InclusiveScan, combine, scalar, args);
            }
            Collective::ExclusiveScan(combine) => {
                return self.combine(GroupOperation::ExclusiveScan, combine, scalar, args);
            }
            Collective::BroadcastFirst => {
                return self.exchange(
                    Instruction::core(Op::GroupNonUniformBroadcastFirst).needing(BALLOT),
                    args[0],
                    None,
                );
            }
            // Before SPIR-V 1.5 the instruction takes only a constant.
            Collective::Broadcast if self.b.bits(args[1]).is_some() => {
                return self.exchange(
                    Instruction::core(Op::GroupNonUniformBroadcast).needing(BALLOT),
                    args[0],
                    Some(args[1]),
                );
            }
            Collective::Broadcast | Collective::Shuffle => args[1],
            Collective::ShuffleXor | Collective::ShuffleUp | Collective::ShuffleDown => {
                let id = self.input(Input::SubgroupLocalId);
                let relation = match op {
                    Collective::ShuffleXor => Xor,
                    Collective::ShuffleUp => Sub,
                    _ => Add,
                };
                self.b.binary(relation, id, args[1])
            }
            Collective::Rotate => {
                let id = self.input(Input::SubgroupLocalId);
                let size = args.get(2).copied().unwrap_or_else(|| self.input(Input::SubgroupMaxSize));
                let (moved, within) = (self.b.binary(Add, id, args[1]), self.b.binary_with(Sub, size, 1));
                let changes = self.b.binary(Xor, id, moved);
                let changes = self.b.binary(And, changes, within);
                self.b.binary(Xor, id, changes)
            }
        };
        let shuffle =
            Instruction::core(Op::GroupNonUniformShuffle).needing(&[GroupNonUniform, GroupNonUniformShuffle]);
        self.exchange(shuffle, args[0], Some(source))
    }

    /// Fetches `value` from another work-item, a word at a time.
    fn exchange(&mut self, instruction: Instruction, value: Value, source: Option<Value>) -> Value {
        let fetch = |site: &mut Self, word: Value| {
            let operands: Values = [word].into_iter().chain(source).collect();
            site.group_instruction(instruction, site.b.ty(word), &operands)
        };
        self.map_lanes(&[value], |site, lane| {
            let ty = site.b.ty(lane[0]);
            let fetched = match ty.lane_bits() {
                32 => fetch(site, lane[0]),
                64 => {
                    let words = site.b.bitcast(lane[0], Type::I32.with_lanes(2));
                    fetch(site, words)
                }
                _ => {
                    let bits = site.bits_of(lane[0]);
                    let word = site.resized(bits, 32, false);
                    let word = fetch(site, word);
                    site.b.resize(word, ty.as_int(), false)
                }
            };
            site.b.bitcast(fetched, ty)
        })
    }

    fn at_least_32_bits(&mut self, value: Value, scalar: Scalar) -> Value {
        match scalar {
            Scalar::Half => self.b.cast(CastOp::FloatToFloat, value, Type::F32),
            _ if scalar.bits() < 32 => self.resized(value, 32, scalar.is_signed()),
            _ => value,
        }
    }

    fn combine(
        &mut self,
        operation: GroupOperation,
        combine: Combine,
        scalar: Scalar,
        args: &[Value],
    ) -> Value {
        let is_logical = matches!(combine, Combine::LogicalAnd | Combine::LogicalOr | Combine::LogicalXor);
        let value = match is_logical {
            true => self.b.compare_with(Compare::Ne, args[0], 0),
            false => self.at_least_32_bits(args[0], scalar),
        };
        let mut operands = Values::from_slice(&[self.b.u32(operation as u32), value]);
        let mut capabilities: &[_] = &[GroupNonUniform, GroupNonUniformArithmetic];
        if let Some(&cluster) = args.get(1) {
            if !self.b.bits(cluster).is_some_and(u64::is_power_of_two) {
                return self.fail("the cluster size must be a constant power of two".into());
            }
            operands.push(cluster);
            capabilities = &[GroupNonUniform, GroupNonUniformClustered];
        }
        let instruction =
            Instruction::core(combining_opcode(combine, scalar)).needing(capabilities).with_literal(1);
        let mut combined = self.group_instruction(instruction, self.b.ty(value), &operands);
        if scalar.is_float() {
            return self.b.cast(CastOp::FloatToFloat, combined, self.result);
        }
        if scalar.is_signed() && scalar.bits() < 32 && matches!(combine, Combine::Min | Combine::Max) {
            // The identity of an exclusive scan is the narrow type's extreme, not the low bits of `int`'s.
            combined = self.clamp_to_range(combined, Scalar::Int, scalar);
        }
        self.b.resize(combined, self.result, false)
    }

    pub fn ballot(&mut self, op: Ballot, args: &[Value]) -> Value {
        let instruction = |op| Instruction::core(op).needing(BALLOT);
        let count = |site: &mut Self, operation: GroupOperation| {
            let operands = [site.b.u32(operation as u32), args[0]];
            site.group_instruction(
                instruction(Op::GroupNonUniformBallotBitCount).with_literal(1),
                Type::I32,
                &operands,
            )
        };
        // A mask holds the work-items from `start` up to `end`. A number is a distance from the caller.
        let (start, end) = match op {
            Ballot::Vote => {
                let predicate = self.b.compare_with(Compare::Ne, args[0], 0);
                return self.group_instruction(instruction(Op::GroupNonUniformBallot), MASK, &[predicate]);
            }
            Ballot::Inverse => return self.group_test(Op::GroupNonUniformInverseBallot, BALLOT, args),
            Ballot::BitExtract => return self.group_test(Op::GroupNonUniformBallotBitExtract, BALLOT, args),
            Ballot::BitCount => return count(self, GroupOperation::Reduce),
            Ballot::InclusiveScan => return count(self, GroupOperation::InclusiveScan),
            Ballot::ExclusiveScan => return count(self, GroupOperation::ExclusiveScan),
            Ballot::FindLsb => {
                return self.group_instruction(
                    instruction(Op::GroupNonUniformBallotFindLSB),
                    Type::I32,
                    args,
                );
            }
            Ballot::FindMsb => {
                return self.group_instruction(
                    instruction(Op::GroupNonUniformBallotFindMSB),
                    Type::I32,
                    args,
                );
            }
            Ballot::EqMask => (Some(0), Some(1)),
            Ballot::GeMask => (Some(0), None),
            Ballot::GtMask => (Some(1), None),
            Ballot::LeMask => (None, Some(1)),
            Ballot::LtMask => (None, Some(0)),
        };
        let id = self.sub_group_input(Input::SubgroupLocalId);
        let [start, end] =
            [start, end].map(|distance| distance.map(|distance| self.b.binary_with(Add, id, distance)));
        let end = end.unwrap_or_else(|| self.input(Input::SubgroupMaxSize));
        let before_end = self.mask_below(end);
        let Some(start) = start else { return before_end };
        let before_start = self.mask_below(start);
        let from_start = self.b.unary(UnaryOp::Not, before_start);
        self.b.binary(And, from_start, before_end)
    }

    /// The mask of the first `count` work-items.
    fn mask_below(&mut self, count: Value) -> Value {
        let (ends, counts) = (self.b.lane_bits(MASK, &[32, 64, 96, 128]), self.b.splat(count, 4));
        let missing = self.b.binary(Sub, ends, counts);
        let missing = self.max_with(missing, 0, true);
        let (full, empty) = (self.b.int(MASK, -1), self.b.zero(MASK));
        let (has_any, shift) =
            (self.b.compare_with(Compare::ULt, missing, 32), self.b.binary_with(And, missing, 31));
        let partial = self.b.binary(LShr, full, shift);
        self.b.select(has_any, partial, empty)
    }
}

fn combining_opcode(combine: Combine, scalar: Scalar) -> Op {
    let (float, signed) = (scalar.is_float(), scalar.is_signed());
    match combine {
        Combine::Add if float => Op::GroupNonUniformFAdd,
        Combine::Add => Op::GroupNonUniformIAdd,
        Combine::Mul if float => Op::GroupNonUniformFMul,
        Combine::Mul => Op::GroupNonUniformIMul,
        Combine::Min if float => Op::GroupNonUniformFMin,
        Combine::Min if signed => Op::GroupNonUniformSMin,
        Combine::Min => Op::GroupNonUniformUMin,
        Combine::Max if float => Op::GroupNonUniformFMax,
        Combine::Max if signed => Op::GroupNonUniformSMax,
        Combine::Max => Op::GroupNonUniformUMax,
        Combine::And => Op::GroupNonUniformBitwiseAnd,
        Combine::Or => Op::GroupNonUniformBitwiseOr,
        Combine::Xor => Op::GroupNonUniformBitwiseXor,
        Combine::LogicalAnd => Op::GroupNonUniformLogicalAnd,
        Combine::LogicalOr => Op::GroupNonUniformLogicalOr,
        Combine::LogicalXor => Op::GroupNonUniformLogicalXor,
    }
}
