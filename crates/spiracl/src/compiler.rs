//! From source to a module in one call.

use std::path::{Path, PathBuf};

use crate::options::{Format, Target};
use crate::{Artifact, Error, Files, Includes, MemoryIncludes, Module, Options, Program, Report, Source};

/// Options and headers, with which any number of programs can be compiled.
///
/// Options are plain fields, and also parse from the command's flags:
///
/// ```
/// use spiracl::options::Standard;
/// use spiracl::{Compiler, Options};
///
/// let mut options = Options::default();
/// options.language.standard = Standard::Cl2_0;
/// options.preprocessor.define("SCALE", "3");
/// assert_eq!(options, "-cl-std=CL2.0 -DSCALE=3".parse()?);
///
/// let compiler = Compiler::new(options).header("scale.h", "int scale(int x) { return x * SCALE; }");
/// let module = compiler.compile_str(
///     r#"
///     #include "scale.h"
///     kernel void run(global int *data) { *data = scale(*data); }
///     "#,
/// )?;
/// assert_eq!(module.reflection().kernels[0].name, "run");
/// # Ok::<(), spiracl::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Compiler {
    options: Options,
    headers: MemoryIncludes,
    isolated: bool,
}

impl Compiler {
    /// A compiler that reads headers from the file system.
    pub fn new(options: Options) -> Self {
        Self { options, ..Self::default() }
    }

    /// Adds a header held in memory, under the name by which programs include it.
    pub fn header(mut self, name: impl AsRef<Path>, text: impl Into<Vec<u8>>) -> Self {
        self.headers.add(name, text);
        self
    }

    /// Keeps `#include` away from the file system: the choice for source that is not trusted.
    pub fn isolated(self) -> Self {
        Self { isolated: true, ..self }
    }

    /// Compiles a string, which diagnostics call `source.cl`.
    pub fn compile_str(&self, source: &str) -> Result<Module, Error> {
        self.compile(vec![Source::new("source.cl", source)])
    }

    /// Compiles a file.
    pub fn compile_file(&self, path: impl AsRef<Path>) -> Result<Module, Error> {
        let mut module = self.compile(vec![Source::read(&path)?])?;
        module.dependencies.insert(0, path.as_ref().into());
        Ok(module)
    }

    /// Compiles each source and links them into one module.
    pub fn compile(&self, sources: Vec<Source>) -> Result<Module, Error> {
        check_native_builtins(&self.options)?;
        let (words, warnings, dependencies) = self.build(sources, Program::spirv)?;
        Ok(Module { words, warnings, dependencies })
    }

    /// Compiles and links `sources` for the target of the options, in one of that target's formats.
    ///
    /// ```
    /// use spiracl::options::Format;
    /// use spiracl::{Compiler, Source};
    ///
    /// let source = Source::new("k.cl", "kernel void k(global float *x) { *x = cbrt(*x); }");
    /// let compiler = Compiler::new("--target amdgpu -mcpu=gfx1100".parse()?);
    /// let text = String::from_utf8(compiler.emit(vec![source], Format::LlvmText)?.bytes).unwrap();
    /// assert!(text.contains("amdgpu_kernel void @k(") && text.contains("@_Z4cbrtf"));
    /// # Ok::<(), spiracl::Error>(())
    /// ```
    pub fn emit(&self, sources: Vec<Source>, format: Format) -> Result<Artifact, Error> {
        let ((bytes, description), warnings, dependencies) =
            self.build(sources, |program| match self.options.target {
                Target::DirectX => {
                    program.shader(format).map(|(bytes, description)| (bytes, Some(description)))
                }
                _ => Ok((program.emit(format)?, None)),
            })?;
        Ok(Artifact { bytes, description, warnings, dependencies })
    }

    /// What `finish` makes of the program, with the warnings and the headers that were read.
    fn build<T>(
        &self,
        sources: Vec<Source>,
        finish: impl FnOnce(&Program) -> Result<T, Error>,
    ) -> Result<(T, Vec<Report>, Vec<PathBuf>), Error> {
        let files = Files::behind(&self.headers);
        let includes: &dyn Includes = if self.isolated { &self.headers } else { &files };
        let program = Program::compile(sources, &self.options, includes)?;
        let warnings = program.warnings().to_vec();
        match finish(&program) {
            Ok(product) => Ok((product, warnings, files.into_dependencies())),
            Err(error) => Err(Error { diagnostics: [warnings, error.diagnostics].concat() }),
        }
    }
}

/// The table of options cannot do this, since it knows nothing of the catalogue.
fn check_native_builtins(options: &Options) -> Result<(), Error> {
    match options.math.native_builtins.iter().find(|name| spiracl_builtins::lookup(name).is_none()) {
        Some(name) => {
            Err(Error::new(format!("invalid value for '-use-native-builtins': '{name}' is not a builtin")))
        }
        None => Ok(()),
    }
}
