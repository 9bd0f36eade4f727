//! Arithmetic on integers of any width. Operands are scalars, or vectors whose lanes stay together.
//!
//! An ordinary width takes one instruction. An odd one is computed in its holder and cut back, and a wide one
//! word by word, as on paper.

use spiracl_ir::BinaryOp::{self, *};
use spiracl_ir::{CastOp, Compare, Scalar, Type, UnaryOp, Unroll, Value, Values};

use crate::operand::{Form, Operand};
use crate::{Importer, Outcome};

/// How many bits of the last word are not used.
fn unused_bits(form: Form) -> u32 {
    Type::of(form.holder).lane_bits() * form.words() as u32 - form.bits
}

impl Importer<'_> {
    /// `value`, sign-extended or cut, in every lane.
    pub(crate) fn int(&mut self, form: Form, value: i64) -> Operand {
        let word = |index| if index == 0 { value } else { value >> 63 };
        let values = (0..form.words()).map(|index| self.b.int(form.value_type(), word(index))).collect();
        self.cut(form, values)
    }

    /// Clears the unused bits.
    pub(crate) fn cut(&mut self, form: Form, mut values: Values) -> Operand {
        if let (unused @ 1.., Some(last)) = (unused_bits(form), values.last_mut()) {
            *last = self.b.binary_with(And, *last, (form.value_type().lane_mask() >> unused) as i64);
        }
        Operand { form, values }
    }

    /// The words, with the sign in the unused bits if `signed`.
    pub(crate) fn filled(&mut self, operand: &Operand, signed: bool) -> Values {
        let mut values = operand.values.clone();
        if let (true, unused @ 1.., Some(last)) = (signed, unused_bits(operand.form), values.last_mut()) {
            let raised = self.b.binary_with(Shl, *last, unused.into());
            *last = self.b.binary_with(AShr, raised, unused.into());
        }
        values
    }

    /// The IR does no arithmetic on booleans, so for that one is an integer of one bit in a word.
    fn as_number(&mut self, operand: &Operand) -> Operand {
        let form = Form { holder: Scalar::I32, ..operand.form };
        Operand::one(form, self.b.cast(CastOp::ZExt, operand.value(), form.value_type()))
    }

    pub(crate) fn resize(&mut self, operand: &Operand, to: Form, signed: bool) -> Operand {
        if operand.form == to {
            return operand.clone();
        }
        if to.is_bool() {
            let lowest = self.b.binary_with(And, operand.value(), 1);
            return Operand::one(to, self.b.compare_with(Compare::Ne, lowest, 0));
        }
        let mut values = self.filled(operand, signed);
        values[0] = self.b.resize(values[0], to.value_type(), signed);
        if values.len() < to.words() {
            let last = values[values.len() - 1];
            let fill = if signed { self.b.binary_with(AShr, last, 63) } else { self.b.zero(to.value_type()) };
            values.resize(to.words(), fill);
        }
        values.truncate(to.words());
        if signed || to.bits < operand.form.bits {
            self.cut(to, values)
        } else {
            Operand { form: to, values }
        }
    }

    pub(crate) fn arithmetic(&mut self, op: BinaryOp, left: &Operand, right: &Operand) -> Outcome<Operand> {
        let form = left.form;
        let values = match op {
            And | Or | Xor => {
                let pairs = left.values.iter().zip(&right.values);
                return Ok(Operand { form, values: pairs.map(|(&a, &b)| self.b.binary(op, a, b)).collect() });
            }
            _ if form.is_bool() => {
                let (left, right) = (self.as_number(left), self.as_number(right));
                let result = self.arithmetic(op, &left, &right)?;
                return Ok(self.resize(&result, form, false));
            }
            _ if form.words() == 1 => {
                let a = self.filled(left, matches!(op, SDiv | SRem | AShr))[0];
                let b = self.filled(right, matches!(op, SDiv | SRem))[0];
                Values::from_slice(&[self.b.binary(op, a, b)])
            }
            Add | Sub => self.add_words(op, &left.values, &right.values),
            Mul => self.multiply_words(&left.values, &right.values)?,
            Shl | LShr | AShr => self.shift_words(op, left, right.value()),
            _ => return self.divide_words(op, left, right),
        };
        Ok(self.cut(form, values))
    }

    pub(crate) fn arithmetic_with(&mut self, op: BinaryOp, left: &Operand, right: i64) -> Outcome<Operand> {
        let right = self.int(left.form, right);
        self.arithmetic(op, left, &right)
    }

    /// `-operand` where `condition` holds.
    pub(crate) fn negate_if(&mut self, condition: Value, operand: &Operand) -> Outcome<Operand> {
        let zero = self.int(operand.form, 0);
        let negated = self.arithmetic(Sub, &zero, operand)?;
        Ok(self.select(condition, &negated, operand))
    }

    pub(crate) fn is_negative(&mut self, operand: &Operand) -> Value {
        let zero = self.int(operand.form, 0);
        self.compare_ints(Compare::SLt, operand, &zero)
    }

    pub(crate) fn compare_ints(&mut self, op: Compare, left: &Operand, right: &Operand) -> Value {
        use Compare::*;
        if left.form.is_bool() {
            let (a, b) = (left.value(), right.value());
            // Signed, `true` is -1.
            let (low, high) = if matches!(op, SLt | SLe) { (b, a) } else { (a, b) };
            let not_low = if op == Ne { low } else { self.b.unary(UnaryOp::Not, low) };
            let combine = match op {
                Eq | Ne => Xor,
                ULt | SLt => And,
                _ => Or,
            };
            return self.b.binary(combine, not_low, high);
        }
        let signed = matches!(op, SLt | SLe);
        let (a, b) = (self.filled(left, signed), self.filled(right, signed));
        let unsigned = match op {
            SLt if a.len() > 1 => ULt,
            SLe if a.len() > 1 => ULe,
            _ => op,
        };
        // The highest word that differs decides.
        let mut holds = self.b.compare(unsigned, a[0], b[0]);
        for index in 1..a.len() {
            let here = self.b.compare(if index + 1 == a.len() { op } else { unsigned }, a[index], b[index]);
            let same = self.b.compare(Eq, a[index], b[index]);
            holds = self.b.select(same, holds, here);
        }
        holds
    }

    /// A sum or a difference of two words, and its carry or borrow as a word.
    fn with_carry(&mut self, op: BinaryOp, a: Value, b: Value) -> (Value, Value) {
        let result = self.b.binary(op, a, b);
        let wrapped = if op == Add {
            self.b.compare(Compare::ULt, result, a)
        } else {
            self.b.compare(Compare::ULt, a, b)
        };
        (result, self.b.cast(CastOp::ZExt, wrapped, Type::I64))
    }

    fn add_words(&mut self, op: BinaryOp, left: &[Value], right: &[Value]) -> Values {
        let mut carry = self.b.zero(Type::I64);
        let word = |(&a, &b)| {
            let (partial, first) = self.with_carry(op, a, b);
            let (word, second) = self.with_carry(op, partial, carry);
            carry = self.b.binary(Or, first, second);
            word
        };
        left.iter().zip(right).map(word).collect()
    }

    fn multiply_words(&mut self, left: &[Value], right: &[Value]) -> Outcome<Values> {
        let zero = self.b.zero(Type::I64);
        let mut product = Values::from_elem(zero, left.len());
        for (start, &a) in left.iter().enumerate() {
            let mut carry = zero;
            for (at, &b) in (start..left.len()).zip(right) {
                let (low, high) = (self.b.binary(Mul, a, b), self.builtin("mul_hi", false, &[a, b])?);
                let (partial, first) = self.with_carry(Add, product[at], low);
                let (word, second) = self.with_carry(Add, partial, carry);
                let carries = self.b.binary(Add, first, second);
                (product[at], carry) = (word, self.b.binary(Add, high, carries));
            }
        }
        Ok(product)
    }

    /// Moves whole words by each bit of the count above the sixth, and then the bits within them.
    fn shift_words(&mut self, op: BinaryOp, operand: &Operand, count: Value) -> Values {
        let mut words = self.filled(operand, op == AShr);
        let length = words.len();
        let fill =
            if op == AShr { self.b.binary_with(AShr, words[length - 1], 63) } else { self.b.zero(Type::I64) };
        // With the words in this order, bits always come from the next one.
        let (toward, back) = if op == Shl { (Shl, LShr) } else { (LShr, Shl) };
        if op == Shl {
            words.reverse();
        }
        for step in (0..).map(|power| 1usize << power).take_while(|&step| step < length) {
            let bit = self.b.binary_with(And, count, 64 * step as i64);
            let moves = self.b.compare_with(Compare::Ne, bit, 0);
            for index in 0..length {
                words[index] =
                    self.b.select(moves, words.get(index + step).copied().unwrap_or(fill), words[index]);
            }
        }
        let within = self.b.binary_with(And, count, 63);
        let rest = self.b.binary_with(Xor, within, 63);
        for index in 0..length {
            let kept = self.b.binary(toward, words[index], within);
            let next = self.b.binary_with(back, words.get(index + 1).copied().unwrap_or(fill), 1);
            let entering = self.b.binary(back, next, rest);
            words[index] = self.b.binary(Or, kept, entering);
        }
        if op == Shl {
            words.reverse();
        }
        words
    }

    /// Long division, in a loop that finds one bit a turn.
    fn divide_words(&mut self, op: BinaryOp, left: &Operand, right: &Operand) -> Outcome<Operand> {
        let form = left.form;
        if matches!(op, SDiv | SRem) {
            let signs = [self.is_negative(left), self.is_negative(right)];
            let (a, b) = (self.negate_if(signs[0], left)?, self.negate_if(signs[1], right)?);
            let magnitude = self.divide_words(if op == SDiv { UDiv } else { URem }, &a, &b)?;
            let is_negative = if op == SDiv { self.b.binary(Xor, signs[0], signs[1]) } else { signs[0] };
            return self.negate_if(is_negative, &magnitude);
        }
        let first = [&left.values[..], &self.int(form, 0).values, &[self.b.u32(form.bits)]].concat();
        let (label, carried) = self.b.begin_loop(&first, Unroll::Never);
        let part =
            |index: usize| Operand { form, values: carried[index * form.words()..][..form.words()].into() };
        // The dividend leaves `quotient` at the top as the quotient enters it at the bottom.
        let (quotient, remainder) = (part(0), part(1));
        let (entering, overflows) = (self.is_negative(&quotient), self.is_negative(&remainder));
        let remainder = self.shift_in(&remainder, entering)?;
        let fits = self.compare_ints(Compare::ULe, right, &remainder);
        let fits = self.b.binary(Or, fits, overflows);
        let reduced = self.arithmetic(Sub, &remainder, right)?;
        let (quotient, remainder) =
            (self.shift_in(&quotient, fits)?, self.select(fits, &reduced, &remainder));
        let turns_left = self.b.binary_with(Add, carried[carried.len() - 1], -1);
        let is_done = self.b.compare_with(Compare::Eq, turns_left, 0);
        self.b.begin_if(is_done);
        self.b.exit(label, if op == UDiv { &quotient.values } else { &remainder.values });
        self.b.end();
        self.b.repeat(label, &[&quotient.values[..], &remainder.values, &[turns_left]].concat());
        Ok(Operand { form, values: self.b.end() })
    }

    fn shift_in(&mut self, operand: &Operand, bit: Value) -> Outcome<Operand> {
        let doubled = self.arithmetic_with(Shl, operand, 1)?;
        let bit = self.resize(&Operand::one(Form::BOOL, bit), operand.form, false);
        self.arithmetic(Or, &doubled, &bit)
    }
}
