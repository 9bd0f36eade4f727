//! What a kernel's reflection asks for, worked out once as a plan that each launch follows.

use crate::{DeviceInfo, Error, Result};
use ash::vk::DescriptorType;
use spiracl_reflection::{
    ArgumentKind, Binding, BufferPlace, Kernel, PropertyKind, Reflection, SamplerMask, Span,
};

/// What fills a descriptor, or has its address passed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    Argument(u32),
    /// An index into [`Plan::blocks`].
    Block(usize),
    Printf,
    /// An index into the module's constant data.
    Constants(usize),
    Variables,
    Sampler(SamplerMask),
}

#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub at: Binding,
    pub ty: DescriptorType,
    pub source: Source,
}

#[derive(Clone, Copy)]
pub(super) enum Datum {
    Value(u32),
    Address(Source),
    /// Whichever the argument is: reflection has no kind for a pointer in a storage buffer.
    ValueOrAddress(u32),
    ChannelOrder(u32),
    ChannelType(u32),
    SamplerMask(u32),
}

/// Bytes that a launch assembles: the push constants, or a buffer of plain data.
#[derive(Default)]
pub(super) struct Block {
    pub size: u32,
    pub fields: Vec<(Span, Datum)>,
}

#[derive(Default)]
pub(super) struct Plan {
    /// By set number.
    pub sets: Vec<Vec<Slot>>,
    pub push: Block,
    pub blocks: Vec<Block>,
    /// The size of the buffer for `printf`, if the kernel prints.
    pub printf_size: Option<u32>,
}

impl Source {
    /// Whether it is the same in every launch.
    pub fn is_fixed(self) -> bool {
        matches!(self, Self::Constants(_) | Self::Variables | Self::Sampler(_))
    }
}

impl Block {
    fn cover(&mut self, span: Span) {
        self.size = self.size.max(span.offset.saturating_add(span.size).saturating_add(3) & !3);
    }
}

impl Plan {
    pub fn new(reflection: &Reflection, kernel: &Kernel, info: &DeviceInfo) -> Result<Self> {
        let mut builder = Builder { plan: Self::default(), info };
        builder.arguments(kernel)?;
        builder.module(reflection, kernel)?;
        let mut plan = builder.plan;
        if plan.push.size > info.features.max_push_constant_size {
            return Err(Error::Unsupported(format!("room for {} bytes of push constants", plan.push.size)));
        }
        // A module may pad a block to the size of a vector.
        plan.push.size = plan.push.size.next_multiple_of(16).min(info.features.max_push_constant_size);
        let limits = &info.limits;
        use DescriptorType as Type;
        for (types, limit, name) in [
            (&[Type::STORAGE_BUFFER][..], limits.storage_buffers, "storage buffers"),
            (&[Type::UNIFORM_BUFFER], limits.uniform_buffers, "uniform buffers"),
            (&[Type::SAMPLED_IMAGE, Type::UNIFORM_TEXEL_BUFFER], limits.sampled_images, "read-only images"),
            (&[Type::STORAGE_IMAGE, Type::STORAGE_TEXEL_BUFFER], limits.storage_images, "writable images"),
            (&[Type::SAMPLER], limits.samplers, "samplers"),
        ] {
            let count = plan.sets.iter().flatten().filter(|slot| types.contains(&slot.ty)).count();
            if count > limit as usize {
                return Err(Error::Unsupported(format!("room for {count} {name} in one kernel")));
            }
        }
        let resources = plan.sets.iter().flatten().filter(|slot| slot.ty != Type::SAMPLER).count();
        if resources > limits.resources as usize {
            return Err(Error::Unsupported(format!("room for {resources} buffers and images in one kernel")));
        }
        Ok(plan)
    }
}

struct Builder<'a> {
    plan: Plan,
    info: &'a DeviceInfo,
}

impl Builder<'_> {
    fn arguments(&mut self, kernel: &Kernel) -> Result<()> {
        use {ArgumentKind as Kind, DescriptorType as Type};
        for argument in &kernel.arguments {
            let source = Source::Argument(argument.ordinal);
            let value = Datum::Value(argument.ordinal);
            match argument.kind {
                Kind::StorageBuffer(at) => self.slot(at, Type::STORAGE_BUFFER, source),
                Kind::UniformBuffer(at) => self.slot(at, Type::UNIFORM_BUFFER, source),
                Kind::SampledImage(at) => self.slot(at, Type::SAMPLED_IMAGE, source),
                Kind::StorageImage(at) => self.slot(at, Type::STORAGE_IMAGE, source),
                Kind::UniformTexelBuffer(at) => self.slot(at, Type::UNIFORM_TEXEL_BUFFER, source),
                Kind::StorageTexelBuffer(at) => self.slot(at, Type::STORAGE_TEXEL_BUFFER, source),
                Kind::Sampler(at) => self.slot(at, Type::SAMPLER, source),
                Kind::PodStorageBuffer(at, span)
                    if matches!(span.size, 8 | 16) && self.info.device_addresses =>
                {
                    self.field(
                        Some((at, Type::STORAGE_BUFFER)),
                        span,
                        Datum::ValueOrAddress(argument.ordinal),
                    )
                }
                Kind::PodStorageBuffer(at, span) => self.field(Some((at, Type::STORAGE_BUFFER)), span, value),
                Kind::PodUniform(at, span) => self.field(Some((at, Type::UNIFORM_BUFFER)), span, value),
                Kind::PodPushConstant(span) => self.field(None, span, value),
                Kind::PointerPushConstant(span) => self.field(None, span, Datum::Address(source)),
                Kind::PointerUniform(at, span) => {
                    self.field(Some((at, Type::UNIFORM_BUFFER)), span, Datum::Address(source))
                }
                Kind::Workgroup { .. } => Ok(()),
            }?;
        }
        for property in &kernel.properties {
            let (uniform, datum) = match property.kind {
                PropertyKind::ChannelOrder(uniform) => (uniform, Datum::ChannelOrder(property.ordinal)),
                PropertyKind::ChannelDataType(uniform) => (uniform, Datum::ChannelType(property.ordinal)),
                PropertyKind::SamplerMask => (None, Datum::SamplerMask(property.ordinal)),
            };
            self.field(uniform.map(|at| (at, Type::UNIFORM_BUFFER)), property.span, datum)?;
        }
        Ok(())
    }

    fn module(&mut self, reflection: &Reflection, kernel: &Kernel) -> Result<()> {
        for constant in &reflection.push_constants {
            self.plan.push.cover(constant.span);
        }
        // Kernels may share one block, which the range must cover even where this one uses nothing.
        for argument in reflection.kernels.iter().flat_map(|kernel| &kernel.arguments) {
            if let ArgumentKind::PodPushConstant(span) | ArgumentKind::PointerPushConstant(span) =
                argument.kind
            {
                self.plan.push.cover(span);
            }
        }
        for sampler in &reflection.literal_samplers {
            self.slot(sampler.binding, DescriptorType::SAMPLER, Source::Sampler(sampler.mask))?;
        }
        for (index, constants) in reflection.constant_data.iter().enumerate() {
            self.buffer(constants.place, Source::Constants(index))?;
        }
        if let Some(variables) = &reflection.program_variables {
            self.buffer(variables.place, Source::Variables)?;
        }
        match reflection.printf_buffer {
            Some(printf) if kernel.may_use_printf => {
                self.plan.printf_size = Some(printf.size.max(4));
                self.buffer(printf.place, Source::Printf)?;
            }
            Some(spiracl_reflection::PrintfBuffer {
                place: BufferPlace::PointerPushConstant(span), ..
            }) => {
                self.plan.push.cover(span);
            }
            _ => {}
        }
        Ok(())
    }

    fn buffer(&mut self, place: BufferPlace, source: Source) -> Result<()> {
        match place {
            BufferPlace::StorageBuffer(at) => self.slot(at, DescriptorType::STORAGE_BUFFER, source),
            BufferPlace::UniformBuffer(at) => self.slot(at, DescriptorType::UNIFORM_BUFFER, source),
            BufferPlace::PointerPushConstant(span) => self.field(None, span, Datum::Address(source)),
        }
    }

    fn source_at(&self, at: Binding) -> Option<Source> {
        let slots = self.plan.sets.get(at.set as usize)?;
        slots.iter().find(|slot| slot.at == at).map(|slot| slot.source)
    }

    fn slot(&mut self, at: Binding, ty: DescriptorType, source: Source) -> Result<()> {
        if at.set >= self.info.limits.descriptor_sets {
            return Err(Error::Unsupported(format!("descriptor set {}", at.set)));
        }
        match self.source_at(at) {
            Some(existing) if existing == source => return Ok(()),
            Some(_) => {
                return Err(Error::InvalidModule(format!(
                    "set {}, binding {} is used twice",
                    at.set, at.binding
                )));
            }
            None => {}
        }
        let sets = &mut self.plan.sets;
        sets.resize_with(sets.len().max(at.set as usize + 1), Vec::new);
        sets[at.set as usize].push(Slot { at, ty, source });
        Ok(())
    }

    /// Places a datum in the buffer at `buffer`, or else in the push constants.
    fn field(&mut self, buffer: Option<(Binding, DescriptorType)>, span: Span, datum: Datum) -> Result<()> {
        let block = match buffer {
            None => &mut self.plan.push,
            Some((at, ty)) => {
                let index = match self.source_at(at) {
                    Some(Source::Block(index)) => index,
                    _ => {
                        self.slot(at, ty, Source::Block(self.plan.blocks.len()))?;
                        self.plan.blocks.push(Block::default());
                        self.plan.blocks.len() - 1
                    }
                };
                &mut self.plan.blocks[index]
            }
        };
        block.cover(span);
        block.fields.push((span, datum));
        Ok(())
    }
}
