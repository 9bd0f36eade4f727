//! The one table of flags, which the command line, the C API and `clBuildProgram` share, and from which
//! `--help` and `docs/options.md` are written.

mod conflicts;
mod help;
mod parse;
mod table;
pub(crate) mod values;

use std::fmt;
use std::path::PathBuf;

pub use help::{flags, help, markdown};

use crate::Invocation;

/// A flag or a combination of options that cannot be used, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OptionError(String);

impl fmt::Display for OptionError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for OptionError {}

struct Group {
    title: &'static str,
    /// False for flags about files and the terminal, which mean nothing among build options.
    steers_compiler: bool,
    flags: &'static [Flag],
}

struct Flag {
    name: &'static str,
    /// How the value is shown in help.
    value: &'static str,
    /// Whether the short help lists it.
    common: bool,
    help: &'static str,
    action: Action,
}

type Outcome = Result<(), String>;

enum Action {
    /// `-flag`, or `-flag=0`.
    Switch(fn(&mut Invocation, bool)),
    /// `-flag=value` or `-flag value`.
    Value(fn(&mut Invocation, &str) -> Outcome),
    /// The same, for a value that need not be UTF-8.
    Path(fn(&mut Invocation, PathBuf)),
    /// A flag that is refused, for the reason that its help gives.
    Refused,
}

impl Flag {
    /// Whether the value may follow the name directly, as in `-DNAME`.
    fn is_prefix(&self) -> bool {
        matches!(self.name, "D" | "U" | "I" | "O" | "MF" | "MT")
    }
}

fn all_flags() -> impl Iterator<Item = (&'static Group, &'static Flag)> {
    table::GROUPS.iter().flat_map(|group| group.flags.iter().map(move |flag| (group, flag)))
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // No name is this long, and the distance takes quadratic time.
    let word: String = word.chars().take(80).collect();
    let scored =
        candidates.into_iter().map(|name| (strsim::normalized_damerau_levenshtein(&word, name), name));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(likeness, _)| *likeness > 0.0).map(|(_, name)| name)
}
