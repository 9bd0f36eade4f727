//! The stages of the compiler, in order.

use crate::input::Input;
use crate::stack::with_room;
use crate::{Error, Includes, InputKind, Options, Report, Source};
use spiracl_front::{Library, Roots};
use spiracl_ir::{Function, Module};
use spiracl_opt::Settings;
use spiracl_options::Target;
use spiracl_preprocessor::{Interner, Preprocessor};
use spiracl_source::{Diagnostic, Diagnostics, SourceMap, WarningPolicy};

pub use spiracl_vulkan::{ArgumentNotes, Assumptions, BufferFact, KernelNotes, Launch};

/// A checked and optimised program, ready to be lowered.
#[derive(Debug)]
pub struct Program {
    /// The name of the first source.
    pub(crate) name: String,
    pub(crate) module: Module,
    pub(crate) options: Options,
    pub(crate) sources: SourceMap,
    warnings: Vec<Report>,
}

impl Program {
    /// Compiles and links `sources`, which may be of any [kind](Source::kind).
    pub fn compile(sources: Vec<Source>, options: &Options, includes: &dyn Includes) -> Result<Self, Error> {
        let roots =
            if sources.len() == 1 && !options.is_linkable() { Roots::Kernels } else { Roots::Exports };
        let mut session = Session::new(options, includes)?;
        with_room(|| {
            let modules = session.translate(sources.into_iter().map(|source| (source, None)), roots)?;
            Self::finish(session, modules)
        })
    }

    /// Compiles each unit under its own options, and links them under `options`.
    pub fn link(
        units: &[(Source, Options)],
        options: &Options,
        includes: &dyn Includes,
    ) -> Result<Self, Error> {
        let mut session = Session::new(options, includes)?;
        units.iter().try_for_each(|(_, own)| own.validate())?;
        let units = units.iter().map(|(source, own)| (source.clone(), Some(own.clone())));
        with_room(|| {
            let modules = session.translate(units, Roots::Exports)?;
            Self::finish(session, modules)
        })
    }

    fn finish(mut session: Session, modules: Vec<Module>) -> Result<Self, Error> {
        let options = &session.options;
        let link = if options.is_linkable() { spiracl_opt::merge } else { spiracl_opt::link };
        let prepared = link(modules).and_then(|mut module| {
            module.is_linkable = options.is_linkable();
            with_settings(options, |settings| {
                (settings.after_pass)("front", &module);
                spiracl_opt::prepare(&mut module, settings)
            })?;
            crate::targets::adapt(&mut module, options, &mut session.diagnostics);
            Ok(module)
        });
        let module = prepared.map_err(|error| session.fail(error))?;
        let warnings = session.reports();
        if session.diagnostics.has_errors() {
            return Err(Error { diagnostics: warnings });
        }
        Ok(Self { name: session.name, module, options: session.options, sources: session.sources, warnings })
    }

    /// What the compiler warned of.
    pub fn warnings(&self) -> &[Report] {
        &self.warnings
    }

    /// The kernels as the source declares them.
    #[cfg(feature = "runtime")]
    pub(crate) fn kernels(&self) -> &[spiracl_ir::Kernel] {
        &self.module.kernels
    }

    /// The program as Vulkan SPIR-V.
    pub fn lower(&self, launch: &Launch) -> Result<Vec<u32>, Error> {
        Ok(self.lower_with_notes(launch)?.0)
    }

    /// The same, with what lowering found out about each kernel.
    pub fn lower_with_notes(&self, launch: &Launch) -> Result<(Vec<u32>, Vec<KernelNotes>), Error> {
        if self.options.target != Target::Vulkan {
            let target = self.options.target;
            return Err(Error::new(format_args!(
                "a Vulkan module is wanted here, but the target is {target}"
            )));
        }
        let module = match &launch.kernel {
            Some(name) => self.one_kernel(name)?,
            None => self.module.clone(),
        };
        let (options, sources, library) = (&self.options, &self.sources, &mut Library::new(&self.options));
        let output = with_settings(options, |settings| {
            spiracl_vulkan::lower(
                module,
                spiracl_vulkan::Context { options, launch, library, settings, sources },
            )
        });
        output.map(|output| (output.words, output.kernels)).map_err(|error| self.error(error))
    }

    /// Keeps every number, and every global, so that all kernels lay out program-scope variables alike.
    pub(crate) fn one_kernel(&self, name: &str) -> Result<Module, Error> {
        let whole = &self.module;
        let kernel = whole.kernels.iter().find(|kernel| kernel.name == name);
        let kernel =
            kernel.ok_or_else(|| Error::new(format_args!("the program has no kernel called '{name}'")))?;
        let mut module = Module {
            functions: whole.functions.iter().map(Function::declaration).collect(),
            globals: whole.globals.clone(),
            kernels: vec![kernel.clone()],
            raw_instructions: whole.raw_instructions.clone(),
            ..Module::new(whole.pointer_bits)
        };
        for id in spiracl_opt::reached_functions(whole, [kernel.function]) {
            module[id] = whole[id].clone();
        }
        Ok(module)
    }

    pub(crate) fn error(&self, error: Diagnostic) -> Error {
        let mut diagnostics = Diagnostics::new(WarningPolicy::new(false, false));
        diagnostics.report(error);
        Error { diagnostics: diagnostics.resolve(&self.sources) }
    }
}

/// Checks `sources` and returns the warnings.
pub fn check(sources: Vec<Source>, options: &Options, includes: &dyn Includes) -> Result<Vec<Report>, Error> {
    let mut session = Session::new(options, includes)?;
    with_room(|| session.translate(sources.into_iter().map(|source| (source, None)), Roots::Exports))?;
    Ok(session.reports())
}

/// The text of `sources` after preprocessing, and the warnings.
pub fn preprocess(
    sources: Vec<Source>,
    options: &Options,
    includes: &dyn Includes,
) -> Result<(Vec<u8>, Vec<Report>), Error> {
    let mut session = Session::new(options, includes)?;
    if let Some(compiled) = sources.iter().find(|source| source.kind(options) != InputKind::OpenClC) {
        return Err(Error::new(format_args!(
            "'{}' is not source, so it cannot be preprocessed",
            compiled.name
        )));
    }
    let print = |source| session.tokens(source, None, |tokens, _| tokens.print());
    let texts: Vec<_> = with_room(|| sources.into_iter().map(print).collect());
    session.check()?;
    Ok((texts.concat().into(), session.reports()))
}

/// The files and messages of one compilation.
struct Session<'a> {
    /// The name of the first source.
    name: String,
    options: Options,
    includes: &'a dyn Includes,
    sources: SourceMap,
    diagnostics: Diagnostics,
}

impl<'a> Session<'a> {
    fn new(options: &Options, includes: &'a dyn Includes) -> Result<Self, Error> {
        options.validate()?;
        let policy = WarningPolicy::new(options.warnings.ignore, options.warnings.as_errors);
        Ok(Self {
            name: String::new(),
            options: options.clone(),
            includes,
            sources: SourceMap::new(),
            diagnostics: Diagnostics::new(policy),
        })
    }

    /// Makes IR of each source, under its own options if it has any. Fails at the end if any had an error.
    fn translate(
        &mut self,
        units: impl Iterator<Item = (Source, Option<Options>)>,
        roots: Roots,
    ) -> Result<Vec<Module>, Error> {
        let mut inputs = Vec::new();
        for (source, own) in units {
            if self.name.is_empty() {
                self.name.clone_from(&source.name);
            }
            let input = Input::read(source, own.as_ref().unwrap_or(&self.options), &mut self.sources);
            match input.and_then(|input| input.settle_pointers(&mut self.options).map(|()| input)) {
                Ok(input) => inputs.push((input, own)),
                Err(error) => self.diagnostics.report(error),
            }
        }
        self.check()?;
        let mut modules = Vec::new();
        for (input, mut own) in inputs {
            if let Some(Options { interface, .. }) = &mut own {
                interface.arch = interface.arch.or(self.options.interface.arch);
            }
            modules.extend(match input {
                Input::Source(source) => self.tokens(source, own.as_ref(), |tokens, options| {
                    spiracl_front::compile(tokens, options, roots)
                }),
                Input::Module(compiled) => {
                    let imported = compiled.import(own.as_ref().unwrap_or(&self.options), roots);
                    imported.map_err(|error| self.diagnostics.report(error)).ok()
                }
            });
        }
        self.check().map(|()| modules)
    }

    /// Runs `stage` on the tokens of `source`.
    fn tokens<T>(
        &mut self,
        source: Source,
        own: Option<&Options>,
        stage: impl FnOnce(&mut Preprocessor, &Options) -> T,
    ) -> T {
        let Self { options, includes, sources, diagnostics, .. } = self;
        let (options, mut names) = (own.unwrap_or(options), Interner::new());
        let mut tokens =
            Preprocessor::new(options, sources, &mut names, diagnostics, *includes, &spiracl_front::has);
        tokens.start(&source.name, source.text);
        stage(&mut tokens, options)
    }

    fn check(&self) -> Result<(), Error> {
        if self.diagnostics.has_errors() { Err(Error { diagnostics: self.reports() }) } else { Ok(()) }
    }

    fn fail(&mut self, error: Diagnostic) -> Error {
        self.diagnostics.report(error);
        Error { diagnostics: self.reports() }
    }

    fn reports(&self) -> Vec<Report> {
        self.diagnostics.resolve(&self.sources)
    }
}

/// After each pass, prints the IR if asked to, and in a debug build verifies it.
pub(crate) fn with_settings<T>(options: &Options, run: impl FnOnce(&Settings) -> T) -> T {
    let after_pass = |pass: &str, module: &Module| {
        if options.optimization.prints_after(pass) {
            eprintln!("; after {pass}\n{module}");
        }
        if cfg!(debug_assertions)
            && let Err(fault) = spiracl_ir::verify(module)
        {
            panic!("the IR is invalid after {pass}: {fault}");
        }
    };
    with_room(|| run(&Settings { optimise: options.optimization.enabled, after_pass: &after_pass }))
}
