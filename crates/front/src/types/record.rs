//! Structs and unions, laid out as a C compiler for the host lays them out.

use super::{CONST, Derived, FIRST_DERIVED, Kind, TooMuch, Type, Types, check_depth, check_size};
use spiracl_preprocessor::Symbol;
use spiracl_source::Loc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RecordId(u32);

#[derive(Debug)]
pub struct Record {
    pub ty: Type,
    pub tag: Symbol,
    /// The first typedef of a record with no tag, which names it in messages.
    pub alias: Symbol,
    pub is_union: bool,
    /// Its opening brace has been read.
    pub defined: bool,
    /// Its closing brace has been read.
    pub complete: bool,
    /// What attributes before its tag have asked for, in any declaration.
    pub packed: bool,
    pub least_align: u32,
    pub fields: Vec<Field>,
    /// A member at some depth is `const`, so the whole cannot be assigned to.
    pub has_const: bool,
    /// A pointer member at some depth.
    pub pointer: Option<Field>,
    /// A member at some depth whose size or meaning the host cannot know.
    pub device_only: Option<Field>,
    pub loc: Loc,
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// Empty for an anonymous struct or union.
    pub name: Symbol,
    pub ty: Type,
    pub offset: u32,
    /// The least alignment that an attribute asked for, and after layout the alignment that it has.
    pub align: u32,
    pub packed: bool,
    pub loc: Loc,
}

/// What a name means in a record, which may be a field of an anonymous member.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub ty: Type,
    pub offset: u32,
    /// The position of the field that is or holds the member.
    pub position: u32,
}

impl Types {
    pub fn new_record(&mut self, tag: Symbol, is_union: bool, loc: Loc) -> Result<RecordId, TooMuch> {
        let id = RecordId(self.records.len() as u32);
        let ty = self.add(Derived { kind: Kind::Record(id), depth: 1, size: 0, align: 1 })?;
        self.records.push(Record {
            ty,
            tag,
            alias: Symbol::EMPTY,
            is_union,
            defined: false,
            complete: false,
            packed: false,
            least_align: 0,
            fields: Vec::new(),
            has_const: false,
            pointer: None,
            device_only: None,
            loc,
        });
        Ok(id)
    }

    pub fn record(&self, id: RecordId) -> &Record {
        &self.records[id.0 as usize]
    }

    pub fn record_mut(&mut self, id: RecordId) -> &mut Record {
        &mut self.records[id.0 as usize]
    }

    pub fn as_record(&self, ty: Type) -> Option<RecordId> {
        match self.kind(ty) {
            Kind::Record(id) => Some(id),
            _ => None,
        }
    }

    pub fn member(&self, id: RecordId, name: Symbol) -> Option<Member> {
        self.members.get(&(id, name)).copied()
    }

    /// Whether `id` is a union with a member of type `ty`.
    pub fn is_union_with(&self, id: RecordId, ty: Type) -> bool {
        let record = self.record(id);
        record.is_union && record.fields.iter().any(|field| self.compatible(field.ty, ty))
    }

    /// Every named field, with those of anonymous members in their place, at offsets within `id`.
    pub fn named_fields(&self, id: RecordId) -> Vec<(u32, Field)> {
        let mut named = Vec::new();
        for (position, &field) in (0..).zip(&self.record(id).fields) {
            match self.as_record(field.ty).filter(|_| field.name == Symbol::EMPTY) {
                None => named.push((position, field)),
                Some(inner) => named.extend(self.named_fields(inner).into_iter().map(|(_, inner)| {
                    let (ty, offset) = (inner.ty.within(field.ty), field.offset + inner.offset);
                    (position, Field { ty, offset, ..inner })
                })),
            }
        }
        named
    }

    /// Whether a value of this type is, or holds, something that kernels may not take from the host.
    pub fn is_device_only(&self, ty: Type) -> bool {
        ty.is_pointer_sized() || matches!(self.kind(ty), Kind::Bool | Kind::Event | Kind::ReserveId)
    }

    /// Places `fields`. `pack` caps their alignment, and `align` is the least that the record may have. Gives
    /// the fields whose names were already taken.
    pub fn complete_record(
        &mut self,
        id: RecordId,
        mut fields: Vec<Field>,
        pack: Option<u32>,
        mut align: u32,
    ) -> Result<Vec<Field>, TooMuch> {
        let is_union = self.record(id).is_union;
        let (mut end, mut depth) = (0u64, 0);
        let (mut has_const, mut pointer, mut device_only) = (false, None, None);
        for field in &mut fields {
            let natural = if field.packed { 1 } else { self.align(field.ty) };
            field.align = natural.max(field.align).min(pack.unwrap_or(u32::MAX));
            field.offset = if is_union { 0 } else { check_size(end.next_multiple_of(field.align.into()))? };
            end = end.max(u64::from(field.offset) + u64::from(self.size(field.ty)));
            align = align.max(field.align);
            depth = depth.max(self.depth(field.ty) + 1);

            let item = self.innermost(field.ty);
            let inner = self.as_record(item).map(|inner| self.record(inner));
            has_const |= item.has(CONST) || inner.is_some_and(|inner| inner.has_const);
            pointer = pointer.or(inner.map_or(self.is_pointer(item).then_some(*field), |r| r.pointer));
            device_only =
                device_only.or(inner.map_or(self.is_device_only(item).then_some(*field), |r| r.device_only));
        }
        check_depth(depth)?;
        let size = check_size(end.next_multiple_of(align.into()))?;
        let record = self.record_mut(id);
        *record = Record { complete: true, fields, has_const, pointer, device_only, ..*record };
        let index = (record.ty.id() - FIRST_DERIVED) as usize;
        self.derived[index] = Derived { kind: Kind::Record(id), depth, size, align };

        let mut duplicates = Vec::new();
        for (position, field) in self.named_fields(id) {
            let member = Member { ty: field.ty, offset: field.offset, position };
            if self.members.insert((id, field.name), member).is_some() {
                duplicates.push(field);
            }
        }
        Ok(duplicates)
    }
}
