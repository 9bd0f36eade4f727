//! How each type without parts is spelled, in OpenCL C and in a mangled name.

use super::{Opaque, Type};
use crate::{Access, ImageKind, Scalar};

/// Functions that are linked by their plain names.
pub const UNMANGLED: [&str; 5] =
    ["printf", "__read_pipe_2", "__read_pipe_4", "__write_pipe_2", "__write_pipe_4"];

/// The types that Itanium has letters for. They are never substituted.
pub const CODES: [(Type, &str); 15] = [
    (Type::Void, "v"),
    (Type::Bool, "b"),
    (Type::SignedChar, "a"),
    (Type::Ellipsis, "z"),
    (Type::Number(Scalar::Char, 1), "c"),
    (Type::Number(Scalar::UChar, 1), "h"),
    (Type::Number(Scalar::Short, 1), "s"),
    (Type::Number(Scalar::UShort, 1), "t"),
    (Type::Number(Scalar::Int, 1), "i"),
    (Type::Number(Scalar::UInt, 1), "j"),
    (Type::Number(Scalar::Long, 1), "l"),
    (Type::Number(Scalar::ULong, 1), "m"),
    (Type::Number(Scalar::Half, 1), "Dh"),
    (Type::Number(Scalar::Float, 1), "f"),
    (Type::Number(Scalar::Double, 1), "d"),
];

/// Each with its name in source and its mangled name, in the order of the enum.
pub const OPAQUE: [(Opaque, &str, &str); 9] = [
    (Opaque::Sampler, "sampler_t", "ocl_sampler"),
    (Opaque::Event, "event_t", "ocl_event"),
    (Opaque::Pipe, "pipe", "ocl_pipe"),
    (Opaque::ReserveId, "reserve_id_t", "ocl_reserveid"),
    (Opaque::Queue, "queue_t", "ocl_queue"),
    (Opaque::ClkEvent, "clk_event_t", "ocl_clkevent"),
    (Opaque::NdRange, "ndrange_t", "ndrange_t"),
    (Opaque::MemoryOrder, "memory_order", "memory_order"),
    (Opaque::MemoryScope, "memory_scope", "memory_scope"),
];

/// `ocl_image2d_array_ro`, or with no access the older `ocl_image2darray`.
pub fn image_name(kind: ImageKind, access: Option<Access>) -> String {
    let stem = kind.name().trim_end_matches("_t");
    match access {
        Some(Access::ReadOnly) => format!("ocl_{stem}_ro"),
        Some(Access::WriteOnly) => format!("ocl_{stem}_wo"),
        Some(Access::ReadWrite) => format!("ocl_{stem}_rw"),
        None => format!("ocl_{}", stem.replace('_', "")),
    }
}

/// The type that a name within a mangled name stands for.
pub fn type_named(name: &str) -> Type {
    let image = || {
        let accesses = [Some(Access::ReadOnly), Some(Access::WriteOnly), Some(Access::ReadWrite), None];
        let mut images = ImageKind::ALL.into_iter().flat_map(|kind| accesses.map(|access| (kind, access)));
        images
            .find(|&(kind, access)| image_name(kind, access) == name)
            .map(|(kind, access)| Type::Image(kind, access))
    };
    let opaque =
        OPAQUE.iter().find(|(.., mangled)| *mangled == name).map(|&(opaque, ..)| Type::Opaque(opaque));
    opaque
        .or_else(|| name.starts_with("ocl_image").then(image).flatten())
        .unwrap_or_else(|| Type::Named(name.into()))
}

pub fn is_word_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
