//! Calls to functions and to the catalogue's builtins.

use super::Use;
use crate::parse::{Parser, Result};
use crate::scope::Entity;
use crate::tree::{Callee, Expr, ExprId, ExprKind, FunctionId};
use crate::types::{CONST, Type, VOLATILE};
use spiracl_builtins::{Class, Lowering, Overload, Pointee, Pointer, Ty};
use spiracl_preprocessor::Symbol;
use spiracl_source::{Diagnostic, Loc};

impl Parser<'_, '_> {
    /// Reads the arguments of a call to `callee`.
    pub fn call(&mut self, callee: ExprId) -> Result<ExprId> {
        if let Expr { kind: ExprKind::Block(id, captured), loc, .. } = self.tree[callee] {
            let mut arguments = self.arguments()?;
            arguments.insert_many(0, self.tree.list(captured));
            self.tree.callees.push(Callee::Function(id));
            return self.call_function(id, &mut arguments, loc);
        }
        let Expr { kind: ExprKind::Callee(name), loc, .. } = self.tree[callee] else {
            let message = format!("a value of type '{}' cannot be called", self.show(self.tree[callee].ty));
            return self.fail(self.token.loc, message);
        };
        self.forget(callee);
        let entity = self.lookup(name);
        if let Entity::Special(special) = entity {
            return self.special(special, name, loc);
        }
        let mut arguments = self.arguments()?;
        self.finish_call(name, entity, &mut arguments, loc)
    }

    #[inline(never)]
    pub(super) fn finish_call(
        &mut self,
        name: Symbol,
        entity: Entity,
        arguments: &mut [ExprId],
        loc: Loc,
    ) -> Result<ExprId> {
        let callee = match entity {
            Entity::Reinterpret(ty) => {
                self.count_arguments(name, arguments, 1, loc)?;
                return self.reinterpret(arguments[0], ty, loc);
            }
            Entity::Function(id) if self.tree[id].sibling.is_none() && self.tree[id].family.is_none() => {
                Callee::Function(id)
            }
            _ => self.resolve(name, entity, arguments, loc)?,
        };
        let is_noted = match callee {
            Callee::Function(_) => true,
            Callee::Builtin(overload) => matches!(overload.class(), Class::WorkItem | Class::Printf),
        };
        if is_noted {
            self.tree.callees.push(callee);
        }
        match callee {
            Callee::Function(id) => self.call_function(id, arguments, loc),
            Callee::Builtin(overload) => self.call_builtin(overload, arguments, loc),
        }
    }

    pub(super) fn count_arguments(
        &mut self,
        name: Symbol,
        arguments: &[ExprId],
        wanted: usize,
        loc: Loc,
    ) -> Result {
        self.miscount(name, arguments, wanted, loc).map_or(Ok(()), |diagnostic| Err(self.report(diagnostic)))
    }

    fn miscount(&self, name: Symbol, arguments: &[ExprId], wanted: usize, loc: Loc) -> Option<Diagnostic> {
        let (given, plural) = (arguments.len(), if wanted == 1 { "" } else { "s" });
        let message =
            || format!("'{}' takes {wanted} argument{plural}, but is given {given}", self.spell(name));
        (given != wanted).then(|| Diagnostic::error(loc, message()))
    }

    /// The arguments of a block begin with what it captures.
    fn call_function(&mut self, id: FunctionId, arguments: &mut [ExprId], loc: Loc) -> Result<ExprId> {
        let function = &self.tree[id];
        let (index, signature) = (function.signature, self.types.signature(function.signature));
        let result = signature.result;
        let captured = function.captures.map_or(0, |captures| self.tree.list(captures).len());
        let wanted = signature.parameters.len() - captured;
        if let Some(diagnostic) = self.miscount(function.name, &arguments[captured..], wanted, loc) {
            let diagnostic = diagnostic.with_note(function.loc, "it is declared here");
            return Err(self.report(diagnostic));
        }
        for (position, argument) in arguments.iter_mut().enumerate().skip(captured) {
            let parameter = self.types.signature(index).parameters[position];
            *argument = self.convert_for(Use::Argument, *argument, parameter.ty)?;
            if parameter.literal {
                let value = self.integer_value(*argument)?;
                *argument = self.constant(value as u64, parameter.ty.unqualified(), loc);
            }
        }
        if !result.is(Type::VOID) {
            self.require_complete(result, loc)?;
        }
        let list = self.tree.add_list(arguments);
        Ok(self.node(ExprKind::Call(id, list), result, loc))
    }

    pub(super) fn call_builtin(
        &mut self,
        overload: Overload,
        arguments: &mut [ExprId],
        loc: Loc,
    ) -> Result<ExprId> {
        let first = arguments.first().map(|&first| self.value_type(first));
        let first_pointee = first.and_then(|first| self.types.pointee(first));
        for (argument, mut wanted) in arguments.iter_mut().zip(overload.params()) {
            // These only look at a pointer, so they take it however it is qualified.
            if let (Lowering::ToSpace(_) | Lowering::GetFence, Ty::Pointer(to)) =
                (overload.lowering(), &mut wanted)
            {
                (to.is_const, to.is_volatile) = (true, true);
            }
            let wanted = self.parameter_type(wanted, self.value_type(*argument), loc)?;
            *argument = self.convert_for(Use::Argument, *argument, wanted)?;
        }
        let result = match (overload.lowering(), first_pointee) {
            (Lowering::Printf, _) => self.check_printf(arguments, loc).map(|()| Type::INT)?,
            (Lowering::ToSpace(space), Some(pointee)) => self.pointer_to(pointee.in_space(space), loc)?,
            _ => self.parameter_type(overload.result(), Type::VOID, loc)?,
        };
        let list = self.tree.add_list(arguments);
        Ok(self.node(ExprKind::Builtin(overload, list), result, loc))
    }

    /// The type that the catalogue means. Where it says less than a type does, `argument` says the rest.
    pub(crate) fn parameter_type(&mut self, ty: Ty, argument: Type, loc: Loc) -> Result<Type> {
        Ok(match ty {
            Ty::Number(scalar, lanes) => Type::vector(scalar, lanes),
            Ty::Size => self.types.size_type(false),
            Ty::Bool => Type::BOOL,
            Ty::MemoryOrder | Ty::MemoryScope => Type::UINT,
            Ty::Image(image) => Type::image(image),
            Ty::Sampler => Type::SAMPLER,
            Ty::Event => Type::EVENT,
            Ty::ReserveId => Type::RESERVE_ID,
            Ty::Pipe(_) if self.types.catalogue_type(argument) == ty => argument,
            Ty::Pointer(Pointer { to, space, is_const, is_volatile }) => {
                let pointee = match to {
                    Pointee::Number(scalar, lanes) => Type::vector(scalar, lanes),
                    Pointee::Atomic(scalar) => Type::atomic(scalar),
                    Pointee::Size => self.types.size_type(false),
                    Pointee::Event => Type::EVENT,
                    Pointee::Void | Pointee::ClkEvent | Pointee::Other => Type::VOID,
                };
                let qualifiers = if is_const { CONST } else { 0 } | if is_volatile { VOLATILE } else { 0 };
                self.pointer_to(pointee.with(qualifiers).in_space(space), loc)?
            }
            Ty::Void => Type::VOID,
            Ty::Pipe(_) | Ty::Queue | Ty::ClkEvent | Ty::NdRange | Ty::Block | Ty::Other => Type::CALLEE,
        })
    }
}
