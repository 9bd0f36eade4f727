//! The error and gamma functions in double-double, to about 80 bits.

use super::elementary::{PI, exp, ln};
use super::wide::{Wide, wide};

/// e^(x²) erf(x), from a series whose terms have one sign.
fn scaled_erf(x: Wide) -> Wide {
    let (twice_square, mut term, mut sum, mut odd) = (x * x * 2.0, x, x, 1.0);
    while term.high.abs() > sum.high.abs() * 1e-31 {
        odd += 2.0;
        term = term * (twice_square / odd);
        sum = sum + term;
    }
    sum * 2.0 / PI.sqrt()
}

/// e^(x²) erfc(x) for x ≥ 0, from Laplace's continued fraction where that converges quickly.
pub fn scaled_erfc(x: Wide) -> Wide {
    if x.high < 3.0 {
        return exp(x * x) - scaled_erf(x);
    }
    let depth = (400.0 / (x.high * x.high)) as u32 + 20;
    wide(1.0) / ((1..=depth).rev().fold(x, |rest, k| x + wide(0.5 * f64::from(k)) / rest) * PI.sqrt())
}

/// For |x| below 30.
pub fn erf(x: Wide) -> Wide {
    let gaussian = exp(-x * x);
    if x.high.abs() < 3.0 {
        return gaussian * scaled_erf(x);
    }
    (wide(1.0) - gaussian * scaled_erfc(x.abs())).times_sign(x.high)
}

/// ln Γ(x) − ((x − ½) ln x − x) for a positive x.
pub fn stirling_rest(x: Wide) -> Wide {
    if x.high < 24.0 { ln_gamma(x) - stirling_lead(x) } else { stirling_series(x) }
}

fn stirling_lead(x: Wide) -> Wide {
    (x - 0.5) * ln(x) - x
}

fn stirling_series(x: Wide) -> Wide {
    /// The Bernoulli numbers B(2), B(4), ….
    const BERNOULLI: [(i32, i32); 9] =
        [(1, 6), (-1, 30), (1, 42), (-1, 30), (5, 66), (-691, 2730), (7, 6), (-3617, 510), (43867, 798)];
    let inverse = wide(1.0) / x;
    let sum = BERNOULLI.iter().zip(1..10).rev().fold(wide(0.0), |sum, (&(above, below), k)| {
        sum * inverse * inverse + wide(f64::from(above)) / f64::from(below * 2 * k * (2 * k - 1))
    });
    sum * inverse + ln(*PI * 2.0) * 0.5
}

/// For a positive x. The recurrence leads up to where Stirling's series is good.
pub fn ln_gamma(x: Wide) -> Wide {
    let (mut above, mut product) = (x + 1.0, wide(1.0));
    while above.high < 24.0 {
        product = product * above;
        above = above + 1.0;
    }
    stirling_lead(above) + stirling_series(above) - ln(product) - ln(x)
}
