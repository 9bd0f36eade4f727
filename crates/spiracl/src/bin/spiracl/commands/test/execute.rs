//! Building a test file's program, and running one of its tests.

use anyhow::{Context, Result, bail};
use spiracl::Files;
use spiracl::host::{self, Executable, ParameterKind, Target};
use spiracl::options::{Extension, Standard};
use spiracl::runtime::{self, Arg, Device, RangeError};

use crate::commands::device::{DeviceArgs, load_module};
use spiracl::cases::{Code, Config, Kind, Outcome, Test};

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
        let mut options = target.options().clone();
        options.language.standard = config.standard();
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
    for (index, kind, contents) in test.arguments() {
        let parameter =
            parameters.get(index).with_context(|| format!("the kernel has no argument {index}"))?;
        args[index] = match kind {
            Kind::Value(bytes) => Arg::bytes(bytes),
            Kind::Null(size) if parameter.kind == ParameterKind::Local => Arg::Local((*size).try_into()?),
            Kind::Null(_) => Arg::Null,
            Kind::Buffer(_) => Arg::Buffer(device.buffer_from(&contents)?),
            &Kind::Within { whole, offset, size } => match args.get(whole) {
                Some(Arg::Buffer(buffer)) => Arg::Buffer(buffer.slice(offset as u64, size as u64)?),
                _ => bail!("argument {index} is within argument {whole}, which is not an earlier buffer"),
            },
            Kind::Image(_, description) => match device.image_from(*description, &contents) {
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

    test.check(|index| match &args[index] {
        Arg::Buffer(buffer) => Ok(device.read_to_vec(buffer)?),
        Arg::Image(image) => Ok(device.read_image_to_vec(image)?),
        _ => bail!("argument {index} is of different kinds in arg_in and arg_out"),
    })
}
