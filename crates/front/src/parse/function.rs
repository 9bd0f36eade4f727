//! Declarations and definitions of functions, and what OpenCL asks of kernels.

use super::jump::Jumps;
use super::specifier::{Specifiers, StorageClass};
use super::{Declarator, Parser, Result};
use crate::scope::Entity;
use crate::tree::{Body, Definition, Function, FunctionId, KernelAttributes, StmtId};
use crate::types::{Parameter, Type};
use spiracl_builtins::Space;
use spiracl_ir::{Inlining, Linkage};
use spiracl_options::Standard;
use spiracl_preprocessor::TokenKind;
use spiracl_source::{Diagnostic, Loc};

impl Parser<'_, '_> {
    #[inline(never)]
    pub(super) fn declare_function(
        &mut self,
        specifiers: &Specifiers,
        Declarator { name, loc, mut attributes, .. }: Declarator,
        signature: u32,
    ) -> Result<FunctionId> {
        let is_static = specifiers.storage == StorageClass::Static;
        match self.spell(name) {
            "main" => drop(self.error(loc, "a function cannot be called 'main'")),
            "printf" => {}
            _ if self.types.signature(signature).variadic => {
                return self
                    .fail(loc, "OpenCL C does not have functions with a variable number of arguments");
            }
            _ => {}
        }
        let function = Function {
            name,
            signature,
            linkage: match specifiers.storage {
                StorageClass::Static => Linkage::Internal,
                StorageClass::None if specifiers.inline && !specifiers.kernel => Linkage::Weak,
                _ if attributes.weak => Linkage::Weak,
                _ => Linkage::External,
            },
            inlining: attributes.inlining,
            overloadable: attributes.overloadable,
            sibling: None,
            family: spiracl_builtins::lookup(self.spell(name))
                .filter(|_| !is_static || attributes.overloadable),
            kernel: None,
            captures: None,
            definition: Definition::Missing,
            loc,
        };
        let id = if self.in_library() { self.add_library_function(function) } else { self.merge(function)? };
        if specifiers.kernel || self.tree[id].kernel.is_some() {
            self.declare_kernel(id, attributes.kernel.take(), loc);
        } else if attributes.kernel.is_some() {
            self.error(
                loc,
                format!("only a kernel can have this attribute, and '{}' is not one", self.spell(name)),
            );
        }
        if let Some(raw) = attributes.raw.take() {
            self.declare_raw(id, *raw, &attributes, loc)?;
        }
        Ok(id)
    }

    /// Finds the earlier declaration of the same function and brings it up to date, or adds a new one.
    fn merge(&mut self, mut function: Function) -> Result<FunctionId> {
        let Function { name, loc, signature, .. } = function;
        function.sibling = match self.scopes.in_file(name) {
            None => None,
            Some(Entity::Function(last)) => Some(last),
            Some(earlier) => {
                return Err(self.conflict(
                    format!("redefinition of '{}' as a function", self.spell(name)),
                    earlier,
                    loc,
                ));
            }
        };
        let earlier = || self.siblings(function.sibling);
        let same = earlier().find(|&id| self.types.same_parameters(self.tree[id].signature, signature));
        let result = |signature| self.types.signature(signature).result;
        let clash = match same {
            Some(id) => {
                (!self.types.compatible(result(self.tree[id].signature), result(signature))).then_some(id)
            }
            None => earlier().find(|&id| !self.tree[id].overloadable && !function.overloadable),
        };
        if let Some(id) = clash {
            let message = format!("conflicting types for '{}'", self.spell(name));
            return Err(self.conflict(message, Entity::Function(id), loc));
        }
        let (Some(id), Some(last)) = (same, function.sibling) else {
            let id = self.tree.add_function(function);
            self.scopes.bind_linked(name, Entity::Function(id));
            return Ok(id);
        };
        let known = &mut self.tree[id];
        if function.linkage == Linkage::Internal && known.linkage != Linkage::Internal {
            let message = format!("'{}' is static here, but was not when first declared", self.spell(name));
            return Err(self.conflict(message, Entity::Function(id), loc));
        }
        if matches!(known.definition, Definition::Missing) {
            (known.signature, known.loc) = (signature, loc);
        }
        if function.inlining != Inlining::Unspecified {
            known.inlining = function.inlining;
        }
        if known.linkage == Linkage::Weak {
            known.linkage = function.linkage;
        }
        self.scopes.bind(name, Entity::Function(last));
        Ok(id)
    }

    fn declare_kernel(&mut self, id: FunctionId, attributes: Option<Box<KernelAttributes>>, loc: Loc) {
        let function = &mut self.tree[id];
        let kernel = function.kernel.get_or_insert_default();
        if let Some(added) = attributes {
            kernel.required_group_size = added.required_group_size.or(kernel.required_group_size);
            kernel.group_size_hint = added.group_size_hint.or(kernel.group_size_hint);
            kernel.required_subgroup_size = added.required_subgroup_size.or(kernel.required_subgroup_size);
            kernel.vector_type_hint = added.vector_type_hint.or(kernel.vector_type_hint);
            kernel.spellings.retain(|spelling| !added.spellings.contains(spelling));
            kernel.spellings.extend(added.spellings);
        }
        let Function { signature, linkage, sibling, .. } = *function;
        if linkage == Linkage::Internal {
            self.error(loc, "a kernel cannot be static");
        }
        if self.siblings(sibling).any(|id| self.tree[id].kernel.is_some()) {
            self.error(loc, "two kernels cannot have the same name");
        }
        if !self.types.signature(signature).result.is(Type::VOID) {
            self.error(loc, "a kernel must return 'void'");
        }
        for position in 0..self.types.signature(signature).parameters.len() {
            if let Some(diagnostic) =
                self.kernel_parameter_problem(self.types.signature(signature).parameters[position])
            {
                self.report(diagnostic);
            }
        }
    }

    fn kernel_parameter_problem(&self, Parameter { ty, loc, .. }: Parameter) -> Option<Diagnostic> {
        let shares_pointers = self.dialect.standard >= Standard::Cl2_0;
        let error = |message: &str| Diagnostic::error(loc, message);
        let mut level = ty;
        while let Some(pointee) = self.types.pointee(level) {
            if matches!(pointee.space(), Some(Space::Private | Space::Generic)) {
                return Some(error(
                    "a kernel's pointer argument must point to global, constant or local memory",
                ));
            }
            if level != ty && !shares_pointers {
                return Some(error(
                    "a kernel's argument cannot be a pointer to a pointer before OpenCL C 2.0",
                ));
            }
            level = pointee;
        }
        let unknown_size = |ty: Type| match ty.is_pointer_sized() {
            true => {
                error("a kernel's argument cannot be, or hold, a size_t, ptrdiff_t, intptr_t or uintptr_t")
                    .with_help("use a type whose size the host knows, such as 'uint' or 'ulong'")
            }
            false => error(&format!("a kernel's argument cannot be, or hold, a '{}'", self.show(ty))),
        };
        let Some(record) = self.types.as_record(ty).map(|id| self.types.record(id)) else {
            return self.types.is_device_only(ty).then(|| unknown_size(ty));
        };
        let (field, diagnostic) = match (record.device_only, record.pointer) {
            (Some(field), _) => (field, unknown_size(self.types.innermost(field.ty))),
            (_, Some(field)) if !shares_pointers => {
                (field, error("a kernel's struct argument cannot hold a pointer before OpenCL C 2.0"))
            }
            _ => return None,
        };
        Some(diagnostic.with_note(field.loc, "the member is here"))
    }

    #[inline(never)]
    pub(crate) fn define_function(&mut self, id: FunctionId) -> Result {
        let name = self.tree[id].name;
        if self.scopes.blocks > 0 {
            return self
                .fail(self.token.loc, "a function cannot be defined inside another: is a '}' missing?");
        }
        if !matches!(self.tree[id].definition, Definition::Missing | Definition::Deferred(..)) {
            let message = format!("redefinition of '{}'", self.spell(name));
            return Err(self.conflict(message, Entity::Function(id), self.previous));
        }
        self.function_body(id)
    }

    /// Reads the body of a function or a block.
    pub(super) fn function_body(&mut self, id: FunctionId) -> Result {
        let Function { signature, loc, .. } = self.tree[id];
        self.tree[id].definition = Definition::Begun;
        let result = self.types.signature(signature).result;
        if !result.is(Type::VOID) {
            self.require_complete(result, loc)?;
        }
        let (variables, labels, callees) =
            (self.tree.variables.len(), self.tree.labels.len(), self.tree.callees.len());
        let outer =
            (self.function.replace(id), std::mem::replace(&mut self.jumps, Jumps::from_label(labels)));
        self.scopes.open();
        let statement = self.parameters_and_body(signature);
        self.scopes.close();
        let has_gotos = self.finish_jumps();
        (self.function, self.jumps) = outer;
        // Unless the input ended, the error was in a parameter and the body is still to be skipped.
        debug_assert!(statement.is_ok() || matches!(self.token.kind, TokenKind::LBrace | TokenKind::Eof));
        self.tree[id].definition = Definition::Body(Body {
            statement: statement?,
            variables: variables..self.tree.variables.len(),
            labels: labels..self.tree.labels.len(),
            callees: callees..self.tree.callees.len(),
            has_gotos,
        });
        Ok(())
    }

    fn parameters_and_body(&mut self, signature: u32) -> Result<StmtId> {
        for position in 0..self.types.signature(signature).parameters.len() {
            let parameter = self.types.signature(signature).parameters[position];
            self.require_complete(parameter.ty, parameter.loc)?;
            self.declare_parameter(parameter)?;
        }
        self.braced_items()
    }
}
