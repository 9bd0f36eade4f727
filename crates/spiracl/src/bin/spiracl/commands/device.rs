//! What the subcommands that run kernels share: choosing a device, and building for it.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result};
use spiracl::host::{Executable, Target, profile_from_environment};
use spiracl::options::Profile;
use spiracl::reflection::words_from_bytes;
use spiracl::runtime::{Adapter, Instance};
use spiracl::{Options, Source};

const COMPILER_OPTION: &str = "compiler-option";

#[derive(clap::Args)]
#[command(next_help_heading = "Device")]
pub struct DeviceArgs {
    /// The device's number in `spiracl devices`, or part of its name [default: $SPIRACL_DEVICE, or 0]
    #[arg(long)]
    device: Option<String>,
    /// `portable` or `native` [default: $SPIRACL_PROFILE, or the best that the device has]
    #[arg(long)]
    profile: Option<Profile>,
    /// Fail on any message of the Vulkan validation layer [default: $SPIRACL_VALIDATE]
    #[arg(long)]
    validate: bool,
    #[arg(long = COMPILER_OPTION, hide = true, allow_hyphen_values = true)]
    compiler_options: Vec<OsString>,
}

impl DeviceArgs {
    pub fn open(&self) -> Result<Target> {
        self.apply(&mut Options::default())?;
        let profile = self.profile.map_or_else(profile_from_environment, |profile| Ok(Some(profile)))?;
        let instance = if self.validate { Instance::new(true) } else { Instance::from_environment() }?;
        let adapter = match self.device.clone().or(std::env::var("SPIRACL_DEVICE").ok()) {
            Some(wanted) => choose(instance.adapters()?, &wanted)?,
            None => instance.default_adapter()?,
        };
        Ok(Target::new(adapter.open()?, profile))
    }

    /// Adds the compiler options of the command line.
    pub fn apply(&self, options: &mut Options) -> Result<(), spiracl::Error> {
        Ok(options.apply(&self.compiler_options)?)
    }
}

fn choose(adapters: Vec<Adapter>, wanted: &str) -> Result<Adapter> {
    let named = |adapter: &Adapter| adapter.info.name.to_lowercase().contains(&wanted.to_lowercase());
    let index = wanted.parse().ok().filter(|&index| index < adapters.len());
    let index = index.or_else(|| adapters.iter().position(named).filter(|_| wanted.len() > 1));
    let index =
        index.with_context(|| format!("there is no device '{wanted}'; `spiracl devices` lists them"))?;
    Ok(adapters[index].clone())
}

pub fn read_module(path: &Path) -> Result<Vec<u32>> {
    words_from_bytes(&Source::read(path)?.text).with_context(|| format!("cannot read '{}'", path.display()))
}

pub fn load_module(target: &Target, path: &Path) -> Result<Executable> {
    Ok(target.load(&read_module(path)?)?)
}

/// `clap` cannot parse `-cl-std=CL2.0`. So where the subcommand takes compiler options, each option
/// that is not its own becomes the value of a hidden one.
pub fn wrap_compiler_options(root: &clap::Command, words: Vec<OsString>) -> Vec<OsString> {
    let command = words.get(1).and_then(|name| root.find_subcommand(name));
    let own = |name: &str| {
        command.is_some_and(|command| command.get_arguments().any(|arg| arg.get_long() == Some(name)))
    };
    if !own(COMPILER_OPTION) {
        return words;
    }
    let wrap = |word: OsString| OsString::from_iter([format!("--{COMPILER_OPTION}=").into(), word]);
    let parses = |words: &[&OsString]| Options::default().apply(words).is_ok();
    let (mut words, mut wrapped) = (words.into_iter().peekable(), Vec::new());
    while let Some(word) = words.next() {
        let text = word.to_string_lossy();
        let name = text.trim_start_matches('-').split('=').next().unwrap_or_default();
        if text == "--" {
            wrapped.extend([word].into_iter().chain(words.by_ref()));
        } else if !text.starts_with('-')
            || matches!(name, "" | "h" | "help")
            || (text.starts_with("--") && own(name))
        {
            wrapped.push(word);
        } else {
            let value = words.next_if(|next| !parses(&[&word]) && parses(&[&word, next]));
            wrapped.extend([word].into_iter().chain(value).map(wrap));
        }
    }
    wrapped
}
