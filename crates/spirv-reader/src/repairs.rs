//! Faults of well-known producers that `spirv-val` lets through, and whose meaning the module still shows.

use rustc_hash::FxHashMap;
use spiracl_llvm::model::{ConstantKind, Op, Type as Model, Value};

use crate::Reader;
use crate::types::{LOCAL, Type};

/// The number of LLVM's SPIR-V back end, in the high half of a header's third word.
const CLANG: u32 = 43;

impl Reader<'_> {
    /// In an initialiser, clang 22 and Khronos's translator 19 step through a variable by some other type than its
    /// own, and say so only in the result's type. Clang also puts a zero first. This gives that other type.
    pub fn unstated_step(&self, source: Type, result: Type, indices: &[Value]) -> Option<Type> {
        let step = self.ty(result.pointee.filter(|_| self.function.is_none())?).ok()?;
        let reached = match *indices {
            [_] => Ok(source.model),
            [Value::Constant(zero), Value::Constant(index)]
                if self.integer(zero)?.0 == 0 && self.module.types[step.model] == Model::Int(8) =>
            {
                self.member_type(source.model, self.integer(index)?.0.try_into().ok()?)
            }
            _ => return None,
        };
        (reached != Ok(step.model)).then_some(step)
    }

    /// Clang 22 declares a local array as just its first element if only a phi names it. That happens to one of two
    /// buffers that a loop swaps, so it gets the length of the other. A real scalar there only gains unused room.
    pub fn restore_swapped_arrays(&mut self, generator: u32) {
        if generator >> 16 != CLANG {
            return;
        }
        let module = &mut self.module;
        for function in 0..module.functions.len() {
            let body = &module.functions[function].body;
            let choices = body.insts().iter().filter(|inst| matches!(inst.op, Op::Phi | Op::Select));
            let local = |operand: &Value| match *operand {
                Value::Constant(id) => match module.constants[id].kind {
                    ConstantKind::Global(id) => {
                        Some(id.index()).filter(|&id| module.globals[id].space == LOCAL)
                    }
                    _ => None,
                },
                _ => None,
            };
            let chosen: Vec<_> = choices.flat_map(|inst| body.operands(inst)).filter_map(local).collect();
            let mut longest = FxHashMap::default();
            for global in chosen.iter().map(|&id| &module.globals[id]) {
                if let Model::Array { element, length } = module.types[global.ty] {
                    let known = longest.entry(element).or_insert((0, global.ty));
                    *known = (length, global.ty).max(*known);
                }
            }
            for (id, &(_, ty)) in chosen
                .iter()
                .filter_map(|&id| Some((id, longest.get(&module.globals[id].ty)?)))
                .collect::<Vec<_>>()
            {
                let undefined = module.constant(ty, ConstantKind::Undef);
                (module.globals[id].ty, module.globals[id].initializer) = (ty, Some(undefined));
            }
        }
    }
}
