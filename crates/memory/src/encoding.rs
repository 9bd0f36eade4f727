//! What a pointer becomes, which depends on the set of objects that it may point into.
//!
//! | Set | Form |
//! |---|---|
//! | One object | An `I32` offset |
//! | Several known objects | Two `I32` lanes: the offset, and a tag that names the object |
//! | Unknown, or device memory | One integer of pointer width: `(tag << shift) + offset`, or the address |
//!
//! The last is also how any pointer looks in memory and as an integer. Null has tag 0. With 64-bit
//! pointers the shift is 32, and tags lie where no device address does. With 32-bit pointers only
//! objects that escape get tags small enough to encode, so that the most bits remain for offsets.

use crate::census::{Census, KernelCensus};
use crate::sets::{Set, Sets};
use crate::{ObjectId, Objects};
use spiracl_ir::{BinaryOp, Builder, Compare, Space, Type, Value};
use spiracl_source::Diagnostic;

/// Tags from here up are never encoded in 32 bits, and are not canonical addresses in 64.
const HIGH_TAGS: u32 = 0x7f00_0000;
/// Offsets this far before an object still order below it, as `p >= first` needs at a loop's end.
const ORDER_BIAS: i64 = 1 << 24;

pub(crate) struct Encoding {
    pub integer: Type,
    tags: Vec<u32>,
    /// For each address space.
    shifts: [u32; 5],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Offset(ObjectId),
    Tagged,
    Encoded,
}

impl Form {
    pub fn of(sets: &Sets, set: Set) -> Form {
        match set.only() {
            _ if set == Set::EMPTY => Form::Offset(ObjectId::NULL),
            _ if sets.is_encoded(set) => Form::Encoded,
            Some(object) => Form::Offset(object),
            None => Form::Tagged,
        }
    }
}

/// A lowered pointer.
#[derive(Clone, Copy)]
pub(crate) struct Pointer {
    pub value: Value,
    pub set: Set,
    pub form: Form,
    pub space: Space,
}

impl Encoding {
    pub fn choose(
        pointer_bits: u32,
        objects: &Objects,
        census: &Census,
        has_generic_pointers: bool,
    ) -> Encoding {
        let mut tags: Vec<u32> = (0..objects.count() as u32).map(|id| HIGH_TAGS + id).collect();
        tags[ObjectId::NULL.index()] = 0;
        let persistent = objects.iter().find(|(_, object)| object.persistent).map(|(id, _)| id);
        let mut encoding = Encoding { integer: Type::int(pointer_bits), tags, shifts: [32; 5] };
        if pointer_bits == 32 {
            encoding.number_escaping(objects, census, has_generic_pointers, persistent);
        } else if let Some(id) = persistent {
            encoding.tags[id.index()] = HIGH_TAGS;
        }
        encoding
    }

    /// Spaces that no pointer can cross are numbered apart, and kernels reuse numbers for their arguments.
    fn number_escaping(
        &mut self,
        objects: &Objects,
        census: &Census,
        generic: bool,
        persistent: Option<ObjectId>,
    ) {
        let class = |space: Space| if generic || persistent.is_some() { 0 } else { space as usize };
        let escaping =
            || objects.iter().filter(|&(id, _)| census.usage[id.index()].escapes && Some(id) != persistent);
        let mut shared = [0; 5];
        for (id, object) in escaping().filter(|(_, object)| object.kernel.is_none()) {
            shared[class(object.space)] += 1;
            self.tags[id.index()] = shared[class(object.space)];
        }
        let mut highest = shared;
        let mut counts = vec![shared; census.kernels.len()];
        for (id, object) in escaping() {
            let Some(kernel) = object.kernel else { continue };
            let class = class(object.space);
            counts[kernel][class] += 1;
            self.tags[id.index()] = counts[kernel][class];
            highest[class] = highest[class].max(counts[kernel][class]);
        }
        // The persistent object has the top bit to itself, so its pointers do not depend on the shift.
        let tag_bits =
            |highest: u32| (u32::BITS - highest.leading_zeros() + u32::from(persistent.is_some())).max(1);
        for space in [Space::Private, Space::Global, Space::Constant, Space::Local, Space::Generic] {
            self.shifts[space as usize] = 32 - tag_bits(highest[class(space)]);
        }
        if let Some(id) = persistent {
            self.tags[id.index()] = 1 << (31 - self.shifts[0]);
        }
    }

    pub fn tag_of(&self, object: ObjectId) -> u32 {
        self.tags[object.index()]
    }

    fn limit(&self, space: Space) -> u64 {
        1 << self.shifts[space as usize].min(31)
    }

    pub fn offset_limit(&self, kernel: &KernelCensus) -> Option<u64> {
        kernel.decodes_buffers.then(|| self.limit(Space::Global).min(self.limit(Space::Constant)))
    }

    /// Also refuses an escaping object that is too large for the bits that tags leave.
    pub fn write_stored_pointers(&self, objects: &mut Objects) -> Result<(), Diagnostic> {
        for id in (0..objects.count() as u32).map(ObjectId) {
            let object = &objects[id];
            let limit = self.limit(object.space);
            if self.tag_of(id) < HIGH_TAGS && object.size.is_some_and(|size| u64::from(size) >= limit) {
                let message =
                    format!("a pointer to this object is stored, which limits it to {limit} bytes here");
                return Err(Diagnostic::error(object.loc, message).with_help("use --profile native"));
            }
            for pointer in object.stored_pointers.clone() {
                let shift = self.shifts[objects[pointer.target].space as usize];
                let bits =
                    (u64::from(self.tag_of(pointer.target)) << shift).wrapping_add_signed(pointer.offset);
                let range = pointer.at as usize..(pointer.at + self.integer.size(0)) as usize;
                let bytes = objects[id].bytes.get_or_insert_default();
                bytes.resize(bytes.len().max(range.end), 0);
                bytes[range.clone()].copy_from_slice(&bits.to_le_bytes()[..range.len()]);
            }
        }
        Ok(())
    }

    pub fn type_of(&self, form: Form) -> Type {
        match form {
            Form::Offset(_) => Type::I32,
            Form::Tagged => Type::I32.with_lanes(2),
            Form::Encoded => self.integer,
        }
    }

    pub fn tag(&self, b: &mut Builder, pointer: Pointer) -> Value {
        match pointer.form {
            Form::Offset(object) => b.u32(self.tag_of(object)),
            Form::Tagged => b.extract(pointer.value, 1),
            Form::Encoded => {
                let tag =
                    b.binary_with(BinaryOp::LShr, pointer.value, self.shifts[pointer.space as usize].into());
                b.resize(tag, Type::I32, false)
            }
        }
    }

    pub fn offset(&self, b: &mut Builder, pointer: Pointer) -> Value {
        match pointer.form {
            Form::Offset(_) => pointer.value,
            Form::Tagged => b.extract(pointer.value, 0),
            Form::Encoded => {
                let low = b.resize(pointer.value, Type::I32, false);
                b.binary_with(BinaryOp::And, low, (1 << self.shifts[pointer.space as usize]) - 1)
            }
        }
    }

    /// The same pointer in another form, which must be able to hold it.
    pub fn convert(&self, b: &mut Builder, pointer: Pointer, to: Form) -> Value {
        if pointer.set == Set::EMPTY {
            return b.undefined(self.type_of(to));
        }
        if pointer.form == to {
            return pointer.value;
        }
        let offset = self.offset(b, pointer);
        if let Form::Offset(_) = to {
            return offset;
        }
        let tag = self.tag(b, pointer);
        if to == Form::Tagged {
            return b.construct(&[offset, tag]);
        }
        let (tag, offset) = (b.resize(tag, self.integer, false), b.resize(offset, self.integer, true));
        let base = b.binary_with(BinaryOp::Shl, tag, self.shifts[pointer.space as usize].into());
        b.binary(BinaryOp::Add, offset, base)
    }

    pub fn add(&self, b: &mut Builder, pointer: Pointer, index: Value, stride: u32) -> Value {
        let base = if pointer.form == Form::Tagged { b.extract(pointer.value, 0) } else { pointer.value };
        let index =
            if b.ty(base) == Type::I32 { b.low_word(index) } else { b.resize(index, b.ty(base), true) };
        // The mark lets `element_index` take the stride off again.
        let stride = b.int(b.ty(index), stride.into());
        let bytes = b.binary_no_wrap(BinaryOp::Mul, index, stride);
        let sum = b.binary(BinaryOp::Add, base, bytes);
        if pointer.form != Form::Tagged {
            return sum;
        }
        let tag = self.tag(b, pointer);
        b.construct(&[sum, tag])
    }

    /// Different objects order by their tags.
    pub fn compare(&self, b: &mut Builder, op: Compare, left: Pointer, right: Pointer) -> Value {
        if left.form == Form::Encoded || right.form == Form::Encoded {
            let (left, right) = (self.convert(b, left, Form::Encoded), self.convert(b, right, Form::Encoded));
            return b.compare(op, left, right);
        }
        let (op, bias) = match op {
            Compare::ULt | Compare::SLt => (Compare::ULt, ORDER_BIAS),
            Compare::ULe | Compare::SLe => (Compare::ULe, ORDER_BIAS),
            _ => (op, 0),
        };
        let [left_offset, right_offset] = [left, right].map(|pointer| {
            let offset = self.offset(b, pointer);
            b.binary_with(BinaryOp::Add, offset, bias)
        });
        let (left_tag, right_tag) = (self.tag(b, left), self.tag(b, right));
        let same_object = b.compare(Compare::Eq, left_tag, right_tag);
        let (by_offset, by_tag) =
            (b.compare(op, left_offset, right_offset), b.compare(op, left_tag, right_tag));
        b.select(same_object, by_offset, by_tag)
    }

    /// Whether `pointer` points into one of `objects`.
    pub fn is_among(
        &self,
        b: &mut Builder,
        pointer: Pointer,
        objects: impl Iterator<Item = ObjectId>,
    ) -> Value {
        let tag = self.tag(b, pointer);
        let none = b.bool(false);
        objects.fold(none, |found, object| {
            let matches = b.compare_with(Compare::Eq, tag, self.tag_of(object).into());
            b.binary(BinaryOp::Or, found, matches)
        })
    }
}
