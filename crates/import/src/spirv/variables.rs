//! Built-in variables, which are loaded from `@__spirv_BuiltInNAME` or are the results of functions of that name.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use spiracl_ir::{
    Access, CastOp, ConstantKind, Function, Global, GlobalKind, Module, Op, Type, Value, Values,
};

use super::{Instruction, Site};
use crate::Importer;
use crate::operand::{Form, Operand};

/// How many steps of address arithmetic are followed back to a variable.
const MAX_STEPS: usize = 8;

enum Shape {
    /// A `size_t` for each of three dimensions.
    Axes,
    Size,
    Word,
    Mask,
}

/// The function of OpenCL C that gives the same.
fn function_for(name: &str) -> Option<(&'static str, Shape)> {
    Some(match name.trim_end_matches("KHR") {
        "GlobalInvocationId" => ("get_global_id", Shape::Axes),
        "LocalInvocationId" => ("get_local_id", Shape::Axes),
        "WorkgroupId" => ("get_group_id", Shape::Axes),
        "GlobalSize" => ("get_global_size", Shape::Axes),
        "WorkgroupSize" => ("get_local_size", Shape::Axes),
        "EnqueuedWorkgroupSize" => ("get_enqueued_local_size", Shape::Axes),
        "NumWorkgroups" => ("get_num_groups", Shape::Axes),
        "GlobalOffset" => ("get_global_offset", Shape::Axes),
        "GlobalLinearId" => ("get_global_linear_id", Shape::Size),
        "LocalInvocationIndex" => ("get_local_linear_id", Shape::Size),
        "WorkDim" => ("get_work_dim", Shape::Word),
        "SubgroupSize" => ("get_sub_group_size", Shape::Word),
        "SubgroupMaxSize" => ("get_max_sub_group_size", Shape::Word),
        "NumSubgroups" => ("get_num_sub_groups", Shape::Word),
        "NumEnqueuedSubgroups" => ("get_enqueued_num_sub_groups", Shape::Word),
        "SubgroupId" => ("get_sub_group_id", Shape::Word),
        "SubgroupLocalInvocationId" => ("get_sub_group_local_id", Shape::Word),
        "SubgroupEqMask" => ("get_sub_group_eq_mask", Shape::Mask),
        "SubgroupGeMask" => ("get_sub_group_ge_mask", Shape::Mask),
        "SubgroupGtMask" => ("get_sub_group_gt_mask", Shape::Mask),
        "SubgroupLeMask" => ("get_sub_group_le_mask", Shape::Mask),
        "SubgroupLtMask" => ("get_sub_group_lt_mask", Shape::Mask),
        _ => return None,
    })
}

impl Site<'_> {
    /// The whole variable, or the dimension that an argument picks, with lanes as wide as those of `result`.
    pub(super) fn built_in(&mut self, name: &str, args: &[Value], result: Type) -> Option<Value> {
        let (function, shape) = function_for(name).filter(|_| result.is_int())?;
        let value = match (shape, args) {
            (Shape::Axes, &[axis]) => {
                let axis = self.index(axis, Type::I32)?;
                self.call(function, false, &[axis], self.size)?
            }
            (Shape::Axes, []) => {
                let axes = self.b.lane_bits(Type::I32.with_lanes(3), &[0, 1, 2]);
                self.each_lane(axes, |site, axis| site.call(function, false, &[axis], site.size))?
            }
            (Shape::Size, []) => self.call(function, false, &[], self.size)?,
            (Shape::Word, []) => self.call(function, false, &[], Type::I32)?,
            (Shape::Mask, []) => self.call(function, false, &[], Type::I32.with_lanes(4))?,
            _ => return None,
        };
        Some(self.b.resize(value, result.with_lanes(self.b.ty(value).lanes), false))
    }
}

impl Importer<'_> {
    /// What a load of `form` gives, if `pointer` leads into a built-in variable.
    pub(crate) fn load_built_in(&mut self, form: Form, mut pointer: Value) -> Option<Operand> {
        let (b, pointer_bits) = (&mut self.b, self.module.pointer_bits);
        let ty = form.single().filter(|ty| ty.is_int() && form.is_ordinary_number())?;
        let mut steps = SmallVec::<[(Value, u32); MAX_STEPS]>::new();
        for _ in 0..MAX_STEPS {
            match b.definition(pointer) {
                Some((Op::PtrAdd { stride }, &[base, index])) => {
                    steps.push((index, stride));
                    pointer = base;
                }
                Some((Op::Cast(CastOp::SpaceCast), &[base])) => pointer = base,
                _ => break,
            }
        }
        let global = built_in_variable(&self.module, b, pointer)?;
        let name = Instruction::named(&global.name)?.name.strip_prefix("BuiltIn")?;
        let lanes = if matches!(function_for(name)?.1, Shape::Axes | Shape::Mask) { 4 } else { 1 };
        let element = Type::int(Some(global.size / lanes).filter(|size| matches!(size, 4 | 8))? * 8);
        let whole = Site::new(b, pointer_bits).built_in(name, &[], element)?;
        if steps.is_empty() && b.ty(whole) == ty {
            return Some(Operand::one(form, whole));
        }
        // A part is read from a private copy, which the optimiser takes apart.
        let (copy, access) = (b.var(global.size, global.size), Access::aligned(element.lane_bits() / 8));
        let lanes: Values = b.lanes(whole);
        for (index, lane) in (0..).zip(lanes) {
            let address = b.ptr_offset(copy, index * i64::from(access.align()));
            b.store(address, lane, access);
        }
        let address =
            steps.into_iter().fold(copy, |address, (index, stride)| b.ptr_add(address, index, stride));
        Some(Operand::one(form, b.load(ty, address, Access::aligned(access.align().min(ty.lane_bits() / 8)))))
    }

    /// Takes back the address arithmetic that only such loads used. The linker reports a variable that remains.
    pub(crate) fn drop_built_in_addresses(&mut self) {
        let (b, module) = (&mut self.b, &self.module);
        let mut derived = FxHashSet::default();
        for (at, inst) in b.iter() {
            let is_derived = |&value: &Value| {
                built_in_variable(module, b, value).is_some()
                    || !derived.is_empty() && derived.contains(&value)
            };
            match inst.op {
                _ if !b.operands(inst).iter().any(is_derived) => {}
                Op::PtrAdd { .. } | Op::Cast(CastOp::SpaceCast) => drop(derived.insert(at)),
                _ => return,
            }
        }
        derived.into_iter().for_each(|at| b.erase(at));
    }
}

fn built_in_variable<'m>(module: &'m Module, function: &Function, address: Value) -> Option<&'m Global> {
    let &ConstantKind::Global(id) = function.constant(address)? else { return None };
    Some(&module[id])
        .filter(|global| global.kind == GlobalKind::Imported && global.name.contains("__spirv_BuiltIn"))
}
