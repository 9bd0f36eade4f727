//! Many small jobs on every core, with progress shown.

use std::io::IsTerminal;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

/// A counter on standard error: one line that changes on a terminal, and a line for each tenth in a log.
pub struct Progress<'a> {
    label: &'a str,
    total: usize,
    done: AtomicUsize,
}

impl<'a> Progress<'a> {
    pub fn new(label: &'a str, total: usize) -> Self {
        Self { label, total, done: AtomicUsize::new(0) }
    }

    pub fn step(&self) {
        let (label, total) = (self.label, self.total);
        let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
        if std::io::stderr().is_terminal() {
            eprint!("\r{label}: {done}/{total}{}", if done == total { "\n" } else { "" });
        } else if done * 10 / total != (done - 1) * 10 / total {
            eprintln!("{label}: {done}/{total}");
        }
    }
}

/// The result of `job` for each item, in order.
pub fn map<T: Sync, R: Send>(label: &str, items: &[T], job: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let progress = Progress::new(label, items.len());
    let next = AtomicUsize::new(0);
    let results = Mutex::new(Vec::new());
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                let claims = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                for index in claims.take_while(|&index| index < items.len()) {
                    let result = job(&items[index]);
                    results.lock().expect("no job panics under the lock").push((index, result));
                    progress.step();
                }
            });
        }
    });
    let mut results = results.into_inner().expect("no job panics under the lock");
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
