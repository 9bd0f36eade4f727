//! Reads bitcode: the module block and its own records. `tables` has the blocks that list things, and
//! `function` the bodies.

mod constants;
mod function;
mod stream;
mod tables;

use rustc_hash::FxHashMap;

use super::{Assembler, Outcome, Typed};
use crate::bitcode::codes;
use crate::model::{
    Attribute, AttributesId, Convention, Function, Global, Linkage, Module, ReadError, Symbol, Type, TypeId,
};
use constants::Slot;
use stream::{Block, Entry, Stream, corrupt};

const MAGIC: [u8; 4] = [b'B', b'C', 0xC0, 0xDE];
/// Begins a header that says where in the file the bitcode is.
const WRAPPER_MAGIC: [u8; 4] = 0x0B17_C0DE_u32.to_le_bytes();

pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC) || bytes.starts_with(&WRAPPER_MAGIC)
}

/// The module in a file of bitcode.
pub fn bitcode(bytes: &[u8]) -> Result<Module, ReadError> {
    read(bytes).map_err(ReadError::new)
}

fn read(mut bytes: &[u8]) -> Outcome<Module> {
    if bytes.starts_with(&WRAPPER_MAGIC) {
        let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
        let inner = word(8).zip(word(12)).and_then(|(start, length)| bytes.get(start..)?.get(..length));
        bytes = inner.ok_or("the bitcode is truncated")?;
    }
    let bytes = bytes.strip_prefix(&MAGIC).ok_or("the file does not begin as LLVM bitcode does")?;
    let mut reader = Reader {
        stream: Stream::new(bytes),
        a: Assembler::default(),
        strings: string_table(bytes)?,
        version: 0,
        types: Vec::new(),
        values: Vec::new(),
        pool: Vec::new(),
        attribute_groups: FxHashMap::default(),
        attribute_lists: Vec::new(),
        attributes: FxHashMap::default(),
        kinds: FxHashMap::default(),
        scopes: vec![b"singlethread".into(), Vec::new()],
        initializers: Vec::new(),
        awaiting_bodies: Default::default(),
    };
    while let Some(block) = reader.stream.top_block()? {
        if block.id == codes::module::BLOCK {
            return reader.module(block);
        }
        reader.stream.skip(block);
    }
    Err("the bitcode is truncated: it has no module".into())
}

/// The names of symbols come after the module.
fn string_table(bytes: &[u8]) -> Outcome<Option<&[u8]>> {
    let (mut stream, mut table, mut modules) = (Stream::new(bytes), None, 0);
    while let Some(mut block) = stream.top_block()? {
        modules += u32::from(block.id == codes::module::BLOCK);
        if block.id == codes::module::STRING_TABLE_BLOCK && stream.next_record(&mut block)?.is_some() {
            table = Some(stream.blob);
        }
        stream.skip(block);
    }
    if modules > 1 { Err("a file of several modules is not supported".into()) } else { Ok(table) }
}

struct Reader<'a> {
    stream: Stream<'a>,
    a: Assembler<'a>,
    strings: Option<&'a [u8]>,
    version: u64,
    types: Vec<TypeId>,
    /// The module's values, and then those of the function being read.
    values: Vec<Slot>,
    /// The operands of the constants that are still records.
    pool: Vec<u64>,
    /// What each group is about (the function, its result or a parameter), and what is kept of it.
    attribute_groups: FxHashMap<u64, (u32, Vec<Attribute>)>,
    attribute_lists: Vec<Vec<u64>>,
    /// What each list has become, for so many parameters.
    attributes: FxHashMap<(u64, usize), AttributesId>,
    /// The name of each kind of attachment.
    kinds: FxHashMap<u64, String>,
    scopes: Vec<Vec<u8>>,
    /// Each global's position, and the number of the value that it starts as.
    initializers: Vec<(usize, u64)>,
    awaiting_bodies: std::collections::VecDeque<usize>,
}

/// The operands of a record that are yet to be read.
struct Fields<'r>(&'r [u64]);

impl Fields<'_> {
    #[inline]
    fn next(&mut self) -> Outcome<u64> {
        self.optional().map_or_else(|| corrupt("a record is too short"), Ok)
    }

    #[inline]
    fn optional(&mut self) -> Option<u64> {
        self.0.split_off_first().copied()
    }

    fn word(&mut self) -> Outcome<u32> {
        self.next()?.try_into().or_else(|_| corrupt("a number is out of range"))
    }
}

fn bytes_of(operands: &[u64]) -> Vec<u8> {
    operands.iter().map(|&operand| operand as u8).collect()
}

fn text_of(operands: &[u64]) -> String {
    String::from_utf8_lossy(&bytes_of(operands)).into()
}

/// A number with its sign in the low bit.
fn signed(operand: u64) -> u64 {
    match operand {
        1 => 1 << 63,
        _ if operand & 1 == 1 => (operand >> 1).wrapping_neg(),
        _ => operand >> 1,
    }
}

/// A power of two from its logarithm plus one, and 0 from 0.
fn alignment(operand: u64) -> u32 {
    operand.checked_sub(1).map_or(0, |log| 1 << log.min(31))
}

impl Reader<'_> {
    fn module(mut self, mut block: Block) -> Outcome<Module> {
        loop {
            match self.stream.next(&mut block)? {
                Entry::End => break,
                Entry::Record(code) => self.with_record(|this, fields| this.module_record(code, fields))?,
                Entry::Block(inner) => match inner.id {
                    codes::types::BLOCK => self.types(inner)?,
                    codes::attributes::GROUP_BLOCK | codes::attributes::LIST_BLOCK => {
                        self.attribute_block(inner)?
                    }
                    codes::constant::BLOCK => self.constants(inner)?,
                    codes::metadata::BLOCK | codes::metadata::KIND_BLOCK => self.metadata(inner)?,
                    codes::scopes::BLOCK => self.scope_names(inner)?,
                    codes::symbols::BLOCK if self.version < 2 => self.symbol_names(inner)?,
                    codes::inst::BLOCK => self.function(inner)?,
                    _ => self.stream.skip(inner),
                },
            }
        }
        if !self.awaiting_bodies.is_empty() {
            return corrupt("a function lacks its body");
        }
        for (global, number) in std::mem::take(&mut self.initializers) {
            self.a.module.globals[global].initializer = Some(self.constant(number, 0)?);
        }
        Ok(self.a.module)
    }

    /// Lends the operands of the last record to `read`.
    fn with_record<T>(&mut self, read: impl FnOnce(&mut Self, &mut Fields) -> Outcome<T>) -> Outcome<T> {
        let record = std::mem::take(&mut self.stream.record);
        let outcome = read(self, &mut Fields(&record));
        self.stream.record = record;
        outcome
    }

    fn ty(&self, number: u64) -> Outcome<TypeId> {
        self.types.get(number as usize).map_or_else(|| corrupt("a record names no type"), |&ty| Ok(ty))
    }

    fn module_record(&mut self, code: u32, fields: &mut Fields) -> Outcome<()> {
        use codes::module::*;
        match code {
            VERSION => self.version = fields.next()?,
            TRIPLE => self.a.module.triple = text_of(fields.0),
            DATA_LAYOUT => self.a.module.data_layout = text_of(fields.0),
            GLOBAL | FUNCTION | ALIAS | INDIRECT_FUNCTION if !matches!(self.version, 1 | 2) => {
                return Err(format!("version {} of bitcode is not supported", self.version));
            }
            GLOBAL => self.global(fields)?,
            FUNCTION => self.prototype(fields)?,
            ALIAS => {
                self.name(fields)?;
                let [_type, _space, aliasee] = [fields.next()?, fields.next()?, fields.next()?];
                self.values.push(Slot::Alias(aliasee));
            }
            INDIRECT_FUNCTION => return Err("'ifunc' is not supported".into()),
            _ => {}
        }
        Ok(())
    }

    fn name(&mut self, fields: &mut Fields) -> Outcome<String> {
        if self.version < 2 {
            return Ok(String::new());
        }
        let (start, length) = (fields.word()? as usize, fields.word()? as usize);
        let strings = self.strings.ok_or("the bitcode is truncated: it has no table of names")?;
        let Some(name) = strings.get(start..).and_then(|rest| rest.get(..length)) else {
            return corrupt("a name lies outside the table of names");
        };
        self.stream.spend(length)?;
        Ok(String::from_utf8_lossy(name).into())
    }

    fn symbol(name: String, linkage: u64) -> Symbol {
        let linkage = match linkage {
            3 => Linkage::Internal,
            9 | 13 | 14 => Linkage::Private,
            1 | 4 | 8 | 10..=12 | 16..=19 => Linkage::Weak,
            _ => Linkage::External,
        };
        Symbol { linkage, ..Symbol::external(name) }
    }

    fn global(&mut self, fields: &mut Fields) -> Outcome<()> {
        let (name, ty, flags) = (self.name(fields)?, self.ty(fields.next()?)?, fields.word()?);
        if flags & 2 == 0 {
            return Err("bitcode from before LLVM 3.7 is not supported".into());
        }
        self.initializers
            .extend(fields.next()?.checked_sub(1).map(|number| (self.a.module.globals.len(), number)));
        let (symbol, align) = (Self::symbol(name, fields.next()?), alignment(fields.next()?));
        let global =
            Global { symbol, ty, space: flags >> 2, is_constant: flags & 1 == 1, align, initializer: None };
        let id = self.a.module.add_global(global);
        let address = self.a.module.global_address(id);
        self.values
            .push(Slot::Known(Typed { ty: self.a.module.constants[address].ty, value: address.into() }));
        Ok(())
    }

    fn prototype(&mut self, fields: &mut Fields) -> Outcome<()> {
        let (name, ty) = (self.name(fields)?, self.ty(fields.next()?)?);
        let Type::Function { params, .. } = &self.a.module.types[ty] else {
            return corrupt("a function has no function type");
        };
        let (count, convention) =
            (params.len(), Convention::from_code(fields.next()?).unwrap_or(Convention::C));
        self.stream.spend(count)?;
        if fields.next()? == 0 {
            self.awaiting_bodies.push_back(self.a.module.functions.len());
        }
        let (symbol, attributes) =
            (Self::symbol(name, fields.next()?), self.attributes(fields.next()?, count)?);
        let id =
            self.a.module.add_function(Function { convention, attributes, ..Function::declare(symbol, ty) });
        let address = self.a.module.function_address(id);
        self.values
            .push(Slot::Known(Typed { ty: self.a.module.constants[address].ty, value: address.into() }));
        Ok(())
    }
}
