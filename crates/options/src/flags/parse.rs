//! Reads words as LLVM's option parser does, which is what clspv's users write: one dash or two, `=value` or a
//! separate value, and `-flag=0`.

use std::ffi::OsString;
use std::str::FromStr;

use super::{Action, Flag, Group, OptionError, all_flags, conflicts, nearest, values};
use crate::{Arch, Format, Invocation, Options, Target};

impl Invocation {
    /// Parses a command line, less the program's name.
    pub fn parse(words: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Self, OptionError> {
        let mut invocation = Self::default();
        read(&mut invocation, &mut words.into_iter().map(Into::into), true).map_err(OptionError)?;
        Ok(invocation)
    }
}

impl FromStr for Invocation {
    type Err = OptionError;

    /// Parses a command line that is quoted as for a shell.
    fn from_str(line: &str) -> Result<Self, OptionError> {
        Self::parse(split(line)?)
    }
}

impl Options {
    /// Adds build options to these. Input files and flags about output are errors, which leave `self` as it was.
    pub fn apply(&mut self, words: impl IntoIterator<Item = impl Into<OsString>>) -> Result<(), OptionError> {
        let mut invocation = Invocation { options: self.clone(), ..Invocation::default() };
        read(&mut invocation, &mut words.into_iter().map(Into::into), false).map_err(OptionError)?;
        *self = invocation.options;
        Ok(())
    }

    /// Adds build options that are quoted as for a shell, as `clBuildProgram` takes them.
    pub fn apply_str(&mut self, line: &str) -> Result<(), OptionError> {
        self.apply(split(line)?)
    }
}

impl FromStr for Options {
    type Err = OptionError;

    /// The default options with the build options in `line` added.
    fn from_str(line: &str) -> Result<Self, OptionError> {
        let mut options = Self::default();
        options.apply_str(line)?;
        Ok(options)
    }
}

fn split(line: &str) -> Result<Vec<String>, OptionError> {
    shlex::split(line)
        .ok_or_else(|| OptionError("the options end inside a quotation or after a backslash".into()))
}

fn read(
    into: &mut Invocation,
    words: &mut dyn Iterator<Item = OsString>,
    command: bool,
) -> Result<(), String> {
    let mut given = Vec::new();
    let mut only_files = false;
    while let Some(word) = words.next() {
        if only_files || word == "-" || !word.as_encoded_bytes().starts_with(b"-") {
            if !command {
                return Err(format!("'{}' is not an option: options begin with '-'", word.display()));
            }
            into.inputs.push(word.into());
        } else if word == "--" {
            only_files = true;
        } else {
            let word = text(&word)?;
            let (group, flag, joined) = find(word)?;
            if !command && !group.steers_compiler {
                return Err(format!(
                    "'-{}' belongs to the command line and is not a build option",
                    flag.name
                ));
            }
            act(into, flag, joined, words)?;
            if !given.contains(&flag.name) && joined.is_none_or(|value| !switched_off(flag, value)) {
                given.push(flag.name);
            }
        }
    }
    // clspv has no `-target`: asked for LLVM IR, it writes SPIR at the pointer width of its Vulkan modules.
    if matches!(into.output_format, Some(Format::LlvmText | Format::LlvmBitcode))
        && !given.contains(&"target")
    {
        let arch = if into.options.pointer_bits() == 64 { Arch::Spir64 } else { Arch::Spir };
        (into.options.interface.arch, into.options.target) = (Some(arch), Target::Spir);
    }
    into.options.target.check_format(into.format())?;
    conflicts::among(&given, &into.options)?;
    into.options.validate().map_err(|error| error.0)
}

fn switched_off(flag: &Flag, value: &str) -> bool {
    matches!(flag.action, Action::Switch(_)) && values::boolean(value) == Ok(false)
}

fn text(word: &OsString) -> Result<&str, String> {
    word.to_str().ok_or_else(|| format!("'{}' is not UTF-8", word.display()))
}

/// The flag that `word` names, and the value joined to it.
fn find(word: &str) -> Result<(&'static Group, &'static Flag, Option<&str>), String> {
    let bare = word.strip_prefix("--").unwrap_or(&word[1..]);
    let (name, value) = bare.split_once('=').map_or((bare, None), |(name, value)| (name, Some(value)));
    if let Some((group, flag)) = all_flags().find(|(_, flag)| flag.name == name) {
        return Ok((group, flag, value));
    }
    if let Some((group, flag)) = all_flags().find(|(_, flag)| flag.is_prefix() && bare.starts_with(flag.name))
    {
        return Ok((group, flag, Some(&bare[flag.name.len()..])));
    }
    let dashes = &word[..word.len() - bare.len()];
    Err(match nearest(name, all_flags().map(|(_, flag)| flag.name)) {
        Some(known) => format!("unknown option '{dashes}{name}'; did you mean '{dashes}{known}'?"),
        None => format!("unknown option '{dashes}{name}'; '--help-all' lists them"),
    })
}

fn act(
    into: &mut Invocation,
    flag: &Flag,
    joined: Option<&str>,
    words: &mut dyn Iterator<Item = OsString>,
) -> Result<(), String> {
    let name = flag.name;
    let mut value = || {
        let value = joined.map(OsString::from).or_else(|| words.next());
        value.ok_or_else(|| format!("'-{name}' needs a value: {}", flag.value))
    };
    let explain = |reason| format!("invalid value for '-{name}': {reason}");
    match flag.action {
        Action::Switch(set) => set(into, joined.map_or(Ok(true), values::boolean).map_err(explain)?),
        Action::Value(set) => set(into, text(&value()?)?).map_err(explain)?,
        Action::Path(set) => set(into, value()?.into()),
        Action::Refused => return Err(format!("'-{name}' is not available. {}", flag.help)),
    }
    Ok(())
}
