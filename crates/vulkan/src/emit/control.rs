//! Writes constructs as SPIR-V's structured control flow.
//!
//! Assumes that each exit is one that SPIR-V allows. A block is a switch with only a default, and the
//! values that exits and repeats carry become phis.

use super::function::FunctionWriter;
use super::{MAX_NESTING, MAX_PREDECESSORS};
use spiracl_ir::{Op, Type, Unroll, Value};
use spiracl_source::Diagnostic;
use spiracl_spirv::{Id, Words};
use spirv::{LoopControl, Op as Spirv};

pub(super) struct Frame {
    label: Value,
    /// The block that holds the merge instruction.
    header: Id,
    merge: Id,
    exits: Vec<Edge>,
    /// The block where the next arm starts. Those of later arms follow it. For a loop, its continue target.
    next: Id,
    repeats: Vec<Edge>,
    /// Words to fill in later: an `if`'s false target, or the back edge's value in each of a loop's phis.
    holes: Vec<usize>,
}

/// A terminator and the block that it ends.
#[derive(Clone, Copy)]
struct Edge {
    from: Id,
    terminator: Value,
}

impl FunctionWriter<'_, '_> {
    pub fn control(&mut self, at: Value) -> Result<(), Diagnostic> {
        let inst = &self.function[at];
        let operands = self.function.operands(inst);
        if inst.op.opens_construct() && self.frames.len() >= MAX_NESTING {
            let message =
                format!("control flow nests deeper than the {MAX_NESTING} levels that SPIR-V allows");
            return Err(Diagnostic::error(self.loc, message));
        }
        match inst.op {
            Op::If => self.begin_if(at, operands[0]),
            Op::Block | Op::Switch => self.begin_switch(at, operands.first().copied()),
            Op::Loop(unroll) => self.begin_loop(at, operands, unroll),
            Op::Else if self.function[Value::inst(at.index() + 1)].op == Op::Exit(self.innermost().label) => {
                // An empty arm needs no block: the header goes straight to the merge.
                let Frame { header, merge, ref holes, .. } = *self.innermost();
                let hole = holes[0];
                self.emitter.writer.code.0[hole] = merge;
                self.block = header;
            }
            Op::Else | Op::Case => {
                let frame = self.innermost();
                frame.next += 1;
                let label = frame.next - 1;
                self.start_block(label);
            }
            Op::End(_) => self.end()?,
            Op::Exit(label) | Op::Continue(label) => {
                let edge = Edge { from: self.block, terminator: at };
                let index = self.frames.partition_point(|frame| frame.label < label);
                let frame = &mut self.frames[index];
                let (edges, target) = if inst.op == Op::Exit(label) {
                    (&mut frame.exits, frame.merge)
                } else {
                    (&mut frame.repeats, frame.next)
                };
                edges.push(edge);
                if frame.header != edge.from {
                    self.push(Spirv::Branch, &[target]);
                }
            }
            Op::Return => {
                let values = self.ids(operands);
                self.push(if values.is_empty() { Spirv::Return } else { Spirv::ReturnValue }, &values);
            }
            _ => self.push(Spirv::Unreachable, &[]),
        }
        Ok(())
    }

    fn innermost(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a construct is open")
    }

    /// Gives the merge block, and the first of `arms` blocks with consecutive ids.
    fn open(&mut self, label: Value, arms: usize) -> (Id, Id) {
        let merge = self.emitter.writer.id();
        for _ in 0..arms {
            self.emitter.writer.id();
        }
        let (header, next) = (self.block, merge + 1);
        self.frames.push(Frame {
            label,
            header,
            merge,
            exits: Vec::new(),
            next,
            repeats: Vec::new(),
            holes: Vec::new(),
        });
        (merge, next)
    }

    /// Notes a word of the last instruction, counted from its end.
    fn leave_hole(&mut self, from_end: usize) {
        let hole = self.emitter.writer.code.0.len() - from_end;
        self.innermost().holes.push(hole);
    }

    fn begin_if(&mut self, at: Value, condition: Value) {
        let (condition, then) = (self.id(condition), self.emitter.writer.id());
        let (merge, otherwise) = self.open(at, 1);
        self.push(Spirv::SelectionMerge, &[merge, 0]);
        self.push(Spirv::BranchConditional, &[condition, then, otherwise]);
        self.leave_hole(1);
        self.start_block(then);
    }

    fn begin_switch(&mut self, at: Value, selector: Option<Value>) {
        let cases = self.cases.remove(&at).unwrap_or_default();
        let selector_id = match selector {
            Some(selector) => self.id(selector),
            None => self.emitter.writer.u32(0),
        };
        let (merge, first) = self.open(at, cases.len().max(1));
        let mut words = vec![selector_id, first + cases.len().saturating_sub(1) as u32];
        let is_wide = selector.is_some_and(|selector| self.function.ty(selector) == Type::I64);
        for (label, &case) in (first..).zip(&cases) {
            for bits in self
                .function
                .operands(&self.function[case])
                .iter()
                .filter_map(|&value| self.function.bits(value))
            {
                words.extend(
                    [bits as u32].into_iter().chain(is_wide.then_some((bits >> 32) as u32)).chain([label]),
                );
            }
        }
        self.push(Spirv::SelectionMerge, &[merge, 0]);
        self.push(Spirv::Switch, &words);
        if selector.is_none() {
            self.start_block(first);
        }
    }

    fn begin_loop(&mut self, at: Value, first_values: &[Value], unroll: Unroll) {
        let (before, header, body) = (self.block, self.emitter.writer.id(), self.emitter.writer.id());
        self.push(Spirv::Branch, &[header]);
        self.start_block(header);
        let (merge, next) = self.open(at, 1);
        self.pending.clear();
        for &first in first_values {
            let (ty, first) = (self.ty(self.function.ty(first)), self.id(first));
            let phi = self.value(Spirv::Phi, ty, &[first, before, 0, next]);
            self.leave_hole(2);
            self.pending.push(phi);
        }
        let control = match unroll {
            Unroll::Unspecified => LoopControl::NONE,
            Unroll::Never | Unroll::Times(0 | 1) => LoopControl::DONT_UNROLL,
            Unroll::Fully | Unroll::Times(_) => LoopControl::UNROLL,
        };
        self.push(Spirv::LoopMerge, &[merge, next, control.bits()]);
        self.push(Spirv::Branch, &[body]);
        self.start_block(body);
    }

    fn end(&mut self) -> Result<(), Diagnostic> {
        let frame = self.frames.pop().expect("a construct is open");
        self.check_fan(frame.exits.len().max(frame.repeats.len()))?;
        if let Op::Loop(_) = self.function[frame.label].op {
            self.start_block(frame.next);
            for (hole, value) in frame.holes.into_iter().zip(self.join(&frame.repeats)) {
                self.emitter.writer.code.0[hole] = value;
            }
            self.push(Spirv::Branch, &[frame.header]);
        }
        self.start_block(frame.merge);
        self.pending = self.join(&frame.exits);
        Ok(())
    }

    /// The values that `edges` bring to the block just started.
    fn join(&mut self, edges: &[Edge]) -> Words {
        let function = self.function;
        let carried = |edge: &Edge| function.operands(&function[edge.terminator]);
        match edges {
            [] => Words::new(),
            [only] => self.ids(carried(only)),
            [first, ..] => (0..carried(first).len())
                .map(|index| {
                    let ty = self.ty(function.ty(carried(first)[index]));
                    let pairs: Words =
                        edges.iter().flat_map(|edge| [self.id(carried(edge)[index]), edge.from]).collect();
                    self.value(Spirv::Phi, ty, &pairs)
                })
                .collect(),
        }
    }

    fn check_fan(&self, count: usize) -> Result<(), Diagnostic> {
        if count <= MAX_PREDECESSORS {
            return Ok(());
        }
        Err(Diagnostic::error(
            self.loc,
            format!("this statement has more than the {MAX_PREDECESSORS} branches that SPIR-V allows"),
        ))
    }
}
