//! The driver's heap does not grow with the work that has been done.

use crate::platform::with_drivers;
use crate::session::*;
use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicIsize, Ordering};

/// Counts the blocks in use. Unlike bytes, they do not depend on how long a list once was.
struct Counting(AtomicIsize);

#[global_allocator]
static BLOCKS: Counting = Counting(AtomicIsize::new(0));

unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.0.fetch_add(1, Ordering::Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        self.0.fetch_sub(1, Ordering::Relaxed);
        unsafe { System.dealloc(block, layout) }
    }
}

#[test]
fn launches_and_builds_leave_nothing_behind() {
    // In a process of its own, where no other test allocates.
    if !with_drivers("growth::launches_and_builds_leave_nothing_behind", str::to_string) {
        return;
    }
    let session = Session::new(CL_QUEUE_PROFILING_ENABLE);
    let count = session.buffer(&[0]);
    let blocks_after = |builds: usize| {
        for _ in 0..builds {
            let kernel = session.kernel("kernel void k(global int *count) { ++*count; }", "", &[count]);
            (0..20).for_each(|_| ok!(clReleaseEvent(session.launch(kernel, 1, &[]))));
            ok!(clReleaseKernel(kernel));
            ok!(clFinish(session.queue));
        }
        BLOCKS.0.load(Ordering::Relaxed)
    };
    let (before, after) = (blocks_after(10), blocks_after(100));
    // A few more batches may have been in flight at once. A leak is at least one block a build.
    assert!(after - before < 50, "{before} blocks became {after}");
    assert_eq!(session.read(count), [110 * 20]);
}
