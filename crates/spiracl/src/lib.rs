//! An OpenCL C compiler for Vulkan, with no LLVM inside.
