//! Constants. Specialization constants get their values here, so nothing later knows of them.
//!
//! An operation on constants is translated like an instruction, into an expression for the importer to evaluate.
//! Those on integers are folded at once, since the length of an array may depend on them.

use smallvec::SmallVec;
use spiracl_llvm::model::{
    self, BinaryOp, CastOp, ConstantId, ConstantKind, Predicate, Type as Model, TypeId, Value,
};
use spiracl_reflection::Filter;
use spirv::Op;

use crate::decorations::Flags;
use crate::operands::Operands;
use crate::types::Type;
use crate::{Id, Reader, Result, unsupported};

impl Reader<'_> {
    pub fn declare_constant(&mut self, op: Op, mut operands: Operands) -> Result<()> {
        if !op.is_constant() && op != Op::Undef {
            return unsupported();
        }
        let [ty_id, id] = operands.words()?;
        let ty = self.ty(ty_id)?;
        let kind = match op {
            Op::Undef => ConstantKind::Undef,
            Op::ConstantNull => ConstantKind::Null,
            Op::ConstantTrue | Op::SpecConstantTrue | Op::ConstantFalse | Op::SpecConstantFalse => {
                let default = matches!(op, Op::ConstantTrue | Op::SpecConstantTrue);
                let given = self.given_value(op, id, ty)?;
                ConstantKind::Bits(given.map_or(default, |bits| bits != 0).into())
            }
            Op::Constant | Op::SpecConstant => {
                let bits = match self.module.types[ty.model] {
                    Model::Int(bits) => bits,
                    Model::Half | Model::Float | Model::Double => ty.align * 8,
                    _ => return Err("its type is not a number's".into()),
                };
                if bits > 64 {
                    let widths = (0..bits).step_by(64).map(|done| (bits - done).min(64));
                    ConstantKind::Elements(widths.map(|bits| operands.number(bits)).collect::<Result<_>>()?)
                } else {
                    let (default, given) = (operands.number(bits)?, self.given_value(op, id, ty)?);
                    ConstantKind::Bits(given.unwrap_or(default) & u64::MAX >> (64 - bits))
                }
            }
            Op::ConstantComposite | Op::SpecConstantComposite => ConstantKind::Aggregate(
                operands.0.iter().map(|&part| self.constant(part)).collect::<Result<_>>()?,
            ),
            Op::ConstantSampler => {
                let [addressing @ ..=4, normalized @ ..=1, linear @ ..=1] = operands.words()? else {
                    return Err("an unknown mode".into());
                };
                let filter = if linear == 1 { Filter::Linear } else { Filter::Nearest };
                ConstantKind::Bits((addressing << 1 | normalized | filter as u32).into())
            }
            Op::SpecConstantOp => {
                let op = Op::from_u32(operands.word()?).ok_or("an unknown opcode")?;
                return self
                    .operation(op, ty_id, id, operands)
                    .map_err(|message| format!("Op{op:?}: {message}"));
            }
            _ => return unsupported(),
        };
        let value = self.module.constant(ty.model, kind).into();
        self.define_value(id, ty_id, value, Flags::empty())
    }

    /// The bits that the host gives a specialization constant, if any.
    fn given_value(&mut self, op: Op, id: Id, ty: Type) -> Result<Option<u64>> {
        let is_special = matches!(op, Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse);
        let Some(spec_id) = self.decorations_of(id).spec_id.filter(|_| is_special) else { return Ok(None) };
        self.specializable.push((spec_id, ty.size as usize));
        let Some(&text) = self.specialized.get(&spec_id) else { return Ok(None) };
        let limit = 1i128 << (ty.size.clamp(1, 8) * 8);
        let bits = match (text.strip_prefix("0x"), &self.module.types[ty.model]) {
            (Some(digits), _) => {
                u64::from_str_radix(digits, 16).ok().filter(|&bits| i128::from(bits) < limit)
            }
            (_, Model::Half) => text.parse().ok().map(|value| half::f16::from_f64(value).to_bits().into()),
            (_, Model::Float) => text.parse().ok().map(|value: f32| value.to_bits().into()),
            (_, Model::Double) => text.parse().ok().map(f64::to_bits),
            (_, Model::Int(1)) if text.parse::<bool>().is_ok() => Some((text == "true").into()),
            _ => text
                .parse()
                .ok()
                .filter(|value: &i128| (-limit / 2..limit).contains(value))
                .map(|value| value as u64),
        };
        bits.map(Some)
            .ok_or_else(|| format!("{text:?} is no value for the specialization constant {spec_id}"))
    }

    pub fn constant(&self, id: Id) -> Result<ConstantId> {
        match self.operand(id)?.value {
            Value::Constant(constant) => Ok(constant),
            _ => Err(self.expected(id, "a constant")),
        }
    }

    pub fn known_integer(&self, id: Id) -> Result<u64> {
        let known = self.integer(self.constant(id)?);
        known.map(|(bits, _)| bits).ok_or_else(|| self.expected(id, "an integer whose value is known"))
    }

    pub fn int(&mut self, bits: u32, value: u64) -> Value {
        self.module.int(bits, value).into()
    }

    /// The value and the width of an integer.
    pub fn integer(&self, id: ConstantId) -> Option<(u64, u32)> {
        let constant = &self.module.constants[id];
        match (&constant.kind, &self.module.types[constant.ty]) {
            (&ConstantKind::Bits(value), &Model::Int(width @ ..=64)) => Some((value, width)),
            (ConstantKind::Null, &Model::Int(width @ ..=64)) => Some((0, width)),
            _ => None,
        }
    }

    /// An instruction, or outside a function a constant. So is any address that is made of constants.
    pub fn emit(&mut self, op: model::Op, ty: TypeId, operands: &[Value]) -> Value {
        let is_address =
            matches!(op, model::Op::ElementPointer { .. } | model::Op::Cast(CastOp::AddrSpaceCast));
        let constant = |operand: &Value| if let Value::Constant(id) = *operand { Some(id) } else { None };
        let constants: Option<SmallVec<[ConstantId; 4]>> = if is_address || self.function.is_none() {
            operands.iter().map(constant).collect()
        } else {
            None
        };
        let Some(constants) = constants else { return self.body.push(op, ty, operands) };
        if let Some(folded) = self.fold(op, ty, &constants) {
            return folded.into();
        }
        let kind = match op {
            model::Op::Cast(cast) => ConstantKind::Cast(cast, constants[0]),
            model::Op::ElementPointer { source, in_bounds } => {
                ConstantKind::ElementPointer { source, in_bounds, operands: constants[..].into() }
            }
            _ => ConstantKind::Expression(op, constants[..].into()),
        };
        self.module.constant(ty, kind).into()
    }

    fn fold(&mut self, op: model::Op, ty: TypeId, operands: &[ConstantId]) -> Option<ConstantId> {
        let integer = |index: usize| self.integer(operands[index]);
        let member = |index: u64| match &self.module.constants[operands[0]].kind {
            ConstantKind::Aggregate(members) => members.get(usize::try_from(index).ok()?).copied(),
            _ => None,
        };
        let value = match op {
            model::Op::Select => return Some(operands[if integer(0)?.0 != 0 { 1 } else { 2 }]),
            model::Op::ExtractValue(index) => return member(index.into()),
            model::Op::ExtractElement => return member(integer(1)?.0),
            model::Op::Cast(CastOp::Trunc | CastOp::ZExt) => integer(0)?.0,
            model::Op::Cast(CastOp::SExt) => signed(integer(0)?) as u64,
            model::Op::Binary(op, _) => binary(op, integer(0)?, integer(1)?)?,
            model::Op::Compare(predicate, _) => compare(predicate, integer(0)?, integer(1)?)?.into(),
            _ => return None,
        };
        let Model::Int(width @ ..=64) = self.module.types[ty] else { return None };
        Some(self.module.int(width, value))
    }
}

fn signed((value, width): (u64, u32)) -> i64 {
    (value << (64 - width)) as i64 >> (64 - width)
}

fn binary(op: BinaryOp, left: (u64, u32), right: (u64, u32)) -> Option<u64> {
    let (a, b) = (left.0, right.0);
    Some(match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::UDiv => a.checked_div(b)?,
        BinaryOp::URem => a.checked_rem(b)?,
        BinaryOp::SDiv => signed(left).checked_div(signed(right))? as u64,
        BinaryOp::SRem => signed(left).checked_rem(signed(right))? as u64,
        BinaryOp::Shl => a.wrapping_shl(b as u32),
        BinaryOp::LShr => a.wrapping_shr(b as u32),
        BinaryOp::AShr => signed(left).wrapping_shr(b as u32) as u64,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        _ => return None,
    })
}

fn compare(predicate: Predicate, left: (u64, u32), right: (u64, u32)) -> Option<bool> {
    use Predicate::*;
    let is_signed = matches!(predicate, Sgt | Sge | Slt | Sle);
    let order = if is_signed { signed(left).cmp(&signed(right)) } else { left.0.cmp(&right.0) };
    Some(match predicate {
        Eq => order.is_eq(),
        Ne => order.is_ne(),
        Ugt | Sgt => order.is_gt(),
        Uge | Sge => order.is_ge(),
        Ult | Slt => order.is_lt(),
        Ule | Sle => order.is_le(),
        _ => return None,
    })
}
