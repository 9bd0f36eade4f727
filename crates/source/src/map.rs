//! Locations, and the table that gives them meaning.
//!
//! The lower half of the 32-bit range is handed out to files: each inclusion takes one location for each byte.
//! The upper half goes to macro expansions: each takes a range as long as the macro's definition, so a token of
//! the body gets its location by one addition, and an expansion costs one twelve-byte record. A macro's
//! arguments keep the locations that they came with.

use crate::SourceFile;
use std::sync::Arc;

const FIRST_EXPANSION: u32 = 1 << 31;

/// A place in a file or in a macro expansion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Loc(pub u32);

impl Loc {
    /// No place: library code, or something that the compiler made up.
    pub const NONE: Loc = Loc(0);

    pub const fn is_none(self) -> bool {
        self.0 == 0
    }

    /// Whether this is in the body of an expanded macro.
    pub const fn is_expansion(self) -> bool {
        self.0 >= FIRST_EXPANSION
    }
}

/// A file, line and column, as `#line` would have them. Lines and columns count from 1, columns in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position<'a> {
    pub file: &'a str,
    pub line: u32,
    pub column: u32,
}

/// One reading of a file.
#[derive(Debug)]
pub(crate) struct Inclusion {
    pub start: u32,
    pub file: Arc<SourceFile>,
    pub included_at: Loc,
    line_marks: Vec<LineMark>,
}

/// The effect of a `#line`, from an offset on.
#[derive(Debug)]
struct LineMark {
    offset: u32,
    line: u32,
    name: Option<Arc<str>>,
}

#[derive(Debug)]
pub(crate) struct Expansion {
    pub start: u32,
    /// The macro's name in its definition, to which `start` corresponds.
    pub definition: Loc,
    pub used_at: Loc,
}

/// Every file and macro expansion of a compilation.
#[derive(Debug, Default)]
pub struct SourceMap {
    inclusions: Vec<Inclusion>,
    expansions: Vec<Expansion>,
    file_locs: u32,
    expansion_locs: u32,
}

/// Takes `length` more of the locations in one half of the range, and returns the offset of the first.
#[inline]
fn allocate(used: &mut u32, length: usize) -> Option<u32> {
    let end = u32::try_from(length).ok()?.checked_add(*used).filter(|&end| end < FIRST_EXPANSION)?;
    Some(std::mem::replace(used, end))
}

impl SourceMap {
    pub fn new() -> Self {
        Self::default()
    }

    /// Returns the location of the file's first byte, or `None` once 2 GiB of text have been added.
    pub fn add_file(&mut self, file: Arc<SourceFile>, included_at: Loc) -> Option<Loc> {
        let start = 1 + allocate(&mut self.file_locs, file.text().len() + 1)?;
        self.inclusions.push(Inclusion { start, file, included_at, line_marks: Vec::new() });
        Some(Loc(start))
    }

    /// Records a use of the macro whose definition spans `length` bytes from its name at `definition`. Returns
    /// what to add to a location in the definition, or `None` once 2 GiB of definitions have been expanded.
    #[inline]
    pub fn add_expansion(&mut self, definition: Loc, length: u32, used_at: Loc) -> Option<u32> {
        let start = FIRST_EXPANSION + allocate(&mut self.expansion_locs, length as usize)?;
        self.expansions.push(Expansion { start, definition, used_at });
        Some(start - definition.0)
    }

    /// Gives the line that starts at `from` a new number, and perhaps its file a new name.
    pub fn add_line_mark(&mut self, from: Loc, line: u32, name: Option<&str>) {
        let Some(index) = self.inclusion_index(from) else { return };
        let inclusion = &mut self.inclusions[index];
        let name = name.map(Arc::from).or_else(|| inclusion.line_marks.last()?.name.clone());
        inclusion.line_marks.push(LineMark { offset: from.0 - inclusion.start, line, name });
    }

    /// Where `loc` is in the user's text: for a macro's body, where the outermost macro was used.
    pub fn position(&self, loc: Loc) -> Option<Position<'_>> {
        let loc = self.outermost(loc);
        let inclusion = self.inclusion(loc)?;
        let offset = loc.0 - inclusion.start;
        let (line, column) = inclusion.file.line_and_column(offset);
        let mut position = Position { file: inclusion.file.name(), line, column };
        let marks = &inclusion.line_marks;
        if let Some(mark) = marks[..marks.partition_point(|mark| mark.offset <= offset)].last() {
            position.line = mark.line.wrapping_add(line - inclusion.file.line_and_column(mark.offset).0);
            position.file = mark.name.as_deref().unwrap_or(position.file);
        }
        Some(position)
    }

    pub(crate) fn outermost(&self, mut loc: Loc) -> Loc {
        while let Some(expansion) = self.expansion(loc) {
            loc = expansion.used_at;
        }
        loc
    }

    pub(crate) fn expansion(&self, loc: Loc) -> Option<&Expansion> {
        if !loc.is_expansion() {
            return None;
        }
        self.expansions[..self.expansions.partition_point(|expansion| expansion.start <= loc.0)].last()
    }

    pub(crate) fn inclusion(&self, loc: Loc) -> Option<&Inclusion> {
        Some(&self.inclusions[self.inclusion_index(loc)?])
    }

    fn inclusion_index(&self, loc: Loc) -> Option<usize> {
        if loc.0 > self.file_locs {
            return None;
        }
        self.inclusions.partition_point(|inclusion| inclusion.start <= loc.0).checked_sub(1)
    }
}
