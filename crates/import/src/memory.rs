//! Addresses, loads and stores, and the copying and filling of memory.
//!
//! A value lies in memory as chunks, each of a type that the IR can load: its members, their lanes, or for odd
//! integers the bytes that hold their bits.

use smallvec::SmallVec;
use spiracl_ir::{self as ir, Access, BinaryOp, CastOp, Compare, Op, Space, Type, Unroll, Value, Values};

use crate::bits::Pieces;
use crate::operand::{Form, Operand};
use crate::types::Parts;
use crate::{Importer, Outcome, limits, require};

/// Up to this many units are moved or filled without a loop, which lets a variable become values.
const UNROLLED_UNITS: u64 = 32;

pub fn access(model: spiracl_llvm::model::Access) -> Access {
    let align = 1u32.checked_shl(model.align_log2.into()).unwrap_or(u32::MAX);
    Access::aligned(align.min(limits::ALIGNMENT)).with_volatile(model.volatile)
}

/// The type and the offset of each chunk of a scalar or a vector.
fn chunk_types(form: Form) -> SmallVec<[(Type, u32); 4]> {
    if !form.is_int() || form.is_ordinary_number() {
        return (0..form.values() as u32).map(|lane| (form.value_type(), lane * form.bits / 8)).collect();
    }
    let (mut chunks, mut done) = (SmallVec::new(), 0);
    while done < form.stored_size() {
        let size = 1 << (form.stored_size() - done).min(8).ilog2();
        chunks.push((Type::int(8 * size), done));
        done += size;
    }
    chunks
}

impl Importer<'_> {
    pub(crate) fn element_pointer(
        &mut self,
        source: Form,
        result: Form,
        operands: &[Operand],
    ) -> Outcome<Operand> {
        let (base, indices) = operands.split_first().ok_or("an address has no base")?;
        require(result.is_pointer() && base.form.holder == result.holder)?;
        require(indices.iter().all(|index| index.form.is_int()))?;
        self.lanewise(result, operands, &mut |this, result, operands| {
            let (mut pointer, mut form) = (operands[0].value(), source);
            for (level, index) in operands[1..].iter().enumerate() {
                form = match *this.layouts.parts(form) {
                    _ if level == 0 => form,
                    Parts::Array { element, .. } => element,
                    Parts::None if form.is_ordinary_number() || form.is_pointer() => form.lane(),
                    _ => {
                        let position =
                            this.b.bits(index.value()).ok_or("the index of a field is not constant")?;
                        let field = this.layouts.field(form, position)?;
                        (pointer, form) = (this.b.ptr_offset(pointer, field.offset.into()), field.form);
                        continue;
                    }
                };
                let bits = if index.form.bits <= 32 { 32 } else { this.module.pointer_bits };
                let index = this.resize(index, Form::int(bits), true).value();
                pointer = this.b.ptr_add(pointer, index, this.layouts.size(form));
            }
            Ok(Operand::one(result, pointer))
        })
    }

    /// The chunks of a value, each with its offset.
    pub(crate) fn chunks_of(&mut self, operand: &Operand) -> Outcome<SmallVec<[(Value, u32); 2]>> {
        let (mut chunks, mut rest) = (SmallVec::new(), &operand.values[..]);
        for (form, start) in self.members(operand.form)? {
            let (own, types);
            ((own, rest), types) = (rest.split_at(form.values()), chunk_types(form));
            let mut values = Values::from_slice(own);
            if form.is_int() && !form.is_ordinary_number() {
                let pieces = self.pieces(&Operand { form, values });
                let widths = types.iter().map(|(ty, _)| ty.lane_bits());
                values = self.regroup(&pieces, widths).iter().map(Operand::value).collect();
            }
            chunks.extend(values.into_iter().zip(types.iter().map(|(_, offset)| start + offset)));
        }
        Ok(chunks)
    }

    pub(crate) fn store(&mut self, pointer: Value, operand: &Operand, access: Access) -> Outcome<()> {
        for (value, offset) in self.chunks_of(operand)? {
            let address = self.offset(pointer, offset);
            self.b.store(address, value, access.at_offset(offset));
        }
        Ok(())
    }

    pub(crate) fn load(&mut self, form: Form, pointer: Value, access: Access) -> Outcome<Operand> {
        let mut values = Values::new();
        for (member, start) in self.members(form)? {
            let chunks = chunk_types(member).into_iter().map(|(ty, offset)| {
                let address = self.offset(pointer, start + offset);
                self.b.load(ty, address, access.at_offset(start + offset))
            });
            let mut chunks: Values = chunks.collect();
            if member.is_int() && !member.is_ordinary_number() {
                let pieces: Pieces = chunks.iter().map(|&chunk| self.wrap(chunk)).collect();
                chunks = self.assemble(&pieces, member).values;
            }
            values.extend(chunks);
        }
        Ok(Operand { form, values })
    }

    fn offset(&mut self, pointer: Value, bytes: u32) -> Value {
        if bytes == 0 { pointer } else { self.b.ptr_offset(pointer, bytes.into()) }
    }

    /// A private variable that holds a `form`.
    pub(crate) fn temporary(&mut self, form: Form) -> (Value, Access) {
        let align = self.layouts.align(form);
        (self.b.var(self.layouts.size(form), align), Access::aligned(align))
    }

    pub(crate) fn copy(&mut self, to: Value, from: Value, size: u32, access: Access) {
        if size > 0 {
            self.b.emit(Op::Copy { size, access }, Type::VOID, &[to, from]);
        }
    }

    pub(crate) fn clear(&mut self, pointer: Value, size: u32, access: Access) {
        if size > 0 {
            self.b.emit(Op::Zero { size, access }, Type::VOID, &[pointer]);
        }
    }

    /// Between two named spaces, a pointer keeps its address.
    pub(crate) fn in_space(&mut self, pointer: Value, to: Type) -> Value {
        let (from, generic) = (self.b.ty(pointer), Type::ptr(Space::Generic));
        if from == to || from == generic || to == generic {
            return self.b.cast(CastOp::SpaceCast, pointer, to);
        }
        let address = self.b.cast(CastOp::PtrToInt, pointer, self.module.size_type());
        self.b.cast(CastOp::IntToPtr, address, to)
    }

    fn known_size(&self, size: Value) -> Option<u32> {
        self.b.bits(size).filter(|&size| size <= limits::OBJECT_SIZE).map(|size| size as u32)
    }

    /// How many of the lowest bits of `value` are known to be zero.
    fn low_zeros(&self, value: Value, depth: u32) -> u32 {
        let of = |value| self.low_zeros(value, depth - 1);
        match self.b.definition(value).filter(|_| depth > 0) {
            Some((Op::Binary(BinaryOp::Shl), &[a, b])) => of(a) + self.b.bits(b).unwrap_or(0).min(64) as u32,
            Some((Op::Binary(BinaryOp::Mul), &[a, b])) => of(a) + of(b),
            Some((Op::Binary(BinaryOp::And), &[a, b])) => of(a).max(of(b)),
            Some(
                (Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Or), &[a, b])
                | (Op::Select, &[_, a, b]),
            ) => of(a).min(of(b)),
            Some((Op::Cast(CastOp::ZExt | CastOp::SExt | CastOp::Trunc), &[a])) => of(a),
            _ => self.b.bits(value).map_or(0, u64::trailing_zeros),
        }
    }

    /// The widest integer, up to a word, that divides `size` bytes at such an address, and how many there are.
    fn units(&mut self, size: Value, access: Access) -> (Type, Value, Access) {
        let log = self.low_zeros(size, 4).min(access.align().ilog2()).min(2);
        let count = self.b.binary_with(BinaryOp::LShr, size, log.into());
        (Type::int(8 << log), count, access.at_offset(1 << log))
    }

    fn few(&mut self, count: Value) -> Option<Values> {
        let (ty, count) = (self.b.ty(count), self.b.bits(count).filter(|&count| count <= UNROLLED_UNITS)?);
        Some((0..count).map(|index| self.b.splat_bits(ty, index)).collect())
    }

    /// `size` is a `size_t`.
    pub(crate) fn move_memory(
        &mut self,
        [to, from]: [Value; 2],
        size: Value,
        access: Access,
        overlapping: bool,
    ) {
        let (types, generic) = ([self.b.ty(to), self.b.ty(from)], Type::ptr(Space::Generic));
        let may_overlap = overlapping && (types[0] == types[1] || types.contains(&generic));
        let may_overlap = may_overlap && !types.contains(&Type::ptr(Space::Constant));
        if let Some(size) = self.known_size(size).filter(|_| !may_overlap) {
            return self.copy(to, from, size, access);
        }
        let (unit, count, access) = self.units(size, access);
        let read = |b: &mut ir::Builder, index| {
            let address = b.ptr_add(from, index, unit.size(0));
            b.load(unit, address, access)
        };
        let write = |b: &mut ir::Builder, index, value| {
            let address = b.ptr_add(to, index, unit.size(0));
            b.store(address, value, access);
        };
        if let Some(indices) = self.few(count) {
            let values: Values = indices.iter().map(|&index| read(&mut self.b, index)).collect();
            return indices.iter().zip(values).for_each(|(&index, value)| write(&mut self.b, index, value));
        }
        let backwards = may_overlap.then(|| {
            let common = if types[0] == types[1] { types[0] } else { generic };
            let [from, to] = [from, to].map(|pointer| self.in_space(pointer, common));
            self.b.compare(Compare::ULt, from, to)
        });
        self.count_to(count, |b, mut index| {
            if let Some(backwards) = backwards {
                let last = b.binary_with(BinaryOp::Sub, count, 1);
                let mirrored = b.binary(BinaryOp::Sub, last, index);
                index = b.select(backwards, mirrored, index);
            }
            let value = read(b, index);
            write(b, index, value);
        });
    }

    pub(crate) fn fill_memory(&mut self, to: Value, byte: Value, size: Value, access: Access) {
        if let Some(size) = self.known_size(size).filter(|_| self.b.bits(byte) == Some(0)) {
            return self.clear(to, size, access);
        }
        let (unit, count, access) = self.units(size, access);
        let widened = self.b.resize(byte, unit, false);
        let pattern = self.b.binary_with(BinaryOp::Mul, widened, 0x0101_0101);
        let write = |b: &mut ir::Builder, index| {
            let address = b.ptr_add(to, index, unit.size(0));
            b.store(address, pattern, access);
        };
        match self.few(count) {
            Some(indices) => indices.into_iter().for_each(|index| write(&mut self.b, index)),
            None => self.count_to(count, write),
        }
    }

    fn count_to(&mut self, count: Value, body: impl FnOnce(&mut ir::Builder, Value)) {
        let b = &mut self.b;
        let zero = b.zero(b.ty(count));
        let (label, carried) = b.begin_loop(&[zero], Unroll::Unspecified);
        let more = b.compare(Compare::ULt, carried[0], count);
        b.begin_if(more);
        b.begin_else();
        b.exit(label, &[]);
        b.end();
        body(b, carried[0]);
        let next = b.binary_with(BinaryOp::Add, carried[0], 1);
        b.repeat(label, &[next]);
        b.end();
    }
}
