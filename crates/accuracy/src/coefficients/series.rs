//! The polynomials that the library needs: what each stands for, where, and how closely.

use super::fit::Target;
use crate::format::Format::{self, Double, Float};
use crate::reference::elementary::{self, Angle, LN2, atanh, exp, expm1, ln, ln1p};
use crate::reference::special::{erf, ln_gamma, scaled_erfc, stirling_rest};
use crate::reference::wide::{Wide, wide};

pub struct Series {
    pub name: &'static str,
    pub meaning: &'static str,
    pub interval: (f64, f64),
    /// For each type, the error allowed in the whole formula, as a multiple of the unit roundoff.
    pub tolerances: &'static [(Format, f64)],
    pub target: Target,
}

const TIGHT: &[(Format, f64)] = &[(Float, 0.4), (Double, 0.4)];

/// For f(s) = s + s³ P(s²).
fn odd(z: Wide, function: fn(Wide) -> Wide) -> (Wide, f64) {
    let s = z.sqrt();
    let value = function(s);
    ((value - s) / (s * z), (s * z / value).high)
}

/// For f(x) = x + x² P(x).
fn beyond_linear(x: Wide, function: fn(Wide) -> Wide) -> (Wide, f64) {
    let value = function(x);
    ((value - x) / (x * x), (x * x / value).high)
}

fn relative(value: Wide) -> (Wide, f64) {
    (value, 1.0 / value.high)
}

fn scaled_erfc_target(q: Wide) -> (Wide, f64) {
    let a = (q + 1.0) * 3.0 / (-q + 1.0);
    relative((a * 2.0 + 1.0) * scaled_erfc(a))
}

pub const SERIES: &[Series] = &[
    Series {
        name: "exp",
        meaning: "e^x = 1 + x + x^2 P(x)",
        interval: (-0.3468, 0.3468),
        tolerances: TIGHT,
        target: |x| beyond_linear(x, expm1),
    },
    Series {
        name: "sinh",
        meaning: "sinh(s) = s + s^3 P(s^2)",
        interval: (0.0, 1.0),
        tolerances: &[(Float, 1.0), (Double, 1.0)],
        target: |z| odd(z, elementary::sinh),
    },
    Series {
        name: "tanh",
        meaning: "tanh(s) = s + s^3 P(s^2)",
        interval: (0.0, 0.625 * 0.625),
        tolerances: &[(Float, 2.0), (Double, 2.0)],
        target: |z| odd(z, elementary::tanh),
    },
    Series {
        name: "log",
        meaning: "log(1 + x) = x + x^2 P(x)",
        interval: (-0.293, 0.4143),
        tolerances: &[(Float, 0.65)],
        target: |x| beyond_linear(x, ln1p),
    },
    Series {
        name: "log",
        meaning: "2 atanh(s) = 2s + s^3 P(s^2)",
        interval: (0.0, 0.02944),
        tolerances: &[(Double, 0.4)],
        target: |z| {
            let (value, weight) = odd(z, atanh);
            (value * 2.0, weight * 0.5)
        },
    },
    Series {
        name: "pow",
        meaning: "3 atanh(s) = 3s + s^3 + s^5 P(s^2)",
        interval: (0.0, 0.0297),
        tolerances: &[(Float, 0.02), (Double, 0.002)],
        target: |z| {
            let (value, weight) = odd(z, atanh);
            ((value * 3.0 - 1.0) / z, weight * z.high / 3.0)
        },
    },
    Series {
        name: "sin",
        meaning: "sin(s) = s + s^3 P(s^2)",
        interval: (0.0, 0.63),
        tolerances: TIGHT,
        target: |z| odd(z, |s| Angle::small(s).sin()),
    },
    Series {
        name: "cos",
        meaning: "cos(s) = 1 + s^2 P(s^2)",
        interval: (0.0, 0.63),
        tolerances: &[(Float, 0.8), (Double, 0.8)],
        target: |z| {
            let cosine = Angle::small(z.sqrt()).cos();
            ((cosine - 1.0) / z, (z / cosine).high)
        },
    },
    Series {
        name: "tan",
        meaning: "tan(s) = s + s^3 P(s^2)",
        interval: (0.0, 0.63),
        tolerances: TIGHT,
        target: |z| odd(z, |s| Angle::small(s).tan()),
    },
    Series {
        name: "asin",
        meaning: "asin(s) = s + s^3 P(s^2)",
        interval: (0.0, 0.5625 * 0.5625),
        tolerances: TIGHT,
        target: |z| odd(z, elementary::asin),
    },
    Series {
        name: "atan",
        meaning: "atan(s) = s + s^3 P(s^2)",
        interval: (0.0, 1.0),
        tolerances: TIGHT,
        target: |z| odd(z, |s| elementary::atan2(s, wide(1.0))),
    },
    Series {
        name: "erf",
        meaning: "erf(s) = s P(s^2)",
        interval: (0.0, 1.0),
        tolerances: &[(Float, 2.0), (Double, 2.0)],
        target: |z| relative(erf(z.sqrt()) / z.sqrt()),
    },
    Series {
        name: "erfc_log2",
        meaning: "erf(1 + x) = 1 - 2^P(x)",
        interval: (0.0, 3.0),
        tolerances: &[(Float, 3.0)],
        target: |x| {
            let erfc = wide(1.0) - erf(x + 1.0);
            // The weight is a derivative, so the floor keeps the error small enough for it to hold.
            (ln(erfc) / *LN2, erfc.high.max(1e-6) * LN2.high)
        },
    },
    Series {
        name: "erfc",
        meaning: "(1 + 2a) e^(a^2) erfc(a) = P((a - 3) / (a + 3))",
        interval: (-0.715, 0.556),
        tolerances: &[(Float, 2.0)],
        target: scaled_erfc_target,
    },
    Series {
        name: "erfc",
        meaning: "(1 + 2a) e^(a^2) erfc(a) = P((a - 3) / (a + 3))",
        interval: (-0.715, 0.804),
        tolerances: &[(Double, 2.0)],
        target: scaled_erfc_target,
    },
    Series {
        name: "inverse_gamma",
        meaning: "1 / Gamma(1 + x) = 1 + x P(x)",
        interval: (-0.5, 0.5),
        tolerances: &[(Float, 1.0), (Double, 1.0)],
        target: |x| ((exp(-ln_gamma(x + 1.0)) - 1.0) / x, 1.0),
    },
    Series {
        name: "stirling",
        meaning: "Gamma(a) = a^a e^-a P(1 / a) / sqrt(a)",
        interval: (0.0, 0.0834),
        tolerances: &[(Float, 1.0), (Double, 1.0)],
        target: |x| relative(exp(stirling_rest(wide(1.0) / x))),
    },
];
