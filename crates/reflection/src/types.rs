//! What reflection says, as plain data. Offsets and sizes are in bytes.

use crate::SamplerMask;

/// Declares plain data types with the traits that all of them have.
macro_rules! data {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
        $item
    )*};
}

data! {
    /// Everything a host needs to know to run the kernels of one module.
    #[derive(Default)]
    pub struct Reflection {
        pub kernels: Vec<Kernel>,
        pub spec_constants: SpecConstants,
        /// Facts about the range, pushed for every kernel of the module.
        pub push_constants: Vec<PushConstant>,
        /// Buffers of `constant` data, bound for every kernel.
        pub constant_data: Vec<DataBuffer>,
        /// The buffer of program-scope `global` variables, which all launches share.
        pub program_variables: Option<DataBuffer>,
        /// Pointers inside `program_variables` that the host must fill in.
        pub relocations: Vec<Relocation>,
        pub literal_samplers: Vec<LiteralSampler>,
        pub printf_buffer: Option<PrintfBuffer>,
        /// The format strings of `printf` calls, and the literals that they pass for `%s`.
        pub printf_strings: Vec<PrintfString>,
        pub workgroup_variables: Vec<WorkgroupVariable>,
    }

    /// An entry point.
    #[derive(Default)]
    pub struct Kernel {
        /// The id of its `OpFunction`.
        #[cfg_attr(feature = "serde", serde(skip))]
        pub function: u32,
        pub name: String,
        /// How many parameters the source declares. Unused ones may be missing from `arguments`.
        pub argument_count: u32,
        pub may_use_printf: bool,
        /// Its `__attribute__`s, separated by spaces.
        pub attributes: String,
        pub required_workgroup_size: Option<[u32; 3]>,
        /// In the order of the module, which need not be that of the ordinals.
        pub arguments: Vec<Argument>,
        /// Facts about image and sampler arguments that the host must pass as well.
        pub properties: Vec<ArgumentProperty>,
    }

    /// A kernel parameter.
    pub struct Argument {
        /// Its position in the source, from zero.
        pub ordinal: u32,
        pub kind: ArgumentKind,
        pub info: Option<ArgumentInfo>,
    }

    /// How an argument reaches the kernel. "Pod" is plain data, passed by value.
    #[derive(Copy)]
    pub enum ArgumentKind {
        StorageBuffer(Binding),
        UniformBuffer(Binding),
        /// Bytes of a storage buffer that other arguments may share.
        PodStorageBuffer(Binding, Span),
        /// Bytes of a uniform buffer that other arguments may share.
        PodUniform(Binding, Span),
        PodPushConstant(Span),
        /// The device address of a buffer, in the push constants.
        PointerPushConstant(Span),
        /// The device address of a buffer, in a uniform buffer that other arguments may share.
        PointerUniform(Binding, Span),
        SampledImage(Binding),
        StorageImage(Binding),
        UniformTexelBuffer(Binding),
        StorageTexelBuffer(Binding),
        Sampler(Binding),
        /// A `local` pointer: an array whose length is a specialisation constant.
        Workgroup { spec_id: u32, element_size: u32 },
    }

    /// What `clGetKernelArgInfo` answers.
    pub struct ArgumentInfo {
        pub name: String,
        pub declaration: Option<Declaration>,
    }

    /// How a parameter is declared. The qualifiers are OpenCL's `CL_KERNEL_ARG_*` values.
    pub struct Declaration {
        pub type_name: String,
        pub address_qualifier: u32,
        pub access_qualifier: u32,
        pub type_qualifier: u32,
    }

    /// A fact about an image or sampler argument, passed as a 32-bit integer.
    #[derive(Copy)]
    pub struct ArgumentProperty {
        pub ordinal: u32,
        pub kind: PropertyKind,
        pub span: Span,
    }

    /// Which fact, and where its span lies: in the uniform buffer given, or in the push constants.
    #[derive(Copy)]
    pub enum PropertyKind {
        /// The image's `CL_R`, `CL_RGBA`...
        ChannelOrder(Option<Binding>),
        /// The image's `CL_UNORM_INT8`, `CL_FLOAT`...
        ChannelDataType(Option<Binding>),
        /// The sampler's [`SamplerMask`]. The host binds a copy of the sampler with normalised
        /// coordinates, and the kernel scales its own.
        SamplerMask,
    }

    /// The place of a descriptor.
    #[derive(Copy, PartialOrd, Ord)]
    pub struct Binding {
        pub set: u32,
        pub binding: u32,
    }

    /// Bytes of the push constants or of a buffer.
    #[derive(Copy)]
    pub struct Span {
        pub offset: u32,
        pub size: u32,
    }

    /// The ids of the 32-bit specialisation constants that a host must set.
    #[derive(Copy, Default)]
    pub struct SpecConstants {
        pub workgroup_size: Option<[u32; 3]>,
        pub global_offset: Option<[u32; 3]>,
        pub work_dim: Option<u32>,
        pub subgroup_max_size: Option<u32>,
    }

    /// Three 32-bit integers about the range.
    #[derive(Copy)]
    pub struct PushConstant {
        pub kind: PushConstantKind,
        pub span: Span,
    }

    /// A host may split a range into regions, each one dispatch of equal work-groups.
    #[derive(Copy)]
    pub enum PushConstantKind {
        GlobalOffset,
        EnqueuedLocalSize,
        /// Of the whole range.
        GlobalSize,
        /// The global id of the region's first work-item, global offset included.
        RegionOffset,
        /// Of the whole range, rounded up.
        NumWorkgroups,
        /// The group id of the region's first work-group.
        RegionGroupOffset,
    }

    /// A buffer that the host creates and fills.
    pub struct DataBuffer {
        pub place: BufferPlace,
        #[cfg_attr(feature = "serde", serde(serialize_with = "crate::hex::serialize"))]
        pub data: Vec<u8>,
    }

    /// How a buffer that belongs to the module reaches its kernels.
    #[derive(Copy)]
    pub enum BufferPlace {
        StorageBuffer(Binding),
        /// For constant data only.
        UniformBuffer(Binding),
        /// Its device address, in the push constants.
        PointerPushConstant(Span),
    }

    /// A program-scope variable that starts as the address of another.
    #[derive(Copy)]
    pub struct Relocation {
        pub object_offset: u32,
        pub pointer: Span,
    }

    /// A sampler that the source spells out.
    #[derive(Copy)]
    pub struct LiteralSampler {
        pub binding: Binding,
        pub mask: SamplerMask,
    }

    /// The buffer that `printf` writes. Its first word counts the words that follow, and each
    /// record is the id of a [`PrintfString`] followed by the arguments.
    #[derive(Copy)]
    pub struct PrintfBuffer {
        pub place: BufferPlace,
        pub size: u32,
    }

    /// A format with the sizes of its arguments, or a literal that `%s` names by id.
    pub struct PrintfString {
        pub id: u32,
        #[cfg_attr(feature = "serde", serde(serialize_with = "lossy_text"))]
        pub text: Vec<u8>,
        pub argument_sizes: Vec<u32>,
    }

    /// A variable in `local` memory.
    #[derive(Copy)]
    pub struct WorkgroupVariable {
        /// The id of its `OpVariable`.
        pub variable: u32,
        pub size: u32,
    }
}

#[cfg(feature = "serde")]
fn lossy_text<S: serde::Serializer>(text: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&String::from_utf8_lossy(text))
}

impl Reflection {
    pub fn kernel(&self, name: &str) -> Option<&Kernel> {
        self.kernels.iter().find(|kernel| kernel.name == name)
    }

    pub fn push_constant(&self, kind: PushConstantKind) -> Option<Span> {
        self.push_constants.iter().find(|constant| constant.kind == kind).map(|constant| constant.span)
    }
}

impl Kernel {
    pub fn argument(&self, ordinal: u32) -> Option<&Argument> {
        self.arguments.iter().find(|argument| argument.ordinal == ordinal)
    }
}

impl ArgumentKind {
    /// The descriptor that holds the argument, if one does.
    pub fn binding(self) -> Option<Binding> {
        use ArgumentKind::*;
        match self {
            StorageBuffer(binding)
            | UniformBuffer(binding)
            | PodStorageBuffer(binding, _)
            | PodUniform(binding, _)
            | PointerUniform(binding, _)
            | SampledImage(binding)
            | StorageImage(binding)
            | UniformTexelBuffer(binding)
            | StorageTexelBuffer(binding)
            | Sampler(binding) => Some(binding),
            PodPushConstant(_) | PointerPushConstant(_) | Workgroup { .. } => None,
        }
    }

    /// The bytes that hold the argument, if it is passed as data.
    pub fn span(self) -> Option<Span> {
        use ArgumentKind::*;
        match self {
            PodStorageBuffer(_, span)
            | PodUniform(_, span)
            | PointerUniform(_, span)
            | PodPushConstant(span)
            | PointerPushConstant(span) => Some(span),
            _ => None,
        }
    }
}

impl PushConstantKind {
    /// In the order of their instruction numbers.
    pub const ALL: [Self; 6] = [
        Self::GlobalOffset,
        Self::EnqueuedLocalSize,
        Self::GlobalSize,
        Self::RegionOffset,
        Self::NumWorkgroups,
        Self::RegionGroupOffset,
    ];
}

impl Declaration {
    pub const ADDRESS_GLOBAL: u32 = 0x119B;
    pub const ADDRESS_LOCAL: u32 = 0x119C;
    pub const ADDRESS_CONSTANT: u32 = 0x119D;
    pub const ADDRESS_PRIVATE: u32 = 0x119E;

    pub const ACCESS_READ_ONLY: u32 = 0x11A0;
    pub const ACCESS_WRITE_ONLY: u32 = 0x11A1;
    pub const ACCESS_READ_WRITE: u32 = 0x11A2;
    pub const ACCESS_NONE: u32 = 0x11A3;

    pub const TYPE_CONST: u32 = 1;
    pub const TYPE_RESTRICT: u32 = 2;
    pub const TYPE_VOLATILE: u32 = 4;
    pub const TYPE_PIPE: u32 = 8;
}
