//! Gives structure to a function that has gotos.
//!
//! The function is flattened to a graph. `loops` gives every loop one entry, `nesting` decides where
//! each block goes, and this module builds the result. No code is duplicated, so every work-item
//! reaches the same copy of a barrier.
//!
//! Values that cross from block to block go through variables, and all variables move to the start.
//! Splitting, which runs next, makes values of them again.

mod loops;
mod nesting;

use crate::cfg::{Cfg, Terminator};
use loops::{Kind, Node};
use nesting::Nest;
use spiracl_ir::{Access, Builder, CastOp, Compare, Function, Op, Rewriter, Type, Unroll, Value, Values};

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
        labels: vec![Labels { block: Value::NONE, repeat: Value::NONE, choice: Value::NONE }; nodes.len()],
        tasks: vec![Task::Node(0)],
        nodes: &nodes,
        cfg: &cfg,
    };
    pass.declare_variables();
    while let Some(task) = pass.tasks.pop() {
        match task {
            Task::Node(node) => pass.node(node),
            Task::Edge(from, position) => pass.edge(from, position),
            Task::Else => pass.builder.begin_else(),
            Task::Case(from, position) => pass.case(from, position),
            Task::End => drop(pass.builder.end()),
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
    /// The variable for each old value that crosses blocks.
    homes: Vec<Value>,
    labels: Vec<Labels>,
    tasks: Vec<Task>,
}

/// Booleans are never in memory.
fn stored_type(ty: Type) -> Type {
    if ty.is_bool() { Type::I32.with_lanes(ty.lanes) } else { ty }
}

impl Structuriser<'_> {
    fn declare_variables(&mut self) {
        let old = self.rewriter.old;
        let mut give_home = |builder: &mut Builder, value: Value| {
            if self.homes[value.index()] == Value::NONE
                && !matches!(old[value].op, Op::Var { .. } | Op::Argument(_))
            {
                self.homes[value.index()] =
                    builder.var(LANE_SIZE * u32::from(old[value].ty.lanes), LANE_SIZE);
            }
        };
        for (at, inst) in old.iter() {
            match inst.op {
                Op::Var { .. } => self.rewriter.copy(&mut self.builder, at),
                Op::Param(_) | Op::Result(_) => give_home(&mut self.builder, at),
                _ => {}
            }
        }
        for block in &self.cfg.blocks {
            for inst in &old.insts()[block.insts.start..=block.insts.end] {
                let crosses = |value: &&Value| !value.is_constant() && !block.insts.contains(&value.index());
                old.operands(inst)
                    .iter()
                    .filter(crosses)
                    .for_each(|&value| give_home(&mut self.builder, value));
            }
        }
        for (node, labels) in self.nodes.iter().zip(&mut self.labels) {
            if matches!(node.kind, Kind::Dispatch) {
                labels.choice = self.builder.var(4, LANE_SIZE);
            }
        }
    }

    fn get(&mut self, value: Value) -> Value {
        if value.is_constant() || self.homes[value.index()] == Value::NONE {
            return self.rewriter.value(&mut self.builder, value);
        }
        let ty = self.rewriter.old[value].ty;
        let stored = self.builder.load(stored_type(ty), self.homes[value.index()], ACCESS);
        if ty.is_bool() { self.builder.compare_with(Compare::Ne, stored, 0) } else { stored }
    }

    fn get_all(&mut self, values: &[Value]) -> Values {
        values.iter().map(|&value| self.get(value)).collect()
    }

    fn put(&mut self, index: usize, value: Value) {
        let stored = self.builder.cast(CastOp::ZExt, value, stored_type(self.builder.ty(value)));
        self.builder.store(self.homes[index], stored, ACCESS);
    }

    fn begin_blocks(&mut self, followers: &[usize]) {
        for &follower in followers {
            self.labels[follower].block = self.builder.begin_block();
            self.tasks.extend([Task::Node(follower), Task::End]);
        }
    }

    fn node(&mut self, node: usize) {
        let (Node { kind, successors, is_header, .. }, nest) = (&self.nodes[node], &self.nests[node]);
        if *is_header {
            self.begin_blocks(&nest.after_loop);
            self.labels[node].repeat = self.builder.begin_loop(&[], self.unroll_hint(node)).0;
            self.tasks.push(Task::End);
        }
        self.begin_blocks(&nest.after_node);
        match *kind {
            Kind::Block => self.basic_block(node),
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
        let before =
            self.cfg.blocks.get(header).map(|block| self.rewriter.old.insts()[block.insts.start - 1].op);
        if let Some(Op::Loop(unroll)) = before { unroll } else { Unroll::Unspecified }
    }

    fn basic_block(&mut self, node: usize) {
        let (old, block) = (self.rewriter.old, &self.cfg.blocks[node]);
        for at in block.insts.clone().map(Value::inst) {
            if !matches!(old[at].op, Op::Var { .. } | Op::Param(_) | Op::Result(_)) {
                let operands = self.get_all(old.operands(&old[at]));
                self.rewriter.copy_with(&mut self.builder, at, &operands);
                if self.homes[at.index()] != Value::NONE {
                    let value = self.rewriter.value(&mut self.builder, at);
                    self.put(at.index(), value);
                }
            }
        }
        self.builder.loc = old.insts()[block.insts.end].loc;
        match block.terminator {
            Terminator::Jump(arguments) => {
                let params = self.cfg.blocks[block.successors[0]].insts.clone();
                params.zip(self.get_all(arguments)).for_each(|(param, value)| self.put(param, value));
                self.tasks.push(Task::Edge(node, 0));
            }
            Terminator::Branch(condition) => {
                let condition = self.get(condition);
                self.branch(node, condition);
            }
            Terminator::Switch(selector, _) => {
                let selector = self.get(selector);
                self.switch(node, selector);
            }
            Terminator::Return(value) => {
                let value = value.map(|value| self.get(value));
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
            Some(Terminator::Switch(_, cases)) => self.get_all(cases[position]),
            _ if position + 1 == self.nodes[node].successors.len() => Values::new(),
            _ => Values::from_slice(&[self.builder.u32(position as u32)]),
        };
        self.builder.begin_case(&constants);
    }

    fn edge(&mut self, from: usize, position: usize) {
        let to = self.nodes[from].successors[position];
        if self.nests[to].order <= self.nests[from].order {
            self.builder.repeat(self.labels[to].repeat, &[]);
        } else if self.nests[to].follows_block {
            self.builder.exit(self.labels[to].block, &[]);
        } else {
            self.tasks.push(Task::Node(to));
        }
    }
}
