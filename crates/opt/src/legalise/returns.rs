//! Gives a kernel one return, as clang does.
//!
//! Runtimes for CPUs wrap a kernel in a loop over its work-items. Intel's, when it does not optimise,
//! ends that loop at any return but the last.

use spiracl_ir::{Builder, Function, Op, Rewriter};

/// For a function with no result.
pub fn single_return(function: &mut Function) {
    if function.insts().iter().filter(|inst| inst.op == Op::Return).count() < 2 {
        return;
    }
    let mut builder = Builder::replacing(function);
    let mut rewriter = Rewriter::new(function);
    let body = builder.begin_block();
    for (at, inst) in function.iter() {
        match inst.op {
            Op::Return => builder.exit(body, &[]),
            _ => rewriter.copy(&mut builder, at),
        }
    }
    builder.end();
    *function = builder.finish();
}
