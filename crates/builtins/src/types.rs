//! The OpenCL C types that appear in the signatures of builtins.

use std::fmt;

use crate::{Access, Image};

/// An arithmetic element type.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Scalar {
    Char,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    Half,
    Float,
    Double,
}

impl Scalar {
    pub const ALL: [Scalar; 11] = {
        use Scalar::*;
        [Char, UChar, Short, UShort, Int, UInt, Long, ULong, Half, Float, Double]
    };

    pub const fn name(self) -> &'static str {
        match self {
            Scalar::Char => "char",
            Scalar::UChar => "uchar",
            Scalar::Short => "short",
            Scalar::UShort => "ushort",
            Scalar::Int => "int",
            Scalar::UInt => "uint",
            Scalar::Long => "long",
            Scalar::ULong => "ulong",
            Scalar::Half => "half",
            Scalar::Float => "float",
            Scalar::Double => "double",
        }
    }

    pub const fn bits(self) -> u32 {
        match self {
            Scalar::Char | Scalar::UChar => 8,
            Scalar::Short | Scalar::UShort | Scalar::Half => 16,
            Scalar::Int | Scalar::UInt | Scalar::Float => 32,
            Scalar::Long | Scalar::ULong | Scalar::Double => 64,
        }
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Scalar::Half | Scalar::Float | Scalar::Double)
    }

    /// Whether this is a signed integer; false for floats.
    pub const fn is_signed(self) -> bool {
        matches!(self, Scalar::Char | Scalar::Short | Scalar::Int | Scalar::Long)
    }

    /// The integer of 8, 16, 32 or 64 bits.
    pub const fn integer(bits: u32, signed: bool) -> Scalar {
        Scalar::ALL[(bits.ilog2() as usize - 3) * 2 + !signed as usize]
    }
}

/// An address space.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Space {
    Private,
    Global,
    Constant,
    Local,
    Generic,
}

impl Space {
    pub const ALL: [Space; 5] =
        [Space::Private, Space::Global, Space::Constant, Space::Local, Space::Generic];

    pub const fn name(self) -> &'static str {
        match self {
            Space::Private => "private",
            Space::Global => "global",
            Space::Constant => "constant",
            Space::Local => "local",
            Space::Generic => "generic",
        }
    }
}

/// The type of a parameter, a result or an argument.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Ty {
    Void,
    Bool,
    /// `size_t`. Only parameters and results have this type: an argument is `uint` or `ulong`.
    Size,
    /// A scalar (one lane) or a vector.
    Number(Scalar, u8),
    Pointer(Pointer),
    Image(Image),
    Sampler,
    Event,
    MemoryOrder,
    MemoryScope,
    Pipe(Access),
    ReserveId,
    Queue,
    ClkEvent,
    NdRange,
    Block,
    /// An argument that no builtin takes, such as a struct.
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Pointer {
    pub to: Pointee,
    pub space: Space,
    pub is_const: bool,
    pub is_volatile: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Pointee {
    Void,
    Size,
    Number(Scalar, u8),
    /// `atomic_int` and its kin. `atomic_flag` is `atomic_int`.
    Atomic(Scalar),
    Event,
    ClkEvent,
    /// What an argument points to when no builtin names that type.
    Other,
}

impl Ty {
    pub const fn scalar(scalar: Scalar) -> Ty {
        Ty::Number(scalar, 1)
    }

    /// The element type of a number, or of the number or atomic that a pointer points to.
    pub fn element(self) -> Option<Scalar> {
        match self {
            Ty::Number(scalar, _)
            | Ty::Pointer(Pointer { to: Pointee::Number(scalar, _) | Pointee::Atomic(scalar), .. }) => {
                Some(scalar)
            }
            _ => None,
        }
    }

    /// Parses the name of a scalar or vector type, such as `uchar4`.
    pub fn number_named(name: &str) -> Option<Ty> {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let scalar = Scalar::ALL.into_iter().find(|scalar| scalar.name() == stem)?;
        Some(Ty::Number(scalar, lanes_named(&name[stem.len()..])?))
    }
}

/// The width that a name's digits spell. No digits spell a scalar.
pub(crate) fn lanes_named(digits: &str) -> Option<u8> {
    Some(match digits {
        "" => 1,
        "2" => 2,
        "3" => 3,
        "4" => 4,
        "8" => 8,
        "16" => 16,
        _ => return None,
    })
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match *self {
            Ty::Void => "void",
            Ty::Bool => "bool",
            Ty::Size => "size_t",
            Ty::Number(scalar, 1) => scalar.name(),
            Ty::Number(scalar, lanes) => return write!(f, "{}{lanes}", scalar.name()),
            Ty::Pointer(pointer) => return pointer.fmt(f),
            Ty::Image(image) => return image.fmt(f),
            Ty::Sampler => "sampler_t",
            Ty::Event => "event_t",
            Ty::MemoryOrder => "memory_order",
            Ty::MemoryScope => "memory_scope",
            Ty::Pipe(access) => return write!(f, "{} pipe", access.name()),
            Ty::ReserveId => "reserve_id_t",
            Ty::Queue => "queue_t",
            Ty::ClkEvent => "clk_event_t",
            Ty::NdRange => "ndrange_t",
            Ty::Block => "void (^)()",
            Ty::Other => "?",
        })
    }
}

impl fmt::Display for Pointer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let constant = if self.is_const { "const " } else { "" };
        let volatile = if self.is_volatile { "volatile " } else { "" };
        write!(f, "{constant}{volatile}{} ", self.space.name())?;
        let pointee = match self.to {
            Pointee::Void => Ty::Void,
            Pointee::Size => Ty::Size,
            Pointee::Number(scalar, lanes) => Ty::Number(scalar, lanes),
            Pointee::Atomic(scalar) => return write!(f, "atomic_{}*", scalar.name()),
            Pointee::Event => Ty::Event,
            Pointee::ClkEvent => Ty::ClkEvent,
            Pointee::Other => Ty::Other,
        };
        write!(f, "{pointee}*")
    }
}
