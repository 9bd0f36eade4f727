//! The groups that make up [`Options`](crate::Options).

use std::path::PathBuf;

use crate::Features;

/// A version of OpenCL C.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Standard {
    /// OpenCL C 1.0.
    Cl1_0 = 100,
    /// OpenCL C 1.1.
    Cl1_1 = 110,
    /// OpenCL C 1.2.
    #[default]
    Cl1_2 = 120,
    /// OpenCL C 2.0.
    Cl2_0 = 200,
    /// OpenCL C 3.0.
    Cl3_0 = 300,
}

impl Standard {
    /// The value of `__OPENCL_C_VERSION__`.
    pub fn number(self) -> u32 {
        self as u32
    }
}

/// What an input is, when it has no magic number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InputLanguage {
    /// `-x cl`.
    OpenClC,
    /// `-x ir`.
    LlvmIr,
}

/// The dialect of OpenCL C.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Language {
    /// `-x`. Without it, the extension of an input's name decides.
    pub input: Option<InputLanguage>,
    /// `-cl-std`.
    pub standard: Standard,
    /// The optional features of OpenCL C 3.0. Ask [`Options::has`](crate::Options::has) about one.
    pub features: Features,
    /// `-cl-single-precision-constant`: a literal with no suffix is a `float`.
    pub single_precision_constants: bool,
    /// `-fwrapv`: signed arithmetic wraps when it overflows.
    pub signed_wraps: bool,
    /// `-cl-arm-integer-dot-product`: the `cl_arm_integer_dot_product_*` extensions.
    pub arm_integer_dot_product: bool,
    /// The value of `__OPENCL_VERSION__`, for a driver to set. Otherwise it is the standard's, at least 120.
    pub device_version: Option<u32>,
    /// Extensions whose macros stay undefined, for a driver that does not report them. They still work.
    pub unannounced: crate::Extensions,
    /// `-spec-constant`: each `SpecId` of a SPIR-V input, with the text of its value.
    pub specialization_constants: Vec<(u32, String)>,
}

impl Language {
    /// The value of `__OPENCL_VERSION__`.
    pub fn opencl_version(&self) -> u32 {
        self.device_version.unwrap_or(self.standard.number().max(120))
    }
}

/// One `-D` or `-U`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Macro {
    /// `-D name=value`.
    Define {
        /// The name, with its parameter list if it has one.
        name: String,
        /// The replacement: `1` where the flag gave none.
        value: String,
    },
    /// `-U name`.
    Undefine(String),
}

/// Macros and header search.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Preprocessor {
    /// `-D` and `-U`, in the order given.
    pub macros: Vec<Macro>,
    /// `-I`.
    pub include_directories: Vec<PathBuf>,
    /// `-include`: files read before each source.
    pub forced_includes: Vec<PathBuf>,
}

impl Preprocessor {
    /// Adds `-D name=value`.
    pub fn define(&mut self, name: impl Into<String>, value: impl Into<String>) {
        self.macros.push(Macro::Define { name: name.into(), value: value.into() });
    }
}

/// What becomes of warnings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Warnings {
    /// `-w`: drop them. This wins over `as_errors`.
    pub ignore: bool,
    /// `-Werror`.
    pub as_errors: bool,
}

/// How far floating-point results may stray. The methods include what the stronger flags imply.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Math {
    /// `-cl-mad-enable`.
    pub mad_enable: bool,
    /// `-cl-no-signed-zeros`.
    pub no_signed_zeros: bool,
    /// `-cl-unsafe-math-optimizations`.
    pub unsafe_optimizations: bool,
    /// `-cl-finite-math-only`.
    pub finite_math_only: bool,
    /// `-cl-fast-relaxed-math`.
    pub fast_relaxed: bool,
    /// `-cl-native-math`: the device's instruction wherever there is one, whatever its accuracy.
    pub native: bool,
    /// `-cl-denorms-are-zero`.
    pub denorms_are_zero: bool,
    /// `-cl-fp32-correctly-rounded-divide-sqrt`.
    pub correctly_rounded_divide_sqrt: bool,
    /// `-use-native-builtins`: builtins whose instruction is accurate enough on this device.
    pub native_builtins: Vec<String>,
}

impl Math {
    /// Whether `__FAST_RELAXED_MATH__` is defined and the relaxed accuracies apply.
    pub fn relaxed(&self) -> bool {
        self.fast_relaxed || self.native
    }

    /// Whether arithmetic may be reassociated and divisions turned into multiplications.
    pub fn may_reassociate(&self) -> bool {
        self.unsafe_optimizations || self.relaxed()
    }

    /// Whether no operand or result is infinite or NaN.
    pub fn finite_only(&self) -> bool {
        self.finite_math_only || self.relaxed()
    }

    /// Whether the sign of zero may be lost.
    pub fn ignores_zero_sign(&self) -> bool {
        self.no_signed_zeros || self.may_reassociate()
    }

    /// Whether `a * b + c` may become `mad` even across statements.
    pub fn allows_mad(&self) -> bool {
        self.mad_enable || self.may_reassociate()
    }

    /// Whether the builtin `name` may be the device's own instruction.
    pub fn is_native(&self, name: &str) -> bool {
        self.native || self.native_builtins.iter().any(|listed| listed == name)
    }
}

/// What the optimiser does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Optimization {
    /// False for `-O0` and `-cl-opt-disable`.
    pub enabled: bool,
    /// `-print-after=PASS`: the passes after which the IR is printed.
    pub print_after: Vec<String>,
}

impl Default for Optimization {
    fn default() -> Self {
        Self { enabled: true, print_after: Vec::new() }
    }
}

impl Optimization {
    /// Whether the IR is to be printed after `pass`.
    pub fn prints_after(&self, pass: &str) -> bool {
        self.print_after.iter().any(|name| name == pass || name == "all")
    }
}

/// The defaults for how kernels reach memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Profile {
    /// clspv's default interface: 32-bit pointers and a descriptor for each buffer.
    #[default]
    Portable,
    /// 64-bit device addresses.
    Native,
}

/// The width of pointers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arch {
    /// 32 bits.
    Spir,
    /// 64 bits.
    Spir64,
}

/// Where plain-data kernel arguments go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum PodArguments {
    /// For each kernel, the first of push constants, a uniform buffer and a storage buffer that can hold them.
    #[default]
    Automatic,
    /// `-pod-ubo`.
    UniformBuffer,
    /// `-pod-pushconstant`.
    PushConstants,
}

/// How a host binds and launches the kernels.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Interface {
    /// `-profile`.
    pub profile: Profile,
    /// `-arch`, which overrides the profile. Read [`Options::pointer_bits`](crate::Options::pointer_bits).
    pub arch: Option<Arch>,
    /// `-physical-storage-buffers`, which overrides the profile. Read
    /// [`Options::device_addresses`](crate::Options::device_addresses).
    pub physical_storage_buffers: Option<bool>,
    /// `-pod-ubo` and `-pod-pushconstant`.
    pub pod_arguments: PodArguments,
    /// `-cluster-pod-kernel-args`: a kernel's plain-data arguments share one block.
    pub cluster_pod_arguments: bool,
    /// `-constant-args-ubo`: `constant` pointer arguments are uniform buffers.
    pub constant_arguments_in_uniform_buffers: bool,
    /// `-module-constants-in-storage-buffer`: the host uploads program-scope constants.
    pub module_constants_in_storage_buffer: bool,
    /// `-distinct-kernel-descriptor-sets`.
    pub distinct_kernel_descriptor_sets: bool,
    /// `-work-dim`: `get_work_dim` reads a specialisation constant. Otherwise it is 3.
    pub work_dim: bool,
    /// `-global-offset`: the host supplies a global offset. Otherwise it is zero.
    pub global_offset: bool,
    /// `-global-offset-push-constant`: it does so in push constants.
    pub global_offset_push_constant: bool,
    /// `-cl-arm-non-uniform-work-group-size`. Read
    /// [`Options::non_uniform_work_groups`](crate::Options::non_uniform_work_groups).
    pub arm_non_uniform_work_group_size: bool,
    /// `-cl-uniform-work-group-size` and `-uniform-workgroup-size`.
    pub uniform_work_group_size: bool,
    /// `-enable-printf`: `printf` writes to a buffer. Otherwise it prints nothing.
    pub printf: bool,
    /// `-printf-buffer-size`, in bytes.
    pub printf_buffer_size: u32,
}

impl Default for Interface {
    fn default() -> Self {
        Self {
            profile: Profile::Portable,
            arch: None,
            physical_storage_buffers: None,
            pod_arguments: PodArguments::Automatic,
            cluster_pod_arguments: true,
            constant_arguments_in_uniform_buffers: false,
            module_constants_in_storage_buffer: false,
            distinct_kernel_descriptor_sets: false,
            work_dim: true,
            global_offset: false,
            global_offset_push_constant: false,
            arm_non_uniform_work_group_size: false,
            uniform_work_group_size: false,
            printf: false,
            printf_buffer_size: 1 << 20,
        }
    }
}

/// Instructions that some drivers get wrong.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Workarounds {
    /// `-hack-undef`: `OpConstantNull` in place of `OpUndef`.
    pub no_undef: bool,
    /// `-hack-scf`: no signed integer comparisons.
    pub no_signed_compare: bool,
    /// `-hack-mul-extended`: no `OpSMulExtended` or `OpUMulExtended`.
    pub no_mul_extended: bool,
    /// `-hack-convert-to-float`: keep the driver from folding a conversion to float with the one back.
    pub guard_convert_to_float: bool,
    /// `-hack-image1d-buffer-bgra`: swizzle reads of BGRA image buffers in the kernel.
    pub swizzle_bgra_image_buffers: bool,
    /// `-hack-integer-repeat`: the kernel wraps the coordinates at which an integer image repeats.
    pub wrap_integer_reads: bool,
}

/// A version of SPIR-V.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SpirvVersion {
    /// For Vulkan 1.0.
    V1_0,
    /// For Vulkan 1.1.
    V1_1,
    /// For Vulkan 1.1.
    V1_2,
    /// For Vulkan 1.1.
    V1_3,
    /// For Vulkan 1.1 with `VK_KHR_spirv_1_4`.
    V1_4,
    /// For Vulkan 1.2.
    V1_5,
    /// For Vulkan 1.3.
    V1_6,
}

impl SpirvVersion {
    /// The version as a module's header gives it.
    pub fn word(self) -> u32 {
        0x0001_0000 | (self as u32) << 8
    }
}

/// What the module holds besides code.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Output {
    /// `-spv-version`. Without it a module is SPIR-V 1.0, or 1.3 if it uses subgroups.
    pub spirv_version: Option<SpirvVersion>,
    /// `-g`: names and line numbers.
    pub debug_info: bool,
    /// `-fwhole-program`: nothing will be linked with the output. See [`Options::is_linkable`](crate::Options::is_linkable).
    pub whole_program: bool,
    /// `-cl-kernel-arg-info`: each argument's type name and qualifiers, in the reflection.
    pub kernel_argument_info: bool,
}
