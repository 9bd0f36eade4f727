//! The DirectX back end of spiracl: one kernel becomes one DXIL compute shader.
//!
//! DXIL has the same gaps as Vulkan, so builtins and memory are lowered as for Vulkan, to SPIR-V's
//! instructions. It has no calls and no vectors either. So everything is inlined, `select` turns those
//! instructions into DXIL's operations, and `emit` writes LLVM IR a lane at a time.

mod container;
pub mod description;
mod emit;
mod interface;
mod operation;
mod select;

use description::*;
use interface::{Interface, Variables};
use operation::Operations;
use spiracl_ir::{Library, Module, Op, Type};
use spiracl_llvm::model::Dialect;
use spiracl_opt::Settings;
use spiracl_options::{FloatWidths, Format, Options};
use spiracl_source::{Diagnostic, Loc};

fn unsupported(loc: Loc, what: &str) -> Diagnostic {
    Diagnostic::error(loc, format!("the directx target cannot express {what}"))
}

/// The options to compile with, builtin library included: those of the user, on the device that Direct3D describes.
pub fn options_for(options: &Options) -> Options {
    let mut options = options.clone();
    let device = &mut options.device;
    (device.float_atomics, device.integer_dot_product) = (false, false);
    (device.khr_fma, device.rounding_mode_rte) = (FloatWidths::NONE, FloatWidths::NONE);
    device.ieee_divide_sqrt = FloatWidths::NONE;
    device.fused_fma = FloatWidths { double: true, ..FloatWidths::NONE };
    options.workarounds.no_mul_extended = true;
    options.output.spirv_version = None;
    options
}

/// Lowers the one kernel of `module`, which `spiracl_opt::prepare` has been run on, to a container or to LLVM IR
/// text. `options` come from [`options_for`].
pub fn lower(
    mut module: Module,
    format: Format,
    options: &Options,
    library: &mut dyn Library,
    settings: &Settings,
) -> Result<(Vec<u8>, Description), Diagnostic> {
    let module = &mut module;
    let dialect = if format == Format::Dxil { Dialect::Llvm37 } else { Dialect::Current };
    let source_globals = module.globals.len();
    refuse_raw_instructions(module)?;
    let operations = Operations::add_to(module, dialect);

    spiracl_lower::lower_except(module, library, options, &select::has_intrinsic)?;
    (settings.after_pass)("lower-builtins", module);
    spiracl_opt::prepare(module, settings)?;
    spiracl_opt::inline_all(module, settings)?;

    let mut interface = Interface::bind(module, options, operations)?;
    (settings.after_pass)("bind-arguments", module);
    spiracl_opt::prepare(module, settings)?;

    let mut variables = Variables::place(module, &mut interface, source_globals)?;
    let memory = spiracl_memory::lower(module, &mut interface.objects, &mut variables)?;
    (settings.after_pass)("lower-memory", module);
    spiracl_opt::inline_all(module, settings)?;

    // 16-bit types cost a feature that only some devices have, which is worth it only for halves.
    spiracl_opt::widen_integers(
        module,
        if variables.has_halves { &[Type::I8] } else { &[Type::I8, Type::I16] },
    );
    let entry = module.kernels[0].function;
    module[entry] = select::select(module, entry, operations);
    spiracl_opt::tidy(&mut module[entry], settings.optimise);
    // DXIL allows any reducible graph, but its consumers rebuild the structure, and fail on jumps of several levels.
    spiracl_opt::single_level_exits(&mut module[entry]);
    (settings.after_pass)("legalise", module);

    let shader = interface.finish(module, options, &memory)?;
    let (llvm, features) = emit::emit(module, options, &shader, operations);
    let bytes = match dialect {
        Dialect::Llvm37 => container::build(&spiracl_llvm::bitcode::write(&llvm), &shader, features),
        Dialect::Current => spiracl_llvm::text::write(&llvm).into(),
    };
    Ok((bytes, shader.description))
}

fn refuse_raw_instructions(module: &Module) -> Result<(), Diagnostic> {
    let mut insts = module.functions.iter().flat_map(|function| function.insts());
    match insts.find(|inst| matches!(inst.op, Op::Raw { .. })) {
        Some(inst) => Err(unsupported(inst.loc, "a SPIR-V instruction")),
        None => Ok(()),
    }
}
