//! The kinds of input, and the reading of those that another compiler wrote.

use std::path::Path;
use std::sync::Arc;

use spiracl_front::Roots;
use spiracl_llvm::{model, read};
use spiracl_options::{Arch, InputLanguage};
use spiracl_source::{Diagnostic, Loc, SourceFile, SourceMap};

use crate::{Options, Source};

const SPIRV_MAGIC: u32 = 0x0723_0203;

/// What a [`Source`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InputKind {
    /// OpenCL C.
    OpenClC,
    /// LLVM IR as text.
    LlvmText,
    /// LLVM IR as bitcode.
    LlvmBitcode,
    /// OpenCL SPIR-V.
    SpirV,
}

impl Source {
    /// What its magic number says, or else `-x`, or else the extension of its name.
    ///
    /// ```
    /// use spiracl::{Compiler, InputKind, Options, Source};
    ///
    /// let text = r#"
    ///     target triple = "spir64"
    ///     define spir_kernel void @clear(ptr addrspace(1) %out) {
    ///       store i32 0, ptr addrspace(1) %out
    ///       ret void
    ///     }"#;
    /// let source = Source::new("clear.ll", text);
    /// assert_eq!(source.kind(&Options::default()), InputKind::LlvmText);
    /// assert_eq!(Compiler::default().compile(vec![source])?.reflection().kernels[0].name, "clear");
    /// # Ok::<(), spiracl::Error>(())
    /// ```
    pub fn kind(&self, options: &Options) -> InputKind {
        let extension = Path::new(&self.name).extension().map(|extension| extension.to_ascii_lowercase());
        let is_spirv =
            [SPIRV_MAGIC.to_le_bytes(), SPIRV_MAGIC.to_be_bytes()].map(|magic| self.text.starts_with(&magic));
        match (options.language.input, extension.as_ref().and_then(|extension| extension.to_str())) {
            _ if read::is_bitcode(&self.text) => InputKind::LlvmBitcode,
            _ if is_spirv.contains(&true) => InputKind::SpirV,
            (Some(InputLanguage::OpenClC), _) => InputKind::OpenClC,
            (_, Some("bc")) => InputKind::LlvmBitcode,
            (_, Some("spv")) => InputKind::SpirV,
            (Some(InputLanguage::LlvmIr), _) | (_, Some("ll")) => InputKind::LlvmText,
            _ => InputKind::OpenClC,
        }
    }
}

/// The `SpecId` of each specialization constant of an OpenCL SPIR-V module, and its size in bytes.
pub fn specialization_constants(module: &[u8]) -> Result<Vec<(u32, usize)>, crate::Error> {
    spiracl_spirv_reader::specialization_constants(module).map_err(|error| crate::Error::new(error.message))
}

/// An input, once its format has been read.
pub(crate) enum Input {
    Source(Source),
    Module(Box<Compiled>),
}

/// What another compiler wrote.
pub(crate) struct Compiled {
    module: model::Module,
    /// The location of its file.
    start: Loc,
}

impl Input {
    pub fn read(source: Source, options: &Options, sources: &mut SourceMap) -> Result<Input, Diagnostic> {
        let (module, file) = match source.kind(options) {
            InputKind::OpenClC if options.language.input.is_none() && source.name.ends_with(".clcpp") => {
                return Err(Diagnostic::error(Loc::NONE, spiracl_options::CPP_REFUSAL));
            }
            InputKind::OpenClC => return Ok(Input::Source(source)),
            InputKind::LlvmText => (read::text(&source.text), SourceFile::verbatim(source.name, source.text)),
            InputKind::LlvmBitcode => (read::bitcode(&source.text), SourceFile::binary(source.name)),
            InputKind::SpirV => {
                let module =
                    spiracl_spirv_reader::read(&source.text, &options.language.specialization_constants);
                (module, SourceFile::binary(source.name))
            }
        };
        let start = sources.add_file(Arc::new(file), Loc::NONE);
        let start = start.ok_or_else(|| Diagnostic::error(Loc::NONE, "the inputs are longer than 2 GiB"))?;
        match module {
            Ok(module) => Ok(Input::Module(Box::new(Compiled { module, start }))),
            Err(error) => Err(Diagnostic::error(Loc(start.0 + error.position.unwrap_or(0)), error.message)),
        }
    }

    /// A module's pointers have a width already, which holds for the whole program unless `-arch` names another.
    pub fn settle_pointers(&self, options: &mut Options) -> Result<(), Diagnostic> {
        let Input::Module(compiled) = self else { return Ok(()) };
        let error = |message: String| Diagnostic::error(compiled.start, message);
        let bits = spiracl_import::pointer_bits(&compiled.module.triple).map_err(error)?;
        let (wanted, help) = match options.interface.arch {
            Some(_) => {
                (options.pointer_bits(), "every input must have the width of the others, and of '-arch'")
            }
            None => {
                options.interface.arch = Some(if bits == 32 { Arch::Spir } else { Arch::Spir64 });
                (if options.validate().is_ok() { bits } else { 64 }, "compile it for spir64")
            }
        };
        if bits == wanted {
            return Ok(());
        }
        Err(error(format!("the module has {bits}-bit pointers, but the program has {wanted}-bit ones"))
            .with_help(help))
    }
}

impl Compiled {
    pub fn import(self, options: &Options, roots: Roots) -> Result<spiracl_ir::Module, Diagnostic> {
        let settings = spiracl_import::Settings {
            start: self.start,
            exports: roots == Roots::Exports,
            math: spiracl_front::math_flags(options),
            no_signed_wrap: !options.language.signed_wraps,
        };
        spiracl_import::import(self.module, &settings)
    }
}
