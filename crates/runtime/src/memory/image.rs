//! Images of every kind that OpenCL has. Each stays in Vulkan's general layout for life.

use super::Memory;
use crate::setup::Owned;
use crate::stream::{Resource, Stream, Usage};
use crate::{Access, Buffer, Device, Error, ImageFormat, Limits, Result};
use ash::vk;
use gpu_allocator::MemoryLocation;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageKind {
    /// `image1d_t`
    Line,
    /// `image1d_array_t`
    LineArray,
    /// `image1d_buffer_t`
    Buffer,
    /// `image2d_t`
    Plane,
    /// `image2d_array_t`
    PlaneArray,
    /// `image3d_t`
    Volume,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageDescription {
    pub kind: ImageKind,
    pub format: ImageFormat,
    /// In pixels. As in OpenCL, layers count along the first axis that the kind leaves free.
    pub size: [u32; 3],
}

/// Pixels that kernels can use. Clones share them.
#[derive(Clone)]
pub struct Image(pub(crate) Arc<Pixels>);

pub(crate) struct Pixels {
    description: ImageDescription,
    access: Access,
    pub backing: Backing,
    usage: Usage,
}

pub(crate) enum Backing {
    Tiled(Tiled),
    Buffer(Owned<vk::BufferView>, Buffer),
}

pub(crate) struct Tiled {
    /// For sampled use, where that differs from `view`.
    pub swizzled_view: Option<Owned<vk::ImageView>>,
    pub view: Owned<vk::ImageView>,
    pub raw: Owned<vk::Image>,
    _memory: Memory,
}

impl Resource for Pixels {
    fn usage(&self) -> &Usage {
        &self.usage
    }
}

impl ImageKind {
    /// The largest size that the device allows.
    pub fn max_size(self, limits: &Limits) -> [u32; 3] {
        match self {
            Self::Line => [limits.image_1d_size, 1, 1],
            Self::LineArray => [limits.image_1d_size, limits.image_layers, 1],
            Self::Buffer => [limits.texel_buffer_size, 1, 1],
            Self::Plane => [limits.image_2d_size, limits.image_2d_size, 1],
            Self::PlaneArray => [limits.image_2d_size, limits.image_2d_size, limits.image_layers],
            Self::Volume => [limits.image_3d_size; 3],
        }
    }

    /// Separates the layer from the other coordinates, leaving `rest` in its place.
    pub(super) fn split_layer(self, [x, y, z]: [u32; 3], rest: u32) -> ([u32; 3], u32) {
        match self {
            Self::LineArray => ([x, rest, rest], y),
            Self::PlaneArray => ([x, y, rest], z),
            _ => ([x, y, z], rest),
        }
    }

    pub(super) fn vulkan(self) -> (vk::ImageType, vk::ImageViewType) {
        match self {
            Self::Line | Self::Buffer => (vk::ImageType::TYPE_1D, vk::ImageViewType::TYPE_1D),
            Self::LineArray => (vk::ImageType::TYPE_1D, vk::ImageViewType::TYPE_1D_ARRAY),
            Self::Plane => (vk::ImageType::TYPE_2D, vk::ImageViewType::TYPE_2D),
            Self::PlaneArray => (vk::ImageType::TYPE_2D, vk::ImageViewType::TYPE_2D_ARRAY),
            Self::Volume => (vk::ImageType::TYPE_3D, vk::ImageViewType::TYPE_3D),
        }
    }
}

impl ImageDescription {
    /// The whole image as an extent: bytes in a row, rows and slices.
    pub fn extent(&self) -> [u64; 3] {
        let [width, height, depth] = self.size.map(u64::from);
        [width * self.format.pixel_size(), height, depth]
    }
}

const WHOLE_IMAGE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: vk::REMAINING_ARRAY_LAYERS,
};

impl Device {
    /// An image whose contents are undefined.
    pub fn image(&self, description: ImageDescription) -> Result<Image> {
        let (format, access) = self.check_image(description)?;
        if description.kind == ImageKind::Buffer {
            return self.buffer_image(
                &self.buffer(description.extent()[0])?,
                description.format,
                description.size[0],
            );
        }
        let tiled = self.allocating(|| self.tiled(description, format, access))?;
        let barrier = vk::ImageMemoryBarrier::default()
            .image(*tiled.raw)
            .subresource_range(WHOLE_IMAGE)
            .new_layout(vk::ImageLayout::GENERAL)
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED);
        let image =
            Arc::new(Pixels { description, access, backing: Backing::Tiled(tiled), usage: Usage::default() });
        let mut stream = self.stream();
        stream.keep(&image);
        let all = vk::PipelineStageFlags::ALL_COMMANDS;
        // SAFETY: the command buffer is recording, and the batch keeps the image.
        stream.record(false, |device, commands| unsafe {
            device.cmd_pipeline_barrier(commands, all, all, Default::default(), &[], &[], &[barrier]);
        })?;
        Ok(Image(image))
    }

    /// The start of a buffer, seen as a row of `width` pixels.
    pub fn buffer_image(&self, buffer: &Buffer, format: ImageFormat, width: u32) -> Result<Image> {
        let description = ImageDescription { kind: ImageKind::Buffer, format, size: [width, 1, 1] };
        let (format, access) = self.check_image(description)?;
        if !buffer.belongs_to(self) {
            return Err(Error::InvalidRegion);
        }
        let buffer = buffer.slice(0, description.extent()[0])?;
        let info = vk::BufferViewCreateInfo::default()
            .buffer(*buffer.storage.raw)
            .format(format)
            .offset(buffer.offset)
            .range(buffer.size());
        // SAFETY: the range lies in the buffer, and slices are aligned for texel buffers.
        let view = self.context().own(unsafe { self.context().raw.create_buffer_view(&info, None) }?);
        Ok(Image(Arc::new(Pixels {
            description,
            access,
            backing: Backing::Buffer(view, buffer),
            usage: Usage::default(),
        })))
    }

    fn check_image(
        &self,
        ImageDescription { kind, format, size }: ImageDescription,
    ) -> Result<(vk::Format, Access)> {
        let access = self.adapter().image_access(kind, format);
        let Some(raw) = format.vulkan().filter(|_| access.read_only || access.write_only) else {
            return Err(Error::Unsupported(format!(
                "the image format {} {}",
                format.order.name(),
                format.data_type.name()
            )));
        };
        let most = kind.max_size(&self.info().limits);
        if (0..3).any(|axis| !(1..=most[axis]).contains(&size[axis])) {
            return Err(Error::Unsupported(format!("images of size {size:?} (its largest is {most:?})")));
        }
        Ok((raw, access))
    }

    fn tiled(&self, description: ImageDescription, format: vk::Format, access: Access) -> Result<Tiled> {
        let context = self.context();
        if description.extent().into_iter().fold(1, u64::saturating_mul) > self.info().limits.buffer_size {
            return Err(Error::OutOfDeviceMemory);
        }
        let (image_type, view_type) = description.kind.vulkan();
        let ([width, height, depth], layers) = description.kind.split_layer(description.size, 1);
        let mut usage = vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST;
        if access.read_only {
            usage |= vk::ImageUsageFlags::SAMPLED;
        }
        if access.write_only {
            usage |= vk::ImageUsageFlags::STORAGE;
        }
        let info = vk::ImageCreateInfo::default()
            .image_type(image_type)
            .format(format)
            .extent(vk::Extent3D { width, height, depth })
            .mip_levels(1)
            .array_layers(layers)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage);
        // SAFETY: the format, usage and size were checked, and the memory meets the image's requirements.
        unsafe {
            let raw = context.own(context.raw.create_image(&info, None)?);
            let requirements = context.raw.get_image_memory_requirements(*raw);
            let memory = Memory::new(context, requirements, MemoryLocation::GpuOnly, false)?;
            context.raw.bind_image_memory(*raw, memory.allocation.memory(), memory.allocation.offset())?;
            let view = vk::ImageViewCreateInfo::default()
                .image(*raw)
                .view_type(view_type)
                .format(format)
                .subresource_range(WHOLE_IMAGE);
            let create = |view| context.raw.create_image_view(&view, None).map(|view| context.own(view));
            let swizzled_view =
                description.format.swizzle().map(|swizzle| create(view.components(swizzle))).transpose()?;
            Ok(Tiled { swizzled_view, view: create(view)?, raw, _memory: memory })
        }
    }
}

impl Image {
    pub fn description(&self) -> &ImageDescription {
        &self.0.description
    }

    pub fn access(&self) -> Access {
        self.0.access
    }

    /// Declares that the stream's next command reads the pixels, or with `write`, changes them.
    pub(crate) fn declare(&self, stream: &mut Stream, write: bool) {
        stream.access(&self.0, write);
        if let Backing::Buffer(_, buffer) = &self.0.backing {
            stream.access(&buffer.storage, write);
        }
    }

    pub(crate) fn belongs_to(&self, device: &Device) -> bool {
        match &self.0.backing {
            Backing::Tiled(tiled) => Arc::ptr_eq(&tiled.raw.context, device.context()),
            Backing::Buffer(_, buffer) => buffer.belongs_to(device),
        }
    }
}
