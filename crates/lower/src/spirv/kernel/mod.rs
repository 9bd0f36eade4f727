//! Builtins as the instructions of OpenCL's own SPIR-V, where the driver provides the math.
//!
//! What needs no instruction, such as a comparison or a shuffle, is expanded as for any other target.

mod groups;
mod images;
mod synchronize;

use spiracl_builtins::{
    Atomic, Class, Conversion, Geometric, Layout, Lowering, Overload, Pointee, Rounding, Ty, WorkItem,
};
use spiracl_ir::{CastOp, Compare, Effects, Op as Ir, Space, Type, Value, Values};
use spirv::{BuiltIn, Capability, Op, OpenclStd100Op as Std, Scope, StorageClass};

use super::Instruction;
use crate::site::{Site, type_of};

impl Instruction {
    fn opencl(opcode: u32) -> Instruction {
        Instruction { opcode, set: Some("OpenCL.std"), ..Instruction::default() }
    }

    fn accessing(self, pointee: Type) -> Instruction {
        Instruction { pointee: Some(pointee), ..self }
    }
}

/// What the first pointer parameter points to, if that is a number.
fn pointee(overload: Overload) -> Option<Type> {
    overload.params().find_map(|ty| match ty {
        Ty::Pointer(pointer) => match pointer.to {
            Pointee::Number(scalar, lanes) => Some(type_of(scalar).with_lanes(lanes)),
            _ => None,
        },
        _ => None,
    })
}

/// The cast of a conversion to or from a float, apart from its rounding and saturation.
pub fn float_cast(Conversion { from, to, .. }: Conversion) -> CastOp {
    match (from.is_float(), to.is_float()) {
        (true, true) => CastOp::FloatToFloat,
        (true, false) if to.is_signed() => CastOp::FloatToSigned,
        (true, false) => CastOp::FloatToUnsigned,
        _ if from.is_signed() => CastOp::SignedToFloat,
        _ => CastOp::UnsignedToFloat,
    }
}

impl Site<'_, '_> {
    pub fn kernel_builtin(&mut self, overload: Overload, args: &[Value]) -> Value {
        if let Some(number) = overload.opencl_std() {
            return self.extended(overload, number, args);
        }
        match overload.lowering() {
            Lowering::WorkItem(query) => self.built_in_variable(query, args),
            Lowering::Geometric(Geometric::Dot) if overload.lanes() > 1 => {
                self.raw(Instruction::core(Op::Dot), Effects::empty(), self.result, args)
            }
            Lowering::Convert => self.kernel_convert(overload, args[0]),
            Lowering::Load(layout @ (Layout::Half | Layout::AlignedHalf)) => self.load_halves(layout, args),
            Lowering::Load(Layout::Packed) => {
                let operands = [args[0], args[1], self.b.u32(self.result.lanes.into())];
                let instruction = Instruction::opencl(Std::vloadn as u32).with_literal(2);
                self.raw(instruction.accessing(self.result.element()), Effects::READS, self.result, &operands)
            }
            Lowering::Store(Layout::Packed) => {
                let instruction =
                    Instruction::opencl(Std::vstoren as u32).accessing(type_of(overload.scalar()));
                self.raw(instruction, Effects::WRITES, Type::VOID, args)
            }
            Lowering::Store(layout @ (Layout::Half | Layout::AlignedHalf)) => {
                self.store_halves(layout, overload, args)
            }
            Lowering::Barrier(group) => self.kernel_barrier(group, args),
            Lowering::Fence(fence) => self.kernel_fence(fence, args),
            Lowering::LegacyAtomic(op) => self.kernel_legacy_atomic(op, overload.scalar(), args),
            Lowering::Atomic(op) if op != Atomic::Init => self.kernel_atomic(op, overload.scalar(), args),
            Lowering::AsyncCopy => self.group_copy(overload, args),
            Lowering::WaitForCopies => self.wait_for_events(args),
            Lowering::ToSpace(_) => self.named_pointer(args[0], self.result),
            Lowering::GetFence => {
                let local = self.named_pointer(args[0], Type::ptr(Space::Local));
                self.fence_of(local)
            }
            Lowering::WorkGroup(op) => self.kernel_group(Scope::Workgroup, op, overload.scalar(), args),
            Lowering::SubGroup(op) => self.kernel_sub_group(overload, op, args),
            Lowering::Ballot(op) => self.kernel_ballot(op, args),
            Lowering::Image(_) => self.kernel_image(overload.image().expect("it is an image builtin"), args),
            Lowering::Unsupported if overload.class() == Class::Pipe => self.pipe(overload, args),
            Lowering::Unsupported if overload.class() == Class::Clock => self.clock(overload.stem()),
            _ => self.builtin(overload, args),
        }
    }

    fn extended(&mut self, overload: Overload, number: u32, args: &[Value]) -> Value {
        let pointee = pointee(overload);
        let operands = if pointee.is_some() { args.into() } else { self.widened(args) };
        let instruction = Instruction { pointee, ..Instruction::opencl(number) };
        self.raw(instruction, overload.effects(), self.result, &operands)
    }

    fn built_in_variable(&mut self, query: WorkItem, args: &[Value]) -> Value {
        let (variable, beyond) = match query {
            WorkItem::GlobalSize => (BuiltIn::GlobalSize, 1),
            WorkItem::GlobalId => (BuiltIn::GlobalInvocationId, 0),
            WorkItem::LocalSize => (BuiltIn::WorkgroupSize, 1),
            WorkItem::EnqueuedLocalSize => (BuiltIn::EnqueuedWorkgroupSize, 1),
            WorkItem::LocalId => (BuiltIn::LocalInvocationId, 0),
            WorkItem::NumGroups => (BuiltIn::NumWorkgroups, 1),
            WorkItem::GroupId => (BuiltIn::WorkgroupId, 0),
            WorkItem::GlobalOffset => (BuiltIn::GlobalOffset, 0),
            WorkItem::WorkDim => (BuiltIn::WorkDim, 0),
            WorkItem::GlobalLinearId => (BuiltIn::GlobalLinearId, 0),
            WorkItem::LocalLinearId => (BuiltIn::LocalInvocationIndex, 0),
            WorkItem::SubGroupSize => (BuiltIn::SubgroupSize, 0),
            WorkItem::MaxSubGroupSize => (BuiltIn::SubgroupMaxSize, 0),
            WorkItem::NumSubGroups => (BuiltIn::NumSubgroups, 0),
            WorkItem::EnqueuedNumSubGroups => (BuiltIn::NumEnqueuedSubgroups, 0),
            WorkItem::SubGroupId => (BuiltIn::SubgroupId, 0),
            WorkItem::SubGroupLocalId => (BuiltIn::SubgroupLocalInvocationId, 0),
        };
        let Some(&dimension) = args.first() else { return self.read_built_in(variable, self.result) };
        let all = self.read_built_in(variable, self.result.with_lanes(3));
        (0..3).fold(self.b.int(self.result, beyond), |otherwise, axis| match self.b.bits(dimension) {
            Some(known) if known == u64::from(axis) => self.b.extract(all, axis),
            Some(_) => otherwise,
            None => {
                let (chosen, value) =
                    (self.b.compare_with(Compare::Eq, dimension, axis.into()), self.b.extract(all, axis));
                self.b.select(chosen, value, otherwise)
            }
        })
    }

    fn read_built_in(&mut self, variable: BuiltIn, ty: Type) -> Value {
        self.b.emit(Ir::Bound(variable as u32), ty, &[])
    }

    fn kernel_convert(&mut self, overload: Overload, x: Value) -> Value {
        let conversion = overload.conversion().expect("it is a conversion");
        let Conversion { from, to, saturate, rounding } = conversion;
        let is_exact = from.is_float() && to.is_float() && to.bits() >= from.bits();
        if is_exact || !(from.is_float() || to.is_float()) {
            return self.convert(x, conversion);
        }
        let usual = if to.is_float() { Rounding::NearestEven } else { Rounding::TowardZero };
        if saturate || rounding != usual {
            self.b.emit(Ir::Builtin(overload), self.result, &[x])
        } else {
            self.b.cast(float_cast(conversion), x, self.result)
        }
    }

    fn load_halves(&mut self, layout: Layout, args: &[Value]) -> Value {
        let mut operands = Values::from_slice(args);
        let instruction = if self.result.is_vector() {
            operands.push(self.b.u32(self.result.lanes.into()));
            let op = if layout == Layout::Half { Std::vload_halfn } else { Std::vloada_halfn };
            Instruction::opencl(op as u32).with_literal(2)
        } else {
            Instruction::opencl(Std::vload_half as u32)
        };
        self.raw(instruction.accessing(Type::F16), Effects::READS, self.result, &operands)
    }

    fn store_halves(&mut self, layout: Layout, overload: Overload, args: &[Value]) -> Value {
        if layout == Layout::AlignedHalf && overload.lanes() == 3 {
            // Runtimes write a fourth half for this one.
            let (address, first) = (self.b.ptr_add(args[2], args[1], 8), self.b.zero(self.b.ty(args[1])));
            return self.store_halves(Layout::Half, overload, &[args[0], first, address]);
        }
        let op = match layout {
            _ if overload.lanes() == 1 => Std::vstore_half_r,
            Layout::Half => Std::vstore_halfn_r,
            _ => Std::vstorea_halfn_r,
        };
        let rounding = overload.conversion().expect("it stores halves").rounding;
        let operands = [args[0], args[1], args[2], self.b.u32(rounding as u32)];
        let instruction = Instruction::opencl(op as u32).with_literal(3).accessing(Type::F16);
        self.raw(instruction, Effects::WRITES, Type::VOID, &operands)
    }

    /// Null unless the generic `pointer` points into the space of `to`.
    fn named_pointer(&mut self, pointer: Value, to: Type) -> Value {
        let class = match to.space() {
            Some(Space::Global) => StorageClass::CrossWorkgroup,
            Some(Space::Local) => StorageClass::Workgroup,
            _ => StorageClass::Function,
        };
        let operands = [pointer, self.b.u32(class as u32)];
        let instruction = Instruction::core(Op::GenericCastToPtrExplicit).with_literal(1).accessing(Type::I8);
        self.raw(instruction, Effects::empty(), to, &operands)
    }

    /// A call whose first argument is a pipe ends with the size and the alignment of a packet.
    fn pipe(&mut self, overload: Overload, args: &[Value]) -> Value {
        let name = overload.stem();
        let scoped = [("work_group_", Scope::Workgroup), ("sub_group_", Scope::Subgroup)];
        let (name, scope) = scoped
            .into_iter()
            .find_map(|(prefix, scope)| Some((name.strip_prefix(prefix)?, Some(scope))))
            .unwrap_or((name, None));
        let is_reserved = overload.params().len() == 4;
        let op = match (name, scope) {
            ("read_pipe", _) if is_reserved => Op::ReservedReadPipe,
            ("read_pipe", _) => Op::ReadPipe,
            ("write_pipe", _) if is_reserved => Op::ReservedWritePipe,
            ("write_pipe", _) => Op::WritePipe,
            ("reserve_read_pipe", None) => Op::ReserveReadPipePackets,
            ("reserve_read_pipe", _) => Op::GroupReserveReadPipePackets,
            ("reserve_write_pipe", None) => Op::ReserveWritePipePackets,
            ("reserve_write_pipe", _) => Op::GroupReserveWritePipePackets,
            ("commit_read_pipe", None) => Op::CommitReadPipe,
            ("commit_read_pipe", _) => Op::GroupCommitReadPipe,
            ("commit_write_pipe", None) => Op::CommitWritePipe,
            ("commit_write_pipe", _) => Op::GroupCommitWritePipe,
            ("get_pipe_num_packets", _) => Op::GetNumPipePackets,
            ("get_pipe_max_packets", _) => Op::GetMaxPipePackets,
            ("is_valid_reserve_id", _) => {
                let instruction = Instruction::core(Op::IsValidReserveId).needing(&[Capability::Pipes]);
                let is_valid = self.raw(instruction, Effects::empty(), Type::BOOL, args);
                return self.b.cast(CastOp::ZExt, is_valid, self.result);
            }
            _ => return self.builtin(overload, args),
        };
        let mut operands: Values = scope.map(|scope| self.b.u32(scope as u32)).into_iter().collect();
        for &arg in args {
            let is_pointer = self.b.ty(arg).is_pointer();
            operands.push(if is_pointer {
                self.b.cast(CastOp::SpaceCast, arg, Type::ptr(Space::Generic))
            } else {
                arg
            });
        }
        let instruction = Instruction::core(op).needing(&[Capability::Pipes]).accessing(Type::I8);
        self.raw(instruction, Effects::all(), self.result, &operands)
    }

    fn clock(&mut self, name: &str) -> Value {
        let scope = match name {
            _ if name.ends_with("device") => Scope::Device,
            _ if name.ends_with("work_group") => Scope::Workgroup,
            _ => Scope::Subgroup,
        };
        let scope = self.b.u32(scope as u32);
        let instruction = Instruction::core(Op::ReadClockKHR)
            .needing(&[Capability::ShaderClockKHR])
            .within("SPV_KHR_shader_clock");
        self.raw(instruction, Effects::all(), self.result, &[scope])
    }
}
