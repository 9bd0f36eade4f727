//! Finds the bits of an integer that are known to be zero.

use crate::{BinaryOp, CastOp, Function, Op, Value};

/// How many instructions behind a value are looked at.
const DEPTH: u32 = 3;

impl Function {
    /// A mask of the bits that may be set in some lane of an integer.
    pub fn possible_bits(&self, value: Value) -> u64 {
        self.possible_bits_within(value, DEPTH)
    }

    pub(super) fn is_non_negative(&self, value: Value) -> bool {
        self.possible_bits(value) & self.ty(value).sign_bit() == 0
    }

    fn possible_bits_within(&self, value: Value, depth: u32) -> u64 {
        let all = self.ty(value).lane_mask();
        let Some((op, operands)) = self.definition(value) else { return self.bits(value).unwrap_or(all) };
        if depth == 0 {
            return all;
        }
        let of = |index: usize| self.possible_bits_within(operands[index], depth - 1);
        let right = || self.bits(operands[1]);
        let count = || right().map(|count| count % u64::from(self.ty(value).lane_bits()));
        let up_to = |most: u64| u64::MAX.checked_shr(most.leading_zeros()).unwrap_or(0);
        all & match op {
            Op::Cast(CastOp::ZExt | CastOp::Trunc) => of(0),
            Op::Binary(BinaryOp::And) => of(0) & of(1),
            Op::Binary(BinaryOp::Or | BinaryOp::Xor) => of(0) | of(1),
            Op::Binary(BinaryOp::Shl) => count().map_or(all, |count| of(0) << count),
            Op::Binary(BinaryOp::LShr) => count().map_or(all, |count| of(0) >> count),
            Op::Binary(BinaryOp::URem) => right().map_or(all, |divisor| up_to(divisor.wrapping_sub(1))),
            Op::Binary(BinaryOp::Mul) => right().map_or(all, |factor| all << factor.trailing_zeros().min(63)),
            _ => all,
        }
    }
}
