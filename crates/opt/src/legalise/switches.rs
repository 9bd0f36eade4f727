//! Splits switches that have more cases than SPIR-V allows.
//!
//! The later arms move to a switch in the default arm, on the same selector, whose results become the outer one's. An
//! arm that alone has too many constants keeps one of them, and a switch before it maps the others to that.

use spiracl_ir::{Builder, Function, Op, Rewriter, Value};

/// SPIR-V allows twice as many, and the rest is left for the exits of the arms.
const MAX_CASES: usize = 8_000;

/// A switch that is being split.
struct Split {
    label: Value,
    selector: Value,
    /// The new switches, from the outside in.
    parts: Vec<Value>,
    cases: usize,
}

/// Each long switch, with the instructions that begin its arms.
fn find_long(function: &Function) -> Vec<(Value, Vec<Value>)> {
    let (mut long, mut open) = (Vec::new(), Vec::<(Value, Vec<Value>)>::new());
    for (at, inst) in function.iter() {
        match (inst.op, open.last_mut()) {
            (Op::Switch, _) => open.push((at, Vec::new())),
            (Op::Case, Some((_, arms))) => arms.push(at),
            (Op::End(closed), Some((label, arms))) if closed == *label => {
                let cases: usize = arms.iter().map(|&arm| function.operands(&function[arm]).len()).sum();
                long.extend(open.pop().filter(|_| cases > 2 * MAX_CASES));
            }
            _ => {}
        }
    }
    long.sort_unstable();
    long
}

pub fn split_long_switches(function: &mut Function) {
    if function.constants().len() <= 2 * MAX_CASES {
        return;
    }
    let old = &*function;
    let mut long = find_long(old).into_iter().peekable();
    let (mut builder, mut rewriter) = (Builder::replacing(old), Rewriter::new(old));
    let (mut splits, mut open) = (Vec::<Split>::new(), Vec::new());
    for (at, inst) in old.iter() {
        open.extend(inst.op.opens_construct().then_some(at));
        let current = splits.last_mut().filter(|split| open.last() == Some(&split.label));
        match (inst.op, current, long.next_if(|(label, _)| *label == at)) {
            (_, _, Some((_, arms))) if builder.is_reachable() => {
                let mut selector = rewriter.operands(&mut builder, inst)[0];
                for arm in arms.into_iter().filter(|&arm| old.operands(&old[arm]).len() > MAX_CASES) {
                    let constants = rewriter.operands(&mut builder, &old[arm]);
                    selector = merge_constants(&mut builder, selector, &constants);
                }
                rewriter.copy_with(&mut builder, at, &[selector]);
                splits.push(Split { label: at, selector, parts: Vec::from_iter(rewriter.get(at)), cases: 0 });
            }
            (Op::Case, Some(split), _) => {
                let mut constants = rewriter.operands(&mut builder, inst);
                constants.truncate(if constants.len() > MAX_CASES { 1 } else { MAX_CASES });
                split.cases += constants.len();
                if split.cases > MAX_CASES {
                    builder.begin_case(&[]);
                    split.parts.push(builder.begin_switch(split.selector));
                    split.cases = constants.len();
                    rewriter.set(split.label, split.parts[split.parts.len() - 1]);
                }
                builder.begin_case(&constants);
            }
            (Op::End(_), Some(split), _) => {
                for &outer in split.parts.iter().rev().skip(1) {
                    let results = builder.end();
                    builder.exit(outer, &results);
                }
                rewriter.pending = builder.end();
                splits.pop();
            }
            _ => rewriter.copy(&mut builder, at),
        }
        open.pop_if(|label| inst.op == Op::End(*label));
    }
    *function = builder.finish();
}

/// The first of `constants` if `selector` is any of them, and otherwise `selector`.
fn merge_constants(builder: &mut Builder, selector: Value, constants: &[Value]) -> Value {
    constants.chunks(MAX_CASES).fold(selector, |selector, chunk| {
        let label = builder.begin_switch(selector);
        for (case, result) in [(chunk, constants[0]), (&[], selector)] {
            builder.begin_case(case);
            builder.exit(label, &[result]);
        }
        builder.end_with(builder.ty(selector))
    })
}
