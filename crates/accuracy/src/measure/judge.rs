//! Compares results with the references, by the rules of OpenCL's numerical compliance chapter.

use super::functions::{Arguments, Function};
use crate::format::Format;

/// What the compiler and the device were allowed to do.
#[derive(Clone, Copy)]
pub struct Rules {
    pub relaxed: bool,
    pub flushes: bool,
}

/// The input that came nearest to its limit, or furthest past it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Worst {
    /// The error as a share of what is allowed there.
    pub share: f64,
    pub ulps: f64,
    pub arguments: Arguments,
    pub result: f64,
    pub expected: f64,
}

impl Worst {
    pub fn passes(&self) -> bool {
        self.share <= 1.0
    }
}

/// The true value is `value + excess * ulp`.
#[derive(Clone, Copy)]
struct Expected {
    value: f64,
    excess: f64,
    ulp: f64,
    /// The specification prescribes the result, down to the sign of a zero.
    prescribed: bool,
}

pub struct Judge<'a> {
    function: &'a Function,
    format: Format,
    limit: f64,
    inputs: &'a [Arguments],
    expected: Vec<Expected>,
}

impl<'a> Judge<'a> {
    pub fn new(function: &'a Function, format: Format, limit: f64, inputs: &'a [Arguments]) -> Self {
        let mut judge = Self { function, format, limit, inputs, expected: Vec::new() };
        judge.expected = inputs.iter().map(|&arguments| judge.expect(arguments)).collect();
        judge
    }

    pub fn worst(&self, results: &[f64], rules: Rules) -> Worst {
        assert_eq!(results.len(), self.inputs.len());
        let mut worst = Worst::default();
        for ((&arguments, expected), &result) in self.inputs.iter().zip(&self.expected).zip(results) {
            let (mut share, mut ulps) = self.error(arguments, expected, result, rules);
            if share > worst.share && rules.flushes {
                // A device that only selects, as in `fmax`, may hand back a denormal that it takes for zero.
                let passed_on = self.format.is_denormal(result) && arguments.contains(&result);
                let result = if passed_on { 0.0 * result } else { result };
                for flushed in self.flushings(arguments) {
                    let other = self.error(flushed, &self.expect(flushed), result, rules);
                    if other.0 < share {
                        (share, ulps) = other;
                    }
                }
            }
            if share > worst.share {
                worst = Worst { share, ulps, arguments, result, expected: expected.value };
            }
        }
        worst
    }

    /// The arguments with each choice of their denormals replaced by zeros of either sign.
    fn flushings(&self, arguments: Arguments) -> Vec<Arguments> {
        let mut choices = vec![arguments];
        for i in (0..3).filter(|&i| self.format.is_denormal(arguments[i])) {
            for (index, zero) in (0..choices.len()).flat_map(|index| [(index, 0.0), (index, -0.0)]) {
                let mut choice = choices[index];
                choice[i] = zero;
                choices.push(choice);
            }
        }
        choices.split_off(1)
    }

    fn expect(&self, arguments: Arguments) -> Expected {
        let (function, format) = (self.function, self.format);
        let value = (function.rough)(arguments, format);
        let ulp_at = |value: f64| format.ulp(value.abs().max((function.least_scale)(arguments)));
        let used = &arguments[..function.shape.arity()];
        let special = used.iter().any(|&x| x == 0.0 || !x.is_finite());
        // Whatever is prescribed at special arguments is a few quarters, if finite.
        let at_one = arguments[0] == 1.0 && value == 1.0 && function.name.starts_with("pow");
        let simple = at_one || (special && value.abs() <= 2.0 && (4.0 * value).fract() == 0.0);
        let prescribed = self.limit == 0.0 || value == 0.0 || !value.is_finite() || simple;
        match function.precise {
            Some(precise) if format == Format::Double && !special && !prescribed => {
                let (near_one, exponent) = precise(arguments);
                let value = near_one.scale(exponent).high.clamp(f64::MIN, f64::MAX);
                let ulp = ulp_at(value);
                let excess = (near_one - libm::scalbn(value, -exponent)).high / libm::scalbn(ulp, -exponent);
                Expected { value, excess, ulp, prescribed }
            }
            _ => Expected { value, excess: 0.0, ulp: ulp_at(value), prescribed },
        }
    }

    /// The error as a share of what is allowed, and in ulp.
    fn error(&self, arguments: Arguments, expected: &Expected, result: f64, rules: Rules) -> (f64, f64) {
        const RIGHT: (f64, f64) = (0.0, 0.0);
        const WRONG: (f64, f64) = (f64::INFINITY, f64::INFINITY);
        let (function, format, value) = (self.function, self.format, expected.value);
        if rules.relaxed && !(value.abs() <= format.max() && arguments.iter().all(|x| x.is_finite())) {
            return RIGHT;
        }
        if function.returns_int {
            return if result == value { RIGHT } else { WRONG };
        }
        let mut allowed = self.limit;
        if let Some(relaxed) = function.relaxed.filter(|_| rules.relaxed && format != Format::Double) {
            let float_ulps = (relaxed.allowance)(arguments, value) / expected.ulp;
            // Half is computed in float, whose allowance it adds to its own.
            allowed = if format == Format::Half { allowed + float_ulps } else { allowed.max(float_ulps) };
        }
        let may_flush = rules.flushes && value.abs() <= format.min_normal() + allowed * format.ulp(0.0);
        if allowed == f64::INFINITY || (result == 0.0 && may_flush && value != 0.0) {
            return RIGHT;
        }
        if allowed == 0.0 || (expected.prescribed && !rules.relaxed) {
            let rounded = format.round(value);
            let any_sign = rules.relaxed || function.either_zero;
            let same =
                result == rounded && (any_sign || result.is_sign_negative() == rounded.is_sign_negative());
            return if same || (result.is_nan() && value.is_nan()) { RIGHT } else { WRONG };
        }
        let ulps = if result.is_infinite() && result.signum() == value.signum() {
            // Infinity counts as the number after the greatest, and as right for anything beyond that.
            ((format.max() - value.abs()) / expected.ulp + 1.0 - expected.excess * value.signum()).max(0.0)
        } else {
            ((result - value) / expected.ulp - expected.excess).abs()
        };
        if ulps.is_nan() { WRONG } else { (ulps / allowed, ulps) }
    }
}
