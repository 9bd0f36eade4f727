//! What a runtime tells the back end about a launch, and what it learns in return.

/// What is known about a launch. The default assumes nothing and lowers every kernel.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Launch {
    /// The one kernel to lower, or `None` for all.
    pub kernel: Option<String>,
    /// By ordinal, what descriptors cannot show about that kernel's buffer arguments. It matters only
    /// for those that are [`ArgumentNotes::observed`].
    pub buffers: Vec<(u32, BufferFact)>,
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
    /// It is an image of integers. Vulkan wants a kernel to declare that even if it only asks for the size.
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
}

/// What a kernel does with one argument.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ArgumentNotes {
    /// The kernel may write to this buffer or image.
    pub written: bool,
    /// The kernel can tell if this buffer is null or is another argument's too, or it only queries this image.
    /// Then it needs a [`BufferFact`].
    pub observed: bool,
    /// A larger buffer gives wrong results, since its offsets share their bits with a tag.
    pub max_size: Option<u64>,
}
