//! The interface of a Vulkan compute module, as the extended instruction set
//! NonSemantic.ClspvReflection describes it: where a host must put each kernel argument, and what
//! else it must provide.
//!
//! [`Reflection`] is plain data. [`Reflection::parse`] reads it from a module,
//! [`Reflection::emit`] writes it into one, and [`strip`] removes it for devices that cannot
//! ignore non-semantic instructions.

mod descriptor_map;
mod emit;
pub mod hex;
mod module;
mod opcode;
mod parse;
mod sampler;
mod types;

pub use emit::{Emitter, IMPORT_NAME, MAX_DATA_BYTES};
pub use module::{Instruction, instructions, strip, words_from_bytes};
pub use parse::Error;
pub use sampler::{Addressing, Filter, SamplerMask};
pub use types::*;
