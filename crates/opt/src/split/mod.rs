//! Turns private memory into SSA values.
//!
//! `layout` picks the variables whose every access is at a known offset, and cuts each into slots
//! that are always written whole. `merges` finds the slots that each construct writes. One rebuild
//! then follows what is in each slot: a construct gains a result, and a loop a parameter, for each
//! slot that it writes and that is read later. `slices` reads any type from any bytes.
//!
//! Without optimisation only variables that are loaded and stored whole, at one type, are taken.
//! Assumes no gotos. The variables that it leaves are untouched.

mod layout;
mod merges;
mod slices;

pub(crate) use layout::MAX_SIZE;

use layout::{Layout, Place};
use merges::Merges;
use slices::{Contents, Slice};
use smallvec::SmallVec;
use spiracl_ir::{Access, Builder, Function, Inst, Op, Rewriter, Value, Values};

pub(crate) fn run(old: &Function, pointer_bits: u32, optimise: bool) -> Option<Function> {
    let mut layout = Layout::of(old, pointer_bits, |ty| optimise || ty.is_some())?;
    let merges = match Merges::of(old, &layout) {
        Some(merges) => merges,
        None => {
            // Memory is slower than the merges would be, but takes linear space. Handles cannot stay there.
            layout = Layout::of(old, pointer_bits, |ty| ty.is_some_and(|ty| ty.is_handle()))?;
            Merges::of(old, &layout)?
        }
    };
    let mut pass = Splitter {
        builder: Builder::replacing_numbered(old, optimise),
        rewriter: Rewriter::new(old),
        contents: Contents::new(&layout),
        layout: &layout,
        merges: &merges,
        open: Vec::new(),
        saved: Vec::new(),
    };
    for (at, inst) in old.iter() {
        if inst.op.is_control() {
            pass.control(at, inst);
        } else if !pass.builder.is_reachable() || !pass.memory(at, inst) {
            pass.rewriter.copy(&mut pass.builder, at);
        }
    }
    Some(pass.builder.finish())
}

struct Splitter<'a> {
    builder: Builder,
    rewriter: Rewriter<'a>,
    layout: &'a Layout,
    merges: &'a Merges,
    contents: Contents<'a>,
    /// Each open `if` and `switch`, and where its part of `saved` begins.
    open: Vec<(Value, usize)>,
    /// What was in the slots that they write, when they were opened.
    saved: Vec<Slice>,
}

impl Splitter<'_> {
    /// Handles an instruction that concerns a split variable, and gives whether it does.
    fn memory(&mut self, at: Value, inst: &Inst) -> bool {
        let (layout, operands) = (self.layout, self.rewriter.old.operands(inst));
        (self.builder.loc, self.builder.math) = (inst.loc, inst.math);
        match inst.op {
            Op::Var { .. } => {
                let Some(place) = layout.place(at) else { return false };
                let only = layout.only_value(place).map(|only| self.rewriter.value(&mut self.builder, only));
                self.contents.slices[layout.all_slots(place)]
                    .fill(only.map_or(Slice::UNDEFINED, Slice::whole));
            }
            Op::PtrAdd { .. } | Op::Alias => return layout.place(at).is_some(),
            Op::Load(_) => {
                let Some(place) = layout.place(operands[0]) else { return false };
                let value = self.contents.read(&mut self.builder, place, inst.ty);
                self.rewriter.set(at, value);
            }
            Op::Store(_) => {
                let Some(place) = layout.place(operands[0]) else { return false };
                let value = self.rewriter.value(&mut self.builder, operands[1]);
                self.contents.write(&self.builder, place, value);
            }
            Op::Zero { size, .. } => {
                let Some(place) = layout.place(operands[0]) else { return false };
                for slot in layout.slots_in(place, size) {
                    self.contents.slices[slot] = Slice::whole(self.builder.zero(layout.slots[slot].ty));
                }
            }
            Op::Copy { size, access } => return self.copy(operands[0], operands[1], size, access),
            _ => return false,
        }
        true
    }

    fn copy(&mut self, to: Value, from: Value, size: u32, access: Access) -> bool {
        let Splitter { builder, rewriter, layout, contents, .. } = self;
        let distance = |place: Place, slot: usize| layout.slots[slot].offset - place.offset;
        match (layout.place(to), layout.place(from)) {
            (None, None) => return false,
            (Some(to), Some(from)) => {
                let slots = layout.slots_in(to, size);
                let copied = slots.clone().map(|slot| {
                    contents.slice(builder, from.after(distance(to, slot)), layout.slots[slot].ty)
                });
                let copied: SmallVec<[Slice; 16]> = copied.collect();
                contents.slices[slots].copy_from_slice(&copied);
            }
            (Some(to), None) => {
                let from = rewriter.value(builder, from);
                for slot in layout.slots_in(to, size) {
                    let (ty, offset) = (layout.slots[slot].ty, distance(to, slot));
                    let address = builder.ptr_offset(from, offset.into());
                    contents.slices[slot] = Slice::whole(builder.load(ty, address, access.at_offset(offset)));
                }
            }
            (None, Some(from)) => {
                let to = rewriter.value(builder, to);
                for slot in layout.slots_in(from, size) {
                    let (value, offset) = (contents.value(builder, slot), distance(from, slot));
                    if !builder.is_undefined(value) {
                        let address = builder.ptr_offset(to, offset.into());
                        builder.store(address, value, access.at_offset(offset));
                    }
                }
            }
        }
        true
    }

    fn control(&mut self, at: Value, inst: &Inst) {
        let merges = self.merges;
        let mut operands = self.rewriter.operands(&mut self.builder, inst);
        match inst.op {
            Op::If | Op::Switch => {
                self.open.push((at, self.saved.len()));
                self.saved.extend(merges.written(at).map(|slot| self.contents.slices[slot]));
            }
            Op::Else | Op::Case => {
                let (label, start) = self.open[self.open.len() - 1];
                for (slot, &slice) in merges.written(label).zip(&self.saved[start..]) {
                    self.contents.slices[slot] = slice;
                }
            }
            Op::Loop(_) => self.pass_on(&mut operands, merges.params(at)),
            Op::Continue(label) => self.pass_on(&mut operands, merges.params(label)),
            Op::Exit(label) => self.pass_on(&mut operands, merges.results(label)),
            _ => {}
        }
        self.rewriter.copy_with(&mut self.builder, at, &operands);
        match inst.op {
            Op::Loop(_) => self.receive(at, merges.params(at)),
            Op::End(label) => {
                if let Some((_, start)) = self.open.pop_if(|(open, _)| *open == label) {
                    self.saved.truncate(start);
                }
                self.receive(label, merges.results(label));
            }
            _ => {}
        }
    }

    fn pass_on(&mut self, operands: &mut Values, slots: impl Iterator<Item = usize>) {
        if self.builder.is_reachable() {
            operands.extend(slots.map(|slot| self.contents.value(&mut self.builder, slot)));
        }
    }

    /// Fills `slots` from the last of the new parameters or results. What else `label` writes is dead.
    fn receive(&mut self, label: Value, slots: impl DoubleEndedIterator<Item = usize>) {
        self.merges.written(label).for_each(|slot| self.contents.slices[slot] = Slice::UNDEFINED);
        if self.builder.is_reachable() {
            for (slot, &value) in slots.rev().zip(self.rewriter.pending.iter().rev()) {
                self.contents.slices[slot] = Slice::whole(value);
            }
        }
    }
}
