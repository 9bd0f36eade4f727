//! Parameter patterns: types with variables in them.
//!
//! A row has one element variable and one width variable, an address space for each of up to two
//! pointers, and one more variable for whichever it needs of an image type, a conversion's target or
//! a shuffle mask's width. An [`Overload`] is a row with all of them bound.

use crate::{Image, Overload, Pointee, Pointer, Scalar, Space, Ty};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Pattern {
    Fixed(Ty),
    Number(Element, Width),
    Pointer {
        to: Target,
        spaces: Spaces,
        is_const: bool,
        is_volatile: bool,
    },
    Image,
    /// As many lanes as address a texel of the image, with its layer; three are rounded up to four.
    Coordinate(Scalar),
    /// A lane for each of the image's dimensions, rounded up likewise.
    Extent(Scalar),
    /// Four lanes, or one for a depth image.
    Texel(Scalar),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Element {
    Variable,
    Is(Scalar),
    Signed,
    Unsigned,
    OppositeSign,
    /// Twice as many bits.
    Doubled,
    /// What a comparison gives: `int` for scalars, the signed integer of the same size for vectors.
    Truth,
    /// The type in a conversion's name.
    Target,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Width {
    Variable,
    Is(u8),
    Mask,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Target {
    Fixed(Pointee),
    Number(Element, Width),
    Atomic,
}

/// A set of address spaces.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Spaces(u8);

impl Spaces {
    pub const fn of(spaces: &[Space]) -> Spaces {
        match spaces {
            [] => Spaces(0),
            [first, rest @ ..] => Spaces(1 << *first as u8 | Spaces::of(rest).0),
        }
    }

    pub fn contains(self, space: Space) -> bool {
        self.0 >> space as u8 & 1 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Space> {
        Space::ALL.into_iter().filter(move |&space| self.contains(space))
    }

    /// The space in which to pass a pointer to `space`: its own if possible, which tells lowering most.
    pub fn nearest(self, space: Space) -> Option<Space> {
        let converts = space != Space::Constant && self.contains(Space::Generic);
        if self.contains(space) { Some(space) } else { converts.then_some(Space::Generic) }
    }
}

impl Element {
    fn bind(self, overload: Overload) -> Scalar {
        let scalar = overload.scalar;
        match self {
            Element::Variable => scalar,
            Element::Is(fixed) => fixed,
            Element::Truth if overload.lanes == 1 => Scalar::Int,
            Element::Signed | Element::Truth => Scalar::integer(scalar.bits(), true),
            Element::Unsigned => Scalar::integer(scalar.bits(), false),
            Element::OppositeSign => Scalar::integer(scalar.bits(), !scalar.is_signed()),
            Element::Doubled => Scalar::integer(scalar.bits() * 2, scalar.is_signed()),
            Element::Target => Scalar::ALL[overload.extra as usize],
        }
    }
}

impl Width {
    fn bind(self, overload: Overload) -> u8 {
        match self {
            Width::Variable => overload.lanes,
            Width::Is(lanes) => lanes,
            Width::Mask => overload.extra,
        }
    }
}

impl Pattern {
    /// The type under the overload's bindings. `space` is used if the pattern is a pointer.
    pub fn bind(self, overload: Overload, space: Space) -> Ty {
        let image = || Image::from_index(overload.extra);
        match self {
            Pattern::Fixed(ty) => ty,
            Pattern::Number(element, width) => Ty::Number(element.bind(overload), width.bind(overload)),
            Pattern::Pointer { to, is_const, is_volatile, .. } => {
                let to = match to {
                    Target::Fixed(pointee) => pointee,
                    Target::Number(element, width) => {
                        Pointee::Number(element.bind(overload), width.bind(overload))
                    }
                    Target::Atomic => Pointee::Atomic(overload.scalar),
                };
                Ty::Pointer(Pointer { to, space, is_const, is_volatile })
            }
            Pattern::Image => Ty::Image(image()),
            Pattern::Coordinate(scalar) => {
                let lanes = image().kind.dimensions() + u8::from(image().kind.is_array());
                Ty::Number(scalar, lanes.next_power_of_two())
            }
            Pattern::Extent(scalar) => Ty::Number(scalar, image().kind.dimensions().next_power_of_two()),
            Pattern::Texel(scalar) => Ty::Number(scalar, if image().kind.is_depth() { 1 } else { 4 }),
        }
    }
}
