//! Atomics. Objects are accessed as integers of 32 or 64 bits; what has no instruction (float
//! arithmetic, and anything on a half) is a compare-and-swap loop on the word that holds it.

use spiracl_builtins::{Atomic, Primitive, Scalar};
use spiracl_ir::BinaryOp::{And, FAdd, FSub, LShr, Shl, Xor};
use spiracl_ir::{Access, CastOp, Compare, Space, Type, UnaryOp, Unroll, Value};

use crate::site::{Site, type_of};
use crate::synchronize::{GLOBAL_FENCE, LOCAL_FENCE, Order, Ordering};

/// An object, and how an operation on it is ordered.
#[derive(Clone, Copy)]
pub(crate) struct Object {
    pub pointer: Value,
    pub scalar: Scalar,
    pub ordering: Ordering,
}

impl Site<'_, '_> {
    fn object(&self, pointer: Value, scalar: Scalar, order: Order, across_device: bool) -> Object {
        let memories = match self.b.ty(pointer).space() {
            Some(Space::Local) => LOCAL_FENCE,
            Some(Space::Global) => GLOBAL_FENCE,
            _ => LOCAL_FENCE | GLOBAL_FENCE,
        };
        Object { pointer, scalar, ordering: Ordering { order, memories, across_device } }
    }

    pub fn legacy_atomic(&mut self, op: Atomic, scalar: Scalar, args: &[Value]) -> Value {
        let object = self.object(args[0], scalar, Order::Relaxed, true);
        self.atomic(op, object, &args[1..])
    }

    pub fn c11_atomic(&mut self, op: Atomic, scalar: Scalar, args: &[Value]) -> Value {
        let (operands, orders) = match op {
            Atomic::Load | Atomic::TestAndSet | Atomic::Clear => (0, 1),
            Atomic::CompareExchange => (2, 2),
            _ => (1, 1),
        };
        let (operands, options) = args[1..].split_at(operands);
        let mut order = options.first().map_or(Order::Sequential, |&order| self.order(order));
        if op == Atomic::CompareExchange
            && options.get(1).is_some_and(|&failure| self.order(failure) != Order::Relaxed)
        {
            // One order serves for success and failure.
            order = match order {
                Order::Relaxed => Order::Acquire,
                Order::Release => Order::AcquireRelease,
                _ => order,
            };
        }
        let across_device = options.get(orders).is_none_or(|&scope| self.reaches_device(scope));
        let object = self.object(args[0], scalar, order, across_device);
        let access = Access::aligned(scalar.bits() / 8);
        match op {
            Atomic::Init => {
                self.b.store(args[0], operands[0], access);
                Value::NONE
            }
            Atomic::Clear => {
                let clear = self.b.u32(0);
                self.atomic(Atomic::Store, object, &[clear])
            }
            Atomic::TestAndSet => {
                let set = self.b.u32(1);
                let old = self.atomic(Atomic::Exchange, object, &[set]);
                let was_set = self.b.compare_with(Compare::Ne, old, 0);
                self.b.cast(CastOp::ZExt, was_set, self.result)
            }
            Atomic::CompareExchange => {
                let expected = self.b.load(type_of(scalar), operands[0], access);
                let old = self.atomic(op, object, &[expected, operands[1]]);
                let (old_bits, expected_bits) = (self.bits_of(old), self.bits_of(expected));
                let exchanged = self.b.compare(Compare::Eq, old_bits, expected_bits);
                self.b.begin_if(exchanged);
                self.b.begin_else();
                self.b.store(operands[0], old, access);
                self.b.end();
                self.b.cast(CastOp::ZExt, exchanged, self.result)
            }
            _ => self.atomic(op, object, operands),
        }
    }

    /// Gives the old value. The operands of a compare-exchange are the expected value and the new one.
    pub fn atomic(&mut self, op: Atomic, object: Object, operands: &[Value]) -> Value {
        let ty = type_of(object.scalar);
        if ty.lane_bits() == 64 && !self.options.device.int64_atomics {
            return self.fail("this device has no 64-bit atomics".into());
        }
        let is_arithmetic = matches!(op, Atomic::Add | Atomic::Sub | Atomic::Min | Atomic::Max);
        if ty == Type::F32 && matches!(op, Atomic::Add | Atomic::Sub) && self.has_float_add(object) {
            let addend =
                if op == Atomic::Sub { self.b.unary(UnaryOp::FNeg, operands[0]) } else { operands[0] };
            return self.atomic_instruction(Atomic::Add, object, &[addend]);
        }
        if ty == Type::F16 || (ty.is_float() && is_arithmetic) {
            return self.update_in_loop(op, object, operands.first().copied());
        }
        let scalar = if ty.is_float() { Scalar::integer(ty.lane_bits(), false) } else { object.scalar };
        let operands: spiracl_ir::Values = operands.iter().map(|&operand| self.bits_of(operand)).collect();
        let old = self.atomic_instruction(op, Object { scalar, ..object }, &operands);
        if op == Atomic::Store { Value::NONE } else { self.b.bitcast(old, ty) }
    }

    fn has_float_add(&self, object: Object) -> bool {
        self.options.device.float_atomics && object.ordering.memories == GLOBAL_FENCE
    }

    /// The word that holds a float, and the position of the float's lowest bit in it.
    fn containing_word(&mut self, object: Object) -> (Object, Value) {
        let scalar = Scalar::integer(object.scalar.bits().max(32), false);
        if object.scalar != Scalar::Half {
            return (Object { scalar, ..object }, self.b.zero(type_of(scalar)));
        }
        let address = self.b.cast(CastOp::PtrToInt, object.pointer, self.cx.module.size_type());
        let address = self.resized(address, 32, false);
        let within = self.b.binary_with(And, address, 2);
        let back = self.negated(within);
        (
            Object { pointer: self.b.ptr_add(object.pointer, back, 1), scalar, ..object },
            self.b.binary_with(Shl, within, 3),
        )
    }

    fn float_in_word(&mut self, word: Value, position: Value, ty: Type) -> Value {
        let shifted = self.b.binary(LShr, word, position);
        let bits = self.b.resize(shifted, ty.as_int(), false);
        self.b.bitcast(bits, ty)
    }

    fn update_in_loop(&mut self, op: Atomic, object: Object, operand: Option<Value>) -> Value {
        let ty = type_of(object.scalar);
        let (word, position) = self.containing_word(object);
        let Some(operand) = operand else {
            let loaded = self.atomic_instruction(Atomic::Load, word, &[]);
            return self.float_in_word(loaded, position, ty);
        };
        let relaxed = Object { ordering: Ordering { order: Order::Relaxed, ..word.ordering }, ..word };
        let first = self.atomic_instruction(Atomic::Load, relaxed, &[]);

        let (label, expected) = self.b.begin_loop(&[first], Unroll::Unspecified);
        let old = self.float_in_word(expected[0], position, ty);
        let new = match op {
            Atomic::Add => self.b.binary(FAdd, old, operand),
            Atomic::Sub => self.b.binary(FSub, old, operand),
            Atomic::Min => self.float_instruction(Primitive::Min, &[old, operand]),
            Atomic::Max => self.float_instruction(Primitive::Max, &[old, operand]),
            _ => operand,
        };
        let (old_bits, new_bits) = (self.bits_of(old), self.bits_of(new));
        let changes = self.b.binary(Xor, old_bits, new_bits);
        let changes = self.b.resize(changes, type_of(word.scalar), false);
        let changes = self.b.binary(Shl, changes, position);
        let desired = self.b.binary(Xor, expected[0], changes);
        let found = self.atomic_instruction(Atomic::CompareExchange, word, &[expected[0], desired]);
        let exchanged = self.b.compare(Compare::Eq, found, expected[0]);
        self.b.begin_if(exchanged);
        self.b.exit(label, &[old]);
        self.b.end();
        self.b.repeat(label, &[found]);
        self.b.end_with(ty)
    }
}
