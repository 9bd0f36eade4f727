//! Finds the objects that each pointer may point into.
//!
//! Sets flow along a function's values, and a function is walked again while a loop's parameters
//! grow. A pointer that comes from memory or from an integer is "unknown": any object that escapes.
//! A call selects the callee's instance for the sets of its arguments. Since nothing recurses, a
//! private variable is one object however many instances its function has.

use crate::sets::{Members, Set, Sets};
use crate::{Object, ObjectId, Objects, Storage, Target};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spiracl_ir::{CastOp, ConstantKind, Function, FunctionId, Module, Op, Scalar, Space, Value};

/// A function may always have this many instances, and more while the module is within budget.
const FREE_INSTANCES: u32 = 4;
/// All instances together may have this many times the module's instructions, plus the slack.
const GROWTH: usize = 8;
const SLACK: usize = 200_000;

#[derive(Default)]
pub(crate) struct Analysis {
    pub sets: Sets,
    pub instances: Vec<Instance>,
    /// The instance of each kernel's function.
    pub entries: Vec<usize>,
    pub summaries: Vec<Summary>,
    pub has_generic_pointers: bool,
}

/// What holds for every instance of a function.
#[derive(Default)]
pub(crate) struct Summary {
    /// The instructions that make, use or carry pointers, and the calls.
    pub relevant: Vec<Value>,
    /// Whether any value's type has to change.
    pub needs_rewrite: bool,
    constants: Vec<Set>,
    variables: FxHashMap<Value, ObjectId>,
    /// It or a callee makes unknown pointers, whose meaning depends on the kernel.
    makes_unknown: bool,
    instance_count: u32,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Context {
    pub function: FunctionId,
    pub params: SmallVec<[Set; 6]>,
    /// Set only where it matters, so that kernels share the other instances.
    pub kernel: Option<usize>,
}

/// Where exits or repeats of a construct deliver their n-th value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Join {
    Result(Value, u32),
    Param(Value, u32),
}

pub(crate) struct Instance {
    pub context: Context,
    pub result: Set,
    /// The instance that each call reaches, in order.
    pub callees: Vec<usize>,
    pub joins: FxHashMap<Join, Set>,
    values: Vec<Set>,
    done: bool,
}

impl Analysis {
    pub fn set_of(&self, instance: &Instance, value: Value) -> Set {
        let table = match value.is_constant() {
            true => &self.summaries[instance.context.function.index()].constants,
            false => &instance.values,
        };
        table.get(value.index()).copied().unwrap_or(Set::EMPTY)
    }

    /// The instances that `roots` reach, each once.
    pub fn reached(&self, roots: &[usize]) -> Vec<usize> {
        let mut seen: rustc_hash::FxHashSet<usize> = roots.iter().copied().collect();
        let mut order = roots.to_vec();
        let mut next = 0;
        while let Some(&instance) = order.get(next) {
            order.extend(self.instances[instance].callees.iter().filter(|&&callee| seen.insert(callee)));
            next += 1;
        }
        order
    }
}

pub(crate) fn analyse(module: &Module, objects: &mut Objects, target: &dyn Target) -> Analysis {
    let mut solver = Solver {
        module,
        objects,
        target,
        ids: FxHashMap::default(),
        budget: 0,
        shares: true,
        analysis: Analysis::default(),
    };
    solver.summarise();
    solver.solve_all();
    // Past the budget any call may make unknown pointers, which an instance that kernels share must not.
    if solver.budget == 0 && module.kernels.len() > 1 {
        solver.shares = false;
        solver.solve_all();
    }
    solver.analysis
}

struct Solver<'a> {
    module: &'a Module,
    objects: &'a mut Objects,
    target: &'a dyn Target,
    ids: FxHashMap<Context, usize>,
    budget: usize,
    /// Whether kernels may share instances.
    shares: bool,
    analysis: Analysis,
}

/// A walk through one instance, which can pause to wait for a callee's result.
struct Walk {
    instance: usize,
    position: usize,
    /// The construct whose `Param` or `Result` instructions come next.
    construct: Value,
    loop_grew: bool,
}

impl Solver<'_> {
    fn unknown(&self, space: Space) -> Set {
        // With device addresses, every global object is device memory.
        let device = space == Space::Global && self.target.has_addresses();
        Set::of(if device { ObjectId::DEVICE } else { ObjectId::unknown(space) })
    }

    fn summarise(&mut self) {
        let module = self.module;
        let mut callers = vec![Vec::new(); module.functions.len()];
        for (id, function) in (0..).map(FunctionId).zip(&module.functions) {
            let summary = self.summary(id, function);
            for &at in &summary.relevant {
                if let Op::Call(callee) = function[at].op {
                    callers[callee.index()].push(id.index());
                }
            }
            self.analysis.summaries.push(summary);
        }
        let summaries = &mut self.analysis.summaries;
        let mut pending: Vec<usize> =
            (0..summaries.len()).filter(|&id| summaries[id].makes_unknown).collect();
        while let Some(callee) = pending.pop() {
            for &caller in &callers[callee] {
                if !std::mem::replace(&mut summaries[caller].makes_unknown, true) {
                    pending.push(caller);
                }
            }
        }
    }

    fn summary(&mut self, id: FunctionId, function: &Function) -> Summary {
        let mut summary = Summary::default();
        for constant in function.constants() {
            summary.needs_rewrite |= is_replaced(constant.ty.scalar);
            summary.constants.push(match (constant.ty.space(), &constant.kind) {
                (None, _) | (_, ConstantKind::Undefined) => Set::EMPTY,
                (_, &ConstantKind::Global(global)) => {
                    Set::of(self.objects.resolve(self.target.object_of(global)))
                }
                (_, ConstantKind::Bits(0)) => Set::of(ObjectId::NULL),
                (Some(space), _) => {
                    summary.makes_unknown = true;
                    self.unknown(space)
                }
            });
        }
        for (at, inst) in function.iter() {
            let is_relevant = inst.ty.is_pointer()
                || matches!(inst.op, Op::Call(_) | Op::End(_) | Op::Loop(_))
                || function.operands(inst).iter().any(|&operand| function.ty(operand).is_pointer());
            if is_relevant {
                summary.relevant.push(at);
            }
            summary.needs_rewrite |= is_replaced(inst.ty.scalar);
            let Some(space) = inst.ty.space() else { continue };
            self.analysis.has_generic_pointers |= space == Space::Generic;
            match inst.op {
                Op::Var { size, .. } => {
                    let variable = Object::new(Storage::Private, Space::Private, Some(size), inst.loc);
                    summary.variables.insert(at, self.objects.add(Object { owner: Some(id), ..variable }));
                }
                Op::Load(_) | Op::Cast(CastOp::IntToPtr) | Op::Raw { .. } => {
                    summary.makes_unknown |= self.unknown(space) != Set::of(ObjectId::DEVICE);
                }
                _ => {}
            }
        }
        summary
    }

    fn instance(&mut self, context: Context) -> usize {
        *self.ids.entry(context).or_insert_with_key(|context| {
            self.analysis.summaries[context.function.index()].instance_count += 1;
            self.budget = self.budget.saturating_sub(self.module[context.function].insts().len());
            self.analysis.instances.push(Instance {
                context: context.clone(),
                result: Set::EMPTY,
                callees: Vec::new(),
                joins: FxHashMap::default(),
                values: Vec::new(),
                done: false,
            });
            self.analysis.instances.len() - 1
        })
    }

    /// Past the budget, a new tuple goes to the instance that takes unknown pointers.
    fn callee(&mut self, function: FunctionId, params: SmallVec<[Set; 6]>, kernel: usize) -> usize {
        let context_for = |solver: &Self, params: SmallVec<[Set; 6]>| {
            let specific = !solver.shares
                || solver.analysis.summaries[function.index()].makes_unknown
                || params.iter().any(|&set| solver.analysis.sets.has_unknown(set));
            Context { function, params, kernel: specific.then_some(kernel) }
        };
        let mut context = context_for(self, params);
        let instance_count = self.analysis.summaries[function.index()].instance_count;
        if self.budget == 0 && instance_count >= FREE_INSTANCES && !self.ids.contains_key(&context) {
            let widen = |ty: &spiracl_ir::Type| ty.space().map_or(Set::EMPTY, |space| self.unknown(space));
            context = context_for(self, self.module[function].params.iter().map(widen).collect());
        }
        self.instance(context)
    }

    fn solve_all(&mut self) {
        let size: usize = self.module.functions.iter().map(|function| function.insts().len()).sum();
        self.budget = size * GROWTH + SLACK;
        self.ids.clear();
        self.analysis.instances.clear();
        self.analysis.entries.clear();
        self.analysis.summaries.iter_mut().for_each(|summary| summary.instance_count = 0);
        for (index, kernel) in self.module.kernels.iter().enumerate() {
            let context = Context { function: kernel.function, params: SmallVec::new(), kernel: Some(index) };
            let entry = self.instance(context);
            self.analysis.entries.push(entry);
            self.solve(entry);
        }
    }

    fn solve(&mut self, entry: usize) {
        let kernel = self.analysis.entries.len() - 1;
        let start = |instance| Walk { instance, position: 0, construct: Value::NONE, loop_grew: false };
        let mut walks = vec![start(entry)];
        while let Some(walk) = walks.last_mut() {
            if self.analysis.instances[walk.instance].done {
                walks.pop();
            } else if let Some(needed) = self.advance(walk, kernel) {
                walks.push(start(needed));
            } else if walk.loop_grew {
                *walk = start(walk.instance);
            } else {
                let instance = &mut self.analysis.instances[walk.instance];
                instance.done = true;
                walks.pop();
                walks.extend(instance.callees.iter().copied().map(start));
            }
        }
    }

    /// Walks to the end, or to a call whose result is not known yet, and gives that call's instance.
    fn advance(&mut self, walk: &mut Walk, kernel: usize) -> Option<usize> {
        let id = self.analysis.instances[walk.instance].context.function;
        let function = &self.module[id];
        if walk.position == 0 {
            let instance = &mut self.analysis.instances[walk.instance];
            instance.callees.clear();
            if self.analysis.summaries[id.index()].needs_rewrite {
                instance.values.resize(function.insts().len(), Set::EMPTY);
            }
        }
        while let Some(&at) = self.analysis.summaries[id.index()].relevant.get(walk.position) {
            let inst = &function[at];
            let instance = &self.analysis.instances[walk.instance];
            let operands: SmallVec<[Set; 6]> = function
                .operands(inst)
                .iter()
                .map(|&operand| self.analysis.set_of(instance, operand))
                .collect();
            let joined = |join| instance.joins.get(&join).copied().unwrap_or(Set::EMPTY);
            let set = match inst.op {
                Op::Argument(index) => instance.context.params[index as usize],
                Op::Var { .. } => Set::of(self.analysis.summaries[id.index()].variables[&at]),
                Op::Bound(object) => Set::of(self.objects.resolve(ObjectId(object))),
                Op::PtrAdd { .. } | Op::Alias => operands[0],
                Op::Select => self.analysis.sets.union(operands[1], operands[2]),
                Op::Cast(CastOp::SpaceCast) => self.cast(operands[0], function, at),
                Op::Param(index) => joined(Join::Param(walk.construct, index)),
                Op::Result(index) => joined(Join::Result(walk.construct, index)),
                Op::Call(callee) => {
                    let callee = self.callee(callee, operands, kernel);
                    if inst.ty.is_pointer() && !self.analysis.instances[callee].done {
                        return Some(callee);
                    }
                    self.analysis.instances[walk.instance].callees.push(callee);
                    self.analysis.instances[callee].result
                }
                op if op.is_control() => {
                    self.flow(walk, op, at, &operands);
                    Set::EMPTY
                }
                _ => inst.ty.space().map_or(Set::EMPTY, |space| self.unknown(space)),
            };
            if inst.ty.is_pointer() {
                self.analysis.instances[walk.instance].values[at.index()] = set;
            }
            walk.position += 1;
        }
        None
    }

    fn flow(&mut self, walk: &mut Walk, op: Op, at: Value, operands: &[Set]) {
        let Analysis { sets, instances, .. } = &mut self.analysis;
        let instance = &mut instances[walk.instance];
        match op {
            Op::End(label) => walk.construct = label,
            Op::Loop(_) => walk.construct = at,
            Op::Return => instance.result = sets.union(instance.result, operands[0]),
            _ => {}
        }
        for (index, &set) in (0..).zip(operands).filter(|&(_, &set)| set != Set::EMPTY) {
            let Some(join) = Join::of(op, at, index) else { return };
            let joined = instance.joins.entry(join).or_insert(Set::EMPTY);
            let before = std::mem::replace(joined, sets.union(*joined, set));
            walk.loop_grew |= *joined != before && matches!(op, Op::Continue(_));
        }
    }

    /// A cast from the generic space keeps the objects of the new space, and makes the others null.
    fn cast(&mut self, set: Set, function: &Function, at: Value) -> Set {
        let from = function.ty(function.operands(&function[at])[0]).space();
        let (Some(Space::Generic), Some(to)) = (from, function[at].ty.space()) else { return set };
        let narrow = |object: ObjectId| match object.unknown_space() {
            Some(space) if space == Space::Generic || space == to => {
                self.unknown(to).only().unwrap_or(object)
            }
            None if object != ObjectId::NULL && self.objects[object].is_in(to) => object,
            _ => ObjectId::NULL,
        };
        let members: Members = self.analysis.sets.members(set).map(narrow).collect();
        self.analysis.sets.intern(members)
    }
}

impl Join {
    /// Where the instruction `at` delivers its operand `index`.
    pub fn of(op: Op, at: Value, index: u32) -> Option<Join> {
        match op {
            Op::Exit(label) => Some(Join::Result(label, index)),
            Op::Continue(label) => Some(Join::Param(label, index)),
            Op::Loop(_) => Some(Join::Param(at, index)),
            _ => None,
        }
    }
}

/// Pointers, and the opaque types that carry no meaning here, become integers.
pub(crate) fn is_replaced(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::Ptr(_) | Scalar::Event | Scalar::ReserveId)
}
