//! Variables, addresses, loads and stores.
//!
//! The IR gives every pointer one width, with zero for null. AMDGPU's local and private pointers are
//! narrower and their null is all ones, so in memory and as integers they take their generic form.

use spiracl_ir as ir;

use super::Emitter;
use crate::model::{Access, Attribute, Attributes, CastOp, ConstantKind, FastMath, Op, Type, TypeId, Value};
use crate::translate::Backend;

fn plain_access(access: ir::Access) -> Access {
    Access { volatile: access.volatile, ..Access::aligned(access.align()) }
}

impl Emitter<'_> {
    /// An array of `size` bytes, in the widest integers up to `widest` bytes that fill it.
    pub fn filler_type(&mut self, size: u32, widest: u32) -> TypeId {
        let unit = 1 << (size | widest).trailing_zeros();
        let element = self.b.module.int_type(8 * unit);
        self.b.module.types.intern(Type::Array { element, length: (size / unit).into() })
    }

    pub fn variable(&mut self, size: u32, align: u32) -> Value {
        let (ty, one) = (self.filler_type(size, align.min(4)), self.b.int(32, 1));
        let pointer = self.pointer_type(ir::Space::Private);
        self.b.push(Op::Alloca { ty, align }, pointer, &[one])
    }

    pub fn pointer_add(&mut self, pointer: Value, index: Value, stride: u32) -> Value {
        let source = match stride {
            1 | 2 | 4 | 8 => self.b.ty(ir::Type::int(8 * stride)),
            _ => self.filler_type(stride, 4),
        };
        self.b.push(
            Op::ElementPointer { source, in_bounds: false },
            self.b.type_of(pointer),
            &[pointer, index],
        )
    }

    /// The type that a value of `ty` has in memory.
    fn stored_type(&mut self, ty: ir::Type) -> TypeId {
        match ty.space() {
            Some(ir::Space::Local | ir::Space::Private) if self.gpu.is_some() => {
                self.pointer_type(ir::Space::Generic)
            }
            _ => self.ty(ty),
        }
    }

    pub fn load(&mut self, ty: ir::Type, pointer: Value, access: ir::Access) -> Value {
        let (stored, wanted) = (self.stored_type(ty), self.ty(ty));
        let value = self.b.push(Op::Load(plain_access(access)), stored, &[pointer]);
        self.b.cast(CastOp::AddrSpaceCast, value, wanted)
    }

    pub fn store(&mut self, pointer: Value, value: Value, ty: ir::Type, access: ir::Access) -> Value {
        let stored = self.stored_type(ty);
        let value = self.b.cast(CastOp::AddrSpaceCast, value, stored);
        self.b.push(Op::Store(plain_access(access)), self.b.void, &[value, pointer])
    }

    pub fn pointer_to_int(&mut self, pointer: Value, ty: ir::Type) -> Value {
        let (stored, size) = (self.stored_type(ty), self.b.ty(self.source.size_type()));
        let pointer = self.b.cast(CastOp::AddrSpaceCast, pointer, stored);
        self.b.cast(CastOp::PtrToInt, pointer, size)
    }

    pub fn int_to_pointer(&mut self, address: Value, ty: ir::Type) -> Value {
        let (stored, wanted) = (self.stored_type(ty), self.ty(ty));
        let pointer = self.b.cast(CastOp::IntToPtr, address, stored);
        self.b.cast(CastOp::AddrSpaceCast, pointer, wanted)
    }

    pub fn pointer_from_bits(&mut self, bits: u64, space: ir::Space) -> Value {
        let (stored, wanted) = (self.stored_type(ir::Type::ptr(space)), self.pointer_type(space));
        let module = &mut self.b.module;
        let kind = match bits {
            0 => ConstantKind::Null,
            _ => ConstantKind::Cast(CastOp::IntToPtr, module.int(self.source.pointer_bits, bits)),
        };
        let pointer = module.constant(stored, kind);
        if stored == wanted {
            return pointer.into();
        }
        self.b.constant(wanted, ConstantKind::Cast(CastOp::AddrSpaceCast, pointer))
    }

    pub fn copy(&mut self, destination: Value, source: Value, size: u32, access: ir::Access) -> Value {
        self.bulk("memcpy", &[destination, source], 2, size, access)
    }

    pub fn zero(&mut self, destination: Value, size: u32, access: ir::Access) -> Value {
        let byte = self.b.int(8, 0);
        self.bulk("memset", &[destination, byte], 1, size, access)
    }

    /// Calls `memcpy` or `memset`, whose first `pointers` operands are pointers.
    fn bulk(
        &mut self,
        stem: &str,
        operands: &[Value; 2],
        pointers: usize,
        size: u32,
        access: ir::Access,
    ) -> Value {
        let size = self.b.int(self.source.pointer_bits, size.into());
        let arguments = [operands[0], operands[1], size, self.b.int(1, access.volatile.into())];
        let overloaded = operands[..pointers].iter().chain([&size]).map(|&value| self.b.type_of(value));
        let overloaded: Vec<_> = overloaded.collect();
        let call = self.b.intrinsic(stem, &overloaded, self.b.void, FastMath::empty(), &arguments);
        let params = vec![vec![Attribute::Align(access.align())]; pointers];
        let aligned = self.b.module.attributes.intern(Attributes { params, ..Attributes::default() });
        self.b.body.set_call_attributes(aligned);
        call
    }
}
