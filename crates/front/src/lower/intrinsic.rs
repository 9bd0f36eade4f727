//! The `__builtin_` functions that are neither constants nor catalogue builtins.

use super::body::Lowerer;
use super::place::Place;
use crate::limits;
use crate::tree::{BinaryOp, ExprId, Intrinsic, List};
use crate::types::Type;
use spiracl_ir::{self as ir, Access, Compare, Op, Unroll, Value, Values};
use spiracl_source::Loc;

impl Lowerer<'_> {
    #[inline(never)]
    pub fn intrinsic(&mut self, intrinsic: Intrinsic, arguments: List<ExprId>, loc: Loc) -> Value {
        let mut values = Values::new();
        self.arguments(arguments, &mut values);
        self.b.loc = loc;
        let type_of =
            |position| self.tree.list(arguments).nth(position).map_or(Type::VOID, |id| self.tree[id].ty);
        // As in clang, a pointer's type says how it is aligned.
        let place = |position| {
            self.natural(values[position], self.types.pointee(type_of(position)).unwrap_or(Type::CHAR))
        };
        match intrinsic {
            Intrinsic::Unreachable => {
                self.b.unreachable();
                return Value::NONE;
            }
            Intrinsic::Shuffle => {
                let pool = [self.b.lanes(values[0]), self.b.lanes(values[1])].concat();
                let lanes: Values = values[2..].iter().filter_map(|&index| self.pick(&pool, index)).collect();
                return self.b.construct(&lanes);
            }
            Intrinsic::Overflow(op) => {
                let (target, ty) = (place(2), type_of(0));
                let wrapping = match op {
                    BinaryOp::Add => ir::BinaryOp::Add,
                    BinaryOp::Sub => ir::BinaryOp::Sub,
                    _ => ir::BinaryOp::Mul,
                };
                let result = self.b.binary(wrapping, values[0], values[1]);
                self.store(target, result);
                return self.overflowed(op, [values[0], values[1], result], ty);
            }
            Intrinsic::Copy { overlapping } => self.copy_memory(place(0), place(1), values[2], overlapping),
            Intrinsic::Fill => self.fill_memory(place(0), values[1], values[2]),
        }
        values[0]
    }

    fn overflowed(&mut self, op: BinaryOp, [a, b, result]: [Value; 3], ty: Type) -> Value {
        match (op, ty.is_signed()) {
            (BinaryOp::Add, false) => self.b.compare(Compare::ULt, result, a),
            (BinaryOp::Sub, false) => self.b.compare(Compare::ULt, a, b),
            (BinaryOp::Add | BinaryOp::Sub, true) => {
                let (low, high) = if op == BinaryOp::Add { (result, a) } else { (a, result) };
                let (moved_down, is_negative) =
                    (self.b.compare(Compare::SLt, low, high), self.b.compare_with(Compare::SLt, b, 0));
                self.b.binary(ir::BinaryOp::Xor, moved_down, is_negative)
            }
            (_, signed) => {
                let offered = spiracl_builtins::lookup("mul_hi")
                    .map(|family| family.candidates(&[self.types.catalogue_type(ty); 2]));
                let overload = offered.expect("the catalogue has mul_hi")[0];
                let high = self.b.emit(Op::Builtin(overload), self.b.ty(a), &[a, b]);
                let expected = match signed {
                    true => self.b.binary_with(ir::BinaryOp::AShr, result, i64::from(ty.lane_bits()) - 1),
                    false => self.b.zero(self.b.ty(a)),
                };
                self.b.compare(Compare::Ne, high, expected)
            }
        }
    }

    fn known_size(&self, size: Value) -> Option<u32> {
        self.b.bits(size).filter(|&size| size <= limits::OBJECT_SIZE).map(|size| size as u32)
    }

    fn copy_memory(&mut self, to: Place, from: Place, size: Value, overlapping: bool) {
        let may_overlap = overlapping && {
            let spaces = [to, from].map(|place| self.b.ty(place.pointer).space());
            spaces[0] == spaces[1] || spaces.contains(&Some(ir::Space::Generic))
        };
        if let Some(size) = self.known_size(size).filter(|_| !may_overlap) {
            return self.copy_bytes(to, from, size);
        }
        let backwards = may_overlap.then(|| {
            let generic = ir::Type::ptr(ir::Space::Generic);
            let common = if self.b.ty(to.pointer) == self.b.ty(from.pointer) {
                self.b.ty(to.pointer)
            } else {
                generic
            };
            let [from, to] =
                [from, to].map(|place| self.b.cast(ir::CastOp::SpaceCast, place.pointer, common));
            self.b.compare(Compare::ULt, from, to)
        });
        self.for_each_byte(size, |this, mut index| {
            if let Some(backwards) = backwards {
                let last = this.b.binary_with(ir::BinaryOp::Sub, size, 1);
                let mirrored = this.b.binary(ir::BinaryOp::Sub, last, index);
                index = this.b.select(backwards, mirrored, index);
            }
            let (to, from) = (this.byte_at(to, index), this.byte_at(from, index));
            let byte = this.load(from, ir::Type::I8);
            this.store(to, byte);
        });
    }

    fn fill_memory(&mut self, place: Place, byte: Value, size: Value) {
        match self.known_size(size) {
            Some(size) if self.b.bits(byte) == Some(0) => self.zero_bytes(place, size),
            _ => self.for_each_byte(size, |this, index| {
                let place = this.byte_at(place, index);
                this.store(place, byte);
            }),
        }
    }

    fn byte_at(&mut self, place: Place, index: Value) -> Place {
        let access = Access::aligned(1).with_volatile(place.access.volatile);
        Place { pointer: self.b.ptr_add(place.pointer, index, 1), access }
    }

    fn for_each_byte(&mut self, size: Value, body: impl FnOnce(&mut Self, Value)) {
        let zero = self.b.zero(self.b.ty(size));
        let (label, carried) = self.b.begin_loop(&[zero], Unroll::Unspecified);
        let more = self.b.compare(Compare::ULt, carried[0], size);
        self.leave_unless(more, label);
        body(self, carried[0]);
        let next = self.b.binary_with(ir::BinaryOp::Add, carried[0], 1);
        self.b.repeat(label, &[next]);
        self.b.end();
    }
}
