//! The queries about a kernel.

use super::Kernel;
use super::argument::Argument;
use crate::device::Device;
use crate::error::{OrCode, Result, fail, require};
use crate::ffi::{Handle, In, Info, Ref};
use opencl_sys::*;
use spiracl::runtime::Arg;
use std::ffi::c_void;

pub fn get_info(kernel: Ref<Kernel>, name: cl_kernel_info) -> Result<Info> {
    let signature = kernel.signature();
    Ok(match name {
        CL_KERNEL_FUNCTION_NAME => (&signature.name).into(),
        CL_KERNEL_NUM_ARGS => (signature.parameters.len() as cl_uint).into(),
        CL_KERNEL_REFERENCE_COUNT => kernel.references().into(),
        CL_KERNEL_CONTEXT => (&kernel.program.context).into(),
        CL_KERNEL_PROGRAM => (&kernel.program).into(),
        CL_KERNEL_ATTRIBUTES => (&signature.attributes).into(),
        _ => return fail(CL_INVALID_VALUE),
    })
}

pub fn get_arg_info(kernel: Ref<Kernel>, index: cl_uint, name: cl_kernel_arg_info) -> Result<Info> {
    let parameter = kernel.signature().parameters.get(index as usize).or_code(CL_INVALID_ARG_INDEX)?;
    let declared = parameter.declaration.as_ref().filter(|_| kernel.program.describes_arguments());
    let declared = declared.or_code(CL_KERNEL_ARG_INFO_NOT_AVAILABLE)?;
    Ok(match name {
        CL_KERNEL_ARG_ADDRESS_QUALIFIER => declared.address_qualifier.into(),
        CL_KERNEL_ARG_ACCESS_QUALIFIER => declared.access_qualifier.into(),
        CL_KERNEL_ARG_TYPE_NAME => (&declared.type_name).into(),
        CL_KERNEL_ARG_TYPE_QUALIFIER => u64::from(declared.type_qualifier).into(),
        CL_KERNEL_ARG_NAME => (&parameter.name).into(),
        _ => return fail(CL_INVALID_VALUE),
    })
}

pub fn get_work_group_info(
    kernel: Ref<Kernel>,
    device: Handle<Device>,
    name: cl_kernel_work_group_info,
) -> Result<Info> {
    let device = kernel.device(&device)?;
    let version = kernel.version(&device).or_code(CL_INVALID_DEVICE)?;
    Ok(match name {
        CL_KERNEL_WORK_GROUP_SIZE => (device.limits().workgroup_items as usize).into(),
        CL_KERNEL_COMPILE_WORK_GROUP_SIZE => {
            version.signature().required_group_size.unwrap_or_default().map(|size| size as usize).into()
        }
        CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => (device.limits().subgroup_size as usize).into(),
        CL_KERNEL_LOCAL_MEM_SIZE => {
            let size = |argument: &Argument| {
                if let Argument::Plain(Arg::Local(size)) = argument { u64::from(*size) } else { 0 }
            };
            (version.local_memory()? + kernel.arguments.lock().iter().map(size).sum::<u64>()).into()
        }
        // The Vulkan driver allocates registers, and does not say how.
        CL_KERNEL_PRIVATE_MEM_SIZE => 0u64.into(),
        _ => return fail(CL_INVALID_VALUE),
    })
}

pub fn get_sub_group_info(
    kernel: Ref<Kernel>,
    device: Handle<Device>,
    name: cl_kernel_sub_group_info,
    input_size: usize,
    input: In<c_void>,
) -> Result<Info> {
    let device = kernel.device(&device)?;
    require(device.has_subgroups(), CL_INVALID_OPERATION)?;
    let limits = device.limits();
    let (width, most_items) = (limits.subgroup_size as usize, limits.workgroup_items as usize);
    let dimensions = |bytes: usize| {
        Some(bytes / size_of::<usize>())
            .filter(|count| (1..=3).contains(count) && bytes.is_multiple_of(size_of::<usize>()))
            .or_code(CL_INVALID_VALUE)
    };
    // The work-items in a group, or a number of subgroups.
    let product = || -> Result<usize> {
        Ok(input
            .cast::<usize>()
            .slice(dimensions(input_size)?)
            .or_code(CL_INVALID_VALUE)?
            .iter()
            .copied()
            .fold(1, usize::saturating_mul))
    };
    Ok(match name {
        CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE => product().map(|_| width)?.into(),
        CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE => product().map(|items| items.div_ceil(width))?.into(),
        CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT => {
            let items = product()?.saturating_mul(width);
            let possible = (1..=most_items.min(limits.workgroup_size[0] as usize)).contains(&items);
            Info::Sizes(if possible { [items, 1, 1] } else { [0; 3] })
        }
        CL_KERNEL_MAX_NUM_SUB_GROUPS => (most_items / width).into(),
        CL_KERNEL_COMPILE_NUM_SUB_GROUPS => 0usize.into(),
        _ => return fail(CL_INVALID_VALUE),
    })
}
