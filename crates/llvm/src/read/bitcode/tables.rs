//! The blocks that list types, attributes, metadata and names.

use std::borrow::Cow;

use super::constants::Slot;
use super::stream::{Block, Stream, corrupt};
use super::{Fields, Reader, bytes_of, text_of};
use crate::bitcode::codes;
use crate::model::{Attribute, AttributeFlag, Attributes, AttributesId, ConstantKind, Type, TypeId, Value};
use crate::read::{Outcome, RawMetadata, Typed, is_kept};

/// What a group of attributes is about, unless that is a parameter.
const FUNCTION_SLOT: u32 = u32::MAX;
const RESULT_SLOT: u32 = 0;

/// Skips the two bounds of a range of integers.
fn skip_range(fields: &mut Fields, bits: u64) -> Outcome<()> {
    let words =
        if bits > 64 { fields.next().map(|counts| (counts & 0xffff_ffff) + (counts >> 32))? } else { 2 };
    (0..words).try_for_each(|_| fields.next().map(drop))
}

impl Reader<'_> {
    pub(super) fn types(&mut self, mut block: Block) -> Outcome<()> {
        let mut name = String::new();
        while let Some(code) = self.stream.next_record(&mut block)? {
            match code {
                codes::types::COUNT => {}
                codes::types::NAME => name = text_of(&self.stream.record),
                _ => {
                    let ty = self.with_record(|this, fields| this.type_record(code, fields, &mut name))?;
                    self.types.push(ty);
                }
            }
        }
        Ok(())
    }

    fn type_list(&self, numbers: &[u64]) -> Outcome<Box<[TypeId]>> {
        numbers.iter().map(|&number| self.ty(number)).collect()
    }

    fn type_record(&mut self, code: u32, fields: &mut Fields, name: &mut String) -> Outcome<TypeId> {
        use codes::types::*;
        let ty = match code {
            VOID => Type::Void,
            HALF => Type::Half,
            FLOAT => Type::Float,
            DOUBLE => Type::Double,
            INTEGER => Type::Int(fields.word()?),
            POINTER => Type::Pointer { to: None, space: fields.next().and_then(|_| fields.word())? },
            OPAQUE_POINTER => Type::Pointer { to: None, space: fields.word()? },
            ARRAY => Type::Array { length: fields.next()?, element: self.ty(fields.next()?)? },
            VECTOR if fields.0.get(2).is_some_and(|&scalable| scalable != 0) => {
                return Ok(self.a.foreign_type("vscale"));
            }
            VECTOR => Type::Vector { lanes: fields.word()?, element: self.ty(fields.next()?)? },
            STRUCT | NAMED_STRUCT => {
                let name = (code == NAMED_STRUCT).then(|| std::mem::take(name).into());
                Type::Struct { name, packed: fields.next()? != 0, fields: self.type_list(fields.0)? }
            }
            FUNCTION => Type::Function {
                variadic: fields.next()? != 0,
                result: self.ty(fields.next()?)?,
                params: self.type_list(fields.0)?,
            },
            TARGET => {
                let count = fields.word()? as usize;
                let Some((types, numbers)) = fields.0.split_at_checked(count) else {
                    return corrupt("a record is too short");
                };
                let numbers = numbers.iter().map(|&number| number as u32).collect();
                Type::Target { name: std::mem::take(name).into(), types: self.type_list(types)?, numbers }
            }
            TOKEN => return Ok(self.a.struct_type(&[])),
            OPAQUE => return Ok(self.a.foreign_type(&std::mem::take(name))),
            _ => {
                let known = FOREIGN.iter().find(|(own, _)| *own == code);
                return Ok(self.a.foreign_type(known.map_or("unknown", |(_, name)| name)));
            }
        };
        Ok(self.a.module.types.intern(ty))
    }

    pub(super) fn attribute_block(&mut self, mut block: Block) -> Outcome<()> {
        while let Some(code) = self.stream.next_record(&mut block)? {
            match code {
                codes::attributes::GROUP => self.with_record(Self::attribute_group)?,
                _ => self.attribute_lists.push(self.stream.record.clone()),
            }
        }
        Ok(())
    }

    /// Each attribute is a form, a key, and the value that the form calls for.
    fn attribute_group(&mut self, fields: &mut Fields) -> Outcome<()> {
        use codes::attributes::{ALIGN, BY_VALUE};
        let (id, slot, mut kept) = (fields.next()?, fields.word()?, Vec::new());
        while let Some(form) = fields.optional() {
            match form {
                0 | 5 => {
                    kept.extend(AttributeFlag::from_code(fields.next()?).filter(is_kept).map(Attribute::Flag))
                }
                1 | 6 => match (fields.next()?, fields.next()?) {
                    (ALIGN, bytes) => kept.push(Attribute::Align(bytes.min(1 << 31) as u32)),
                    (BY_VALUE, ty) => kept.push(Attribute::ByValue(self.ty(ty)?)),
                    _ => {}
                },
                // One or two strings, each ending in a zero.
                3 | 4 => {
                    for _ in 2..form {
                        while fields.next()? != 0 {}
                    }
                }
                7 | 8 => {
                    let (_key, count) = (fields.next()?, if form == 8 { fields.next()? } else { 1 });
                    let bits = fields.next()?;
                    (0..count).try_for_each(|_| skip_range(fields, bits))?;
                }
                _ => return corrupt("an attribute is of no known form"),
            }
        }
        self.attribute_groups.insert(id, (slot, kept));
        Ok(())
    }

    /// The list of attributes that an operand names, on a function or a call with so many parameters.
    pub(super) fn attributes(&mut self, operand: u64, params: usize) -> Outcome<Option<AttributesId>> {
        let Some(number) = operand.checked_sub(1) else { return Ok(None) };
        if let Some(&known) = self.attributes.get(&(number, params)) {
            return Ok(Some(known));
        }
        let Some(list) = self.attribute_lists.get(number as usize) else {
            return corrupt("a record names no attributes");
        };
        let mut attributes = Attributes::default();
        for (slot, kept) in list.iter().filter_map(|group| self.attribute_groups.get(group)) {
            self.stream.spend(1 + kept.len())?;
            match *slot {
                FUNCTION_SLOT => attributes.function.clone_from(kept),
                RESULT_SLOT => attributes.result.clone_from(kept),
                slot if slot as usize <= params && !kept.is_empty() => {
                    attributes.params.resize(attributes.params.len().max(slot as usize), Vec::new());
                    attributes.params[slot as usize - 1].clone_from(kept);
                }
                _ => {}
            }
        }
        let id = self.a.module.attributes.intern(attributes);
        Ok(Some(*self.attributes.entry((number, params)).or_insert(id)))
    }

    /// Nearly every record is one item, and items are numbered in order.
    pub(super) fn metadata(&mut self, mut block: Block) -> Outcome<()> {
        use codes::metadata::*;
        while let Some(code) = self.stream.next_record(&mut block)? {
            let item = match (code, &self.stream.record[..]) {
                (NAME | NAMED_NODE | GLOBAL_ATTACHMENT | INDEX_OFFSET | INDEX, _) => continue,
                (KIND, [number, name @ ..]) => {
                    self.kinds.insert(*number, text_of(name));
                    continue;
                }
                (STRINGS, &[count, offset]) => {
                    self.metadata_strings(count, offset)?;
                    continue;
                }
                (STRING, text) => RawMetadata::String(bytes_of(text).into()),
                (VALUE, &[_, number]) => match self.values.get(number as usize) {
                    Some(&Slot::Known(Typed { value: Value::Constant(id), .. })) => RawMetadata::Constant(id),
                    _ => RawMetadata::Other,
                },
                (NODE | DISTINCT_NODE, operands) => RawMetadata::Node(
                    operands.iter().map(|&it| (it as u32).checked_sub(1)).collect(),
                    [None; 2],
                ),
                _ => RawMetadata::Other,
            };
            self.a.metadata.push(item);
        }
        Ok(())
    }

    /// The blob holds the length of each string, and from `offset` on their characters.
    fn metadata_strings(&mut self, count: u64, offset: u64) -> Outcome<()> {
        let Some((lengths, mut rest)) = self.stream.blob.split_at_checked(offset as usize) else {
            return corrupt("metadata strings lie outside their record");
        };
        let mut lengths = Stream::new(lengths);
        for _ in 0..count {
            let Some(text) = rest.split_off(..lengths.variable(6)? as usize) else {
                return corrupt("metadata strings lie outside their record");
            };
            self.a.metadata.push(RawMetadata::String(Cow::Borrowed(text)));
        }
        Ok(())
    }

    pub(super) fn scope_names(&mut self, mut block: Block) -> Outcome<()> {
        self.scopes.clear();
        while self.stream.next_record(&mut block)?.is_some() {
            self.scopes.push(bytes_of(&self.stream.record));
        }
        Ok(())
    }

    /// Before there was a table of names, each record gave a value's number and its name.
    pub(super) fn symbol_names(&mut self, mut block: Block) -> Outcome<()> {
        use codes::symbols::{ENTRY, FUNCTION_ENTRY};
        while let Some(code) = self.stream.next_record(&mut block)? {
            let module = &mut self.a.module;
            if let (ENTRY, [number, name @ ..]) | (FUNCTION_ENTRY, [number, _, name @ ..]) =
                (code, &self.stream.record[..])
                && let Some(&Slot::Known(Typed { value: Value::Constant(id), .. })) =
                    self.values.get(*number as usize)
            {
                match module.constants[id].kind {
                    ConstantKind::Global(id) => module.globals[id.index()].symbol.name = text_of(name),
                    ConstantKind::Function(id) => module.functions[id.index()].symbol.name = text_of(name),
                    _ => {}
                }
            }
        }
        Ok(())
    }
}
