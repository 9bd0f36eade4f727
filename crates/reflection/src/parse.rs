//! Reads reflection in one pass. The instruction set has no forward references, so each operand is
//! a string, a 32-bit constant, a kernel or an argument's name that was seen earlier.

use crate::module::{Instruction, instructions};
use crate::{opcode::*, *};
use spirv::Op;
use std::collections::HashMap;

/// Why a module's reflection cannot be read. Positions count words from the start of the module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    NotSpirv,
    Truncated { position: usize },
    UnknownInstruction { position: usize, number: u32 },
    BadOperand { position: usize, expected: &'static str },
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::NotSpirv => write!(f, "not a SPIR-V module"),
            Self::Truncated { position } => write!(f, "the module is cut short at word {position}"),
            Self::UnknownInstruction { position, number } => {
                write!(f, "unknown reflection instruction {number} at word {position}")
            }
            Self::BadOperand { position, expected } => {
                write!(f, "the reflection instruction at word {position} lacks {expected}")
            }
        }
    }
}

impl std::error::Error for Error {}

/// What an id stands for.
enum Definition<'a> {
    Import,
    Int32Type,
    Constant(u32),
    String(Instruction<'a>),
    Kernel(usize),
    Info(ArgumentInfo),
}

type Definitions<'a> = HashMap<u32, Definition<'a>>;

impl Reflection {
    /// Reads the reflection of a module. A module that has none has no kernels.
    pub fn parse(words: &[u32]) -> Result<Self, Error> {
        let mut reflection = Self::default();
        let mut ids = Definitions::new();
        for instruction in instructions(words) {
            let instruction = instruction?;
            let (id, definition) = match *instruction.operands {
                [id, ..]
                    if instruction.is(Op::ExtInstImport)
                        && instruction.string(1).starts_with(b"NonSemantic.ClspvReflection.") =>
                {
                    (id, Definition::Import)
                }
                [id, ..] if instruction.is(Op::String) => (id, Definition::String(instruction)),
                [id, 32, _] if instruction.is(Op::TypeInt) => (id, Definition::Int32Type),
                [ty, id, value]
                    if instruction.is(Op::Constant)
                        && matches!(ids.get(&ty), Some(Definition::Int32Type)) =>
                {
                    (id, Definition::Constant(value))
                }
                [_, id, set, number, ref rest @ ..]
                    if instruction.is(Op::ExtInst) && matches!(ids.get(&set), Some(Definition::Import)) =>
                {
                    let mut operands = Operands { rest, ids: &ids, position: instruction.position };
                    match reflection.read(number, &mut operands)? {
                        Some(definition) => (id, definition),
                        None => continue,
                    }
                }
                _ => continue,
            };
            ids.insert(id, definition);
        }
        Ok(reflection)
    }

    fn read(&mut self, number: u32, operands: &mut Operands) -> Result<Option<Definition<'static>>, Error> {
        match number {
            KERNEL => {
                self.kernels.push(operands.kernel_declaration()?);
                return Ok(Some(Definition::Kernel(self.kernels.len() - 1)));
            }
            ARGUMENT_INFO => return Ok(Some(Definition::Info(operands.argument_info()?))),
            STORAGE_BUFFER..=WORKGROUP
            | POINTER_PUSH_CONSTANT
            | POINTER_UNIFORM
            | STORAGE_TEXEL_BUFFER
            | UNIFORM_TEXEL_BUFFER => {
                let kernel = &mut self.kernels[operands.kernel()?];
                let argument = operands.argument(number)?;
                // Before version 5 a kernel does not say how many parameters it has.
                kernel.argument_count = kernel.argument_count.max(argument.ordinal.saturating_add(1));
                kernel.arguments.push(argument);
            }
            CHANNEL_ORDER_PUSH_CONSTANT..=CHANNEL_TYPE_UNIFORM | SAMPLER_MASK => {
                let kernel = operands.kernel()?;
                self.kernels[kernel].properties.push(operands.property(number)?);
            }
            REQUIRED_WORKGROUP_SIZE => {
                let kernel = operands.kernel()?;
                self.kernels[kernel].required_workgroup_size = Some(operands.triple()?);
            }
            SPEC_WORKGROUP_SIZE => self.spec_constants.workgroup_size = Some(operands.triple()?),
            SPEC_GLOBAL_OFFSET => self.spec_constants.global_offset = Some(operands.triple()?),
            SPEC_WORK_DIM => self.spec_constants.work_dim = Some(operands.number()?),
            SPEC_SUBGROUP_MAX_SIZE => self.spec_constants.subgroup_max_size = Some(operands.number()?),
            FIRST_PUSH_CONSTANT..=LAST_PUSH_CONSTANT => self.push_constants.push(PushConstant {
                kind: PushConstantKind::ALL[(number - FIRST_PUSH_CONSTANT) as usize],
                span: operands.span()?,
            }),
            CONSTANT_STORAGE_BUFFER | CONSTANT_UNIFORM | CONSTANT_POINTER => {
                self.constant_data.push(operands.data_buffer(number)?);
            }
            VARIABLES_STORAGE_BUFFER | VARIABLES_POINTER => {
                self.program_variables = Some(operands.data_buffer(number)?);
            }
            RELOCATION => {
                self.relocations
                    .push(Relocation { object_offset: operands.number()?, pointer: operands.span()? });
            }
            LITERAL_SAMPLER => self
                .literal_samplers
                .push(LiteralSampler { binding: operands.binding()?, mask: SamplerMask(operands.number()?) }),
            PRINTF_INFO => self.printf_strings.push(PrintfString {
                id: operands.number()?,
                text: operands.bytes()?,
                argument_sizes: (0..operands.rest.len())
                    .map(|_| operands.number())
                    .collect::<Result<_, _>>()?,
            }),
            PRINTF_STORAGE_BUFFER | PRINTF_POINTER => {
                self.printf_buffer =
                    Some(PrintfBuffer { place: operands.place(number)?, size: operands.number()? });
            }
            WORKGROUP_VARIABLE_SIZE => {
                self.workgroup_variables
                    .push(WorkgroupVariable { variable: operands.id()?, size: operands.number()? });
            }
            _ => return Err(Error::UnknownInstruction { position: operands.position, number }),
        }
        Ok(None)
    }
}

/// The operands of one reflection instruction that are still to be read.
struct Operands<'a> {
    rest: &'a [u32],
    ids: &'a Definitions<'a>,
    position: usize,
}

impl Operands<'_> {
    fn lacks(&self, expected: &'static str) -> Error {
        Error::BadOperand { position: self.position, expected }
    }

    fn id(&mut self) -> Result<u32, Error> {
        self.rest.split_off_first().copied().ok_or(self.lacks("an operand"))
    }

    fn number(&mut self) -> Result<u32, Error> {
        match self.ids.get(&self.id()?) {
            Some(Definition::Constant(value)) => Ok(*value),
            _ => Err(self.lacks("a 32-bit constant")),
        }
    }

    fn bytes(&mut self) -> Result<Vec<u8>, Error> {
        match self.ids.get(&self.id()?) {
            Some(Definition::String(instruction)) => Ok(instruction.string(1)),
            _ => Err(self.lacks("a string")),
        }
    }

    fn text(&mut self) -> Result<String, Error> {
        String::from_utf8(self.bytes()?).map_err(|_| self.lacks("a UTF-8 string"))
    }

    fn kernel(&mut self) -> Result<usize, Error> {
        match self.ids.get(&self.id()?) {
            Some(Definition::Kernel(index)) => Ok(*index),
            _ => Err(self.lacks("a kernel")),
        }
    }

    fn triple(&mut self) -> Result<[u32; 3], Error> {
        Ok([self.number()?, self.number()?, self.number()?])
    }

    fn binding(&mut self) -> Result<Binding, Error> {
        Ok(Binding { set: self.number()?, binding: self.number()? })
    }

    fn span(&mut self) -> Result<Span, Error> {
        Ok(Span { offset: self.number()?, size: self.number()? })
    }

    fn kernel_declaration(&mut self) -> Result<Kernel, Error> {
        let mut kernel = Kernel { function: self.id()?, name: self.text()?, ..Kernel::default() };
        if !self.rest.is_empty() {
            kernel.argument_count = self.number()?;
        }
        if !self.rest.is_empty() {
            kernel.may_use_printf = self.number()? & 1 != 0;
        }
        if !self.rest.is_empty() {
            kernel.attributes = self.text()?;
        }
        Ok(kernel)
    }

    fn argument_info(&mut self) -> Result<ArgumentInfo, Error> {
        let mut info = ArgumentInfo { name: self.text()?, declaration: None };
        if self.rest.len() >= 4 {
            info.declaration = Some(Declaration {
                type_name: self.text()?,
                address_qualifier: self.number()?,
                access_qualifier: self.number()?,
                type_qualifier: self.number()?,
            });
        }
        Ok(info)
    }

    fn argument(&mut self, number: u32) -> Result<Argument, Error> {
        let ordinal = self.number()?;
        let kind = match number {
            STORAGE_BUFFER => ArgumentKind::StorageBuffer(self.binding()?),
            UNIFORM => ArgumentKind::UniformBuffer(self.binding()?),
            POD_STORAGE_BUFFER => ArgumentKind::PodStorageBuffer(self.binding()?, self.span()?),
            POD_UNIFORM => ArgumentKind::PodUniform(self.binding()?, self.span()?),
            POD_PUSH_CONSTANT => ArgumentKind::PodPushConstant(self.span()?),
            POINTER_PUSH_CONSTANT => ArgumentKind::PointerPushConstant(self.span()?),
            POINTER_UNIFORM => ArgumentKind::PointerUniform(self.binding()?, self.span()?),
            SAMPLED_IMAGE => ArgumentKind::SampledImage(self.binding()?),
            STORAGE_IMAGE => ArgumentKind::StorageImage(self.binding()?),
            UNIFORM_TEXEL_BUFFER => ArgumentKind::UniformTexelBuffer(self.binding()?),
            STORAGE_TEXEL_BUFFER => ArgumentKind::StorageTexelBuffer(self.binding()?),
            SAMPLER => ArgumentKind::Sampler(self.binding()?),
            _ => ArgumentKind::Workgroup { spec_id: self.number()?, element_size: self.number()? },
        };
        let info = match self.rest.first().map(|id| self.ids.get(id)) {
            None => None,
            Some(Some(Definition::Info(info))) => Some(info.clone()),
            Some(_) => return Err(self.lacks("argument information")),
        };
        Ok(Argument { ordinal, kind, info })
    }

    fn property(&mut self, number: u32) -> Result<ArgumentProperty, Error> {
        let ordinal = self.number()?;
        let kind = match number {
            CHANNEL_ORDER_PUSH_CONSTANT => PropertyKind::ChannelOrder(None),
            CHANNEL_TYPE_PUSH_CONSTANT => PropertyKind::ChannelDataType(None),
            CHANNEL_ORDER_UNIFORM => PropertyKind::ChannelOrder(Some(self.binding()?)),
            CHANNEL_TYPE_UNIFORM => PropertyKind::ChannelDataType(Some(self.binding()?)),
            _ => PropertyKind::SamplerMask,
        };
        Ok(ArgumentProperty { ordinal, kind, span: self.span()? })
    }

    fn place(&mut self, number: u32) -> Result<BufferPlace, Error> {
        Ok(match number {
            CONSTANT_POINTER | VARIABLES_POINTER | PRINTF_POINTER => {
                BufferPlace::PointerPushConstant(self.span()?)
            }
            CONSTANT_UNIFORM => BufferPlace::UniformBuffer(self.binding()?),
            _ => BufferPlace::StorageBuffer(self.binding()?),
        })
    }

    fn data_buffer(&mut self, number: u32) -> Result<DataBuffer, Error> {
        let place = self.place(number)?;
        let data = hex::decode(&self.bytes()?).ok_or(self.lacks("hexadecimal data"))?;
        Ok(DataBuffer { place, data })
    }
}
