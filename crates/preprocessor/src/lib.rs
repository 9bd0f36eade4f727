//! The lexer and C99 preprocessor of spiracl.

mod includes;
mod interner;
mod lexer;
mod literal;
mod symbol;
mod token;

pub use includes::{Includes, MemoryIncludes};
pub use interner::Interner;
pub use lexer::lex;
pub use literal::{
    FloatFormat, FloatLiteral, IntegerLiteral, Number, parse_char, parse_number, parse_string,
};
pub use symbol::{Symbol, kw};
pub use token::{Token, TokenKind};
