//! The optional features and properties that a compute module can use. One chain of structures
//! serves twice: the driver fills it with what it has, and it goes back to enable the same.

use ash::{amd, arm, ext, khr, nv, vk};
use std::ffi::{CStr, c_char};

const V1_1: u32 = vk::API_VERSION_1_1;
const V1_2: u32 = vk::API_VERSION_1_2;
const V1_3: u32 = vk::API_VERSION_1_3;
const NEVER: u32 = u32::MAX;

/// An extension, and the version that made it part of Vulkan.
pub type Source = (&'static CStr, u32);

pub const FLOAT_CONTROLS: Source = (khr::shader_float_controls::NAME, V1_2);
pub const SPIRV_1_4: Source = (khr::spirv_1_4::NAME, V1_2);
pub const NON_SEMANTIC_INFO: Source = (khr::shader_non_semantic_info::NAME, V1_3);
pub const PUSH_DESCRIPTOR: Source = (khr::push_descriptor::NAME, NEVER);
pub const PORTABILITY_SUBSET: Source = (khr::portability_subset::NAME, NEVER);
const SUBGROUP_SIZE_CONTROL: Source = (ext::subgroup_size_control::NAME, V1_3);
const MAINTENANCE_4: Source = (khr::maintenance4::NAME, V1_3);

/// A device's version and extensions.
pub struct Support {
    pub version: u32,
    pub extensions: Vec<vk::ExtensionProperties>,
}

impl Support {
    pub fn has(&self, (name, core): Source) -> bool {
        self.version >= core
            || self.extensions.iter().any(|listed| listed.extension_name_as_c_str() == Ok(name))
    }

    /// The extensions to enable so that all of [`Features`] may be.
    pub fn extensions_to_enable(&self) -> Vec<*const c_char> {
        let featureless = [FLOAT_CONTROLS, SPIRV_1_4, NON_SEMANTIC_INFO, PUSH_DESCRIPTOR];
        let wanted = Features::SOURCES.iter().chain(&featureless);
        wanted
            .filter(|source| self.version < source.1 && self.has(**source))
            .map(|source| source.0.as_ptr())
            .collect()
    }
}

/// Declares a set of structures, of which `link` chains those that the device knows.
macro_rules! chain {
    ($name:ident of $head:ident { $($field:ident: $ty:ident = $source:expr,)* }) => {
        #[derive(Default)]
        pub struct $name {
            $(pub $field: vk::$ty<'static>,)*
        }

        impl $name {
            pub fn link(&mut self, support: &Support) -> vk::$head<'_> {
                let mut head = vk::$head::default();
                $(if support.has($source) {
                    self.$field.p_next = std::ptr::null_mut();
                    head = head.push_next(&mut self.$field);
                })*
                head
            }
        }
    };
    ($name:ident of $head:ident, with sources { $($field:ident: $ty:ident = $source:expr,)* }) => {
        chain!($name of $head { $($field: $ty = $source,)* });

        impl $name {
            const SOURCES: &[Source] = &[$($source),*];
        }
    };
}

chain!(Features of PhysicalDeviceFeatures2, with sources {
    storage_16bit: PhysicalDevice16BitStorageFeatures = (khr::_16bit_storage::NAME, V1_1),
    variable_pointers: PhysicalDeviceVariablePointersFeatures = (khr::variable_pointers::NAME, V1_1),
    storage_8bit: PhysicalDevice8BitStorageFeatures = (khr::_8bit_storage::NAME, V1_2),
    narrow: PhysicalDeviceShaderFloat16Int8Features = (khr::shader_float16_int8::NAME, V1_2),
    atomic_int64: PhysicalDeviceShaderAtomicInt64Features = (khr::shader_atomic_int64::NAME, V1_2),
    addresses: PhysicalDeviceBufferDeviceAddressFeatures = (khr::buffer_device_address::NAME, V1_2),
    memory_model: PhysicalDeviceVulkanMemoryModelFeatures = (khr::vulkan_memory_model::NAME, V1_2),
    indexing: PhysicalDeviceDescriptorIndexingFeatures = (ext::descriptor_indexing::NAME, V1_2),
    uniform_layout: PhysicalDeviceUniformBufferStandardLayoutFeatures =
        (khr::uniform_buffer_standard_layout::NAME, V1_2),
    subgroup_types: PhysicalDeviceShaderSubgroupExtendedTypesFeatures =
        (khr::shader_subgroup_extended_types::NAME, V1_2),
    subgroup_size: PhysicalDeviceSubgroupSizeControlFeatures = SUBGROUP_SIZE_CONTROL,
    dot_product: PhysicalDeviceShaderIntegerDotProductFeatures = (khr::shader_integer_dot_product::NAME, V1_3),
    maintenance_4: PhysicalDeviceMaintenance4Features = MAINTENANCE_4,
    atomic_float: PhysicalDeviceShaderAtomicFloatFeaturesEXT = (ext::shader_atomic_float::NAME, NEVER),
    subgroup_rotate: PhysicalDeviceShaderSubgroupRotateFeaturesKHR = (khr::shader_subgroup_rotate::NAME, NEVER),
    reconvergence: PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR =
        (khr::shader_maximal_reconvergence::NAME, NEVER),
    workgroup_layout: PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR =
        (khr::workgroup_memory_explicit_layout::NAME, NEVER),
    portability: PhysicalDevicePortabilitySubsetFeaturesKHR = PORTABILITY_SUBSET,
});

chain!(Properties of PhysicalDeviceProperties2 {
    subgroups: PhysicalDeviceSubgroupProperties = (c"", V1_1),
    ids: PhysicalDeviceIDProperties = (c"", V1_1),
    maintenance_3: PhysicalDeviceMaintenance3Properties = (khr::maintenance3::NAME, V1_1),
    maintenance_4: PhysicalDeviceMaintenance4Properties = MAINTENANCE_4,
    driver: PhysicalDeviceDriverProperties = (khr::driver_properties::NAME, V1_2),
    floats: PhysicalDeviceFloatControlsProperties = FLOAT_CONTROLS,
    subgroup_size: PhysicalDeviceSubgroupSizeControlProperties = SUBGROUP_SIZE_CONTROL,
    push_descriptors: PhysicalDevicePushDescriptorPropertiesKHR = PUSH_DESCRIPTOR,
    nvidia_cores: PhysicalDeviceShaderSMBuiltinsPropertiesNV = (nv::shader_sm_builtins::NAME, NEVER),
    amd_cores: PhysicalDeviceShaderCoreProperties2AMD = (amd::shader_core_properties2::NAME, NEVER),
    arm_cores: PhysicalDeviceShaderCoreBuiltinsPropertiesARM = (arm::shader_core_builtins::NAME, NEVER),
});

impl Features {
    /// What the device has, with the part of Vulkan 1.0 that compute modules use.
    pub fn query(
        instance: &ash::Instance,
        device: vk::PhysicalDevice,
        support: &Support,
    ) -> (vk::PhysicalDeviceFeatures, Self) {
        let mut features = Self::default();
        let mut head = features.link(support);
        // SAFETY: the chain holds only structures that the device knows.
        unsafe { instance.get_physical_device_features2(device, &mut head) };
        let all = head.features;
        let core = vk::PhysicalDeviceFeatures {
            shader_int16: all.shader_int16,
            shader_int64: all.shader_int64,
            shader_float64: all.shader_float64,
            shader_storage_image_extended_formats: all.shader_storage_image_extended_formats,
            shader_storage_image_read_without_format: all.shader_storage_image_read_without_format,
            shader_storage_image_write_without_format: all.shader_storage_image_write_without_format,
            ..Default::default()
        };
        features.addresses.buffer_device_address_capture_replay = vk::FALSE;
        features.addresses.buffer_device_address_multi_device = vk::FALSE;
        (core, features)
    }
}
