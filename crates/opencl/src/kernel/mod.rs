//! Kernels.

pub mod argument;
pub mod info;
pub mod launch;

use crate::device::Device;
use crate::error::{OrCode, Result, require};
use crate::ffi::{Handle, Kind, Out, Raw, Ref, Text};
use crate::program::Program;
use crate::program::build::build_if_skipped;
use argument::Argument;
use opencl_sys::*;
use parking_lot::Mutex;
use spiracl::host::{self, Signature};
use std::sync::atomic::Ordering;

pub struct Kernel {
    program: Ref<Program>,
    /// By the device's place in the program.
    versions: Vec<Option<host::Kernel>>,
    /// Any one of them: they all take the same arguments.
    first: host::Kernel,
    arguments: Mutex<Vec<Argument>>,
}

impl Kind for Kernel {
    const INVALID: cl_int = CL_INVALID_KERNEL;

    fn destroy(&mut self, _: Raw) {
        self.program.kernel_count.fetch_sub(1, Ordering::Relaxed);
    }
}

impl Kernel {
    fn find(program: &Ref<Program>, name: &str) -> Result<Ref<Self>> {
        let executables = program.executables()?;
        let versions: Vec<_> =
            executables.iter().map(|executable| executable.as_ref()?.kernel(name).ok()).collect();
        let first = versions.iter().flatten().next().or_code(CL_INVALID_KERNEL_NAME)?.clone();
        let kinds = |kernel: &host::Kernel| {
            Vec::from_iter(kernel.signature().parameters.iter().map(|parameter| parameter.kind))
        };
        let agreeing = versions.iter().flatten().filter(|version| kinds(version) == kinds(&first)).count();
        require(agreeing == executables.iter().flatten().count(), CL_INVALID_KERNEL_DEFINITION)?;
        let arguments = Mutex::new(vec![Argument::default(); first.signature().parameters.len()]);
        Ok(Self { program: program.clone(), versions, first, arguments }.attach())
    }

    fn attach(self) -> Ref<Self> {
        self.program.kernel_count.fetch_add(1, Ordering::Relaxed);
        Ref::new(self)
    }

    fn signature(&self) -> &Signature {
        self.first.signature()
    }

    fn version(&self, device: &Ref<Device>) -> Option<&host::Kernel> {
        self.versions[self.program.index_of(device).ok()?].as_ref()
    }

    /// The device that a query is about. Null will do if the program has only one.
    fn device(&self, device: &Handle<Device>) -> Result<Ref<Device>> {
        let device = match &self.program.devices[..] {
            [only] if device.is_null() => only.clone(),
            _ => device.get()?,
        };
        self.program.index_of(&device).map(|_| device)
    }
}

pub fn create(program: Ref<Program>, name: Text) -> Result<Ref<Kernel>> {
    build_if_skipped(&program);
    Kernel::find(&program, &name.get().or_code(CL_INVALID_VALUE)?)
}

pub fn create_all(
    program: Ref<Program>,
    room: cl_uint,
    kernels: Out<Raw>,
    count: Out<cl_uint>,
) -> Result<()> {
    build_if_skipped(&program);
    // One that differs between devices is left out.
    let found: Vec<_> =
        program.kernel_names()?.iter().filter_map(|name| Kernel::find(&program, name).ok()).collect();
    require(kernels.is_null() || room as usize >= found.len(), CL_INVALID_VALUE)?;
    count.set(found.len() as cl_uint);
    if !kernels.is_null() {
        kernels.set_all(found.into_iter().map(Ref::give));
    }
    Ok(())
}

pub fn clone(kernel: Ref<Kernel>) -> Result<Ref<Kernel>> {
    let arguments = Mutex::new(kernel.arguments.lock().clone());
    Ok(Kernel {
        program: kernel.program.clone(),
        versions: kernel.versions.clone(),
        first: kernel.first.clone(),
        arguments,
    }
    .attach())
}
