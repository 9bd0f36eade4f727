//! The options of spiracl as plain data, and the flags that set them.
//!
//! [`Options::default`] matches clspv with no flags. Fields hold what was asked for; where one option implies
//! another, read the method (such as [`Options::device_addresses`] or [`Math::finite_only`]) and not the field.

mod device;
mod extension;
mod flags;
mod groups;
mod invocation;
mod target;

pub use device::{DeviceFeatures, FloatWidths, NarrowStorage};
pub use extension::{Extension, Extensions, Features};
pub use flags::{OptionError, flags, help, markdown, nearest};
pub use groups::*;
pub use invocation::{Invocation, Product, Query};
pub use target::{DirectX, Format, Processor, ShaderModel, Target};

/// What is said to a request for C++ for OpenCL.
#[doc(hidden)]
pub const CPP_REFUSAL: &str = "C++ for OpenCL needs a C++ front end: run 'clang -cl-std=CLC++2021 --target=spir64 \
    -O2 -c -emit-llvm FILE' and give spiracl the bitcode, as docs/inputs.md describes";

/// Everything that steers one compilation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    /// `-target`.
    pub target: Target,
    /// `-mcpu`, which [`Target::AmdGpu`] needs.
    pub processor: Option<Processor>,
    /// `-rocm-device-lib-path`: the folder of the libraries that a code object is linked with.
    pub device_libraries: Option<std::path::PathBuf>,
    /// What only [`Target::DirectX`] takes.
    pub directx: DirectX,
    /// The dialect of OpenCL C.
    pub language: Language,
    /// Macros and header search.
    pub preprocessor: Preprocessor,
    /// What becomes of warnings.
    pub warnings: Warnings,
    /// How far floating-point results may stray.
    pub math: Math,
    /// What the optimiser does.
    pub optimization: Optimization,
    /// How a host binds and launches the kernels.
    pub interface: Interface,
    /// What the device can do.
    pub device: DeviceFeatures,
    /// Instructions that some drivers get wrong.
    pub workarounds: Workarounds,
    /// What the module holds besides code.
    pub output: Output,
}

impl Options {
    /// The width of pointers and `size_t`: 32 or 64.
    pub fn pointer_bits(&self) -> u32 {
        match (self.interface.arch, self.target) {
            (Some(Arch::Spir64), _) | (None, Target::OpenCl | Target::Spir | Target::AmdGpu) => 64,
            (None, Target::Vulkan) if self.interface.profile == Profile::Native => 64,
            _ => 32,
        }
    }

    /// Whether global and constant pointers are device addresses rather than descriptors.
    pub fn device_addresses(&self) -> bool {
        let asked = self.interface.physical_storage_buffers;
        self.pointer_bits() == 64 && asked.unwrap_or(self.interface.profile == Profile::Native)
    }

    /// Whether a range need not be a multiple of its work-group size, so that the host splits it into regions.
    pub fn non_uniform_work_groups(&self) -> bool {
        (self.language.standard >= Standard::Cl2_0 || self.interface.arm_non_uniform_work_group_size)
            && !self.interface.uniform_work_group_size
    }

    /// Whether the output exports what is not `static`, and imports what is undefined.
    pub fn is_linkable(&self) -> bool {
        matches!(self.target, Target::OpenCl | Target::Spir) && !self.output.whole_program
    }

    /// Whether the module may use what came with SPIR-V `version`.
    pub fn allows_spirv(&self, version: SpirvVersion) -> bool {
        self.output.spirv_version.is_none_or(|chosen| chosen >= version)
    }

    /// Whether `float` denormals may be flushed to zero, as Vulkan allows unless told otherwise.
    pub fn may_flush_denormals(&self) -> bool {
        !self.device.denorm_preserve.float
    }
}
