//! Reading, writing, copying and filling images.

// OpenCL fixes these signatures.
#![allow(clippy::too_many_arguments)]

use super::image::host_layout;
use super::transfer::{self, Area, Corner, HostArea};
use super::{Memory, Shape, buffer_commands, formats};
use crate::error::{OrCode, Result, fail, require};
use crate::ffi::{HostPtr, In, Order, Ref};
use crate::queue::Queue;
use opencl_sys::*;
use spiracl::runtime::{ImageDescription, Layout};
use std::ffi::c_void;

pub(super) fn description(image: &Memory) -> Result<ImageDescription> {
    match image.shape {
        Shape::Image(description, _) => Ok(description),
        Shape::Buffer { .. } => fail(CL_INVALID_MEM_OBJECT),
    }
}

pub(super) fn area(
    queue: &Queue,
    memory: Ref<Memory>,
    origin: &In<usize>,
    region: &In<usize>,
) -> Result<Area> {
    let ImageDescription { format, size, .. } = description(&memory)?;
    memory.check_queue(queue)?;
    let (origin, region) = (origin.triple()?, region.triple()?);
    let inside =
        |axis: usize| region[axis] != 0 && origin[axis].saturating_add(region[axis]) <= size[axis].into();
    require((0..3).all(inside), CL_INVALID_VALUE)?;
    let extent = [region[0] * format.pixel_size(), region[1], region[2]];
    Ok(Area { memory, corner: Corner::Pixels(origin.map(|along| along as u32)), extent })
}

fn host_area(image: &Area, pointer: HostPtr, row_pitch: usize, slice_pitch: usize) -> Result<HostArea> {
    let layout = host_layout(description(&image.memory)?.kind, image.extent, row_pitch, slice_pitch);
    HostArea::new(pointer, layout.or_code(CL_INVALID_VALUE)?, image.extent)
}

/// The packed bytes at `offset` that match a box of an image, which must not be a view of that buffer.
fn buffer_area(queue: &Queue, image: &Area, buffer: Ref<Memory>, offset: usize) -> Result<Area> {
    require(image.memory.parent.as_ref() != Some(&buffer), CL_INVALID_MEM_OBJECT)?;
    buffer_commands::area(
        queue,
        buffer,
        Layout { offset: offset as u64, ..Layout::packed(image.extent) },
        image.extent,
    )
}

pub fn read(
    queue: Ref<Queue>,
    image: Ref<Memory>,
    blocking: bool,
    origin: In<usize>,
    region: In<usize>,
    row_pitch: usize,
    slice_pitch: usize,
    target: HostPtr,
    order: Order,
) -> Result<()> {
    let source = area(&queue, image, &origin, &region)?;
    let target = host_area(&source, target, row_pitch, slice_pitch)?;
    transfer::read(&queue, CL_COMMAND_READ_IMAGE, blocking, source, target, order)
}

pub fn write(
    queue: Ref<Queue>,
    image: Ref<Memory>,
    blocking: bool,
    origin: In<usize>,
    region: In<usize>,
    row_pitch: usize,
    slice_pitch: usize,
    source: In<c_void>,
    order: Order,
) -> Result<()> {
    let target = area(&queue, image, &origin, &region)?;
    let source = host_area(&target, source.host(), row_pitch, slice_pitch)?;
    transfer::write(&queue, CL_COMMAND_WRITE_IMAGE, blocking, source, target, order)
}

pub fn copy(
    queue: Ref<Queue>,
    source: Ref<Memory>,
    target: Ref<Memory>,
    from: In<usize>,
    to: In<usize>,
    region: In<usize>,
    order: Order,
) -> Result<()> {
    require(description(&source)?.format == description(&target)?.format, CL_IMAGE_FORMAT_MISMATCH)?;
    let (source, target) = (area(&queue, source, &from, &region)?, area(&queue, target, &to, &region)?);
    let (from, to, region) = (from.triple()?, to.triple()?, region.triple()?);
    let apart = (0..3).any(|axis| from[axis].abs_diff(to[axis]) >= region[axis]);
    require(apart || source.memory != target.memory, CL_MEM_COPY_OVERLAP)?;
    transfer::copy(&queue, CL_COMMAND_COPY_IMAGE, source, target, order)
}

pub fn copy_to_buffer(
    queue: Ref<Queue>,
    image: Ref<Memory>,
    buffer: Ref<Memory>,
    origin: In<usize>,
    region: In<usize>,
    offset: usize,
    order: Order,
) -> Result<()> {
    let source = area(&queue, image, &origin, &region)?;
    let target = buffer_area(&queue, &source, buffer, offset)?;
    transfer::copy(&queue, CL_COMMAND_COPY_IMAGE_TO_BUFFER, source, target, order)
}

pub fn copy_from_buffer(
    queue: Ref<Queue>,
    buffer: Ref<Memory>,
    image: Ref<Memory>,
    offset: usize,
    origin: In<usize>,
    region: In<usize>,
    order: Order,
) -> Result<()> {
    let target = area(&queue, image, &origin, &region)?;
    let source = buffer_area(&queue, &target, buffer, offset)?;
    transfer::copy(&queue, CL_COMMAND_COPY_BUFFER_TO_IMAGE, source, target, order)
}

pub fn fill(
    queue: Ref<Queue>,
    image: Ref<Memory>,
    color: In<c_void>,
    origin: In<usize>,
    region: In<usize>,
    order: Order,
) -> Result<()> {
    let format = description(&image)?.format;
    let target = area(&queue, image, &origin, &region)?;
    let color = color.bytes(formats::color_size(format)).or_code(CL_INVALID_VALUE)?;
    transfer::fill(&queue, CL_COMMAND_FILL_IMAGE, target, formats::pixel(format, color), order)
}
