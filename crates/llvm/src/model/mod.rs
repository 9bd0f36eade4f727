//! An LLVM module as dense tables.
//!
//! Types, constants, attribute lists and metadata are interned, so an id comes after the ids that it is
//! made of, and a writer can list each table in order. A function body is one flat run of instructions,
//! in which each terminator ends a block.

mod attribute;
mod function;
mod instruction;
mod table;

pub use attribute::{Attribute, AttributeFlag, Attributes};
pub use function::{Attachment, Body, Convention, Function, Inst, Value};
pub use instruction::{Access, Atomicity, BinaryOp, CastOp, FastMath, Op, Ordering, Predicate, RmwOp};
pub use table::{AttributesId, ConstantId, FunctionId, GlobalId, MetadataId, ScopeId, Table, TypeId};

/// The reader that a module is meant for. Nothing checks that a module keeps to what its dialect has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// LLVM 22, with opaque pointers.
    #[default]
    Current,
    /// LLVM 3.7, with typed pointers. It lacks `fneg`, `freeze`, poison, target types, named scopes, and
    /// every math flag on a call.
    Llvm37,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Half,
    Float,
    Double,
    Int(u32),
    /// `to` is absent for an opaque pointer.
    Pointer {
        to: Option<TypeId>,
        space: u32,
    },
    Vector {
        element: TypeId,
        lanes: u32,
    },
    Array {
        element: TypeId,
        length: u64,
    },
    Struct {
        name: Option<Box<str>>,
        fields: Box<[TypeId]>,
        packed: bool,
    },
    Function {
        result: TypeId,
        params: Box<[TypeId]>,
        variadic: bool,
    },
    /// `target("name", types, numbers)`
    Target {
        name: Box<str>,
        types: Box<[TypeId]>,
        numbers: Box<[u32]>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    pub ty: TypeId,
    pub kind: ConstantKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstantKind {
    /// All bits zero, at any type.
    Null,
    Undef,
    Poison,
    /// An integer, zero-extended, or the bits of a float. In a module that was read, also a vector of those.
    Bits(u64),
    /// An array of `i8`.
    Bytes(Box<[u8]>),
    /// The bits of each element of an array or a vector of numbers that are 8 bits or wider. In a module that
    /// was read, also the words of an integer of over 64 bits, lowest first.
    Elements(Box<[u64]>),
    Aggregate(Box<[ConstantId]>),
    Global(GlobalId),
    Function(FunctionId),
    Cast(CastOp, ConstantId),
    /// A pointer and its indices.
    ElementPointer {
        source: TypeId,
        in_bounds: bool,
        operands: Box<[ConstantId]>,
    },
    /// Any other operation on constants. LLVM has dropped most of these, so only a module that was read has them.
    Expression(Op, Box<[ConstantId]>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Metadata {
    String(Box<[u8]>),
    Constant(ConstantId),
    Node { distinct: bool, operands: Box<[Option<MetadataId>]> },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Linkage {
    #[default]
    External,
    Internal,
    Private,
    Weak,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    #[default]
    Default,
    Hidden,
    Protected,
}

/// How a linker sees a function or a global. No two in a module have the same name.
#[derive(Clone, Debug, Default)]
pub struct Symbol {
    pub name: String,
    pub linkage: Linkage,
    pub visibility: Visibility,
    /// The offset of its declaration in the text that it was read from.
    pub position: u32,
}

impl Symbol {
    pub fn external(name: impl Into<String>) -> Symbol {
        Symbol { name: name.into(), ..Symbol::default() }
    }
}

#[derive(Clone, Debug)]
pub struct Global {
    pub symbol: Symbol,
    /// The type of its contents.
    pub ty: TypeId,
    pub space: u32,
    pub is_constant: bool,
    /// A power of two, or 0 for none.
    pub align: u32,
    /// Absent in a declaration.
    pub initializer: Option<ConstantId>,
}

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub dialect: Dialect,
    /// Left out if empty.
    pub source_name: String,
    pub triple: String,
    pub data_layout: String,
    pub types: Table<TypeId, Type>,
    pub constants: Table<ConstantId, Constant>,
    pub attributes: Table<AttributesId, Attributes>,
    pub metadata: Table<MetadataId, Metadata>,
    /// The names of synchronization scopes.
    pub scopes: Table<ScopeId, Box<str>>,
    pub named_metadata: Vec<(String, Vec<MetadataId>)>,
    pub globals: Vec<Global>,
    pub functions: Vec<Function>,
}

/// Why a file is not a module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadError {
    pub message: String,
    /// The offset of the fault, if the file is text.
    pub position: Option<u32>,
}

impl ReadError {
    #[cold]
    pub fn new(message: impl Into<String>) -> ReadError {
        ReadError { message: message.into(), position: None }
    }
}

impl Module {
    pub fn int_type(&mut self, bits: u32) -> TypeId {
        self.types.intern(Type::Int(bits))
    }

    /// A pointer that is typed or opaque, as the dialect has them.
    pub fn pointer_type(&mut self, to: TypeId, space: u32) -> TypeId {
        self.types.intern(Type::Pointer { to: (self.dialect == Dialect::Llvm37).then_some(to), space })
    }

    pub fn function_type(&mut self, result: TypeId, params: &[TypeId]) -> TypeId {
        self.types.intern(Type::Function { result, params: params.into(), variadic: false })
    }

    /// The result and the parameters of a function, and whether more arguments may follow.
    pub fn signature(&self, function: &Function) -> (TypeId, &[TypeId], bool) {
        match &self.types[function.ty] {
            Type::Function { result, params, variadic } => (*result, params, *variadic),
            _ => panic!("the type of '{}' is no function type", function.symbol.name),
        }
    }

    pub fn constant(&mut self, ty: TypeId, kind: ConstantKind) -> ConstantId {
        self.constants.intern(Constant { ty, kind })
    }

    /// The integer of 1 to 64 `bits` that the low bits of `value` make.
    pub fn int(&mut self, bits: u32, value: u64) -> ConstantId {
        let ty = self.int_type(bits);
        self.constant(ty, ConstantKind::Bits(value & u64::MAX >> (64 - bits)))
    }

    pub fn add_global(&mut self, global: Global) -> GlobalId {
        self.globals.push(global);
        GlobalId(self.globals.len() as u32 - 1)
    }

    pub fn add_function(&mut self, function: Function) -> FunctionId {
        self.functions.push(function);
        FunctionId(self.functions.len() as u32 - 1)
    }

    pub fn global_address(&mut self, id: GlobalId) -> ConstantId {
        let Global { ty, space, .. } = self.globals[id.index()];
        let pointer = self.pointer_type(ty, space);
        self.constant(pointer, ConstantKind::Global(id))
    }

    pub fn function_address(&mut self, id: FunctionId) -> ConstantId {
        let pointer = self.pointer_type(self.functions[id.index()].ty, 0);
        self.constant(pointer, ConstantKind::Function(id))
    }

    pub fn string_metadata(&mut self, text: impl AsRef<[u8]>) -> MetadataId {
        self.metadata.intern(Metadata::String(text.as_ref().into()))
    }

    pub fn int_metadata(&mut self, bits: u32, value: u64) -> MetadataId {
        let constant = self.int(bits, value);
        self.metadata.intern(Metadata::Constant(constant))
    }

    pub fn node(&mut self, operands: impl IntoIterator<Item = impl Into<Option<MetadataId>>>) -> MetadataId {
        let operands = operands.into_iter().map(Into::into).collect();
        self.metadata.intern(Metadata::Node { distinct: false, operands })
    }

    /// The operands of a node. Other metadata has none.
    pub fn operands(&self, id: MetadataId) -> &[Option<MetadataId>] {
        if let Metadata::Node { operands, .. } = &self.metadata[id] { operands } else { &[] }
    }

    pub fn string(&self, id: MetadataId) -> Option<&[u8]> {
        if let Metadata::String(text) = &self.metadata[id] { Some(text) } else { None }
    }

    /// The bits of a constant that is a number.
    pub fn number(&self, id: MetadataId) -> Option<u64> {
        let Metadata::Constant(constant) = self.metadata[id] else { return None };
        match self.constants[constant].kind {
            ConstantKind::Bits(bits) => Some(bits),
            ConstantKind::Null => Some(0),
            _ => None,
        }
    }

    /// A new node that names itself and then `properties`, as `!llvm.loop` wants.
    pub fn loop_node(&mut self, properties: &[MetadataId]) -> MetadataId {
        let itself = MetadataId(self.metadata.items().len() as u32);
        let operands = [itself].iter().chain(properties).copied().map(Some).collect();
        self.metadata.intern(Metadata::Node { distinct: true, operands })
    }

    /// The type of an operand, other than a block, within `function`.
    pub fn type_of(&self, function: &Function, value: Value) -> TypeId {
        match value {
            Value::Argument(index) => self.signature(function).1[index as usize],
            Value::Inst(index) => function.body.insts()[index as usize].ty,
            Value::Constant(id) => self.constants[id].ty,
            Value::Block(_) => panic!("a block has no type"),
        }
    }

    /// What each instruction of `function` is numbered, counting from `first`. Those of type `void` have no
    /// number, and are listed with the next one's.
    pub(crate) fn number_values(&self, function: &Function, first: u32, numbers: &mut Vec<u32>) {
        let void = self.types.find(&Type::Void);
        let mut next = first;
        numbers.clear();
        numbers.extend(function.body.insts().iter().map(|inst| {
            let number = next;
            next += u32::from(Some(inst.ty) != void);
            number
        }));
    }
}
