//! Walking the instructions of a SPIR-V module, and removing the non-semantic ones.

use crate::Error;
use spirv::Op;

const HEADER_WORDS: usize = 5;

/// One instruction of a module.
#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    /// The index of its first word in the module.
    pub position: usize,
    pub opcode: u32,
    pub operands: &'a [u32],
}

impl Instruction<'_> {
    pub fn is(&self, op: Op) -> bool {
        self.opcode == op as u32
    }

    /// The literal string that starts at operand `index`, without its terminator.
    pub fn string(&self, index: usize) -> Vec<u8> {
        let words = self.operands.iter().skip(index);
        words.flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect()
    }
}

/// The words of a module stored as bytes, in either byte order.
pub fn words_from_bytes(bytes: &[u8]) -> Result<Vec<u32>, Error> {
    let (words, rest) = bytes.as_chunks::<4>();
    let decode = match words.first().map(|&word| u32::from_le_bytes(word)) {
        Some(spirv::MAGIC_NUMBER) => u32::from_le_bytes,
        Some(magic) if magic.swap_bytes() == spirv::MAGIC_NUMBER => u32::from_be_bytes,
        _ => return Err(Error::NotSpirv),
    };
    if !rest.is_empty() {
        return Err(Error::Truncated { position: words.len() });
    }
    Ok(words.iter().map(|&word| decode(word)).collect())
}

/// The instructions of a module. A damaged module ends with an error.
pub fn instructions(words: &[u32]) -> impl Iterator<Item = Result<Instruction<'_>, Error>> {
    let is_spirv = words.len() >= HEADER_WORDS && words[0] == spirv::MAGIC_NUMBER;
    let mut next = if is_spirv { HEADER_WORDS } else { words.len() };
    let body = std::iter::from_fn(move || {
        let position = next;
        let first = *words.get(position)?;
        next += (first >> 16) as usize;
        let Some(operands) = words.get(position + 1..next) else {
            next = words.len();
            return Some(Err(Error::Truncated { position }));
        };
        Some(Ok(Instruction { position, opcode: first & 0xffff, operands }))
    });
    (!is_spirv).then_some(Err(Error::NotSpirv)).into_iter().chain(body)
}

/// The module without any non-semantic instruction, for a device that lacks
/// `VK_KHR_shader_non_semantic_info`.
pub fn strip(words: &[u32]) -> Result<Vec<u32>, Error> {
    let mut kept = Vec::with_capacity(words.len());
    kept.extend(words.iter().take(HEADER_WORDS));
    let mut imports = Vec::new();
    for instruction in instructions(words) {
        let instruction = instruction?;
        let non_semantic = match instruction.operands {
            _ if instruction.is(Op::Extension) => instruction.string(0) == b"SPV_KHR_non_semantic_info",
            [id, ..] if instruction.is(Op::ExtInstImport) => {
                let non_semantic = instruction.string(1).starts_with(b"NonSemantic.");
                imports.extend(non_semantic.then_some(*id));
                non_semantic
            }
            [_, _, set, ..] if instruction.is(Op::ExtInst) => imports.contains(set),
            _ => false,
        };
        if !non_semantic {
            kept.push(words[instruction.position]);
            kept.extend_from_slice(instruction.operands);
        }
    }
    Ok(kept)
}
