//! Pointers and accesses. Each value remembers what it points to, and is cast only where that will not do.

use spiracl_ir::{Access, Space, Type, Value};
use spiracl_spirv::Id;
use spirv::{MemoryAccess, Op};

use crate::function::{FunctionWriter, Written};

fn operands(access: Access) -> [u32; 2] {
    let volatile = if access.volatile { MemoryAccess::VOLATILE } else { MemoryAccess::NONE };
    [(MemoryAccess::ALIGNED | volatile).bits(), access.align()]
}

impl FunctionWriter<'_, '_> {
    fn space(&self, pointer: Value) -> Space {
        self.function.ty(pointer).space().unwrap_or(Space::Private)
    }

    /// What `pointer` points to now.
    fn pointee_of(&mut self, pointer: Value) -> Id {
        match self.written(pointer).pointee {
            0 => self.ty(Type::I8),
            pointee => pointee,
        }
    }

    pub fn pointer_to(&mut self, pointer: Value, pointee: Type) -> Id {
        let pointee = self.emitter.pointee(pointee);
        self.repoint(pointer, pointee)
    }

    fn repoint(&mut self, pointer: Value, pointee: Id) -> Id {
        let id = self.written(pointer).id;
        if self.pointee_of(pointer) == pointee {
            return id;
        }
        let ty = self.emitter.pointer(self.space(pointer), pointee);
        self.value(Op::Bitcast, ty, &[id])
    }

    /// The optimiser reorders offsets, so a step on the way may leave the object: none is marked in bounds.
    pub fn offset(&mut self, pointer: Value, index: Value, stride: u32) -> Written {
        let pointee = match stride {
            0 => return self.written(pointer),
            1 => self.ty(Type::I8),
            4 => self.ty(Type::I32),
            _ => self.emitter.storage(stride, 1),
        };
        let operands = [self.repoint(pointer, pointee), self.id(index)];
        let ty = self.emitter.pointer(self.space(pointer), pointee);
        Written { id: self.value(Op::PtrAccessChain, ty, &operands), pointee }
    }

    pub fn change_space(&mut self, pointer: Value, to: Space) -> Written {
        let (id, pointee) = (self.written(pointer).id, self.pointee_of(pointer));
        let ty = self.emitter.pointer(to, pointee);
        let id = match (self.space(pointer), to) {
            (from, Space::Generic) if from != Space::Constant => self.value(Op::PtrCastToGeneric, ty, &[id]),
            (Space::Generic, _) if to != Space::Constant => self.value(Op::GenericCastToPtr, ty, &[id]),
            _ => {
                let address = self.address(pointer);
                self.value(Op::ConvertUToPtr, ty, &[address])
            }
        };
        Written { id, pointee }
    }

    pub fn address(&mut self, pointer: Value) -> Id {
        let (ty, id) = (self.ty(self.emitter.module.size_type()), self.written(pointer).id);
        self.value(Op::ConvertPtrToU, ty, &[id])
    }

    pub fn load(&mut self, ty: Type, pointer: Value, access: Access) -> Id {
        let ([mask, align], pointer, ty) = (operands(access), self.pointer_to(pointer, ty), self.ty(ty));
        self.value(Op::Load, ty, &[pointer, mask, align])
    }

    pub fn store(&mut self, pointer: Value, value: Value, access: Access) {
        let ([mask, align], pointer) = (operands(access), self.pointer_to(pointer, self.function.ty(value)));
        let value = self.id(value);
        self.push(Op::Store, &[pointer, value, mask, align]);
    }

    /// With no `source`, it fills with zeros.
    pub fn copy(&mut self, destination: Value, source: Option<Value>, size: u32, access: Access) {
        if size == 0 {
            return;
        }
        let source = source.map(|source| self.id(source)).unwrap_or_else(|| {
            let (zeros, bytes) = (self.emitter.zeros(size), self.ty(Type::ptr(Space::Constant)));
            self.value(Op::Bitcast, bytes, &[zeros])
        });
        let ([mask, align], destination) = (operands(access), self.id(destination));
        let size = self.emitter.writer.splat(self.emitter.module.size_type(), size.into());
        self.push(Op::CopyMemorySized, &[destination, source, size, mask, align]);
    }
}
