//! The compiler and the runtime together: from source to a launch on a Vulkan device.
//!
//! ```no_run
//! use spiracl::host::Target;
//! use spiracl::runtime::{Arg, Instance, Range};
//! use spiracl::{Files, Source};
//!
//! let device = Instance::from_environment()?.default_adapter()?.open()?;
//! let target = Target::new(device.clone(), None);
//! let source = Source::new("twice.cl", "kernel void twice(global int *data) { data[get_global_id(0)] *= 2; }");
//! let twice = target.build(vec![source], target.options(), &Files::default())?.kernel("twice")?;
//!
//! let data = device.buffer_from(&21i32.to_ne_bytes())?;
//! twice.launch(&[Arg::Buffer(data.clone())], &Range::new(&[1]))?;
//! assert_eq!(device.read_to_vec(&data)?, 42i32.to_ne_bytes());
//! # Ok::<(), spiracl::host::Error>(())
//! ```

mod executable;
mod finish;
mod kernel;
mod numeric;
mod signature;
mod target;

pub use executable::Executable;
pub use kernel::Kernel;
pub use numeric::{Numeric, Scalar};
pub use signature::{Parameter, ParameterKind, Signature};
pub use target::{Target, device_options, profile_from_environment};

use crate::runtime;
use std::fmt;

/// Why a program could not be built or run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// The compiler refused it. As kernels are lowered when first used, a launch can fail this way too.
    Compile(crate::Error),
    /// The device or the runtime refused it.
    Runtime(runtime::Error),
}

impl From<crate::Error> for Error {
    fn from(error: crate::Error) -> Self {
        Self::Compile(error)
    }
}

impl From<runtime::Error> for Error {
    fn from(error: runtime::Error) -> Self {
        Self::Runtime(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Compile(error) => error.fmt(formatter),
            Self::Runtime(error) => error.fmt(formatter),
        }
    }
}

impl std::error::Error for Error {}
