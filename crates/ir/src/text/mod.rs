//! The text form of a module: a line for each item and instruction, of words between spaces.
//!
//! ```text
//! module 32
//! 0 = global "table" Constant 4 align 4 Defined Internal "\x07\x00\x00\x00"
//!
//! 0 = function "halve" i32 -> i32
//!   %0:i32 = Argument 0
//!   %1:i32 = LShr %0 1:i32
//!   Return %1
//! ```
//!
//! `Display` writes it and `FromStr` reads it. Source locations are left out, as they mean nothing without their source map.

mod body;
mod parse;
mod print;
mod words;
