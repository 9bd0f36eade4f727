//! Operations. The comment on each lists its operands in brackets.

use crate::{Effects, FunctionId, Overload, RawId, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// A hole that the builder left. The next rebuild drops it.
    Nop,
    /// `[value]` Another name for a value. The next rebuild drops it.
    Alias,
    /// The function's n-th parameter. These come first in the stream, in order.
    Argument(u32),

    /// `[value]`
    Unary(UnaryOp),
    /// `[left, right]`, both of the result's type.
    Binary(BinaryOp),
    /// `[a, b, c]` The float `a * b + c`, fused or not.
    MulAdd,
    /// `[left, right]` A boolean for each lane. Pointers take the integer comparisons.
    Compare(Compare),
    /// `[value]`
    Cast(CastOp),
    /// `[condition, if true, if false]` The condition has one lane or as many as the result.
    Select,
    /// `[lanes...]` A vector from scalars. Swizzles and insertions are made of this and `Extract`.
    Construct,
    /// `[vector]` One lane.
    Extract(u8),

    /// A private pointer to fresh, undefined bytes, which live to the end of the enclosing arm.
    Var {
        size: u32,
        align: u32,
    },
    /// `[pointer, index]` `pointer + index * stride` in bytes. The index is a signed `I32` or `I64`.
    PtrAdd {
        stride: u32,
    },
    /// `[pointer]`
    Load(Access),
    /// `[pointer, value]`
    Store(Access),
    /// `[destination, source]` The two ranges are the same or apart. The access holds for both.
    Copy {
        size: u32,
        access: Access,
    },
    /// `[destination]` Sets bytes to zero.
    Zero {
        size: u32,
        access: Access,
    },

    /// `[arguments...]` An aggregate goes as a pointer to the caller's private copy, and comes back
    /// through a private pointer that precedes the other arguments.
    Call(FunctionId),
    /// `[arguments...]` A catalogue builtin, until a target lowers it.
    Builtin(Overload),
    /// `[format, arguments...]` Gives an `I32`.
    Printf,
    /// `[operands...]` Any SPIR-V instruction. A pointer operand is accessed as `RawInstruction::pointee`.
    Raw {
        id: RawId,
        effects: Effects,
        lanewise: bool,
    },
    /// An `I32` fact about the launch or the work-item, with OpenCL's meaning.
    Input(Input),
    /// The n-th value in a back end's table of what the host or the device provides.
    Bound(u32),
    /// `[index, address?]` After memory lowering: a pointer to an element of the back end's n-th array,
    /// which may lie at a device address. It is only ever the direct operand of an access.
    Element(u32),

    Block,
    /// `[condition]`
    If,
    Else,
    /// `[selector]` Arms never fall through.
    Switch,
    /// `[constants...]` Starts an arm of a switch. The last arm has no constants and is the default.
    Case,
    /// `[first values...]`
    Loop(Unroll),
    /// The n-th value that the loop just opened carries from one turn to the next, or that a label takes.
    Param(u32),
    /// Closes the construct that the given instruction opened.
    End(Value),
    /// The n-th result of the construct just closed.
    Result(u32),

    /// `[results...]` Leaves the enclosing construct that the given instruction opened.
    Exit(Value),
    /// `[next values...]` Repeats the enclosing loop that the given instruction opened.
    Continue(Value),
    /// `[value?]`
    Return,
    Unreachable,

    /// A target of `Goto`, anywhere in a function that `has_gotos`. The structuriser removes both. `Param`s
    /// may follow it, if nothing falls through to it. The hint is for the loop that it may turn out to head.
    Label(u32, Unroll),
    /// `[parameters' values...]`
    Goto(u32),
}

impl Op {
    pub fn opens_construct(self) -> bool {
        matches!(self, Op::Block | Op::If | Op::Switch | Op::Loop(_))
    }

    pub fn is_terminator(self) -> bool {
        matches!(self, Op::Exit(_) | Op::Continue(_) | Op::Return | Op::Unreachable | Op::Goto(_))
    }

    /// Whether this is a marker of the structure, or a terminator.
    pub fn is_control(self) -> bool {
        self.opens_construct()
            || self.is_terminator()
            || matches!(self, Op::Else | Op::Case | Op::End(_) | Op::Label(..))
    }

    /// What the operation does besides giving a value. A call is taken to do everything.
    pub fn effects(self) -> Effects {
        match self {
            Op::Load(access) if access.volatile => Effects::READS | Effects::WRITES,
            Op::Load(_) => Effects::READS,
            Op::Store(_) | Op::Zero { .. } => Effects::WRITES,
            Op::Copy { .. } | Op::Printf => Effects::READS | Effects::WRITES,
            Op::Call(_) => Effects::READS | Effects::WRITES | Effects::CONVERGENT,
            Op::Builtin(overload) => overload.effects(),
            Op::Raw { effects, .. } => effects,
            _ => Effects::empty(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// On integers and booleans.
    Not,
    FNeg,
}

/// Integer arithmetic wraps, unless it is marked `no_signed_wrap`. A shift count is below the width, and
/// division by zero gives any value. Targets make it undefined, so no pass may add one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    /// Takes the sign of the dividend, as in C.
    SRem,
    /// `And`, `Or` and `Xor` take booleans too.
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
    FAdd,
    FSub,
    FMul,
    FDiv,
}

/// For "greater", swap the operands. Of the float comparisons only `FNe` holds for a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Compare {
    Eq,
    Ne,
    ULt,
    ULe,
    SLt,
    SLe,
    FEq,
    FNe,
    FLt,
    FLe,
}

/// All but `Bitcast` keep the number of lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CastOp {
    /// To a narrower integer. A boolean comes from a comparison instead.
    Trunc,
    /// From a boolean or a narrower integer.
    ZExt,
    /// From a boolean or a narrower integer.
    SExt,
    FloatToSigned,
    FloatToUnsigned,
    SignedToFloat,
    UnsignedToFloat,
    /// Between float widths, to the nearest value.
    FloatToFloat,
    /// Between numeric types with the same number of bits in all.
    Bitcast,
    /// To an integer of the module's pointer width.
    PtrToInt,
    /// From an integer of the module's pointer width.
    IntToPtr,
    /// To or from the generic space. From it, a pointer into another space becomes null.
    SpaceCast,
}

/// What a memory access may assume and must do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    align_log2: u8,
    pub volatile: bool,
}

impl Access {
    /// A plain access at an address that is a multiple of `align`, a power of two.
    pub const fn aligned(align: u32) -> Access {
        Access { align_log2: align.trailing_zeros() as u8, volatile: false }
    }

    pub const fn with_volatile(self, volatile: bool) -> Access {
        Access { volatile, ..self }
    }

    pub const fn align(self) -> u32 {
        1 << self.align_log2
    }

    /// The same access, `offset` bytes on.
    pub fn at_offset(self, offset: u32) -> Access {
        Access { align_log2: self.align_log2.min(offset.trailing_zeros() as u8), ..self }
    }
}

/// The operand of the per-dimension ones is 0, 1 or 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    GlobalId(u8),
    LocalId(u8),
    GroupId(u8),
    GlobalSize(u8),
    LocalSize(u8),
    EnqueuedLocalSize(u8),
    NumGroups(u8),
    GlobalOffset(u8),
    WorkDim,
    /// The hardware's own width, which the last subgroup of a work-group may not fill.
    SubgroupMaxSize,
    SubgroupId,
    SubgroupLocalId,
    NumSubgroups,
}

/// What the source asks for a loop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Unroll {
    #[default]
    Unspecified,
    Never,
    Fully,
    Times(u16),
}

bitflags::bitflags! {
    /// The liberties that one float instruction allows. None means exactly as written.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct MathFlags: u8 {
        const NO_NAN = 1;
        const NO_INFINITY = 2;
        const NO_SIGNED_ZERO = 4;
        /// Reassociation, reciprocals and contraction across statements.
        const REASSOCIATE = 8;
        /// The relaxed accuracy limits apply.
        const APPROXIMATE = 16;
    }
}
