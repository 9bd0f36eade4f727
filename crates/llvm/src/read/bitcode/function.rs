//! Function bodies. An operand is mostly its distance back from the instruction's own number, followed by its
//! type if it lies ahead and nothing else tells that.

use smallvec::{SmallVec, smallvec};

use super::constants::{Slot, cast_op, predicate};
use super::stream::{Block, Entry, corrupt};
use super::{Fields, Reader, alignment, signed};
use crate::bitcode::codes::{self, inst::*};
use crate::model::{
    Access, Atomicity, BinaryOp, ConstantKind, FastMath, Op, Ordering, RmwOp, Type, TypeId, Value,
};
use crate::read::{FORWARD, Outcome, Typed, unsupported_instruction};

type Operands = SmallVec<[Typed; 4]>;

fn math(flags: Option<u64>) -> FastMath {
    FastMath::from_bits_truncate((flags.unwrap_or(0) as u8).into())
}

fn ordering(code: u64) -> Outcome<Ordering> {
    Ordering::from_code(code).map_or_else(|| corrupt("an ordering is of no known kind"), Ok)
}

impl Reader<'_> {
    pub(super) fn function(&mut self, block: Block) -> Outcome<()> {
        let Some(index) = self.awaiting_bodies.pop_front() else {
            return corrupt("a body belongs to no function");
        };
        self.body(index, block).map_err(|fault| {
            format!("in '{}': {fault}", self.a.module.functions[index].symbol.name.escape_debug())
        })
    }

    fn body(&mut self, index: usize, mut block: Block) -> Outcome<()> {
        let (module_values, module_metadata) = (self.values.len(), self.a.metadata.len());
        let params = self.a.module.signature(&self.a.module.functions[index]).1;
        self.values
            .extend((0..).zip(params).map(|(at, &ty)| Slot::Known(Typed { ty, value: Value::Argument(at) })));
        let void = self.a.module.types.intern(Type::Void);
        // What each of the file's instructions is in the model, which may have several for one.
        let mut made = Vec::new();
        loop {
            match self.stream.next(&mut block)? {
                Entry::End => break,
                Entry::Record(code) if IGNORED.contains(&code) => {}
                Entry::Record(code) => {
                    let result = self.with_record(|this, fields| this.instruction(code, fields))?;
                    self.values.extend((result.ty != void).then_some(Slot::Known(result)));
                    made.push(self.a.body.insts().len() as u32 - 1);
                }
                Entry::Block(inner) => match inner.id {
                    codes::constant::BLOCK => self.constants(inner)?,
                    codes::metadata::BLOCK => self.metadata(inner)?,
                    codes::metadata::ATTACHMENT_BLOCK => self.attachments(index, inner, &made)?,
                    _ => self.stream.skip(inner),
                },
            }
        }
        let values = &self.values;
        self.a.module.functions[index].body = self.a.finish_body(|value| match value {
            Value::Inst(number @ FORWARD..) => match values.get((number - FORWARD) as usize) {
                Some(Slot::Known(known)) => Ok(known.value),
                _ => corrupt("an operand names no value"),
            },
            _ => Ok(value),
        })?;
        self.values.truncate(module_values);
        self.a.metadata.truncate(module_metadata);
        Ok(())
    }

    /// A record of even length belongs to the function, and any other to the instruction that it starts with.
    fn attachments(&mut self, function: usize, mut block: Block, made: &[u32]) -> Outcome<()> {
        while self.stream.next_record(&mut block)?.is_some() {
            self.with_record(|this, fields| {
                let inst =
                    if fields.0.len() % 2 == 1 { Some(made.get(fields.next()? as usize)) } else { None };
                for pair in fields.0.chunks_exact(2) {
                    let Some(kind) =
                        this.kinds.get(&pair[0]).filter(|kind| inst.is_none() || *kind == "llvm.loop")
                    else {
                        continue;
                    };
                    this.stream.spend(kind.len())?;
                    let Some(node) = this.a.attachment(pair[1] as u32) else { continue };
                    match inst {
                        None => {
                            this.a.module.functions[function].attachments.push((kind.clone().into(), node))
                        }
                        Some(Some(&at)) => this.a.body.attach_to(at, "llvm.loop", node),
                        Some(None) => return corrupt("metadata is attached to no instruction"),
                    }
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    /// The value of this number, which is of type `ty` if it lies ahead.
    #[inline]
    fn absolute(&mut self, number: u32, ty: TypeId) -> Outcome<Typed> {
        match self.values.get(number as usize) {
            Some(&Slot::Known(known)) => Ok(known),
            Some(_) => self
                .constant(number.into(), 0)
                .map(|id| Typed { ty: self.a.module.constants[id].ty, value: id.into() }),
            None if number < FORWARD => Ok(Typed { ty, value: Value::Inst(FORWARD + number) }),
            None => corrupt("an operand names no value"),
        }
    }

    fn number(&self, distance: u64) -> u32 {
        (self.values.len() as u32).wrapping_sub(distance as u32)
    }

    fn value(&mut self, fields: &mut Fields, ty: TypeId) -> Outcome<Typed> {
        self.absolute(self.number(fields.next()?), ty)
    }

    #[inline]
    fn typed(&mut self, fields: &mut Fields) -> Outcome<Typed> {
        let number = self.number(fields.next()?);
        let ty = if number as usize >= self.values.len() { self.ty(fields.next()?)? } else { TypeId(0) };
        self.absolute(number, ty)
    }

    /// Two operands of one type.
    fn pair(&mut self, fields: &mut Fields) -> Outcome<Operands> {
        let first = self.typed(fields)?;
        Ok(smallvec![first, self.value(fields, first.ty)?])
    }

    fn rest(&mut self, fields: &mut Fields, operands: &mut Operands) -> Outcome<()> {
        while !fields.0.is_empty() {
            operands.push(self.typed(fields)?);
        }
        Ok(())
    }

    fn atomicity(&mut self, fields: &mut Fields) -> Outcome<Atomicity> {
        let ordering = ordering(fields.next()?)?;
        let Some(scope) = self.scopes.get(fields.next()? as usize) else {
            return corrupt("an atomic names no scope");
        };
        self.stream.spend(scope.len())?;
        self.a.atomicity(ordering, scope)
    }

    fn access(&mut self, fields: &mut Fields, is_atomic: bool) -> Outcome<Access> {
        let (access, volatile) = (Access::aligned(alignment(fields.next()?).max(1)), fields.next()? != 0);
        Ok(Access { volatile, atomic: is_atomic.then(|| self.atomicity(fields)).transpose()?, ..access })
    }

    /// That of an instruction that is always atomic, and so aligned to its size.
    fn atomic_access(&mut self, fields: &mut Fields) -> Outcome<Access> {
        Ok(Access { volatile: fields.next()? != 0, atomic: Some(self.atomicity(fields)?), align_log2: 0 })
    }

    fn instruction(&mut self, code: u32, fields: &mut Fields) -> Outcome<Typed> {
        let block = |number: u32| Typed { ty: TypeId(0), value: Value::Block(number) };
        let mut operands = Operands::new();
        let op = match code {
            BINARY => {
                operands = self.pair(fields)?;
                let (op, flags) = (self.binary_op(fields.next()?, operands[0].ty)?, fields.optional());
                Op::Binary(
                    op,
                    match op {
                        BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul if flags.unwrap_or(0) & 2 != 0 => {
                            FastMath::NO_SIGNED_WRAP
                        }
                        _ => math(flags.filter(|_| op.is_float())),
                    },
                )
            }
            COMPARE | OLD_COMPARE => {
                operands = self.pair(fields)?;
                let predicate = predicate(fields.next()?)?;
                Op::Compare(predicate, math(fields.optional().filter(|_| predicate.is_float())))
            }
            CAST => {
                let (operand, ty) = (self.typed(fields)?, self.ty(fields.next()?)?);
                return Ok(self.a.push_as(Op::Cast(cast_op(fields.next()?)?), ty, &[operand]));
            }
            UNARY => {
                operands.push(self.typed(fields)?);
                Op::FNeg(math(fields.0.get(1).copied()))
            }
            SELECT => {
                operands = self.pair(fields)?;
                operands.insert(0, self.typed(fields)?);
                Op::Select
            }
            INSERT_ELEMENT => {
                let vector = self.typed(fields)?;
                operands.extend([
                    vector,
                    self.value(fields, self.a.element_type(vector.ty))?,
                    self.typed(fields)?,
                ]);
                Op::InsertElement
            }
            SHUFFLE_VECTOR => {
                operands = self.pair(fields)?;
                operands.push(self.typed(fields)?);
                Op::ShuffleVector
            }
            FREEZE | EXTRACT_ELEMENT | RETURN | UNREACHABLE => {
                self.rest(fields, &mut operands)?;
                match code {
                    FREEZE => Op::Freeze,
                    EXTRACT_ELEMENT => Op::ExtractElement,
                    RETURN => Op::Return,
                    _ => Op::Unreachable,
                }
            }
            EXTRACT_VALUE | INSERT_VALUE => {
                let (aggregate, member) =
                    (self.typed(fields)?, (code == INSERT_VALUE).then(|| self.typed(fields)).transpose()?);
                let path: Vec<u32> =
                    fields.0.iter().map(|&index| index.try_into().unwrap_or(u32::MAX)).collect();
                return self.a.follow_path(aggregate, member, &path);
            }
            ELEMENT_POINTER => {
                let (in_bounds, source) = (fields.next()? & 1 == 1, self.ty(fields.next()?)?);
                self.rest(fields, &mut operands)?;
                Op::ElementPointer { source, in_bounds }
            }
            BRANCH => {
                operands.push(block(fields.word()?));
                if !fields.0.is_empty() {
                    operands.push(block(fields.word()?));
                    operands.insert(0, self.value(fields, TypeId(0))?);
                }
                Op::Branch
            }
            SWITCH => {
                let ty = self.ty(fields.next()?)?;
                operands.extend([self.value(fields, ty)?, block(fields.word()?)]);
                while !fields.0.is_empty() {
                    operands.extend([self.absolute(fields.word()?, ty)?, block(fields.word()?)]);
                }
                Op::Switch
            }
            PHI => {
                let ty = self.ty(fields.next()?)?;
                // Math flags may follow the pairs.
                while fields.0.len() >= 2 {
                    operands.extend([
                        self.absolute(self.number(signed(fields.next()?)), ty)?,
                        block(fields.word()?),
                    ]);
                }
                return Ok(self.a.push_as(Op::Phi, ty, &operands));
            }
            CALL => return self.call(fields),
            _ => return self.memory_instruction(code, fields),
        };
        self.a.push(op, &operands)
    }

    fn memory_instruction(&mut self, code: u32, fields: &mut Fields) -> Outcome<Typed> {
        match code {
            ALLOCA => {
                let (ty, count_type) = (self.ty(fields.next()?)?, self.ty(fields.next()?)?);
                let (count, align) =
                    (self.absolute(fields.word()?, count_type)?, alignment(fields.next()? & 31));
                let pointer = self.a.pointer_type(fields.optional().unwrap_or(0) as u32);
                Ok(self.a.push_as(Op::Alloca { ty, align }, pointer, &[count]))
            }
            LOAD | ATOMIC_LOAD => {
                let (pointer, ty) = (self.typed(fields)?, self.ty(fields.next()?)?);
                let access = self.access(fields, code == ATOMIC_LOAD)?;
                Ok(self.a.push_as(Op::Load(access), ty, &[pointer]))
            }
            STORE | ATOMIC_STORE => {
                let (pointer, value) = (self.typed(fields)?, self.typed(fields)?);
                let access = self.access(fields, code == ATOMIC_STORE)?;
                self.a.push(Op::Store(access), &[value, pointer])
            }
            RMW | TYPED_RMW => {
                let (pointer, word) = (self.typed(fields)?, self.a.module.int_type(32));
                let value = if code == RMW { self.typed(fields)? } else { self.value(fields, word)? };
                let op = RmwOp::from_code(fields.next()?)
                    .ok_or("this operation of 'atomicrmw' is not supported")?;
                let access = self.atomic_access(fields)?;
                self.a.push(Op::Rmw(op, access), &[pointer, value])
            }
            COMPARE_EXCHANGE => {
                let (pointer, values) = (self.typed(fields)?, self.pair(fields)?);
                let op = Op::CompareExchange(self.atomic_access(fields)?, ordering(fields.next()?)?);
                self.a.push(op, &[pointer, values[0], values[1]])
            }
            FENCE => {
                let atomicity = self.atomicity(fields)?;
                self.a.push(Op::Fence(atomicity), &[])
            }
            _ => match UNSUPPORTED.iter().find(|(own, _)| *own == code) {
                Some((_, name)) => unsupported_instruction(name),
                None => corrupt("an instruction is of no known kind"),
            },
        }
    }

    fn call(&mut self, fields: &mut Fields) -> Outcome<Typed> {
        let (attributes, markers) = (fields.next()?, fields.next()?);
        let math = math(if markers & CALL_HAS_MATH == 0 { None } else { fields.optional() });
        let (ty, callee) = (self.ty(fields.next()?)?, self.typed(fields)?);
        let Type::Function { result, ref params, .. } = self.a.module.types[ty] else {
            return corrupt("a call has no function type");
        };
        if params.len() > fields.0.len() {
            return corrupt("a call has too few arguments");
        }
        let mut operands = Operands::new();
        for param in SmallVec::<[TypeId; 8]>::from_slice(params) {
            operands.push(match &self.a.module.types[param] {
                // Metadata has numbers of its own.
                Type::Target { name, .. } if &**name == "metadata" => {
                    fields.next().map(|_| self.a.constant(param, ConstantKind::Undef))?
                }
                _ => self.value(fields, param)?,
            });
        }
        self.rest(fields, &mut operands)?;
        let op = Op::Call {
            callee: self.a.callee(callee.value)?,
            attributes: self.attributes(attributes, operands.len())?,
            math,
        };
        Ok(self.a.push_as(op, result, &operands))
    }
}
