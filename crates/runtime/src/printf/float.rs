//! The digits of `%f`, `%e`, `%g` and `%a`, in lower case, for a number with no sign.

pub fn format(value: f64, style: u8, precision: Option<usize>, alternate: bool) -> String {
    if !value.is_finite() {
        return if value.is_nan() { "nan" } else { "inf" }.into();
    }
    let digits = precision.unwrap_or(6);
    let (mut mantissa, suffix) = match style {
        b'f' => (format!("{value:.digits$}"), String::new()),
        b'e' => {
            let (mantissa, exponent) = scientific(value, digits);
            (mantissa, format!("e{exponent:+03}"))
        }
        b'g' => general(value, digits.max(1), alternate),
        _ => hexadecimal(value, precision),
    };
    if alternate && !mantissa.contains('.') {
        mantissa.push('.');
    }
    mantissa + &suffix
}

fn scientific(value: f64, digits: usize) -> (String, i32) {
    let text = format!("{value:.digits$e}");
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (mantissa.into(), exponent.parse().unwrap_or(0))
}

fn trim_fraction(mantissa: &str) -> &str {
    if mantissa.contains('.') { mantissa.trim_end_matches('0').trim_end_matches('.') } else { mantissa }
}

fn general(value: f64, significant: usize, keep_zeros: bool) -> (String, String) {
    let (mantissa, exponent) = scientific(value, significant - 1);
    let (mantissa, suffix) = if (-4..significant as i32).contains(&exponent) {
        (format!("{value:.*}", (significant as i32 - 1 - exponent) as usize), String::new())
    } else {
        (mantissa, format!("e{exponent:+03}"))
    };
    (if keep_zeros { mantissa } else { trim_fraction(&mantissa).into() }, suffix)
}

fn hexadecimal(value: f64, precision: Option<usize>) -> (String, String) {
    const DIGITS: usize = 13;
    let biased = (value.to_bits() >> 52) as i32;
    let exponent = if value == 0.0 { 0 } else { biased.max(1) - 1023 };
    let mut bits = value.to_bits() & ((1 << 52) - 1) | u64::from(biased != 0) << 52;
    let kept = precision.unwrap_or(DIGITS).min(DIGITS);
    if kept < DIGITS {
        // To nearest, ties to even.
        let dropped = 4 * (DIGITS - kept);
        bits += (1 << (dropped - 1)) - 1 + (bits >> dropped & 1);
    }
    let fraction = format!("{:013x}", bits & ((1 << 52) - 1));
    let mantissa = format!("{:x}.{:0<2$}", bits >> 52, &fraction[..kept], precision.unwrap_or(0));
    let mantissa =
        if precision.is_none() { trim_fraction(&mantissa) } else { mantissa.trim_end_matches('.') };
    (mantissa.into(), format!("p{exponent:+}"))
}
