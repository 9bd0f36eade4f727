//! Extensions and OpenCL C 3.0 features, and when each is on.

use crate::{Options, Profile, SpirvVersion, Standard, Target};

macro_rules! extensions {
    ($($variant:ident = $name:literal,)*) => {
        /// An extension, or an optional feature of OpenCL C 3.0.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Extension {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Extension {
            /// Every extension and feature.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Its name, which is also its macro.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// The one called `name`.
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

extensions! {
    KhrFp16 = "cl_khr_fp16",
    KhrFp64 = "cl_khr_fp64",
    KhrByteAddressableStore = "cl_khr_byte_addressable_store",
    KhrGlobalInt32BaseAtomics = "cl_khr_global_int32_base_atomics",
    KhrGlobalInt32ExtendedAtomics = "cl_khr_global_int32_extended_atomics",
    KhrLocalInt32BaseAtomics = "cl_khr_local_int32_base_atomics",
    KhrLocalInt32ExtendedAtomics = "cl_khr_local_int32_extended_atomics",
    KhrInt64BaseAtomics = "cl_khr_int64_base_atomics",
    KhrInt64ExtendedAtomics = "cl_khr_int64_extended_atomics",
    Khr3dImageWrites = "cl_khr_3d_image_writes",
    KhrDepthImages = "cl_khr_depth_images",
    KhrExtendedBitOps = "cl_khr_extended_bit_ops",
    KhrExpectAssume = "cl_khr_expect_assume",
    KhrIntegerDotProduct = "cl_khr_integer_dot_product",
    KhrSubgroups = "cl_khr_subgroups",
    KhrSubgroupExtendedTypes = "cl_khr_subgroup_extended_types",
    KhrSubgroupNonUniformVote = "cl_khr_subgroup_non_uniform_vote",
    KhrSubgroupBallot = "cl_khr_subgroup_ballot",
    KhrSubgroupNonUniformArithmetic = "cl_khr_subgroup_non_uniform_arithmetic",
    KhrSubgroupShuffle = "cl_khr_subgroup_shuffle",
    KhrSubgroupShuffleRelative = "cl_khr_subgroup_shuffle_relative",
    KhrSubgroupClusteredReduce = "cl_khr_subgroup_clustered_reduce",
    KhrSubgroupRotate = "cl_khr_subgroup_rotate",
    KhrMipmapImage = "cl_khr_mipmap_image",
    KhrMipmapImageWrites = "cl_khr_mipmap_image_writes",
    KhrGlMsaaSharing = "cl_khr_gl_msaa_sharing",
    KhrKernelClock = "cl_khr_kernel_clock",
    ExtFloatAtomics = "cl_ext_float_atomics",
    ArmIntegerDotProductInt8 = "cl_arm_integer_dot_product_int8",
    ArmIntegerDotProductAccumulateInt8 = "cl_arm_integer_dot_product_accumulate_int8",
    ArmIntegerDotProductAccumulateInt16 = "cl_arm_integer_dot_product_accumulate_int16",
    ArmIntegerDotProductAccumulateSaturateInt8 = "cl_arm_integer_dot_product_accumulate_saturate_int8",
    ArmNonUniformWorkGroupSize = "cl_arm_non_uniform_work_group_size",
    ClangStorageClassSpecifiers = "cl_clang_storage_class_specifiers",
    EmbeddedInt64 = "cles_khr_int64",
    Int64 = "__opencl_c_int64",
    Fp64 = "__opencl_c_fp64",
    Images = "__opencl_c_images",
    ImageWrites3d = "__opencl_c_3d_image_writes",
    ReadWriteImages = "__opencl_c_read_write_images",
    GenericAddressSpace = "__opencl_c_generic_address_space",
    ProgramScopeGlobalVariables = "__opencl_c_program_scope_global_variables",
    AtomicOrderAcqRel = "__opencl_c_atomic_order_acq_rel",
    AtomicOrderSeqCst = "__opencl_c_atomic_order_seq_cst",
    AtomicScopeDevice = "__opencl_c_atomic_scope_device",
    AtomicScopeAllDevices = "__opencl_c_atomic_scope_all_devices",
    Subgroups = "__opencl_c_subgroups",
    WorkGroupCollectiveFunctions = "__opencl_c_work_group_collective_functions",
    IntegerDotProductInput4x8Bit = "__opencl_c_integer_dot_product_input_4x8bit",
    IntegerDotProductInput4x8BitPacked = "__opencl_c_integer_dot_product_input_4x8bit_packed",
    Pipes = "__opencl_c_pipes",
    DeviceEnqueue = "__opencl_c_device_enqueue",
}

impl Extension {
    /// Whether this is an OpenCL C 3.0 feature rather than an extension.
    pub fn is_feature(self) -> bool {
        self.name().starts_with("__opencl_c_")
    }
}

/// A set of extensions and features.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Extensions(u128);

impl Extensions {
    /// Whether `extension` is in the set.
    pub fn contains(self, extension: Extension) -> bool {
        self.0 >> extension as u32 & 1 != 0
    }
}

impl FromIterator<Extension> for Extensions {
    fn from_iter<T: IntoIterator<Item = Extension>>(extensions: T) -> Self {
        Self(extensions.into_iter().fold(0, |bits, extension| bits | 1 << extension as u32))
    }
}

/// Which optional features an OpenCL C 3.0 program gets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Features {
    /// In the native profile, all. In the portable one, clspv's macros (images and `double`) and no
    /// generic address space, which would change what a program means; the other features work unannounced.
    #[default]
    ByProfile,
    /// All that the device can support: the choice for a runtime.
    All,
    /// `-enable-feature-macros`: these, with images, `double` and `long` where the device has them.
    Listed(Extensions),
}

impl Options {
    /// Whether a program may use `extension`.
    pub fn has(&self, extension: Extension) -> bool {
        use Extension::*;
        let device = &self.device;
        let standard = self.language.standard;
        let optional = |feature| match (standard, self.features()) {
            (Standard::Cl3_0, Features::Listed(listed)) => listed.contains(feature),
            (Standard::Cl3_0, Features::ByProfile) => feature != GenericAddressSpace,
            _ => standard >= Standard::Cl2_0,
        };
        match extension {
            // The ROCm device libraries have only the basic sub-group functions, and the back end adds shuffles.
            KhrSubgroupExtendedTypes
            | KhrSubgroupNonUniformVote
            | KhrSubgroupBallot
            | KhrSubgroupNonUniformArithmetic
            | KhrSubgroupClusteredReduce
            | KhrSubgroupRotate
                if self.target == Target::AmdGpu =>
            {
                false
            }
            KhrByteAddressableStore
            | KhrGlobalInt32BaseAtomics
            | KhrGlobalInt32ExtendedAtomics
            | KhrLocalInt32BaseAtomics
            | KhrLocalInt32ExtendedAtomics
            | KhrExtendedBitOps
            | KhrExpectAssume
            | KhrIntegerDotProduct
            | IntegerDotProductInput4x8Bit
            | IntegerDotProductInput4x8BitPacked
            | ClangStorageClassSpecifiers => true,
            KhrFp16 => device.fp16,
            KhrFp64 | Fp64 => device.fp64,
            Int64 | EmbeddedInt64 => device.int64,
            KhrInt64BaseAtomics | KhrInt64ExtendedAtomics => device.int64 && device.int64_atomics,
            Images | Khr3dImageWrites | ImageWrites3d | KhrDepthImages => device.images,
            ReadWriteImages => device.images && optional(extension),
            KhrSubgroups
            | Subgroups
            | KhrSubgroupExtendedTypes
            | KhrSubgroupNonUniformVote
            | KhrSubgroupBallot
            | KhrSubgroupNonUniformArithmetic
            | KhrSubgroupShuffle
            | KhrSubgroupShuffleRelative
            | KhrSubgroupClusteredReduce
            | KhrSubgroupRotate => device.subgroups,
            ExtFloatAtomics => standard >= Standard::Cl2_0,
            ArmIntegerDotProductInt8
            | ArmIntegerDotProductAccumulateInt8
            | ArmIntegerDotProductAccumulateInt16
            | ArmIntegerDotProductAccumulateSaturateInt8 => self.language.arm_integer_dot_product,
            ArmNonUniformWorkGroupSize => self.interface.arm_non_uniform_work_group_size,
            GenericAddressSpace
            | ProgramScopeGlobalVariables
            | AtomicOrderAcqRel
            | AtomicOrderSeqCst
            | AtomicScopeDevice
            | AtomicScopeAllDevices
            | WorkGroupCollectiveFunctions => optional(extension),
            Pipes => self.target.is_opencl() && optional(extension),
            DeviceEnqueue | KhrMipmapImage | KhrMipmapImageWrites | KhrGlMsaaSharing | KhrKernelClock => {
                false
            }
        }
    }

    /// Whether the macro of `extension` is defined. Programs choose their paths by these macros, so one stays
    /// undefined where taking its path would ask more of the host than the options promise.
    pub fn defines(&self, extension: Extension) -> bool {
        use Extension::*;
        let standard = self.language.standard;
        let everything = self.features() == Features::All;
        let announced = match extension {
            Int64 if standard < Standard::Cl3_0 => true,
            Images | Fp64 => standard >= Standard::Cl2_0,
            KhrSubgroups => standard >= Standard::Cl2_0,
            KhrSubgroupExtendedTypes
            | KhrSubgroupNonUniformVote
            | KhrSubgroupBallot
            | KhrSubgroupShuffle
            | KhrSubgroupRotate => everything || self.output.spirv_version >= Some(SpirvVersion::V1_3),
            KhrSubgroupNonUniformArithmetic
            | KhrSubgroupShuffleRelative
            | KhrSubgroupClusteredReduce
            | ExtFloatAtomics => everything,
            _ if !extension.is_feature() => true,
            _ => match (standard, self.features()) {
                (Standard::Cl3_0, Features::Listed(listed)) => listed.contains(extension),
                (Standard::Cl3_0, Features::ByProfile) => false,
                _ => standard >= Standard::Cl2_0,
            },
        };
        announced && self.has(extension) && !self.language.unannounced.contains(extension)
    }

    fn features(&self) -> Features {
        match (self.language.features, self.interface.profile) {
            (Features::ByProfile, Profile::Native) => Features::All,
            (Features::ByProfile, _) if self.target.is_opencl() => Features::All,
            (features, _) => features,
        }
    }
}
