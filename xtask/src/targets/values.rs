//! The checks that run kernels through spiracl-judge.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use anyhow::Result;

use super::{Trial, tool};
use crate::fetch::{packages, tool_chains};
use crate::shell::{self, Run};
use crate::test::{CANNOT_RUN, WRONG_IN_PIGLIT, test_files};

/// The one that `SPIRACL_JUDGE` names, or else a fresh build. It holds its own copy of the compiler.
pub fn executable() -> Result<PathBuf> {
    static BUILT: OnceLock<()> = OnceLock::new();
    if let Some(given) = std::env::var_os("SPIRACL_JUDGE") {
        return Ok(given.into());
    }
    if BUILT.set(()).is_ok() {
        shell::cargo().args(["build", "--workspace", "--bins", "--profile", "checked"]).run()?;
    }
    Ok(shell::target("checked").join("spiracl-judge"))
}

pub(super) fn on_intel(judge: &mut Command) -> Result<()> {
    tool_chains::choose_intel_runtime(judge.args(["--with", "libOpenCL.so.1"]))
}

/// Each test file of `tests/cases` and of piglit, with its name.
pub fn suites() -> Result<[Vec<(String, PathBuf)>; 2]> {
    let piglit = packages::piglit()?;
    let named = |folders: &[PathBuf]| {
        let mut files = Vec::new();
        for folder in folders {
            let name = |file: &Path| file.strip_prefix(folder).unwrap_or(file).to_string_lossy().into_owned();
            files.extend(test_files(folder)?.into_iter().map(|file| (name(&file), file)));
        }
        files.retain(|(_, file)| !is_among(file, &CANNOT_RUN) && !is_among(file, &WRONG_IN_PIGLIT));
        anyhow::Ok(files)
    };
    Ok([
        named(&[shell::root().join("tests/cases")])?,
        named(&[piglit.join("tests/cl/program/execute"), piglit.join("generated_tests/cl")])?,
    ])
}

fn is_among(file: &Path, names: &[&str]) -> bool {
    names.iter().any(|name| file.ends_with(name))
}

/// Runs the check `label` on `items`, each of which is one argument for the judge. `equip` tells the judge what
/// runs the target, and fetches that when it is first called.
fn run(
    trial: &mut Trial,
    label: &str,
    items: impl FnOnce() -> Result<Vec<(String, PathBuf)>>,
    equip: &(impl Fn(&mut Command) -> Result<()> + Sync),
) -> Result<()> {
    if !trial.wants(label) {
        return Ok(());
    }
    let (judge, target) = (executable()?, label.split(' ').next().unwrap_or(label));
    equip(&mut tool(&judge))?;
    trial.check(label, items()?, |item, _| {
        let mut command = tool(&judge);
        equip(command.args(["--quiet", "--target", target]).arg(item))?;
        shell::attempt(&mut command)
    })
}

/// The checks `cases` and `piglit`, without the files `left_out`.
pub(super) fn judge(
    trial: &mut Trial,
    target: &str,
    left_out: &[&str],
    equip: impl Fn(&mut Command) -> Result<()> + Sync,
) -> Result<()> {
    for (index, check) in ["cases", "piglit"].into_iter().enumerate() {
        let files = || {
            let mut files = std::mem::take(&mut suites()?[index]);
            files.retain(|(_, file)| !is_among(file, left_out));
            Ok(files)
        };
        run(trial, &format!("{target} {check}"), files, &equip)?;
    }
    Ok(())
}

/// The check `label` on the files `chosen`.
pub(super) fn judge_only(
    trial: &mut Trial,
    label: &str,
    chosen: &[&str],
    equip: impl Fn(&mut Command) -> Result<()> + Sync,
) -> Result<()> {
    let files = || Ok(suites()?.into_iter().flatten().filter(|(_, file)| is_among(file, chosen)).collect());
    run(trial, label, files, &equip)
}

/// The check `scenes`: pipes and `printf` on Intel's runtime, and an early return with its optimiser off.
pub(super) fn scenes(trial: &mut Trial, target: &str) -> Result<()> {
    let unoptimised = |judge: &mut Command| on_intel(judge.arg("--unoptimised"));
    judge_only(trial, &format!("{target} scenes"), &["language/two-returns.cl"], unoptimised)?;
    run(
        trial,
        &format!("{target} scenes"),
        || Ok(vec![("pipes and printf".into(), "--scenes".into())]),
        &on_intel,
    )
}
