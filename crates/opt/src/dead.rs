//! Removes dead code, in place.
//!
//! Everything is taken to be dead until something with an effect needs it, so a cycle through a
//! loop's parameters dies too. A construct is needed by what it holds, and needs the jumps that name
//! it. A parameter or a result needs only its own operand of each jump. Before that, one that can
//! only ever be one value is replaced by the value.
//!
//! Assumes that a loop with an exit and no effects ends. Leaves no `Nop`, `Alias` or unused constant.

use crate::calls::Summaries;
use spiracl_ir::{Effects, Function, Op, Value};

#[derive(Clone, Copy)]
struct Node {
    /// The construct that holds this, or that this marker belongs to.
    parent: Value,
    /// For an opener, the last jump that names it. For a jump, the one before.
    jump: Value,
    /// For an opener, its `End`. For a value, the one that replaces it.
    other: Value,
    is_live: bool,
}

/// Gives whether anything changed.
pub(crate) fn run(function: &mut Function, summaries: &Summaries) -> bool {
    let unknown = Node { parent: Value::NONE, jump: Value::NONE, other: Value::NONE, is_live: false };
    let mut graph = Graph { nodes: vec![unknown; function.insts().len()], work: Vec::new() };
    graph.link(function, summaries);
    graph.mark(function);
    for (at, inst) in function.iter() {
        if matches!(inst.op, Op::Else | Op::Case | Op::End(_) | Op::Unreachable) {
            let parent = graph.nodes[at.index()].parent;
            graph.nodes[at.index()].is_live = parent == Value::NONE || graph.nodes[parent.index()].is_live;
        }
    }
    if graph.nodes.iter().all(|node| node.is_live) {
        return false;
    }
    function.retain(|at, op, operands| graph.nodes[at.index()].is_live && graph.rewrite(at, op, operands));
    true
}

struct Graph {
    nodes: Vec<Node>,
    work: Vec<Value>,
}

impl Graph {
    fn resolve(&self, mut value: Value) -> Value {
        while !value.is_constant() && self.nodes[value.index()].other != Value::NONE {
            value = self.nodes[value.index()].other;
        }
        value
    }

    fn jumps(&self, label: Value) -> impl Iterator<Item = Value> {
        let next = |from: &Value| Some(self.nodes[from.index()].jump).filter(|&jump| jump != Value::NONE);
        std::iter::successors(next(&label), next)
    }

    fn need(&mut self, value: Value) {
        if !value.is_constant() && !std::mem::replace(&mut self.nodes[value.index()].is_live, true) {
            self.work.push(value);
        }
    }

    fn link(&mut self, function: &Function, summaries: &Summaries) {
        let mut parent = Value::NONE;
        for (at, inst) in function.iter() {
            self.nodes[at.index()].parent = parent;
            match inst.op {
                Op::Block | Op::If | Op::Switch | Op::Loop(_) => parent = at,
                Op::End(label) => {
                    parent = self.nodes[label.index()].parent;
                    self.nodes[label.index()].other = at;
                    if matches!(function[label].op, Op::Loop(_)) {
                        self.close_loop(function, label);
                    }
                }
                Op::Exit(label) | Op::Continue(label) => {
                    self.nodes[at.index()].jump = std::mem::replace(&mut self.nodes[label.index()].jump, at);
                }
                Op::Result(index) => {
                    let label = self.nodes[at.index() - index as usize - 1].parent;
                    self.replace_if_fixed(function, at, label, Op::Exit(label), index as usize, None);
                }
                Op::Alias => self.nodes[at.index()].other = self.resolve(function.operands(inst)[0]),
                Op::Argument(_) | Op::Return => self.need(at),
                op if summaries.effects(op).intersects(Effects::WRITES | Effects::CONVERGENT) => {
                    self.need(at)
                }
                _ => {}
            }
        }
    }

    fn close_loop(&mut self, function: &Function, label: Value) {
        for (index, &first) in function.operands(&function[label]).iter().enumerate() {
            let param = Value::inst(label.index() + 1 + index);
            self.replace_if_fixed(function, param, label, Op::Continue(label), index, Some(first));
        }
        if !self.jumps(label).any(|jump| function[jump].op == Op::Exit(label)) {
            self.need(label);
        }
    }

    /// Replaces `merge` if, undefined values aside, it only takes itself and one value from before `label`.
    fn replace_if_fixed(
        &mut self,
        function: &Function,
        merge: Value,
        label: Value,
        jump: Op,
        index: usize,
        first: Option<Value>,
    ) {
        let jumps = self.jumps(label).map(|at| &function[at]).filter(|inst| inst.op == jump);
        let incoming = first.into_iter().chain(jumps.map(|inst| function.operands(inst)[index]));
        let mut fixed = Value::NONE;
        for value in incoming.map(|value| self.resolve(value)).filter(|&value| value != merge) {
            if fixed == Value::NONE || function.is_undefined(fixed) {
                fixed = value;
            } else if value != fixed && !function.is_undefined(value) {
                return;
            }
        }
        if fixed.is_constant() || fixed < label {
            self.nodes[merge.index()].other = fixed;
        }
    }

    fn mark(&mut self, function: &Function) {
        while let Some(at) = self.work.pop() {
            let inst = &function[at];
            self.need(self.nodes[at.index()].parent);
            match inst.op {
                Op::Exit(_) | Op::Continue(_) => {}
                Op::Param(index) => {
                    let label = self.nodes[at.index()].parent;
                    self.need(self.resolve(function.operands(&function[label])[index as usize]));
                    self.need_incoming(function, label, Op::Continue(label), index as usize);
                }
                Op::Result(index) => {
                    let label = self.nodes[at.index() - index as usize - 1].parent;
                    self.need(label);
                    self.need_incoming(function, label, Op::Exit(label), index as usize);
                }
                op => {
                    if !matches!(op, Op::Loop(_)) {
                        function.operands(inst).iter().for_each(|&operand| self.need(self.resolve(operand)));
                    }
                    let mut jump = self.nodes[at.index()].jump;
                    while jump != Value::NONE {
                        self.need(jump);
                        jump = self.nodes[jump.index()].jump;
                    }
                }
            }
        }
    }

    fn need_incoming(&mut self, function: &Function, label: Value, op: Op, index: usize) {
        let mut jump = self.nodes[label.index()].jump;
        while jump != Value::NONE {
            if function[jump].op == op {
                self.need(self.resolve(function.operands(&function[jump])[index]));
            }
            jump = self.nodes[jump.index()].jump;
        }
    }

    /// Replaces the operands of a live instruction, and drops those of dead parameters and results.
    fn rewrite(&self, at: Value, op: Op, operands: &mut [Value]) -> bool {
        let receivers = match op {
            Op::Loop(_) => Some(at),
            Op::Continue(label) => Some(label),
            Op::Exit(label) => Some(self.nodes[label.index()].other),
            _ => None,
        };
        for (index, operand) in operands.iter_mut().enumerate() {
            let is_needed = receivers.is_none_or(|marker| self.nodes[marker.index() + 1 + index].is_live);
            *operand = if is_needed { self.resolve(*operand) } else { Value::NONE };
        }
        true
    }
}
