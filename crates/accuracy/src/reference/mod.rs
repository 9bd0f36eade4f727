//! Values more precise than the library's: `libm`'s doubles for half and float, and double-double for
//! double and for fitting polynomials.

pub mod big;
pub mod double;
pub mod elementary;
pub mod rough;
pub mod special;
pub mod wide;
