//! `clGetDeviceInfo`. What the language has comes from the compiler's own options, so the two agree.

use super::Device;
use crate::error::{OrCode, Result};
use crate::ffi::{Info, Ref, named_version, version};
use crate::platform::{self, PLATFORM};
use opencl_sys::*;
use spiracl::NEWEST_SPIRV_MINOR;
use spiracl::options::Extension;

/// Limits that only bound arrays in hosts. They are well above what OpenCL demands.
const MAX_CONSTANT_ARGUMENTS: u32 = 64;
const MAX_PARAMETER_BYTES: usize = 4096;
/// Program-scope variables travel in one string of the module's reflection.
const MAX_VARIABLE_BYTES: usize = 64 << 10;

pub fn get_info(device: Ref<Device>, name: cl_device_info) -> Result<Info> {
    let groups = [
        Device::identity,
        Device::language,
        Device::numbers,
        Device::execution,
        Device::memory,
        Device::images,
    ];
    groups.iter().find_map(|group| group(&device, name)).or_else(|| absent(name)).or_code(CL_INVALID_VALUE)
}

fn vendor_name(id: u32) -> &'static str {
    match id {
        0x1002 => "Advanced Micro Devices, Inc.",
        0x1010 => "Imagination Technologies",
        0x106b => "Apple",
        0x10de => "NVIDIA Corporation",
        0x13b5 => "ARM",
        0x14e4 => "Broadcom",
        0x1ae0 => "Google",
        0x5143 => "Qualcomm",
        0x8086 => "Intel Corporation",
        0x10005 => "Mesa",
        _ => "Unknown",
    }
}

impl Device {
    fn identity(&self, name: cl_device_info) -> Option<Info> {
        let info = &self.adapter.info;
        Some(match name {
            CL_DEVICE_TYPE => self.device_type().into(),
            CL_DEVICE_NAME => (&info.name).into(),
            CL_DEVICE_VENDOR => vendor_name(info.vendor_id).into(),
            CL_DEVICE_VENDOR_ID => info.vendor_id.into(),
            CL_DEVICE_PLATFORM => (&*PLATFORM).into(),
            CL_DEVICE_VERSION => platform::VERSION.into(),
            CL_DEVICE_NUMERIC_VERSION => version(3, 0).into(),
            CL_DRIVER_VERSION => format!("{} on {}", env!("CARGO_PKG_VERSION"), info.driver.trim()).into(),
            CL_DEVICE_PROFILE => if info.features.int64 { "FULL_PROFILE" } else { "EMBEDDED_PROFILE" }.into(),
            CL_DEVICE_UUID_KHR => info.uuid.into(),
            CL_DRIVER_UUID_KHR => info.driver_uuid.into(),
            // The form that OpenCL prescribes for a driver that has never been submitted.
            CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED => "v0000-01-01-00".into(),
            CL_DEVICE_AVAILABLE | CL_DEVICE_COMPILER_AVAILABLE | CL_DEVICE_LINKER_AVAILABLE => true.into(),
            CL_DEVICE_REFERENCE_COUNT => 1u32.into(),
            _ => return None,
        })
    }

    fn defined(&self, features: bool) -> impl Iterator<Item = Extension> {
        let all = Extension::ALL.iter().copied();
        all.filter(move |&extension| extension.is_feature() == features && self.abilities.defines(extension))
    }

    fn extensions(&self) -> Vec<(&'static str, cl_version)> {
        let language = self.defined(false).map(|extension| {
            (extension.name(), version(if extension == Extension::KhrIntegerDotProduct { 2 } else { 1 }, 0))
        });
        platform::EXTENSIONS.into_iter().map(|name| (name, version(1, 0))).chain(language).collect()
    }

    fn language(&self, name: cl_device_info) -> Option<Info> {
        let atomics = CL_DEVICE_ATOMIC_ORDER_RELAXED
            | CL_DEVICE_ATOMIC_ORDER_ACQ_REL
            | CL_DEVICE_ATOMIC_ORDER_SEQ_CST
            | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP
            | CL_DEVICE_ATOMIC_SCOPE_DEVICE
            | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;
        Some(match name {
            CL_DEVICE_OPENCL_C_VERSION => "OpenCL C 1.2 spiracl".into(),
            CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR => version(1, 2).into(),
            CL_DEVICE_OPENCL_C_ALL_VERSIONS => [version(1, 0), version(1, 1), version(1, 2), version(3, 0)]
                .map(|number| named_version("OpenCL C", number))
                .into(),
            CL_DEVICE_OPENCL_C_FEATURES => {
                Vec::from_iter(self.defined(true).map(|feature| named_version(feature.name(), version(3, 0))))
                    .into()
            }
            CL_DEVICE_EXTENSIONS => {
                Vec::from_iter(self.extensions().iter().map(|&(name, _)| name)).join(" ").into()
            }
            CL_DEVICE_EXTENSIONS_WITH_VERSION => {
                Vec::from_iter(self.extensions().iter().map(|&(name, number)| named_version(name, number)))
                    .into()
            }
            CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT
            | CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT
            | CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT => true.into(),
            CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES => atomics.into(),
            CL_DEVICE_ATOMIC_FENCE_CAPABILITIES => (atomics | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM).into(),
            CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR => (CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT
                | CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED)
                .into(),
            CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE | CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE => {
                MAX_VARIABLE_BYTES.into()
            }
            CL_DEVICE_PRINTF_BUFFER_SIZE => (self.abilities.interface.printf_buffer_size as usize).into(),
            _ => return None,
        })
    }

    fn numbers(&self, name: cl_device_info) -> Option<Info> {
        let features = &self.abilities.device;
        let config = |present: bool, denormals: bool| {
            let always = CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_FMA;
            if present { always | if denormals { CL_FP_DENORM } else { 0 } } else { 0 }
        };
        Some(match name {
            CL_DEVICE_HALF_FP_CONFIG => config(features.fp16, features.denorm_preserve.half).into(),
            CL_DEVICE_SINGLE_FP_CONFIG => {
                (config(true, features.denorm_preserve.float) | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT).into()
            }
            // OpenCL allows no `double` without denormals. The documentation lists the devices that flush them.
            // Only conversions can name a rounding mode, and they have all four.
            CL_DEVICE_DOUBLE_FP_CONFIG => {
                let directed = if features.fp64 { CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF } else { 0 };
                (config(features.fp64, true) | directed).into()
            }
            CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR
            | CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT
            | CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT
            | CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT
            | CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR
            | CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT
            | CL_DEVICE_NATIVE_VECTOR_WIDTH_INT
            | CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT => 1u32.into(),
            CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG | CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG => {
                u32::from(features.int64).into()
            }
            CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF | CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF => {
                u32::from(features.fp16).into()
            }
            CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE | CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE => {
                u32::from(features.fp64).into()
            }
            CL_DEVICE_ADDRESS_BITS => self.address_bits().into(),
            CL_DEVICE_ENDIAN_LITTLE => true.into(),
            _ => return None,
        })
    }

    fn execution(&self, name: cl_device_info) -> Option<Info> {
        let limits = self.limits();
        let subgroups = if self.has_subgroups() { limits.workgroup_items / limits.subgroup_size } else { 0 };
        Some(match name {
            CL_DEVICE_MAX_COMPUTE_UNITS => self.adapter.info.compute_units.unwrap_or(1).into(),
            CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS => 3u32.into(),
            CL_DEVICE_MAX_WORK_ITEM_SIZES => limits.workgroup_size.map(|size| size as usize).into(),
            CL_DEVICE_MAX_WORK_GROUP_SIZE => (limits.workgroup_items as usize).into(),
            CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => (limits.subgroup_size as usize).into(),
            CL_DEVICE_MAX_NUM_SUB_GROUPS => subgroups.into(),
            CL_DEVICE_MAX_PARAMETER_SIZE => MAX_PARAMETER_BYTES.into(),
            CL_DEVICE_EXECUTION_CAPABILITIES => CL_EXEC_KERNEL.into(),
            CL_DEVICE_QUEUE_ON_HOST_PROPERTIES => crate::queue::SUPPORTED_PROPERTIES.into(),
            CL_DEVICE_PROFILING_TIMER_RESOLUTION => (limits.timestamp_period.ceil() as usize).max(1).into(),
            CL_DEVICE_PREFERRED_INTEROP_USER_SYNC => true.into(),
            _ => return None,
        })
    }

    fn memory(&self, name: cl_device_info) -> Option<Info> {
        let limits = self.limits();
        // OpenCL demands that one buffer can take a quarter of the memory, or 1 GiB.
        let reachable = if self.max_allocation() < 1 << 30 { 4 * self.max_allocation() } else { u64::MAX };
        let on_cpu = self.device_type() == CL_DEVICE_TYPE_CPU;
        Some(match name {
            CL_DEVICE_GLOBAL_MEM_SIZE => limits.memory.min(reachable).into(),
            CL_DEVICE_MAX_MEM_ALLOC_SIZE => self.max_allocation().into(),
            // Constant memory is global memory here.
            CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE => self.max_allocation().min(1 << 30).into(),
            CL_DEVICE_MAX_CONSTANT_ARGS => limits.storage_buffers.min(MAX_CONSTANT_ARGUMENTS).into(),
            CL_DEVICE_LOCAL_MEM_TYPE => if on_cpu { CL_GLOBAL } else { CL_LOCAL }.into(),
            CL_DEVICE_LOCAL_MEM_SIZE => u64::from(limits.local_memory).into(),
            CL_DEVICE_MEM_BASE_ADDR_ALIGN => (8 * limits.buffer_alignment as u32).into(),
            CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE => 128u32.into(),
            CL_DEVICE_HOST_UNIFIED_MEMORY => self.adapter.info.unified_memory.into(),
            // Vulkan describes no cache, but hosts divide by the size of a line.
            CL_DEVICE_GLOBAL_MEM_CACHE_TYPE => CL_NONE.into(),
            CL_DEVICE_GLOBAL_MEM_CACHE_SIZE => 0u64.into(),
            CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE => 64u32.into(),
            _ => return None,
        })
    }

    fn images(&self, name: cl_device_info) -> Option<Info> {
        let limits = self.limits();
        let count = |limit: u32| if self.has_images() { limit } else { 0 };
        let size = |limit: u32| if self.has_images() { limit as usize } else { 0 };
        Some(match name {
            CL_DEVICE_IMAGE_SUPPORT => self.has_images().into(),
            CL_DEVICE_MAX_READ_IMAGE_ARGS => count(limits.sampled_images.min(128)).into(),
            CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS if !self.adapter.info.read_write_images => 0u32.into(),
            CL_DEVICE_MAX_WRITE_IMAGE_ARGS | CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS => {
                count(limits.storage_images.min(64)).into()
            }
            CL_DEVICE_MAX_SAMPLERS => count(limits.samplers.min(32)).into(),
            CL_DEVICE_IMAGE2D_MAX_WIDTH | CL_DEVICE_IMAGE2D_MAX_HEIGHT => {
                size(limits.image_2d_size.min(limits.image_1d_size)).into()
            }
            CL_DEVICE_IMAGE3D_MAX_WIDTH | CL_DEVICE_IMAGE3D_MAX_HEIGHT | CL_DEVICE_IMAGE3D_MAX_DEPTH => {
                size(limits.image_3d_size).into()
            }
            CL_DEVICE_IMAGE_MAX_BUFFER_SIZE => size(limits.texel_buffer_size).into(),
            CL_DEVICE_IMAGE_MAX_ARRAY_SIZE => size(limits.image_layers).into(),
            _ => return None,
        })
    }
}

/// What no device has, or Vulkan does not say.
fn absent(name: cl_device_info) -> Option<Info> {
    Some(match name {
        CL_DEVICE_MAX_CLOCK_FREQUENCY
        | CL_DEVICE_ERROR_CORRECTION_SUPPORT
        | CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS
        | CL_DEVICE_IMAGE_PITCH_ALIGNMENT
        | CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT
        | CL_DEVICE_PARTITION_MAX_SUB_DEVICES
        | CL_DEVICE_PIPE_SUPPORT
        | CL_DEVICE_MAX_PIPE_ARGS
        | CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS
        | CL_DEVICE_PIPE_MAX_PACKET_SIZE
        | CL_DEVICE_MAX_ON_DEVICE_QUEUES
        | CL_DEVICE_MAX_ON_DEVICE_EVENTS
        | CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE
        | CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE
        | CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT
        | CL_DEVICE_LUID_VALID_KHR
        | CL_DEVICE_NODE_MASK_KHR => 0u32.into(),
        CL_DEVICE_SVM_CAPABILITIES
        | CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES
        | CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES
        | CL_DEVICE_PARTITION_AFFINITY_DOMAIN
        | CL_DEVICE_LUID_KHR => 0u64.into(),
        CL_DEVICE_PARENT_DEVICE | CL_DEVICE_PARTITION_PROPERTIES => 0usize.into(),
        CL_DEVICE_IL_VERSION => {
            Vec::from_iter((0..=NEWEST_SPIRV_MINOR).map(|minor| format!("SPIR-V_1.{minor}"))).join(" ").into()
        }
        CL_DEVICE_ILS_WITH_VERSION => {
            Vec::from_iter((0..=NEWEST_SPIRV_MINOR).map(|minor| named_version("SPIR-V", version(1, minor))))
                .into()
        }
        CL_DEVICE_BUILT_IN_KERNELS => "".into(),
        CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION | CL_DEVICE_PARTITION_TYPE => Info::EMPTY,
        CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR
        | opencl_sys::CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR => {
            [false; 6].into()
        }
        _ => return None,
    })
}
