//! Barriers and atomic instructions.
//!
//! Vulkan has no sequentially consistent order. Such an operation acquires and releases, and a load
//! follows a full fence, which keeps it from passing an earlier store.

use spiracl_builtins::{Atomic, Group};
use spiracl_ir::{Effects, Type, Value, Values};
use spirv::{Capability, MemorySemantics, Op, Scope};

use super::Instruction;
use crate::atomics::Object;
use crate::site::{Site, type_of};
use crate::synchronize::{GLOBAL_FENCE, IMAGE_FENCE, LOCAL_FENCE, Order, Ordering};

const TOUCHES_MEMORY: Effects = Effects::READS.union(Effects::WRITES);

impl Ordering {
    fn scope(self) -> u32 {
        (if self.across_device && self.memories & !LOCAL_FENCE != 0 {
            Scope::Device
        } else {
            Scope::Workgroup
        }) as u32
    }

    /// Vulkan wants an order and a storage class together, or neither.
    fn semantics(self) -> u32 {
        let order = match self.order {
            _ if self.memories == 0 => return 0,
            Order::Relaxed => return 0,
            Order::Acquire => MemorySemantics::ACQUIRE,
            Order::Release => MemorySemantics::RELEASE,
            Order::AcquireRelease | Order::Sequential => MemorySemantics::ACQUIRE_RELEASE,
        };
        let classes = [
            (LOCAL_FENCE, MemorySemantics::WORKGROUP_MEMORY),
            (GLOBAL_FENCE, MemorySemantics::UNIFORM_MEMORY),
            (IMAGE_FENCE, MemorySemantics::IMAGE_MEMORY),
        ];
        classes
            .into_iter()
            .filter(|(flag, _)| self.memories & flag != 0)
            .fold(order, |all, (_, class)| all | class)
            .bits()
    }

    /// The part of the order that a load (`Acquire`) or a store (`Release`) can have.
    fn limited_to(self, half: Order) -> Ordering {
        let includes = self.order == half || matches!(self.order, Order::AcquireRelease | Order::Sequential);
        Ordering { order: if includes { half } else { Order::Relaxed }, ..self }
    }
}

impl Site<'_, '_> {
    pub fn control_barrier(&mut self, group: Group, ordering: Ordering) -> Value {
        let (execution, capabilities): (_, &[_]) = match group {
            Group::Work => (Scope::Workgroup, &[]),
            Group::Sub => {
                self.require_sub_groups();
                (Scope::Subgroup, &[Capability::GroupNonUniform])
            }
        };
        let operands =
            [execution as u32, ordering.scope(), ordering.semantics()].map(|word| self.b.u32(word));
        self.raw(
            Instruction::core(Op::ControlBarrier).needing(capabilities),
            Effects::all(),
            Type::VOID,
            &operands,
        )
    }

    pub fn memory_barrier(&mut self, ordering: Ordering) -> Value {
        if ordering.semantics() == 0 {
            return Value::NONE;
        }
        let operands = [ordering.scope(), ordering.semantics()].map(|word| self.b.u32(word));
        self.raw(Instruction::core(Op::MemoryBarrier), TOUCHES_MEMORY, Type::VOID, &operands)
    }

    /// One instruction on an integer, or an addition of floats.
    pub fn atomic_instruction(&mut self, op: Atomic, object: Object, values: &[Value]) -> Value {
        let (ty, signed) = (type_of(object.scalar), object.scalar.is_signed());
        let instruction = match op {
            Atomic::Add if ty.is_float() => Instruction::core(Op::AtomicFAddEXT)
                .needing(&[Capability::AtomicFloat32AddEXT])
                .within("SPV_EXT_shader_atomic_float_add"),
            _ if ty == Type::I64 => {
                Instruction::core(integer_opcode(op, signed)).needing(&[Capability::Int64Atomics])
            }
            _ => Instruction::core(integer_opcode(op, signed)),
        };
        let ordering = match op {
            Atomic::Load => object.ordering.limited_to(Order::Acquire),
            Atomic::Store => object.ordering.limited_to(Order::Release),
            _ => object.ordering,
        };
        if op == Atomic::Load && object.ordering.order == Order::Sequential {
            self.memory_barrier(Ordering { memories: LOCAL_FENCE | GLOBAL_FENCE, ..object.ordering });
        }
        let mut operands = Values::from_slice(&[
            object.pointer,
            self.b.u32(ordering.scope()),
            self.b.u32(ordering.semantics()),
        ]);
        if op == Atomic::CompareExchange {
            operands.push(self.b.u32(ordering.limited_to(Order::Acquire).semantics()));
        }
        // SPIR-V puts the new value before the expected one.
        operands.extend(values.iter().rev().copied());
        let result = if op == Atomic::Store { Type::VOID } else { ty };
        self.raw(Instruction { pointee: Some(ty), ..instruction }, TOUCHES_MEMORY, result, &operands)
    }
}

pub(super) fn integer_opcode(op: Atomic, signed: bool) -> Op {
    match op {
        Atomic::Load => Op::AtomicLoad,
        Atomic::Init | Atomic::Store | Atomic::Clear => Op::AtomicStore,
        Atomic::Exchange | Atomic::TestAndSet => Op::AtomicExchange,
        Atomic::CompareExchange => Op::AtomicCompareExchange,
        Atomic::Add => Op::AtomicIAdd,
        Atomic::Sub => Op::AtomicISub,
        Atomic::Increment => Op::AtomicIIncrement,
        Atomic::Decrement => Op::AtomicIDecrement,
        Atomic::Min if signed => Op::AtomicSMin,
        Atomic::Min => Op::AtomicUMin,
        Atomic::Max if signed => Op::AtomicSMax,
        Atomic::Max => Op::AtomicUMax,
        Atomic::And => Op::AtomicAnd,
        Atomic::Or => Op::AtomicOr,
        Atomic::Xor => Op::AtomicXor,
    }
}
