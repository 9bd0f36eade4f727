//! The call graph: what is reached, in what order, and what a call may do.

use crate::alias::{self, BoundFacts, Roots};
use spiracl_ir::{ConstantKind, Effects, Function, FunctionId, GlobalId, Module, Op, Space};
use spiracl_source::Diagnostic;

pub(crate) fn callees(function: &Function) -> impl Iterator<Item = FunctionId> {
    function.insts().iter().filter_map(|inst| match inst.op {
        Op::Call(callee) => Some(callee),
        _ => None,
    })
}

/// The functions reached from `roots`, callees first.
pub fn reached_functions(module: &Module, roots: impl IntoIterator<Item = FunctionId>) -> Vec<FunctionId> {
    let mut is_seen = vec![false; module.functions.len()];
    let mut order = Vec::new();
    let mut path = Vec::new();
    let mut roots = roots.into_iter();
    loop {
        let next = match path.last_mut() {
            Some((_, callees)) => Iterator::next(callees),
            None => roots.next(),
        };
        match next {
            Some(id) if std::mem::replace(&mut is_seen[id.index()], true) => {}
            Some(id) => path.push((id, callees(&module[id]))),
            None => match path.pop() {
                Some((id, _)) => order.push(id),
                None => return order,
            },
        }
    }
}

pub(crate) fn reached_from_kernels(module: &Module) -> Vec<FunctionId> {
    reached_functions(module, module.roots())
}

/// The functions that kernels reach, grouped so that each calls only those of earlier groups.
pub(crate) fn levels(module: &Module) -> Result<Vec<Vec<FunctionId>>, Diagnostic> {
    let mut level_of = vec![None; module.functions.len()];
    let mut levels = Vec::new();
    for id in reached_from_kernels(module) {
        let mut level = 0;
        for inst in module[id].insts() {
            let Op::Call(callee) = inst.op else { continue };
            let Some(below) = level_of[callee.index()] else {
                let message = format!("recursive call to '{}'", module[callee].name);
                return Err(
                    Diagnostic::error(inst.loc, message).with_help("OpenCL has no recursion: use a loop")
                );
            };
            level = level.max(below + 1);
        }
        level_of[id.index()] = Some(level);
        levels.resize(levels.len().max(level + 1), Vec::new());
        levels[level].push(id);
    }
    Ok(levels)
}

/// The variables that `root` and its callees name, and those that their initialisers point to.
pub fn reached_globals(module: &Module, root: FunctionId) -> Vec<GlobalId> {
    if module.globals.is_empty() {
        return Vec::new();
    }
    let constants =
        reached_functions(module, [root]).into_iter().flat_map(|function| module[function].constants());
    let mut seen = rustc_hash::FxHashSet::default();
    let mut reached: Vec<GlobalId> = constants
        .filter_map(|constant| match constant.kind {
            ConstantKind::Global(id) if seen.insert(id) => Some(id),
            _ => None,
        })
        .collect();
    let mut next = 0;
    while let Some(&global) = reached.get(next) {
        reached
            .extend(module[global].relocations.iter().map(|item| item.target).filter(|&id| seen.insert(id)));
        next += 1;
    }
    reached
}

/// Drops the functions that no kernel reaches, and renumbers the rest.
pub fn drop_unreached(module: &mut Module) {
    let mut kept = reached_from_kernels(module);
    if kept.len() == module.functions.len() {
        return;
    }
    kept.sort_unstable();
    let mut moved = vec![FunctionId(0); module.functions.len()];
    for (new, old) in kept.iter().enumerate() {
        moved[old.index()] = FunctionId(new as u32);
        module.functions.swap(new, old.index());
    }
    module.functions.truncate(kept.len());
    for function in &mut module.functions {
        function.renumber(|op| if let Op::Call(id) = op { Op::Call(moved[id.index()]) } else { op }, |id| id);
    }
    for kernel in &mut module.kernels {
        kernel.function = moved[kernel.function.index()];
    }
}

/// What a call of each function may do. One that has not been recorded may do anything.
#[derive(Default)]
pub(crate) struct Summaries {
    effects: Vec<Effects>,
    kernels: Vec<Option<usize>>,
}

impl Summaries {
    pub fn new(module: &Module) -> Summaries {
        let mut kernels = vec![None; module.functions.len()];
        for (index, kernel) in module.kernels.iter().enumerate() {
            kernels[kernel.function.index()] = Some(index);
        }
        Summaries { effects: vec![Effects::all(); module.functions.len()], kernels }
    }

    pub fn roots<'a>(&self, module: &'a Module, id: FunctionId, bound: &'a BoundFacts) -> Roots<'a> {
        let arguments = self.kernels[id.index()].map_or(&[][..], |kernel| &module.kernels[kernel].arguments);
        Roots { arguments, bound }
    }

    pub fn effects(&self, op: Op) -> Effects {
        match op {
            Op::Call(id) => self.effects.get(id.index()).copied().unwrap_or(Effects::all()),
            _ => op.effects(),
        }
    }

    /// A caller cannot tell that a function reads constants or uses its own variables.
    pub fn record(&mut self, id: FunctionId, function: &Function) {
        if !function.is_defined() {
            return;
        }
        let mut effects = Effects::empty();
        for inst in function.insts() {
            let is_unseen = matches!(inst.op, Op::Load(access) | Op::Store(access) if !access.volatile) && {
                let pointer = function.operands(inst)[0];
                function.ty(pointer).space() == Some(Space::Constant) || alias::is_into_var(function, pointer)
            };
            if !is_unseen {
                effects |= self.effects(inst.op);
            }
            if effects.is_all() {
                break;
            }
        }
        self.effects[id.index()] = effects;
    }
}
