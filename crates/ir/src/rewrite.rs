//! Copies instructions from one function into the builder of another.

use crate::{Builder, Function, Inst, Op, Value, Values};

/// Remembers what each value of an old function has become.
///
/// A pass walks the old instructions in order. It calls [`Rewriter::copy`] on those that it keeps, and
/// for the others builds a replacement and records it with [`Rewriter::set`].
pub struct Rewriter<'a> {
    pub old: &'a Function,
    insts: Vec<Value>,
    constants: Vec<Value>,
    /// What the `Param` or `Result` instructions that come next stand for.
    pub pending: Values,
}

impl<'a> Rewriter<'a> {
    /// Each argument starts as the new function's argument at the same position.
    pub fn new(old: &'a Function) -> Rewriter<'a> {
        let mut insts = vec![Value::NONE; old.insts.len()];
        for (index, argument) in insts.iter_mut().enumerate().take(old.params.len()) {
            *argument = Value::inst(index);
        }
        Rewriter { old, insts, constants: vec![Value::NONE; old.constants.len()], pending: Values::new() }
    }

    /// Rebuilds `old`. `replace` gives the new value of an instruction (`Value::NONE` if it has none),
    /// or `None` to have it copied. It is not called in unreachable code.
    pub fn rebuild(
        old: &'a Function,
        mut replace: impl FnMut(&mut Rewriter<'a>, &mut Builder, Value, &Inst) -> Option<Value>,
    ) -> Function {
        let mut builder = Builder::replacing(old);
        let mut rewriter = Rewriter::new(old);
        for (at, inst) in old.iter() {
            (builder.loc, builder.math) = (inst.loc, inst.math);
            match builder.is_reachable().then(|| replace(&mut rewriter, &mut builder, at, inst)).flatten() {
                Some(value) => rewriter.set(at, value),
                None => rewriter.copy(&mut builder, at),
            }
        }
        builder.finish()
    }

    pub fn set(&mut self, old: Value, new: Value) {
        let table = if old.is_constant() { &mut self.constants } else { &mut self.insts };
        table[old.index()] = new;
    }

    /// What an old instruction has become, if it has been reached.
    pub fn get(&self, old: Value) -> Option<Value> {
        self.insts.get(old.index()).copied().filter(|&new| new != Value::NONE && !old.is_constant())
    }

    /// The new value for an old one. For the opener of a construct, that is its new label.
    #[inline]
    pub fn value(&mut self, builder: &mut Builder, old: Value) -> Value {
        let table = if old.is_constant() { &self.constants } else { &self.insts };
        match table[old.index()] {
            Value::NONE => self.first_use(builder, old),
            new => new,
        }
    }

    #[inline(never)]
    fn first_use(&mut self, builder: &mut Builder, old: Value) -> Value {
        if !old.is_constant() {
            // Its definition turned out to be unreachable, and so is this use.
            return builder.undefined(self.old[old].ty);
        }
        self.constants[old.index()] = builder.intern(self.old.constants[old.index()].clone());
        self.constants[old.index()]
    }

    pub fn operands(&mut self, builder: &mut Builder, inst: &Inst) -> Values {
        let mut operands = Values::from_slice(self.old.operands(inst));
        operands.iter_mut().for_each(|operand| *operand = self.value(builder, *operand));
        operands
    }

    /// Copies the instruction `at`, with its location and math flags.
    pub fn copy(&mut self, builder: &mut Builder, at: Value) {
        let inst = &self.old[at];
        if !builder.is_reachable() && !inst.op.is_control() {
            return;
        }
        // Most instructions have few operands, and copying them is most of every pass.
        match *self.old.operands(inst) {
            [] => self.copy_with(builder, at, &[]),
            [a] => {
                let operands = [self.value(builder, a)];
                self.copy_with(builder, at, &operands);
            }
            [a, b] => {
                let operands = [self.value(builder, a), self.value(builder, b)];
                self.copy_with(builder, at, &operands);
            }
            _ => {
                let operands = self.operands(builder, inst);
                self.copy_with(builder, at, &operands);
            }
        }
    }

    /// Copies the instruction `at`, but with these new operands.
    pub fn copy_with(&mut self, builder: &mut Builder, at: Value, operands: &[Value]) {
        let inst = &self.old[at];
        (builder.loc, builder.math) = (inst.loc, inst.math);
        self.insts[at.index()] = match inst.op {
            Op::Nop | Op::Argument(_) => return,
            Op::Alias => operands[0],
            Op::Param(index) | Op::Result(index) => {
                self.pending.get(index as usize).copied().unwrap_or(Value::NONE)
            }
            Op::Block => builder.begin_block(),
            Op::If => builder.begin_if(operands[0]),
            Op::Switch => builder.begin_switch(operands[0]),
            Op::Loop(unroll) => {
                let label;
                (label, self.pending) = builder.begin_loop(operands, unroll);
                label
            }
            Op::Else => return builder.begin_else(),
            Op::Case => return builder.begin_case(operands),
            Op::End(_) => return self.pending = builder.end(),
            Op::Exit(label) => return builder.exit(self.insts[label.index()], operands),
            Op::Continue(label) => return builder.repeat(self.insts[label.index()], operands),
            Op::Return => return builder.ret(operands.first().copied()),
            Op::Unreachable => return builder.unreachable(),
            Op::Label(number, unroll) => {
                let params: Vec<_> = self.old.types_after(at).collect();
                return self.pending = builder.label_with(number, unroll, &params);
            }
            Op::Goto(number) => return builder.goto_with(number, operands),
            Op::Binary(op) if inst.no_signed_wrap => builder.binary_no_wrap(op, operands[0], operands[1]),
            op => builder.emit(op, inst.ty, operands),
        };
    }
}
