//! Calls of `dx.op` functions, and of LLVM's intrinsics for the same.

use spiracl_ir::{Inst, Scalar, Type};
use spiracl_llvm::model::{
    self as llvm, AttributeFlag, Attributes, FastMath, Function, FunctionId, Op, Symbol, TypeId, Value,
};

use super::arithmetic::is_fast;
use super::{Emitter, Lanes};
use crate::operation::{Dx, Purity};

/// How the name of an overloaded function spells the type of a lane.
pub(super) fn suffix(ty: Type) -> String {
    format!("{}{}", if ty.is_float() { 'f' } else { 'i' }, ty.lane_bits())
}

impl Emitter<'_> {
    /// One lane of an operation that has only numbers for operands.
    pub(super) fn operate(&mut self, op: Dx, inst: &Inst, operands: &[Value]) -> Value {
        let overload = self.function.operands(inst).first().map_or(inst.ty, |&first| self.function.ty(first));
        if matches!(op, Dx::Log2 | Dx::Asin | Dx::Acos)
            && let Some(bits) = self.known(operands[0])
        {
            // The validator refuses these on a constant infinity.
            let infinity = if inst.ty.lane_bits() == 16 { 0x7c00 } else { 0x7f80_0000 };
            if bits & inst.ty.lane_mask() >> 1 == infinity {
                let is_nan = op != Dx::Log2 || bits != infinity;
                return self.bits(inst.ty, if is_nan { inst.ty.lane_mask() >> 1 } else { infinity });
            }
        }
        let result = self.call(op, overload.element(), inst.ty, operands);
        // A call has no math flags, so it is exactness that must be marked.
        if self.is_dxil() && overload.is_float() && op.purity() == Purity::Pure && !is_fast(inst) {
            let one = self.module.int_metadata(32, 1);
            let precise = self.module.node([one]);
            self.body.attach("dx.precise", precise);
        }
        result
    }

    /// An operation that is not done a lane at a time.
    pub(super) fn operation(&mut self, op: Dx, inst: &Inst) -> Lanes {
        let operands = self.function.operands(inst);
        if operands.first().is_some_and(|&first| matches!(self.function.ty(first).scalar, Scalar::Target(_)))
        {
            return self.on_resource(op, inst);
        }
        let mut lanes = self.all_lanes(operands);
        match op {
            Dx::WaveBallot => return self.call_for_struct(op, Type::I32, &lanes, 4),
            Dx::WaveReduce | Dx::WaveReduceBits | Dx::WavePrefix => {
                for kind in &mut lanes[1..] {
                    *kind = self.bits(Type::I8, self.known(*kind).unwrap_or_default());
                }
            }
            _ => {}
        }
        Lanes::from_elem(self.operate(op, inst, &lanes), 1)
    }

    pub(super) fn call(&mut self, op: Dx, overload: Type, result: Type, operands: &[Value]) -> Value {
        let result = self.ty(result);
        self.call_typed(op, overload, result, operands)
    }

    /// The first `count` members of what `op` returns.
    pub(super) fn call_for_struct(
        &mut self,
        op: Dx,
        overload: Type,
        operands: &[Value],
        count: usize,
    ) -> Lanes {
        let (member, word) = (if op == Dx::SplitDouble { Type::I32 } else { overload }, self.ty(Type::I32));
        let mut fields = vec![self.ty(member); if op == Dx::SplitDouble { 2 } else { 4 }];
        let name = match op {
            Dx::SplitDouble => "splitdouble".into(),
            Dx::WaveBallot => "fouri32".into(),
            Dx::Dimensions => "Dimensions".into(),
            Dx::LoadConstants => "CBufRet.i32".into(),
            _ => {
                fields.push(word);
                format!("ResRet.{}", suffix(member))
            }
        };
        let ty = self.named_struct(&format!("dx.types.{name}"), &fields);
        let whole = self.call_typed(op, overload, ty, operands);
        self.members(whole, member, count)
    }

    pub(super) fn members(&mut self, whole: Value, ty: Type, count: usize) -> Lanes {
        (0..count as u32).map(|index| self.push(Op::ExtractValue(index), ty, &[whole])).collect()
    }

    pub(super) fn named_struct(&mut self, name: &str, fields: &[TypeId]) -> TypeId {
        self.module.types.intern(llvm::Type::Struct {
            name: Some(name.into()),
            fields: fields.into(),
            packed: false,
        })
    }

    pub(super) fn call_typed(&mut self, op: Dx, overload: Type, result: TypeId, operands: &[Value]) -> Value {
        let intrinsic = op.intrinsic().filter(|_| !self.is_dxil());
        let code = intrinsic.is_none().then(|| self.u32(op.code()));
        let operands: Lanes = code.into_iter().chain(operands.iter().copied()).collect();
        let function = self.declared.get(&(op, overload)).copied().unwrap_or_else(|| {
            let mut name =
                intrinsic.map_or_else(|| format!("dx.op.{}", op.class()), |name| format!("llvm.{name}"));
            if name.ends_with('.') {
                name += &suffix(overload);
            }
            let flag = match op.purity() {
                _ if op == Dx::Barrier && self.is_dxil() => Some(AttributeFlag::NoDuplicate),
                Purity::Pure => Some(AttributeFlag::ReadNone),
                Purity::Reads => Some(AttributeFlag::ReadOnly),
                Purity::Wave if !self.is_dxil() => Some(AttributeFlag::Convergent),
                Purity::Writes | Purity::Wave => None,
            };
            let function = self.declare(name, result, &operands, flag);
            self.declared.insert((op, overload), function);
            self.used.push(op);
            function
        });
        self.invoke(function, result, &operands)
    }

    /// Calls `llvm.dx.NAME`.
    pub(super) fn intrinsic(&mut self, name: &str, result: TypeId, operands: &[Value]) -> Value {
        let function = self.declare(format!("llvm.dx.{name}"), result, operands, None);
        self.invoke(function, result, operands)
    }

    fn invoke(&mut self, callee: FunctionId, result: TypeId, operands: &[Value]) -> Value {
        self.body.push(Op::Call { callee, attributes: None, math: FastMath::empty() }, result, operands)
    }

    fn declare(
        &mut self,
        name: String,
        result: TypeId,
        operands: &[Value],
        flag: Option<AttributeFlag>,
    ) -> FunctionId {
        if let Some(index) = self.module.functions.iter().position(|function| function.symbol.name == name) {
            return FunctionId(index as u32);
        }
        let params: Vec<_> = operands.iter().map(|&operand| self.type_of(operand)).collect();
        let ty = self.module.function_type(result, &params);
        let function = flag.into_iter().chain([AttributeFlag::NoUnwind]).map(Into::into).collect();
        let attributes =
            Some(self.module.attributes.intern(Attributes { function, ..Attributes::default() }));
        self.module.add_function(Function { attributes, ..Function::declare(Symbol::external(name), ty) })
    }
}
