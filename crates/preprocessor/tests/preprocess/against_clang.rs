//! Each file in `tests/inputs` must give the tokens that clang gives.

use crate::run;
use spiracl_options::Options;
use spiracl_preprocessor::{Includes, Interner, lex};
use std::path::Path;
use std::process::Command;

const INPUTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/inputs");

struct Disk;

impl Includes for Disk {
    fn read(&self, path: &Path) -> std::io::Result<Vec<u8>> {
        std::fs::read(path)
    }
}

/// The tokens of `-E` output, without its line markers. Each semicolon ends a string, to narrow down a failure.
fn statements(output: &str) -> Vec<String> {
    let text: Vec<&str> = output.lines().filter(|line| !line.starts_with("# ")).collect();
    let (mut interner, mut tokens) = (Interner::new(), Vec::new());
    lex(&text.join("\n"), &mut interner, &mut tokens);
    let words: Vec<&str> = tokens.iter().map(|token| token.spelling(&interner)).collect();
    words.split(|&word| word == ";").map(|statement| statement.join(" ")).collect()
}

fn compare(name: &str) {
    compare_file(&format!("{INPUTS}/{name}"));
}

pub fn compare_file(path: &str) {
    let directories = ["first", "second"].map(|directory| format!("{INPUTS}/include/{directory}"));
    let clang = Command::new("clang-22")
        .args(["-target", "spir", "-cl-std=CL1.2", "-cl-no-stdinc", "-w", "-E", path])
        .args(directories.iter().map(|directory| format!("-I{directory}")))
        .output()
        .expect("clang-22 judges this test; `cargo xtask test` installs it");
    assert!(clang.status.success(), "{}", String::from_utf8_lossy(&clang.stderr));
    let expected = statements(&String::from_utf8_lossy(&clang.stdout));

    let mut options = Options::default();
    options.warnings.ignore = true;
    options.preprocessor.include_directories = directories.map(Into::into).into();
    let (text, reports) = run(path, &std::fs::read(path).unwrap(), &options, &Disk, |it| it.print());
    assert_eq!(reports, []);
    let got = statements(&text);
    for (got, expected) in got.iter().zip(&expected) {
        assert_eq!(got, expected);
    }
    assert_eq!(got.len(), expected.len());
}

#[test]
fn lexing() {
    compare("lexing.cl");
}

#[test]
fn rescanning() {
    compare("rescanning.cl");
}

#[test]
fn operators() {
    compare("operators.cl");
}

#[test]
fn conditionals() {
    compare("conditionals.cl");
}

#[test]
fn directives() {
    compare("directives.cl");
}
