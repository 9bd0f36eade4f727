//! The checks `cases` and `piglit`, which run kernel tests through spiracl-judge.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::{Trial, tool};
use crate::fetch::packages;
use crate::shell::{self, Run};
use crate::test::{CANNOT_RUN, WRONG_IN_PIGLIT, test_files};

/// These expect NaN of 4 / 0.
const EXPECT_NAN: [&str; 2] = ["fdiv-modifiers-f32.cl", "fdiv-modifiers-f64.cl"];

/// The one that `SPIRACL_JUDGE` names, or else a fresh build. It holds its own copy of the compiler.
pub fn executable() -> Result<PathBuf> {
    if let Some(given) = std::env::var_os("SPIRACL_JUDGE") {
        return Ok(given.into());
    }
    shell::cargo().args(["build", "--workspace", "--bins", "--profile", "checked"]).run()?;
    Ok(shell::target("checked").join("spiracl-judge"))
}

/// `prepare` fetches what runs `target`, and gives what tells the judge about it. That gets the files `left_out` wrong.
pub(super) fn judge<E: Fn(&mut Command) -> Result<()> + Sync>(
    trial: &mut Trial,
    target: &str,
    left_out: &[&str],
    prepare: impl FnOnce() -> Result<E>,
) -> Result<()> {
    let labels = ["cases", "piglit"].map(|check| format!("{target} {check}"));
    if !labels.iter().any(|label| trial.wants(label)) {
        return Ok(());
    }
    let (equip, judge) = (prepare()?, executable()?);
    let piglit = packages::piglit()?;
    let folders = [
        vec![shell::root().join("tests/cases")],
        vec![piglit.join("tests/cl/program/execute"), piglit.join("generated_tests/cl")],
    ];
    for (label, folders) in labels.iter().zip(folders) {
        let mut files = Vec::new();
        for folder in folders {
            let name =
                |file: &Path| file.strip_prefix(&folder).unwrap_or(file).to_string_lossy().into_owned();
            files.extend(test_files(&folder)?.into_iter().map(|file| (name(&file), file)));
        }
        let left_out = [left_out, &CANNOT_RUN, &WRONG_IN_PIGLIT, &EXPECT_NAN].concat();
        files.retain(|(_, file)| !left_out.iter().any(|name| file.ends_with(name)));
        trial.check(label, files, |file, _| {
            let mut command = tool(&judge);
            equip(command.args(["--quiet", "--target", target]).arg(file))?;
            shell::attempt(&mut command)
        })?;
    }
    Ok(())
}
