//! What AMDGPU needs beyond SPIR.
//!
//! Most builtins stay calls of the ROCm device libraries. [`lower`] first rewrites, in the IR, those that the
//! libraries lack. Then, as the module is made, atomics, shuffles and simple math become LLVM's own instructions, and
//! `printf` becomes stores into the runtime's buffer.

mod atomics;
mod intrinsics;
mod lacking;
mod printf;
mod shuffle;

use spiracl_ir as ir;
use spiracl_options::Processor;
use spiracl_source::Diagnostic;

use crate::model::{Attribute, MetadataId, Module};
use crate::opencl::Emitter;
pub use lacking::lower;

pub const TRIPLE: &str = "amdgcn-amd-amdhsa";
/// The version of code objects, as the module flag and the libraries' control files spell it.
pub const CODE_OBJECT_VERSION: u64 = 600;

/// The most work-items in a group, and the most that a kernel is compiled for unless it says.
const LARGEST_GROUP: u128 = 1024;
const DEFAULT_GROUP: u128 = 256;

pub(crate) fn data_layout(vectors: &str) -> String {
    format!(
        "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-\
         p8:128:128:128:48-p9:192:256:256:32-{vectors}-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
    )
}

/// The bytes of local memory that a work-group can have.
pub(crate) fn local_memory(gpu: Processor) -> u32 {
    if gpu.name() == "gfx950" { 160 << 10 } else { 64 << 10 }
}

/// A warning for each kernel that asks for sub-groups of a size that `gpu` lacks. clang ignores the request too.
pub fn warnings(module: &ir::Module, gpu: Processor) -> impl Iterator<Item = Diagnostic> {
    let unmet = module
        .kernels
        .iter()
        .filter(move |kernel| kernel.required_subgroup_size.is_some_and(|size| size != gpu.wave_size()));
    unmet.map(move |kernel| {
        let message =
            format!("the required sub-group size is ignored: on {} it is {}", gpu.name(), gpu.wave_size());
        Diagnostic::warning(module[kernel.function].loc, message)
    })
}

pub(crate) fn describe(module: &mut Module, printf_formats: Vec<MetadataId>) {
    const MUST_AGREE: u64 = 1;
    let flag = [
        module.int_metadata(32, MUST_AGREE),
        module.string_metadata("amdhsa_code_object_version"),
        module.int_metadata(32, CODE_OBJECT_VERSION),
    ];
    let flag = module.node(flag);
    module.named_metadata.push(("llvm.module.flags".into(), vec![flag]));
    if !printf_formats.is_empty() {
        module.named_metadata.push(("llvm.printf.fmts".into(), printf_formats));
    }
}

impl Emitter<'_> {
    /// The attribute that bounds the size of a kernel's work-groups.
    pub(crate) fn group_size_range(&self, kernel: &ir::Kernel) -> Result<Attribute, Diagnostic> {
        let required = kernel.required_group_size.map(|size| size.into_iter().map(u128::from).product());
        let loc = self.source[kernel.function].loc;
        if required > Some(LARGEST_GROUP) {
            return Err(self.refusal(loc, &format!("work-groups of more than {LARGEST_GROUP} work-items")));
        }
        let range = format!("{},{}", required.unwrap_or(1), required.unwrap_or(DEFAULT_GROUP));
        Ok(Attribute::Text("amdgpu-flat-work-group-size".into(), range.into()))
    }
}
