//! What each builtin computes, in terms that no target owns.

use crate::{ImageOp, Space};

/// How a target that has no such function implements a builtin.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Lowering {
    /// The library function `__NAME`, a lane at a time.
    Library,
    /// The library function, or this primitive where the options trade accuracy for speed.
    Accurate(Primitive),
    /// Always the primitive: it is exact, or the builtin promises no more.
    Hardware(Primitive),
    WorkItem(WorkItem),
    Arithmetic(Arithmetic),
    Geometric(Geometric),
    Relational(Relational),
    /// An integer dot product: of two vectors, or of two words of four bytes with these signs. A third
    /// argument is added to it.
    Dot {
        packed_signs: Option<[bool; 2]>,
        saturate: bool,
    },
    /// See [`Overload::conversion`](crate::Overload::conversion).
    Convert,
    Load(Layout),
    Store(Layout),
    Shuffle,
    Barrier(Group),
    Fence(Fence),
    AsyncCopy,
    WaitForCopies,
    Prefetch,
    /// An OpenCL 1.x atomic: relaxed, with the scope of its address space.
    LegacyAtomic(Atomic),
    /// A C11 atomic, whose order and scope follow its operands when they are given.
    Atomic(Atomic),
    /// `to_global`, `to_local` and `to_private`. The catalogue says `void*`; the call keeps the pointee.
    ToSpace(Space),
    GetFence,
    WorkGroup(Collective),
    SubGroup(Collective),
    Ballot(Ballot),
    /// See [`Overload::image`](crate::Overload::image).
    Image(ImageOp),
    Printf,
    /// Only targets that take the call itself have it.
    Unsupported,
}

/// A float operation that GPUs have an instruction for.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Primitive {
    Abs,
    Acos,
    Acosh,
    Asin,
    Asinh,
    Atan,
    Atan2,
    Atanh,
    Ceil,
    Cos,
    Cosh,
    Divide,
    Exp,
    Exp2,
    Exp10,
    Floor,
    /// The instruction meant for `fma`, which some devices do not fuse.
    Fma,
    Ldexp,
    Log,
    Log2,
    Log10,
    /// The larger operand, or the one that is not NaN.
    Max,
    Min,
    /// Fused or not, whichever is faster.
    MulAdd,
    /// For a base that is not negative.
    Powr,
    Recip,
    Rint,
    Rsqrt,
    Sin,
    Sinh,
    Sqrt,
    Tan,
    Tanh,
    Trunc,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum WorkItem {
    WorkDim,
    GlobalSize,
    GlobalId,
    LocalSize,
    EnqueuedLocalSize,
    LocalId,
    NumGroups,
    GroupId,
    GlobalOffset,
    GlobalLinearId,
    LocalLinearId,
    SubGroupSize,
    MaxSubGroupSize,
    NumSubGroups,
    EnqueuedNumSubGroups,
    SubGroupId,
    SubGroupLocalId,
}

/// Lane-wise functions that are common enough to expand in place.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Arithmetic {
    Abs,
    BitReverse,
    Clamp,
    Clz,
    CopySign,
    Ctz,
    Mad24,
    MadHi,
    Max,
    Min,
    Mix,
    Mul24,
    MulHi,
    PopCount,
    Rotate,
    Step,
    Upsample,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Geometric {
    Cross,
    Dot,
    Distance { fast: bool },
    Length { fast: bool },
    Normalize { fast: bool },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Relational {
    Equal,
    NotEqual,
    Greater,
    GreaterEqual,
    Less,
    LessEqual,
    LessGreater,
    Finite,
    Inf,
    Nan,
    Normal,
    Ordered,
    Unordered,
    SignBit,
    Any,
    All,
    BitSelect,
    Select,
}

/// How `vload` and `vstore` find their elements in memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Layout {
    /// Elements of the value's own type, aligned as one element.
    Packed,
    /// Halves, aligned as one half.
    Half,
    /// Halves, sized and aligned as a vector: three take the room of four.
    AlignedHalf,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Group {
    Work,
    Sub,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Fence {
    Read,
    Write,
    ReadWrite,
    /// `atomic_work_item_fence`, which is given an order and a scope.
    Explicit,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Atomic {
    Init,
    Load,
    Store,
    Exchange,
    CompareExchange,
    Add,
    Sub,
    Increment,
    Decrement,
    Min,
    Max,
    And,
    Or,
    Xor,
    TestAndSet,
    Clear,
}

/// A function of one value from each work-item of a group.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Collective {
    All,
    Any,
    AllEqual,
    Elect,
    Broadcast,
    BroadcastFirst,
    /// Over clusters of the size that a second argument gives, if there is one.
    Reduce(Combine),
    InclusiveScan(Combine),
    ExclusiveScan(Combine),
    Shuffle,
    ShuffleXor,
    ShuffleUp,
    ShuffleDown,
    /// Within clusters of the size that a third argument gives, if there is one.
    Rotate,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Combine {
    Add,
    Min,
    Max,
    Mul,
    And,
    Or,
    Xor,
    LogicalAnd,
    LogicalOr,
    LogicalXor,
}

/// Functions that make or read a mask with a bit for each work-item of a sub-group.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Ballot {
    Vote,
    Inverse,
    BitExtract,
    BitCount,
    InclusiveScan,
    ExclusiveScan,
    FindLsb,
    FindMsb,
    EqMask,
    GeMask,
    GtMask,
    LeMask,
    LtMask,
}
