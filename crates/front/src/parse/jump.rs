//! Labels, `switch` and jumps, and whether they keep a function structured.
//!
//! A `goto` is structured if its label is a later item of an enclosing compound statement, with no `case` of
//! that statement in between. A `case` is structured if it is an item of its switch's own body. Statements
//! are numbered as they end, so "inside this open statement" is a comparison of numbers.

use super::{Parser, Result};
use crate::check::Use;
use crate::constant::scalar;
use crate::tree::{Id, Label, LabelId, Stmt, StmtId};
use crate::types::Type;
use rustc_hash::FxHashMap;
use spiracl_preprocessor::{Symbol, Token, TokenKind, kw};
use spiracl_source::{Diagnostic, Loc};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Jumps {
    /// The loops that enclose the token.
    pub loops: u32,
    switches: Vec<Switch>,
    /// Labels with lower numbers are those of other functions, such as the one around a block.
    first_label: usize,
    by_name: FxHashMap<Symbol, LabelId>,
    named: BTreeMap<LabelId, Named>,
    /// The named labels in the order of their definitions.
    defined: Vec<LabelId>,
    list: ListState,
    /// The number of the first statement of the innermost statement expression.
    sealed_from: usize,
    has_gotos: bool,
}

impl Jumps {
    pub fn from_label(first_label: usize) -> Jumps {
        Jumps { first_label, ..Jumps::default() }
    }
}

/// About the innermost open compound statement.
#[derive(Clone, Copy, Default)]
pub struct ListState {
    depth: u32,
    /// A `goto` with a lower number cannot reach a later item by leaving constructs.
    reachable_from: usize,
    has_labels: bool,
}

struct Named {
    name: Symbol,
    first_use: Loc,
    defined: bool,
    /// It is in a statement expression that has ended.
    sealed: bool,
}

struct Switch {
    selector: Type,
    body_depth: u32,
    first_statement: usize,
    plain: bool,
    cases: Vec<LabelId>,
    /// From each case's lowest value to its highest and its place.
    values: BTreeMap<i128, (i128, Loc)>,
    has_default: bool,
}

impl Parser<'_, '_> {
    pub(super) fn begin_list(&mut self) -> ListState {
        let (depth, reachable_from) = (self.jumps.list.depth + 1, self.tree.stmts.len());
        std::mem::replace(&mut self.jumps.list, ListState { depth, reachable_from, has_labels: false })
    }

    /// Gives whether the list that ends had labels.
    pub(super) fn end_list(&mut self, outer: ListState) -> bool {
        std::mem::replace(&mut self.jumps.list, outer).has_labels
    }

    /// Reads the body of a statement expression, which nothing may jump into.
    pub(super) fn sealed(&mut self, parse: impl FnOnce(&mut Self) -> Result<StmtId>) -> Result<StmtId> {
        let outer = std::mem::replace(&mut self.jumps.sealed_from, self.tree.stmts.len());
        let first_label = self.jumps.defined.len();
        let result = parse(self);
        let jumps = &mut self.jumps;
        jumps.sealed_from = outer;
        for label in &jumps.defined[first_label..] {
            jumps.named.entry(*label).and_modify(|named| named.sealed = true);
        }
        result
    }

    /// Reports labels that were never defined, and gives whether the function needs the structuriser.
    pub(super) fn finish_jumps(&mut self) -> bool {
        for named in std::mem::take(&mut self.jumps.named).into_values().filter(|named| !named.defined) {
            self.error(named.first_use, format!("use of undeclared label '{}'", self.spell(named.name)));
        }
        self.jumps.has_gotos
    }

    #[inline]
    pub(super) fn at_label(&self) -> bool {
        self.token.is(kw::CASE)
            || self.next.kind == TokenKind::Colon && (self.token.is(kw::DEFAULT) || self.at_name())
    }

    pub(super) fn local_labels(&mut self) -> Result {
        self.advance();
        loop {
            let name = self.name()?;
            let label = self.tree.add_label(Label::Named { first_goto: None });
            self.scopes.labels.set(name.symbol, Some(label), self.scopes.depth());
            if !self.eat(TokenKind::Comma) {
                return self.expect(TokenKind::Semicolon);
            }
        }
    }

    fn label_named(&mut self, name: Token) -> (LabelId, &mut Named) {
        let new = || self.tree.add_label(Label::Named { first_goto: None });
        let label = self
            .scopes
            .labels
            .get(name.symbol)
            .filter(|label| label.index() >= self.jumps.first_label)
            .unwrap_or_else(|| *self.jumps.by_name.entry(name.symbol).or_insert_with(new));
        let named = Named { name: name.symbol, first_use: name.loc, defined: false, sealed: false };
        (label, self.jumps.named.entry(label).or_insert(named))
    }

    /// Adds a label or a case to the open compound statement.
    #[inline(never)]
    pub(super) fn label(&mut self) -> Result {
        let name = self.advance();
        self.jumps.list.has_labels = true;
        let label = if matches!(name.symbol, kw::CASE | kw::DEFAULT) {
            self.case(name)?
        } else {
            self.define_label(name)
        };
        self.push_statement(Stmt::Label(label));
        self.expect(TokenKind::Colon)
    }

    fn define_label(&mut self, name: Token) -> LabelId {
        let (label, named) = self.label_named(name);
        if std::mem::replace(&mut named.defined, true) {
            self.error(name.loc, format!("redefinition of label '{}'", self.spell(name.symbol)));
        }
        self.jumps.defined.push(label);
        if let Label::Named { first_goto: Some(goto) } = self.tree[label] {
            self.jumps.has_gotos |= goto.index() < self.jumps.list.reachable_from;
            if goto.index() < self.jumps.sealed_from {
                self.error(name.loc, "a goto cannot jump into a statement expression");
            }
        }
        label
    }

    fn case(&mut self, keyword: Token) -> Result<LabelId> {
        let sealed_from = self.jumps.sealed_from;
        let innermost = self.jumps.switches.last().filter(|switch| switch.first_statement > sealed_from);
        let Some(selector) = innermost.map(|switch| switch.selector) else {
            return self
                .fail(keyword.loc, format!("'{}' is not inside a switch", self.spell(keyword.symbol)));
        };
        let mut label = Label::Default;
        if keyword.symbol == kw::CASE {
            let low = scalar::wrap(selector, self.integer_constant()? as u64);
            let ranged = self.eat(TokenKind::Ellipsis);
            label = Label::Case(
                low,
                if ranged { scalar::wrap(selector, self.integer_constant()? as u64) } else { low },
            );
        }
        let id = self.tree.add_label(label);
        let jumps = &mut self.jumps;
        let switch = jumps.switches.last_mut().expect("a switch is open");
        switch.plain &= switch.body_depth == jumps.list.depth;
        jumps.has_gotos |= !switch.plain;
        jumps.list.reachable_from = self.tree.stmts.len();
        let Label::Case(low, high) = label else {
            switch.cases.push(id);
            if std::mem::replace(&mut switch.has_default, true) {
                self.error(keyword.loc, "a switch can have only one 'default'");
            }
            return Ok(id);
        };
        let (low, high) = (scalar::integer(selector, low), scalar::integer(selector, high));
        match switch.values.range(..=high).next_back() {
            _ if high < low => {
                self.tree[id] = Label::Named { first_goto: None };
                self.warn(keyword.loc, "this case's range is empty");
            }
            Some((&start, &(end, place))) if end >= low => {
                let diagnostic =
                    Diagnostic::error(keyword.loc, format!("duplicate case value {}", low.max(start)));
                self.report(diagnostic.with_note(place, "the earlier case is here"));
            }
            _ => {
                switch.values.insert(low, (high, keyword.loc));
                switch.cases.push(id);
            }
        }
        Ok(id)
    }

    #[inline(never)]
    pub(super) fn switch(&mut self) -> Result<Stmt> {
        let loc = self.advance().loc;
        let selector = self.header(|parser| {
            let selector = parser.expression()?;
            let selector = parser.integer_operand(selector, "the value of a switch")?;
            Ok(parser.promote(selector))
        })?;
        let selector = selector.unwrap_or_else(|| self.constant(0, Type::LONG, loc));
        // Keeps the switch's number above that of a statement expression that opens just before it.
        self.tree.add_stmt(Stmt::Empty);
        self.jumps.switches.push(Switch {
            selector: self.value_type(selector),
            body_depth: self.jumps.list.depth + 1,
            first_statement: self.tree.stmts.len(),
            plain: true,
            cases: Vec::new(),
            values: BTreeMap::new(),
            has_default: false,
        });
        let labels = self.jumps.defined.len();
        let body = if self.at(TokenKind::LBrace) { self.compound() } else { self.nested(Self::labelled) };
        let switch = self.jumps.switches.pop().expect("a switch is open");
        let plain = switch.plain && labels == self.jumps.defined.len();
        Ok(Stmt::Switch { selector, body: body?, cases: self.tree.add_list(&switch.cases), plain })
    }

    /// `goto`, `break`, `continue` or `return`.
    #[inline(never)]
    pub(super) fn jump(&mut self) -> Result<Stmt> {
        let keyword = self.advance();
        let statement = match keyword.symbol {
            kw::GOTO => self.goto()?,
            kw::RETURN => self.return_statement(keyword.loc)?,
            kw::CONTINUE if self.jumps.loops > 0 => Stmt::Continue,
            kw::CONTINUE => return self.fail(keyword.loc, "'continue' is not inside a loop"),
            _ if self.jumps.loops > 0 || !self.jumps.switches.is_empty() => Stmt::Break,
            _ => return self.fail(keyword.loc, "'break' is not inside a loop or a switch"),
        };
        self.expect(TokenKind::Semicolon).map(|()| statement)
    }

    fn goto(&mut self) -> Result<Stmt> {
        let name = self.name()?;
        let (label, &mut Named { defined, sealed, .. }) = self.label_named(name);
        if sealed {
            return self.fail(name.loc, "a goto cannot jump into a statement expression");
        }
        self.jumps.has_gotos |= defined;
        let this = StmtId::from_index(self.tree.stmts.len());
        if let Label::Named { first_goto } = &mut self.tree[label] {
            first_goto.get_or_insert(this);
        }
        Ok(Stmt::Goto(label))
    }

    fn return_statement(&mut self, loc: Loc) -> Result<Stmt> {
        let value = self.clause(TokenKind::Semicolon, Self::rvalue)?;
        self.infer_block_result(value.map_or(Type::VOID, |value| self.value_type(value)), loc)?;
        let function = &self.tree[self.function.expect("statements are in functions")];
        let (name, result) = (function.name, self.types.signature(function.signature).result);
        let Some(value) = value else {
            if !result.is(Type::VOID) {
                self.error(
                    loc,
                    format!("'{}' must return a value of type '{}'", self.spell(name), self.show(result)),
                );
            }
            return Ok(Stmt::Return(None));
        };
        if result.is(Type::VOID) && !self.tree[value].ty.is(Type::VOID) {
            return self
                .fail(loc, format!("'{}' returns 'void', so it cannot return a value", self.spell(name)));
        }
        Ok(Stmt::Return(Some(self.convert_for(Use::Result, value, result)?)))
    }
}
