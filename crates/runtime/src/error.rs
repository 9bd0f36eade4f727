//! Everything that can go wrong, as values.

use crate::RangeError;
use ash::vk;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error(
        "no Vulkan device: {0}\nInstall your GPU's Vulkan driver, or lavapipe to run on the CPU \
         (Debian and Ubuntu: `apt install libvulkan1 mesa-vulkan-drivers`)"
    )]
    NoDevice(String),
    #[error(
        "validation was asked for, but VK_LAYER_KHRONOS_validation cannot be loaded (VK_LOADER_DEBUG=error says why)"
    )]
    NoValidationLayer,
    #[error("SPIRACL_WITHOUT: '{name}' is not one of {}", .known.join(", "))]
    NoFeature { name: String, known: Vec<&'static str> },
    #[error("the Vulkan validation layer reported:\n{0}")]
    Validation(String),
    #[error("out of host memory")]
    OutOfHostMemory,
    #[error("out of device memory")]
    OutOfDeviceMemory,
    #[error("the device was lost")]
    DeviceLost,
    #[error("Vulkan failed with {0:?}")]
    Vulkan(vk::Result),
    #[error("invalid module: {0}")]
    InvalidModule(String),
    #[error("the device lacks {0}")]
    Unsupported(String),
    #[error("there is no kernel '{name}'; {}", list_kernels(.kernels))]
    NoKernel { name: String, kernels: Vec<String> },
    #[error("argument {ordinal} {problem}")]
    Argument { ordinal: u32, problem: String },
    #[error("the launch needs {needed} bytes of local memory, and the device has {limit}")]
    LocalMemory { needed: u64, limit: u32 },
    #[error(transparent)]
    Range(#[from] RangeError),
    #[error("the region is empty, misaligned or outside its buffer or image")]
    InvalidRegion,
}

fn list_kernels(kernels: &[String]) -> String {
    match kernels {
        [] => "the program has none (declare one with `kernel void`)".into(),
        _ => format!("the program has: {}", kernels.join(", ")),
    }
}

impl From<vk::Result> for Error {
    fn from(result: vk::Result) -> Self {
        match result {
            vk::Result::ERROR_OUT_OF_HOST_MEMORY => Self::OutOfHostMemory,
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => Self::OutOfDeviceMemory,
            vk::Result::ERROR_DEVICE_LOST => Self::DeviceLost,
            other => Self::Vulkan(other),
        }
    }
}

impl From<gpu_allocator::AllocationError> for Error {
    fn from(error: gpu_allocator::AllocationError) -> Self {
        match error {
            gpu_allocator::AllocationError::OutOfMemory => Self::OutOfDeviceMemory,
            other => Self::Unsupported(format!("usable memory ({other})")),
        }
    }
}

impl From<spiracl_reflection::Error> for Error {
    fn from(error: spiracl_reflection::Error) -> Self {
        Self::InvalidModule(error.to_string())
    }
}
