//! The language version and extension that a builtin needs.

use std::fmt;

use crate::Extension;

/// What must be on for an overload to be offered, beyond what its types need (half, double,
/// images, the generic address space).
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Requirement {
    /// The first OpenCL C version that has it, as in `__OPENCL_C_VERSION__`: 100, 110, 120 or 200.
    pub since: u16,
    pub extension: Option<Extension>,
}

/// Writes `CL2.0`, or `CL2.0+cl_ext_float_atomics`.
impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "CL{}.{}", self.since / 100, self.since / 10 % 10)?;
        self.extension.map_or(Ok(()), |extension| write!(f, "+{}", extension.name()))
    }
}
