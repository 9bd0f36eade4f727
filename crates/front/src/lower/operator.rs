//! C's conversions and operators, on values that have been computed.

use super::body::Lowerer;
use crate::tree::{BinaryOp, ExprId, UnaryOp};
use crate::types::Type;
use spiracl_ir::{self as ir, CastOp, Compare, Op, Space, Value};

/// An operand, or the two factors of one that is a product to be fused.
pub type Term = (Value, Option<Value>);

impl Lowerer<'_> {
    #[inline(never)]
    pub fn convert(&mut self, value: Value, from: Type, to: Type) -> Value {
        if to.is(Type::VOID) {
            return Value::NONE;
        }
        let (source, target) = (self.b.ty(value), self.ir_type(to));
        let cast = match (source.is_float(), target.is_float()) {
            _ if source == target => return value,
            _ if source.lanes != target.lanes => return self.b.splat(value, target.lanes),
            _ if target.is_bool() => return self.is_nonzero(value),
            _ if source.is_pointer() || target.is_pointer() => {
                return self.convert_pointer(value, from, target);
            }
            (false, false) => return self.b.resize(value, target, from.is_signed()),
            (false, true) if source.is_bool() => {
                let (one, zero) = (self.b.float(target, 1.0), self.b.zero(target));
                return self.b.select(value, one, zero);
            }
            (false, true) if from.is_signed() => CastOp::SignedToFloat,
            (false, true) => CastOp::UnsignedToFloat,
            (true, false) if to.is_signed() => CastOp::FloatToSigned,
            (true, false) => CastOp::FloatToUnsigned,
            (true, true) => CastOp::FloatToFloat,
        };
        self.b.cast(cast, value, target)
    }

    fn convert_pointer(&mut self, mut value: Value, from: Type, target: ir::Type) -> Value {
        let (source, size) = (self.b.ty(value), self.module.size_type());
        match (source.space(), target.space()) {
            (Some(Space::Generic), Some(_)) | (Some(_), Some(Space::Generic)) => {
                return self.b.cast(CastOp::SpaceCast, value, target);
            }
            (Some(_), _) => value = self.b.cast(CastOp::PtrToInt, value, size),
            (None, _) => value = self.b.resize(value, size, from.is_signed()),
        }
        if target.is_pointer() {
            self.b.cast(CastOp::IntToPtr, value, target)
        } else {
            self.b.resize(value, target, false)
        }
    }

    fn is_nonzero(&mut self, value: Value) -> Value {
        let ty = self.b.ty(value);
        self.b.compare_with(if ty.is_float() { Compare::FNe } else { Compare::Ne }, value, 0)
    }

    /// A three-lane vector has the bits of a four-lane one.
    #[inline(never)]
    pub fn reinterpret(&mut self, mut value: Value, to: Type) -> Value {
        let (source, target) = (self.b.ty(value), self.ir_type(to));
        if source.lanes == target.lanes {
            return self.b.bitcast(value, target);
        }
        if source.lanes == 3 {
            let mut lanes = self.b.lanes(value);
            lanes.push(self.b.zero(source.element()));
            value = self.b.construct(&lanes);
        }
        value = self.b.bitcast(value, target.with_lanes(target.lanes.next_power_of_two()));
        if target.lanes != 3 {
            return value;
        }
        let lanes = self.b.lanes(value);
        self.b.construct(&lanes[..3])
    }

    #[inline(never)]
    pub fn unary(&mut self, op: UnaryOp, value: Value, result: Type) -> Value {
        let ty = self.b.ty(value);
        match op {
            UnaryOp::Negate if ty.is_float() => self.b.unary(ir::UnaryOp::FNeg, value),
            UnaryOp::Negate => self.negate(value),
            UnaryOp::Not if ty.is_vector() => {
                let is_zero =
                    self.b.compare_with(if ty.is_float() { Compare::FEq } else { Compare::Eq }, value, 0);
                self.b.cast(CastOp::SExt, is_zero, self.ir_type(result))
            }
            UnaryOp::Not | UnaryOp::Complement => self.b.unary(ir::UnaryOp::Not, value),
            // Exchanges the halves, then the quarters within them, and so on down to bytes.
            UnaryOp::ByteSwap => {
                [32, 16, 8].into_iter().filter(|&bits| bits < ty.lane_bits()).fold(value, |value, bits| {
                    let low_parts = (u64::MAX / ((1 << bits) + 1)) as i64;
                    let low = self.b.binary_with(ir::BinaryOp::And, value, low_parts);
                    let raised = self.b.binary_with(ir::BinaryOp::Shl, low, bits.into());
                    let high = self.b.binary_with(ir::BinaryOp::LShr, value, bits.into());
                    let lowered = self.b.binary_with(ir::BinaryOp::And, high, low_parts);
                    self.b.binary(ir::BinaryOp::Or, raised, lowered)
                })
            }
        }
    }

    fn negate(&mut self, value: Value) -> Value {
        let zero = self.b.zero(self.b.ty(value));
        self.b.binary(ir::BinaryOp::Sub, zero, value)
    }

    /// `ty` is the type of the operands.
    #[inline(never)]
    pub fn binary(&mut self, op: BinaryOp, left: Value, mut right: Value, ty: Type) -> Value {
        use ir::BinaryOp as To;
        let pick = |float, signed, unsigned| match (ty.has_floats(), ty.is_signed()) {
            (true, _) => float,
            (_, true) => signed,
            _ => unsigned,
        };
        if matches!(op, BinaryOp::Shl | BinaryOp::Shr) {
            right = self.b.binary_with(To::And, right, i64::from(ty.lane_bits()) - 1);
        }
        let op = match op {
            BinaryOp::Add => pick(To::FAdd, To::Add, To::Add),
            BinaryOp::Sub => pick(To::FSub, To::Sub, To::Sub),
            BinaryOp::Mul => pick(To::FMul, To::Mul, To::Mul),
            BinaryOp::Div => pick(To::FDiv, To::SDiv, To::UDiv),
            BinaryOp::Rem => pick(To::SRem, To::SRem, To::URem),
            BinaryOp::Shr => pick(To::AShr, To::AShr, To::LShr),
            BinaryOp::Shl => To::Shl,
            BinaryOp::And => To::And,
            BinaryOp::Or => To::Or,
            BinaryOp::Xor => To::Xor,
            _ => {
                let truth = self.test(op, left, right, ty);
                return if ty.is_vector() {
                    self.b.cast(CastOp::SExt, truth, self.b.ty(left).as_int())
                } else {
                    truth
                };
            }
        };
        if ty.is_signed() && self.linker.trusts_signed {
            return self.b.binary_no_wrap(op, left, right);
        }
        self.b.binary(op, left, right)
    }

    /// A comparison, or `&&` or `||` on vectors.
    fn test(&mut self, op: BinaryOp, left: Value, right: Value, ty: Type) -> Value {
        use Compare::*;
        let [float, signed, unsigned] = match op {
            BinaryOp::Eq => [FEq, Eq, Eq],
            BinaryOp::Ne => [FNe, Ne, Ne],
            BinaryOp::Lt | BinaryOp::Gt => [FLt, SLt, ULt],
            BinaryOp::Le | BinaryOp::Ge => [FLe, SLe, ULe],
            _ => {
                let (left, right) = (self.is_nonzero(left), self.is_nonzero(right));
                let op = if op == BinaryOp::LogicalAnd { ir::BinaryOp::And } else { ir::BinaryOp::Or };
                return self.b.binary(op, left, right);
            }
        };
        let compare = if ty.has_floats() {
            float
        } else if ty.is_signed() {
            signed
        } else {
            unsigned
        };
        let (left, right) =
            if matches!(op, BinaryOp::Gt | BinaryOp::Ge) { (right, left) } else { (left, right) };
        self.b.compare(compare, left, right)
    }

    pub fn term(&mut self, id: ExprId, contract: bool) -> Term {
        match self.factors(id).filter(|_| contract) {
            Some((left, right)) => (self.value(left), Some(self.value(right))),
            None => (self.value(id), None),
        }
    }

    pub fn combine(&mut self, op: BinaryOp, left: Value, right: Term, ty: Type) -> Value {
        match right {
            (first, Some(second)) => {
                self.multiply_add([first, second, left], (op == BinaryOp::Sub).then_some(0))
            }
            (right, None) => self.binary(op, left, right, ty),
        }
    }

    /// `a * b + c`, with the operand at `negated` taken the other way.
    #[inline(never)]
    pub fn multiply_add(&mut self, mut operands: [Value; 3], negated: Option<usize>) -> Value {
        if let Some(position) = negated {
            operands[position] = self.b.unary(ir::UnaryOp::FNeg, operands[position]);
        }
        self.b.emit(Op::MulAdd, self.b.ty(operands[0]), &operands)
    }

    fn stride(&self, pointer: Type) -> u32 {
        self.types.pointee(pointer).map_or(1, |pointee| self.types.size(pointee))
    }

    pub fn offset(&mut self, op: BinaryOp, pointer: Value, index: Value, ty: Type) -> Value {
        let index = if op == BinaryOp::Sub { self.negate(index) } else { index };
        self.b.ptr_add(pointer, index, self.stride(ty))
    }

    /// The number of elements from the second pointer to the first.
    pub fn distance(&mut self, pointers: [Value; 2], ty: Type) -> Value {
        let [end, start] =
            pointers.map(|pointer| self.b.cast(CastOp::PtrToInt, pointer, self.module.size_type()));
        let bytes = self.b.binary(ir::BinaryOp::Sub, end, start);
        match self.stride(ty).max(1) {
            stride if stride.is_power_of_two() => {
                self.b.binary_with(ir::BinaryOp::AShr, bytes, stride.ilog2().into())
            }
            stride => self.b.binary_with(ir::BinaryOp::SDiv, bytes, stride.into()),
        }
    }
}
