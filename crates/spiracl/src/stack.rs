//! Keeps the compiler within the stack, whatever thread a host calls it on.
//!
//! The stages that recurse have limits on their depth. Where the thread has less room left than reaching those takes,
//! the stage runs on a stack of its own.

use std::cell::Cell;

/// More than any stage takes at its limits. Code that is built for debugging takes twice as much.
const NEEDED: usize = if cfg!(debug_assertions) { 3 << 20 } else { 3 << 19 };

thread_local! {
    static IS_AMPLE: Cell<bool> = const { Cell::new(false) };
}

/// Says how large this thread's stack is, which saves asking: for a main thread, glibc reads a file to answer.
#[doc(hidden)]
pub fn note_stack_size(bytes: usize) {
    IS_AMPLE.set(bytes >= 2 * NEEDED);
}

pub(crate) fn with_room<T>(stage: impl FnOnce() -> T) -> T {
    if IS_AMPLE.get() { stage() } else { stacker::maybe_grow(NEEDED, 2 * NEEDED, stage) }
}
