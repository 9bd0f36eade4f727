//! From the Vulkan loader to an open device.

mod adapter;
mod context;
mod features;
mod info;
mod instance;
mod mask;

pub use adapter::Adapter;
pub(crate) use context::{Context, Owned};
pub use info::{DeviceInfo, DeviceKind, Limits};
pub use instance::Instance;
