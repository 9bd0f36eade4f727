//! Command queues.
//!
//! All the queues of a device feed its one ordered stream in the runtime. A command is *issued* to
//! that stream by the call that enqueues it, unless it must wait for a user event: then `schedule`
//! holds it back. Since the stream keeps its order, a command that has been issued satisfies any
//! wait list on the same device. `completion` notices when issued commands have run.

mod completion;
pub mod event;
pub mod marker;
mod schedule;
mod worker;

pub use completion::{Completions, Epilogue};
pub use event::Event;
pub use schedule::{Blocked, Request};

use crate::context::{Context, property_pairs};
use crate::device::Device;
use crate::error::{Result, fail, require};
use crate::ffi::{self, In, Info, Kind, Ref};
use opencl_sys::*;
use parking_lot::Mutex;

pub const SUPPORTED_PROPERTIES: cl_command_queue_properties =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

pub struct Queue {
    pub context: Ref<Context>,
    pub device: Ref<Device>,
    /// The device's place in the context.
    pub device_index: usize,
    flags: cl_command_queue_properties,
    properties: Vec<cl_queue_properties>,
    /// Held while a command is issued, which keeps commands in order.
    state: Mutex<schedule::State>,
}

impl Kind for Queue {
    const INVALID: cl_int = CL_INVALID_COMMAND_QUEUE;
}

impl Queue {
    fn profiles(&self) -> bool {
        self.flags & CL_QUEUE_PROFILING_ENABLE != 0
    }
}

fn new(
    context: Ref<Context>,
    device: Ref<Device>,
    flags: cl_command_queue_properties,
    properties: Vec<cl_queue_properties>,
) -> Result<Ref<Queue>> {
    let device_index = context.index_of(&device)?;
    require(flags & !SUPPORTED_PROPERTIES == 0, CL_INVALID_VALUE)?;
    Ok(Ref::new(Queue { context, device, device_index, flags, properties, state: Mutex::default() }))
}

pub fn create(
    context: Ref<Context>,
    device: Ref<Device>,
    flags: cl_command_queue_properties,
) -> Result<Ref<Queue>> {
    new(context, device, flags, Vec::new())
}

pub fn create_with_properties(
    context: Ref<Context>,
    device: Ref<Device>,
    properties: In<cl_queue_properties>,
) -> Result<Ref<Queue>> {
    let properties = properties.properties();
    let (mut flags, mut sized) = (0, false);
    for &[name, value] in property_pairs(&properties, CL_INVALID_VALUE)? {
        match name.try_into() {
            Ok(CL_QUEUE_PROPERTIES) => flags = value,
            Ok(CL_QUEUE_SIZE) => sized = true,
            _ => return fail(CL_INVALID_VALUE),
        }
    }
    // A well-formed request for a queue on the device is unsupported. Any other oddity is invalid.
    let on_device = CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    require(flags & on_device != on_device, CL_INVALID_QUEUE_PROPERTIES)?;
    require(!sized, CL_INVALID_VALUE)?;
    new(context, device, flags, properties)
}

/// The last release also waits, as nothing could afterwards: reads and `printf` would never arrive.
pub fn release(queue: Ref<Queue>) -> Result<()> {
    ffi::release(queue.clone())?;
    // The queue is released whatever has become of the device.
    let _ = if queue.references() == 0 { queue.wait_for_issued() } else { flush(queue) };
    Ok(())
}

pub fn get_info(queue: Ref<Queue>, name: cl_command_queue_info) -> Result<Info> {
    Ok(match name {
        CL_QUEUE_CONTEXT => (&queue.context).into(),
        CL_QUEUE_DEVICE => (&queue.device).into(),
        CL_QUEUE_REFERENCE_COUNT => queue.references().into(),
        CL_QUEUE_PROPERTIES => queue.flags.into(),
        CL_QUEUE_PROPERTIES_ARRAY => (&queue.properties).into(),
        CL_QUEUE_DEVICE_DEFAULT => None::<Ref<Queue>>.into(),
        CL_QUEUE_SIZE => return fail(CL_INVALID_COMMAND_QUEUE),
        _ => return fail(CL_INVALID_VALUE),
    })
}

pub fn flush(queue: Ref<Queue>) -> Result<()> {
    Ok(queue.device.runtime()?.flush()?)
}

pub fn finish(queue: Ref<Queue>) -> Result<()> {
    // A command that fails says so through its event.
    queue.held_events().iter().for_each(|event| _ = event.wait());
    queue.wait_for_issued()
}
