//! Types. A pointer points to bytes, except on its way to an instruction that needs another pointee.

use spiracl_builtins::{Access, Image, ImageKind};
use spiracl_ir::{Scalar, Space, Type};
use spiracl_spirv::Id;
use spirv::{AccessQualifier, Capability, Dim, ImageFormat, Op, StorageClass};

use crate::Emitter;

pub(crate) fn storage_class(space: Space) -> StorageClass {
    match space {
        Space::Private => StorageClass::Function,
        Space::Global => StorageClass::CrossWorkgroup,
        Space::Constant => StorageClass::UniformConstant,
        Space::Local => StorageClass::Workgroup,
        Space::Generic => StorageClass::Generic,
    }
}

impl Emitter<'_> {
    /// The type of a value.
    pub fn ty(&mut self, ty: Type) -> Id {
        self.computes_with_halves |= ty.scalar == Scalar::F16;
        self.pointee(ty)
    }

    /// The type of something in memory, which may be a half on a device that cannot compute with them.
    pub fn pointee(&mut self, ty: Type) -> Id {
        let (capability, op, operands): (_, _, &[u32]) = match ty.scalar {
            Scalar::Ptr(space) => {
                let byte = self.writer.ty(Type::I8);
                return self.pointer(space, byte);
            }
            Scalar::Image(image) => return self.image(image),
            Scalar::Sampler => (Capability::ImageBasic, Op::TypeSampler, &[]),
            Scalar::Event => (Capability::Kernel, Op::TypeEvent, &[]),
            Scalar::ReadPipe => (Capability::Pipes, Op::TypePipe, &[AccessQualifier::ReadOnly as u32]),
            Scalar::WritePipe => (Capability::Pipes, Op::TypePipe, &[AccessQualifier::WriteOnly as u32]),
            Scalar::ReserveId => (Capability::Pipes, Op::TypeReserveId, &[]),
            _ => return self.writer.ty(ty),
        };
        self.writer.require(capability);
        self.writer.shared_type(op, operands)
    }

    pub fn pointer(&mut self, space: Space, pointee: Id) -> Id {
        if space == Space::Generic {
            self.writer.require(Capability::GenericPointer);
        }
        self.writer.pointer(storage_class(space), pointee)
    }

    pub fn array(&mut self, element: Id, length: u32) -> Id {
        let length = self.writer.u32(length.max(1));
        self.writer.shared_type(Op::TypeArray, &[element, length])
    }

    /// An array that holds `size` bytes.
    pub fn storage(&mut self, size: u32, align: u32) -> Id {
        let unit = unit(size, align);
        let element = self.writer.ty(unit);
        self.array(element, size / unit.size(0))
    }

    fn image(&mut self, Image { kind, access }: Image) -> Id {
        self.writer.require(Capability::ImageBasic);
        let (dim, capability) = match kind.dimensions() {
            _ if kind == ImageKind::D1Buffer => (Dim::DimBuffer, Capability::SampledBuffer),
            1 => (Dim::Dim1D, Capability::Sampled1D),
            2 => (Dim::Dim2D, Capability::ImageBasic),
            _ => (Dim::Dim3D, Capability::ImageBasic),
        };
        self.writer.require(capability);
        let access = match access {
            Access::ReadOnly => AccessQualifier::ReadOnly,
            Access::WriteOnly => AccessQualifier::WriteOnly,
            Access::ReadWrite => {
                self.writer.require(Capability::ImageReadWrite);
                AccessQualifier::ReadWrite
            }
        };
        let [depth, array, multisampled] =
            [kind.is_depth(), kind.is_array(), kind.is_multisampled()].map(u32::from);
        let void = self.writer.ty(Type::VOID);
        let operands =
            [void, dim as u32, depth, array, multisampled, 0, ImageFormat::Unknown as u32, access as u32];
        self.writer.shared_type(Op::TypeImage, &operands)
    }
}

/// The element of an object with no type of its own: words where they fit, and otherwise bytes.
pub(crate) fn unit(size: u32, align: u32) -> Type {
    if align >= 4 && size.is_multiple_of(4) { Type::I32 } else { Type::I8 }
}
