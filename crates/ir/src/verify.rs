//! Checks the rules of the form: structure, visibility and types. Debug builds run it after each pass.

use crate::{
    BinaryOp, CastOp, Compare, ConstantKind, Function, Inst, Module, Op, Space, Type, UnaryOp, Value,
};

/// Names the first broken rule, and shows the function that breaks it.
pub fn verify(module: &Module) -> Result<(), String> {
    for kernel in &module.kernels {
        if kernel.function.index() >= module.functions.len() {
            return Err(format!("kernel {} has no function", kernel.name));
        }
    }
    for function in module.functions.iter().filter(|function| function.is_defined()) {
        let mut verifier =
            Verifier { module, function, open: Vec::new(), visible: Vec::new(), log: Vec::new() };
        verifier
            .run()
            .map_err(|(at, rule)| format!("{} %{}: {rule}\n{function}", function.name, at.index()))?;
    }
    Ok(())
}

type Check = Result<(), &'static str>;

fn require(holds: bool, rule: &'static str) -> Check {
    if holds { Ok(()) } else { Err(rule) }
}

struct Open {
    label: Value,
    /// The marker that began the current arm.
    arm: Value,
    first_exit: Option<Value>,
}

struct Verifier<'a> {
    module: &'a Module,
    function: &'a Function,
    open: Vec<Open>,
    visible: Vec<bool>,
    /// The visible instructions, in order.
    log: Vec<Value>,
}

impl Verifier<'_> {
    fn run(&mut self) -> Result<(), (Value, &'static str)> {
        let function = self.function;
        for (at, inst) in function.iter() {
            self.operands(inst)
                .and_then(|()| self.position(at, inst))
                .and_then(|()| if inst.op.is_control() { self.control(at, inst) } else { self.types(inst) })
                .map_err(|rule| (at, rule))?;
            self.visible.push(inst.ty != Type::VOID);
            self.log.push(at);
        }
        let last = Value::inst(function.insts.len() - 1);
        require(self.open.is_empty() && function[last].op.is_terminator(), "the function does not finish")
            .map_err(|rule| (last, rule))
    }

    fn operands(&self, inst: &Inst) -> Check {
        for &operand in self.function.operands(inst) {
            if !operand.is_constant() {
                require(self.visible.get(operand.index()) == Some(&true), "an operand is not visible")?;
                continue;
            }
            let constant = self.function.constants.get(operand.index()).ok_or("an operand names nothing")?;
            if let ConstantKind::Global(id) = constant.kind {
                let global = self.module.globals.get(id.index()).ok_or("no such global")?;
                require(constant.ty == Type::ptr(global.space), "a global's address is in another space")?;
            }
        }
        Ok(())
    }

    /// What may come after what.
    fn position(&self, at: Value, inst: &Inst) -> Check {
        let function = self.function;
        if let Some(&ty) = function.params.get(at.index()) {
            return require(
                inst.op == Op::Argument(at.index() as u32) && inst.ty == ty,
                "the arguments come first",
            );
        }
        let previous = at.index().checked_sub(1).map_or(Op::Nop, |index| function.insts[index].op);
        let before =
            |count: u32| at.index().checked_sub(count as usize + 1).map(|index| function.insts[index].op);
        match (previous, inst.op) {
            (Op::Switch, op) => require(op == Op::Case, "a switch begins with a case"),
            (_, Op::Else | Op::Case | Op::End(_)) => {
                require(previous.is_terminator(), "an arm has no terminator")
            }
            (_, Op::Argument(_)) => Err("a stray argument"),
            (_, Op::Param(index)) => {
                let has_owner = matches!(before(index), Some(Op::Loop(_) | Op::Label(..)));
                require(has_owner, "a parameter does not follow its loop")
            }
            (_, Op::Result(index)) => {
                require(matches!(before(index), Some(Op::End(_))), "a result does not follow its construct")
            }
            (_, Op::Label(..) | Op::Goto(_)) => {
                require(function.has_gotos, "a goto in a structured function")
            }
            _ => require(function.has_gotos || !previous.is_terminator(), "code after a terminator"),
        }
    }

    fn types_of(&self, inst: &Inst) -> impl Iterator<Item = Type> {
        self.function.operands(inst).iter().map(|&operand| self.function.ty(operand))
    }

    fn enclosing(&self, label: Value) -> Result<usize, &'static str> {
        self.open
            .binary_search_by_key(&label, |open| open.label)
            .or(Err("the target does not enclose the jump"))
    }

    /// Closes the current arm. Gives the opener, and the marker that began the arm.
    fn close_arm(&mut self, next: Value) -> Result<(Op, &Inst), &'static str> {
        let open = self.open.last_mut().ok_or("no construct is open")?;
        while let Some(value) = self.log.pop_if(|value| *value > open.label) {
            self.visible[value.index()] &= self.function.has_gotos;
        }
        Ok((self.function[open.label].op, &self.function[std::mem::replace(&mut open.arm, next)]))
    }

    fn control(&mut self, at: Value, inst: &Inst) -> Check {
        let function = self.function;
        if inst.op.opens_construct() {
            self.open.push(Open { label: at, arm: at, first_exit: None });
        }
        match inst.op {
            Op::If => require(self.types_of(inst).eq([Type::BOOL]), "a condition is one boolean"),
            Op::Switch => {
                let is_selector = |ty: Type| ty.is_int() && !ty.is_vector();
                require(self.types_of(inst).map(is_selector).eq([true]), "a selector is one integer")
            }
            Op::Loop(_) => require(
                self.types_of(inst).eq(self.function.types_after(at)),
                "first values and parameters differ",
            ),
            Op::Else => require(self.close_arm(at)?.1.op == Op::If, "an else without its if"),
            Op::Case => {
                let (opener, arm) = self.close_arm(at)?;
                require(
                    opener == Op::Switch && (arm.op == Op::Switch || arm.operand_count > 0),
                    "a stray case",
                )?;
                let selector =
                    function.ty(function.operands(&function[self.open[self.open.len() - 1].label])[0]);
                let fits = |&case: &Value| function.bits(case).is_some() && function.ty(case) == selector;
                require(
                    function.operands(inst).iter().all(fits),
                    "a case is a constant of the selector's type",
                )
            }
            Op::End(label) => self.end(at, label),
            Op::Exit(label) => {
                let index = self.enclosing(label)?;
                let first = *self.open[index].first_exit.get_or_insert(at);
                require(self.types_of(inst).eq(self.types_of(&function[first])), "exits give different types")
            }
            Op::Continue(label) => {
                self.enclosing(label)?;
                require(matches!(function[label].op, Op::Loop(_)), "only a loop repeats")?;
                require(
                    self.types_of(inst).eq(self.function.types_after(label)),
                    "next values and parameters differ",
                )
            }
            Op::Return => {
                let due = (function.result != Type::VOID).then_some(function.result);
                require(self.types_of(inst).eq(due), "the returned value has the wrong type")
            }
            _ => Ok(()),
        }
    }

    fn end(&mut self, at: Value, label: Value) -> Check {
        match self.close_arm(at)? {
            (Op::If, arm) => require(arm.op == Op::Else, "an if has no else")?,
            (Op::Switch, arm) => require(arm.operand_count == 0, "a switch has no default")?,
            _ => {}
        }
        let open =
            self.open.pop().filter(|open| open.label == label).ok_or("an end names another construct")?;
        match open.first_exit {
            Some(exit) => require(
                self.types_of(&self.function[exit]).eq(self.function.types_after(at)),
                "exits and results differ",
            ),
            None => require(self.function.types_after(at).next().is_none(), "results without an exit"),
        }
    }

    fn types(&self, inst: &Inst) -> Check {
        let operands: smallvec::SmallVec<[Type; 4]> = self.types_of(inst).collect();
        let ty = inst.ty;
        let is_index = |index: Type| index == Type::I32 || index == Type::I64;
        let fits = match (inst.op, &operands[..]) {
            (Op::Nop | Op::Builtin(_), _) => true,
            (Op::Argument(_) | Op::Param(_) | Op::Result(_) | Op::Bound(_), []) => true,
            (Op::Alias, &[a]) => a == ty,
            (Op::Unary(UnaryOp::Not), &[a]) => a == ty && (ty.is_int() || ty.is_bool()),
            (Op::Unary(UnaryOp::FNeg), &[a]) => a == ty && ty.is_float(),
            (Op::Binary(op), &[a, b]) => a == ty && b == ty && binary_takes(op, ty),
            (Op::MulAdd, &[a, b, c]) => [a, b, c] == [ty; 3] && ty.is_float(),
            (Op::Compare(op), &[a, b]) => {
                let on_floats = matches!(op, Compare::FEq | Compare::FNe | Compare::FLt | Compare::FLe);
                a == b && ty == a.as_bool() && a.is_float() == on_floats
            }
            (Op::Cast(op), &[from]) => self.cast_takes(op, from, ty),
            (Op::Select, &[c, a, b]) => a == ty && b == ty && (c == Type::BOOL || c == ty.as_bool()),
            (Op::Construct, lanes) => {
                ty.is_vector()
                    && lanes.len() == ty.lanes.into()
                    && lanes.iter().all(|&lane| lane == ty.element())
            }
            (Op::Extract(lane), &[vector]) => {
                vector.is_vector() && lane < vector.lanes && ty == vector.element()
            }
            (Op::Var { align, .. }, []) => ty == Type::ptr(Space::Private) && align.is_power_of_two(),
            (Op::PtrAdd { .. }, &[pointer, index]) => pointer == ty && ty.is_pointer() && is_index(index),
            (Op::Load(_), &[pointer]) => pointer.is_pointer() && ty != Type::VOID && !ty.is_bool(),
            (Op::Store(_), &[pointer, value]) => pointer.is_pointer() && !value.is_bool(),
            (Op::Copy { .. }, &[to, from]) => to.is_pointer() && from.is_pointer(),
            (Op::Zero { .. }, &[pointer]) => pointer.is_pointer(),
            (Op::Call(id), arguments) => {
                let callee = self.module.functions.get(id.index()).ok_or("no such function")?;
                callee.params == arguments && callee.result == ty
            }
            (Op::Printf, [format, ..]) => format.is_pointer() && ty == Type::I32,
            (Op::Raw { id, .. }, _) => id.index() < self.module.raw_instructions.len(),
            (Op::Input(_), []) => ty == Type::I32,
            (Op::Element(_), &[index] | &[index, _]) => ty.is_pointer() && is_index(index),
            _ => false,
        };
        require(fits, "the operands do not suit the operation")
    }

    fn cast_takes(&self, op: CastOp, from: Type, to: Type) -> bool {
        let is_number = |ty: Type| ty.is_int() || ty.is_float();
        let size = self.module.size_type();
        let kinds_fit = match op {
            CastOp::Bitcast => return is_number(from) && is_number(to) && from.size(0) == to.size(0),
            CastOp::Trunc => from.is_int() && to.is_int() && from.lane_bits() > to.lane_bits(),
            CastOp::ZExt | CastOp::SExt => {
                (from.is_int() || from.is_bool()) && to.is_int() && from.lane_bits() < to.lane_bits()
            }
            CastOp::FloatToSigned | CastOp::FloatToUnsigned => from.is_float() && to.is_int(),
            CastOp::SignedToFloat | CastOp::UnsignedToFloat => from.is_int() && to.is_float(),
            CastOp::FloatToFloat => from.is_float() && to.is_float(),
            CastOp::PtrToInt => from.is_pointer() && to == size,
            CastOp::IntToPtr => from == size && to.is_pointer(),
            CastOp::SpaceCast => from.is_pointer() && to.is_pointer(),
        };
        kinds_fit && from.lanes == to.lanes
    }
}

fn binary_takes(op: BinaryOp, ty: Type) -> bool {
    match op {
        BinaryOp::FAdd | BinaryOp::FSub | BinaryOp::FMul | BinaryOp::FDiv => ty.is_float(),
        BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => ty.is_int() || ty.is_bool(),
        _ => ty.is_int(),
    }
}
