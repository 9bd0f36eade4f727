//! Functions: their parameters, blocks, branches and phis.
//!
//! Blocks are read in the order of the file, except that each waits until a branch to it has been read. That puts a
//! definition before its uses even where the file does not, as with Khronos's translator up to version 15. Only a phi
//! may then name a value that comes later; its operands are filled in at the end.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spiracl_llvm::model::{
    self, Attribute, AttributeFlag, Attributes, Body, Convention, FastMath, Function, FunctionId, MetadataId,
    ReadError, Type, Value,
};
use spirv::{FunctionControl, LoopControl, Op};

use crate::builtins::gives_nothing;
use crate::decorations::Flags;
use crate::operands::{Instruction, Operands};
use crate::{Definition, Id, Reader, Result, unsupported};

type Values = SmallVec<[Value; 8]>;

/// What is known of the body being read.
#[derive(Default)]
struct Progress<'i, 'a> {
    /// The position in the file of the block being read.
    block: u32,
    /// For each block of the file, its position in the model.
    places: Vec<Option<u32>>,
    /// Until the end, these name blocks by their positions in the file.
    terminators: Vec<usize>,
    /// Each phi, and its index in the body.
    phis: Vec<(&'i Instruction<'a>, usize)>,
    /// How to unroll the loop that each block heads.
    loop_hints: FxHashMap<u32, MetadataId>,
}

impl Progress<'_, '_> {
    fn placed(&self, block: Value) -> Option<Value> {
        let Value::Block(number) = block else { return None };
        self.places[number as usize].map(Value::Block)
    }
}

impl<'a> Reader<'a> {
    pub fn declare_function(&mut self, mut operands: Operands, body: &[Instruction]) -> Result<FunctionId> {
        let [_, id, control, ty] = operands.words()?;
        let Type::Function { result, params, .. } = &self.module.types[self.ty(ty)?.model] else {
            return Err(self.expected(ty, "a function type"));
        };
        let parameters = body.iter().filter(|instruction| instruction.op == Op::FunctionParameter);
        let parameters =
            parameters.map(|parameter| { parameter.operands }.words()).collect::<Result<Vec<[Id; 2]>>>()?;
        let types = parameters.iter().map(|&[ty, _]| Ok(self.ty(ty)?.model)).collect::<Result<Vec<_>>>()?;
        if types[..] != params[..] {
            return Err("its parameters are not those of its type".into());
        }
        let (result, mut params, mut attributes) = (*result, types, Attributes::default());
        for (&[ty, id], param) in parameters.iter().zip(&mut params) {
            let (decorations, mut own) = (self.decorations_of(id), Vec::new());
            if let Some(pointee) = self.ty(ty)?.pointee.zip(self.space_of(*param)) {
                let (pointee, space) = (self.ty(pointee.0)?, pointee.1);
                // The importer takes what a kernel's argument points to from a typed pointer.
                let to = (pointee.size != 0).then_some(pointee.model);
                *param = self.module.types.intern(Type::Pointer { to, space });
                if decorations.flags.contains(Flags::BY_VALUE) {
                    let align = self.stated_alignment(&decorations)?.unwrap_or(pointee.align);
                    own = vec![Attribute::ByValue(pointee.model), Attribute::Align(align)];
                }
            }
            own.extend(
                decorations
                    .flags
                    .contains(Flags::UNSIGNED)
                    .then_some(Attribute::from(AttributeFlag::ZeroExtend)),
            );
            attributes.params.push(own);
        }
        let inlining = [
            (FunctionControl::INLINE, AttributeFlag::AlwaysInline),
            (FunctionControl::DONT_INLINE, AttributeFlag::NoInline),
        ];
        let chosen = inlining.into_iter().rfind(|(bit, _)| control & bit.bits() != 0);
        attributes.function.extend(chosen.map(|(_, flag)| flag.into()));

        let symbol = self.decorations_of(id).internal_symbol(id);
        let function = Function {
            convention: Convention::SpirFunction,
            attributes: Some(self.module.attributes.intern(attributes)),
            ..Function::declare(symbol, self.module.function_type(result, &params))
        };
        let function = self.module.add_function(function);
        self.publish(id, function, parameters.iter().map(|&[_, id]| id).collect());
        self.define(id, Definition::Function(function))?;
        Ok(function)
    }

    pub fn define_function(
        &mut self,
        function: FunctionId,
        body: &[Instruction<'a>],
    ) -> Result<(), ReadError> {
        (self.function, self.body) = (Some(function), Body::with_capacity(body.len()));
        let mut blocks: Vec<_> = body[..body.len() - 1].chunk_by(|_, next| next.op != Op::Label).collect();
        if blocks.first().is_some_and(|header| header[0].op != Op::Label) {
            self.parameters(blocks.remove(0))?;
        }
        for (number, label) in (0..).zip(blocks.iter().map(|block| block[0])) {
            let defined =
                { label.operands }.word().and_then(|id| self.define(id, Definition::Block(number, function)));
            defined.map_err(|message| label.error(message))?;
        }
        let mut progress = Progress { places: vec![None; blocks.len()], ..Progress::default() };
        let mut reached = BinaryHeap::from_iter((!blocks.is_empty()).then_some(Reverse(0)));
        while let Some(Reverse(number)) = reached.pop() {
            if progress.places[number as usize].is_none() {
                progress.places[number as usize] = Some(self.body.blocks());
                progress.block = number;
                self.define_block(blocks[number as usize], &mut progress)?;
                let terminator = self.body.insts().len() - 1;
                progress.terminators.push(terminator);
                reached.extend(self.body.operands_mut(terminator).iter().filter_map(
                    |operand| match *operand {
                        Value::Block(next) => Some(Reverse(next)),
                        _ => None,
                    },
                ));
            }
        }
        for &terminator in &progress.terminators {
            self.body
                .operands_mut(terminator)
                .iter_mut()
                .for_each(|it| *it = progress.placed(*it).unwrap_or(*it));
        }
        for &(phi, index) in &progress.phis {
            self.complete_phi(phi.operands, index, &progress).map_err(|message| phi.error(message))?;
        }
        self.module.functions[function.index()].body = std::mem::take(&mut self.body);
        Ok(())
    }

    fn parameters(&mut self, header: &[Instruction]) -> Result<(), ReadError> {
        let mut count = 0;
        for instruction in header {
            let outcome = match ({ instruction.operands }.words(), instruction.op) {
                (Ok([ty, id]), Op::FunctionParameter) => {
                    count += 1;
                    let flags = self.decorations_of(id).flags & Flags::VOLATILE;
                    self.define_value(id, ty, Value::Argument(count - 1), flags)
                }
                _ if self.is_remark(instruction) => Ok(()),
                _ => Err("it is in no block".into()),
            };
            outcome.map_err(|message| instruction.error(message))?;
        }
        Ok(())
    }

    fn define_block<'i>(
        &mut self,
        block: &'i [Instruction<'a>],
        progress: &mut Progress<'i, 'a>,
    ) -> Result<(), ReadError> {
        let (before, mut rest) = (self.body.blocks(), &block[1..]);
        while let Some(instruction) = rest.split_off_first() {
            let outcome = match self.body.blocks() == before {
                _ if self.is_remark(instruction) => Ok(()),
                true => self.statement(instruction, &mut rest, progress),
                false => Err("it is in no block".into()),
            };
            outcome.map_err(|message| instruction.error(message))?;
        }
        if self.body.blocks() == before {
            Err(block[0].error("its block has no branch or return"))
        } else {
            Ok(())
        }
    }

    fn statement<'i>(
        &mut self,
        instruction: &'i Instruction<'a>,
        rest: &mut &[Instruction<'a>],
        progress: &mut Progress<'i, 'a>,
    ) -> Result<()> {
        let Instruction { op, mut operands, .. } = *instruction;
        match op {
            Op::SelectionMerge
            | Op::LifetimeStart
            | Op::LifetimeStop
            | Op::AssumeTrueKHR
            | Op::UntypedPrefetchKHR => {}
            Op::LoopMerge | Op::LoopControlINTEL => {
                if op == Op::LoopMerge {
                    operands.words::<2>()?;
                }
                progress.loop_hints.extend(self.loop_hint(operands)?.map(|hint| (progress.block, hint)));
            }
            Op::Branch | Op::BranchConditional => {
                let mut values = Values::new();
                if op == Op::BranchConditional {
                    values.extend([self.value(&mut operands)?, self.block(operands.word()?)?]);
                }
                values.push(self.block(operands.word()?)?);
                let hint = values.iter().find_map(|value| match value {
                    Value::Block(header) => progress.loop_hints.get(header),
                    _ => None,
                });
                self.effect(model::Op::Branch, &values);
                hint.inspect(|&&hint| self.body.attach("llvm.loop", hint));
            }
            Op::Switch => self.switch(operands)?,
            Op::Return => self.effect(model::Op::Return, &[]),
            Op::ReturnValue => self.effect(model::Op::Return, &[self.value(&mut operands)?]),
            Op::Unreachable => self.effect(model::Op::Unreachable, &[]),
            Op::Variable | Op::UntypedVariableKHR => self.variable(op, operands)?,
            Op::Store => self.store(operands)?,
            Op::CopyMemory | Op::CopyMemorySized => self.copy(op, operands)?,
            _ if gives_nothing(op) => {
                let void = self.void();
                self.builtin(op, void, operands)?;
            }
            _ => {
                let Ok(([ty_id, id], ty)) =
                    operands.words().and_then(|ids: [Id; 2]| Ok((ids, self.ty(ids[0])?)))
                else {
                    return unsupported();
                };
                let value = match op {
                    Op::Load => self.load(ty, operands)?,
                    Op::FunctionCall => self.function_call(operands)?,
                    Op::Phi => {
                        progress.phis.push((instruction, self.body.insts().len()));
                        self.body.push(
                            model::Op::Phi,
                            ty.model,
                            &Values::from_elem(Value::Block(0), operands.0.len()),
                        )
                    }
                    _ => return self.operation(op, ty_id, id, Operands(&operands.continued(rest))),
                };
                self.define_value(id, ty_id, value, Flags::empty())?;
            }
        }
        Ok(())
    }

    /// An instruction that gives no value.
    pub fn effect(&mut self, op: model::Op, operands: &[Value]) {
        let void = self.void();
        self.body.push(op, void, operands);
    }

    fn block(&self, id: Id) -> Result<Value> {
        match self.definitions.get(&id) {
            Some(&Definition::Block(number, owner)) if Some(owner) == self.function => {
                Ok(Value::Block(number))
            }
            _ => Err(format!("%{id} is not a block of this function")),
        }
    }

    /// What comes from a block that nothing reaches gives way to a second copy of another choice.
    fn complete_phi(&mut self, mut operands: Operands, index: usize, progress: &Progress) -> Result<()> {
        operands.words::<2>()?;
        let mut choices = Values::new();
        while !operands.0.is_empty() {
            let [value, block] = operands.words()?;
            if let Some(block) = progress.placed(self.block(block)?) {
                choices.extend([self.operand(value)?.value, block]);
            }
        }
        self.body
            .operands_mut(index)
            .iter_mut()
            .zip(choices.iter().cycle())
            .for_each(|(slot, &it)| *slot = it);
        Ok(())
    }

    fn switch(&mut self, mut operands: Operands) -> Result<()> {
        let mut values = vec![self.value(&mut operands)?, self.block(operands.word()?)?];
        let bits @ ..=64 = self.integer_bits(self.type_of(values[0]))? else {
            return Err("its selector has more than 64 bits".into());
        };
        while !operands.0.is_empty() {
            values.extend([self.int(bits, operands.number(bits)?), self.block(operands.word()?)?]);
        }
        self.effect(model::Op::Switch, &values);
        Ok(())
    }

    fn function_call(&mut self, mut operands: Operands) -> Result<Value> {
        let id = operands.word()?;
        let Some(&Definition::Function(callee)) = self.definitions.get(&id) else {
            return Err(self.expected(id, "a function"));
        };
        let arguments =
            operands.0.iter().map(|&id| Ok(self.operand(id)?.value)).collect::<Result<Values>>()?;
        let function = &self.module.functions[callee.index()];
        // From C++ for OpenCL, Khronos's translator imports `printf`, though no SPIR-V function can be variadic.
        if function.symbol.name.starts_with("_Z6printfP") && function.symbol.name.ends_with('z') {
            return self.call("__spirv_ocl_printf".into(), self.module.signature(function).0, &arguments);
        }
        let op = model::Op::Call { callee, attributes: function.attributes, math: FastMath::empty() };
        Ok(self.body.push(op, self.module.signature(function).0, &arguments))
    }

    /// A loop control, as the metadata that clang gives the loop's last branch.
    fn loop_hint(&mut self, mut operands: Operands) -> Result<Option<MetadataId>> {
        let control = LoopControl::from_bits_retain(operands.word()?);
        let (name, count) = if control.contains(LoopControl::DONT_UNROLL) {
            ("llvm.loop.unroll.disable", None)
        } else if control.contains(LoopControl::PARTIAL_COUNT) {
            // Each control from `DependencyLength` up to this one has a literal.
            let earlier =
                control.bits() & (LoopControl::PARTIAL_COUNT.bits() - LoopControl::DEPENDENCY_LENGTH.bits());
            let count = operands.0.get(earlier.count_ones() as usize).ok_or("it has too few operands")?;
            ("llvm.loop.unroll.count", Some(self.module.int_metadata(32, (*count).into())))
        } else if control.contains(LoopControl::UNROLL) {
            ("llvm.loop.unroll.enable", None)
        } else {
            return Ok(None);
        };
        let name = self.module.string_metadata(name);
        let property = self.module.node([name].into_iter().chain(count));
        Ok(Some(self.module.loop_node(&[property])))
    }
}
