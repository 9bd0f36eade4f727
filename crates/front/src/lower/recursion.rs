//! Finds recursion, by a depth-first walk of the calls that were lowered.

use super::Source;
use crate::tree::{FunctionId, Id};
use spiracl_source::{Diagnostic, Loc};

/// A caller, a callee and the place of the call.
pub type Call = (FunctionId, FunctionId, Loc);

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unseen,
    OnPath,
    Done,
}

/// Reports the first call that leads back into the path to it.
pub fn find(source: Source, mut calls: Vec<Call>) -> Option<Diagnostic> {
    calls.sort_by_key(|&(caller, ..)| caller);
    let first_call = |function| calls.partition_point(|&(caller, ..)| caller < function);
    let mut states = vec![State::Unseen; source.tree.functions.len()];
    for &(root, ..) in calls.iter().rev() {
        let mut path =
            Vec::from_iter((states[root.index()] == State::Unseen).then(|| (root, first_call(root))));
        while let Some((function, next)) = path.last_mut() {
            states[function.index()] = State::OnPath;
            let Some(&(_, callee, loc)) = calls.get(*next).filter(|(caller, ..)| caller == function) else {
                states[function.index()] = State::Done;
                path.pop();
                continue;
            };
            *next += 1;
            match states[callee.index()] {
                State::Unseen => path.push((callee, first_call(callee))),
                State::OnPath => {
                    let cycle = path.iter().map(|&(function, _)| function).skip_while(|&on| on != callee);
                    return Some(report(source, cycle.chain([callee]), loc));
                }
                State::Done => {}
            }
        }
    }
    None
}

fn report(source: Source, cycle: impl Iterator<Item = FunctionId>, loc: Loc) -> Diagnostic {
    let mut names: Vec<&str> =
        cycle.map(|function| source.names.resolve(source.tree[function].name)).collect();
    if names.len() > 8 {
        names.splice(4..names.len() - 3, ["..."]);
    }
    Diagnostic::error(loc, format!("OpenCL C does not allow recursion: {}", names.join(" -> ")))
        .with_help("rewrite it as a loop, with an array for a stack if it needs one")
}
