//! Memory objects: buffers and images.
//!
//! An object has storage on each device of its context that has used it, and its contents are on one
//! of them at a time. They move, through the host, when a command on another device needs them. A
//! sub-buffer, or an image made from a buffer, is a view of its parent's storage.

pub mod buffer;
pub mod buffer_commands;
mod flags;
pub mod formats;
pub mod image;
pub mod image_commands;
pub mod map;
mod transfer;

use crate::context::Context;
use crate::error::{Error, Result, fail, require};
use crate::ffi::{Callback, Destructors, Handles, HostPtr, Info, Kind, ObjectNotify, Order, Raw, Ref};
use crate::queue::Queue;
use opencl_sys::*;
use parking_lot::Mutex;
use spiracl::runtime::{self, ImageDescription, Layout, Place};
use std::sync::OnceLock;

pub struct Memory {
    pub context: Ref<Context>,
    pub flags: cl_mem_flags,
    pub shape: Shape,
    parent: Option<Ref<Memory>>,
    /// The application's memory, under `CL_MEM_USE_HOST_PTR`.
    host: Option<HostPtr>,
    properties: Vec<cl_mem_properties>,
    /// By the device's place in the context.
    storage: Box<[OnceLock<Storage>]>,
    /// Which of them has the contents.
    home: Mutex<usize>,
    mappings: map::Mappings,
    destructors: Destructors,
}

#[derive(Clone, Copy)]
pub enum Shape {
    /// The offset is in the parent.
    Buffer { offset: u64, size: u64 },
    /// The layout is that of its pixels in host memory.
    Image(ImageDescription, Layout),
}

pub enum Storage {
    Buffer(runtime::Buffer),
    Image(runtime::Image),
}

impl Kind for Memory {
    const INVALID: cl_int = CL_INVALID_MEM_OBJECT;

    fn destroy(&mut self, handle: Raw) {
        self.destructors.schedule(handle);
    }
}

impl Shape {
    /// All of the object, and how that lies in host memory.
    fn whole(self) -> ([u64; 3], Layout) {
        match self {
            Self::Buffer { size, .. } => ([size, 1, 1], Layout::at(0)),
            Self::Image(description, layout) => (description.extent(), layout),
        }
    }

    /// The bytes that it takes in host memory.
    pub fn size(self) -> u64 {
        match self.whole() {
            ([size, ..], _) if matches!(self, Self::Buffer { .. }) => size,
            ([.., slices], layout) => slices * layout.slice_pitch,
        }
    }
}

impl Storage {
    fn start(&self) -> Place<'_> {
        match self {
            Self::Buffer(buffer) => Place::Buffer(buffer, Layout::at(0)),
            Self::Image(image) => Place::Image(image, [0; 3]),
        }
    }
}

/// What a new object is made from.
struct Recipe {
    flags: cl_mem_flags,
    shape: Shape,
    parent: Option<Ref<Memory>>,
    properties: Vec<cl_mem_properties>,
    /// The application's pointer, and how the contents lie there.
    host: Option<(HostPtr, Layout)>,
}

impl Memory {
    fn create(
        context: Ref<Context>,
        Recipe { flags, shape, parent, properties, host }: Recipe,
    ) -> Result<Ref<Self>> {
        let memory = Self {
            storage: context.devices.iter().map(|_| OnceLock::new()).collect(),
            home: Mutex::new(0),
            host: host.map(|(pointer, _)| pointer).filter(|_| flags & CL_MEM_USE_HOST_PTR != 0),
            mappings: map::Mappings::default(),
            destructors: Destructors::default(),
            context,
            flags,
            shape,
            parent,
            properties,
        };
        if memory.parent.is_none() {
            memory.place(host)?;
        }
        Ok(Ref::new(memory))
    }

    /// Makes the first device that can hold the object its home.
    fn place(&self, contents: Option<(HostPtr, Layout)>) -> Result<()> {
        let mut failure = Error(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        for (index, device) in self.context.devices.iter().enumerate() {
            let storage = match self.allocate(index) {
                Ok(storage) => storage,
                Err(error) => {
                    failure = error;
                    continue;
                }
            };
            *self.home.lock() = index;
            let Some((pointer, layout)) = contents else { return Ok(()) };
            let host = transfer::HostArea::new(pointer, layout, self.shape.whole().0)?;
            return host.send_now(device.runtime()?, storage.start());
        }
        Err(failure)
    }

    fn allocate(&self, index: usize) -> Result<&Storage> {
        if let Some(storage) = self.storage[index].get() {
            return Ok(storage);
        }
        let device = self.context.devices[index].runtime()?;
        let parent = self.parent.as_ref().map(|parent| parent.allocate(index)).transpose()?;
        let storage = match (self.shape, parent) {
            (Shape::Buffer { offset, size }, Some(Storage::Buffer(parent))) => {
                Storage::Buffer(parent.slice(offset, size).or(fail(CL_MISALIGNED_SUB_BUFFER_OFFSET))?)
            }
            (Shape::Image(description, _), Some(Storage::Buffer(parent))) => {
                Storage::Image(device.buffer_image(parent, description.format, description.size[0])?)
            }
            (Shape::Buffer { size, .. }, _) => Storage::Buffer(device.buffer(size)?),
            (Shape::Image(description, _), _) => Storage::Image(device.image(description)?),
        };
        Ok(self.storage[index].get_or_init(|| storage))
    }

    /// The storage on a device, with the contents brought there. Only a command being issued may ask.
    pub fn on(&self, index: usize) -> Result<&Storage> {
        let storage = self.allocate(index)?;
        if self.storage.len() == 1 {
            return Ok(storage);
        }
        if let Some(parent) = &self.parent {
            return parent.on(index).map(|_| storage);
        }
        let mut home = self.home.lock();
        if *home != index {
            let extent = self.shape.whole().0;
            let (packed, mut contents) =
                (Layout::packed(extent), vec![0; extent.iter().product::<u64>() as usize]);
            let devices = &self.context.devices;
            devices[*home].runtime()?.read(self.allocate(*home)?.start(), extent, &mut contents, packed)?;
            devices[index].runtime()?.write(&contents, packed, storage.start(), extent)?;
            *home = index;
        }
        Ok(storage)
    }

    /// Checks that a queue can use the object.
    fn check_queue(&self, queue: &Queue) -> Result<()> {
        require(self.context == queue.context, CL_INVALID_CONTEXT)?;
        match self.shape {
            Shape::Buffer { offset, .. } => {
                require(offset % queue.device.limits().buffer_alignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET)
            }
            Shape::Image(..) => require(queue.device.has_images(), CL_INVALID_OPERATION),
        }
    }
}

pub fn get_info(memory: Ref<Memory>, name: cl_mem_info) -> Result<Info> {
    let (kind, offset) = match memory.shape {
        Shape::Buffer { offset, .. } => (CL_MEM_OBJECT_BUFFER, offset),
        Shape::Image(description, _) => (formats::object_type(description.kind), 0),
    };
    Ok(match name {
        CL_MEM_TYPE => kind.into(),
        CL_MEM_FLAGS => memory.flags.into(),
        CL_MEM_SIZE => (memory.shape.size() as usize).into(),
        CL_MEM_HOST_PTR => memory.host.into(),
        CL_MEM_MAP_COUNT => memory.mappings.count().into(),
        CL_MEM_REFERENCE_COUNT => memory.references().into(),
        CL_MEM_CONTEXT => (&memory.context).into(),
        CL_MEM_ASSOCIATED_MEMOBJECT => (&memory.parent).into(),
        CL_MEM_OFFSET => (offset as usize).into(),
        CL_MEM_USES_SVM_POINTER => false.into(),
        CL_MEM_PROPERTIES => (&memory.properties).into(),
        _ => return fail(CL_INVALID_VALUE),
    })
}

pub fn set_destructor_callback(
    memory: Ref<Memory>,
    callback: Callback<ObjectNotify>,
    data: HostPtr,
) -> Result<()> {
    memory.destructors.add(callback, data)
}

pub fn enqueue_migrate(
    queue: Ref<Queue>,
    count: cl_uint,
    objects: Handles<Memory>,
    flags: cl_mem_migration_flags,
    order: Order,
) -> Result<()> {
    require(count != 0, CL_INVALID_VALUE)?;
    let objects: Vec<_> = objects.get(count, CL_INVALID_VALUE)?;
    require(objects.iter().all(|memory| memory.context == queue.context), CL_INVALID_CONTEXT)?;
    require(
        flags & !(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) == 0,
        CL_INVALID_VALUE,
    )?;
    let index = queue.device_index;
    queue.enqueue(CL_COMMAND_MIGRATE_MEM_OBJECTS, order, move |_| {
        // Contents never live on the host, so there is nowhere to move them for it.
        for memory in objects.iter().filter(|_| flags & CL_MIGRATE_MEM_OBJECT_HOST == 0) {
            memory.on(index)?;
        }
        Ok(None)
    })
}
