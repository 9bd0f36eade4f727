//! Every instruction but the terminators and phis: checks its operands, and hands it to its translation.

use smallvec::SmallVec;
use spiracl_ir::{self as ir, Compare, MathFlags, UnaryOp};
use spiracl_llvm::model::{BinaryOp, CastOp, ConstantKind, FastMath, Op, Predicate, Value};

use crate::operand::{Form, Operand};
use crate::{Importer, Outcome, ill_typed, limits, memory, require};

pub type Operands = SmallVec<[Operand; 3]>;

fn binary_op(op: BinaryOp) -> Option<ir::BinaryOp> {
    use ir::BinaryOp::*;
    Some(match op {
        BinaryOp::Add => Add,
        BinaryOp::Sub => Sub,
        BinaryOp::Mul => Mul,
        BinaryOp::UDiv => UDiv,
        BinaryOp::SDiv => SDiv,
        BinaryOp::URem => URem,
        BinaryOp::SRem => SRem,
        BinaryOp::Shl => Shl,
        BinaryOp::LShr => LShr,
        BinaryOp::AShr => AShr,
        BinaryOp::And => And,
        BinaryOp::Or => Or,
        BinaryOp::Xor => Xor,
        BinaryOp::FAdd => FAdd,
        BinaryOp::FSub => FSub,
        BinaryOp::FMul => FMul,
        BinaryOp::FDiv => FDiv,
        BinaryOp::FRem => return None,
    })
}

/// A word for the operation, as the text of LLVM has it.
pub fn name(op: Op) -> &'static str {
    match op {
        Op::Return => "ret",
        Op::Branch => "br",
        Op::Switch => "switch",
        Op::Unreachable => "unreachable",
        Op::Phi => "phi",
        Op::FNeg(_) => "fneg",
        Op::Freeze => "freeze",
        Op::Binary(op, _) => op.word(),
        Op::Compare(predicate, _) if predicate.is_float() => "fcmp",
        Op::Compare(..) => "icmp",
        Op::Cast(op) => op.word(),
        Op::Select => "select",
        Op::ExtractElement => "extractelement",
        Op::InsertElement => "insertelement",
        Op::ShuffleVector => "shufflevector",
        Op::ExtractValue(_) => "extractvalue",
        Op::InsertValue(_) => "insertvalue",
        Op::Alloca { .. } => "alloca",
        Op::ElementPointer { .. } => "getelementptr",
        Op::Load(_) => "load",
        Op::Store(_) => "store",
        Op::Rmw(..) => "atomicrmw",
        Op::CompareExchange(..) => "cmpxchg",
        Op::Fence(_) => "fence",
        Op::Call { .. } => "call",
    }
}

impl Importer<'_> {
    /// Gives the instructions that follow these liberties, and those of the options.
    pub(crate) fn allow(&mut self, math: FastMath) {
        let mut flags = self.settings.math;
        for (theirs, ours) in [
            (FastMath::NO_NAN, MathFlags::NO_NAN),
            (FastMath::NO_INFINITY, MathFlags::NO_INFINITY),
            (FastMath::NO_SIGNED_ZERO, MathFlags::NO_SIGNED_ZERO),
            (FastMath::REASSOCIATE, MathFlags::REASSOCIATE),
            (FastMath::APPROXIMATE, MathFlags::APPROXIMATE),
        ] {
            if math.intersects(theirs | FastMath::FAST) {
                flags |= ours;
            }
        }
        self.b.math = flags;
    }

    pub(crate) fn operands(&mut self, values: &[Value]) -> Outcome<Operands> {
        values.iter().map(|&value| self.operand(value)).collect()
    }

    pub(crate) fn pointer(&mut self, value: Value) -> Outcome<ir::Value> {
        let operand = self.operand(value)?;
        require(operand.form.is_pointer() && operand.form.lanes == 1)?;
        Ok(operand.value())
    }

    /// A pointer that is written through.
    pub(crate) fn destination(&mut self, value: Value) -> Outcome<ir::Value> {
        let pointer = self.pointer(value)?;
        if self.b.ty(pointer).space() == Some(ir::Space::Constant) {
            return Err("the constant space cannot be written to".into());
        }
        Ok(pointer)
    }

    pub(crate) fn instruction(&mut self, op: Op, result: Form, operands: &[Value]) -> Outcome<Operand> {
        match (op, operands) {
            (Op::Call { callee, attributes, math }, _) => {
                self.allow(math);
                self.call(callee, attributes, result, operands)
            }
            (Op::Alloca { ty, align }, &[count]) => {
                let count = self.operand(count)?;
                require(count.form.is_int() && count.form.lanes == 1)?;
                let count = self
                    .b
                    .bits(count.value())
                    .ok_or("an array whose length is not constant is not supported")?;
                let layout = self.layouts.of(ty)?;
                let size = Some(count.saturating_mul(layout.size.into()))
                    .filter(|&size| size <= limits::OBJECT_SIZE);
                let size =
                    size.ok_or_else(|| format!("a variable is larger than {} bytes", limits::OBJECT_SIZE))?;
                let align = if align.is_power_of_two() { align.min(limits::ALIGNMENT) } else { layout.align };
                let pointer = self.b.var((size as u32).max(1), align);
                Ok(self.wrap(pointer))
            }
            (Op::Load(access), &[pointer]) => {
                let pointer = self.pointer(pointer)?;
                match access.atomic {
                    Some(_) => self.atomic_load(access, pointer, result),
                    None => match self.load_built_in(result, pointer) {
                        Some(built_in) => Ok(built_in),
                        None => self.load(result, pointer, memory::access(access)),
                    },
                }
            }
            (Op::Store(access), &[value, pointer]) => {
                let pointer = self.destination(pointer)?;
                if access.atomic.is_some() {
                    let operand = self.operand(value)?;
                    self.atomic_store(access, pointer, &operand)?;
                } else if !self.store_blank(pointer, value, memory::access(access))? {
                    let operand = self.operand(value)?;
                    self.store(pointer, &operand, memory::access(access))?;
                }
                Ok(Operand::VOID)
            }
            (Op::Rmw(op, access), &[pointer, value]) => {
                let (pointer, operand) = (self.destination(pointer)?, self.operand(value)?);
                self.read_modify_write(op, access, pointer, &operand)
            }
            (Op::CompareExchange(access, failure), &[pointer, expected, desired]) => {
                let (pointer, operands) = (self.destination(pointer)?, self.operands(&[expected, desired])?);
                let (old, exchanged) =
                    self.compare_exchange(access, failure, pointer, &operands[0], &operands[1])?;
                self.record(result, &[old, exchanged])
            }
            (Op::Fence(atomicity), []) => self.fence(atomicity),
            _ => self.pure_instruction(op, result, operands),
        }
    }

    /// Stores an aggregate that is all zero or undefined without taking it apart. Gives whether it is one.
    fn store_blank(&mut self, pointer: ir::Value, value: Value, access: ir::Access) -> Outcome<bool> {
        let Value::Constant(id) = value else { return Ok(false) };
        let constant = &self.source.constants[id];
        let layout = self.layouts.of(constant.ty)?;
        match constant.kind {
            _ if layout.form.aggregate_type().is_none() => return Ok(false),
            ConstantKind::Null => self.clear(pointer, layout.size, access),
            ConstantKind::Undef | ConstantKind::Poison => {}
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The struct of `form` that has these fields.
    pub(crate) fn record(&self, form: Form, fields: &[Operand]) -> Outcome<Operand> {
        for (index, field) in (0..).zip(fields) {
            require(self.layouts.field(form, index)?.form == field.form)?;
        }
        let values: ir::Values = fields.iter().flat_map(|field| field.values.iter().copied()).collect();
        require(values.len() as u64 == self.layouts.values(form))?;
        Ok(Operand { form, values })
    }

    /// An instruction that may also be a constant expression.
    pub(crate) fn pure_instruction(&mut self, op: Op, result: Form, values: &[Value]) -> Outcome<Operand> {
        let operands = self.operands(values)?;
        match (op, &operands[..]) {
            (Op::Freeze, [operand]) => {
                let value =
                    |&value| if self.b.is_undefined(value) { self.b.zero(self.b.ty(value)) } else { value };
                Ok(Operand { form: operand.form, values: operand.values.iter().map(value).collect() })
            }
            (Op::FNeg(math), [operand]) if operand.form.is_float() => {
                self.allow(math);
                let values = operand.values.iter().map(|&value| self.b.unary(UnaryOp::FNeg, value)).collect();
                Ok(Operand { form: operand.form, values })
            }
            (Op::Binary(op, math), [left, right]) if left.form == right.form => {
                require(if op.is_float() { left.form.is_float() } else { left.form.is_int() })?;
                self.allow(math);
                self.lanewise(left.form, &operands, &mut |this, _, pair| {
                    this.binary(op, math, &pair[0], &pair[1])
                })
            }
            (Op::Compare(predicate, math), [left, right]) if left.form == right.form => {
                self.allow(math);
                self.lanewise(left.form.with_bits(1), &operands, &mut |this, form, pair| {
                    Ok(Operand::one(form, this.compare(predicate, &pair[0], &pair[1])?))
                })
            }
            (Op::Cast(CastOp::BitCast), [operand]) => self.bitcast(operand, result),
            (Op::Cast(op), [operand]) if operand.form.lanes == result.lanes => {
                self.lanewise(result, &operands, &mut |this, to, operand| this.cast(op, &operand[0], to))
            }
            (Op::Select, [condition, if_true, if_false]) if if_true.form == if_false.form => {
                if condition.form == Form::BOOL {
                    return Ok(self.select(condition.value(), if_true, if_false));
                }
                require(condition.form == if_true.form.with_bits(1))?;
                self.lanewise(if_true.form, &operands, &mut |this, _, all| {
                    Ok(this.select(all[0].value(), &all[1], &all[2]))
                })
            }
            (Op::ExtractElement, [vector, index]) => self.extract_element(vector, index),
            (Op::InsertElement, [vector, element, index]) if vector.form.lane() == element.form => {
                require(is_index(index) && vector.form.has_lanes())?;
                let mut lanes = self.lanes(vector);
                for (position, lane) in (0..).zip(&mut lanes) {
                    let is_chosen = self.is_position(index, position);
                    *lane = self.select(is_chosen, element, lane);
                }
                Ok(self.vector(&lanes))
            }
            (Op::ShuffleVector, [left, right, mask]) if left.form == right.form => {
                self.shuffle(left, right, mask)
            }
            (Op::ExtractValue(index), [aggregate]) => {
                let field = self.layouts.field(aggregate.form, index.into())?;
                let values = &aggregate.values[field.first_value as usize..]
                    [..self.layouts.values(field.form) as usize];
                Ok(Operand { form: field.form, values: values.into() })
            }
            (Op::InsertValue(index), [aggregate, member]) => {
                let (field, mut changed) =
                    (self.layouts.field(aggregate.form, index.into())?, aggregate.clone());
                require(field.form == member.form)?;
                changed.values[field.first_value as usize..][..member.values.len()]
                    .copy_from_slice(&member.values);
                Ok(changed)
            }
            (Op::ElementPointer { source, .. }, _) => {
                self.element_pointer(self.layouts.form(source)?, result, &operands)
            }
            _ => ill_typed(),
        }
    }

    fn binary(&mut self, op: BinaryOp, math: FastMath, left: &Operand, right: &Operand) -> Outcome<Operand> {
        let (form, a, b) = (left.form, left.value(), right.value());
        let value = match binary_op(op) {
            None => self.builtin("fmod", false, &[a, b])?,
            Some(op) if form.is_float() => self.float_binary(op, math, a, b),
            Some(op) if !form.is_ordinary_number() => return self.arithmetic(op, left, right),
            Some(op) if math == FastMath::NO_SIGNED_WRAP && self.settings.no_signed_wrap => {
                self.b.binary_no_wrap(op, a, b)
            }
            Some(op) => self.b.binary(op, a, b),
        };
        Ok(Operand::one(form, value))
    }

    /// A product and a sum that both allow contraction become one instruction.
    fn float_binary(&mut self, op: ir::BinaryOp, math: FastMath, a: ir::Value, b: ir::Value) -> ir::Value {
        use ir::BinaryOp::{FAdd, FMul, FSub};
        // Where reassociation is allowed, the target fuses by itself.
        let contracts = math.contains(FastMath::CONTRACT) && !self.b.math.contains(MathFlags::REASSOCIATE);
        let factors = |value| self.body.products.get(&value).copied().filter(|_| contracts);
        let (mut operands, negated) = match (op, factors(a), factors(b)) {
            (FAdd | FSub, Some([x, y]), _) => ([x, y, b], 2),
            (FAdd | FSub, _, Some([x, y])) => ([x, y, a], 0),
            _ => {
                let (before, value) = (self.b.insts().len(), self.b.binary(op, a, b));
                if op == FMul && contracts && value == ir::Value::inst(before) {
                    self.body.products.insert(value, [a, b]);
                }
                return value;
            }
        };
        if op == FSub {
            operands[negated] = self.b.unary(UnaryOp::FNeg, operands[negated]);
        }
        self.b.emit(ir::Op::MulAdd, self.b.ty(a), &operands)
    }

    pub(crate) fn compare(
        &mut self,
        predicate: Predicate,
        left: &Operand,
        right: &Operand,
    ) -> Outcome<ir::Value> {
        use Predicate::*;
        if predicate.is_float() {
            require(left.form.is_float())?;
            return Ok(self.compare_floats(predicate, left.value(), right.value()));
        }
        let op = match predicate {
            Eq => Compare::Eq,
            Ne => Compare::Ne,
            Ult | Ugt => Compare::ULt,
            Ule | Uge => Compare::ULe,
            Slt | Sgt => Compare::SLt,
            _ => Compare::SLe,
        };
        let (left, right) =
            if matches!(predicate, Ugt | Uge | Sgt | Sge) { (right, left) } else { (left, right) };
        if left.form.is_pointer() {
            return Ok(self.b.compare(op, left.value(), right.value()));
        }
        require(left.form.is_int())?;
        Ok(self.compare_ints(op, left, right))
    }

    pub(crate) fn compare_floats(&mut self, predicate: Predicate, a: ir::Value, b: ir::Value) -> ir::Value {
        use Predicate::*;
        let opposite = match predicate {
            FFalse => return self.b.zero(self.b.ty(a).as_bool()),
            FOeq => return self.b.compare(Compare::FEq, a, b),
            FUne => return self.b.compare(Compare::FNe, a, b),
            FOlt => return self.b.compare(Compare::FLt, a, b),
            FOle => return self.b.compare(Compare::FLe, a, b),
            FOgt => return self.b.compare(Compare::FLt, b, a),
            FOge => return self.b.compare(Compare::FLe, b, a),
            FOne | FUno => {
                let (op, pairs) = if predicate == FOne {
                    (Compare::FLt, [(a, b), (b, a)])
                } else {
                    (Compare::FNe, [(a, a), (b, b)])
                };
                let [first, second] = pairs.map(|(x, y)| self.b.compare(op, x, y));
                return self.b.binary(ir::BinaryOp::Or, first, second);
            }
            FOrd => FUno,
            FUeq => FOne,
            FUgt => FOle,
            FUge => FOlt,
            FUlt => FOge,
            FUle => FOgt,
            _ => FFalse,
        };
        let fails = self.compare_floats(opposite, a, b);
        self.b.unary(UnaryOp::Not, fails)
    }

    pub(crate) fn cast(&mut self, op: CastOp, operand: &Operand, to: Form) -> Outcome<Operand> {
        use CastOp::*;
        let (from, size) = (operand.form, Form::int(self.module.pointer_bits));
        let signed = matches!(op, SExt | FpToSi | SiToFp);
        let value = match op {
            Trunc | ZExt | SExt if from.is_int() && to.is_int() => {
                return Ok(self.resize(operand, to, signed));
            }
            FpToUi | FpToSi | UiToFp | SiToFp if from.words() + to.words() > 2 => {
                return Err(
                    "a conversion between a float and an integer of over 64 bits is not supported".into()
                );
            }
            FpToUi | FpToSi if from.is_float() && to.is_int() => {
                let whole =
                    if to.is_ordinary_number() { to } else { to.with_bits(to.bits.next_multiple_of(32)) };
                let op = if signed { ir::CastOp::FloatToSigned } else { ir::CastOp::FloatToUnsigned };
                let converted = Operand::one(whole, self.b.cast(op, operand.value(), whole.value_type()));
                return Ok(self.resize(&converted, to, false));
            }
            UiToFp | SiToFp if from.is_int() && to.is_float() => {
                let whole = if from.is_ordinary_number() {
                    from
                } else {
                    from.with_bits(from.bits.next_multiple_of(32))
                };
                let op = if signed { ir::CastOp::SignedToFloat } else { ir::CastOp::UnsignedToFloat };
                let number = self.resize(operand, whole, signed).value();
                self.b.cast(op, number, to.value_type())
            }
            FpTrunc | FpExt if from.is_float() && to.is_float() => {
                self.b.cast(ir::CastOp::FloatToFloat, operand.value(), to.value_type())
            }
            PtrToInt if from.is_pointer() && to.is_int() => {
                let address = self.b.cast(ir::CastOp::PtrToInt, operand.value(), size.value_type());
                return Ok(self.resize(&Operand::one(size, address), to, false));
            }
            IntToPtr if from.is_int() && to.is_pointer() => {
                let address = self.resize(operand, size, false).value();
                self.b.cast(ir::CastOp::IntToPtr, address, to.value_type())
            }
            AddrSpaceCast if from.is_pointer() && to.is_pointer() => {
                self.in_space(operand.value(), to.value_type())
            }
            _ => return ill_typed(),
        };
        Ok(Operand::one(to, value))
    }

    fn is_position(&mut self, index: &Operand, position: i64) -> ir::Value {
        let index = self.resize(index, Form::int(32), false).value();
        self.b.compare_with(Compare::Eq, index, position)
    }

    fn extract_element(&mut self, vector: &Operand, index: &Operand) -> Outcome<Operand> {
        require(is_index(index) && vector.form.has_lanes())?;
        if let Some(position) = self.b.bits(index.value()) {
            return Ok(self.lane(vector, position.min(u64::from(vector.form.lanes) - 1) as u32));
        }
        let mut chosen = self.lane(vector, 0);
        for position in 1..vector.form.lanes {
            let (is_chosen, lane) = (self.is_position(index, position.into()), self.lane(vector, position));
            chosen = self.select(is_chosen, &lane, &chosen);
        }
        Ok(chosen)
    }

    /// A lane that the mask leaves undefined is taken to ask for the first.
    fn shuffle(&mut self, left: &Operand, right: &Operand, mask: &Operand) -> Outcome<Operand> {
        require(mask.form.lane() == Form::int(32) && left.form.has_lanes())?;
        let width = u64::from(left.form.lanes);
        let mut lanes = Vec::with_capacity(mask.form.lanes as usize);
        for position in self.lanes(mask) {
            let position = self.b.lane(position.value(), 0).ok_or("the mask of a shuffle is not constant")?;
            lanes.push(self.lane(if position < width { left } else { right }, (position % width) as u32));
        }
        Ok(self.vector(&lanes))
    }
}

fn is_index(operand: &Operand) -> bool {
    operand.form.is_int() && operand.form.lanes == 1
}
