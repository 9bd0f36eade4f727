//! LLVM's bitstream: nested blocks of records, some of them packed by abbreviations.
//!
//! An abbreviation can make many operands of few bits, so what is made is counted against a budget that grows
//! with the file, and a length is never believed before the bits behind it are known to be there.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::read::Outcome;

const BLOCK_INFO: u64 = 0;
const SET_BLOCK: u64 = 1;
const BASE_BUDGET: u64 = 1 << 20;
const BUDGET_PER_BYTE: u64 = 64;

#[derive(Clone, Copy)]
enum Field {
    Literal(u64),
    Fixed(u32),
    Variable(u32),
    /// The next field is the elements'.
    Array,
    Character,
    Blob,
}

type Abbreviation = Rc<[Field]>;

/// What the stream needs to know about the block that it is in.
pub struct Block {
    pub id: u32,
    id_width: u32,
    /// In bits.
    end: usize,
    abbreviations: Vec<Abbreviation>,
}

pub enum Entry {
    End,
    /// It has been entered: read it to its end, or skip it.
    Block(Block),
    /// The code. The operands are in the stream's `record` and `blob`.
    Record(u32),
}

pub struct Stream<'a> {
    bytes: &'a [u8],
    /// In bits.
    position: usize,
    /// The abbreviations that each kind of block starts with.
    standard: FxHashMap<u64, Vec<Abbreviation>>,
    budget: u64,
    pub record: Vec<u64>,
    pub blob: &'a [u8],
}

#[cold]
fn truncated<T>() -> Outcome<T> {
    Err("the bitcode is truncated".into())
}

#[cold]
pub fn corrupt<T>(what: &str) -> Outcome<T> {
    Err(format!("the bitcode is corrupt: {what}"))
}

impl<'a> Stream<'a> {
    pub fn new(bytes: &'a [u8]) -> Stream<'a> {
        let budget = BASE_BUDGET + BUDGET_PER_BYTE * bytes.len() as u64;
        Stream { bytes, position: 0, standard: FxHashMap::default(), budget, record: Vec::new(), blob: &[] }
    }

    pub fn spend(&mut self, amount: usize) -> Outcome<()> {
        match self.budget.checked_sub(amount as u64) {
            Some(left) => self.budget = left,
            None => return corrupt("it unpacks to far more than its size"),
        }
        Ok(())
    }

    /// Up to 32 bits.
    #[inline]
    fn fixed(&mut self, width: u32) -> Outcome<u64> {
        let (start, shift) = (self.position / 8, self.position % 8);
        self.position += width as usize;
        let word = match self.bytes.get(start..).and_then(<[u8]>::first_chunk) {
            Some(&word) => u64::from_le_bytes(word),
            None if self.position > 8 * self.bytes.len() => return truncated(),
            None => self.bytes[start..].iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        Ok(word >> shift & ((1 << width) - 1))
    }

    /// In chunks of 2 to 32 bits, the highest of which says that more follow.
    #[inline]
    pub fn variable(&mut self, width: u32) -> Outcome<u64> {
        let (more, mut value, mut shift) = (1 << (width - 1), 0, 0);
        while shift < 64 {
            let chunk = self.fixed(width)?;
            value |= (chunk & (more - 1)) << shift;
            if chunk & more == 0 {
                return Ok(value);
            }
            shift += width - 1;
        }
        corrupt("a number has more than 64 bits")
    }

    fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }

    /// A count of things that each take at least a bit.
    fn length(&mut self, width: u32) -> Outcome<usize> {
        match usize::try_from(self.variable(width)?) {
            Ok(length) if length <= 8 * self.bytes.len() - self.position => Ok(length),
            _ => truncated(),
        }
    }

    /// The next block at the top of the file. Tools pad the end of a file.
    pub fn top_block(&mut self) -> Outcome<Option<Block>> {
        if self
            .bytes
            .get(self.position / 8..)
            .is_none_or(|rest| rest.iter().all(|&byte| matches!(byte, 0 | b'\n')))
        {
            return Ok(None);
        }
        if self.fixed(2)? == 1 {
            self.enter().map(Some)
        } else {
            corrupt("there is something other than a block at its top")
        }
    }

    fn enter(&mut self) -> Outcome<Block> {
        let (id, id_width) = (self.variable(8)?, self.variable(4)?);
        self.align();
        let end = 32 * self.fixed(32)? + self.position as u64;
        if end > 8 * self.bytes.len() as u64 {
            return truncated();
        }
        if !(2..=32).contains(&id_width) {
            return corrupt("a block has a bad header");
        }
        let abbreviations = self.standard.get(&id).cloned().unwrap_or_default();
        self.spend(abbreviations.len())?;
        Ok(Block {
            id: id.try_into().unwrap_or(u32::MAX),
            id_width: id_width as u32,
            end: end as usize,
            abbreviations,
        })
    }

    pub fn skip(&mut self, block: Block) {
        self.position = block.end;
    }

    pub fn next(&mut self, block: &mut Block) -> Outcome<Entry> {
        loop {
            match self.fixed(block.id_width)? {
                0 => return self.leave(block).map(|()| Entry::End),
                1 => match self.enter()? {
                    inner if u64::from(inner.id) == BLOCK_INFO => self.block_info(inner)?,
                    inner => return Ok(Entry::Block(inner)),
                },
                2 => block.abbreviations.push(self.abbreviation()?),
                id => {
                    return self
                        .read_record(block, id)
                        .map(|code| Entry::Record(code.try_into().unwrap_or(u32::MAX)));
                }
            }
        }
    }

    /// The code of the next record, past any blocks.
    pub fn next_record(&mut self, block: &mut Block) -> Outcome<Option<u32>> {
        loop {
            match self.next(block)? {
                Entry::End => return Ok(None),
                Entry::Block(inner) => self.skip(inner),
                Entry::Record(code) => return Ok(Some(code)),
            }
        }
    }

    fn leave(&mut self, block: &Block) -> Outcome<()> {
        self.align();
        if self.position == block.end { Ok(()) } else { corrupt("a block does not end where it says") }
    }

    fn block_info(&mut self, block: Block) -> Outcome<()> {
        let mut subject = BLOCK_INFO;
        loop {
            match self.fixed(block.id_width)? {
                0 => return self.leave(&block),
                1 => return corrupt("there is a block among the abbreviations"),
                2 => {
                    let abbreviation = self.abbreviation()?;
                    self.standard.entry(subject).or_default().push(abbreviation);
                }
                id if self.read_record(&block, id)? == SET_BLOCK => {
                    subject = self.record.first().copied().unwrap_or(BLOCK_INFO)
                }
                _ => {}
            }
        }
    }

    fn abbreviation(&mut self) -> Outcome<Abbreviation> {
        let mut fields = Vec::new();
        for _ in 0..self.length(5)? {
            let encoding = if self.fixed(1)? == 1 { None } else { Some(self.fixed(3)?) };
            fields.push(match encoding {
                None => Field::Literal(self.variable(8)?),
                Some(encoding @ (1 | 2)) => match (encoding, self.variable(5)?) {
                    (_, 0) => Field::Literal(0),
                    (1, width @ ..=32) => Field::Fixed(width as u32),
                    (2, width @ 2..=32) => Field::Variable(width as u32),
                    _ => return corrupt("an abbreviation has a field of a bad width"),
                },
                Some(3) => Field::Array,
                Some(4) => Field::Character,
                Some(5) => Field::Blob,
                _ => return corrupt("an abbreviation has a field of no known kind"),
            });
        }
        Ok(fields.into())
    }

    #[inline]
    fn scalar(&mut self, field: Option<&Field>) -> Outcome<u64> {
        const CHARACTERS: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
        match field {
            Some(&Field::Literal(value)) => Ok(value),
            Some(&Field::Fixed(width)) => self.fixed(width),
            Some(&Field::Variable(width)) => self.variable(width),
            Some(Field::Character) => Ok(CHARACTERS[self.fixed(6)? as usize].into()),
            _ => corrupt("an abbreviation lacks a field"),
        }
    }

    fn array(&mut self, element: Option<&Field>) -> Outcome<()> {
        let length = self.length(6)?;
        self.spend(length)?;
        for _ in 0..length {
            let operand = self.scalar(element)?;
            self.record.push(operand);
        }
        Ok(())
    }

    /// Gives the code.
    fn read_record(&mut self, block: &Block, id: u64) -> Outcome<u64> {
        self.record.clear();
        self.blob = &[];
        if id == 3 {
            let code = self.variable(6)?;
            return self.array(Some(&Field::Variable(6))).map(|()| code);
        }
        let Some(abbreviation) = block.abbreviations.get(id as usize - 4) else {
            return corrupt("a record names no abbreviation");
        };
        self.spend(abbreviation.len())?;
        let mut fields = abbreviation.iter();
        let code = self.scalar(fields.next())?;
        while let Some(field) = fields.next() {
            match field {
                Field::Array => self.array(fields.next())?,
                Field::Blob => {
                    let length = self.length(6)?;
                    self.align();
                    let blob = self.bytes.get(self.position / 8..).and_then(|rest| rest.get(..length));
                    let Some(blob) = blob else { return truncated() };
                    (self.blob, self.position) = (blob, self.position + 8 * length);
                    self.align();
                }
                _ => {
                    let operand = self.scalar(Some(field))?;
                    self.record.push(operand);
                }
            }
        }
        Ok(code)
    }
}
