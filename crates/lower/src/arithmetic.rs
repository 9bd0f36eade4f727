//! Integer and common functions that are expanded in place, and integer dot products.
//!
//! GPUs count and reverse bits in 32-bit words only, so other widths are extended or split in two.

use spiracl_builtins::{Arithmetic, Overload, Primitive, Scalar, Ty};
use spiracl_ir::BinaryOp::{AShr, Add, And, FSub, LShr, Mul, Or, Shl, Sub};
use spiracl_ir::{Compare, Type, Value};

use crate::site::{Format, Site};
use crate::spirv::WordOp;

impl Site<'_, '_> {
    pub fn arithmetic(&mut self, op: Arithmetic, scalar: Scalar, args: &[Value]) -> Value {
        let args = self.widened(args);
        let (x, signed) = (args[0], scalar.is_signed());
        let ty = self.b.ty(x);
        match op {
            Arithmetic::Abs if signed => self.absolute(x),
            Arithmetic::Abs => x,
            Arithmetic::Min | Arithmetic::Max if scalar.is_float() => {
                self.ordered_extreme(op == Arithmetic::Max, x, args[1])
            }
            Arithmetic::Min => self.min(x, args[1], signed),
            Arithmetic::Max => self.max(x, args[1], signed),
            Arithmetic::Clamp if scalar.is_float() => {
                let raised = self.float_instruction(Primitive::Max, &args[..2]);
                self.float_instruction(Primitive::Min, &[raised, args[2]])
            }
            Arithmetic::Clamp => {
                let raised = self.max(x, args[1], signed);
                self.min(raised, args[2], signed)
            }
            Arithmetic::Clz => {
                let count = self.leading_zeros(x);
                self.b.resize(count, ty, false)
            }
            Arithmetic::Ctz => {
                let count = self.trailing_zeros(x);
                self.b.resize(count, ty, false)
            }
            Arithmetic::PopCount => self.population_count(x),
            Arithmetic::BitReverse => self.reverse_bits(x),
            Arithmetic::CopySign => self.copy_sign(x, args[1]),
            Arithmetic::Mul24 => self.b.binary(Mul, x, args[1]),
            Arithmetic::Mad24 => {
                let product = self.b.binary(Mul, x, args[1]);
                self.b.binary(Add, product, args[2])
            }
            Arithmetic::MulHi => self.multiply_high(x, args[1], signed),
            Arithmetic::MadHi => {
                let product = self.multiply_high(x, args[1], signed);
                self.b.binary(Add, product, args[2])
            }
            Arithmetic::Mix => {
                let span = self.b.binary(FSub, args[1], x);
                self.mul_add(span, args[2], x)
            }
            Arithmetic::Step => {
                let below = self.b.compare(Compare::FLt, args[1], x);
                let (zero, one) = (self.b.zero(ty), self.b.float(ty, 1.0));
                self.b.select(below, zero, one)
            }
            Arithmetic::Rotate => self.rotate(x, args[1]),
            Arithmetic::Upsample => self.join_halves(args[1], x),
        }
    }

    pub fn negated(&mut self, x: Value) -> Value {
        let zero = self.b.zero(self.b.ty(x));
        self.b.binary(Sub, zero, x)
    }

    pub fn absolute(&mut self, x: Value) -> Value {
        let (negative, negated) = (self.b.compare_with(Compare::SLt, x, 0), self.negated(x));
        self.b.select(negative, negated, x)
    }

    pub fn copy_sign(&mut self, magnitude: Value, sign: Value) -> Value {
        let ty = self.b.ty(magnitude);
        let format = Format::of(ty.lane_bits());
        let magnitude = self.magnitude_bits(magnitude);
        let sign = self.bits_of(sign);
        let sign = self.b.binary_with(And, sign, format.sign());
        let bits = self.b.binary(Or, magnitude, sign);
        self.b.bitcast(bits, ty)
    }

    fn rotate(&mut self, x: Value, count: Value) -> Value {
        let mask = i64::from(self.b.ty(x).lane_bits() - 1);
        let opposite = self.negated(count);
        let (left, right) = (self.b.binary_with(And, count, mask), self.b.binary_with(And, opposite, mask));
        let (high, low) = (self.b.binary(Shl, x, left), self.b.binary(LShr, x, right));
        self.b.binary(Or, high, low)
    }

    fn join_halves(&mut self, low: Value, high: Value) -> Value {
        let bits = self.b.ty(low).lane_bits();
        let (low, high) = (self.resized(low, bits * 2, false), self.resized(high, bits * 2, false));
        let high = self.b.binary_with(Shl, high, bits.into());
        self.b.binary(Or, high, low)
    }

    /// The low and high words of each lane of a 64-bit integer.
    fn split_words(&mut self, x: Value) -> [Value; 2] {
        let high = self.b.binary_with(LShr, x, 32);
        [x, high].map(|word| self.resized(word, 32, false))
    }

    /// Counts zeros over two words: the second matters if the first has no ones.
    fn count_over_words(&mut self, words: [Value; 2], count: fn(&mut Self, Value) -> Value) -> Value {
        let [first, second] = words.map(|word| count(self, word));
        let (empty, both) =
            (self.b.compare_with(Compare::Eq, words[0], 0), self.b.binary_with(Add, second, 32));
        self.b.select(empty, both, first)
    }

    /// Gives 32-bit lanes.
    pub fn leading_zeros(&mut self, x: Value) -> Value {
        let bits = self.b.ty(x).lane_bits();
        if bits == 64 {
            let [low, high] = self.split_words(x);
            return self.count_over_words([high, low], Self::leading_zeros);
        }
        let word = self.resized(x, 32, false);
        let highest = self.word_instruction(WordOp::HighestOne, word);
        let top = self.b.int(self.b.ty(word), i64::from(bits) - 1);
        self.b.binary(Sub, top, highest)
    }

    /// Gives 32-bit lanes.
    fn trailing_zeros(&mut self, x: Value) -> Value {
        let bits = self.b.ty(x).lane_bits();
        if bits == 64 {
            let words = self.split_words(x);
            return self.count_over_words(words, Self::trailing_zeros);
        }
        let word = self.resized(x, 32, false);
        let lowest = self.word_instruction(WordOp::LowestOne, word);
        self.min_with(lowest, bits.into(), false)
    }

    fn population_count(&mut self, x: Value) -> Value {
        let ty = self.b.ty(x);
        let count = if ty.lane_bits() == 64 {
            let [low, high] = self.split_words(x).map(|word| self.word_instruction(WordOp::CountOnes, word));
            self.b.binary(Add, low, high)
        } else {
            let word = self.resized(x, 32, false);
            self.word_instruction(WordOp::CountOnes, word)
        };
        self.b.resize(count, ty, false)
    }

    fn reverse_bits(&mut self, x: Value) -> Value {
        let ty = self.b.ty(x);
        if ty.lane_bits() == 64 {
            let [low, high] = self.split_words(x).map(|word| self.word_instruction(WordOp::Reverse, word));
            return self.join_halves(high, low);
        }
        let word = self.resized(x, 32, false);
        let reversed = self.word_instruction(WordOp::Reverse, word);
        let aligned = self.b.binary_with(LShr, reversed, (32 - ty.lane_bits()).into());
        self.b.resize(aligned, ty, false)
    }

    fn multiply_high(&mut self, x: Value, y: Value, signed: bool) -> Value {
        let ty = self.b.ty(x);
        if ty.lane_bits() < 32 {
            let (x, y) = (self.resized(x, 32, signed), self.resized(y, 32, signed));
            let product = self.b.binary(Mul, x, y);
            let high = self.b.binary_with(LShr, product, ty.lane_bits().into());
            self.b.resize(high, ty, false)
        } else if self.options.workarounds.no_mul_extended {
            self.call_library("mul_hi", &[Ty::scalar(Scalar::integer(ty.lane_bits(), signed)); 2], &[x, y])
        } else {
            self.extended_multiply_high(x, y, signed)
        }
    }

    pub fn integer_dot(
        &mut self,
        overload: Overload,
        packed_signs: Option<[bool; 2]>,
        saturate: bool,
        args: &[Value],
    ) -> Value {
        let is_signed =
            |index| overload.params().nth(index).and_then(Ty::element).is_some_and(Scalar::is_signed);
        let signs = packed_signs.unwrap_or([is_signed(0), is_signed(1)]);
        let of_bytes = packed_signs.is_some() || self.b.ty(args[0]).element() == Type::I8;
        let dot = if of_bytes && self.options.device.integer_dot_product {
            let words = [0, 1].map(|index| self.b.bitcast(args[index], Type::I32));
            self.packed_dot_instruction(words, signs)
        } else {
            let [x, y] = [0, 1].map(|index| match packed_signs {
                Some(_) => self.unpack_bytes(args[index], signs[index]),
                None => self.resized(args[index], 32, signs[index]),
            });
            let products = self.b.binary(Mul, x, y);
            self.reduce(products, |site, sum, product| site.b.binary(Add, sum, product))
        };
        match args.get(2) {
            Some(&sum) if saturate => self.call_library("add_sat", &[overload.result(); 2], &[dot, sum]),
            Some(&sum) => self.b.binary(Add, dot, sum),
            None => dot,
        }
    }

    /// The four bytes of a word, each extended to a word.
    fn unpack_bytes(&mut self, word: Value, signed: bool) -> Value {
        let words = self.b.splat(word, 4);
        let to_top = self.b.lane_bits(Type::I32.with_lanes(4), &[24, 16, 8, 0]);
        let raised = self.b.binary(Shl, words, to_top);
        self.b.binary_with(if signed { AShr } else { LShr }, raised, 24)
    }
}
