//! The command and the library, used as people use them.

mod builtin_values;
mod command;
mod directx;
mod every_builtin;
mod finishing;
mod hosts;
mod interface;
mod large_programs;
mod launches;
mod library;
mod llvm_input;
mod llvm_targets;
mod names;
mod opencl_spirv;
mod promises;
mod properties;
mod running;
mod saved_files;
mod spirv_input;
mod spirv_kernel;
mod workspace;
