//! Splits `library/**/*.cl` into top-level items and indexes them by the names that they declare.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=library");
    let mut files = Vec::new();
    find_sources(Path::new("library"), &mut files)?;
    files.sort();

    let mut text = String::new();
    let mut entries = Vec::new();
    for file in &files {
        let source = strip_comments(&fs::read_to_string(file)?);
        let mut rest = source.trim();
        while !rest.is_empty() {
            let (item, names) = next_item(rest).unwrap_or_else(|| {
                panic!("{}: cannot tell what this declares:\n{rest:.200}", file.display())
            });
            let signature = item.split('{').next().unwrap_or(item);
            let generic = signature.contains("gentype");
            entries.extend(names.iter().map(|name| (name.to_string(), text.len(), item.len(), generic)));
            text += item;
            text.push('\n');
            rest = rest[item.len()..].trim_start();
        }
    }

    // The names lie together, so that a search touches few pages.
    entries.sort();
    let mut index = String::from("[\n");
    for (name, start, length, generic) in entries {
        let (name_range, range) = ((text.len(), text.len() + name.len()), (start, start + length));
        let _ = writeln!(index, "Item {{ name: {name_range:?}, text: {range:?}, generic: {generic} }},");
        text += &name;
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("library.cl"), text)?;
    fs::write(out.join("library.rs"), index + "]")
}

fn find_sources(folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            find_sources(&path, files)?;
        } else if path.extension().is_some_and(|extension| extension == "cl") {
            files.push(path);
        }
    }
    Ok(())
}

/// Drops comments, indentation and empty lines. The library has no string or character literals.
fn strip_comments(mut source: &str) -> String {
    let mut code = String::new();
    while let Some(start) = source.as_bytes().windows(2).position(|pair| pair == b"//" || pair == b"/*") {
        code += &source[..start];
        code.push(' ');
        let comment = &source[start..];
        let end =
            if comment.starts_with("//") { comment.find('\n') } else { comment.find("*/").map(|n| n + 2) };
        source = &comment[end.unwrap_or(comment.len())..];
    }
    code += source;
    code.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

/// Words and single punctuation marks, each with the offset of its end.
fn tokens(source: &str) -> impl Iterator<Item = (&str, usize)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let rest = source[end..].trim_start();
        let word = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(rest.len());
        let length = word.max(rest.chars().next()?.len_utf8());
        end = source.len() - rest.len() + length;
        Some((&rest[..length], end))
    })
}

/// The first item of `source`, and the names that it declares.
fn next_item(source: &str) -> Option<(&str, Vec<&str>)> {
    let mut names = Vec::new();
    let (mut depth, mut previous) = (0, "");
    let (mut is_function, mut in_enum, mut in_initializer) = (false, false, false);
    for (token, end) in tokens(source) {
        let follows_name = previous.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && !["__attribute__", "enum", "struct", "union"].contains(&previous);
        if depth == 0 && !in_initializer && follows_name && ["(", "[", "{", "=", ",", ";"].contains(&token) {
            names.push(previous);
            is_function = token == "(";
        }
        if in_enum && depth == 1 && ["{", ","].contains(&previous) && token != "}" {
            names.push(token);
        }
        match token {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            "enum" if depth == 0 => in_enum = true,
            "=" | "," if depth == 0 => in_initializer = token == "=",
            _ => {}
        }
        in_enum &= !is_function;
        if depth == 0 && (token == ";" || (token == "}" && is_function)) {
            names.dedup();
            return (!names.is_empty()).then(|| (&source[..end], names));
        }
        previous = token;
    }
    None
}
