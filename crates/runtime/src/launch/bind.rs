//! Turns a launch's arguments into descriptors and bytes, checking each against the kernel's plan.

use super::layout::{Block, Datum, Slot, Source};
use crate::memory::Backing;
use crate::{Buffer, Error, Image, Module, Result};
use ash::vk::{self, DescriptorType};
use smallvec::SmallVec;
use spiracl_reflection::SamplerMask;

/// The value of a kernel argument.
#[derive(Clone, Default)]
pub enum Arg {
    /// Allowed only for an argument that the kernel does not use.
    #[default]
    Unset,
    /// Plain data, laid out as on the host.
    Bytes(SmallVec<[u8; 16]>),
    Buffer(Buffer),
    /// A null pointer. A kernel that takes its buffers as descriptors cannot tell, and must not use it.
    Null,
    /// This many bytes of `local` memory.
    Local(u32),
    Image(Image),
    Sampler(SamplerMask),
}

impl Arg {
    pub fn bytes(bytes: &[u8]) -> Self {
        Self::Bytes(SmallVec::from_slice(bytes))
    }

    /// The error for this value where `wanted` belongs.
    pub fn mismatch(&self, ordinal: u32, wanted: &str) -> Error {
        let given = match self {
            Self::Unset => "none was given".into(),
            Self::Bytes(bytes) => format!("it is a value of {} bytes", bytes.len()),
            Self::Buffer(_) => "it is a buffer".into(),
            Self::Null => "it is null".into(),
            Self::Local(_) => "it is local memory".into(),
            Self::Image(_) => "it is an image".into(),
            Self::Sampler(_) => "it is a sampler".into(),
        };
        Error::Argument { ordinal, problem: format!("must be {wanted}, but {given}") }
    }
}

/// Everything that a [`Source`] can name.
pub(super) struct Resources<'a> {
    pub module: &'a Module,
    pub args: &'a [Arg],
    pub blocks: &'a [Buffer],
    pub printf: Option<&'a Buffer>,
    /// Stands in for null pointers in descriptors.
    pub placeholder: Option<&'a Buffer>,
    /// The push constants' fields, which say whose samplers must be normalised.
    pub pushed: &'a [(spiracl_reflection::Span, Datum)],
}

pub(super) fn argument(args: &[Arg], ordinal: u32) -> &Arg {
    static UNSET: Arg = Arg::Unset;
    args.get(ordinal as usize).unwrap_or(&UNSET)
}

impl<'a> Resources<'a> {
    pub fn of_module(module: &'a Module) -> Self {
        Self { module, args: &[], blocks: &[], printf: None, placeholder: None, pushed: &[] }
    }

    /// `None` is a null pointer.
    fn buffer(&self, source: Source) -> Result<Option<&'a Buffer>> {
        Ok(match source {
            Source::Argument(ordinal) => match argument(self.args, ordinal) {
                Arg::Buffer(buffer) => Some(buffer),
                Arg::Null => None,
                other => return Err(other.mismatch(ordinal, "a buffer")),
            },
            Source::Block(index) => self.blocks.get(index),
            Source::Printf => self.printf,
            Source::Constants(index) => self.module.0.constants.get(index),
            Source::Variables => self.module.variables(),
            Source::Sampler(_) => None,
        })
    }

    fn image(&self, ordinal: u32) -> Result<&'a Image> {
        match argument(self.args, ordinal) {
            Arg::Image(image) => Ok(image),
            other => Err(other.mismatch(ordinal, "an image")),
        }
    }

    fn sampler(&self, ordinal: u32) -> Result<SamplerMask> {
        match argument(self.args, ordinal) {
            Arg::Sampler(mask) => Ok(*mask),
            other => Err(other.mismatch(ordinal, "a sampler")),
        }
    }

    /// Writes a block's fields into `bytes`, which has the block's size.
    pub fn assemble(&self, block: &Block, bytes: &mut [u8]) -> Result<()> {
        for &(span, datum) in &block.fields {
            let field = &mut bytes[span.offset as usize..][..span.size as usize];
            let number = match datum {
                Datum::ValueOrAddress(ordinal)
                    if matches!(argument(self.args, ordinal), Arg::Buffer(_) | Arg::Null) =>
                {
                    self.address(Source::Argument(ordinal), field)?
                }
                Datum::Value(ordinal) | Datum::ValueOrAddress(ordinal) => {
                    match argument(self.args, ordinal) {
                        // A host passes three components in the room of four.
                        Arg::Bytes(value)
                            if value.len() == field.len() || value.len() * 3 == field.len() * 4 =>
                        {
                            field.copy_from_slice(&value[..field.len()]);
                        }
                        other => {
                            return Err(other.mismatch(ordinal, &format!("a value of {} bytes", span.size)));
                        }
                    }
                    continue;
                }
                Datum::Address(source) => self.address(source, field)?,
                Datum::ChannelOrder(ordinal) => self.image(ordinal)?.description().format.order as u64,
                Datum::ChannelType(ordinal) => self.image(ordinal)?.description().format.data_type as u64,
                Datum::SamplerMask(ordinal) => self.sampler(ordinal)?.0.into(),
            };
            field.iter_mut().zip(number.to_le_bytes()).for_each(|(target, byte)| *target = byte);
        }
        Ok(())
    }

    /// A module that keeps its loads within a buffer has room in `field` for the offset of the last byte too.
    fn address(&self, source: Source, field: &mut [u8]) -> Result<u64> {
        let buffer = self.buffer(source)?;
        if let (Some(buffer), Some(last)) = (buffer, field.get_mut(8..16)) {
            last.copy_from_slice(&buffer.size().saturating_sub(1).to_le_bytes());
        }
        Ok(buffer.map_or(0, Buffer::address))
    }

    fn descriptor(&self, slot: &Slot) -> Result<Descriptor> {
        let context = &self.module.0.shader.context;
        let sampler = |mask| {
            let sampler = context.sampler(mask, self.module.0.uses.integer_samplers.contains(&slot.at))?;
            Ok(Descriptor::Image(vk::DescriptorImageInfo::default().sampler(sampler)))
        };
        match (slot.ty, slot.source) {
            (DescriptorType::STORAGE_BUFFER, source) => {
                self.buffer_descriptor(source, context.info().limits.storage_buffer_range)
            }
            (DescriptorType::UNIFORM_BUFFER, source) => {
                self.buffer_descriptor(source, context.info().features.max_uniform_buffer_size)
            }
            (_, Source::Sampler(mask)) => sampler(mask),
            (DescriptorType::SAMPLER, Source::Argument(ordinal)) => {
                let scales = self
                    .pushed
                    .iter()
                    .any(|field| matches!(field.1, Datum::SamplerMask(of) if of == ordinal));
                sampler(SamplerMask(self.sampler(ordinal)?.0 | u32::from(scales)))
            }
            (ty, Source::Argument(ordinal)) => self.image_descriptor(ty, ordinal),
            _ => unreachable!("the plan's other sources are buffers"),
        }
    }

    fn buffer_descriptor(&self, source: Source, limit: u32) -> Result<Descriptor> {
        let buffer = self.buffer(source)?.or(self.placeholder);
        buffer.and_then(|buffer| buffer.descriptor(limit)).map(Descriptor::Buffer).ok_or_else(|| match source
        {
            Source::Argument(ordinal) => Error::Argument {
                ordinal,
                problem: format!("is larger than the {limit} bytes that a descriptor can show"),
            },
            _ => Error::Unsupported(format!("descriptors for more than {limit} bytes")),
        })
    }

    fn image_descriptor(&self, ty: DescriptorType, ordinal: u32) -> Result<Descriptor> {
        let image = self.image(ordinal)?;
        let problem = |problem: &str| Err(Error::Argument { ordinal, problem: problem.into() });
        let sampled = matches!(ty, DescriptorType::SAMPLED_IMAGE | DescriptorType::UNIFORM_TEXEL_BUFFER);
        if !(if sampled { image.access().read_only } else { image.access().write_only }) {
            return problem("has a format that the device cannot use in this way");
        }
        let texels =
            matches!(ty, DescriptorType::UNIFORM_TEXEL_BUFFER | DescriptorType::STORAGE_TEXEL_BUFFER);
        match &image.0.backing {
            Backing::Buffer(view, _) if texels => Ok(Descriptor::Texels(**view)),
            Backing::Tiled(tiled) if !texels => {
                let view = tiled.swizzled_view.as_ref().filter(|_| sampled).unwrap_or(&tiled.view);
                let info = vk::DescriptorImageInfo::default().image_view(**view);
                Ok(Descriptor::Image(info.image_layout(vk::ImageLayout::GENERAL)))
            }
            _ => problem("is the wrong kind of image"),
        }
    }
}

enum Descriptor {
    Buffer(vk::DescriptorBufferInfo),
    Image(vk::DescriptorImageInfo),
    Texels(vk::BufferView),
}

/// The contents of one descriptor set.
pub(super) struct Descriptors<'a> {
    slots: &'a [Slot],
    contents: SmallVec<[Descriptor; 16]>,
}

impl<'a> Descriptors<'a> {
    pub fn new(slots: &'a [Slot], resources: &Resources) -> Result<Self> {
        Ok(Self {
            slots,
            contents: slots.iter().map(|slot| resources.descriptor(slot)).collect::<Result<_>>()?,
        })
    }

    pub fn writes(&self, set: vk::DescriptorSet) -> SmallVec<[vk::WriteDescriptorSet<'_>; 16]> {
        use std::slice::from_ref;
        let writes = self.slots.iter().zip(&self.contents).map(|(slot, descriptor)| {
            let write = vk::WriteDescriptorSet::default()
                .dst_set(set)
                .dst_binding(slot.at.binding)
                .descriptor_type(slot.ty);
            match descriptor {
                Descriptor::Buffer(info) => write.buffer_info(from_ref(info)),
                Descriptor::Image(info) => write.image_info(from_ref(info)),
                Descriptor::Texels(view) => write.texel_buffer_view(from_ref(view)),
            }
        });
        writes.collect()
    }

    /// Fills a set that was just allocated with these slots' layout.
    pub fn update(&self, device: &ash::Device, set: vk::DescriptorSet) {
        // SAFETY: each descriptor was checked against its slot, and no command uses the set yet.
        unsafe { device.update_descriptor_sets(&self.writes(set), &[]) };
    }
}
