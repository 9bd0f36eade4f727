//! Variables, addresses, loads, stores and copies.

use smallvec::SmallVec;
use spiracl_llvm::model::{
    self, Access, Attribute, Attributes, BinaryOp, CastOp, ConstantKind, Global, Symbol, TypeId, Value,
};
use spirv::{BuiltIn, MemoryAccess, Op};

use crate::decorations::{Flags, alignment};
use crate::operands::Operands;
use crate::types::{CONSTANT, LOCAL, PRIVATE, Type, space};
use crate::{Operand, Reader, Result};

/// The memory operands that are followed by an id.
const WITH_AN_ID: MemoryAccess = MemoryAccess::MAKE_POINTER_AVAILABLE
    .union(MemoryAccess::MAKE_POINTER_VISIBLE)
    .union(MemoryAccess::ALIAS_SCOPE_INTEL_MASK)
    .union(MemoryAccess::NO_ALIAS_INTEL_MASK);

/// Takes the memory operands, if there are any, of an access through `pointer` to a type of alignment `natural`.
fn access(pointer: Operand, natural: u32, operands: &mut Operands) -> Result<Access> {
    let mask = MemoryAccess::from_bits_retain(operands.optional().unwrap_or(0));
    let stated =
        if mask.contains(MemoryAccess::ALIGNED) { alignment(operands.word()?.into())? } else { None };
    for _ in (mask & WITH_AN_ID).iter() {
        operands.word()?;
    }
    let align = stated.unwrap_or(if pointer.flags.contains(Flags::PACKED) { 1 } else { natural });
    let volatile = mask.contains(MemoryAccess::VOLATILE) || pointer.flags.contains(Flags::VOLATILE);
    Ok(Access { volatile, ..Access::aligned(align) })
}

impl Reader<'_> {
    pub fn variable(&mut self, op: Op, mut operands: Operands) -> Result<()> {
        let [pointer, id, class] = operands.words()?;
        let contents = if op == Op::Variable { self.ty(pointer)?.pointee } else { operands.optional() };
        let contents = self.ty(contents.ok_or("nothing says what type it holds")?)?;
        let (space, decorations) = (space(class)?, self.decorations_of(id));
        if self.space_of(self.ty(pointer)?.model) != Some(space) {
            return Err("its storage class is not its type's".into());
        }
        let align = self.stated_alignment(&decorations)?.unwrap_or(1).max(contents.align);
        let initializer = operands.optional();
        let address = if self.function.is_some() && space == PRIVATE {
            let one = self.int(32, 1);
            let address =
                self.emit(model::Op::Alloca { ty: contents.model, align }, self.ty(pointer)?.model, &[one]);
            if let Some(initializer) = initializer {
                let pair = [self.operand(initializer)?.value, address];
                self.effect(model::Op::Store(Access::aligned(align)), &pair);
            }
            address
        } else {
            let symbol = match decorations.built_in {
                Some(number) => {
                    let built_in =
                        BuiltIn::from_u32(number).ok_or(format!("unknown built-in variable {number}"))?;
                    Symbol::external(format!("__spirv_BuiltIn{built_in:?}.{id}"))
                }
                None => decorations.public_symbol().unwrap_or_else(|| decorations.internal_symbol(id)),
            };
            let initializer = match initializer {
                _ if decorations.built_in.is_some() || decorations.is_imported() => None,
                Some(initializer) => Some(self.constant(initializer)?),
                None if space == LOCAL => Some(self.module.constant(contents.model, ConstantKind::Undef)),
                None => Some(self.module.constant(contents.model, ConstantKind::Null)),
            };
            let is_constant = space == CONSTANT || decorations.flags.contains(Flags::CONSTANT);
            let global = Global { symbol, ty: contents.model, space, is_constant, align, initializer };
            let global = self.module.add_global(global);
            self.module.global_address(global).into()
        };
        self.define_value(id, pointer, address, decorations.flags & Flags::VOLATILE)
    }

    /// The address, and what is known of it. `None` unless it is an access chain.
    pub fn access_chain(
        &mut self,
        op: Op,
        ty: Type,
        mut operands: Operands,
    ) -> Result<Option<(Value, Flags)>> {
        let (is_typed, has_element, in_bounds) = match op {
            Op::AccessChain => (true, false, false),
            Op::InBoundsAccessChain => (true, false, true),
            Op::PtrAccessChain => (true, true, false),
            Op::InBoundsPtrAccessChain => (true, true, true),
            Op::UntypedAccessChainKHR => (false, false, false),
            Op::UntypedInBoundsAccessChainKHR => (false, false, true),
            Op::UntypedPtrAccessChainKHR => (false, true, false),
            Op::UntypedInBoundsPtrAccessChainKHR => (false, true, true),
            _ => return Ok(None),
        };
        let stated = if is_typed { None } else { Some(self.ty(operands.word()?)?) };
        let base = self.operand(operands.word()?)?;
        let mut source = stated.map_or_else(|| self.pointee(base), Ok)?;
        let mut values = SmallVec::<[Value; 8]>::from_slice(&[base.value]);
        if !has_element {
            values.push(self.int(32, 0));
        }
        while !operands.0.is_empty() {
            values.push(self.value(&mut operands)?);
        }
        if let Some(step) = self.unstated_step(source, ty, &values[1..]).filter(|_| has_element) {
            source = step;
            values.drain(1..values.len() - 1);
        }
        let address =
            self.emit(model::Op::ElementPointer { source: source.model, in_bounds }, ty.model, &values);
        Ok(Some((address, if source.has_packed { base.flags | Flags::PACKED } else { base.flags })))
    }

    /// The size of what a pointer points to, or how many of those lie between two.
    pub fn measure(&mut self, op: Op, ty: TypeId, mut operands: Operands) -> Result<Value> {
        let first = self.operand(operands.word()?)?;
        let is_untyped = op == Op::PtrDiff && self.ty(first.ty)?.pointee.is_none();
        let size = if is_untyped { 1 } else { self.pointee(first)?.size };
        let size = self.int(self.pointer_bits, size);
        if op == Op::SizeOf {
            return self.resize(size, ty, CastOp::ZExt);
        }
        let [end, start] = [first.value, self.value(&mut operands)?]
            .map(|pointer| self.cast(CastOp::PtrToInt, pointer, self.type_of(size)));
        let bytes = self.plain_binary(BinaryOp::Sub, end, start);
        let count = self.plain_binary(BinaryOp::SDiv, bytes, size);
        self.resize(count, ty, CastOp::SExt)
    }

    pub fn load(&mut self, ty: Type, mut operands: Operands) -> Result<Value> {
        let pointer = self.operand(operands.word()?)?;
        let access = access(pointer, ty.align, &mut operands)?;
        Ok(self.emit(model::Op::Load(access), ty.model, &[pointer.value]))
    }

    pub fn store(&mut self, mut operands: Operands) -> Result<()> {
        let (pointer, object) = (self.operand(operands.word()?)?, self.operand(operands.word()?)?);
        let access = access(pointer, self.ty(object.ty)?.align, &mut operands)?;
        self.effect(model::Op::Store(access), &[object.value, pointer.value]);
        Ok(())
    }

    pub fn copy(&mut self, op: Op, mut operands: Operands) -> Result<()> {
        let (target, source) = (self.operand(operands.word()?)?, self.operand(operands.word()?)?);
        let (size, whole) = if op == Op::CopyMemorySized {
            (self.value(&mut operands)?, None)
        } else {
            let ty = self.pointee(target).or_else(|_| self.pointee(source))?;
            (self.int(self.pointer_bits, ty.size), Some(ty))
        };
        let natural = whole.map_or(1, |ty| ty.align);
        // One set of memory operands serves for both ends.
        let mut shared = operands;
        let write = access(target, natural, &mut operands)?;
        let read = access(source, natural, if operands.0.is_empty() { &mut shared } else { &mut operands })?;
        let is_aggregate = |ty: &Type| {
            matches!(self.module.types[ty.model], model::Type::Array { .. } | model::Type::Struct { .. })
        };
        if let Some(ty) = whole.filter(|ty| !is_aggregate(ty)) {
            let value = self.emit(model::Op::Load(read), ty.model, &[source.value]);
            self.effect(model::Op::Store(write), &[value, target.value]);
            return Ok(());
        }
        let (void, volatile) = (self.void(), self.int(1, (write.volatile || read.volatile).into()));
        let (name, from, ends) = match self.holds_zeros(source.value) {
            true => ("llvm.memset.p0", self.int(8, 0), &[write][..]),
            false => ("llvm.memcpy.p0", source.value, &[write, read][..]),
        };
        self.call(name.into(), void, &[target.value, from, size, volatile])?;
        let params = ends.iter().map(|end| vec![Attribute::Align(1 << end.align_log2)]).collect();
        let attributes = self.module.attributes.intern(Attributes { params, ..Attributes::default() });
        self.body.set_call_attributes(attributes);
        Ok(())
    }

    /// SPIR-V has no fill, so compilers copy from a constant variable of zeros.
    fn holds_zeros(&self, pointer: Value) -> bool {
        let Value::Constant(id) = pointer else { return false };
        let ConstantKind::Global(id) = self.module.constants[id].kind else { return false };
        let global = &self.module.globals[id.index()];
        global.is_constant
            && global.initializer.is_some_and(|id| self.module.constants[id].kind == ConstantKind::Null)
    }
}
