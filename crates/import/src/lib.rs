//! Turns a module that another compiler wrote into spiracl's IR.
//!
//! LLVM text, bitcode and OpenCL SPIR-V are all read into one [model](spiracl_llvm::model), so everything but
//! the file formats is here, once. Only what the roots reach is translated, from a work list.
//!
//! The IR has few types, and LLVM many. A value becomes an [`Operand`](operand::Operand): a list of IR values,
//! with one entry for an ordinary scalar or vector and several for an aggregate, a wide integer or an odd
//! vector. Blocks become labels, and phis their parameters, for the structuriser.
//!
//! Nothing about the module is trusted but that its ids name entries of its tables. Every operand's type is
//! checked where it is used, and the work is bounded by a multiple of the module's size.

mod atomics;
mod bits;
mod call;
mod constants;
mod function;
mod globals;
mod handles;
mod instruction;
mod integer;
mod intrinsics;
mod kernel;
mod memory;
mod operand;
mod spirv;
mod types;

use std::cell::Cell;

use rustc_hash::{FxHashMap, FxHashSet};
use spiracl_builtins::names::{Scheme, Target};
use spiracl_ir::{self as ir, Builder, MathFlags};
use spiracl_llvm::model::{Convention, FunctionId, GlobalId, Linkage, Module, Symbol};
use spiracl_source::{Diagnostic, Loc};

use call::Callee;
use types::Layouts;

/// What the importer refuses to go beyond.
pub mod limits {
    /// Types, or constants, inside one another. A constant expression counts eight times.
    pub const DEPTH: u32 = 256;
    /// Bits in an integer.
    pub const INTEGER_BITS: u32 = 1024;
    /// Lanes in a vector.
    pub const LANES: u32 = 1024;
    /// Scalars and vectors in an aggregate that is a value, rather than in memory.
    pub const MEMBERS: u64 = 1 << 16;
    /// Bytes in one type.
    pub const OBJECT_SIZE: u64 = (1 << 31) - 1;
    /// Bytes in one argument of a kernel.
    pub const ARGUMENT_SIZE: u32 = 1 << 20;
    /// A greater alignment is taken to be this one.
    pub const ALIGNMENT: u32 = 1 << 14;
    /// Bytes in all the initialisers of a module, not counting the zeros that each ends with.
    pub const INITIALIZED_SIZE: u64 = 1 << 28;
    /// Values that are made, beyond `WORK_PER_ITEM` for each instruction and constant of the module.
    pub const WORK: u64 = 1 << 22;
    pub const WORK_PER_ITEM: u64 = 64;
}

pub struct Settings {
    /// The location of the file's first byte.
    pub start: Loc,
    /// Whether to translate all that another module may use, rather than what the kernels reach.
    pub exports: bool,
    /// The liberties that every float instruction allows, besides its own.
    pub math: MathFlags,
    /// Whether to keep the promises that signed arithmetic does not overflow.
    pub no_signed_wrap: bool,
}

/// The width of pointers under a triple, if that is one of SPIR's or of OpenCL SPIR-V's.
pub fn pointer_bits(triple: &str) -> Result<u32, String> {
    let architecture = triple.split('-').next().unwrap_or_default();
    match architecture.split_once("v1.").map_or(architecture, |(name, _)| name) {
        "spir" | "spirv32" => Ok(32),
        "spir64" | "spirv64" => Ok(64),
        "" => Err("the module has no target triple, and spiracl reads those for spir and spir64".into()),
        _ => Err(format!(
            "the module is for the target '{triple}', and spiracl reads those for spir and spir64"
        )),
    }
}

/// What `source` defines, with what it only declares left for the linker.
pub fn import(mut source: Module, settings: &Settings) -> Result<ir::Module, Diagnostic> {
    let pointer_bits =
        pointer_bits(&source.triple).map_err(|message| Diagnostic::error(settings.start, message))?;
    let scheme = Scheme {
        target: if pointer_bits == 32 { Target::Spir } else { Target::Spir64 },
        ..Scheme::default()
    };
    handles::give_types(&mut source, scheme);
    let source = &source;
    let insts: usize = source.functions.iter().map(|function| function.body.insts().len()).sum();
    let items = (insts + source.constants.items().len()) as u64;
    let mut importer = Importer {
        source,
        settings,
        scheme,
        layouts: Layouts::new(source, pointer_bits),
        module: ir::Module::new(pointer_bits),
        callees: vec![None; source.functions.len()],
        pending_functions: Vec::new(),
        globals: vec![None; source.globals.len()],
        pending_globals: Vec::new(),
        strings: FxHashMap::default(),
        initialized_bytes: 0,
        work_left: Cell::new(limits::WORK + limits::WORK_PER_ITEM * items),
        constant_depth: 0,
        b: scratch_builder(),
        body: function::Body::default(),
    };
    importer.roots()?;
    while let Some((id, made)) = importer.pending_functions.pop() {
        importer.define_function(id, made)?;
    }
    while let Some((id, made)) = importer.pending_globals.pop() {
        let symbol = &source.globals[id.index()].symbol;
        importer.initialize(id, made).map_err(|fault| importer.error_in(symbol, symbol.position, &fault))?;
    }
    importer.note_builtins();
    importer.note_signless_texels();
    Ok(importer.module)
}

/// The error is a message, to which the function or the variable adds its name and place.
type Outcome<T> = Result<T, String>;

struct Importer<'a> {
    source: &'a Module,
    settings: &'a Settings,
    scheme: Scheme,
    layouts: Layouts<'a>,
    module: ir::Module,
    /// What a call of each function is, once there has been one.
    callees: Vec<Option<Callee<'a>>>,
    pending_functions: Vec<(FunctionId, ir::FunctionId)>,
    globals: Vec<Option<ir::GlobalId>>,
    pending_globals: Vec<(GlobalId, ir::GlobalId)>,
    /// Each constant in the global space, with what it is made from and its copy in the constant space.
    strings: FxHashMap<ir::GlobalId, (GlobalId, Option<ir::GlobalId>)>,
    initialized_bytes: u64,
    work_left: Cell<u64>,
    constant_depth: u32,
    /// The function being made, and what is known about the one that it is made from.
    b: Builder,
    body: function::Body,
}

/// Somewhere to fold constants, outside any function.
fn scratch_builder() -> Builder {
    Builder::new(ir::Function::new(String::new(), Vec::new(), ir::Type::VOID, Loc::NONE))
}

fn linkage(symbol: &Symbol) -> ir::Linkage {
    match symbol.linkage {
        Linkage::External => ir::Linkage::External,
        Linkage::Weak => ir::Linkage::Weak,
        Linkage::Internal | Linkage::Private => ir::Linkage::Internal,
    }
}

#[cold]
fn ill_typed<T>() -> Outcome<T> {
    Err("the operands do not suit the instruction".into())
}

fn require(holds: bool) -> Outcome<()> {
    if holds { Ok(()) } else { ill_typed() }
}

impl Importer<'_> {
    fn roots(&mut self) -> Result<(), Diagnostic> {
        let (source, exports) = (self.source, self.settings.exports);
        let is_exported = |symbol: &Symbol| {
            exports && linkage(symbol) != ir::Linkage::Internal && !symbol.name.starts_with("llvm.")
        };
        let mut kernel_names = FxHashSet::default();
        for (id, function) in (0..).map(FunctionId).zip(&source.functions).filter(|(_, it)| it.is_defined()) {
            let symbol = &function.symbol;
            let outcome = match function.convention {
                Convention::SpirKernel if !kernel_names.insert(&symbol.name) => {
                    Err("it is defined twice".into())
                }
                Convention::SpirKernel => self.kernel(id).map(|kernel| self.module.kernels.push(kernel)),
                _ if is_exported(symbol) => self.callee(id).map(drop),
                _ => Ok(()),
            };
            outcome.map_err(|fault| self.error_in(symbol, symbol.position, &fault))?;
        }
        for (id, global) in (0..).map(GlobalId).zip(&source.globals) {
            if global.initializer.is_some() && is_exported(&global.symbol) {
                self.global(id)
                    .map_err(|fault| self.error_in(&global.symbol, global.symbol.position, &fault))?;
            }
        }
        Ok(())
    }

    fn loc(&self, position: u32) -> Loc {
        Loc(self.settings.start.0 + position)
    }

    #[cold]
    fn error_in(&self, symbol: &Symbol, position: u32, fault: &str) -> Diagnostic {
        Diagnostic::error(self.loc(position), format!("in '{}': {fault}", symbol.name.escape_debug()))
    }

    fn spend(&self, work: u64) -> Outcome<()> {
        let left = self.work_left.get().checked_sub(work);
        self.work_left
            .set(left.ok_or("the module's aggregates, vectors and constants are too large to take apart")?);
        Ok(())
    }

    /// The push constants that a host must fill follow from the builtins that the program names.
    fn note_builtins(&mut self) {
        let ir::Module { functions, named_builtins, .. } = &mut self.module;
        for inst in functions.iter().flat_map(ir::Function::insts) {
            if let ir::Op::Builtin(overload) = inst.op
                && overload.class() == spiracl_builtins::Class::WorkItem
                && !named_builtins.contains(&overload.stem())
            {
                named_builtins.push(overload.stem());
            }
        }
    }
}
