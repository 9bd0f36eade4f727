//! Finds the slots that each construct writes, and how long each slot is still read.
//!
//! A write adds its slot to the open constructs that were opened since the slot's last write, so the
//! work is that of the output. A slot is live up to its last read, or to the end of the outermost
//! loop around that read that does not declare it.

use super::layout::{Layout, Place};
use spiracl_ir::{Function, Op, Value};

/// The most operands that may be added to the jumps of one function, beyond `PER_INSTRUCTION` for each.
const MAX_OPERANDS: usize = 2_000_000;
const PER_INSTRUCTION: usize = 32;

#[derive(Clone, Copy, Default)]
struct Construct {
    end: u32,
    jumps: u32,
    /// Its slots, in `Merges::written`.
    first: u32,
    count: u32,
}

#[derive(Clone, Copy)]
struct History {
    last_write: Value,
    last_read: u32,
    /// The construct number of the loop that keeps the last read coming.
    read_loop: Option<u32>,
}

pub(super) struct Merges {
    /// For each opener, its position in `constructs`.
    numbers: Vec<u32>,
    constructs: Vec<Construct>,
    written: Vec<u32>,
    live_until: Vec<u32>,
}

impl Merges {
    /// Gives `None` if the merges would be too many.
    pub fn of(function: &Function, layout: &Layout) -> Option<Merges> {
        let limit = MAX_OPERANDS + PER_INSTRUCTION * function.insts().len();
        let mut numbers = vec![0; function.insts().len()];
        let mut constructs: Vec<Construct> = Vec::new();
        let fresh = layout.slots.iter().map(|slot| History {
            last_write: slot.declared,
            last_read: 0,
            read_loop: None,
        });
        let mut histories: Vec<_> = fresh.collect();
        let (mut open, mut loops, mut pairs) = (Vec::new(), Vec::new(), Vec::new());
        for (at, inst) in function.iter() {
            let operands = function.operands(inst);
            let size_of = |value| function.ty(value).size(layout.pointer_bits);
            let (written, read, size) = match inst.op {
                Op::Load(_) => (None, layout.place(operands[0]), size_of(at)),
                Op::Store(_) => (layout.place(operands[0]), None, size_of(operands[1])),
                Op::Copy { size, .. } => (layout.place(operands[0]), layout.place(operands[1]), size),
                Op::Zero { size, .. } => (layout.place(operands[0]), None, size),
                Op::Block | Op::If | Op::Switch | Op::Loop(_) => {
                    numbers[at.index()] = constructs.len() as u32;
                    constructs.push(Construct::default());
                    open.push(at);
                    loops.extend(matches!(inst.op, Op::Loop(_)).then_some(at));
                    continue;
                }
                Op::End(label) => {
                    constructs[numbers[label.index()] as usize].end = at.index() as u32;
                    open.pop();
                    loops.pop_if(|open| *open == label);
                    continue;
                }
                Op::Exit(label) | Op::Continue(label) => {
                    constructs[numbers[label.index()] as usize].jumps += 1;
                    continue;
                }
                _ => continue,
            };
            let slots = |place: Option<Place>| place.map_or(0..0, |place| layout.slots_in(place, size));
            for slot in slots(read) {
                let outermost = loops.get(loops.partition_point(|&open| open < layout.slots[slot].declared));
                histories[slot].last_read = at.index() as u32;
                histories[slot].read_loop = outermost.map(|label| numbers[label.index()]);
            }
            for slot in slots(written.filter(|&place| layout.only_value(place).is_none())) {
                let last_write = std::mem::replace(&mut histories[slot].last_write, at);
                for label in open.iter().rev().take_while(|&&label| label > last_write) {
                    constructs[numbers[label.index()] as usize].count += 1;
                    pairs.push((numbers[label.index()], slot as u32));
                }
            }
            if pairs.len() > limit {
                return None;
            }
        }
        if constructs.iter().map(|it| it.count as usize * it.jumps as usize).sum::<usize>() > limit {
            return None;
        }
        let written = group(&mut constructs, &pairs);
        let until =
            |history: &History| history.read_loop.map_or(history.last_read, |at| constructs[at as usize].end);
        let live_until = histories.iter().map(until).collect();
        Some(Merges { numbers, constructs, written, live_until })
    }

    fn construct(&self, label: Value) -> Construct {
        self.constructs[self.numbers[label.index()] as usize]
    }

    /// The slots from outside the construct that it writes.
    pub fn written(&self, label: Value) -> impl DoubleEndedIterator<Item = usize> {
        let Construct { first, count, .. } = self.construct(label);
        self.written[first as usize..][..count as usize].iter().map(|&slot| slot as usize)
    }

    pub fn params(&self, label: Value) -> impl DoubleEndedIterator<Item = usize> {
        self.written(label).filter(move |&slot| self.live_until[slot] > label.index() as u32)
    }

    pub fn results(&self, label: Value) -> impl DoubleEndedIterator<Item = usize> {
        let end = self.construct(label).end;
        self.written(label).filter(move |&slot| self.live_until[slot] > end)
    }
}

/// Sorts the slots of `pairs` by construct, and tells each construct where its own begin.
fn group(constructs: &mut [Construct], pairs: &[(u32, u32)]) -> Vec<u32> {
    let mut end = 0;
    for construct in constructs.iter_mut() {
        end += construct.count;
        construct.first = end;
    }
    let mut slots = vec![0; pairs.len()];
    for &(number, slot) in pairs.iter().rev() {
        let first = &mut constructs[number as usize].first;
        *first -= 1;
        slots[*first as usize] = slot;
    }
    slots
}
