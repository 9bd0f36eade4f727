//! Reading values, and converting them: implicitly, by a cast, or into a vector.

use crate::constant::{Evaluator, scalar};
use crate::parse::{Parser, Reported, Result};
use crate::tree::{Expr, ExprId, ExprKind, Id, UnaryOp};
use crate::types::{CONST, Kind, Type, VOLATILE, encloses};
use smallvec::SmallVec;
use spiracl_builtins::Space;
use spiracl_source::{Diagnostic, Loc};

/// Why a value is converted as if by assignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Assignment,
    Initializer,
    Argument,
    Result,
}

/// How one pointer type converts implicitly to another, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PointerFit {
    Exact,
    AddsQualifiers,
    ToGeneric,
    ThroughVoid,
    ThroughQualifiedVoid,
    DropsQualifiers,
    OtherPointee,
    OtherSpace,
}

impl Parser<'_, '_> {
    pub fn reject_callee(&mut self, id: ExprId) -> Result {
        match self.tree[id] {
            Expr { kind: ExprKind::Callee(name), loc, .. } => {
                let message = format!("'{}' is a function, which OpenCL C can only call", self.spell(name));
                self.fail(loc, message)
            }
            _ => Ok(()),
        }
    }

    /// Makes an expression ready to be read: an array becomes a pointer, and a constant variable its value.
    #[inline]
    pub fn rvalue(&mut self, id: ExprId) -> Result<ExprId> {
        let Expr { kind, ty, .. } = self.tree[id];
        if let ExprKind::Variable(variable) = kind
            && let Some(bits) = self.tree[variable].constant
        {
            return Ok(self.become_constant(id, bits, ty.unqualified()));
        }
        if ty.number().is_some() && !ty.is(Type::HALF) || self.types.is_pointer(ty) {
            Ok(id)
        } else {
            self.other_rvalue(id)
        }
    }

    fn other_rvalue(&mut self, id: ExprId) -> Result<ExprId> {
        let Expr { ty, loc, .. } = self.tree[id];
        match self.types.kind(ty) {
            Kind::Array(element, _) => {
                self.mark_changing(id);
                let pointer = self.pointer_to(element.within(ty).or_in_space(Space::Private), loc)?;
                return Ok(self.node(ExprKind::Address(id), pointer, loc));
            }
            Kind::Callee => self.reject_callee(id)?,
            Kind::Record(_) => self.require_complete(ty, loc)?,
            Kind::Number(..)
                if matches!(
                    self.tree[id].kind,
                    ExprKind::Deref(..) | ExprKind::Member(..) | ExprKind::Index(..)
                ) =>
            {
                self.check_half(ty, "reading a value of", loc);
            }
            _ => {}
        }
        Ok(id)
    }

    /// Converts a value, which the caller knows to be allowed. `to` is unqualified.
    #[inline]
    pub fn convert(&mut self, id: ExprId, to: Type) -> ExprId {
        if self.tree[id].ty.is(to) { id } else { self.convert_other(id, to) }
    }

    fn convert_other(&mut self, mut id: ExprId, to: Type) -> ExprId {
        let Expr { kind, ty: from, loc } = self.tree[id];
        match kind {
            _ if to.is_vector() && !from.is_vector() => id = self.convert(id, to.lane()),
            ExprKind::Constant(bits) if from.is_arithmetic() && to.is_arithmetic() => {
                return self.become_constant(id, scalar::convert(from, to, bits), to);
            }
            ExprKind::Constant(0) if to.is_integer() || self.types.is_pointer(to) => {
                return self.become_constant(id, 0, to);
            }
            // A comparison that is tested again need not pass through `int`.
            ExprKind::Convert(inner)
                if to.is(Type::BOOL) && from.is(Type::INT) && self.tree[inner].ty == Type::BOOL =>
            {
                self.forget(id);
                return inner;
            }
            _ => {}
        }
        self.node(ExprKind::Convert(id), to, loc)
    }

    /// A result that must not be an lvalue, though it is no more than its operand.
    pub(super) fn detached(&mut self, id: ExprId) -> ExprId {
        let Expr { ty, loc, .. } = self.tree[id];
        if ty.space().is_none() { id } else { self.node(ExprKind::Convert(id), ty.unqualified(), loc) }
    }

    pub fn promote(&mut self, id: ExprId) -> ExprId {
        self.convert(id, promoted(self.value_type(id)))
    }

    /// A scalar's value as a `bool`.
    pub fn truth(&mut self, id: ExprId) -> Result<ExprId> {
        let id = self.rvalue(id)?;
        let Expr { ty, loc, .. } = self.tree[id];
        if ty.is_arithmetic() || self.types.is_pointer(ty) {
            return Ok(self.convert(id, Type::BOOL));
        }
        let mut diagnostic =
            Diagnostic::error(loc, format!("a condition must be a scalar, not '{}'", self.show(ty)));
        diagnostic.help =
            ty.is_vector().then(|| "any() and all() reduce a vector of conditions to one".into());
        Err(self.report(diagnostic))
    }

    pub fn integer_operand(&mut self, id: ExprId, what: &str) -> Result<ExprId> {
        let id = self.rvalue(id)?;
        let Expr { ty, loc, .. } = self.tree[id];
        if ty.is_integer() {
            Ok(id)
        } else {
            self.fail(loc, format!("{what} must be an integer, not '{}'", self.show(ty)))
        }
    }

    /// Whether a value is `0` or `(void*)0`.
    pub(super) fn is_null(&self, id: ExprId) -> bool {
        let ty = self.tree[id].ty;
        let plain_void = Type::VOID.in_space(self.dialect.default_space());
        self.tree.constant(id) == Some(0) && (ty.is_integer() || self.types.pointee(ty) == Some(plain_void))
    }

    /// `from` and `to` are what the pointers point to.
    pub(super) fn pointer_fit(&self, from: Type, to: Type) -> PointerFit {
        let through_void = from.is(Type::VOID) != to.is(Type::VOID);
        if !encloses(to.space(), from.space()) || self.inner_spaces_differ(from, to) {
            PointerFit::OtherSpace
        } else if !through_void && !self.types.compatible(from, to) {
            PointerFit::OtherPointee
        } else if from.qualifiers() & !to.qualifiers() & (CONST | VOLATILE) != 0 {
            PointerFit::DropsQualifiers
        } else if through_void && from.qualifiers() != to.qualifiers() {
            PointerFit::ThroughQualifiedVoid
        } else if through_void {
            PointerFit::ThroughVoid
        } else if from.space() != to.space() {
            PointerFit::ToGeneric
        } else if from.qualifiers() != to.qualifiers() {
            PointerFit::AddsQualifiers
        } else {
            PointerFit::Exact
        }
    }

    fn inner_spaces_differ(&self, a: Type, b: Type) -> bool {
        let inner = self.types.pointee(a).zip(self.types.pointee(b));
        inner.is_some_and(|(a, b)| a.space() != b.space() || self.inner_spaces_differ(a, b))
    }

    /// Reads a value and converts it as assignment does.
    #[inline]
    pub fn convert_for(&mut self, purpose: Use, id: ExprId, to: Type) -> Result<ExprId> {
        let id = self.rvalue(id)?;
        let (from, to) = (self.value_type(id), to.unqualified());
        if from == to || from.is_arithmetic() && to.is_arithmetic() {
            return Ok(self.convert(id, to));
        }
        self.convert_other_for(purpose, id, to)
    }

    fn convert_other_for(&mut self, purpose: Use, id: ExprId, to: Type) -> Result<ExprId> {
        let (from, loc) = (self.value_type(id), self.tree[id].loc);
        match (self.types.kind(from), self.types.kind(to)) {
            (_, Kind::Number(..)) if from.is_arithmetic() => {
                if let ExprKind::Comma(first, _) = self.tree[id].kind
                    && self.lists_values(first)
                {
                    let advice = format!("write '({})(...)' to make a vector", self.show(to));
                    self.warn(loc, format!("only the last of these values is used: {advice}"));
                }
                return Ok(self.splat(id, to));
            }
            (_, Kind::Pointer(_)) if self.is_null(id) => {}
            (Kind::Pointer(_), Kind::Bool) => {}
            (Kind::Pointer(source), Kind::Pointer(target)) => match self.pointer_fit(source, target) {
                PointerFit::OtherSpace => {
                    let message =
                        self.describe(purpose, from, to) + " changes the address space of a pointer";
                    return self.fail(loc, message);
                }
                PointerFit::OtherPointee => {
                    self.warn(
                        loc,
                        format!("incompatible pointer types: {}", self.describe(purpose, from, to)),
                    );
                }
                PointerFit::DropsQualifiers => {
                    self.warn(loc, self.describe(purpose, from, to) + " discards qualifiers")
                }
                _ => {}
            },
            (_, Kind::Atomic(scalar)) if purpose == Use::Initializer && from.is_arithmetic() => {
                return Ok(self.convert(id, Type::scalar(scalar)));
            }
            (Kind::Atomic(_), Kind::Number(..) | Kind::Bool) => {
                let address = self.address_of(id, loc)?;
                let value =
                    self.catalogue_call("atomic_load", self.value_type(address), &mut [address], loc)?;
                return self.convert_for(purpose, value, to);
            }
            (_, Kind::Sampler) if from.is_integer() => {
                return match Evaluator::new(&self.tree, &self.types).scalar(id) {
                    Ok(mask) => Ok(self.constant(mask as u32 as u64, to, loc)),
                    Err(_) => self.fail(loc, "a sampler is made from a constant, such as CLK_FILTER_NEAREST"),
                };
            }
            (_, Kind::Event) if purpose != Use::Assignment && self.is_null(id) => {
                return Ok(self.become_constant(id, 0, to));
            }
            _ => return Err(self.incompatible(purpose, from, to, loc)),
        }
        Ok(self.convert(id, to))
    }

    /// Whether what stands before a comma ends in a plain number or variable, which has no effect there.
    fn lists_values(&self, id: ExprId) -> bool {
        let last = if let ExprKind::Comma(_, last) = self.tree[id].kind { last } else { id };
        let Expr { kind, ty, .. } = self.tree[last];
        matches!(kind, ExprKind::Constant(_) | ExprKind::Variable(_))
            && ty.is_arithmetic()
            && !ty.has(VOLATILE)
    }

    fn describe(&self, purpose: Use, from: Type, to: Type) -> String {
        let (from, to) = (self.show(from), self.show(to));
        match purpose {
            Use::Assignment => format!("assigning '{from}' to '{to}'"),
            Use::Initializer => format!("initializing '{to}' with '{from}'"),
            Use::Argument => format!("passing '{from}' to a parameter of type '{to}'"),
            Use::Result => format!("returning '{from}' from a function that gives '{to}'"),
        }
    }

    #[cold]
    pub fn incompatible(&mut self, purpose: Use, from: Type, to: Type, loc: Loc) -> Reported {
        let mut diagnostic =
            Diagnostic::error(loc, format!("incompatible types: {}", self.describe(purpose, from, to)));
        diagnostic.help = self.conversion_advice(from, to);
        self.report(diagnostic)
    }

    pub(super) fn conversion_advice(&self, from: Type, to: Type) -> Option<String> {
        let name = self.show(to);
        if from.is_vector() && from.lanes() == to.lanes() {
            Some(format!("convert_{name}() converts the values of a vector, and as_{name}() keeps its bits"))
        } else {
            let mixes = |a: Type, b: Type| self.types.is_pointer(a) && b.is_integer();
            (mixes(from, to) || mixes(to, from))
                .then(|| "only a cast converts between pointers and integers".into())
        }
    }

    /// A scalar in every lane. A `bool` that is true sets all bits, as vector comparisons do.
    fn splat(&mut self, mut id: ExprId, to: Type) -> ExprId {
        if self.tree[id].ty.is(Type::BOOL) && to.is_vector() {
            id = self.convert(id, Type::INT);
            id = self.apply_unary(UnaryOp::Negate, id, Type::INT, self.tree[id].loc);
        }
        self.convert(id, to)
    }

    #[inline(never)]
    pub fn cast(&mut self, id: ExprId, to: Type, loc: Loc) -> Result<ExprId> {
        let id = self.rvalue(id)?;
        let (from, to) = (self.value_type(id), to.unqualified());
        self.check_half(to, "a cast to", loc);
        let allowed = match (self.types.kind(from), self.types.kind(to)) {
            (_, Kind::Void) => return Ok(self.node(ExprKind::Convert(id), to, loc)),
            _ if from == to => true,
            (Kind::Block(_), _) if self.types.compatible(from, to) => return Ok(id),
            (_, Kind::Number(..) | Kind::Bool) if from.is_arithmetic() => return Ok(self.splat(id, to)),
            (Kind::Pointer(source), Kind::Pointer(target)) => {
                let (source, target) = (source.space(), target.space());
                if !encloses(source, target) && !encloses(target, source) && !self.is_null(id) {
                    let (from, to) = (self.show(from), self.show(to));
                    return self.fail(
                        loc,
                        format!("casting '{from}' to '{to}' changes the address space of a pointer"),
                    );
                }
                true
            }
            (_, Kind::Record(record)) if self.types.is_union_with(record, from) => {
                let entries = self.tree.add_list(&[0, id.index() as u32]);
                return Ok(self.node(ExprKind::Aggregate(entries), to, loc));
            }
            (Kind::Pointer(_), _) => to.is_integer(),
            (_, Kind::Pointer(_)) => from.is_integer(),
            (_, Kind::Event | Kind::Sampler) if from.is_integer() => {
                return self.convert_for(Use::Initializer, id, to);
            }
            _ => false,
        };
        if !allowed {
            let mut diagnostic =
                Diagnostic::error(loc, format!("cannot cast '{}' to '{}'", self.show(from), self.show(to)));
            diagnostic.help = self.conversion_advice(from, to);
            return Err(self.report(diagnostic));
        }
        let id = self.convert(id, to);
        Ok(self.detached(id))
    }

    /// `as_TYPE(value)`
    pub(super) fn reinterpret(&mut self, id: ExprId, to: Type, loc: Loc) -> Result<ExprId> {
        let (from, to) = (self.value_type(id), to.unqualified());
        let has_bits = |ty: Type| ty.number().is_some() || self.types.is_pointer(ty);
        if !(has_bits(from) || from == Type::BOOL)
            || !has_bits(to)
            || self.types.size(from) != self.types.size(to)
        {
            let sizes = (self.types.size(from), self.types.size(to));
            let (from, to) = (self.show(from), self.show(to));
            return self.fail(
                loc,
                format!("cannot reinterpret '{from}' ({} bytes) as '{to}' ({} bytes)", sizes.0, sizes.1),
            );
        }
        let as_number = |ty: Type| match ty {
            Type::BOOL => Type::CHAR,
            _ if self.types.is_pointer(ty) => self.types.size_type(false),
            _ => ty,
        };
        let (source, target) = (as_number(from), as_number(to));
        let id = self.convert(id, source);
        let id = match self.tree.constant(id) {
            Some(bits) if !target.is_vector() => self.become_constant(id, scalar::wrap(target, bits), target),
            _ => self.node(ExprKind::Reinterpret(id), target, loc),
        };
        Ok(self.convert(id, to))
    }

    /// A vector from scalars and smaller vectors, which must fill it exactly.
    pub fn vector_from(&mut self, parts: &[ExprId], ty: Type, loc: Loc) -> Result<ExprId> {
        let mut converted = SmallVec::<[ExprId; 16]>::new();
        let mut lanes = 0;
        for &part in parts {
            let part_lanes = self.tree[part].ty.lanes();
            converted.push(self.convert_for(Use::Initializer, part, ty.with_lanes(part_lanes))?);
            lanes += usize::from(part_lanes);
        }
        if lanes != usize::from(ty.lanes()) {
            return self.fail(
                loc,
                format!("'{}' has {} elements, but this gives {lanes}", self.show(ty), ty.lanes()),
            );
        }
        let list = self.tree.add_list(&converted);
        Ok(self.node(ExprKind::Vector(list), ty.unqualified(), loc))
    }
}

/// What C's integer promotions make of a type.
pub fn promoted(ty: Type) -> Type {
    if ty.is_integer() && ty.lane_bits() < 32 { Type::INT } else { ty }
}

/// Orders arithmetic types so that C's usual conversions go to the greater.
pub fn rank(ty: Type) -> (bool, u32, bool) {
    (ty.has_floats(), ty.lane_bits(), !ty.is_signed())
}
