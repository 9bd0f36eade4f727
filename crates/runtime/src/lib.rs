//! Runs compute modules on Vulkan, binding them by their reflection.
//!
//! An [`Instance`] opens the Vulkan loader and lists [`Adapter`]s. Opening one gives a [`Device`],
//! which makes [`Buffer`]s, [`Image`]s and [`Module`]s and takes commands from any thread.
//!
//! Commands behave as if they ran one after another, in the order of the calls. They are recorded
//! into batches, with a barrier only where one depends on another, and they keep what they use
//! alive. A [`Ticket`] names a point in that order to wait for.
//!
//! ```no_run
//! # fn main() -> Result<(), spiracl_runtime::Error> {
//! # let words: Vec<u32> = Vec::new();
//! use spiracl_runtime::{Arg, Instance, Range};
//!
//! let device = Instance::from_environment()?.default_adapter()?.open()?;
//! let kernel = device.load(&words)?.kernel("scale")?;
//! let data = device.buffer_from(&[0; 4096])?;
//! device.launch(&kernel, &[Arg::Buffer(data.clone()), Arg::bytes(&2f32.to_ne_bytes())], &Range::new(&[1024]))?;
//! let result = device.read_to_vec(&data)?;
//! # Ok(())
//! # }
//! ```

// This crate is the boundary with Vulkan.
#![allow(unsafe_code)]

mod device;
mod error;
mod launch;
mod memory;
mod printf;
mod setup;
mod stream;

pub use device::Device;
pub use error::{Error, Result};
pub use launch::{Arg, Kernel, Module, Range, RangeError};
pub use memory::{
    Access, Buffer, ChannelOrder, ChannelType, Download, Image, ImageDescription, ImageFormat, ImageKind,
    Layout, Place, copy_rectangle,
};
pub use setup::{Adapter, DeviceInfo, DeviceKind, Instance, Limits};
pub use stream::{Ticket, Timestamp, host_time};
