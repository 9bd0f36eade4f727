//! What makes the process start quickly with glibc on Linux. `build.rs` does the linker's part.

#![allow(unsafe_code, reason = "this is the boundary with the C library")]

// With the unwinder linked in, the loader has one shared library less to find and map.
#[link(name = "gcc_eh", kind = "static", modifiers = "-bundle")]
unsafe extern "C" {}

/// Likewise: reading `.npy` headers calls this, and nothing else in the command needs `libm.so`.
#[unsafe(no_mangle)]
extern "C" fn log2(x: f64) -> f64 {
    libm::log2(x)
}

const HUGE_PAGE: usize = 2 << 20;
/// Address space for the heap. Only what is touched takes memory, and the heap can grow past it.
const RESERVED: usize = 256 << 20;
/// More than the heap has free when `main` begins, and what `malloc` pads it by unless told otherwise.
const STEP: usize = 256 << 10;

pub fn prepare() {
    use_huge_pages();
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the pointer is to a live `rlimit`, which a failure leaves as it is.
    unsafe { libc::getrlimit(libc::RLIMIT_STACK, &mut limit) };
    spiracl::note_stack_size(limit.rlim_cur.try_into().unwrap_or(usize::MAX));
}

/// Moves `malloc` on to huge pages, where the kernel offers them.
///
/// Touching a fresh 4 KiB page costs about 3 µs in a virtual machine, and clearing a huge one about 60. A
/// megabyte of small pages would be a third of a typical compilation.
fn use_huge_pages() {
    // SAFETY: these calls only tune `malloc`, take blocks from it that are never used, and advise the kernel
    // about pages. None changes the contents of memory, and a failure leaves the heap as it was.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, i32::MAX);
        libc::mallopt(libc::M_TOP_PAD, RESERVED as i32);
        let block = std::hint::black_box(libc::malloc(STEP));
        libc::mallopt(libc::M_TOP_PAD, STEP as i32);
        if block.is_null() {
            return;
        }
        // Growing the block up to a huge page's boundary makes the next one start there.
        let boundary = (block.addr() + 2 * STEP).next_multiple_of(HUGE_PAGE);
        if libc::madvise(block.with_addr(boundary), RESERVED - HUGE_PAGE - STEP, libc::MADV_HUGEPAGE) == 0 {
            std::hint::black_box(libc::realloc(block, boundary - block.addr()));
        }
    }
}
