//! A built program and its kernels.

use super::{Error, Signature};
use crate::runtime::{self, Arg, Device, Range, Ticket};
use crate::{Launch, Program, Report};
use std::sync::{Arc, OnceLock};

/// A program built for one device. Clones share it, and its program-scope variables.
#[derive(Clone)]
pub struct Executable(Arc<Shared>);

struct Shared {
    device: Device,
    module: runtime::Module,
    warnings: Vec<Report>,
    signatures: Vec<Signature>,
    kernels: Vec<OnceLock<Result<runtime::Kernel, runtime::Error>>>,
    uniform: bool,
}

/// A kernel of an [`Executable`].
#[derive(Clone)]
pub struct Kernel {
    executable: Executable,
    index: usize,
}

impl Executable {
    pub(super) fn from_program(device: &Device, program: Program, uniform: bool) -> Result<Self, Error> {
        Self::new(device, &program.lower(&Launch::default())?, program.warnings().to_vec(), uniform)
    }

    pub(super) fn from_module(device: &Device, words: &[u32]) -> Result<Self, Error> {
        Self::new(device, words, Vec::new(), false)
    }

    fn new(device: &Device, words: &[u32], warnings: Vec<Report>, uniform: bool) -> Result<Self, Error> {
        let module = device.load(words)?;
        let signatures: Vec<_> =
            module.reflection().kernels.iter().map(Signature::from_reflection).collect::<Result<_, _>>()?;
        let kernels = signatures.iter().map(|_| OnceLock::new()).collect();
        Ok(Self(Arc::new(Shared { device: device.clone(), module, warnings, signatures, kernels, uniform })))
    }

    /// What the compiler warned of.
    pub fn warnings(&self) -> &[Report] {
        &self.0.warnings
    }

    /// Its kernels, in the order of the source.
    pub fn signatures(&self) -> &[Signature] {
        &self.0.signatures
    }

    /// Whether OpenCL demands that all its work-groups be of one size.
    pub fn needs_uniform_groups(&self) -> bool {
        self.0.uniform
    }

    /// The kernel called `name`.
    pub fn kernel(&self, name: &str) -> Result<Kernel, Error> {
        let names = || self.signatures().iter().map(|signature| &signature.name);
        let missing = || runtime::Error::NoKernel { name: name.into(), kernels: names().cloned().collect() };
        Ok(Kernel {
            executable: self.clone(),
            index: names().position(|other| other == name).ok_or_else(missing)?,
        })
    }
}

impl Kernel {
    /// How the source declares it.
    pub fn signature(&self) -> &Signature {
        &self.executable.0.signatures[self.index]
    }

    /// Lowers the kernel now, which shows the errors that only the back end finds.
    pub fn lower(&self) -> Result<(), Error> {
        self.lowered().map(drop)
    }

    /// Does all the compiling that this launch needs, the driver's too.
    pub fn prepare(&self, args: &[Arg], range: &Range) -> Result<(), Error> {
        self.signature().check(args)?;
        Ok(self.executable.0.device.prepare(self.lowered()?, args, &self.constrain(range))?)
    }

    /// Runs the kernel over a range.
    pub fn launch(&self, args: &[Arg], range: &Range) -> Result<Ticket, Error> {
        self.signature().check(args)?;
        Ok(self.executable.0.device.launch(self.lowered()?, args, &self.constrain(range))?)
    }

    /// A program that expects equal work-groups is given them, unless the caller chose otherwise.
    fn constrain(&self, range: &Range) -> Range {
        Range { uniform: range.uniform || (self.executable.0.uniform && range.local.is_none()), ..*range }
    }

    fn lowered(&self) -> Result<&runtime::Kernel, Error> {
        let shared = &self.executable.0;
        let kernel = shared.kernels[self.index].get_or_init(|| shared.module.kernel(&self.signature().name));
        kernel.as_ref().map_err(|error| error.clone().into())
    }
}
