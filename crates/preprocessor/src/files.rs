//! The stack of open files, and the search for headers.
//!
//! The host is asked for each path at most once, and a header's text is shared by all its inclusions. A header
//! that turned out to be wholly inside `#ifndef NAME` is not entered again while `NAME` is defined.

use crate::lexer::Lexer;
use crate::{Preprocessor, Symbol, limits};
use rustc_hash::{FxHashMap, FxHashSet};
use spiracl_source::{Diagnostic, Loc, SourceFile};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Default)]
pub(crate) struct Files {
    open: Vec<OpenFile>,
    /// The main file, then each header that has been read.
    known: Vec<KnownFile>,
    /// Indices into `known`, or `None` for what does not exist.
    by_origin: FxHashMap<Origin, Option<usize>>,
    /// The identities of the files that said `#pragma once`.
    once: FxHashSet<PathBuf>,
    inclusions: usize,
    forced_includes_done: usize,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Origin {
    Path(PathBuf),
    Named(String),
}

struct KnownFile {
    origin: Origin,
    source: Arc<SourceFile>,
    guard: Option<Symbol>,
}

struct OpenFile {
    known: usize,
    source: Arc<SourceFile>,
    start: Loc,
    at: usize,
    flags: u16,
    first_token: Loc,
    /// How many conditionals were open when the file was entered.
    outer_conditionals: usize,
    /// The `-I` directory at which an `#include_next` in this file starts.
    next_directory: usize,
}

/// What an `#include` or `__has_include` asks for.
pub(crate) struct HeaderName {
    pub name: String,
    pub angled: bool,
    pub loc: Loc,
}

/// An index into `known`, and the `-I` directory after the one in which it was found.
type Found = (usize, usize);

impl Files {
    /// Runs `read` at the current place in the innermost file.
    #[inline(always)]
    pub fn with_lexer<T>(&mut self, read: impl FnOnce(&mut Lexer) -> T) -> T {
        let mut open = self.open.last_mut();
        let mut lexer = match &open {
            Some(file) => {
                Lexer { text: file.source.text(), at: file.at, start: file.start, flags: file.flags }
            }
            None => Lexer::new(&[], Loc::NONE),
        };
        let result = read(&mut lexer);
        let Lexer { at, flags, .. } = lexer;
        if let Some(file) = &mut open {
            (file.at, file.flags) = (at, flags);
        }
        result
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    pub fn main_name(&self) -> &str {
        self.known.first().map_or("", |file| file.source.name())
    }

    pub fn outer_conditionals(&self) -> usize {
        self.open.last().map_or(0, |file| file.outer_conditionals)
    }

    pub fn is_first_token(&self, loc: Loc) -> bool {
        self.open.last().is_some_and(|file| file.first_token == loc)
    }

    /// Records that the current file is empty whenever `guard` is defined.
    pub fn set_guard(&mut self, guard: Symbol) {
        if let Some(file) = self.open.last() {
            self.known[file.known].guard = Some(guard);
        }
    }
}

impl Preprocessor<'_> {
    /// The headers that have been read by path, in order, for a dependency file.
    pub fn files_read(&self) -> Vec<PathBuf> {
        let path = |file: &KnownFile| match &file.origin {
            Origin::Path(path) => Some(path.clone()),
            Origin::Named(_) => None,
        };
        self.files.known.iter().skip(1).filter_map(path).collect()
    }

    pub(crate) fn open_main_file(&mut self, name: &str, text: Vec<u8>) {
        let main = self.learn(Origin::Path(name.into()), text);
        self.enter((main, 0), Loc::NONE);
        self.enter_forced_include();
    }

    /// Enters the next `-include` file, if the main file is the only one open.
    fn enter_forced_include(&mut self) {
        while self.files.depth() == 1
            && let Some(path) = self.options.preprocessor.forced_includes.get(self.files.forced_includes_done)
        {
            self.files.forced_includes_done += 1;
            let header = HeaderName { name: path.to_string_lossy().into(), angled: false, loc: Loc::NONE };
            let found = self.search(&header, Some(PathBuf::new()), 0);
            self.enter_header(&header, found);
        }
    }

    pub(crate) fn include(&mut self, header: &HeaderName, next: bool) {
        let found = self.find_header(header, next);
        self.enter_header(header, found);
    }

    /// `next` is for `#include_next`, which outside a header is a plain `#include`.
    pub(crate) fn find_header(&mut self, header: &HeaderName, next: bool) -> Option<Found> {
        let includer = self.files.open.last()?;
        if next && self.files.depth() > 1 {
            return self.search(header, None, includer.next_directory);
        }
        let beside = match &self.files.known[includer.known].origin {
            _ if header.angled => None,
            Origin::Path(path) => path.parent(),
            Origin::Named(name) => Path::new(name).parent(),
        };
        self.search(header, beside.map(Path::to_path_buf), 0)
    }

    fn search(
        &mut self,
        header: &HeaderName,
        beside: Option<PathBuf>,
        first_directory: usize,
    ) -> Option<Found> {
        let name = &header.name;
        let in_memory = self.files.open.last().map(|file| &self.files.known[file.known].origin);
        let in_memory = matches!(in_memory, Some(Origin::Named(_)));
        let beside = beside.map(|directory| match directory.join(name) {
            path if in_memory => Origin::Named(path.to_string_lossy().into()),
            path => Origin::Path(path),
        });
        let absolute = Path::new(name).is_absolute().then(|| Origin::Path(name.into()));
        let named = (first_directory == 0).then(|| Origin::Named(name.clone()));
        let directories = self.options.preprocessor.include_directories.iter().zip(1..).skip(first_directory);
        [beside, named, absolute]
            .into_iter()
            .filter_map(|origin| Some((origin?, 0)))
            .chain(directories.map(|(directory, next)| (Origin::Path(directory.join(name)), next)))
            .find_map(|(origin, next)| Some((self.load(origin, header.loc)?, next)))
    }

    fn load(&mut self, origin: Origin, loc: Loc) -> Option<usize> {
        if let Some(&known) = self.files.by_origin.get(&origin) {
            return known;
        }
        let text = match &origin {
            Origin::Named(name) => self.includes.named(name),
            Origin::Path(path) => (self.includes.read(path))
                .inspect_err(|error| {
                    use ErrorKind::{IsADirectory, NotADirectory, NotFound};
                    if !matches!(error.kind(), NotFound | NotADirectory | IsADirectory) {
                        let message = format!("cannot read '{}': {error}", path.display());
                        self.diagnostics.fatal(Diagnostic::error(loc, message));
                    }
                })
                .ok(),
        };
        let known = text.map(|text| self.learn(origin.clone(), text));
        self.files.by_origin.insert(origin, known);
        known
    }

    fn learn(&mut self, origin: Origin, text: Vec<u8>) -> usize {
        self.expander.allow(text.len().saturating_mul(limits::EXPANSION_PER_BYTE));
        let name = match &origin {
            Origin::Path(path) => path.to_string_lossy(),
            Origin::Named(name) => name.into(),
        };
        let source = Arc::new(SourceFile::new(name, text));
        self.files.known.push(KnownFile { origin, source, guard: None });
        self.files.known.len() - 1
    }

    fn enter_header(&mut self, header: &HeaderName, found: Option<Found>) {
        let error = |message: String| Diagnostic::error(header.loc, message);
        let Some(found @ (known, _)) = found else {
            let missing = error(format!("'{}' file not found", header.name));
            let help = match header.name.strip_suffix(".h") {
                Some(
                    "float" | "limits" | "math" | "stdbool" | "stddef" | "stdint" | "stdio" | "stdlib"
                    | "string",
                ) => "OpenCL C has none of C's headers: its own types and functions need no #include",
                _ => "name the directory that holds it with -I",
            };
            return self.diagnostics.fatal(missing.with_help(help));
        };
        if self.files.known[known].guard.is_some_and(|guard| self.is_defined(guard))
            || !self.files.once.is_empty() && self.files.once.contains(&self.identity(known))
        {
            return;
        }
        self.files.inclusions += 1;
        if self.files.depth() >= limits::INCLUDE_DEPTH {
            let error = error(format!("#include is nested more than {} deep", limits::INCLUDE_DEPTH));
            self.diagnostics.fatal(error.with_help("a header that includes itself needs an include guard"));
        } else if self.files.inclusions > limits::INCLUSIONS {
            self.diagnostics.fatal(error(format!("more than {} files are included", limits::INCLUSIONS)));
        } else {
            self.enter(found, header.loc);
        }
    }

    fn enter(&mut self, (known, next_directory): Found, included_at: Loc) {
        let source = self.files.known[known].source.clone();
        let Some(start) = self.add_source(source.clone(), included_at) else { return };
        if let Some(null) = memchr::memchr(0, source.text()) {
            let error =
                Diagnostic::error(Loc(start.0 + null as u32), "null byte in source; is the file UTF-16?");
            return self.diagnostics.fatal(error.with_help("save the file as UTF-8"));
        }
        let mut lexer = Lexer::new(source.text(), start);
        lexer.skip_blanks::<false>();
        let (at, flags, first_token) = (lexer.at, lexer.flags, lexer.loc());
        let outer_conditionals = self.conditionals.len();
        let file =
            OpenFile { known, source, start, at, flags, first_token, outer_conditionals, next_directory };
        self.files.open.push(file);
    }

    pub(crate) fn add_source(&mut self, source: Arc<SourceFile>, included_at: Loc) -> Option<Loc> {
        let start = self.sources.add_file(source, included_at);
        if start.is_none() {
            self.diagnostics.fatal(Diagnostic::error(included_at, "the source and its headers exceed 2 GiB"));
        }
        start
    }

    /// At the end of a file: returns whether there is another to go on with.
    pub(crate) fn leave_file(&mut self) -> bool {
        self.close_conditionals();
        if self.files.depth() <= 1 {
            return false;
        }
        self.files.open.pop();
        self.enter_forced_include();
        true
    }

    pub(crate) fn include_only_once(&mut self) {
        if let Some(file) = self.files.open.last() {
            self.files.once.insert(self.identity(file.known));
        }
    }

    fn identity(&self, known: usize) -> PathBuf {
        match &self.files.known[known].origin {
            Origin::Path(path) => self.includes.identity(path),
            Origin::Named(name) => self.includes.identity(Path::new(name)),
        }
    }
}
