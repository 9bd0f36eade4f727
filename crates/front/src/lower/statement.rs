//! Statements, as constructs.
//!
//! In a function whose gotos are all structured, each label ends a block that opens before the statement that
//! holds its first `goto`, or earlier if blocks would otherwise cross. In any other function, every `goto`
//! and label is left to the structuriser.

use super::body::Lowerer;
use super::expression::NESTED_ARMS;
use super::place::Place;
use crate::tree::{ExprId, Id, Label, LabelId, List, Stmt, StmtId, VariableId};
use crate::types::Type;
use smallvec::SmallVec;
use spiracl_ir::{Unroll, Value};

pub type Statements = SmallVec<[StmtId; 8]>;

impl Lowerer<'_> {
    pub fn statement(&mut self, id: StmtId) {
        if !self.b.is_reachable() {
            return;
        }
        self.depth += 1;
        match self.tree[id] {
            Stmt::Empty => {}
            Stmt::Expr(expr) => self.discard(expr),
            Stmt::Initialize(variable) => self.initialize(variable),
            Stmt::Compound { variables, body } => {
                let items = self.enter(variables, body);
                self.items(&items);
            }
            Stmt::If { .. } => self.if_chain(id),
            Stmt::Loop { condition, step, body, tests_first, unroll } => {
                let (before, after) = if tests_first { (condition, None) } else { (None, condition) };
                self.repeat([before, step, after], body, unroll);
            }
            Stmt::Switch { selector, body, cases, plain } => self.switch(selector, body, cases, plain),
            Stmt::Label(label) if self.body.has_gotos => self.b.label(self.label_number(label)),
            Stmt::Label(_) => {}
            Stmt::Goto(label) if self.body.has_gotos => self.b.goto(self.label_number(label)),
            Stmt::Goto(label) => self.b.exit(self.label_blocks[self.label_number(label) as usize], &[]),
            Stmt::Break => self.b.exit(self.break_to, &[]),
            Stmt::Continue => self.b.exit(self.continue_to, &[]),
            Stmt::Return(value) => self.return_statement(value),
        }
        self.depth -= 1;
    }

    pub fn label_number(&self, label: LabelId) -> u32 {
        (label.index() - self.body.labels.start) as u32
    }

    /// Allocates a compound statement's variables, and gives its items.
    pub fn enter(&mut self, variables: List<VariableId>, body: List<StmtId>) -> Statements {
        if !self.body.has_gotos {
            self.tree.list(variables).for_each(|variable| self.allocate(variable));
        }
        self.tree.list(body).collect()
    }

    /// Consecutive items of a compound statement.
    pub fn items(&mut self, items: &[StmtId]) {
        if self.body.labels.is_empty() || self.body.has_gotos {
            return items.iter().for_each(|&item| self.statement(item));
        }
        let mut blocks = self.goto_blocks(items);
        for (position, &item) in items.iter().enumerate() {
            while let Some((_, label)) = blocks.pop_if(|(start, _)| *start == position) {
                let number = self.label_number(label) as usize;
                self.label_blocks[number] = self.b.begin_block();
            }
            if self.goto_target(item).is_some() {
                self.b.end();
            }
            self.statement(item);
        }
    }

    /// The label that an item is, and the first `goto` to it.
    fn goto_target(&self, item: StmtId) -> Option<(LabelId, StmtId)> {
        let Stmt::Label(label) = self.tree[item] else { return None };
        let Label::Named { first_goto } = self.tree[label] else { return None };
        Some((label, first_goto?))
    }

    /// Where the block of each label opens, with the first to open last.
    #[inline(never)]
    fn goto_blocks(&self, items: &[StmtId]) -> Vec<(usize, LabelId)> {
        let (mut blocks, mut outermost) = (Vec::new(), Vec::<(usize, usize)>::new());
        for (end, &item) in items.iter().enumerate() {
            let Some((label, goto)) = self.goto_target(item) else { continue };
            let mut start = items.partition_point(|&item| item < goto);
            while let Some((inner_start, _)) = outermost.pop_if(|(_, inner_end)| *inner_end >= start) {
                start = start.min(inner_start);
            }
            outermost.push((start, end));
            blocks.push((start, label));
        }
        blocks.sort_by_key(|&(start, _)| std::cmp::Reverse(start));
        blocks
    }

    /// `({ ... })`. An aggregate's value goes `into` a place.
    #[inline(never)]
    pub fn statement_expression(&mut self, compound: StmtId, into: Option<Place>) -> Value {
        let Stmt::Compound { variables, body } = self.tree[compound] else { return Value::NONE };
        let mut items = self.enter(variables, body);
        let last = match items.last().map(|&last| self.tree[last]) {
            Some(Stmt::Expr(value)) if !self.tree[value].ty.is(Type::VOID) => items.pop().map(|_| value),
            _ => None,
        };
        // A `goto` in the last item cannot be to a label of this statement, since those all come before it.
        self.items(&items);
        match (last, into) {
            (Some(value), Some(place)) => self.initialize_place(place, value),
            (Some(value), None) => return self.value(value),
            (None, _) => {}
        }
        Value::NONE
    }

    fn if_chain(&mut self, id: StmtId) {
        let parts = |id: StmtId| match self.tree[id] {
            Stmt::If { condition, then, otherwise } => Some((condition, then, otherwise)),
            _ => None,
        };
        let arms: SmallVec<[_; 2]> =
            std::iter::successors(parts(id), |&(.., otherwise)| parts(otherwise?)).collect();
        let flat =
            (arms.len() > 1 && self.depth + arms.len() as u32 > NESTED_ARMS).then(|| self.b.begin_block());
        let depth = self.depth;
        for &(condition, then, _) in &arms {
            let condition = self.value(condition);
            self.b.begin_if(condition);
            self.statement(then);
            if let Some(block) = flat {
                self.b.exit(block, &[]);
                self.b.end();
            } else {
                self.b.begin_else();
                self.depth += 1;
            }
        }
        if let Some(&(.., Some(otherwise))) = arms.last() {
            self.statement(otherwise);
        }
        self.depth = depth;
        for _ in 0..if flat.is_some() { 1 } else { arms.len() } {
            self.b.end();
        }
    }

    pub fn leave_unless(&mut self, condition: Value, label: Value) {
        self.b.begin_if(condition);
        self.b.begin_else();
        self.b.exit(label, &[]);
        self.b.end();
    }

    fn repeat(&mut self, [test_before, step, test_after]: [Option<ExprId>; 3], body: StmtId, unroll: Unroll) {
        let (label, _) = self.b.begin_loop(&[], unroll);
        let test = |this: &mut Self, condition: Option<ExprId>| {
            if let Some(condition) = condition {
                let condition = this.value(condition);
                this.leave_unless(condition, label);
            }
        };
        test(self, test_before);
        let outer = (self.break_to, self.continue_to);
        (self.break_to, self.continue_to) = (label, self.b.begin_block());
        self.statement(body);
        self.b.end();
        (self.break_to, self.continue_to) = outer;
        step.into_iter().for_each(|step| self.discard(step));
        test(self, test_after);
        self.b.repeat(label, &[]);
        self.b.end();
    }

    fn return_statement(&mut self, value: Option<ExprId>) {
        let result = value.and_then(|value| match self.tree[value].ty.unqualified() {
            Type::VOID => {
                self.discard(value);
                None
            }
            ty if self.types.is_aggregate(ty) => {
                self.initialize_place(self.natural(self.b.argument(0), ty), value);
                None
            }
            _ => Some(self.value(value)),
        });
        self.b.ret(result);
    }
}
