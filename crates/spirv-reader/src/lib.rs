//! Reads OpenCL SPIR-V, versions 1.0 to 1.6, into the model of an LLVM module.
//!
//! One pass over the module declares its types, constants, variables and functions, and a second translates each
//! body, an instruction at a time. What LLVM has no instruction for becomes a call of `__spirv_NAME`, as Khronos's
//! translator spells it. Ids, lengths and the layout of the file are checked here; the importer checks types, as it
//! does for bitcode. Every allocation follows from words that the file really has.

mod arithmetic;
mod builtins;
mod composite;
mod constants;
mod decorations;
mod function;
mod kernel;
mod memory;
mod operands;
mod repairs;
mod types;

use rustc_hash::FxHashMap;
use spiracl_llvm::model::{Body, FunctionId, Module, ReadError, TypeId, Value};
use spirv::{AddressingModel, Op};

use decorations::{Decorations, Flags};
use kernel::EntryPoints;
use operands::{Instruction, Operands, text};
use types::Type;

/// The newest version that can be read is 1.this.
pub const NEWEST_MINOR_VERSION: u32 = 6;

type Id = u32;
type Result<T, E = String> = std::result::Result<T, E>;

/// The module in `bytes`. Each of `specialized` is the `SpecId` of a constant, and its value: a
/// number, `true`, `false`, or its bits after `0x`.
pub fn read(bytes: &[u8], specialized: &[(u32, String)]) -> Result<Module, ReadError> {
    let words = operands::words(bytes)?;
    let instructions = operands::split(&words)?;
    let mut reader = Reader::new(&words, specialized);
    for (function, body) in reader.declare_all(&instructions)? {
        reader.define_function(function, body)?;
    }
    reader.restore_swapped_arrays(words[2]);
    Ok(reader.module)
}

/// The `SpecId` of each specialization constant in `bytes`, and its size in bytes. It fails unless the module's
/// declarations can be read.
pub fn specialization_constants(bytes: &[u8]) -> Result<Vec<(u32, usize)>, ReadError> {
    let words = operands::words(bytes)?;
    let instructions = operands::split(&words)?;
    let mut reader = Reader::new(&words, &[]);
    reader.declare_all(&instructions)?;
    Ok(reader.specializable)
}

/// Whether `bytes` are a module with OpenCL's memory model, rather than a shader or a damaged file.
pub fn is_for_opencl(bytes: &[u8]) -> bool {
    let words = operands::words(bytes).unwrap_or_default();
    let model = spirv::MemoryModel::OpenCL as u32;
    let has_model = |it: &Instruction| it.op == Op::MemoryModel && it.operands.0.get(1) == Some(&model);
    operands::split(&words).is_ok_and(|instructions| instructions.iter().any(has_model))
}

/// What an id stands for.
#[derive(Clone, Copy)]
enum Definition {
    Type(Type),
    /// With the function that it belongs to, if any.
    Value(Operand, Option<FunctionId>),
    Block(u32, FunctionId),
    Function(FunctionId),
    OpenClInstructions,
    /// A set of extended instructions that only describe the program.
    IgnoredInstructions,
}

#[derive(Clone, Copy)]
struct Operand {
    value: Value,
    /// The model's pointers are opaque, so what one points to is found from here.
    ty: Id,
    /// Whether what it points to is `VOLATILE`, or within something `PACKED`.
    flags: Flags,
}

struct Reader<'a> {
    module: Module,
    bound: Id,
    /// 0 until the memory model has been read.
    pointer_bits: u32,
    definitions: FxHashMap<Id, Definition>,
    decorations: FxHashMap<Id, Decorations<'a>>,
    entry_points: EntryPoints<'a>,
    specialized: FxHashMap<u32, &'a str>,
    specializable: Vec<(u32, usize)>,
    /// The functions that stand for instructions, by name and type.
    helpers: FxHashMap<(String, TypeId), FunctionId>,
    /// How many members `OpCopyLogical` has moved one by one.
    copied_members: u32,
    /// The function whose body is being read. Outside one, operations make constants.
    function: Option<FunctionId>,
    body: Body,
}

impl<'a> Reader<'a> {
    fn new(words: &[u32], specialized: &'a [(u32, String)]) -> Self {
        Self {
            module: Module::default(),
            bound: words[3],
            pointer_bits: 0,
            definitions: FxHashMap::default(),
            decorations: FxHashMap::default(),
            entry_points: EntryPoints::default(),
            specialized: specialized.iter().map(|(id, value)| (*id, value.as_str())).collect(),
            specializable: Vec::new(),
            helpers: FxHashMap::default(),
            copied_members: 0,
            function: None,
            body: Body::default(),
        }
    }

    /// Reads all but the bodies. Gives each function with its instructions, from its first parameter to its end.
    fn declare_all<'i>(
        &mut self,
        mut rest: &'i [Instruction<'a>],
    ) -> Result<Vec<(FunctionId, &'i [Instruction<'a>])>, ReadError> {
        let mut functions = Vec::new();
        while let Some(first) = rest.split_off_first() {
            if first.op != Op::Function {
                self.declare(first, &mut rest).map_err(|message| first.error(message))?;
                continue;
            }
            let end = rest.iter().position(|instruction| instruction.op == Op::FunctionEnd);
            let end = end.ok_or_else(|| first.error("the module ends within this function"))?;
            let body = &rest[..=end];
            rest = &rest[end + 1..];
            let function = self.declare_function(first.operands, body);
            functions.push((function.map_err(|message| first.error(message))?, body));
        }
        if self.pointer_bits == 0 {
            return Err(ReadError::new("the SPIR-V module has no OpMemoryModel"));
        }
        self.describe_kernels()?;
        Ok(functions)
    }

    /// An instruction outside any function. It takes from `rest` those that continue it.
    fn declare(&mut self, instruction: &Instruction<'a>, rest: &mut &[Instruction<'a>]) -> Result<()> {
        let Instruction { op, mut operands, .. } = *instruction;
        match op {
            Op::MemoryModel => self.memory_model(operands.word()?),
            Op::ExtInstImport => {
                let id = operands.word()?;
                self.define(id, builtins::instruction_set(&text(operands.string()?))?)
            }
            Op::EntryPoint => self.entry_points.add(operands),
            Op::ExecutionMode | Op::ExecutionModeId => self.entry_points.add_mode(operands),
            Op::String => self.entry_points.add_string(operands),
            Op::Name | Op::Decorate | Op::DecorateId | Op::GroupDecorate => self.annotate(op, operands),
            Op::Capability
            | Op::Extension
            | Op::Source
            | Op::SourceContinued
            | Op::SourceExtension
            | Op::ModuleProcessed
            | Op::MemberName
            | Op::DecorationGroup
            | Op::DecorateString
            | Op::MemberDecorate
            | Op::MemberDecorateString
            | Op::GroupMemberDecorate => Ok(()),
            _ if self.is_remark(instruction) => Ok(()),
            _ if self.pointer_bits == 0 => Err("it comes before OpMemoryModel".into()),
            Op::Variable | Op::UntypedVariableKHR => self.variable(op, operands),
            _ if op.is_type() => self.declare_type(op, Operands(&operands.continued(rest))),
            _ => self.declare_constant(op, Operands(&operands.continued(rest))),
        }
    }

    /// Whether it may stand anywhere, and changes nothing that the program computes.
    fn is_remark(&self, instruction: &Instruction) -> bool {
        match instruction.op {
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => {
                let set = instruction.operands.0.get(2).and_then(|set| self.definitions.get(set));
                matches!(set, Some(Definition::IgnoredInstructions))
            }
            op => matches!(
                op,
                Op::Nop
                    | Op::Line
                    | Op::NoLine
                    | Op::AliasDomainDeclINTEL
                    | Op::AliasScopeDeclINTEL
                    | Op::AliasScopeListDeclINTEL
            ),
        }
    }

    fn memory_model(&mut self, addressing: u32) -> Result<()> {
        let (bits, triple) = match AddressingModel::from_u32(addressing) {
            _ if self.pointer_bits != 0 => return Err("the module has two".into()),
            Some(AddressingModel::Physical32) => (32, "spir-unknown-unknown"),
            Some(AddressingModel::Physical64) => (64, "spir64-unknown-unknown"),
            _ => return Err("this is a shader, and only OpenCL's SPIR-V can be compiled".into()),
        };
        (self.pointer_bits, self.module.triple) = (bits, triple.into());
        Ok(())
    }

    fn define(&mut self, id: Id, definition: Definition) -> Result<()> {
        if id == 0 || id >= self.bound {
            return Err(format!("%{id} is outside the module's bound of {}", self.bound));
        }
        match self.definitions.insert(id, definition) {
            Some(_) => Err(format!("%{id} is defined twice")),
            None => Ok(()),
        }
    }

    fn define_value(&mut self, id: Id, ty: Id, value: Value, flags: Flags) -> Result<()> {
        self.define(id, Definition::Value(Operand { value, ty, flags }, self.function))
    }

    fn operand(&self, id: Id) -> Result<Operand> {
        match self.definitions.get(&id) {
            Some(&Definition::Value(operand, owner)) if owner.is_none() || owner == self.function => {
                Ok(operand)
            }
            _ => Err(self.expected(id, "a value that may be used here")),
        }
    }

    /// The value that the next of `operands` names.
    fn value(&self, operands: &mut Operands) -> Result<Value> {
        Ok(self.operand(operands.word()?)?.value)
    }

    #[cold]
    fn expected(&self, id: Id, what: &str) -> String {
        match self.definitions.contains_key(&id) {
            true => format!("%{id} is not {what}"),
            false => format!("%{id} is not defined before its use"),
        }
    }
}

#[cold]
fn unsupported<T>() -> Result<T> {
    Err("this instruction is not supported here".into())
}
