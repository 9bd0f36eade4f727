//! Copies and fills that the device performs.

use super::image::Backing;
use super::region::{pieces, runs};
use crate::stream::{STAGING_BLOCK, Stream};
use crate::{Buffer, Device, Error, Image, Layout, Place, Result, Ticket};
use ash::vk;
use smallvec::SmallVec;

/// How much of a pattern is staged, to be copied as often as a fill needs.
const PATTERN_BLOCK: u64 = 256 << 10;

/// One end of a copy. Staging memory is never shared between commands, so it needs no barriers.
#[derive(Clone, Copy)]
pub(super) enum End<'a> {
    Tracked(Place<'a>),
    Staged(&'a Buffer, [u64; 3]),
}

impl<'a> End<'a> {
    fn declare(self, stream: &mut Stream, write: bool) -> Place<'a> {
        match self {
            Self::Tracked(place) => {
                match place {
                    Place::Buffer(buffer, _) => stream.access(&buffer.storage, write),
                    Place::Image(image, _) => image.declare(stream, write),
                }
                place
            }
            Self::Staged(buffer, extent) => {
                stream.keep(&buffer.storage);
                Place::Buffer(buffer, Layout::packed(extent))
            }
        }
    }
}

impl Device {
    /// Copies a box. The two must not overlap, and two images must have pixels of one size.
    pub fn copy(&self, source: Place, target: Place, extent: [u64; 3]) -> Result<()> {
        let (source, target) = (source.resolve(self, extent)?, target.resolve(self, extent)?);
        if is_direct(source, target, extent) {
            return self.record_copy(End::Tracked(source), End::Tracked(target), extent).map(drop);
        }
        for (corner, piece) in pieces(extent, STAGING_BLOCK) {
            let between = self.buffer(piece.iter().product())?;
            let between = End::Tracked(Place::Buffer(&between, Layout::packed(piece)));
            self.record_copy(End::Tracked(source.moved(corner)), between, piece)?;
            self.record_copy(between, End::Tracked(target.moved(corner)), piece)?;
        }
        Ok(())
    }

    /// Repeats `pattern` along each row of a box. Its length is a power of two that divides a row's.
    pub fn fill(&self, target: Place, extent: [u64; 3], pattern: &[u8]) -> Result<()> {
        let target = target.resolve(self, extent)?;
        let length = pattern.len() as u64;
        if !length.is_power_of_two() || length > PATTERN_BLOCK || !extent[0].is_multiple_of(length) {
            return Err(Error::InvalidRegion);
        }
        let size = extent.iter().product::<u64>();
        let word: [u8; 4] = std::array::from_fn(|index| pattern[index % pattern.len()]);
        if let Place::Buffer(buffer, layout) = target
            && layout.is_packed(extent)
            && (layout.offset | size) % 4 == 0
            && pattern.chunks(4).all(|chunk| word.starts_with(chunk))
        {
            let (raw, offset) = (*buffer.storage.raw, buffer.offset + layout.offset);
            let mut stream = self.stream();
            stream.access(&buffer.storage, true);
            // SAFETY: the range is aligned and inside the buffer, which the batch keeps.
            let filled = stream.record(false, |device, commands| unsafe {
                device.cmd_fill_buffer(commands, raw, offset, size, u32::from_ne_bytes(word));
            });
            return filled.map(drop);
        }
        let mut staged = self.stream().stage(size.min(PATTERN_BLOCK))?;
        // SAFETY: a fresh staging slice has no other user.
        unsafe { staged.bytes_mut() }
            .chunks_mut(pattern.len())
            .for_each(|chunk| chunk.copy_from_slice(pattern));
        for (corner, piece) in pieces(extent, PATTERN_BLOCK) {
            self.record_copy(End::Staged(&staged, piece), End::Tracked(target.moved(corner)), piece)?;
        }
        Ok(())
    }

    /// Records a copy between resolved places for which [`is_direct`] holds.
    pub(super) fn record_copy(&self, source: End, target: End, extent: [u64; 3]) -> Result<Ticket> {
        const GENERAL: vk::ImageLayout = vk::ImageLayout::GENERAL;
        let mut stream = self.stream();
        let ends = (source.declare(&mut stream, false), target.declare(&mut stream, true));
        // SAFETY: both boxes were checked to lie inside their resources, which the batch keeps.
        stream.record(false, |device, commands| unsafe {
            match ends {
                (Place::Buffer(source, from), Place::Buffer(target, to)) => {
                    let regions: SmallVec<[_; 1]> = runs(from, to, extent)
                        .map(|(from, to, size)| vk::BufferCopy {
                            src_offset: source.offset + from,
                            dst_offset: target.offset + to,
                            size,
                        })
                        .collect();
                    device.cmd_copy_buffer(commands, *source.storage.raw, *target.storage.raw, &regions);
                }
                (Place::Buffer(buffer, layout), Place::Image(image, corner)) => {
                    let part = ImagePart::new(image, corner, extent);
                    let region = part.with_buffer(buffer, layout);
                    device.cmd_copy_buffer_to_image(
                        commands,
                        *buffer.storage.raw,
                        part.raw,
                        GENERAL,
                        &[region],
                    );
                }
                (Place::Image(image, corner), Place::Buffer(buffer, layout)) => {
                    let part = ImagePart::new(image, corner, extent);
                    let region = part.with_buffer(buffer, layout);
                    device.cmd_copy_image_to_buffer(
                        commands,
                        part.raw,
                        GENERAL,
                        *buffer.storage.raw,
                        &[region],
                    );
                }
                (Place::Image(source, from), Place::Image(target, to)) => {
                    let (from, to) =
                        (ImagePart::new(source, from, extent), ImagePart::new(target, to, extent));
                    let region = vk::ImageCopy {
                        src_subresource: from.layers,
                        src_offset: from.offset,
                        dst_subresource: to.layers,
                        dst_offset: to.offset,
                        extent: from.extent,
                    };
                    device.cmd_copy_image(commands, from.raw, GENERAL, to.raw, GENERAL, &[region]);
                }
            }
        })
    }
}

/// Whether Vulkan has one command for this copy. Others pass through a packed buffer.
fn is_direct(source: Place, target: Place, extent: [u64; 3]) -> bool {
    let shape = |image: &Image| (image.description().kind, image.description().format.pixel_size());
    match (source, target) {
        (Place::Buffer(..), Place::Buffer(..)) => true,
        (Place::Image(source, _), Place::Image(target, _)) => shape(source) == shape(target),
        (Place::Buffer(_, layout), Place::Image(image, _))
        | (Place::Image(image, _), Place::Buffer(_, layout)) => {
            layout.is_packed(extent) && layout.offset % shape(image).1.max(4) == 0
        }
    }
}

/// A box of an image, in Vulkan's terms.
struct ImagePart {
    raw: vk::Image,
    layers: vk::ImageSubresourceLayers,
    offset: vk::Offset3D,
    extent: vk::Extent3D,
}

impl ImagePart {
    fn new(image: &Image, corner: [u32; 3], [row, rows, slices]: [u64; 3]) -> Self {
        let Backing::Tiled(tiled) = &image.0.backing else { unreachable!("resolved to its buffer") };
        let kind = image.description().kind;
        let pixels = [row / image.description().format.pixel_size(), rows, slices].map(|count| count as u32);
        let (corner, base_array_layer) = kind.split_layer(corner, 0);
        let ([width, height, depth], layer_count) = kind.split_layer(pixels, 1);
        let [x, y, z] = corner.map(|coordinate| coordinate as i32);
        let aspect_mask = vk::ImageAspectFlags::COLOR;
        Self {
            raw: *tiled.raw,
            layers: vk::ImageSubresourceLayers { aspect_mask, mip_level: 0, base_array_layer, layer_count },
            offset: vk::Offset3D { x, y, z },
            extent: vk::Extent3D { width, height, depth },
        }
    }

    fn with_buffer(&self, buffer: &Buffer, packed: Layout) -> vk::BufferImageCopy {
        vk::BufferImageCopy::default()
            .buffer_offset(buffer.offset + packed.offset)
            .image_subresource(self.layers)
            .image_offset(self.offset)
            .image_extent(self.extent)
    }
}
