//! The lexer and C99 preprocessor of spiracl.
//!
//! A [`Preprocessor`] turns a source file into a stream of [`Token`]s for the parser, or into text for `-E`.
//! It reads headers through [`Includes`] and builds nothing at start-up: keywords are interned at compile time,
//! and a predefined macro is defined when a program first names it.

mod directives;
mod files;
mod includes;
mod interner;
mod lexer;
mod literal;
mod macros;
mod print;
mod stream;
mod symbol;
mod token;

pub use includes::{Includes, MemoryIncludes};
pub use interner::Interner;
pub use lexer::lex;
pub use literal::{
    FloatFormat, FloatLiteral, IntegerLiteral, Number, parse_char, parse_number, parse_string,
};
pub use stream::{Preprocessor, Query};
pub use symbol::{Symbol, kw};
pub use token::{Token, TokenKind};

/// What the preprocessor refuses to go beyond.
pub mod limits {
    /// Files open at once.
    pub const INCLUDE_DEPTH: usize = 200;
    /// Files entered in all, not counting those that an include guard or `#pragma once` keeps out.
    pub const INCLUSIONS: usize = 100_000;
    /// Macro calls inside one another's arguments, and operators inside one another in an `#if`.
    pub const NESTING: u32 = 512;
    /// Parameters of one macro.
    pub const PARAMETERS: usize = 4096;
    /// Tokens that macros may copy, and bytes that they may paste or stringise, in all.
    pub const EXPANSION: usize = 1 << 24;
    /// What each byte of source adds to [`EXPANSION`].
    pub const EXPANSION_PER_BYTE: usize = 16;
}
