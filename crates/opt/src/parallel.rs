//! Shares the functions of a large module among threads. No result depends on which thread made it.

use std::sync::{Mutex, PoisonError};
use std::thread;

/// A thread starts in the time that a pass takes over a few thousand instructions.
const WORK_PER_THREAD: usize = 10_000;

/// Calls `visit` on each item. `size` gives an item's instructions.
pub(crate) fn for_each<T: Send>(items: &mut [T], size: impl Fn(&T) -> usize, visit: impl Fn(&mut T) + Sync) {
    let (total, largest) =
        items.iter().map(size).fold((0, 0), |(total, largest), size| (total + size, size.max(largest)));
    let wanted = (total - largest) / WORK_PER_THREAD;
    if wanted == 0 {
        return items.iter_mut().for_each(visit);
    }
    let helpers = wanted.min(thread::available_parallelism().map_or(0, |count| count.get() - 1));
    let batch = items.len().div_ceil(16 * (helpers + 1));
    let queue = Mutex::new(items.chunks_mut(batch));
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work = || std::iter::from_fn(next).flatten().for_each(&visit);
    thread::scope(|scope| {
        // A thread that cannot start leaves its share to the others.
        (0..helpers).for_each(|_| drop(thread::Builder::new().spawn_scoped(scope, work)));
        work();
    });
}
