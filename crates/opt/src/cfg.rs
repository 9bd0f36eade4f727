//! A function as a graph of basic blocks, for the structuriser and for targets that want one.
//!
//! The blocks are the stretches of the stream between control instructions. They keep the order of
//! the stream, the entry comes first, and those that cannot be reached are left out. The arms of a
//! branch or a switch are blocks that nothing else jumps to.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spiracl_ir::{Function, Op, Value};
use std::ops::Range;

pub struct Cfg<'a> {
    pub blocks: Vec<BasicBlock<'a>>,
}

pub struct BasicBlock<'a> {
    /// Its instructions, none of them a control one. Its `Param`s or `Result`s come first.
    pub insts: Range<usize>,
    pub terminator: Terminator<'a>,
    pub successors: SmallVec<[usize; 2]>,
}

pub enum Terminator<'a> {
    /// To the one successor, with a value for each of its parameters.
    Jump(&'a [Value]),
    /// To the first successor if the condition holds, and otherwise to the second.
    Branch(Value),
    /// The selector, and the constants for each successor. The last has none and is the default.
    Switch(Value, Vec<&'a [Value]>),
    Return(Option<Value>),
    Unreachable,
}

impl<'a> Cfg<'a> {
    /// Takes any defined function, with gotos or without.
    pub fn of(function: &'a Function) -> Cfg<'a> {
        // The block that begins after each opener, and the one after its end.
        let mut targets: FxHashMap<Value, [usize; 2]> = FxHashMap::default();
        let mut labels = FxHashMap::default();
        let mut blocks: Vec<BasicBlock> = Vec::new();
        let mut open = Vec::new();
        let mut start = 0;
        for (at, inst) in function.iter().filter(|(_, inst)| inst.op.is_control()) {
            let (operands, next) = (function.operands(inst), blocks.len() + 1);
            let terminator = match inst.op {
                Op::If => Terminator::Branch(operands[0]),
                Op::Switch => Terminator::Switch(operands[0], Vec::new()),
                Op::Return => Terminator::Return(operands.first().copied()),
                Op::Unreachable | Op::Else | Op::Case | Op::End(_) => Terminator::Unreachable,
                _ => Terminator::Jump(operands),
            };
            let falls_through = matches!(inst.op, Op::Block | Op::If | Op::Loop(_) | Op::Label(..));
            let successors = falls_through.then_some(next).into_iter().collect();
            blocks.push(BasicBlock { insts: start..at.index(), terminator, successors });
            start = at.index() + 1;
            match inst.op {
                Op::Block | Op::If | Op::Switch | Op::Loop(_) => open.push(next - 1),
                Op::Else | Op::Case => {
                    let branch = &mut blocks[open[open.len() - 1]];
                    branch.successors.push(next);
                    if let Terminator::Switch(_, cases) = &mut branch.terminator {
                        cases.push(operands);
                    }
                }
                Op::End(label) => targets.extend(open.pop().map(|before| (label, [before + 1, next]))),
                Op::Label(number, _) => drop(labels.insert(number, next)),
                _ => {}
            }
        }
        for block in &mut blocks {
            block.successors.extend(match function.insts()[block.insts.end].op {
                Op::Continue(label) => Some(targets[&label][0]),
                Op::Exit(label) => Some(targets[&label][1]),
                Op::Goto(number) => Some(labels[&number]),
                _ => None,
            });
        }
        Cfg { blocks: reachable(blocks) }
    }
}

fn reachable(mut blocks: Vec<BasicBlock>) -> Vec<BasicBlock> {
    let mut is_reached = vec![false; blocks.len()];
    let mut work = vec![0];
    while let Some(block) = work.pop() {
        if !std::mem::replace(&mut is_reached[block], true) {
            work.extend_from_slice(&blocks[block].successors);
        }
    }
    let mut moved = Vec::with_capacity(blocks.len());
    let mut count = 0;
    blocks.retain(|_| {
        let is_reached = is_reached[moved.len()];
        moved.push(count);
        count += usize::from(is_reached);
        is_reached
    });
    for successor in blocks.iter_mut().flat_map(|block| &mut block.successors) {
        *successor = moved[*successor];
    }
    blocks
}
