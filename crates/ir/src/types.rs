//! The types of values.

use spiracl_builtins::Image;

/// An OpenCL address space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Space {
    Private,
    Global,
    Constant,
    Local,
    Generic,
}

/// The type of one lane. Integers have no sign: operations do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Void,
    /// Never in memory, where a `bool` is an `I8`.
    Bool,
    I8,
    I16,
    I32,
    I64,
    F16,
    F32,
    F64,
    Ptr(Space),
    Image(Image),
    Sampler,
    Event,
    ReadPipe,
    WritePipe,
    ReserveId,
    /// An opaque type that a back end describes in a table of its own.
    Target(u8),
}

/// A scalar, or a vector of 2, 3, 4, 8 or 16 booleans or numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub scalar: Scalar,
    pub lanes: u8,
}

impl Type {
    pub const VOID: Type = Type::of(Scalar::Void);
    pub const BOOL: Type = Type::of(Scalar::Bool);
    pub const I8: Type = Type::of(Scalar::I8);
    pub const I16: Type = Type::of(Scalar::I16);
    pub const I32: Type = Type::of(Scalar::I32);
    pub const I64: Type = Type::of(Scalar::I64);
    pub const F16: Type = Type::of(Scalar::F16);
    pub const F32: Type = Type::of(Scalar::F32);
    pub const F64: Type = Type::of(Scalar::F64);

    pub const fn of(scalar: Scalar) -> Type {
        Type { scalar, lanes: 1 }
    }

    pub const fn ptr(space: Space) -> Type {
        Type::of(Scalar::Ptr(space))
    }

    /// The integer of 8, 16, 32 or 64 bits.
    pub const fn int(bits: u32) -> Type {
        match bits {
            8 => Type::I8,
            16 => Type::I16,
            32 => Type::I32,
            _ => Type::I64,
        }
    }

    /// The type of an OpenCL C scalar or vector.
    pub const fn number(scalar: spiracl_builtins::Scalar, lanes: u8) -> Type {
        let element = match scalar {
            spiracl_builtins::Scalar::Half => Type::F16,
            spiracl_builtins::Scalar::Float => Type::F32,
            spiracl_builtins::Scalar::Double => Type::F64,
            _ => Type::int(scalar.bits()),
        };
        element.with_lanes(lanes)
    }

    pub const fn with_lanes(self, lanes: u8) -> Type {
        Type { scalar: self.scalar, lanes }
    }

    pub const fn element(self) -> Type {
        self.with_lanes(1)
    }

    /// The integer type of the same shape and size.
    pub const fn as_int(self) -> Type {
        Type::int(self.lane_bits()).with_lanes(self.lanes)
    }

    /// The boolean type of the same shape.
    pub const fn as_bool(self) -> Type {
        Type::BOOL.with_lanes(self.lanes)
    }

    pub const fn is_vector(self) -> bool {
        self.lanes > 1
    }

    pub const fn is_int(self) -> bool {
        matches!(self.scalar, Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64)
    }

    pub const fn is_float(self) -> bool {
        matches!(self.scalar, Scalar::F16 | Scalar::F32 | Scalar::F64)
    }

    pub const fn is_bool(self) -> bool {
        matches!(self.scalar, Scalar::Bool)
    }

    pub const fn is_pointer(self) -> bool {
        matches!(self.scalar, Scalar::Ptr(_))
    }

    /// Whether this is an image, a sampler or another type that has no bits to choose between or store.
    pub const fn is_handle(self) -> bool {
        matches!(
            self.scalar,
            Scalar::Image(_) | Scalar::Sampler | Scalar::ReadPipe | Scalar::WritePipe | Scalar::Target(_)
        )
    }

    pub const fn space(self) -> Option<Space> {
        match self.scalar {
            Scalar::Ptr(space) => Some(space),
            _ => None,
        }
    }

    /// The width of one lane. Pointers and opaque types count as 64 bits: see [`Type::size`].
    pub const fn lane_bits(self) -> u32 {
        match self.scalar {
            Scalar::Void => 0,
            Scalar::Bool => 1,
            Scalar::I8 => 8,
            Scalar::I16 | Scalar::F16 => 16,
            Scalar::I32 | Scalar::F32 => 32,
            _ => 64,
        }
    }

    /// The bytes that a load or store touches. A three-lane vector touches three lanes.
    pub const fn size(self, pointer_bits: u32) -> u32 {
        if self.is_int() || self.is_float() {
            self.lane_bits() / 8 * self.lanes as u32
        } else {
            pointer_bits / 8
        }
    }

    /// All ones in the width of one lane.
    pub const fn lane_mask(self) -> u64 {
        if self.lane_bits() == 0 { 0 } else { u64::MAX >> (64 - self.lane_bits()) }
    }

    /// The signed number that one lane's `bits` stand for.
    pub const fn sign_extend(self, bits: u64) -> i64 {
        let unused = (64 - self.lane_bits()) % 64;
        (bits << unused) as i64 >> unused
    }
}
