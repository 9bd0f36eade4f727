//! Tells when two accesses cannot touch the same bytes.
//!
//! Only what a pointer was computed from is used, never the type of an access. Two arguments may be
//! the same buffer unless one is `restrict`.

use spiracl_ir::{CastOp, ConstantKind, Function, KernelArgument, Op, Space, Value};

/// How many steps of pointer arithmetic are followed back.
const MAX_STEPS: usize = 8;

/// The pointer that `pointer` was computed from.
pub(crate) fn root(function: &Function, mut pointer: Value) -> Value {
    for _ in 0..MAX_STEPS {
        match function.definition(pointer) {
            Some((Op::PtrAdd { .. } | Op::Cast(CastOp::SpaceCast), &[base, ..])) => pointer = base,
            _ => break,
        }
    }
    pointer
}

pub(crate) fn is_into_var(function: &Function, pointer: Value) -> bool {
    matches!(function.definition(root(function, pointer)), Some((Op::Var { .. }, _)))
}

/// What a back end knows of the values that `Op::Bound` gives.
#[derive(Default)]
pub struct BoundFacts {
    /// For each pointer that starts an object: whether it is the only way into it.
    objects: Vec<Option<bool>>,
    /// For each integer, how many of its low bits are zero.
    zeros: Vec<u8>,
}

impl BoundFacts {
    pub(crate) const NONE: &BoundFacts = &BoundFacts { objects: Vec::new(), zeros: Vec::new() };

    /// The pointer `index` starts an object that suits any alignment, and that 32-bit offsets cover.
    pub fn add_object(&mut self, index: u32, is_restrict: bool) {
        self.objects.resize(self.objects.len().max(index as usize + 1), None);
        self.objects[index as usize] = Some(is_restrict);
    }

    /// The integer `index` is a multiple of a power of two.
    pub fn add_multiple(&mut self, index: u32, of: u32) {
        self.zeros.resize(self.zeros.len().max(index as usize + 1), 0);
        self.zeros[index as usize] = of.ilog2() as u8;
    }

    fn object(&self, index: u32) -> Option<bool> {
        self.objects.get(index as usize).copied().flatten()
    }

    pub(crate) fn is_object(&self, index: u32) -> bool {
        self.object(index).is_some()
    }

    pub(crate) fn zeros(&self, index: u32) -> u8 {
        self.zeros.get(index as usize).copied().unwrap_or(0)
    }
}

/// What is known of the pointers that a function starts from.
#[derive(Clone, Copy)]
pub(crate) struct Roots<'a> {
    /// Empty unless the function is a kernel that still has its parameters.
    pub arguments: &'a [KernelArgument],
    pub bound: &'a BoundFacts,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    /// A variable of this call, or a `restrict` argument: no other known origin leads into it.
    Exclusive,
    Global,
    Argument,
    Unknown,
}

/// The bytes that an access touches.
#[derive(Clone, Copy)]
pub(crate) struct Location {
    base: Value,
    offset: i64,
    size: u32,
    root: Value,
    origin: Origin,
    space: Space,
}

impl Location {
    pub fn new(function: &Function, pointer: Value, size: u32, roots: Roots) -> Location {
        Location::from_root(function, pointer, root(function, pointer), size, roots)
    }

    pub fn from_root(function: &Function, pointer: Value, root: Value, size: u32, roots: Roots) -> Location {
        let (base, offset) = function.base_and_offset(pointer);
        let given = |is_restrict| if is_restrict { Origin::Exclusive } else { Origin::Argument };
        let mut space = function.ty(pointer).space().unwrap_or(Space::Generic);
        let origin = match function.definition(root) {
            Some((Op::Var { .. }, _)) => Origin::Exclusive,
            Some((Op::Argument(index), _)) => {
                given(roots.arguments.get(index as usize).is_some_and(|it| it.is_restrict))
            }
            Some((Op::Bound(index), _)) => roots.bound.object(index).map_or(Origin::Unknown, given),
            Some((Op::Element(_), _)) => {
                space = Space::Generic;
                Origin::Unknown
            }
            None if matches!(function.constant(root), Some(ConstantKind::Global(_))) => Origin::Global,
            _ => Origin::Unknown,
        };
        Location { base, offset, size, root, origin, space }
    }

    pub fn is_constant(&self) -> bool {
        self.space == Space::Constant
    }

    pub fn is_same(&self, other: &Location) -> bool {
        (self.base, self.offset, self.size) == (other.base, other.offset, other.size)
    }

    pub fn may_overlap(&self, other: &Location) -> bool {
        if self.base == other.base {
            // Offsets may wrap at 32 bits.
            let distance = i64::from(other.offset.wrapping_sub(self.offset) as i32);
            return -i64::from(other.size) < distance && distance < self.size.into();
        }
        if self.space != other.space && self.space != Space::Generic && other.space != Space::Generic {
            return false;
        }
        match (self.origin, other.origin) {
            _ if self.root == other.root => true,
            (Origin::Unknown, _) | (_, Origin::Unknown) => true,
            (Origin::Exclusive, _) | (_, Origin::Exclusive) | (Origin::Global, Origin::Global) => false,
            _ => true,
        }
    }
}
