//! The one ordered stream of a device's commands.
//!
//! Commands are numbered and recorded into the open batch. Each resource remembers the last command
//! that read it and the last that wrote it, and the stream remembers the last command that a barrier
//! covers: a command needs a barrier when it conflicts with a later one than that. A batch holds
//! what its commands use until its fence is seen, and is then reused, so a steady stream of commands
//! allocates nothing. An idle device is fed after a few commands or a long one, and a busy one in ever
//! larger batches.

mod batch;
mod clock;
mod fence;
mod staging;

pub(crate) use batch::descriptor_pool;
pub use clock::{Timestamp, host_time};
pub(crate) use staging::STAGING_BLOCK;

use crate::printf::PendingOutput;
use crate::setup::Context;
use crate::{Error, Result};
use ash::vk;
use batch::Batch;
use fence::Fence;
use std::collections::VecDeque;
use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// Beyond this many batches in flight the host waits, which bounds memory.
const MAX_IN_FLIGHT: usize = 8;
/// The commands in a batch for an idle device. Each batch in flight doubles it.
const SMALLEST_BATCH: u64 = 4;
/// Longer batches save nothing, and Vulkan drivers keep the memory that the longest took.
const LARGEST_BATCH: u64 = 128;

/// A point in a device's order of commands. The default is the start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket(pub(crate) u64);

/// The last uses of a resource. Only the holder of the stream's lock changes them.
#[derive(Default)]
pub(crate) struct Usage {
    batch: AtomicU64,
    writing_batch: AtomicU64,
    reading_command: AtomicU64,
    writing_command: AtomicU64,
}

/// Something that commands use.
pub(crate) trait Resource: Send + Sync + 'static {
    fn usage(&self) -> &Usage;
}

type PrintfSink = Box<dyn FnMut(&[u8]) + Send>;

pub(crate) struct Stream {
    context: Arc<Context>,
    queue: vk::Queue,
    open: Batch,
    in_flight: VecDeque<Batch>,
    spare: Vec<Batch>,
    completed: Arc<AtomicU64>,
    /// The number of the command being prepared.
    command: u64,
    /// The first command of the open batch.
    first_command: u64,
    /// Every command up to this one is behind a barrier.
    ordered_command: u64,
    barrier_due: bool,
    /// The last batch with a command that may have touched any buffer at all.
    untracked_batch: u64,
    /// Set once the device can no longer be trusted to run commands.
    failure: Option<Error>,
    staging: staging::Blocks,
    clock: clock::Clock,
    pub printf_sink: PrintfSink,
}

impl Stream {
    pub fn new(context: Arc<Context>, completed: Arc<AtomicU64>) -> Result<Self> {
        Ok(Self {
            // SAFETY: the device was made with this queue.
            queue: unsafe { context.raw.get_device_queue(context.adapter.queue_family, 0) },
            open: Batch::new(&context, 1)?,
            in_flight: VecDeque::new(),
            spare: Vec::new(),
            completed,
            command: 1,
            first_command: 1,
            ordered_command: 0,
            barrier_due: false,
            untracked_batch: 0,
            failure: None,
            staging: staging::Blocks::default(),
            clock: clock::Clock::new(&context.adapter),
            printf_sink: Box::new(print),
            context,
        })
    }

    pub fn ticket(&self) -> Ticket {
        Ticket(self.open.serial - u64::from(!self.open.recording))
    }

    /// The point after which the host may read a resource, or with `write`, change it.
    pub fn host_ticket(&self, usage: &Usage, write: bool) -> Ticket {
        let batch = if write { &usage.batch } else { &usage.writing_batch };
        Ticket(batch.load(Ordering::Relaxed).max(self.untracked_batch))
    }

    /// Keeps a resource alive until the next command has run.
    pub fn keep<R: Resource>(&mut self, resource: &Arc<R>) {
        if resource.usage().batch.swap(self.open.serial, Ordering::Relaxed) != self.open.serial {
            self.open.resources.push(resource.clone());
        }
    }

    /// Declares that the next command reads a resource, or with `write`, changes it.
    pub fn access<R: Resource>(&mut self, resource: &Arc<R>, write: bool) {
        self.keep(resource);
        let usage = resource.usage();
        let mut conflict = usage.writing_command.load(Ordering::Relaxed);
        if write {
            conflict = conflict.max(usage.reading_command.load(Ordering::Relaxed));
            usage.writing_command.store(self.command, Ordering::Relaxed);
            usage.writing_batch.store(self.open.serial, Ordering::Relaxed);
        } else {
            usage.reading_command.store(self.command, Ordering::Relaxed);
        }
        self.barrier_due |= conflict > self.ordered_command;
    }

    /// Records the next command, which `record` writes into the command buffer. An `untracked` one
    /// may use buffers that it has not declared, so it overlaps nothing.
    pub fn record(
        &mut self,
        untracked: bool,
        record: impl FnOnce(&ash::Device, vk::CommandBuffer),
    ) -> Result<Ticket> {
        let commands = self.commands()?;
        if (self.barrier_due || untracked) && self.ordered_command + 1 < self.command {
            self.open.barrier();
            self.ordered_command = self.command - 1;
        }
        record(&self.context.raw, commands);
        let ticket = Ticket(self.open.serial);
        self.command += 1;
        self.barrier_due = untracked;
        if untracked {
            self.untracked_batch = ticket.0;
        }
        if self.command - self.first_command >= LARGEST_BATCH.min(SMALLEST_BATCH << self.in_flight.len()) {
            self.flush()?;
        }
        Ok(ticket)
    }

    /// The open batch's command buffer, begun if need be.
    fn commands(&mut self) -> Result<vk::CommandBuffer> {
        self.healthy()?;
        if !self.open.recording {
            self.open.begin()?;
            self.ordered_command = self.command - 1;
        }
        Ok(self.open.commands)
    }

    /// A descriptor set for the next command.
    pub fn descriptor_set(&mut self, layout: vk::DescriptorSetLayout) -> Result<vk::DescriptorSet> {
        self.open.descriptor_set(layout)
    }

    /// Prints `output` once the next command has run.
    pub fn print_later(&mut self, output: PendingOutput) {
        self.open.outputs.push(output);
    }

    pub fn timestamp(&mut self) -> Result<Timestamp> {
        if self.open.timestamps.len() == batch::TIMESTAMPS {
            self.flush()?;
        }
        self.commands()?;
        self.open.timestamp()
    }

    pub fn flush(&mut self) -> Result<()> {
        self.healthy()?;
        if !self.open.recording {
            return Ok(());
        }
        // The device starts first, and the next batch is made ready while it works.
        let submitted = self.open.submit(self.queue);
        self.note(submitted)?;
        let serial = self.open.serial + 1;
        let next = match self.spare.iter().rposition(Batch::is_reusable) {
            Some(index) => self.spare.swap_remove(index).renew(serial),
            None => Batch::new(&self.context, serial),
        };
        let next = self.note(next)?;
        self.in_flight.push_back(std::mem::replace(&mut self.open, next));
        self.first_command = self.command;
        if self.in_flight.len() > MAX_IN_FLIGHT { self.wait_for_oldest() } else { self.retire() }
    }

    /// Flushes after a long command, unless the device has work in hand and more behind that.
    pub fn feed(&mut self) -> Result<()> {
        self.retire()?;
        if self.in_flight.len() < 2 { self.flush() } else { Ok(()) }
    }

    /// Blocks until no batch holds anything.
    pub fn drain(&mut self) -> Result<()> {
        self.flush()?;
        while !self.in_flight.is_empty() {
            self.wait_for_oldest()?;
        }
        Ok(())
    }

    /// The fence that signals `ticket`, unless it has been reached.
    pub fn fence_of(&mut self, ticket: Ticket) -> Result<Option<Arc<Fence>>> {
        self.healthy()?;
        if ticket.0 == self.open.serial {
            self.flush()?;
        }
        Ok(self.in_flight.iter().find(|batch| batch.serial == ticket.0).map(|batch| batch.fence.clone()))
    }

    fn wait_for_oldest(&mut self) -> Result<()> {
        let waited = self.in_flight.front().map_or(Ok(()), |batch| batch.fence.wait());
        self.retire_after(waited)
    }

    pub fn retire_after(&mut self, waited: Result<()>) -> Result<()> {
        self.note(waited)?;
        self.retire()
    }

    /// Delivers the times and output of the batches that have run, and lets go of them when it may.
    pub fn retire(&mut self) -> Result<()> {
        self.healthy()?;
        let retired = self.retire_batches();
        self.note(retired)
    }

    fn retire_batches(&mut self) -> Result<()> {
        // A fence covers all that was submitted before it, though earlier fences may be seen later.
        let mut finished = self.in_flight.len();
        while finished != 0 && !self.in_flight[finished - 1].fence.has_run()? {
            finished -= 1;
        }
        for batch in self.in_flight.range_mut(..finished) {
            batch.deliver(&mut self.clock, &mut self.printf_sink)?;
            self.completed.fetch_max(batch.serial, Ordering::Release);
        }
        while finished != 0
            && !self.in_flight[0].fence.lingers()?
            && let Some(mut batch) = self.in_flight.pop_front()
        {
            batch.resources.clear();
            self.spare.push(batch);
            finished -= 1;
        }
        Ok(())
    }

    fn healthy(&self) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// Makes a failure permanent: commands have been lost, so later ones would compute nonsense.
    fn note<T>(&mut self, result: Result<T>) -> Result<T> {
        result.map_err(|error| {
            let error = self.context.adapter.instance.check().err().unwrap_or(error);
            self.failure.insert(error).clone()
        })
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // Errors are dropped: there is no caller left, and a lost device is idle anyway.
        let _ = self.flush();
        // SAFETY: only this stream uses the queue.
        let _ = unsafe { self.context.raw.queue_wait_idle(self.queue) };
        let _ = self.retire();
    }
}

fn print(text: &[u8]) {
    let mut output = std::io::stdout().lock();
    // Like C's printf, a kernel's does not fail the program when nobody reads it.
    let _ = output.write_all(text).and_then(|()| output.flush());
}
