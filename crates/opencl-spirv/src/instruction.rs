//! Writes the instructions that are not about control.

use spiracl_builtins::{Conversion, Rounding};
use spiracl_ir::{CastOp, Inst, MathFlags, Op, RawInstruction, Scalar, Space, Type, Value};
use spiracl_source::Diagnostic;
use spiracl_spirv::{Id, Words, opcode};
use spirv::{Decoration, FPFastMathMode, Op as Spirv, OpenclStd100Op};

use crate::function::{FunctionWriter, Written};
use crate::unsupported;

/// More than a `printf` call can pass in one instruction.
const MAX_OPERANDS: usize = 60_000;

impl FunctionWriter<'_, '_> {
    pub fn instruction(&mut self, inst: &Inst) -> Result<Written, Diagnostic> {
        let operands = self.function.operands(inst);
        if operands.len() > MAX_OPERANDS {
            return Err(unsupported(self.loc, &format!("a call with more than {MAX_OPERANDS} arguments")));
        }
        match inst.op {
            Op::Alias => return Ok(self.written(operands[0])),
            Op::PtrAdd { stride } => return Ok(self.offset(operands[0], operands[1], stride)),
            Op::Cast(CastOp::SpaceCast) => {
                return Ok(self.change_space(operands[0], inst.ty.space().unwrap_or(Space::Generic)));
            }
            Op::Store(access) => self.store(operands[0], operands[1], access),
            Op::Copy { size, access } => self.copy(operands[0], Some(operands[1]), size, access),
            Op::Zero { size, access } => self.copy(operands[0], None, size, access),
            _ => return self.computation(inst, operands).map(Written::from),
        }
        Ok(Written::default())
    }

    fn computation(&mut self, inst: &Inst, operands: &[Value]) -> Result<Id, Diagnostic> {
        let ty = self.ty(inst.ty);
        Ok(match inst.op {
            Op::Load(access) => self.load(inst.ty, operands[0], access),
            Op::Unary(op) => self.plain(opcode::unary(op, inst.ty), ty, operands),
            Op::Binary(op) => {
                let id = self.plain(opcode::binary(op, inst.ty), ty, operands);
                self.allow(id, if inst.ty.is_float() { inst.math } else { MathFlags::empty() });
                if inst.no_signed_wrap {
                    self.emitter.writer.extension("SPV_KHR_no_integer_wrap_decoration");
                    self.emitter.writer.decorate(id, Decoration::NoSignedWrap, &[]);
                }
                id
            }
            Op::MulAdd => self.extended(OpenclStd100Op::mad, ty, operands),
            Op::Printf => self.extended(OpenclStd100Op::printf, ty, operands),
            Op::Compare(op) if self.function.ty(operands[0]).is_pointer() => {
                let addresses = [self.address(operands[0]), self.address(operands[1])];
                self.value(opcode::compare(op, Type::I64), ty, &addresses)
            }
            Op::Compare(op) => self.plain(opcode::compare(op, self.function.ty(operands[0])), ty, operands),
            Op::Cast(CastOp::PtrToInt) => self.address(operands[0]),
            Op::Cast(op) if self.function.ty(operands[0]).is_bool() => {
                let one = if op == CastOp::SExt { inst.ty.lane_mask() } else { 1 };
                let [one, zero] = [one, 0].map(|bits| self.emitter.writer.splat(inst.ty, bits));
                let condition = self.id(operands[0]);
                self.value(Spirv::Select, ty, &[condition, one, zero])
            }
            Op::Cast(op) => self.plain(opcode::cast(op), ty, operands),
            Op::Select => {
                let mut ids = self.ids(operands);
                if inst.ty.is_vector() && !self.function.ty(operands[0]).is_vector() {
                    ids[0] = self.construct(inst.ty.as_bool(), &[ids[0]; 16][..inst.ty.lanes.into()]);
                }
                self.value(Spirv::Select, ty, &ids)
            }
            Op::Construct => {
                let lanes = self.ids(operands);
                self.construct(inst.ty, &lanes)
            }
            Op::Extract(lane) => {
                let vector = self.id(operands[0]);
                self.value(Spirv::CompositeExtract, ty, &[vector, lane.into()])
            }
            Op::Call(callee) => {
                let mut ids = self.ids(operands);
                ids.insert(0, self.emitter.function_id(callee));
                self.value(Spirv::FunctionCall, ty, &ids)
            }
            Op::Bound(number) => {
                let variable = self.emitter.built_in(number, ty);
                self.value(Spirv::Load, ty, &[variable])
            }
            Op::Builtin(overload) => match overload.conversion() {
                Some(conversion) => self.convert(conversion, ty, operands),
                None => return Err(unsupported(self.loc, &format!("`{}`", overload.name()))),
            },
            Op::Raw { id, .. } => self.raw(&self.emitter.module[id], inst.ty, operands)?,
            op => return Err(Diagnostic::error(self.loc, format!("internal error: {op:?} was not lowered"))),
        })
    }

    fn plain(&mut self, op: Spirv, ty: Id, operands: &[Value]) -> Id {
        let ids = self.ids(operands);
        self.value(op, ty, &ids)
    }

    fn extended(&mut self, op: OpenclStd100Op, ty: Id, operands: &[Value]) -> Id {
        let mut ids = self.ids(operands);
        ids.insert_from_slice(0, &[self.emitter.writer.import("OpenCL.std"), op as u32]);
        self.value(Spirv::ExtInst, ty, &ids)
    }

    /// A lane at a time, since older drivers take `OpCompositeConstruct` only on constants.
    fn construct(&mut self, ty: Type, lanes: &[Id]) -> Id {
        let ty = self.ty(ty);
        let blank = self.emitter.writer.shared_value(Spirv::Undef, &[ty]);
        (0..).zip(lanes).fold(blank, |vector, (index, &lane)| {
            self.value(Spirv::CompositeInsert, ty, &[lane, vector, index])
        })
    }

    fn allow(&mut self, id: Id, math: MathFlags) {
        let liberties = [
            (MathFlags::NO_NAN, FPFastMathMode::NOT_NAN),
            (MathFlags::NO_INFINITY, FPFastMathMode::NOT_INF),
            (MathFlags::NO_SIGNED_ZERO, FPFastMathMode::NSZ),
            (MathFlags::REASSOCIATE, FPFastMathMode::ALLOW_RECIP),
            (MathFlags::all(), FPFastMathMode::FAST),
        ];
        let mode = liberties
            .into_iter()
            .filter(|&(flags, _)| math.contains(flags))
            .fold(0, |all, (_, mode)| all | mode.bits());
        if mode != 0 {
            self.emitter.writer.decorate(id, Decoration::FPFastMathMode, &[mode]);
        }
    }

    /// A conversion to or from a float.
    fn convert(&mut self, conversion: Conversion, ty: Id, operands: &[Value]) -> Id {
        let Conversion { to, saturate, rounding, .. } = conversion;
        let id = self.plain(opcode::cast(spiracl_lower::float_cast(conversion)), ty, operands);
        if saturate {
            self.emitter.writer.decorate(id, Decoration::SaturatedConversion, &[]);
        }
        if to.is_float() || rounding != Rounding::TowardZero {
            self.emitter.writer.decorate(id, Decoration::FPRoundingMode, &[rounding as u32]);
        }
        id
    }

    /// An image followed by a sampler becomes one sampled image.
    fn raw_operands(&mut self, raw: &RawInstruction, operands: &[Value]) -> Result<Words, Diagnostic> {
        let mut words = Words::new();
        for (position, &operand) in operands.iter().enumerate() {
            let ty = self.function.ty(operand);
            let image = position.checked_sub(1).map(|before| self.function.ty(operands[before]));
            let word = if raw.literal_operands.checked_shr(position as u32).is_some_and(|mask| mask & 1 != 0)
            {
                let message = "this operand of a raw instruction must be a constant";
                self.function.bits(operand).ok_or_else(|| Diagnostic::error(self.loc, message))? as u32
            } else if let (Scalar::Sampler, Some(image @ Type { scalar: Scalar::Image(_), .. })) =
                (ty.scalar, image)
            {
                let (parts, image) = ([words.pop().unwrap_or_default(), self.id(operand)], self.ty(image));
                let ty = self.emitter.writer.shared_type(Spirv::TypeSampledImage, &[image]);
                self.value(Spirv::SampledImage, ty, &parts)
            } else if ty.is_pointer() {
                self.pointer_to(operand, raw.pointee.unwrap_or(Type::I8))
            } else {
                self.id(operand)
            };
            words.push(word);
        }
        Ok(words)
    }

    fn raw(&mut self, raw: &RawInstruction, result: Type, operands: &[Value]) -> Result<Id, Diagnostic> {
        if raw.set.as_deref() == Some("GLSL.std.450") {
            return Err(unsupported(self.loc, "an instruction of GLSL.std.450"));
        }
        let (words, ty) = (self.raw_operands(raw, operands)?, self.ty(result));
        Ok(self.emitter.writer.raw(raw, ty, words))
    }
}
