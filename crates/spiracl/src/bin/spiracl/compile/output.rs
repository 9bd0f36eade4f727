//! The output file: whole and fresh, or absent.

use std::fs;
use std::path::{Path, PathBuf};

use spiracl::Error;
use spiracl::options::{Format, Invocation, Product, Target};

pub fn is_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// Where the product goes, if there is one.
pub fn path(invocation: &Invocation) -> Option<PathBuf> {
    let format = invocation.format();
    let default = match invocation.product {
        Product::Assembly if format == Format::Spirv => "a.spvasm",
        Product::Binary | Product::Assembly => &format!("a.{}", format.name()),
        Product::CList => "a.spvinc",
        Product::Preprocessed => "-",
        Product::Nothing => return None,
    };
    Some(invocation.output.clone().unwrap_or_else(|| default.into()))
}

/// Where a DirectX shader's description goes: by default beside the `output`, unless that is a stream or a device.
pub fn description_path(invocation: &Invocation, output: Option<&Path>) -> Option<PathBuf> {
    let makes_shader =
        invocation.options.target == Target::DirectX && invocation.product != Product::Preprocessed;
    let output = output.filter(|_| makes_shader)?;
    invocation.description.clone().or_else(|| {
        let mut beside = output.as_os_str().to_owned();
        beside.push(".json");
        (!is_stream(output) && fs::symlink_metadata(output).ok().is_none_or(|file| file.is_file()))
            .then(|| beside.into())
    })
}

/// Removes the output of an earlier run, so that no failure from here on can leave it looking current.
pub fn clear(path: &Path, inputs: &[PathBuf]) -> Result<(), Error> {
    let Some(existing) = fs::metadata(path).ok().filter(|file| file.is_file() && !is_stream(path)) else {
        return Ok(());
    };
    // Lengths rule out nearly every input for less than the price of resolving it.
    let is_output = |input: &&PathBuf| {
        fs::metadata(input).is_ok_and(|file| file.len() == existing.len())
            && fs::canonicalize(input).ok() == fs::canonicalize(path).ok()
    };
    if let Some(input) = inputs.iter().find(is_output) {
        return Err(Error::new(format!("the output would overwrite the input '{}'", input.display())));
    }
    remove(path);
    Ok(())
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let outcome = if is_stream(path) {
        crate::terminal::print(bytes)
    } else {
        fs::write(path, bytes).inspect_err(|_| remove(path))
    };
    outcome.map_err(|error| Error::new(format!("cannot write '{}': {error}", path.display())))
}

/// Links and devices such as `/dev/null` stay. Where removal fails, writing will explain why.
fn remove(path: &Path) {
    if fs::symlink_metadata(path).is_ok_and(|file| file.is_file()) {
        let _ = fs::remove_file(path);
    }
}
