//! The values of numbers, characters and strings, from their spellings. An error is a message for the user.

use rustc_apfloat::Float;
use rustc_apfloat::ieee::{Double, Half, Single};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number<'a> {
    Integer(IntegerLiteral),
    Float(FloatLiteral<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntegerLiteral {
    pub value: u64,
    /// The suffix has a `u`.
    pub unsigned: bool,
    /// The suffix has `l` or `ll`.
    pub long: bool,
    /// Without a `u`, a decimal literal takes only signed types.
    pub decimal: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatFormat {
    Half,
    Single,
    Double,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatLiteral<'a> {
    /// Well formed, and without the suffix.
    digits: &'a str,
    /// The format that the suffix asks for. `l` counts as double.
    pub suffix: Option<FloatFormat>,
}

impl FloatLiteral<'_> {
    /// The bits of the nearest value in `format`, rounded once. What is too large becomes infinity.
    pub fn bits(self, format: FloatFormat) -> u64 {
        fn exact<F: Float>(digits: &str) -> u64 {
            digits.parse::<F>().map_or(0, |value| value.to_bits() as u64)
        }
        // The standard library is much faster, but knows neither halves nor hexadecimal.
        let digits = self.digits;
        match format {
            FloatFormat::Half => exact::<Half>(digits),
            FloatFormat::Single => {
                digits.parse().map_or_else(|_| exact::<Single>(digits), |x| f32::to_bits(x).into())
            }
            FloatFormat::Double => digits.parse().map_or_else(|_| exact::<Double>(digits), f64::to_bits),
        }
    }
}

/// Decodes a [`Number`](crate::TokenKind::Number) token.
pub fn parse_number(text: &str) -> Result<Number<'_>, String> {
    let bytes = text.as_bytes();
    let (radix, start) = match bytes {
        [b'0', b'x' | b'X', next, ..] if next.is_ascii_hexdigit() || *next == b'.' => (16, 2),
        [b'0', b'b' | b'B', b'0' | b'1', ..] => (2, 2),
        [b'0', ..] => (8, 0),
        _ => (10, 0),
    };
    let end = start + count_digits(&bytes[start..], radix == 16);
    match (radix, bytes.get(end)) {
        (8 | 10, Some(b'.' | b'e' | b'E')) | (16, Some(b'.' | b'p' | b'P')) => {
            return parse_float(text, end, radix == 16).map(Number::Float);
        }
        _ => {}
    }
    let (digits, suffix) = (&text[start..end], &text[end..]);
    let value = u64::from_str_radix(digits, radix).map_err(|_| {
        match digits.chars().find(|c| !c.is_digit(radix)) {
            Some(digit) => {
                format!("invalid digit '{digit}' in {} constant", if radix == 8 { "octal" } else { "binary" })
            }
            None => "integer literal is too large for any integer type".to_owned(),
        }
    })?;
    let (unsigned, length) = match suffix.as_bytes() {
        [b'u' | b'U', length @ ..] | [length @ .., b'u' | b'U'] => (true, length),
        length => (false, length),
    };
    if !matches!(length, b"" | b"l" | b"L" | b"ll" | b"LL") {
        return Err(format!("invalid suffix '{suffix}' on integer constant"));
    }
    Ok(Number::Integer(IntegerLiteral { value, unsigned, long: !length.is_empty(), decimal: radix == 10 }))
}

fn count_digits(bytes: &[u8], hex: bool) -> usize {
    bytes.iter().take_while(|byte| if hex { byte.is_ascii_hexdigit() } else { byte.is_ascii_digit() }).count()
}

/// `end` is where the digits before the point or exponent stop.
fn parse_float(text: &str, mut end: usize, hex: bool) -> Result<FloatLiteral<'_>, String> {
    let bytes = text.as_bytes();
    if bytes[end] == b'.' {
        end += 1 + count_digits(&bytes[end + 1..], hex);
    }
    if hex && end == "0x.".len() && bytes[2] == b'.' {
        return Err("hexadecimal floating constant has no digits".into());
    }
    if bytes.get(end).map(u8::to_ascii_lowercase) == Some(if hex { b'p' } else { b'e' }) {
        end += 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-')));
        match count_digits(&bytes[end..], false) {
            0 => return Err("exponent has no digits".into()),
            count => end += count,
        }
    } else if hex {
        return Err("hexadecimal floating constant needs an exponent, such as 'p0'".into());
    }
    let suffix = match &text[end..] {
        "" => None,
        "f" | "F" => Some(FloatFormat::Single),
        "h" | "H" | "f16" | "F16" => Some(FloatFormat::Half),
        "l" | "L" => Some(FloatFormat::Double),
        other => return Err(format!("invalid suffix '{other}' on floating constant")),
    };
    Ok(FloatLiteral { digits: &text[..end], suffix })
}

/// Decodes a [`Char`](crate::TokenKind::Char) token to its `int`. `char` is signed, and several characters
/// pack with the first in the highest byte.
pub fn parse_char(text: &str) -> Result<i32, String> {
    if let Some(wide) = text.strip_prefix('L') {
        let mut chars = unquote(wide).chars();
        let value = match chars.next().ok_or("empty character constant")? {
            '\\' => escape(&mut chars)?.0,
            plain => plain.into(),
        };
        return chars
            .next()
            .map_or(Ok(value as i32), |_| Err("a wide character constant holds one character".into()));
    }
    let mut bytes = Vec::new();
    parse_string(text, &mut bytes)?;
    match bytes[..] {
        [] => Err("empty character constant".into()),
        [byte] => Ok((byte as i8).into()),
        _ => Ok(bytes.iter().fold(0, |value, &byte| value << 8 | i32::from(byte))),
    }
}

/// Appends the bytes of a [`String`](crate::TokenKind::String) token to `out`, without a terminator.
pub fn parse_string(text: &str, out: &mut Vec<u8>) -> Result<(), String> {
    if text.starts_with('L') {
        return Err("OpenCL C has no wide string literals".into());
    }
    let mut rest = unquote(text);
    while let Some((plain, escaped)) = rest.split_once('\\') {
        out.extend(plain.as_bytes());
        let mut chars = escaped.chars();
        match escape(&mut chars)? {
            (_, Some(character)) => out.extend(character.encode_utf8(&mut [0; 4]).as_bytes()),
            (value, None) => out.push(u8::try_from(value).map_err(|_| "escape sequence is out of range")?),
        }
        rest = chars.as_str();
    }
    out.extend(rest.as_bytes());
    Ok(())
}

pub(crate) fn unquote(text: &str) -> &str {
    text.get(1..text.len().saturating_sub(1)).unwrap_or_default()
}

/// Reads what follows a backslash. Returns its value and, unless that is a raw code unit, its character.
pub(crate) fn escape(chars: &mut std::str::Chars) -> Result<(u32, Option<char>), String> {
    fn digits(chars: &mut std::str::Chars, radix: u32, at_most: usize) -> (u32, usize) {
        let text = chars.as_str();
        let count = text.chars().take(at_most).take_while(|c| c.is_digit(radix)).count();
        *chars = text[count..].chars();
        (u32::from_str_radix(&text[..count], radix).unwrap_or(u32::MAX), count)
    }
    if let (value, 1..) = digits(chars, 8, 3) {
        return Ok((value, None));
    }
    let character = match chars.next().ok_or("incomplete escape sequence")? {
        'x' => {
            return match digits(chars, 16, usize::MAX) {
                (_, 0) => Err("\\x needs hexadecimal digits".into()),
                (value, _) => Ok((value, None)),
            };
        }
        letter @ ('u' | 'U') => {
            let wanted = if letter == 'u' { 4 } else { 8 };
            let (value, count) = digits(chars, 16, wanted);
            char::from_u32(value).filter(|_| count == wanted).ok_or("invalid universal character name")?
        }
        'a' => '\x07',
        'b' => '\x08',
        'e' | 'E' => '\x1b',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        other => other,
    };
    Ok((character.into(), Some(character)))
}
