//! The order of the passes.
//!
//! Functions are taken a level of the call graph at a time, from the leaves up, so that a callee is
//! finished before anything decides whether to inline it.

use crate::alias::{BoundFacts, Roots};
use crate::calls::{self, Summaries};
use crate::inline::{self, Inliner};
use crate::loops::hoist;
use crate::loops::unroll::Unroller;
use crate::{dead, forward, library_calls, parallel, split, structurise, widen};
use spiracl_ir::{Builder, Function, FunctionId, Module, Rewriter, Type};
use spiracl_source::{Diagnostic, Loc};

/// How many times splitting runs in a row. Each run frees the objects that the last one's pointed to.
const SPLIT_ROUNDS: usize = 4;
/// How many times unrolling runs. Each run may give the next its trip counts.
const UNROLL_ROUNDS: usize = 3;

/// How many times hoisting runs. Each run moves work out of one more loop of a nest.
const HOIST_ROUNDS: usize = 2;

pub struct Settings<'a> {
    pub optimise: bool,
    /// Called with the name of a pass, each time that it has changed the module.
    pub after_pass: &'a dyn Fn(&'static str, &Module),
}

/// Leaves only the functions that kernels reach, each structured, with its plain variables in SSA
/// form and with no call that passes a handle. Optimises them if asked to.
///
/// Functions are renumbered, and globals are not. A second run skips the functions that have not been rebuilt.
pub fn prepare(module: &mut Module, settings: &Settings) -> Result<(), Diagnostic> {
    prepare_with(module, settings, BoundFacts::NONE, false)
}

/// `prepare`, for kernels whose arguments have become `Op::Bound`. It also widens their accesses.
///
/// If `thorough`, a module that stays small is wholly inlined, short loops are unrolled, and
/// loops are hoisted from again. Each shows more accesses to be neighbours, or to be apart.
pub fn prepare_bound(
    module: &mut Module,
    settings: &Settings,
    bound: &BoundFacts,
    thorough: bool,
) -> Result<(), Diagnostic> {
    prepare_with(module, settings, bound, thorough && settings.optimise)?;
    if settings.optimise {
        let entries: Vec<_> = module.kernels.iter().map(|kernel| kernel.function).collect();
        let roots = Roots { arguments: &[], bound };
        let mut stage = Stage { module, settings, bound };
        stage.run("widen", &entries, |module, id| widen::run(&module[id], roots, module.pointer_bits));
    }
    Ok(())
}

/// Moves work out of the loops of prepared functions.
pub fn hoist_invariants(module: &mut Module, settings: &Settings) {
    if settings.optimise {
        let (functions, summaries) = (calls::reached_from_kernels(module), Summaries::new(module));
        Stage { module, settings, bound: BoundFacts::NONE }.hoist(&functions, &summaries);
    }
}

fn prepare_with(
    module: &mut Module,
    settings: &Settings,
    bound: &BoundFacts,
    thorough: bool,
) -> Result<(), Diagnostic> {
    let levels = calls::levels(module)?;
    let mut inliner = Inliner::new(module, &levels, settings.optimise, thorough)?;
    let mut unroller = Unroller::new(thorough);
    let mut summaries = Summaries::new(module);
    for level in &levels {
        let is_due = |id: &FunctionId| module[*id].is_defined() && !module[*id].prepared;
        let due: Vec<_> = level.iter().copied().filter(is_due).collect();
        let mut stage = Stage { module, settings, bound };
        stage.run("structurise", &due, |module, id| structurise::run(&module[id]));
        stage.split(&due);
        let inlined = stage.run_in_order("inline", &due, |module, id| inliner.run(module, id));
        inliner.check_growth()?;
        stage.split(&inlined);
        if settings.optimise {
            stage.optimise(&due, &mut unroller, &summaries);
        }
        if thorough {
            stage.hoist(&due, &summaries);
        }
        stage.finish(&due, &summaries);
        if settings.optimise {
            level.iter().for_each(|&id| summaries.record(id, &module[id]));
        }
    }
    calls::drop_unreached(module);
    Ok(())
}

/// Inlines every call into the kernels, for a target that has no calls. Every function must be structured.
pub fn inline_all(module: &mut Module, settings: &Settings) -> Result<(), Diagnostic> {
    let mut growth = inline::Growth::default();
    for kernel in 0..module.kernels.len() {
        let id = module.kernels[kernel].function;
        if let Some(function) = inline::expand(module, &module[id], settings.optimise, &mut growth, |_| true)
        {
            module[id] = function;
            calls::drop_unreached(module);
            (settings.after_pass)("inline", module);
        }
    }
    growth.check()
}

struct Stage<'a> {
    module: &'a mut Module,
    settings: &'a Settings<'a>,
    bound: &'a BoundFacts,
}

impl Stage<'_> {
    /// What `pass` finds in each of `functions`.
    fn map<T: Send>(
        &self,
        functions: &[FunctionId],
        pass: impl Fn(&Module, FunctionId) -> Option<T> + Sync,
    ) -> Vec<(FunctionId, Option<T>)> {
        let (module, mut results) = (&*self.module, Vec::from_iter(functions.iter().map(|&id| (id, None))));
        parallel::for_each(
            &mut results,
            |&(id, _)| module[id].insts().len(),
            |(id, result)| *result = pass(module, *id),
        );
        results
    }

    /// Runs one pass on `functions`, and gives those that it replaced.
    fn run(
        &mut self,
        name: &'static str,
        functions: &[FunctionId],
        pass: impl Fn(&Module, FunctionId) -> Option<Function> + Sync,
    ) -> Vec<FunctionId> {
        let mut results = self.map(functions, pass).into_iter();
        self.run_in_order(name, functions, |_, _| results.next()?.1)
    }

    /// The same, for a pass that draws on a budget.
    fn run_in_order(
        &mut self,
        name: &'static str,
        functions: &[FunctionId],
        mut pass: impl FnMut(&Module, FunctionId) -> Option<Function>,
    ) -> Vec<FunctionId> {
        let mut changed = Vec::new();
        for &id in functions {
            if let Some(function) = pass(self.module, id) {
                self.module[id] = function;
                changed.push(id);
            }
        }
        if !changed.is_empty() {
            (self.settings.after_pass)(name, self.module);
        }
        changed
    }

    fn split(&mut self, functions: &[FunctionId]) {
        let optimise = self.settings.optimise;
        let pass = |module: &Module, id| split::run(&module[id], module.pointer_bits, optimise);
        let mut changed = self.run("split", functions, pass);
        for _ in 1..if optimise { SPLIT_ROUNDS } else { 1 } {
            changed = self.run("split", &changed, pass);
        }
    }

    fn forward(&mut self, functions: &[FunctionId], summaries: &Summaries) {
        let (mut rebuilt, mut changed) = (Vec::new(), false);
        let bound = self.bound;
        let find =
            |module: &Module, id| forward::find(module, id, summaries, summaries.roots(module, id, bound));
        for (id, edits) in self.map(functions, find) {
            let Some(edits) = edits else { continue };
            if edits.reveals {
                self.module[id] = edits.rebuild(self.module, &self.module[id]);
                rebuilt.push(id);
            } else {
                edits.apply_in_place(&mut self.module[id]);
            }
            changed = true;
        }
        if changed {
            (self.settings.after_pass)("forward", self.module);
        }
        self.split(&rebuilt);
    }

    fn hoist(&mut self, functions: &[FunctionId], summaries: &Summaries) {
        let bound = self.bound;
        let mut changed = functions.to_vec();
        for _ in 0..HOIST_ROUNDS {
            changed = self.run("hoist", &changed, |module, id| {
                hoist::run(&module[id], summaries.roots(module, id, bound), module.pointer_bits)
            });
            self.split(&changed);
        }
    }

    /// Removes dead code, in place, and marks the functions as prepared.
    fn finish(&mut self, functions: &[FunctionId], summaries: &Summaries) {
        let blank = || Function::new(String::new(), Vec::new(), Type::VOID, Loc::NONE);
        let take = |&id: &FunctionId| (std::mem::replace(&mut self.module[id], blank()), false);
        let mut bodies: Vec<_> = functions.iter().map(take).collect();
        parallel::for_each(
            &mut bodies,
            |(body, _)| body.insts().len(),
            |(body, changed)| *changed = dead::run(body, summaries),
        );
        let changed = bodies.iter().any(|&(_, changed)| changed);
        for (&id, (mut body, _)) in functions.iter().zip(bodies) {
            body.prepared = true;
            self.module[id] = body;
        }
        if changed {
            (self.settings.after_pass)("dead", self.module);
        }
    }

    fn optimise(&mut self, functions: &[FunctionId], unroller: &mut Unroller, summaries: &Summaries) {
        self.run("number", functions, |module, id| number(&module[id]));
        self.forward(functions, summaries);
        let mut candidates = functions.to_vec();
        for _ in 0..UNROLL_ROUNDS {
            candidates = self.run_in_order("unroll", &candidates, |module, id| unroller.run(module, id));
            self.split(&candidates);
            self.forward(&candidates, summaries);
        }
        self.run("library-calls", functions, |module, id| library_calls::run(&module[id]));
    }
}

/// Numbers the values of a function that no other pass has had to rebuild.
fn number(function: &Function) -> Option<Function> {
    (!function.numbered).then(|| {
        let mut builder = Builder::replacing_numbered(function, true);
        let mut rewriter = Rewriter::new(function);
        function.iter().for_each(|(at, _)| rewriter.copy(&mut builder, at));
        builder.finish()
    })
}

/// Calls `visit` on each function that has a body, on several threads if there is enough to do.
pub fn for_each_function(module: &mut Module, visit: impl Fn(&mut Function) + Sync) {
    let visit_defined = |function: &mut Function| {
        if function.is_defined() {
            visit(function);
        }
    };
    parallel::for_each(&mut module.functions, |function| function.insts().len(), visit_defined);
}

/// Cleans up after a lowering: removes dead code and, when optimising, repeated work.
pub fn tidy(function: &mut Function, optimise: bool) {
    if !function.is_defined() {
        return;
    }
    if optimise && let Some(numbered) = number(function) {
        *function = numbered;
    }
    dead::run(function, &Summaries::default());
}
