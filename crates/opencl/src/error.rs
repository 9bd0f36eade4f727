//! OpenCL's error codes, and those that the runtime's errors become.

use crate::log;
use opencl_sys::*;
use spiracl::host;
use spiracl::runtime::{self, RangeError};

/// A negative `cl_int`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Error(pub cl_int);

pub type Result<T> = std::result::Result<T, Error>;

pub fn require(condition: bool, code: cl_int) -> Result<()> {
    if condition { Ok(()) } else { Err(Error(code)) }
}

pub fn fail<T>(code: cl_int) -> Result<T> {
    Err(Error(code))
}

pub trait OrCode<T> {
    fn or_code(self, code: cl_int) -> Result<T>;
}

impl<T> OrCode<T> for Option<T> {
    fn or_code(self, code: cl_int) -> Result<T> {
        self.ok_or(Error(code))
    }
}

impl From<runtime::Error> for Error {
    fn from(error: runtime::Error) -> Self {
        use runtime::Error::*;
        match error {
            // These were asked for, and a host might ignore the code.
            Validation(_) | NoValidationLayer | NoFeature { .. } => log::always(format_args!("{error}")),
            _ => log::at(log::FAILURES, format_args!("{error}")),
        }
        Self(match error {
            OutOfHostMemory => CL_OUT_OF_HOST_MEMORY,
            OutOfDeviceMemory => CL_MEM_OBJECT_ALLOCATION_FAILURE,
            NoDevice(_) | NoValidationLayer | NoFeature { .. } => CL_DEVICE_NOT_AVAILABLE,
            NoKernel { .. } => CL_INVALID_KERNEL_NAME,
            Argument { .. } => CL_INVALID_KERNEL_ARGS,
            InvalidModule(_) => CL_INVALID_PROGRAM_EXECUTABLE,
            InvalidRegion => CL_INVALID_VALUE,
            Range(RangeError::Dimensions) => CL_INVALID_WORK_DIMENSION,
            Range(RangeError::TooLarge | RangeError::NoRegions) => CL_INVALID_GLOBAL_WORK_SIZE,
            Range(RangeError::NoOffset) => CL_INVALID_GLOBAL_OFFSET,
            Range(RangeError::ItemSize { local, .. }) if !local.contains(&0) => CL_INVALID_WORK_ITEM_SIZE,
            Range(_) => CL_INVALID_WORK_GROUP_SIZE,
            Validation(_) | DeviceLost | Vulkan(_) | Unsupported(_) | LocalMemory { .. } => {
                CL_OUT_OF_RESOURCES
            }
        })
    }
}

impl From<RangeError> for Error {
    fn from(error: RangeError) -> Self {
        runtime::Error::from(error).into()
    }
}

impl From<host::Error> for Error {
    fn from(error: host::Error) -> Self {
        match error {
            host::Error::Runtime(error) => error.into(),
            host::Error::Compile(error) => {
                // The build is over, so its log cannot take this.
                log::always(format_args!("{error}"));
                Self(CL_INVALID_PROGRAM_EXECUTABLE)
            }
        }
    }
}
