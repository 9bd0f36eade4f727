//! Computes 8-bit and 16-bit integers in 32 bits, for devices that lack them.
//!
//! A widened value always has zeros above its own bits. An operation that could set them is masked,
//! and one that reads a sign extends its operands first.
//!
//! Assumes that no memory access has a widened type.

use super::{builder_with, has_type};
use spiracl_ir::BinaryOp::{AShr, And, LShr, Or, SDiv, SRem, Shl, Xor};
use spiracl_ir::{
    Builder, CastOp, Compare, Constant, Function, Module, Op, RawInstruction, Rewriter, Type, Value, Values,
};

/// Afterwards no value has one of `widths`, which are `I8` and `I16` or one of them.
pub fn widen_integers(module: &mut Module, widths: &[Type]) {
    for function in module.functions.iter_mut().filter(|function| function.is_defined()) {
        if has_type(function, |ty| widths.contains(&ty.element())) {
            let params = function.params.iter().map(|&ty| widened(widths, ty)).collect();
            let builder = builder_with(function, params, widened(widths, function.result));
            *function = Widener { builder, widths, raw_instructions: &module.raw_instructions }.run(function);
        }
    }
}

fn widened(widths: &[Type], ty: Type) -> Type {
    if widths.contains(&ty.element()) { Type::I32.with_lanes(ty.lanes) } else { ty }
}

/// Whether an instruction is right on operands at the top of their words, and not at the bottom.
fn works_at_top(raw: &RawInstruction) -> bool {
    use spirv::GlslStd450Op::{SAbs, SClamp, SMax, SMin};
    use spirv::Op::{GroupNonUniformSMax, GroupNonUniformSMin, SMulExtended, UMulExtended};
    let is_core = |ops: &[spirv::Op]| raw.set.is_none() && ops.iter().any(|&op| op as u32 == raw.opcode);
    raw.set.as_deref() == Some("GLSL.std.450")
        && [SAbs, SClamp, SMax, SMin].iter().any(|&op| op as u32 == raw.opcode)
        || is_core(&[GroupNonUniformSMin, GroupNonUniformSMax])
        || is_core(&[SMulExtended, UMulExtended]) && raw.member == Some(1)
}

struct Widener<'a> {
    builder: Builder,
    widths: &'a [Type],
    raw_instructions: &'a [RawInstruction],
}

impl Widener<'_> {
    fn run(mut self, old: &Function) -> Function {
        let mut rewriter = Rewriter::new(old);
        for (index, constant) in old.constants().iter().enumerate() {
            let value = match self.spare_bits(constant.ty) {
                0 => continue,
                _ if old.is_undefined(Value::constant(index)) => self.builder.zero(self.wide(constant.ty)),
                _ => {
                    self.builder.intern(Constant { ty: self.wide(constant.ty), kind: constant.kind.clone() })
                }
            };
            rewriter.set(Value::constant(index), value);
        }
        for (at, inst) in old.iter() {
            let mut types = old.operands(inst).iter().map(|&operand| old.ty(operand));
            let is_passed_on = matches!(inst.op, Op::Argument(_) | Op::Param(_) | Op::Result(_) | Op::Alias);
            let is_narrow = self.spare_bits(inst.ty) != 0 || types.any(|ty| self.spare_bits(ty) != 0);
            if is_narrow && self.builder.is_reachable() && !inst.op.is_control() && !is_passed_on {
                (self.builder.loc, self.builder.math) = (inst.loc, inst.math);
                let operands = rewriter.operands(&mut self.builder, inst);
                let types: smallvec::SmallVec<[Type; 4]> =
                    old.operands(inst).iter().map(|&it| old.ty(it)).collect();
                rewriter.set(at, self.widen(inst.op, inst.ty, operands, &types));
            } else {
                rewriter.copy(&mut self.builder, at);
            }
        }
        self.builder.finish()
    }

    fn wide(&self, ty: Type) -> Type {
        widened(self.widths, ty)
    }

    /// How many bits widening adds to a lane of `ty`.
    fn spare_bits(&self, ty: Type) -> i64 {
        (self.wide(ty).lane_bits() - ty.lane_bits()).into()
    }

    fn mask(&mut self, value: Value, ty: Type) -> Value {
        if self.spare_bits(ty) == 0 {
            value
        } else {
            self.builder.binary_with(And, value, ty.lane_mask() as i64)
        }
    }

    fn shift(&mut self, op: spiracl_ir::BinaryOp, value: Value, ty: Type) -> Value {
        match self.spare_bits(ty) {
            0 => value,
            spare => self.builder.binary_with(op, value, spare),
        }
    }

    /// Builds an operation whose old operands had `types` and whose old result had `ty`.
    fn widen(&mut self, op: Op, ty: Type, mut operands: Values, types: &[Type]) -> Value {
        let wide = self.wide(ty);
        let at_top = matches!(op, Op::Raw { id, .. } if works_at_top(&self.raw_instructions[id.index()]));
        let is_signed = matches!(
            op,
            Op::Binary(SDiv | SRem | AShr)
                | Op::Compare(Compare::SLt | Compare::SLe)
                | Op::Cast(CastOp::SExt | CastOp::SignedToFloat)
        );
        for (operand, &from) in operands.iter_mut().zip(types).filter(|_| at_top || is_signed) {
            *operand = self.shift(Shl, *operand, from);
            if is_signed {
                *operand = self.shift(AShr, *operand, from);
            }
        }
        let value = match op {
            Op::Cast(CastOp::Bitcast) => return self.reinterpret(operands[0], types[0], ty),
            Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt) => {
                self.builder.resize(operands[0], wide, is_signed)
            }
            _ => self.builder.emit(op, wide, &operands),
        };
        match op {
            _ if at_top => self.shift(LShr, value, ty),
            Op::Binary(And | Or | Xor | LShr) | Op::Cast(CastOp::ZExt) => value,
            Op::Select | Op::Construct | Op::Extract(_) | Op::Call(_) => value,
            _ => self.mask(value, ty),
        }
    }

    /// A bitcast, with shifts. A half goes through a pair of halves.
    fn reinterpret(&mut self, value: Value, from: Type, to: Type) -> Value {
        let (from_bits, to_bits) = (from.lane_bits(), to.lane_bits());
        let (from_word, to_word) = (Type::int(from_bits.max(32)), Type::int(to_bits.max(32)));
        let (pair, to_lane) = (Type::F16.with_lanes(2), self.wide(to.element()));
        let builder = &mut self.builder;
        let mut words = builder.lanes(value);
        for word in &mut words {
            let ty = builder.ty(*word);
            *word = match ty {
                Type::F16 => {
                    let zero = builder.zero(ty);
                    let both = builder.construct(&[*word, zero]);
                    builder.bitcast(both, from_word)
                }
                _ if ty.is_float() => builder.bitcast(*word, from_word),
                _ => builder.resize(*word, from_word, false),
            };
        }
        let mut lanes = Values::new();
        for start in (0..u32::from(to.lanes)).map(|lane| lane * to_bits) {
            let mut bits = builder.zero(to_word);
            for position in (start..start + to_bits).step_by(from_bits as usize) {
                let piece = words[(position / from_bits) as usize];
                let piece = builder.binary_with(LShr, piece, (position % from_bits).into());
                let piece = builder.resize(piece, to_word, false);
                let piece = builder.binary_with(Shl, piece, (position - start).into());
                bits = builder.binary(Or, bits, piece);
            }
            bits = builder.binary_with(And, bits, to.lane_mask() as i64);
            lanes.push(match to_lane {
                Type::F16 => {
                    let both = builder.bitcast(bits, pair);
                    builder.extract(both, 0)
                }
                _ if to_lane.is_float() => builder.bitcast(bits, to_lane),
                _ => builder.resize(bits, to_lane, false),
            });
        }
        builder.construct(&lanes)
    }
}
