//! A device that is not open yet.

use super::features::{Features, Properties, Support};
use super::info::Report;
use crate::{Device, DeviceInfo, Error, Instance, Result};
use ash::vk;

/// A Vulkan 1.1 device with a compute queue.
#[derive(Clone)]
pub struct Adapter {
    /// Lower a limit or clear a feature before opening, and the device behaves as that poorer one.
    pub info: DeviceInfo,
    pub(crate) instance: Instance,
    pub(crate) raw: vk::PhysicalDevice,
    pub(crate) queue_family: u32,
    pub(crate) timestamp_bits: u32,
    pub(crate) pinned_subgroups: Option<u32>,
    pub(crate) swizzles: bool,
}

impl Report {
    /// `None` for a device that cannot run kernels.
    fn query(instance: &Instance, raw: vk::PhysicalDevice) -> Option<Self> {
        let vulkan = instance.raw();
        // SAFETY: `raw` comes from this instance.
        let (core_properties, families, memory, extensions) = unsafe {
            (
                vulkan.get_physical_device_properties(raw),
                vulkan.get_physical_device_queue_family_properties(raw),
                vulkan.get_physical_device_memory_properties(raw),
                vulkan.enumerate_device_extension_properties(raw).ok()?,
            )
        };
        let support = Support { version: core_properties.api_version.min(instance.version()), extensions };
        if support.version < vk::API_VERSION_1_1 {
            return None;
        }
        let family =
            families.iter().position(|family| family.queue_flags.contains(vk::QueueFlags::COMPUTE))?;
        let (core_features, features) = Features::query(vulkan, raw, &support);
        let mut properties = Properties::default();
        // SAFETY: the chain holds only structures that the device knows.
        unsafe { vulkan.get_physical_device_properties2(raw, &mut properties.link(&support)) };
        let unified = [vk::PhysicalDeviceType::INTEGRATED_GPU, vk::PhysicalDeviceType::CPU];
        let mut report = Self {
            support,
            core_features,
            features,
            core_properties,
            properties,
            memory,
            unified_memory: unified.contains(&core_properties.device_type),
            queue_family: family as u32,
            timestamp_bits: families[family].timestamp_valid_bits,
        };
        instance.mask().apply(&mut report);
        Some(report)
    }
}

impl Adapter {
    pub(super) fn query(instance: &Instance, raw: vk::PhysicalDevice) -> Option<Self> {
        let report = Report::query(instance, raw)?;
        Some(Self {
            info: report.info(),
            instance: instance.clone(),
            raw,
            queue_family: report.queue_family,
            timestamp_bits: report.timestamp_bits,
            pinned_subgroups: report.pinned_subgroups(),
            swizzles: report.swizzles(),
        })
    }

    /// Opens the device, with every feature that a compute module can use.
    pub fn open(&self) -> Result<Device> {
        Device::new(super::Context::new(self.clone())?)
    }

    pub(super) fn create_device(&self) -> Result<ash::Device> {
        let Report { support, core_features, mut features, .. } =
            Report::query(&self.instance, self.raw).ok_or(Error::DeviceLost)?;
        let mut features = features.link(&support).features(core_features);
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(self.queue_family)
            .queue_priorities(&[1.0])];
        let extensions = support.extensions_to_enable();
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .push_next(&mut features);
        // SAFETY: `info` enables only what the device reported.
        Ok(unsafe { self.instance.raw().create_device(self.raw, &info, None) }?)
    }
}
