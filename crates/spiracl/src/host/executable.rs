//! A built program.

use super::kernel::{Lowered, Variants};
use super::{Error, Kernel, Signature};
use crate::runtime::{self, Buffer, Device};
use crate::{KernelNotes, Launch, Program, Report};
use parking_lot::Mutex;
use std::sync::Arc;

/// A program built for one device. Clones share it, and its program-scope variables.
#[derive(Clone)]
pub struct Executable(Arc<Shared>);

struct Shared {
    device: Device,
    code: Code,
    signatures: Vec<Signature>,
    /// One for each signature.
    variants: Vec<Variants>,
    uniform: bool,
}

enum Code {
    /// Each kernel becomes a module of its own. The first that has variables makes them for all.
    Program {
        program: Box<Program>,
        variables: Mutex<Option<Buffer>>,
    },
    Module {
        module: runtime::Module,
        words: Vec<u32>,
    },
}

impl Executable {
    pub(super) fn from_program(device: &Device, program: Program, uniform: bool) -> Self {
        let pointer_bits = program.options.pointer_bits();
        let signatures =
            program.kernels().iter().map(|kernel| Signature::from_source(kernel, pointer_bits)).collect();
        Self::new(
            device,
            Code::Program { program: Box::new(program), variables: Mutex::default() },
            signatures,
            uniform,
        )
    }

    pub(super) fn from_module(device: &Device, words: &[u32]) -> Result<Self, Error> {
        let module = device.load(words)?;
        let signatures =
            module.reflection().kernels.iter().map(Signature::from_reflection).collect::<Result<_, _>>()?;
        Ok(Self::new(device, Code::Module { module, words: words.into() }, signatures, false))
    }

    fn new(device: &Device, code: Code, signatures: Vec<Signature>, uniform: bool) -> Self {
        let variants = signatures.iter().map(|_| Variants::default()).collect();
        Self(Arc::new(Shared { device: device.clone(), code, signatures, variants, uniform }))
    }

    /// What the compiler warned of.
    pub fn warnings(&self) -> &[Report] {
        match &self.0.code {
            Code::Program { program, .. } => program.warnings(),
            Code::Module { .. } => &[],
        }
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
        Ok(Kernel::new(self.clone(), names().position(|other| other == name).ok_or_else(missing)?))
    }

    /// Shows the errors that only the back end finds. A kernel that the device has no room for is left
    /// to fail when it is launched.
    pub fn lower_all(&self) -> Result<(), crate::Error> {
        // One module for all is much quicker, since the kernels share their functions and the library.
        if self.signatures().len() > 2 && self.whole_module().is_ok() {
            return Ok(());
        }
        (0..self.signatures().len()).try_for_each(|index| match Kernel::new(self.clone(), index).lower() {
            Err(Error::Compile(error)) => Err(error),
            _ => Ok(()),
        })
    }

    /// One module with all its kernels, to look at. They do not run from it.
    pub fn whole_module(&self) -> Result<Vec<u32>, Error> {
        match &self.0.code {
            Code::Program { program, .. } => Ok(program.lower(&Launch::default())?),
            Code::Module { words, .. } => Ok(words.clone()),
        }
    }

    /// The bytes of its program-scope variables.
    pub fn variables_size(&self) -> Result<usize, Error> {
        let reflection =
            crate::reflection::Reflection::parse(&self.whole_module()?).map_err(runtime::Error::from)?;
        Ok(reflection.program_variables.map_or(0, |variables| variables.data.len()))
    }

    pub(super) fn device(&self) -> &Device {
        &self.0.device
    }

    pub(super) fn variants(&self, index: usize) -> &Variants {
        &self.0.variants[index]
    }

    /// Whether a launch may get a variant that is faster for it.
    pub(super) fn finishes_kernels(&self) -> bool {
        matches!(&self.0.code, Code::Program { program, .. } if program.options.optimization.enabled)
    }

    /// The module for the kernel that `launch` names, unless all its kernels are in one already.
    pub(super) fn compile(&self, launch: &Launch) -> Result<(Vec<u32>, KernelNotes), Error> {
        let Code::Program { program, .. } = &self.0.code else { return Ok(Default::default()) };
        let (words, mut notes) = program.lower_with_notes(launch)?;
        Ok((words, notes.pop().unwrap_or_default()))
    }

    /// Makes a kernel from what `compile` gave.
    pub(super) fn load(&self, name: &str, words: &[u32], notes: KernelNotes) -> Result<Lowered, Error> {
        let module = match &self.0.code {
            Code::Program { variables, .. } => {
                let mut variables = variables.lock();
                let module = self.device().load_sharing(words, variables.as_ref())?;
                *variables = variables.take().or(module.variables().cloned());
                module
            }
            Code::Module { module, .. } => module.clone(),
        };
        let kernel = module.kernel(name)?;
        let read_only: Vec<_> = notes.arguments.iter().map(|argument| !argument.written).collect();
        Ok(Lowered {
            kernel: kernel.with_notes(&read_only, notes.local_bytes.try_into().unwrap_or(u32::MAX)),
            notes,
            words: Vec::new(),
        })
    }
}
