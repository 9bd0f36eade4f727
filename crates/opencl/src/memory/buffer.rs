//! Making buffers and sub-buffers.

use super::{Memory, Recipe, Shape, flags};
use crate::context::Context;
use crate::error::{OrCode, Result, require};
use crate::ffi::{HostPtr, In, Ref};
use opencl_sys::*;
use spiracl::runtime::Layout;
use std::ffi::c_void;

fn new(
    context: Ref<Context>,
    properties: Vec<cl_mem_properties>,
    flags: cl_mem_flags,
    size: u64,
    host: HostPtr,
) -> Result<Ref<Memory>> {
    flags::check(flags)?;
    require(
        size != 0 && context.devices.iter().any(|device| size <= device.max_allocation()),
        CL_INVALID_BUFFER_SIZE,
    )?;
    let host = flags::host_pointer(flags, host)?.map(|host| (host, Layout::at(0)));
    Memory::create(
        context,
        Recipe { flags, shape: Shape::Buffer { offset: 0, size }, parent: None, properties, host },
    )
}

pub fn create(context: Ref<Context>, flags: cl_mem_flags, size: usize, host: HostPtr) -> Result<Ref<Memory>> {
    new(context, Vec::new(), flags, size as u64, host)
}

pub fn create_with_properties(
    context: Ref<Context>,
    properties: In<cl_mem_properties>,
    flags: cl_mem_flags,
    size: usize,
    host: HostPtr,
) -> Result<Ref<Memory>> {
    new(context, flags::properties(&properties)?, flags, size as u64, host)
}

pub fn create_sub_buffer(
    parent: Ref<Memory>,
    flags: cl_mem_flags,
    kind: cl_buffer_create_type,
    region: In<c_void>,
) -> Result<Ref<Memory>> {
    require(matches!(parent.shape, Shape::Buffer { .. }) && parent.parent.is_none(), CL_INVALID_MEM_OBJECT)?;
    let flags = flags::inherit(flags, parent.flags)?;
    require(kind == CL_BUFFER_CREATE_TYPE_REGION, CL_INVALID_VALUE)?;
    let region: cl_buffer_region = region.cast().read().or_code(CL_INVALID_VALUE)?;
    let (offset, size) = (region.origin as u64, region.size as u64);
    require(size != 0, CL_INVALID_BUFFER_SIZE)?;
    require(offset.saturating_add(size) <= parent.shape.size(), CL_INVALID_VALUE)?;
    let context = parent.context.clone();
    require(
        context.devices.iter().any(|device| offset % device.limits().buffer_alignment == 0),
        CL_MISALIGNED_SUB_BUFFER_OFFSET,
    )?;
    let host = parent.host.map(|host| (host.offset(offset), Layout::at(0)));
    Memory::create(
        context,
        Recipe {
            flags,
            shape: Shape::Buffer { offset, size },
            parent: Some(parent),
            properties: Vec::new(),
            host,
        },
    )
}
