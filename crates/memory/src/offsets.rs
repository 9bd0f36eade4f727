//! Reads alignment and element indices back out of the arithmetic that makes a byte offset.

use spiracl_ir::{BinaryOp, Builder, CastOp, Function, Op, Value};

/// How many operations deep to look.
const DEPTH: u32 = 6;

/// The low `count` bits of a value are known to be those of `bits`.
#[derive(Clone, Copy)]
pub(crate) struct LowBits {
    pub count: u32,
    pub bits: u64,
}

impl LowBits {
    /// How many low bits are known to be zero.
    pub fn zeros(self) -> u32 {
        self.count.min(self.bits.trailing_zeros())
    }
}

pub(crate) fn low_bits(function: &Function, value: Value) -> LowBits {
    low_bits_within(function, value, DEPTH)
}

fn low_bits_within(function: &Function, value: Value, depth: u32) -> LowBits {
    let unknown = LowBits { count: 0, bits: 0 };
    if let Some(bits) = function.bits(value) {
        return LowBits { count: 32, bits };
    }
    let Some((op, operands)) = function.definition(value).filter(|_| depth > 0) else { return unknown };
    let operand = |index: usize| low_bits_within(function, operands[index], depth - 1);
    let zeros = |count: u32| LowBits { count: count.min(32), bits: 0 };
    match op {
        Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub)) => {
            let (left, right) = (operand(0), operand(1));
            let addend = if op == BinaryOp::Sub { right.bits.wrapping_neg() } else { right.bits };
            LowBits { count: left.count.min(right.count), bits: left.bits.wrapping_add(addend) }
        }
        Op::Binary(BinaryOp::Mul) => zeros(operand(0).zeros() + operand(1).zeros()),
        Op::Binary(BinaryOp::Shl) => {
            zeros(operand(0).zeros() + function.bits(operands[1]).unwrap_or(0).min(32) as u32)
        }
        Op::Binary(BinaryOp::And) => zeros(operand(0).zeros().max(operand(1).zeros())),
        Op::Cast(CastOp::Trunc | CastOp::SExt | CastOp::ZExt) => {
            let inner = operand(0);
            LowBits { count: inner.count.min(function.ty(operands[0]).lane_bits()), ..inner }
        }
        _ => unknown,
    }
}

/// `offset / size`, rounded down, for a power of two. Where the offset is a sum of multiples of the
/// size, the result is the sum of the indices, with no shift. A product that may wrap is not such a
/// multiple: dividing its factor would bring back the bits that it lost.
pub(crate) fn element_index(b: &mut Builder, offset: Value, size: u32) -> Value {
    let shift = size.trailing_zeros();
    if shift == 0 {
        offset
    } else if !offset.is_constant() && divides(b, offset, shift, DEPTH) {
        quotient(b, offset, shift)
    } else {
        b.binary_with(BinaryOp::LShr, offset, shift.into())
    }
}

fn divides(function: &Function, value: Value, shift: u32, depth: u32) -> bool {
    let is_multiple = |value| function.bits(value).is_some_and(|bits| bits.trailing_zeros() >= shift);
    match function.definition(value) {
        None => is_multiple(value),
        Some((Op::Binary(BinaryOp::Add | BinaryOp::Sub), operands)) => {
            depth > 0 && operands.iter().all(|&operand| divides(function, operand, shift, depth - 1))
        }
        Some((Op::Binary(BinaryOp::Mul), &[_, factor])) => {
            function[value].no_signed_wrap && is_multiple(factor)
        }
        _ => false,
    }
}

/// For a value that `divides` accepted.
fn quotient(b: &mut Builder, value: Value, shift: u32) -> Value {
    let Some((Op::Binary(op), &[left, right])) = b.definition(value) else {
        return b.binary_with(BinaryOp::AShr, value, shift.into());
    };
    let left = if op == BinaryOp::Mul { left } else { quotient(b, left, shift) };
    let right = quotient(b, right, shift);
    b.binary(op, left, right)
}
