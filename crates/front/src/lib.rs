//! The OpenCL C front end: from tokens to IR.
//!
//! One pass parses and checks a whole program, and leaves a typed tree in arenas. A second makes IR, but only
//! for the functions and variables that kernels reach. The same two passes compile the builtin [`Library`],
//! an item at a time, as calls name them.
//!
//! | Module | Job |
//! |---|---|
//! | `parse` | The grammar, declarations and their rules, and recovery from errors |
//! | `check` | Conversions, operators, calls and overloads: builds typed expressions |
//! | `constant` | Constant expressions and initialisers |
//! | `lower` | IR |

mod advice;
mod check;
mod constant;
mod dialect;
mod library;
mod lower;
mod parse;
mod predeclared;
mod scope;
mod tree;
mod types;

pub use library::Library;
pub use lower::{Roots, math_flags};

use dialect::Dialect;
use parse::{Input, Parser};
use spiracl_ir::Module;
use spiracl_options::Options;
use spiracl_preprocessor::{Preprocessor, Query};

/// What the front end refuses to go beyond.
pub mod limits {
    use spiracl_source::{Diagnostic, Loc};

    /// Brackets, statements, declarators and operands inside one another. A chain of binary operators, of
    /// `?:` or of `else if` counts once, however long it is, and a struct or a compound literal counts four
    /// times.
    pub const NESTING: u32 = 1024;
    /// Pointers, arrays and records inside one another.
    pub const TYPE_DEPTH: u32 = 256;
    /// Distinct pointer, array, record and function types.
    pub const TYPES: usize = 2_000_000;
    /// Bytes in one type.
    pub const OBJECT_SIZE: u64 = (1 << 31) - 1;
    /// Bytes in a program-scope variable that has an initialiser.
    pub const INITIALIZED_SIZE: u32 = 1 << 28;
    /// Values that range designators make in all. One in a function counts 16 times.
    pub const REPEATED_VALUES: usize = 1 << 24;
    /// The greatest alignment that an attribute may ask for.
    pub const ALIGNMENT: u32 = 1 << 14;

    #[cold]
    pub(crate) fn too_deep(loc: Loc) -> Diagnostic {
        Diagnostic::error(loc, format!("this is nested more than {NESTING} levels deep"))
            .with_help("move some of the inner parts into variables or functions of their own")
    }
}

/// Checks the program that `preprocessor` has been started on, and makes IR for what `roots` reach. Messages
/// go to the preprocessor's diagnostics. There is a module unless they hold an error.
pub fn compile(preprocessor: &mut Preprocessor, options: &Options, roots: Roots) -> Option<Module> {
    let mut parser =
        Parser::new(Input::Program(preprocessor), Dialect::of_program(options), options.pointer_bits());
    parser.translation_unit();
    if parser.input.diagnostics().has_errors() {
        return None;
    }
    let (module, errors) = lower::program(lower::Source::of(&parser), options, roots);
    let diagnostics = parser.input.diagnostics();
    errors.into_iter().for_each(|error| diagnostics.report(error));
    (!diagnostics.has_errors()).then_some(module)
}

/// Answers `__has_builtin` and `__has_attribute` for a [`Preprocessor`].
pub fn has(query: Query, name: &str) -> bool {
    match query {
        Query::Builtin => check::Special::named(name).is_some(),
        Query::Attribute => parse::is_attribute(name),
    }
}
