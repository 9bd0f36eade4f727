//! `spiracl run`: compiles a kernel, runs it once, and prints or saves what it wrote.

mod argument;
mod files;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use spiracl::host::{Executable, Kernel, Numeric, ParameterKind, Signature, Target};
use spiracl::runtime::{Arg, Device, Range};
use spiracl::{Files, InputKind, Source};

use super::device::{DeviceArgs, load_module};
use crate::terminal::{Style, complain};
use argument::{Argument, examples, parse_sizes};
use files::{Array, has_extension};
use spiracl::cases::values;

/// Of a longer result, only this many elements are printed.
const PRINTED_ELEMENTS: usize = 256;

const AFTER_HELP: &str = "\
Values:
  number or vector  2.5   1,2,3,4
  buffer            1,2,3   zeros:1024   range:640x480   random:16   in.npy   null
  local memory      256 (elements)
  image             in.png   in.npy   640x480   640x480:R:FLOAT
  sampler           linear,repeat,normalized
Put a type in front where the kernel does not give one: uint:1,2 or float4:zeros:16.

Compiler options, such as -O0 or -D NAME=1, may stand anywhere.

Example:
  spiracl run examples/saxpy.cl a=2 x=1,2,3 y=10,20,30";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// OpenCL C, LLVM IR, bitcode, OpenCL SPIR-V, or a Vulkan module with reflection
    file: PathBuf,
    /// The kernel's arguments, as NAME=VALUE or in order
    #[arg(value_name = "NAME=VALUE")]
    arguments: Vec<String>,
    /// The kernel to run [default: the only one]
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// The range, such as 1024 or 640x480 [default: the shape of the first output]
    #[arg(long, value_name = "SIZES")]
    global: Option<String>,
    /// The work-group size [default: chosen for the device]
    #[arg(long, value_name = "SIZES")]
    local: Option<String>,
    /// The first global id
    #[arg(long, value_name = "SIZES")]
    offset: Option<String>,
    /// Write an argument to a .npy or .png file instead of printing it
    #[arg(long, value_name = "NAME=FILE")]
    save: Vec<String>,
    /// Report how long compiling, making the pipeline and running took
    #[arg(long)]
    time: bool,
    #[command(flatten)]
    device: DeviceArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let target = args.device.open()?;
    let device = target.device();
    let mut options = target.options().clone();
    args.device.apply(&mut options)?;

    let started = Instant::now();
    let kernel = choose_kernel(&build(&target, &args.file, &options)?, args.kernel.as_deref())?;
    kernel.lower()?;
    let compile_time = started.elapsed();

    let signature = kernel.signature();
    let saves = args.save.iter().map(|save| parse_save(signature, save)).collect::<Result<Vec<_>>>()?;
    let arguments = parse_arguments(device, signature, &args.arguments)?;
    let values: Vec<_> = arguments.iter().map(|argument| argument.value.clone()).collect();
    let range = range(&args, signature, &arguments)?;

    let started = Instant::now();
    kernel.prepare(&values, &range)?;
    let pipeline_time = started.elapsed();
    let start = device.timestamp()?;
    kernel.launch(&values, &range)?;
    let end = device.timestamp()?;
    device.finish()?;

    for (index, (parameter, argument)) in signature.parameters.iter().zip(&arguments).enumerate() {
        let paths: Vec<_> = saves.iter().filter(|(saved, _)| *saved == index).map(|(_, path)| path).collect();
        if (paths.is_empty() && !parameter.is_output()) || argument.shape.is_empty() {
            continue;
        }
        let Some(array) = argument.read(device)? else { continue };
        if paths.is_empty() {
            println!("{} = {}", parameter.name, show(argument.element, &array));
        }
        paths.into_iter().try_for_each(|path| array.write(path))?;
    }
    if args.time {
        let kernel_time = end.nanoseconds().zip(start.nanoseconds()).map_or(0, |(end, start)| end - start);
        for (name, time) in [
            ("compile", compile_time),
            ("pipeline", pipeline_time),
            ("kernel", Duration::from_nanos(kernel_time)),
        ] {
            complain(&format!("{name:<9}{:>10.3} ms\n", time.as_secs_f64() * 1e3));
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn build(target: &Target, path: &Path, options: &spiracl::Options) -> Result<Executable> {
    let source = Source::read(path)?;
    if source.kind(options) == InputKind::SpirV && !spiracl_spirv_reader::is_for_opencl(&source.text) {
        return load_module(target, path);
    }
    let executable = target.build(vec![source], options, &Files::default())?;
    Style::default().show(executable.warnings());
    Ok(executable)
}

fn choose_kernel(executable: &Executable, name: Option<&str>) -> Result<Kernel> {
    let names: Vec<_> = executable.signatures().iter().map(|signature| signature.name.as_str()).collect();
    match (name, &names[..]) {
        (Some(name), _) | (None, &[name]) => Ok(executable.kernel(name)?),
        (None, []) => bail!("the program has no kernel; declare one with `kernel void`"),
        (None, _) => bail!("the program has several kernels; choose one with --kernel: {}", names.join(", ")),
    }
}

fn find_parameter(signature: &Signature, name: &str) -> Result<usize> {
    let names: Vec<_> = signature.parameters.iter().map(|parameter| parameter.name.as_str()).collect();
    let index = names.iter().position(|other| *other == name);
    index.with_context(|| {
        format!("'{}' has no parameter '{name}'; it has: {}", signature.name, names.join(", "))
    })
}

fn parse_save<'a>(signature: &Signature, text: &'a str) -> Result<(usize, &'a Path)> {
    let (name, path) = text.split_once('=').context("--save takes NAME=FILE")?;
    let (index, path) = (find_parameter(signature, name)?, Path::new(path));
    let kind = signature.parameters[index].kind;
    ensure!(
        matches!(kind, ParameterKind::Buffer | ParameterKind::Image(_)),
        "'{name}' cannot be saved: it is not a buffer or an image"
    );
    ensure!(
        has_extension(path, "npy") || has_extension(path, "png"),
        "--save writes a .npy or .png file, not '{}'",
        path.display()
    );
    Ok((index, path))
}

fn parse_arguments(device: &Device, signature: &Signature, words: &[String]) -> Result<Vec<Argument>> {
    let mut texts = vec![None; signature.parameters.len()];
    let mut unnamed = Vec::new();
    for word in words {
        match word.split_once('=') {
            Some((name, text)) => ensure!(
                texts[find_parameter(signature, name)?].replace(text).is_none(),
                "'{name}' is given twice"
            ),
            None => unnamed.push(word.as_str()),
        }
    }
    let mut unnamed = unnamed.into_iter();
    let mut arguments = Vec::new();
    for (parameter, text) in signature.parameters.iter().zip(texts) {
        let (name, wanted, examples) = (&parameter.name, parameter.describe(), examples(parameter));
        let text =
            text.or_else(|| unnamed.next()).or((parameter.kind == ParameterKind::Unknown).then_some(""));
        let text = text.with_context(|| {
            format!("'{name}' needs {wanted}: add {name}=VALUE, where VALUE is {examples}")
        })?;
        match Argument::parse(device, parameter, text) {
            Ok(argument) => arguments.push(argument),
            Err(error) => bail!("argument '{name}': {error:#}\nIt takes {wanted}: {examples}"),
        }
    }
    if let Some(extra) = unnamed.next() {
        bail!("'{extra}' is one argument too many: '{}' takes {}", signature.name, arguments.len());
    }
    Ok(arguments)
}

fn range(args: &Args, signature: &Signature, arguments: &[Argument]) -> Result<Range> {
    let mut outputs =
        signature.parameters.iter().zip(arguments).filter(|(parameter, _)| parameter.is_output());
    let output = outputs
        .find(|(_, argument)| !matches!(argument.value, Arg::Null))
        .map(|(_, argument)| &argument.shape);
    let global = match (&args.global, output) {
        (Some(sizes), _) => parse_sizes(sizes)?,
        (None, Some(shape)) if (1..=3).contains(&shape.len()) => {
            shape.iter().rev().map(|&along| along.try_into()).collect::<Result<_, _>>()?
        }
        (None, _) => bail!("no output gives the size of the range; add --global, as in --global 1024"),
    };
    let matching = |text: &Option<String>, option: &str| {
        let sizes = text.as_deref().map(parse_sizes).transpose()?;
        ensure!(
            sizes.as_ref().is_none_or(|sizes| sizes.len() == global.len()),
            "{option} needs as many sizes as the range {global:?}"
        );
        Ok(sizes)
    };
    let range = Range::new(&global).with_offset(&matching(&args.offset, "--offset")?.unwrap_or_default());
    Ok(matching(&args.local, "--local")?.map_or(range, |local| range.with_local(&local)))
}

fn show(Numeric { scalar, lanes }: Numeric, array: &Array) -> String {
    let vectors = array.bytes.chunks(lanes * scalar.size());
    let hidden = vectors.len().saturating_sub(PRINTED_ELEMENTS);
    let vector = |bytes| {
        let numbers: Vec<_> = values::lanes(Numeric { scalar, lanes: 1 }, bytes)
            .map(|bits| values::show(scalar, bits))
            .collect();
        if lanes == 1 { numbers.concat() } else { format!("({})", numbers.join(", ")) }
    };
    let mut shown: Vec<_> = vectors.take(PRINTED_ELEMENTS).map(vector).collect();
    shown.extend((hidden != 0).then(|| format!("... {hidden} more, which --save keeps")));
    format!("[{}]", shown.join(", "))
}
