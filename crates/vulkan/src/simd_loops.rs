//! Speeds up loops on a device that runs work-items as the lanes of a processor's vectors.
//!
//! lavapipe keeps a counter that all lanes agree on in a vector, and each turn looks for an active lane
//! to read it from. The loop's test waits for that, and the next search waits for the test, which costs
//! several times a short body. A counter that seems to differ between lanes needs no search.
//!
//! So a loop's counters start from a zero that seems to differ. But a load or a division that all lanes
//! agree on is far cheaper than one that they do not. A loop that has one keeps its counters, and gets
//! copies of them for its tests. No value changes, so the guesses here cost only time if they are wrong.
//!
//! Assumes that memory has been lowered.

use crate::bound::{Bound, BoundTable};
use spiracl_ir::{BinaryOp, Builder, Function, Op, Rewriter, Type, Value, Values};
use spirv::BuiltIn;

/// Once its counters vary, a loop of fewer instructions loses more to a guard's mask than one turn costs.
pub(crate) const MIN_ROTATED: usize = 80;

/// Zero, in a way that a driver takes to differ between lanes: the low bit of n(n + 1).
pub(crate) fn varying_zero(b: &mut Builder, table: &mut BoundTable) -> Value {
    let lane = table.read(b, Bound::BuiltIn(BuiltIn::SubgroupLocalInvocationId, None));
    let next = b.binary_with(BinaryOp::Add, lane, 1);
    let even = b.binary(BinaryOp::Mul, lane, next);
    b.binary_with(BinaryOp::And, even, 1)
}

/// Marks the loops that gain from counters that all lanes agree on.
fn loops_with_uniform_work(function: &Function, table: &BoundTable) -> Vec<bool> {
    use BinaryOp::{SDiv, SRem, UDiv, URem};
    let mut varies = vec![false; function.insts().len()];
    // The innermost loop whose counters a value comes from.
    let mut source: Vec<Option<Value>> = vec![None; function.insts().len()];
    let mut keeps = vec![false; function.insts().len()];
    for (at, inst) in function.iter() {
        let operands = function.operands(inst);
        let computed = || operands.iter().filter(|operand| !operand.is_constant()).map(|it| it.index());
        source[at.index()] = computed().map(|operand| source[operand]).max().flatten();
        varies[at.index()] = match inst.op {
            Op::Param(index) => {
                let label = Value::inst(at.index() - 1 - index as usize);
                let first = function.operands(&function[label])[index as usize];
                source[at.index()] = Some(label);
                !first.is_constant() && varies[first.index()]
            }
            Op::Bound(index) => matches!(
                table.entries[index as usize],
                Bound::BuiltIn(
                    BuiltIn::GlobalInvocationId
                        | BuiltIn::LocalInvocationId
                        | BuiltIn::SubgroupLocalInvocationId,
                    _
                )
            ),
            Op::Argument(_) | Op::Result(_) => true,
            _ => computed().any(|operand| varies[operand]),
        };
        let is_costly = match inst.op {
            Op::Load(_) | Op::Call(_) => true,
            Op::Binary(SDiv | SRem | UDiv | URem) => !operands[1].is_constant(),
            _ => false,
        };
        if is_costly && !varies[at.index()] {
            let mut label = source[at.index()];
            // An inner counter is no more uniform than the outer ones that it starts from.
            while let Some(inner) = label.filter(|inner| !keeps[inner.index()]) {
                keeps[inner.index()] = true;
                label = source[inner.index()];
            }
        }
    }
    keeps
}

fn is_counter(function: &Function, first: Value) -> bool {
    function.ty(first).is_int() && !function.ty(first).is_vector()
}

pub(crate) fn vary_counters(old: &Function, table: &mut BoundTable) -> Function {
    let keeping = loops_with_uniform_work(old, table);
    // The same value as an old one, computed from copied counters. What no test uses dies later.
    let mut copies = vec![Value::NONE; old.insts().len()];
    let mut zero = Value::NONE;
    Rewriter::rebuild(old, |rewriter, b, at, inst| {
        if zero == Value::NONE {
            zero = varying_zero(b, table);
            // Under a condition, each read of the host's data would check its bounds again.
            for inst in old.insts() {
                if let (Op::Bound(_), Type::I32) = (inst.op, inst.ty) {
                    b.emit(inst.op, inst.ty, &[]);
                }
            }
        }
        let operands = old.operands(inst);
        let has_copy = |value: &Value| !value.is_constant() && copies[value.index()] != Value::NONE;
        let copy_of = |rewriter: &mut Rewriter, b: &mut Builder, value: Value| match has_copy(&value) {
            true => copies[value.index()],
            false => rewriter.value(b, value),
        };
        match inst.op {
            Op::Loop(unroll) => {
                let keeps = keeping[at.index()];
                let mut firsts = rewriter.operands(b, inst);
                let counters = (0..operands.len()).filter(|&index| is_counter(old, operands[index]));
                for index in counters.clone() {
                    let zero = b.resize(zero, old.ty(operands[index]), false);
                    let varying = b.binary(BinaryOp::Add, firsts[index], zero);
                    if keeps { firsts.push(varying) } else { firsts[index] = varying }
                }
                let label;
                (label, rewriter.pending) = b.begin_loop(&firsts, unroll);
                for (index, &copy) in counters.zip(&rewriter.pending[operands.len()..]) {
                    copies[at.index() + 1 + index] = copy;
                }
                Some(label)
            }
            Op::Continue(label) if keeping[label.index()] => {
                let mut nexts = rewriter.operands(b, inst);
                let counters = operands.iter().filter(|&&next| is_counter(old, next));
                nexts.extend(counters.map(|&next| copy_of(rewriter, b, next)));
                let label = rewriter.value(b, label);
                b.repeat(label, &nexts);
                Some(Value::NONE)
            }
            Op::If if has_copy(&operands[0]) => Some(b.begin_if(copies[operands[0].index()])),
            Op::Unary(_) | Op::Binary(_) | Op::Compare(_) | Op::Cast(_) | Op::Select
                if (inst.ty.is_int() || inst.ty.is_bool()) && operands.iter().any(has_copy) =>
            {
                let copied: Values = operands.iter().map(|&operand| copy_of(rewriter, b, operand)).collect();
                copies[at.index()] = b.emit(inst.op, inst.ty, &copied);
                None
            }
            _ => None,
        }
    })
}
