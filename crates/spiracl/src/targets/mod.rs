//! Output for any target, as the bytes of a file.

mod code_object;

use std::path::PathBuf;

use spiracl_front::Library;
use spiracl_ir::Module;
use spiracl_llvm::{amdgpu, bitcode, model, opencl, text};
use spiracl_options::{Format, Options, Target};
use spiracl_source::{Diagnostic, Diagnostics};

use crate::directx::Description;
use crate::pipeline::with_settings;
use crate::{Error, Launch, Program, Report};

/// What [`Compiler::emit`](crate::Compiler::emit) makes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Artifact {
    /// The contents of the output file.
    pub bytes: Vec<u8>,
    /// For [`Target::DirectX`]: where a host puts each argument.
    pub description: Option<Description>,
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
    if matches!(options.target, Target::OpenCl | Target::Spir) {
        for kernel in &module.kernels {
            spiracl_opt::single_return(&mut module.functions[kernel.function.index()]);
        }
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
            Target::Vulkan | Target::OpenCl => {
                return Ok(self.spirv()?.iter().flat_map(|word| word.to_le_bytes()).collect());
            }
            Target::DirectX => return Ok(self.shader(format)?.0),
            Target::Spir => opencl::module(&self.module, &self.name, &self.options),
            Target::AmdGpu => self.amdgpu_module(),
        };
        let module = module.map_err(|error| self.error(error))?;
        match format {
            Format::LlvmText => Ok(text::write(&module).into()),
            Format::CodeObject => code_object::link(&bitcode::write(&module), &self.options),
            _ => Ok(bitcode::write(&module)),
        }
    }

    /// Every kernel, as Vulkan or OpenCL SPIR-V.
    pub(crate) fn spirv(&self) -> Result<Vec<u32>, Error> {
        let options = &self.options;
        if options.target != Target::OpenCl {
            return self.lower(&Launch::default());
        }
        let (module, library) = (self.module.clone(), &mut Library::new(options));
        with_settings(options, |settings| {
            spiracl_opencl_spirv::lower(module, options, library, settings, &self.sources)
        })
        .map_err(|error| self.error(error))
    }

    /// The kernel that the options pick, as a DirectX shader.
    pub(crate) fn shader(&self, format: Format) -> Result<(Vec<u8>, Description), Error> {
        Target::DirectX.check_format(format).map_err(Error::new)?;
        let names: Vec<&str> = self.module.kernels.iter().map(|kernel| &*kernel.name).collect();
        let name = match (self.options.directx.kernel.as_deref(), &names[..]) {
            (_, []) => return Err(Error::new("the directx target needs a kernel, and the program has none")),
            (None, &[only]) => only,
            (Some(name), _) if names.contains(&name) => name,
            (asked, _) => {
                let mut error = match asked {
                    Some(name) => Error::new(format_args!("the program has no kernel called '{name}'")),
                    None => {
                        Error::new("the directx target makes a shader of one kernel: pick it with '--kernel'")
                    }
                };
                error.diagnostics[0].help = Some(format!("the kernels are {}", names.join(", ")));
                return Err(error);
            }
        };
        let (module, options) = (self.one_kernel(name)?, &spiracl_directx::options_for(&self.options));
        let library = &mut Library::new(options);
        with_settings(options, |settings| spiracl_directx::lower(module, format, options, library, settings))
            .map_err(|error| self.error(error))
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
