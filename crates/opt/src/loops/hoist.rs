//! Moves work out of loops, which not every driver does.
//!
//! A loop's *spine* is what its first turn is sure to run once its first test lets it in. An instruction
//! there that has no effects, and whose operands come from outside, is computed before the loop. It then
//! runs even if the loop does not, so a division is given a divisor that is safe.
//!
//! In a loop with no barrier, atomic or call, the same goes for memory. A location with a fixed address,
//! which the spine accesses and nothing else in the loop may overlap, moves into a variable for `split`
//! to remove. It is copied in before the loop, and out after it if the spine stores to it. Both copies
//! are made only if the first test passes, so no byte is touched that was not before.

use super::{FirstTest, ends_turn, find_ends, is_movable};
use crate::address::{Addresses, Span};
use crate::alias::{self, Roots};
use smallvec::SmallVec;
use spiracl_ir::{Access, BinaryOp, Builder, Compare, Function, Op, Rewriter, Space, Type, Value, Values};

/// Larger loops are left alone, which bounds the work for each instruction of a nest.
const MAX_LOOP: usize = 2_000;
/// Each location takes registers for the whole loop.
const MAX_LOCATIONS: usize = 16;

/// Memory that a loop keeps in a variable.
struct Kept {
    pointer: Value,
    ty: Type,
    access: Access,
    is_written: bool,
    accesses: Values,
}

struct Plan {
    label: Value,
    test: Option<FirstTest>,
    hoisted: Values,
    kept: Vec<Kept>,
}

struct Finder<'a> {
    function: &'a Function,
    roots: Roots<'a>,
    pointer_bits: u32,
    addresses: Option<Addresses<'a>>,
    /// Where each instruction will be: itself, or the loop that it is moved before.
    homes: Vec<Value>,
    /// For each opener, its `End`.
    ends: Vec<Value>,
}

pub(crate) fn run(old: &Function, roots: Roots, pointer_bits: u32) -> Option<Function> {
    old.insts().iter().find(|inst| matches!(inst.op, Op::Loop(_)))?;
    let homes = old.iter().map(|(at, _)| at).collect();
    let mut finder =
        Finder { function: old, roots, pointer_bits, addresses: None, homes, ends: find_ends(old) };
    let loops = old.iter().filter(|(_, inst)| matches!(inst.op, Op::Loop(_)));
    let mut plans: Vec<Plan> = loops.filter_map(|(label, _)| finder.plan(label)).collect();
    plans.retain(|plan| !plan.hoisted.is_empty() || !plan.kept.is_empty());
    (!plans.is_empty()).then(|| rebuild(old, &plans))
}

impl Finder<'_> {
    fn body(&self, label: Value) -> impl Iterator<Item = Value> + Clone + use<> {
        (label.index() + 1..self.ends[label.index()].index()).map(Value::inst)
    }

    /// Whether `value` is there before the loop starts. What is moved before the loop shares its label.
    fn is_outside(&self, value: Value, label: Value) -> bool {
        value.is_constant() || self.homes[value.index()] <= label
    }

    fn spine(&self, label: Value, test: Option<FirstTest>) -> Vec<Value> {
        let mut spine = Vec::new();
        // The construct that is being passed over.
        let mut skipped = label..=label;
        for at in self.body(label) {
            let op = self.function[at].op;
            match test {
                Some(test) if at == test.at || at == test.leave && at < self.ends[test.at.index()] => {}
                _ if ends_turn(op, label) => break,
                _ if skipped.contains(&at) && matches!(op, Op::Exit(target) if target < *skipped.start()) => {
                    break;
                }
                _ if skipped.contains(&at) => {}
                _ if op.opens_construct() => skipped = at..=self.ends[at.index()],
                _ => spine.push(at),
            }
        }
        spine
    }

    fn plan(&mut self, label: Value) -> Option<Plan> {
        if self.ends[label.index()].index() - label.index() > MAX_LOOP {
            return None;
        }
        let (function, test) = (self.function, FirstTest::of(self.function, &self.ends, label));
        let spine = self.spine(label, test);
        let mut hoisted = Values::new();
        for &at in &spine {
            let inst = &function[at];
            if is_movable(inst)
                && function.operands(inst).iter().all(|&operand| self.is_outside(operand, label))
            {
                self.homes[at.index()] = label;
                hoisted.push(at);
            }
        }
        let kept = self.kept(label, &spine).unwrap_or_default();
        Some(Plan { label, test, hoisted, kept })
    }

    fn kept(&mut self, label: Value, spine: &[Value]) -> Option<Vec<Kept>> {
        let function = self.function;
        let pointer_of = |at: Value| function.operands(&function[at])[0];
        let is_access =
            |at: &Value| matches!(function[*at].op, Op::Load(access) | Op::Store(access) if !access.volatile);
        let is_shared = |pointer| {
            function.ty(pointer).space() != Some(Space::Private) && !alias::is_into_var(function, pointer)
        };
        let fixed = spine.iter().copied().filter(is_access);
        let fixed: Values =
            fixed.filter(|&at| self.is_outside(pointer_of(at), label) && is_shared(pointer_of(at))).collect();
        fixed.first()?;
        let body = self.body(label);
        if body.clone().any(|at| !is_access(&at) && !function[at].op.effects().is_empty()) {
            return None;
        }
        let has_one_way_out = body.clone().all(|at| match function[at].op {
            Op::Exit(target) | Op::Continue(target) => target >= label,
            op => op != Op::Return,
        });
        let type_of = |at: Value| {
            function.operands(&function[at]).get(1).map_or(function[at].ty, |&stored| function.ty(stored))
        };
        let is_store = |at: &Value| matches!(function[*at].op, Op::Store(_));
        let addresses = self.addresses.get_or_insert_with(|| Addresses::new(function, self.roots));
        let mut span_of =
            |at: Value| (at, addresses.span(pointer_of(at), type_of(at).size(self.pointer_bits)));
        let all: Vec<(Value, Span)> = body.filter(is_access).map(&mut span_of).collect();
        let mut kept: Vec<Kept> = Vec::new();
        for &first in fixed.iter().take(2 * MAX_LOCATIONS) {
            let (pointer, ty, span) = (pointer_of(first), type_of(first), span_of(first).1);
            let (Op::Load(access) | Op::Store(access)) = function[first].op else { continue };
            let overlapping = all.iter().filter(|(_, other)| span.may_overlap(other)).map(|&(at, _)| at);
            let (accesses, others): (Vec<Value>, Vec<Value>) =
                overlapping.partition(|&at| pointer_of(at) == pointer && type_of(at) == ty);
            let is_written = accesses.iter().any(is_store);
            let is_safe = match is_written {
                true => {
                    others.is_empty()
                        && has_one_way_out
                        && accesses.iter().any(|at| is_store(at) && fixed.contains(at))
                }
                false => !others.iter().any(is_store),
            };
            let is_new = kept.iter().all(|kept| kept.pointer != pointer);
            if is_safe && is_new && kept.len() < MAX_LOCATIONS && (ty.is_int() || ty.is_float()) {
                kept.push(Kept { pointer, ty, access, is_written, accesses: accesses.into() });
            }
        }
        Some(kept)
    }
}

/// A location that a loop has in a variable.
#[derive(Clone, Copy)]
struct Moved<'a> {
    kept: &'a Kept,
    memory: Value,
    variable: Value,
}

fn copy_if(b: &mut Builder, condition: Value, copies: impl Iterator<Item = (Value, Value, Type, Access)>) {
    b.begin_if(condition);
    for (to, from, ty, access) in copies {
        let value = b.load(ty, from, access);
        b.store(to, value, access);
    }
    b.end();
}

/// Copies an instruction to where it may meet any operands. SPIR-V leaves the whole program undefined if it
/// divides by zero or a quotient overflows, so a driver could drop the very test that guarded the division.
fn speculate(rewriter: &mut Rewriter, b: &mut Builder, at: Value) {
    use BinaryOp::{And, Or, SDiv, SRem, UDiv, URem};
    let inst = &rewriter.old[at];
    let Op::Binary(op @ (UDiv | URem | SDiv | SRem)) = inst.op else { return rewriter.copy(b, at) };
    let operands = rewriter.operands(b, inst);
    let (dividend, divisor) = (operands[0], operands[1]);
    let mut is_undefined = b.compare_with(Compare::Eq, divisor, 0);
    if matches!(op, SDiv | SRem) {
        let is_least = b.compare_with(Compare::Eq, dividend, inst.ty.sign_bit() as i64);
        let is_minus_one = b.compare_with(Compare::Eq, divisor, -1);
        let overflows = b.binary(And, is_least, is_minus_one);
        is_undefined = b.binary(Or, is_undefined, overflows);
    }
    let one = b.int(inst.ty, 1);
    let divisor = b.select(is_undefined, one, divisor);
    rewriter.copy_with(b, at, &[dividend, divisor]);
}

fn rebuild(old: &Function, plans: &[Plan]) -> Function {
    let mut b = Builder::replacing(old);
    let mut rewriter = Rewriter::new(old);
    let mut is_hoisted = vec![false; old.insts().len()];
    // For an access, the variable that it now goes to.
    let mut variables = vec![Value::NONE; old.insts().len()];
    let mut open: Vec<(Value, Value, SmallVec<[Moved; 2]>)> = Vec::new();
    let mut plans = plans.iter().peekable();
    for (at, inst) in old.iter() {
        if let Some(plan) = plans.next_if(|plan| plan.label == at) {
            for &hoisted in &plan.hoisted {
                if plan.test.is_some_and(|test| test.at < hoisted) {
                    speculate(&mut rewriter, &mut b, hoisted);
                } else {
                    rewriter.copy(&mut b, hoisted);
                }
                is_hoisted[hoisted.index()] = true;
            }
            if !plan.kept.is_empty() {
                let mut moved = SmallVec::<[Moved; 2]>::new();
                for kept in &plan.kept {
                    // An enclosing loop may have moved it already.
                    let outer =
                        Some(variables[kept.accesses[0].index()]).filter(|&outer| outer != Value::NONE);
                    let memory = outer.unwrap_or_else(|| rewriter.value(&mut b, kept.pointer));
                    let size = kept.ty.size(0).next_power_of_two();
                    let variable = b.var(size, size.max(kept.access.align()));
                    kept.accesses.iter().for_each(|access| variables[access.index()] = variable);
                    moved.push(Moved { kept, memory, variable });
                }
                let firsts = rewriter.operands(&mut b, inst);
                let entered = match plan.test {
                    Some(test) => test.passes(&mut rewriter, &mut b, firsts),
                    None => b.bool(true),
                };
                copy_if(
                    &mut b,
                    entered,
                    moved.iter().map(|it| (it.variable, it.memory, it.kept.ty, it.kept.access)),
                );
                open.push((at, entered, moved));
            }
        }
        if variables[at.index()] != Value::NONE && b.is_reachable() {
            let mut operands = rewriter.operands(&mut b, inst);
            operands[0] = variables[at.index()];
            rewriter.copy_with(&mut b, at, &operands);
        } else if !is_hoisted[at.index()] {
            rewriter.copy(&mut b, at);
        }
        if let Some((_, entered, moved)) = open.pop_if(|(label, ..)| inst.op == Op::End(*label)) {
            let written = moved.iter().filter(|it| it.kept.is_written);
            copy_if(&mut b, entered, written.map(|it| (it.memory, it.variable, it.kept.ty, it.kept.access)));
        }
    }
    b.finish()
}
