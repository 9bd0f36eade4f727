//! Gives structure to a function that has gotos.
//!
//! The function is flattened to a graph. `loops` gives every loop one entry, `nesting` decides where
//! each block goes, and this module builds the result. No code is duplicated, so every work-item
//! reaches the same copy of a barrier.
//!
//! A block's parameters become the results of a construct or the parameters of a loop. A value that is used
//! after its loop or beyond a dispatch goes through a variable, and all variables move to the start.
//! Splitting, which runs next, makes values of them again.

mod loops;
mod nesting;

use crate::cfg::{Cfg, Terminator};
use loops::{Kind, NONE, Node, innermost_loop};
use nesting::Nest;
use spiracl_ir::{Access, Builder, CastOp, Compare, Function, Op, Rewriter, Type, Unroll, Value, Values};
use std::ops::Range;

/// An arm that dominates this many more nodes than the other follows the `if` instead of nesting in it.
const LONG_ARM: usize = 32;
/// Room for a pointer or a lane of any type.
const LANE_SIZE: u32 = 8;
const ACCESS: Access = Access::aligned(LANE_SIZE);

pub(crate) fn run(old: &Function) -> Option<Function> {
    if !old.has_gotos {
        return None;
    }
    let cfg = Cfg::of(old);
    let nodes = loops::find(&cfg);
    let mut pass = Structuriser {
        builder: Builder::replacing(old),
        rewriter: Rewriter::new(old),
        nests: &nesting::place(&nodes),
        homes: vec![Value::NONE; old.insts().len()],
        origins: vec![NONE; old.insts().len()],
        is_dispatched: vec![false; nodes.len()],
        incoming: Values::new(),
        labels: vec![Labels { block: Value::NONE, repeat: Value::NONE, choice: Value::NONE }; nodes.len()],
        tasks: vec![Task::Node(0)],
        nodes: &nodes,
        cfg: &cfg,
    };
    pass.declare_variables();
    while let Some(task) = pass.tasks.pop() {
        match task {
            Task::Node(node) => pass.node(node),
            Task::Edge(from, position) => pass.edge(from, position, Values::new()),
            Task::Else => pass.builder.begin_else(),
            Task::Case(from, position) => pass.case(from, position),
            Task::End => pass.incoming = pass.builder.end(),
        }
    }
    Some(pass.builder.finish())
}

/// An edge is a node and a position among its successors.
enum Task {
    Node(usize),
    Edge(usize, usize),
    Else,
    Case(usize, usize),
    End,
}

#[derive(Clone, Copy)]
struct Labels {
    /// The block that the node follows.
    block: Value,
    /// The loop that it heads.
    repeat: Value,
    /// The variable that it dispatches on.
    choice: Value,
}

struct Structuriser<'a> {
    builder: Builder,
    rewriter: Rewriter<'a>,
    cfg: &'a Cfg<'a>,
    nodes: &'a [Node],
    nests: &'a [Nest],
    /// The variable for each old value that is used out of its scope.
    homes: Vec<Value>,
    /// The node that each old value is made in.
    origins: Vec<usize>,
    /// Whether a dispatch leads to each node, which then finds its parameters in variables.
    is_dispatched: Vec<bool>,
    /// The values for the parameters of the node that comes next.
    incoming: Values,
    labels: Vec<Labels>,
    tasks: Vec<Task>,
}

/// Booleans are never in memory.
fn stored_type(ty: Type) -> Type {
    if ty.is_bool() { Type::I32.with_lanes(ty.lanes) } else { ty }
}

impl Structuriser<'_> {
    /// The instructions that are the parameters of a node.
    fn params(&self, node: usize) -> Range<usize> {
        let Some(block) = self.cfg.blocks.get(node) else { return 0..0 };
        let insts = self.rewriter.old.insts()[block.insts.clone()].iter();
        let count = insts.take_while(|inst| matches!(inst.op, Op::Param(_) | Op::Result(_))).count();
        block.insts.start..block.insts.start + count
    }

    /// Whether `value` will be in scope where `node` goes.
    fn is_visible(&self, value: Value, node: usize) -> bool {
        if value.is_constant() || matches!(self.rewriter.old[value].op, Op::Var { .. } | Op::Argument(_)) {
            return true;
        }
        let origin = self.origins[value.index()];
        origin == node
            || origin != NONE && self.nests[origin].dominates(&self.nests[node]) && {
                let wanted = innermost_loop(self.nodes, origin);
                let mut around = innermost_loop(self.nodes, node);
                while around != wanted && around != NONE {
                    around = self.nodes[around].outer_loop;
                }
                around == wanted
            }
    }

    fn give_home(&mut self, value: Value) {
        if self.homes[value.index()] == Value::NONE {
            let size = LANE_SIZE * u32::from(self.rewriter.old[value].ty.lanes);
            self.homes[value.index()] = self.builder.var(size, LANE_SIZE);
        }
    }

    fn declare_variables(&mut self) {
        let old = self.rewriter.old;
        for (at, _) in old.iter().filter(|(_, inst)| matches!(inst.op, Op::Var { .. })) {
            self.rewriter.copy(&mut self.builder, at);
        }
        for (node, block) in self.cfg.blocks.iter().enumerate() {
            self.origins[block.insts.clone()].fill(node);
        }
        for (node, block) in self.cfg.blocks.iter().enumerate() {
            for inst in &old.insts()[block.insts.start..=block.insts.end] {
                for &value in old.operands(inst) {
                    if !self.is_visible(value, node) {
                        self.give_home(value);
                    }
                }
            }
        }
        for (node, Node { kind, successors, .. }) in self.nodes.iter().enumerate() {
            if matches!(kind, Kind::Dispatch) {
                self.labels[node].choice = self.builder.var(4, LANE_SIZE);
                for &entry in successors {
                    self.is_dispatched[entry] = true;
                    self.params(entry).for_each(|param| self.give_home(Value::inst(param)));
                }
            }
        }
    }

    fn load(&mut self, value: Value) -> Value {
        let ty = self.rewriter.old[value].ty;
        let stored = self.builder.load(stored_type(ty), self.homes[value.index()], ACCESS);
        if ty.is_bool() { self.builder.compare_with(Compare::Ne, stored, 0) } else { stored }
    }

    fn get(&mut self, value: Value, node: usize) -> Value {
        if value.is_constant() || self.homes[value.index()] == Value::NONE || self.is_visible(value, node) {
            return self.rewriter.value(&mut self.builder, value);
        }
        self.load(value)
    }

    fn get_all(&mut self, values: &[Value], node: usize) -> Values {
        values.iter().map(|&value| self.get(value, node)).collect()
    }

    fn put(&mut self, index: usize, value: Value) {
        let stored = self.builder.cast(CastOp::ZExt, value, stored_type(self.builder.ty(value)));
        self.builder.store(self.homes[index], stored, ACCESS);
    }

    /// Copies a value that has just been made to its variable, if it has one.
    fn keep(&mut self, at: Value) {
        if self.homes[at.index()] != Value::NONE {
            let value = self.rewriter.value(&mut self.builder, at);
            self.put(at.index(), value);
        }
    }

    fn begin_blocks(&mut self, followers: &[usize]) {
        for &follower in followers {
            self.labels[follower].block = self.builder.begin_block();
            self.tasks.extend([Task::Node(follower), Task::End]);
        }
    }

    fn node(&mut self, node: usize) {
        let (Node { kind, successors, is_header, .. }, nest) = (&self.nodes[node], &self.nests[node]);
        let mut incoming = std::mem::take(&mut self.incoming);
        if *is_header {
            self.begin_blocks(&nest.after_loop);
            (self.labels[node].repeat, incoming) = self.builder.begin_loop(&incoming, self.unroll_hint(node));
            self.tasks.push(Task::End);
        }
        if matches!(kind, Kind::Block) {
            self.instructions(node, &incoming);
        }
        self.begin_blocks(&nest.after_node);
        match *kind {
            Kind::Block => self.terminator(node),
            Kind::Choose(choice) => {
                let choice = self.builder.u32(choice);
                self.builder.store(self.labels[successors[0]].choice, choice, ACCESS);
                self.tasks.push(Task::Edge(node, 0));
            }
            Kind::Dispatch => {
                let choice = self.builder.load(Type::I32, self.labels[node].choice, ACCESS);
                self.switch(node, choice);
            }
        }
    }

    fn unroll_hint(&self, header: usize) -> Unroll {
        match self.cfg.blocks.get(header).map(|block| self.rewriter.old.insts()[block.insts.start - 1].op) {
            Some(Op::Loop(unroll) | Op::Label(_, unroll)) => unroll,
            _ => Unroll::Unspecified,
        }
    }

    /// `incoming` is empty where nothing reaches the node any more.
    fn instructions(&mut self, node: usize, incoming: &[Value]) {
        let (old, params) = (self.rewriter.old, self.params(node));
        for (position, param) in params.clone().map(Value::inst).enumerate() {
            if self.is_dispatched[node] {
                let value = self.load(param);
                self.rewriter.set(param, value);
            } else if let Some(&value) = incoming.get(position) {
                self.rewriter.set(param, value);
                self.keep(param);
            }
        }
        for at in (params.end..self.cfg.blocks[node].insts.end).map(Value::inst) {
            if !matches!(old[at].op, Op::Var { .. }) {
                let operands = self.get_all(old.operands(&old[at]), node);
                self.rewriter.copy_with(&mut self.builder, at, &operands);
                self.keep(at);
            }
        }
    }

    fn terminator(&mut self, node: usize) {
        let block = &self.cfg.blocks[node];
        self.builder.loc = self.rewriter.old.insts()[block.insts.end].loc;
        match block.terminator {
            Terminator::Jump(arguments) => {
                let (target, mut values) = (block.successors[0], self.get_all(arguments, node));
                if self.is_dispatched[target] {
                    self.params(target)
                        .zip(values.drain(..))
                        .for_each(|(param, value)| self.put(param, value));
                }
                self.edge(node, 0, values);
            }
            Terminator::Branch(condition) => {
                let condition = self.get(condition, node);
                self.branch(node, condition);
            }
            Terminator::Switch(selector, _) => {
                let selector = self.get(selector, node);
                self.switch(node, selector);
            }
            Terminator::Return(value) => {
                let value = value.map(|value| self.get(value, node));
                self.builder.ret(value);
            }
            Terminator::Unreachable => self.builder.unreachable(),
        }
    }

    fn branch(&mut self, node: usize, condition: Value) {
        let weight = |position: usize| {
            let nest = &self.nests[self.nodes[node].successors[position]];
            if nest.follows_block { 0 } else { nest.weight }
        };
        let (then, otherwise) = (Task::Edge(node, 0), Task::Edge(node, 1));
        self.builder.begin_if(condition);
        self.tasks.extend(if weight(0) > weight(1) + LONG_ARM {
            [then, Task::End, otherwise, Task::Else]
        } else if weight(1) > weight(0) + LONG_ARM {
            [otherwise, Task::End, Task::Else, then]
        } else {
            [Task::End, otherwise, Task::Else, then]
        });
    }

    fn switch(&mut self, node: usize, selector: Value) {
        self.builder.begin_switch(selector);
        self.tasks.push(Task::End);
        let positions = (0..self.nodes[node].successors.len()).rev();
        self.tasks
            .extend(positions.flat_map(|position| [Task::Edge(node, position), Task::Case(node, position)]));
    }

    fn case(&mut self, node: usize, position: usize) {
        let constants = match self.cfg.blocks.get(node).map(|block| &block.terminator) {
            Some(Terminator::Switch(_, cases)) => self.get_all(cases[position], node),
            _ if position + 1 == self.nodes[node].successors.len() => Values::new(),
            _ => Values::from_slice(&[self.builder.u32(position as u32)]),
        };
        self.builder.begin_case(&constants);
    }

    fn edge(&mut self, from: usize, position: usize, values: Values) {
        let to = self.nodes[from].successors[position];
        if self.nests[to].order <= self.nests[from].order {
            self.builder.repeat(self.labels[to].repeat, &values);
        } else if self.nests[to].follows_block {
            self.builder.exit(self.labels[to].block, &values);
        } else {
            self.incoming = values;
            self.tasks.push(Task::Node(to));
        }
    }
}
