//! Builds a function: constants and plain instructions. `control` has the constructs.

use crate::control::OpenConstruct;
use crate::numbering::Numbering;
use crate::{
    Access, BinaryOp, CastOp, Compare, Constant, ConstantKind, Function, GlobalId, Inst, MathFlags, Op,
    Space, Type, UnaryOp, Value, Values, fold,
};
use rustc_hash::FxHashMap;
use spiracl_source::Loc;
use std::ops::Deref;

/// Instructions that a replacement has room for beyond a quarter more than the old function's.
const SPARE_ROOM: usize = 16;

/// Appends to a function, folding what it can. In unreachable code it appends nothing, and gives
/// undefined values. It dereferences to the function so far.
pub struct Builder {
    pub(crate) function: Function,
    pub(crate) open: Vec<OpenConstruct>,
    pub(crate) reachable: bool,
    pub(crate) numbering: Numbering,
    /// The `End` of the last construct that nothing exits.
    pub(crate) dead_end: Value,
    constant_ids: FxHashMap<Constant, Value>,
    /// No construct changes its kind for a constant, or takes over another's exits.
    pub keeps_constructs: bool,
    /// Given to each new instruction.
    pub loc: Loc,
    /// Given to each new instruction.
    pub math: MathFlags,
}

impl Deref for Builder {
    type Target = Function;

    fn deref(&self) -> &Function {
        &self.function
    }
}

impl Builder {
    /// Starts the body of `declaration`. If it `has_gotos`, no control flow is folded or dropped.
    pub fn new(declaration: Function) -> Builder {
        let mut builder = Builder {
            loc: declaration.loc,
            function: declaration,
            open: Vec::new(),
            reachable: true,
            numbering: Numbering::default(),
            dead_end: Value::NONE,
            constant_ids: FxHashMap::default(),
            keeps_constructs: false,
            math: MathFlags::empty(),
        };
        for index in 0..builder.params.len() {
            builder.append(Op::Argument(index as u32), builder.params[index], &[]);
        }
        builder
    }

    /// Starts a function to replace `old`, with room for a body of its size.
    pub fn replacing(old: &Function) -> Builder {
        let mut declaration = old.declaration();
        declaration.insts.reserve(old.insts.len() + old.insts.len() / 4 + SPARE_ROOM);
        declaration.operands.reserve(old.operands.len() + old.operands.len() / 4 + SPARE_ROOM);
        declaration.constants.reserve(old.constants.len() + SPARE_ROOM / 4);
        let mut builder = Builder::new(declaration);
        builder.constant_ids.reserve(builder.function.constants.capacity());
        builder
    }

    /// The same, numbering values from now on if `numbered`.
    pub fn replacing_numbered(old: &Function, numbered: bool) -> Builder {
        let mut builder = Builder::replacing(old);
        builder.function.numbered |= numbered;
        builder
    }

    /// Makes room for `count` more instructions.
    pub fn reserve(&mut self, count: usize) {
        self.function.insts.reserve(count);
        self.function.operands.reserve(2 * count);
    }

    pub fn reserve_like(&mut self, other: &Function) {
        self.function.insts.reserve(other.insts.len());
        self.function.operands.reserve(other.operands.len());
        self.function.constants.reserve(other.constants.len());
        self.constant_ids.reserve(other.constants.len());
    }

    /// Ends the body. Running off its end returns, with an undefined value if one is due.
    pub fn finish(mut self) -> Function {
        debug_assert!(self.open.is_empty(), "a construct is still open");
        if self.falls_through() {
            let value = (self.result != Type::VOID).then(|| self.undefined(self.result));
            self.ret(value);
        }
        self.function
    }

    pub fn argument(&self, index: usize) -> Value {
        Value::inst(index)
    }

    pub fn is_reachable(&self) -> bool {
        self.reachable
    }

    pub fn intern(&mut self, constant: Constant) -> Value {
        let constants = &mut self.function.constants;
        *self.constant_ids.entry(constant).or_insert_with_key(|constant| {
            constants.push(constant.clone());
            Value::constant(constants.len() - 1)
        })
    }

    /// The constant with `bits`, cut to the width, in every lane.
    pub fn splat_bits(&mut self, ty: Type, bits: u64) -> Value {
        self.intern(Constant { ty, kind: ConstantKind::Bits(bits & ty.lane_mask()) })
    }

    pub fn int(&mut self, ty: Type, value: i64) -> Value {
        self.splat_bits(ty, value as u64)
    }

    pub fn u32(&mut self, value: u32) -> Value {
        self.splat_bits(Type::I32, value.into())
    }

    pub fn bool(&mut self, value: bool) -> Value {
        self.splat_bits(Type::BOOL, value.into())
    }

    /// Zero, false or null.
    pub fn zero(&mut self, ty: Type) -> Value {
        self.splat_bits(ty, 0)
    }

    /// The nearest `ty` to `value`, in every lane.
    pub fn float(&mut self, ty: Type, value: f64) -> Value {
        self.splat_bits(ty, fold::float_bits(ty, value))
    }

    pub fn lane_bits(&mut self, ty: Type, lanes: &[u64]) -> Value {
        let mask = ty.lane_mask();
        if lanes.iter().all(|lane| (lane ^ lanes[0]) & mask == 0) {
            return self.splat_bits(ty, lanes[0]);
        }
        self.intern(Constant {
            ty,
            kind: ConstantKind::Lanes(lanes.iter().map(|lane| lane & mask).collect()),
        })
    }

    pub fn undefined(&mut self, ty: Type) -> Value {
        self.intern(Constant { ty, kind: ConstantKind::Undefined })
    }

    pub fn global(&mut self, id: GlobalId, space: Space) -> Value {
        self.intern(Constant { ty: Type::ptr(space), kind: ConstantKind::Global(id) })
    }

    /// Any operation but a control one.
    pub fn emit(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        debug_assert!(!op.is_control());
        if !self.reachable {
            return self.undefined(ty);
        }
        fold::simplify(self, op, ty, operands)
            .unwrap_or_else(|| self.reuse_or_append(op, ty, operands, false))
    }

    /// `binary`, with the promise that a signed `Add`, `Sub` or `Mul` does not overflow. Only 32-bit and
    /// 64-bit scalars keep the promise, and most folds drop it.
    pub fn binary_no_wrap(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        use BinaryOp::{Add, Mul, Shl, Sub};
        let ty = self.ty(left);
        if !self.reachable || !matches!((op, ty), (Add | Sub | Mul, Type::I32 | Type::I64)) {
            return self.binary(op, left, right);
        }
        // Merging two scalings would lose the promise of the outer one.
        let scales_twice = op == Mul
            && matches!(self.as_binary_with(left), Some((Mul | Shl, ..)))
            && self.bits(right).is_some_and(|factor| factor > 1);
        fold::without_wrap(self, op, ty, left, right)
            .or_else(|| (!scales_twice).then(|| fold::simplify(self, Op::Binary(op), ty, &[left, right]))?)
            .unwrap_or_else(|| self.reuse_or_append(Op::Binary(op), ty, &[left, right], true))
    }

    /// Takes back an instruction that gives no value.
    pub fn erase(&mut self, at: Value) {
        let inst = &mut self.function.insts[at.index()];
        (inst.op, inst.operand_count) = (Op::Nop, 0);
    }

    fn reuse_or_append(&mut self, op: Op, ty: Type, operands: &[Value], no_signed_wrap: bool) -> Value {
        let hash = self.numbered.then(|| Numbering::hash(op, ty, operands)).flatten();
        let is_equal = |known: Value| {
            let known = &self[known];
            known.op == op
                && known.ty == ty
                && self.operands(known) == operands
                && self.math.contains(known.math)
        };
        if let Some(known) = hash.and_then(|hash| self.numbering.find(hash, is_equal)) {
            self.function.insts[known.index()].no_signed_wrap &= no_signed_wrap;
            return known;
        }
        let value = self.append(op, ty, operands);
        self.function.insts[value.index()].no_signed_wrap = no_signed_wrap;
        if let Some(hash) = hash {
            self.numbering.insert(hash, value, &self.function);
        }
        value
    }

    pub(crate) fn append(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let function = &mut self.function;
        function.insts.push(Inst {
            op,
            ty,
            math: self.math,
            no_signed_wrap: false,
            loc: self.loc,
            first_operand: function.operands.len() as u32,
            operand_count: operands.len() as u32,
        });
        function.operands.extend_from_slice(operands);
        Value::inst(function.insts.len() - 1)
    }

    pub fn unary(&mut self, op: UnaryOp, value: Value) -> Value {
        self.emit(Op::Unary(op), self.ty(value), &[value])
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.emit(Op::Binary(op), self.ty(left), &[left, right])
    }

    /// An integer operation with a constant on the right.
    pub fn binary_with(&mut self, op: BinaryOp, left: Value, right: i64) -> Value {
        let right = self.int(self.ty(left), right);
        self.binary(op, left, right)
    }

    pub fn compare(&mut self, op: Compare, left: Value, right: Value) -> Value {
        self.emit(Op::Compare(op), self.ty(left).as_bool(), &[left, right])
    }

    /// An integer comparison with a constant on the right.
    pub fn compare_with(&mut self, op: Compare, left: Value, right: i64) -> Value {
        let right = self.int(self.ty(left), right);
        self.compare(op, left, right)
    }

    /// A cast to the value's own type is the value.
    pub fn cast(&mut self, op: CastOp, value: Value, to: Type) -> Value {
        if self.ty(value) == to { value } else { self.emit(Op::Cast(op), to, &[value]) }
    }

    pub fn bitcast(&mut self, value: Value, to: Type) -> Value {
        self.cast(CastOp::Bitcast, value, to)
    }

    /// Truncates or extends an integer.
    pub fn resize(&mut self, value: Value, to: Type, signed: bool) -> Value {
        let widening = if signed { CastOp::SExt } else { CastOp::ZExt };
        let op = if self.ty(value).lane_bits() > to.lane_bits() { CastOp::Trunc } else { widening };
        self.cast(op, value, to)
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.emit(Op::Select, self.ty(if_true), &[condition, if_true, if_false])
    }

    /// A vector of these scalars, or the scalar if there is one.
    pub fn construct(&mut self, lanes: &[Value]) -> Value {
        match lanes {
            [only] => *only,
            _ => self.emit(Op::Construct, self.ty(lanes[0]).with_lanes(lanes.len() as u8), lanes),
        }
    }

    /// One lane of a vector. Every lane of a scalar is the scalar.
    pub fn extract(&mut self, vector: Value, lane: u8) -> Value {
        let ty = self.ty(vector);
        if ty.is_vector() { self.emit(Op::Extract(lane), ty.element(), &[vector]) } else { vector }
    }

    pub fn lanes(&mut self, vector: Value) -> Values {
        (0..self.ty(vector).lanes).map(|lane| self.extract(vector, lane)).collect()
    }

    pub fn splat(&mut self, scalar: Value, lanes: u8) -> Value {
        self.construct(&[scalar; 16][..lanes.into()])
    }

    pub fn var(&mut self, size: u32, align: u32) -> Value {
        self.emit(Op::Var { size, align }, Type::ptr(Space::Private), &[])
    }

    pub fn ptr_add(&mut self, pointer: Value, index: Value, stride: u32) -> Value {
        self.emit(Op::PtrAdd { stride }, self.ty(pointer), &[pointer, index])
    }

    pub fn ptr_offset(&mut self, pointer: Value, bytes: i64) -> Value {
        let index = self.int(if i32::try_from(bytes).is_ok() { Type::I32 } else { Type::I64 }, bytes);
        self.ptr_add(pointer, index, 1)
    }

    pub fn load(&mut self, ty: Type, pointer: Value, access: Access) -> Value {
        self.emit(Op::Load(access), ty, &[pointer])
    }

    pub fn store(&mut self, pointer: Value, value: Value, access: Access) {
        self.emit(Op::Store(access), Type::VOID, &[pointer, value]);
    }
}
