//! Reading, writing, copying and filling buffers.

// OpenCL fixes these signatures.
#![allow(clippy::too_many_arguments)]

use super::transfer::{self, Area, Corner, HostArea};
use super::{Memory, Shape};
use crate::error::{OrCode, Result, fail, require};
use crate::ffi::{HostPtr, In, Order, Ref};
use crate::queue::Queue;
use opencl_sys::*;
use spiracl::runtime::Layout;
use std::ffi::c_void;

/// The largest pattern is a `long16`.
const MAX_PATTERN: usize = 128;

fn check_buffer(queue: &Queue, buffer: &Memory) -> Result<()> {
    require(matches!(buffer.shape, Shape::Buffer { .. }), CL_INVALID_MEM_OBJECT)?;
    buffer.check_queue(queue)
}

pub(super) fn area(queue: &Queue, memory: Ref<Memory>, layout: Layout, extent: [u64; 3]) -> Result<Area> {
    check_buffer(queue, &memory)?;
    require(layout.end(extent).is_some_and(|end| end <= memory.shape.size()), CL_INVALID_VALUE)?;
    Ok(Area { memory, corner: Corner::Bytes(layout), extent })
}

pub(super) fn range(queue: &Queue, buffer: Ref<Memory>, offset: usize, size: usize) -> Result<Area> {
    area(queue, buffer, Layout::at(offset as u64), [size as u64, 1, 1])
}

/// A pitch of zero means no gaps.
fn rectangle(origin: &In<usize>, extent: [u64; 3], row_pitch: usize, slice_pitch: usize) -> Result<Layout> {
    let [x, y, z] = origin.triple()?;
    require(!extent.contains(&0), CL_INVALID_VALUE)?;
    let row_pitch = if row_pitch == 0 { extent[0] } else { row_pitch as u64 };
    let rows = row_pitch.checked_mul(extent[1]).or_code(CL_INVALID_VALUE)?;
    let slice_pitch = if slice_pitch == 0 { rows } else { slice_pitch as u64 };
    require(row_pitch >= extent[0] && slice_pitch >= rows && slice_pitch % row_pitch == 0, CL_INVALID_VALUE)?;
    let offset = x.saturating_add(y.saturating_mul(row_pitch)).saturating_add(z.saturating_mul(slice_pitch));
    Ok(Layout { offset, row_pitch, slice_pitch })
}

/// Transferring nothing is allowed, and takes its turn like any command.
fn nothing(
    queue: &Ref<Queue>,
    kind: cl_command_type,
    blocking: bool,
    buffer: &Memory,
    offset: usize,
    order: Order,
) -> Result<()> {
    check_buffer(queue, buffer)?;
    require(offset as u64 <= buffer.shape.size(), CL_INVALID_VALUE)?;
    queue.enqueue(crate::queue::Request { kind, blocking, host: None }, order, |_| Ok(None))
}

pub fn read(
    queue: Ref<Queue>,
    buffer: Ref<Memory>,
    blocking: bool,
    offset: usize,
    size: usize,
    target: HostPtr,
    order: Order,
) -> Result<()> {
    if size == 0 && !target.is_null() {
        return nothing(&queue, CL_COMMAND_READ_BUFFER, blocking, &buffer, offset, order);
    }
    let source = range(&queue, buffer, offset, size)?;
    let target = HostArea::new(target, Layout::at(0), source.extent)?;
    transfer::read(&queue, CL_COMMAND_READ_BUFFER, blocking, source, target, order)
}

pub fn write(
    queue: Ref<Queue>,
    buffer: Ref<Memory>,
    blocking: bool,
    offset: usize,
    size: usize,
    source: In<c_void>,
    order: Order,
) -> Result<()> {
    if size == 0 && !source.is_null() {
        return nothing(&queue, CL_COMMAND_WRITE_BUFFER, blocking, &buffer, offset, order);
    }
    let target = range(&queue, buffer, offset, size)?;
    let source = HostArea::new(source.host(), Layout::at(0), target.extent)?;
    transfer::write(&queue, CL_COMMAND_WRITE_BUFFER, blocking, source, target, order)
}

pub fn copy(
    queue: Ref<Queue>,
    source: Ref<Memory>,
    target: Ref<Memory>,
    from: usize,
    to: usize,
    size: usize,
    order: Order,
) -> Result<()> {
    let (source, target) = (range(&queue, source, from, size)?, range(&queue, target, to, size)?);
    check_apart(&source, &target)?;
    transfer::copy(&queue, CL_COMMAND_COPY_BUFFER, source, target, order)
}

pub fn fill(
    queue: Ref<Queue>,
    buffer: Ref<Memory>,
    pattern: In<c_void>,
    length: usize,
    offset: usize,
    size: usize,
    order: Order,
) -> Result<()> {
    require(
        length.is_power_of_two() && length <= MAX_PATTERN && (offset | size).is_multiple_of(length),
        CL_INVALID_VALUE,
    )?;
    let pattern = pattern.bytes(length).or_code(CL_INVALID_VALUE)?.to_vec();
    if size == 0 {
        return nothing(&queue, CL_COMMAND_FILL_BUFFER, false, &buffer, offset, order);
    }
    transfer::fill(&queue, CL_COMMAND_FILL_BUFFER, range(&queue, buffer, offset, size)?, pattern, order)
}

pub fn read_rect(
    queue: Ref<Queue>,
    buffer: Ref<Memory>,
    blocking: bool,
    origin: In<usize>,
    host_origin: In<usize>,
    region: In<usize>,
    row_pitch: usize,
    slice_pitch: usize,
    host_row_pitch: usize,
    host_slice_pitch: usize,
    target: HostPtr,
    order: Order,
) -> Result<()> {
    let extent = region.triple()?;
    let source = area(&queue, buffer, rectangle(&origin, extent, row_pitch, slice_pitch)?, extent)?;
    let target =
        HostArea::new(target, rectangle(&host_origin, extent, host_row_pitch, host_slice_pitch)?, extent)?;
    transfer::read(&queue, CL_COMMAND_READ_BUFFER_RECT, blocking, source, target, order)
}

pub fn write_rect(
    queue: Ref<Queue>,
    buffer: Ref<Memory>,
    blocking: bool,
    origin: In<usize>,
    host_origin: In<usize>,
    region: In<usize>,
    row_pitch: usize,
    slice_pitch: usize,
    host_row_pitch: usize,
    host_slice_pitch: usize,
    source: In<c_void>,
    order: Order,
) -> Result<()> {
    let extent = region.triple()?;
    let target = area(&queue, buffer, rectangle(&origin, extent, row_pitch, slice_pitch)?, extent)?;
    let source = HostArea::new(
        source.host(),
        rectangle(&host_origin, extent, host_row_pitch, host_slice_pitch)?,
        extent,
    )?;
    transfer::write(&queue, CL_COMMAND_WRITE_BUFFER_RECT, blocking, source, target, order)
}

pub fn copy_rect(
    queue: Ref<Queue>,
    source: Ref<Memory>,
    target: Ref<Memory>,
    source_origin: In<usize>,
    target_origin: In<usize>,
    region: In<usize>,
    source_row_pitch: usize,
    source_slice_pitch: usize,
    target_row_pitch: usize,
    target_slice_pitch: usize,
    order: Order,
) -> Result<()> {
    let extent = region.triple()?;
    let from = rectangle(&source_origin, extent, source_row_pitch, source_slice_pitch)?;
    let to = rectangle(&target_origin, extent, target_row_pitch, target_slice_pitch)?;
    require(
        source != target || from.row_pitch == to.row_pitch || from.slice_pitch == to.slice_pitch,
        CL_INVALID_VALUE,
    )?;
    let (source, target) = (area(&queue, source, from, extent)?, area(&queue, target, to, extent)?);
    check_apart(&source, &target)?;
    transfer::copy(&queue, CL_COMMAND_COPY_BUFFER_RECT, source, target, order)
}

/// Refuses boxes that share a byte, by walking the rows of both in the order of their offsets.
fn check_apart(first: &Area, second: &Area) -> Result<()> {
    fn rows(area: &Area) -> Option<(&Ref<Memory>, impl Iterator<Item = u64>)> {
        let (Shape::Buffer { offset, .. }, Corner::Bytes(layout)) = (area.memory.shape, area.corner) else {
            return None;
        };
        let [_, rows, slices] = area.extent;
        let starts =
            (0..slices).flat_map(move |z| (0..rows).map(move |y| offset + layout.moved([0, y, z]).offset));
        Some((area.memory.parent.as_ref().unwrap_or(&area.memory), starts))
    }
    let length = first.extent[0];
    let Some(((_, first), (_, second))) =
        rows(first).zip(rows(second)).filter(|(first, second)| first.0 == second.0)
    else {
        return Ok(());
    };
    let (mut first, mut second) = (first.peekable(), second.peekable());
    while let (Some(&one), Some(&other)) = (first.peek(), second.peek()) {
        if one.abs_diff(other) < length {
            return fail(CL_MEM_COPY_OVERLAP);
        }
        _ = if one < other { first.next() } else { second.next() };
    }
    Ok(())
}
