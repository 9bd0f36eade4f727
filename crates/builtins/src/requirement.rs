//! The language version and extension that a builtin needs.

use std::fmt;

/// What must be on for an overload to be offered, beyond what its types need (half, double,
/// images, the generic address space).
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Requirement {
    /// The first OpenCL C version that has it, as in `__OPENCL_C_VERSION__`: 100, 110, 120 or 200.
    pub since: u16,
    pub extension: Option<Extension>,
}

/// Writes `CL2.0`, or `CL2.0+cl_ext_float_atomics`.
impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "CL{}.{}", self.since / 100, self.since / 10 % 10)?;
        self.extension.map_or(Ok(()), |extension| write!(f, "+{}", extension.name()))
    }
}

macro_rules! extensions {
    ($($variant:ident $name:literal,)*) => {
        /// An extension, or an optional feature of OpenCL C 3.0.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum Extension {
            $($variant,)*
        }

        impl Extension {
            /// The macro that is defined where it is available.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Extension::$variant => $name,)*
                }
            }
        }
    };
}

extensions! {
    Int64BaseAtomics "cl_khr_int64_base_atomics",
    Int64ExtendedAtomics "cl_khr_int64_extended_atomics",
    FloatAtomics "cl_ext_float_atomics",
    GenericAddressSpace "__opencl_c_generic_address_space",
    WorkGroupCollectives "__opencl_c_work_group_collective_functions",
    Pipes "__opencl_c_pipes",
    DeviceEnqueue "__opencl_c_device_enqueue",
    Subgroups "cl_khr_subgroups",
    SubgroupExtendedTypes "cl_khr_subgroup_extended_types",
    SubgroupVote "cl_khr_subgroup_non_uniform_vote",
    SubgroupBallot "cl_khr_subgroup_ballot",
    SubgroupArithmetic "cl_khr_subgroup_non_uniform_arithmetic",
    SubgroupShuffle "cl_khr_subgroup_shuffle",
    SubgroupShuffleRelative "cl_khr_subgroup_shuffle_relative",
    SubgroupClusteredReduce "cl_khr_subgroup_clustered_reduce",
    SubgroupRotate "cl_khr_subgroup_rotate",
    ExtendedBitOps "cl_khr_extended_bit_ops",
    IntegerDotProduct "cl_khr_integer_dot_product",
    ArmDotInt8 "cl_arm_integer_dot_product_int8",
    ArmDotAccumulateInt8 "cl_arm_integer_dot_product_accumulate_int8",
    ArmDotAccumulateInt16 "cl_arm_integer_dot_product_accumulate_int16",
    ArmDotAccumulateSaturateInt8 "cl_arm_integer_dot_product_accumulate_saturate_int8",
    MipmapImage "cl_khr_mipmap_image",
    MipmapImageWrites "cl_khr_mipmap_image_writes",
    MsaaSharing "cl_khr_gl_msaa_sharing",
    KernelClock "cl_khr_kernel_clock",
}
