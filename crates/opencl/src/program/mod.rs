//! Programs: source, SPIR-V or binaries, and what has been built from them for each device.

mod binary;
pub mod build;
mod dump;
mod headers;
pub mod il;

use crate::context::Context;
use crate::device::Device;
use crate::error::{OrCode, Result, fail, require};
use crate::ffi::{Handles, In, Info, Kind, Out, Ref, Text};
use binary::Binary;
use opencl_sys::*;
use parking_lot::Mutex;
use spiracl::host::Executable;
use std::ffi::c_char;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, LazyLock};

pub struct Program {
    pub context: Ref<Context>,
    pub devices: Vec<Ref<Device>>,
    origin: Origin,
    /// One for each device.
    builds: Mutex<Vec<Build>>,
    /// While it has kernels, it cannot be built again.
    pub kernel_count: AtomicUsize,
}

enum Origin {
    Source(Vec<u8>),
    Il(il::Il),
    /// Given, or made by linking.
    Binaries,
}

/// Few applications ask for a binary, so a build from source makes its own only then.
type LazyBinary = Arc<LazyLock<Binary, Box<dyn FnOnce() -> Binary + Send>>>;

#[derive(Clone)]
struct Build {
    status: cl_build_status,
    options: String,
    log: String,
    binary_type: cl_program_binary_type,
    binary: Option<LazyBinary>,
    executable: Option<Executable>,
    /// Whether its kernels answer `clGetKernelArgInfo`.
    describes_arguments: bool,
}

impl Kind for Program {
    const INVALID: cl_int = CL_INVALID_PROGRAM;
}

impl Build {
    const NONE: Self = Self {
        status: CL_BUILD_NONE,
        options: String::new(),
        log: String::new(),
        binary_type: CL_PROGRAM_BINARY_TYPE_NONE,
        binary: None,
        executable: None,
        describes_arguments: false,
    };

    fn holding(binary: Binary) -> Self {
        Self {
            binary_type: binary.binary_type(),
            binary: Some(Arc::new(LazyLock::new(Box::new(|| binary)))),
            ..Self::NONE
        }
    }

    fn encode(&self) -> Vec<u8> {
        self.binary.as_ref().map(|binary| binary.encode()).unwrap_or_default()
    }
}

impl Program {
    fn create(
        context: Ref<Context>,
        devices: Vec<Ref<Device>>,
        origin: Origin,
        builds: Vec<Build>,
    ) -> Ref<Self> {
        Ref::new(Self {
            context,
            devices,
            origin,
            builds: Mutex::new(builds),
            kernel_count: AtomicUsize::new(0),
        })
    }

    fn source(&self) -> Option<&[u8]> {
        if let Origin::Source(text) = &self.origin { Some(text) } else { None }
    }

    pub fn index_of(&self, device: &Ref<Device>) -> Result<usize> {
        self.devices.iter().position(|own| own == device).or_code(CL_INVALID_DEVICE)
    }

    /// By the device's place in the program. It is an error if no device has one.
    pub fn executables(&self) -> Result<Vec<Option<Executable>>> {
        let executables: Vec<_> = self.builds.lock().iter().map(|build| build.executable.clone()).collect();
        require(executables.iter().any(Option::is_some), CL_INVALID_PROGRAM_EXECUTABLE).map(|()| executables)
    }

    pub fn describes_arguments(&self) -> bool {
        self.builds.lock().iter().any(|build| build.describes_arguments)
    }

    pub fn kernel_names(&self) -> Result<Vec<String>> {
        let first =
            self.executables()?.into_iter().flatten().next().or_code(CL_INVALID_PROGRAM_EXECUTABLE)?;
        Ok(first.signatures().iter().map(|signature| signature.name.clone()).collect())
    }
}

/// A list of some of `among`. An empty one means all of them.
fn choose_devices(
    among: &[Ref<Device>],
    count: cl_uint,
    devices: &Handles<Device>,
) -> Result<Vec<Ref<Device>>> {
    let chosen: Vec<_> = devices.get(count, CL_INVALID_VALUE)?;
    require(chosen.iter().all(|device| among.contains(device)), CL_INVALID_DEVICE)?;
    Ok(if chosen.is_empty() { among.to_vec() } else { chosen })
}

pub fn create_with_source(
    context: Ref<Context>,
    count: cl_uint,
    strings: Out<*const c_char>,
    lengths: In<usize>,
) -> Result<Ref<Program>> {
    require(count != 0, CL_INVALID_VALUE)?;
    let mut source = Vec::new();
    for index in 0..count as usize {
        let length =
            lengths.slice(count as usize).map(|lengths| lengths[index]).filter(|&length| length != 0);
        let text = strings.string(index, length).or_code(CL_INVALID_VALUE)?;
        // Lengths often count the terminator, which is no part of the program.
        source
            .extend_from_slice(&text[..text.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]);
    }
    let devices = context.devices.clone();
    let builds = vec![Build::NONE; devices.len()];
    Ok(Program::create(context, devices, Origin::Source(source), builds))
}

pub fn create_with_binary(
    context: Ref<Context>,
    count: cl_uint,
    devices: Handles<Device>,
    lengths: In<usize>,
    binaries: Out<*const u8>,
    statuses: Out<cl_int>,
) -> Result<Ref<Program>> {
    require(count != 0, CL_INVALID_VALUE)?;
    let devices = choose_devices(&context.devices, count, &devices)?;
    let lengths = lengths.slice(devices.len()).or_code(CL_INVALID_VALUE)?;
    let decode = |(index, &length): (usize, &usize)| {
        let bytes = binaries.string(index, Some(length)).filter(|_| length != 0).or_code(CL_INVALID_VALUE)?;
        Binary::decode(bytes).map(Build::holding).or_code(CL_INVALID_BINARY)
    };
    let builds: Vec<_> = lengths.iter().enumerate().map(decode).collect();
    statuses.set_all(builds.iter().map(|build| build.as_ref().map_or_else(|error| error.0, |_| CL_SUCCESS)));
    Ok(Program::create(context, devices, Origin::Binaries, builds.into_iter().collect::<Result<_>>()?))
}

/// No device has any, so no list of names is valid.
pub fn create_with_built_in_kernels(
    context: Ref<Context>,
    count: cl_uint,
    devices: Handles<Device>,
    _: Text,
) -> Result<Ref<Program>> {
    choose_devices(&context.devices, count, &devices).and(fail(CL_INVALID_VALUE))
}

pub fn get_info(program: Ref<Program>, name: cl_program_info) -> Result<Info> {
    let binaries = || Vec::from_iter(program.builds.lock().iter().map(Build::encode));
    Ok(match name {
        CL_PROGRAM_REFERENCE_COUNT => program.references().into(),
        CL_PROGRAM_CONTEXT => (&program.context).into(),
        CL_PROGRAM_NUM_DEVICES => (program.devices.len() as cl_uint).into(),
        CL_PROGRAM_DEVICES => (&program.devices).into(),
        CL_PROGRAM_SOURCE => [program.source().unwrap_or_default(), &[0]].concat().into(),
        CL_PROGRAM_IL => match &program.origin {
            Origin::Il(il) => il.module.clone().into(),
            _ => Info::EMPTY,
        },
        CL_PROGRAM_BINARY_SIZES => Vec::from_iter(binaries().iter().map(Vec::len)).into(),
        CL_PROGRAM_BINARIES => Info::Scattered(binaries()),
        CL_PROGRAM_NUM_KERNELS => program.kernel_names()?.len().into(),
        CL_PROGRAM_KERNEL_NAMES => program.kernel_names()?.join(";").into(),
        CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT | CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT => {
            program.executables().map(|_| false)?.into()
        }
        _ => return fail(CL_INVALID_VALUE),
    })
}

pub fn get_build_info(
    program: Ref<Program>,
    device: Ref<Device>,
    name: cl_program_build_info,
) -> Result<Info> {
    let build = program.builds.lock()[program.index_of(&device)?].clone();
    Ok(match name {
        CL_PROGRAM_BUILD_STATUS => build.status.into(),
        CL_PROGRAM_BUILD_OPTIONS => build.options.into(),
        CL_PROGRAM_BUILD_LOG => build.log.into(),
        CL_PROGRAM_BINARY_TYPE => build.binary_type.into(),
        CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE => {
            build.executable.map_or(Ok(0), |executable| executable.variables_size())?.into()
        }
        _ => return fail(CL_INVALID_VALUE),
    })
}
