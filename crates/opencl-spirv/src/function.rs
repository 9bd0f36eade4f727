//! Writes one function: its header, its blocks and the ids of its values.
//!
//! A phi is written with blanks, which are filled once every jump has been seen.

use spiracl_ir::{ConstantKind, Function, Inlining, Op, Scalar, Type, Value};
use spiracl_opt::cfg::{BasicBlock, Cfg, Terminator};
use spiracl_source::{Diagnostic, Loc};
use spiracl_spirv::{Id, MAX_PARAMETERS, MAX_PREDECESSORS, Words};
use spirv::{Capability, Decoration, FunctionControl, Op as Spirv, SamplerAddressingMode, StorageClass};

use crate::{Emitter, unsupported};

/// What a value has become.
#[derive(Clone, Copy, Default)]
pub(crate) struct Written {
    pub id: Id,
    /// For a pointer: the type that it points to, or 0 for bytes.
    pub pointee: Id,
}

impl From<Id> for Written {
    fn from(id: Id) -> Self {
        Written { id, pointee: 0 }
    }
}

#[derive(Clone, Default)]
struct Block {
    label: Id,
    predecessors: usize,
    /// For each phi: which value of a jump it takes, and where its operands are in the code.
    phis: Vec<(usize, usize)>,
    /// The label that each jump here comes from, and its values.
    jumps: Vec<(Id, Words)>,
}

pub(crate) struct FunctionWriter<'a, 'b> {
    pub emitter: &'b mut Emitter<'a>,
    pub function: &'a Function,
    values: Vec<Written>,
    constants: Vec<Written>,
    blocks: Vec<Block>,
    /// The last place in the user's source.
    pub loc: Loc,
}

impl<'a> Emitter<'a> {
    /// Gives the ids of the parameters. Those that have `pointees` point to them rather than to bytes.
    pub fn define(
        &mut self,
        id: Id,
        function: &'a Function,
        pointees: &[Option<Id>],
    ) -> Result<Vec<Id>, Diagnostic> {
        if function.params.len() > MAX_PARAMETERS {
            return Err(unsupported(
                function.loc,
                &format!("a function of more than {MAX_PARAMETERS} parameters"),
            ));
        }
        let values = vec![Written::default(); function.insts().len()];
        let constants = vec![Written::default(); function.constants().len()];
        let mut writer = FunctionWriter {
            emitter: self,
            function,
            values,
            constants,
            blocks: Vec::new(),
            loc: function.loc,
        };
        let parameters = writer.header(id, pointees);
        if function.is_defined() {
            writer.intern_constants()?;
            writer.body()?;
        }
        writer.push(Spirv::FunctionEnd, &[]);
        Ok(parameters)
    }
}

impl FunctionWriter<'_, '_> {
    fn header(&mut self, id: Id, pointees: &[Option<Id>]) -> Vec<Id> {
        let function = self.function;
        let mut types = Words::from_slice(&[self.ty(function.result)]);
        for (index, &ty) in function.params.iter().enumerate() {
            types.push(match (ty.space(), pointees.get(index)) {
                (Some(space), Some(&Some(pointee))) => {
                    self.values[index].pointee = pointee;
                    self.emitter.pointer(space, pointee)
                }
                _ => self.ty(ty),
            });
        }
        let signature = self.emitter.writer.shared_type(Spirv::TypeFunction, &types);
        let control = match function.inlining {
            Inlining::Unspecified => FunctionControl::NONE,
            Inlining::Always => FunctionControl::INLINE,
            Inlining::Never => FunctionControl::DONT_INLINE,
        };
        self.push(Spirv::Function, &[types[0], id, control.bits(), signature]);
        let parameters: Vec<Id> =
            types[1..].iter().map(|&ty| self.value(Spirv::FunctionParameter, ty, &[])).collect();
        self.values.iter_mut().zip(&parameters).for_each(|(value, &id)| value.id = id);
        parameters
    }

    /// Declares the variables that the function names. Other constants wait for their first use.
    fn intern_constants(&mut self) -> Result<(), Diagnostic> {
        let function = self.function;
        for &operand in function.insts().iter().flat_map(|inst| function.operands(inst)) {
            if let Some(&ConstantKind::Global(global)) = function.constant(operand) {
                let (id, pointee) = self.emitter.global(global)?;
                self.constants[operand.index()] = Written { id, pointee };
            }
        }
        Ok(())
    }

    fn body(&mut self) -> Result<(), Diagnostic> {
        let cfg = Cfg::of(self.function);
        self.blocks = cfg
            .blocks
            .iter()
            .map(|_| Block { label: self.emitter.writer.id(), ..Block::default() })
            .collect();
        cfg.blocks
            .iter()
            .flat_map(|block| &block.successors)
            .for_each(|&next| self.blocks[next].predecessors += 1);
        for (index, block) in cfg.blocks.iter().enumerate() {
            self.push(Spirv::Label, &[self.blocks[index].label]);
            if index == 0 {
                self.variables();
            }
            self.block(index, block)?;
            self.terminator(index, block)?;
        }
        for block in &self.blocks {
            for &(position, start) in &block.phis {
                let operands = block.jumps.iter().flat_map(|(label, values)| [values[position], *label]);
                self.emitter.writer.code.0[start..]
                    .iter_mut()
                    .zip(operands)
                    .for_each(|(blank, word)| *blank = word);
            }
        }
        Ok(())
    }

    fn variables(&mut self) {
        for (at, inst) in self.function.iter() {
            if let Op::Var { size, align } = inst.op {
                let pointee = self.emitter.storage(size, align);
                let pointer = self.emitter.writer.pointer(StorageClass::Function, pointee);
                let id = self.value(Spirv::Variable, pointer, &[StorageClass::Function as u32]);
                self.emitter.writer.decorate(id, Decoration::Alignment, &[align]);
                self.values[at.index()] = Written { id, pointee };
            }
        }
    }

    fn block(&mut self, index: usize, block: &BasicBlock) -> Result<(), Diagnostic> {
        let mut line = None;
        for at in block.insts.clone() {
            let inst = &self.function.insts()[at];
            if inst.loc != Loc::NONE {
                self.loc = inst.loc;
            }
            self.values[at] = match inst.op {
                Op::Nop | Op::Argument(_) | Op::Var { .. } => continue,
                Op::Param(position) | Op::Result(position) => {
                    self.phi(index, position as usize, inst.ty)?.into()
                }
                _ => {
                    if self.emitter.options.output.debug_info && line.replace(self.loc) != Some(self.loc) {
                        self.line();
                    }
                    self.instruction(inst)?
                }
            };
        }
        Ok(())
    }

    fn phi(&mut self, block: usize, position: usize, ty: Type) -> Result<Id, Diagnostic> {
        let count = self.blocks[block].predecessors;
        if count > MAX_PREDECESSORS {
            return Err(unsupported(
                self.loc,
                &format!("more than {MAX_PREDECESSORS} paths that meet in one place"),
            ));
        }
        let (ty, start) = (self.ty(ty), self.emitter.writer.code.0.len() + 3);
        self.blocks[block].phis.push((position, start));
        Ok(self.value(Spirv::Phi, ty, &Words::from_elem(0, 2 * count)))
    }

    fn terminator(&mut self, index: usize, block: &BasicBlock) -> Result<(), Diagnostic> {
        let labels: Words = block.successors.iter().map(|&next| self.blocks[next].label).collect();
        let (op, operands) = match &block.terminator {
            Terminator::Jump(values) => {
                let jump = (self.blocks[index].label, self.ids(values));
                self.blocks[block.successors[0]].jumps.push(jump);
                (Spirv::Branch, labels)
            }
            &Terminator::Branch(condition) => {
                (Spirv::BranchConditional, [self.id(condition)].into_iter().chain(labels).collect())
            }
            Terminator::Switch(selector, arms) => {
                let mut operands = Words::from_slice(&[self.id(*selector), labels[labels.len() - 1]]);
                let width = self.function.ty(*selector).lane_bits().div_ceil(32) as usize;
                for (constants, label) in arms.iter().zip(labels) {
                    for bits in constants.iter().filter_map(|&constant| self.function.bits(constant)) {
                        operands.extend_from_slice(&[bits as u32, (bits >> 32) as u32][..width]);
                        operands.push(label);
                    }
                }
                (Spirv::Switch, operands)
            }
            &Terminator::Return(Some(value)) => (Spirv::ReturnValue, self.ids(&[value])),
            Terminator::Return(None) => (Spirv::Return, labels),
            Terminator::Unreachable => (Spirv::Unreachable, labels),
        };
        self.push(op, &operands);
        Ok(())
    }

    fn line(&mut self) {
        if let Some(position) =
            self.emitter.sources.position(self.loc).filter(|at| at.file.len() < crate::MAX_NAME)
        {
            let file = self.emitter.writer.string(position.file.as_bytes());
            self.push(Spirv::Line, &[file, position.line, position.column]);
        }
    }

    pub fn ty(&mut self, ty: Type) -> Id {
        self.emitter.ty(ty)
    }

    pub fn written(&mut self, value: Value) -> Written {
        if !value.is_constant() {
            return self.values[value.index()];
        }
        if self.constants[value.index()].id == 0 {
            self.constants[value.index()].id = self.constant(value);
        }
        self.constants[value.index()]
    }

    fn constant(&mut self, value: Value) -> Id {
        let constant = &self.function.constants()[value.index()];
        let (ty, writer) = (self.ty(constant.ty), &mut self.emitter.writer);
        match constant.kind {
            ConstantKind::Lanes(ref lanes) => writer.lanes(constant.ty, lanes.iter().copied()),
            ConstantKind::Bits(bits) if constant.ty.scalar == Scalar::Sampler => {
                writer.require(Capability::LiteralSampler);
                let addressing = (bits as u32 >> 1 & 7).min(SamplerAddressingMode::RepeatMirrored as u32);
                writer.shared_value(
                    Spirv::ConstantSampler,
                    &[ty, addressing, bits as u32 & 1, bits as u32 >> 5 & 1],
                )
            }
            ConstantKind::Bits(bits)
                if constant.ty.is_int() || constant.ty.is_float() || constant.ty.is_bool() =>
            {
                writer.splat(constant.ty, bits)
            }
            ConstantKind::Bits(bits) if bits != 0 && constant.ty.is_pointer() => {
                let address = writer.splat(
                    self.emitter.module.size_type(),
                    bits & self.emitter.module.size_type().lane_mask(),
                );
                writer.shared_value(Spirv::SpecConstantOp, &[ty, Spirv::ConvertUToPtr as u32, address])
            }
            ConstantKind::Bits(_) if !constant.ty.is_handle() => {
                writer.shared_value(Spirv::ConstantNull, &[ty])
            }
            _ => writer.shared_value(Spirv::Undef, &[ty]),
        }
    }

    /// The value at its own type: a pointer points to bytes.
    pub fn id(&mut self, value: Value) -> Id {
        match self.written(value) {
            Written { id, pointee: 0 } => id,
            _ => self.pointer_to(value, Type::I8),
        }
    }

    pub fn ids(&mut self, values: &[Value]) -> Words {
        values.iter().map(|&value| self.id(value)).collect()
    }

    pub fn push(&mut self, op: Spirv, operands: &[u32]) {
        self.emitter.writer.code.push(op, operands);
    }

    /// Writes an instruction that has a result.
    pub fn value(&mut self, op: Spirv, ty: Id, operands: &[u32]) -> Id {
        self.emitter.writer.value(op, ty, operands)
    }
}
