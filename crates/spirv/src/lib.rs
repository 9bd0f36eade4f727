//! What the Vulkan and the OpenCL back ends share: a writer of SPIR-V modules, and the opcodes of plain operations.

pub mod opcode;
mod writer;

pub use writer::{Id, Section, Words, Writer, pack};

// SPIR-V's universal limits.
pub const MAX_ID: u32 = 4_194_303;
pub const MAX_PARAMETERS: usize = 255;
/// Of one block: as many as fit in a phi.
pub const MAX_PREDECESSORS: usize = 32_766;
