//! Tells when two accesses cannot touch the same bytes.
//!
//! Only what a pointer was computed from is used, never the type of an access. Two arguments may be
//! the same buffer unless one is `restrict`.

use spiracl_ir::{CastOp, ConstantKind, Function, Op, Space, Value};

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
    pub fn new(
        function: &Function,
        pointer: Value,
        size: u32,
        is_restrict: impl Fn(usize) -> bool,
    ) -> Location {
        let (base, offset) = function.base_and_offset(pointer);
        let root = root(function, base);
        let mut space = function.ty(pointer).space().unwrap_or(Space::Generic);
        let origin = match function.definition(root) {
            Some((Op::Var { .. }, _)) => Origin::Exclusive,
            Some((Op::Argument(index), _)) if is_restrict(index as usize) => Origin::Exclusive,
            Some((Op::Argument(_), _)) => Origin::Argument,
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
