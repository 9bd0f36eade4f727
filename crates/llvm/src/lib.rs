//! LLVM modules, with no LLVM inside.
//!
//! The [`model`] is plain data. [`text::write`] and [`bitcode::write`] turn it into what `llvm-as` and
//! `llvm-dis` read, for LLVM 22 or for the LLVM 3.7 that DXIL is frozen at. [`translate`] fills it from
//! spiracl's IR, and [`opencl::module`] does so for the SPIR and AMDGPU targets. [`read`] fills it from a file.

pub mod amdgpu;
pub mod bitcode;
pub mod model;
pub mod opencl;
pub mod read;
pub mod text;
pub mod translate;
