//! Program binaries. `docs/driver.md` has the format.
//!
//! A binary holds preprocessed source or OpenCL SPIR-V, and the options to compile it with. Compiling is about as quick
//! as loading would be, and the format then outlives every change to the compiler.

use opencl_sys::*;
use spiracl::reflection::{Reflection, words_from_bytes};

const MAGIC: &[u8; 8] = b"spiracl\0";
/// A binary has the first version unless it needs the second, so that older drivers load all that they can.
const WITH_SOURCE_ONLY: u32 = 1;
const WITH_SPIRV: u32 = 2;

/// What diagnostics call the program.
pub const SOURCE_NAME: &str = "<source>";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Binary {
    Units(cl_program_binary_type, Vec<Unit>),
    /// A plain Vulkan module with clspv's reflection.
    Module(Vec<u32>),
}

/// One translation unit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unit {
    pub options: String,
    /// SPIR-V, or source that is preprocessed, so the options' macros and include folders have had their effect.
    pub text: Vec<u8>,
}

impl Unit {
    pub fn is_spirv(&self) -> bool {
        self.text.get(..4).is_some_and(|magic| words_from_bytes(magic).is_ok())
    }

    pub fn name(&self) -> &'static str {
        if self.is_spirv() { "<SPIR-V>" } else { SOURCE_NAME }
    }
}

fn version_for(units: &[Unit]) -> u32 {
    if units.iter().any(Unit::is_spirv) { WITH_SPIRV } else { WITH_SOURCE_ONLY }
}

fn take_word(bytes: &mut &[u8]) -> Option<u32> {
    Some(u32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?))
}

fn take_block<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = take_word(bytes)? as usize;
    bytes.split_off(..length)
}

impl Binary {
    pub fn binary_type(&self) -> cl_program_binary_type {
        match self {
            Self::Units(binary_type, _) => *binary_type,
            Self::Module(_) => CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
        }
    }

    pub fn encode(&self) -> Vec<u8> {
        let (binary_type, units) = match self {
            Self::Units(binary_type, units) => (*binary_type, units),
            Self::Module(words) => return words.iter().flat_map(|word| word.to_le_bytes()).collect(),
        };
        let mut bytes = MAGIC.to_vec();
        bytes.extend(
            [version_for(units), binary_type, units.len() as u32].map(u32::to_le_bytes).as_flattened(),
        );
        for block in units.iter().flat_map(|unit| [unit.options.as_bytes(), &unit.text]) {
            bytes.extend((block.len() as u32).to_le_bytes());
            bytes.extend(block);
        }
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// `None` for anything damaged, or of another version.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        if let Ok(words) = words_from_bytes(bytes) {
            return Reflection::parse(&words)
                .is_ok_and(|reflection| !reflection.kernels.is_empty())
                .then_some(Self::Module(words));
        }
        let (body, checksum) = bytes.split_last_chunk()?;
        let mut rest =
            body.strip_prefix(MAGIC).filter(|_| crc32fast::hash(body) == u32::from_le_bytes(*checksum))?;
        let version = take_word(&mut rest)?;
        let types = [
            CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
            CL_PROGRAM_BINARY_TYPE_LIBRARY,
            CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
        ];
        let binary_type = take_word(&mut rest).filter(|binary_type| types.contains(binary_type))?;
        let count = take_word(&mut rest).filter(|&count| count != 0)?;
        let unit = |_| {
            Some(Unit {
                options: String::from_utf8(take_block(&mut rest)?.into()).ok()?,
                text: take_block(&mut rest)?.into(),
            })
        };
        let units = (0..count).map(unit).collect::<Option<Vec<_>>>()?;
        (rest.is_empty() && (version_for(&units)..=WITH_SPIRV).contains(&version))
            .then_some(Self::Units(binary_type, units))
    }
}
