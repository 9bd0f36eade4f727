//! The front end, from source text to messages and verified IR. What programs compute is tested by running
//! them: see `tests/cases/language` at the root of the workspace.

mod library;
mod limits;
mod messages;
mod modules;

use spiracl_front::Roots;
use spiracl_ir::Module;
use spiracl_options::Options;
use spiracl_preprocessor::{Interner, MemoryIncludes, Preprocessor};
use spiracl_source::{Diagnostics, Report, SourceMap};

fn options(flags: &str) -> Options {
    let mut options = Options::default();
    options.apply_str(flags).expect("the flags are valid");
    options
}

/// Any module has been verified.
fn compile(text: &str, flags: &str, roots: Roots) -> (Option<Module>, Vec<Report>) {
    let (options, includes) = (options(flags), MemoryIncludes::new());
    let (mut sources, mut names, mut diagnostics) =
        (SourceMap::default(), Interner::new(), Diagnostics::default());
    let mut preprocessor = Preprocessor::new(
        &options,
        &mut sources,
        &mut names,
        &mut diagnostics,
        &includes,
        &spiracl_front::has,
    );
    preprocessor.start("test.cl", text.into());
    let module = spiracl_front::compile(&mut preprocessor, &options, roots);
    if let Some(Err(fault)) = module.as_ref().map(spiracl_ir::verify) {
        panic!("{fault:.2000}");
    }
    (module, diagnostics.resolve(&sources))
}

fn module(text: &str, flags: &str, roots: Roots) -> Module {
    let (module, reports) = compile(text, flags, roots);
    module.unwrap_or_else(|| panic!("{:.2000}", reports[0].render(false)))
}
