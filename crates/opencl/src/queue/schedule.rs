//! When a command is issued.
//!
//! A command with nothing to wait for is issued at once, and allocates nothing unless it has an
//! event. Any other is held in its queue, and the queue is listed in its context. Setting a user
//! event then issues what it can from the listed queues, until a pass makes no progress.

use super::event::{Moment, Progress, Times};
use super::{Epilogue, Event, Queue};
use crate::error::{Error, Result, fail, require};
use crate::ffi::{Order, Ref};
use opencl_sys::*;
use parking_lot::Mutex;
use smallvec::SmallVec;
use spiracl::runtime::{self, Ticket, host_time};
use std::collections::VecDeque;
use std::ops::Range;

type Waits = SmallVec<[Ref<Event>; 4]>;

/// Gives a command to the device, and returns what the host must do once it has run.
pub trait Action: FnOnce(&runtime::Device) -> Result<Option<Epilogue>> + Send + 'static {}

impl<F: FnOnce(&runtime::Device) -> Result<Option<Epilogue>> + Send + 'static> Action for F {}

/// What the scheduler needs to know about a command.
pub struct Request {
    pub kind: cl_command_type,
    pub blocking: bool,
    /// The addresses of the host memory that it reads or writes.
    pub host: Option<Range<usize>>,
}

impl From<cl_command_type> for Request {
    fn from(kind: cl_command_type) -> Self {
        Self { kind, blocking: false, host: None }
    }
}

struct Held {
    request: Request,
    waits: Waits,
    event: Ref<Event>,
    action: Box<dyn Action>,
}

#[derive(Default)]
pub struct State {
    held: VecDeque<Held>,
    /// Reached when every command that was issued has run.
    issued: Ticket,
}

/// The queues of a context that hold commands.
#[derive(Default)]
pub struct Blocked(Mutex<Vec<Ref<Queue>>>);

impl Blocked {
    /// Issues every command that no longer has to wait.
    pub fn advance(&self) {
        loop {
            let queues = self.0.lock().clone();
            if queues.iter().filter(|queue| queue.issue_held()).count() == 0 {
                return;
            }
        }
    }
}

fn is_ready(waits: &Waits) -> bool {
    waits.iter().all(|event| event.progress() != Progress::Waiting)
}

impl Ref<Queue> {
    pub fn enqueue(
        &self,
        request: impl Into<Request>,
        order: Order,
        action: impl FnOnce(&runtime::Device) -> Result<Option<Epilogue>> + Send + 'static,
    ) -> Result<()> {
        let request = request.into();
        let waits: Waits =
            order.waits.get(order.count, CL_INVALID_EVENT_WAIT_LIST).or(fail(CL_INVALID_EVENT_WAIT_LIST))?;
        require(waits.iter().all(|event| event.context == self.context), CL_INVALID_CONTEXT)?;
        let (blocking, new_event) = (request.blocking, || Event::for_command(self, request.kind));

        let mut state = self.state.lock();
        let event = if state.held.is_empty() && is_ready(&waits) {
            let event = (!order.event.is_null()).then(new_event);
            match self.issue(&mut state, &request, &waits, event.as_ref(), action) {
                Err(error @ Error(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)) if !blocking => {
                    event.iter().for_each(|event| event.finish(Err(error)));
                }
                issued => issued?,
            }
            let ticket = state.issued;
            drop(state);
            if blocking {
                self.device.wait(ticket)?;
            }
            event
        } else {
            if state.held.is_empty() {
                self.context.blocked.0.lock().push(self.clone());
            }
            let event = new_event();
            state.held.push_back(Held { request, waits, event: event.clone(), action: Box::new(action) });
            drop(state);
            // What it waits for may have happened meanwhile.
            self.context.blocked.advance();
            if blocking {
                event.wait()?;
            }
            Some(event)
        };
        if let Some(event) = event.filter(|_| !order.event.is_null()) {
            order.event.set(event.give());
        }
        Ok(())
    }

    /// Returns whether any held command was issued.
    fn issue_held(&self) -> bool {
        let mut state = self.state.lock();
        let mut progressed = false;
        while let Some(Held { request, waits, event, action }) =
            self.next_ready(&state).and_then(|index| state.held.remove(index))
        {
            progressed = true;
            if let Err(error) = self.issue(&mut state, &request, &waits, Some(&event), action) {
                event.finish(Err(error));
            }
        }
        if progressed {
            if state.held.is_empty() {
                self.context.blocked.0.lock().retain(|queue| queue != self);
            }
            // The application may have flushed already. A failure shows at its next wait.
            let _ = super::flush(self.clone());
        }
        progressed
    }

    fn next_ready(&self, state: &State) -> Option<usize> {
        for (index, held) in state.held.iter().enumerate() {
            let follows_all =
                matches!(held.request.kind, CL_COMMAND_MARKER | CL_COMMAND_BARRIER) && held.waits.is_empty();
            if is_ready(&held.waits) && (index == 0 || !follows_all) {
                return Some(index);
            }
            if self.flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0
                || held.request.kind == CL_COMMAND_BARRIER
            {
                break;
            }
        }
        None
    }

    fn issue(
        &self,
        state: &mut State,
        request: &Request,
        waits: &Waits,
        event: Option<&Ref<Event>>,
        action: impl Action,
    ) -> Result<()> {
        for wait in waits {
            let in_our_stream = wait.queue.as_ref().is_some_and(|queue| queue.device == self.device);
            let failed =
                if in_our_stream { wait.progress() == Progress::Failed } else { wait.wait().is_err() };
            require(!failed, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)?;
        }
        if let Some(addresses) = &request.host {
            self.device.wait_for_host_memory(addresses)?;
        }
        let device = self.device.runtime()?;
        let (epilogue, times) = match event.filter(|_| self.profiles()) {
            None => (action(device)?, None),
            Some(_) => {
                let submitted = host_time();
                let start = self.start_moment(request)?;
                let epilogue = action(device)?;
                let on_host = matches!(start, Moment::Host(_)) && device.has_reached(device.ticket());
                let end =
                    if on_host { Moment::Host(host_time()) } else { Moment::Device(device.timestamp()?) };
                (epilogue, Some(Times { submitted, start, end }))
            }
        };
        state.issued = self
            .device
            .expect_completion(event.map(|event| (event, times)), epilogue.zip(request.host.clone()))?;
        Ok(())
    }

    /// The host does part of a transfer's work, at once. To be timed, it must not start before its turn.
    fn start_moment(&self, request: &Request) -> Result<Moment> {
        if request.host.is_none() {
            return Ok(Moment::Device(self.device.runtime()?.timestamp()?));
        }
        self.device.wait(self.device.runtime()?.ticket())?;
        Ok(Moment::Host(host_time()))
    }

    pub(super) fn held_events(&self) -> Vec<Ref<Event>> {
        self.state.lock().held.iter().map(|held| held.event.clone()).collect()
    }

    pub(super) fn wait_for_issued(&self) -> Result<()> {
        let ticket = self.state.lock().issued;
        self.device.wait(ticket)
    }
}
