//! Writes operations on values.

use super::function::FunctionWriter;
use spiracl_ir::{BinaryOp, CastOp, Compare, Inst, MathFlags, Op, Type, Value};
use spiracl_options::SpirvVersion;
use spiracl_source::Diagnostic;
use spiracl_spirv::{Id, opcode};
use spirv::{Decoration, GlslStd450Op, Op as Spirv};

impl FunctionWriter<'_, '_> {
    /// Any instruction that is not about control. Gives its result's id.
    pub fn instruction(&mut self, inst: &Inst) -> Result<Id, Diagnostic> {
        let operands = self.function.operands(inst);
        match inst.op {
            Op::Alias | Op::Cast(CastOp::IntToPtr) => return Ok(self.id(operands[0])),
            Op::Bound(index) => return Ok(self.bound(index)),
            Op::Element(array) => return Ok(self.element(array, operands)),
            Op::Load(access) => return Ok(self.load(inst.ty, operands[0], access)),
            Op::Store(access) => return Ok(self.store(operands[0], operands[1], access)),
            Op::Raw { id, .. } => return self.raw(&self.emitter.module[id], inst),
            _ => {}
        }
        let (ty, mut ids) = (self.ty(inst.ty), self.ids(operands));
        let op = match inst.op {
            Op::Unary(op) => opcode::unary(op, inst.ty),
            Op::Binary(BinaryOp::SRem) => {
                // Vulkan leaves the signed remainder undefined for negative operands.
                let quotient = self.value(Spirv::SDiv, ty, &ids);
                ids[1] = self.value(Spirv::IMul, ty, &[quotient, ids[1]]);
                Spirv::ISub
            }
            Op::Binary(op) => opcode::binary(op, inst.ty),
            Op::MulAdd => {
                ids.insert_from_slice(
                    0,
                    &[self.emitter.writer.import("GLSL.std.450"), GlslStd450Op::Fma as u32],
                );
                Spirv::ExtInst
            }
            Op::Compare(op) => return Ok(self.compare(op, ty, operands)),
            Op::Cast(op) => return Ok(self.cast(op, inst.ty, operands[0])),
            Op::Select => {
                let needs_splat = inst.ty.is_vector() && !self.function.ty(operands[0]).is_vector();
                if needs_splat && self.emitter.options.output.spirv_version < Some(SpirvVersion::V1_4) {
                    let mask = self.ty(inst.ty.as_bool());
                    ids[0] =
                        self.value(Spirv::CompositeConstruct, mask, &[ids[0]; 4][..inst.ty.lanes.into()]);
                }
                Spirv::Select
            }
            Op::Construct => Spirv::CompositeConstruct,
            Op::Extract(lane) => {
                ids.push(lane.into());
                Spirv::CompositeExtract
            }
            Op::Call(callee) => {
                ids.insert(0, self.emitter.function_id(callee));
                Spirv::FunctionCall
            }
            op => return Err(Diagnostic::error(self.loc, format!("internal error: {op:?} was not lowered"))),
        };
        let id = self.value(op, ty, &ids);
        if matches!(inst.op, Op::Binary(_) | Op::MulAdd) {
            self.keep_exact(inst, id);
        }
        Ok(id)
    }

    /// Unless told otherwise, a Vulkan driver may reassociate and fuse as under fast math.
    pub fn keep_exact(&mut self, inst: &Inst, id: Id) {
        if inst.ty.is_float() && !inst.math.contains(MathFlags::REASSOCIATE) {
            self.emitter.writer.decorate(id, Decoration::NoContraction, &[]);
        }
    }

    fn compare(&mut self, op: Compare, result: Id, operands: &[Value]) -> Id {
        let (ty, mut ids) = (self.function.ty(operands[0]), self.ids(operands));
        let avoids_signed = self.emitter.options.workarounds.no_signed_compare;
        if avoids_signed && matches!(op, Compare::SLt | Compare::SLe) {
            let (ty, sign) = (self.ty(ty), self.emitter.writer.splat(ty, 1 << (ty.lane_bits() - 1)));
            ids = ids.into_iter().map(|id| self.value(Spirv::BitwiseXor, ty, &[id, sign])).collect();
        }
        let op = match op {
            Compare::SLt if avoids_signed => Compare::ULt,
            Compare::SLe if avoids_signed => Compare::ULe,
            op => op,
        };
        self.value(opcode::compare(op, ty), result, &ids)
    }

    fn cast(&mut self, op: CastOp, to: Type, value: Value) -> Id {
        let (ty, id) = (self.ty(to), self.id(value));
        if self.function.ty(value).is_bool() {
            let one = if op == CastOp::SExt { to.lane_mask() } else { 1 };
            let [one, zero] = [one, 0].map(|bits| self.emitter.writer.splat(to, bits));
            return self.value(Spirv::Select, ty, &[id, one, zero]);
        }
        let result = self.value(opcode::cast(op), ty, &[id]);
        let from_integer = matches!(op, CastOp::SignedToFloat | CastOp::UnsignedToFloat);
        if from_integer && self.emitter.options.workarounds.guard_convert_to_float {
            // An exact addition of zero changes no such value, and hides where it came from.
            let zero = self.emitter.writer.splat(to, 0);
            let guarded = self.value(Spirv::FAdd, ty, &[result, zero]);
            self.emitter.writer.decorate(guarded, Decoration::NoContraction, &[]);
            return guarded;
        }
        result
    }
}
