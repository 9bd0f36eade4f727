//! Builtins that LLVM has an intrinsic for, which its optimiser understands better than a call.

use spiracl_builtins::{Lowering, Overload};
use spiracl_ir as ir;

use super::shuffle::shuffle;
use crate::model::{ConstantKind, Op, Value};
use crate::opencl::Emitter;
use crate::translate::{Site, Values};

/// The intrinsic that is as accurate as the call must be.
fn intrinsic(name: &str, inst: &ir::Inst) -> Option<&'static str> {
    let approximate = inst.math.contains(ir::MathFlags::APPROXIMATE) && inst.ty.lane_bits() < 64;
    let stem = name.strip_prefix("native_").or_else(|| name.strip_prefix("half_")).unwrap_or(name);
    let exact = ["ceil", "copysign", "fabs", "floor", "fma", "ldexp", "rint", "round", "sqrt", "trunc"];
    match stem {
        "mad" => Some("fmuladd"),
        "fmin" => Some("minnum"),
        "fmax" => Some("maxnum"),
        "bit_reverse" => Some("bitreverse"),
        _ => {
            let approximated = ["exp", "exp2", "log", "log2", "log10"].into_iter().filter(|_| approximate);
            exact.into_iter().chain(approximated).find(|&known| known == stem)
        }
    }
}

impl Emitter<'_> {
    /// The value of a builtin that needs no library.
    pub(crate) fn amdgpu_instruction(&mut self, overload: Overload, site: Site) -> Option<Value> {
        if let Lowering::Atomic(op) | Lowering::LegacyAtomic(op) = overload.lowering() {
            return Some(self.atomic(op, overload, site));
        }
        if let Lowering::SubGroup(op) = overload.lowering() {
            return shuffle(&mut self.b, op, site);
        }
        let (inst, name) = (site.inst, intrinsic(overload.stem(), site.inst)?);
        let arguments: Values = (0..site.operands.len()).map(|index| self.widened(site, index)).collect();
        let ty = self.b.ty(inst.ty);
        let overloaded = [ty, self.b.type_of(arguments[arguments.len() - 1])];
        let overloaded = &overloaded[..if name == "ldexp" { 2 } else { 1 }];
        let value = self.b.intrinsic(name, overloaded, ty, self.call_math(inst), &arguments);
        if name == "sqrt" {
            self.allow_error(inst.ty, 3.0);
        }
        Some(value)
    }

    /// An operand with as many lanes as the result.
    fn widened(&mut self, site: Site, index: usize) -> Value {
        let (given, lanes) = (site.source_type(index), site.inst.ty.lanes);
        if given.lanes == lanes {
            return site.operands[index];
        }
        let b = &mut self.b;
        let ty = b.ty(given.with_lanes(lanes));
        let (nothing, first) = (b.constant(ty, ConstantKind::Poison), b.int(32, 0));
        let vector = b.push(Op::InsertElement, ty, &[nothing, site.operands[index], first]);
        let mask = b.splat(ir::Type::I32.with_lanes(lanes), 0);
        b.push(Op::ShuffleVector, ty, &[vector, nothing, mask])
    }
}
