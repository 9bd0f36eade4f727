//! Lvalues: subscripts, members, swizzles, `*` and `&`, and what may be assigned to.

use crate::advice::did_you_mean;
use crate::parse::{Parser, Result};
use crate::tree::{BinaryOp, Expr, ExprId, ExprKind};
use crate::types::{Kind, Member, RecordId, Type};
use smallvec::SmallVec;
use spiracl_builtins::Space;
use spiracl_preprocessor::Token;
use spiracl_source::{Diagnostic, Loc};

/// The lanes that a component name chooses from a vector of `lanes`.
fn chosen_lanes(name: &str, lanes: u8) -> std::result::Result<SmallVec<[u8; 16]>, &'static str> {
    // The halves of a three-lane vector are those of a four-lane one.
    let half = lanes.div_ceil(2);
    let chosen: Option<SmallVec<_>> = match name.as_bytes() {
        b"lo" => return Ok((0..half).collect()),
        b"hi" => return Ok((half..2 * half).collect()),
        b"even" => return Ok((0..half).map(|n| 2 * n).collect()),
        b"odd" => return Ok((0..half).map(|n| 2 * n + 1).collect()),
        [b's' | b'S', digits @ ..] => {
            digits.iter().map(|&d| char::from(d).to_digit(16).map(|n| n as u8)).collect()
        }
        letters => [b"xyzw", b"rgba"].into_iter().find_map(|set| {
            letters
                .iter()
                .map(|letter| set.iter().position(|known| known == letter).map(|n| n as u8))
                .collect()
        }),
    };
    match chosen.ok_or("it is not made of 'xyzw', of 'rgba', or of 's' and hexadecimal digits")? {
        chosen if chosen.iter().any(|&lane| lane >= lanes) => Err("it goes beyond the vector's elements"),
        chosen if !matches!(chosen.len(), 1 | 2 | 3 | 4 | 8 | 16) => {
            Err("a vector has 2, 3, 4, 8 or 16 elements")
        }
        chosen => Ok(chosen),
    }
}

impl Parser<'_, '_> {
    pub fn subscript(&mut self, mut base: ExprId, mut index: ExprId, loc: Loc) -> Result<ExprId> {
        if self.tree[base].ty.is_integer() && !self.tree[index].ty.is_arithmetic() {
            (base, index) = (index, base);
        }
        let index = self.integer_operand(index, "a subscript")?;
        let ty = self.tree[base].ty;
        // Constant subscripts are the bulk of unrolled code, so they need no nodes of their own.
        let known = self.tree.constant(index).filter(|&bits| bits < 1 << 31).map(|bits| bits as u32);
        match (self.types.kind(ty), known) {
            (Kind::Array(element, Some(length)), Some(position)) if position < length => {
                self.forget(index);
                let kind = ExprKind::Member(base, position * self.types.size(element));
                return Ok(self.node(kind, element.within(ty), loc));
            }
            (Kind::Array(element, _), _) => {
                return Ok(self.node(ExprKind::Index(base, index), element.within(ty), loc));
            }
            (Kind::Pointer(pointee), Some(position)) if pointee.number().is_some() => {
                self.forget(index);
                return Ok(self.node(ExprKind::Deref(base, position), pointee, loc));
            }
            _ => {}
        }
        if ty.is_vector() {
            let kind = match self.tree.constant(index) {
                Some(lane) if lane < ty.lanes().into() => ExprKind::Swizzle(base, lane),
                _ => ExprKind::Lane(base, index),
            };
            return Ok(self.node(kind, ty.lane().within(ty), loc));
        }
        let pointer = self.rvalue(base)?;
        if !self.types.is_pointer(ty) {
            return self.fail(loc, format!("'{}' is not an array, a pointer or a vector", self.show(ty)));
        }
        let pointer = self.offset(BinaryOp::Add, pointer, index, loc)?;
        self.dereference(pointer, loc)
    }

    pub fn dereference(&mut self, pointer: ExprId, loc: Loc) -> Result<ExprId> {
        let pointer = self.rvalue(pointer)?;
        let ty = self.tree[pointer].ty;
        match self.types.pointee(ty) {
            Some(pointee) => Ok(self.node(ExprKind::Deref(pointer, 0), pointee, loc)),
            None => self.fail(loc, format!("'{}' is not a pointer", self.show(ty))),
        }
    }

    pub fn address_of(&mut self, operand: ExprId, loc: Loc) -> Result<ExprId> {
        self.reject_callee(operand)?;
        let Expr { kind, ty, .. } = self.tree[operand];
        match self.types.kind(ty) {
            _ if ty.space().is_none() => return self.fail(loc, "only an lvalue has an address"),
            _ if matches!(kind, ExprKind::Swizzle(..) | ExprKind::Lane(..)) => {
                let diagnostic = Diagnostic::error(loc, "the elements of a vector do not have addresses");
                return Err(
                    self.report(diagnostic.with_help("cast the vector's address to a pointer to scalars"))
                );
            }
            Kind::Image(_) | Kind::Sampler | Kind::Pipe(..) => {
                return self.fail(loc, format!("a '{}' does not have an address", self.show(ty)));
            }
            _ => self.mark_changing(operand),
        }
        let pointer = self.pointer_to(ty, loc)?;
        Ok(self.node(ExprKind::Address(operand), pointer, loc))
    }

    pub fn member(&mut self, mut base: ExprId, name: Token, arrow: bool) -> Result<ExprId> {
        if arrow && self.types.as_record(self.tree[base].ty).is_some() {
            let message = format!("'{}' is not a pointer: use '.'", self.show(self.tree[base].ty));
            return self.fail(name.loc, message);
        }
        if arrow {
            base = self.dereference(base, name.loc)?;
        }
        let ty = self.tree[base].ty;
        if ty.is_vector() {
            return self.swizzle(base, name);
        }
        let (_, member) = self.find_member(ty, name)?;
        Ok(self.node(ExprKind::Member(base, member.offset), member.ty.within(ty), name.loc))
    }

    pub fn find_member(&mut self, ty: Type, name: Token) -> Result<(RecordId, Member)> {
        let record = self.types.as_record(ty);
        if let Some(found) = record.and_then(|id| Some((id, self.types.member(id, name.symbol)?))) {
            return Ok(found);
        }
        if record.is_some() {
            self.require_complete(ty, name.loc)?;
        }
        let text = self.spell(name.symbol);
        let mut diagnostic =
            Diagnostic::error(name.loc, format!("'{}' has no member named '{text}'", self.show(ty)));
        diagnostic.help = match record {
            Some(id) => did_you_mean(
                text,
                self.types.named_fields(id).iter().map(|(_, field)| self.spell(field.name)),
            ),
            None => self.types.is_pointer(ty).then(|| "use '->' to reach through a pointer".into()),
        };
        Err(self.report(diagnostic))
    }

    fn swizzle(&mut self, vector: ExprId, name: Token) -> Result<ExprId> {
        let ty = self.tree[vector].ty;
        match chosen_lanes(self.spell(name.symbol), ty.lanes()) {
            Ok(lanes) => {
                let packed = lanes.iter().rev().fold(0, |packed, &lane| packed << 4 | u64::from(lane));
                Ok(self.node(
                    ExprKind::Swizzle(vector, packed),
                    ty.with_lanes(lanes.len() as u8).within(ty),
                    name.loc,
                ))
            }
            Err(why) => {
                let message =
                    format!("'{}' is not a component of '{}': {why}", self.spell(name.symbol), self.show(ty));
                self.fail(name.loc, message)
            }
        }
    }

    /// The expression that an lvalue is a part of, if it is not reached through a pointer.
    fn enclosing(&self, id: ExprId) -> Option<ExprId> {
        match self.tree[id].kind {
            ExprKind::Member(whole, _)
            | ExprKind::Index(whole, _)
            | ExprKind::Swizzle(whole, _)
            | ExprKind::Lane(whole, _) => Some(whole),
            _ => None,
        }
    }

    /// Notes that the variable in which an lvalue lies needs memory of its own.
    pub(super) fn mark_changing(&mut self, mut id: ExprId) {
        while let Some(whole) = self.enclosing(id) {
            id = whole;
        }
        if let ExprKind::Variable(variable) = self.tree[id].kind {
            self.tree[variable].may_change = true;
        }
    }

    /// Checks the target of an assignment, and gives the type of its value.
    pub(super) fn modifiable(&mut self, target: ExprId, loc: Loc) -> Result<Type> {
        let Expr { kind, ty, .. } = self.tree[target];
        let problem = match self.types.kind(ty) {
            _ if ty.space().is_none() => "this is not an lvalue, so it cannot be assigned to",
            Kind::Array(..) => "an array cannot be assigned to",
            _ if ty.space() == Some(Space::Constant) => "the constant address space is read-only",
            _ if ty.is_read_only() => "a const value cannot be assigned to",
            Kind::Record(id) if self.types.record(id).has_const => {
                "a struct with a const member cannot be assigned to"
            }
            Kind::Number(..) if self.repeats_lanes(target) => {
                "a swizzle that repeats an element cannot be assigned to"
            }
            _ => {
                self.require_complete(ty, loc)?;
                if !matches!(kind, ExprKind::Swizzle(..) | ExprKind::Lane(..)) {
                    self.check_half(ty, "storing a value of", loc);
                }
                self.mark_changing(target);
                return Ok(ty.unqualified());
            }
        };
        let diagnostic = Diagnostic::error(loc, problem);
        Err(self.report(match kind {
            ExprKind::Variable(id) => {
                diagnostic.with_note(self.tree[id].loc, "the variable is declared here")
            }
            _ => diagnostic,
        }))
    }

    fn repeats_lanes(&self, id: ExprId) -> bool {
        let Expr { kind: ExprKind::Swizzle(_, chosen), ty, .. } = self.tree[id] else { return false };
        let distinct = (0..ty.lanes()).fold(0u16, |seen, n| seen | 1 << (chosen >> (4 * n) & 15));
        distinct.count_ones() < ty.lanes().into()
    }
}
