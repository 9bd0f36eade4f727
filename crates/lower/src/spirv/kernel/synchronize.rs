//! Barriers, fences and atomics, with every order and scope that OpenCL has.

use spiracl_builtins::{Atomic, Fence, Group, Scalar};
use spiracl_ir::BinaryOp::{And, LShr, Or, Shl};
use spiracl_ir::{Access, CastOp, Compare, Effects, Space, Type, UnaryOp, Value, Values};
use spirv::{Capability, MemorySemantics as Semantics, Op, Scope};

use crate::site::{Site, type_of};
use crate::spirv::Instruction;
use crate::spirv::synchronize::integer_opcode;
use crate::synchronize::{GLOBAL_FENCE, IMAGE_FENCE, LOCAL_FENCE, Order};

const TOUCHES_MEMORY: Effects = Effects::READS.union(Effects::WRITES);

fn semantics(order: Order) -> Semantics {
    match order {
        Order::Relaxed => Semantics::empty(),
        Order::Acquire => Semantics::ACQUIRE,
        Order::Release => Semantics::RELEASE,
        Order::AcquireRelease => Semantics::ACQUIRE_RELEASE,
        Order::Sequential => Semantics::SEQUENTIALLY_CONSISTENT,
    }
}

/// An order that a load or a store cannot have becomes the half of it that it can.
fn limited(order: Order, half: Order) -> Order {
    match order {
        Order::Sequential => order,
        _ if order == half || order == Order::AcquireRelease => half,
        _ => Order::Relaxed,
    }
}

impl Site<'_, '_> {
    /// SPIR-V's number for a `memory_scope` argument, or for `otherwise` if there is none.
    fn scope(&mut self, scope: Option<&Value>, otherwise: Scope) -> Value {
        use Scope::*;
        let Some(&scope) = scope else { return self.b.u32(otherwise as u32) };
        let in_order = [Invocation, Workgroup, Device, CrossDevice, Subgroup];
        let table = self.b.u32(in_order.into_iter().rfold(0, |table, scope| table << 4 | scope as u32));
        let position = self.b.binary_with(And, scope, 7);
        let position = self.b.binary_with(Shl, position, 2);
        let entry = self.b.binary(LShr, table, position);
        self.b.binary_with(And, entry, 15)
    }

    /// The semantics of a fence on the memories that `flags` name.
    fn fenced(&mut self, flags: Value, order: Order) -> Value {
        let local_and_global = self.b.binary_with(And, flags, (LOCAL_FENCE | GLOBAL_FENCE) as i64);
        let local_and_global = self.b.binary_with(Shl, local_and_global, 8);
        let image = self.b.binary_with(And, flags, IMAGE_FENCE as i64);
        let image = self.b.binary_with(Shl, image, 9);
        let memories = self.b.binary(Or, local_and_global, image);
        self.b.binary_with(Or, memories, semantics(order).bits().into())
    }

    pub(super) fn kernel_barrier(&mut self, group: Group, args: &[Value]) -> Value {
        let execution = if group == Group::Work { Scope::Workgroup } else { Scope::Subgroup };
        let operands = [
            self.b.u32(execution as u32),
            self.scope(args.get(1), execution),
            self.fenced(args[0], Order::Sequential),
        ];
        self.raw(Instruction::core(Op::ControlBarrier), Effects::all(), Type::VOID, &operands)
    }

    pub(super) fn kernel_fence(&mut self, fence: Fence, args: &[Value]) -> Value {
        let order = match fence {
            Fence::Read => Order::Acquire,
            Fence::Write => Order::Release,
            Fence::ReadWrite => Order::AcquireRelease,
            Fence::Explicit => self.order(args[1]),
        };
        if order == Order::Relaxed {
            return Value::NONE;
        }
        let operands = [self.scope(args.get(2), Scope::Workgroup), self.fenced(args[0], order)];
        self.raw(Instruction::core(Op::MemoryBarrier), TOUCHES_MEMORY, Type::VOID, &operands)
    }

    pub(super) fn kernel_legacy_atomic(&mut self, op: Atomic, scalar: Scalar, args: &[Value]) -> Value {
        let is_local = self.b.ty(args[0]).space() == Some(Space::Local);
        let scope = self.scope(None, if is_local { Scope::Workgroup } else { Scope::Device });
        self.update(op, scalar, [args[0], scope], [Order::Relaxed; 2], &args[1..])
    }

    pub(super) fn kernel_atomic(&mut self, op: Atomic, scalar: Scalar, args: &[Value]) -> Value {
        let (operands, orders) = match op {
            Atomic::Load | Atomic::TestAndSet | Atomic::Clear => (0, 1),
            Atomic::CompareExchange => (2, 2),
            _ => (1, 1),
        };
        let (operands, options) = args[1..].split_at(operands);
        let object = [args[0], self.scope(options.get(orders), Scope::Device)];
        let orders =
            [0, orders - 1].map(|at| options.get(at).map_or(Order::Sequential, |&order| self.order(order)));
        match op {
            Atomic::Clear => {
                let clear = self.b.u32(0);
                self.update(Atomic::Store, scalar, object, orders, &[clear])
            }
            Atomic::TestAndSet => {
                let set = self.b.u32(1);
                let old = self.update(Atomic::Exchange, scalar, object, orders, &[set]);
                let was_set = self.b.compare_with(Compare::Ne, old, 0);
                self.b.cast(CastOp::ZExt, was_set, self.result)
            }
            Atomic::CompareExchange => {
                let (scalar, access) =
                    (Scalar::integer(scalar.bits(), false), Access::aligned(scalar.bits() / 8));
                let values = [self.b.load(type_of(scalar), operands[0], access), self.bits_of(operands[1])];
                let old = self.update(op, scalar, object, orders, &values);
                let exchanged = self.b.compare(Compare::Eq, old, values[0]);
                self.b.begin_if(exchanged);
                self.b.begin_else();
                self.b.store(operands[0], old, access);
                self.b.end();
                self.b.cast(CastOp::ZExt, exchanged, self.result)
            }
            _ => self.update(op, scalar, object, orders, operands),
        }
    }

    /// `object` is the pointer and the scope. The second order is that of a compare-exchange that fails.
    fn update(
        &mut self,
        op: Atomic,
        scalar: Scalar,
        object: [Value; 2],
        orders: [Order; 2],
        values: &[Value],
    ) -> Value {
        let ty = type_of(scalar);
        let order = match op {
            Atomic::Load => limited(orders[0], Order::Acquire),
            Atomic::Store => limited(orders[0], Order::Release),
            // SPIR-V lets failure order no more than success.
            Atomic::CompareExchange => match (orders[0], limited(orders[1], Order::Acquire)) {
                (_, Order::Sequential) => Order::Sequential,
                (Order::Relaxed, failure) => failure,
                (Order::Release, Order::Acquire) => Order::AcquireRelease,
                (success, _) => success,
            },
            _ => orders[0],
        };
        let mut operands = Values::from_slice(&[object[0], object[1], self.b.u32(semantics(order).bits())]);
        if op == Atomic::CompareExchange {
            operands.push(self.b.u32(semantics(limited(orders[1], Order::Acquire)).bits()));
        }
        operands.extend(values.iter().rev().copied());
        let instruction = match op {
            Atomic::Add | Atomic::Sub | Atomic::Min | Atomic::Max if ty.is_float() => {
                if op == Atomic::Sub {
                    operands[3] = self.b.unary(UnaryOp::FNeg, operands[3]);
                }
                float_arithmetic(op, ty)
            }
            _ if ty.lane_bits() == 64 => {
                Instruction::core(integer_opcode(op, scalar.is_signed())).needing(&[Capability::Int64Atomics])
            }
            _ => Instruction::core(integer_opcode(op, scalar.is_signed())),
        };
        let result = if op == Atomic::Store { Type::VOID } else { ty };
        self.raw(instruction.accessing(ty), TOUCHES_MEMORY, result, &operands)
    }
}

fn float_arithmetic(op: Atomic, ty: Type) -> Instruction {
    use Capability::*;
    let by_width =
        |capabilities: &'static [Capability; 3]| &capabilities[ty.lane_bits() as usize / 32..][..1];
    if matches!(op, Atomic::Min | Atomic::Max) {
        return Instruction::core(if op == Atomic::Min { Op::AtomicFMinEXT } else { Op::AtomicFMaxEXT })
            .needing(by_width(&[AtomicFloat16MinMaxEXT, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT]))
            .within("SPV_EXT_shader_atomic_float_min_max");
    }
    Instruction::core(Op::AtomicFAddEXT)
        .needing(by_width(&[AtomicFloat16AddEXT, AtomicFloat32AddEXT, AtomicFloat64AddEXT]))
        .within(if ty == Type::F16 {
            "SPV_EXT_shader_atomic_float16_add"
        } else {
            "SPV_EXT_shader_atomic_float_add"
        })
}
