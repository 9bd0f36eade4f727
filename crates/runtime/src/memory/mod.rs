//! Buffers and images, and moving their contents.

mod buffer;
mod copy;
mod format;
mod host;
mod image;
mod region;

pub use buffer::Buffer;
pub(crate) use buffer::Storage;
pub use format::{Access, ChannelOrder, ChannelType, ImageFormat};
pub use host::Download;
pub(crate) use image::Backing;
pub use image::{Image, ImageDescription, ImageKind};
pub use region::{Layout, Place, copy_rectangle};

use crate::Result;
use crate::setup::Context;
use ash::vk;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};
use std::sync::Arc;

/// The memory behind a buffer or image.
struct Memory {
    allocation: Allocation,
    context: Arc<Context>,
}

impl Memory {
    fn new(
        context: &Arc<Context>,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<Self> {
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let request = AllocationCreateDesc { name: "", requirements, location, linear, allocation_scheme };
        let allocation = context.allocator.lock().allocate(&request)?;
        Ok(Self { allocation, context: context.clone() })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // Freeing fails only for memory from another allocator.
        let _ = self.context.allocator.lock().free(std::mem::take(&mut self.allocation));
    }
}
