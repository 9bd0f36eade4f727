//! `cargo xtask corpus`: compiles real programs and validates the modules, which stay in `target/corpus`.

mod failures;
mod manifest;
mod program;
mod reflection;

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
pub use failures::Failures;
pub use manifest::Manifest;
pub use program::{FlagSet, Program, Selection};

use crate::fetch::judges::Judges;
use crate::{jobs, shell};

/// Seconds for one compilation or validation.
const TIME_LIMIT: u32 = 120;

#[derive(Args, Default)]
pub struct Corpus {
    #[command(flatten)]
    selection: Selection,
    /// Compile in this profile alone
    #[arg(long, value_parser = crate::PROFILES)]
    profile: Option<String>,
    /// Flags to add to each program's own [default: plain; clspv and clvk when comparing]
    #[arg(long)]
    flags: Option<FlagSet>,
    /// Compare each argument's reflection with clspv's, whose modules are cached
    #[arg(long, conflicts_with = "profile")]
    compare_reflection: bool,
    /// Use this executable and build none
    #[arg(long, value_name = "PATH")]
    compiler: Option<PathBuf>,
    /// Show every failure in full
    #[arg(long, short)]
    verbose: bool,
    /// More flags for spiracl
    #[arg(last = true)]
    extra: Vec<String>,
}

impl Corpus {
    pub fn run(&self) -> Result<()> {
        self.run_with(&shell::spiracl(self.compiler.as_deref(), "checked")?)
    }

    pub fn run_with(&self, compiler: &Path) -> Result<()> {
        let programs = self.selection.programs()?;
        let mut failures = Failures::default();
        if self.compare_reflection {
            for set in self.flags.map_or(vec![FlagSet::Clspv, FlagSet::Clvk], |set| vec![set]) {
                reflection::compare(compiler, &programs, set, &mut failures)?;
            }
        } else {
            let chosen = |profile: &&str| self.profile.as_ref().is_none_or(|chosen| chosen == profile);
            for profile in crate::PROFILES.into_iter().filter(chosen) {
                self.validate_all(compiler, &programs, profile, &mut failures)?;
            }
        }
        failures.print(self.verbose);
        ensure!(failures.count() == 0, "{} failures in the corpus", failures.count());
        Ok(())
    }

    fn validate_all(
        &self,
        compiler: &Path,
        programs: &[Program],
        profile: &str,
        failures: &mut Failures,
    ) -> Result<()> {
        let judges = Judges::fetch()?;
        let outcomes = jobs::map(&format!("corpus, {profile}"), programs, |program| {
            let mut words = program.words(self.flags.unwrap_or(FlagSet::Plain))?;
            words.push(format!("--profile={profile}"));
            words.extend(self.extra.iter().cloned());
            let module = shell::target("corpus").join(profile).join(program.file_name("spv"));
            match compile(compiler, program, &words, &module)? {
                Ok(()) => validate(&judges, &module, &words),
                failure => Ok(failure),
            }
        });
        let before = failures.count();
        for (program, outcome) in programs.iter().zip(outcomes) {
            outcome?.unwrap_or_else(|message| failures.add(format!("{} ({profile})", program.name), message));
        }
        let valid = programs.len() - (failures.count() - before);
        println!("corpus, {profile}: {valid} of {} programs give a valid module", programs.len());
        Ok(())
    }
}

fn compile(
    compiler: &Path,
    program: &Program,
    words: &[String],
    module: &Path,
) -> Result<Result<(), String>> {
    fs::create_dir_all(module.parent().unwrap_or(module))?;
    shell::attempt(
        shell::limited(compiler, TIME_LIMIT).args(words).arg("-o").arg(module).current_dir(&program.root),
    )
}

/// Validates for the oldest Vulkan that takes the module's version of SPIR-V.
fn validate(judges: &Judges, module: &Path, words: &[String]) -> Result<Result<(), String>> {
    let mut header = [0; 8];
    fs::File::open(module)?.read_exact(&mut header)?;
    let environment = match header[5] {
        0 => "vulkan1.0",
        1..=3 => "vulkan1.1",
        4 => "vulkan1.1spv1.4",
        5 => "vulkan1.2",
        _ => "vulkan1.3",
    };
    let mut command = shell::limited(&judges.spirv_val(), TIME_LIMIT);
    if words.iter().any(|word| word.ends_with("-std430-ubo-layout")) {
        command.arg("--uniform-buffer-standard-layout");
    }
    shell::attempt(command.args(["--target-env", environment]).arg(module))
}
