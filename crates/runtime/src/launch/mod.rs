//! Modules, their kernels, and launching one over a range.

mod bind;
mod borders;
mod dispatch;
mod kernel;
mod layout;
mod module;
mod range;

pub use bind::Arg;
pub use kernel::Kernel;
pub use module::Module;
pub use range::{Range, RangeError};
