//! Flattens long `else if` chains, as SPIR-V limits nesting and drivers recurse on it.
//!
//! An `if` whose `else` arm is deep becomes `block { if { then } else-arm }`. When nothing but a jump
//! follows the `if`, its exits make that jump themselves and it needs no block, so the links of a
//! chain end up side by side in the block of the first.

use spiracl_ir::{Builder, Function, Op, Rewriter, Value, Values};

/// An `else` arm with more levels than this is deep.
const DEEP: usize = 24;
/// One link in this many gets a block anyway, as SPIR-V also limits the paths that meet in one place.
const LINKS_IN_A_BLOCK: usize = 4096;

/// An `if` with a deep `else` arm.
struct Link {
    label: Value,
    end: Value,
}

fn find_links(function: &Function) -> Vec<Link> {
    let mut links = Vec::new();
    // For each open construct, the height of its earlier arms and of its current one.
    let mut heights: Vec<[usize; 2]> = Vec::new();
    for (at, inst) in function.iter() {
        match (inst.op, heights.last_mut()) {
            (op, _) if op.opens_construct() => heights.push([0, 0]),
            (Op::Else | Op::Case, Some([earlier, current])) => {
                *earlier = std::mem::take(current).max(*earlier)
            }
            (Op::End(label), Some(&mut [earlier, current])) => {
                if function[label].op == Op::If && current > DEEP {
                    links.push(Link { label, end: at });
                }
                heights.pop();
                if let Some([_, outer]) = heights.last_mut() {
                    *outer = (earlier.max(current) + 1).max(*outer);
                }
            }
            _ => {}
        }
    }
    links.sort_unstable_by_key(|link| link.label);
    links
}

/// What an exit from a link does instead.
#[derive(Clone)]
struct Jump {
    /// With a new label.
    op: Op,
    operands: Vec<Operand>,
}

#[derive(Clone, Copy)]
enum Operand {
    /// That operand of the exit.
    Given(usize),
    Fixed(Value),
}

struct OpenLink {
    label: Value,
    jump: Jump,
    has_block: bool,
}

pub(super) fn flatten(old: &Function) -> Option<Function> {
    let links = find_links(old);
    if links.is_empty() {
        return None;
    }
    let mut builder = Builder::replacing(old);
    let mut rewriter = Rewriter::new(old);
    let mut open_links: Vec<OpenLink> = Vec::new();
    let mut open = Vec::new();
    for (at, inst) in old.iter() {
        open.extend(inst.op.opens_construct().then_some(at));
        let is_in_link = open_links.last().is_some_and(|link| open.last() == Some(&link.label));
        match inst.op {
            Op::If
                if builder.is_reachable() && links.binary_search_by_key(&at, |link| link.label).is_ok() =>
            {
                let link = &links[links.partition_point(|link| link.label < at)];
                let threaded = following_jump(&mut rewriter, &mut builder, link, &open_links)
                    .filter(|_| !(open_links.len() + 1).is_multiple_of(LINKS_IN_A_BLOCK));
                let has_block = threaded.is_none();
                let jump = threaded.unwrap_or_else(|| Jump {
                    op: Op::Exit(builder.begin_block()),
                    operands: (0..old.types_after(link.end).count()).map(Operand::Given).collect(),
                });
                open_links.push(OpenLink { label: at, jump, has_block });
                rewriter.copy(&mut builder, at);
            }
            Op::Else if is_in_link => drop(builder.end()),
            Op::End(_) if is_in_link => {
                let has_block = open_links.pop().is_some_and(|link| link.has_block);
                rewriter.pending = if has_block { builder.end() } else { Values::new() };
            }
            Op::Exit(label) if builder.is_reachable() => match jump_for(&open_links, label) {
                Some(jump) => {
                    let given = rewriter.operands(&mut builder, inst);
                    make_jump(&mut builder, jump, &given);
                }
                None => rewriter.copy(&mut builder, at),
            },
            _ => rewriter.copy(&mut builder, at),
        }
        open.pop_if(|label| inst.op == Op::End(*label));
    }
    Some(builder.finish())
}

fn jump_for(open_links: &[OpenLink], label: Value) -> Option<&Jump> {
    open_links.binary_search_by_key(&label, |link| link.label).ok().map(|index| &open_links[index].jump)
}

/// The jump that comes straight after the results of `link`, if one does.
fn following_jump(
    rewriter: &mut Rewriter,
    builder: &mut Builder,
    link: &Link,
    open: &[OpenLink],
) -> Option<Jump> {
    let old = rewriter.old;
    let first_result = link.end.index() + 1;
    let inst = old.insts()[first_result + old.types_after(link.end).count()..]
        .iter()
        .find(|inst| inst.op != Op::Nop)?;
    let op = match inst.op {
        Op::Exit(label) => Op::Exit(rewriter.value(builder, label)),
        Op::Continue(label) => Op::Continue(rewriter.value(builder, label)),
        Op::Return | Op::Unreachable => inst.op,
        _ => return None,
    };
    let operand = |&value: &Value| match value.index().checked_sub(first_result) {
        Some(index) if !value.is_constant() => Operand::Given(index),
        _ => Operand::Fixed(rewriter.value(builder, value)),
    };
    let operands: Vec<_> = old.operands(inst).iter().map(operand).collect();
    let outer = if let Op::Exit(label) = inst.op { jump_for(open, label) } else { None };
    let through =
        |&operand: &Operand| if let Operand::Given(index) = operand { operands[index] } else { operand };
    Some(match outer {
        Some(outer) => Jump { op: outer.op, operands: outer.operands.iter().map(through).collect() },
        None => Jump { op, operands },
    })
}

fn make_jump(builder: &mut Builder, jump: &Jump, given: &[Value]) {
    let value = |operand: &Operand| match *operand {
        Operand::Given(index) => given[index],
        Operand::Fixed(value) => value,
    };
    let operands: Values = jump.operands.iter().map(value).collect();
    match jump.op {
        Op::Exit(label) => builder.exit(label, &operands),
        Op::Continue(label) => builder.repeat(label, &operands),
        Op::Return => builder.ret(operands.first().copied()),
        _ => builder.unreachable(),
    }
}
