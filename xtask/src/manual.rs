//! The suite `docs`: the commands in the manual must work, and its links must lead somewhere.
//!
//! A page's commands run in order, in a folder that holds the examples. In a `console` block, what they print must
//! match. A development task takes minutes, so its arguments are only parsed.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Parser;

use crate::fetch::judges::Judges;
use crate::fetch::{peers, tool_chains};
use crate::{Task, dist, shell};

/// Commands that hold any of these are not run here.
const NOT_RUN: [&str; 11] = [
    // A synopsis, and paths that the reader fills in.
    "[OPTIONS]",
    "/path/to/",
    // Cargo's own commands, and uses of a release build. The suites `c-api` and `driver` do the same with theirs.
    "cargo build",
    "cargo install",
    "cargo package",
    "cargo publish",
    "target/release",
    // Programs of Khronos's suite and of piglit.
    "basic/test_",
    "bin/cl-",
    "LD_LIBRARY_PATH",
    "GALLIVM_PERF",
];

/// Each command of a page, with its output if the page shows that.
fn commands(page: &str) -> Vec<(&str, Option<String>)> {
    let (mut commands, mut fence, mut after_gap) = (Vec::<(_, Option<String>)>::new(), None, true);
    for line in page.lines() {
        match (line.strip_prefix("```"), fence) {
            (Some(language), _) => fence = fence.is_none().then_some(language),
            (_, Some("sh")) => commands.push((line, None)),
            (_, Some("console")) => match (line.strip_prefix("$ "), commands.last_mut()) {
                (Some(command), _) => commands.push((command, None)),
                (None, Some((_, output))) => output.get_or_insert_default().extend([line, "\n"]),
                (None, None) => {}
            },
            (_, None) if after_gap && line.starts_with("    ") => {
                commands.push((line.trim(), None));
                continue;
            }
            _ => {}
        }
        after_gap = line.is_empty();
    }
    commands
}

pub fn test(judges: &Judges, compiler: &Path) -> Result<()> {
    peers::clang()?;
    tool_chains::llvm()?;
    let (root, folder) = (shell::root(), shell::target("manual"));
    let mut pages = shell::files_under(&root.join("docs"), ".md")?;
    pages.extend(["README.md", "CHANGELOG.md"].map(|name| root.join(name)));
    let (mut checked, mut failures) = (0, 0);
    for page in pages {
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        dist::copy(&root.join("examples"), &folder)?;
        shell::files_under(&root.join("examples"), "")?
            .iter()
            .try_for_each(|file| dist::copy(file, &folder))?;
        let text = fs::read_to_string(&page)?;
        let outcomes = commands(&text)
            .into_iter()
            .filter(|(line, _)| {
                line.contains("cargo xtask") || !NOT_RUN.iter().any(|words| line.contains(words))
            })
            .map(|(line, output)| {
                check(judges, compiler, &folder, line, output).with_context(|| line.to_owned())
            })
            .inspect(|_| checked += 1);
        let links = text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split_once(')'))
            .map(|(link, _)| follow(&page, link));
        for error in outcomes.chain(links).filter_map(Result::err) {
            println!("FAIL  {}: {error:#}", page.display());
            failures += 1;
        }
    }
    println!("docs: {checked} commands");
    ensure!(failures == 0, "{failures} commands or links");
    Ok(())
}

fn check(
    judges: &Judges,
    compiler: &Path,
    folder: &Path,
    line: &str,
    expected: Option<String>,
) -> Result<()> {
    if let Some((_, arguments)) = line.split_once("cargo xtask") {
        Task::try_parse_from(
            ["xtask".into()].into_iter().chain(shlex::split(arguments).context("a quote is open")?),
        )?;
        return Ok(());
    }
    let script = format!(
        "spiracl() {{ \"$0\" \"$@\"; }}; exec 2>&1; {}",
        line.replace("cargo run --release --", "spiracl")
    );
    let mut shell = shell::limited(Path::new("bash"), 120);
    judges.equip(shell.args(["-o", "pipefail", "-c", &script]).arg(compiler).current_dir(folder))?;
    let output = Command::output(shell.env("HIP_DEVICE_LIB_PATH", tool_chains::device_libraries()?))?;
    let printed = String::from_utf8_lossy(&output.stdout);
    let as_shown = match expected {
        Some(expected) => printed == expected,
        None => output.status.success(),
    };
    ensure!(as_shown, "it ends with {}, and prints\n{printed}", output.status);
    Ok(())
}

fn follow(page: &Path, link: &str) -> Result<()> {
    if link.contains("://") || link.contains([' ', '*']) {
        return Ok(());
    }
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let file = if file.is_empty() { page.into() } else { page.with_file_name(file) };
    let slug = |heading: &str| {
        heading
            .trim_start_matches(['#', ' '])
            .to_lowercase()
            .replace(' ', "-")
            .replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    let has_heading = |text: String| text.lines().any(|line| line.starts_with('#') && slug(line) == anchor);
    ensure!(
        file.exists() && (anchor.is_empty() || has_heading(fs::read_to_string(&file)?)),
        "{link} leads nowhere"
    );
    Ok(())
}
