//! Writes what touches variables: loads, stores, and raw instructions with their pointers and images.

use super::Emitter;
use super::function::FunctionWriter;
use super::variables::{Variable, block_type, signed_type};
use crate::bound::{Bound, Texel};
use spiracl_ir::{Access, Inst, Op, RawInstruction, Type, Value};
use spiracl_source::Diagnostic;
use spiracl_spirv::{Id, Words};
use spirv::{Decoration, GlslStd450Op, MemoryAccess, Op as Spirv, StorageClass};

impl FunctionWriter<'_, '_> {
    fn chain(&mut self, variable: Variable, indices: &[Id]) -> Id {
        if variable.class != StorageClass::Function
            && self.variables.last().is_none_or(|last| last.id != variable.id)
        {
            self.variables.push(variable);
        }
        if indices.is_empty() {
            return variable.id;
        }
        let ty = self.emitter.writer.pointer(variable.class, variable.element);
        let mut words = Words::from_slice(&[variable.id]);
        words.extend_from_slice(indices);
        self.value(Spirv::AccessChain, ty, &words)
    }

    fn read(&mut self, variable: Variable, index: Option<u32>) -> Id {
        let index = index.map(|index| self.emitter.writer.u32(index));
        let pointer = self.chain(variable, index.as_slice());
        self.value(Spirv::Load, variable.element, &[pointer])
    }

    /// An image or a sampler is loaded where it is used instead.
    pub fn bound(&mut self, index: u32) -> Id {
        let Emitter { variables, writer, interface, .. } = &mut *self.emitter;
        let (variable, index) = match interface.bound[index as usize] {
            Bound::BuiltIn(built_in, lane) => {
                (variables.built_in(writer, built_in, lane.is_some()), lane.map(u32::from))
            }
            Bound::Word(block, offset) => {
                let (variable, member) = variables.word(writer, block, offset);
                (variable, Some(member))
            }
            Bound::Spec(spec) => return variables.spec(writer, spec),
            Bound::Image(..) | Bound::Sampler(_) | Bound::LiteralSampler(_) => return 0,
        };
        self.read(variable, index)
    }

    fn addressed_element(&mut self, array: u32, index: Value, address: Value) -> Id {
        let (block, element) = self.emitter.variables.addressed_array(&mut self.emitter.writer, array);
        let (index, address, member) = (self.id(index), self.id(address), self.emitter.writer.u32(0));
        let start = self.value(Spirv::ConvertUToPtr, block, &[address]);
        self.value(Spirv::AccessChain, element, &[start, member, index])
    }

    pub fn element(&mut self, array: u32, operands: &[Value]) -> Id {
        let index = operands[0];
        if let Some(&address) = operands.get(1) {
            return self.addressed_element(array, index, address);
        }
        let local = self.local_arrays.get(&array).copied();
        let variable = local.unwrap_or_else(|| self.emitter.variables.array(&mut self.emitter.writer, array));
        let mut indices = Words::new();
        if matches!(variable.class, StorageClass::StorageBuffer | StorageClass::Uniform) {
            indices.push(self.emitter.writer.u32(0));
        }
        let id = self.id(index);
        match variable.row_length {
            None => indices.push(id),
            Some(length) => {
                for (op, operand) in
                    [(Spirv::ShiftRightLogical, length.ilog2()), (Spirv::BitwiseAnd, length - 1)]
                {
                    let (ty, operand) = (self.ty(Type::I32), self.emitter.writer.u32(operand));
                    indices.push(self.value(op, ty, &[id, operand]));
                }
            }
        }
        self.chain(variable, &indices)
    }

    fn is_address(&self, pointer: Value) -> bool {
        !matches!(self.function.definition(pointer), Some((Op::Element(_), _)))
    }

    /// Only a member of a block can be `Coherent`, so such an address is first a pointer to a block of one.
    fn pointer(&mut self, pointer: Value, pointee: Type, coherent: bool) -> Id {
        let id = self.id(pointer);
        if !self.is_address(pointer) {
            return id;
        }
        let (class, pointee) = (StorageClass::PhysicalStorageBuffer, self.ty(pointee));
        let writer = &mut self.emitter.writer;
        let ty = writer.pointer(class, pointee);
        if !coherent {
            return self.value(Spirv::ConvertUToPtr, ty, &[id]);
        }
        let block = writer.once(Spirv::MemberDecorate, &[pointee], |writer| {
            let block = block_type(writer, &[pointee], &[0]);
            writer.decorate_member(block, 0, Decoration::Coherent, &[]);
            block
        });
        let (block_pointer, member) = (writer.pointer(class, block), writer.u32(0));
        let block = self.value(Spirv::ConvertUToPtr, block_pointer, &[id]);
        self.value(Spirv::AccessChain, ty, &[block, member])
    }

    /// The operands of a load, or of a store if `value` is given.
    fn access(&mut self, pointer: Value, ty: Type, value: Option<Id>, access: Access) -> Words {
        let coherent = access.volatile || self.emitter.interface.coherent_addresses;
        let mut words: Words = [self.pointer(pointer, ty, coherent)].into_iter().chain(value).collect();
        let volatile = if access.volatile { MemoryAccess::VOLATILE } else { MemoryAccess::NONE };
        if !matches!(self.function.definition(pointer), Some((Op::Element(_), [_]))) {
            words.extend([(volatile | MemoryAccess::ALIGNED).bits(), access.align()]);
        } else if access.volatile {
            words.push(volatile.bits());
        }
        words
    }

    pub fn load(&mut self, ty: Type, pointer: Value, access: Access) -> Id {
        let (words, ty) = (self.access(pointer, ty, None, access), self.ty(ty));
        self.value(Spirv::Load, ty, &words)
    }

    pub fn store(&mut self, pointer: Value, value: Value, access: Access) -> Id {
        let id = self.id(value);
        let words = self.access(pointer, self.function.ty(value), Some(id), access);
        self.push(Spirv::Store, &words);
        0
    }

    fn handle(&self, value: Value) -> Option<Bound> {
        match self.function.definition(value)? {
            (Op::Bound(index), _) if self.function.ty(value).is_handle() => {
                Some(self.emitter.interface.bound[index as usize])
            }
            _ => None,
        }
    }

    /// An image followed by a sampler becomes one sampled image.
    fn raw_operands(&mut self, raw: &RawInstruction, operands: &[Value]) -> Result<Words, Diagnostic> {
        let mut words = Words::new();
        let mut image_type = None;
        for (position, &operand) in (0..).zip(operands) {
            let word = if raw.literal_operands.checked_shr(position).is_some_and(|mask| mask & 1 != 0) {
                let message = "this operand of a raw instruction must be a constant";
                self.function.bits(operand).ok_or_else(|| Diagnostic::error(self.loc, message))? as u32
            } else if let Some(bound) = self.handle(operand) {
                let variable = self.emitter.variables.handle(&mut self.emitter.writer, bound);
                let handle = self.read(variable, None);
                match image_type.replace(variable.element).and_then(|ty| Some((ty, words.pop()?))) {
                    None => handle,
                    Some((image_type, image)) => {
                        let ty = self.emitter.writer.shared_type(Spirv::TypeSampledImage, &[image_type]);
                        self.value(Spirv::SampledImage, ty, &[image, handle])
                    }
                }
            } else if self.function.ty(operand).is_pointer() {
                self.pointer(operand, raw.pointee.unwrap_or(Type::I32), false)
            } else {
                self.id(operand)
            };
            words.push(word);
        }
        Ok(words)
    }

    pub fn raw(&mut self, raw: &RawInstruction, inst: &Inst) -> Result<Id, Diagnostic> {
        let operands = self.function.operands(inst);
        let mut words = self.raw_operands(raw, operands)?;
        let wanted = self.ty(inst.ty);
        let mut ty = wanted;
        // The texels of a signed image are the only signed integers in a module.
        let is_signed = matches!(
            operands.first().and_then(|&image| self.handle(image)),
            Some(Bound::Image(_, _, Texel::Signed))
        );
        if is_signed && (inst.ty.lanes == 4 || inst.ty == Type::VOID) {
            let signed = signed_type(&mut self.emitter.writer);
            let texel = self.emitter.writer.shared_type(Spirv::TypeVector, &[signed, 4]);
            match inst.ty {
                Type::VOID => words[2] = self.value(Spirv::Bitcast, texel, &[words[2]]),
                _ => ty = texel,
            }
        }
        let id = self.emitter.writer.raw(raw, ty, words);
        if raw.set.is_some() && raw.opcode == GlslStd450Op::Fma as u32 {
            self.keep_exact(inst, id);
        }
        Ok(if ty == wanted { id } else { self.value(Spirv::Bitcast, wanted, &[id]) })
    }
}
