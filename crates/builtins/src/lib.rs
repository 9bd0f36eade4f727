//! The catalogue of OpenCL C builtins, their names and their library.
//!
//! One static row describes a whole family of overloads: a name, the scalar types and widths it
//! takes, a parameter pattern, a requirement and a [`Lowering`]. [`lookup`] finds a [`Family`] by
//! name; binding the pattern's variables gives an [`Overload`], which is what the IR holds.
//! Every table is built at compile time and holds no pointers, so start-up costs nothing.

mod catalogue;
mod family;
mod image;
pub mod library;
mod lowering;
pub mod names;
mod opencl_std;
mod overload;
mod pattern;
mod requirement;
mod spelling;
mod types;

pub use family::{Family, families, lookup};
pub use image::{Access, Image, ImageCall, ImageKind, ImageOp, Level};
pub use lowering::*;
pub use overload::{Class, Effects, Overload, Signature};
pub use requirement::Requirement;
pub use spelling::{Conversion, Rounding, reinterpret_target};
pub use spiracl_options::Extension;
pub use types::{Pointee, Pointer, Scalar, Space, Ty};
