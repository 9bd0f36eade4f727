//! Elementary functions in double-double, to about 95 bits: Taylor series after reduction for the
//! exponential and the sine, and one Newton step from `libm` for their inverses.

use super::big::{self, big, to_wide};
use super::wide::{Wide, wide};
use crate::format::power_of_two;
use std::sync::LazyLock;

pub static PI: LazyLock<Wide> = LazyLock::new(|| to_wide(&big::pi()));
pub static LN2: LazyLock<Wide> = LazyLock::new(|| to_wide(&big(2.0).ln()));
pub static LN10: LazyLock<Wide> = LazyLock::new(|| to_wide(&big(10.0).ln()));

static INVERSE_FACTORIALS: LazyLock<Vec<Wide>> = LazyLock::new(|| {
    let next = |term: &mut Wide, n: i32| {
        *term = *term / f64::from(n.max(1));
        Some(*term)
    };
    (0..26).scan(wide(1.0), next).collect()
});

/// The sum of x^k / (first + k * stride)!.
fn taylor(x: Wide, first: usize, stride: usize) -> Wide {
    // The short series of a tiny x also keeps clear of denormals, which are slow.
    let terms = if x.high.abs() < 1e-16 { 2 } else { usize::MAX };
    let coefficients = INVERSE_FACTORIALS[first..].iter().step_by(stride).take(terms);
    coefficients.rev().fold(wide(0.0), |sum, &coefficient| sum * x + coefficient)
}

/// e^x as a number near 1 and a power of two, so that it neither overflows nor underflows.
pub fn exp_parts(x: Wide) -> (Wide, i32) {
    let x = if x.high.abs() < 4000.0 { x } else { wide(4000.0).times_sign(x.high) };
    let n = (x.high / LN2.high).round();
    (taylor(x - *LN2 * n, 0, 1), n as i32)
}

pub fn exp(x: Wide) -> Wide {
    let (near_one, n) = exp_parts(x);
    near_one.scale(n)
}

pub fn expm1(x: Wide) -> Wide {
    if x.high.abs() < 0.5 { taylor(x, 1, 1) * x } else { exp(x) - 1.0 }
}

pub fn ln1p(x: Wide) -> Wide {
    if x.high.abs() > 0.5 {
        return ln(x + 1.0);
    }
    let guess = wide(libm::log1p(x.high));
    let image = expm1(guess);
    guess + (x - image) / (image + 1.0)
}

pub fn ln(x: Wide) -> Wide {
    let n = libm::ilogb(x.high);
    let n = n + i32::from(libm::scalbn(x.high, -n) > 1.4);
    ln1p(x.scale(-n) - 1.0) + *LN2 * f64::from(n)
}

pub fn sinh(x: Wide) -> Wide {
    (expm1(x) - expm1(-x)) * 0.5
}

pub fn tanh(x: Wide) -> Wide {
    let below_one = expm1(-x.abs() * 2.0);
    (-below_one / (below_one + 2.0)).times_sign(x.high)
}

pub fn atanh(x: Wide) -> Wide {
    (ln1p(x) - ln1p(-x)) * 0.5
}

/// An angle as quarter turns and a rest of at most about π/4.
#[derive(Clone, Copy)]
pub struct Angle {
    quarters: i64,
    rest: Wide,
}

impl Angle {
    pub fn small(rest: Wide) -> Self {
        Self { quarters: 0, rest }
    }

    /// Multiplies the significand by the 256 bits of 2/π that follow those worth whole turns.
    pub fn radians(x: f64) -> Self {
        static WORDS: LazyLock<Vec<u64>> = LazyLock::new(|| big::two_over_pi_words(64, 22));
        if x.abs() < 0.78 {
            return Self::small(wide(x));
        }
        let significand = u128::from(x.to_bits() & ((1 << 52) - 1) | 1 << 52);
        let first = (libm::ilogb(x) - 52 + 62) as usize;
        let (mut product, mut carry) = ([0; 4], 0);
        for i in (0..4).rev() {
            let pair = u128::from(WORDS[first / 64 + i]) << 64 | u128::from(WORDS[first / 64 + i + 1]);
            carry += significand * (pair << (first % 64) >> 64);
            product[i] = carry as u64;
            carry >>= 64;
        }
        let quarters = (((product[0] >> 61) + 1) >> 1) as i64;
        let mut turns = wide(-quarters as f64);
        for (i, piece) in product.iter().flat_map(|word| [word >> 32, word & 0xffff_ffff]).enumerate() {
            turns = turns + piece as f64 * power_of_two(-30 - 32 * i as i32);
        }
        let rest = (turns * *PI * 0.5).times_sign(x);
        Self { quarters: if x < 0.0 { -quarters } else { quarters }, rest }
    }

    pub fn half_turns(x: f64) -> Self {
        let within_turn = x - 2.0 * (0.5 * x).trunc();
        let quarters = (2.0 * within_turn).round();
        Self { quarters: quarters as i64, rest: *PI * (within_turn - 0.5 * quarters) }
    }

    pub fn sin(self) -> Wide {
        let square = -self.rest * self.rest;
        let value =
            if self.quarters & 1 == 0 { taylor(square, 1, 2) * self.rest } else { taylor(square, 0, 2) };
        if self.quarters & 2 == 0 { value } else { -value }
    }

    pub fn cos(self) -> Wide {
        Self { quarters: self.quarters + 1, ..self }.sin()
    }

    pub fn tan(self) -> Wide {
        self.sin() / self.cos()
    }
}

/// For a point that is neither very near the origin nor very far from it.
pub fn atan2(y: Wide, x: Wide) -> Wide {
    let guess = libm::atan2(y.high, x.high);
    let angle = Angle::radians(guess);
    let (sin, cos) = (angle.sin(), angle.cos());
    wide(guess) + (y * cos - x * sin) / (x * cos + y * sin)
}

/// The other side of a right triangle whose hypotenuse is 1.
fn other_side(x: Wide) -> Wide {
    ((x + 1.0) * (-x + 1.0)).sqrt()
}

pub fn asin(x: Wide) -> Wide {
    atan2(x, other_side(x))
}

pub fn acos(x: Wide) -> Wide {
    atan2(other_side(x), x)
}
