//! Each file in `files/` is a module, a line `; becomes`, and the functions that optimising leaves.

use crate::{parse, prepare};

#[test]
fn files_optimise_as_they_say() {
    let mut paths: Vec<_> = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/passes/files"))
        .expect("the folder exists")
        .map(|entry| entry.expect("the folder can be read").path())
        .collect();
    paths.sort();
    assert!(!paths.is_empty());
    let mut failures = String::new();
    for path in paths {
        let text = std::fs::read_to_string(&path).expect("the file can be read");
        let (input, expected) = text.split_once("; becomes\n").expect("the file has two parts");
        let mut module = parse(input);
        prepare(&mut module, true);
        let functions: String = module.functions.iter().map(ToString::to_string).collect();
        if functions != expected {
            failures += &format!("{} becomes\n{functions}", path.display());
        }
    }
    assert!(failures.is_empty(), "{failures}");
}
