//! Loads and stores. An array that is not in a buffer is an array of scalars: group-shared, constant or on the stack.

use spiracl_ir::{self as ir, Type};
use spiracl_llvm::model::{
    self as llvm, Access, BinaryOp, ConstantKind, Global, Linkage, Op, Symbol, TypeId, Value,
};
use spiracl_memory::Object;

use super::{Emitter, Lanes};
use crate::interface::Home;

const GROUP_SHARED: u32 = 3;

#[derive(Clone, Copy)]
pub(super) struct Storage {
    pointer: Value,
    ty: TypeId,
    length: u32,
    space: u32,
    is_constant: bool,
}

/// What an `Op::Element` points to.
pub(super) enum Place {
    /// A resource, and a byte offset.
    Buffer(usize, Value),
    /// An array, and the index of the first lane.
    Own(Storage, Value),
}

impl Emitter<'_> {
    pub(super) fn declare_arrays(&mut self) {
        let mut arrays: Vec<_> = self.shader.arrays.iter().collect();
        arrays.sort_unstable_by_key(|(index, _)| **index);
        for (&index, &(element, home)) in arrays {
            if let Home::Own(object, size) = home {
                let storage =
                    self.declare_array(index, &self.shader.objects[object], element.element(), size);
                self.arrays.insert(index, storage);
            }
        }
    }

    fn declare_array(&mut self, index: u32, object: &Object, lane: Type, size: u32) -> Storage {
        let (align, element) = (lane.size(0), self.ty(lane));
        let length = size.div_ceil(align).max(1);
        let ty = self.module.types.intern(llvm::Type::Array { element, length: length.into() });
        let (space, name, linkage, contents) = match &object.bytes {
            _ if object.storage == spiracl_memory::Storage::Workgroup => {
                (GROUP_SHARED, "local", Linkage::Internal, ConstantKind::Undef)
            }
            Some(bytes) => {
                let number =
                    |chunk: &[u8]| chunk.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte));
                let elements = bytes.chunks(align as usize).map(number).chain(std::iter::repeat(0));
                (
                    0,
                    "constant",
                    Linkage::Internal,
                    ConstantKind::Elements(elements.take(length as usize).collect()),
                )
            }
            None => {
                let (pointer, one) = (self.module.pointer_type(ty, 0), self.u32(1));
                let pointer = self.body.push(Op::Alloca { ty, align }, pointer, &[one]);
                return Storage { pointer, ty, length, space: 0, is_constant: false };
            }
        };
        let symbol = Symbol { linkage, ..Symbol::external(format!("{name}.{index}")) };
        let (initializer, is_constant) = (Some(self.module.constant(ty, contents)), space == 0);
        let global = self.module.add_global(Global { symbol, ty, space, is_constant, align, initializer });
        Storage { pointer: self.module.global_address(global).into(), ty, length, space, is_constant }
    }

    pub(super) fn place(&mut self, pointer: ir::Value) -> Place {
        let Some((ir::Op::Element(array), &[index])) = self.function.definition(pointer) else {
            unreachable!("memory has been lowered to arrays");
        };
        let ((element, home), index) = (self.shader.arrays[&array], self.lane(index, 0));
        let scale = if let Home::Buffer(_) = home { element.size(0) } else { element.lanes.into() };
        let scaled = match self.known(index) {
            Some(index) => self.u32((index as u32).wrapping_mul(scale)),
            None if scale == 1 => index,
            None => self.with_constant(BinaryOp::Mul, Type::I32, index, scale.into()),
        };
        match home {
            Home::Buffer(resource) => Place::Buffer(resource, scaled),
            Home::Own(..) => Place::Own(self.arrays[&array], scaled),
        }
    }

    /// The validator refuses a constant index that is out of bounds, even where it is never reached.
    pub(super) fn lane_pointer(&mut self, storage: Storage, first: Value, lane: u32, ty: Type) -> Value {
        let index = match self.known(first) {
            Some(first) => self.u32((first as u32).wrapping_add(lane).min(storage.length - 1)),
            None if lane == 0 => first,
            None => self.with_constant(BinaryOp::Add, Type::I32, first, lane.into()),
        };
        let (element, zero) = (self.ty(ty), self.u32(0));
        let pointer = self.module.pointer_type(element, storage.space);
        self.body.push(
            Op::ElementPointer { source: storage.ty, in_bounds: true },
            pointer,
            &[storage.pointer, zero, index],
        )
    }

    pub(super) fn load(&mut self, pointer: ir::Value, ty: Type, volatile: bool) -> Lanes {
        let (storage, first) = match self.place(pointer) {
            Place::Buffer(resource, offset) => return self.load_buffer(resource, offset, ty),
            Place::Own(storage, first) => (storage, first),
        };
        let load = |lane: u8| {
            let pointer = self.lane_pointer(storage, first, lane.into(), ty);
            self.push(Op::Load(storage.access(ty, volatile)), ty, &[pointer])
        };
        (0..ty.lanes).map(load).collect()
    }

    pub(super) fn store(&mut self, pointer: ir::Value, value: ir::Value, volatile: bool) -> Lanes {
        let (ty, lanes) = (self.function.ty(value), self.all_lanes(&[value]));
        match self.place(pointer) {
            Place::Buffer(resource, offset) if self.is_writable(resource) => {
                self.store_buffer(resource, offset, &lanes, ty)
            }
            Place::Own(storage, first) if !storage.is_constant => {
                for (lane, value) in (0..).zip(lanes) {
                    let pointer = self.lane_pointer(storage, first, lane, ty);
                    self.push(Op::Store(storage.access(ty, volatile)), Type::VOID, &[value, pointer]);
                }
            }
            // A pointer that was cast from `constant`: no valid program gets here.
            _ => {}
        }
        Lanes::new()
    }

    pub(super) fn is_writable(&self, resource: usize) -> bool {
        self.shader.description.resources[resource].class == crate::Class::Uav
    }
}

impl Storage {
    fn access(self, ty: Type, volatile: bool) -> Access {
        Access { volatile: volatile && self.space == GROUP_SHARED, ..Access::aligned(ty.lane_bits() / 8) }
    }
}
