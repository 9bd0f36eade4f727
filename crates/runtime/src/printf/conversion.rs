//! One conversion of OpenCL C's `printf`: `%[flags][width][.precision][vector][length]specifier`.

use super::{Strings, float};

/// Widths and precisions beyond this are treated as this. C promises only 4095.
const MAX_FIELD: usize = 1 << 14;

#[derive(Default)]
pub struct Conversion {
    left: bool,
    /// What stands before a number that is not negative.
    positive: &'static str,
    alternate: bool,
    zero_pad: bool,
    width: usize,
    precision: Option<usize>,
    lanes: Option<usize>,
    /// The bytes that the length modifier names.
    length: Option<usize>,
    specifier: u8,
}

fn eat(format: &mut &[u8], prefix: &str) -> bool {
    format.strip_prefix(prefix.as_bytes()).map(|rest| *format = rest).is_some()
}

fn digits(format: &mut &[u8]) -> usize {
    let (digits, rest) = format.split_at(format.iter().take_while(|byte| byte.is_ascii_digit()).count());
    *format = rest;
    digits.iter().fold(0, |value, digit| (value * 10 + usize::from(digit - b'0')).min(MAX_FIELD))
}

fn unsigned(bytes: &[u8]) -> u64 {
    bytes.iter().take(8).rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

impl Conversion {
    /// Reads what follows a `%`, and returns the rest. A `*` takes its number from `arguments`.
    pub fn parse<'a, 'b>(
        mut format: &'a [u8],
        arguments: &mut impl Iterator<Item = &'b [u8]>,
    ) -> Option<(Self, &'a [u8])> {
        let mut conversion = Self::default();
        loop {
            match format.first()? {
                b'-' => conversion.left = true,
                b'+' => conversion.positive = "+",
                b' ' if conversion.positive.is_empty() => conversion.positive = " ",
                b' ' => {}
                b'#' => conversion.alternate = true,
                b'0' => conversion.zero_pad = true,
                _ => break,
            }
            format = &format[1..];
        }
        let mut number = |format: &mut &[u8]| match eat(format, "*") {
            true => arguments
                .next()
                .map(|bytes| (unsigned(bytes) as i32).clamp(-(MAX_FIELD as i32), MAX_FIELD as i32)),
            false => Some(digits(format) as i32),
        };
        let width = number(&mut format)?;
        conversion.left |= width < 0;
        conversion.width = width.unsigned_abs() as usize;
        if eat(&mut format, ".") {
            conversion.precision = number(&mut format)?.try_into().ok();
        }
        if eat(&mut format, "v") {
            conversion.lanes = Some(digits(&mut format)).filter(|lanes| [2, 3, 4, 8, 16].contains(lanes));
            conversion.lanes?;
        }
        let lengths = [("hh", 1), ("hl", 4), ("h", 2), ("ll", 8), ("l", 8), ("z", 8)];
        conversion.length =
            lengths.into_iter().find(|(text, _)| eat(&mut format, text)).map(|(_, bytes)| bytes);
        conversion.specifier =
            *format.split_off_first().filter(|byte| b"diouxXfFeEgGaAcsp".contains(byte))?;
        Some((conversion, format))
    }

    pub fn write(&self, text: &mut Vec<u8>, argument: &[u8], strings: &Strings) {
        let Some(lanes) = self.lanes else { return self.write_scalar(text, argument, strings) };
        // Three lanes may come in the room of four, and narrow ones padded at the end or each widened.
        let room = argument.len() / if lanes == 3 && !argument.len().is_multiple_of(3) { 4 } else { lanes };
        let stride = if room >= 4 { room } else { self.length.map_or(room, |length| length.min(room)) };
        for (index, lane) in argument.chunks_exact(stride.max(1)).take(lanes).enumerate() {
            if index != 0 {
                text.push(b',');
            }
            self.write_scalar(text, lane, strings);
        }
    }

    fn write_scalar(&self, text: &mut Vec<u8>, bytes: &[u8], strings: &Strings) {
        let bits = unsigned(bytes);
        match self.specifier {
            b'c' => self.pad(text, "", &[bits as u8], false),
            b's' => {
                let string = strings.get(&(bits as u32)).map_or(&b"(null)"[..], |string| &string.text);
                self.pad(text, "", &string[..string.len().min(self.precision.unwrap_or(usize::MAX))], false);
            }
            b'p' => self.pad(text, "0x", format!("{bits:x}").as_bytes(), false),
            b'd' | b'i' | b'o' | b'u' | b'x' | b'X' => self.write_integer(text, bits, bytes.len()),
            _ => self.write_float(
                text,
                match bytes.len() {
                    2 => half::f16::from_bits(bits as u16).into(),
                    8 => f64::from_bits(bits),
                    _ => f32::from_bits(bits as u32).into(),
                },
            ),
        }
    }

    fn write_integer(&self, text: &mut Vec<u8>, bits: u64, size: usize) {
        let unused = 64 - 8 * self.length.unwrap_or(4).min(size).max(1);
        let (value, signed) = (bits << unused >> unused, (bits as i64) << unused >> unused);
        let marked = self.alternate && value != 0;
        let (prefix, mut digits) = match self.specifier {
            b'o' => ("", format!("{value:o}")),
            b'u' => ("", value.to_string()),
            b'x' => (if marked { "0x" } else { "" }, format!("{value:x}")),
            b'X' => (if marked { "0X" } else { "" }, format!("{value:X}")),
            _ => (if signed < 0 { "-" } else { self.positive }, signed.unsigned_abs().to_string()),
        };
        if let Some(precision) = self.precision {
            digits = format!("{:0>precision$}", digits.trim_start_matches('0'));
        }
        if self.specifier == b'o' && self.alternate && !digits.starts_with('0') {
            digits.insert(0, '0');
        }
        self.pad(text, prefix, digits.as_bytes(), self.precision.is_none());
    }

    fn write_float(&self, text: &mut Vec<u8>, value: f64) {
        let style = self.specifier.to_ascii_lowercase();
        let mut prefix = String::from(if value.is_sign_negative() { "-" } else { self.positive });
        if style == b'a' && value.is_finite() {
            prefix += "0x";
        }
        let mut body = float::format(value.abs(), style, self.precision, self.alternate);
        if self.specifier.is_ascii_uppercase() {
            prefix.make_ascii_uppercase();
            body.make_ascii_uppercase();
        }
        self.pad(text, &prefix, body.as_bytes(), value.is_finite());
    }

    fn pad(&self, text: &mut Vec<u8>, prefix: &str, body: &[u8], may_zero_pad: bool) {
        let padding = self.width.saturating_sub(prefix.len() + body.len());
        let (before, zeros, after) = match (self.left, self.zero_pad && may_zero_pad) {
            (true, _) => (0, 0, padding),
            (false, true) => (0, padding, 0),
            (false, false) => (padding, 0, 0),
        };
        text.resize(text.len() + before, b' ');
        text.extend(prefix.as_bytes());
        text.resize(text.len() + zeros, b'0');
        text.extend(body);
        text.resize(text.len() + after, b' ');
    }
}
