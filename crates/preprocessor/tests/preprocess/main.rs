//! The preprocessor, driven as the front end drives it.

mod against_clang;
mod errors;
mod files;
mod limits;
mod literals;
mod predefined;
mod random_macros;

use spiracl_options::Options;
use spiracl_preprocessor::{Includes, Interner, MemoryIncludes, Preprocessor, Query, TokenKind};
use spiracl_source::{Diagnostics, Report, SourceMap, WarningPolicy};

/// Runs `consume` on a preprocessor for `text`, and returns its result with the diagnostics.
fn run<T>(
    name: &str,
    text: &[u8],
    options: &Options,
    includes: &dyn Includes,
    consume: impl FnOnce(&mut Preprocessor) -> T,
) -> (T, Vec<Report>) {
    let (mut sources, mut interner) = (SourceMap::new(), Interner::new());
    let mut diagnostics =
        Diagnostics::new(WarningPolicy::new(options.warnings.ignore, options.warnings.as_errors));
    let has = |query, name: &str| {
        matches!((query, name), (Query::Builtin, "__builtin_clz") | (Query::Attribute, "packed"))
    };
    let mut preprocessor =
        Preprocessor::new(options, &mut sources, &mut interner, &mut diagnostics, includes, &has);
    preprocessor.start(name, text.to_vec());
    (consume(&mut preprocessor), diagnostics.resolve(&sources))
}

/// The spellings of the tokens that the parser would get, with a space between each two.
fn spellings(preprocessor: &mut Preprocessor) -> String {
    let mut words = Vec::new();
    loop {
        match preprocessor.next_token() {
            token if token.kind == TokenKind::Eof => return words.join(" "),
            token => words.push(token.spelling(preprocessor.interner).to_owned()),
        }
    }
}

/// The tokens of a source that must raise no diagnostic.
#[track_caller]
fn tokens_with(text: impl AsRef<[u8]>, options: &Options, includes: &dyn Includes) -> String {
    let (tokens, reports) = run("main.cl", text.as_ref(), options, includes, spellings);
    assert_eq!(reports, []);
    tokens
}

#[track_caller]
fn tokens(text: impl AsRef<[u8]>) -> String {
    tokens_with(text, &Options::default(), &MemoryIncludes::new())
}

/// The first line of each diagnostic.
fn headings_with(text: impl AsRef<[u8]>, options: &Options, includes: &dyn Includes) -> Vec<String> {
    let (_, reports) = run("main.cl", text.as_ref(), options, includes, spellings);
    reports.iter().flat_map(|report| report.to_string().lines().next().map(str::to_owned)).collect()
}

fn headings(text: impl AsRef<[u8]>) -> Vec<String> {
    headings_with(text, &Options::default(), &MemoryIncludes::new())
}

fn headers(files: &[(&str, &str)]) -> MemoryIncludes {
    let mut includes = MemoryIncludes::new();
    for (name, text) in files {
        includes.add(name, *text);
    }
    includes
}
