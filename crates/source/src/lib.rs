//! Source files, locations and diagnostics for spiracl.

/// A place in the source, which a source map turns into a file, a line and a macro trail.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Loc(pub u32);

impl Loc {
    /// No place in the user's source.
    pub const NONE: Loc = Loc(0);
}
