//! A seeded sample of `cargo xtask accuracy`.

use spiracl_accuracy::format::{Format, power_of_two};
use spiracl_accuracy::measure::bench::{Bench, Fusing};
use spiracl_accuracy::measure::functions::{self, Function};
use spiracl_accuracy::measure::{measure, report};

fn sample(format: Format, modes: &[(Fusing, bool)]) {
    let measurements = measure(&Bench::open().unwrap(), &functions::all(), format, 20_000, modes).unwrap();
    assert!(measurements.len() >= 70 * modes.len());
    let failures = report::failures(&measurements);
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn half_is_within_its_limits() {
    sample(Format::Half, &[(Fusing::Unknown, false)]);
}

#[test]
fn float_is_within_its_limits() {
    sample(Format::Float, &[(Fusing::Known, false), (Fusing::Unfused, false), (Fusing::Unknown, true)]);
}

#[test]
fn double_is_within_its_limits() {
    sample(Format::Double, &[(Fusing::Known, false), (Fusing::Fused, false), (Fusing::Unfused, false)]);
}

fn evaluate(
    bench: &Bench,
    expression: &str,
    format: Format,
    fusing: Fusing,
    inputs: &[[f64; 3]],
) -> Vec<f64> {
    let words = bench.compile(&Function::expression(expression), format, fusing, false).unwrap();
    bench.run(&words, &bench.upload(inputs.to_vec(), format).unwrap(), false).unwrap()
}

#[test]
fn unfused_runs_round_twice_while_fma_still_rounds_once() {
    let bench = Bench::open().unwrap();
    for format in [Format::Float, Format::Double] {
        let epsilon = power_of_two(-format.fraction_bits());
        let inputs = [[1.0 + epsilon, 1.0 - epsilon, -1.0]];
        assert_eq!(evaluate(&bench, "mad(x, y, z)", format, Fusing::Unfused, &inputs), [0.0]);
        assert_eq!(evaluate(&bench, "fma(x, y, z)", format, Fusing::Unfused, &inputs), [-epsilon * epsilon]);
    }
}

/// No limit demands these, but programs count on them.
#[test]
fn familiar_exact_cases_are_exact() {
    let bench = Bench::open().unwrap();
    let counting = |range: std::ops::Range<i32>| range.map(f64::from);
    let cases: [(_, Vec<_>); 6] = [
        ("sqrt(x)", counting(1..4096).map(|k| ([k * k, 0.0, 0.0], k)).collect()),
        ("cbrt(x)", counting(1..256).map(|k| ([k * k * k, 0.0, 0.0], k)).collect()),
        ("log2(x)", (-126..128).map(|k| ([power_of_two(k), 0.0, 0.0], f64::from(k))).collect()),
        ("log10(x)", counting(0..11).map(|k| ([libm::pow(10.0, k), 0.0, 0.0], k)).collect()),
        ("pow(x, y)", (-126..128).map(|k| ([2.0, f64::from(k), 0.0], power_of_two(k))).collect()),
        ("tgamma(x)", counting(1..12).map(|k| ([k, 0.0, 0.0], libm::tgamma(k))).collect()),
    ];
    for (expression, cases) in cases {
        let (inputs, expected): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
        for format in [Format::Float, Format::Double] {
            let results = evaluate(&bench, expression, format, Fusing::Unknown, &inputs);
            assert_eq!(results, expected, "{expression} in {}", format.name());
        }
    }
}

/// Reciprocals of numbers just below a power of two lie next to a tie, as do roots just around one.
#[test]
fn double_quotients_and_roots_next_to_ties_are_rounded_correctly() {
    let bench = Bench::open().unwrap();
    let near = |centre: f64| (-24..24).map(move |count| Format::Double.step(centre, count));
    let dividends = || [1.0, 1.5, 2.0].into_iter().flat_map(near);
    let inputs: Vec<_> = dividends().flat_map(|x| near(2.0).map(move |y| [x, y, 0.0])).collect();
    let quotients: Vec<_> = inputs.iter().map(|[x, y, _]| x / y).collect();
    let roots: Vec<_> = inputs.iter().map(|[x, y, _]| (x * y).sqrt()).collect();
    for fusing in Fusing::ALL {
        assert!(evaluate(&bench, "x / y", Format::Double, fusing, &inputs) == quotients, "{fusing:?}");
        assert!(evaluate(&bench, "sqrt(x * y)", Format::Double, fusing, &inputs) == roots, "{fusing:?}");
    }
}

/// A driver may fold an instruction with a constant operand more boldly than it computes one.
#[test]
fn division_keeps_its_special_values_beside_a_constant() {
    let bench = Bench::open().unwrap();
    let inputs = [0.0, -0.0, -2.0, f64::INFINITY, f64::NAN].map(|x| [x, 0.0, 0.0]);
    type Reference = fn(f64) -> f64;
    let cases: [(_, Reference); 7] = [
        ("0 / x", |x| 0.0 / x),
        ("x / 0", |x| x / 0.0),
        ("-(T)0 / x", |x| -0.0 / x),
        ("x / -(T)0", |x| x / -0.0),
        ("(T)get_global_id(1) / x", |x| 0.0 / x),
        ("1 / x", f64::recip),
        ("1 / sqrt(x)", |x| x.sqrt().recip()),
    ];
    for (expression, expected) in cases {
        for format in [Format::Float, Format::Double] {
            let results = evaluate(&bench, expression, format, Fusing::Known, &inputs);
            let expected = inputs.map(|[x, ..]| expected(x));
            assert_eq!(format!("{results:?}"), format!("{expected:?}"), "{expression} in {}", format.name());
        }
    }
}
