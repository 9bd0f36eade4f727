//! The boundary with C.
//!
//! Only [`entry`] makes the pointer types here, from the arguments of an OpenCL call. Their methods
//! are safe on the strength of that call's contract: a pointer that is not null reaches as many
//! elements as the call's other arguments say, for as long as the specification says.

#![allow(unsafe_code)]

mod callback;
mod entry;
pub mod exports;
mod info;
mod object;
mod pointer;
mod table;

pub use callback::{Callback, ContextNotify, Destructors, EventNotify, ObjectNotify};
pub use entry::{Ignored, Order};
pub use info::{Info, named_version, version};
pub use object::{Handle, Handles, Kind, Raw, Ref, WeakRef, release, retain};
pub use pointer::{HostAllocation, HostPtr, In, Out, Text};

/// Writes to standard output, after whatever the host's C library still holds for it.
pub fn print(text: &[u8]) {
    use std::io::Write;
    // SAFETY: a null stream means every output stream.
    unsafe { libc::fflush(std::ptr::null_mut()) };
    let mut output = std::io::stdout().lock();
    // Like C's printf, a kernel's does not fail the program when nobody reads it.
    let _ = output.write_all(text).and_then(|()| output.flush());
}
