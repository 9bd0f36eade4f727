//! An OpenCL C compiler for Vulkan, with no LLVM inside.
//!
//! A [`Compiler`] turns source into a [`Module`]: SPIR-V words, and the [`reflection`] that tells a host where
//! each kernel argument goes.
//!
//! ```
//! use spiracl::reflection::{ArgumentKind, Binding};
//! use spiracl::{Compiler, Options};
//!
//! let source = "kernel void twice(global int *data) { data[get_global_id(0)] *= 2; }";
//! let module = Compiler::new(Options::default()).compile_str(source)?;
//! assert_eq!(module.words()[0], 0x0723_0203);
//!
//! let reflection = module.reflection();
//! let data = &reflection.kernel("twice").unwrap().arguments[0];
//! assert_eq!(data.kind, ArgumentKind::StorageBuffer(Binding { set: 0, binding: 0 }));
//! # Ok::<(), spiracl::Error>(())
//! ```
//!
//! [`Program`] is the level below, for hosts that supply headers their own way or lower one program many times.
//! Nothing is global, so any number of threads may compile at once.
//!
//! The default feature `cli` builds the command and turns on `runtime`. Without them, nothing here depends on
//! Vulkan.

#![warn(missing_docs)]

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cases;
mod compiler;
mod error;
mod files;
#[cfg(feature = "runtime")]
pub mod host;
mod input;
mod module;
mod pipeline;
mod stack;
mod targets;

pub use compiler::Compiler;
pub use error::Error;
pub use files::{Files, Source};
pub use input::{InputKind, specialization_constants};
pub use module::Module;
pub use pipeline::*;
pub use spiracl_builtins as builtins;
pub use spiracl_directx::description as directx;
pub use spiracl_options::{self as options, Options};
pub use spiracl_preprocessor::{Includes, MemoryIncludes};
pub use spiracl_reflection as reflection;
#[cfg(feature = "runtime")]
pub use spiracl_runtime as runtime;
pub use spiracl_source::{Note, NoteKind, Report, Severity, Span};
pub use spiracl_spirv_reader::NEWEST_MINOR_VERSION as NEWEST_SPIRV_MINOR;
#[doc(hidden)]
pub use stack::note_stack_size;
pub use targets::Artifact;
