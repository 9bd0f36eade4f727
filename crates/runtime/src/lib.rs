//! Runs compute modules on Vulkan, binding them by their reflection.
