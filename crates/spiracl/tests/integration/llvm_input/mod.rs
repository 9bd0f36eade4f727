//! LLVM IR and bitcode as input.

mod bad_input;
mod instructions;
mod linking;
