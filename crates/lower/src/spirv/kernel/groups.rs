//! Collectives and async copies.
//!
//! The functions that every work-item of a group must reach are `OpGroup*`. The others, which came with
//! later extensions, are `OpGroupNonUniform*`.

use spiracl_builtins::{Ballot, Collective, Combine, Extension, Overload, Scalar};
use spiracl_ir::{CastOp, Compare, Effects, Type, Value, Values};
use spirv::Capability::{
    GroupNonUniform, GroupNonUniformBallot, GroupNonUniformRotateKHR, GroupNonUniformShuffle,
    GroupNonUniformShuffleRelative, Groups,
};
use spirv::{BuiltIn, Capability, GroupOperation, Op, Scope};

use crate::site::{Site, type_of};
use crate::spirv::Instruction;

impl Site<'_, '_> {
    pub(super) fn kernel_group(
        &mut self,
        scope: Scope,
        op: Collective,
        scalar: Scalar,
        args: &[Value],
    ) -> Value {
        let scope = self.b.u32(scope as u32);
        let instruction = |op| Instruction::core(op).needing(&[Groups]);
        let (operation, combine) = match op {
            Collective::Reduce(combine) => (GroupOperation::Reduce, combine),
            Collective::InclusiveScan(combine) => (GroupOperation::InclusiveScan, combine),
            Collective::ExclusiveScan(combine) => (GroupOperation::ExclusiveScan, combine),
            Collective::All | Collective::Any => {
                let op = if op == Collective::All { Op::GroupAll } else { Op::GroupAny };
                let predicate = self.b.compare_with(Compare::Ne, args[0], 0);
                let holds = self.raw(instruction(op), Effects::all(), Type::BOOL, &[scope, predicate]);
                return self.b.cast(CastOp::ZExt, holds, self.result);
            }
            _ => {
                let operands = [scope, args[0], self.b.construct(&args[1..])];
                return self.raw(instruction(Op::GroupBroadcast), Effects::all(), self.result, &operands);
            }
        };
        let op = match (combine, scalar.is_float(), scalar.is_signed()) {
            (Combine::Min, true, _) => Op::GroupFMin,
            (Combine::Min, _, true) => Op::GroupSMin,
            (Combine::Min, ..) => Op::GroupUMin,
            (Combine::Max, true, _) => Op::GroupFMax,
            (Combine::Max, _, true) => Op::GroupSMax,
            (Combine::Max, ..) => Op::GroupUMax,
            (Combine::Add, true, _) => Op::GroupFAdd,
            (Combine::Add, ..) => Op::GroupIAdd,
            (Combine::Mul, true, _) => Op::GroupFMulKHR,
            (Combine::Mul, ..) => Op::GroupIMulKHR,
            (Combine::And, ..) => Op::GroupBitwiseAndKHR,
            (Combine::Or, ..) => Op::GroupBitwiseOrKHR,
            _ => Op::GroupBitwiseXorKHR,
        };
        let instruction = match combine {
            Combine::Add | Combine::Min | Combine::Max => instruction(op),
            _ => Instruction::core(op)
                .needing(&[Groups, Capability::GroupUniformArithmeticKHR])
                .within("SPV_KHR_uniform_group_instructions"),
        };
        let operands = [scope, self.b.u32(operation as u32), args[0]];
        self.raw(instruction.with_literal(1), Effects::all(), self.result, &operands)
    }

    pub(super) fn kernel_sub_group(&mut self, overload: Overload, op: Collective, args: &[Value]) -> Value {
        if matches!(
            overload.requirement().extension,
            Some(Extension::KhrSubgroups | Extension::KhrSubgroupExtendedTypes)
        ) {
            return self.kernel_group(Scope::Subgroup, op, overload.scalar(), args);
        }
        let (opcode, capabilities): (_, &[Capability]) = match op {
            Collective::BroadcastFirst => (Op::GroupNonUniformBroadcastFirst, &[GroupNonUniformBallot]),
            Collective::Broadcast if args[1].is_constant() => {
                (Op::GroupNonUniformBroadcast, &[GroupNonUniformBallot])
            }
            Collective::Broadcast | Collective::Shuffle => {
                (Op::GroupNonUniformShuffle, &[GroupNonUniformShuffle])
            }
            Collective::ShuffleXor => (Op::GroupNonUniformShuffleXor, &[GroupNonUniformShuffle]),
            Collective::ShuffleUp => (Op::GroupNonUniformShuffleUp, &[GroupNonUniformShuffleRelative]),
            Collective::ShuffleDown => (Op::GroupNonUniformShuffleDown, &[GroupNonUniformShuffleRelative]),
            Collective::Rotate => {
                if args.get(2).is_some_and(|&size| !self.b.bits(size).is_some_and(u64::is_power_of_two)) {
                    return self.fail("the cluster size must be a constant power of two".into());
                }
                let instruction = Instruction::core(Op::GroupNonUniformRotateKHR)
                    .needing(&[GroupNonUniform, GroupNonUniformRotateKHR])
                    .within("SPV_KHR_subgroup_rotate");
                return self.group_instruction(instruction, self.result, args);
            }
            _ => return self.sub_group(op, overload.scalar(), args),
        };
        self.map_lanes(args, |site, lane| {
            site.group_instruction(
                Instruction::core(opcode).needing(capabilities),
                site.result.element(),
                lane,
            )
        })
    }

    pub(super) fn kernel_ballot(&mut self, op: Ballot, args: &[Value]) -> Value {
        let mask = match op {
            Ballot::EqMask => BuiltIn::SubgroupEqMask,
            Ballot::GeMask => BuiltIn::SubgroupGeMask,
            Ballot::GtMask => BuiltIn::SubgroupGtMask,
            Ballot::LeMask => BuiltIn::SubgroupLeMask,
            Ballot::LtMask => BuiltIn::SubgroupLtMask,
            _ => return self.ballot(op, args),
        };
        self.require_sub_groups();
        self.read_built_in(mask, self.result)
    }

    pub(super) fn group_copy(&mut self, overload: Overload, args: &[Value]) -> Value {
        let stride = if args.len() == 5 { args[3] } else { self.b.int(self.b.ty(args[2]), 1) };
        let operands =
            [self.b.u32(Scope::Workgroup as u32), args[0], args[1], args[2], stride, args[args.len() - 1]];
        let element = type_of(overload.scalar()).with_lanes(overload.lanes());
        self.raw(
            Instruction::core(Op::GroupAsyncCopy).accessing(element),
            Effects::all(),
            self.result,
            &operands,
        )
    }

    pub(super) fn wait_for_events(&mut self, args: &[Value]) -> Value {
        let operands: Values = [self.b.u32(Scope::Workgroup as u32)].iter().chain(args).copied().collect();
        let instruction =
            Instruction::core(Op::GroupWaitEvents).accessing(Type::of(spiracl_ir::Scalar::Event));
        self.raw(instruction, Effects::all(), Type::VOID, &operands)
    }
}
