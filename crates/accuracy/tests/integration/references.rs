//! The double-double references, checked against multiprecision arithmetic.

use spiracl_accuracy::format::Format::Double;
use spiracl_accuracy::measure::inputs::inputs;
use spiracl_accuracy::reference::big::{Big, big, pi};

/// Checks to 70 bits, at up to 40 of the measured inputs whose arguments lie below `bound`.
fn check(name: &str, bound: f64, truth: fn(&Big, &Big) -> Big) {
    let function = super::function(name);
    let usable = |arguments: &[f64; 3]| {
        let inside = arguments[..function.shape.arity()].iter().all(|x| (1e-30..bound).contains(&x.abs()));
        inside && (function.rough)(*arguments, Double).is_normal()
    };
    let chosen: Vec<_> =
        inputs(function.shape, Double, 400).into_iter().rev().filter(usable).take(40).collect();
    assert!(chosen.len() >= 20, "{name}");
    for arguments in chosen {
        let (value, exponent) = function.precise.unwrap()(arguments);
        let ratio = ((big(value.high) + big(value.low)) << exponent as isize)
            / truth(&big(arguments[0]), &big(arguments[1]));
        let error = (ratio - big(1.0)).to_f64().value().abs();
        assert!(error < 1e-21, "{name}{arguments:?} is out by {error:e}");
    }
}

fn abs(x: &Big) -> Big {
    if *x < big(0.0) { -x } else { x.clone() }
}

#[test]
fn elementary_functions() {
    let any = f64::MAX;
    check("exp", any, |x, _| x.exp());
    check("exp2", any, |x, _| big(2.0).powf(x));
    check("exp10", any, |x, _| big(10.0).powf(x));
    check("expm1", 1000.0, |x, _| x.exp_m1());
    check("log", any, |x, _| x.ln());
    check("log1p", any, |x, _| x.ln_1p());
    check("sinh", any, |x, _| x.sinh());
    check("cosh", any, |x, _| x.cosh());
    check("tanh", 1000.0, |x, _| x.tanh());
    check("asinh", any, |x, _| x.asinh());
    check("acosh", any, |x, _| x.acosh());
    check("atanh", any, |x, _| x.atanh());
    check("sin", any, |x, _| x.sin());
    check("cos", any, |x, _| x.cos());
    check("tan", any, |x, _| x.tan());
    check("sinpi", any, |x, _| (x * pi()).sin());
    check("asin", any, |x, _| x.asin());
    check("acos", any, |x, _| x.acos());
    check("atan2", any, |y, x| y.atan2(x));
    check("powr", any, |x, y| x.powf(y));
    check("hypot", any, |x, y| (x * x + y * y).sqrt());
}

/// By Maclaurin's series, which loses fewer than 150 of the 256 bits below 7.
fn erf(x: &Big) -> Big {
    let (mut power, mut sum) = (x.clone(), x.clone());
    for n in (1..260).map(f64::from) {
        power = -power * x * x / big(n);
        sum += &power / big(2.0 * n + 1.0);
    }
    sum * big(2.0) / pi().sqrt()
}

/// By Spouge's formula with 36 terms, which is good to 1e-29.
fn gamma(x: &Big) -> Big {
    if *x < big(0.0) {
        return pi() / ((x * pi()).sin() * abs(x) * gamma(&abs(x)));
    }
    let (mut sum, mut factorial) = ((pi() * big(2.0)).sqrt(), big(1.0));
    let (e, mut exponential) = (big(1.0).exp(), big(36.0).exp());
    for k in 1..36 {
        let base = big(f64::from(36 - k));
        exponential /= &e;
        sum += base.powi(k.into()) / base.sqrt() * &exponential / &factorial / (x + big(k.into()));
        factorial *= big((-k).into());
    }
    let shifted = x + big(36.0);
    ((x + big(0.5)) * shifted.ln() - shifted).exp() * sum / x
}

#[test]
fn error_and_gamma_functions() {
    check("erf", 7.0, |x, _| erf(x));
    check("erfc", 7.0, |x, _| big(1.0) - erf(x));
    check("tgamma", 170.0, |x, _| gamma(x));
}
