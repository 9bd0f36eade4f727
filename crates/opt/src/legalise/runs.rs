//! Cuts a long run of early exits into groups.
//!
//! Mesa turns `if (a) return; if (b) return; ...` into one nest of `else` arms, and lavapipe silently
//! ignores conditions more than 80 deep. A group is a switch with only a default, which a driver leaves
//! before it looks at the next. The nest is then about twice the square root of the run's length.

use spiracl_ir::{Builder, Function, Op, Rewriter, Value, Values};
use std::ops::Range;

/// A run of more early exits than this is long.
const LONG: usize = 40;

/// An arm being walked.
struct Arm {
    opener: Value,
    /// The outermost construct that a jump within this one's arms leaves. A return leaves them all.
    farthest: Option<Value>,
    /// The instructions of each construct directly in this arm that jumps past its own end.
    leaking: Vec<Range<usize>>,
}

/// In order of their starts. A group may hold others.
fn find_groups(function: &Function) -> Vec<Range<usize>> {
    let mut groups = Vec::new();
    let mut cut = |run: Vec<Range<usize>>| {
        if run.len() > LONG {
            groups.extend(
                run.chunks_exact(run.len().isqrt()).map(|group| group[0].start..group[group.len() - 1].end),
            );
        }
    };
    let arm = |opener| Arm { opener, farthest: Some(opener), leaking: Vec::new() };
    let (mut current, mut outer) = (arm(Value::NONE), Vec::new());
    for (at, inst) in function.iter() {
        match inst.op {
            op if op.opens_construct() => outer.push(std::mem::replace(&mut current, arm(at))),
            Op::Exit(target) | Op::Continue(target) => current.farthest = current.farthest.min(Some(target)),
            Op::Return => current.farthest = None,
            Op::Else | Op::Case => cut(std::mem::take(&mut current.leaking)),
            Op::End(_) => {
                let closed = std::mem::replace(&mut current, outer.pop().expect("a construct is open"));
                cut(closed.leaking);
                if closed.farthest < Some(closed.opener) {
                    let end = at.index() + 1 + function.types_after(at).count();
                    current.leaking.push(closed.opener.index()..end);
                    current.farthest = current.farthest.min(closed.farthest);
                }
            }
            _ => {}
        }
    }
    cut(current.leaking);
    groups.sort_unstable_by_key(|group| group.start);
    groups
}

/// Gives the function with its long runs in groups, if it has any.
pub(super) fn group(old: &Function) -> Option<Function> {
    let groups = find_groups(old);
    if groups.is_empty() {
        return None;
    }
    // A pointer or a handle cannot be a result. It is made again after the group, from operands that can.
    let is_remade = |value: Value| old[value].ty.is_pointer() || old[value].ty.is_handle();
    let mut last_use = vec![0; old.insts().len()];
    for (at, inst) in old.iter().rev() {
        let until = if is_remade(at) { last_use[at.index()] } else { at.index() };
        for operand in old.operands(inst).iter().filter(|operand| !operand.is_constant()) {
            last_use[operand.index()] = until.max(at.index()).max(last_use[operand.index()]);
        }
    }
    let (mut builder, mut rewriter) = (Builder::replacing(old), Rewriter::new(old));
    builder.keeps_constructs = true;
    let (mut waiting, mut open) = (groups.into_iter().peekable(), Vec::new());
    for (at, _) in old.iter() {
        if let Some(group) = waiting.next_if(|group| group.start == at.index()) {
            let selector = builder.u32(0);
            open.push((group, builder.begin_switch(selector)));
            builder.begin_case(&[]);
        }
        rewriter.copy(&mut builder, at);
        if let Some((group, label)) = open.pop_if(|(group, _)| group.end == at.index() + 1) {
            let live = group.filter(|&index| last_use[index] > at.index()).map(Value::inst);
            let (remade, carried): (Values, Values) = live.partition(|&value| is_remade(value));
            let values: Values = carried.iter().map(|&value| rewriter.value(&mut builder, value)).collect();
            builder.exit(label, &values);
            carried.into_iter().zip(builder.end()).for_each(|(value, result)| rewriter.set(value, result));
            remade.into_iter().for_each(|value| rewriter.copy(&mut builder, value));
        }
    }
    Some(builder.finish())
}
