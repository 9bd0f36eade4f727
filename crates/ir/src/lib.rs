//! The structured SSA form that spiracl compiles through.
//!
//! A [`Function`] is one flat stream of instructions. Markers in the stream open and close
//! constructs, so every pass is a plain loop and none recurses:
//!
//! ```text
//! Block ............................................ End Result*
//! If(condition) ........ Else ...................... End Result*
//! Switch(selector) (Case(constants) ....)* Case() .. End Result*
//! Loop(first values) Param* ........................ End Result*
//! ```
//!
//! Each arm (`....`) finishes with one terminator: `Exit`, which leaves any enclosing construct and
//! gives it its results; `Continue`, which repeats any enclosing loop; `Return`; or `Unreachable`.
//! Dominance is nesting: a value is visible from its definition to the end of its arm.
//!
//! A [`Value`] is the index of its instruction, or a constant of its function. Values are scalars
//! and vectors. Aggregates live in memory, behind opaque pointers with byte offsets.
//!
//! Functions are made by a [`Builder`], which folds as it goes and drops dead code. A pass reads one
//! function and builds the next, with a [`Rewriter`] to copy what it leaves alone.

mod builder;
mod control;
mod fold;
mod function;
mod kernel;
mod module;
mod numbering;
mod op;
mod retain;
mod rewrite;
mod text;
mod types;
mod verify;

pub use builder::Builder;
pub use function::{Constant, ConstantKind, Function, Inlining, Inst, Linkage, Value, Values};
pub use kernel::{ArgumentKind, Field, Kernel, KernelArgument, SourceType};
pub use module::{
    FunctionId, Global, GlobalId, GlobalKind, Library, Module, PrintfFormat, RawId, RawInstruction,
    Relocation,
};
pub use op::{Access, BinaryOp, CastOp, Compare, Input, MathFlags, Op, UnaryOp, Unroll};
pub use rewrite::Rewriter;
pub use spiracl_builtins::{Effects, Overload};
pub use types::{Scalar, Space, Type};
pub use verify::verify;
