//! Handles, and the operations on images, buffers and constants.

use spiracl_ir::{self as ir, Inst, Type};
use spiracl_llvm::model::{self as llvm, BinaryOp, ConstantKind, TypeId, Value};
use spiracl_options::ShaderModel;

use super::call::suffix;
use super::{Emitter, Lanes};
use crate::operation::Dx;
use crate::{Class, Content, Resource, Shape, Texel};

impl Emitter<'_> {
    fn resource(&self, index: usize) -> &Resource {
        &self.shader.description.resources[index]
    }

    /// Whether other work-groups must see this resource's stores while the dispatch runs.
    pub(super) fn is_coherent(&self, index: usize) -> bool {
        self.resource(index).class == Class::Uav
            && (self.orders_device || self.shader.uses[index].is_volatile)
    }

    fn handle_type(&mut self) -> TypeId {
        let byte = self.ty(Type::I8);
        let pointer = self.module.pointer_type(byte, 0);
        self.named_struct("dx.types.Handle", &[pointer])
    }

    pub(super) fn create_handles(&mut self) {
        for (index, resource) in self.shader.description.resources.iter().enumerate() {
            let [space, register, one] = [0, resource.register, 1].map(|word| self.u32(word));
            let (class, uniform) = (self.bits(Type::I8, resource.class as u64), self.bits(Type::BOOL, 0));
            let handle = if !self.is_dxil() {
                let ((ty, mangled), name) = (
                    self.target_type(index),
                    self.module.types.intern(llvm::Type::Pointer { to: None, space: 0 }),
                );
                let name = self.module.constant(name, ConstantKind::Null).into();
                self.intrinsic(
                    &format!("resource.handlefrombinding.{mangled}"),
                    ty,
                    &[space, register, one, space, name],
                )
            } else if self.shader.model < ShaderModel::V6_6 {
                // A range's id is its register, since each class is numbered from zero.
                let ty = self.handle_type();
                self.call_typed(Dx::CreateHandle, Type::VOID, ty, &[class, register, register, uniform])
            } else {
                let (ty, binding) = (
                    self.handle_type(),
                    self.record("dx.types.ResBind", &[register, register, space, class]),
                );
                let bare =
                    self.call_typed(Dx::HandleFromBinding, Type::VOID, ty, &[binding, register, uniform]);
                let properties = self.properties(index).map(|word| self.u32(word));
                let properties = self.record("dx.types.ResourceProperties", &properties);
                self.call_typed(Dx::AnnotateHandle, Type::VOID, ty, &[bare, properties])
            };
            self.handles.push(handle);
        }
    }

    /// A struct of constants.
    fn record(&mut self, name: &str, members: &[Value]) -> Value {
        let fields: Vec<_> = members.iter().map(|&member| self.type_of(member)).collect();
        let members = members
            .iter()
            .filter_map(|member| if let Value::Constant(id) = member { Some(*id) } else { None });
        let ty = self.named_struct(name, &fields);
        self.module.constant(ty, ConstantKind::Aggregate(members.collect())).into()
    }

    /// What shader model 6.6 annotates a handle with.
    fn properties(&self, index: usize) -> [u32; 2] {
        let resource = self.resource(index);
        let basic = resource.shape as u32
            | u32::from(resource.class == Class::Uav) << 12
            | u32::from(self.is_coherent(index)) << 14;
        match (&resource.content, resource.texel) {
            (&Content::Constants { size }, _) => [basic, size],
            (_, texel) => [basic, texel.map_or(0, |texel| texel as u32 | 4 << 8)],
        }
    }

    /// The type of one element of a resource, and its mangled name.
    pub(super) fn element_type(&mut self, index: usize) -> (TypeId, String) {
        let Resource { texel, ref content, .. } = self.shader.description.resources[index];
        let lane = if texel == Some(Texel::Float) { Type::F32 } else { Type::I32 };
        let element = self.ty(lane);
        let vector = self.module.types.intern(llvm::Type::Vector { element, lanes: 4 });
        match *content {
            Content::Constants { size } => (
                self.module.types.intern(llvm::Type::Array { element: vector, length: (size / 16).into() }),
                format!("a{}v4i32", size / 16),
            ),
            _ if texel.is_some() => (vector, format!("v4{}", suffix(lane))),
            _ if self.is_dxil() => (element, "i32".into()),
            _ => (self.ty(Type::I8), "i8".into()),
        }
    }

    /// LLVM's type for a resource, and its mangled name.
    fn target_type(&mut self, index: usize) -> (TypeId, String) {
        let &Resource { class, shape, texel, .. } = self.resource(index);
        let flags = [(class == Class::Uav).into(), 0, (texel == Some(Texel::Int)).into(), shape as u32];
        let (name, numbers) = match shape {
            Shape::Sampler => ("dx.Sampler", &[0][..]),
            Shape::ConstantBuffer => ("dx.CBuffer", &flags[..0]),
            Shape::RawBuffer => ("dx.RawBuffer", &flags[..2]),
            Shape::TypedBuffer => ("dx.TypedBuffer", &flags[..3]),
            _ => ("dx.Texture", &flags[..]),
        };
        let (types, spelled): (Vec<_>, Vec<_>) =
            (shape != Shape::Sampler).then(|| self.element_type(index)).into_iter().unzip();
        let parameters: String = spelled
            .into_iter()
            .chain(numbers.iter().map(u32::to_string))
            .map(|each| format!("_{each}"))
            .collect();
        let ty = llvm::Type::Target { name: name.into(), types: types.into(), numbers: numbers.into() };
        (self.module.types.intern(ty), format!("t{name}{parameters}t"))
    }

    /// The handle of a resource, as a `dx.op` function takes it.
    pub(super) fn handle(&mut self, index: usize) -> Value {
        if self.is_dxil() {
            return self.handles[index];
        }
        let (ty, (_, mangled)) = (self.handle_type(), self.target_type(index));
        self.intrinsic(
            &format!("resource.casthandle.s_dx.types.Handles.{mangled}"),
            ty,
            &[self.handles[index]],
        )
    }

    fn resource_of(&self, handle: ir::Value) -> usize {
        match self.function.definition(handle) {
            Some((ir::Op::Bound(index), _)) => self.shader.handles[&index],
            _ => unreachable!("a handle is the direct operand of its operation"),
        }
    }

    /// The lanes of `value`, and then unused operands, `count` in all.
    fn padded(&mut self, value: ir::Value, count: usize) -> Lanes {
        let mut lanes = self.all_lanes(&[value]);
        lanes.resize(count, self.unused(self.function.ty(value)));
        lanes
    }

    /// An operation whose first operand is a handle.
    pub(super) fn on_resource(&mut self, op: Dx, inst: &Inst) -> Lanes {
        let operands = self.function.operands(inst);
        let index = self.resource_of(operands[0]);
        if op == Dx::LoadConstants && !self.is_dxil() {
            let (word, row, (_, mangled)) =
                (self.ty(Type::I32), self.lane(operands[1], 0), self.target_type(index));
            let ty = self.module.types.intern(llvm::Type::Struct {
                name: None,
                fields: [word; 4].into(),
                packed: false,
            });
            let row = self.intrinsic(
                &format!("resource.load.cbufferrow.4.i32.i32.i32.i32.{mangled}"),
                ty,
                &[self.handles[index], row],
            );
            return self.members(row, Type::I32, 4);
        }
        let &Resource { class, shape, .. } = self.resource(index);
        let (unused, zero) = (self.unused(Type::I32), self.u32(0));
        let level = if class == Class::Srv && shape != Shape::TypedBuffer { zero } else { unused };
        let mut arguments = Lanes::from_elem(self.handle(index), 1);
        match op {
            Dx::LoadConstants => arguments.push(self.lane(operands[1], 0)),
            Dx::Dimensions => arguments.push(if shape == Shape::TypedBuffer { unused } else { zero }),
            Dx::BufferLoad => arguments.extend(self.padded(operands[1], 2)),
            Dx::TextureLoad => {
                arguments.extend([level].into_iter().chain(self.padded(operands[1], 3)).chain([unused; 3]))
            }
            Dx::SampleLevel => {
                arguments.push(self.handle(self.resource_of(operands[1])));
                arguments.extend(self.padded(operands[2], 4));
                let axes = usize::from(self.function.ty(operands[2]).lanes)
                    - usize::from(matches!(shape, Shape::Texture1dArray | Shape::Texture2dArray));
                arguments.extend((0..3).map(|axis| if axis < axes { zero } else { unused }));
                arguments.push(self.bits(Type::F32, 0));
            }
            _ => {
                arguments.extend(self.padded(operands[1], if op == Dx::BufferStore { 2 } else { 3 }));
                arguments.extend(self.all_lanes(&operands[2..]));
                arguments.push(self.bits(Type::I8, 15));
                self.call(op, self.function.ty(operands[2]).element(), Type::VOID, &arguments);
                return Lanes::new();
            }
        }
        self.reads_typed_uav |= class == Class::Uav && op != Dx::Dimensions;
        self.call_for_struct(op, inst.ty.element(), &arguments, inst.ty.lanes.into())
    }

    fn advanced(&mut self, offset: Value, bytes: usize) -> Value {
        if bytes == 0 { offset } else { self.with_constant(BinaryOp::Add, Type::I32, offset, bytes as u64) }
    }

    /// Reads a value of type `ty` at a byte offset. 64-bit lanes come as words, which every shader model can load.
    pub(super) fn load_buffer(&mut self, index: usize, offset: Value, ty: Type) -> Lanes {
        let unit = if ty.lane_bits() == 64 { Type::I32 } else { ty.element() };
        let (step, count) = (unit.size(0) as usize, (ty.size(0) / unit.size(0)) as usize);
        let (unused, mut units) = (self.unused(Type::I32), Lanes::new());
        while units.len() < count {
            let (offset, wanted) = (self.advanced(offset, units.len() * step), (count - units.len()).min(4));
            let mut operands = Lanes::from_slice(&[self.handles[index], offset, unused]);
            units.extend(if !self.is_dxil() {
                let (fields, (_, mangled)) = ([self.ty(unit), self.ty(Type::BOOL)], self.target_type(index));
                let result = self.module.types.intern(llvm::Type::Struct {
                    name: None,
                    fields: fields.into(),
                    packed: false,
                });
                let loaded = self.intrinsic(
                    &format!("resource.load.rawbuffer.{}.{mangled}", suffix(unit)),
                    result,
                    &operands,
                );
                self.members(loaded, unit, 1)
            } else if self.shader.model < ShaderModel::V6_2 {
                self.call_for_struct(Dx::BufferLoad, unit, &operands, wanted)
            } else {
                operands.extend([self.bits(Type::I8, (1 << wanted) - 1), self.u32(step as u32)]);
                self.call_for_struct(Dx::RawLoad, unit, &operands, wanted)
            });
        }
        self.reinterpret(&units, unit, ty.element())
    }

    pub(super) fn store_buffer(&mut self, index: usize, offset: Value, lanes: &[Value], ty: Type) {
        let unit = if ty.lane_bits() == 64 { Type::I32 } else { ty.element() };
        let (units, step) = (self.reinterpret(lanes, ty.element(), unit), unit.size(0) as usize);
        let width = if self.is_dxil() { 4 } else { 1 };
        for (part, units) in units.chunks(width).enumerate() {
            let mut operands = Lanes::from_slice(&[
                self.handles[index],
                self.advanced(offset, part * width * step),
                self.unused(Type::I32),
            ]);
            operands.extend_from_slice(units);
            if !self.is_dxil() {
                let (void, (_, mangled)) = (self.ty(Type::VOID), self.target_type(index));
                self.intrinsic(
                    &format!("resource.store.rawbuffer.{mangled}.{}", suffix(unit)),
                    void,
                    &operands,
                );
                continue;
            }
            operands.resize(7, self.unused(unit));
            operands.push(self.bits(Type::I8, (1 << units.len()) - 1));
            let has_raw = self.shader.model >= ShaderModel::V6_2;
            operands.extend(has_raw.then(|| self.u32(step as u32)));
            self.call(if has_raw { Dx::RawStore } else { Dx::BufferStore }, unit, Type::VOID, &operands);
        }
    }
}
