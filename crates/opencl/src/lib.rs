//! An OpenCL 3.0 installable client driver on Vulkan, with the compiler in process.
//!
//! Each OpenCL function is a safe Rust function in the module of its topic, named as in the
//! specification without `cl`. `ffi` holds all that is unsafe: it turns C's arguments into their
//! parameters, and their results into C's.

mod context;
mod device;
mod error;
mod ffi;
mod kernel;
mod log;
mod memory;
mod platform;
mod program;
mod queue;
mod sampler;

pub use ffi::exports::*;
