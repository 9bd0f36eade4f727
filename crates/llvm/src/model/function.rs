//! Functions and their bodies.

use std::borrow::Cow;

use super::instruction::spelled;
use super::{AttributesId, ConstantId, MetadataId, Op, Symbol, TypeId};

spelled! {
    /// A calling convention.
    Convention {
        C = 0 "ccc",
        SpirFunction = 75 "spir_func",
        SpirKernel = 76 "spir_kernel",
        AmdGpuKernel = 91 "amdgpu_kernel",
    }
}

/// An operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Argument(u32),
    /// An index among all the body's instructions.
    Inst(u32),
    Constant(ConstantId),
    /// The block that follows this many terminators.
    Block(u32),
}

impl From<ConstantId> for Value {
    fn from(id: ConstantId) -> Self {
        Self::Constant(id)
    }
}

/// A metadata node, with the name of its kind.
pub type Attachment = (Cow<'static, str>, MetadataId);

#[derive(Clone, Debug)]
pub struct Function {
    pub symbol: Symbol,
    /// A `Type::Function`.
    pub ty: TypeId,
    pub convention: Convention,
    pub attributes: Option<AttributesId>,
    /// Only a definition has these.
    pub attachments: Vec<Attachment>,
    /// Empty in a declaration.
    pub body: Body,
}

impl Function {
    pub fn declare(symbol: Symbol, ty: TypeId) -> Function {
        let (attachments, body) = Default::default();
        Function { symbol, ty, convention: Convention::C, attributes: None, attachments, body }
    }

    pub fn is_defined(&self) -> bool {
        !self.body.insts.is_empty()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub op: Op,
    /// The type of the result, or `void`.
    pub ty: TypeId,
    first_operand: u32,
    operand_count: u32,
}

const _: () = assert!(size_of::<Inst>() <= 32);

#[derive(Clone, Debug, Default)]
pub struct Body {
    insts: Vec<Inst>,
    operands: Vec<Value>,
    attachments: Vec<(u32, Attachment)>,
    blocks: u32,
    /// The offset of each instruction in the text that it was read from, or else empty.
    pub positions: Vec<u32>,
}

impl Body {
    pub fn with_capacity(insts: usize) -> Body {
        Body { insts: Vec::with_capacity(insts), operands: Vec::with_capacity(2 * insts), ..Body::default() }
    }

    pub fn push(&mut self, op: Op, ty: TypeId, operands: &[Value]) -> Value {
        let (first_operand, operand_count) = (self.operands.len() as u32, operands.len() as u32);
        self.insts.push(Inst { op, ty, first_operand, operand_count });
        self.operands.extend_from_slice(operands);
        self.blocks += u32::from(op.is_terminator());
        Value::Inst(self.insts.len() as u32 - 1)
    }

    /// Attaches `node` to the last instruction.
    pub fn attach(&mut self, kind: impl Into<Cow<'static, str>>, node: MetadataId) {
        self.attach_to(self.insts.len() as u32 - 1, kind, node);
    }

    pub fn attach_to(&mut self, index: u32, kind: impl Into<Cow<'static, str>>, node: MetadataId) {
        self.attachments.push((index, (kind.into(), node)));
    }

    /// Replaces the attributes of the last instruction, if it is a call.
    pub fn set_call_attributes(&mut self, id: AttributesId) {
        if let Some(Inst { op: Op::Call { attributes, .. }, .. }) = self.insts.last_mut() {
            *attributes = Some(id);
        }
    }

    pub fn insts(&self) -> &[Inst] {
        &self.insts
    }

    pub fn operands(&self, inst: &Inst) -> &[Value] {
        &self.operands[inst.first_operand as usize..][..inst.operand_count as usize]
    }

    /// The operands of the instruction at `index`, to fill in what was not known when it was pushed.
    pub fn operands_mut(&mut self, index: usize) -> &mut [Value] {
        let inst = self.insts[index];
        &mut self.operands[inst.first_operand as usize..][..inst.operand_count as usize]
    }

    pub fn set_type(&mut self, index: usize, ty: TypeId) {
        self.insts[index].ty = ty;
    }

    /// Each attachment with its instruction's index, in order.
    pub fn attachments(&self) -> &[(u32, Attachment)] {
        &self.attachments
    }

    /// The blocks that have been ended, which is also the number of the one being filled.
    pub fn blocks(&self) -> u32 {
        self.blocks
    }
}
