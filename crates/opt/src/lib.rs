//! The passes over spiracl's IR.
//!
//! [`prepare`] turns what the front end or a reader made into structured SSA and optimises it. A back
//! end then lowers memory, calls [`tidy`], and runs the legalising passes that its target needs.
//!
//! Each pass is a loop over the flat stream with explicit stacks. It first scans for work, and
//! leaves alone a function that has none for it.

mod address;
mod alias;
mod calls;
pub mod cfg;
mod dead;
mod forward;
mod inline;
mod legalise;
mod library_calls;
mod link;
mod loops;
mod parallel;
mod pipeline;
mod split;
mod structurise;
mod widen;

pub use alias::BoundFacts;
pub use calls::{drop_unreached, reached_functions, reached_globals};
pub use legalise::{
    single_level_exits, single_return, split_long_switches, split_wide_vectors, widen_integers,
};
pub use library_calls::avoid_costly_calls;
pub use link::{link, merge};
pub use loops::rotate::rotate_loops;
pub use pipeline::{Settings, for_each_function, hoist_invariants, inline_all, prepare, prepare_bound, tidy};
