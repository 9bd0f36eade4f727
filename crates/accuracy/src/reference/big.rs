//! Multiprecision numbers, for constants and for checking the double-double functions.

use super::wide::Wide;
use dashu_float::{FBig, round::mode::HalfEven};
use dashu_int::IBig;

pub type Big = FBig<HalfEven, 2>;

const PRECISION: usize = 256;

pub fn big(x: f64) -> Big {
    Big::try_from(x).expect("a finite number").with_precision(PRECISION).value()
}

pub fn pi() -> Big {
    Big::pi(PRECISION)
}

pub fn to_wide(x: &Big) -> Wide {
    let high = x.to_f64().value();
    Wide { high, low: (x - big(high)).to_f64().value() }
}

/// The first `count` 64-bit words of 2/π after `zeros` zero bits.
pub fn two_over_pi_words(zeros: usize, count: usize) -> Vec<u64> {
    let bits = 64 * count;
    let scaled = (Big::from(2) / Big::pi(bits + 64)) << (bits - zeros) as isize;
    let whole = scaled.floor().to_int().value();
    let word = |i: usize| u64::try_from((&whole >> (64 * i)) & IBig::from(u64::MAX)).expect("a masked word");
    (0..count).rev().map(word).collect()
}
