//! Operations. The comment on each lists its operands in brackets.

use super::{AttributesId, FunctionId, ScopeId, TypeId};

/// An enumeration whose variants each have a number in bitcode and a word in text.
macro_rules! spelled {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $code:literal $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($variant,)*
        }

        impl $name {
            pub const fn code(self) -> u64 {
                match self {
                    $(Self::$variant => $code,)*
                }
            }

            pub const fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }

            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The first with this number.
            pub fn from_code(code: u64) -> Option<Self> {
                Self::ALL.iter().copied().find(|item| item.code() == code)
            }

            /// The first with this word.
            pub fn from_word(word: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|item| item.word() == word)
            }
        }
    };
}
pub(super) use spelled;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `[value?]`
    Return,
    /// `[block]` or `[condition, block if true, block if false]`
    Branch,
    /// `[selector, default block, (constant, block)...]`
    Switch,
    Unreachable,

    /// `[(value, block)...]`
    Phi,
    /// `[value]`
    FNeg(FastMath),
    /// `[value]`
    Freeze,
    /// `[left, right]` For integers the only flag is `NO_SIGNED_WRAP`.
    Binary(BinaryOp, FastMath),
    /// `[left, right]`
    Compare(Predicate, FastMath),
    /// `[value]`
    Cast(CastOp),
    /// `[condition, if true, if false]`
    Select,
    /// `[vector, index]`
    ExtractElement,
    /// `[vector, element, index]`
    InsertElement,
    /// `[vector, vector, constant mask]`
    ShuffleVector,
    /// `[aggregate]`
    ExtractValue(u32),
    /// `[aggregate, member]`
    InsertValue(u32),

    /// `[count]` The result's type gives the address space, which must be the data layout's for the stack.
    Alloca {
        ty: TypeId,
        align: u32,
    },
    /// `[pointer, indices...]`
    ElementPointer {
        source: TypeId,
        in_bounds: bool,
    },
    /// `[pointer]`
    Load(Access),
    /// `[value, pointer]`
    Store(Access),
    /// `[pointer, value]` The access is atomic.
    Rmw(RmwOp, Access),
    /// `[pointer, expected, desired]` Gives the old value and an `i1`. The ordering is for failure.
    CompareExchange(Access, Ordering),
    Fence(Atomicity),

    /// `[arguments...]`, in the callee's convention.
    Call {
        callee: FunctionId,
        attributes: Option<AttributesId>,
        math: FastMath,
    },
}

impl Op {
    pub fn is_terminator(self) -> bool {
        matches!(self, Op::Return | Op::Branch | Op::Switch | Op::Unreachable)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub align_log2: u8,
    pub volatile: bool,
    pub atomic: Option<Atomicity>,
}

impl Access {
    /// A plain access at a multiple of `align`, a power of two.
    pub const fn aligned(align: u32) -> Access {
        Access { align_log2: align.trailing_zeros() as u8, volatile: false, atomic: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Atomicity {
    pub ordering: Ordering,
    /// 0 for the whole system, or else one more than the index of a name.
    scope: u8,
}

impl Atomicity {
    /// With no `scope`, it synchronizes with the whole system.
    pub fn new(ordering: Ordering, scope: Option<ScopeId>) -> Atomicity {
        Atomicity { ordering, scope: scope.map_or(0, |id| id.0 as u8 + 1) }
    }

    pub fn scope(self) -> Option<ScopeId> {
        self.scope.checked_sub(1).map(|index| ScopeId(index.into()))
    }
}

bitflags::bitflags! {
    /// The bits are those of bitcode.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct FastMath: u16 {
        /// All of them, and the only one of these that LLVM 3.7 spells besides the next four.
        const FAST = 1;
        const NO_NAN = 2;
        const NO_INFINITY = 4;
        const NO_SIGNED_ZERO = 8;
        const RECIPROCAL = 16;
        const CONTRACT = 32;
        const APPROXIMATE = 64;
        const REASSOCIATE = 128;
        /// The one flag for integers, which bitcode numbers afresh.
        const NO_SIGNED_WRAP = 256;
    }
}

impl FastMath {
    /// The word for each bit, lowest first.
    pub const WORDS: [&str; 9] = ["fast", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc", "nsw"];
}

spelled! {
    /// In bitcode the operands' type tells a float operation from the integer one with its number.
    BinaryOp {
        Add = 0 "add", FAdd = 0 "fadd", Sub = 1 "sub", FSub = 1 "fsub", Mul = 2 "mul", FMul = 2 "fmul",
        UDiv = 3 "udiv", SDiv = 4 "sdiv", FDiv = 4 "fdiv", URem = 5 "urem", SRem = 6 "srem", FRem = 6 "frem",
        Shl = 7 "shl", LShr = 8 "lshr", AShr = 9 "ashr", And = 10 "and", Or = 11 "or", Xor = 12 "xor",
    }
}

impl BinaryOp {
    pub fn is_float(self) -> bool {
        matches!(self, Self::FAdd | Self::FSub | Self::FMul | Self::FDiv | Self::FRem)
    }
}

spelled! {
    CastOp {
        Trunc = 0 "trunc", ZExt = 1 "zext", SExt = 2 "sext", FpToUi = 3 "fptoui", FpToSi = 4 "fptosi",
        UiToFp = 5 "uitofp", SiToFp = 6 "sitofp", FpTrunc = 7 "fptrunc", FpExt = 8 "fpext",
        PtrToInt = 9 "ptrtoint", IntToPtr = 10 "inttoptr", BitCast = 11 "bitcast",
        AddrSpaceCast = 12 "addrspacecast",
    }
}

spelled! {
    /// Those that begin with `F` compare floats.
    Predicate {
        FFalse = 0 "false", FOeq = 1 "oeq", FOgt = 2 "ogt", FOge = 3 "oge", FOlt = 4 "olt", FOle = 5 "ole",
        FOne = 6 "one", FOrd = 7 "ord", FUno = 8 "uno", FUeq = 9 "ueq", FUgt = 10 "ugt", FUge = 11 "uge",
        FUlt = 12 "ult", FUle = 13 "ule", FUne = 14 "une", FTrue = 15 "true",
        Eq = 32 "eq", Ne = 33 "ne", Ugt = 34 "ugt", Uge = 35 "uge", Ult = 36 "ult", Ule = 37 "ule",
        Sgt = 38 "sgt", Sge = 39 "sge", Slt = 40 "slt", Sle = 41 "sle",
    }
}

impl Predicate {
    pub fn is_float(self) -> bool {
        self.code() < Predicate::Eq.code()
    }
}

spelled! {
    RmwOp {
        Exchange = 0 "xchg", Add = 1 "add", Sub = 2 "sub", And = 3 "and", Nand = 4 "nand", Or = 5 "or",
        Xor = 6 "xor", Max = 7 "max", Min = 8 "min", UMax = 9 "umax", UMin = 10 "umin", FAdd = 11 "fadd",
        FSub = 12 "fsub", FMax = 13 "fmax", FMin = 14 "fmin", IncrementWrap = 15 "uinc_wrap",
        DecrementWrap = 16 "udec_wrap", SubIfNoBorrow = 17 "usub_cond", SubSaturate = 18 "usub_sat",
        FMaximum = 19 "fmaximum", FMinimum = 20 "fminimum",
    }
}

spelled! {
    Ordering {
        Unordered = 1 "unordered", Monotonic = 2 "monotonic", Acquire = 3 "acquire", Release = 4 "release",
        AcquireRelease = 5 "acq_rel", SequentiallyConsistent = 6 "seq_cst",
    }
}
