//! The symbols through which an ICD loader finds the driver. All else is in the dispatch table.

use super::entry::FromC;
use super::table::TABLE;
use super::{Raw, Text};
use opencl_sys::{CL_INVALID_PLATFORM, cl_int, cl_uint};
use std::ffi::{c_char, c_void};

/// # Safety
/// As `cl_khr_icd` specifies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clIcdGetPlatformIDsKHR(
    room: cl_uint,
    platforms: *mut Raw,
    count: *mut cl_uint,
) -> cl_int {
    // SAFETY: the caller keeps the same contract.
    TABLE
        .0
        .clGetPlatformIDs
        .map_or(CL_INVALID_PLATFORM, |function| unsafe { function(room, platforms, count) })
}

/// # Safety
/// As OpenCL specifies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetPlatformInfo(
    platform: Raw,
    name: cl_uint,
    room: usize,
    value: *mut c_void,
    size: *mut usize,
) -> cl_int {
    // SAFETY: the caller keeps the same contract.
    TABLE
        .0
        .clGetPlatformInfo
        .map_or(CL_INVALID_PLATFORM, |function| unsafe { function(platform, name, room, value, size) })
}

/// # Safety
/// As OpenCL specifies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetExtensionFunctionAddress(name: *const c_char) -> *mut c_void {
    // SAFETY: the caller keeps the same contract.
    unsafe { extension_function(name) }
}

/// The exported names may resolve to the loader's functions, so the driver itself never uses them.
pub(super) unsafe extern "C" fn extension_function(name: *const c_char) -> *mut c_void {
    let table = &TABLE.0;
    // SAFETY: the caller passes a C string or null.
    let name = unsafe { Text::from_c(name) }.ok().and_then(|name| name.get());
    let function = match name.as_deref() {
        Some("clIcdGetPlatformIDsKHR") => table.clGetPlatformIDs.map(|function| function as *mut c_void),
        Some("clGetPlatformInfo") => table.clGetPlatformInfo.map(|function| function as *mut c_void),
        Some("clCreateCommandQueueWithPropertiesKHR") => {
            table.clCreateCommandQueueWithProperties.map(|function| function as *mut c_void)
        }
        Some("clCreateProgramWithILKHR") => {
            table.clCreateProgramWithIL.map(|function| function as *mut c_void)
        }
        _ => None,
    };
    function.unwrap_or(std::ptr::null_mut())
}

pub(super) unsafe extern "C" fn platform_extension_function(
    platform: Raw,
    name: *const c_char,
) -> *mut c_void {
    // SAFETY: the caller passes a handle, and a C string or null.
    unsafe {
        match super::Ref::<crate::platform::Platform>::from_c(platform) {
            Ok(_) => extension_function(name),
            Err(_) => std::ptr::null_mut(),
        }
    }
}
