//! Inputs: every combination of special values, then seeded draws that gather where functions are hard.

use super::functions::{Arguments, Shape};
use crate::format::{Format, power_of_two};
use fastrand::Rng;
use std::f64::consts::{FRAC_PI_2, LN_2, LN_10, SQRT_2};

/// `count` draws after the special values. For one half argument, all 65,536 values instead.
pub fn inputs(shape: Shape, format: Format, count: usize) -> Vec<Arguments> {
    if shape == Shape::Unary && format == Format::Half {
        return (0..0x10000).map(|bits| [format.decode(bits), 0.0, 0.0]).collect();
    }
    let basic = special_values(format);
    let all = [basic.clone(), edges(format)].concat();
    let integers = [0, 1, 2, 3, 4, 127, 149, 1074, 2200, (1 << 24) + 1, i32::MAX].map(|n| [n, -n]).concat();
    let integers: Vec<f64> = integers.into_iter().chain([i32::MIN]).map(f64::from).collect();
    let [xs, ys, zs]: [&[f64]; 3] = match shape {
        Shape::Unary => [&all, &[0.0], &[0.0]],
        Shape::Binary => [&all, &basic, &[0.0]],
        Shape::WithInt => [&all, &integers, &[0.0]],
        Shape::Ternary => [&basic, &basic, &basic],
    };
    let mut inputs = Vec::new();
    for &x in xs {
        inputs.extend(ys.iter().flat_map(|&y| zs.iter().map(move |&z| [x, y, z])));
    }
    let mut draws = Draws { rng: Rng::with_seed(0x5eed), format };
    inputs.extend((0..count).map(|_| draws.arguments(shape)));
    // NaNs become quiet and positive, as they will be on the device.
    inputs.iter().map(|arguments| arguments.map(|x| if x.is_nan() { f64::NAN } else { x })).collect()
}

fn special_values(format: Format) -> Vec<f64> {
    let (tiny, odd) = (format.min_normal(), 1.0 / format.ulp(1.0) + 1.0);
    let magnitudes = [
        0.0,
        format.decode(1),
        format.step(tiny, -1),
        tiny,
        0.5,
        format.step(1.0, -1),
        1.0,
        format.step(1.0, 1),
        2.0,
        2.5,
        3.0,
        odd,
        format.max(),
        f64::INFINITY,
    ];
    magnitudes.iter().flat_map(|&x| [x, -x]).chain([f64::NAN]).collect()
}

/// The neighbourhoods of overflow, underflow and the library's changes of method.
fn edges(format: Format) -> Vec<f64> {
    let top = f64::from(format.max_exponent());
    let exponents = [top - 1.0, top + 1.0, top + 2.0, top + f64::from(format.fraction_bits())];
    let mut centres =
        vec![0.25, 0.5, 0.5625, 0.625, 1.5, SQRT_2, SQRT_2 / 2.0, FRAC_PI_2, 4.0, 12.0, 35.04, 171.62];
    centres.extend(exponents.iter().flat_map(|e| [*e, e * LN_2, e * LN_2 / LN_10]));
    centres.extend([-126, -60, -40, -30, 17, 23, 24, 30, 31, 40, 52, 53, 60, 70, 120, 126].map(power_of_two));
    centres.extend([6144.0, 6291456.0]);
    // The float and the double nearest to a multiple of π/2.
    centres.extend([16367173.0 * power_of_two(72), 6381956970095103.0 * power_of_two(797)]);
    let centres = centres.into_iter().map(|x| format.round(x)).filter(|x| x.is_normal());
    centres.flat_map(|x| [-1, 0, 1].map(|count| format.step(x, count))).flat_map(|x| [x, -x]).collect()
}

struct Draws {
    rng: Rng,
    format: Format,
}

impl Draws {
    /// Uniform in (-1, 1), with all bits random even near zero.
    fn unit(&mut self) -> f64 {
        self.rng.i64(..) as f64 * power_of_two(-63)
    }

    fn spread(&mut self, low: i32, high: i32) -> f64 {
        self.unit() * power_of_two(self.rng.i32(low..=high))
    }

    fn near(&mut self, x: f64) -> f64 {
        let x = self.format.round(x);
        if x.is_normal() { self.format.step(x, self.rng.i64(-2..=2)) } else { x }
    }

    fn value(&mut self) -> f64 {
        let (format, precision) = (self.format, self.format.fraction_bits());
        let x = match self.rng.u8(..10) {
            0 | 1 => format.decode(self.rng.u64(..)),
            2 | 3 => self.spread(0, 1),
            4 | 5 => self.spread(2, format.max_exponent().ilog2() as i32 + 1),
            6 => self.spread(-precision - 4, precision + 4),
            7 => (f64::from(self.rng.i32(-2..=4)) * 0.5) + self.spread(-precision, -1),
            8 => {
                let multiple = self.spread(2, precision.min(32)).round() * FRAC_PI_2;
                self.near(multiple)
            }
            // Few bits make exact results and ties, and their neighbours make near ties.
            _ => {
                let short = self.spread(1, precision / 2 + 3).round() * power_of_two(self.rng.i32(-12..=2));
                if self.rng.bool() { short } else { self.near(short) }
            }
        };
        format.round(x)
    }

    /// A number that puts a result anywhere in the range, were it the result's exponent.
    fn exponent(&mut self) -> f64 {
        self.unit() * f64::from(self.format.max_exponent() + self.format.fraction_bits() + 2)
    }

    fn arguments(&mut self, shape: Shape) -> Arguments {
        let (format, x) = (self.format, self.value());
        let y = match (shape, self.rng.u8(..8)) {
            (Shape::Unary, _) => 0.0,
            (Shape::WithInt, 0..3) => self.spread(1, 5),
            (Shape::WithInt, 3) => self.spread(5, 31),
            (Shape::WithInt, 4) => self.exponent(),
            (Shape::Binary, 0) => x * self.spread(-4, 4),
            (Shape::Binary, 1) => {
                let divisor = x / self.value();
                self.near(divisor)
            }
            (Shape::Binary | Shape::WithInt, 5..) => self.exponent() / x.abs().log2(),
            (Shape::Ternary, 0) => self.spread(-format.fraction_bits(), 2) * format.min_normal() / x,
            _ => self.value(),
        };
        let y = if shape == Shape::WithInt { f64::from(y as i32) } else { format.round(y) };
        let z = match (shape, self.rng.u8(..4)) {
            (Shape::Ternary, 0) => self.near(-x * y),
            (Shape::Ternary, 1) => {
                x * y * self.spread(-3 * format.fraction_bits(), format.fraction_bits() + 8)
            }
            (Shape::Ternary, _) => self.value(),
            _ => 0.0,
        };
        [x, y, format.round(z)]
    }
}
