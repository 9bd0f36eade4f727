//! Runs the files in `tests/messages`, which carry their own flags and expected messages.
//!
//! A line `// case: FLAGS` starts a program. A line that must draw a message ends in `// error: WORDS` or `//
//! warning: WORDS`, where the words are part of the message, its notes or its help. No other line may draw
//! one.

use crate::compile;
use spiracl_front::Roots;
use std::fs;

fn faults(file: &str) -> Vec<String> {
    let text =
        fs::read_to_string(format!("{}/tests/messages/{file}.cl", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let (mut faults, mut lines_before) = (Vec::new(), 0);
    for (position, case) in text.split("// case:").enumerate() {
        let (flags, source) = case.split_at(case.find('\n').filter(|_| position > 0).unwrap_or(0));
        let source = "\n".repeat(lines_before) + source;
        lines_before += case.matches('\n').count();
        let (_, reports) = compile(&source, flags, Roots::Kernels);
        let mut shown: Vec<String> = reports.iter().map(|report| report.render(false)).collect();
        for (number, line) in (1..).zip(source.lines()) {
            let expected = line.split(" // ").skip(1).filter_map(|comment| comment.split_once(": "));
            for (severity, words) in expected {
                let is_it = |text: &String| {
                    text.starts_with(&format!("test.cl:{number}:"))
                        && text.lines().next().is_some_and(|first| first.contains(&format!(" {severity}: ")))
                        && text.lines().any(|said| !said.contains(" // ") && said.contains(words))
                };
                match shown.iter().position(is_it) {
                    Some(found) => drop(shown.remove(found)),
                    None => faults.push(format!("{file}.cl:{number}: missing {severity}: {words}")),
                }
            }
        }
        faults.extend(shown.into_iter().map(|text| format!("unexpected: {text}")));
    }
    faults
}

macro_rules! files {
    ($($file:ident)*) => {$(
        #[test]
        fn $file() {
            let faults = faults(stringify!($file));
            assert!(faults.is_empty(), "\n{}", faults.join("\n"));
        }
    )*};
}

files!(address_spaces advice blocks calls declarations expressions kernels recovery statements versions);
