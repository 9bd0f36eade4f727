//! Initialisers.
//!
//! However its braces nest, an initialiser becomes one flat list of offsets and values. Within one pair of
//! braces, a stack of cursors names the next subobject: a designator rebuilds it, and a value that does not
//! fit an aggregate deepens it.

use super::{Parser, Result};
use crate::check::Use;
use crate::limits;
use crate::tree::{ExprId, ExprKind, Id};
use crate::types::{Kind, Type};
use smallvec::{SmallVec, smallvec};
use spiracl_preprocessor::{Symbol, TokenKind};
use spiracl_source::Loc;

/// An object, and where it lies in the variable.
#[derive(Clone, Copy)]
struct Part {
    ty: Type,
    offset: u32,
}

/// An aggregate, and the position of its next element or field.
#[derive(Clone, Copy)]
struct Cursor {
    whole: Part,
    position: u32,
}

type Path = SmallVec<[Cursor; 4]>;

/// What a range designator asks: this many more copies of a value, this far apart.
type Repeats = SmallVec<[(u32, u32); 1]>;

impl Parser<'_, '_> {
    /// Gives the value, and `ty` with its length if the initialiser decides that.
    pub(super) fn initializer(&mut self, ty: Type) -> Result<(ExprId, Type)> {
        let loc = self.token.loc;
        let open_ended = matches!(self.types.kind(ty), Kind::Array(_, None));
        if !open_ended {
            self.require_complete(ty, loc)?;
        }
        if !self.types.is_aggregate(ty) {
            return Ok((self.leaf(ty)?, ty));
        }
        let start = self.entries.len();
        let whole = Part { ty, offset: 0 };
        let length = if self.at(TokenKind::LBrace) {
            self.braced(whole, &mut 0)
        } else {
            let value = self.assignment()?;
            match self.types.element(ty) {
                None => return Ok((self.convert_for(Use::Initializer, value, ty)?, ty)),
                Some(_) if self.is_string_for(value, ty) => self.string_entry(whole, value),
                Some(_) => self.fail(loc, "an array is initialized with a list in braces"),
            }
        };
        let list = self.tree.add_list(&self.entries[start..]);
        self.entries.truncate(start);
        let ty = match (length?, self.types.element(ty)) {
            (length, Some(element)) if open_ended => self.array_of(element, Some(length.into()), loc)?,
            _ => ty,
        };
        Ok((self.node(ExprKind::Aggregate(list), ty.unqualified(), loc), ty))
    }

    /// The value of a scalar or a vector, which may be in braces.
    fn leaf(&mut self, ty: Type) -> Result<ExprId> {
        let loc = self.token.loc;
        if !self.eat(TokenKind::LBrace) {
            let value = self.assignment()?;
            return self.convert_for(Use::Initializer, value, ty);
        }
        let mut values = SmallVec::<[ExprId; 16]>::new();
        while !self.at(TokenKind::RBrace) {
            values.push(self.nested(|parser| match ty.is_vector() && !parser.at(TokenKind::LBrace) {
                true => parser.assignment(),
                false => parser.leaf(ty.lane()),
            })?);
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        self.expect(TokenKind::RBrace)?;
        match values[..] {
            [] => {
                let zero = self.constant(0, Type::INT, loc);
                self.convert_for(Use::Initializer, zero, ty)
            }
            _ if ty.is_vector() => self.vector_from(&values, ty, loc),
            [first, ref excess @ ..] => {
                if let Some(&excess) = excess.first() {
                    self.warn(self.tree[excess].loc, "excess elements in the initializer are ignored");
                }
                Ok(first)
            }
        }
    }

    fn add_entry(&mut self, offset: u32, value: ExprId) {
        self.entries.extend([offset, value.index() as u32]);
    }

    fn is_string_for(&self, value: ExprId, array: Type) -> bool {
        let holds_bytes = self.types.element(array).is_some_and(|e| e.is_integer() && e.lane_bits() == 8);
        holds_bytes && self.string_bytes(value).is_some()
    }

    /// Gives the string's length, with its terminator.
    fn string_entry(&mut self, array: Part, string: ExprId) -> Result<u32> {
        let (length, loc) = (self.types.size(self.tree[string].ty), self.tree[string].loc);
        if let Kind::Array(_, Some(room)) = self.types.kind(array.ty)
            && room < length
        {
            if room + 1 < length {
                self.warn(loc, "the string is too long for the array, and is cut short");
            }
            let cut = self.array_of(self.types.innermost(self.tree[string].ty), Some(room.into()), loc)?;
            self.tree[string].ty = cut;
        }
        self.add_entry(array.offset, string);
        Ok(length)
    }

    /// The subobject under a cursor, unless that is past the end.
    fn part_at(&self, Cursor { whole, position }: Cursor) -> Option<Part> {
        let (ty, offset) = match self.types.kind(whole.ty) {
            Kind::Array(element, length) => {
                let offset = u64::from(position) * u64::from(self.types.size(element));
                let inside = length.map_or(offset <= limits::OBJECT_SIZE, |length| position < length);
                inside.then_some((element, offset as u32))?
            }
            Kind::Record(id) => {
                let field = self.types.record(id).fields.get(position as usize)?;
                self.types.is_complete(field.ty).then_some((field.ty, field.offset))?
            }
            _ => return None,
        };
        Some(Part { ty, offset: whole.offset + offset })
    }

    /// Moves on to the next subobject, leaving each aggregate that has no more, except the outermost.
    fn step(&self, path: &mut Path) {
        while let Some(cursor) = path.last_mut() {
            let is_union =
                self.types.as_record(cursor.whole.ty).is_some_and(|id| self.types.record(id).is_union);
            cursor.position = if is_union { u32::MAX } else { cursor.position.saturating_add(1) };
            if self.part_at(*cursor).is_some() || path.len() == 1 {
                return;
            }
            path.pop();
        }
    }

    /// An aggregate's list in braces. `filled` is the end of what has been given values so far. Gives one
    /// more than the greatest position that the list reached.
    fn braced(&mut self, whole: Part, filled: &mut u32) -> Result<u32> {
        let loc = self.advance().loc;
        if whole.offset < *filled {
            let nothing = self.tree.add_list(&[]);
            let zero = self.node(ExprKind::Aggregate(nothing), whole.ty.unqualified(), loc);
            self.add_entry(whole.offset, zero);
        }
        let mut path: Path = smallvec![Cursor { whole, position: 0 }];
        let mut length = 0;
        while !self.at(TokenKind::RBrace) {
            let mut repeats = Repeats::new();
            if matches!(self.token.kind, TokenKind::Dot | TokenKind::LBracket)
                || self.next.kind == TokenKind::Colon
            {
                self.designation(&mut path, &mut repeats)?;
            }
            let (start, reached) = (self.entries.len(), path[0].position.saturating_add(1));
            length = length.max(self.element(&mut path, filled)?.unwrap_or(reached));
            if !repeats.is_empty() {
                self.repeat(start, &repeats, loc)?;
            }
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        self.expect(TokenKind::RBrace)?;
        Ok(length)
    }

    /// One item of a list, for the subobject at `path`. Gives a length if it is a string that fills the
    /// whole.
    fn element(&mut self, path: &mut Path, filled: &mut u32) -> Result<Option<u32>> {
        let loc = self.token.loc;
        let Some(mut part) = path.last().and_then(|&cursor| self.part_at(cursor)) else {
            let fields = self.types.as_record(path[0].whole.ty).map(|id| &self.types.record(id).fields);
            let is_empty_list = self.at(TokenKind::LBrace) && self.next.kind == TokenKind::RBrace;
            if fields.is_some_and(|fields| (path[0].position as usize) < fields.len()) && !is_empty_list {
                return self.fail(loc, "a member that is an array of unknown length cannot be initialized");
            }
            if std::mem::replace(&mut path[0].position, u32::MAX - 1) != u32::MAX - 1 {
                self.warn(loc, "excess elements in the initializer are ignored");
            }
            if self.at(TokenKind::LBrace) {
                self.skip_group();
            } else {
                self.assignment()?;
            }
            return Ok(Some(0));
        };
        if !self.at(TokenKind::LBrace) {
            let value = self.assignment()?;
            if path.len() == 1 && path[0].position == 0 && self.is_string_for(value, path[0].whole.ty) {
                path[0].position = u32::MAX;
                return self.string_entry(path[0].whole, value).map(Some);
            }
            part = self.place_value(path, part, value)?;
        } else if self.types.is_aggregate(part.ty) {
            self.nested(|parser| parser.braced(part, filled))?;
        } else {
            let value = self.leaf(part.ty)?;
            self.add_entry(part.offset, value);
        }
        *filled = (*filled).max(part.offset.saturating_add(self.types.size(part.ty)));
        self.step(path);
        Ok(None)
    }

    /// Goes down from `part` to the first subobject that `value` can initialise.
    fn place_value(&mut self, path: &mut Path, mut part: Part, mut value: ExprId) -> Result<Part> {
        loop {
            if !self.types.is_aggregate(part.ty) {
                value = self.convert_for(Use::Initializer, value, part.ty)?;
                break;
            }
            if self.is_string_for(value, part.ty) {
                return self.string_entry(part, value).map(|_| part);
            }
            if self.tree[value].ty.is(part.ty) && self.types.as_record(part.ty).is_some() {
                break;
            }
            let cursor = Cursor { whole: part, position: 0 };
            path.push(cursor);
            part = self.part_at(cursor).ok_or_else(|| {
                self.error(self.tree[value].loc, "an aggregate with no elements needs braces of its own")
            })?;
        }
        self.add_entry(part.offset, value);
        Ok(part)
    }

    #[inline(never)]
    fn designation(&mut self, path: &mut Path, repeats: &mut Repeats) -> Result {
        path.truncate(1);
        if self.next.kind == TokenKind::Colon {
            self.field_designator(path)?;
            return self.expect(TokenKind::Colon);
        }
        loop {
            if self.eat(TokenKind::Dot) {
                self.field_designator(path)?;
            } else {
                self.index_designator(path, repeats)?;
            }
            let Some(whole) = path.last().and_then(|&cursor| self.part_at(cursor)) else {
                return self.fail(self.previous, "this designator is beyond the end of the object");
            };
            if !matches!(self.token.kind, TokenKind::Dot | TokenKind::LBracket) {
                self.eat(TokenKind::Eq);
                return Ok(());
            }
            path.push(Cursor { whole, position: 0 });
        }
    }

    fn field_designator(&mut self, path: &mut Path) -> Result {
        let name = self.name()?;
        while let Some(cursor) = path.last_mut() {
            let (id, member) = self.find_member(cursor.whole.ty, name)?;
            cursor.position = member.position;
            let field = self.types.record(id).fields[member.position as usize];
            if field.name != Symbol::EMPTY {
                break;
            }
            let whole = Part { ty: field.ty, offset: cursor.whole.offset + field.offset };
            path.push(Cursor { whole, position: 0 });
        }
        Ok(())
    }

    fn index_designator(&mut self, path: &mut Path, repeats: &mut Repeats) -> Result {
        let loc = self.advance().loc;
        let first = self.integer_constant()?;
        let last = if self.eat(TokenKind::Ellipsis) { self.integer_constant()? } else { first };
        self.expect(TokenKind::RBracket)?;
        let depth = path.len() - 1;
        let ty = path[depth].whole.ty;
        let Some(element) = self.types.element(ty) else {
            return self.fail(loc, format!("an index cannot designate a part of '{}'", self.show(ty)));
        };
        if first < 0 || last < first {
            return self.fail(loc, "this designator names no element");
        }
        path[depth].position = u32::try_from(last).unwrap_or(u32::MAX);
        if first < last {
            repeats.push(((last - first) as u32, self.types.size(element)));
        }
        Ok(())
    }

    /// Copies the entries from `start` on, which are for the last element of each range, to the other
    /// elements.
    #[inline(never)]
    fn repeat(&mut self, start: usize, repeats: &Repeats, loc: Loc) -> Result {
        for &(count, stride) in repeats {
            let last = self.entries.split_off(start);
            // In a function each value is a store, which costs far more than bytes in a table.
            let weight = if self.function.is_some() { 16 } else { 1 };
            self.repeated_values += weight * last.len().max(1) * count as usize / 2;
            if self.repeated_values > limits::REPEATED_VALUES {
                let message =
                    "range designators may not make more than 16,777,216 values, or 1,048,576 in functions";
                return self.fail(loc, message);
            }
            for distance in (0..=count).rev().map(|copy| copy * stride) {
                self.entries.extend(last.chunks_exact(2).flat_map(|entry| [entry[0] - distance, entry[1]]));
            }
        }
        Ok(())
    }
}
