//! The driver's heap does not grow with the work that has been done.

use crate::platform::alone;
use crate::session::*;
use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicIsize, Ordering};

/// Counts blocks. Unlike bytes, they do not depend on how long a list once was.
struct Counting {
    in_use: AtomicIsize,
    made: AtomicIsize,
}

#[global_allocator]
static BLOCKS: Counting = Counting { in_use: AtomicIsize::new(0), made: AtomicIsize::new(0) };

unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.in_use.fetch_add(1, Ordering::Relaxed);
        self.made.fetch_add(1, Ordering::Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        self.in_use.fetch_sub(1, Ordering::Relaxed);
        unsafe { System.dealloc(block, layout) }
    }
}

#[test]
fn launches_and_builds_leave_nothing_behind() {
    // In a process of its own, where no other test allocates.
    if !alone("growth::launches_and_builds_leave_nothing_behind", &[]) {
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
        BLOCKS.in_use.load(Ordering::Relaxed)
    };
    let (before, after) = (blocks_after(10), blocks_after(100));
    // A few more batches may have been in flight at once. A leak is at least one block a build.
    assert!(after - before < 50, "{before} blocks became {after}");
    assert_eq!(session.read(count), [110 * 20]);
}

#[test]
fn a_launch_allocates_nothing() {
    if !alone("growth::a_launch_allocates_nothing", &[]) {
        return;
    }
    let session = Session::new(0);
    let count = session.buffer(&[0]);
    let kernel =
        session.kernel("kernel void k(global int *count, int step) { *count += step; }", "", &[count]);
    let made_after = |launches: i32| {
        for step in 0..launches {
            assert_eq!(set(kernel, 1, step), CL_SUCCESS);
            ok!(clEnqueueTask(session.queue, kernel, 0, null(), null_mut()));
            ok!(clFinish(session.queue));
        }
        BLOCKS.made.load(Ordering::Relaxed)
    };
    let (before, after) = (made_after(100), made_after(1000));
    // One more batch may have been in flight at once.
    assert!(after - before < 20, "{} allocations", after - before);
    assert_eq!(session.read(count), [100 * 99 / 2 + 1000 * 999 / 2]);
}
