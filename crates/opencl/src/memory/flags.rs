//! The rules for `cl_mem_flags`, and for the properties of memory objects.

use crate::error::{Result, require};
use crate::ffi::{HostPtr, In};
use opencl_sys::*;

const KERNEL_ACCESS: cl_mem_flags = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
const HOST_ACCESS: cl_mem_flags = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
const PLACEMENT: cl_mem_flags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

pub fn check(flags: cl_mem_flags) -> Result<()> {
    let valid = flags & !(KERNEL_ACCESS | HOST_ACCESS | PLACEMENT) == 0
        && (flags & KERNEL_ACCESS).count_ones() <= 1
        && (flags & HOST_ACCESS).count_ones() <= 1
        && (flags & CL_MEM_USE_HOST_PTR == 0 || flags & PLACEMENT == CL_MEM_USE_HOST_PTR);
    require(valid, CL_INVALID_VALUE)
}

/// The pointer, which must be there exactly when the flags use it.
pub fn host_pointer(flags: cl_mem_flags, host: HostPtr) -> Result<Option<HostPtr>> {
    let wanted = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) != 0;
    require(wanted != host.is_null(), CL_INVALID_HOST_PTR).map(|()| wanted.then_some(host))
}

/// The flags of a view. It may narrow its parent's access, and takes from it what it leaves out.
pub fn inherit(flags: cl_mem_flags, parent: cl_mem_flags) -> Result<cl_mem_flags> {
    check(flags)?;
    let choose = |group: cl_mem_flags, widest: cl_mem_flags, narrowest: cl_mem_flags| {
        let (own, inherited) = (flags & group, parent & group);
        let allowed =
            own == 0 || own == inherited || own == narrowest || inherited == 0 || inherited == widest;
        require(allowed, CL_INVALID_VALUE).map(|()| if own == 0 { inherited } else { own })
    };
    require(flags & PLACEMENT == 0, CL_INVALID_VALUE)?;
    Ok(choose(KERNEL_ACCESS, CL_MEM_READ_WRITE, 0)?
        | choose(HOST_ACCESS, 0, CL_MEM_HOST_NO_ACCESS)?
        | parent & PLACEMENT)
}

pub fn check_host_read(flags: cl_mem_flags) -> Result<()> {
    require(flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS) == 0, CL_INVALID_OPERATION)
}

pub fn check_host_write(flags: cl_mem_flags) -> Result<()> {
    require(flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS) == 0, CL_INVALID_OPERATION)
}

/// OpenCL 3.0 defines no properties, so the list can only be null or empty.
pub fn properties(list: &In<cl_mem_properties>) -> Result<Vec<cl_mem_properties>> {
    let properties = list.properties();
    require(properties.len() <= 1, CL_INVALID_PROPERTY).map(|()| properties)
}
