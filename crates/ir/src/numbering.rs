//! Value numbering for the builder: a hash table of the pure instructions that are visible.
//!
//! Entries are chained in the order of the stream, so closing an arm pops its entries off the end.

use crate::{Function, Op, Type, Value};
use rustc_hash::FxHasher;
use std::hash::{Hash, Hasher};

#[derive(Default)]
pub(crate) struct Numbering {
    /// For each bucket, one more than the index of its last entry.
    heads: Vec<u32>,
    entries: Vec<Entry>,
}

struct Entry {
    value: Value,
    hash: u32,
    /// What the head of the bucket was before.
    previous: u32,
}

impl Numbering {
    /// The hash of an instruction that may stand for its equals. A handle may not: SPIR-V wants a
    /// sampled image made beside its use.
    pub(crate) fn hash(op: Op, ty: Type, operands: &[Value]) -> Option<u32> {
        let detail = match op {
            Op::Binary(op) => op as u32,
            Op::Extract(lane) => lane.into(),
            Op::Bound(number) | Op::Element(number) | Op::PtrAdd { stride: number } => number,
            Op::Unary(_)
            | Op::MulAdd
            | Op::Compare(_)
            | Op::Cast(_)
            | Op::Select
            | Op::Construct
            | Op::Input(_) => 0,
            Op::Builtin(_) | Op::Raw { .. } if op.effects().is_empty() && ty != Type::VOID => 0,
            _ => return None,
        };
        if ty.is_handle() {
            return None;
        }
        let mut hasher = FxHasher::with_seed(detail as usize);
        operands.iter().for_each(|operand| operand.hash(&mut hasher));
        std::mem::discriminant(&op).hash(&mut hasher);
        Some(hasher.finish() as u32)
    }

    pub(crate) fn find(&self, hash: u32, is_equal: impl Fn(Value) -> bool) -> Option<Value> {
        let mut link = *self.heads.get(self.bucket(hash))?;
        while link != 0 {
            let entry = &self.entries[link as usize - 1];
            if entry.hash == hash && is_equal(entry.value) {
                return Some(entry.value);
            }
            link = entry.previous;
        }
        None
    }

    pub(crate) fn insert(&mut self, hash: u32, value: Value, function: &Function) {
        if self.entries.len() >= self.heads.len() {
            let buckets = (self.heads.len() * 4).max(function.insts.capacity().min(1024)).max(16);
            self.heads = vec![0; buckets.next_power_of_two()];
            self.entries.reserve(self.heads.len() - self.entries.len());
            (0..self.entries.len()).for_each(|index| self.link(index));
        }
        self.entries.push(Entry { value, hash, previous: 0 });
        self.link(self.entries.len() - 1);
    }

    /// Forgets the instructions after `label`.
    pub(crate) fn forget_after(&mut self, label: Value) {
        while let Some(entry) = self.entries.pop_if(|entry| entry.value > label) {
            let bucket = self.bucket(entry.hash);
            self.heads[bucket] = entry.previous;
        }
    }

    fn link(&mut self, index: usize) {
        let bucket = self.bucket(self.entries[index].hash);
        self.entries[index].previous = std::mem::replace(&mut self.heads[bucket], index as u32 + 1);
    }

    fn bucket(&self, hash: u32) -> usize {
        hash as usize & self.heads.len().wrapping_sub(1)
    }
}
