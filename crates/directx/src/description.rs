//! What a host needs to know to dispatch a shader, as plain data. Offsets and sizes are in bytes.

use spiracl_reflection::{PrintfString, SamplerMask};

macro_rules! data {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
        $item
    )*};
}

data! {
    /// One compute shader.
    pub struct Description {
        /// The name of the kernel, and of the entry point.
        pub kernel: String,
        /// Such as `6.0`.
        pub shader_model: String,
        pub group_size: [u32; 3],
        /// One for each of the kernel's parameters.
        pub arguments: Vec<Argument>,
        /// What to bind, all in register space 0. An argument that the kernel does not use has nothing here.
        pub resources: Vec<Resource>,
        /// The contents of the constant buffer.
        pub constants: Vec<Constant>,
        pub printf_strings: Vec<PrintfString>,
    }

    /// A kernel parameter. Resources and constants name it by its position.
    pub struct Argument {
        pub name: String,
        pub type_name: String,
        /// For a `local` pointer, which the host does not set: the room that it has.
        pub local_size: Option<u32>,
        /// The kernel compares this pointer or makes an integer of it. It will find it neither null nor equal to another.
        pub observed: bool,
        /// A larger buffer gives wrong results, since its offsets share their bits with a tag.
        pub max_size: Option<u64>,
    }

    /// A descriptor.
    pub struct Resource {
        pub class: Class,
        pub register: u32,
        pub shape: Shape,
        /// What an image is read or written as.
        pub texel: Option<Texel>,
        pub content: Content,
    }

    /// The registers `t`, `u`, `b` and `s`, numbered as in DXIL.
    #[derive(Copy, PartialOrd, Ord)]
    pub enum Class {
        Srv,
        Uav,
        Cbv,
        Sampler,
    }

    /// The kind of view, numbered as in DXIL.
    #[derive(Copy)]
    pub enum Shape {
        Texture1d = 1,
        Texture2d = 2,
        Texture3d = 4,
        Texture1dArray = 6,
        Texture2dArray = 7,
        TypedBuffer = 10,
        RawBuffer = 11,
        ConstantBuffer = 13,
        Sampler = 14,
    }

    /// Numbered as in DXIL.
    #[derive(Copy, PartialOrd, Ord)]
    pub enum Texel {
        Int = 4,
        Uint = 5,
        Float = 9,
    }

    /// What a resource holds.
    pub enum Content {
        /// The buffer, image or sampler that is the argument at this position.
        Argument(u32),
        /// See [`Description::constants`].
        Constants { size: u32 },
        /// A sampler that the source spells out.
        LiteralSampler(SamplerMask),
        /// The program-scope variables, which all kernels of the program lay out alike, and their first value.
        ProgramVariables {
            #[cfg_attr(feature = "serde", serde(serialize_with = "spiracl_reflection::hex::serialize"))]
            data: Vec<u8>,
        },
        /// What `printf` writes, as for Vulkan. Its first word starts at zero.
        Printf { size: u32 },
    }

    /// Bytes of the constant buffer.
    #[derive(Copy)]
    pub struct Constant {
        pub offset: u32,
        pub size: u32,
        pub value: Fact,
    }

    /// What a constant says. A number is the position of an argument.
    #[derive(Copy)]
    pub enum Fact {
        /// The three numbers given to `Dispatch`.
        GroupCount,
        WorkDim,
        /// Three numbers.
        GlobalOffset,
        /// The bytes of an argument that is passed by value.
        Argument(u32),
        /// An image's `CL_R`, `CL_RGBA`...
        ChannelOrder(u32),
        /// An image's `CL_UNORM_INT8`, `CL_FLOAT`...
        ChannelDataType(u32),
        /// A sampler's [`SamplerMask`].
        SamplerMask(u32),
    }
}
