//! `--compare-reflection`: a host written for clspv must find each argument in the same place.

use std::collections::BTreeMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use serde_json::Value;

use super::{Failures, FlagSet, Program, compile};
use crate::fetch::{self, peers::Clspv};
use crate::jobs;
use crate::shell::{self, Run};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Same,
    /// Each kernel that differs has lost an argument to clspv's optimiser, which shifts the later ones.
    Optimised,
    PeerFails,
    Differs(String),
}

pub fn compare(compiler: &Path, programs: &[Program], set: FlagSet, failures: &mut Failures) -> Result<()> {
    let clspv = Clspv::fetch()?;
    let label = format!("reflection, {set:?} flags");
    let verdicts = jobs::map(&label, programs, |program| {
        let words = program.words(set)?;
        let Some(theirs) = peer_module(&clspv, program, &words)? else { return Ok(Verdict::PeerFails) };
        let ours = shell::target("corpus").join(format!("{set:?}")).join(program.file_name("spv"));
        anyhow::Ok(match compile(compiler, program, &words, &ours)? {
            Ok(()) => judge(&kernels(compiler, &ours)?, &kernels(compiler, &theirs)?),
            Err(message) => Verdict::Differs(message),
        })
    });
    let verdicts = verdicts.into_iter().collect::<Result<Vec<_>>>()?;
    let count = |wanted| verdicts.iter().filter(|verdict| **verdict == wanted).count();
    let (same, optimised, rejected) =
        (count(Verdict::Same), count(Verdict::Optimised), count(Verdict::PeerFails));
    println!(
        "{label}: {same} equal, {optimised} where clspv's optimiser drops an argument, {} different, \
         {rejected} that clspv cannot compile",
        programs.len() - same - optimised - rejected
    );
    for (program, verdict) in programs.iter().zip(verdicts) {
        if let Verdict::Differs(message) = verdict {
            failures.add(format!("{} ({set:?} flags)", program.name), message);
        }
    }
    Ok(())
}

/// clspv's module for `program`, or nothing if it fails. Either outcome is cached, since clspv is slow.
fn peer_module(clspv: &Clspv, program: &Program, words: &[String]) -> Result<Option<PathBuf>> {
    let mut hasher = DefaultHasher::new();
    words[1..].hash(&mut hasher);
    let module =
        fetch::cache()?.join("clspv-modules").join(program.file_name(&format!("{:x}.spv", hasher.finish())));
    let log = module.with_extension("log");
    if !log.exists() {
        let failure = compile(&clspv.command, program, words, &module)?.err();
        fs::write(&log, failure.map(|message| message + "\n").unwrap_or_default())?;
    }
    Ok((fs::metadata(log)?.len() == 0).then_some(module))
}

/// A kernel's arguments by ordinal.
type Arguments = BTreeMap<u64, Value>;

fn kernels(compiler: &Path, module: &Path) -> Result<BTreeMap<String, Arguments>> {
    let reflection = Command::new(compiler).args(["reflect", "--json"]).arg(module).read()?;
    let reflection: Value = serde_json::from_str(&reflection)?;
    let items = |list: &Value| list.as_array().cloned().unwrap_or_default().into_iter();
    let kernels = items(&reflection["kernels"]).map(|kernel| {
        let arguments = items(&kernel["arguments"]);
        let arguments = arguments.filter_map(|argument| Some((argument["ordinal"].as_u64()?, argument)));
        (kernel["name"].to_string(), arguments.collect())
    });
    Ok(kernels.collect())
}

/// The worst verdict over the kernels.
fn judge(ours: &BTreeMap<String, Arguments>, theirs: &BTreeMap<String, Arguments>) -> Verdict {
    if !ours.keys().eq(theirs.keys()) {
        return Verdict::Differs(format!(
            "other kernels\nspiracl: {:?}\nclspv: {:?}",
            ours.keys(),
            theirs.keys()
        ));
    }
    let verdicts = ours.iter().zip(theirs.values()).map(|((kernel, ours), theirs)| {
        let missing = theirs.iter().find(|(ordinal, _)| !ours.contains_key(ordinal));
        if missing.is_none() && ours.len() > theirs.len() {
            return Verdict::Optimised;
        }
        let differing =
            missing.or_else(|| theirs.iter().find(|(ordinal, argument)| ours[ordinal] != **argument));
        let Some((ordinal, theirs)) = differing else { return Verdict::Same };
        let ours = ours.get(ordinal).unwrap_or(&Value::Null);
        let what = format!("{} differs", first_difference(ours, theirs));
        Verdict::Differs(format!("{what}\nkernel {kernel}\nspiracl: {ours}\nclspv:   {theirs}"))
    });
    verdicts.max().unwrap_or(Verdict::Same)
}

/// The path of fields to where two values part.
fn first_difference(ours: &Value, theirs: &Value) -> String {
    let fields = theirs.as_object().into_iter().flatten();
    match fields.into_iter().find(|(name, value)| !ours.is_null() && ours.get(name) != Some(value)) {
        Some((name, value)) => format!("{name} > {}", first_difference(&ours[name], value)),
        None if ours.is_null() => "presence".into(),
        None => "value".into(),
    }
}
