//! Device timestamps, placed on the host's clock.
//!
//! Differences come from the device's ticks, so they are exact. The two clocks are tied together by
//! the fact that a batch runs between its submission and the sight of its fence, and are tied afresh
//! whenever drift or a wrapped counter breaks that.

use crate::{Adapter, Ticket};
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::Instant;

/// Nanoseconds on a steady clock whose start is arbitrary.
pub fn host_time() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_nanos() as u64 + 1
}

/// A moment in a device's work.
#[derive(Clone)]
pub struct Timestamp {
    ticket: Ticket,
    time: Arc<OnceLock<u64>>,
}

impl Timestamp {
    pub(super) fn new(ticket: Ticket) -> Self {
        Self { ticket, time: Arc::default() }
    }

    /// What to wait for before asking for the time.
    pub fn ticket(&self) -> Ticket {
        self.ticket
    }

    /// The moment on the clock of [`host_time`], once the ticket has been reached.
    pub fn nanoseconds(&self) -> Option<u64> {
        self.time.get().copied()
    }
}

pub(super) struct Clock {
    period: f64,
    tick_mask: u64,
    /// The latest tick that was resolved, and its time.
    last: (u64, u64),
}

impl Clock {
    pub fn new(adapter: &Adapter) -> Self {
        let tick_mask = u64::MAX.checked_shr(64 - adapter.timestamp_bits).unwrap_or(0);
        Self { period: adapter.info.limits.timestamp_period.into(), tick_mask, last: (0, 0) }
    }

    fn time_of(&self, tick: u64) -> u64 {
        let elapsed = tick.wrapping_sub(self.last.0) & self.tick_mask;
        self.last.1.saturating_add((elapsed as f64 * self.period) as u64)
    }

    /// Gives the timestamps of one batch their times.
    pub fn resolve(&mut self, submitted_at: u64, ticks: &[u64], timestamps: &[Timestamp]) {
        let (Some(&first), Some(&last)) = (ticks.first(), ticks.last()) else { return };
        if self.time_of(first) < submitted_at || self.time_of(last) > host_time() {
            self.last = (first, submitted_at.max(self.last.1));
        }
        for (&tick, timestamp) in ticks.iter().zip(timestamps) {
            timestamp.time.get_or_init(|| self.time_of(tick));
        }
        self.last = (last, self.time_of(last));
    }
}
