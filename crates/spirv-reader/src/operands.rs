//! The words of a module: its header, its instructions and their operands.

use std::borrow::Cow;
use std::fmt::Display;

use spiracl_llvm::model::ReadError;
use spiracl_reflection::{instructions, words_from_bytes};
use spirv::Op;

use crate::{NEWEST_MINOR_VERSION, Result};

const HEADER_WORDS: usize = 5;

#[derive(Clone, Copy)]
pub(crate) struct Instruction<'a> {
    pub op: Op,
    /// The index of its first word.
    position: u32,
    pub operands: Operands<'a>,
}

impl Instruction<'_> {
    #[cold]
    pub fn error(&self, message: impl Display) -> ReadError {
        ReadError::new(format!("Op{:?} at word {}: {message}", self.op, self.position))
    }
}

/// In the host's byte order, and with a whole header of a version that we know.
pub(crate) fn words(bytes: &[u8]) -> Result<Vec<u32>, ReadError> {
    let words = words_from_bytes(bytes).map_err(|error| ReadError::new(error.to_string()))?;
    if words.len() < HEADER_WORDS {
        return Err(ReadError::new("the module is cut short within its header"));
    }
    let [_, major, minor, _] = words[1].to_be_bytes();
    if major != 1 || u32::from(minor) > NEWEST_MINOR_VERSION {
        let known = format!("only 1.0 to 1.{NEWEST_MINOR_VERSION} can be read");
        return Err(ReadError::new(format!("the module is SPIR-V {major}.{minor}, and {known}")));
    }
    Ok(words)
}

pub(crate) fn split(words: &[u32]) -> Result<Vec<Instruction<'_>>, ReadError> {
    let mut all = Vec::with_capacity(words.len() / 4);
    for instruction in instructions(words) {
        let instruction = instruction.map_err(|error| ReadError::new(error.to_string()))?;
        let (opcode, position) = (instruction.opcode, instruction.position as u32);
        let op = Op::from_u32(opcode)
            .ok_or_else(|| ReadError::new(format!("unknown SPIR-V opcode {opcode} at word {position}")))?;
        all.push(Instruction { op, position, operands: Operands(instruction.operands) });
    }
    Ok(all)
}

/// The operands that have not been taken yet.
#[derive(Clone, Copy)]
pub(crate) struct Operands<'a>(pub &'a [u32]);

impl<'a> Operands<'a> {
    pub fn optional(&mut self) -> Option<u32> {
        self.0.split_off_first().copied()
    }

    pub fn word(&mut self) -> Result<u32> {
        self.optional().ok_or_else(|| "it has too few operands".into())
    }

    pub fn words<const N: usize>(&mut self) -> Result<[u32; N]> {
        let (taken, rest) = self.0.split_first_chunk().ok_or("it has too few operands")?;
        self.0 = rest;
        Ok(*taken)
    }

    /// A literal number of up to 64 `bits`, zero-extended.
    pub fn number(&mut self, bits: u32) -> Result<u64> {
        let low = u64::from(self.word()?);
        let high = if bits > 32 { u64::from(self.word()?) } else { 0 };
        Ok((high << 32 | low) & u64::MAX >> (64 - bits))
    }

    /// The words of a literal string, for [`text`].
    pub fn string(&mut self) -> Result<&'a [u32]> {
        let last = self.0.iter().position(|word| word.to_le_bytes().contains(&0));
        last.and_then(|last| self.0.split_off(..=last)).ok_or_else(|| "a string has no end".into())
    }

    /// With those of the instructions at the start of `rest` that go on with a long composite.
    pub fn continued(self, rest: &mut &[Instruction]) -> Cow<'a, [u32]> {
        let mut all = Cow::Borrowed(self.0);
        while let [next, after @ ..] = *rest
            && matches!(
                next.op,
                Op::TypeStructContinuedINTEL
                    | Op::ConstantCompositeContinuedINTEL
                    | Op::SpecConstantCompositeContinuedINTEL
                    | Op::CompositeConstructContinuedINTEL
            )
        {
            all.to_mut().extend(next.operands.0);
            *rest = after;
        }
        all
    }
}

pub(crate) fn text(words: &[u32]) -> String {
    let bytes: Vec<u8> =
        words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}
