//! Mapping.
//!
//! A buffer on unified memory is mapped in place. Any other object has a copy in host memory (the
//! application's own, under `CL_MEM_USE_HOST_PTR`): mapping reads a box into it, and unmapping writes
//! that box back. On a GPU with memory of its own the copy is pinned where that pays, so the device
//! reaches it directly, even when the application names it in a read or a write of another object.

// OpenCL fixes these signatures.
#![allow(clippy::too_many_arguments)]

use super::transfer::{Area, Corner, HostArea, empty_epilogue};
use super::{Memory, Storage, buffer_commands, flags, image, image_commands};
use crate::error::{OrCode, Result, require};
use crate::ffi::{HostAllocation, HostPtr, In, Order, Out, Ref};
use crate::queue::Queue;
use opencl_sys::*;
use parking_lot::Mutex;
use spiracl::runtime::{self, ImageKind};
use std::sync::OnceLock;

#[derive(Default)]
pub struct Mappings {
    open: Mutex<Vec<Mapping>>,
    /// Made at the first mapping that needs it, and kept so that later ones find its pages ready.
    host_copy: OnceLock<HostCopy>,
}

enum HostCopy {
    Pinned(runtime::Buffer),
    Plain(HostAllocation),
}

impl HostCopy {
    /// Pinning takes every page at once, so it is not for an object of which little is mapped.
    fn new(memory: &Memory, mapped_bytes: u64) -> Result<Self> {
        let size = memory.shape.size();
        if let [device] = &memory.context.devices[..]
            && !device.adapter.info.unified_memory
            && (memory.flags & CL_MEM_ALLOC_HOST_PTR != 0 || mapped_bytes >= size / 2)
            && let Ok(buffer) = device.runtime()?.pinned_buffer(size)
        {
            return Ok(Self::Pinned(buffer));
        }
        HostAllocation::new(size).map(Self::Plain)
    }

    fn pointer(&self) -> Option<HostPtr> {
        match self {
            Self::Pinned(buffer) => buffer.host_pointer().map(HostPtr::from_mapped),
            Self::Plain(allocation) => Some(allocation.pointer()),
        }
    }
}

#[derive(Clone, Copy)]
struct Mapping {
    host: HostArea,
    corner: Corner,
    extent: [u64; 3],
    write_back: bool,
}

impl Mappings {
    pub fn count(&self) -> cl_uint {
        self.open.lock().len() as cl_uint
    }
}

/// Where the object starts for the host, and whether that is its storage itself.
fn host_start(memory: &Memory, mapped_bytes: u64) -> Result<(HostPtr, bool)> {
    if let Some(host) = memory.host {
        return Ok((host, false));
    }
    // With several devices the contents may move, but a pointer cannot.
    if memory.storage.len() == 1
        && let Storage::Buffer(buffer) = memory.allocate(0)?
        && let Some(start) = buffer.host_pointer()
    {
        return Ok((HostPtr::from_mapped(start), true));
    }
    let host_copy = &memory.mappings.host_copy;
    let copy = match host_copy.get() {
        Some(copy) => copy,
        None => HostCopy::new(memory, mapped_bytes).map(|copy| host_copy.get_or_init(|| copy))?,
    };
    Ok((copy.pointer().or_code(CL_MAP_FAILURE)?, false))
}

/// `corner` is the area's, in bytes, rows and slices.
fn map(
    queue: &Ref<Queue>,
    kind: cl_command_type,
    blocking: bool,
    access: cl_map_flags,
    area: Area,
    corner: [u64; 3],
    order: Order,
) -> Result<HostPtr> {
    let discards = access == CL_MAP_WRITE_INVALIDATE_REGION;
    require(discards || access & !(CL_MAP_READ | CL_MAP_WRITE) == 0, CL_INVALID_VALUE)?;
    let memory = area.memory.clone();
    if access & CL_MAP_READ != 0 {
        flags::check_host_read(memory.flags)?;
    }
    if access & !CL_MAP_READ != 0 {
        flags::check_host_write(memory.flags)?;
    }
    let (start, in_place) = host_start(&memory, area.extent.iter().product())?;
    let host = HostArea::new(start, memory.shape.whole().1.moved(corner), area.extent)?;
    let mapping = Mapping {
        host,
        corner: area.corner,
        extent: area.extent,
        write_back: !in_place && access != CL_MAP_READ,
    };
    let index = queue.device_index;
    queue.enqueue(host.request(kind, blocking), order, move |device| match (in_place, discards) {
        (true, _) => Ok(Some(empty_epilogue())),
        (false, true) => Ok(None),
        (false, false) => host.receive(device, &area, index, blocking),
    })?;
    memory.mappings.open.lock().push(mapping);
    Ok(host.start())
}

pub fn map_buffer(
    queue: Ref<Queue>,
    buffer: Ref<Memory>,
    blocking: bool,
    access: cl_map_flags,
    offset: usize,
    size: usize,
    order: Order,
) -> Result<HostPtr> {
    let area = buffer_commands::range(&queue, buffer, offset, size)?;
    map(&queue, CL_COMMAND_MAP_BUFFER, blocking, access, area, [offset as u64, 0, 0], order)
}

pub fn map_image(
    queue: Ref<Queue>,
    memory: Ref<Memory>,
    blocking: bool,
    access: cl_map_flags,
    origin: In<usize>,
    region: In<usize>,
    row_pitch: Out<usize>,
    slice_pitch: Out<usize>,
    order: Order,
) -> Result<HostPtr> {
    let (description, layout) = (image_commands::description(&memory)?, memory.shape.whole().1);
    let area = image_commands::area(&queue, memory, &origin, &region)?;
    let has_slices =
        matches!(description.kind, ImageKind::LineArray | ImageKind::PlaneArray | ImageKind::Volume);
    require(!row_pitch.is_null() && (!has_slices || !slice_pitch.is_null()), CL_INVALID_VALUE)?;
    let [x, y, z] = origin.triple()?;
    let start = map(
        &queue,
        CL_COMMAND_MAP_IMAGE,
        blocking,
        access,
        area,
        [x * description.format.pixel_size(), y, z],
        order,
    )?;
    row_pitch.set(layout.row_pitch as usize);
    slice_pitch.set(image::slice_pitch(description.kind, layout));
    Ok(start)
}

pub fn unmap(queue: Ref<Queue>, memory: Ref<Memory>, pointer: HostPtr, order: Order) -> Result<()> {
    require(memory.context == queue.context, CL_INVALID_CONTEXT)?;
    let mapping = {
        let mut open = memory.mappings.open.lock();
        let position =
            open.iter().position(|mapping| mapping.host.start() == pointer).or_code(CL_INVALID_VALUE)?;
        open.remove(position)
    };
    let Mapping { host, corner, extent, write_back } = mapping;
    let (area, index) = (Area { memory: memory.clone(), corner, extent }, queue.device_index);
    let enqueued = queue.enqueue(host.request(CL_COMMAND_UNMAP_MEM_OBJECT, false), order, move |device| {
        if write_back {
            host.send(device, area.place(index)?)?;
        }
        Ok(None)
    });
    enqueued.inspect_err(|_| memory.mappings.open.lock().push(mapping))
}
