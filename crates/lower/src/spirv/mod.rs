//! The steps of lowering that are SPIR-V instructions, within what Vulkan allows of them.
//! `kernel` has those of the OpenCL environment.

mod arithmetic;
mod kernel;
mod sub_group;
mod synchronize;

pub(crate) use arithmetic::WordOp;
pub use kernel::float_cast;

use rustc_hash::FxHashMap;
use spiracl_ir::{Effects, Op, RawId, RawInstruction, Type, Value};
use spirv::Capability;

use crate::site::Site;

/// A `RawInstruction` that costs nothing to make and look up.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Instruction {
    opcode: u32,
    set: Option<&'static str>,
    capabilities: &'static [Capability],
    extension: Option<&'static str>,
    literal_operands: u32,
    pointee: Option<Type>,
    member: Option<u32>,
}

impl Instruction {
    fn core(op: spirv::Op) -> Instruction {
        Instruction { opcode: op as u32, ..Instruction::default() }
    }

    fn glsl(op: spirv::GlslStd450Op) -> Instruction {
        Instruction { opcode: op as u32, set: Some("GLSL.std.450"), ..Instruction::default() }
    }

    fn needing(self, capabilities: &'static [Capability]) -> Instruction {
        Instruction { capabilities, ..self }
    }

    fn within(self, extension: &'static str) -> Instruction {
        Instruction { extension: Some(extension), ..self }
    }

    fn with_literal(self, operand: u32) -> Instruction {
        Instruction { literal_operands: 1 << operand, ..self }
    }
}

/// The instructions that the module has been given so far.
#[derive(Default)]
pub(crate) struct Instructions(FxHashMap<Instruction, RawId>);

impl Site<'_, '_> {
    fn raw_id(&mut self, instruction: Instruction) -> RawId {
        let module = &mut *self.cx.module;
        *self.cx.instructions.0.entry(instruction).or_insert_with(|| {
            module.intern_raw(RawInstruction {
                opcode: instruction.opcode,
                set: instruction.set.map(String::from),
                capabilities: instruction.capabilities.iter().map(|&capability| capability as u32).collect(),
                extensions: instruction.extension.into_iter().map(String::from).collect(),
                literal_operands: instruction.literal_operands,
                pointee: instruction.pointee,
                member: instruction.member,
            })
        })
    }

    fn raw(&mut self, instruction: Instruction, effects: Effects, ty: Type, operands: &[Value]) -> Value {
        let id = self.raw_id(instruction);
        self.b.emit(Op::Raw { id, effects, lanewise: false }, ty, operands)
    }

    /// A pure instruction that works on each lane alone, and gives the type of its first operand.
    fn lanewise(&mut self, instruction: Instruction, operands: &[Value]) -> Value {
        let id = self.raw_id(instruction);
        self.b.emit(
            Op::Raw { id, effects: Effects::empty(), lanewise: true },
            self.b.ty(operands[0]),
            operands,
        )
    }
}
