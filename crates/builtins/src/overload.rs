//! One builtin function at one signature.

use std::borrow::Cow;
use std::fmt;

use smallvec::SmallVec;

use crate::catalogue::{self, Row};
use crate::pattern::Pattern;
use crate::spelling::{self, Suffix};
use crate::{
    Atomic, Ballot, Conversion, Image, ImageCall, ImageOp, Lowering, Requirement, Rounding, Scalar, Space, Ty,
};

/// A row of the catalogue with its variables bound.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Overload {
    pub(crate) row: u16,
    pub(crate) scalar: Scalar,
    pub(crate) lanes: u8,
    /// The address spaces of the first pointer parameter and of the later ones.
    pub(crate) spaces: [Space; 2],
    /// An image type's index, a conversion target's index or a shuffle mask's width.
    pub(crate) extra: u8,
    pub(crate) modes: Modes,
}

const _: () = assert!(size_of::<Overload>() == 8);

/// A name's rounding mode and saturation, and the number of parameters, in one byte.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Modes(u8);

impl Modes {
    pub fn new(suffix: Option<Suffix>, arity: usize) -> Modes {
        let rounding = suffix.and_then(|suffix| suffix.rounding).map_or(0, |mode| mode as u8 + 1);
        let saturate = suffix.is_some_and(|suffix| suffix.saturate);
        Modes(rounding | u8::from(saturate) << 3 | (arity as u8) << 4)
    }

    fn rounding(self) -> Option<Rounding> {
        (self.0 & 7).checked_sub(1).map(|mode| Rounding::ALL[mode as usize])
    }

    fn saturate(self) -> bool {
        self.0 & 8 != 0
    }

    pub fn arity(self) -> usize {
        (self.0 >> 4).into()
    }
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Signature {
    pub result: Ty,
    pub params: SmallVec<[Ty; 8]>,
    /// More arguments may follow, as for `printf`.
    pub variadic: bool,
}

bitflags::bitflags! {
    /// What a call does besides giving its result.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct Effects: u8 {
        const READS = 1;
        const WRITES = 2;
        /// It depends on which other work-items reach it, so it must not move across control flow.
        const CONVERGENT = 4;
    }
}

/// The section of the specification that a builtin belongs to.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Class {
    WorkItem,
    Math,
    Integer,
    Common,
    Geometric,
    Relational,
    Conversion,
    VectorData,
    Shuffle,
    Synchronization,
    AddressSpace,
    AsyncCopy,
    Atomic,
    Image,
    WorkGroup,
    SubGroup,
    Printf,
    Pipe,
    Enqueue,
    Clock,
}

impl Class {
    pub const fn name(self) -> &'static str {
        match self {
            Class::WorkItem => "work-item",
            Class::Math => "math",
            Class::Integer => "integer",
            Class::Common => "common",
            Class::Geometric => "geometric",
            Class::Relational => "relational",
            Class::Conversion => "conversion",
            Class::VectorData => "vector-data",
            Class::Shuffle => "shuffle",
            Class::Synchronization => "synchronization",
            Class::AddressSpace => "address-space",
            Class::AsyncCopy => "async-copy",
            Class::Atomic => "atomic",
            Class::Image => "image",
            Class::WorkGroup => "work-group",
            Class::SubGroup => "sub-group",
            Class::Printf => "printf",
            Class::Pipe => "pipe",
            Class::Enqueue => "enqueue",
            Class::Clock => "clock",
        }
    }
}

impl Overload {
    fn row(self) -> &'static Row {
        catalogue::row_at(self.row)
    }

    /// The name that source code calls it by.
    pub fn name(self) -> Cow<'static, str> {
        if !spelling::takes_suffix(self.lowering()) {
            return self.stem().into();
        }
        let suffix = Suffix {
            target: (self.lowering() == Lowering::Convert).then(|| Scalar::ALL[self.extra as usize]),
            lanes: self.lanes,
            saturate: self.modes.saturate(),
            rounding: self.modes.rounding(),
        };
        suffix.after(self.stem()).into()
    }

    /// The name, less any type, width and modes that it spells: `convert_`, `vstore_half`, `sin`.
    pub fn stem(self) -> &'static str {
        self.row().name()
    }

    /// The element type of its `gentype`; `int` if it has none.
    pub fn scalar(self) -> Scalar {
        self.scalar
    }

    /// The width of its `gentype`; 1 if it has none.
    pub fn lanes(self) -> u8 {
        self.lanes
    }

    pub fn signature(self) -> Signature {
        Signature { result: self.result(), params: self.params().collect(), variadic: self.row().variadic }
    }

    pub fn result(self) -> Ty {
        self.row().result.bind(self, Space::Private)
    }

    pub fn params(self) -> impl ExactSizeIterator<Item = Ty> {
        let mut pointers = 0;
        self.row().params()[..self.modes.arity()].iter().map(move |pattern| {
            let space = self.spaces[pointers.min(1)];
            pointers += usize::from(matches!(pattern, Pattern::Pointer { .. }));
            pattern.bind(self, space)
        })
    }

    pub fn class(self) -> Class {
        self.row().class
    }

    pub fn lowering(self) -> Lowering {
        self.row().lowering
    }

    pub fn requirement(self) -> Requirement {
        self.row().requirement
    }

    pub fn effects(self) -> Effects {
        let memory = Effects::READS | Effects::WRITES;
        match self.lowering() {
            Lowering::Library if self.params().any(|ty| matches!(ty, Ty::Pointer(_))) => Effects::WRITES,
            Lowering::Load(_) => Effects::READS,
            Lowering::Store(_) | Lowering::Atomic(Atomic::Init) => Effects::WRITES,
            Lowering::Image(ImageOp::SampledRead(_) | ImageOp::Read) => Effects::READS,
            Lowering::Image(ImageOp::Write(_)) => Effects::WRITES,
            Lowering::Fence(_) | Lowering::LegacyAtomic(_) | Lowering::Atomic(_) | Lowering::Printf => memory,
            Lowering::Barrier(_) | Lowering::AsyncCopy | Lowering::WaitForCopies | Lowering::WorkGroup(_) => {
                Effects::all()
            }
            Lowering::SubGroup(_) | Lowering::Ballot(Ballot::Vote | Ballot::Inverse) => Effects::CONVERGENT,
            Lowering::Unsupported if self.class() != Class::Math => Effects::all(),
            _ => Effects::empty(),
        }
    }

    /// The conversion of a `convert_*` or a `vstore_half*`.
    pub fn conversion(self) -> Option<Conversion> {
        let to = match self.lowering() {
            Lowering::Convert => Scalar::ALL[self.extra as usize],
            Lowering::Store(crate::Layout::Half | crate::Layout::AlignedHalf) => Scalar::Half,
            _ => return None,
        };
        let default = if to.is_float() { Rounding::NearestEven } else { Rounding::TowardZero };
        let rounding = self.modes.rounding().unwrap_or(default);
        Some(Conversion { from: self.scalar, to, saturate: self.modes.saturate(), rounding })
    }

    /// The classification of an image builtin.
    pub fn image(self) -> Option<ImageCall> {
        let Lowering::Image(op) = self.lowering() else { return None };
        let row = self.row();
        let texel = row.params().iter().chain([&row.result]).find_map(|pattern| match pattern {
            Pattern::Texel(scalar) => Some(*scalar),
            _ => None,
        });
        let float_coordinates = row.params().contains(&Pattern::Coordinate(Scalar::Float));
        Some(ImageCall { op, image: Image::from_index(self.extra), texel, float_coordinates })
    }

    /// The inverse of `Display`.
    pub fn parse(text: &str) -> Option<Overload> {
        let (name, _) = text.split_once('(')?;
        crate::library::lookup(name)?.overloads().into_iter().find(|overload| overload.to_string() == text)
    }
}

/// Writes the name and parameters, as in `fract(float4, global float4*)`.
impl fmt::Display for Overload {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}(", self.name())?;
        for (index, ty) in self.params().enumerate() {
            write!(f, "{}{ty}", if index == 0 { "" } else { ", " })?;
        }
        f.write_str(if self.row().variadic { ", ...)" } else { ")" })
    }
}

impl fmt::Debug for Overload {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
