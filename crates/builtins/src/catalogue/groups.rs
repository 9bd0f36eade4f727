//! Work-item functions, barriers, and the collectives of work-groups and sub-groups.

use super::notation::*;
use crate::Collective::{self, *};
use crate::Combine::{self, *};
use crate::Extension::*;
use crate::Lowering::{Barrier, SubGroup, Unsupported, WorkItem};
use crate::Scalar::{Char, Double, Float, Half, Int, Long, Short, UChar, UInt, ULong, UShort};
use crate::WorkItem::*;
use crate::{Ballot, Fence, Group};

const BASIC: Types = Types::of(&[Int, UInt, Long, ULong, Half, Float, Double]);
const NARROW: Types = Types::of(&[Char, UChar, Short, UShort]);
const MASK: Pattern = number(UInt, 4);

const fn work(name: &str, types: Types, params: &[Pattern], op: Collective) -> Row {
    row(name, types, T, params, Lowering::WorkGroup(op)).since(200).needs(WorkGroupCollectiveFunctions)
}

/// What `SPV_KHR_uniform_group_instructions` adds, for inputs in SPIR-V.
const fn for_spirv(name: &str, op: Collective) -> Row {
    let multiplies = matches!(op, Reduce(Mul) | InclusiveScan(Mul) | ExclusiveScan(Mul));
    work(name, if multiplies { BASIC } else { Types::of(&[UInt]) }, &[T], op).internal()
}

const fn sub(name: &str, types: Types, params: &[Pattern], op: Collective, extension: Extension) -> Row {
    row(name, types, T, params, SubGroup(op)).needs(extension)
}

const fn ballot(name: &str, result: Pattern, params: &[Pattern], op: Ballot) -> Row {
    row(name, PLAIN, result, params, Lowering::Ballot(op)).needs(KhrSubgroupBallot)
}

const fn operands_of(op: Collective) -> Types {
    let (Reduce(combine) | InclusiveScan(combine) | ExclusiveScan(combine)) = op else { return SCALARS };
    match combine {
        Add | Min | Max | Mul => SCALARS,
        And | Or | Xor => INTEGER_SCALARS,
        LogicalAnd | LogicalOr | LogicalXor => PLAIN,
    }
}

const fn non_uniform(name: &str, op: Collective) -> Row {
    sub(name, operands_of(op), &[T], op, KhrSubgroupNonUniformArithmetic)
}

const fn clustered(name: &str, combine: Combine) -> Row {
    sub(name, operands_of(Reduce(combine)), &[T, UINT], Reduce(combine), KhrSubgroupClusteredReduce)
}

#[rustfmt::skip]
pub const WORK_ITEM: &[Row] = &[
    row("get_work_dim", PLAIN, UINT, &[], WorkItem(WorkDim)),
    row("get_global_size", PLAIN, SIZE, &[UINT], WorkItem(GlobalSize)),
    row("get_global_id", PLAIN, SIZE, &[UINT], WorkItem(GlobalId)),
    row("get_local_size", PLAIN, SIZE, &[UINT], WorkItem(LocalSize)),
    row("get_local_id", PLAIN, SIZE, &[UINT], WorkItem(LocalId)),
    row("get_num_groups", PLAIN, SIZE, &[UINT], WorkItem(NumGroups)),
    row("get_group_id", PLAIN, SIZE, &[UINT], WorkItem(GroupId)),
    row("get_global_offset", PLAIN, SIZE, &[UINT], WorkItem(GlobalOffset)),
    row("get_enqueued_local_size", PLAIN, SIZE, &[UINT], WorkItem(EnqueuedLocalSize)).since(200),
    row("get_global_linear_id", PLAIN, SIZE, &[], WorkItem(GlobalLinearId)).since(200),
    row("get_local_linear_id", PLAIN, SIZE, &[], WorkItem(LocalLinearId)).since(200),
    row("get_sub_group_size", PLAIN, UINT, &[], WorkItem(SubGroupSize)).needs(KhrSubgroups),
    row("get_max_sub_group_size", PLAIN, UINT, &[], WorkItem(MaxSubGroupSize)).needs(KhrSubgroups),
    row("get_num_sub_groups", PLAIN, UINT, &[], WorkItem(NumSubGroups)).needs(KhrSubgroups),
    row("get_enqueued_num_sub_groups", PLAIN, UINT, &[], WorkItem(EnqueuedNumSubGroups)).needs(KhrSubgroups),
    row("get_sub_group_id", PLAIN, UINT, &[], WorkItem(SubGroupId)).needs(KhrSubgroups),
    row("get_sub_group_local_id", PLAIN, UINT, &[], WorkItem(SubGroupLocalId)).needs(KhrSubgroups),
];

#[rustfmt::skip]
pub const SYNCHRONIZATION: &[Row] = &[
    row("barrier", PLAIN, VOID, &[UINT], Barrier(Group::Work)),
    row("work_group_barrier", PLAIN, VOID, &[UINT, SCOPE], Barrier(Group::Work)).optional(1).since(200),
    row("sub_group_barrier", PLAIN, VOID, &[UINT, SCOPE], Barrier(Group::Sub)).optional(1).needs(KhrSubgroups),
    row("mem_fence", PLAIN, VOID, &[UINT], Lowering::Fence(Fence::ReadWrite)),
    row("read_mem_fence", PLAIN, VOID, &[UINT], Lowering::Fence(Fence::Read)),
    row("write_mem_fence", PLAIN, VOID, &[UINT], Lowering::Fence(Fence::Write)),
    row("atomic_work_item_fence", PLAIN, VOID, &[UINT, ORDER, SCOPE], Lowering::Fence(Fence::Explicit)).since(200),
];

#[rustfmt::skip]
pub const WORK_GROUP: &[Row] = &[
    work("work_group_all", PLAIN, &[T], All),
    work("work_group_any", PLAIN, &[T], Any),
    work("work_group_broadcast", BASIC, &[T, SIZE, SIZE, SIZE], Broadcast).optional(2),
    work("work_group_reduce_add", BASIC, &[T], Reduce(Add)),
    work("work_group_reduce_min", BASIC, &[T], Reduce(Min)),
    work("work_group_reduce_max", BASIC, &[T], Reduce(Max)),
    work("work_group_scan_inclusive_add", BASIC, &[T], InclusiveScan(Add)),
    work("work_group_scan_inclusive_min", BASIC, &[T], InclusiveScan(Min)),
    work("work_group_scan_inclusive_max", BASIC, &[T], InclusiveScan(Max)),
    work("work_group_scan_exclusive_add", BASIC, &[T], ExclusiveScan(Add)),
    work("work_group_scan_exclusive_min", BASIC, &[T], ExclusiveScan(Min)),
    work("work_group_scan_exclusive_max", BASIC, &[T], ExclusiveScan(Max)),

    for_spirv("work_group_reduce_mul", Reduce(Mul)),
    for_spirv("work_group_reduce_and", Reduce(And)),
    for_spirv("work_group_reduce_or", Reduce(Or)),
    for_spirv("work_group_reduce_xor", Reduce(Xor)),
    for_spirv("work_group_scan_inclusive_mul", InclusiveScan(Mul)),
    for_spirv("work_group_scan_inclusive_and", InclusiveScan(And)),
    for_spirv("work_group_scan_inclusive_or", InclusiveScan(Or)),
    for_spirv("work_group_scan_inclusive_xor", InclusiveScan(Xor)),
    for_spirv("work_group_scan_exclusive_mul", ExclusiveScan(Mul)),
    for_spirv("work_group_scan_exclusive_and", ExclusiveScan(And)),
    for_spirv("work_group_scan_exclusive_or", ExclusiveScan(Or)),
    for_spirv("work_group_scan_exclusive_xor", ExclusiveScan(Xor)),
];

#[rustfmt::skip]
pub const SUB_GROUP: &[Row] = &[
    sub("sub_group_all", PLAIN, &[T], All, KhrSubgroups),
    sub("sub_group_any", PLAIN, &[T], Any, KhrSubgroups),
    sub("sub_group_broadcast", BASIC, &[T, UINT], Broadcast, KhrSubgroups),
    sub("sub_group_reduce_add", BASIC, &[T], Reduce(Add), KhrSubgroups),
    sub("sub_group_reduce_min", BASIC, &[T], Reduce(Min), KhrSubgroups),
    sub("sub_group_reduce_max", BASIC, &[T], Reduce(Max), KhrSubgroups),
    sub("sub_group_scan_inclusive_add", BASIC, &[T], InclusiveScan(Add), KhrSubgroups),
    sub("sub_group_scan_inclusive_min", BASIC, &[T], InclusiveScan(Min), KhrSubgroups),
    sub("sub_group_scan_inclusive_max", BASIC, &[T], InclusiveScan(Max), KhrSubgroups),
    sub("sub_group_scan_exclusive_add", BASIC, &[T], ExclusiveScan(Add), KhrSubgroups),
    sub("sub_group_scan_exclusive_min", BASIC, &[T], ExclusiveScan(Min), KhrSubgroups),
    sub("sub_group_scan_exclusive_max", BASIC, &[T], ExclusiveScan(Max), KhrSubgroups),

    sub("sub_group_broadcast", NARROW, &[T, UINT], Broadcast, KhrSubgroupExtendedTypes),
    sub("sub_group_broadcast", SCALARS.at(VECTOR_WIDTHS), &[T, UINT], Broadcast, KhrSubgroupExtendedTypes),
    sub("sub_group_reduce_add", NARROW, &[T], Reduce(Add), KhrSubgroupExtendedTypes),
    sub("sub_group_reduce_min", NARROW, &[T], Reduce(Min), KhrSubgroupExtendedTypes),
    sub("sub_group_reduce_max", NARROW, &[T], Reduce(Max), KhrSubgroupExtendedTypes),
    sub("sub_group_scan_inclusive_add", NARROW, &[T], InclusiveScan(Add), KhrSubgroupExtendedTypes),
    sub("sub_group_scan_inclusive_min", NARROW, &[T], InclusiveScan(Min), KhrSubgroupExtendedTypes),
    sub("sub_group_scan_inclusive_max", NARROW, &[T], InclusiveScan(Max), KhrSubgroupExtendedTypes),
    sub("sub_group_scan_exclusive_add", NARROW, &[T], ExclusiveScan(Add), KhrSubgroupExtendedTypes),
    sub("sub_group_scan_exclusive_min", NARROW, &[T], ExclusiveScan(Min), KhrSubgroupExtendedTypes),
    sub("sub_group_scan_exclusive_max", NARROW, &[T], ExclusiveScan(Max), KhrSubgroupExtendedTypes),

    sub("sub_group_elect", PLAIN, &[], Elect, KhrSubgroupNonUniformVote),
    sub("sub_group_non_uniform_all", PLAIN, &[T], All, KhrSubgroupNonUniformVote),
    sub("sub_group_non_uniform_any", PLAIN, &[T], Any, KhrSubgroupNonUniformVote),
    row("sub_group_non_uniform_all_equal", SCALARS, INT, &[T], SubGroup(AllEqual)).needs(KhrSubgroupNonUniformVote),

    sub("sub_group_non_uniform_broadcast", NUMBERS, &[T, UINT], Broadcast, KhrSubgroupBallot),
    sub("sub_group_broadcast_first", SCALARS, &[T], BroadcastFirst, KhrSubgroupBallot),
    ballot("sub_group_ballot", MASK, &[INT], Ballot::Vote),
    ballot("sub_group_inverse_ballot", INT, &[MASK], Ballot::Inverse),
    ballot("sub_group_ballot_bit_extract", INT, &[MASK, UINT], Ballot::BitExtract),
    ballot("sub_group_ballot_bit_count", UINT, &[MASK], Ballot::BitCount),
    ballot("sub_group_ballot_inclusive_scan", UINT, &[MASK], Ballot::InclusiveScan),
    ballot("sub_group_ballot_exclusive_scan", UINT, &[MASK], Ballot::ExclusiveScan),
    ballot("sub_group_ballot_find_lsb", UINT, &[MASK], Ballot::FindLsb),
    ballot("sub_group_ballot_find_msb", UINT, &[MASK], Ballot::FindMsb),
    ballot("get_sub_group_eq_mask", MASK, &[], Ballot::EqMask),
    ballot("get_sub_group_ge_mask", MASK, &[], Ballot::GeMask),
    ballot("get_sub_group_gt_mask", MASK, &[], Ballot::GtMask),
    ballot("get_sub_group_le_mask", MASK, &[], Ballot::LeMask),
    ballot("get_sub_group_lt_mask", MASK, &[], Ballot::LtMask),

    non_uniform("sub_group_non_uniform_reduce_add", Reduce(Add)),
    non_uniform("sub_group_non_uniform_reduce_min", Reduce(Min)),
    non_uniform("sub_group_non_uniform_reduce_max", Reduce(Max)),
    non_uniform("sub_group_non_uniform_reduce_mul", Reduce(Mul)),
    non_uniform("sub_group_non_uniform_reduce_and", Reduce(And)),
    non_uniform("sub_group_non_uniform_reduce_or", Reduce(Or)),
    non_uniform("sub_group_non_uniform_reduce_xor", Reduce(Xor)),
    non_uniform("sub_group_non_uniform_reduce_logical_and", Reduce(LogicalAnd)),
    non_uniform("sub_group_non_uniform_reduce_logical_or", Reduce(LogicalOr)),
    non_uniform("sub_group_non_uniform_reduce_logical_xor", Reduce(LogicalXor)),

    non_uniform("sub_group_non_uniform_scan_inclusive_add", InclusiveScan(Add)),
    non_uniform("sub_group_non_uniform_scan_inclusive_min", InclusiveScan(Min)),
    non_uniform("sub_group_non_uniform_scan_inclusive_max", InclusiveScan(Max)),
    non_uniform("sub_group_non_uniform_scan_inclusive_mul", InclusiveScan(Mul)),
    non_uniform("sub_group_non_uniform_scan_inclusive_and", InclusiveScan(And)),
    non_uniform("sub_group_non_uniform_scan_inclusive_or", InclusiveScan(Or)),
    non_uniform("sub_group_non_uniform_scan_inclusive_xor", InclusiveScan(Xor)),
    non_uniform("sub_group_non_uniform_scan_inclusive_logical_and", InclusiveScan(LogicalAnd)),
    non_uniform("sub_group_non_uniform_scan_inclusive_logical_or", InclusiveScan(LogicalOr)),
    non_uniform("sub_group_non_uniform_scan_inclusive_logical_xor", InclusiveScan(LogicalXor)),

    non_uniform("sub_group_non_uniform_scan_exclusive_add", ExclusiveScan(Add)),
    non_uniform("sub_group_non_uniform_scan_exclusive_min", ExclusiveScan(Min)),
    non_uniform("sub_group_non_uniform_scan_exclusive_max", ExclusiveScan(Max)),
    non_uniform("sub_group_non_uniform_scan_exclusive_mul", ExclusiveScan(Mul)),
    non_uniform("sub_group_non_uniform_scan_exclusive_and", ExclusiveScan(And)),
    non_uniform("sub_group_non_uniform_scan_exclusive_or", ExclusiveScan(Or)),
    non_uniform("sub_group_non_uniform_scan_exclusive_xor", ExclusiveScan(Xor)),
    non_uniform("sub_group_non_uniform_scan_exclusive_logical_and", ExclusiveScan(LogicalAnd)),
    non_uniform("sub_group_non_uniform_scan_exclusive_logical_or", ExclusiveScan(LogicalOr)),
    non_uniform("sub_group_non_uniform_scan_exclusive_logical_xor", ExclusiveScan(LogicalXor)),

    clustered("sub_group_clustered_reduce_add", Add),
    clustered("sub_group_clustered_reduce_min", Min),
    clustered("sub_group_clustered_reduce_max", Max),
    clustered("sub_group_clustered_reduce_mul", Mul),
    clustered("sub_group_clustered_reduce_and", And),
    clustered("sub_group_clustered_reduce_or", Or),
    clustered("sub_group_clustered_reduce_xor", Xor),
    clustered("sub_group_clustered_reduce_logical_and", LogicalAnd),
    clustered("sub_group_clustered_reduce_logical_or", LogicalOr),
    clustered("sub_group_clustered_reduce_logical_xor", LogicalXor),

    sub("sub_group_shuffle", SCALARS, &[T, UINT], Shuffle, KhrSubgroupShuffle),
    sub("sub_group_shuffle_xor", SCALARS, &[T, UINT], ShuffleXor, KhrSubgroupShuffle),
    sub("sub_group_shuffle_up", SCALARS, &[T, UINT], ShuffleUp, KhrSubgroupShuffleRelative),
    sub("sub_group_shuffle_down", SCALARS, &[T, UINT], ShuffleDown, KhrSubgroupShuffleRelative),
    sub("sub_group_rotate", SCALARS, &[T, INT], Rotate, KhrSubgroupRotate),
    sub("sub_group_clustered_rotate", SCALARS, &[T, INT, UINT], Rotate, KhrSubgroupRotate),
];

#[rustfmt::skip]
pub const CLOCK: &[Row] = &[
    row("clock_read_device", PLAIN, number(ULong, 1), &[], Unsupported).needs(KhrKernelClock),
    row("clock_read_work_group", PLAIN, number(ULong, 1), &[], Unsupported).needs(KhrKernelClock),
    row("clock_read_sub_group", PLAIN, number(ULong, 1), &[], Unsupported).needs(KhrKernelClock),
    row("clock_read_hilo_device", PLAIN, number(UInt, 2), &[], Unsupported).needs(KhrKernelClock),
    row("clock_read_hilo_work_group", PLAIN, number(UInt, 2), &[], Unsupported).needs(KhrKernelClock),
    row("clock_read_hilo_sub_group", PLAIN, number(UInt, 2), &[], Unsupported).needs(KhrKernelClock),
];
