//! A temporary folder in which to run the command.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

pub struct Workspace(tempfile::TempDir);

/// How a run of the command ended.
#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Workspace {
    /// A folder that holds `files`, as pairs of a path and a text.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let workspace = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            fs::create_dir_all(workspace.path(name).parent().unwrap()).unwrap();
            fs::write(workspace.path(name), text).unwrap();
        }
        workspace
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// `spiracl` with the shell-quoted arguments in `line`, and pipes for its three streams.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_spiracl"));
        command.args(shlex::split(line).unwrap()).current_dir(self.0.path());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run_with_input(&self, line: &str, input: &str) -> Outcome {
        let mut child = self.command(line).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        Outcome { status: output.status.code(), stdout: output.stdout, stderr }
    }

    pub fn run(&self, line: &str) -> Outcome {
        self.run_with_input(line, "")
    }

    /// The standard output of a run that must succeed with no diagnostic.
    #[track_caller]
    pub fn succeed(&self, line: &str) -> Vec<u8> {
        let outcome = self.run(line);
        assert_eq!((outcome.status, outcome.stderr.as_str()), (Some(0), ""), "spiracl {line}");
        outcome.stdout
    }

    /// The diagnostics of a run that must fail with status 1.
    #[track_caller]
    pub fn fail(&self, line: &str) -> String {
        let outcome = self.run(line);
        assert_eq!(outcome.status, Some(1), "spiracl {line}: {}", outcome.stderr);
        outcome.stderr
    }

    /// Runs an outside tool, which must succeed.
    #[track_caller]
    pub fn judge(&self, tool: &str, arguments: &[&str]) -> String {
        let output = Command::new(tool).args(arguments).current_dir(self.0.path()).output();
        let output = output.unwrap_or_else(|error| panic!("no {tool} ({error}): run 'cargo xtask test'"));
        assert!(output.status.success(), "{tool}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }
}
