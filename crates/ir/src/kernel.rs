//! What a host needs to know about a kernel: its source signature and attributes.

use crate::{FunctionId, Space, Type};
use spiracl_builtins::Image;
use spiracl_source::Loc;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Kernel {
    pub name: String,
    /// Takes one parameter for each argument. Other kernels may call it too.
    pub function: FunctionId,
    pub arguments: Vec<KernelArgument>,
    pub required_group_size: Option<[u32; 3]>,
    pub group_size_hint: Option<[u32; 3]>,
    pub required_subgroup_size: Option<u32>,
    /// The type of `vec_type_hint`, and whether it is a signed integer.
    pub vector_type_hint: Option<(Type, bool)>,
    /// The text for `CL_KERNEL_ATTRIBUTES`.
    pub attributes: String,
}

#[derive(Clone, Debug)]
pub struct KernelArgument {
    pub name: String,
    /// As `CL_KERNEL_ARG_TYPE_NAME` spells it: `float4*`, `uint`, `struct S`.
    pub type_name: String,
    /// The same, with no typedefs.
    pub base_type_name: String,
    pub kind: ArgumentKind,
    /// These three describe what a pointer points to.
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_restrict: bool,
    /// An image of a SPIR-V input, whose integer reads and writes take their sign from its format.
    pub has_signless_texels: bool,
    pub loc: Loc,
}

#[derive(Clone, Debug)]
pub enum ArgumentKind {
    /// Plain data. The parameter for an aggregate is a private pointer to the work-item's own copy.
    Data(SourceType),
    /// The pointee is absent for `void` and incomplete types.
    Pointer(Space, Option<SourceType>),
    Image(Image),
    Sampler,
    Pipe(SourceType),
}

/// A type with its layout, as the host sees it.
#[derive(Clone, Debug)]
pub enum SourceType {
    /// A number, a vector or a pointer.
    Plain {
        ty: Type,
        signed: bool,
    },
    Array {
        element: Arc<SourceType>,
        length: u32,
    },
    /// A struct or a union.
    Record {
        size: u32,
        align: u32,
        fields: Arc<[Field]>,
    },
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub offset: u32,
    pub ty: SourceType,
}

impl SourceType {
    /// What `sizeof` gives.
    pub fn size(&self, pointer_bits: u32) -> u32 {
        match self {
            SourceType::Plain { ty, .. } => ty.with_lanes(ty.lanes.next_power_of_two()).size(pointer_bits),
            SourceType::Array { element, length } => element.size(pointer_bits) * length,
            SourceType::Record { size, .. } => *size,
        }
    }

    pub fn align(&self, pointer_bits: u32) -> u32 {
        match self {
            SourceType::Plain { .. } => self.size(pointer_bits),
            SourceType::Array { element, .. } => element.align(pointer_bits),
            SourceType::Record { align, .. } => *align,
        }
    }
}
