//! What is in each slot, and how to read any type from it.
//!
//! A slot holds some bytes of the value that was last stored over it. They are cut out only when
//! something needs them, so a value that is stored and loaded again costs nothing however its
//! variable is cut. Mixed widths are put together with shifts, in little-endian order.

use super::layout::{Layout, Place};
use spiracl_ir::{BinaryOp, Builder, CastOp, Function, Type, Value};

/// The bytes of `value` from `offset` on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Slice {
    value: Value,
    offset: u32,
}

impl Slice {
    pub const UNDEFINED: Slice = Slice::whole(Value::NONE);

    pub const fn whole(value: Value) -> Slice {
        Slice { value, offset: 0 }
    }

    fn after(self, bytes: u32) -> Slice {
        if self.value == Value::NONE { self } else { Slice { offset: self.offset + bytes, ..self } }
    }
}

pub(super) struct Contents<'a> {
    layout: &'a Layout,
    pub slices: Vec<Slice>,
}

impl<'a> Contents<'a> {
    pub fn new(layout: &'a Layout) -> Self {
        Contents { layout, slices: vec![Slice::UNDEFINED; layout.slots.len()] }
    }

    fn size(&self, ty: Type) -> u32 {
        ty.size(self.layout.pointer_bits)
    }

    pub fn write(&mut self, function: &Function, place: Place, value: Value) {
        for slot in self.layout.slots_in(place, self.size(function.ty(value))) {
            self.slices[slot] = Slice::whole(value).after(self.layout.slots[slot].offset - place.offset);
        }
    }

    /// What is in `slot`, at the slot's own type.
    pub fn value(&self, builder: &mut Builder, slot: usize) -> Value {
        self.cut_out(builder, self.slices[slot], self.layout.slots[slot].ty)
    }

    pub fn read(&self, builder: &mut Builder, place: Place, ty: Type) -> Value {
        let slice = self.slice(builder, place, ty);
        self.cut_out(builder, slice, ty)
    }

    /// The bytes of a `ty` at `place`. Builds a value only if they come from several.
    pub fn slice(&self, builder: &mut Builder, place: Place, ty: Type) -> Slice {
        let (slots, size) = (self.layout.slots_in(place, self.size(ty)), self.size(ty));
        let start = |slot: usize| self.layout.slots[slot].offset;
        let first = self.slices[slots.start].after(place.offset - start(slots.start));
        if slots.clone().skip(1).all(|slot| self.slices[slot] == first.after(start(slot) - place.offset)) {
            return first;
        }
        if ty.is_vector() {
            let lane_size = self.size(ty.element());
            return Slice::whole(by_lanes(builder, ty, |builder, lane| {
                self.read(builder, place.after(lane * lane_size), ty.element())
            }));
        }
        let mut bits = builder.zero(Type::int(size * 8));
        for slot in slots {
            let from = start(slot).max(place.offset);
            let to = (start(slot) + self.size(self.layout.slots[slot].ty)).min(place.offset + size);
            let slice = self.slices[slot].after(from - start(slot));
            bits = self.deposit(builder, bits, from - place.offset, slice, to - from);
        }
        Slice::whole(bits)
    }

    fn cut_out(&self, builder: &mut Builder, slice: Slice, ty: Type) -> Value {
        if slice.value == Value::NONE {
            return builder.undefined(ty);
        }
        let from = builder.ty(slice.value);
        if slice.offset == 0 && from == ty {
            return slice.value;
        }
        if slice.offset == 0 && self.size(from) == self.size(ty) && !from.is_pointer() && !ty.is_pointer() {
            return builder.bitcast(slice.value, ty);
        }
        let (size, lane_size) = (self.size(ty.element()), self.size(from.element()));
        by_lanes(builder, ty, |builder, lane| {
            let slice = slice.after(lane * size);
            let bits = if size == lane_size && slice.offset.is_multiple_of(size) {
                let scalar = builder.extract(slice.value, (slice.offset / size) as u8);
                if from.element() == ty.element() {
                    return scalar;
                }
                self.to_bits(builder, scalar)
            } else {
                let zero = builder.zero(Type::int(size * 8));
                self.deposit(builder, zero, 0, slice, size)
            };
            builder.cast(if ty.is_pointer() { CastOp::IntToPtr } else { CastOp::Bitcast }, bits, ty.element())
        })
    }

    fn to_bits(&self, builder: &mut Builder, scalar: Value) -> Value {
        let ty = builder.ty(scalar);
        let op = if ty.is_pointer() { CastOp::PtrToInt } else { CastOp::Bitcast };
        builder.cast(op, scalar, Type::int(self.size(ty) * 8))
    }

    /// Puts the first `count` bytes of `slice` into the integer `bits`, whose bytes from `at` on are zero.
    fn deposit(&self, builder: &mut Builder, mut bits: Value, at: u32, slice: Slice, count: u32) -> Value {
        if slice.value == Value::NONE {
            return bits;
        }
        let (ty, lane_size) = (builder.ty(bits), self.size(builder.ty(slice.value).element()));
        let mut done = 0;
        while done < count {
            let (lane, within) = ((slice.offset + done) / lane_size, (slice.offset + done) % lane_size);
            let taken = (lane_size - within).min(count - done);
            let piece = builder.extract(slice.value, lane as u8);
            let piece = self.to_bits(builder, piece);
            let piece = builder.binary_with(BinaryOp::LShr, piece, (within * 8).into());
            let piece = builder.resize(piece, ty, false);
            let piece = builder.binary_with(BinaryOp::And, piece, (u64::MAX >> (64 - taken * 8)) as i64);
            let piece = builder.binary_with(BinaryOp::Shl, piece, ((at + done) * 8).into());
            bits = builder.binary(BinaryOp::Or, bits, piece);
            done += taken;
        }
        bits
    }
}

fn by_lanes(builder: &mut Builder, ty: Type, mut lane: impl FnMut(&mut Builder, u32) -> Value) -> Value {
    let mut lanes = [Value::NONE; 16];
    let lanes = &mut lanes[..ty.lanes.into()];
    (0..).zip(lanes.iter_mut()).for_each(|(index, value)| *value = lane(builder, index));
    builder.construct(lanes)
}
