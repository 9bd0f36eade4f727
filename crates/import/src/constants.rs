//! Constants as operands. An expression is translated as the instruction that it stands for.

use smallvec::SmallVec;
use spiracl_ir::{Scalar, Values};
use spiracl_llvm::model::{Constant, ConstantId, ConstantKind, Op, Value};

use crate::operand::{Form, Operand};
use crate::types::Parts;
use crate::{Importer, Outcome, limits};

/// An expression takes this much more stack than an aggregate.
const EXPRESSION_DEPTH: u32 = 8;

#[cold]
pub fn misfit<T>() -> Outcome<T> {
    Err("a constant does not suit its type".into())
}

impl Importer<'_> {
    pub(crate) fn constant(&mut self, id: ConstantId) -> Outcome<Operand> {
        let Constant { ty, kind } = &self.source.constants[id];
        let form = self.layouts.form(*ty)?;
        let operand = match kind {
            ConstantKind::Bits(bits) => return self.number(form, *bits),
            ConstantKind::Null => self.zero(form)?,
            ConstantKind::Undef | ConstantKind::Poison => {
                self.undefined(form, *kind == ConstantKind::Poison)?
            }
            ConstantKind::Elements(words) if form.words() > 1 && form.lanes == 1 => {
                let word = |index| words.get(index).copied().unwrap_or(0);
                let values = (0..form.words())
                    .map(|index| self.b.splat_bits(form.value_type(), word(index)))
                    .collect();
                self.cut(form, values)
            }
            ConstantKind::Bytes(bytes) => self.compose(form, bytes.len(), &mut |this, form, index| {
                this.number(form, bytes[index].into())
            })?,
            ConstantKind::Elements(all) => {
                self.compose(form, all.len(), &mut |this, form, index| this.number(form, all[index]))?
            }
            ConstantKind::Aggregate(all) => self.deeper(1, |this| {
                this.compose(form, all.len(), &mut |this, _, index| this.constant(all[index]))
            })?,
            ConstantKind::Global(id) => self.address(*id)?,
            // Nothing calls through a pointer, so an address need only differ from the others. A block holds one.
            ConstantKind::Function(id) if form.is_pointer() && form.lanes == 1 => {
                Operand::one(form, self.b.splat_bits(form.value_type(), u64::from(id.0) + 1))
            }
            ConstantKind::Function(_) => return misfit(),
            ConstantKind::Cast(op, operand) => self.expression(Op::Cast(*op), form, &[*operand])?,
            &ConstantKind::ElementPointer { source, in_bounds, ref operands } => {
                self.expression(Op::ElementPointer { source, in_bounds }, form, operands)?
            }
            ConstantKind::Expression(op, operands) => self.expression(*op, form, operands)?,
        };
        if operand.form == form { Ok(operand) } else { misfit() }
    }

    /// An optimiser may count on `undef & 0` being zero, or on a frozen value staying the same, so these have
    /// a value. What may do without are pointers, and the poison that a vector or an aggregate is built on.
    fn undefined(&mut self, form: Form, is_poison: bool) -> Outcome<Operand> {
        let is_scaffold = is_poison && (form.lanes > 1 || !form.is_int());
        let types = self.value_types(form)?.into_iter();
        let value = |ty: spiracl_ir::Type| match is_scaffold || ty.is_pointer() || ty.is_handle() {
            true => self.b.undefined(ty),
            false => self.b.zero(ty),
        };
        Ok(Operand { form, values: types.map(value).collect() })
    }

    /// `bits` in every lane.
    fn number(&mut self, form: Form, bits: u64) -> Outcome<Operand> {
        if !form.is_int() && !form.is_float() && form.holder != Scalar::Sampler {
            return misfit();
        }
        let (ty, bits) = (form.value_type(), bits & u64::MAX >> 64u32.saturating_sub(form.bits));
        let word =
            |index: usize| self.b.splat_bits(ty, if index.is_multiple_of(form.words()) { bits } else { 0 });
        Ok(Operand { form, values: (0..form.values()).map(word).collect() })
    }

    /// A vector or an aggregate of `count` members.
    fn compose(
        &mut self,
        form: Form,
        count: usize,
        member: &mut dyn FnMut(&mut Self, Form, usize) -> Outcome<Operand>,
    ) -> Outcome<Operand> {
        let (wanted, is_vector) = match self.layouts.parts(form) {
            Parts::None => (form.lanes.into(), true),
            Parts::Array { length, .. } => (*length, false),
            Parts::Fields(fields) => (fields.len() as u64, false),
        };
        if count as u64 != wanted || form == Form::VOID {
            return misfit();
        }
        self.spend(wanted)?;
        let mut members = Vec::with_capacity(count);
        for index in 0..count {
            let wanted = if is_vector { form.lane() } else { self.layouts.field(form, index as u64)?.form };
            members.push(
                member(self, wanted, index)
                    .and_then(|it| if it.form == wanted { Ok(it) } else { misfit() })?,
            );
        }
        if is_vector {
            return Ok(self.vector(&members));
        }
        self.spend(self.layouts.values(form))?;
        Ok(Operand {
            form,
            values: members.iter().flat_map(|member| member.values.iter().copied()).collect::<Values>(),
        })
    }

    fn expression(&mut self, op: Op, form: Form, operands: &[ConstantId]) -> Outcome<Operand> {
        let operands: SmallVec<[Value; 4]> = operands.iter().map(|&id| id.into()).collect();
        let before = self.b.insts().len();
        let result = self.deeper(EXPRESSION_DEPTH, |this| this.pure_instruction(op, form, &operands))?;
        self.spend(
            (operands.len() + result.values.len() + self.b.insts().len().saturating_sub(before)) as u64,
        )?;
        Ok(result)
    }

    pub(crate) fn deeper<T>(
        &mut self,
        levels: u32,
        inner: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        if self.constant_depth + levels > limits::DEPTH {
            return Err("a constant is nested too deeply".into());
        }
        self.constant_depth += levels;
        let outcome = inner(self);
        self.constant_depth -= levels;
        outcome
    }
}
