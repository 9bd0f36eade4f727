//! The driver's two threads. Neither starts unless the application sets an event callback.

use crate::ffi::Destructors;
use crate::log;
use std::sync::OnceLock;
use std::sync::mpsc::{Sender, channel};

/// Calls the application's callbacks, with none of the driver's locks held.
pub static NOTIFIER: Worker = Worker::new("spiracl-notify");
/// Waits for the events that have callbacks, since the application may not.
pub static WATCHER: Worker = Worker::new("spiracl-watch");

type Job = Box<dyn FnOnce() + Send>;

/// A thread that runs jobs in order.
pub struct Worker {
    name: &'static str,
    jobs: OnceLock<Sender<Job>>,
}

impl Worker {
    const fn new(name: &'static str) -> Self {
        Self { name, jobs: OnceLock::new() }
    }

    pub fn run(&self, job: impl FnOnce() + Send + 'static) {
        let jobs = self.jobs.get_or_init(|| {
            let (sender, receiver) = channel::<Job>();
            // If there is no thread the receiver is dropped, and each job says so below.
            let _ = std::thread::Builder::new().name(self.name.into()).spawn(|| {
                for job in receiver {
                    job();
                    Destructors::call_scheduled();
                }
            });
            sender
        });
        if jobs.send(Box::new(job)).is_err() {
            log::always(format_args!("a callback is lost, as the thread {} is not running", self.name));
        }
    }
}
