//! Builds constructs and terminators.
//!
//! Closing a construct simplifies it: a constant `if` or `switch` becomes a block of its live arm, a
//! loop that never repeats becomes a block, a block that is only left at its end dissolves, a block
//! gives way to the constructs inside it where they can take its exits, an empty `if` becomes selects,
//! and a result that every exit agrees on is replaced by that value.

use crate::{BinaryOp, Builder, CastOp, Op, Type, Unroll, Value, Values};

/// The most instructions that are computed whatever the condition, to do without an `if`.
const MAX_SPECULATED: usize = 4;
/// How many more each select in its arms allows, and the limit then. Such a select was an inner link of an
/// `else if` chain, so this lets each link have an arm, a test and a select of its own.
const SPECULATED_PER_LINK: usize = MAX_SPECULATED + 2;
const MAX_SPECULATED_IN_CHAIN: usize = 16;

/// The most guards that are nested in one another.
const MAX_GUARDS: usize = 8;

/// Whether an operation costs less than a branch, and is harmless on any operands.
fn is_cheap(op: Op) -> bool {
    use BinaryOp::{FDiv, SDiv, SRem, UDiv, URem};
    match op {
        Op::Binary(op) => !matches!(op, UDiv | SDiv | URem | SRem | FDiv),
        Op::Cast(op) => matches!(op, CastOp::Trunc | CastOp::ZExt | CastOp::SExt | CastOp::Bitcast),
        _ => matches!(op, Op::Unary(_) | Op::Compare(_) | Op::Select | Op::Construct | Op::Extract(_)),
    }
}

pub(crate) struct OpenConstruct {
    /// The opening instruction. In unreachable code there is none, and no exit looks for it.
    label: Value,
    kind: Kind,
    exits: Values,
    /// For a block, the `if`s directly inside it that exit it or else do nothing.
    guards: Values,
}

#[derive(Clone, Copy)]
enum Kind {
    Unreachable,
    Block,
    Loop {
        repeats: bool,
    },
    If {
        in_else: bool,
    },
    KnownIf {
        condition: bool,
        in_else: bool,
    },
    Switch {
        has_default: bool,
    },
    /// The selector is `None` once an arm has matched it.
    KnownSwitch {
        selector: Option<u64>,
    },
}

impl Builder {
    fn open(&mut self, op: Op, operands: &[Value], kind: Kind) -> Value {
        let label = Value::inst(self.insts.len());
        let kind = if self.reachable {
            self.append(op, Type::VOID, operands);
            kind
        } else {
            Kind::Unreachable
        };
        self.open.push(OpenConstruct { label, kind, exits: Values::new(), guards: Values::new() });
        label
    }

    fn known(&self, value: Value) -> Option<u64> {
        if self.has_gotos || self.keeps_constructs { None } else { self.lane(value, 0) }
    }

    fn innermost(&mut self) -> &mut OpenConstruct {
        self.open.last_mut().expect("a construct is open")
    }

    fn enclosing(&mut self, label: Value) -> &mut OpenConstruct {
        let index = self.open.partition_point(|open| open.label < label);
        debug_assert_eq!(self.open[index].label, label);
        &mut self.open[index]
    }

    pub(crate) fn falls_through(&self) -> bool {
        self.reachable
            && !self.insts.last().is_some_and(|inst| inst.op.is_terminator() || inst.op == Op::Switch)
    }

    /// An arm that runs off its end leaves its construct, with no results.
    fn close_arm(&mut self) {
        if self.falls_through() {
            let label = self.innermost().label;
            self.exit(label, &[]);
        }
    }

    fn begin_arm(&mut self, marker: Op, operands: &[Value]) {
        let label = self.innermost().label;
        self.numbering.forget_after(label);
        self.reachable = true;
        self.append(marker, Type::VOID, operands);
    }

    /// Each `begin_` gives the label that exits name.
    pub fn begin_block(&mut self) -> Value {
        self.open(Op::Block, &[], Kind::Block)
    }

    pub fn begin_if(&mut self, condition: Value) -> Value {
        let Some(bits) = self.known(condition) else {
            return self.open(Op::If, &[condition], Kind::If { in_else: false });
        };
        let label = self.open(Op::Block, &[], Kind::KnownIf { condition: bits != 0, in_else: false });
        self.reachable &= bits != 0;
        label
    }

    /// May be left out if the arm is empty and the `if` has no results.
    pub fn begin_else(&mut self) {
        self.close_arm();
        match &mut self.innermost().kind {
            Kind::If { in_else } => {
                *in_else = true;
                self.begin_arm(Op::Else, &[]);
            }
            Kind::KnownIf { condition, in_else } => {
                *in_else = true;
                self.reachable = !*condition;
            }
            _ => {}
        }
    }

    /// `begin_case` must come next.
    pub fn begin_switch(&mut self, selector: Value) -> Value {
        let Some(bits) = self.known(selector) else {
            return self.open(Op::Switch, &[selector], Kind::Switch { has_default: false });
        };
        let label = self.open(Op::Block, &[], Kind::KnownSwitch { selector: Some(bits) });
        self.reachable = false;
        label
    }

    /// No `constants` means the default arm. It comes last, and may be left out as an `else` may.
    pub fn begin_case(&mut self, constants: &[Value]) {
        self.close_arm();
        let kind = self.innermost().kind;
        match kind {
            Kind::Switch { .. } => {
                self.innermost().kind = Kind::Switch { has_default: constants.is_empty() };
                self.begin_arm(Op::Case, constants);
            }
            Kind::KnownSwitch { selector: selector @ Some(_) }
                if constants.is_empty() || constants.iter().any(|&case| self.bits(case) == selector) =>
            {
                self.innermost().kind = Kind::KnownSwitch { selector: None };
                self.reachable = true;
            }
            _ => {}
        }
    }

    /// Also gives the loop's parameters. A body that runs off its end leaves the loop.
    pub fn begin_loop(&mut self, first_values: &[Value], unroll: Unroll) -> (Value, Values) {
        let label = self.open(Op::Loop(unroll), first_values, Kind::Loop { repeats: false });
        let params = (0..).zip(first_values).map(|(index, &first)| match self.reachable {
            true => self.append(Op::Param(index), self.ty(first), &[]),
            false => first,
        });
        (label, params.collect())
    }

    fn terminate(&mut self, op: Op, operands: &[Value]) {
        if self.reachable {
            self.append(op, Type::VOID, operands);
            self.reachable = self.has_gotos;
        }
    }

    pub fn exit(&mut self, label: Value, results: &[Value]) {
        if self.reachable {
            let exit = Value::inst(self.insts.len());
            self.enclosing(label).exits.push(exit);
            self.terminate(Op::Exit(label), results);
        }
    }

    pub fn repeat(&mut self, label: Value, next_values: &[Value]) {
        if self.reachable {
            self.enclosing(label).kind = Kind::Loop { repeats: true };
            self.terminate(Op::Continue(label), next_values);
        }
    }

    pub fn ret(&mut self, value: Option<Value>) {
        self.terminate(Op::Return, value.as_slice());
    }

    pub fn unreachable(&mut self) {
        self.terminate(Op::Unreachable, &[]);
    }

    pub fn label(&mut self, number: u32) {
        self.label_with(number, Unroll::Unspecified, &[]);
    }

    /// A label that takes values of these types. Gives its parameters.
    pub fn label_with(&mut self, number: u32, unroll: Unroll, params: &[Type]) -> Values {
        debug_assert!(self.has_gotos);
        self.append(Op::Label(number, unroll), Type::VOID, &[]);
        (0..).zip(params).map(|(index, &ty)| self.append(Op::Param(index), ty, &[])).collect()
    }

    pub fn goto(&mut self, number: u32) {
        self.goto_with(number, &[]);
    }

    pub fn goto_with(&mut self, number: u32, values: &[Value]) {
        self.terminate(Op::Goto(number), values);
    }

    /// Closes the innermost construct and gives its results. If nothing exits it there are none, and
    /// what follows is unreachable.
    pub fn end(&mut self) -> Values {
        match self.innermost().kind {
            Kind::If { in_else: false } | Kind::KnownIf { in_else: false, .. } => self.begin_else(),
            Kind::Switch { has_default: false } | Kind::KnownSwitch { selector: Some(_) } => {
                self.begin_case(&[])
            }
            _ => {}
        }
        self.close_arm();
        let OpenConstruct { label, kind, exits, guards } = self.open.pop().expect("a construct is open");
        match kind {
            Kind::Unreachable => return Values::new(),
            Kind::Loop { repeats: false } => self.loop_to_block(label),
            _ => {}
        }
        self.reachable = !exits.is_empty() || self.has_gotos;
        if let Some(results) = self.nest_guards(label, &exits, &guards) {
            return results;
        }
        let label = self.hand_exits_inward(label, &exits).unwrap_or(label);
        let results = self.close(label, &exits);
        self.note_guard(label, &exits);
        results
    }

    fn close(&mut self, label: Value, exits: &[Value]) -> Values {
        if !self.has_gotos
            && let Some(results) =
                self.dissolve_block(label, exits).or_else(|| self.if_to_selects(label, exits))
        {
            return results;
        }
        self.numbering.forget_after(label);
        let end = self.append(Op::End(label), Type::VOID, &[]);
        if exits.is_empty() {
            self.dead_end = end;
            self.append(Op::Unreachable, Type::VOID, &[]);
            return Values::new();
        }
        self.results(label, exits)
    }

    /// `end` for a construct with one result, which is undefined if nothing exits it.
    pub fn end_with(&mut self, ty: Type) -> Value {
        self.end().first().copied().unwrap_or_else(|| self.undefined(ty))
    }

    /// Builds `if condition { then } else { otherwise }` as a value.
    pub fn choose(
        &mut self,
        condition: Value,
        then: impl FnOnce(&mut Builder) -> Value,
        otherwise: impl FnOnce(&mut Builder) -> Value,
    ) -> Value {
        let label = self.begin_if(condition);
        let value = then(self);
        self.exit(label, &[value]);
        self.begin_else();
        let other = otherwise(self);
        self.exit(label, &[other]);
        self.end_with(self.ty(value))
    }

    fn loop_to_block(&mut self, label: Value) {
        let insts = &mut self.function.insts[label.index()..];
        let (first, count) = (insts[0].first_operand, insts[0].operand_count);
        (insts[0].op, insts[0].operand_count) = (Op::Block, 0);
        for (operand, param) in (first..first + count).zip(&mut insts[1..]) {
            (param.op, param.first_operand, param.operand_count) = (Op::Alias, operand, 1);
        }
    }

    /// If all the exits of a block lie in its last construct, and nothing exits that, they exit it
    /// instead and the block goes. Gives that construct, open again.
    fn hand_exits_inward(&mut self, label: Value, exits: &[Value]) -> Option<Value> {
        let end = self.dead_end;
        if self[label].op != Op::Block
            || self.has_gotos
            || self.keeps_constructs
            || end.index() + 2 != self.insts.len()
        {
            return None;
        }
        let Op::End(inner) = self[end].op else { return None };
        if *exits.first()? < inner {
            return None;
        }
        self.dead_end = Value::NONE;
        self.function.insts.truncate(end.index());
        self.function.insts[label.index()].op = Op::Nop;
        for exit in exits {
            self.function.insts[exit.index()].op = Op::Exit(inner);
        }
        Some(inner)
    }

    /// Notes the construct just closed if it ends `Exit(block), Else, Exit, End`, and is in that block.
    fn note_guard(&mut self, label: Value, exits: &[Value]) {
        let (Some(parent), [.., then, marker, otherwise, end]) =
            (self.open.last_mut(), &self.function.insts[..])
        else {
            return;
        };
        let ending = [Op::Exit(parent.label), Op::Else, Op::Exit(label), Op::End(label)];
        if exits.len() == 1 && [then.op, marker.op, otherwise.op, end.op] == ending {
            parent.guards.push(label);
        }
    }

    /// If a block is only left by a few guards and at its end, what follows each guard becomes its
    /// `else` arm, and the block goes. Early returns and `continue`s have this shape.
    fn nest_guards(&mut self, label: Value, exits: &[Value], guards: &[Value]) -> Option<Values> {
        let (&(mut last), guard_exits) = exits.split_last()?;
        let fits = guards.len() == guard_exits.len() && (1..=MAX_GUARDS).contains(&guards.len());
        let is_allowed = self.numbered && !self.keeps_constructs && self[label].op == Op::Block;
        if !fits || !is_allowed || last.index() + 1 != self.insts.len() {
            return None;
        }
        self.erase(label);
        let mut results = Values::new();
        for (position, (&guard, &then)) in guards.iter().zip(guard_exits).enumerate().rev() {
            if position + 1 < guards.len() {
                last = self.append(Op::Exit(guard), Type::VOID, &results);
            }
            self.erase(Value::inst(then.index() + 2));
            self.erase(Value::inst(then.index() + 3));
            for exit in [then, last] {
                self.function.insts[exit.index()].op = Op::Exit(guard);
            }
            results = self.close(guard, &[then, last]);
        }
        Some(results)
    }

    fn dissolve_block(&mut self, label: Value, exits: &[Value]) -> Option<Values> {
        let results = match (self[label].op, exits) {
            (Op::Block, []) => Values::new(),
            (Op::Block, [exit]) if exit.index() + 1 == self.insts.len() => {
                let exit = self.function.insts.pop()?;
                self.operands(&exit).into()
            }
            _ => return None,
        };
        self.function.insts[label.index()].op = Op::Nop;
        Some(results)
    }

    /// When optimising, arms that only do a little arithmetic count as empty: both are computed.
    fn if_to_selects(&mut self, label: Value, exits: &[Value]) -> Option<Values> {
        let (&[then, otherwise], Op::If) = (exits, self[label].op) else { return None };
        let insts = &self.insts[label.index()..];
        let most = if self.numbered && !self.keeps_constructs { MAX_SPECULATED_IN_CHAIN } else { 0 };
        if insts.len() > 4 + 2 * most || self.operands(&self[then]).iter().any(|&it| self.ty(it).is_handle())
        {
            return None;
        }
        let count = |test: fn(Op) -> bool| insts.iter().filter(|inst| test(inst.op)).count();
        let most = most.min(MAX_SPECULATED + SPECULATED_PER_LINK * count(|op| op == Op::Select));
        if count(is_cheap) > most || count(|op| !is_cheap(op) && op != Op::Nop) != 4 {
            return None;
        }
        // What is now computed on both paths may overflow on the one that did not ask for it.
        self.function.insts[label.index()..].iter_mut().for_each(|inst| inst.no_signed_wrap = false);
        let condition = self.operands(&self[label])[0];
        let [if_true, if_false] =
            [then, otherwise].map(|exit| Values::from_slice(self.operands(&self[exit])));
        for marker in [label, then, Value::inst(then.index() + 1), otherwise] {
            self.erase(marker);
        }
        while self.function.insts.len() > label.index()
            && self.function.insts.pop_if(|inst| inst.op == Op::Nop).is_some()
        {}
        Some(if_true.iter().zip(if_false).map(|(&a, b)| self.select(condition, a, b)).collect())
    }

    fn results(&mut self, label: Value, exits: &[Value]) -> Values {
        let slot =
            |builder: &Builder, exit: Value, index: u32| (builder[exit].first_operand + index) as usize;
        let mut kept = 0;
        let mut results = Values::new();
        for index in 0..self[exits[0]].operand_count {
            let value = self.function.operands[slot(self, exits[0], index)];
            let agreed = exits.iter().all(|&exit| self.function.operands[slot(self, exit, index)] == value);
            if agreed && (value.is_constant() || value < label) {
                results.push(value);
                continue;
            }
            for &exit in exits {
                let (from, to) = (slot(self, exit, index), slot(self, exit, kept));
                self.function.operands[to] = self.function.operands[from];
            }
            results.push(self.append(Op::Result(kept), self.ty(value), &[]));
            kept += 1;
        }
        for exit in exits {
            self.function.insts[exit.index()].operand_count = kept;
        }
        results
    }
}
