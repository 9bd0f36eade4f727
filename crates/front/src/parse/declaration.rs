//! Declarations of variables and typedefs, with OpenCL's rules on where each kind of variable may live.

use super::specifier::{Specifiers, StorageClass};
use super::{Declarator, Parser, Result};
use crate::constant::{Evaluator, NotConstant};
use crate::limits;
use crate::scope::Entity;
use crate::tree::{DataId, ExprId, Stmt, Storage, Variable, VariableId};
use crate::types::{Kind, Type, VOLATILE};
use spiracl_builtins::Space;
use spiracl_ir::Linkage;
use spiracl_options::{Extension, Standard};
use spiracl_preprocessor::{Symbol, TokenKind, kw};
use spiracl_source::{Diagnostic, Loc};

impl Parser<'_, '_> {
    /// A declaration or a function definition. In a function, it adds statements for its initialisers.
    pub(crate) fn declaration(&mut self) -> Result {
        if self.eat(TokenKind::Semicolon) {
            return Ok(());
        }
        if self.token.is(kw::STATIC_ASSERT) {
            return self.static_assertion();
        }
        if self.at(TokenKind::Pragma) {
            self.warn(self.next.loc, "this pragma must come just before a loop, and is ignored");
            self.loop_pragma();
            return Ok(());
        }
        let specifiers = self.specifiers()?;
        self.declarators(&specifiers)
    }

    pub(super) fn declarators(&mut self, specifiers: &Specifiers) -> Result {
        if self.eat(TokenKind::Semicolon) {
            self.warn_of_keyword_name(specifiers);
            return Ok(());
        }
        loop {
            let declarator = self.declarator(specifiers)?;
            let name = declarator.name;
            if name == Symbol::EMPTY {
                return Err(self.missing_name(specifiers));
            }
            if self.token.is(kw::__ASM) || self.token.is(kw::__ASM__) {
                self.poison(name);
                return self.fail(self.token.loc, "assembler names are not supported");
            }
            let declared = match self.types.kind(declarator.ty) {
                _ if specifiers.storage == StorageClass::Typedef => self.typedef(&declarator),
                Kind::Function(signature) => match self.declare_function(specifiers, declarator, signature) {
                    Ok(function) if self.at(TokenKind::LBrace) => return self.define_function(function),
                    declared => declared.map(drop),
                },
                _ => self.variable(specifiers, &declarator),
            };
            declared.inspect_err(|_| self.poison(name))?;
            if !self.eat(TokenKind::Comma) {
                return self.expect(TokenKind::Semicolon);
            }
        }
    }

    pub(super) fn static_assertion(&mut self) -> Result {
        let loc = self.advance().loc;
        self.expect(TokenKind::LParen)?;
        let holds = self.integer_constant()? != 0;
        let message = if self.eat(TokenKind::Comma) { format!(": {}", self.text()?) } else { String::new() };
        self.expect(TokenKind::RParen)?;
        if !holds {
            self.error(loc, format!("static assertion failed{message}"));
        }
        self.expect(TokenKind::Semicolon)
    }

    #[inline(never)]
    fn typedef(&mut self, declarator: &Declarator) -> Result {
        let &Declarator { name, mut ty, loc, .. } = declarator;
        if declarator.attributes.align != 0 {
            ty = ty.aligned(declarator.attributes.align);
        }
        if let Some(id) = self.types.as_record(ty)
            && self.types.record(id).alias == Symbol::EMPTY
        {
            self.types.record_mut(id).alias = name;
        }
        match self.scopes.here(name) {
            Some(Entity::Typedef(earlier)) if self.types.identical(earlier, ty) => {
                if declarator.attributes.align != 0 {
                    self.scopes.bind(name, Entity::Typedef(ty));
                }
                Ok(())
            }
            _ => self.declare(name, Entity::Typedef(ty), loc),
        }
    }

    #[inline(never)]
    fn variable(&mut self, specifiers: &Specifiers, declarator: &Declarator) -> Result {
        let &Declarator { name, mut ty, loc, .. } = declarator;
        if specifiers.inline || specifiers.kernel || declarator.attributes.kernel.is_some() {
            return self.fail(loc, format!("'{}' is declared as only a function can be", self.spell(name)));
        }
        let mut deduced_from = None;
        if specifiers.deduced {
            self.expect(TokenKind::Eq)?;
            let value = self.assignment()?;
            let value = *deduced_from.insert(self.rvalue(value)?);
            ty = self.value_type(value).within(specifiers.ty);
        }
        if let Kind::Block(_) = self.types.kind(ty) {
            return self.block_variable(specifiers.storage, declarator, ty, deduced_from);
        }
        let lasting = self.scopes.blocks == 0 || specifiers.storage != StorageClass::None;
        let ty = self.variable_type(ty, lasting, specifiers.storage, loc)?;
        let storage = match (ty.space(), specifiers.storage) {
            (Some(Space::Private), _) => Storage::Automatic(None),
            (_, class) => {
                let is_linked = class == StorageClass::Extern || self.scopes.blocks == 0;
                let linkage = match class {
                    _ if class == StorageClass::Static || !is_linked => Linkage::Internal,
                    _ if declarator.attributes.weak => Linkage::Weak,
                    _ => Linkage::External,
                };
                Storage::Static { data: None, linkage, defined: class != StorageClass::Extern }
            }
        };
        let align = self.types.align(ty).max(declarator.attributes.align);
        let id = self.declare_variable(Variable::new(name, ty, align, storage, loc), specifiers.storage)?;

        if deduced_from.is_some() || self.eat(TokenKind::Eq) {
            if specifiers.storage == StorageClass::Extern && self.scopes.blocks > 0 {
                return self.fail(loc, "an extern variable in a function cannot have an initializer");
            }
            self.initialize(id, deduced_from, loc)
        } else if specifiers.storage == StorageClass::Extern {
            Ok(())
        } else if ty.space() == Some(Space::Constant) {
            self.fail(loc, "a variable in the constant address space must be initialized")
        } else {
            self.require_complete(self.tree[id].ty, loc)
        }
    }

    /// Checks a variable's type, and gives it its address space.
    fn variable_type(&mut self, ty: Type, lasting: bool, class: StorageClass, loc: Loc) -> Result<Type> {
        let item = self.types.innermost(ty);
        self.check_half(item, "a variable of", loc);
        let problem = match (self.types.kind(item), ty.space()) {
            (Kind::Image(_) | Kind::Pipe(..), _) => "an image or a pipe can only be a function's parameter",
            (Kind::Void, _) => "a variable cannot have type 'void'",
            (Kind::Sampler, Some(Space::Global | Space::Local)) => "a sampler cannot be global or local",
            (Kind::Sampler, _) if lasting && !ty.is_read_only() => {
                "a sampler at program scope must be const or constant"
            }
            (Kind::Sampler, _) if lasting => return Ok(ty.in_space(Space::Constant)),
            (Kind::Event | Kind::ReserveId, space)
                if lasting || space.is_some_and(|s| s != Space::Private) =>
            {
                "a variable of this type must be private to a function"
            }
            _ if lasting => return self.lasting_type(ty, class, loc),
            (_, None | Some(Space::Private)) => return Ok(ty.in_space(Space::Private)),
            (_, Some(Space::Generic)) => "a variable cannot be generic; only a pointer can point there",
            (_, Some(Space::Global)) => "a variable in a function cannot be global, unless it is static",
            _ if self.function.is_none_or(|function| self.tree[function].kernel.is_none()) => {
                "only a kernel can declare local and constant variables"
            }
            _ if self.scopes.blocks > 1 => {
                "local and constant variables must be in the kernel's outermost scope"
            }
            _ => return Ok(ty),
        };
        self.fail(loc, problem)
    }

    /// The type of a variable at program scope, or of a static or extern one.
    fn lasting_type(&mut self, ty: Type, class: StorageClass, loc: Loc) -> Result<Type> {
        if class == StorageClass::Static && self.scopes.blocks > 0 && self.dialect.standard == Standard::Cl1_2
        {
            return self
                .fail(loc, "a static variable in a function needs OpenCL C 2.0: compile with -cl-std=CL2.0");
        }
        match ty.space() {
            Some(Space::Constant) => Ok(ty),
            None | Some(Space::Global) => {
                let Some(lack) = self.dialect.lack(200, Some(Extension::ProgramScopeGlobalVariables)) else {
                    return Ok(ty.in_space(Space::Global));
                };
                let message = format!("a program-scope or static variable that is not 'constant' {lack}");
                let help = ty.is_read_only().then(|| "write 'constant' in place of 'const'".into());
                Err(self.report(Diagnostic { help, ..Diagnostic::error(loc, message) }))
            }
            Some(space) => {
                self.fail(loc, format!("a program-scope or static variable cannot be {}", space.name()))
            }
        }
    }

    /// Declares a variable, or merges it with an earlier declaration of the same one.
    fn declare_variable(&mut self, variable: Variable, class: StorageClass) -> Result<VariableId> {
        let Variable { name, ty, loc, .. } = variable;
        if self.scopes.blocks > 0 && class != StorageClass::Extern {
            let id = self.tree.add_variable(variable);
            if matches!(variable.storage, Storage::Automatic(_)) {
                self.locals.push(id);
            }
            return self.declare(name, Entity::Variable(id), loc).map(|()| id);
        }
        let id = match self.scopes.in_file(name) {
            None => self.tree.add_variable(variable),
            Some(Entity::Variable(id)) if self.types.identical(self.tree[id].ty, ty) => {
                let earlier = &mut self.tree[id];
                earlier.ty = if self.types.is_complete(ty) { ty } else { earlier.ty };
                earlier.align = earlier.align.max(variable.align);
                if let Storage::Static { defined, .. } = &mut earlier.storage {
                    *defined |= class != StorageClass::Extern;
                }
                id
            }
            Some(earlier) => {
                return Err(self.conflict(
                    format!("conflicting types for '{}'", self.spell(name)),
                    earlier,
                    loc,
                ));
            }
        };
        self.scopes.bind_linked(name, Entity::Variable(id));
        Ok(id)
    }

    /// Reads a variable's initialiser, unless that is `given`.
    pub(super) fn initialize(&mut self, id: VariableId, given: Option<ExprId>, loc: Loc) -> Result {
        let Variable { name, ty, storage, .. } = self.tree[id];
        if ty.space() == Some(Space::Local) {
            return self.fail(loc, "a local variable cannot have an initializer: assign to it instead");
        }
        if matches!(self.types.kind(ty), Kind::Atomic(_)) && ty.space() != Some(Space::Global) {
            return self.fail(loc, "only a global atomic variable can have an initializer: use atomic_init");
        }
        if let Storage::Static { data: Some(_), .. } = storage {
            return Err(self.conflict(
                format!("redefinition of '{}'", self.spell(name)),
                Entity::Variable(id),
                loc,
            ));
        }
        let mark = self.tree.mark();
        let (value, ty) = given.map_or_else(|| self.initializer(ty), |value| Ok((value, ty)))?;
        self.tree[id].ty = ty;
        if (ty.is_read_only() && !ty.has(VOLATILE) && ty.is_arithmetic()) || ty.is(Type::SAMPLER) {
            self.tree[id].constant = Evaluator::new(&self.tree, &self.types).scalar(value).ok();
        }
        self.tree[id].storage = match storage {
            Storage::Static { linkage, .. } => {
                let data = self.constant_data(value)?;
                self.tree.release(mark);
                Storage::Static { data: Some(data), linkage, defined: true }
            }
            _ => {
                if name != Symbol::EMPTY {
                    self.push_statement(Stmt::Initialize(id));
                }
                Storage::Automatic(Some(value))
            }
        };
        Ok(())
    }

    fn constant_data(&mut self, value: ExprId) -> Result<DataId> {
        if self.types.size(self.tree[value].ty) > limits::INITIALIZED_SIZE {
            return self
                .fail(self.tree[value].loc, "a variable with an initializer may not be larger than 256 MiB");
        }
        match Evaluator::new(&self.tree, &self.types).data(value) {
            Ok(data) => Ok(self.tree.add_data(data)),
            Err(NotConstant(loc)) => self.fail(loc, "this initializer must be a compile-time constant"),
        }
    }
}
