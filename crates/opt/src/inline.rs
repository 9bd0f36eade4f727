//! Replaces calls by the bodies of their callees.
//!
//! An inlined body is a block whose returns are exits. Calls inside it are considered too, now that
//! their arguments are known.
//!
//! A call that passes or returns a handle, or has too many arguments for SPIR-V, is always inlined.
//! Other functions are kept, since the
//! driver inlines them anyway, unless the callee is tiny, asks for it, is called once, or is given a
//! variable that could then be split. Those draw on a budget that grows with the module.

use crate::alias;
use spiracl_ir::{Builder, Function, FunctionId, Inlining, Inst, Module, Op, Rewriter, Type, Value};
use spiracl_source::{Diagnostic, Loc};

/// A callee of this many instructions costs about as much as calling it.
const TINY: usize = 24;
/// The same for one with more than `MANY_CALLS`, whose copies would slow every later pass.
const TINY_IF_COMMON: usize = 16;
const MANY_CALLS: u32 = 64;
/// The largest callee that is inlined for being given a variable.
const FREES_VARIABLE: usize = 300;
/// The largest callee that is inlined for being called once, and the same if it is given a variable.
const CALLED_ONCE: [usize; 2] = [1_000, 20_000];
/// The budget is this many instructions, and twice those of the module.
const BASE_BUDGET: usize = 8_000;
/// Thorough inlining takes every call if the kernels then have no more instructions than this.
const WHOLE: usize = 20_000;
/// The most instructions that inlining may add to a module, whatever needs it.
const MAX_GROWTH: usize = 4_000_000;
/// SPIR-V's limit. A vector counts once for each four lanes, as it does once it is split.
const MAX_PARAMETERS: usize = 255;

/// Counts the instructions that inlining has added.
#[derive(Default)]
pub(crate) struct Growth {
    added: usize,
    /// The call that went past the limit.
    excess: Option<Loc>,
}

impl Growth {
    /// Gives whether the limit still holds.
    fn add(&mut self, size: usize, call: Loc) -> bool {
        self.added += size;
        self.excess = (self.added > MAX_GROWTH).then_some(call);
        self.excess.is_none()
    }

    pub fn check(&self) -> Result<(), Diagnostic> {
        let Some(loc) = self.excess else { return Ok(()) };
        let message = format!("the calls that must be inlined would add over {MAX_GROWTH} instructions");
        Err(Diagnostic::error(loc, message).with_help("call this function from fewer places, or in a loop"))
    }
}

/// A call, for deciding on.
pub(crate) struct Site<'a> {
    /// The function that holds `arguments`.
    pub caller: &'a Function,
    pub callee: FunctionId,
    pub arguments: &'a [Value],
    /// Whether the call came with another inlined body.
    pub is_nested: bool,
    /// How many instructions inlining has added to the module.
    pub added: usize,
}

struct Frame<'a> {
    rewriter: Rewriter<'a>,
    next: usize,
    /// The block that a return leaves, in all but the outermost frame.
    block: Option<Value>,
}

/// Inlines the calls of `old` that `wanted` picks, if there are any.
pub(crate) fn expand(
    module: &Module,
    old: &Function,
    optimise: bool,
    growth: &mut Growth,
    wanted: impl Fn(&Site) -> bool,
) -> Option<Function> {
    let picks = |site: &Site| module[site.callee].is_defined() && wanted(site);
    let picked_size = |inst: &Inst| {
        let Op::Call(callee) = inst.op else { return None };
        let site = Site {
            caller: old,
            callee,
            arguments: old.operands(inst),
            is_nested: false,
            added: growth.added,
        };
        picks(&site).then(|| module[callee].insts().len())
    };
    let size = old
        .insts()
        .iter()
        .filter_map(picked_size)
        .reduce(|a, b| a + b)
        .filter(|_| growth.excess.is_none())?;
    let mut builder = Builder::replacing_numbered(old, optimise);
    builder.reserve(old.insts().len() + size.min(BASE_BUDGET));
    let mut frames = vec![Frame { rewriter: Rewriter::new(old), next: 0, block: None }];
    while let Some(Frame { rewriter, next, block }) = frames.last_mut() {
        let at = Value::inst(*next);
        let Some(inst) = rewriter.old.insts().get(*next) else {
            frames.pop();
            if let Some(caller) = frames.last_mut() {
                let result = builder.end().first().copied().unwrap_or(Value::NONE);
                caller.rewriter.set(Value::inst(caller.next - 1), result);
            }
            continue;
        };
        *next += 1;
        match (inst.op, *block) {
            (Op::Return, Some(block)) => {
                let results = rewriter.operands(&mut builder, inst);
                builder.exit(block, &results);
            }
            (Op::Call(callee), _) if builder.is_reachable() => {
                let arguments = rewriter.operands(&mut builder, inst);
                let (is_nested, added) = (block.is_some(), growth.added);
                if !picks(&Site { caller: &builder, callee, arguments: &arguments, is_nested, added }) {
                    rewriter.copy_with(&mut builder, at, &arguments);
                    continue;
                }
                if !growth.add(module[callee].insts().len(), inst.loc) {
                    return None;
                }
                let mut rewriter = Rewriter::new(&module[callee]);
                arguments
                    .iter()
                    .enumerate()
                    .for_each(|(index, &value)| rewriter.set(Value::inst(index), value));
                builder.loc = inst.loc;
                frames.push(Frame { rewriter, next: arguments.len(), block: Some(builder.begin_block()) });
            }
            _ => rewriter.copy(&mut builder, at),
        }
    }
    Some(builder.finish())
}

fn must_inline(function: &Function) -> bool {
    let parameters: usize = function.params.iter().map(|ty| usize::from(ty.lanes.div_ceil(4))).sum();
    parameters > MAX_PARAMETERS
        || function.params.iter().copied().chain([function.result]).any(Type::is_handle)
}

pub(crate) struct Inliner {
    optimise: bool,
    takes_all: bool,
    /// How many times each function is called. Being a kernel or an export counts as a call.
    uses: Vec<u32>,
    budget: usize,
    growth: Growth,
}

impl Inliner {
    /// Fails at once if the calls that must be inlined would go past the limit.
    pub fn new(
        module: &Module,
        levels: &[Vec<FunctionId>],
        optimise: bool,
        thorough: bool,
    ) -> Result<Inliner, Diagnostic> {
        let mut uses = vec![0; module.functions.len()];
        module.roots().for_each(|root| uses[root.index()] += 1);
        let mut inlined_sizes = vec![0; module.functions.len()];
        let mut whole_sizes = vec![0_usize; module.functions.len()];
        let (mut size, mut forced) = (0, Growth::default());
        for &id in levels.iter().flatten() {
            let added_before = forced.added;
            for inst in module[id].insts() {
                let Op::Call(callee) = inst.op else { continue };
                uses[callee.index()] += 1;
                whole_sizes[id.index()] += whole_sizes[callee.index()].min(WHOLE + 1);
                if must_inline(&module[callee]) && !forced.add(inlined_sizes[callee.index()], inst.loc) {
                    forced.check()?;
                }
            }
            size += module[id].insts().len();
            whole_sizes[id.index()] += module[id].insts().len();
            inlined_sizes[id.index()] = module[id].insts().len() + forced.added - added_before;
        }
        let budget = (BASE_BUDGET + 2 * size).min(MAX_GROWTH / 2);
        let whole: usize = module.kernels.iter().map(|kernel| whole_sizes[kernel.function.index()]).sum();
        Ok(Inliner {
            optimise,
            takes_all: thorough && whole <= WHOLE,
            uses,
            budget,
            growth: Growth::default(),
        })
    }

    pub fn check_growth(&self) -> Result<(), Diagnostic> {
        self.growth.check()
    }

    pub fn run(&mut self, module: &Module, id: FunctionId) -> Option<Function> {
        expand(module, &module[id], self.optimise, &mut self.growth, |site| {
            let callee = &module[site.callee];
            if self.takes_all || must_inline(callee) {
                return true;
            }
            let size = callee.insts().len() - callee.params.len();
            if !self.optimise || callee.inlining == Inlining::Never || site.added + size > self.budget {
                return false;
            }
            let gets_variable =
                site.arguments.iter().any(|&pointer| alias::is_into_var(site.caller, pointer));
            let is_called_once = self.uses[site.callee.index()] == 1 && !site.is_nested;
            size <= if self.uses[site.callee.index()] > MANY_CALLS { TINY_IF_COMMON } else { TINY }
                || callee.inlining == Inlining::Always
                || gets_variable && size <= FREES_VARIABLE
                || is_called_once && size <= CALLED_ONCE[usize::from(gets_variable)]
        })
    }
}
