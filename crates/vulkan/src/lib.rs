//! The Vulkan SPIR-V back end of spiracl.
