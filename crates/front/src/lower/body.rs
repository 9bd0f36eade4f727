//! The state of lowering one function, and where its variables live.
//!
//! A scalar or vector that is initialised once and never changes is simply its value. A large aggregate that
//! is constant and only read is a table in constant memory. Every other variable is an `Op::Var`, made where
//! its compound statement begins or, in a function with gotos, where the function does.

use super::place::Place;
use super::{Linker, Source, ir_space};
use crate::constant::Evaluator;
use crate::limits;
use crate::tree::{Body, ExprId, FunctionId, Id, Storage, Tree, Variable, VariableId};
use crate::types::{Type, Types, VOLATILE};
use spiracl_ir::{self as ir, Access, Builder, Module, Value};
use spiracl_source::Loc;

/// From this size, a constant initialiser is a table and not a run of stores.
const TABLE_BYTES: u32 = 128;

#[derive(Clone, Copy)]
pub enum Local {
    /// Its declaration has not been reached.
    Unset,
    Value(Value),
    Memory(Value),
    Table(Value),
}

pub struct Lowerer<'a> {
    pub b: Builder,
    pub source: Source<'a>,
    pub tree: &'a Tree,
    pub types: &'a Types,
    pub linker: &'a mut Linker,
    pub module: &'a mut Module,
    pub function: FunctionId,
    pub body: &'a Body,
    locals: Vec<Local>,
    /// For each label, the block that a structured `goto` leaves.
    pub label_blocks: Vec<Value>,
    /// The constructs that `break` and `continue` leave.
    pub break_to: Value,
    pub continue_to: Value,
    /// The operators that wait for their left operands.
    pub waiting: Vec<ExprId>,
    pub depth: u32,
}

pub fn lower<'a>(
    source: Source<'a>,
    linker: &'a mut Linker,
    module: &'a mut Module,
    function: FunctionId,
    body: &'a Body,
    mut declaration: ir::Function,
) -> ir::Function {
    declaration.has_gotos = body.has_gotos;
    let mut lowerer = Lowerer {
        b: Builder::new(declaration),
        source,
        tree: source.tree,
        types: source.types,
        linker,
        module,
        function,
        body,
        locals: vec![Local::Unset; body.variables.len()],
        label_blocks: vec![Value::NONE; body.labels.len()],
        break_to: Value::NONE,
        continue_to: Value::NONE,
        waiting: Vec::new(),
        depth: 0,
    };
    lowerer.b.math = lowerer.linker.math;
    lowerer.bind_parameters();
    for index in body.variables.clone().filter(|_| body.has_gotos) {
        lowerer.allocate(VariableId::from_index(index));
    }
    lowerer.statement(body.statement);
    lowerer.b.finish()
}

impl Lowerer<'_> {
    pub fn ir_type(&self, ty: Type) -> ir::Type {
        self.source.ir_type(ty)
    }

    pub fn local(&self, id: VariableId) -> Option<Local> {
        let is_static = matches!(self.tree[id].storage, Storage::Static { .. });
        self.locals.get(id.index().wrapping_sub(self.body.variables.start)).copied().filter(|_| !is_static)
    }

    fn set_local(&mut self, id: VariableId, local: Local) {
        self.locals[id.index() - self.body.variables.start] = local;
    }

    fn bind_parameters(&mut self) {
        let (tree, function) = (self.tree, &self.tree[self.function]);
        let count = self.types.signature(function.signature).parameters.len();
        let captures = function.captures.into_iter().flat_map(|captures| tree.list(captures));
        let variables = captures.chain(self.body.variables.clone().map(VariableId::from_index));
        for (id, position) in variables.zip(self.b.params.len() - count..self.b.params.len()) {
            let argument = self.b.argument(position);
            let Variable { ty, align, may_change, loc, .. } = self.tree[id];
            if self.types.is_aggregate(ty) {
                self.set_local(id, Local::Memory(argument));
            } else if may_change {
                let pointer = self.b.var(self.types.size(ty), align);
                self.set_local(id, Local::Memory(pointer));
                let place = self.variable_place(id, loc);
                self.store(place, argument);
            } else {
                self.set_local(id, Local::Value(argument));
            }
        }
    }

    /// Gives an automatic variable its memory, if it needs any.
    pub fn allocate(&mut self, id: VariableId) {
        let variable = self.tree[id];
        let Storage::Automatic(initializer) = variable.storage else { return };
        let is_fixed = !variable.may_change && !variable.ty.has(VOLATILE);
        let is_aggregate = self.types.is_aggregate(variable.ty);
        self.b.loc = variable.loc;
        if is_fixed
            && (variable.constant.is_some() || !is_aggregate && !variable.bypassed && !self.body.has_gotos)
        {
            return self.set_local(id, Local::Unset);
        }
        let local = match initializer.filter(|_| is_fixed).and_then(|value| self.table(id, value)) {
            Some(table) => Local::Table(table),
            None => Local::Memory(self.b.var(self.types.size(variable.ty), variable.align)),
        };
        self.set_local(id, local);
    }

    /// A table that holds a variable's initialiser, if that is constant and mostly spelt out.
    fn table(&mut self, id: VariableId, initializer: ExprId) -> Option<Value> {
        let size = self.types.size(self.tree[id].ty);
        let wanted = (TABLE_BYTES..=limits::INITIALIZED_SIZE).contains(&size)
            && self.types.is_aggregate(self.tree[id].ty);
        let data = Evaluator::new(self.tree, self.types).data(Some(initializer).filter(|_| wanted)?).ok()?;
        if data.bytes.iter().filter(|&&byte| byte != 0).count() < TABLE_BYTES as usize / 8 {
            return None;
        }
        let global = self.linker.add_global(self.source, self.module, id, ir::Space::Constant, data);
        Some(self.b.global(global, ir::Space::Constant))
    }

    /// Runs a variable's initialiser.
    pub fn initialize(&mut self, id: VariableId) {
        let Variable { storage: Storage::Automatic(Some(initializer)), ty, align, loc, .. } = self.tree[id]
        else {
            return;
        };
        match self.local(id) {
            Some(Local::Memory(_)) => {
                let place = self.variable_place(id, loc);
                match self.table(id, initializer) {
                    Some(pointer) => self.copy(place, Place { pointer, access: Access::aligned(align) }, ty),
                    None => self.initialize_place(place, initializer),
                }
            }
            Some(Local::Unset | Local::Value(_)) => {
                let value = self.value(initializer);
                self.set_local(id, Local::Value(value));
            }
            _ => {}
        }
    }

    pub fn variable_place(&mut self, id: VariableId, loc: Loc) -> Place {
        let Variable { ty, align, .. } = self.tree[id];
        let pointer = match self.local(id) {
            Some(Local::Memory(pointer) | Local::Table(pointer)) => pointer,
            None if self.b.is_reachable() && matches!(self.tree[id].storage, Storage::Static { .. }) => {
                let global = self.linker.global(self.source, self.module, id, loc);
                self.b.global(global, ir_space(ty))
            }
            _ => self.b.undefined(ir::Type::ptr(ir_space(ty))),
        };
        Place { pointer, access: Access::aligned(align).with_volatile(ty.has(VOLATILE)) }
    }

    /// Runs `lower` one level deeper. The parser bounds most nesting, but not that of a chain of postfix
    /// operators.
    #[inline]
    pub fn nested<T>(&mut self, id: ExprId, lower: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth > limits::NESTING {
            if self.linker.errors.is_empty() {
                self.linker.errors.push(limits::too_deep(self.tree[id].loc));
            }
            self.b.unreachable();
            return None;
        }
        self.depth += 1;
        let result = lower(self);
        self.depth -= 1;
        Some(result)
    }
}
