//! Describes each kernel's arguments in the terms of NonSemantic.ClspvReflection.

use super::bindings::{Bindings, Length};
use super::data::{ArgumentData, DataLayout, Placement, Property};
use crate::bound::{ArgumentId, Block};
use spiracl_builtins::{Access, ImageKind};
use spiracl_ir::{ArgumentKind as Source, Kernel, KernelArgument, Space};
use spiracl_options::Options;
use spiracl_reflection::{
    self as reflection, Argument, ArgumentInfo, ArgumentKind, ArgumentProperty, Declaration, PropertyKind,
    Span,
};

pub(crate) struct Describer<'a> {
    pub options: &'a Options,
    pub layout: &'a DataLayout,
    pub bindings: &'a Bindings,
    pub is_used: &'a dyn Fn(ArgumentId) -> bool,
}

impl Describer<'_> {
    /// As in clspv's modules, data arguments that share a block come after the others.
    pub fn kernel(&self, index: usize, kernel: &Kernel, may_use_printf: bool) -> reflection::Kernel {
        let data = &self.layout.kernels[index];
        let describe = |(ordinal, argument)| {
            let kind = self.kind(ArgumentId { kernel: index, ordinal }, argument)?;
            let declaration = self.options.output.kernel_argument_info.then(|| declaration(argument));
            let info = Some(ArgumentInfo { name: argument.name.clone(), declaration });
            Some(Argument { ordinal: ordinal as u32, kind, info })
        };
        let mut arguments: Vec<Argument> = kernel.arguments.iter().enumerate().filter_map(describe).collect();
        if self.options.interface.cluster_pod_arguments {
            arguments.sort_by_key(|argument| argument.kind.span().is_some());
        }
        let properties = data.properties.iter().filter_map(|&(property, ordinal)| {
            let kind = match property {
                Property::ChannelOrder => PropertyKind::ChannelOrder(None),
                Property::ChannelDataType => PropertyKind::ChannelDataType(None),
                Property::SamplerMask => PropertyKind::SamplerMask,
            };
            let offset = self.layout.property_offset(index, property, ordinal)?;
            Some(ArgumentProperty { ordinal: ordinal as u32, kind, span: Span { offset, size: 4 } })
        });
        reflection::Kernel {
            function: 0,
            name: kernel.name.clone(),
            argument_count: kernel.arguments.len() as u32,
            may_use_printf,
            attributes: kernel.attributes.clone(),
            required_workgroup_size: kernel.required_group_size,
            arguments,
            properties: properties.collect(),
        }
    }

    fn kind(&self, id: ArgumentId, argument: &KernelArgument) -> Option<ArgumentKind> {
        if let Some(data) = self.layout.kernels[id.kernel].arguments[id.ordinal] {
            return self.data_kind(id.kernel, data, matches!(argument.kind, Source::Pointer(..)));
        }
        if let Some(&Length { spec_id, element_size, .. }) = self.bindings.lengths.get(&id) {
            return Some(ArgumentKind::Workgroup { spec_id, element_size });
        }
        let kind = match argument.kind {
            Source::Pointer(Space::Constant, _)
                if self.options.interface.constant_arguments_in_uniform_buffers =>
            {
                ArgumentKind::UniformBuffer
            }
            Source::Sampler => ArgumentKind::Sampler,
            Source::Image(image) => match (image.access, image.kind) {
                (Access::ReadOnly, ImageKind::D1Buffer) => ArgumentKind::UniformTexelBuffer,
                (Access::ReadOnly, _) => ArgumentKind::SampledImage,
                (_, ImageKind::D1Buffer) => ArgumentKind::StorageTexelBuffer,
                _ => ArgumentKind::StorageImage,
            },
            _ => ArgumentKind::StorageBuffer,
        };
        self.bindings.arguments.get(&id).copied().map(kind)
    }

    fn data_kind(
        &self,
        kernel: usize,
        ArgumentData { block, span }: ArgumentData,
        is_pointer: bool,
    ) -> Option<ArgumentKind> {
        let data = &self.layout.kernels[kernel];
        let first = ArgumentId { kernel, ordinal: data.arguments.iter().position(Option::is_some)? };
        Some(match block {
            Block::Push(_) if data.placement == Placement::OwnPush && !(self.is_used)(first) => return None,
            Block::Push(_) if is_pointer => ArgumentKind::PointerPushConstant(span),
            Block::Push(_) => ArgumentKind::PodPushConstant(span),
            Block::Uniform(id) if is_pointer => {
                ArgumentKind::PointerUniform(*self.bindings.arguments.get(&id)?, span)
            }
            Block::Uniform(id) => ArgumentKind::PodUniform(*self.bindings.arguments.get(&id)?, span),
            Block::Storage(id) => ArgumentKind::PodStorageBuffer(*self.bindings.arguments.get(&id)?, span),
        })
    }
}

/// What `clGetKernelArgInfo` says of an argument.
pub fn declaration(argument: &KernelArgument) -> Declaration {
    let flag = |is_set, bit| if is_set { bit } else { 0 };
    let is_constant = matches!(argument.kind, Source::Pointer(Space::Constant, _));
    Declaration {
        type_name: argument.type_name.clone(),
        address_qualifier: match argument.kind {
            Source::Pointer(Space::Local, _) => Declaration::ADDRESS_LOCAL,
            Source::Pointer(Space::Constant, _) => Declaration::ADDRESS_CONSTANT,
            Source::Pointer(..) | Source::Image(_) => Declaration::ADDRESS_GLOBAL,
            _ => Declaration::ADDRESS_PRIVATE,
        },
        access_qualifier: match argument.kind {
            Source::Image(image) => match image.access {
                Access::ReadOnly => Declaration::ACCESS_READ_ONLY,
                Access::WriteOnly => Declaration::ACCESS_WRITE_ONLY,
                Access::ReadWrite => Declaration::ACCESS_READ_WRITE,
            },
            _ => Declaration::ACCESS_NONE,
        },
        type_qualifier: flag(argument.is_const || is_constant, Declaration::TYPE_CONST)
            | flag(argument.is_restrict, Declaration::TYPE_RESTRICT)
            | flag(argument.is_volatile, Declaration::TYPE_VOLATILE),
    }
}
