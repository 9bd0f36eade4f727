//! Atomics and barriers, from SPIR-V's instructions.
//!
//! DXIL's atomics are all relaxed, so an order is a fence before or after. A load is an `or` of nothing, and a
//! store is an exchange.

use spiracl_ir::{self as ir, Inst, Type};
use spiracl_llvm::model::{self as llvm, Access, Atomicity, BinaryOp, FastMath, Op, Ordering, RmwOp, Value};
use spirv::{MemorySemantics as Semantics, Op as Spirv, Scope};

use super::arrays::Place;
use super::{Emitter, Lanes};
use crate::operation::Dx;

const SYNC_GROUP: u32 = 1;
const FENCE_UAVS: u32 = 2;
const FENCE_GROUP_SHARED: u32 = 8;

/// In the order of DXIL's numbers for them.
const UPDATES: [RmwOp; 9] = [
    RmwOp::Add,
    RmwOp::And,
    RmwOp::Or,
    RmwOp::Xor,
    RmwOp::Min,
    RmwOp::Max,
    RmwOp::UMin,
    RmwOp::UMax,
    RmwOp::Exchange,
];

/// The memory scope and the semantics of a barrier or an atomic.
fn ordering(function: &ir::Function, opcode: u32, inst: &Inst) -> Option<(u32, Semantics)> {
    let at = match Spirv::from_u32(opcode)? {
        Spirv::MemoryBarrier => 0,
        _ => 1,
    };
    let word = |at: usize| Some(function.bits(*function.operands(inst).get(at)?)? as u32);
    Some((word(at)?, Semantics::from_bits_truncate(word(at + 1)?)))
}

fn fences(semantics: Semantics) -> u32 {
    let uavs = semantics.intersects(Semantics::UNIFORM_MEMORY | Semantics::IMAGE_MEMORY);
    (u32::from(uavs) * FENCE_UAVS)
        | (u32::from(semantics.contains(Semantics::WORKGROUP_MEMORY)) * FENCE_GROUP_SHARED)
}

/// Whether `function` orders its accesses to buffers for other work-groups.
pub(super) fn orders_device(module: &ir::Module, function: &ir::Function) -> bool {
    function.insts().iter().any(|inst| {
        let ir::Op::Raw { id, .. } = inst.op else { return false };
        ordering(function, module[id].opcode, inst).is_some_and(|(scope, semantics)| {
            scope == Scope::Device as u32 && fences(semantics) & FENCE_UAVS != 0
        })
    })
}

impl Emitter<'_> {
    pub(super) fn synchronize(&mut self, opcode: u32, inst: &Inst) -> Lanes {
        let operands = self.function.operands(inst);
        let (op, (_, semantics)) = Spirv::from_u32(opcode)
            .zip(ordering(self.function, opcode, inst))
            .expect("the other instructions were selected");
        let mode = fences(semantics);
        match op {
            // DXIL has no barrier without a fence.
            Spirv::ControlBarrier if self.function.bits(operands[0]) == Some(Scope::Workgroup as u64) => {
                self.barrier(SYNC_GROUP | if mode == 0 { FENCE_GROUP_SHARED } else { mode });
            }
            // A wave runs in step.
            Spirv::ControlBarrier | Spirv::MemoryBarrier => self.barrier(mode),
            _ => {
                let fence =
                    |half| if semantics.intersects(half | Semantics::ACQUIRE_RELEASE) { mode } else { 0 };
                self.barrier(fence(Semantics::RELEASE));
                let old = self.atomic(op, inst);
                self.barrier(fence(Semantics::ACQUIRE));
                return Lanes::from_elem(old, 1);
            }
        }
        Lanes::new()
    }

    fn barrier(&mut self, mode: u32) {
        let void = self.ty(Type::VOID);
        if mode == SYNC_GROUP | FENCE_GROUP_SHARED && !self.is_dxil() {
            self.intrinsic("group.memory.barrier.with.group.sync", void, &[]);
        } else if mode != 0 {
            let mode = self.u32(mode);
            self.call(Dx::Barrier, Type::VOID, Type::VOID, &[mode]);
        }
    }

    fn atomic(&mut self, op: Spirv, inst: &Inst) -> Value {
        let operands = self.function.operands(inst);
        let last = operands[operands.len() - 1];
        let ty = if inst.ty == Type::VOID { self.function.ty(last) } else { inst.ty };
        let (place, given) = (self.place(operands[0]), self.lane(last, 0));
        let (update, value) = match op {
            Spirv::AtomicCompareExchange => {
                let desired = self.lane(operands[4], 0);
                return self.compare_exchange(place, ty, given, desired);
            }
            Spirv::AtomicLoad => (RmwOp::Or, self.bits(ty, 0)),
            Spirv::AtomicIIncrement => (RmwOp::Add, self.bits(ty, 1)),
            Spirv::AtomicIDecrement => (RmwOp::Add, self.bits(ty, ty.lane_mask())),
            Spirv::AtomicISub => {
                let zero = self.bits(ty, 0);
                (RmwOp::Add, self.push(Op::Binary(BinaryOp::Sub, FastMath::empty()), ty, &[zero, given]))
            }
            Spirv::AtomicIAdd => (RmwOp::Add, given),
            Spirv::AtomicAnd => (RmwOp::And, given),
            Spirv::AtomicOr => (RmwOp::Or, given),
            Spirv::AtomicXor => (RmwOp::Xor, given),
            Spirv::AtomicSMin => (RmwOp::Min, given),
            Spirv::AtomicSMax => (RmwOp::Max, given),
            Spirv::AtomicUMin => (RmwOp::UMin, given),
            Spirv::AtomicUMax => (RmwOp::UMax, given),
            _ => (RmwOp::Exchange, given),
        };
        match place {
            Place::Buffer(resource, _) if !self.is_writable(resource) => value,
            Place::Buffer(resource, offset) => {
                let code = self.u32(UPDATES.iter().take_while(|&&other| other != update).count() as u32);
                let (handle, unused) = (self.handle(resource), self.unused(Type::I32));
                self.call(Dx::AtomicUpdate, ty, ty, &[handle, code, offset, unused, unused, value])
            }
            Place::Own(storage, index) => {
                let pointer = self.lane_pointer(storage, index, 0, ty);
                self.push(Op::Rmw(update, sequential(ty)), ty, &[pointer, value])
            }
        }
    }

    fn compare_exchange(&mut self, place: Place, ty: Type, expected: Value, desired: Value) -> Value {
        match place {
            Place::Buffer(resource, _) if !self.is_writable(resource) => expected,
            Place::Buffer(resource, offset) => {
                let (handle, unused) = (self.handle(resource), self.unused(Type::I32));
                self.call(
                    Dx::AtomicCompareExchange,
                    ty,
                    ty,
                    &[handle, offset, unused, unused, expected, desired],
                )
            }
            Place::Own(storage, index) => {
                let (pointer, fields) =
                    (self.lane_pointer(storage, index, 0, ty), [self.ty(ty), self.ty(Type::BOOL)]);
                let pair = self.module.types.intern(llvm::Type::Struct {
                    name: None,
                    fields: fields.into(),
                    packed: false,
                });
                let op = Op::CompareExchange(sequential(ty), Ordering::SequentiallyConsistent);
                let pair = self.body.push(op, pair, &[pointer, expected, desired]);
                self.members(pair, ty, 1)[0]
            }
        }
    }
}

/// DXIL spells every group-shared atomic with this order, and promises none.
fn sequential(ty: Type) -> Access {
    Access {
        atomic: Some(Atomicity::new(Ordering::SequentiallyConsistent, None)),
        ..Access::aligned(ty.size(0))
    }
}
