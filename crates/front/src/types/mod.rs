//! The types of OpenCL C.
//!
//! A [`Type`] is one word: a number that identifies the unqualified type, and bits for its qualifiers. The
//! numbers of scalars, vectors, atomics and images are computed from their parts, so only the pointers,
//! arrays, records and functions that a program spells take room in [`Types`]. An enum is its integer type.
//! An array carries the qualifiers of its elements.

mod display;
mod record;
mod signature;

pub use record::{Field, Member, Record, RecordId};
pub use signature::{Parameter, Signature, Written};

use crate::limits;
use rustc_hash::FxHashMap;
use spiracl_builtins::{Access, Image, ImageKind, Pointee, Pointer, Scalar, Space, Ty};
use spiracl_preprocessor::Symbol;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(u32);

/// `const`, `volatile` and `restrict`, as a set.
pub type Qualifiers = u32;
pub const CONST: Qualifiers = 1;
pub const VOLATILE: Qualifiers = 2;
pub const RESTRICT: Qualifiers = 4;
const QUALIFIERS: u32 = 7;
/// Spelt as `size_t` or its kin, which a kernel may not take.
const POINTER_SIZED: u32 = 8;
const SPACE_SHIFT: u32 = 4;
const SPACE: u32 = 7 << SPACE_SHIFT;
/// One more than the logarithm of the alignment that a typedef asked for.
const ALIGN_SHIFT: u32 = 7;
const ALIGN: u32 = 15 << ALIGN_SHIFT;
const ID_SHIFT: u32 = 11;

/// Below this, an id is a scalar's index and five bits of lane count.
const FIRST_SPECIAL: u32 = (Scalar::ALL.len() as u32) << 5;
const FIRST_ATOMIC: u32 = FIRST_SPECIAL + 8;
const FIRST_IMAGE: u32 = FIRST_ATOMIC + Scalar::ALL.len() as u32;
const FIRST_DERIVED: u32 = FIRST_IMAGE + (ImageKind::ALL.len() * Access::ALL.len()) as u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Void,
    Bool,
    Sampler,
    Event,
    ReserveId,
    /// The name of a function, which can only be called.
    Callee,
    /// A scalar has one lane.
    Number(Scalar, u8),
    Atomic(Scalar),
    Image(Image),
    Pipe(Access, Type),
    Pointer(Type),
    Array(Type, Option<u32>),
    Record(RecordId),
    /// An index among the signatures.
    Function(u32),
    /// With the type of its function.
    Block(Type),
}

impl Type {
    pub const VOID: Type = Type::from_id(FIRST_SPECIAL);
    pub const BOOL: Type = Type::from_id(FIRST_SPECIAL + 1);
    pub const SAMPLER: Type = Type::from_id(FIRST_SPECIAL + 2);
    pub const EVENT: Type = Type::from_id(FIRST_SPECIAL + 3);
    pub const RESERVE_ID: Type = Type::from_id(FIRST_SPECIAL + 4);
    pub const CALLEE: Type = Type::from_id(FIRST_SPECIAL + 5);
    pub const CHAR: Type = Type::scalar(Scalar::Char);
    pub const INT: Type = Type::scalar(Scalar::Int);
    pub const UINT: Type = Type::scalar(Scalar::UInt);
    pub const LONG: Type = Type::scalar(Scalar::Long);
    pub const ULONG: Type = Type::scalar(Scalar::ULong);
    pub const HALF: Type = Type::scalar(Scalar::Half);
    pub const FLOAT: Type = Type::scalar(Scalar::Float);
    pub const DOUBLE: Type = Type::scalar(Scalar::Double);

    const fn from_id(id: u32) -> Type {
        Type(id << ID_SHIFT)
    }

    const fn id(self) -> u32 {
        self.0 >> ID_SHIFT
    }

    pub const fn scalar(scalar: Scalar) -> Type {
        Type::vector(scalar, 1)
    }

    pub const fn vector(scalar: Scalar, lanes: u8) -> Type {
        Type::from_id((scalar as u32) << 5 | lanes as u32)
    }

    pub const fn atomic(scalar: Scalar) -> Type {
        Type::from_id(FIRST_ATOMIC + scalar as u32)
    }

    pub const fn image(image: Image) -> Type {
        Type::from_id(FIRST_IMAGE + image.kind as u32 * 3 + image.access as u32)
    }

    /// The element and the lane count of a scalar or a vector. `bool` is neither.
    pub fn number(self) -> Option<(Scalar, u8)> {
        Scalar::ALL.get(self.id() as usize >> 5).map(|&scalar| (scalar, self.id() as u8 & 31))
    }

    /// One for all but vectors.
    pub fn lanes(self) -> u8 {
        if self.id() < FIRST_SPECIAL { self.id() as u8 & 31 } else { 1 }
    }

    /// The type of a vector's lanes. Any other type is its own, unqualified.
    pub fn lane(self) -> Type {
        self.with_lanes(1)
    }

    pub fn with_lanes(self, lanes: u8) -> Type {
        self.number().map_or(self.unqualified(), |(scalar, _)| Type::vector(scalar, lanes))
    }

    /// What comparing two such vectors gives.
    pub fn mask(self) -> Type {
        self.number().map_or(Type::INT, |(scalar, n)| Type::vector(Scalar::integer(scalar.bits(), true), n))
    }

    pub fn is(self, other: Type) -> bool {
        self.id() == other.id()
    }

    pub fn is_vector(self) -> bool {
        self.lanes() > 1
    }

    /// A scalar number or `bool`.
    pub fn is_arithmetic(self) -> bool {
        self.number().map_or(self.is(Type::BOOL), |(_, lanes)| lanes == 1)
    }

    /// A scalar integer or `bool`.
    pub fn is_integer(self) -> bool {
        self.is_arithmetic() && !self.has_floats()
    }

    /// A floating-point scalar or vector.
    pub fn has_floats(self) -> bool {
        self.number().is_some_and(|(scalar, _)| scalar.is_float())
    }

    /// A signed integer scalar or vector.
    pub fn is_signed(self) -> bool {
        self.number().is_some_and(|(scalar, _)| scalar.is_signed())
    }

    /// The width of a number's lanes, and 1 for `bool`.
    pub fn lane_bits(self) -> u32 {
        self.number().map_or(1, |(scalar, _)| scalar.bits())
    }

    pub const fn unqualified(self) -> Type {
        Type::from_id(self.id())
    }

    pub fn qualifiers(self) -> Qualifiers {
        self.0 & QUALIFIERS
    }

    pub fn has(self, qualifier: Qualifiers) -> bool {
        self.0 & qualifier != 0
    }

    pub fn with(self, qualifiers: Qualifiers) -> Type {
        Type(self.0 | qualifiers)
    }

    /// An expression is an lvalue exactly if its type has an address space.
    pub fn space(self) -> Option<Space> {
        Space::ALL.get((((self.0 & SPACE) >> SPACE_SHIFT) as usize).wrapping_sub(1)).copied()
    }

    pub fn in_space(self, space: Space) -> Type {
        Type(self.0 & !SPACE | (space as u32 + 1) << SPACE_SHIFT)
    }

    pub fn without_space(self) -> Type {
        Type(self.0 & !SPACE)
    }

    pub fn or_in_space(self, space: Space) -> Type {
        if self.0 & SPACE == 0 { self.in_space(space) } else { self }
    }

    pub fn is_read_only(self) -> bool {
        self.has(CONST) || self.space() == Some(Space::Constant)
    }

    /// This type as a part of `whole`, whose qualifiers and address space it takes on.
    pub fn within(self, whole: Type) -> Type {
        Type(self.0 | whole.0 & (QUALIFIERS | SPACE))
    }

    pub fn pointer_sized(self) -> Type {
        Type(self.0 | POINTER_SIZED)
    }

    pub fn is_pointer_sized(self) -> bool {
        self.0 & POINTER_SIZED != 0
    }

    /// `align` is a power of two, at most [`limits::ALIGNMENT`].
    pub fn aligned(self, align: u32) -> Type {
        Type(self.0 & !ALIGN | (align.ilog2() + 1) << ALIGN_SHIFT)
    }
}

#[derive(Debug)]
struct Derived {
    kind: Kind,
    /// How many types lie inside one another here, which bounds every recursion over types.
    depth: u32,
    size: u32,
    align: u32,
}

#[derive(Debug)]
pub struct Types {
    pointer_bits: u32,
    derived: Vec<Derived>,
    interned: FxHashMap<Kind, Type>,
    records: Vec<Record>,
    members: FxHashMap<(RecordId, Symbol), Member>,
    signatures: Vec<Signature>,
}

/// The limit that a type would exceed, in words.
pub type TooMuch = &'static str;

impl Types {
    pub fn new(pointer_bits: u32) -> Types {
        Types {
            pointer_bits,
            derived: Vec::new(),
            interned: FxHashMap::default(),
            records: Vec::new(),
            members: FxHashMap::default(),
            signatures: Vec::new(),
        }
    }

    /// `size_t`, or `ptrdiff_t` if signed.
    pub fn size_type(&self, signed: bool) -> Type {
        Type::scalar(Scalar::integer(self.pointer_bits, signed))
    }

    fn derived(&self, ty: Type) -> Option<&Derived> {
        self.derived.get(ty.id().wrapping_sub(FIRST_DERIVED) as usize)
    }

    #[inline]
    pub fn kind(&self, ty: Type) -> Kind {
        if let Some((scalar, lanes)) = ty.number() {
            return Kind::Number(scalar, lanes);
        }
        if let Some(derived) = self.derived(ty) {
            return derived.kind;
        }
        match ty.id() {
            id @ FIRST_IMAGE.. => {
                let index = (id - FIRST_IMAGE) as usize;
                Kind::Image(Image { kind: ImageKind::ALL[index / 3], access: Access::ALL[index % 3] })
            }
            id @ FIRST_ATOMIC.. => Kind::Atomic(Scalar::ALL[(id - FIRST_ATOMIC) as usize]),
            id => [Kind::Void, Kind::Bool, Kind::Sampler, Kind::Event, Kind::ReserveId, Kind::Callee]
                [(id - FIRST_SPECIAL) as usize],
        }
    }

    fn depth(&self, ty: Type) -> u32 {
        self.derived(ty).map_or(0, |derived| derived.depth)
    }

    fn add(&mut self, derived: Derived) -> Result<Type, TooMuch> {
        if self.derived.len() == limits::TYPES {
            return Err("the program has more than 2,000,000 distinct types");
        }
        check_depth(derived.depth)?;
        self.derived.push(derived);
        Ok(Type::from_id(FIRST_DERIVED + self.derived.len() as u32 - 1))
    }

    fn intern(&mut self, kind: Kind, inner: Type, size: u32, align: u32) -> Result<Type, TooMuch> {
        if let Some(&known) = self.interned.get(&kind) {
            return Ok(known);
        }
        let ty = self.add(Derived { kind, depth: self.depth(inner) + 1, size, align })?;
        self.interned.insert(kind, ty);
        Ok(ty)
    }

    /// `pointee` has an address space.
    pub fn pointer(&mut self, pointee: Type) -> Result<Type, TooMuch> {
        let bytes = self.pointer_bits / 8;
        self.intern(Kind::Pointer(Type(pointee.0 & !POINTER_SIZED)), pointee, bytes, bytes)
    }

    pub fn pipe(&mut self, access: Access, packet: Type) -> Result<Type, TooMuch> {
        let bytes = self.pointer_bits / 8;
        self.intern(Kind::Pipe(access, packet.unqualified()), packet, bytes, bytes)
    }

    pub fn array(&mut self, element: Type, length: Option<u64>) -> Result<Type, TooMuch> {
        let count = check_size(length.unwrap_or(0))?;
        let size = check_size(u64::from(count) * u64::from(self.size(element)))?;
        let kind = Kind::Array(Type(element.0 & !(QUALIFIERS | SPACE)), length.map(|_| count));
        Ok(self.intern(kind, element, size, self.align(element))?.within(element))
    }

    pub fn function(&mut self, signature: Signature) -> Result<Type, TooMuch> {
        let kind = Kind::Function(self.add_signature(signature));
        self.add(Derived { kind, depth: 1, size: 1, align: 1 })
    }

    pub fn block(&mut self, function: Type) -> Result<Type, TooMuch> {
        self.intern(Kind::Block(function.unqualified()), function, 1, 1)
    }

    #[inline]
    pub fn pointee(&self, ty: Type) -> Option<Type> {
        match self.derived(ty)?.kind {
            Kind::Pointer(pointee) => Some(pointee),
            _ => None,
        }
    }

    /// The qualified elements of an array.
    #[inline]
    pub fn element(&self, ty: Type) -> Option<Type> {
        match self.derived(ty)?.kind {
            Kind::Array(element, _) => Some(element.within(ty)),
            _ => None,
        }
    }

    /// What is left of `ty` without its array dimensions.
    pub fn innermost(&self, mut ty: Type) -> Type {
        while let Some(element) = self.element(ty) {
            ty = element;
        }
        ty
    }

    pub fn is_pointer(&self, ty: Type) -> bool {
        self.pointee(ty).is_some()
    }

    #[inline]
    pub fn is_aggregate(&self, ty: Type) -> bool {
        self.derived(ty).is_some_and(|derived| matches!(derived.kind, Kind::Array(..) | Kind::Record(_)))
    }

    /// Whether it has a size.
    pub fn is_complete(&self, ty: Type) -> bool {
        match self.kind(ty) {
            Kind::Void | Kind::Callee | Kind::Function(_) | Kind::Block(_) | Kind::Array(_, None) => false,
            Kind::Record(id) => self.record(id).complete,
            _ => true,
        }
    }

    /// `void` has one byte, for pointer arithmetic.
    pub fn size(&self, ty: Type) -> u32 {
        if let Some(derived) = self.derived(ty) {
            return derived.size;
        }
        match self.kind(ty) {
            Kind::Number(scalar, lanes) => scalar.bits() / 8 * u32::from(lanes).next_power_of_two(),
            Kind::Atomic(scalar) => scalar.bits() / 8,
            Kind::Void | Kind::Bool => 1,
            _ => self.pointer_bits / 8,
        }
    }

    pub fn align(&self, ty: Type) -> u32 {
        match (ty.0 & ALIGN) >> ALIGN_SHIFT {
            0 => self.derived(ty).map_or_else(|| self.size(ty), |derived| derived.align),
            asked => 1 << (asked - 1),
        }
    }

    /// Whether two types are the same but for their own qualifiers, an array's missing length, and spelling.
    pub fn compatible(&self, a: Type, b: Type) -> bool {
        a.is(b)
            || match (self.kind(a), self.kind(b)) {
                (Kind::Pointer(a), Kind::Pointer(b)) => self.identical(a, b),
                (Kind::Block(a), Kind::Block(b)) => self.compatible(a, b),
                (Kind::Array(a, m), Kind::Array(b, n)) => {
                    self.compatible(a, b) && (m == n || m.is_none() || n.is_none())
                }
                (Kind::Function(a), Kind::Function(b)) => {
                    self.compatible(self.signature(a).result, self.signature(b).result)
                        && self.same_parameters(a, b)
                }
                _ => false,
            }
    }

    /// Compatible, with the same qualifiers and address space.
    pub fn identical(&self, a: Type, b: Type) -> bool {
        (a.0 ^ b.0) & (QUALIFIERS | SPACE) == 0 && self.compatible(a, b)
    }

    /// An argument's type, as far as the catalogue of builtins tells types apart.
    pub fn catalogue_type(&self, ty: Type) -> Ty {
        match self.kind(ty) {
            Kind::Number(scalar, lanes) => Ty::Number(scalar, lanes),
            Kind::Bool => Ty::scalar(Scalar::Int),
            Kind::Image(image) => Ty::Image(image),
            Kind::Sampler => Ty::Sampler,
            Kind::Event => Ty::Event,
            Kind::ReserveId => Ty::ReserveId,
            Kind::Pipe(access, _) => Ty::Pipe(access),
            Kind::Pointer(pointee) => Ty::Pointer(Pointer {
                to: match self.kind(pointee) {
                    Kind::Number(scalar, lanes) => Pointee::Number(scalar, lanes),
                    Kind::Atomic(scalar) => Pointee::Atomic(scalar),
                    Kind::Void => Pointee::Void,
                    Kind::Event => Pointee::Event,
                    _ => Pointee::Other,
                },
                space: pointee.space().unwrap_or(Space::Private),
                is_const: pointee.has(CONST),
                is_volatile: pointee.has(VOLATILE),
            }),
            _ => Ty::Other,
        }
    }
}

fn check_size(size: u64) -> Result<u32, TooMuch> {
    if size > limits::OBJECT_SIZE { Err("a type may not be larger than 2 GiB") } else { Ok(size as u32) }
}

fn check_depth(depth: u32) -> Result<(), TooMuch> {
    if depth > limits::TYPE_DEPTH { Err("types may not be nested more than 256 deep") } else { Ok(()) }
}

/// Whether a pointer into `inner` converts implicitly to one into `outer`.
pub fn encloses(outer: Option<Space>, inner: Option<Space>) -> bool {
    outer == inner || outer == Some(Space::Generic) && inner != Some(Space::Constant)
}
