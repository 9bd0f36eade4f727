//! Constant expressions: arithmetic on one lane, and the evaluation of whole trees.

mod evaluate;
pub mod scalar;

pub use evaluate::{Evaluator, NotConstant};
