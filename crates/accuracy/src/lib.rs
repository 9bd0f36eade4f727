//! The math library's development tools: the generator of its coefficients, and the measurement of its
//! errors on a Vulkan device. Both rest on the double-double functions in [`reference`].

pub mod coefficients;
pub mod format;
pub mod measure;
pub mod reference;
