//! The values of literals.

use spiracl_preprocessor::FloatFormat::{Double, Half, Single};
use spiracl_preprocessor::{IntegerLiteral, Number, parse_char, parse_number, parse_string};

#[test]
fn integers() {
    let cases = [
        ("0", 0, false, false, false),
        ("42u", 42, true, false, true),
        ("017L", 15, false, true, false),
        ("0XeLU", 14, true, true, false),
        ("0b101ull", 5, true, true, false),
        ("18446744073709551615", u64::MAX, false, false, true),
    ];
    for (text, value, unsigned, long, decimal) in cases {
        assert_eq!(
            parse_number(text),
            Ok(Number::Integer(IntegerLiteral { value, unsigned, long, decimal }))
        );
    }
}

#[test]
fn floats_round_once() {
    let cases = [
        ("1.", None, Double, 1f64.to_bits()),
        ("09.5e-1F", Some(Single), Single, 0.95f32.to_bits().into()),
        ("0x.8p1", None, Double, 1f64.to_bits()),
        ("0X1P-149f", Some(Single), Single, 1),
        ("0x1.fffffep127f", Some(Single), Single, f32::MAX.to_bits().into()),
        ("1e39f", Some(Single), Single, f32::INFINITY.to_bits().into()),
        ("1e99999999999999999999h", Some(Half), Half, 0x7c00),
        ("0x1p-99999999999999999999", None, Double, 0),
        (".5h", Some(Half), Half, 0x3800),
        // Just above a tie, by less than a double can tell.
        ("1.00048828125000000000001h", Some(Half), Half, 0x3c01),
        ("1.00000005960464477539062500001f", Some(Single), Single, 0x3f80_0001),
    ];
    for (text, suffix, format, bits) in cases {
        let Ok(Number::Float(literal)) = parse_number(text) else { panic!("{text}") };
        assert_eq!((literal.suffix, literal.bits(format)), (suffix, bits), "{text}");
    }
}

#[test]
fn malformed_numbers() {
    let cases = [
        ("08", "invalid digit '8' in octal constant"),
        ("1f", "invalid suffix 'f' on integer constant"),
        ("0x", "invalid suffix 'x' on integer constant"),
        ("1uu", "invalid suffix 'uu' on integer constant"),
        ("1.0ff", "invalid suffix 'ff' on floating constant"),
        ("1e+", "exponent has no digits"),
        ("0x1.8", "hexadecimal floating constant needs an exponent, such as 'p0'"),
        ("0x.p1", "hexadecimal floating constant has no digits"),
        ("18446744073709551616", "integer literal is too large for any integer type"),
    ];
    for (text, message) in cases {
        assert_eq!(parse_number(text), Err(message.into()));
    }
}

#[test]
fn characters_and_strings() {
    assert_eq!(
        ["'a'", r"'\n'", r"'\xff'", "'ab'", "L'é'"].map(parse_char),
        [97, 10, -1, 0x6162, 0xe9].map(Ok)
    );
    assert_eq!(parse_char("''"), Err("empty character constant".into()));
    assert_eq!(parse_char(r"'\x100'"), Err("escape sequence is out of range".into()));
    let mut bytes = Vec::new();
    assert_eq!(parse_string(r#""é\u00e9\3511\0\"\\""#, &mut bytes), Ok(()));
    assert_eq!(bytes, b"\xc3\xa9\xc3\xa9\xe91\0\"\\");
}
