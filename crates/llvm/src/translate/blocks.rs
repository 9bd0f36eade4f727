//! Which blocks of the flattened function become LLVM blocks, and their phis.
//!
//! An empty block that only jumps forward is skipped, and a block that is only reached from the one before
//! joins it. Branches name the flattened blocks and phis are blank until the whole body is there.

use rustc_hash::FxHashMap;
use spiracl_ir as ir;
use spiracl_opt::cfg::{Cfg, Terminator};

use super::Values;
use crate::model::{Body, MetadataId, Op, TypeId, Value};

#[derive(Clone, Default)]
struct Block {
    /// Where a jump to it goes: itself, unless it is skipped.
    target: usize,
    predecessors: usize,
    joins_previous: bool,
    /// Its number in LLVM.
    number: u32,
    /// The LLVM block of each jump to it, with the values passed.
    incoming: Vec<(u32, Values)>,
}

pub(super) struct Layout {
    blocks: Vec<Block>,
    /// The index of each phi, with its block and its position there.
    phis: Vec<(usize, usize, u32)>,
    terminators: Vec<usize>,
    /// The `!llvm.loop` node of each loop.
    pub loops: FxHashMap<ir::Value, Option<MetadataId>>,
}

impl Layout {
    pub fn of(cfg: &Cfg, function: &ir::Function) -> Layout {
        let mut blocks = vec![Block::default(); cfg.blocks.len()];
        for (index, block) in cfg.blocks.iter().enumerate().rev() {
            let is_skipped = index > 0
                && matches!(block.terminator, Terminator::Jump([]))
                && block.successors[0] > index
                && function.insts()[block.insts.clone()].iter().all(|inst| inst.op == ir::Op::Nop);
            blocks[index].target = if is_skipped { blocks[block.successors[0]].target } else { index };
        }
        let kept: Vec<_> = (0..blocks.len()).filter(|&index| blocks[index].target == index).collect();
        for &successor in kept.iter().flat_map(|&index| &cfg.blocks[index].successors) {
            let target = blocks[successor].target;
            blocks[target].predecessors += 1;
        }
        for pair in kept.windows(2) {
            let previous = &cfg.blocks[pair[0]];
            blocks[pair[1]].joins_previous = blocks[pair[1]].predecessors == 1
                && matches!(previous.terminator, Terminator::Jump(_))
                && blocks[previous.successors[0]].target == pair[1];
        }
        Layout { blocks, phis: Vec::new(), terminators: Vec::new(), loops: FxHashMap::default() }
    }

    /// Starts a block, unless it is skipped.
    pub fn begin(&mut self, block: usize, body: &Body) -> bool {
        self.blocks[block].number = body.blocks();
        self.blocks[block].target == block
    }

    /// The operand of a branch to `block`.
    pub fn target(&self, block: usize) -> Value {
        Value::Block(self.blocks[block].target as u32)
    }

    /// The phi for a parameter of `block`, unless that joins the block before.
    pub fn parameter(&mut self, block: usize, position: u32, ty: TypeId, body: &mut Body) -> Option<Value> {
        (!self.blocks[block].joins_previous).then(|| {
            self.phis.push((body.insts().len(), block, position));
            body.push(Op::Phi, ty, &Values::from_elem(Value::Block(0), 2 * self.blocks[block].predecessors))
        })
    }

    /// Records a jump from the block being filled, and says whether it needs a branch.
    pub fn jump(&mut self, to: usize, values: &Values, body: &Body) -> bool {
        let to = self.blocks[to].target;
        let to = &mut self.blocks[to];
        if !values.is_empty() && !to.joins_previous {
            to.incoming.push((body.blocks(), values.clone()));
        }
        !to.joins_previous
    }

    /// Notes that the next instruction may name blocks by [`Layout::target`].
    pub fn note_terminator(&mut self, body: &Body) {
        self.terminators.push(body.insts().len());
    }

    pub fn resolve(self, body: &mut Body) {
        for index in self.terminators {
            for operand in body.operands_mut(index) {
                if let Value::Block(block) = operand {
                    *block = self.blocks[*block as usize].number;
                }
            }
        }
        for (index, block, position) in self.phis {
            let pairs = body.operands_mut(index).chunks_exact_mut(2);
            for (pair, (from, values)) in pairs.zip(&self.blocks[block].incoming) {
                pair.copy_from_slice(&[values[position as usize], Value::Block(*from)]);
            }
        }
    }
}
