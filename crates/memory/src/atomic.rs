//! Raw instructions that take a pointer, which are nearly always atomics.
//!
//! The instruction stays as it is where the object can be seen as an array of its type. In private
//! memory, where the target has no atomics, it becomes a load and a store. On a workgroup array of
//! another type it becomes a compare-and-swap loop.

use crate::access::{Memory, Piece, Place, extract_piece, merge_piece, position_piece};
use crate::{ObjectId, Storage};
use spiracl_ir::{
    Access, BinaryOp, Builder, Compare, Effects, Op, RawId, RawInstruction, Type, Unroll, Value, Values,
};
use spiracl_source::Diagnostic;
use spirv::Op as Spirv;

impl Memory<'_> {
    /// An atomic on an element. `values` begin with the memory semantics, and the last has the element's type.
    pub fn atomic(
        &mut self,
        b: &mut Builder,
        op: Spirv,
        object: ObjectId,
        pointer: Value,
        values: &[Value],
    ) -> Value {
        let ty = b.ty(values[values.len() - 1]);
        let capabilities =
            Vec::from_iter((ty == Type::I64).then_some(spirv::Capability::Int64Atomics as u32));
        let raw = RawInstruction {
            opcode: op as u32,
            pointee: Some(ty),
            capabilities,
            ..RawInstruction::default()
        };
        let scope = match self.objects[object].storage {
            Storage::Workgroup => spirv::Scope::Workgroup,
            _ => spirv::Scope::Device,
        };
        let mut operands = Values::from_slice(&[pointer, b.u32(scope as u32)]);
        operands.extend_from_slice(values);
        let (id, effects) = (self.module.intern_raw(raw), Effects::READS | Effects::WRITES);
        b.emit(Op::Raw { id, effects, lanewise: false }, ty, &operands)
    }

    /// The raw instruction `op`, with `place` for its operand at `position`.
    pub fn raw(
        &mut self,
        b: &mut Builder,
        (op, id, ty): (Op, RawId, Type),
        operands: &[Value],
        position: usize,
        place: Place,
    ) -> Result<Value, Diagnostic> {
        let raw = &self.module[id];
        let pointee = raw.pointee.unwrap_or(Type::I32);
        let element = self.fixed_element(place.object).unwrap_or(pointee);
        let is_private = self.objects[place.object].storage == Storage::Private;
        let opcode = Spirv::from_u32(raw.opcode).filter(|_| raw.set.is_none());
        match opcode.and_then(Update::of) {
            Some(update) if is_private => {
                let access = Access::aligned(pointee.size(0));
                let old = self.load(b, place, pointee, access);
                let new = update.apply(b, old, operands);
                self.store(b, place, new, access);
                Ok(old)
            }
            _ if element == pointee => {
                let mut operands = Values::from_slice(operands);
                operands[position] = self.element(b, place, element, 0);
                Ok(b.emit(op, ty, &operands))
            }
            Some(update) if element.is_int() => {
                Ok(self.swap_loop(b, update, operands, place, element, pointee))
            }
            _ => Err(Diagnostic::error(
                b.loc,
                "this instruction needs memory of its own type, but the object is accessed as other types too",
            )),
        }
    }

    fn swap_loop(
        &mut self,
        b: &mut Builder,
        update: Update,
        operands: &[Value],
        place: Place,
        element: Type,
        pointee: Type,
    ) -> Value {
        let Piece { pointer, shift } = self.piece(b, place, element, 0);
        let guess = b.zero(element);
        let (label, expected) = b.begin_loop(&[guess], Unroll::Never);
        let old = extract_piece(b, expected[0], shift, pointee.as_int());
        let old = b.bitcast(old, pointee);
        let new = update.apply(b, old, operands);
        let new = b.bitcast(new, pointee.as_int());
        let (keep, bits) = position_piece(b, new, shift);
        let wanted = merge_piece(b, expected[0], keep, bits);
        // The swap that succeeds has the order of the instruction that it stands for.
        let (order, relaxed) = (operands[2], b.u32(0));
        let seen = self.atomic(
            b,
            Spirv::AtomicCompareExchange,
            place.object,
            pointer,
            &[order, relaxed, wanted, expected[0]],
        );
        let swapped = b.compare(Compare::Eq, seen, expected[0]);
        b.begin_if(swapped);
        b.exit(label, &[old]);
        b.end();
        b.repeat(label, &[seen]);
        b.end_with(pointee)
    }
}

/// How an atomic instruction makes the new value from the old one and its last operands.
#[derive(Clone, Copy)]
enum Update {
    Keep,
    Replace,
    ReplaceIfEqual,
    Step(i64),
    Combine(BinaryOp),
    Least(Compare),
    Greatest(Compare),
}

impl Update {
    fn of(op: Spirv) -> Option<Update> {
        Some(match op {
            Spirv::AtomicLoad => Update::Keep,
            Spirv::AtomicStore | Spirv::AtomicExchange => Update::Replace,
            Spirv::AtomicCompareExchange => Update::ReplaceIfEqual,
            Spirv::AtomicIIncrement => Update::Step(1),
            Spirv::AtomicIDecrement => Update::Step(-1),
            Spirv::AtomicIAdd => Update::Combine(BinaryOp::Add),
            Spirv::AtomicISub => Update::Combine(BinaryOp::Sub),
            Spirv::AtomicAnd => Update::Combine(BinaryOp::And),
            Spirv::AtomicOr => Update::Combine(BinaryOp::Or),
            Spirv::AtomicXor => Update::Combine(BinaryOp::Xor),
            Spirv::AtomicFAddEXT => Update::Combine(BinaryOp::FAdd),
            Spirv::AtomicSMin => Update::Least(Compare::SLt),
            Spirv::AtomicUMin => Update::Least(Compare::ULt),
            Spirv::AtomicFMinEXT => Update::Least(Compare::FLt),
            Spirv::AtomicSMax => Update::Greatest(Compare::SLt),
            Spirv::AtomicUMax => Update::Greatest(Compare::ULt),
            Spirv::AtomicFMaxEXT => Update::Greatest(Compare::FLt),
            _ => return None,
        })
    }

    fn apply(self, b: &mut Builder, old: Value, operands: &[Value]) -> Value {
        let last = operands[operands.len() - 1];
        let (replace, value) = match self {
            Update::Keep => return old,
            Update::Replace => return last,
            Update::Step(step) => return b.binary_with(BinaryOp::Add, old, step),
            Update::Combine(op) => return b.binary(op, old, last),
            Update::ReplaceIfEqual => (b.compare(Compare::Eq, old, last), operands[operands.len() - 2]),
            Update::Least(less) => (b.compare(less, last, old), last),
            Update::Greatest(less) => (b.compare(less, old, last), last),
        };
        b.select(replace, value, old)
    }
}
