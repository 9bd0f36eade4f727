//! What a device is and can do, in the terms that the compiler and OpenCL use.

use super::features::{self, Features, Properties, Support};
use ash::vk;
use spiracl_options::{DeviceFeatures, FloatWidths, NarrowStorage};

/// In the order of preference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DeviceKind {
    DiscreteGpu,
    IntegratedGpu,
    VirtualGpu,
    Other,
    Cpu,
}

#[derive(Clone, Debug)]
pub struct DeviceInfo {
    pub name: String,
    pub kind: DeviceKind,
    /// The PCI or Khronos id of the vendor.
    pub vendor_id: u32,
    pub uuid: [u8; 16],
    pub driver: String,
    pub driver_uuid: [u8; 16],
    /// The major and minor version of Vulkan in use.
    pub vulkan_version: (u32, u32),
    /// The minor version of the newest SPIR-V 1 that it takes.
    pub spirv_minor_version: u32,
    /// Absent where the driver does not say.
    pub compute_units: Option<u32>,
    /// Whether buffers live where the host can use them in place.
    pub unified_memory: bool,
    /// Whether buffers have 64-bit addresses that kernels can use.
    pub device_addresses: bool,
    /// Whether modules may keep their reflection.
    pub non_semantic_info: bool,
    pub read_write_images: bool,
    /// Whether subgroups can reduce within clusters.
    pub subgroup_clusters: bool,
    /// What a module may use. The float controls are those that it can ask for, and `fused_fma`
    /// holds only what is known of the driver, as Vulkan does not tell.
    pub features: DeviceFeatures,
    /// Whether `float` can treat denormals differently from `half` and `double`.
    pub independent_denormals: bool,
    pub limits: Limits,
}

/// Sizes are in bytes.
#[derive(Clone, Debug)]
pub struct Limits {
    pub memory: u64,
    pub buffer_size: u64,
    /// How much of a buffer one descriptor can show.
    pub storage_buffer_range: u32,
    /// What the start of a [slice](crate::Buffer::slice) must be a multiple of.
    pub buffer_alignment: u64,
    pub local_memory: u32,
    pub workgroup_items: u32,
    pub workgroup_size: [u32; 3],
    /// Work-groups in one dispatch. A longer range takes several.
    pub workgroup_count: [u32; 3],
    pub subgroup_size: u32,
    pub descriptor_sets: u32,
    /// The size of a set that can be pushed rather than allocated; 0 if none can.
    pub push_descriptors: u32,
    pub storage_buffers: u32,
    pub uniform_buffers: u32,
    pub sampled_images: u32,
    pub storage_images: u32,
    pub samplers: u32,
    /// Buffers and images together.
    pub resources: u32,
    pub image_1d_size: u32,
    pub image_2d_size: u32,
    pub image_3d_size: u32,
    pub image_layers: u32,
    pub texel_buffer_size: u32,
    /// Nanoseconds between two ticks of the device's clock.
    pub timestamp_period: f32,
}

/// What Vulkan says about one device.
pub(super) struct Report {
    pub support: Support,
    pub core_features: vk::PhysicalDeviceFeatures,
    pub features: Features,
    pub core_properties: vk::PhysicalDeviceProperties,
    pub properties: Properties,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    pub unified_memory: bool,
    pub queue_family: u32,
    pub timestamp_bits: u32,
}

fn all(flags: &[vk::Bool32]) -> bool {
    flags.iter().all(|&flag| flag != vk::FALSE)
}

fn text(name: Result<&std::ffi::CStr, std::ffi::FromBytesUntilNulError>) -> String {
    name.unwrap_or_default().to_string_lossy().into_owned()
}

fn host_fuses() -> bool {
    #[cfg(target_arch = "x86_64")]
    return std::arch::is_x86_feature_detected!("fma");
    #[cfg(not(target_arch = "x86_64"))]
    cfg!(target_arch = "aarch64")
}

impl Report {
    pub fn info(&self) -> DeviceInfo {
        let kind = match self.core_properties.device_type {
            vk::PhysicalDeviceType::DISCRETE_GPU => DeviceKind::DiscreteGpu,
            vk::PhysicalDeviceType::INTEGRATED_GPU => DeviceKind::IntegratedGpu,
            vk::PhysicalDeviceType::VIRTUAL_GPU => DeviceKind::VirtualGpu,
            vk::PhysicalDeviceType::CPU => DeviceKind::Cpu,
            _ => DeviceKind::Other,
        };
        let version = self.support.version;
        let driver = &self.properties.driver;
        DeviceInfo {
            name: text(self.core_properties.device_name_as_c_str()),
            kind,
            vendor_id: self.core_properties.vendor_id,
            uuid: self.properties.ids.device_uuid,
            driver: format!(
                "{} {}",
                text(driver.driver_name_as_c_str()),
                text(driver.driver_info_as_c_str())
            ),
            driver_uuid: self.properties.ids.driver_uuid,
            vulkan_version: (vk::api_version_major(version), vk::api_version_minor(version)),
            spirv_minor_version: match vk::api_version_minor(version) {
                1 if self.support.has(features::SPIRV_1_4) => 4,
                1 => 3,
                2 => 5,
                _ => 6,
            },
            compute_units: self.compute_units(kind),
            unified_memory: self.unified_memory,
            device_addresses: version >= vk::API_VERSION_1_2
                && all(&[self.features.addresses.buffer_device_address, self.core_features.shader_int64]),
            non_semantic_info: self.support.has(features::NON_SEMANTIC_INFO),
            read_write_images: self
                .storage_images(self.core_features.shader_storage_image_read_without_format),
            subgroup_clusters: (self.properties.subgroups.supported_operations)
                .contains(vk::SubgroupFeatureFlags::CLUSTERED),
            features: self.module_features(),
            independent_denormals: self.properties.floats.denorm_behavior_independence
                != vk::ShaderFloatControlsIndependence::NONE,
            limits: self.limits(),
        }
    }

    /// OpenCL C never names an image's format. From Vulkan 1.3 each format says whether it allows that.
    fn storage_images(&self, without_format: vk::Bool32) -> bool {
        all(&[without_format]) || self.support.version >= vk::API_VERSION_1_3
    }

    fn compute_units(&self, kind: DeviceKind) -> Option<u32> {
        if kind == DeviceKind::Cpu {
            return std::thread::available_parallelism().ok().map(|count| count.get() as u32);
        }
        let Properties { nvidia_cores, amd_cores, arm_cores, .. } = &self.properties;
        let counts =
            [nvidia_cores.shader_sm_count, amd_cores.active_compute_unit_count, arm_cores.shader_core_count];
        counts.into_iter().find(|&count| count != 0)
    }

    fn subgroups(&self) -> bool {
        use vk::SubgroupFeatureFlags as Operations;
        let subgroups = &self.properties.subgroups;
        let needed = Operations::BASIC
            | Operations::VOTE
            | Operations::ARITHMETIC
            | Operations::BALLOT
            | Operations::SHUFFLE;
        // lavapipe 22 miscounts and misnumbers the subgroups of a work-group.
        let driver = &self.properties.driver;
        let faulty = driver.driver_id == vk::DriverId::MESA_LLVMPIPE
            && text(driver.driver_info_as_c_str()).starts_with("Mesa 22.");
        !faulty
            && subgroups.supported_stages.contains(vk::ShaderStageFlags::COMPUTE)
            && subgroups.supported_operations.contains(needed)
            && all(&[self.features.subgroup_types.shader_subgroup_extended_types])
    }

    /// The widths at which `Fma` is sure to round once. For the rest, kernels that call `fma` find out.
    fn fused_fma(&self) -> FloatWidths {
        // lavapipe hands the instruction to the processor, but older versions split it first.
        let lavapipe_fuses = vk::api_version_major(self.core_properties.driver_version) == 26 && host_fuses();
        match self.properties.driver.driver_id {
            vk::DriverId::NVIDIA_PROPRIETARY => FloatWidths::ALL,
            vk::DriverId::MESA_LLVMPIPE if lavapipe_fuses => FloatWidths { half: false, ..FloatWidths::ALL },
            _ => FloatWidths::NONE,
        }
    }

    /// lavapipe hands both to the processor. Other devices are held only to Vulkan's few ulp.
    fn ieee_divide_sqrt(&self) -> FloatWidths {
        let is_lavapipe = self.properties.driver.driver_id == vk::DriverId::MESA_LLVMPIPE;
        let measured = is_lavapipe && vk::api_version_major(self.core_properties.driver_version) == 26;
        FloatWidths { half: false, float: measured, double: measured }
    }

    fn module_features(&self) -> DeviceFeatures {
        let (core, features) = (&self.core_features, &self.features);
        let Features { storage_8bit, storage_16bit, atomic_int64, atomic_float, workgroup_layout, .. } =
            features;
        let floats = &self.properties.floats;
        let widths = |half, float, double| FloatWidths {
            half: all(&[half, features.narrow.shader_float16]),
            float: all(&[float]),
            double: all(&[double, core.shader_float64, core.shader_int64]),
        };
        let storage = |storage_buffer, uniform_buffer, push_constant| NarrowStorage {
            storage_buffer: all(&[storage_buffer]),
            uniform_buffer: all(&[uniform_buffer]),
            push_constant: all(&[push_constant]),
        };
        DeviceFeatures {
            int8: all(&[features.narrow.shader_int8]),
            int16: all(&[core.shader_int16]),
            int64: all(&[core.shader_int64]),
            fp16: all(&[features.narrow.shader_float16]),
            // The math library takes a `double` apart as a `long`, and OpenCL wants the two together.
            fp64: all(&[core.shader_float64, core.shader_int64]),
            images: self.storage_images(core.shader_storage_image_write_without_format),
            storage_8bit: storage(
                storage_8bit.storage_buffer8_bit_access,
                storage_8bit.uniform_and_storage_buffer8_bit_access,
                storage_8bit.storage_push_constant8,
            ),
            storage_16bit: storage(
                storage_16bit.storage_buffer16_bit_access,
                storage_16bit.uniform_and_storage_buffer16_bit_access,
                storage_16bit.storage_push_constant16,
            ),
            int64_atomics: all(&[
                atomic_int64.shader_buffer_int64_atomics,
                atomic_int64.shader_shared_int64_atomics,
            ]),
            float_atomics: all(&[
                atomic_float.shader_buffer_float32_atomic_add,
                atomic_float.shader_shared_float32_atomic_add,
            ]),
            subgroups: self.subgroups(),
            maximal_reconvergence: all(&[features.reconvergence.shader_maximal_reconvergence]),
            integer_dot_product: all(&[features.dot_product.shader_integer_dot_product]),
            explicit_workgroup_layout: all(&[
                workgroup_layout.workgroup_memory_explicit_layout,
                workgroup_layout.workgroup_memory_explicit_layout8_bit_access,
                workgroup_layout.workgroup_memory_explicit_layout16_bit_access,
            ]),
            unguarded_uniform_loads: self.properties.driver.driver_id == vk::DriverId::MESA_LLVMPIPE,
            simd_lanes: self.properties.driver.driver_id == vk::DriverId::MESA_LLVMPIPE
                && vk::api_version_major(self.core_properties.driver_version) >= 25,
            std430_uniform_layout: all(&[features.uniform_layout.uniform_buffer_standard_layout]),
            signed_zero_inf_nan_preserve: widths(
                floats.shader_signed_zero_inf_nan_preserve_float16,
                floats.shader_signed_zero_inf_nan_preserve_float32,
                floats.shader_signed_zero_inf_nan_preserve_float64,
            ),
            rounding_mode_rte: widths(
                floats.shader_rounding_mode_rte_float16,
                floats.shader_rounding_mode_rte_float32,
                floats.shader_rounding_mode_rte_float64,
            ),
            denorm_preserve: widths(
                floats.shader_denorm_preserve_float16,
                floats.shader_denorm_preserve_float32,
                floats.shader_denorm_preserve_float64,
            ),
            denorm_flush_to_zero: widths(
                floats.shader_denorm_flush_to_zero_float16,
                floats.shader_denorm_flush_to_zero_float32,
                floats.shader_denorm_flush_to_zero_float64,
            ),
            fused_fma: self.fused_fma(),
            ieee_divide_sqrt: self.ieee_divide_sqrt(),
            max_push_constant_size: self.core_properties.limits.max_push_constants_size,
            max_uniform_buffer_size: self.core_properties.limits.max_uniform_buffer_range,
            ..DeviceFeatures::default()
        }
    }

    fn limits(&self) -> Limits {
        let limits = &self.core_properties.limits;
        let heaps = self.memory.memory_heaps_as_slice().iter();
        let local_heaps = heaps.filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
        let memory = local_heaps.map(|heap| heap.size).max().unwrap_or(0);
        let stated_sizes = [
            self.properties.maintenance_3.max_memory_allocation_size,
            self.properties.maintenance_4.max_buffer_size,
        ];
        Limits {
            memory,
            // Rounded down, to leave room for the padding that buffers get.
            buffer_size: stated_sizes.into_iter().filter(|&size| size != 0).fold(memory, u64::min) & !0xffff,
            storage_buffer_range: limits.max_storage_buffer_range,
            // OpenCL aligns every buffer for its widest type, `long16`.
            buffer_alignment: 128
                .max(limits.min_storage_buffer_offset_alignment)
                .max(limits.min_uniform_buffer_offset_alignment)
                .max(limits.min_texel_buffer_offset_alignment),
            local_memory: limits.max_compute_shared_memory_size,
            workgroup_items: limits.max_compute_work_group_invocations,
            workgroup_size: limits.max_compute_work_group_size,
            workgroup_count: limits.max_compute_work_group_count,
            subgroup_size: self.properties.subgroups.subgroup_size.max(1),
            descriptor_sets: limits.max_bound_descriptor_sets,
            push_descriptors: self.properties.push_descriptors.max_push_descriptors,
            storage_buffers: limits.max_per_stage_descriptor_storage_buffers,
            uniform_buffers: limits.max_per_stage_descriptor_uniform_buffers,
            resources: limits.max_per_stage_resources,
            sampled_images: limits.max_per_stage_descriptor_sampled_images,
            storage_images: limits.max_per_stage_descriptor_storage_images,
            samplers: limits.max_per_stage_descriptor_samplers,
            image_1d_size: limits.max_image_dimension1_d,
            image_2d_size: limits.max_image_dimension2_d,
            image_3d_size: limits.max_image_dimension3_d,
            image_layers: limits.max_image_array_layers,
            texel_buffer_size: limits.max_texel_buffer_elements,
            timestamp_period: limits.timestamp_period,
        }
    }

    /// Whether an image's view can rearrange its channels. Only a layered driver may be unable to.
    pub fn swizzles(&self) -> bool {
        !self.support.has(features::PORTABILITY_SUBSET)
            || all(&[self.features.portability.image_view_format_swizzle])
    }

    /// The most subgroups in a work-group whose subgroup size is pinned, if it can be pinned.
    pub fn pinned_subgroups(&self) -> Option<u32> {
        let control = &self.properties.subgroup_size;
        let available = all(&[self.features.subgroup_size.subgroup_size_control])
            && control.required_subgroup_size_stages.contains(vk::ShaderStageFlags::COMPUTE);
        available.then_some(control.max_compute_workgroup_subgroups)
    }
}
