//! `-MD`: the files that were read, as a rule for Make or Ninja.

use std::path::{Path, PathBuf};

use spiracl::Error;
use spiracl::options::Invocation;

use super::output::{self, is_stream};

pub fn write(invocation: &Invocation, output: Option<&Path>, headers: &[PathBuf]) -> Result<(), Error> {
    let inputs = || invocation.inputs.iter().filter(|input| !is_stream(input));
    // With no output file, GCC names the rule and its file after the source.
    let product = match output.filter(|output| !is_stream(output)) {
        Some(output) => output.to_path_buf(),
        None => Path::new(inputs().find_map(|input| input.file_name()).unwrap_or("a".as_ref()))
            .with_extension("spv"),
    };
    let mut rule = match &invocation.dependency_target {
        Some(target) => target.as_bytes().to_vec(),
        None => escape(&product)?,
    };
    rule.push(b':');
    for file in inputs().chain(headers) {
        rule.extend(b" \\\n  ");
        rule.extend(escape(file)?);
    }
    rule.push(b'\n');
    for header in headers.iter().filter(|_| invocation.phony_headers) {
        rule.push(b'\n');
        rule.extend(escape(header)?);
        rule.extend(b":\n");
    }
    let file = invocation.dependency_file.clone().unwrap_or_else(|| product.with_extension("d"));
    output::clear(&file, &invocation.inputs)?;
    output::write(&file, &rule)
}

/// The path as one word of a rule.
fn escape(path: &Path) -> Result<Vec<u8>, Error> {
    let mut word = Vec::new();
    let mut backslashes = 0;
    for &byte in path.as_os_str().as_encoded_bytes() {
        match byte {
            b'\n' | b'\r' => return Err(Error::new(format!("a Make rule cannot name {path:?}"))),
            b' ' | b'\t' | b'#' => word.extend(std::iter::repeat_n(b'\\', backslashes + 1)),
            b'$' => word.push(b'$'),
            _ => {}
        }
        backslashes = if byte == b'\\' { backslashes + 1 } else { 0 };
        word.push(byte);
    }
    Ok(word)
}
