//! Output for any target, as the bytes of a file.

mod code_object;

use std::path::PathBuf;

use spiracl_front::Library;
use spiracl_ir::Module;
use spiracl_llvm::{amdgpu, bitcode, model, opencl, text};
use spiracl_options::{Format, Options, Target};
use spiracl_source::{Diagnostic, Diagnostics};

use crate::pipeline::with_settings;
use crate::{Error, Launch, Program, Report};

/// What [`Compiler::emit`](crate::Compiler::emit) makes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Artifact {
    /// The contents of the output file.
    pub bytes: Vec<u8>,
    /// What the compiler warned of.
    pub warnings: Vec<Report>,
    /// The headers that the compiler read from the file system.
    pub dependencies: Vec<PathBuf>,
}

/// What a target adds to the preparing of a module.
pub(crate) fn adapt(module: &mut Module, options: &Options, diagnostics: &mut Diagnostics) {
    if options.optimization.enabled && matches!(options.target, Target::Spir | Target::AmdGpu) {
        module.functions.iter_mut().for_each(spiracl_opt::avoid_costly_calls);
    }
    if let Some(gpu) = options.processor {
        amdgpu::warnings(module, gpu).for_each(|warning| diagnostics.report(warning));
    }
}

impl Program {
    /// The program for the target of its options, in one of that target's [formats](Target::formats).
    pub fn emit(&self, format: Format) -> Result<Vec<u8>, Error> {
        let target = self.options.target;
        target.check_format(format).map_err(Error::new)?;
        let module = match target {
            Target::Vulkan => {
                return Ok(self
                    .lower(&Launch::default())?
                    .iter()
                    .flat_map(|word| word.to_le_bytes())
                    .collect());
            }
            Target::Spir => opencl::module(&self.module, &self.name, &self.options),
            Target::AmdGpu => self.amdgpu_module(),
            Target::OpenCl | Target::DirectX => {
                return Err(Error::new(format_args!("this version has no back end for the {target} target")));
            }
        };
        let module = module.map_err(|error| self.error(error))?;
        match format {
            Format::LlvmText => Ok(text::write(&module).into()),
            Format::CodeObject => code_object::link(&bitcode::write(&module), &self.options),
            _ => Ok(bitcode::write(&module)),
        }
    }

    fn amdgpu_module(&self) -> Result<model::Module, Diagnostic> {
        let (mut module, options) = (self.module.clone(), &self.options);
        amdgpu::lower(&mut module, &mut Library::new(options), options)?;
        if module.functions.len() > self.module.functions.len() {
            // What the library gave is as the front end left it.
            with_settings(options, |settings| spiracl_opt::prepare(&mut module, settings))?;
        }
        opencl::module(&module, &self.name, options)
    }
}
