//! Markers and barriers: commands that do nothing but take their turn.

use super::{Event, Queue};
use crate::error::{Result, require};
use crate::ffi::{Handles, Order, Out, Raw, Ref};
use opencl_sys::*;

pub fn enqueue_marker_with_wait_list(queue: Ref<Queue>, order: Order) -> Result<()> {
    queue.enqueue(CL_COMMAND_MARKER, order, |_| Ok(None))
}

pub fn enqueue_barrier_with_wait_list(queue: Ref<Queue>, order: Order) -> Result<()> {
    queue.enqueue(CL_COMMAND_BARRIER, order, |_| Ok(None))
}

pub fn enqueue_marker(queue: Ref<Queue>, event: Out<Raw>) -> Result<()> {
    require(!event.is_null(), CL_INVALID_VALUE)?;
    enqueue_marker_with_wait_list(queue, Order::new(0, None, Some(event))?)
}

pub fn enqueue_barrier(queue: Ref<Queue>) -> Result<()> {
    enqueue_barrier_with_wait_list(queue, Order::new(0, None, None)?)
}

pub fn enqueue_wait_for_events(queue: Ref<Queue>, count: cl_uint, events: Handles<Event>) -> Result<()> {
    require(count != 0, CL_INVALID_VALUE)?;
    events.get::<Vec<_>>(count, CL_INVALID_VALUE)?;
    enqueue_barrier_with_wait_list(queue, Order::new(count, Some(events), None)?)
}
