//! A whole command line: the options, and what to do with which files.

use std::path::PathBuf;

use crate::{Format, Options};

/// What the command produces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Product {
    /// A module, in the [`Invocation::format`].
    #[default]
    Binary,
    /// `-output-format=c`: the module's words as a C initialiser list.
    CList,
    /// `-S`: the module as assembly text.
    Assembly,
    /// `-E`: the preprocessed source.
    Preprocessed,
    /// `-fsyntax-only`: diagnostics alone.
    Nothing,
}

/// A request for information in place of a compilation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    /// `-help`: the common options.
    Help,
    /// `-help-all`: every option.
    HelpAll,
    /// `-version`.
    Version,
}

/// A parsed command line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Invocation {
    /// What steers the compiler.
    pub options: Options,
    /// The source files, where `-` is standard input.
    pub inputs: Vec<PathBuf>,
    /// `-o`, where `-` is standard output.
    pub output: Option<PathBuf>,
    /// What to produce.
    pub product: Product,
    /// `-output-format`. Read [`Invocation::format`].
    pub output_format: Option<Format>,
    /// `-description`: where the JSON that describes a DirectX shader goes.
    pub description: Option<PathBuf>,
    /// `-MD` or `-MF`: also write the files that were read, as a Make rule.
    pub write_dependencies: bool,
    /// `-MF`.
    pub dependency_file: Option<PathBuf>,
    /// `-MT`.
    pub dependency_target: Option<String>,
    /// `-MP`: add an empty rule for each header.
    pub phony_headers: bool,
    /// `-diagnostics-format=json`.
    pub json_diagnostics: bool,
    /// `-color`. Without it, diagnostics are coloured on a terminal.
    pub color: Option<bool>,
    /// What was asked in place of a compilation.
    pub query: Option<Query>,
}

impl Invocation {
    /// The format that was asked for, or else the target's format that the output is named after, or else
    /// the target's first.
    pub fn format(&self) -> Format {
        let formats = self.options.target.formats();
        let extension = self.output.as_deref().and_then(|path| path.extension()?.to_str());
        let named = formats.iter().copied().find(|format| Some(format.name()) == extension);
        let text =
            (self.product == Product::Assembly && formats[0] != Format::Spirv).then_some(Format::LlvmText);
        self.output_format.or(text).or(named).unwrap_or(formats[0])
    }
}
