//! Fully unrolls the loops that ask for it, and those whose counters index a private array.
//!
//! A value is *settled* if it would be a constant once the counted loops around it were unrolled. An
//! array that does not escape and has only settled indices wants the loops behind those indices.
//! The rebuild learns each trip count by running the loop's test and steps on constants, so an inner
//! bound may depend on an outer counter. It copies the body that many times, each in a block that
//! `Continue` leaves. If the loop could still go on, the loop itself follows: the count is only a guess,
//! and no guess makes the result wrong.

use crate::alias;
use crate::forward::{constant_target, load_constant};
use crate::split::MAX_SIZE;
use smallvec::SmallVec;
use spiracl_ir::{
    BinaryOp, Builder, Function, FunctionId, Module, Op, Rewriter, Type, Unroll, Value, Values,
};

/// The most instructions that one loop may become, for an array's sake and at the source's request.
const MAX_FOR_ARRAY: usize = 4_000;
const MAX_ON_REQUEST: usize = 16_000;
/// The first of those when thorough.
const MAX_FOR_TABLE: usize = 7_000;
/// The same for a loop that is only short, and the most times that it may be entered.
const MAX_IF_SHORT: usize = 1_200;
const MAX_TURNS_IF_SHORT: usize = 33;
/// The most instructions that unrolling may add to a module.
const BUDGET: usize = 100_000;
/// How many instructions deep a test or a step may be.
const MAX_DEPTH: u32 = 5;

struct Loop {
    label: Value,
    size: usize,
    /// Its last `Continue`.
    repeat: Value,
    /// Each condition that ends the loop, and the outcome that does.
    tests: SmallVec<[(Value, u64); 2]>,
    is_wanted: bool,
    is_innermost: bool,
}

pub(crate) struct Unroller {
    /// Whether short loops are wanted too, and those whose counters index a constant table.
    thorough: bool,
    added: usize,
}

/// A loop that is being copied.
struct Turns {
    label: Value,
    left: usize,
    /// The block for this turn, or the loop that follows the last one.
    current: Value,
}

impl Unroller {
    pub fn new(thorough: bool) -> Unroller {
        Unroller { thorough, added: 0 }
    }

    pub fn run(&mut self, module: &Module, id: FunctionId) -> Option<Function> {
        let old = &module[id];
        let has = |test: fn(Op) -> bool| old.insts().iter().any(|inst| test(inst.op));
        if !has(|op| matches!(op, Op::Loop(_)))
            || !self.thorough
                && !has(|op| matches!(op, Op::Var { .. } | Op::Loop(Unroll::Fully | Unroll::Times(_))))
        {
            return None;
        }
        let mut loops = find_loops(old);
        choose(module, old, &mut loops, self.thorough);
        loops.retain(|it| {
            it.is_wanted || self.thorough && it.is_innermost && old[it.label].op != Op::Loop(Unroll::Never)
        });
        // An outermost loop starts from constants, so whether it fits is known without building.
        let fits = |it: &Loop| self.turns(old, it, |value| old.bits(value)).is_some();
        loops.iter().any(fits).then(|| self.rebuild(module, old, &loops))
    }

    fn rebuild(&mut self, module: &Module, old: &Function, loops: &[Loop]) -> Function {
        let mut builder = Builder::replacing(old);
        let mut rewriter = Rewriter::new(old);
        let mut open: Vec<Turns> = Vec::new();
        let mut next = 0;
        while let Some(inst) = old.insts().get(next) {
            let at = Value::inst(next);
            next += 1;
            match inst.op {
                Op::Loop(_) if builder.is_reachable() => {
                    let known = |value: Value| old.bits(value).or_else(|| builder.bits(rewriter.get(value)?));
                    if let Ok(index) = loops.binary_search_by_key(&at, |it| it.label)
                        && let Some(left) = self.turns(old, &loops[index], known)
                    {
                        self.added += left * loops[index].size;
                        rewriter.pending = rewriter.operands(&mut builder, inst);
                        rewriter.set(at, builder.begin_block());
                        open.push(Turns { label: at, left, current: builder.begin_block() });
                        continue;
                    }
                }
                Op::Continue(label) => {
                    if let Ok(index) = open.binary_search_by_key(&label, |turns| turns.label) {
                        let values = rewriter.operands(&mut builder, inst);
                        let jump = if open[index].left == 0 { Builder::repeat } else { Builder::exit };
                        jump(&mut builder, open[index].current, &values);
                        continue;
                    }
                }
                Op::End(label) => {
                    if let Some(mut turns) = open.pop_if(|turns| turns.label == label) {
                        rewriter.pending = builder.end();
                        if builder.is_reachable() {
                            turns.left -= 1;
                            if turns.left == 0 {
                                (turns.current, rewriter.pending) =
                                    builder.begin_loop(&rewriter.pending, Unroll::Never);
                            } else {
                                turns.current = builder.begin_block();
                            }
                            open.push(turns);
                            next = label.index() + 1;
                            continue;
                        }
                    }
                }
                Op::Load(access) if !access.volatile && builder.is_reachable() => {
                    let pointer = rewriter.value(&mut builder, old.operands(inst)[0]);
                    if let Some(constant) = load_constant(module, &mut builder, inst.ty, pointer) {
                        rewriter.set(at, constant);
                        continue;
                    }
                }
                _ => {}
            }
            rewriter.copy(&mut builder, at);
        }
        builder.finish()
    }

    /// How many times the body is entered, if that is known and fits. `known` gives values from outside.
    fn turns(&self, function: &Function, it: &Loop, known: impl Fn(Value) -> Option<u64>) -> Option<usize> {
        let most = match function[it.label].op {
            Op::Loop(Unroll::Fully) => MAX_ON_REQUEST / it.size,
            Op::Loop(Unroll::Times(count)) => (MAX_ON_REQUEST / it.size).min(usize::from(count) + 1),
            _ if it.is_wanted && self.thorough => MAX_FOR_TABLE / it.size,
            _ if it.is_wanted => MAX_FOR_ARRAY / it.size,
            _ => (MAX_IF_SHORT / it.size).min(MAX_TURNS_IF_SHORT),
        };
        let first_values = function.operands(&function[it.label]);
        let mut counters: Counters = first_values.iter().map(|&first| known(first)).collect();
        for turn in 1..=most.min(BUDGET.saturating_sub(self.added) / it.size) {
            if it
                .tests
                .iter()
                .any(|&(test, outcome)| it.evaluate(function, test, &counters, &known) == Some(outcome))
            {
                return Some(turn);
            }
            counters = it.step(function, &counters, &known);
        }
        None
    }
}

/// The value of each parameter of a loop, where it is known.
type Counters = SmallVec<[Option<u64>; 8]>;

impl Loop {
    fn step(
        &self,
        function: &Function,
        counters: &Counters,
        known: &impl Fn(Value) -> Option<u64>,
    ) -> Counters {
        let next_values = function.operands(&function[self.repeat]).iter().zip(counters);
        next_values
            .map(|(&next, now)| now.and_then(|_| self.evaluate(function, next, counters, known)))
            .collect()
    }

    fn evaluate(
        &self,
        function: &Function,
        value: Value,
        counters: &Counters,
        known: &impl Fn(Value) -> Option<u64>,
    ) -> Option<u64> {
        let leaf = |value: Value| match value.index().checked_sub(self.label.index() + 1) {
            Some(index) if !value.is_constant() => counters.get(index).copied(),
            _ => Some(known(value)),
        };
        evaluate(function, value, &leaf, MAX_DEPTH)
    }
}

/// Computes a scalar from the values that `leaf` answers for. Of `a && b`, one side will do.
fn evaluate(
    function: &Function,
    value: Value,
    leaf: &impl Fn(Value) -> Option<Option<u64>>,
    depth: u32,
) -> Option<u64> {
    if let Some(bits) = leaf(value) {
        return bits;
    }
    let (op, operands) =
        function.definition(value).filter(|_| depth > 0 && !function.ty(value).is_vector())?;
    let operand = |&operand: &Value| evaluate(function, operand, leaf, depth - 1);
    let bits: SmallVec<[u64; 3]> = operands.iter().take(3).filter_map(operand).collect();
    match (op, &bits[..]) {
        (Op::Alias, &[only]) => Some(only),
        (Op::Binary(BinaryOp::And | BinaryOp::Or), &[only]) if function.ty(value) == Type::BOOL => Some(only),
        _ => op.evaluate(function.ty(*operands.first()?), function.ty(value), &bits),
    }
}

fn find_loops(function: &Function) -> Vec<Loop> {
    let mut loops: Vec<Loop> = Vec::new();
    // Each open construct, and the innermost loop at or around it.
    let mut open: Vec<(Value, Option<usize>)> = Vec::new();
    for (at, inst) in function.iter() {
        let (parent, innermost) = open.last().copied().unwrap_or((Value::NONE, None));
        match inst.op {
            Op::Loop(_) => {
                open.push((at, Some(loops.len())));
                loops.push(Loop {
                    label: at,
                    size: 0,
                    repeat: at,
                    tests: SmallVec::new(),
                    is_wanted: false,
                    is_innermost: false,
                });
            }
            Op::Block | Op::If | Op::Switch => open.push((at, innermost)),
            Op::End(label) => {
                open.pop();
                let last = loops.len().checked_sub(1);
                if let Some(it) = innermost.map(|index| &mut loops[index]).filter(|it| it.label == label) {
                    it.size = at.index() - label.index();
                    it.is_innermost = innermost == last;
                }
            }
            _ => {}
        }
        if let Op::Continue(label) = inst.op {
            let index = loops.partition_point(|it| it.label < label);
            loops[index].repeat = at;
        }
        // An arm that is only a jump out of the loop, or a jump back to its start, tells of a test.
        let (Some(index), true) = (innermost, inst.op.is_terminator()) else { continue };
        let label = loops[index].label;
        let leaves = matches!(inst.op, Op::Exit(target) if target <= label) || inst.op == Op::Return;
        let previous = function.insts()[at.index() - 1].op;
        if matches!(previous, Op::If | Op::Else) && (leaves || inst.op == Op::Continue(label)) {
            let outcome = u64::from((previous == Op::If) == leaves);
            let tests = &mut loops[index].tests;
            if tests.len() < 4 {
                tests.push((function.operands(&function[parent])[0], outcome));
            }
        }
    }
    loops
}

/// Marks the loops to unroll.
fn choose(module: &Module, function: &Function, loops: &mut [Loop], for_tables: bool) {
    let count = function.insts().len();
    let mut is_settled = vec![false; count];
    // For a pointer into a small variable, the variable. That of the variable is cleared if it must stay.
    let mut variable = vec![Value::NONE; count];
    let mut indices = Vec::new();
    let (mut requested, mut table_reads) = (Values::new(), Values::new());
    let mut next_loop = 0;
    for (at, inst) in function.iter() {
        let operands = function.operands(inst);
        let settled = |value: Value| value.is_constant() || is_settled[value.index()];
        let variable_of =
            |value: Value| if value.is_constant() { Value::NONE } else { variable[value.index()] };
        let mut escaping = operands;
        match inst.op {
            Op::Var { size, .. } if size <= MAX_SIZE => variable[at.index()] = at,
            Op::PtrAdd { .. } if variable_of(operands[0]) != Value::NONE && settled(operands[1]) => {
                indices.push((variable_of(operands[0]), operands[1]));
                variable[at.index()] = variable_of(operands[0]);
                continue;
            }
            Op::Load(access) if !access.volatile => {
                let table = constant_target(module, function, alias::root(function, operands[0]));
                is_settled[at.index()] = settled(operands[0]) && table.is_some();
                table_reads.extend((for_tables && is_settled[at.index()]).then_some(at));
                continue;
            }
            Op::Store(access) if !access.volatile => escaping = &operands[1..],
            Op::Copy { access, .. } | Op::Zero { access, .. } if !access.volatile => continue,
            Op::Loop(unroll) => {
                let it = &loops[next_loop];
                next_loop += 1;
                let known = |value: Value| function.bits(value).or(settled(value).then_some(1));
                let counters =
                    it.step(function, &operands.iter().map(|&first| known(first)).collect(), &known);
                let is_counted =
                    |&(test, _): &(Value, u64)| it.evaluate(function, test, &counters, &known).is_some();
                if unroll != Unroll::Never && it.tests.iter().any(is_counted) {
                    is_settled[at.index() + 1..]
                        .iter_mut()
                        .zip(counters)
                        .for_each(|(flag, now)| *flag = now.is_some());
                    requested.extend((unroll != Unroll::Unspecified).then_some(at));
                }
            }
            Op::Unary(_)
            | Op::Binary(_)
            | Op::Compare(_)
            | Op::Cast(_)
            | Op::Select
            | Op::PtrAdd { .. }
            | Op::Alias => {
                is_settled[at.index()] = operands.iter().all(|&operand| settled(operand));
            }
            _ => {}
        }
        for operand in escaping.iter().filter(|operand| !operand.is_constant()) {
            let escaped = variable[operand.index()];
            if escaped != Value::NONE {
                variable[escaped.index()] = Value::NONE;
            }
        }
    }
    let freeing = indices.iter().filter(|(var, _)| variable[var.index()] != Value::NONE);
    want_loops_behind(
        function,
        loops,
        freeing.map(|&(_, index)| index).chain(table_reads).collect(),
        is_settled,
    );
    for it in loops {
        it.is_wanted |= requested.binary_search(&it.label).is_ok();
    }
}

/// Marks the loops whose counters the settled values in `work` come from.
fn want_loops_behind(function: &Function, loops: &mut [Loop], mut work: Values, mut is_settled: Vec<bool>) {
    while let Some(value) = work.pop() {
        if value.is_constant() || !std::mem::take(&mut is_settled[value.index()]) {
            continue;
        }
        let Op::Param(index) = function[value].op else {
            work.extend_from_slice(function.operands(&function[value]));
            continue;
        };
        let it = &mut loops[loops.partition_point(|it| it.label < value) - 1];
        it.is_wanted = true;
        work.extend([it.label, it.repeat].map(|jump| function.operands(&function[jump])[index as usize]));
        work.extend(it.tests.iter().map(|&(test, _)| test));
    }
}
