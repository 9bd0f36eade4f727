//! LLVM's bitstream: nested blocks of records, packed from the low bit of each 32-bit word.
//!
//! A block defines its abbreviations as it opens, and each record takes the first that fits it.

/// How an abbreviation packs one operand.
#[derive(Clone, Copy)]
pub enum Field {
    Fixed(u32),
    /// In chunks of this many bits, the highest of which says that more follow.
    Variable(u32),
}

/// A layout for records of one code: some leading operands, and perhaps an array of all the rest.
pub struct Abbreviation {
    pub code: u32,
    pub fields: &'static [Field],
    pub rest: Option<Field>,
}

const END_BLOCK: u32 = 0;
const ENTER_BLOCK: u32 = 1;
const DEFINE_ABBREVIATION: u32 = 2;
const UNABBREVIATED: u32 = 3;
const FIRST_ABBREVIATION: u32 = 4;
const ARRAY_ENCODING: u32 = 3;

struct Block {
    /// Where its length goes.
    length_at: usize,
    id_width: u32,
    abbreviations: &'static [Abbreviation],
}

pub struct Stream {
    bytes: Vec<u8>,
    pending: u64,
    pending_bits: u32,
    current: Block,
    outer: Vec<Block>,
}

impl Field {
    fn holds(self, value: u64) -> bool {
        !matches!(self, Field::Fixed(width) if value >> width != 0)
    }
}

impl Abbreviation {
    fn fits(&self, operands: &[u64]) -> bool {
        operands.split_at_checked(self.fields.len()).is_some_and(|(leading, rest)| {
            self.fields.iter().zip(leading).all(|(field, &value)| field.holds(value))
                && rest.iter().all(|&value| self.rest.is_some_and(|field| field.holds(value)))
        })
    }
}

impl Stream {
    pub fn new(magic: [u8; 4]) -> Stream {
        let top = Block { length_at: 0, id_width: 2, abbreviations: &[] };
        Stream { bytes: magic.into(), pending: 0, pending_bits: 0, current: top, outer: Vec::new() }
    }

    pub fn finish(self) -> Vec<u8> {
        self.bytes
    }

    fn fixed(&mut self, value: u32, width: u32) {
        self.pending |= u64::from(value) << self.pending_bits;
        self.pending_bits += width;
        if self.pending_bits >= 32 {
            self.bytes.extend((self.pending as u32).to_le_bytes());
            self.pending >>= 32;
            self.pending_bits -= 32;
        }
    }

    fn variable(&mut self, mut value: u64, width: u32) {
        let more = 1 << (width - 1);
        while value >= more {
            self.fixed((value & (more - 1) | more) as u32, width);
            value >>= width - 1;
        }
        self.fixed(value as u32, width);
    }

    fn field(&mut self, field: Field, value: u64) {
        match field {
            Field::Fixed(width) => self.fixed(value as u32, width),
            Field::Variable(width) => self.variable(value, width),
        }
    }

    fn id(&mut self, id: u32) {
        self.fixed(id, self.current.id_width);
    }

    fn align(&mut self) {
        self.fixed(0, (32 - self.pending_bits) % 32);
    }

    pub fn enter(&mut self, block: u32, abbreviations: &'static [Abbreviation]) {
        let id_width = (FIRST_ABBREVIATION + abbreviations.len() as u32).next_power_of_two().ilog2();
        self.id(ENTER_BLOCK);
        self.variable(block.into(), 8);
        self.variable(id_width.into(), 4);
        self.align();
        let block = Block { length_at: self.bytes.len(), id_width, abbreviations };
        self.outer.push(std::mem::replace(&mut self.current, block));
        self.fixed(0, 32);
        abbreviations.iter().for_each(|abbreviation| self.define(abbreviation));
    }

    pub fn leave(&mut self) {
        self.id(END_BLOCK);
        self.align();
        let at = self.current.length_at;
        let words = ((self.bytes.len() - at) / 4 - 1) as u32;
        self.bytes[at..at + 4].copy_from_slice(&words.to_le_bytes());
        self.current = self.outer.pop().expect("a block is open");
    }

    /// Each operand is a bit for "literal", and then the literal or a 3-bit encoding.
    fn define(&mut self, abbreviation: &Abbreviation) {
        self.id(DEFINE_ABBREVIATION);
        self.variable(1 + abbreviation.fields.len() as u64 + abbreviation.rest.map_or(0, |_| 2), 5);
        self.fixed(1, 1);
        self.variable(abbreviation.code.into(), 8);
        for (index, field) in abbreviation.fields.iter().chain(&abbreviation.rest).enumerate() {
            if index == abbreviation.fields.len() {
                self.fixed(ARRAY_ENCODING << 1, 4);
            }
            let (encoding, width) = match *field {
                Field::Fixed(width) => (1, width),
                Field::Variable(width) => (2, width),
            };
            self.fixed(encoding << 1, 4);
            self.variable(width.into(), 5);
        }
    }

    pub fn record(&mut self, code: u32, operands: &[u64]) {
        let mut known = (FIRST_ABBREVIATION..).zip(self.current.abbreviations);
        let (leading, rest) = match known.find(|(_, known)| known.code == code && known.fits(operands)) {
            Some((id, abbreviation)) => {
                self.id(id);
                (abbreviation.fields, abbreviation.rest)
            }
            None => {
                self.id(UNABBREVIATED);
                self.variable(code.into(), 6);
                (&[][..], Some(Field::Variable(6)))
            }
        };
        leading.iter().zip(operands).for_each(|(&field, &value)| self.field(field, value));
        if let Some(field) = rest {
            self.variable((operands.len() - leading.len()) as u64, 6);
            operands[leading.len()..].iter().for_each(|&value| self.field(field, value));
        }
    }
}
