//! `clSetKernelArg`.

use super::Kernel;
use crate::error::{OrCode, Result, fail, require};
use crate::ffi::{In, Raw, Ref, WeakRef};
use crate::memory::{Memory, Shape};
use crate::sampler::Sampler;
use opencl_sys::*;
use spiracl::host::{Parameter, ParameterKind};
use spiracl::reflection::Declaration;
use spiracl::runtime::Arg;
use std::ffi::c_void;

#[derive(Clone)]
pub enum Argument {
    Plain(Arg),
    /// OpenCL forbids a kernel to keep its arguments alive.
    Memory(WeakRef<Memory>),
}

impl Default for Argument {
    fn default() -> Self {
        Self::Plain(Arg::Unset)
    }
}

pub fn set(kernel: Ref<Kernel>, index: cl_uint, size: usize, value: In<c_void>) -> Result<()> {
    let parameter = kernel.signature().parameters.get(index as usize).or_code(CL_INVALID_ARG_INDEX)?;
    let handle_sized = || require(size == size_of::<Raw>(), CL_INVALID_ARG_SIZE);
    let argument = match parameter.kind {
        ParameterKind::Value(expected) => {
            require(!value.is_null(), CL_INVALID_ARG_VALUE)?;
            let bytes = value.bytes(size.min(2 * expected as usize)).filter(|bytes| bytes.len() == size);
            Argument::Plain(
                bytes.map(Arg::bytes).filter(|arg| parameter.accepts(arg)).or_code(CL_INVALID_ARG_SIZE)?,
            )
        }
        ParameterKind::Local => {
            require(value.is_null(), CL_INVALID_ARG_VALUE)?;
            require(size != 0, CL_INVALID_ARG_SIZE)?;
            Argument::Plain(Arg::Local(size.try_into().unwrap_or(u32::MAX)))
        }
        ParameterKind::Sampler => {
            handle_sized()?;
            let sampler = value.handle::<Sampler>().get()?;
            require(sampler.context == kernel.program.context, CL_INVALID_SAMPLER)?;
            Argument::Plain(Arg::Sampler(sampler.mask))
        }
        ParameterKind::Buffer if handle_sized().map(|()| value.handle::<Memory>().is_null())? => {
            Argument::Plain(Arg::Null)
        }
        ParameterKind::Buffer | ParameterKind::Image(_) => {
            handle_sized()?;
            require(!value.is_null(), CL_INVALID_ARG_VALUE)?;
            let memory = value.handle::<Memory>().get()?;
            require(memory.context == kernel.program.context, CL_INVALID_MEM_OBJECT)?;
            check_memory(parameter, &memory)?;
            Argument::Memory(memory.downgrade())
        }
        ParameterKind::Unknown => Argument::default(),
    };
    kernel.arguments.lock()[index as usize] = argument;
    Ok(())
}

fn check_memory(parameter: &Parameter, memory: &Memory) -> Result<()> {
    match (parameter.kind, memory.shape) {
        (ParameterKind::Buffer, Shape::Buffer { .. }) => Ok(()),
        (ParameterKind::Image(kind), Shape::Image(image, _))
            if kind.is_none_or(|kind| kind == image.kind) =>
        {
            let forbidden = match parameter.declaration.as_ref().map(|declared| declared.access_qualifier) {
                Some(Declaration::ACCESS_READ_ONLY) => CL_MEM_WRITE_ONLY,
                Some(Declaration::ACCESS_WRITE_ONLY) => CL_MEM_READ_ONLY,
                _ => 0,
            };
            require(memory.flags & forbidden == 0, CL_INVALID_ARG_VALUE)
        }
        _ => fail(CL_INVALID_MEM_OBJECT),
    }
}
