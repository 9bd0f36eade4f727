//! Enqueueing a kernel.

use super::Kernel;
use super::argument::Argument;
use crate::error::{OrCode, Result, fail, require};
use crate::ffi::{In, Order, Ref};
use crate::memory::{Memory, Storage};
use crate::queue::Queue;
use opencl_sys::*;
use smallvec::SmallVec;
use spiracl::host::ParameterKind;
use spiracl::runtime::{Arg, Range};

/// Launches with no more arguments than this allocate nothing.
const INLINE_ARGUMENTS: usize = 16;

/// The arguments as they were when the launch was enqueued. Memory objects get their storage when it is issued.
struct Snapshot {
    args: SmallVec<[Arg; INLINE_ARGUMENTS]>,
    objects: SmallVec<[(usize, Ref<Memory>); INLINE_ARGUMENTS]>,
}

impl Kernel {
    fn snapshot(&self) -> Result<Snapshot> {
        let mut snapshot = Snapshot { args: SmallVec::new(), objects: SmallVec::new() };
        for (index, (argument, parameter)) in
            self.arguments.lock().iter().zip(&self.signature().parameters).enumerate()
        {
            snapshot.args.push(match argument {
                Argument::Plain(Arg::Unset) if parameter.kind != ParameterKind::Unknown => {
                    return fail(CL_INVALID_KERNEL_ARGS);
                }
                Argument::Plain(arg) => arg.clone(),
                Argument::Memory(memory) => {
                    // Applications leave released buffers in arguments that the launch will not use.
                    snapshot.objects.extend(memory.upgrade().map(|memory| (index, memory)));
                    Arg::Null
                }
            });
        }
        Ok(snapshot)
    }
}

fn enqueue(
    queue: &Ref<Queue>,
    kernel: &Kernel,
    kind: cl_command_type,
    mut range: Range,
    order: Order,
) -> Result<()> {
    require(kernel.program.context == queue.context, CL_INVALID_CONTEXT)?;
    let version = kernel.version(&queue.device).or_code(CL_INVALID_PROGRAM_EXECUTABLE)?.clone();
    let Snapshot { mut args, objects } = kernel.snapshot()?;
    if range.global.contains(&0) {
        return queue.enqueue(kind, order, |_| Ok(None));
    }
    let required = version.signature().required_group_size;
    // A launch that is held back could only report this through its event.
    if range.local.or(required).is_some() {
        range.uniform = version.executable().needs_uniform_groups();
        range.local_size(required, queue.device.limits())?;
    }
    let index = queue.device_index;
    queue.enqueue(kind, order, move |_| {
        for (ordinal, memory) in &objects {
            args[*ordinal] = match memory.on(index)? {
                Storage::Buffer(buffer) => Arg::Buffer(buffer.clone()),
                Storage::Image(image) => Arg::Image(image.clone()),
            };
        }
        version.launch(&args, &range)?;
        Ok(None)
    })
}

pub fn enqueue_nd_range(
    queue: Ref<Queue>,
    kernel: Ref<Kernel>,
    dimensions: cl_uint,
    offset: In<usize>,
    global: In<usize>,
    local: In<usize>,
    order: Order,
) -> Result<()> {
    require((1..=3).contains(&dimensions), CL_INVALID_WORK_DIMENSION)?;
    let read = |sizes: &In<usize>, rest: u32, too_large: cl_int| -> Result<Option<[u32; 3]>> {
        let Some(sizes) = sizes.slice(dimensions as usize) else { return Ok(None) };
        require(sizes.iter().all(|&size| u32::try_from(size).is_ok()), too_large)?;
        Ok(Some(std::array::from_fn(|axis| sizes.get(axis).map_or(rest, |&size| size as u32))))
    };
    let range = Range {
        dimensions,
        // Since OpenCL 2.1, no global size is an empty range.
        global: read(&global, 1, CL_INVALID_GLOBAL_WORK_SIZE)?.unwrap_or_default(),
        offset: read(&offset, 0, CL_INVALID_GLOBAL_OFFSET)?.unwrap_or_default(),
        local: read(&local, 1, CL_INVALID_WORK_ITEM_SIZE)?,
        uniform: false,
    };
    let fits = |axis: usize| u64::from(range.global[axis]) + u64::from(range.offset[axis]) <= 1 << 32;
    require((0..3).all(fits), CL_INVALID_GLOBAL_OFFSET)?;
    enqueue(&queue, &kernel, CL_COMMAND_NDRANGE_KERNEL, range, order)
}

pub fn enqueue_task(queue: Ref<Queue>, kernel: Ref<Kernel>, order: Order) -> Result<()> {
    enqueue(&queue, &kernel, CL_COMMAND_TASK, Range::new(&[1]).with_local(&[1]), order)
}
