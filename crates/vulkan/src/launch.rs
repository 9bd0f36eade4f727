//! What a runtime tells the back end about a launch, and what it learns in return.

/// What is known about a launch. The default assumes nothing and lowers every kernel.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Launch {
    /// The one kernel to lower, or `None` for all.
    pub kernel: Option<String>,
    /// By ordinal, what descriptors cannot show about that kernel's buffer arguments. It matters only
    /// for those that are [`ArgumentNotes::observed`].
    pub buffers: Vec<(u32, BufferFact)>,
    /// What lets that kernel be faster.
    pub assumptions: Assumptions,
}

/// Facts about a launch that a kernel may rely on. Each mask has a bit for each of the first 64 arguments.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Assumptions {
    /// Every work-group has this size, and the range is one dispatch with no offset.
    pub group_size: Option<[u32; 3]>,
    /// Buffers of 1 to [`Assumptions::COMPACT_SIZE`] bytes, at a multiple of [`Assumptions::MULTIPLE`].
    pub compact: u64,
    /// Buffers that are small enough for a descriptor.
    pub bindable: u64,
    /// Buffers that share no byte with another argument.
    pub apart: u64,
    /// Integers that are multiples of [`Assumptions::MULTIPLE`].
    pub multiples: u64,
}

impl Assumptions {
    /// What a signed 32-bit offset reaches.
    pub const COMPACT_SIZE: u64 = 1 << 31;
    /// The size of the widest access.
    pub const MULTIPLE: u32 = spiracl_memory::ADDRESS_ALIGNMENT;

    /// Whether one of the masks has an argument.
    pub fn holds(mask: u64, ordinal: usize) -> bool {
        ordinal < 64 && mask >> ordinal & 1 != 0
    }

    /// The facts about arguments that hold in both.
    pub fn shared_with(self, other: Self) -> Self {
        Self {
            compact: self.compact & other.compact,
            bindable: self.bindable & other.bindable,
            apart: self.apart & other.apart,
            multiples: self.multiples & other.multiples,
            ..self
        }
    }
}

/// What is special about a buffer argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BufferFact {
    /// It is a null pointer.
    Null,
    /// It points into another argument's buffer, whose descriptor then serves both.
    Within {
        /// That argument, which has no fact of its own.
        ordinal: u32,
        /// In bytes from that argument.
        offset: u32,
    },
    /// It gets a descriptor even in the native profile, as [`ArgumentNotes::prefers_descriptor`] asked.
    Bound,
    /// It is an image of integers. Vulkan wants a kernel to declare that even if it only asks for the size, or if
    /// it came from SPIR-V that leaves the sign to the format.
    IntegerImage {
        /// Whether they are signed.
        signed: bool,
    },
}

/// What lowering found out about one kernel.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KernelNotes {
    /// The kernel's name.
    pub name: String,
    /// One for each parameter.
    pub arguments: Vec<ArgumentNotes>,
    /// The bytes of the `local` variables that it declares.
    pub local_bytes: u64,
    /// Nothing in the module can tell how the range is cut into work-groups.
    pub ignores_groups: bool,
}

/// What a kernel does with one argument.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ArgumentNotes {
    /// The kernel may write to this buffer or image.
    pub written: bool,
    /// The kernel can tell if this buffer is null or is another argument's too, or it only queries this image.
    /// Then it needs a [`BufferFact`].
    pub observed: bool,
    /// The kernel would be faster, and still right, with [`BufferFact::Bound`].
    pub prefers_descriptor: bool,
    /// A larger buffer gives wrong results, since its offsets share their bits with a tag.
    pub max_size: Option<u64>,
}
