//! Replaces a load by a value that is known to be in memory, and drops a store that nothing can see.
//!
//! Walking forwards, the pass keeps a short list of locations with the value in each. A write
//! removes what it may overlap, for good, so no path needs a state of its own. The end of an arm
//! removes what the arm added. A volatile access, an atomic, a barrier, or a loop that writes removes
//! everything but constants. A store is dead if the same bytes are stored again with no branch and no
//! possible read in between. Loads from constant globals become constants.
//!
//! Assumes numbered values, so that equal addresses are the same value. Nothing moves.

use crate::alias::{Location, Roots};
use crate::calls::Summaries;
use smallvec::SmallVec;
use spiracl_ir::{
    Builder, CastOp, ConstantKind, Function, FunctionId, Global, GlobalKind, Inst, Module, Op, Rewriter,
    Space, Type, Value,
};

/// How many locations are remembered.
const CAPACITY: usize = 32;
/// A table with more pointers than this is not searched.
const MAX_RELOCATIONS: usize = 64;

/// The constant global that `pointer` points into, and how far.
pub(crate) fn constant_target<'a>(
    module: &'a Module,
    function: &Function,
    pointer: Value,
) -> Option<(&'a Global, i64)> {
    let (base, offset) = function.base_and_offset(pointer);
    let &ConstantKind::Global(id) = function.constant(base)? else { return None };
    let global = &module[id];
    (global.space == Space::Constant && global.kind == GlobalKind::Defined).then_some((global, offset))
}

/// What a load of `ty` from `pointer` gives, if that points into a constant global.
pub(crate) fn load_constant(
    module: &Module,
    builder: &mut Builder,
    ty: Type,
    pointer: Value,
) -> Option<Value> {
    let (global, offset) = constant_target(module, builder, pointer)?;
    let start = u32::try_from(offset).ok()?;
    let end = start.checked_add(ty.size(module.pointer_bits)).filter(|&end| end <= global.size)?;
    if global.relocations.len() > MAX_RELOCATIONS {
        return None;
    }
    match global.relocations.iter().find(|to| to.offset < end && start < to.offset + module.pointer_bits / 8)
    {
        Some(to) => {
            let space = module[to.target].space;
            (to.offset == start && [Some(space), Some(Space::Generic)].contains(&ty.space())).then(|| {
                let address = builder.global(to.target, space);
                let address = builder.ptr_offset(address, to.addend);
                builder.cast(CastOp::SpaceCast, address, ty)
            })
        }
        None => (ty.is_int() || ty.is_float())
            .then(|| builder.constant_from_bytes(ty, global.bytes.get(start as usize..).unwrap_or_default())),
    }
}

struct Known {
    location: Location,
    value: Value,
    /// The access that added this.
    since: Value,
    /// Whether that is a store that nothing can have seen.
    is_unseen: bool,
}

/// What to do to a function.
#[derive(Default)]
pub(crate) struct Edits {
    /// For each instruction: the value that replaces a load, a dead store itself, or `NONE`.
    replacements: Vec<Value>,
    /// Whether constants or pointers come to light, so that folding and splitting have more to do.
    pub reveals: bool,
}

impl Edits {
    fn replacement(&self, value: Value) -> Option<Value> {
        self.replacements
            .get(value.index())
            .copied()
            .filter(|&new| new != Value::NONE && !value.is_constant())
    }

    fn resolve(&self, value: Value) -> Value {
        self.replacement(value).unwrap_or(value)
    }

    /// For edits that reveal nothing.
    pub fn apply_in_place(&self, function: &mut Function) {
        function.retain(|at, _, operands| {
            operands.iter_mut().for_each(|operand| *operand = self.resolve(*operand));
            self.replacement(at).is_none()
        });
    }

    pub fn rebuild(&self, module: &Module, old: &Function) -> Function {
        Rewriter::rebuild(old, |rewriter, builder, at, inst| match (inst.op, self.replacement(at)) {
            (Op::Store(_), Some(_)) => Some(Value::NONE),
            (_, Some(known)) => {
                let known = rewriter.value(builder, known);
                Some(builder.bitcast(known, inst.ty))
            }
            (Op::Load(access), None) if !access.volatile => {
                let pointer = rewriter.value(builder, old.operands(inst)[0]);
                load_constant(module, builder, inst.ty, pointer)
            }
            _ => None,
        })
    }
}

/// The edits for a function, if there are any.
pub(crate) fn find(module: &Module, id: FunctionId, summaries: &Summaries, roots: Roots) -> Option<Edits> {
    let function = &module[id];
    let mut pass = Forwarder { module, function, roots, known: SmallVec::new(), edits: Edits::default() };
    let mut writing_loops = None;
    let mut open = SmallVec::<[Value; 16]>::new();
    for (at, inst) in function.iter() {
        match inst.op {
            Op::Load(access) if !access.volatile && !inst.ty.is_handle() => pass.load(at, inst),
            Op::Store(access) if !access.volatile => pass.store(at, inst),
            op if op.is_control() => {
                pass.known.iter_mut().for_each(|known| known.is_unseen = false);
                if let (Op::Else | Op::Case | Op::End(_), Some(&label)) = (op, open.last()) {
                    pass.known.truncate(pass.known.partition_point(|known| known.since < label));
                    open.truncate(open.len() - usize::from(op == Op::End(label)));
                } else if op.opens_construct() {
                    open.push(at);
                }
                if matches!(op, Op::Loop(_)) && !pass.known.is_empty() {
                    let writing =
                        writing_loops.get_or_insert_with(|| find_writing_loops(function, summaries));
                    if writing.binary_search(&at).is_ok() {
                        pass.fence();
                    }
                }
            }
            op if !summaries.effects(op).is_empty() => pass.fence(),
            _ => {}
        }
    }
    (pass.edits.reveals || !pass.edits.replacements.is_empty()).then_some(pass.edits)
}

/// The loops that hold anything but plain loads, in order.
fn find_writing_loops(function: &Function, summaries: &Summaries) -> Vec<Value> {
    let mut writing = Vec::new();
    // The open loops that have not written yet.
    let mut quiet = Vec::new();
    for (at, inst) in function.iter() {
        match inst.op {
            Op::Loop(_) => quiet.push(at),
            Op::End(label) => drop(quiet.pop_if(|open| *open == label)),
            Op::Load(access) if !access.volatile => {}
            op if !quiet.is_empty() && !summaries.effects(op).is_empty() => writing.append(&mut quiet),
            _ => {}
        }
    }
    writing
}

struct Forwarder<'a> {
    module: &'a Module,
    function: &'a Function,
    roots: Roots<'a>,
    known: SmallVec<[Known; CAPACITY]>,
    edits: Edits,
}

impl Forwarder<'_> {
    fn fence(&mut self) {
        self.known.retain(|known| known.location.is_constant());
    }

    fn location(&self, pointer: Value, ty: Type) -> Location {
        Location::new(
            self.function,
            self.edits.resolve(pointer),
            ty.size(self.module.pointer_bits),
            self.roots,
        )
    }

    fn remember(&mut self, known: Known) {
        if self.known.len() == CAPACITY {
            self.known.drain(..CAPACITY / 4);
        }
        self.known.push(known);
    }

    fn replace(&mut self, old: Value, new: Value) {
        self.edits.replacements.resize(self.function.insts().len(), Value::NONE);
        self.edits.replacements[old.index()] = new;
    }

    fn load(&mut self, at: Value, inst: &Inst) {
        let pointer = self.function.operands(inst)[0];
        self.edits.reveals |= constant_target(self.module, self.function, pointer).is_some();
        let location = self.location(pointer, inst.ty);
        if let Some(&Known { value, .. }) = self.known.iter().find(|known| known.location.is_same(&location))
        {
            let ty = self.function.ty(value);
            if ty == inst.ty || [ty, inst.ty].iter().all(|ty| ty.is_int() || ty.is_float()) {
                self.edits.reveals |= value.is_constant() || ty != inst.ty || ty.is_pointer();
                return self.replace(at, value);
            }
        }
        for known in &mut self.known {
            known.is_unseen = known.is_unseen && !known.location.may_overlap(&location);
        }
        self.remember(Known { location, value: at, since: at, is_unseen: false });
    }

    fn store(&mut self, at: Value, inst: &Inst) {
        let operands = self.function.operands(inst);
        let value = self.edits.resolve(operands[1]);
        let location = self.location(operands[0], self.function.ty(value));
        match self.known.iter().find(|known| known.location.is_same(&location)) {
            Some(known) if known.value == value => return self.replace(at, at),
            Some(&Known { is_unseen: true, since, .. }) => self.replace(since, since),
            _ => {}
        }
        self.known.retain(|known| !known.location.may_overlap(&location));
        self.remember(Known { location, value, since: at, is_unseen: true });
    }
}
