//! The judge must refuse what is wrong.

use spiracl_accuracy::format::Format::{self, Double, Float};
use spiracl_accuracy::measure::judge::{Judge, Rules};

fn passes(name: &str, format: Format, x: f64, result: f64, flushes: bool) -> bool {
    let (function, inputs) = (super::function(name), [[x, 0.0, 0.0]]);
    let judge = Judge::new(&function, format, function.limits[format as usize].unwrap(), &inputs);
    judge.worst(&[result], Rules { relaxed: false, flushes }).passes()
}

#[test]
fn errors_are_counted_in_ulp() {
    for format in [Float, Double] {
        let e = format.round(std::f64::consts::E);
        assert!(passes("exp", format, 1.0, format.step(e, 2), false));
        assert!(!passes("exp", format, 1.0, format.step(e, 4), false));
        assert!(!passes("exp", format, 1.0, f64::INFINITY, false));
        assert!(!passes("exp", format, 1.0, f64::NAN, false));
    }
    assert!(!passes("sqrt", Double, 2.0, 2f64.sqrt().next_up(), false));
}

#[test]
fn special_values_must_be_exact() {
    assert!(passes("sin", Float, -0.0, -0.0, true));
    assert!(!passes("sin", Float, -0.0, 0.0, true));
    assert!(!passes("cos", Float, 0.0, Float.step(1.0, -1), true));
    assert!(!passes("log", Float, -1.0, 0.0, true));
}

#[test]
fn only_a_flushing_device_may_flush() {
    let denormal = Float.decode(1000);
    for flushes in [false, true] {
        assert_eq!(passes("sin", Float, denormal, 0.0, flushes), flushes);
        assert_eq!(passes("log", Float, denormal, f64::NEG_INFINITY, flushes), flushes);
    }
    assert!(!passes("sin", Float, 2.0 * Float.min_normal(), 0.0, true));
}
