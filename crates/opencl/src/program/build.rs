//! Building, compiling and linking. All three finish before they return, and then call back.

// OpenCL fixes these signatures.
#![allow(clippy::too_many_arguments)]

use super::binary::{Binary, SOURCE_NAME, Unit};
use super::dump::Dump;
use super::headers::Snapshot;
use super::{Build, Origin, Program, choose_devices};
use crate::context::Context;
use crate::device::{self, Device};
use crate::error::{OrCode, Result, fail, require};
use crate::ffi::{Callback, Handles, HostPtr, ObjectNotify, Out, Ref, Text};
use crate::log;
use opencl_sys::*;
use spiracl::host::{self, Executable, Target};
use spiracl::{Files, MemoryIncludes, Options, Report, Source};
use std::ffi::c_char;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering;
use std::sync::{Arc, LazyLock};

/// The codes for bad options and for a bad program.
type Codes = (cl_int, cl_int);

const BUILDING: Codes = (CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE);
const COMPILING: Codes = (CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE);
const LINKING: Codes = (CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE);

/// Why a step failed, for its log.
enum Failure {
    Options(String),
    Program(String),
}

impl From<spiracl::Error> for Failure {
    fn from(error: spiracl::Error) -> Self {
        Self::Program(error.to_string())
    }
}

impl From<host::Error> for Failure {
    fn from(error: host::Error) -> Self {
        Self::Program(error.to_string())
    }
}

type Outcome<T> = std::result::Result<T, Failure>;

fn parse_options(target: &Target, text: &str) -> Outcome<Options> {
    let mut options = device::for_driver(target.options().clone());
    options.apply_str(text).map_err(|error| Failure::Options(format!("error: {error}")))?;
    Ok(options)
}

fn render(warnings: &[Report]) -> String {
    warnings.iter().map(|report| report.render(false)).collect()
}

impl Build {
    fn running(self, executable: Executable, describes_arguments: bool) -> Self {
        Self {
            log: render(executable.warnings()),
            binary_type: CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
            executable: Some(executable),
            describes_arguments,
            ..self
        }
    }
}

/// Runs `step` for each device and records what came of it. A failure keeps a program's binary if
/// that is all it has.
fn for_each_device(
    program: &Ref<Program>,
    devices: &[Ref<Device>],
    options: &str,
    codes: Codes,
    step: impl Fn(&Ref<Device>, &Target, &Build) -> Outcome<Build>,
) -> Result<()> {
    let targets = devices
        .iter()
        .map(|device| Ok((program.index_of(device)?, device.target()?)))
        .collect::<Result<Vec<_>>>()?;
    let before = {
        let mut builds = program.builds.lock();
        let idle = targets.iter().all(|&(index, _)| builds[index].status != CL_BUILD_IN_PROGRESS);
        require(idle && program.kernel_count.load(Ordering::Relaxed) == 0, CL_INVALID_OPERATION)?;
        let before = builds.clone();
        targets.iter().for_each(|&(index, _)| builds[index].status = CL_BUILD_IN_PROGRESS);
        before
    };
    let mut result = Ok(());
    for (device, (index, target)) in devices.iter().zip(targets) {
        let dump = Dump::start(program.source(), options);
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let build = step(device, target, &before[index])?;
            build.executable.iter().try_for_each(Executable::lower_all)?;
            Ok(build)
        }));
        let mut build = match outcome
            .unwrap_or_else(|_| Err(Failure::Program("error: internal error in the compiler".into())))
        {
            Ok(build) => Build { status: CL_BUILD_SUCCESS, ..build },
            Err(failure) => {
                let (code, log) = match failure {
                    Failure::Options(log) => (codes.0, log),
                    Failure::Program(log) => (codes.1, log),
                };
                log::at(log::FAILURES, format_args!("{log}"));
                result = result.and(fail(code));
                let kept =
                    if let Origin::Binaries = program.origin { before[index].clone() } else { Build::NONE };
                Build { status: CL_BUILD_ERROR, log: log + "\n", executable: None, ..kept }
            }
        };
        build.options = options.into();
        dump.finish(&build);
        program.builds.lock()[index] = build;
    }
    result
}

fn build_source(target: &Target, text: &[u8], option_text: &str) -> Outcome<Build> {
    let (options, headers) = (parse_options(target, option_text)?, Snapshot::default());
    let source = Source::new(SOURCE_NAME, text);
    let executable = target.build(vec![source.clone()], &options, &headers)?;
    let (option_text, describes_arguments) = (option_text.to_string(), options.output.kernel_argument_info);
    let binary = move || {
        // The same source, options and headers have just been through the preprocessor.
        let text = spiracl::preprocess(vec![source], &options, &headers.freeze())
            .map(|(text, _)| text)
            .unwrap_or_default();
        Binary::Units(CL_PROGRAM_BINARY_TYPE_EXECUTABLE, vec![Unit { options: option_text, text }])
    };
    Ok(Build { binary: Some(Arc::new(LazyLock::new(Box::new(binary)))), ..Build::NONE }
        .running(executable, describes_arguments))
}

fn link_units(target: &Target, units: Vec<Unit>) -> Outcome<Build> {
    let prepare = |unit: &Unit| {
        let mut options = parse_options(target, &unit.options)?;
        // Compiling the unit has used the first and shown the second.
        (options.preprocessor, options.warnings.ignore) = (Default::default(), true);
        Ok((Source::new(unit.name(), unit.text.clone()), options))
    };
    let prepared = units.iter().map(prepare).collect::<Outcome<Vec<_>>>()?;
    let describes_arguments = prepared.iter().any(|(_, options)| options.output.kernel_argument_info);
    let executable = target.link(&prepared)?;
    Ok(Build::holding(Binary::Units(CL_PROGRAM_BINARY_TYPE_EXECUTABLE, units))
        .running(executable, describes_arguments))
}

/// A binary keeps the options that it was made with.
fn build_binary(target: &Target, before: &Build, option_text: &str) -> Outcome<Build> {
    parse_options(target, option_text)?;
    match before.binary.as_deref().map(LazyLock::force) {
        Some(Binary::Module(words)) => Ok(before.clone().running(target.load(words)?, true)),
        Some(Binary::Units(_, units)) => link_units(target, units.clone()),
        None => Err(Failure::Program("error: the program has neither source nor a binary".into())),
    }
}

/// Some applications make kernels straight from an executable binary, and other drivers let them.
pub fn build_if_skipped(program: &Ref<Program>) {
    let unbuilt = |build: &Build| {
        build.status == CL_BUILD_NONE && build.binary_type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE
    };
    if program.builds.lock().iter().all(unbuilt) {
        // A failure leaves the program with no executable, which the caller reports.
        let _ = for_each_device(program, &program.devices, "", BUILDING, |_, target, before| {
            build_binary(target, before, "")
        });
    }
}

/// Calls back unless the call was refused outright.
fn notify(program: &Ref<Program>, callback: Callback<ObjectNotify>, result: Result<()>) -> Result<()> {
    if !result.is_err_and(|error| error.0 == CL_INVALID_OPERATION) {
        callback.call(program.raw());
    }
    result
}

pub fn build(
    program: Ref<Program>,
    count: cl_uint,
    devices: Handles<Device>,
    options: Text,
    callback: Callback<ObjectNotify>,
    data: HostPtr,
) -> Result<()> {
    let (callback, options) = (callback.with(data)?, options.get().unwrap_or_default());
    let devices = choose_devices(&program.devices, count, &devices)?;
    let result =
        for_each_device(&program, &devices, &options, BUILDING, |_, target, before| match &program.origin {
            Origin::Source(text) => build_source(target, text, &options),
            Origin::Il(il) => link_units(target, vec![il.unit(&options)]),
            Origin::Binaries => build_binary(target, before, &options),
        });
    notify(&program, callback, result)
}

pub fn compile(
    program: Ref<Program>,
    count: cl_uint,
    devices: Handles<Device>,
    options: Text,
    header_count: cl_uint,
    headers: Handles<Program>,
    names: Out<*const c_char>,
    callback: Callback<ObjectNotify>,
    data: HostPtr,
) -> Result<()> {
    let (callback, option_text) = (callback.with(data)?, options.get().unwrap_or_default());
    let devices = choose_devices(&program.devices, count, &devices)?;
    require(names.is_null() == (header_count == 0), CL_INVALID_VALUE)?;
    let mut embedded = MemoryIncludes::new();
    for (index, header) in headers.get::<Vec<_>>(header_count, CL_INVALID_VALUE)?.iter().enumerate() {
        let name = String::from_utf8_lossy(names.string(index, None).or_code(CL_INVALID_VALUE)?);
        embedded.add(&*name, header.source().or_code(CL_INVALID_OPERATION)?.to_vec());
    }
    require(!matches!(program.origin, Origin::Binaries), CL_INVALID_OPERATION)?;
    let result = for_each_device(&program, &devices, &option_text, COMPILING, |_, target, _| {
        let mut unit = match &program.origin {
            Origin::Il(il) => il.unit(&option_text),
            _ => Unit { options: option_text.clone(), text: program.source().unwrap_or_default().into() },
        };
        let (options, includes) = (parse_options(target, &unit.options)?, Files::behind(&embedded));
        let source = Source::new(unit.name(), unit.text.clone());
        let log = render(&spiracl::check(vec![source.clone()], &options, &includes)?);
        if !unit.is_spirv() {
            unit.text = spiracl::preprocess(vec![source], &options, &includes)?.0;
        }
        Ok(Build { log, ..Build::holding(Binary::Units(CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, vec![unit])) })
    });
    notify(&program, callback, result)
}

/// The units that a program offers the linker for a device, if it has an object or a library.
fn units_of(program: &Program, device: &Ref<Device>) -> Option<Vec<Unit>> {
    let build = program.builds.lock()[program.index_of(device).ok()?].clone();
    let linkable =
        build.binary_type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE && build.status != CL_BUILD_IN_PROGRESS;
    match &**build.binary.filter(|_| linkable)? {
        Binary::Units(_, units) => Some(units.clone()),
        Binary::Module(_) => None,
    }
}

/// Whether the options make a library. The math options only permit, so linking ignores them.
fn parse_link_options(text: &str) -> Option<bool> {
    const MATH: [&str; 7] = [
        "-cl-denorms-are-zero",
        "-cl-no-signed-zeros",
        "-cl-no-signed-zeroes",
        "-cl-unsafe-math-optimizations",
        "-cl-finite-math-only",
        "-cl-fast-relaxed-math",
        "-cl-no-subgroup-ifp",
    ];
    let library = text.split_whitespace().any(|word| word == "-create-library");
    let known = |word| {
        MATH.contains(&word) || (library && matches!(word, "-create-library" | "-enable-link-options"))
    };
    // Hosts often pass their compiler options again.
    let others: Vec<_> = text.split_whitespace().filter(|&word| !known(word)).collect();
    (!others.contains(&"-enable-link-options") && Options::default().apply_str(&others.join(" ")).is_ok())
        .then_some(library)
}

pub fn link(
    context: Ref<Context>,
    count: cl_uint,
    devices: Handles<Device>,
    options: Text,
    input_count: cl_uint,
    inputs: Handles<Program>,
    callback: Callback<ObjectNotify>,
    data: HostPtr,
) -> Result<(Ref<Program>, Result<()>)> {
    let (callback, options) = (callback.with(data)?, options.get().unwrap_or_default());
    require(input_count != 0, CL_INVALID_VALUE)?;
    let inputs: Vec<_> = inputs.get(input_count, CL_INVALID_VALUE)?;
    let devices = choose_devices(&context.devices, count, &devices)?;
    let library = parse_link_options(&options).or_code(CL_INVALID_LINKER_OPTIONS)?;

    // For each device, either every input has something to link or none has.
    let mut linked = Vec::new();
    for device in &devices {
        match inputs.iter().filter(|input| units_of(input, device).is_some()).count() {
            0 => {}
            count if count == inputs.len() => linked.push(device.clone()),
            _ => return fail(CL_INVALID_OPERATION),
        }
    }
    require(!linked.is_empty(), CL_INVALID_OPERATION)?;
    let builds = vec![Build::NONE; devices.len()];
    let program = Program::create(context, devices, Origin::Binaries, builds);
    let result = for_each_device(&program, &linked, &options, LINKING, |device, target, _| {
        let units = inputs.iter().filter_map(|input| units_of(input, device)).flatten().collect();
        if library {
            Ok(Build::holding(Binary::Units(CL_PROGRAM_BINARY_TYPE_LIBRARY, units)))
        } else {
            link_units(target, units)
        }
    });
    Ok((program.clone(), notify(&program, callback, result)))
}
