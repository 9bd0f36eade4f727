//! `switch`.
//!
//! The IR's arms never fall through, so the parts of a switch that may fall into one another are joined in
//! one arm. There each part runs if the selector chose it or an earlier part, which needs neither copies nor
//! nesting. A switch with a label inside it, in a function with gotos, becomes a jump to each case instead.

use super::body::Lowerer;
use crate::tree::{ExprId, Label, LabelId, List, Stmt, StmtId};
use spiracl_ir::{BinaryOp, Compare, UnaryOp, Value, Values};

/// Cases that follow one another, and the statements from there to the next case.
struct Part<'a> {
    constants: Values,
    is_default: bool,
    items: &'a [StmtId],
}

impl Lowerer<'_> {
    #[inline(never)]
    pub fn switch(&mut self, selector: ExprId, body: StmtId, cases: List<LabelId>, plain: bool) {
        let selector = self.value(selector);
        let selector = self.collapse_ranges(selector, cases);
        let outer = self.break_to;
        match self.tree[body] {
            Stmt::Compound { variables, body } if plain || !self.body.has_gotos => {
                let items = self.enter(variables, body);
                self.structured_switch(selector, &items);
            }
            _ => self.jumping_switch(selector, body, cases),
        }
        self.break_to = outer;
    }

    /// Maps every value in a case's range to the lowest.
    fn collapse_ranges(&mut self, selector: Value, cases: List<LabelId>) -> Value {
        let ty = self.b.ty(selector);
        self.tree.list(cases).fold(selector, |collapsed, case| match self.tree[case] {
            Label::Case(low, high) if low != high => {
                let (span, low) = (high.wrapping_sub(low), self.b.splat_bits(ty, low));
                let above = self.b.binary(BinaryOp::Sub, selector, low);
                let inside = self.b.compare_with(Compare::ULe, above, span as i64);
                self.b.select(inside, low, collapsed)
            }
            _ => collapsed,
        })
    }

    fn jumping_switch(&mut self, selector: Value, body: StmtId, cases: List<LabelId>) {
        self.break_to = self.b.begin_block();
        self.b.begin_switch(selector);
        let mut default = None;
        for case in self.tree.list(cases) {
            let Label::Case(low, _) = self.tree[case] else {
                default = Some(case);
                continue;
            };
            let constant = self.b.splat_bits(self.b.ty(selector), low);
            self.b.begin_case(&[constant]);
            self.b.goto(self.label_number(case));
        }
        self.b.begin_case(&[]);
        match default {
            Some(case) => self.b.goto(self.label_number(case)),
            None => self.b.exit(self.break_to, &[]),
        }
        self.b.end();
        self.statement(body);
        self.b.end();
    }

    fn case_at(&self, item: StmtId) -> Option<Label> {
        let Stmt::Label(label) = self.tree[item] else { return None };
        Some(self.tree[label]).filter(|label| !matches!(label, Label::Named { .. }))
    }

    fn parts<'i>(&mut self, selector: Value, mut items: &'i [StmtId]) -> Vec<Part<'i>> {
        let mut parts = Vec::new();
        while !items.is_empty() {
            let mut part = Part { constants: Values::new(), is_default: false, items };
            while let Some(case) = items.first().and_then(|&item| self.case_at(item)) {
                match case {
                    Label::Case(low, _) => part.constants.push(self.b.splat_bits(self.b.ty(selector), low)),
                    _ => part.is_default = true,
                }
                items = &items[1..];
            }
            (part.items, items) =
                items.split_at(items.iter().take_while(|&&item| self.case_at(item).is_none()).count());
            // What comes before the first case never runs.
            if part.is_default || !part.constants.is_empty() {
                parts.push(part);
            }
        }
        parts
    }

    /// Whether control may run off the end of a statement, as far as its form shows.
    fn may_complete(&self, mut id: Option<StmtId>) -> bool {
        loop {
            id = match id.map(|id| self.tree[id]) {
                Some(Stmt::Break | Stmt::Continue | Stmt::Return(_) | Stmt::Goto(_)) => return false,
                Some(Stmt::Compound { body, .. }) => self.last_statement(self.tree.list(body)),
                Some(Stmt::If { then, otherwise, .. }) if !self.may_complete(Some(then)) => otherwise,
                _ => return true,
            };
        }
    }

    fn last_statement(&self, mut items: impl DoubleEndedIterator<Item = StmtId>) -> Option<StmtId> {
        items.rfind(|&item| !matches!(self.tree[item], Stmt::Empty))
    }

    fn structured_switch(&mut self, selector: Value, items: &[StmtId]) {
        let parts = self.parts(selector, items);
        let falls =
            |part: &Part, _: &Part| self.may_complete(self.last_statement(part.items.iter().copied()));
        let mut arms: Vec<&[Part]> = parts.chunk_by(falls).collect();
        let has_default = |arm: &[Part]| arm.iter().any(|part| part.is_default);
        arms.sort_by_cached_key(|arm| has_default(arm));
        self.break_to = self.b.begin_switch(selector);
        for arm in arms {
            let constants: Values = arm.iter().flat_map(|part| part.constants.iter().copied()).collect();
            self.b.begin_case(if has_default(arm) { &[] } else { &constants });
            self.joined_parts(selector, arm);
        }
        self.b.end();
    }

    fn joined_parts(&mut self, selector: Value, arm: &[Part]) {
        let Some((last, earlier)) = arm.split_last() else { return };
        let mut entered = None;
        for (position, part) in earlier.iter().enumerate() {
            entered = if part.is_default {
                // The selector chose this arm, so it chose this part or an earlier one unless it chose a
                // later one.
                let later = arm[position + 1..].iter().flat_map(|later| &later.constants);
                self.matches(selector, later, None).map(|later| self.b.unary(UnaryOp::Not, later))
            } else {
                self.matches(selector, &part.constants, entered)
            };
            let guard = entered.unwrap_or_else(|| self.b.bool(true));
            self.b.begin_if(guard);
            self.items(part.items);
            self.b.end();
        }
        self.items(last.items);
    }

    /// Whether `already` holds or the selector is one of `constants`.
    fn matches<'c>(
        &mut self,
        selector: Value,
        constants: impl IntoIterator<Item = &'c Value>,
        already: Option<Value>,
    ) -> Option<Value> {
        constants.into_iter().fold(already, |already, &constant| {
            let equal = self.b.compare(Compare::Eq, selector, constant);
            Some(already.map_or(equal, |already| self.b.binary(BinaryOp::Or, already, equal)))
        })
    }
}
