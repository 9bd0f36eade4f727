//! Statements. `jump` has those that label and leave.

use super::attribute::Attributes;
use super::{Open, Parser, Result};
use crate::scope::Entity;
use crate::tree::{ExprId, ExprKind, Stmt, StmtId};
use crate::types::Type;
use smallvec::SmallVec;
use spiracl_ir::Unroll;
use spiracl_preprocessor::{TokenKind, kw};

/// Where a compound statement's items and variables begin on the parser's stacks, and the one that encloses
/// it.
pub struct Frame {
    statements: usize,
    locals: usize,
    outer: super::jump::ListState,
}

impl Parser<'_, '_> {
    pub(super) fn push_statement(&mut self, statement: Stmt) {
        let id = self.tree.add_stmt(statement);
        self.statements.push(id);
    }

    pub(super) fn open_compound(&mut self) -> Frame {
        Frame { statements: self.statements.len(), locals: self.locals.len(), outer: self.begin_list() }
    }

    pub(super) fn close_compound(&mut self, frame: Frame) -> StmtId {
        if self.end_list(frame.outer) {
            for &variable in &self.locals[frame.locals..] {
                self.tree[variable].bypassed = true;
            }
        }
        let variables = self.tree.add_list(&self.locals[frame.locals..]);
        let body = self.tree.add_list(&self.statements[frame.statements..]);
        self.locals.truncate(frame.locals);
        self.statements.truncate(frame.statements);
        self.tree.add_stmt(Stmt::Compound { variables, body })
    }

    /// A compound statement in the scope that is already open.
    pub(super) fn braced_items(&mut self) -> Result<StmtId> {
        let contract = self.pragmas.contract;
        self.expect(TokenKind::LBrace)?;
        let frame = self.open_compound();
        while !matches!(self.token.kind, TokenKind::RBrace | TokenKind::Eof) {
            let open = self.open;
            if self.item().is_err() {
                self.recover(open);
            }
        }
        self.pragmas.contract = contract;
        let compound = self.close_compound(frame);
        self.expect(TokenKind::RBrace).map(|()| compound)
    }

    pub(super) fn compound(&mut self) -> Result<StmtId> {
        self.scopes.open();
        let compound = self.nested(Self::braced_items);
        self.scopes.close();
        compound
    }

    /// A label, a declaration or a statement, which is added to the open compound statement.
    fn item(&mut self) -> Result {
        while self.eat_word(kw::__EXTENSION__) {}
        if self.at_label() {
            return self.label();
        }
        if self.token.is(kw::__LABEL__) {
            return self.local_labels();
        }
        let mut unroll = Unroll::Unspecified;
        if self.at_attribute() && self.attributed_declaration(&mut unroll)? {
            return Ok(());
        }
        if self.at_declaration() {
            return self.declaration();
        }
        let statement = self.unlabelled(unroll)?;
        self.statements.push(statement);
        Ok(())
    }

    /// Reads attributes, and the declaration that they belong to if one follows.
    #[inline(never)]
    fn attributed_declaration(&mut self, unroll: &mut Unroll) -> Result<bool> {
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        *unroll = attributes.unroll.unwrap_or_default();
        if !self.at_declaration() {
            return Ok(false);
        }
        let specifiers = self.specifiers_after(attributes)?;
        self.declarators(&specifiers).map(|()| true)
    }

    fn at_declaration(&mut self) -> bool {
        // Two names in a row can only be a declaration, whose type is misspelt.
        self.begins_type(self.token)
            || self.token.is(kw::STATIC_ASSERT)
            || self.is_name(self.next)
                && self.at_name()
                && matches!(self.lookup(self.token.symbol), Entity::Undeclared | Entity::Invalid)
    }

    /// The body of an `if`, a loop or a `switch`. An error in it is recovered from here.
    fn substatement(&mut self) -> Result<StmtId> {
        let open = self.open;
        let statement = self.nested(|parser| match parser.at_label() {
            true => parser.labelled(),
            false => parser.unlabelled(Unroll::Unspecified),
        });
        if statement.is_err() {
            self.recover(open);
        }
        Ok(statement.unwrap_or_else(|_| self.tree.add_stmt(Stmt::Empty)))
    }

    /// One statement with any labels before it, as a compound statement.
    pub(super) fn labelled(&mut self) -> Result<StmtId> {
        let frame = self.open_compound();
        let mut result = Ok(());
        while result.is_ok() && self.at_label() {
            result = self.label();
        }
        let result = result.and_then(|()| self.unlabelled(Unroll::Unspecified));
        self.statements.extend(result);
        let compound = self.close_compound(frame);
        result.map(|_| compound)
    }

    fn unlabelled(&mut self, mut unroll: Unroll) -> Result<StmtId> {
        if self.at(TokenKind::Pragma) || self.at_attribute() || unroll != Unroll::Unspecified {
            unroll = self.loop_hints(unroll)?;
        }
        let word = if self.at(TokenKind::Identifier) { self.token.symbol } else { Default::default() };
        let statement = match word {
            kw::IF => return self.if_chain(),
            kw::FOR => return self.for_loop(unroll),
            kw::WHILE => self.while_loop(unroll)?,
            kw::DO => self.do_loop(unroll)?,
            kw::SWITCH => self.switch()?,
            kw::GOTO | kw::BREAK | kw::CONTINUE | kw::RETURN => self.jump()?,
            kw::ELSE => return self.fail(self.token.loc, "this 'else' has no 'if'"),
            kw::__ASM | kw::__ASM__ => return self.fail(self.token.loc, "inline assembly is not supported"),
            _ if self.at(TokenKind::LBrace) => return self.compound(),
            _ if self.eat(TokenKind::Semicolon) => Stmt::Empty,
            _ => {
                let expr = self.expression()?;
                let expr = self.rvalue(expr)?;
                self.expect(TokenKind::Semicolon)?;
                Stmt::Expr(expr)
            }
        };
        Ok(self.tree.add_stmt(statement))
    }

    /// Pragmas and attributes before a statement.
    #[inline(never)]
    fn loop_hints(&mut self, mut unroll: Unroll) -> Result<Unroll> {
        let loc = if self.at(TokenKind::Pragma) { self.next.loc } else { self.token.loc };
        while self.at(TokenKind::Pragma) || self.at_attribute() {
            let mut attributes = Attributes::default();
            self.attributes(&mut attributes)?;
            let asked = attributes.unroll.or_else(|| self.at(TokenKind::Pragma).then(|| self.loop_pragma()));
            unroll = asked.filter(|&asked| asked != Unroll::Unspecified).unwrap_or(unroll);
        }
        if unroll != Unroll::Unspecified
            && ![kw::FOR, kw::WHILE, kw::DO].iter().any(|&word| self.token.is(word))
        {
            self.error(loc, "a request to unroll must come just before a 'for', 'while' or 'do' loop");
        }
        Ok(unroll)
    }

    /// Reads what stands between a statement's parentheses. After an error there, the body is still checked.
    pub(super) fn header<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        let outside = self.open;
        self.expect(TokenKind::LParen)?;
        let parsed = parse(self).and_then(|parsed| self.expect(TokenKind::RParen).map(|()| parsed));
        if parsed.is_err() {
            self.skip_header(outside);
        }
        Ok(parsed.ok())
    }

    #[cold]
    fn skip_header(&mut self, outside: Open) {
        while self.open.parentheses > outside.parentheses && !self.at(TokenKind::Eof) {
            let is_brace = matches!(self.token.kind, TokenKind::LBrace | TokenKind::RBrace);
            if is_brace && self.open.braces == outside.braces {
                break;
            }
            self.advance();
        }
        self.open.parentheses = outside.parentheses;
    }

    fn test(&mut self) -> Result<ExprId> {
        let condition = self.expression()?;
        self.truth(condition)
    }

    fn condition(&mut self) -> Result<ExprId> {
        let condition = self.header(Self::test)?;
        Ok(condition.unwrap_or_else(|| self.constant(0, Type::BOOL, self.previous)))
    }

    fn if_chain(&mut self) -> Result<StmtId> {
        let mut arms = SmallVec::<[(ExprId, StmtId); 4]>::new();
        let mut decided = false;
        let mut otherwise = loop {
            self.advance();
            let condition = self.condition()?;
            let known = self.tree.constant(condition);
            arms.push((condition, self.arm(decided || known == Some(0))?));
            decided |= known == Some(1);
            if !self.eat_word(kw::ELSE) {
                break None;
            }
            if !self.token.is(kw::IF) {
                break Some(self.arm(decided)?);
            }
        };
        loop {
            let (condition, then) = arms.pop().expect("a chain has an arm");
            let statement = self.tree.add_stmt(Stmt::If { condition, then, otherwise });
            if arms.is_empty() {
                return Ok(statement);
            }
            otherwise = Some(statement);
        }
    }

    /// The library's dead arms are not read: they may be for another type, and would pull in what they name.
    fn arm(&mut self, dead: bool) -> Result<StmtId> {
        if dead && self.in_library() && self.at(TokenKind::LBrace) {
            self.skip_group();
            return Ok(self.tree.add_stmt(Stmt::Empty));
        }
        self.substatement()
    }

    fn loop_body(&mut self) -> Result<StmtId> {
        self.jumps.loops += 1;
        let body = self.substatement();
        self.jumps.loops -= 1;
        body
    }

    fn while_loop(&mut self, unroll: Unroll) -> Result<Stmt> {
        self.advance();
        let condition = Some(self.condition()?);
        Ok(Stmt::Loop { condition, step: None, body: self.loop_body()?, tests_first: true, unroll })
    }

    fn do_loop(&mut self, unroll: Unroll) -> Result<Stmt> {
        self.advance();
        let body = self.loop_body()?;
        if !self.eat_word(kw::WHILE) {
            return Err(self.unexpected("'while'"));
        }
        let condition = Some(self.condition()?);
        self.expect(TokenKind::Semicolon)?;
        Ok(Stmt::Loop { condition, step: None, body, tests_first: false, unroll })
    }

    /// A compound statement of the first clause and the loop.
    fn for_loop(&mut self, unroll: Unroll) -> Result<StmtId> {
        self.advance();
        self.scopes.open();
        let frame = self.open_compound();
        let result = self.header(Self::for_clauses).and_then(|clauses| {
            let (condition, step) = clauses.unwrap_or_default();
            let body = self.loop_body()?;
            self.push_statement(Stmt::Loop { condition, step, body, tests_first: true, unroll });
            Ok(())
        });
        let compound = self.close_compound(frame);
        self.scopes.close();
        result.map(|()| compound)
    }

    fn for_clauses(&mut self) -> Result<(Option<ExprId>, Option<ExprId>)> {
        if self.at_declaration() {
            self.declaration()?;
        } else {
            if let Some(first) = self.clause(TokenKind::Semicolon, Self::rvalue)? {
                self.push_statement(Stmt::Expr(first));
            }
            self.expect(TokenKind::Semicolon)?;
        }
        let condition = self.clause(TokenKind::Semicolon, Self::truth)?;
        self.expect(TokenKind::Semicolon)?;
        Ok((condition, self.clause(TokenKind::RParen, Self::rvalue)?))
    }

    /// An expression that may be left out before `end`.
    pub(super) fn clause(
        &mut self,
        end: TokenKind,
        check: fn(&mut Self, ExprId) -> Result<ExprId>,
    ) -> Result<Option<ExprId>> {
        if self.at(end) {
            return Ok(None);
        }
        let expr = self.expression()?;
        check(self, expr).map(Some)
    }

    /// `({ ... })`, from its brace.
    #[inline(never)]
    pub(super) fn statement_expression(&mut self) -> Result<ExprId> {
        let loc = self.token.loc;
        if self.function.is_none() {
            return self.fail(loc, "a statement expression can only be inside a function");
        }
        let compound = self.sealed(Self::compound)?;
        let last = match self.tree[compound] {
            Stmt::Compound { body, .. } => self.tree.list(body).next_back().map(|last| self.tree[last]),
            _ => None,
        };
        let ty = if let Some(Stmt::Expr(value)) = last { self.value_type(value) } else { Type::VOID };
        Ok(self.node(ExprKind::Statements(compound), ty, loc))
    }
}
