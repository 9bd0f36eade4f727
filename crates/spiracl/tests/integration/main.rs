//! The command and the library, used as people use them.

mod command;
mod library;
mod workspace;
