//! Events: the state of a command, or of something that the application does.

use super::Queue;
use super::worker::{NOTIFIER, WATCHER};
use crate::context::Context;
use crate::error::{Error, OrCode, Result, fail, require};
use crate::ffi::{Callback, EventNotify, Handles, HostPtr, Info, Kind, Ref};
use opencl_sys::*;
use parking_lot::{Condvar, Mutex};
use smallvec::SmallVec;
use spiracl::runtime::{Ticket, Timestamp, host_time};

pub struct Event {
    pub(super) context: Ref<Context>,
    /// Absent for a user event.
    pub(super) queue: Option<Ref<Queue>>,
    kind: cl_command_type,
    queued_at: u64,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// Falls from `CL_QUEUED` to `CL_COMPLETE`, or to an error.
    status: cl_int,
    ticket: Option<Ticket>,
    times: Option<Times>,
    /// Each with the status that it waits for.
    callbacks: Vec<(cl_int, Callback<EventNotify>)>,
}

pub(super) enum Moment {
    Host(u64),
    Device(Timestamp),
}

pub(super) struct Times {
    pub submitted: u64,
    pub start: Moment,
    pub end: Moment,
}

/// How far an event has got, as a command that waits for it sees it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Progress {
    /// It depends on something that the application has yet to do.
    Waiting,
    /// It is complete, or will be with no more help.
    Assured,
    Failed,
}

impl Kind for Event {
    const INVALID: cl_int = CL_INVALID_EVENT;
}

impl Event {
    fn create(
        context: Ref<Context>,
        queue: Option<Ref<Queue>>,
        kind: cl_command_type,
        status: cl_int,
    ) -> Ref<Self> {
        let queued_at = if queue.as_ref().is_some_and(|queue| queue.profiles()) { host_time() } else { 0 };
        let state = Mutex::new(State { status, ..State::default() });
        Ref::new(Self { context, queue, kind, queued_at, state, changed: Condvar::new() })
    }

    pub(super) fn for_command(queue: &Ref<Queue>, kind: cl_command_type) -> Ref<Self> {
        Self::create(queue.context.clone(), Some(queue.clone()), kind, CL_QUEUED)
    }

    pub(super) fn progress(&self) -> Progress {
        match &*self.state.lock() {
            State { status: ..CL_COMPLETE, .. } => Progress::Failed,
            State { status: CL_COMPLETE, .. } | State { ticket: Some(_), .. } => Progress::Assured,
            _ => Progress::Waiting,
        }
    }

    /// Blocks until the event is complete or has failed.
    pub(super) fn wait(&self) -> Result<()> {
        let mut state = self.state.lock();
        self.changed.wait_while(&mut state, |state| state.status > CL_COMPLETE && state.ticket.is_none());
        if let (Some(queue), Some(ticket), 1..) = (&self.queue, state.ticket, state.status) {
            parking_lot::MutexGuard::unlocked(&mut state, || queue.device.wait(ticket))?;
        }
        require(state.status == CL_COMPLETE, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    }
}

impl Ref<Event> {
    pub(super) fn issued(&self, ticket: Ticket, times: Option<Times>) {
        let mut state = self.state.lock();
        (state.ticket, state.times) = (Some(ticket), times);
        self.set_status(&mut state, CL_SUBMITTED);
    }

    pub(super) fn finish(&self, outcome: Result<()>) {
        self.set_status(&mut self.state.lock(), outcome.map_or_else(|error| error.0, |()| CL_COMPLETE));
        if let Err(Error(code)) = outcome
            && code != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
        {
            let notify = self.context.notify;
            NOTIFIER.run(move || notify.call(&format!("a command failed with error {code}")));
        }
    }

    /// Also sends off the callbacks that are due, and has the event watched for the others.
    fn set_status(&self, state: &mut State, status: cl_int) {
        state.status = status;
        self.changed.notify_all();
        state.callbacks.sort_by_key(|&(awaited, _)| -awaited);
        for (awaited, callback) in state.callbacks.extract_if(.., |(awaited, _)| *awaited >= status) {
            let event = self.clone();
            NOTIFIER
                .run(move || callback.call(event.raw(), if status < CL_COMPLETE { status } else { awaited }));
        }
        if state.ticket.is_some() && !state.callbacks.is_empty() {
            let event = self.clone();
            // A failure reaches the callbacks as the event's status.
            WATCHER.run(move || _ = event.wait());
        }
    }
}

pub fn create_user_event(context: Ref<Context>) -> Result<Ref<Event>> {
    Ok(Event::create(context, None, CL_COMMAND_USER, CL_SUBMITTED))
}

pub fn set_user_event_status(event: Ref<Event>, status: cl_int) -> Result<()> {
    require(event.queue.is_none(), CL_INVALID_EVENT)?;
    require(status <= CL_COMPLETE, CL_INVALID_VALUE)?;
    let mut state = event.state.lock();
    require(state.status == CL_SUBMITTED, CL_INVALID_OPERATION)?;
    event.set_status(&mut state, status);
    drop(state);
    event.context.blocked.advance();
    Ok(())
}

pub fn wait_for_events(count: cl_uint, events: Handles<Event>) -> Result<()> {
    require(count != 0, CL_INVALID_VALUE)?;
    let events: SmallVec<[_; 4]> = events.get(count, CL_INVALID_VALUE)?;
    require(events.iter().all(|event| event.context == events[0].context), CL_INVALID_CONTEXT)?;
    // Every event is waited for, even after one has failed.
    let outcomes: SmallVec<[_; 4]> = events.iter().map(|event| event.wait()).collect();
    outcomes.into_iter().collect()
}

pub fn set_callback(
    event: Ref<Event>,
    awaited: cl_int,
    callback: Callback<EventNotify>,
    data: HostPtr,
) -> Result<()> {
    require((CL_COMPLETE..=CL_SUBMITTED).contains(&awaited), CL_INVALID_VALUE)?;
    let mut state = event.state.lock();
    state.callbacks.push((awaited, callback.required()?.with(data)?));
    let status = state.status;
    event.set_status(&mut state, status);
    Ok(())
}

/// Applications spin on the status, so asking for it makes progress.
fn current_status(event: &Event) -> cl_int {
    if let Some(queue) = event.queue.as_ref().filter(|_| event.state.lock().status == CL_SUBMITTED) {
        // A failure becomes the status.
        let _ = queue.device.poll();
    }
    event.state.lock().status
}

pub fn get_info(event: Ref<Event>, name: cl_event_info) -> Result<Info> {
    Ok(match name {
        CL_EVENT_COMMAND_QUEUE => (&event.queue).into(),
        CL_EVENT_CONTEXT => (&event.context).into(),
        CL_EVENT_COMMAND_TYPE => event.kind.into(),
        CL_EVENT_COMMAND_EXECUTION_STATUS => current_status(&event).into(),
        CL_EVENT_REFERENCE_COUNT => event.references().into(),
        _ => return fail(CL_INVALID_VALUE),
    })
}

pub fn get_profiling_info(event: Ref<Event>, name: cl_profiling_info) -> Result<Info> {
    require(current_status(&event) == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE)?;
    let state = event.state.lock();
    let times = state.times.as_ref().or_code(CL_PROFILING_INFO_NOT_AVAILABLE)?;
    let time = |moment: &Moment| match moment {
        Moment::Host(time) => Ok(*time),
        Moment::Device(timestamp) => timestamp.nanoseconds().or_code(CL_PROFILING_INFO_NOT_AVAILABLE),
    };
    let start = time(&times.start)?.max(times.submitted);
    Ok(Info::from(match name {
        CL_PROFILING_COMMAND_QUEUED => event.queued_at,
        CL_PROFILING_COMMAND_SUBMIT => times.submitted,
        CL_PROFILING_COMMAND_START => start,
        CL_PROFILING_COMMAND_END | CL_PROFILING_COMMAND_COMPLETE => time(&times.end)?.max(start),
        _ => return fail(CL_INVALID_VALUE),
    }))
}
