//! What names mean.
//!
//! A table indexed by symbol holds each name's innermost meaning, and a log of what declarations hid restores
//! it when a scope ends. Nothing is declared in advance: the first time that a name with no declaration is
//! looked up, `predeclared` decodes it, and the answer stays in the table.

use crate::check::Special;
use crate::library::Generic;
use crate::parse::{Parser, Reported, Result};
use crate::tree::{ExprId, FunctionId, LabelId, VariableId};
use crate::types::{RecordId, Type};
use spiracl_builtins::Family;
use spiracl_preprocessor::Symbol;
use spiracl_source::{Diagnostic, Loc};

#[derive(Clone, Copy, Debug, Default)]
pub enum Entity {
    #[default]
    NotLookedUp,
    Undeclared,
    /// An error has been reported about it.
    Invalid,
    Variable(VariableId),
    /// A block variable, with its value once that has been read.
    Block(Option<ExprId>),
    Typedef(Type),
    /// An index among the named constants.
    Constant(u32),
    /// The last of the functions with this name.
    Function(FunctionId),
    Builtin(Family),
    /// `as_TYPE`
    Reinterpret(Type),
    Special(Special),
    /// In the library: functions or templates.
    LibraryFunction(Option<FunctionId>),
    /// In the library: a name whose meaning depends on the function that it is in.
    Generic(Generic),
}

#[derive(Clone, Copy, Debug)]
pub enum Tag {
    Record(RecordId),
    /// With its integer type, once it is defined.
    Enum(Option<Type>),
}

/// The depth of what the language predeclares. A program's file scope is one deeper.
const PREDECLARED: u32 = 0;
const FILE: u32 = 1;

#[derive(Clone, Copy, Debug, Default)]
struct Binding<T> {
    meaning: T,
    depth: u32,
}

#[derive(Debug, Default)]
pub struct Table<T> {
    bindings: Vec<Binding<T>>,
    /// For each declaration in an open block: its depth, its name and what it hid.
    hidden: Vec<(u32, Symbol, Binding<T>)>,
}

impl<T: Copy + Default> Table<T> {
    #[inline]
    pub fn get(&self, name: Symbol) -> T {
        self.bindings.get(name.index()).map_or_else(T::default, |binding| binding.meaning)
    }

    /// The meaning that a declaration at `depth` gave.
    pub fn get_at(&self, name: Symbol, depth: u32) -> Option<T> {
        self.bindings
            .get(name.index())
            .filter(|binding| binding.depth == depth)
            .map(|binding| binding.meaning)
    }

    /// The depth of the declaration that is in scope.
    pub fn depth(&self, name: Symbol) -> u32 {
        self.bindings.get(name.index()).map_or(PREDECLARED, |binding| binding.depth)
    }

    fn slot(&mut self, name: Symbol) -> &mut Binding<T> {
        if self.bindings.len() <= name.index() {
            self.bindings.resize((name.index() + 1).next_multiple_of(256), Binding::default());
        }
        &mut self.bindings[name.index()]
    }

    pub fn set(&mut self, name: Symbol, meaning: T, depth: u32) {
        let previous = std::mem::replace(self.slot(name), Binding { meaning, depth });
        if depth > FILE {
            self.hidden.push((depth, name, previous));
        }
    }

    /// The binding outside all blocks, which one of them may be hiding.
    fn outermost(&mut self, name: Symbol) -> &mut Binding<T> {
        let is_hidden = self.slot(name).depth > FILE;
        match self.hidden.iter_mut().filter(|_| is_hidden).find(|(_, hidden, _)| *hidden == name) {
            Some((.., binding)) => binding,
            None => &mut self.bindings[name.index()],
        }
    }

    fn close(&mut self, depth: u32) {
        while let Some((_, name, previous)) = self.hidden.pop_if(|(declared_at, ..)| *declared_at == depth) {
            self.bindings[name.index()] = previous;
        }
    }
}

#[derive(Debug, Default)]
pub struct Scopes {
    /// How many blocks are open.
    pub blocks: u32,
    /// How many more are open around the place that named the library item being read.
    suspended: u32,
    pub names: Table<Entity>,
    pub tags: Table<Option<Tag>>,
    /// Those that `__label__` declared.
    pub labels: Table<Option<LabelId>>,
    pub constants: Vec<(Type, u64)>,
    /// Every name that has been declared, for suggestions.
    declared: Vec<Symbol>,
}

impl Scopes {
    pub fn depth(&self) -> u32 {
        if self.blocks == 0 { FILE } else { FILE + self.suspended + self.blocks }
    }

    /// Returns to file scope until `resume` is given the result.
    pub fn suspend(&mut self) -> u32 {
        self.suspended += self.blocks;
        std::mem::take(&mut self.blocks)
    }

    pub fn resume(&mut self, blocks: u32) {
        self.suspended -= blocks;
        self.blocks = blocks;
    }

    pub fn open(&mut self) {
        self.blocks += 1;
    }

    pub fn close(&mut self) {
        let depth = self.depth();
        self.names.close(depth);
        self.tags.close(depth);
        self.labels.close(depth);
        self.blocks -= 1;
    }

    pub fn bind(&mut self, name: Symbol, entity: Entity) {
        self.names.set(name, entity, self.depth());
        if self.blocks == 0 {
            self.declared.push(name);
        }
    }

    /// What the innermost scope declares `name` to be.
    pub fn here(&self, name: Symbol) -> Option<Entity> {
        self.names.get_at(name, self.depth()).filter(|entity| !matches!(entity, Entity::Invalid))
    }

    /// What file scope declares `name` to be.
    pub fn in_file(&mut self, name: Symbol) -> Option<Entity> {
        let binding = *self.names.outermost(name);
        (binding.depth == FILE && !matches!(binding.meaning, Entity::Invalid)).then_some(binding.meaning)
    }

    /// Declares something that has linkage, both here and at file scope.
    pub fn bind_linked(&mut self, name: Symbol, entity: Entity) {
        *self.names.outermost(name) = Binding { meaning: entity, depth: FILE };
        self.bind(name, entity);
    }

    pub fn predeclare(&mut self, name: Symbol, entity: Entity) {
        self.names.set(name, entity, PREDECLARED);
    }

    pub fn add_constant(&mut self, ty: Type, bits: u64) -> Entity {
        self.constants.push((ty, bits));
        Entity::Constant(self.constants.len() as u32 - 1)
    }

    /// The names that the program has declared and that are in scope.
    pub fn visible(&self) -> impl Iterator<Item = Symbol> {
        self.declared.iter().copied().chain(self.names.hidden.iter().map(|&(_, name, _)| name))
    }
}

impl Parser<'_, '_> {
    #[inline]
    pub fn lookup(&mut self, name: Symbol) -> Entity {
        match self.scopes.names.get(name) {
            Entity::NotLookedUp => self.first_lookup(name),
            Entity::Generic(generic) => self.instantiate_name(generic),
            entity => entity,
        }
    }

    #[inline(never)]
    fn first_lookup(&mut self, name: Symbol) -> Entity {
        let entity = self.library_entity(name).unwrap_or_else(|| self.predeclared(name));
        self.scopes.predeclare(name, entity);
        self.lookup(name)
    }

    /// Declares a name that may not already have a meaning in the innermost scope.
    pub fn declare(&mut self, name: Symbol, entity: Entity, loc: Loc) -> Result {
        if let Some(earlier) = self.scopes.here(name) {
            return Err(self.conflict(format!("redefinition of '{}'", self.spell(name)), earlier, loc));
        }
        self.scopes.bind(name, entity);
        Ok(())
    }

    #[cold]
    pub fn conflict(&mut self, message: String, earlier: Entity, loc: Loc) -> Reported {
        let diagnostic = Diagnostic::error(loc, message);
        let place = match earlier {
            Entity::Variable(variable) => self.tree[variable].loc,
            Entity::Function(function) => self.tree[function].loc,
            _ => return self.report(diagnostic),
        };
        self.report(diagnostic.with_note(place, "the earlier declaration is here"))
    }

    /// Keeps the uses of a name whose declaration failed from being errors of their own.
    #[cold]
    pub fn poison(&mut self, name: Symbol) {
        if name != Symbol::EMPTY && self.scopes.here(name).is_none() {
            self.scopes.names.set(name, Entity::Invalid, self.scopes.depth());
        }
    }
}
