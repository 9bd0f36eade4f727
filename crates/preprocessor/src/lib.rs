//! The lexer and C99 preprocessor of spiracl.
