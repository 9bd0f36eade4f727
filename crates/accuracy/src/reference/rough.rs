//! In plain doubles, the OpenCL functions that C lacks, with the special values that OpenCL gives them.

use crate::format::Format;
use std::f64::consts::PI;

/// |x| modulo 2.
fn within_turn(x: f64) -> f64 {
    x.abs() - 2.0 * (0.5 * x.abs()).trunc()
}

pub fn sinpi(x: f64) -> f64 {
    let a = within_turn(x);
    let folded = if a > 1.5 { a - 2.0 } else { a.min(1.0 - a) };
    libm::sin(PI * folded) * x.signum()
}

pub fn cospi(x: f64) -> f64 {
    let a = within_turn(x);
    libm::sin(PI * if a < 1.0 { 0.5 - a } else { a - 1.5 })
}

pub fn tanpi(x: f64) -> f64 {
    sinpi(x) / cospi(x)
}

pub fn powr(x: f64, y: f64) -> f64 {
    let undefined = (y == 0.0 && (x == 0.0 || x.is_infinite())) || (x == 1.0 && y.is_infinite());
    if x < 0.0 || x.is_nan() || y.is_nan() || undefined { f64::NAN } else { libm::pow(x.abs(), y) }
}

pub fn rootn(x: f64, n: f64) -> f64 {
    let root = libm::pow(x.abs(), 1.0 / n);
    match n as i32 {
        n if n & 1 == 1 => root.copysign(x),
        n if n == 0 || x < 0.0 => f64::NAN,
        _ => root,
    }
}

pub fn fract(x: f64, format: Format) -> f64 {
    match x {
        _ if x.is_nan() => x,
        _ if x == 0.0 || x.is_infinite() => 0f64.copysign(x),
        _ => (x - x.floor()).min(format.step(1.0, -1)),
    }
}

pub fn nextafter(x: f64, y: f64, format: Format) -> f64 {
    match x {
        _ if x.is_nan() || y.is_nan() => f64::NAN,
        _ if x == y => y,
        0.0 => format.decode(1).copysign(y),
        _ => format.step(x, if (y > x) == (x > 0.0) { 1 } else { -1 }),
    }
}

/// Rounds once to float; to half, the caller's second rounding changes no result.
pub fn fma(x: f64, y: f64, z: f64, format: Format) -> f64 {
    if format == Format::Float { f64::from((x as f32).mul_add(y as f32, z as f32)) } else { x.mul_add(y, z) }
}

pub fn ilogb(x: f64) -> f64 {
    f64::from(if x.is_nan() { i32::MAX } else { libm::ilogb(x) })
}

pub fn logb(x: f64) -> f64 {
    if x == 0.0 || !x.is_finite() { libm::log2(x.abs()) } else { ilogb(x) }
}

pub fn maxmag(x: f64, y: f64) -> f64 {
    if x.abs() > y.abs() {
        x
    } else if y.abs() > x.abs() {
        y
    } else {
        x.max(y)
    }
}

pub fn gamma_sign(x: f64) -> f64 {
    match x {
        _ if x <= 0.0 && x.floor() == x => 0.0,
        _ if x < 0.0 => sinpi(x).signum(),
        _ => 1.0,
    }
}

/// The sign and low seven bits of `remquo`'s quotient.
pub fn quotient_bits(x: f64, y: f64) -> f64 {
    f64::from(libm::remquo(x, y).1 % 128)
}
