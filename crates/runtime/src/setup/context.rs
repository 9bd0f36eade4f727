//! The open Vulkan device with its memory allocator, which every object keeps alive.

use crate::memory::Storage;
use crate::{Adapter, DeviceInfo, Result};
use ash::vk;
use gpu_allocator::AllocationSizes;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use spiracl_reflection::{Addressing, Filter, SamplerMask};
use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

pub(crate) struct Context {
    /// Declared before `raw`, so that its memory is freed while the device still exists.
    pub allocator: Mutex<Allocator>,
    pub raw: RawDevice,
    pub push_descriptor: ash::khr::push_descriptor::Device,
    pub adapter: Adapter,
    /// The buffers of [`Device::pinned_buffer`](crate::Device::pinned_buffer), by their host address.
    pub pinned: Mutex<BTreeMap<usize, Weak<Storage>>>,
    samplers: Mutex<FxHashMap<(SamplerMask, bool), vk::Sampler>>,
}

pub(crate) struct RawDevice(ash::Device);

impl std::ops::Deref for RawDevice {
    type Target = ash::Device;

    fn deref(&self) -> &ash::Device {
        &self.0
    }
}

impl Drop for RawDevice {
    fn drop(&mut self) {
        // SAFETY: each of the device's objects holds the context, so none is left.
        unsafe { self.0.destroy_device(None) };
    }
}

impl Context {
    pub fn new(adapter: Adapter) -> Result<Arc<Self>> {
        let raw = RawDevice(adapter.create_device()?);
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: adapter.instance.raw().clone(),
            device: raw.clone(),
            physical_device: adapter.raw,
            debug_settings: Default::default(),
            buffer_device_address: adapter.info.device_addresses,
            // Small first blocks keep the first launch quick; later ones grow.
            allocation_sizes: AllocationSizes::new(16 << 20, 8 << 20)
                .with_max_device_memblock_size(256 << 20)
                .with_max_host_memblock_size(64 << 20),
        })?;
        let push_descriptor = ash::khr::push_descriptor::Device::new(adapter.instance.raw(), &raw);
        Ok(Arc::new(Self {
            allocator: Mutex::new(allocator),
            raw,
            push_descriptor,
            adapter,
            pinned: Mutex::default(),
            samplers: Mutex::default(),
        }))
    }

    pub fn info(&self) -> &DeviceInfo {
        &self.adapter.info
    }

    /// Takes charge of a handle that this device just made.
    pub fn own<H: Handle>(self: &Arc<Self>, handle: H) -> Owned<H> {
        Owned { handle, context: self.clone() }
    }

    /// OpenCL has 20 different samplers, so each is made once for each type of border, and kept.
    pub fn sampler(&self, mask: SamplerMask, integer: bool) -> Result<vk::Sampler> {
        let mut samplers = self.samplers.lock();
        if let Some(&sampler) = samplers.get(&(mask, integer)) {
            return Ok(sampler);
        }
        let address = match mask.addressing() {
            Addressing::Clamp => vk::SamplerAddressMode::CLAMP_TO_BORDER,
            Addressing::Repeat if mask.normalized() => vk::SamplerAddressMode::REPEAT,
            Addressing::MirroredRepeat if mask.normalized() => vk::SamplerAddressMode::MIRRORED_REPEAT,
            _ => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        };
        let filter = if mask.filter() == Filter::Linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
        let border = if integer {
            vk::BorderColor::INT_TRANSPARENT_BLACK
        } else {
            vk::BorderColor::FLOAT_TRANSPARENT_BLACK
        };
        let info = vk::SamplerCreateInfo::default()
            .min_filter(filter)
            .mag_filter(filter)
            .address_mode_u(address)
            .address_mode_v(address)
            .address_mode_w(address)
            .border_color(border)
            .unnormalized_coordinates(!mask.normalized());
        // SAFETY: unnormalised coordinates come only with the clamping modes, as Vulkan demands.
        let sampler = unsafe { self.raw.create_sampler(&info, None) }?;
        samplers.insert((mask, integer), sampler);
        Ok(sampler)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        for sampler in self.samplers.get_mut().values() {
            // SAFETY: batches hold the context, so none is in flight.
            unsafe { self.raw.destroy_sampler(*sampler, None) };
        }
    }
}

/// A Vulkan object that is destroyed when dropped. Whoever records a command that uses it must
/// keep it alive until that command has run.
pub(crate) struct Owned<H: Handle> {
    handle: H,
    pub context: Arc<Context>,
}

impl<H: Handle> std::ops::Deref for Owned<H> {
    type Target = H;

    fn deref(&self) -> &H {
        &self.handle
    }
}

impl<H: Handle> Drop for Owned<H> {
    fn drop(&mut self) {
        // SAFETY: the handle is this device's, has no other owner, and no pending command uses it.
        unsafe { H::DESTROY(&self.context.raw, self.handle, None) };
    }
}

pub(crate) trait Handle: Copy {
    const DESTROY: unsafe fn(&ash::Device, Self, Option<&vk::AllocationCallbacks<'_>>);
}

macro_rules! handles {
    ($($ty:ident => $destroy:ident,)*) => {$(
        impl Handle for vk::$ty {
            const DESTROY: unsafe fn(&ash::Device, Self, Option<&vk::AllocationCallbacks<'_>>) = ash::Device::$destroy;
        }
    )*};
}

handles! {
    Buffer => destroy_buffer,
    BufferView => destroy_buffer_view,
    CommandPool => destroy_command_pool,
    DescriptorPool => destroy_descriptor_pool,
    DescriptorSetLayout => destroy_descriptor_set_layout,
    Event => destroy_event,
    Fence => destroy_fence,
    Image => destroy_image,
    ImageView => destroy_image_view,
    Pipeline => destroy_pipeline,
    PipelineLayout => destroy_pipeline_layout,
    QueryPool => destroy_query_pool,
    ShaderModule => destroy_shader_module,
}
