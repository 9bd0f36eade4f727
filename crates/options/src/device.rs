//! What the device can do.

/// A set of floating-point types.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FloatWidths {
    /// 16 bits.
    pub half: bool,
    /// 32 bits.
    pub float: bool,
    /// 64 bits.
    pub double: bool,
}

impl FloatWidths {
    /// No type.
    pub const NONE: Self = Self { half: false, float: false, double: false };
    /// Every type.
    pub const ALL: Self = Self { half: true, float: true, double: true };

    /// Whether the type of `bits` bits is in the set.
    pub fn contains(self, bits: u32) -> bool {
        matches!(
            (bits, self),
            (16, Self { half: true, .. }) | (32, Self { float: true, .. }) | (64, Self { double: true, .. })
        )
    }
}

/// The kinds of memory in which the device can address a type narrower than 32 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NarrowStorage {
    /// Storage buffers.
    pub storage_buffer: bool,
    /// Uniform buffers.
    pub uniform_buffer: bool,
    /// Push constants.
    pub push_constant: bool,
}

impl NarrowStorage {
    /// No kind.
    pub const NONE: Self = Self { storage_buffer: false, uniform_buffer: false, push_constant: false };
    /// Every kind.
    pub const ALL: Self = Self { storage_buffer: true, uniform_buffer: true, push_constant: true };
}

/// What the device can do. The default is what clspv assumes; a runtime fills it in from the real device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DeviceFeatures {
    /// Arithmetic on 8-bit integers. Without it they are computed in 32 bits.
    pub int8: bool,
    /// Arithmetic on 16-bit integers. Without it they are computed in 32 bits.
    pub int16: bool,
    /// Arithmetic on 64-bit integers.
    pub int64: bool,
    /// Arithmetic on `half`.
    pub fp16: bool,
    /// Arithmetic on `double`.
    pub fp64: bool,
    /// Images and samplers.
    pub images: bool,
    /// Where 8-bit values can be addressed.
    pub storage_8bit: NarrowStorage,
    /// Where 16-bit values can be addressed.
    pub storage_16bit: NarrowStorage,
    /// Atomic operations on 64-bit integers.
    pub int64_atomics: bool,
    /// Atomic addition of floats as one instruction. Without it a compare-and-swap loop does the work.
    pub float_atomics: bool,
    /// Subgroup operations.
    pub subgroups: bool,
    /// `-maximal-reconvergence`: a module with subgroup operations asks that work-items meet again after
    /// each branch and loop. Vulkan otherwise promises that only where the whole work-group came together.
    pub maximal_reconvergence: bool,
    /// The instructions of `SPV_KHR_integer_dot_product`.
    pub integer_dot_product: bool,
    /// `VK_KHR_workgroup_memory_explicit_layout`.
    pub explicit_workgroup_layout: bool,
    /// `-hack-uniform-address`: a load from a device address that all work-items agree on is made even
    /// if none of them reaches it.
    pub unguarded_uniform_loads: bool,
    /// `-tune-lavapipe`: a subgroup is the lanes of a processor's vector, and they are numbered in order.
    /// Such a device is slow at work-item ids, at loops that all lanes agree on, and at each access.
    pub simd_lanes: bool,
    /// `-std430-ubo-layout`: uniform buffers may be laid out as storage buffers are.
    pub std430_uniform_layout: bool,
    /// `-relaxed-ubo-layout`: arrays in uniform buffers may have any stride.
    pub relaxed_uniform_layout: bool,
    /// The types for which the `Fma` instruction is known to round once.
    pub fused_fma: FloatWidths,
    /// `-ieee-divide-sqrt`: the types for which division and `Sqrt` are known to round correctly, with
    /// IEEE 754's special values.
    pub ieee_divide_sqrt: FloatWidths,
    /// `-spv-khr-fma`: the types for which `OpFmaKHR` exists.
    pub khr_fma: FloatWidths,
    /// The types for which the module asks that signed zeros, infinities and NaNs be kept.
    pub signed_zero_inf_nan_preserve: FloatWidths,
    /// `-rounding-mode-rte`: the types for which the module asks for rounding to nearest even.
    pub rounding_mode_rte: FloatWidths,
    /// `-denorm-preserve`: the types for which the module asks that denormals be kept.
    pub denorm_preserve: FloatWidths,
    /// `-denorm-flush-to-zero`: the types for which the module asks that denormals be flushed.
    pub denorm_flush_to_zero: FloatWidths,
    /// `-max-pushconstant-size`, in bytes.
    pub max_push_constant_size: u32,
    /// `-max-ubo-size`, in bytes.
    pub max_uniform_buffer_size: u32,
}

impl Default for DeviceFeatures {
    fn default() -> Self {
        Self {
            int8: true,
            int16: true,
            int64: true,
            fp16: true,
            fp64: true,
            images: true,
            storage_8bit: NarrowStorage::ALL,
            storage_16bit: NarrowStorage::ALL,
            int64_atomics: true,
            float_atomics: false,
            subgroups: true,
            maximal_reconvergence: false,
            integer_dot_product: false,
            explicit_workgroup_layout: false,
            unguarded_uniform_loads: false,
            simd_lanes: false,
            std430_uniform_layout: false,
            relaxed_uniform_layout: false,
            fused_fma: FloatWidths::NONE,
            ieee_divide_sqrt: FloatWidths::NONE,
            khr_fma: FloatWidths::NONE,
            signed_zero_inf_nan_preserve: FloatWidths::NONE,
            rounding_mode_rte: FloatWidths::NONE,
            denorm_preserve: FloatWidths::NONE,
            denorm_flush_to_zero: FloatWidths::NONE,
            max_push_constant_size: 128,
            max_uniform_buffer_size: 64 << 10,
        }
    }
}
