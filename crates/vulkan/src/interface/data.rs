//! Lays out plain data: the push constants that all kernels share, then each kernel's arguments.
//!
//! The choices and offsets are clspv's. They follow from the source, not from what optimisation leaves.

use crate::bound::{ArgumentId, Block};
use crate::launch::{Assumptions, BufferFact, Launch};
use spiracl_ir::{
    ArgumentKind, GlobalKind, Input, Kernel, KernelArgument, Module, Op, SourceType, Space, Type,
};
use spiracl_options::{NarrowStorage, Options, PodArguments};
use spiracl_reflection::{PushConstant, PushConstantKind as Pushed, Span};
use spiracl_source::Diagnostic;

/// A block is a struct of words, and SPIR-V allows a struct 16,383 members.
const MAX_ARGUMENT_BYTES: u64 = 60 << 10;

/// A fact about an image or sampler argument that the host pushes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Property {
    ChannelOrder,
    ChannelDataType,
    SamplerMask,
}

#[derive(Default)]
pub(crate) struct DataLayout {
    pub range: Vec<PushConstant>,
    /// With device addresses: where those of the module's own buffers are pushed.
    pub constants_address: Option<Span>,
    pub printf_address: Option<Span>,
    pub variables_address: Option<Span>,
    /// The host sets the work-group size, as specialisation constants 0 to 2.
    pub specialises_group_size: bool,
    pub kernels: Vec<KernelData>,
    /// Where the shared push constants end.
    shared_size: u32,
    properties_offset: u32,
}

pub(crate) struct KernelData {
    /// For each parameter that is passed as data.
    pub arguments: Vec<Option<ArgumentData>>,
    pub properties: Vec<(Property, usize)>,
    pub placement: Placement,
    /// Some argument holds a vector of 8 or 16 lanes.
    pub has_wide_vector: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct ArgumentData {
    pub block: Block,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Placement {
    /// clspv counts this block when it numbers bindings, though it has none.
    OwnPush,
    SharedPush,
    Uniform,
    Storage,
}

impl DataLayout {
    pub fn choose(module: &Module, options: &Options, launch: &Launch) -> Result<DataLayout, Diagnostic> {
        let has_free_size = module.kernels.iter().any(|kernel| kernel.required_group_size.is_none());
        let specialises_group_size = has_free_size || options.non_uniform_work_groups();
        let mut layout = DataLayout { specialises_group_size, ..DataLayout::default() };
        layout.place_shared(module, options);
        layout.properties_offset = layout.shared_size;
        for index in 0..module.kernels.len() {
            let data = layout.place_arguments(module, options, index, launch)?;
            layout.kernels.push(data);
        }
        Ok(layout)
    }

    pub fn range_span(&self, kind: Pushed) -> Option<Span> {
        self.range.iter().find(|constant| constant.kind == kind).map(|constant| constant.span)
    }

    /// An entry point may use one block of push constants, and functions that kernels share read the shared ones.
    pub fn push_block(&self, kernel: usize) -> Block {
        Block::Push((self.shared_size == 0).then_some(kernel))
    }

    pub fn property_offset(&self, kernel: usize, property: Property, ordinal: usize) -> Option<u32> {
        let index = self.kernels[kernel].properties.iter().position(|&entry| entry == (property, ordinal))?;
        Some(self.properties_offset + 4 * index as u32)
    }

    fn place_shared(&mut self, module: &Module, options: &Options) {
        let mut end = 0;
        let mut take = |size, stride| {
            end += stride;
            Span { offset: end - stride, size }
        };
        let wanted = wanted_facts(module);
        let (regions, interface) = (options.non_uniform_work_groups(), &options.interface);
        for kind in Pushed::ALL.into_iter().filter(|&kind| wanted[kind as usize]) {
            let is_pushed = match kind {
                Pushed::GlobalOffset => {
                    interface.global_offset && regions || interface.global_offset_push_constant
                }
                _ => regions,
            };
            if is_pushed {
                self.range.push(PushConstant { kind, span: take(12, 16) });
            }
        }
        if options.device_addresses() {
            let has = |space, kind| {
                module.globals.iter().any(|global| global.space == space && global.kind == kind)
            };
            let has_constants =
                interface.module_constants_in_storage_buffer && has(Space::Constant, GlobalKind::Defined);
            self.constants_address = has_constants.then(|| take(8, 8));
            self.printf_address = has(Space::Global, GlobalKind::PrintfBuffer).then(|| take(8, 8));
            self.variables_address = has(Space::Global, GlobalKind::Defined).then(|| take(8, 8));
        }
        self.shared_size = end;
    }

    fn place_arguments(
        &mut self,
        module: &Module,
        options: &Options,
        index: usize,
        launch: &Launch,
    ) -> Result<KernelData, Diagnostic> {
        let kernel = &module.kernels[index];
        let loc = module[kernel.function].loc;
        let properties = crate::image::properties(&module[kernel.function], options);
        let types = data_types(kernel, options, launch);
        let fields = Fields { types: &types, pointer_bits: module.pointer_bits };
        if types.iter().flatten().map(|ty| u64::from(ty.size(module.pointer_bits))).sum::<u64>()
            > MAX_ARGUMENT_BYTES
        {
            let message =
                format!("the arguments of '{}' take more than {MAX_ARGUMENT_BYTES} bytes", kernel.name);
            return Err(Diagnostic::error(loc, message).with_help("pass the large ones through a pointer"));
        }
        let (size, align) = fields.extent();
        let start = self.shared_size.next_multiple_of(align);
        let pushed_end = start + size.next_multiple_of(4);
        let limit = options.device.max_push_constant_size;
        let fits = pushed_end + 4 * properties.len() as u32 <= limit;
        let is_plain = self.shared_size == 0
            && properties.is_empty()
            && !fields.any(&|ty, _| matches!(ty, SourceType::Array { .. }))
            && fields.are_storable(options, |storage| storage.push_constant);
        let placement = match options.interface.pod_arguments {
            PodArguments::UniformBuffer => Placement::Uniform,
            PodArguments::PushConstants if !fits => {
                let message =
                    format!("the arguments of '{}' need {pushed_end} bytes of push constants", kernel.name);
                return Err(
                    Diagnostic::error(loc, message).with_help(format!("-max-pushconstant-size is {limit}"))
                );
            }
            PodArguments::PushConstants => Placement::OwnPush,
            _ if options.interface.cluster_pod_arguments && fits => {
                if is_plain {
                    Placement::OwnPush
                } else {
                    Placement::SharedPush
                }
            }
            _ if size <= options.device.max_uniform_buffer_size && fields.suit_uniform_buffer(options) => {
                Placement::Uniform
            }
            _ => Placement::Storage,
        };
        let is_pushed = matches!(placement, Placement::OwnPush | Placement::SharedPush);
        if placement == Placement::SharedPush || is_pushed && !properties.is_empty() {
            self.properties_offset = self.properties_offset.max(pushed_end);
        }

        let pads_records = placement == Placement::Uniform && !options.device.std430_uniform_layout;
        let first = types.iter().position(Option::is_some).unwrap_or(0);
        let spans = fields.spans(if is_pushed { start } else { 0 }, pads_records);
        let arguments = spans.enumerate().map(|(ordinal, span)| {
            let (ordinal, span) = match options.interface.cluster_pod_arguments || is_pushed {
                true => (first, span?),
                false => (ordinal, Span { offset: 0, ..span? }),
            };
            let block = match placement {
                Placement::Uniform => Block::Uniform(ArgumentId { kernel: index, ordinal }),
                Placement::Storage => Block::Storage(ArgumentId { kernel: index, ordinal }),
                _ => self.push_block(index),
            };
            Some(ArgumentData { block, span })
        });
        let has_wide_vector = fields.any(&|ty, _| matches!(ty, SourceType::Plain { ty, .. } if ty.lanes > 4));
        Ok(KernelData { arguments: arguments.collect(), properties, placement, has_wide_vector })
    }
}

/// For each kind of push constant, whether a work-item function that needs it is called.
fn wanted_facts(module: &Module) -> [bool; Pushed::ALL.len()] {
    const GLOBAL_ID: &[Pushed] = &[Pushed::GlobalOffset, Pushed::RegionOffset];
    let by_name = module.named_builtins.iter().map(|&name| match name {
        "get_global_id" => GLOBAL_ID,
        "get_global_linear_id" => &[Pushed::GlobalOffset, Pushed::RegionOffset, Pushed::GlobalSize],
        "get_global_offset" => &[Pushed::GlobalOffset],
        "get_enqueued_local_size" | "get_enqueued_num_sub_groups" => &[Pushed::EnqueuedLocalSize],
        "get_global_size" => &[Pushed::GlobalSize],
        "get_num_groups" => &[Pushed::NumWorkgroups],
        "get_group_id" => &[Pushed::RegionGroupOffset],
        _ => &[],
    });
    let by_use = module.functions.iter().flat_map(|function| function.insts()).map(|inst| match inst.op {
        Op::Input(Input::GlobalId(_)) => GLOBAL_ID,
        Op::Input(Input::GlobalOffset(_)) => &[Pushed::GlobalOffset],
        Op::Input(Input::EnqueuedLocalSize(_)) => &[Pushed::EnqueuedLocalSize],
        Op::Input(Input::GlobalSize(_)) => &[Pushed::GlobalSize],
        Op::Input(Input::NumGroups(_)) => &[Pushed::NumWorkgroups],
        Op::Input(Input::GroupId(_)) => &[Pushed::RegionGroupOffset],
        _ => &[],
    });
    let mut wanted = [false; Pushed::ALL.len()];
    for &kind in by_name.chain(by_use).flatten() {
        wanted[kind as usize] = true;
    }
    wanted
}

/// For each parameter that is passed as data, its type. Where loads are kept within a buffer, its address
/// is followed by the offset of its last byte.
fn data_types(kernel: &Kernel, options: &Options, launch: &Launch) -> Vec<Option<SourceType>> {
    let data_type = |(ordinal, argument): (usize, &KernelArgument)| match &argument.kind {
        ArgumentKind::Data(ty) => Some(ty.clone()),
        _ if launch.buffers.contains(&(ordinal as u32, BufferFact::Bound)) => None,
        ArgumentKind::Pointer(Space::Global | Space::Constant, _) if options.device_addresses() => {
            let is_bounded = options.device.unguarded_uniform_loads
                && Assumptions::holds(launch.assumptions.compact, ordinal);
            Some(SourceType::Plain { ty: Type::I64.with_lanes(1 + u8::from(is_bounded)), signed: false })
        }
        _ => None,
    };
    kernel.arguments.iter().enumerate().map(data_type).collect()
}

/// A kernel's data arguments, as the members of one struct.
struct Fields<'a> {
    types: &'a [Option<SourceType>],
    pointer_bits: u32,
}

impl Fields<'_> {
    /// An `aligned` attribute changes a record's size, but not where clspv puts it.
    fn align(&self, ty: &SourceType) -> u32 {
        match ty {
            SourceType::Plain { .. } => ty.align(self.pointer_bits),
            SourceType::Array { element, .. } => self.align(element),
            SourceType::Record { align, fields, .. } => {
                fields.iter().map(|field| self.align(&field.ty)).max().unwrap_or(1).min(*align)
            }
        }
    }

    /// The size and alignment of the whole.
    fn extent(&self) -> (u32, u32) {
        let (end, align) = self.types.iter().flatten().fold((0u32, 1), |(end, align), ty| {
            (end.next_multiple_of(self.align(ty)) + ty.size(self.pointer_bits), self.align(ty).max(align))
        });
        (end.next_multiple_of(align), align)
    }

    /// A three-lane vector takes the room of four, and is reflected without its padding.
    fn spans(&self, mut end: u32, pads_records: bool) -> impl Iterator<Item = Option<Span>> {
        self.types.iter().map(move |ty| {
            let ty = ty.as_ref()?;
            let (size, least_align) = match ty {
                SourceType::Plain { ty, .. } => (ty.size(self.pointer_bits), 1),
                _ => (ty.size(self.pointer_bits), if pads_records { 16 } else { 1 }),
            };
            let offset = end.next_multiple_of(self.align(ty).max(least_align));
            end = offset + ty.size(self.pointer_bits);
            Some(Span { offset, size })
        })
    }

    /// Whether `test` holds for any type within an argument, given its offset in its parent.
    fn any(&self, test: &dyn Fn(&SourceType, u32) -> bool) -> bool {
        fn within(ty: &SourceType, offset: u32, test: &dyn Fn(&SourceType, u32) -> bool) -> bool {
            test(ty, offset)
                || match ty {
                    SourceType::Plain { .. } => false,
                    SourceType::Array { element, .. } => within(element, 0, test),
                    SourceType::Record { fields, .. } => {
                        fields.iter().any(|field| within(&field.ty, field.offset, test))
                    }
                }
        }
        self.types.iter().flatten().any(|ty| within(ty, 0, test))
    }

    fn are_storable(&self, options: &Options, allows: fn(NarrowStorage) -> bool) -> bool {
        !self.any(&|ty, _| match ty {
            SourceType::Plain { ty, .. } if ty.lane_bits() == 8 => !allows(options.device.storage_8bit),
            SourceType::Plain { ty, .. } if ty.lane_bits() == 16 => !allows(options.device.storage_16bit),
            _ => false,
        })
    }

    fn suit_uniform_buffer(&self, options: &Options) -> bool {
        let needs_16 = !options.device.std430_uniform_layout && !options.device.relaxed_uniform_layout;
        let breaks_layout = |ty: &SourceType, offset: u32| match ty {
            SourceType::Plain { ty, .. } => !offset.is_multiple_of(ty.element().size(self.pointer_bits)),
            SourceType::Array { element, .. } => {
                needs_16 && !(offset | element.size(self.pointer_bits)).is_multiple_of(16)
            }
            SourceType::Record { .. } => needs_16 && !offset.is_multiple_of(16),
        };
        self.are_storable(options, |storage| storage.uniform_buffer) && !self.any(&breaks_layout)
    }
}
