//! Modules, and the tables that their functions share.

use crate::{Function, Kernel, Linkage, Space, Type};
use spiracl_builtins::Ty;
use spiracl_source::{Diagnostic, Loc};
use std::ops::{Index, IndexMut};

#[derive(Clone, Debug)]
pub struct Module {
    /// 32 or 64: the width of pointers and of `size_t`.
    pub pointer_bits: u32,
    pub functions: Vec<Function>,
    pub globals: Vec<Global>,
    pub kernels: Vec<Kernel>,
    /// Whether a linker comes later, so that what is external must stay and what is undefined may.
    pub is_linkable: bool,
    pub raw_instructions: Vec<RawInstruction>,
    /// Filled when `printf` is lowered. The index is the id in the buffer.
    pub printf_formats: Vec<PrintfFormat>,
    /// The work-item builtins that the source calls, even where no kernel reaches. clspv's layout follows from them.
    pub named_builtins: Vec<&'static str>,
    /// The literal samplers that the source passes to its own functions. clspv binds them even if nothing samples.
    pub passed_samplers: Vec<u32>,
}

impl Module {
    pub fn new(pointer_bits: u32) -> Module {
        Module {
            pointer_bits,
            functions: Vec::new(),
            globals: Vec::new(),
            kernels: Vec::new(),
            is_linkable: false,
            raw_instructions: Vec::new(),
            printf_formats: Vec::new(),
            named_builtins: Vec::new(),
            passed_samplers: Vec::new(),
        }
    }

    /// The type of `size_t`.
    pub fn size_type(&self) -> Type {
        Type::int(self.pointer_bits)
    }

    /// The functions, other than kernels, that a later linker may call.
    pub fn exported_functions(&self) -> Vec<FunctionId> {
        if !self.is_linkable {
            return Vec::new();
        }
        let is_external =
            |function: &Function| function.is_defined() && function.linkage == Linkage::External;
        let mut is_exported: Vec<_> = self.functions.iter().map(is_external).collect();
        self.kernels.iter().for_each(|kernel| is_exported[kernel.function.index()] = false);
        (0..self.functions.len() as u32).map(FunctionId).filter(|id| is_exported[id.index()]).collect()
    }

    pub fn is_exported(&self, global: &Global) -> bool {
        self.is_linkable && global.kind == GlobalKind::Defined && global.linkage != Linkage::Internal
    }

    /// The functions that something outside the module may enter.
    pub fn roots(&self) -> impl Iterator<Item = FunctionId> {
        self.kernels.iter().map(|kernel| kernel.function).chain(self.exported_functions())
    }

    /// The id of `instruction`, which is added unless the module has its equal.
    pub fn intern_raw(&mut self, instruction: RawInstruction) -> RawId {
        match self.raw_instructions.iter().position(|known| *known == instruction) {
            Some(index) => RawId(index as u32),
            None => self.add_raw(instruction),
        }
    }
}

macro_rules! table {
    ($id:ident, $item:ty, $field:ident, $add:ident) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $id(pub u32);

        impl $id {
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Module {
            pub fn $add(&mut self, item: $item) -> $id {
                self.$field.push(item);
                $id(self.$field.len() as u32 - 1)
            }
        }

        impl Index<$id> for Module {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }

        impl IndexMut<$id> for Module {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.index()]
            }
        }
    };
}

table!(FunctionId, Function, functions, add_function);
table!(GlobalId, Global, globals, add_global);
table!(RawId, RawInstruction, raw_instructions, add_raw);

/// Memory that outlives a call: a program-scope or static variable, a string, or a kernel's local variable.
#[derive(Clone, Debug)]
pub struct Global {
    pub name: String,
    /// `Global`, `Constant` or `Local`.
    pub space: Space,
    pub size: u32,
    pub align: u32,
    pub kind: GlobalKind,
    pub linkage: Linkage,
    /// The first bytes. The rest are zero, except in local memory, which starts undefined.
    pub bytes: Vec<u8>,
    pub relocations: Vec<Relocation>,
    pub loc: Loc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlobalKind {
    Defined,
    /// Declared here and defined by another module.
    Imported,
    /// The buffer that the host provides for `printf`.
    PrintfBuffer,
}

/// A pointer within an initialiser. Its own bytes are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub offset: u32,
    pub target: GlobalId,
    pub addend: i64,
}

/// How to write an `Op::Raw`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct RawInstruction {
    /// The SPIR-V opcode, or the instruction's number within `set`.
    pub opcode: u32,
    /// The extended instruction set, such as `GLSL.std.450`.
    pub set: Option<String>,
    pub capabilities: Vec<u32>,
    pub extensions: Vec<String>,
    /// Bit n is set if operand n is a constant to be written as a literal word.
    pub literal_operands: u32,
    /// The scalar that a pointer operand points to. An instruction has one such operand at most.
    pub pointee: Option<Type>,
    /// The instruction gives a struct of two members of the result's type, and this one is wanted.
    pub member: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PrintfFormat {
    pub format: String,
    /// The bytes that each argument takes in the buffer.
    pub argument_sizes: Vec<u32>,
}

/// The builtin library, which is compiled a function at a time.
pub trait Library {
    /// Adds to `module` the overload of `name` that takes `arguments`, with all that it calls, unless
    /// this library has added it before. Gives `None` if the library has no such function.
    fn link(
        &mut self,
        module: &mut Module,
        name: &str,
        arguments: &[Ty],
    ) -> Result<Option<FunctionId>, Diagnostic>;
}
