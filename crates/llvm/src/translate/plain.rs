//! Arithmetic, comparisons, casts and vectors.

use spiracl_ir as ir;

use super::{Backend, Site, Translator};
use crate::model::{BinaryOp, CastOp, ConstantKind, Dialect, FastMath, Op, Predicate, Value};

/// The liberties of an instruction, as far as `dialect` can spell them.
pub fn fast_math(flags: ir::MathFlags, dialect: Dialect) -> FastMath {
    let pairs = [
        (ir::MathFlags::NO_NAN, FastMath::NO_NAN),
        (ir::MathFlags::NO_INFINITY, FastMath::NO_INFINITY),
        (ir::MathFlags::NO_SIGNED_ZERO, FastMath::NO_SIGNED_ZERO),
        (ir::MathFlags::REASSOCIATE, FastMath::REASSOCIATE | FastMath::RECIPROCAL | FastMath::CONTRACT),
        (ir::MathFlags::APPROXIMATE, FastMath::APPROXIMATE),
    ];
    let math: FastMath =
        pairs.into_iter().filter(|(ours, _)| flags.contains(*ours)).map(|pair| pair.1).collect();
    match dialect {
        _ if flags.is_all() => FastMath::FAST,
        Dialect::Current => math,
        Dialect::Llvm37 => math - (FastMath::REASSOCIATE | FastMath::CONTRACT | FastMath::APPROXIMATE),
    }
}

macro_rules! same_name {
    ($value:expr, $from:ident => $to:ident: $($name:ident)*) => {
        match $value {
            $(ir::$from::$name => $to::$name,)*
        }
    };
}

/// The one LLVM instruction for `Unary`, `Binary`, `Compare`, `Cast`, `Select` or `Extract`.
pub fn plain(backend: &mut impl Backend, site: Site) -> Option<Value> {
    let Site { inst, operands, .. } = site;
    let ty = backend.ty(inst.ty);
    let builder = backend.builder();
    let dialect = builder.module.dialect;
    let math =
        || if site.source_type(0).is_float() { fast_math(inst.math, dialect) } else { FastMath::empty() };
    let op = match inst.op {
        ir::Op::Unary(ir::UnaryOp::Not) => {
            let ones = builder.splat(inst.ty, u64::MAX);
            return Some(builder.binary(BinaryOp::Xor, operands[0], ones));
        }
        ir::Op::Unary(ir::UnaryOp::FNeg) if dialect == Dialect::Llvm37 => {
            let negative_zero = builder.splat(inst.ty, 1 << (inst.ty.lane_bits() - 1));
            return Some(builder.push(Op::Binary(BinaryOp::FSub, math()), ty, &[negative_zero, operands[0]]));
        }
        ir::Op::Unary(ir::UnaryOp::FNeg) => Op::FNeg(math()),
        ir::Op::Binary(op) if inst.no_signed_wrap => Op::Binary(binary(op), FastMath::NO_SIGNED_WRAP),
        ir::Op::Binary(op) => Op::Binary(binary(op), math()),
        ir::Op::Compare(op) => Op::Compare(predicate(op), math()),
        ir::Op::Cast(op) => Op::Cast(cast(op, site.source_type(0), inst.ty)),
        ir::Op::Select => Op::Select,
        ir::Op::Extract(lane) => {
            let lane = builder.int(32, lane.into());
            return Some(builder.push(Op::ExtractElement, ty, &[operands[0], lane]));
        }
        _ => return None,
    };
    Some(builder.push(op, ty, operands))
}

pub fn binary(op: ir::BinaryOp) -> BinaryOp {
    same_name!(op, BinaryOp => BinaryOp: Add Sub Mul UDiv SDiv URem SRem And Or Xor Shl LShr AShr FAdd FSub FMul FDiv)
}

pub fn predicate(op: ir::Compare) -> Predicate {
    match op {
        ir::Compare::Eq => Predicate::Eq,
        ir::Compare::Ne => Predicate::Ne,
        ir::Compare::ULt => Predicate::Ult,
        ir::Compare::ULe => Predicate::Ule,
        ir::Compare::SLt => Predicate::Slt,
        ir::Compare::SLe => Predicate::Sle,
        ir::Compare::FEq => Predicate::FOeq,
        ir::Compare::FNe => Predicate::FUne,
        ir::Compare::FLt => Predicate::FOlt,
        ir::Compare::FLe => Predicate::FOle,
    }
}

pub fn cast(op: ir::CastOp, from: ir::Type, to: ir::Type) -> CastOp {
    match op {
        ir::CastOp::Trunc => CastOp::Trunc,
        ir::CastOp::ZExt => CastOp::ZExt,
        ir::CastOp::SExt => CastOp::SExt,
        ir::CastOp::FloatToSigned => CastOp::FpToSi,
        ir::CastOp::FloatToUnsigned => CastOp::FpToUi,
        ir::CastOp::SignedToFloat => CastOp::SiToFp,
        ir::CastOp::UnsignedToFloat => CastOp::UiToFp,
        ir::CastOp::FloatToFloat if to.lane_bits() > from.lane_bits() => CastOp::FpExt,
        ir::CastOp::FloatToFloat => CastOp::FpTrunc,
        ir::CastOp::Bitcast => CastOp::BitCast,
        ir::CastOp::PtrToInt => CastOp::PtrToInt,
        ir::CastOp::IntToPtr => CastOp::IntToPtr,
        ir::CastOp::SpaceCast => CastOp::AddrSpaceCast,
    }
}

/// The vector and the lane that `value` is.
fn origin(function: &ir::Function, value: ir::Value) -> Option<(ir::Value, u8)> {
    match function.definition(value)? {
        (ir::Op::Extract(lane), &[vector]) => Some((vector, lane)),
        _ => None,
    }
}

/// The vector that a `Construct` of `lanes` starts as a shuffle of: the first that gives it several of them.
fn shuffled(function: &ir::Function, lanes: &[ir::Value]) -> Option<ir::Value> {
    let vectors = || lanes.iter().filter_map(|&lane| Some(origin(function, lane)?.0));
    vectors().find(|&vector| vectors().filter(|&other| other == vector).count() > 1)
}

/// For each instruction, whether only shuffles stand in for its uses.
pub(super) fn extracts_within_shuffles(function: &ir::Function) -> Vec<bool> {
    let mut unneeded = vec![true; function.insts().len()];
    for inst in function.insts() {
        let operands = function.operands(inst);
        let source = (inst.op == ir::Op::Construct).then(|| shuffled(function, operands)).flatten();
        for &operand in operands.iter().filter(|operand| !operand.is_constant()) {
            unneeded[operand.index()] &=
                source.is_some() && origin(function, operand).map(|from| from.0) == source;
        }
    }
    unneeded
}

impl<B: Backend> Translator<'_, B> {
    /// A shuffle, a splat or nothing at first, and then an insertion for each lane that is still missing.
    pub(super) fn construct(&mut self, inst: &ir::Inst) -> Value {
        let (function, lanes) = (self.function, self.function.operands(inst));
        let ty = self.backend.ty(inst.ty);
        let source = shuffled(function, lanes);
        let picked = |lane| origin(function, lane).filter(|from| Some(from.0) == source).map(|from| from.1);
        let mut vector = match source {
            Some(source) => {
                let mask: Vec<_> = (0..).zip(lanes).map(|(at, &lane)| picked(lane).unwrap_or(at)).collect();
                let (width, source) = (function.ty(source).lanes, self.value(source));
                match mask.iter().copied().eq(0..width) {
                    true => source,
                    false => self.shuffle(
                        source,
                        mask.iter().map(|&lane| (lane % width).into()).collect(),
                        inst.ty,
                    ),
                }
            }
            None => self.backend.builder().constant(ty, ConstantKind::Undef),
        };
        let is_splat = source.is_none() && lanes.iter().all(|&lane| lane == lanes[0]);
        for (at, &lane) in (0..).zip(&lanes[..if is_splat { 1 } else { lanes.len() }]) {
            if picked(lane).is_none() && !function.is_undefined(lane) {
                let lane = self.value(lane);
                let builder = self.backend.builder();
                let at = builder.int(32, at);
                vector = builder.push(Op::InsertElement, ty, &[vector, lane, at]);
            }
        }
        if is_splat { self.shuffle(vector, vec![0; lanes.len()].into(), inst.ty) } else { vector }
    }

    fn shuffle(&mut self, vector: Value, mask: Box<[u64]>, result: ir::Type) -> Value {
        let builder = self.backend.builder();
        let (ty, mask_type) = (builder.ty(result), builder.ty(ir::Type::I32.with_lanes(result.lanes)));
        let unused = builder.constant(builder.type_of(vector), ConstantKind::Undef);
        let mask = builder.constant(mask_type, ConstantKind::Elements(mask));
        builder.push(Op::ShuffleVector, ty, &[vector, unused, mask])
    }
}
