//! The four commands that move data, for any box of any memory object.

use super::{Memory, Storage, flags};
use crate::error::{OrCode, Result, fail, require};
use crate::ffi::{HostPtr, Order, Ref};
use crate::queue::{Epilogue, Queue, Request};
use opencl_sys::*;
use spiracl::runtime::{self, Layout, Place};

/// A longer read blocks even if it need not, rather than hold this much staging memory.
const MAX_DOWNLOAD: u64 = 64 << 20;

/// A box that has been checked to lie inside a memory object.
#[derive(Clone)]
pub struct Area {
    pub memory: Ref<Memory>,
    pub corner: Corner,
    /// Bytes in a row, rows and slices.
    pub extent: [u64; 3],
}

#[derive(Clone, Copy)]
pub enum Corner {
    Bytes(Layout),
    Pixels([u32; 3]),
}

/// A box in the application's memory.
#[derive(Clone, Copy)]
pub struct HostArea {
    pointer: HostPtr,
    layout: Layout,
    extent: [u64; 3],
    /// From `pointer` to the end of the box.
    length: u64,
}

impl Area {
    /// Brings the object to the device at `index`.
    pub fn place(&self, index: usize) -> Result<Place<'_>> {
        match (self.memory.on(index)?, self.corner) {
            (Storage::Buffer(buffer), Corner::Bytes(layout)) => Ok(Place::Buffer(buffer, layout)),
            (Storage::Image(image), Corner::Pixels(corner)) => Ok(Place::Image(image, corner)),
            _ => fail(CL_INVALID_MEM_OBJECT),
        }
    }
}

impl HostArea {
    pub fn new(pointer: HostPtr, layout: Layout, extent: [u64; 3]) -> Result<Self> {
        let end = layout.end(extent).filter(|&end| isize::try_from(end).is_ok()).or_code(CL_INVALID_VALUE)?;
        require(!pointer.is_null(), CL_INVALID_VALUE)?;
        Ok(Self {
            pointer: pointer.offset(layout.offset),
            layout: Layout { offset: 0, ..layout },
            extent,
            length: end - layout.offset,
        })
    }

    pub fn start(&self) -> HostPtr {
        self.pointer
    }

    pub fn request(&self, kind: cl_command_type, blocking: bool) -> Request {
        let start = self.pointer.address();
        Request { kind, blocking, host: Some(start..start.saturating_add(self.length as usize)) }
    }

    /// The box as part of a buffer, if it lies in pinned memory.
    fn pinned(&self, device: &runtime::Device) -> Option<(runtime::Buffer, Layout)> {
        let (buffer, offset) = device.pinned_at(self.pointer.address(), self.length)?;
        Some((buffer, Layout { offset, ..self.layout }))
    }

    /// Writes the box to `target`. It is not needed after the call.
    pub fn send_now(&self, device: &runtime::Device, target: Place) -> Result<()> {
        Ok(self.pointer.read(self.length, |data| device.write(data, self.layout, target, self.extent))?)
    }

    /// Writes the box to `target`. It may be needed until the device has done that.
    pub fn send(&self, device: &runtime::Device, target: Place) -> Result<()> {
        match self.pinned(device) {
            Some((buffer, layout)) => Ok(device.copy(Place::Buffer(&buffer, layout), target, self.extent)?),
            None => self.send_now(device, target),
        }
    }

    /// Fills the box from `source`: on the device if it is pinned, now if the call blocks or that
    /// costs no waiting, and otherwise in the epilogue, from a snapshot.
    pub fn receive(
        self,
        device: &runtime::Device,
        source: &Area,
        index: usize,
        blocking: bool,
    ) -> Result<Option<Epilogue>> {
        let place = source.place(index)?;
        if let Some((buffer, layout)) = self.pinned(device) {
            device.copy(place, Place::Buffer(&buffer, layout), self.extent)?;
            return Ok(Some(empty_epilogue()));
        }
        let at_hand = matches!(place, Place::Buffer(buffer, _)
            if buffer.host_pointer().is_some() && device.has_reached(device.host_access_ticket(buffer, false)));
        if blocking || at_hand || self.extent.iter().product::<u64>() > MAX_DOWNLOAD {
            self.pointer.write(self.length, |data| device.read(place, self.extent, data, self.layout))?;
            return Ok(None);
        }
        let download = device.download(place, self.extent)?;
        // The object may own the host memory, as it does when mapped.
        let owner = source.memory.clone();
        Ok(Some(Box::new(move || {
            self.pointer.write(self.length, |data| download.finish(data, self.layout))?;
            drop(owner);
            Ok(())
        })))
    }
}

/// An epilogue, even an empty one, makes later commands that use the host memory wait for this one.
pub fn empty_epilogue() -> Epilogue {
    Box::new(|| Ok(()))
}

pub fn read(
    queue: &Ref<Queue>,
    kind: cl_command_type,
    blocking: bool,
    source: Area,
    target: HostArea,
    order: Order,
) -> Result<()> {
    flags::check_host_read(source.memory.flags)?;
    let index = queue.device_index;
    queue.enqueue(target.request(kind, blocking), order, move |device| {
        target.receive(device, &source, index, blocking)
    })
}

pub fn write(
    queue: &Ref<Queue>,
    kind: cl_command_type,
    blocking: bool,
    source: HostArea,
    target: Area,
    order: Order,
) -> Result<()> {
    flags::check_host_write(target.memory.flags)?;
    let index = queue.device_index;
    queue.enqueue(source.request(kind, blocking), order, move |device| {
        source.send(device, target.place(index)?).map(|()| None)
    })
}

pub fn copy(
    queue: &Ref<Queue>,
    kind: cl_command_type,
    source: Area,
    target: Area,
    order: Order,
) -> Result<()> {
    let index = queue.device_index;
    queue.enqueue(kind, order, move |device| {
        device.copy(source.place(index)?, target.place(index)?, source.extent)?;
        Ok(None)
    })
}

pub fn fill(
    queue: &Ref<Queue>,
    kind: cl_command_type,
    target: Area,
    pattern: Vec<u8>,
    order: Order,
) -> Result<()> {
    let index = queue.device_index;
    queue.enqueue(kind, order, move |device| {
        device.fill(target.place(index)?, target.extent, &pattern)?;
        Ok(None)
    })
}
