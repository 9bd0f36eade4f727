//! Constants. One may name a later one, so a block's records are kept until it ends and then resolved.

use std::ops::Range;

use super::stream::{Block, corrupt};
use super::{Fields, Reader, bytes_of, signed};
use crate::bitcode::codes::constant::*;
use crate::model::{
    BinaryOp, CastOp, ConstantId, ConstantKind, FastMath, Op, Predicate, Type, TypeId, Value,
};
use crate::read::{Assembler, MAX_DEPTH, Outcome, Typed};

/// What a value's number stands for.
#[derive(Clone)]
pub enum Slot {
    Known(Typed),
    /// Another name for the value of this number.
    Alias(u64),
    /// A constant whose operands are in the pool.
    Record {
        ty: TypeId,
        code: u32,
        operands: Range<usize>,
    },
}

pub fn cast_op(code: u64) -> Outcome<CastOp> {
    const POINTER_TO_ADDRESS: u64 = 13;
    let op = CastOp::from_code(code).or((code == POINTER_TO_ADDRESS).then_some(CastOp::PtrToInt));
    op.map_or_else(|| corrupt("a cast is of no known kind"), Ok)
}

pub fn predicate(code: u64) -> Outcome<Predicate> {
    Predicate::from_code(code).map_or_else(|| corrupt("a comparison is of no known kind"), Ok)
}

impl Reader<'_> {
    pub(super) fn is_float(&self, ty: TypeId) -> bool {
        !matches!(self.a.module.types[self.a.element_type(ty)], Type::Int(_) | Type::Pointer { .. })
    }

    pub(super) fn binary_op(&self, code: u64, ty: TypeId) -> Outcome<BinaryOp> {
        let is_float = self.is_float(ty);
        let op = BinaryOp::ALL.iter().find(|op| op.code() == code && op.is_float() == is_float);
        op.map_or_else(|| corrupt("an operation is of no known kind"), |&op| Ok(op))
    }

    pub(super) fn constants(&mut self, mut block: Block) -> Outcome<()> {
        let (first, mut ty) = (self.values.len(), self.a.module.int_type(32));
        while let Some(code) = self.stream.next_record(&mut block)? {
            if code == SET_TYPE {
                ty = self.ty(Fields(&self.stream.record).next()?)?;
                continue;
            }
            let operands = self.pool.len()..self.pool.len() + self.stream.record.len();
            self.pool.extend_from_slice(&self.stream.record);
            self.values.push(Slot::Record { ty, code, operands });
        }
        for number in first..self.values.len() {
            self.constant(number as u64, 0)?;
        }
        self.pool.clear();
        Ok(())
    }

    pub(super) fn constant(&mut self, number: u64, depth: u32) -> Outcome<ConstantId> {
        let id = match self.values.get(number as usize).cloned() {
            Some(Slot::Known(Typed { value: Value::Constant(id), .. })) => return Ok(id),
            None | Some(Slot::Known(_)) => return corrupt("a record names no constant"),
            _ if depth > MAX_DEPTH => return Err("a constant is nested too deeply".into()),
            Some(Slot::Alias(aliasee)) => self.constant(aliasee, depth + 1)?,
            Some(Slot::Record { ty, code, operands }) => {
                self.stream.spend(operands.len())?;
                let operands = smallvec::SmallVec::<[u64; 4]>::from_slice(&self.pool[operands]);
                let kind = match code {
                    AGGREGATE => ConstantKind::Aggregate(self.constant_list(&operands, depth + 1)?),
                    _ => self.constant_record(ty, code, &mut Fields(&operands), depth + 4)?,
                };
                self.a.module.constant(ty, kind)
            }
        };
        self.values[number as usize] =
            Slot::Known(Typed { ty: self.a.module.constants[id].ty, value: id.into() });
        Ok(id)
    }

    fn constant_list(&mut self, numbers: &[u64], depth: u32) -> Outcome<Box<[ConstantId]>> {
        let mut list = Vec::with_capacity(numbers.len());
        for &number in numbers {
            list.push(self.constant(number, depth)?);
        }
        Ok(list.into())
    }

    #[inline(never)]
    fn constant_record(
        &mut self,
        ty: TypeId,
        code: u32,
        fields: &mut Fields,
        depth: u32,
    ) -> Outcome<ConstantKind> {
        let bits = if let Type::Int(bits) = self.a.module.types[ty] { bits } else { 64 };
        let (op, numbers) = match (code, fields.0) {
            (NULL, _) => return Ok(ConstantKind::Null),
            (UNDEF, _) => return Ok(ConstantKind::Undef),
            (POISON, _) => return Ok(ConstantKind::Poison),
            (INTEGER | WIDE_INTEGER, words) => {
                let words: smallvec::SmallVec<[u64; 2]> = words.iter().map(|&word| signed(word)).collect();
                return Ok(Assembler::integer(bits, &words));
            }
            (FLOAT, &[bits, ..]) => return Ok(ConstantKind::Bits(bits)),
            (STRING, bytes) => return Ok(ConstantKind::Bytes(bytes_of(bytes).into())),
            (TERMINATED_STRING, bytes) => {
                return Ok(ConstantKind::Bytes([bytes_of(bytes), vec![0]].concat().into()));
            }
            (DATA, elements) => return Ok(ConstantKind::Elements(elements.into())),
            (CAST, &[op, _, operand]) => {
                return Ok(ConstantKind::Cast(cast_op(op)?, self.constant(operand, depth)?));
            }
            (
                ELEMENT_POINTER
                | ELEMENT_POINTER_IN_BOUNDS
                | ELEMENT_POINTER_WITH_INDEX
                | ELEMENT_POINTER_WITH_FLAGS,
                _,
            ) => {
                let source = self.ty(fields.next()?)?;
                // Pairs of a type and a value follow, perhaps after flags.
                let numbers: Vec<u64> =
                    fields.0[fields.0.len() % 2..].chunks_exact(2).map(|pair| pair[1]).collect();
                return Ok(ConstantKind::ElementPointer {
                    source,
                    in_bounds: false,
                    operands: self.constant_list(&numbers, depth)?,
                });
            }
            (BINARY, &[op, left, right, ..]) => {
                (Op::Binary(self.binary_op(op, ty)?, FastMath::empty()), vec![left, right])
            }
            (UNARY, &[_, operand]) => (Op::FNeg(FastMath::empty()), vec![operand]),
            (COMPARE, &[_, left, right, op]) => {
                (Op::Compare(predicate(op)?, FastMath::empty()), vec![left, right])
            }
            (SELECT, operands) => (Op::Select, operands.into()),
            (EXTRACT_ELEMENT, &[_, vector, _, index]) => (Op::ExtractElement, vec![vector, index]),
            (INSERT_ELEMENT, &[vector, element, _, index]) => {
                (Op::InsertElement, vec![vector, element, index])
            }
            (SHUFFLE_VECTOR, operands) | (RESIZING_SHUFFLE_VECTOR, [_, operands @ ..]) => {
                (Op::ShuffleVector, operands.into())
            }
            _ if INLINE_ASSEMBLY.contains(&code) => return Err("inline assembly is not supported".into()),
            _ => return Err(format!("a constant of kind {code} is corrupt or not supported")),
        };
        Ok(ConstantKind::Expression(op, self.constant_list(&numbers, depth)?))
    }
}
