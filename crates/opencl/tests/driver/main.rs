//! The driver, called as an ICD loader calls it: through the dispatch table of its objects.

// These are C's calls. Each passes pointers to live values of the types that OpenCL prescribes.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

#[macro_use]
mod session;

mod events;
mod growth;
mod kernels;
mod memory;
mod platform;
mod programs;
