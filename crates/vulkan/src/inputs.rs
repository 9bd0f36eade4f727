//! Computes OpenCL's work-item facts from Vulkan's built-in variables and what the host adds.
//!
//! With non-uniform work-groups a host splits a range into regions, one dispatch each, and pushes
//! where the region lies. Without them a dispatch is the whole range.

use crate::bound::{Block, Bound, BoundTable, Spec};
use crate::interface::DataLayout;
use spiracl_ir::{
    Access, ArgumentKind, BinaryOp, Builder, Effects, Global, GlobalId, GlobalKind, Input, Inst, Linkage,
    Module, Op, Space, Type, Value,
};
use spiracl_options::Options;
use spiracl_reflection::PushConstantKind as Pushed;
use spiracl_source::Loc;
use spirv::BuiltIn;

pub(crate) struct Inputs<'a> {
    options: &'a Options,
    layout: &'a DataLayout,
    /// For each kernel, where it is fixed.
    sizes: Vec<Option<[u32; 3]>>,
    /// Where kernels with different fixed sizes leave theirs for the functions that they share.
    size_variable: Option<GlobalId>,
}

impl<'a> Inputs<'a> {
    pub fn new(module: &mut Module, options: &'a Options, layout: &'a DataLayout) -> Inputs<'a> {
        let fixed = |kernel: &spiracl_ir::Kernel| {
            kernel.required_group_size.filter(|_| !options.non_uniform_work_groups())
        };
        let sizes: Vec<_> = module.kernels.iter().map(fixed).collect();
        let callees =
            module.functions.iter().flat_map(|function| function.insts()).filter_map(|inst| match inst.op {
                Op::Call(callee) => Some(&module[callee]),
                _ => None,
            });
        let mut called = callees.flat_map(|function| function.insts());
        let is_needed = !layout.specialises_group_size
            && sizes.iter().any(|size| *size != sizes[0])
            && called.any(|inst| matches!(inst.op, Op::Input(_)));
        let size_variable = is_needed.then(|| {
            module.add_global(Global {
                name: "local_size".into(),
                space: Space::Private,
                size: 12,
                align: 4,
                kind: GlobalKind::Defined,
                linkage: Linkage::Internal,
                bytes: Vec::new(),
                relocations: Vec::new(),
                loc: Loc::NONE,
            })
        });
        Inputs { options, layout, sizes, size_variable }
    }

    pub fn start_kernel(&self, b: &mut Builder, kernel: usize) {
        let (Some(variable), Some(sizes)) = (self.size_variable, self.sizes[kernel]) else { return };
        for (axis, size) in (0..).zip(sizes) {
            let (pointer, size) = (size_slot(b, variable, axis), b.u32(size));
            b.store(pointer, size, Access::aligned(4));
        }
    }

    /// `kernel` is known in an entry function.
    pub fn read(
        &self,
        b: &mut Builder,
        table: &mut BoundTable,
        input: Input,
        kernel: Option<usize>,
    ) -> Value {
        let mut pushed = |b: &mut Builder, kind, axis: u8| {
            let span = self.layout.range_span(kind)?;
            Some(table.read(b, Bound::Word(Block::Push(None), span.offset + 4 * u32::from(axis))))
        };
        let from_host = match input {
            Input::GlobalId(axis) => pushed(b, Pushed::RegionOffset, axis),
            Input::GroupId(axis) => pushed(b, Pushed::RegionGroupOffset, axis),
            Input::GlobalSize(axis) => pushed(b, Pushed::GlobalSize, axis),
            Input::EnqueuedLocalSize(axis) => pushed(b, Pushed::EnqueuedLocalSize, axis),
            Input::NumGroups(axis) => pushed(b, Pushed::NumWorkgroups, axis),
            Input::GlobalOffset(axis) => pushed(b, Pushed::GlobalOffset, axis),
            _ => None,
        };
        let bound = match (input, from_host) {
            (Input::GlobalId(axis), offset) => {
                let offset = offset.unwrap_or_else(|| self.read(b, table, Input::GlobalOffset(axis), kernel));
                let id = self.dispatched_id(b, table, axis, kernel);
                return b.binary(BinaryOp::Add, id, offset);
            }
            (Input::GroupId(axis), offset) => {
                let id = table.read(b, Bound::BuiltIn(BuiltIn::WorkgroupId, Some(axis)));
                return offset.map_or(id, |offset| b.binary(BinaryOp::Add, id, offset));
            }
            (_, Some(value)) => return value,
            (Input::GlobalSize(axis), _) => {
                let groups = table.read(b, Bound::BuiltIn(BuiltIn::NumWorkgroups, Some(axis)));
                let size = self.local_size(b, table, axis, kernel);
                return b.binary(BinaryOp::Mul, groups, size);
            }
            (Input::LocalSize(axis) | Input::EnqueuedLocalSize(axis), _) => {
                return self.local_size(b, table, axis, kernel);
            }
            (Input::GlobalOffset(_), _) if !self.options.interface.global_offset => return b.u32(0),
            (Input::GlobalOffset(axis), _) => Bound::Spec(Spec::GlobalOffset(axis)),
            (Input::WorkDim, _) if !self.options.interface.work_dim => return b.u32(3),
            (Input::WorkDim, _) => Bound::Spec(Spec::WorkDim),
            (Input::LocalId(axis), _) => return self.local_id(b, table, axis, kernel),
            (Input::NumGroups(axis), _) => Bound::BuiltIn(BuiltIn::NumWorkgroups, Some(axis)),
            (Input::SubgroupMaxSize, _) => Bound::BuiltIn(BuiltIn::SubgroupSize, None),
            (Input::SubgroupId, _) => Bound::BuiltIn(BuiltIn::SubgroupId, None),
            (Input::SubgroupLocalId, _) => Bound::BuiltIn(BuiltIn::SubgroupLocalInvocationId, None),
            (Input::NumSubgroups, _) => Bound::BuiltIn(BuiltIn::NumSubgroups, None),
        };
        table.read(b, bound)
    }

    /// The global id within one dispatch.
    fn dispatched_id(
        &self,
        b: &mut Builder,
        table: &mut BoundTable,
        axis: u8,
        kernel: Option<usize>,
    ) -> Value {
        if !self.options.device.simd_lanes {
            return table.read(b, Bound::BuiltIn(BuiltIn::GlobalInvocationId, Some(axis)));
        }
        let group = table.read(b, Bound::BuiltIn(BuiltIn::WorkgroupId, Some(axis)));
        let (size, within) = (self.local_size(b, table, axis, kernel), self.local_id(b, table, axis, kernel));
        let start = b.binary(BinaryOp::Mul, group, size);
        b.binary(BinaryOp::Add, start, within)
    }

    /// lavapipe divides by a size that it does not know, once for each lane. Here the size is a constant.
    fn local_id(&self, b: &mut Builder, table: &mut BoundTable, axis: u8, kernel: Option<usize>) -> Value {
        if !self.options.device.simd_lanes {
            return table.read(b, Bound::BuiltIn(BuiltIn::LocalInvocationId, Some(axis)));
        }
        let [subgroup, width, lane] =
            [BuiltIn::SubgroupId, BuiltIn::SubgroupSize, BuiltIn::SubgroupLocalInvocationId]
                .map(|built_in| table.read(b, Bound::BuiltIn(built_in, None)));
        let start = b.binary(BinaryOp::Mul, subgroup, width);
        let linear = b.binary(BinaryOp::Add, start, lane);
        let sizes = [0, 1, 2].map(|axis| self.local_size(b, table, axis, kernel));
        let (inner, outer) = sizes.split_at(axis.into());
        let id = inner.iter().fold(linear, |id, &size| b.binary(BinaryOp::UDiv, id, size));
        b.binary(BinaryOp::URem, id, outer[0])
    }

    fn local_size(&self, b: &mut Builder, table: &mut BoundTable, axis: u8, kernel: Option<usize>) -> Value {
        let common =
            || self.sizes[0].filter(|_| !self.layout.specialises_group_size && self.size_variable.is_none());
        match (kernel.map_or_else(common, |kernel| self.sizes[kernel]), self.size_variable) {
            (Some(size), _) => b.u32(size[usize::from(axis)]),
            (None, Some(variable)) => {
                let pointer = size_slot(b, variable, axis);
                b.load(Type::I32, pointer, Access::aligned(4))
            }
            (None, None) => table.read(b, Bound::Spec(Spec::LocalSize(axis))),
        }
    }
}

/// Whether no code asks about its work-group or sub-group, waits for either, or is given local memory.
pub(crate) fn ignores_groups(module: &Module) -> bool {
    use Input::{GlobalId, GlobalOffset, GlobalSize, WorkDim};
    let is_blind = |inst: &Inst| match inst.op {
        Op::Input(input) => matches!(input, GlobalId(_) | GlobalOffset(_) | GlobalSize(_) | WorkDim),
        Op::Raw { effects, .. } => !effects.contains(Effects::CONVERGENT),
        _ => true,
    };
    let mut arguments = module.kernels.iter().flat_map(|kernel| &kernel.arguments);
    module.functions.iter().flat_map(|function| function.insts()).all(is_blind)
        && !arguments.any(|argument| matches!(argument.kind, ArgumentKind::Pointer(Space::Local, _)))
        && module.kernels.iter().all(|kernel| kernel.required_group_size.is_none())
}

fn size_slot(b: &mut Builder, variable: GlobalId, axis: u8) -> Value {
    let start = b.global(variable, Space::Private);
    b.ptr_offset(start, 4 * i64::from(axis))
}
