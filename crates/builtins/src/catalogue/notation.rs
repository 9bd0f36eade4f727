//! The short names that rows are written in.

pub(super) use super::row::{Row, Types, row};
pub(super) use crate::pattern::{Element, Pattern, Spaces, Target, Width};
pub(super) use crate::{Extension, Lowering, Scalar, Space, Ty};

use Scalar::*;

pub const EVERY_WIDTH: &[u8] = &[1, 2, 3, 4, 8, 16];
pub const VECTOR_WIDTHS: &[u8] = &[2, 3, 4, 8, 16];

/// For a row with no `gentype`.
pub const PLAIN: Types = Types::of(&[Int]);
pub const SCALARS: Types = Types::of(&Scalar::ALL);
pub const INTEGER_SCALARS: Types = Types::of(&[Char, UChar, Short, UShort, Int, UInt, Long, ULong]);
pub const FLOAT_SCALARS: Types = Types::of(&[Half, Float, Double]);
pub const NUMBERS: Types = SCALARS.at(EVERY_WIDTH);
pub const INTEGERS: Types = INTEGER_SCALARS.at(EVERY_WIDTH);
pub const FLOATS: Types = FLOAT_SCALARS.at(EVERY_WIDTH);
pub const FLOAT_VECTORS: Types = FLOAT_SCALARS.at(VECTOR_WIDTHS);
pub const SINGLES: Types = Types::of(&[Float]).at(EVERY_WIDTH);

/// `gentype`.
pub const T: Pattern = Pattern::Number(Element::Variable, Width::Variable);
/// The element of `gentype`.
pub const S: Pattern = Pattern::Number(Element::Variable, Width::Is(1));
/// The signed integers of the size and width of `gentype`.
pub const I: Pattern = Pattern::Number(Element::Signed, Width::Variable);
/// The unsigned ones.
pub const U: Pattern = Pattern::Number(Element::Unsigned, Width::Variable);
pub const INT_N: Pattern = Pattern::Number(Element::Is(Int), Width::Variable);

pub const VOID: Pattern = Pattern::Fixed(Ty::Void);
pub const BOOL: Pattern = Pattern::Fixed(Ty::Bool);
pub const SIZE: Pattern = Pattern::Fixed(Ty::Size);
pub const INT: Pattern = number(Int, 1);
pub const UINT: Pattern = number(UInt, 1);
pub const ORDER: Pattern = Pattern::Fixed(Ty::MemoryOrder);
pub const SCOPE: Pattern = Pattern::Fixed(Ty::MemoryScope);

pub const READABLE: Spaces = Spaces::of(&Space::ALL);
pub const WRITABLE: Spaces = Spaces::of(&[Space::Private, Space::Global, Space::Local, Space::Generic]);

/// Pointees: `gentype`, and its element.
pub const TO_T: Target = Target::Number(Element::Variable, Width::Variable);
pub const TO_S: Target = Target::Number(Element::Variable, Width::Is(1));

pub const fn number(scalar: Scalar, lanes: u8) -> Pattern {
    Pattern::Fixed(Ty::Number(scalar, lanes))
}

pub const fn pointer(to: Target, spaces: Spaces) -> Pattern {
    Pattern::Pointer { to, spaces, is_const: false, is_volatile: false }
}

pub const fn const_pointer(to: Target, spaces: Spaces) -> Pattern {
    Pattern::Pointer { to, spaces, is_const: true, is_volatile: false }
}

pub const fn volatile_pointer(to: Target, spaces: Spaces) -> Pattern {
    Pattern::Pointer { to, spaces, is_const: false, is_volatile: true }
}
