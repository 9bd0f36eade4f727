//! Moves a loop's test from its top to its bottom, and puts a copy of the test around the loop.
//!
//! A device that runs work-items as the lanes of a vector finishes a turn even when every lane has
//! left. With the test at the top, that is one whole turn more than the program needs.

use super::{FirstTest, find_ends};
use rustc_hash::FxHashMap;
use spiracl_ir::{Builder, Function, Op, Rewriter, UnaryOp, Value};

/// Each rotated loop nests one level deeper, and devices limit the depth.
const MAX_DEPTH: usize = 12;

/// Rotates the loops of at least `min_size` instructions. Gives nothing if the function has no loop.
pub fn rotate_loops(old: &Function, min_size: usize) -> Option<Function> {
    old.insts().iter().find(|inst| matches!(inst.op, Op::Loop(_)))?;
    let ends = find_ends(old);
    let mut b = Builder::replacing(old);
    let mut rewriter = Rewriter::new(old);
    // For each rotated loop, its test and the `if` around it.
    let mut rotated: FxHashMap<Value, (FirstTest, Value)> = FxHashMap::default();
    let (mut depth, mut passed) = (0, None);
    for (at, inst) in old.iter() {
        depth += usize::from(inst.op.opens_construct());
        match inst.op {
            Op::Loop(_)
                if b.is_reachable()
                    && depth <= MAX_DEPTH
                    && ends[at.index()].index() - at.index() >= min_size =>
            {
                // A copy of a jump that repeats an outer loop would lack that loop's own test.
                let is_plain = |test: &FirstTest| !matches!(old[test.leave].op, Op::Continue(_));
                if let Some(test) = FirstTest::of(old, &ends, at).filter(is_plain) {
                    let firsts = rewriter.operands(&mut b, inst);
                    let stays = test.passes(&mut rewriter, &mut b, firsts);
                    let leaves = b.unary(UnaryOp::Not, stays);
                    let guard = b.begin_if(leaves);
                    rewriter.set(at, guard);
                    rewriter.copy(&mut b, test.leave);
                    b.begin_else();
                    rotated.insert(at, (test, guard));
                    passed = Some(test);
                }
            }
            Op::If if passed.is_some_and(|test: FirstTest| test.at == at) => {
                let outcome = b.bool(passed.is_some_and(|test| test.stays_if));
                rewriter.copy_with(&mut b, at, &[outcome]);
                continue;
            }
            Op::Continue(label) if b.is_reachable() => {
                if let Some(&(test, _)) = rotated.get(&label) {
                    let this_turn: Vec<_> = test.header().map(|value| rewriter.get(value)).collect();
                    let nexts = rewriter.operands(&mut b, inst);
                    let stays = test.passes(&mut rewriter, &mut b, nexts.clone());
                    let leaves = b.unary(UnaryOp::Not, stays);
                    b.begin_if(leaves);
                    rewriter.copy(&mut b, test.leave);
                    b.end();
                    rewriter.copy_with(&mut b, at, &nexts);
                    test.header()
                        .zip(this_turn)
                        .for_each(|(old, new)| rewriter.set(old, new.unwrap_or(Value::NONE)));
                    continue;
                }
            }
            Op::End(label) => {
                depth -= 1;
                if let Some((_, guard)) = rotated.remove(&label) {
                    let results = b.end();
                    b.exit(guard, &results);
                }
            }
            _ => {}
        }
        rewriter.copy(&mut b, at);
    }
    Some(b.finish())
}
