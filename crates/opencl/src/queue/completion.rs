//! Noticing that issued commands have run.
//!
//! A device lists, in order, the commands that have an event or an epilogue. Whichever thread finds
//! that the device has got further completes them, so a plain wait involves no other thread.

use super::Event;
use super::event::Times;
use crate::device::Device;
use crate::error::{Error, Result};
use crate::ffi::Ref;
use parking_lot::Mutex;
use spiracl::runtime::Ticket;
use std::collections::VecDeque;
use std::ops::Range;

/// What the host does once the device has run a command, such as copying out a read.
pub type Epilogue = Box<dyn FnOnce() -> Result<()> + Send>;

struct Issued {
    ticket: Ticket,
    event: Option<Ref<Event>>,
    /// With the addresses of the host memory that is not ready until it has run.
    epilogue: Option<(Epilogue, Range<usize>)>,
}

#[derive(Default)]
pub struct Completions(Mutex<VecDeque<Issued>>);

impl Device {
    /// Notes that a command has just been issued, and returns the ticket that follows it.
    pub(super) fn expect_completion(
        &self,
        event: Option<(&Ref<Event>, Option<Times>)>,
        epilogue: Option<(Epilogue, Range<usize>)>,
    ) -> Result<Ticket> {
        let device = self.runtime()?;
        if event.is_none() && epilogue.is_none() {
            return Ok(device.ticket());
        }
        let mut issued = self.completions.0.lock();
        let ticket = device.ticket();
        let event = event.map(|(event, times)| {
            event.issued(ticket, times);
            event.clone()
        });
        issued.push_back(Issued { ticket, event, epilogue });
        drop(issued);
        self.complete(Ok(())).map(|()| ticket)
    }

    /// Blocks until `ticket` is reached and the commands before it are complete.
    pub(super) fn wait(&self, ticket: Ticket) -> Result<()> {
        let device = self.runtime()?;
        let waited = device.wait(ticket).map_err(Error::from);
        self.complete(if device.has_reached(ticket) { Ok(()) } else { waited }).and(waited)
    }

    /// Makes progress without blocking.
    pub(super) fn poll(&self) -> Result<()> {
        let device = self.runtime()?;
        self.complete(device.flush().and_then(|()| device.poll()).map_err(Error::from))
    }

    /// Blocks until no earlier command still has to fill any of these addresses.
    pub(super) fn wait_for_host_memory(&self, addresses: &Range<usize>) -> Result<()> {
        let overlaps = |issued: &&Issued| {
            issued
                .epilogue
                .as_ref()
                .is_some_and(|(_, other)| other.start < addresses.end && addresses.start < other.end)
        };
        let ticket = self.completions.0.lock().iter().rfind(overlaps).map(|issued| issued.ticket);
        ticket.map_or(Ok(()), |ticket| self.wait(ticket))
    }

    /// Completes the commands that have run. If the device has failed, so do all the others.
    fn complete(&self, health: Result<()>) -> Result<()> {
        let device = self.runtime()?;
        let mut issued = self.completions.0.lock();
        while let Some(reached) = issued.front().map(|first| device.has_reached(first.ticket))
            && (reached || health.is_err())
            && let Some(Issued { event, epilogue, .. }) = issued.pop_front()
        {
            let outcome = if reached { epilogue.map_or(Ok(()), |(epilogue, _)| epilogue()) } else { health };
            event.inspect(|event| event.finish(outcome));
        }
        health
    }
}
