//! Passes over loops, and the test at a loop's top that two of them copy.

pub(crate) mod hoist;
pub(crate) mod rotate;
pub(crate) mod unroll;

use spiracl_ir::{Builder, CastOp, Function, Inst, Op, Rewriter, Type, UnaryOp, Value, Values};

/// The most instructions before a loop's first test.
const MAX_HEADER: usize = 16;

/// For each opener, its `End`.
fn find_ends(function: &Function) -> Vec<Value> {
    let mut ends = vec![Value::NONE; function.insts().len()];
    for (at, inst) in function.iter() {
        if let Op::End(label) = inst.op {
            ends[label.index()] = at;
        }
    }
    ends
}

fn is_movable(inst: &Inst) -> bool {
    let is_fixed = matches!(
        inst.op,
        Op::Nop | Op::Param(_) | Op::Result(_) | Op::Var { .. } | Op::Element(_) | Op::Cast(CastOp::IntToPtr)
    );
    !is_fixed
        && !inst.op.is_control()
        && inst.op.effects().is_empty()
        && inst.ty != Type::VOID
        && !inst.ty.is_handle()
}

/// Whether `op` jumps to the start of the loop `label`, or out of it.
fn ends_turn(op: Op, label: Value) -> bool {
    matches!(op, Op::Exit(target) | Op::Continue(target) if target <= label) || op == Op::Return
}

/// An `if` that only pure instructions come before in its loop, and that on one outcome only leaves it.
#[derive(Clone, Copy)]
struct FirstTest {
    label: Value,
    at: Value,
    stays_if: bool,
    /// The jump that leaves.
    leave: Value,
}

impl FirstTest {
    fn of(function: &Function, ends: &[Value], label: Value) -> Option<FirstTest> {
        let is_header = |inst: &Inst| matches!(inst.op, Op::Param(_) | Op::Nop) || is_movable(inst);
        let first = label.index() + 1 + function.operands(&function[label]).len();
        let after_params = (first..).map(Value::inst).zip(&function.insts()[first..]);
        let (at, _) = after_params
            .take(MAX_HEADER)
            .find(|(_, inst)| !is_header(inst))
            .filter(|(_, inst)| inst.op == Op::If)?;
        let (op, end) = (|index: usize| function.insts()[index].op, ends[at.index()].index());
        let test = |leave: usize, stays_if| {
            let leaves = ends_turn(op(leave), label) && op(leave) != Op::Continue(label);
            leaves.then_some(FirstTest { label, at, stays_if, leave: Value::inst(leave) })
        };
        // An empty `else` that goes on to leave will do too.
        let otherwise = if op(end - 1) == Op::Exit(at) { end + 1 } else { end - 1 };
        test(at.index() + 1, false).or_else(|| test(otherwise, true).filter(|_| op(end - 2) == Op::Else))
    }

    fn header(self) -> impl Iterator<Item = Value> + Clone {
        (self.label.index() + 1..self.at.index()).map(Value::inst)
    }

    /// Whether a turn that starts with `values` stays in the loop. It leaves the header's values set for that turn.
    fn passes(self, rewriter: &mut Rewriter, b: &mut Builder, values: Values) -> Value {
        rewriter.pending = values;
        self.header().for_each(|at| rewriter.copy(b, at));
        let condition = rewriter.value(b, rewriter.old.operands(&rewriter.old[self.at])[0]);
        if self.stays_if { condition } else { b.unary(UnaryOp::Not, condition) }
    }
}
