//! Function bodies as bitcode. An operand is mostly its distance back from the instruction's own number.

use super::codes::inst::*;
use super::{Writer, alignment, codes, signed};
use crate::model::{Access, Atomicity, Attachment, Dialect, FastMath, Function, Inst, Op, Value};

/// The record of one instruction, as it is being made.
struct Record<'w, 'a> {
    writer: &'w mut Writer<'a>,
    function: &'a Function,
    number: u32,
}

impl<'a> Writer<'a> {
    pub(super) fn body(&mut self, function: &'a Function) {
        let first = self.first_local + self.module.signature(function).1.len() as u32;
        self.module.number_values(function, first, &mut self.numbers);
        self.stream.enter(BLOCK, ABBREVIATIONS);
        self.add([function.body.blocks()]).emit(DECLARE_BLOCKS);
        for (index, inst) in function.body.insts().iter().enumerate() {
            Record { number: self.numbers[index], writer: self, function }.instruction(inst);
        }
        if !function.attachments.is_empty() || !function.body.attachments().is_empty() {
            self.attachments(function);
        }
        self.stream.leave();
    }

    /// A record of even length belongs to the function, and any other to the instruction that it starts with.
    fn attachments(&mut self, function: &Function) {
        let add = |writer: &mut Self, (kind, node): &Attachment| {
            writer.add([writer.kinds[&**kind], node.0.into()]);
        };
        self.stream.enter(codes::metadata::ATTACHMENT_BLOCK, &[]);
        if !function.attachments.is_empty() {
            function.attachments.iter().for_each(|attachment| add(self, attachment));
            self.emit(codes::metadata::ATTACHMENT);
        }
        for (index, attachment) in function.body.attachments() {
            add(self.add([*index]), attachment);
            self.emit(codes::metadata::ATTACHMENT);
        }
        self.stream.leave();
    }
}

impl Record<'_, '_> {
    fn add(&mut self, operand: impl Into<u64>) -> &mut Self {
        self.writer.operands.push(operand.into());
        self
    }

    fn emit(&mut self, code: u32) {
        self.writer.emit(code);
    }

    fn number_of(&self, value: Value) -> u32 {
        match value {
            Value::Argument(index) => self.writer.first_local + index,
            Value::Inst(index) => self.writer.numbers[index as usize],
            Value::Constant(id) => self.writer.constant_number(id),
            Value::Block(index) => index,
        }
    }

    fn absolute(&mut self, value: Value) -> &mut Self {
        self.add(self.number_of(value))
    }

    /// An operand whose type the reader can tell.
    fn value(&mut self, value: Value) -> &mut Self {
        self.add(self.number.wrapping_sub(self.number_of(value)))
    }

    fn type_of(&mut self, value: Value) -> &mut Self {
        self.add(self.writer.module.type_of(self.function, value).0)
    }

    /// An operand, with its type if the reader has not met it yet.
    fn typed(&mut self, value: Value) -> &mut Self {
        if self.number_of(value) >= self.number {
            self.value(value).type_of(value)
        } else {
            self.value(value)
        }
    }

    fn all_typed(&mut self, values: &[Value]) -> &mut Self {
        values.iter().fold(self, |record, &value| record.typed(value))
    }

    fn math(&mut self, math: FastMath) -> &mut Self {
        match math {
            _ if math.is_empty() => self,
            FastMath::NO_SIGNED_WRAP => self.add(2u8),
            _ => self.add(math.bits()),
        }
    }

    /// Scope 1 is the whole system, and the named ones follow.
    fn atomicity(&mut self, atomic: Option<Atomicity>) -> &mut Self {
        match atomic {
            Some(atomic) => self.add(atomic.ordering.code()).add(atomic.scope().map_or(1, |id| id.0 + 2)),
            None => self,
        }
    }

    fn access(&mut self, access: Access) -> &mut Self {
        self.add(access.align_log2 + 1).add(access.volatile).atomicity(access.atomic)
    }

    fn instruction(&mut self, inst: &Inst) {
        const EXPLICIT_ALLOCA_TYPE: u64 = 1 << 6;
        const EXPLICIT_CALL_TYPE: u64 = 1 << 15;
        let module = self.writer.module;
        let recent = module.dialect == Dialect::Current;
        let operands = self.function.body.operands(inst);
        let at = |index: usize| operands[index];
        match inst.op {
            Op::Return => self.all_typed(operands).emit(RETURN),
            Op::Branch if operands.len() == 1 => self.absolute(at(0)).emit(BRANCH),
            Op::Branch => self.absolute(at(1)).absolute(at(2)).value(at(0)).emit(BRANCH),
            Op::Switch => {
                self.type_of(at(0)).value(at(0));
                operands[1..].iter().fold(self, |record, &value| record.absolute(value)).emit(SWITCH);
            }
            Op::Unreachable => self.emit(UNREACHABLE),
            Op::Phi => {
                self.add(inst.ty.0);
                for pair in operands.chunks_exact(2) {
                    self.add(signed(i64::from(self.number) - i64::from(self.number_of(pair[0]))))
                        .absolute(pair[1]);
                }
                self.emit(PHI);
            }
            Op::FNeg(math) => self.typed(at(0)).add(0u8).math(math).emit(UNARY),
            Op::Freeze => self.typed(at(0)).emit(FREEZE),
            Op::Binary(op, math) => self.typed(at(0)).value(at(1)).add(op.code()).math(math).emit(BINARY),
            Op::Compare(op, math) => self.typed(at(0)).value(at(1)).add(op.code()).math(math).emit(COMPARE),
            Op::Cast(op) => self.typed(at(0)).add(inst.ty.0).add(op.code()).emit(CAST),
            Op::Select => self.typed(at(1)).value(at(2)).typed(at(0)).emit(SELECT),
            Op::ExtractElement => self.all_typed(operands).emit(EXTRACT_ELEMENT),
            Op::InsertElement => self.typed(at(0)).value(at(1)).typed(at(2)).emit(INSERT_ELEMENT),
            Op::ShuffleVector => self.typed(at(0)).value(at(1)).typed(at(2)).emit(SHUFFLE_VECTOR),
            Op::ExtractValue(index) => self.all_typed(operands).add(index).emit(EXTRACT_VALUE),
            Op::InsertValue(index) => self.all_typed(operands).add(index).emit(INSERT_VALUE),
            Op::Alloca { ty, align } => {
                self.add(ty.0).type_of(at(0)).absolute(at(0));
                self.add(alignment(align) | EXPLICIT_ALLOCA_TYPE).emit(ALLOCA);
            }
            Op::ElementPointer { source, in_bounds } => {
                self.add(in_bounds).add(source.0).all_typed(operands).emit(ELEMENT_POINTER);
            }
            Op::Load(access) => {
                self.typed(at(0))
                    .add(inst.ty.0)
                    .access(access)
                    .emit(access.atomic.map_or(LOAD, |_| ATOMIC_LOAD));
            }
            Op::Store(access) => {
                self.typed(at(1))
                    .typed(at(0))
                    .access(access)
                    .emit(access.atomic.map_or(STORE, |_| ATOMIC_STORE));
            }
            Op::Rmw(op, access) if recent => {
                self.all_typed(operands).add(op.code()).add(access.volatile).atomicity(access.atomic);
                self.add(access.align_log2 + 1).emit(RMW);
            }
            Op::Rmw(op, access) => {
                self.typed(at(0)).value(at(1)).add(op.code()).add(access.volatile);
                self.atomicity(access.atomic).emit(TYPED_RMW);
            }
            Op::CompareExchange(access, failure) => {
                let weak = false;
                self.typed(at(0)).typed(at(1)).value(at(2)).add(access.volatile).atomicity(access.atomic);
                self.add(failure.code()).add(weak).writer.add(recent.then_some(access.align_log2 + 1));
                self.emit(COMPARE_EXCHANGE);
            }
            Op::Fence(atomicity) => self.atomicity(Some(atomicity)).emit(FENCE),
            Op::Call { callee: id, attributes, math } => {
                let callee = &module.functions[id.index()];
                let has_math = if math.is_empty() { 0 } else { CALL_HAS_MATH };
                self.add(attributes.map_or(0, |id| id.0 + 1));
                self.add(callee.convention.code() << 1 | EXPLICIT_CALL_TYPE | has_math).math(math);
                let distance = self.number - (module.globals.len() as u32 + id.0);
                self.add(callee.ty.0).add(distance);
                let (fixed, extra) = operands.split_at(module.signature(callee).1.len());
                fixed.iter().fold(self, |record, &value| record.value(value)).all_typed(extra).emit(CALL);
            }
        }
    }
}
