//! The descriptor map: the comma-separated text that `clspv-reflection` prints.
//!
//! That tool leaves out pointer and texel-buffer arguments. They are listed here, under the kind
//! names that clspv has for them.

use crate::*;
use std::fmt::{Display, Formatter, Result};

impl Reflection {
    /// The module's descriptor map, one entry a line.
    pub fn descriptor_map(&self) -> impl Display {
        DescriptorMap(self)
    }
}

struct DescriptorMap<'a>(&'a Reflection);

impl Display for DescriptorMap<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let reflection = self.0;
        for PushConstant { kind, span: Span { offset, size } } in &reflection.push_constants {
            writeln!(f, "pushconstant,name,{},offset,{offset},size,{size}", push_constant_name(*kind))?;
        }
        for constants in &reflection.constant_data {
            let (binding, kind) = match constants.place {
                BufferPlace::StorageBuffer(binding) => (binding, "buffer"),
                BufferPlace::UniformBuffer(binding) => (binding, "buffer_ubo"),
                BufferPlace::PointerPushConstant(_) => continue,
            };
            writeln!(f, "constant,{},kind,{kind},hexbytes,{}", place(binding), hex::encode(&constants.data))?;
        }
        for LiteralSampler { binding, mask } in &reflection.literal_samplers {
            writeln!(f, "sampler,{},samplerExpr,\"{mask}\",{}", mask.0, place(*binding))?;
        }
        for kernel in &reflection.kernels {
            writeln!(f, "kernel_decl,{}", kernel.name)?;
            kernel.arguments.iter().try_for_each(|argument| write_argument(f, kernel, argument))?;
        }
        let ids = reflection.spec_constants;
        for (name, ids) in [("workgroup_size", ids.workgroup_size), ("global_offset", ids.global_offset)] {
            for (axis, id) in ['x', 'y', 'z'].iter().zip(ids.iter().flatten()) {
                writeln!(f, "spec_constant,{name}_{axis},spec_id,{id}")?;
            }
        }
        ids.work_dim.map_or(Ok(()), |id| writeln!(f, "spec_constant,work_dim,spec_id,{id}"))
    }
}

fn place(Binding { set, binding }: Binding) -> String {
    format!("descriptorSet,{set},binding,{binding}")
}

fn write_argument(f: &mut Formatter<'_>, kernel: &Kernel, argument: &Argument) -> Result {
    let name = argument.info.as_ref().map_or("", |info| &info.name);
    let kind = argument.kind;
    write!(f, "kernel,{},arg,{name},argOrdinal,{}", kernel.name, argument.ordinal)?;
    if let ArgumentKind::Workgroup { spec_id, element_size } = kind {
        let kind = kind_name(kind);
        return writeln!(f, ",argKind,{kind},arrayElemSize,{element_size},arrayNumElemSpecId,{spec_id}");
    }
    if let Some(binding) = kind.binding() {
        write!(f, ",{}", place(binding))?;
    }
    write!(f, ",offset,{},argKind,{}", kind.span().map_or(0, |span| span.offset), kind_name(kind))?;
    if let Some(span) = kind.span() {
        write!(f, ",argSize,{}", span.size)?;
    }
    writeln!(f)
}

fn kind_name(kind: ArgumentKind) -> &'static str {
    match kind {
        ArgumentKind::StorageBuffer(_) => "buffer",
        ArgumentKind::UniformBuffer(_) => "buffer_ubo",
        ArgumentKind::PodStorageBuffer(..) => "pod",
        ArgumentKind::PodUniform(..) => "pod_ubo",
        ArgumentKind::PodPushConstant(_) => "pod_pushconstant",
        ArgumentKind::PointerPushConstant(_) => "pointer_pushconstant",
        ArgumentKind::PointerUniform(..) => "pointer_ubo",
        ArgumentKind::SampledImage(_) => "ro_image",
        ArgumentKind::StorageImage(_) => "wo_image",
        ArgumentKind::UniformTexelBuffer(_) => "uniform_texel_buffer",
        ArgumentKind::StorageTexelBuffer(_) => "storage_texel_buffer",
        ArgumentKind::Sampler(_) => "sampler",
        ArgumentKind::Workgroup { .. } => "local",
    }
}

fn push_constant_name(kind: PushConstantKind) -> &'static str {
    match kind {
        PushConstantKind::GlobalOffset => "global_offset",
        PushConstantKind::EnqueuedLocalSize => "enqueued_local_size",
        PushConstantKind::GlobalSize => "global_size",
        PushConstantKind::RegionOffset => "region_offset",
        PushConstantKind::NumWorkgroups => "num_workgroups",
        PushConstantKind::RegionGroupOffset => "region_group_offset",
    }
}
