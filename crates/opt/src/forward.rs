//! Replaces a load by a value that is known to be in memory, and drops a store that nothing can see.
//!
//! Walking forwards, the pass keeps a short list of locations with the value in each. A write
//! removes what it may overlap, for good, so no path needs a state of its own. The end of an arm
//! removes what the arm added. A volatile access, an atomic, a barrier, or a loop that writes removes
//! everything but constants. A store is dead if the same bytes are stored again with no branch and no
//! possible read in between. Loads from constant globals become constants.
//!
//! Assumes numbered values, so that equal addresses are the same value. Nothing moves.

use crate::alias::Location;
use crate::calls::Summaries;
use spiracl_ir::{
    Builder, CastOp, ConstantKind, Function, FunctionId, Global, GlobalKind, Inst, KernelArgument, Module,
    Op, Rewriter, Space, Type, Value,
};

/// How many locations are remembered.
const CAPACITY: usize = 32;
/// A table with more pointers than this is not searched.
const MAX_RELOCATIONS: usize = 64;

/// What the module tells about one function.
pub(crate) struct Surroundings<'a> {
    module: &'a Module,
    arguments: &'a [KernelArgument],
    summaries: &'a Summaries,
}

impl<'a> Surroundings<'a> {
    pub fn of(module: &'a Module, id: FunctionId, summaries: &'a Summaries) -> Self {
        let arguments = summaries.kernel(id).map_or(&[][..], |kernel| &module.kernels[kernel].arguments);
        Surroundings { module, arguments, summaries }
    }
}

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
    /// The old instruction that added this.
    since: Value,
    /// The new store that wrote the value, while nothing can have seen it.
    unseen_store: Option<Value>,
}

pub(crate) fn run(old: &Function, surroundings: &Surroundings) -> Option<Function> {
    if !has_work(old, surroundings) {
        return None;
    }
    let mut pass = Forwarder {
        surroundings,
        writing_loops: writing_loops(old, surroundings.summaries),
        known: Vec::with_capacity(CAPACITY),
    };
    let mut builder = Builder::replacing(old);
    let mut rewriter = Rewriter::new(old);
    let mut open = Vec::new();
    for (at, inst) in old.iter() {
        if inst.op.is_control() {
            pass.control(at, inst.op, &mut open);
        } else if builder.is_reachable() && !surroundings.summaries.effects(inst.op).is_empty() {
            (builder.loc, builder.math) = (inst.loc, inst.math);
            let operands = rewriter.operands(&mut builder, inst);
            let value = pass.access(&mut builder, at, inst, &operands);
            rewriter.set(at, value);
            continue;
        }
        rewriter.copy(&mut builder, at);
    }
    Some(builder.finish())
}

/// Whether a constant is loaded, or one pointer is used twice with few other accesses between.
fn has_work(function: &Function, surroundings: &Surroundings) -> bool {
    let mut recent = [Value::NONE; CAPACITY];
    let mut count = 0;
    function.insts().iter().any(|inst| match inst.op {
        Op::Load(access) | Op::Store(access) if !access.volatile => {
            let pointer = function.operands(inst)[0];
            let is_repeated = recent.contains(&pointer);
            recent[count % CAPACITY] = pointer;
            count += 1;
            is_repeated || constant_target(surroundings.module, function, pointer).is_some()
        }
        _ => false,
    })
}

/// The loops that hold anything but plain loads, in order.
fn writing_loops(function: &Function, summaries: &Summaries) -> Vec<Value> {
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
    surroundings: &'a Surroundings<'a>,
    writing_loops: Vec<Value>,
    known: Vec<Known>,
}

impl Forwarder<'_> {
    fn control(&mut self, at: Value, op: Op, open: &mut Vec<Value>) {
        self.known.iter_mut().for_each(|known| known.unseen_store = None);
        let closed = match op {
            Op::Else | Op::Case => open.last().copied(),
            Op::End(_) => open.pop(),
            _ => None,
        };
        if let Some(label) = closed {
            self.known.truncate(self.known.partition_point(|known| known.since < label));
        }
        if op.opens_construct() {
            open.push(at);
        }
        if matches!(op, Op::Loop(_)) && self.writing_loops.binary_search(&at).is_ok() {
            self.fence();
        }
    }

    fn fence(&mut self) {
        self.known.retain(|known| known.location.is_constant());
    }

    fn location(&self, function: &Function, pointer: Value, size: u32) -> Location {
        let arguments = self.surroundings.arguments;
        Location::new(function, pointer, size, |index| arguments.get(index).is_some_and(|it| it.is_restrict))
    }

    fn remember(&mut self, known: Known) {
        if self.known.len() == CAPACITY {
            self.known.drain(..CAPACITY / 4);
        }
        self.known.push(known);
    }

    /// Builds an instruction that has effects, or gives the value that it would.
    fn access(&mut self, builder: &mut Builder, at: Value, inst: &Inst, operands: &[Value]) -> Value {
        let module = self.surroundings.module;
        match (inst.op, operands) {
            (Op::Load(access), &[pointer]) if !access.volatile && !inst.ty.is_handle() => {
                if let Some(constant) = load_constant(module, builder, inst.ty, pointer) {
                    return constant;
                }
                let location = self.location(builder, pointer, inst.ty.size(module.pointer_bits));
                let is_number = |ty: Type| ty.is_int() || ty.is_float();
                let serves = |ty: Type| ty == inst.ty || is_number(ty) && is_number(inst.ty);
                if let Some(known) = self.known.iter().find(|known| known.location.is_same(&location))
                    && serves(builder.ty(known.value))
                {
                    return builder.bitcast(known.value, inst.ty);
                }
                for known in &mut self.known {
                    known.unseen_store.take_if(|_| known.location.may_overlap(&location));
                }
                let value = builder.load(inst.ty, pointer, access);
                self.remember(Known { location, value, since: at, unseen_store: None });
                value
            }
            (Op::Store(access), &[pointer, value]) if !access.volatile => {
                let location = self.location(builder, pointer, builder.ty(value).size(module.pointer_bits));
                match self.known.iter().find(|known| known.location.is_same(&location)) {
                    Some(known) if known.value == value => return Value::NONE,
                    Some(&Known { unseen_store: Some(store), .. }) => builder.erase(store),
                    _ => {}
                }
                self.known.retain(|known| !known.location.may_overlap(&location));
                let store = builder.emit(inst.op, Type::VOID, operands);
                self.remember(Known { location, value, since: at, unseen_store: Some(store) });
                store
            }
            (op, _) => {
                self.fence();
                builder.emit(op, inst.ty, operands)
            }
        }
    }
}
