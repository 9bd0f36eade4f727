//! The table as text for people.

use std::fmt::Write;

use super::table::GROUPS;
use super::{Action, Flag};

impl Flag {
    fn spelling(&self) -> String {
        let dashes = match self.name {
            "help" | "help-all" | "version" | "profile" | "output-format" | "diagnostics-format" => "--",
            _ => "-",
        };
        let separator = match self.action {
            _ if self.value.is_empty() || self.name == "O" => "",
            Action::Path(_) => " ",
            _ if self.is_prefix() || self.name == "x" => " ",
            _ => "=",
        };
        format!("{dashes}{}{separator}{}", self.name, self.value)
    }

    fn description(&self) -> String {
        let refused = if matches!(self.action, Action::Refused) { "Refused. " } else { "" };
        format!("{refused}{}", self.help)
    }
}

/// The options by group, for a terminal: `all` of them, or the common ones.
pub fn help(all: bool) -> String {
    let shown = |flag: &&Flag| all || flag.common;
    let width =
        super::all_flags().map(|(_, flag)| flag).filter(shown).map(|flag| flag.spelling().len()).max();
    let width = width.unwrap_or(0);
    let mut text = String::new();
    for group in GROUPS.iter().filter(|group| group.flags.iter().any(|flag| shown(&flag))) {
        let _ = writeln!(text, "\n{}:", group.title);
        for flag in group.flags.iter().filter(shown) {
            let _ = writeln!(text, "  {:width$}  {}", flag.spelling(), flag.description().replace('`', ""));
        }
    }
    text
}

/// The name of each option that is not refused, whether it takes a value, and what it does.
pub fn flags() -> impl Iterator<Item = (&'static str, bool, &'static str)> {
    let usable = super::all_flags().filter(|(_, flag)| !matches!(flag.action, Action::Refused));
    usable.map(|(_, flag)| (flag.name, !matches!(flag.action, Action::Switch(_)), flag.help))
}

/// Every option as the Markdown table of `docs/options.md`.
pub fn markdown() -> String {
    let mut text = String::from("| Option | What it does |\n|---|---|\n");
    for group in &GROUPS {
        let _ = writeln!(text, "| **{}** | |", group.title);
        for flag in group.flags {
            let _ = writeln!(text, "| `{}` | {} |", flag.spelling().replace('|', "\\|"), flag.description());
        }
    }
    text
}
