//! Finding out that a batch has run.
//!
//! Waking a thread takes longer than a short kernel does, so a wait watches for a while before it sleeps.
//! A driver that runs on the CPU tidies up between a batch's last command and its fence. There the batch
//! also sets an event, and the host has its results while that goes on.

use crate::setup::{Context, Owned};
use crate::{DeviceKind, Result};
use ash::vk;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// After this long, the cost of sleeping is a small part of the wait.
const WATCH_GPU: Duration = Duration::from_millis(1);
/// A CPU device wants the processor for itself.
const WATCH_CPU: Duration = Duration::from_micros(100);

pub(crate) struct Fence {
    pub raw: Owned<vk::Fence>,
    /// To be set by the batch's last command.
    pub event: Option<Owned<vk::Event>>,
}

impl Fence {
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        let on_cpu = context.info().kind == DeviceKind::Cpu;
        // SAFETY: the default structures are complete.
        unsafe {
            let raw = context.own(context.raw.create_fence(&Default::default(), None)?);
            let event = on_cpu.then(|| context.raw.create_event(&Default::default(), None)).transpose()?;
            Ok(Self { raw, event: event.map(|event| context.own(event)) })
        }
    }

    fn device(&self) -> &ash::Device {
        &self.raw.context.raw
    }

    /// Whether the host can see the batch's results.
    pub fn has_run(&self) -> Result<bool> {
        match &self.event {
            // SAFETY: the event is alive.
            Some(event) if unsafe { self.device().get_event_status(**event) }? => Ok(true),
            _ => self.is_signaled(),
        }
    }

    /// Whether the driver still uses a batch that has run.
    pub fn lingers(&self) -> Result<bool> {
        Ok(self.event.is_some() && !self.is_signaled()?)
    }

    fn is_signaled(&self) -> Result<bool> {
        // SAFETY: the fence is alive.
        Ok(unsafe { self.device().get_fence_status(*self.raw) }?)
    }

    /// Blocks until the batch [has run](Self::has_run).
    pub fn watch(&self) -> Result<()> {
        let (start, patience) = (Instant::now(), if self.event.is_some() { WATCH_CPU } else { WATCH_GPU });
        while !self.has_run()? {
            if start.elapsed() > patience {
                return self.wait();
            }
            std::thread::yield_now();
        }
        Ok(())
    }

    /// Blocks until the driver has let go of the batch.
    pub fn wait(&self) -> Result<()> {
        // SAFETY: the fence was submitted, and is not reset while it is shared.
        Ok(unsafe { self.device().wait_for_fences(&[*self.raw], true, u64::MAX) }?)
    }

    /// Makes a fence that was submitted ready for another batch.
    pub fn reset(&mut self) -> Result<()> {
        self.wait()?;
        // SAFETY: the batch is over, and `&mut self` rules out other threads.
        unsafe {
            self.event.as_ref().map(|event| self.device().reset_event(**event)).transpose()?;
            Ok(self.device().reset_fences(&[*self.raw])?)
        }
    }
}
