//! Calls to functions, builtins and raw instructions.

use super::body::Lowerer;
use crate::tree::{Definition, ExprId, FunctionId, Id, List};
use crate::types::{Kind, Type};
use smallvec::SmallVec;
use spiracl_builtins::{Lowering, Overload, Ty};
use spiracl_ir::{Op, Value, Values};
use spiracl_source::{Diagnostic, Loc};

impl Lowerer<'_> {
    /// Appends the values of `arguments`. An aggregate is copied, and goes by the copy's address.
    pub fn arguments(&mut self, arguments: List<ExprId>, values: &mut Values) {
        for argument in self.tree.list(arguments) {
            let ty = self.tree[argument].ty.unqualified();
            values.push(if self.types.is_aggregate(ty) {
                let copy = self.temporary(ty);
                self.initialize_place(copy, argument);
                copy.pointer
            } else {
                self.value(argument)
            });
        }
    }

    /// An aggregate result goes to `result_pointer`.
    #[inline(never)]
    pub fn call(
        &mut self,
        id: FunctionId,
        arguments: List<ExprId>,
        result_pointer: Option<Value>,
        loc: Loc,
    ) -> Value {
        let mut values = Values::from_iter(result_pointer);
        self.arguments(arguments, &mut values);
        self.b.loc = loc;
        let result = self.types.signature(self.tree[id].signature).result;
        let result = self.ir_type(if result_pointer.is_some() { Type::VOID } else { result });
        if !self.b.is_reachable() {
            return self.b.undefined(result);
        }
        for &value in values.iter().filter(|&&value| self.b.ty(value).scalar == spiracl_ir::Scalar::Sampler) {
            let (mask, passed) =
                (self.b.bits(value).map(|bits| bits as u32), &mut self.module.passed_samplers);
            passed.extend(mask.filter(|mask| !passed.contains(mask)));
        }
        let op = self.callee(id, loc);
        self.b.emit(op, result, &values)
    }

    #[inline(never)]
    fn callee(&mut self, id: FunctionId, loc: Loc) -> Op {
        let function = &self.tree[id];
        match &function.definition {
            Definition::Raw(instruction, effects) => {
                let id = self.module.intern_raw((**instruction).clone());
                return Op::Raw { id, effects: *effects, lanewise: false };
            }
            Definition::Missing => {
                if let Some(overload) = self.redeclared_builtin(id) {
                    return Op::Builtin(overload);
                }
                if !self.linker.exports && self.linker.functions.get(id.index()).is_none_or(Option::is_none) {
                    let message = format!(
                        "'{}' is declared, but never defined",
                        self.source.names.resolve(function.name)
                    );
                    let error =
                        Diagnostic::error(loc, message).with_note(function.loc, "it is declared here");
                    self.linker.errors.push(
                        error.with_help("define it, or compile the file that does along with this one"),
                    );
                }
            }
            _ => {}
        }
        self.linker.calls.push((self.function, id, loc));
        Op::Call(self.linker.function(self.source, self.module, id))
    }

    /// The builtin that a prototype with no definition repeats.
    fn redeclared_builtin(&self, id: FunctionId) -> Option<Overload> {
        let signature = self.types.signature(self.tree[id].signature);
        let given: SmallVec<[Ty; 8]> =
            signature.parameters.iter().map(|to| self.types.catalogue_type(to.ty)).collect();
        let same = |wanted: Ty, own: Type| match (wanted, self.types.catalogue_type(own)) {
            (Ty::Size, _) => own.is(self.types.size_type(false)),
            (Ty::Void, _) => own.is(Type::VOID),
            (Ty::Pointer(wanted), Ty::Pointer(own)) => (wanted.to, wanted.space) == (own.to, own.space),
            (_, given) => wanted == given && !own.is(Type::BOOL),
        };
        self.tree[id].family?.candidates(&given).into_iter().find(|overload| {
            same(overload.result(), signature.result)
                && overload.params().zip(&signature.parameters).all(|(wanted, own)| same(wanted, own.ty))
        })
    }

    #[inline(never)]
    pub fn builtin(&mut self, overload: Overload, arguments: List<ExprId>, result: Type, loc: Loc) -> Value {
        let mut values = Values::new();
        self.arguments(arguments, &mut values);
        if let Some(Kind::Pipe(_, packet)) =
            self.tree.list(arguments).next().map(|id| self.types.kind(self.tree[id].ty))
        {
            // The IR's pipes have no packet type, so each call says how large and how aligned a packet is.
            values.extend([self.types.size(packet), self.types.align(packet)].map(|bytes| self.b.u32(bytes)));
        }
        self.b.loc = loc;
        let op = if overload.lowering() == Lowering::Printf { Op::Printf } else { Op::Builtin(overload) };
        self.b.emit(op, self.ir_type(result), &values)
    }
}
