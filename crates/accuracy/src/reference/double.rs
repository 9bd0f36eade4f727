//! The references for double, over its whole range. Arguments are finite, not zero and in the domain.

use super::elementary::{self, Angle, LN2, LN10, PI, exp_parts, ln, ln1p};
use super::special;
use super::wide::{Wide, wide};

/// A number and a power of two to multiply it by.
pub type Scaled = (Wide, i32);

/// Lifts a tiny `x`, where the function is linear, to where both halves of a result are normal.
pub fn odd(x: f64, function: impl Fn(f64) -> Wide) -> Scaled {
    let n = (libm::ilogb(x) + 100).min(0);
    (function(libm::scalbn(x, -n)), n)
}

pub fn in_half_turns((radians, n): Scaled) -> Scaled {
    (radians / *PI, n)
}

pub fn exp2(x: f64) -> Scaled {
    exp_parts(*LN2 * x.clamp(-3000.0, 3000.0))
}

pub fn exp10(x: f64) -> Scaled {
    exp_parts(*LN10 * x.clamp(-1000.0, 1000.0))
}

pub fn expm1(x: f64) -> Scaled {
    if x > 100.0 { exp_parts(wide(x)) } else { (elementary::expm1(wide(x)), 0) }
}

pub fn cosh(x: f64) -> Scaled {
    let (near_one, n) = exp_parts(wide(x.abs()));
    (near_one + (wide(1.0) / near_one).scale(-2 * n.min(100)), n - 1)
}

pub fn sinh(x: f64) -> Scaled {
    if x.abs() < 100.0 {
        return odd(x, |x| elementary::sinh(wide(x)));
    }
    let (value, n) = cosh(x);
    (value.times_sign(x), n)
}

pub fn asinh(x: f64) -> Scaled {
    odd(x, |x| {
        let a = wide(x.abs());
        let value = if a.high > 1e30 { ln(a) + *LN2 } else { ln1p(a + a * a / ((a * a + 1.0).sqrt() + 1.0)) };
        value.times_sign(x)
    })
}

pub fn acosh(x: f64) -> Scaled {
    let d = wide(x) - 1.0;
    if x > 1e30 { asinh(x) } else { (ln1p(d + (d * (d + 2.0)).sqrt()), 0) }
}

pub fn atan2(y: f64, x: f64) -> Scaled {
    let (y_exponent, x_exponent) = (libm::ilogb(y), libm::ilogb(x));
    let gap = (y_exponent - x_exponent).clamp(-100, 100);
    let angle = elementary::atan2(wide(y).scale(gap - y_exponent), wide(x).scale(-x_exponent));
    (angle, if x > 0.0 { (y_exponent - x_exponent + 100).min(0) } else { 0 })
}

pub fn hypot(x: f64, y: f64) -> Scaled {
    let n = libm::ilogb(x.abs().max(y.abs()));
    let (a, b) = (wide(x).scale(-n), wide(y).scale(-n));
    ((a * a + b * b).sqrt(), n)
}

fn signed_exp(logarithm: Wide, sign: f64) -> Scaled {
    let (near_one, n) = exp_parts(logarithm);
    (near_one.times_sign(sign), n)
}

pub fn pow(x: f64, y: f64) -> Scaled {
    signed_exp(ln(wide(x.abs())) * y.clamp(-1e30, 1e30), if libm::fmod(y, 2.0) == 0.0 { 1.0 } else { x })
}

pub fn root(x: f64, n: f64) -> Scaled {
    signed_exp(ln(wide(x.abs())) / n, x)
}

pub fn erf(x: f64) -> Scaled {
    odd(x, |x| special::erf(wide(x.clamp(-10.0, 10.0))))
}

pub fn erfc(x: f64) -> Scaled {
    let x = wide(x.clamp(-10.0, 40.0));
    if x.high < 1.0 {
        return (wide(1.0) - special::erf(x), 0);
    }
    let (near_one, n) = exp_parts(-x * x);
    (near_one * special::scaled_erfc(x), n)
}

/// ln |Γ(x)| and a number with the sign of Γ(x).
fn ln_gamma_and_sign(x: f64) -> (Wide, f64) {
    let a = wide(x.abs());
    if x > 0.0 || a.high < 1e-40 {
        return (special::ln_gamma(a), x);
    }
    let sine = Angle::half_turns(x).sin();
    (ln(*PI / (a * sine.abs())) - special::ln_gamma(a), sine.high)
}

pub fn lgamma(x: f64) -> Scaled {
    if x > 1e40 { (wide(x).scale(-100) * (ln(wide(x)) - 1.0), 100) } else { (ln_gamma_and_sign(x).0, 0) }
}

pub fn tgamma(x: f64) -> Scaled {
    let (logarithm, sign) = ln_gamma_and_sign(x.min(1000.0));
    signed_exp(logarithm, sign)
}

pub fn asin(x: f64) -> Scaled {
    odd(x, |x| elementary::asin(wide(x)))
}
