//! Relational functions and shuffles.
//!
//! Drivers may assume that floats are finite numbers, so their class is read from their bits.

use spiracl_builtins::Relational;
use spiracl_ir::BinaryOp::{And, Or, Sub, Xor};
use spiracl_ir::{CastOp, Compare, UnaryOp, Value, Values};

use crate::site::{Format, Site};

impl Site<'_, '_> {
    pub fn relational(&mut self, op: Relational, args: &[Value]) -> Value {
        let (x, y) = (args[0], args[args.len().min(2) - 1]);
        let format = Format::of(self.b.ty(x).lane_bits());
        let holds = match op {
            Relational::Equal => self.b.compare(Compare::FEq, x, y),
            Relational::NotEqual => self.b.compare(Compare::FNe, x, y),
            Relational::Greater => self.b.compare(Compare::FLt, y, x),
            Relational::GreaterEqual => self.b.compare(Compare::FLe, y, x),
            Relational::Less => self.b.compare(Compare::FLt, x, y),
            Relational::LessEqual => self.b.compare(Compare::FLe, x, y),
            Relational::LessGreater => {
                let (less, greater) =
                    (self.b.compare(Compare::FLt, x, y), self.b.compare(Compare::FLt, y, x));
                self.b.binary(Or, less, greater)
            }
            Relational::Finite => {
                let magnitude = self.magnitude_bits(x);
                self.b.compare_with(Compare::ULt, magnitude, format.infinity())
            }
            Relational::Inf => self.is_infinite(x),
            Relational::Nan => self.is_nan(x),
            Relational::Normal => {
                let magnitude = self.magnitude_bits(x);
                let above_subnormal = self.b.binary_with(Sub, magnitude, format.smallest_normal());
                self.b.compare_with(
                    Compare::ULt,
                    above_subnormal,
                    format.infinity() - format.smallest_normal(),
                )
            }
            Relational::Ordered | Relational::Unordered => {
                let (x, y) = (self.is_nan(x), self.is_nan(y));
                let unordered = self.b.binary(Or, x, y);
                if op == Relational::Ordered { self.b.unary(UnaryOp::Not, unordered) } else { unordered }
            }
            Relational::SignBit => self.has_top_bit(x),
            Relational::Any | Relational::All => {
                let combine = if op == Relational::Any { Or } else { And };
                // Testing each lane first lets `any(a < b)` fold to the comparisons themselves.
                let tops = self.has_top_bit(x);
                self.reduce(tops, |site, so_far, lane| site.b.binary(combine, so_far, lane))
            }
            Relational::BitSelect => return self.bit_select(args),
            Relational::Select => {
                let take_second = match self.result.is_vector() {
                    true => self.has_top_bit(args[2]),
                    false => self.b.compare_with(Compare::Ne, args[2], 0),
                };
                return self.b.select(take_second, y, x);
            }
        };
        self.b.cast(if self.result.is_vector() { CastOp::SExt } else { CastOp::ZExt }, holds, self.result)
    }

    /// A float's bits without its sign, which order as its absolute value does.
    pub fn magnitude_bits(&mut self, x: Value) -> Value {
        let bits = self.bits_of(x);
        self.b.binary_with(And, bits, Format::of(self.b.ty(x).lane_bits()).magnitude())
    }

    pub fn has_top_bit(&mut self, x: Value) -> Value {
        let bits = self.bits_of(x);
        self.b.compare_with(Compare::SLt, bits, 0)
    }

    pub fn is_infinite(&mut self, x: Value) -> Value {
        let magnitude = self.magnitude_bits(x);
        self.b.compare_with(Compare::Eq, magnitude, Format::of(self.b.ty(x).lane_bits()).infinity())
    }

    pub fn is_nan(&mut self, x: Value) -> Value {
        let ty = self.b.ty(x);
        let (magnitude, infinity) =
            (self.magnitude_bits(x), self.b.int(ty.as_int(), Format::of(ty.lane_bits()).infinity()));
        self.b.compare(Compare::ULt, infinity, magnitude)
    }

    fn bit_select(&mut self, args: &[Value]) -> Value {
        let [x, y, mask] = [0, 1, 2].map(|index| self.bits_of(args[index]));
        let differences = self.b.binary(Xor, x, y);
        let flips = self.b.binary(And, differences, mask);
        let bits = self.b.binary(Xor, x, flips);
        self.b.bitcast(bits, self.result)
    }

    /// `shuffle` and `shuffle2`. Each bit of a mask lane halves the lanes that it could pick.
    pub fn shuffle(&mut self, args: &[Value]) -> Value {
        let (vectors, mask) = args.split_at(args.len() - 1);
        let sources: Vec<Value> = vectors.iter().flat_map(|&vector| self.b.lanes(vector)).collect();
        self.map_lanes(mask, |site, index| {
            if let Some(index) = site.b.bits(index[0]) {
                return sources[index as usize % sources.len()];
            }
            let index = site.resized(index[0], 32, false);
            let mut remaining = Values::from_slice(&sources);
            for bit in 0..sources.len().ilog2() {
                let masked = site.b.binary_with(And, index, 1 << bit);
                let odd = site.b.compare_with(Compare::Ne, masked, 0);
                remaining = remaining.chunks(2).map(|pair| site.b.select(odd, pair[1], pair[0])).collect();
            }
            remaining[0]
        })
    }
}
