//! Double-double arithmetic: a number is the sum of two doubles, which gives about 104 bits.

use std::ops::{Add, Div, Mul, Neg, Sub};

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Wide {
    pub high: f64,
    pub low: f64,
}

pub const fn wide(high: f64) -> Wide {
    Wide { high, low: 0.0 }
}

impl From<f64> for Wide {
    fn from(x: f64) -> Self {
        wide(x)
    }
}

impl Wide {
    fn sum(a: f64, b: f64) -> Self {
        let high = a + b;
        let b_part = high - a;
        Self { high, low: (a - (high - b_part)) + (b - b_part) }
    }

    /// The same where `a` is the larger.
    fn ordered_sum(a: f64, b: f64) -> Self {
        let high = a + b;
        Self { high, low: b - (high - a) }
    }

    pub fn abs(self) -> Self {
        self.times_sign(self.high)
    }

    pub fn times_sign(self, sign: f64) -> Self {
        if sign.is_sign_negative() { -self } else { self }
    }

    /// This times 2^n.
    pub fn scale(self, n: i32) -> Self {
        Self { high: libm::scalbn(self.high, n), low: libm::scalbn(self.low, n) }
    }

    pub fn sqrt(self) -> Self {
        let root = wide(self.high.sqrt());
        if root.high == 0.0 { root } else { root + (self - root * root).high / (2.0 * root.high) }
    }
}

impl Neg for Wide {
    type Output = Self;
    fn neg(self) -> Self {
        Self { high: -self.high, low: -self.low }
    }
}

impl<T: Into<Wide>> Add<T> for Wide {
    type Output = Self;
    fn add(self, other: T) -> Self {
        let other = other.into();
        let (highs, lows) = (Self::sum(self.high, other.high), Self::sum(self.low, other.low));
        let partial = Self::ordered_sum(highs.high, highs.low + lows.high);
        Self::ordered_sum(partial.high, partial.low + lows.low)
    }
}

impl<T: Into<Wide>> Sub<T> for Wide {
    type Output = Self;
    fn sub(self, other: T) -> Self {
        self + -other.into()
    }
}

impl<T: Into<Wide>> Mul<T> for Wide {
    type Output = Self;
    fn mul(self, other: T) -> Self {
        let other = other.into();
        let high = self.high * other.high;
        let error = self.high.mul_add(other.high, -high);
        Self::ordered_sum(high, error + (self.high * other.low + self.low * other.high))
    }
}

impl<T: Into<Wide>> Div<T> for Wide {
    type Output = Self;
    fn div(self, other: T) -> Self {
        let other = other.into();
        let first = self.high / other.high;
        let product = other * first;
        Self::ordered_sum(first, ((self.high - product.high) + (self.low - product.low)) / other.high)
    }
}
