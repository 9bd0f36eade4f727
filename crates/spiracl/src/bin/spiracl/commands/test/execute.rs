//! Building a test file's program, and running one of its tests.

use anyhow::{Context, Result, bail, ensure};
use spiracl::Files;
use spiracl::host::{self, Executable, ParameterKind, Target};
use spiracl::options::{Extension, Options, Standard};
use spiracl::runtime::{self, Arg, Device, RangeError};

use super::Outcome;
use super::argument::{Argument, Kind};
use super::config::{Code, Config, Test};
use crate::commands::device::{DeviceArgs, load_module};

/// What an output holds before the kernel runs, so that a missing store is seen.
const UNWRITTEN: u8 = 0xcd;

/// The options that the file is built with, before its own: OpenCL C 1.2 unless it needs another version.
fn base_options(target: &Target, config: &Config) -> Options {
    let mut options = target.options().clone();
    options.language.standard = match config.max_version.unwrap_or(12).min(12).max(config.min_version) {
        ..=10 => Standard::Cl1_0,
        11 => Standard::Cl1_1,
        12 => Standard::Cl1_2,
        13..=20 => Standard::Cl2_0,
        _ => Standard::Cl3_0,
    };
    options
}

/// The first of the file's requirements that is not met.
pub fn unmet_requirement(target: &Target, config: &Config) -> Result<Option<String>> {
    let device = &target.device().info().name;
    for (pattern, what, name) in
        [(&config.platform_regex, "platform", "spiracl"), (&config.device_regex, "device", device)]
    {
        if let Some(pattern) = pattern
            && !regex_lite::Regex::new(pattern).with_context(|| format!("{what}_regex"))?.is_match(name)
        {
            return Ok(Some(format!("a {what} that matches '{pattern}'")));
        }
    }
    if config.min_version > 30 {
        return Ok(Some(format!("OpenCL C {}.{}", config.min_version / 10, config.min_version % 10)));
    }
    let mut options = target.options().clone();
    options.language.standard = Standard::Cl3_0;
    let lacks = |name: &&String| !Extension::from_name(name).is_some_and(|extension| options.has(extension));
    Ok(config.required.iter().find(lacks).cloned())
}

/// The inner error is the compiler's refusal, which a file may expect.
pub fn build(
    target: &Target,
    args: &DeviceArgs,
    config: &mut Config,
) -> Result<Result<Executable, spiracl::Error>> {
    let source = match config
        .code
        .take()
        .context("there is no program: add [program source] or program_source_file")?
    {
        Code::Module(path) => return load_module(target, &path).map(Ok),
        Code::Source(source) => source,
    };
    let build = || {
        let mut options = base_options(target, config);
        options.apply_str(&config.build_options).map_err(spiracl::Error::from)?;
        args.apply(&mut options)?;
        let executable = target.build(vec![source], &options, &Files::default())?;
        // With no test to use them, kernels would never reach the back end.
        for signature in executable.signatures().iter().filter(|_| config.tests.is_empty()) {
            executable.kernel(&signature.name)?.lower()?;
        }
        Ok(executable)
    };
    match build() {
        Ok(executable) => Ok(Ok(executable)),
        Err(host::Error::Compile(error)) => Ok(Err(error)),
        Err(error) => Err(error.into()),
    }
}

pub fn run(device: &Device, executable: &Executable, test: &Test) -> Result<Outcome> {
    let kernel = executable.kernel(test.settings.kernel.as_deref().context("there is no kernel_name")?)?;
    let parameters = &kernel.signature().parameters;
    let mut args = vec![Arg::Unset; parameters.len()];
    let is_input = |output: &&Argument| test.inputs.iter().any(|input| input.index == output.index);
    let blank_outputs = test.outputs.iter().filter(|output| !is_input(output)).map(|output| (output, true));
    for (argument, blank) in test.inputs.iter().map(|input| (input, false)).chain(blank_outputs) {
        let index = argument.index;
        let parameter =
            parameters.get(index).with_context(|| format!("the kernel has no argument {index}"))?;
        let contents = |bytes: &[u8]| if blank { vec![UNWRITTEN; bytes.len()] } else { bytes.to_vec() };
        args[index] = match &argument.kind {
            Kind::Value(bytes) => Arg::bytes(bytes),
            Kind::Null(size) if parameter.kind == ParameterKind::Local => Arg::Local((*size).try_into()?),
            Kind::Null(_) => Arg::Null,
            Kind::Buffer(data) => Arg::Buffer(device.buffer_from(&contents(&data.bytes))?),
            Kind::Image(data, description) => match device.image_from(*description, &contents(&data.bytes)) {
                Err(runtime::Error::Unsupported(feature)) => return Ok(Outcome::Unsupported(feature)),
                image => Arg::Image(image?),
            },
            Kind::Sampler(mask) => Arg::Sampler(*mask),
        };
    }

    match kernel.launch(&args, &test.settings.range()) {
        Err(host::Error::Runtime(runtime::Error::Range(
            RangeError::GroupSize { local, .. } | RangeError::ItemSize { local, .. },
        ))) if !local.contains(&0) => return Ok(Outcome::Unsupported(format!("work-groups of {local:?}"))),
        launched => device.wait(launched?)?,
    }

    let mut problems = Vec::new();
    for Argument { index, kind } in &test.outputs {
        let (expected, result) = match (kind, &args[*index]) {
            (Kind::Buffer(data), Arg::Buffer(buffer)) => (data, device.read_to_vec(buffer)?),
            (Kind::Image(data, _), Arg::Image(image)) => (data, device.read_image_to_vec(image)?),
            _ => bail!("argument {index} is of different kinds in arg_in and arg_out"),
        };
        ensure!(result.len() >= expected.bytes.len(), "argument {index} is longer in arg_out than in arg_in");
        let differences = expected.differences(&result);
        if !test.settings.expect_fail {
            problems.extend(differences.iter().map(|difference| format!("argument {index}{difference}")));
        } else if differences.is_empty() {
            problems.push(format!("argument {index} matches, but expect_test_fail says that it should not"));
        }
    }
    Ok(if problems.is_empty() { Outcome::Pass } else { Outcome::Fail(problems.join("\n")) })
}
