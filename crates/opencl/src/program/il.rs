//! Programs made from SPIR-V.

use super::binary::Unit;
use super::{Build, Origin, Program};
use crate::context::Context;
use crate::error::{OrCode, Result, fail, require};
use crate::ffi::{In, Ref};
use opencl_sys::*;
use parking_lot::Mutex;
use spiracl::reflection::{instructions, words_from_bytes};
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::OnceLock;

/// SPIR-V has no language version to hold it back, and describes its kernels' arguments itself.
const IMPLIED_OPTIONS: &str = "-cl-std=CL3.0 -cl-kernel-arg-info";

pub struct Il {
    pub module: Vec<u8>,
    /// Of each specialization constant, by its id.
    sizes: OnceLock<BTreeMap<u32, usize>>,
    values: Mutex<BTreeMap<u32, u64>>,
}

impl Il {
    /// The values that the constants have now become options, so a binary keeps them.
    pub fn unit(&self, options: &str) -> Unit {
        let values = self.values.lock();
        let flags: String =
            values.iter().map(|(id, bits)| format!(" -spec-constant={id}={bits:#x}")).collect();
        Unit { options: format!("{IMPLIED_OPTIONS}{flags} {options}"), text: self.module.clone() }
    }
}

/// Any other fault than in the framing waits for the build, which has a log to explain it.
pub fn create(context: Ref<Context>, il: In<c_void>, length: usize) -> Result<Ref<Program>> {
    let module = il.bytes(length).or_code(CL_INVALID_VALUE)?.to_vec();
    let is_whole = |words: Vec<u32>| instructions(&words).all(|instruction| instruction.is_ok());
    require(words_from_bytes(&module).is_ok_and(is_whole), CL_INVALID_VALUE)?;
    let origin = Origin::Il(Il { module, sizes: OnceLock::new(), values: Mutex::default() });
    let devices = context.devices.clone();
    let builds = vec![Build::NONE; devices.len()];
    Ok(Program::create(context, devices, origin, builds))
}

pub fn set_specialization_constant(
    program: Ref<Program>,
    id: cl_uint,
    size: usize,
    value: In<c_void>,
) -> Result<()> {
    let Origin::Il(il) = &program.origin else { return fail(CL_INVALID_PROGRAM) };
    let sizes = il
        .sizes
        .get_or_init(|| spiracl::specialization_constants(&il.module).into_iter().flatten().collect());
    require(*sizes.get(&id).or_code(CL_INVALID_SPEC_ID)? == size, CL_INVALID_VALUE)?;
    let bytes = value.bytes(size).or_code(CL_INVALID_VALUE)?;
    il.values.lock().insert(id, bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)));
    Ok(())
}
