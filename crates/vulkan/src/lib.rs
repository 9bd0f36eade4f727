//! The Vulkan SPIR-V back end of spiracl.
//!
//! [`lower`] is the list of passes. `interface` decides where a host puts each argument, as clspv does.
//! `entry`, `inputs` and `image` make the IR read them from there. After the passes that remove what
//! SPIR-V lacks, `emit` is a plain printer.

mod bound;
mod emit;
mod entry;
mod image;
mod inputs;
mod interface;
mod launch;
mod simd_loops;

pub use interface::declaration;
pub use launch::{ArgumentNotes, Assumptions, BufferFact, KernelNotes, Launch};

use bound::BoundTable;
use interface::{DataLayout, Interface, Variables};
use spiracl_ir::{Library, Module, Type};
use spiracl_opt::Settings;
use spiracl_options::Options;
use spiracl_source::{Diagnostic, SourceMap};
use std::borrow::Cow;

/// A Vulkan module, and what a runtime may want to know beyond its reflection.
#[derive(Clone, Debug)]
pub struct Output {
    pub words: Vec<u32>,
    pub kernels: Vec<KernelNotes>,
}

/// What lowering needs besides the module.
pub struct Context<'a> {
    pub options: &'a Options,
    pub launch: &'a Launch,
    pub library: &'a mut dyn Library,
    pub settings: &'a Settings<'a>,
    /// For the line numbers of `-g`.
    pub sources: &'a SourceMap,
}

/// Lowers every kernel of `module`, which `spiracl_opt::prepare` has been run on.
pub fn lower(mut module: Module, context: Context) -> Result<Output, Diagnostic> {
    let Context { options, launch, library, settings, sources } = context;
    let module = &mut module;
    let source_globals = module.globals.len();
    let options = &*assume(module, options, launch.assumptions);
    // A launch is worth more work, since the driver's own compiler is about to take far longer.
    let thorough =
        launch.assumptions != Assumptions::default() || options.device.simd_lanes && launch.kernel.is_none();

    spiracl_opt::hoist_invariants(module, settings);
    spiracl_lower::lower_builtins(module, library, options)?;
    (settings.after_pass)("lower-builtins", module);

    let ignores_groups = inputs::ignores_groups(module);
    let layout = DataLayout::choose(module, options, launch)?;
    let mut entries = entry::bind_arguments(module, options, launch, &layout)?;
    (settings.after_pass)("bind-arguments", module);
    spiracl_opt::prepare_bound(module, settings, &entries.facts, thorough)?;

    let mut variables = Variables::place(module, options, &layout, &mut entries, source_globals)?;
    let memory = spiracl_memory::lower(
        module,
        &mut entries.objects,
        &mut variables.target(&mut entries.bound, &entries.addresses),
    )?;
    (settings.after_pass)("lower-memory", module);

    if settings.optimise {
        // The driver cannot unroll a loop with a varying counter, so the short ones must be gone.
        shape_loops(module, &mut entries.bound, settings, options.device.simd_lanes && thorough);
    }
    legalise(module, options, settings)?;
    let interface = Interface::assign(module, options, &layout, entries, variables, &memory);
    let words = emit::emit(module, options, &interface, sources)?;
    let kernels = interface
        .notes
        .into_iter()
        .map(|notes| KernelNotes { ignores_groups: ignores_groups && notes.local_bytes == 0, ..notes })
        .collect();
    Ok(Output { words, kernels })
}

/// Puts what a launch promises as the source and the options could have.
fn assume<'a>(module: &mut Module, options: &'a Options, assumptions: Assumptions) -> Cow<'a, Options> {
    let [kernel] = &mut module.kernels[..] else { return Cow::Borrowed(options) };
    for (ordinal, argument) in kernel.arguments.iter_mut().enumerate() {
        argument.is_restrict |= Assumptions::holds(assumptions.apart, ordinal);
    }
    let Some(size) = assumptions.group_size else { return Cow::Borrowed(options) };
    kernel.required_group_size = Some(size);
    let mut options = options.clone();
    let interface = &mut options.interface;
    (interface.uniform_work_group_size, interface.arm_non_uniform_work_group_size) = (true, false);
    (interface.global_offset, interface.global_offset_push_constant) = (false, false);
    Cow::Owned(options)
}

fn shape_loops(module: &mut Module, table: &mut BoundTable, settings: &Settings, for_simd_lanes: bool) {
    if for_simd_lanes {
        spiracl_opt::hoist_invariants(module, settings);
    }
    let min_size = if for_simd_lanes { simd_loops::MIN_ROTATED } else { 0 };
    spiracl_opt::for_each_function(module, |function| {
        if let Some(rotated) = spiracl_opt::rotate_loops(function, min_size) {
            *function = rotated;
        }
    });
    if for_simd_lanes {
        module
            .functions
            .iter_mut()
            .for_each(|function| *function = simd_loops::vary_counters(function, table));
    }
    (settings.after_pass)("shape-loops", module);
}

/// Removes the types and the control flow that SPIR-V for this device lacks.
fn legalise(module: &mut Module, options: &Options, settings: &Settings) -> Result<(), Diagnostic> {
    spiracl_opt::split_wide_vectors(module)?;
    let missing = [(Type::I8, options.device.int8), (Type::I16, options.device.int16)];
    let missing: Vec<Type> = missing.into_iter().filter(|&(_, present)| !present).map(|(ty, _)| ty).collect();
    if !missing.is_empty() {
        spiracl_opt::widen_integers(module, &missing);
    }
    let optimise = settings.optimise;
    spiracl_opt::for_each_function(module, |function| {
        spiracl_opt::tidy(function, optimise);
        spiracl_opt::single_level_exits(function);
    });
    (settings.after_pass)("legalise", module);
    Ok(())
}
