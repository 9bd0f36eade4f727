//! `spiracl FILE.cl -o OUT.spv`.

mod assembly;
mod dependencies;
mod help;
mod output;

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use spiracl::directx::Description;
use spiracl::options::{Format, Invocation, Product, nearest};
use spiracl::{Compiler, Error, Files, Report, Source};

use crate::terminal::Style;

pub fn main(words: Vec<OsString>) -> ExitCode {
    let mut style = Style::default();
    let outcome = expand_response_files(words).and_then(|words| {
        // An editor that asks for JSON must get it for a mistake among the other options too.
        style.json = words.iter().any(|word| word.as_encoded_bytes().ends_with(b"-diagnostics-format=json"));
        let invocation = Invocation::parse(words)?;
        style = Style { json: invocation.json_diagnostics, color: invocation.color };
        match invocation.query {
            Some(query) => output::write(Path::new("-"), help::answer(query).as_bytes()),
            None => compile(invocation, style),
        }
    });
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            style.show(&error.diagnostics);
            ExitCode::FAILURE
        }
    }
}

/// Replaces each `@FILE` with the words in that file.
fn expand_response_files(words: Vec<OsString>) -> Result<Vec<OsString>, Error> {
    let mut expanded = Vec::with_capacity(words.len());
    for word in words {
        match word.to_str().and_then(|word| word.strip_prefix('@')) {
            Some(path) => {
                let text = String::from_utf8(Source::read(path)?.text).ok();
                let words = text.as_deref().and_then(shlex::split);
                let words =
                    words.ok_or_else(|| Error::new(format!("'{path}' is not a list of quoted words")))?;
                expanded.extend(words.into_iter().map(OsString::from));
            }
            None => expanded.push(word),
        }
    }
    Ok(expanded)
}

fn compile(mut invocation: Invocation, style: Style) -> Result<(), Error> {
    if invocation.inputs.is_empty() {
        if io::stdin().is_terminal() {
            return Err(Error::new("no input files; 'spiracl --help' shows the usage"));
        }
        invocation.inputs.push("-".into());
    }
    let output = output::path(&invocation);
    let sources: Result<_, _> = invocation.inputs.iter().map(|path| read(path)).collect();
    // A mistyped command may have named something precious as its output, so only a sound one clears it.
    let sources = sources?;
    let description_file = output::description_path(&invocation, output.as_deref());
    for path in output.iter().chain(&description_file) {
        output::clear(path, &invocation.inputs)?;
    }
    let built = build(&mut invocation, sources)?;
    style.show(&built.warnings);
    if invocation.write_dependencies {
        dependencies::write(&invocation, output.as_deref(), &built.headers)?;
    }
    if let Some((path, description)) = description_file.zip(built.description) {
        let json = serde_json::to_string_pretty(&description).map_err(Error::new)?;
        output::write(&path, (json + "\n").as_bytes())?;
    }
    output.map_or(Ok(()), |output| output::write(&output, &built.bytes))
}

fn read(path: &Path) -> Result<Source, Error> {
    if path == Path::new("-") {
        return Source::from_reader("stdin.cl", io::stdin().lock());
    }
    Source::read(path).map_err(|mut error| {
        if let Some(word) = path.to_str().filter(|word| !word.contains(['.', '/'])) {
            let commands = crate::commands::summaries();
            let command = nearest(word, commands.iter().map(|(name, _)| name.as_str()));
            error.diagnostics[0].help = command.map(|name| format!("did you mean 'spiracl {name}'?"));
        }
        error
    })
}

struct Built {
    bytes: Vec<u8>,
    warnings: Vec<Report>,
    headers: Vec<PathBuf>,
    description: Option<Description>,
}

fn build(invocation: &mut Invocation, sources: Vec<Source>) -> Result<Built, Error> {
    let format = invocation.format();
    let options = std::mem::take(&mut invocation.options);
    let files = Files::default();
    let (bytes, warnings) = match invocation.product {
        Product::Preprocessed => spiracl::preprocess(sources, &options, &files)?,
        Product::Nothing => (Vec::new(), spiracl::check(sources, &options, &files)?),
        _ if format != Format::Spirv => {
            let artifact = Compiler::new(options).emit(sources, format)?;
            return Ok(Built {
                bytes: artifact.bytes,
                warnings: artifact.warnings,
                headers: artifact.dependencies,
                description: artifact.description,
            });
        }
        product => {
            let module = Compiler::new(options).compile(sources)?;
            let bytes = match product {
                Product::CList => module.to_c_list().into_bytes(),
                Product::Assembly => assembly::text(module.words())?.into_bytes(),
                _ => module.to_bytes(),
            };
            return Ok(Built {
                bytes,
                warnings: module.warnings().into(),
                headers: module.dependencies().into(),
                description: None,
            });
        }
    };
    Ok(Built { bytes, warnings, headers: files.into_dependencies(), description: None })
}
