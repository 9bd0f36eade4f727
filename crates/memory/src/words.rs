//! Kernel arguments that arrive in a block which can only be read a word at a time.

use spiracl_ir::{Access, BinaryOp, Builder, Type, Value, Values};

/// Gives the word at a byte offset.
type Block<'a> = &'a mut dyn FnMut(&mut Builder, u32) -> Value;

/// A number or a vector, aligned to its lanes.
pub fn read_words(b: &mut Builder, offset: u32, ty: Type, block: Block) -> Value {
    let lane = ty.element();
    let read = |index: u32| {
        let at = offset + index * lane.size(0);
        let word = block(b, at & !3);
        let bits = if lane.lane_bits() == 64 {
            let high = block(b, at + 4);
            b.construct(&[word, high])
        } else {
            let shifted = b.binary_with(BinaryOp::LShr, word, (at % 4 * 8).into());
            b.resize(shifted, lane.as_int(), false)
        };
        b.bitcast(bits, lane)
    };
    let lanes: Values = (0..u32::from(ty.lanes)).map(read).collect();
    b.construct(&lanes)
}

/// A pointer to a private copy of an aggregate. The optimiser drops the words that the kernel does not read.
pub fn copy_words(b: &mut Builder, offset: u32, size: u32, align: u32, block: Block) -> Value {
    let copy = b.var(size, align);
    let access = Access::aligned(align.min(4)).at_offset(offset).at_offset(size);
    for at in (0..size).step_by(access.align() as usize) {
        let piece = read_words(b, offset + at, Type::int(access.align() * 8), block);
        let pointer = b.ptr_offset(copy, at.into());
        b.store(pointer, piece, access);
    }
    copy
}
