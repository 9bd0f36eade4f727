//! The intrinsics on integers. An ordinary width calls the builtin where there is one, and the rest are
//! written in the arithmetic that works at any width.

use spiracl_ir::BinaryOp::{self, *};
use spiracl_ir::{Compare, Value};

use super::unsupported;
use crate::operand::{Form, Operand};
use crate::{Importer, Outcome};

/// The builtin that does the same, whether it is the signed one, and how many of the operands it takes.
fn builtin_for(name: &str) -> Option<(&'static str, bool, usize)> {
    Some(match name {
        "abs" => ("abs", true, 1),
        "ctpop" => ("popcount", false, 1),
        "ctlz" => ("clz", false, 1),
        "cttz" => ("ctz", false, 1),
        "smax" | "umax" => ("max", name == "smax", 2),
        "smin" | "umin" => ("min", name == "smin", 2),
        "sadd.sat" | "uadd.sat" => ("add_sat", name == "sadd.sat", 2),
        "ssub.sat" | "usub.sat" => ("sub_sat", name == "ssub.sat", 2),
        _ => return None,
    })
}

fn operation(name: &str) -> Option<BinaryOp> {
    Some(match name {
        "sadd" | "uadd" => Add,
        "ssub" | "usub" => Sub,
        "smul" | "umul" => Mul,
        "sshl" | "ushl" => Shl,
        _ => return None,
    })
}

impl Importer<'_> {
    pub(super) fn integer_intrinsic(
        &mut self,
        name: &str,
        result: Form,
        operands: &[Operand],
    ) -> Outcome<Operand> {
        let (a, form) = (&operands[0], operands[0].form);
        let alike = operands.iter().take_while(|operand| operand.form == form).count();
        if let Some((builtin, signed, count)) =
            builtin_for(name).filter(|it| form.is_ordinary_number() && it.2 <= alike)
        {
            let values = [a.value(), operands[count - 1].value()];
            return Ok(Operand::one(form, self.builtin(builtin, signed, &values[..count])?));
        }
        let signed = name.starts_with('s');
        let less = if signed { Compare::SLt } else { Compare::ULt };
        match (name, &operands[..alike]) {
            ("abs", _) => {
                let is_negative = self.is_negative(a);
                self.negate_if(is_negative, a)
            }
            ("ctpop" | "ctlz" | "cttz", _) => self.count_bits(name, a),
            ("bswap", _) if form.bits.is_multiple_of(16) => self.reverse(a, 8),
            ("bitreverse", _) => self.reverse(a, 1),
            ("convert.from.fp16", _) if form.bits == 16 && result.is_float() => {
                let half = self.b.bitcast(a.value(), spiracl_ir::Type::F16.with_lanes(form.lanes as u8));
                Ok(Operand::one(
                    result,
                    self.b.cast(spiracl_ir::CastOp::FloatToFloat, half, result.value_type()),
                ))
            }
            ("smin" | "umin" | "smax" | "umax", [_, b]) => {
                let is_less = self.compare_ints(less, a, b);
                Ok(if name.ends_with("min") {
                    self.select(is_less, a, b)
                } else {
                    self.select(is_less, b, a)
                })
            }
            ("scmp" | "ucmp", [_, b]) if result.is_int() => {
                let [above, below] = [(b, a), (a, b)].map(|(x, y)| {
                    let holds = Operand::one(form.with_bits(1), self.compare_ints(less, x, y));
                    self.resize(&holds, result, false)
                });
                self.arithmetic(Sub, &above, &below)
            }
            ("fshl" | "fshr", [_, b, count]) => self.funnel_shift(name == "fshl", a, b, count),
            (_, [_, b]) => match name.split_once('.').and_then(|(op, rest)| Some((operation(op)?, rest))) {
                Some((op, "with.overflow")) => self.arithmetic(op, a, b),
                Some((op, "with.overflow:second")) => {
                    Ok(Operand::one(form.with_bits(1), self.overflows(op, signed, a, b)?))
                }
                Some((op, "sat")) => self.saturated(op, signed, a, b),
                _ => unsupported(),
            },
            _ => unsupported(),
        }
    }

    fn overflows(&mut self, op: BinaryOp, signed: bool, a: &Operand, b: &Operand) -> Outcome<Value> {
        let (form, result) = (a.form, self.arithmetic(op, a, b)?);
        Ok(match (op, signed) {
            (Add, false) => self.compare_ints(Compare::ULt, &result, a),
            (Sub, false) => self.compare_ints(Compare::ULt, a, b),
            (Add | Sub, true) => {
                let (low, high) = if op == Add { (&result, a) } else { (a, &result) };
                let (moved_down, is_negative) =
                    (self.compare_ints(Compare::SLt, low, high), self.is_negative(b));
                self.b.binary(Xor, moved_down, is_negative)
            }
            (Shl, _) => {
                let back = self.arithmetic(if signed { AShr } else { LShr }, &result, b)?;
                self.compare_ints(Compare::Ne, &back, a)
            }
            _ if form.is_ordinary_number() => {
                let high = Operand::one(form, self.builtin("mul_hi", signed, &[a.value(), b.value()])?);
                let expected = if signed {
                    self.arithmetic_with(AShr, &result, i64::from(form.bits) - 1)?
                } else {
                    self.int(form, 0)
                };
                self.compare_ints(Compare::Ne, &high, &expected)
            }
            _ => {
                let differs = self.lanewise(
                    form.with_bits(2 * form.bits),
                    &[a.clone(), b.clone(), result],
                    &mut |this, double, all| {
                        let [a, b, result] = [0, 1, 2].map(|index| this.resize(&all[index], double, signed));
                        let exact = this.arithmetic(Mul, &a, &b)?;
                        this.arithmetic(Xor, &exact, &result)
                    },
                )?;
                let differs = self.lanewise(form.with_bits(1), &[differs], &mut |this, form, bits| {
                    Ok(Operand::one(form, this.is_nonzero(&bits[0])))
                })?;
                differs.value()
            }
        })
    }

    fn saturated(&mut self, op: BinaryOp, signed: bool, a: &Operand, b: &Operand) -> Outcome<Operand> {
        let (result, overflows) = (self.arithmetic(op, a, b)?, self.overflows(op, signed, a, b)?);
        let mut limit = self.int(a.form, if op == Sub && !signed { 0 } else { -1 });
        if signed {
            // The limit is on the side of the first operand.
            let greatest = self.arithmetic_with(LShr, &limit, 1)?;
            let sign = self.arithmetic_with(AShr, a, i64::from(a.form.bits) - 1)?;
            limit = self.arithmetic(Xor, &greatest, &sign)?;
        }
        Ok(self.select(overflows, &limit, &result))
    }

    fn funnel_shift(
        &mut self,
        left: bool,
        high: &Operand,
        low: &Operand,
        count: &Operand,
    ) -> Outcome<Operand> {
        let (form, bits) = (high.form, i64::from(high.form.bits));
        if form.is_bool() {
            return Ok(if left { high.clone() } else { low.clone() });
        }
        if high.values == low.values && form.is_ordinary_number() {
            let zero = self.int(form, 0);
            let count = if left { count.clone() } else { self.arithmetic(Sub, &zero, count)? };
            return Ok(Operand::one(form, self.builtin("rotate", false, &[high.value(), count.value()])?));
        }
        // The other part moves in two steps, since one might be as wide as the type.
        let (count, last) = (self.arithmetic_with(URem, count, bits)?, self.int(form, bits - 1));
        let rest = self.arithmetic(Sub, &last, &count)?;
        let ((toward, kept), (back, entering)) =
            if left { ((Shl, high), (LShr, low)) } else { ((LShr, low), (Shl, high)) };
        let (kept, entering) =
            (self.arithmetic(toward, kept, &count)?, self.arithmetic_with(back, entering, 1)?);
        let entering = self.arithmetic(back, &entering, &rest)?;
        self.arithmetic(Or, &kept, &entering)
    }

    /// Counts in each word. A word's zeros count only if the words before it are all zeros.
    fn count_bits(&mut self, name: &str, operand: &Operand) -> Outcome<Operand> {
        let form = operand.form;
        let padded = form.with_bits(if form.bits <= 32 { 32 } else { form.bits.next_multiple_of(64) });
        let (mut words, word_bits) = (self.resize(operand, padded, false).values, padded.bits.min(64));
        if name == "cttz" {
            words.reverse();
        }
        let (builtin, ..) = builtin_for(name).ok_or("the intrinsic counts nothing")?;
        let mut total = self.b.zero(padded.value_type());
        for word in words {
            let own = self.builtin(builtin, false, &[word])?;
            let sum = self.b.binary(Add, total, own);
            let is_blank = self.b.compare_with(Compare::Eq, word, 0);
            total = if name == "ctpop" { sum } else { self.b.select(is_blank, sum, own) };
        }
        let width = self.b.int(padded.value_type(), form.bits.into());
        total = match name {
            "ctlz" => self.b.binary_with(Sub, total, (padded.bits - form.bits).into()),
            _ => self.builtin("min", false, &[total, width])?,
        };
        Ok(self.resize(&Operand::one(form.with_bits(word_bits), total), form, false))
    }

    /// Reverses the order of the groups of `unit` bits: exchanges the halves of each word, then the quarters
    /// within them, and so on.
    fn reverse(&mut self, operand: &Operand, unit: u32) -> Outcome<Operand> {
        let form = operand.form;
        let padded = match form.bits {
            _ if form.is_ordinary_number() => form,
            ..=32 => form.with_bits(32),
            bits => form.with_bits(bits.next_multiple_of(64)),
        };
        let mut reversed = self.resize(operand, padded, false);
        reversed.values.reverse();
        for word in &mut reversed.values {
            for bits in [32, 16, 8, 4, 2, 1].into_iter().filter(|bits| (unit..padded.bits).contains(bits)) {
                let low_parts = (u64::MAX / ((1 << bits) + 1)) as i64;
                let low = self.b.binary_with(And, *word, low_parts);
                let raised = self.b.binary_with(Shl, low, bits.into());
                let high = self.b.binary_with(LShr, *word, bits.into());
                let lowered = self.b.binary_with(And, high, low_parts);
                *word = self.b.binary(Or, raised, lowered);
            }
        }
        let lowered = self.arithmetic_with(LShr, &reversed, (padded.bits - form.bits).into())?;
        Ok(self.resize(&lowered, form, false))
    }
}
