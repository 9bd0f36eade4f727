//! Near-minimax polynomials with coefficients of a given type.
//!
//! Lawson's algorithm solves a least-squares problem again and again, each time stressing the points
//! that had large errors. Each is solved by QR with the constant term last, so that back substitution
//! meets the coefficients from the constant term up, and each can make up for the rounding of those before.

use crate::format::Format;
use crate::reference::wide::{Wide, wide};

const POINTS: usize = 160;
const ROUNDS: usize = 12;

/// The value wanted at a point, and what an error there is to be multiplied by.
pub type Target = fn(Wide) -> (Wide, f64);

pub struct Polynomial {
    /// From the constant term up.
    pub coefficients: Vec<f64>,
    pub error: f64,
}

struct Point {
    x: f64,
    value: Wide,
    weight: f64,
}

/// The polynomial of least degree whose weighted error on `low..high` is within `tolerance`.
pub fn fit(target: Target, (low, high): (f64, f64), format: Format, tolerance: f64) -> Option<Polynomial> {
    let points: Vec<Point> = (0..POINTS)
        .map(|i| {
            let chebyshev = libm::cos(std::f64::consts::PI * (i as f64 + 0.5) / POINTS as f64);
            let x = low + (high - low) * 0.5 * (1.0 + chebyshev);
            let (value, weight) = target(wide(x));
            Point { x, value, weight: weight.abs() }
        })
        .collect();
    (1..30).map(|terms| lawson(&points, terms, format)).find(|polynomial| polynomial.error <= tolerance)
}

fn lawson(points: &[Point], terms: usize, format: Format) -> Polynomial {
    let mut stress = vec![1.0; points.len()];
    let mut best = Polynomial { coefficients: Vec::new(), error: f64::INFINITY };
    for _ in 0..ROUNDS {
        let coefficients = least_squares(points, &stress, terms, format);
        let error_at = |point: &Point| {
            let value = coefficients.iter().rev().fold(wide(0.0), |sum, &c| sum * point.x + c);
            (value - point.value).high.abs() * point.weight
        };
        let errors: Vec<f64> = points.iter().map(error_at).collect();
        let error = errors.iter().copied().fold(0.0, f64::max);
        for (stress, own) in stress.iter_mut().zip(errors) {
            *stress *= (own / error).sqrt();
        }
        if error < best.error {
            best = Polynomial { coefficients, error };
        }
    }
    best
}

fn least_squares(points: &[Point], stress: &[f64], terms: usize, format: Format) -> Vec<f64> {
    let dot = |a: &[Wide], b: &[Wide]| a.iter().zip(b).fold(wide(0.0), |sum, (&a, &b)| sum + a * b);
    // Column 0 holds the wanted values and column k + 1 the k-th powers.
    let weights: Vec<Wide> = points.iter().zip(stress).map(|(point, s)| wide(point.weight * s)).collect();
    let mut columns = vec![points.iter().zip(&weights).map(|(point, &w)| point.value * w).collect(), weights];
    for k in 1..terms {
        columns.push(columns[k].iter().zip(points).map(|(&power, point)| power * point.x).collect());
    }
    // Modified Gram-Schmidt from the highest power down, keeping how much of each the others held.
    let mut shares = Vec::new();
    for _ in 0..terms {
        let pivot = columns.pop().expect("a column for each term");
        let norm = dot(&pivot, &pivot);
        let remove_pivot = |column: &mut Vec<Wide>| {
            let share = dot(column, &pivot) / norm;
            column.iter_mut().zip(&pivot).for_each(|(entry, &p)| *entry = *entry - p * share);
            share
        };
        shares.push(columns.iter_mut().map(remove_pivot).collect::<Vec<_>>());
    }
    let mut coefficients: Vec<f64> = Vec::new();
    for row in shares.iter().rev() {
        let exact = row[1..].iter().zip(&coefficients).fold(row[0], |rest, (&share, &c)| rest - share * c);
        coefficients.push(format.round(exact.high));
    }
    coefficients
}
