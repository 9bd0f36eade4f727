//! Reads the bits of one type as another.
//!
//! A value is a run of pieces, lowest bit first: its lanes, or their words. Each piece of the result is put
//! together from the pieces of the source that overlap it.

use smallvec::SmallVec;
use spiracl_ir::BinaryOp::{LShr, Or, Shl};
use spiracl_ir::{Value, Values};

use crate::operand::{Form, Operand};
use crate::{Importer, Outcome, require};

/// Scalar integers of at most 64 bits.
pub type Pieces = SmallVec<[Operand; 4]>;

impl Importer<'_> {
    pub(crate) fn bitcast(&mut self, operand: &Operand, to: Form) -> Outcome<Operand> {
        let from = operand.form;
        if from == to {
            return Ok(operand.clone());
        }
        let is_number = |form: Form| form.is_int() || form.is_float();
        require(is_number(from) && is_number(to) && from.bits * from.lanes == to.bits * to.lanes)?;
        if [from, to].iter().all(|form| form.is_ordinary_number() && form.is_whole()) {
            return Ok(Operand::one(to, self.b.bitcast(operand.value(), to.value_type())));
        }
        let pieces = self.pieces(operand);
        Ok(self.assemble(&pieces, to))
    }

    pub(crate) fn pieces(&mut self, operand: &Operand) -> Pieces {
        let mut pieces = Pieces::new();
        for lane in self.lanes(operand) {
            for (&word, bits) in lane.values.iter().zip(word_widths(lane.form)) {
                let form = Form::int(bits);
                let value = match lane.form {
                    float if float.is_float() => self.b.bitcast(word, form.value_type()),
                    wide if wide.words() > 1 => {
                        self.resize(&Operand::one(Form::int(64), word), form, false).value()
                    }
                    _ => word,
                };
                pieces.push(Operand::one(form, value));
            }
        }
        pieces
    }

    /// The numbers of `form` that the first bits of `pieces` make.
    pub(crate) fn assemble(&mut self, pieces: &[Operand], form: Form) -> Operand {
        let widths = (0..form.lanes).flat_map(|_| word_widths(form));
        let words = self.regroup(pieces, widths);
        let holder = form.lane().value_type();
        let lane = |words: &[Operand]| {
            let word = |word: &Operand| match form.is_float() {
                true => self.b.bitcast(word.value(), holder),
                false => self.b.resize(word.value(), holder, false),
            };
            Operand { form: form.lane(), values: words.iter().map(word).collect::<Values>() }
        };
        let lanes: Vec<Operand> = words.chunks(form.words()).map(lane).collect();
        self.vector(&lanes)
    }

    /// Cuts the same bits into pieces of these widths. Those beyond the end are zero.
    pub(crate) fn regroup(&mut self, pieces: &[Operand], widths: impl Iterator<Item = u32>) -> Pieces {
        let (mut rest, mut used) = (pieces, 0);
        let mut regrouped = Pieces::new();
        for bits in widths {
            let form = Form::int(bits);
            let (mut value, mut filled) = (self.b.zero(form.value_type()), 0);
            while let Some(piece) = rest.first().filter(|_| filled < bits) {
                let taken = (piece.form.bits - used).min(bits - filled);
                let lowered = Operand::one(piece.form, self.shifted(LShr, piece.value(), used));
                let resized = self.resize(&lowered, form, false).value();
                let raised = self.shifted(Shl, resized, filled);
                value = self.b.binary(Or, value, raised);
                (filled, used) = (filled + taken, used + taken);
                if used == piece.form.bits {
                    (rest, used) = (&rest[1..], 0);
                }
            }
            regrouped.push(self.cut(form, Values::from_slice(&[value])));
        }
        regrouped
    }

    fn shifted(&mut self, op: spiracl_ir::BinaryOp, value: Value, count: u32) -> Value {
        if count == 0 { value } else { self.b.binary_with(op, value, count.into()) }
    }
}

/// The bits in each word of a lane.
fn word_widths(form: Form) -> impl Iterator<Item = u32> {
    (0..form.words() as u32).map(move |word| (form.bits - 64 * word).min(64))
}
