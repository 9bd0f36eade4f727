//! Arithmetic, comparisons and conversions.

use spiracl_llvm::model::{self, BinaryOp, CastOp, ConstantKind, FastMath, Predicate, TypeId, Value};
use spirv::Op;

use crate::decorations::{Decorations, Flags};
use crate::operands::Operands;
use crate::{Id, Reader, Result};

fn binary(op: Op) -> Option<BinaryOp> {
    Some(match op {
        Op::IAdd => BinaryOp::Add,
        Op::ISub => BinaryOp::Sub,
        Op::IMul => BinaryOp::Mul,
        Op::UDiv => BinaryOp::UDiv,
        Op::SDiv => BinaryOp::SDiv,
        Op::UMod => BinaryOp::URem,
        Op::SRem => BinaryOp::SRem,
        Op::FAdd => BinaryOp::FAdd,
        Op::FSub => BinaryOp::FSub,
        Op::FMul | Op::VectorTimesScalar => BinaryOp::FMul,
        Op::FDiv => BinaryOp::FDiv,
        Op::FRem => BinaryOp::FRem,
        Op::ShiftLeftLogical => BinaryOp::Shl,
        Op::ShiftRightLogical => BinaryOp::LShr,
        Op::ShiftRightArithmetic => BinaryOp::AShr,
        Op::BitwiseAnd | Op::LogicalAnd => BinaryOp::And,
        Op::BitwiseOr | Op::LogicalOr => BinaryOp::Or,
        Op::BitwiseXor => BinaryOp::Xor,
        _ => return None,
    })
}

fn predicate(op: Op) -> Option<Predicate> {
    Some(match op {
        Op::IEqual | Op::LogicalEqual | Op::PtrEqual => Predicate::Eq,
        Op::INotEqual | Op::LogicalNotEqual | Op::PtrNotEqual => Predicate::Ne,
        Op::UGreaterThan => Predicate::Ugt,
        Op::UGreaterThanEqual => Predicate::Uge,
        Op::ULessThan => Predicate::Ult,
        Op::ULessThanEqual => Predicate::Ule,
        Op::SGreaterThan => Predicate::Sgt,
        Op::SGreaterThanEqual => Predicate::Sge,
        Op::SLessThan => Predicate::Slt,
        Op::SLessThanEqual => Predicate::Sle,
        Op::FOrdEqual => Predicate::FOeq,
        Op::FOrdNotEqual | Op::LessOrGreater => Predicate::FOne,
        Op::FOrdGreaterThan => Predicate::FOgt,
        Op::FOrdGreaterThanEqual => Predicate::FOge,
        Op::FOrdLessThan => Predicate::FOlt,
        Op::FOrdLessThanEqual => Predicate::FOle,
        Op::FUnordEqual => Predicate::FUeq,
        Op::FUnordNotEqual => Predicate::FUne,
        Op::FUnordGreaterThan => Predicate::FUgt,
        Op::FUnordGreaterThanEqual => Predicate::FUge,
        Op::FUnordLessThan => Predicate::FUlt,
        Op::FUnordLessThanEqual => Predicate::FUle,
        Op::Ordered => Predicate::FOrd,
        Op::Unordered => Predicate::FUno,
        _ => return None,
    })
}

impl Reader<'_> {
    /// An instruction that gives a value and has no effect. These may also define specialization constants.
    pub fn operation(&mut self, op: Op, ty_id: Id, id: Id, mut operands: Operands) -> Result<()> {
        let (ty, decorations) = (self.ty(ty_id)?.model, self.decorations_of(id));
        let float_math = decorations.math - FastMath::NO_SIGNED_WRAP;
        let mut flags = decorations.flags & Flags::VOLATILE;
        let value = if let Some(binary) = binary(op) {
            let (left, right) = (self.value(&mut operands)?, self.value(&mut operands)?);
            let right = match binary {
                BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr => self.resize(right, ty, CastOp::ZExt)?,
                _ if op == Op::VectorTimesScalar => self.splat(right, ty),
                _ => right,
            };
            let math = if binary.is_float() { float_math } else { decorations.math - float_math };
            self.emit(model::Op::Binary(binary, math), ty, &[left, right])
        } else if let Some(predicate) = predicate(op) {
            let pair = [self.value(&mut operands)?, self.value(&mut operands)?];
            self.emit(model::Op::Compare(predicate, float_math), ty, &pair)
        } else if let Some(value) = self.conversion(op, ty, &decorations, operands)? {
            flags |= self.operand(operands.word()?)?.flags;
            value
        } else if let Some((value, inherited)) = self.access_chain(op, self.ty(ty_id)?, operands)? {
            flags |= inherited;
            value
        } else {
            match op {
                Op::Undef => self.module.constant(ty, ConstantKind::Undef).into(),
                Op::FNegate => {
                    let value = self.value(&mut operands)?;
                    self.emit(model::Op::FNeg(float_math), ty, &[value])
                }
                Op::SNegate | Op::Not | Op::LogicalNot => {
                    let (zero, value) = (self.zero(ty), self.value(&mut operands)?);
                    match op {
                        Op::SNegate => self.plain_binary(BinaryOp::Sub, zero, value),
                        Op::LogicalNot => self.compare(Predicate::Eq, value, zero),
                        _ => {
                            let ones = self.all_ones(ty)?;
                            self.plain_binary(BinaryOp::Xor, value, ones)
                        }
                    }
                }
                Op::Select => {
                    let condition = self.value(&mut operands)?;
                    let [first, second] = operands.words()?.map(|id| self.operand(id));
                    let (first, second) = (first?, second?);
                    flags |= first.flags | second.flags;
                    self.emit(model::Op::Select, ty, &[condition, first.value, second.value])
                }
                Op::SMod => self.modulo(self.value(&mut operands)?, self.value(&mut operands)?),
                Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended => {
                    self.extended(op, ty, self.value(&mut operands)?, self.value(&mut operands)?)?
                }
                Op::SizeOf | Op::PtrDiff => self.measure(op, ty, operands)?,
                _ => self.composite(op, ty, operands)?,
            }
        };
        self.define_value(id, ty_id, value, flags)
    }

    pub fn zero(&mut self, ty: TypeId) -> Value {
        self.module.constant(ty, ConstantKind::Null).into()
    }

    fn all_ones(&mut self, ty: TypeId) -> Result<Value> {
        let (element, bits) = (self.lanes(ty).0, self.integer_bits(ty)?);
        let ones = self.int(bits.min(64), u64::MAX);
        let ones = self.resize(ones, element, CastOp::SExt)?;
        Ok(self.splat(ones, ty))
    }

    pub fn plain_binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.emit(model::Op::Binary(op, FastMath::empty()), self.type_of(left), &[left, right])
    }

    fn compare(&mut self, predicate: Predicate, left: Value, right: Value) -> Value {
        let ty = self.booleans_like(self.type_of(left));
        self.emit(model::Op::Compare(predicate, FastMath::empty()), ty, &[left, right])
    }

    pub fn cast(&mut self, op: CastOp, value: Value, to: TypeId) -> Value {
        if self.type_of(value) == to { value } else { self.emit(model::Op::Cast(op), to, &[value]) }
    }

    /// Truncates an integer, or extends it by `widening`.
    pub fn resize(&mut self, value: Value, to: TypeId, widening: CastOp) -> Result<Value> {
        let narrows = self.integer_bits(self.type_of(value))? > self.integer_bits(to)?;
        Ok(self.cast(if narrows { CastOp::Trunc } else { widening }, value, to))
    }

    /// The remainder with the sign of the divisor.
    fn modulo(&mut self, dividend: Value, divisor: Value) -> Value {
        let ty = self.type_of(dividend);
        let (remainder, zero) = (self.plain_binary(BinaryOp::SRem, dividend, divisor), self.zero(ty));
        let signs = self.plain_binary(BinaryOp::Xor, remainder, divisor);
        let (opposed, inexact) =
            (self.compare(Predicate::Slt, signs, zero), self.compare(Predicate::Ne, remainder, zero));
        let is_off = self.plain_binary(BinaryOp::And, opposed, inexact);
        let correction = self.emit(model::Op::Select, ty, &[is_off, divisor, zero]);
        self.plain_binary(BinaryOp::Add, remainder, correction)
    }

    /// A struct of the result and of what does not fit in it.
    fn extended(&mut self, op: Op, ty: TypeId, left: Value, right: Value) -> Result<Value> {
        let half = self.type_of(left);
        let (low, high) = if matches!(op, Op::IAddCarry | Op::ISubBorrow) {
            let adds = op == Op::IAddCarry;
            let low = self.plain_binary(if adds { BinaryOp::Add } else { BinaryOp::Sub }, left, right);
            let carry = self.compare(Predicate::Ult, if adds { low } else { left }, right);
            (low, self.cast(CastOp::ZExt, carry, half))
        } else {
            let name = if op == Op::UMulExtended { "__spirv_ocl_u_mul_hi" } else { "__spirv_ocl_s_mul_hi" };
            (self.plain_binary(BinaryOp::Mul, left, right), self.call(name.into(), half, &[left, right])?)
        };
        self.assemble(ty, &[low, high])
    }

    /// `None` unless it is a conversion or a copy.
    fn conversion(
        &mut self,
        op: Op,
        to: TypeId,
        decorations: &Decorations,
        mut operands: Operands,
    ) -> Result<Option<Value>> {
        let cast = match op {
            Op::ConvertFToU => CastOp::FpToUi,
            Op::ConvertFToS => CastOp::FpToSi,
            Op::ConvertUToF => CastOp::UiToFp,
            Op::ConvertSToF => CastOp::SiToFp,
            Op::UConvert => CastOp::ZExt,
            Op::SConvert => CastOp::SExt,
            Op::FConvert => CastOp::FpExt,
            Op::ConvertPtrToU => CastOp::PtrToInt,
            Op::ConvertUToPtr => CastOp::IntToPtr,
            Op::Bitcast
            | Op::PtrCastToGeneric
            | Op::GenericCastToPtr
            | Op::PtrCastToCrossWorkgroupALTERA
            | Op::CrossWorkgroupCastToPtrALTERA
            | Op::CopyObject
            | Op::ExpectKHR => CastOp::BitCast,
            _ => return Ok(None),
        };
        let value = self.value(&mut operands)?;
        let saturates = decorations.flags.contains(Flags::SATURATED);
        let element = |ty| &self.module.types[self.lanes(ty).0];
        Ok(Some(match cast {
            CastOp::BitCast => self.reinterpret(value, to),
            _ if saturates || decorations.rounding.is_some() => {
                let rounding = match decorations.rounding {
                    Some(mode) => *["_rte", "_rtz", "_rtp", "_rtn"]
                        .get(mode as usize)
                        .ok_or("an unknown rounding mode")?,
                    None => "",
                };
                self.call(
                    format!("__spirv_{op:?}{}{rounding}", if saturates { "_sat" } else { "" }),
                    to,
                    &[value],
                )?
            }
            CastOp::ZExt | CastOp::SExt => self.resize(value, to, cast)?,
            CastOp::FpExt
                if *element(to) == model::Type::Half
                    || *element(self.type_of(value)) == model::Type::Double =>
            {
                self.cast(CastOp::FpTrunc, value, to)
            }
            _ => self.cast(cast, value, to),
        }))
    }

    /// Unlike LLVM, SPIR-V casts the bits of a pointer to and from integers and their vectors.
    fn reinterpret(&mut self, value: Value, to: TypeId) -> Value {
        let address = self.module.int_type(self.pointer_bits);
        match (self.space_of(self.type_of(value)), self.space_of(to)) {
            (Some(from), Some(into)) if from == into => value,
            (Some(_), Some(_)) => self.cast(CastOp::AddrSpaceCast, value, to),
            (Some(_), None) => {
                let bits = self.cast(CastOp::PtrToInt, value, address);
                self.cast(CastOp::BitCast, bits, to)
            }
            (None, Some(_)) => {
                let bits = self.cast(CastOp::BitCast, value, address);
                self.cast(CastOp::IntToPtr, bits, to)
            }
            (None, None) => self.cast(CastOp::BitCast, value, to),
        }
    }
}
