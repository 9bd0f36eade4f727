//! Passes that remove what a target cannot express. They run after memory has been lowered.

mod chains;
mod exits;
mod narrow_integers;
mod returns;
mod runs;
mod switches;
mod wide_vectors;

pub use exits::single_level_exits;
pub use narrow_integers::widen_integers;
pub use returns::single_return;
pub use switches::split_long_switches;
pub use wide_vectors::split_wide_vectors;

use spiracl_ir::{Builder, Function, Type};

/// Whether any value of `function`, or its result, has a type that `test` holds for.
fn has_type(function: &Function, test: impl Fn(Type) -> bool) -> bool {
    function.insts().iter().any(|inst| test(inst.ty))
        || function.constants().iter().any(|constant| test(constant.ty))
        || test(function.result)
}

/// A builder for a function that replaces `old` and has another signature.
fn builder_with(old: &Function, params: Vec<Type>, result: Type) -> Builder {
    let mut declaration = old.declaration();
    (declaration.params, declaration.result) = (params, result);
    let mut builder = Builder::new(declaration);
    builder.reserve_like(old);
    builder
}
