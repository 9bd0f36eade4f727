//! The OpenCL SPIR-V back end of spiracl, for `clCreateProgramWithIL`.
//!
//! This flavour of SPIR-V has real pointers, free control flow and OpenCL's own builtins, so once
//! `spiracl_lower` has turned builtin calls into instructions, the rest is printing.

mod function;
mod globals;
mod instruction;
mod kernel;
mod memory;
mod types;

use spiracl_ir::{FunctionId, GlobalId, Library, Module, Op};
use spiracl_opt::Settings;
use spiracl_options::{Options, SpirvVersion};
use spiracl_source::{Diagnostic, Loc, SourceMap};
use spiracl_spirv::{Id, MAX_ID, Writer};
use spirv::{AddressingModel, Capability, Decoration, LinkageType, MemoryModel};

/// Longer names would not fit in an instruction.
const MAX_NAME: usize = 60_000;

/// Lowers every kernel of `module`, which `spiracl_opt::prepare` has been run on.
pub fn lower(
    mut module: Module,
    options: &Options,
    library: &mut dyn Library,
    settings: &Settings,
    sources: &SourceMap,
) -> Result<Vec<u32>, Diagnostic> {
    let function_count = module.functions.len();
    spiracl_lower::lower_for_opencl(&mut module, library, options)?;
    (settings.after_pass)("lower-builtins", &module);
    if module.functions.len() > function_count {
        // What the library gave is as the front end left it.
        spiracl_opt::prepare(&mut module, settings)?;
    }
    for function in &mut module.functions {
        spiracl_opt::tidy(function, settings.optimise);
        spiracl_opt::split_long_switches(function);
    }
    Emitter::new(&module, options, sources).module()
}

struct Emitter<'a> {
    module: &'a Module,
    options: &'a Options,
    sources: &'a SourceMap,
    writer: Writer,
    function_ids: Vec<Id>,
    /// Each variable, and the type that it holds.
    global_ids: Vec<Option<(Id, Id)>>,
    built_ins: Vec<Id>,
    /// Whether a half is ever a value, and not just something pointed to.
    computes_with_halves: bool,
}

fn unsupported(loc: Loc, what: &str) -> Diagnostic {
    Diagnostic::error(loc, format!("the opencl target cannot express {what}"))
}

impl<'a> Emitter<'a> {
    fn new(module: &'a Module, options: &'a Options, sources: &'a SourceMap) -> Self {
        let size: usize = module.functions.iter().map(|function| function.insts().len()).sum();
        let mut writer = Writer::with_capacity(8 * size);
        [Capability::Addresses, Capability::Linkage, Capability::Kernel]
            .into_iter()
            .for_each(|each| writer.require(each));
        // Drivers learn from this import which builtins the module means, even if it calls none.
        writer.import("OpenCL.std");
        Emitter {
            module,
            options,
            sources,
            writer,
            function_ids: vec![0; module.functions.len()],
            global_ids: vec![None; module.globals.len()],
            built_ins: Vec::new(),
            computes_with_halves: false,
        }
    }

    fn module(mut self) -> Result<Vec<u32>, Diagnostic> {
        let module = self.module;
        let mut is_called = vec![false; module.functions.len()];
        for inst in module.functions.iter().flat_map(|function| function.insts()) {
            if let Op::Call(callee) = inst.op {
                is_called[callee.index()] = true;
            }
        }
        let exports = module.exported_functions();
        exports.iter().for_each(|id| is_called[id.index()] = true);
        // An entry point cannot be called, so a kernel that is has two bodies. Declarations come first.
        let mut called: Vec<_> =
            (0..is_called.len() as u32).map(FunctionId).filter(|id| is_called[id.index()]).collect();
        called.sort_by_key(|&id| module[id].is_defined());
        for id in called {
            let (own, function) = (self.function_id(id), &module[id]);
            self.define(own, function, &[])?;
            if !function.is_defined() || exports.binary_search(&id).is_ok() {
                self.link(own, &function.symbol(), function.is_defined(), function.loc)?;
            }
        }
        for id in (0..module.globals.len() as u32).map(GlobalId).filter(|&id| module.is_exported(&module[id]))
        {
            self.global(id)?;
        }
        let entries =
            module.kernels.iter().map(|kernel| self.kernel(kernel)).collect::<Result<Vec<_>, _>>()?;
        let entry_points = self.entry_points(&entries);
        let language = [spirv::SourceLanguage::OpenCL_C as u32, self.language_version()];
        self.writer.strings.push(spirv::Op::Source, &language);

        if !self.computes_with_halves {
            let capabilities = self.writer.capabilities.iter_mut();
            capabilities
                .filter(|each| **each == Capability::Float16 as u32)
                .for_each(|each| *each = Capability::Float16Buffer as u32);
        }
        if self.writer.bound() > MAX_ID {
            return Err(unsupported(Loc::NONE, &format!("a module of more than {MAX_ID} ids")));
        }
        let addressing =
            if module.pointer_bits == 64 { AddressingModel::Physical64 } else { AddressingModel::Physical32 };
        Ok(self.writer.assemble(self.version().word(), (addressing, MemoryModel::OpenCL), &entry_points))
    }

    /// 1.2 is 102000.
    fn language_version(&self) -> u32 {
        let number = self.options.language.standard.number();
        number / 100 * 100_000 + number % 100 * 100
    }

    /// The oldest that serves, which the most drivers take.
    fn version(&self) -> SpirvVersion {
        let non_uniform = Capability::GroupNonUniform as u32..=Capability::GroupNonUniformQuad as u32;
        if self.writer.capabilities.iter().any(|capability| non_uniform.contains(capability)) {
            SpirvVersion::V1_3
        } else if self.writer.has(Capability::SubgroupDispatch) {
            SpirvVersion::V1_1
        } else {
            SpirvVersion::V1_0
        }
    }

    fn function_id(&mut self, function: FunctionId) -> Id {
        if self.function_ids[function.index()] == 0 {
            self.function_ids[function.index()] = self.writer.id();
        }
        self.function_ids[function.index()]
    }

    /// Exports a definition, or imports a declaration.
    fn link(&mut self, id: Id, name: &str, is_defined: bool, loc: Loc) -> Result<(), Diagnostic> {
        if name.len() >= MAX_NAME {
            return Err(unsupported(loc, "so long a name"));
        }
        let kind = if is_defined { LinkageType::Export } else { LinkageType::Import };
        let target = [id, Decoration::LinkageAttributes as u32];
        self.writer.decorations.push_text(spirv::Op::Decorate, &target, name.as_bytes(), &[kind as u32]);
        Ok(())
    }

    fn name(&mut self, id: Id, name: &str) {
        if (1..MAX_NAME).contains(&name.len()) {
            self.writer.names.push_text(spirv::Op::Name, &[id], name.as_bytes(), &[]);
        }
    }
}
