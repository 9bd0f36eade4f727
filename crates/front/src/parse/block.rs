//! Blocks: `^int (int n) { return n * scale; }`.
//!
//! OpenCL C lets a block be called, or initialise a variable that never changes, and nothing else. So each call
//! knows its block, and no block exists at run time. A literal becomes a function whose first parameters are
//! what it captures, and its value is that function with the arguments for them. A block variable is a name for
//! such a value, whose arguments it copies when it is declared.

use super::specifier::StorageClass;
use super::{Declarator, Parser, Result};
use crate::check::Use;
use crate::scope::Entity;
use crate::tree::{
    Definition, Expr, ExprId, ExprKind, Function, FunctionId, List, Stmt, Storage, Variable, VariableId,
};
use crate::types::{CONST, Kind, Parameter, Signature, Type, Written};
use spiracl_builtins::Space;
use spiracl_ir::{Inlining, Linkage};
use spiracl_preprocessor::{Symbol, Token, TokenKind, kw};
use spiracl_source::Loc;
use std::collections::BTreeMap;

/// A literal whose body is being read.
pub struct OpenBlock {
    /// The depth of the scope that the literal stands in.
    outside: u32,
    /// From a variable of the enclosing function or block to the parameter that stands for it.
    captures: BTreeMap<VariableId, VariableId>,
    result: BlockResult,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum BlockResult {
    Written,
    /// The first `return` will decide it.
    Open,
    Inferred,
}

impl Parser<'_, '_> {
    /// Consumes a `^`.
    pub(super) fn caret(&mut self) -> Loc {
        let loc = self.advance().loc;
        if let Some(lack) = self.dialect.lack(200, None) {
            self.error(loc, format!("a block {lack}"));
        }
        loc
    }

    pub(super) fn block_of(&mut self, function: Type, loc: Loc) -> Result<Type> {
        match self.types.kind(function) {
            Kind::Function(signature) if self.types.signature(signature).variadic => {
                self.fail(loc, "a block cannot have a variable number of arguments")
            }
            Kind::Function(_) => {
                let made = self.types.block(function);
                self.within_limits(made, loc)
            }
            _ => self.fail(loc, "a block is declared with its parameters, as in 'int (^name)(void)'"),
        }
    }

    #[inline(never)]
    pub(super) fn block_literal(&mut self) -> Result<ExprId> {
        let loc = self.caret();
        self.skip_attributes()?;
        let result = if self.begins_type(self.token) { BlockResult::Written } else { BlockResult::Open };
        let (function_type, signature) = self.block_head(result == BlockResult::Written, loc)?;
        let ty = self.block_of(function_type, loc)?;
        if !self.at(TokenKind::LBrace) {
            return Err(self.unexpected("the block's '{'"));
        }
        let id = self.tree.add_function(Function {
            name: kw::BLOCK,
            signature,
            linkage: Linkage::Internal,
            inlining: Inlining::Unspecified,
            overloadable: false,
            sibling: None,
            family: None,
            kernel: None,
            captures: None,
            definition: Definition::Missing,
            loc,
        });
        self.open_blocks.push(OpenBlock { outside: self.scopes.depth(), captures: BTreeMap::new(), result });
        let read = self.function_body(id);
        let captures = self.open_blocks.pop().expect("a block is open").captures;
        read?;
        let arguments = self.close_over(id, &captures, loc)?;
        Ok(self.node(ExprKind::Block(id, arguments), ty, loc))
    }

    /// What stands between a literal's `^` and its body, as a function's type and signature.
    fn block_head(&mut self, has_result: bool, loc: Loc) -> Result<(Type, u32)> {
        let mut ty = if has_result { self.type_name()? } else { Type::VOID };
        loop {
            match self.types.kind(ty) {
                Kind::Function(signature) => return Ok((ty, signature)),
                _ => ty = self.function_giving(ty, loc)?,
            }
        }
    }

    /// Makes parameters of a block's captures, and gives the arguments for them.
    fn close_over(
        &mut self,
        id: FunctionId,
        captures: &BTreeMap<VariableId, VariableId>,
        loc: Loc,
    ) -> Result<List<ExprId>> {
        let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
        for (&outer, &inner) in captures {
            let Variable { name, ty, .. } = self.tree[inner];
            parameters.push(Parameter { name, ty, loc, written: Written::Plainly, literal: false });
            let variable = self.node(ExprKind::Variable(outer), self.tree[outer].ty, loc);
            let is_array = self.types.element(self.tree[outer].ty).is_some();
            arguments.push(if is_array { self.address_of(variable, loc)? } else { self.rvalue(variable)? });
        }
        let own = self.types.signature(self.tree[id].signature);
        parameters.extend(&own.parameters);
        let signature = Signature { result: own.result, parameters, variadic: false };
        self.tree[id].signature = self.types.add_signature(signature);
        self.tree[id].captures = Some(self.tree.add_list(&Vec::from_iter(captures.values().copied())));
        Ok(self.tree.add_list(&arguments))
    }

    /// A use of a variable inside a block. An automatic one from outside is captured by each block between:
    /// an array by its address, and anything else as a constant copy.
    #[inline(never)]
    pub(super) fn variable_in_block(
        &mut self,
        name: Symbol,
        declared: VariableId,
        loc: Loc,
    ) -> Result<ExprId> {
        let Variable { ty, storage, .. } = self.tree[declared];
        let (depth, mut id) = (self.scopes.names.depth(name), declared);
        for level in 0..self.open_blocks.len() {
            if depth <= self.open_blocks[level].outside && !matches!(storage, Storage::Static { .. }) {
                id = self.capture(level, id, loc)?;
            }
        }
        let variable = self.node(ExprKind::Variable(id), self.tree[id].ty, loc);
        let is_address = id != declared && self.types.element(ty).is_some();
        if is_address { self.dereference(variable, loc) } else { Ok(variable) }
    }

    fn capture(&mut self, level: usize, outer: VariableId, loc: Loc) -> Result<VariableId> {
        if let Some(&known) = self.open_blocks[level].captures.get(&outer) {
            return Ok(known);
        }
        let variable = self.tree[outer];
        let is_array = self.types.element(variable.ty).is_some();
        let ty = if is_array { self.pointer_to(variable.ty, loc)? } else { variable.ty };
        let copy = self.constant_copy(ty, Storage::Parameter, variable.loc);
        let inner = self.tree.add_variable(Variable { constant: variable.constant, ..copy });
        self.open_blocks[level].captures.insert(outer, inner);
        Ok(inner)
    }

    fn constant_copy(&self, ty: Type, storage: Storage, loc: Loc) -> Variable {
        let ty = ty.unqualified().with(CONST).in_space(Space::Private);
        Variable::new(Symbol::EMPTY, ty, self.types.align(ty), storage, loc)
    }

    /// Lets a `return` decide the result of a block that does not spell one.
    pub(super) fn infer_block_result(&mut self, returned: Type, loc: Loc) -> Result {
        let (Some(block), Some(function)) = (self.open_blocks.last_mut(), self.function) else {
            return Ok(());
        };
        let signature = self.tree[function].signature;
        match (block.result, self.types.signature(signature).result) {
            (BlockResult::Open, _) => {
                block.result = BlockResult::Inferred;
                self.check_result(returned, loc)?;
                self.types.set_result(signature, returned);
                Ok(())
            }
            (BlockResult::Inferred, first) if !self.types.compatible(first, returned) => {
                let (first, returned) = (self.show(first), self.show(returned));
                let message = format!("this returns '{returned}', but the block first returned '{first}'");
                self.fail(loc, message + ": write its result's type after the '^'")
            }
            _ => Ok(()),
        }
    }

    /// Declares a variable of the block type `ty`, and reads its initialiser unless that is `given`.
    #[inline(never)]
    pub(super) fn block_variable(
        &mut self,
        class: StorageClass,
        &Declarator { name, loc, .. }: &Declarator,
        ty: Type,
        given: Option<ExprId>,
    ) -> Result {
        if class == StorageClass::Extern {
            return self.fail(loc, "a block variable cannot be extern");
        }
        if given.is_none() && !self.eat(TokenKind::Eq) {
            return self.fail(loc, "a block variable must be initialized");
        }
        self.declare(name, Entity::Block(None), loc)?;
        let value = given.map_or_else(|| self.assignment(), Ok);
        let value = value.and_then(|value| self.kept_block(value, ty, class == StorageClass::Static));
        self.scopes.bind(name, value.map_or(Entity::Invalid, |value| Entity::Block(Some(value))));
        value.map(drop)
    }

    /// A block with copies of what it captures, made now.
    fn kept_block(&mut self, value: ExprId, ty: Type, is_static: bool) -> Result<ExprId> {
        let Expr { kind, ty: given, loc } = self.tree[value];
        if !self.types.compatible(given, ty) {
            return Err(self.incompatible(Use::Initializer, given, ty, loc));
        }
        let ExprKind::Block(function, arguments) = kind else {
            return self
                .fail(loc, "a block variable is initialized with a block literal, or with another one");
        };
        let mut arguments: Vec<ExprId> = self.tree.list(arguments).collect();
        if is_static && !arguments.is_empty() {
            return self.fail(loc, "a static block cannot capture variables");
        }
        for argument in &mut arguments {
            let ty = self.tree[*argument].ty;
            let is_handle = matches!(self.types.kind(ty), Kind::Image(_) | Kind::Sampler | Kind::Pipe(..));
            if ty.space().is_some() && !ty.is_read_only() && !is_handle {
                let copy = self.constant_copy(ty, Storage::Automatic(Some(*argument)), loc);
                let id = self.tree.add_variable(copy);
                self.locals.push(id);
                self.push_statement(Stmt::Initialize(id));
                *argument = self.node(ExprKind::Variable(id), copy.ty, loc);
            }
        }
        let arguments = self.tree.add_list(&arguments);
        Ok(self.node(ExprKind::Block(function, arguments), given, loc))
    }

    /// A use of a block variable, which has a `value` once its declaration has ended.
    #[inline(never)]
    pub(super) fn named_block(&mut self, value: Option<ExprId>) -> Result<ExprId> {
        let Token { symbol, loc, .. } = self.advance();
        let Some(Expr { kind: kind @ ExprKind::Block(_, arguments), ty, .. }) = value.map(|id| self.tree[id])
        else {
            return self.fail(loc, format!("the block '{}' cannot refer to itself", self.spell(symbol)));
        };
        let is_outside =
            self.open_blocks.last().is_some_and(|block| self.scopes.names.depth(symbol) <= block.outside);
        if is_outside && self.tree.list(arguments).len() > 0 {
            return self
                .fail(loc, format!("a block cannot capture another, such as '{}'", self.spell(symbol)));
        }
        Ok(self.node(kind, ty, loc))
    }
}
