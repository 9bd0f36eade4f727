//! An open device, and waiting for its commands. Its other methods sit with their topics.

use crate::setup::Context;
use crate::stream::Stream;
use crate::{Adapter, Buffer, DeviceInfo, Result, Ticket, Timestamp};
use parking_lot::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

/// An open device. Clones share it, and all methods may be called from any thread.
#[derive(Clone)]
pub struct Device(Arc<Shared>);

struct Shared {
    context: Arc<Context>,
    stream: Mutex<Stream>,
    /// The last batch known to have run, readable without the lock.
    completed: Arc<AtomicU64>,
    placeholder: OnceLock<Buffer>,
}

impl Device {
    pub(crate) fn new(context: Arc<Context>) -> Result<Self> {
        let completed = Arc::<AtomicU64>::default();
        let stream = Mutex::new(Stream::new(context.clone(), completed.clone())?);
        Ok(Self(Arc::new(Shared { context, stream, completed, placeholder: OnceLock::new() })))
    }

    pub fn info(&self) -> &DeviceInfo {
        self.0.context.info()
    }

    pub fn adapter(&self) -> &Adapter {
        &self.0.context.adapter
    }

    /// Sends what kernels print to `sink` instead of standard output. It is called once for each
    /// launch that prints, in order, before a wait for that launch returns, and must not use the device.
    pub fn set_printf_sink(&self, sink: impl FnMut(&[u8]) + Send + 'static) {
        self.stream().printf_sink = Box::new(sink);
    }

    /// The point after every command given so far.
    pub fn ticket(&self) -> Ticket {
        self.stream().ticket()
    }

    /// Notes the time at which every command given so far has run.
    pub fn timestamp(&self) -> Result<Timestamp> {
        self.stream().timestamp()
    }

    /// Hands the commands given so far to the device.
    pub fn flush(&self) -> Result<()> {
        self.stream().flush()
    }

    /// Whether `ticket` is known to have been reached. Only waiting and [`Device::poll`] find out.
    pub fn has_reached(&self, ticket: Ticket) -> bool {
        self.0.completed.load(Ordering::Acquire) >= ticket.0
    }

    /// Takes note of what the device has finished, without waiting.
    pub fn poll(&self) -> Result<()> {
        self.stream().retire()
    }

    /// Blocks until every command before `ticket` has run. Other threads can go on giving commands.
    pub fn wait(&self, ticket: Ticket) -> Result<()> {
        if !self.has_reached(ticket) {
            let fence = self.stream().fence_of(ticket)?;
            let waited = fence.map_or(Ok(()), |fence| fence.watch());
            self.stream().retire_after(waited)?;
        }
        self.adapter().instance.check()
    }

    /// Blocks until every command given so far has run.
    pub fn finish(&self) -> Result<()> {
        self.wait(self.ticket())
    }

    pub(crate) fn context(&self) -> &Arc<Context> {
        &self.0.context
    }

    pub(crate) fn stream(&self) -> parking_lot::MutexGuard<'_, Stream> {
        self.0.stream.lock()
    }

    /// What a descriptor shows for a null pointer.
    pub(crate) fn placeholder(&self) -> Result<&Buffer> {
        if let Some(buffer) = self.0.placeholder.get() {
            return Ok(buffer);
        }
        let buffer = self.buffer(256)?;
        Ok(self.0.placeholder.get_or_init(|| buffer))
    }
}
