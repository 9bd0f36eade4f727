//! Loads and stores within one object.
//!
//! An access moves whole elements where its size and alignment allow. Otherwise it moves pieces of
//! integer elements, and a store into shared memory changes its piece atomically, so that a
//! neighbour's store to the same element survives.

use crate::census::Census;
use crate::offsets::{element_index, low_bits};
use crate::{ADDRESS_ALIGNMENT, Array, ObjectId, Objects, Storage, Target};
use rustc_hash::FxHashMap;
use spiracl_ir::{Access, BinaryOp, Builder, CastOp, Module, Op, Space, Type, UnaryOp, Value, Values};

/// A byte within an object. In device memory the offset is the address.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub object: ObjectId,
    pub offset: Value,
}

pub(crate) struct Memory<'a> {
    pub module: &'a mut Module,
    pub objects: &'a Objects,
    pub census: &'a Census,
    pub target: &'a mut dyn Target,
    pub arrays: Vec<Array>,
    pub array_ids: FxHashMap<Array, u32>,
}

/// A piece of an integer element.
pub(crate) struct Piece {
    pub pointer: Value,
    /// In bits, of the element's type.
    pub shift: Value,
}

impl Memory<'_> {
    /// The element type of an object that has only one.
    pub fn fixed_element(&self, object: ObjectId) -> Option<Type> {
        match self.objects[object].storage {
            Storage::Buffer | Storage::Device => None,
            Storage::Uniform => Some(Type::I32),
            storage => Some(self.census.usage[object.index()].element(storage, self.target)),
        }
    }

    /// The view of a buffer that suits an access. A load of three aligned lanes may read the padding.
    fn view(&self, object: ObjectId, ty: Type, align: u32, is_load: bool) -> Type {
        let lane_size = ty.lane_bits() / 8;
        let size = lane_size
            * u32::from(if is_load && align >= lane_size * 4 {
                ty.lanes.next_power_of_two()
            } else {
                ty.lanes
            });
        let reach = align.min(1 << size.trailing_zeros());
        let piece = lane_size.min(align);
        let lane = if let Some(word) =
            self.target.word().filter(|word| lane_size < word.size(0).min(reach) && reach >= 4)
        {
            Type::int(word.lane_bits().min(reach * 8))
        } else if piece < 4 && !self.target.can_store(self.objects[object].storage, piece * 8) {
            Type::I32
        } else if piece < lane_size {
            Type::int(piece * 8)
        } else {
            ty.element()
        };
        let reach = if self.objects[object].by_address { reach.min(ADDRESS_ALIGNMENT) } else { reach };
        lane.with_lanes((reach / lane.size(0)).clamp(1, 4) as u8)
    }

    /// The element type for an access, and the access with what its offset shows of its alignment.
    fn plan(&self, b: &Builder, place: Place, ty: Type, access: Access, is_load: bool) -> (Type, Access) {
        let known = low_bits(b, place.offset);
        let mut align = access.align();
        if place.object != ObjectId::DEVICE {
            align = align.max(1 << known.zeros().min(7));
        }
        let element = self.fixed_element(place.object).unwrap_or_else(|| {
            // A cast that is seen to be misaligned still gets the bytes that it names.
            if known.zeros() < known.count {
                align = align.min(1 << known.zeros());
            }
            self.view(place.object, ty, align, is_load && access.align() >= ty.size(0))
        });
        (element, Access::aligned(align).with_volatile(access.volatile))
    }

    /// A pointer to the element that holds `place`, moved on by `count` elements.
    pub fn element(&mut self, b: &mut Builder, place: Place, element: Type, count: u32) -> Value {
        if place.object == ObjectId::DEVICE {
            let start = self.target.accessible(b, place.offset);
            let address = b.binary_with(BinaryOp::Add, start, (count * element.size(0)).into());
            return b.emit(Op::Cast(CastOp::IntToPtr), Type::ptr(Space::Global), &[address]);
        }
        let index = element_index(b, place.offset, element.size(0));
        let index = b.binary_with(BinaryOp::Add, index, count.into());
        let array = Array { object: place.object, element };
        let id = *self.array_ids.entry(array).or_insert_with(|| {
            self.arrays.push(array);
            self.arrays.len() as u32 - 1
        });
        let object = &self.objects[place.object];
        let address = object.by_address.then(|| self.target.address_of(b, place.object));
        let operands: Values = [index].into_iter().chain(address).collect();
        b.emit(Op::Element(id), Type::ptr(object.space), &operands)
    }

    fn load_element(
        &mut self,
        b: &mut Builder,
        object: ObjectId,
        element: Type,
        mut pointer: Value,
        access: Access,
    ) -> Value {
        if let Some((op @ Op::Element(_), &[index, address])) = b.definition(pointer) {
            let index = self.target.loadable(b, object, index, element.size(0));
            pointer = b.emit(op, b.ty(pointer), &[index, address]);
        }
        b.load(element, pointer, access)
    }

    /// The piece of an integer `element` that starts `extra` bytes after `place`.
    pub fn piece(&mut self, b: &mut Builder, place: Place, element: Type, extra: u32) -> Piece {
        let within_mask = i64::from(element.size(0) - 1);
        let mut offset = b.binary_with(BinaryOp::Add, place.offset, extra.into());
        let known = low_bits(b, offset);
        let within = if known.count >= element.size(0).trailing_zeros() {
            b.int(b.ty(offset), known.bits as i64 & within_mask)
        } else {
            b.binary_with(BinaryOp::And, offset, within_mask)
        };
        if place.object == ObjectId::DEVICE || b.bits(within).is_some() {
            offset = b.binary(BinaryOp::Sub, offset, within);
        }
        let within = b.resize(within, element, false);
        let shift = b.binary_with(BinaryOp::Shl, within, 3);
        Piece { pointer: self.element(b, Place { offset, ..place }, element, 0), shift }
    }

    pub fn load(&mut self, b: &mut Builder, place: Place, ty: Type, access: Access) -> Value {
        let (element, access) = self.plan(b, place, ty, access, true);
        let (size, step) = (ty.size(0), element.size(0));
        let whole = Access::aligned(step).with_volatile(access.volatile);
        let parts: Values = if access.align() >= step {
            (0..size.div_ceil(step))
                .map(|index| {
                    let pointer = self.element(b, place, element, index);
                    self.load_element(b, place.object, element, pointer, whole)
                })
                .collect()
        } else {
            let piece_size = access.at_offset(size).align();
            (0..size / piece_size)
                .map(|index| {
                    let Piece { pointer, shift } = self.piece(b, place, element, index * piece_size);
                    let word = self.load_element(b, place.object, element, pointer, whole);
                    extract_piece(b, word, shift, Type::int(piece_size * 8))
                })
                .collect()
        };
        regroup(b, &parts, ty)[0]
    }

    pub fn store(&mut self, b: &mut Builder, place: Place, value: Value, access: Access) {
        let ty = b.ty(value);
        let (element, access) = self.plan(b, place, ty, access, false);
        let whole = Access::aligned(element.size(0)).with_volatile(access.volatile);
        let piece_size = access.at_offset(ty.size(0)).align();
        if piece_size >= element.size(0) {
            for (index, part) in (0..).zip(regroup(b, &[value], element)) {
                let pointer = self.element(b, place, element, index);
                b.store(pointer, part, whole);
            }
            return;
        }
        for (index, part) in (0..).zip(regroup(b, &[value], Type::int(piece_size * 8))) {
            let Piece { pointer, shift } = self.piece(b, place, element, index * piece_size);
            let (keep, bits) = position_piece(b, part, shift);
            if self.objects[place.object].storage == Storage::Private {
                let old = b.load(element, pointer, whole);
                let new = merge_piece(b, old, keep, bits);
                b.store(pointer, new, whole);
            } else {
                let relaxed = b.u32(0);
                self.atomic(b, spirv::Op::AtomicAnd, place.object, pointer, &[relaxed, keep]);
                self.atomic(b, spirv::Op::AtomicOr, place.object, pointer, &[relaxed, bits]);
            }
        }
    }
}

pub(crate) fn extract_piece(b: &mut Builder, word: Value, shift: Value, piece: Type) -> Value {
    let shifted = b.binary(BinaryOp::LShr, word, shift);
    b.resize(shifted, piece, false)
}

/// The mask of the bits around an integer piece, and the piece moved into its place.
pub(crate) fn position_piece(b: &mut Builder, piece: Value, shift: Value) -> (Value, Value) {
    let element = b.ty(shift);
    let ones = b.splat_bits(element, b.ty(piece).lane_mask());
    let mask = b.binary(BinaryOp::Shl, ones, shift);
    let wide = b.resize(piece, element, false);
    (b.unary(UnaryOp::Not, mask), b.binary(BinaryOp::Shl, wide, shift))
}

pub(crate) fn merge_piece(b: &mut Builder, word: Value, keep: Value, bits: Value) -> Value {
    let kept = b.binary(BinaryOp::And, word, keep);
    b.binary(BinaryOp::Or, kept, bits)
}

/// Reads the bits of `parts`, which have one type, as all the whole values of type `to` that they hold.
fn regroup(b: &mut Builder, parts: &[Value], to: Type) -> Values {
    let from = b.ty(parts[0]);
    if from.size(0) == to.size(0) {
        return parts.iter().map(|&part| b.bitcast(part, to)).collect();
    }
    let lanes: Values = parts.iter().flat_map(|&part| b.lanes(part)).collect();
    let mut scalars = Values::new();
    if from.lane_bits() <= to.lane_bits() {
        for group in lanes.chunks_exact((to.lane_bits() / from.lane_bits()) as usize) {
            let group = b.construct(group);
            scalars.push(b.bitcast(group, to.element()));
        }
    } else {
        for lane in lanes {
            let split = b.bitcast(lane, to.with_lanes((from.lane_bits() / to.lane_bits()) as u8));
            scalars.extend(b.lanes(split));
        }
    }
    scalars.chunks_exact(to.lanes.into()).map(|lanes| b.construct(lanes)).collect()
}
