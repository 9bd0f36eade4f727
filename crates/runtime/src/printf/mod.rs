//! What kernels print. Each launch gets a buffer of records, formatted once the launch has run.

mod conversion;
mod float;

use crate::{Buffer, Device, Result};
use conversion::Conversion;
use rustc_hash::FxHashMap;
use spiracl_reflection::{PrintfString, Reflection};
use std::sync::Arc;

/// The records of one launch.
pub(crate) struct PendingOutput {
    buffer: Buffer,
    reflection: Arc<Reflection>,
}

impl PendingOutput {
    pub fn new(device: &Device, size: u32, reflection: &Arc<Reflection>) -> Result<Self> {
        let mut buffer = device.stream().stage(size.into())?;
        // SAFETY: a fresh staging slice has no other user.
        let (count, records) = unsafe { buffer.bytes_mut() }.split_at_mut(4);
        count.fill(0);
        // A record that does not fit is counted but not written. No format has this id, so it ends the output.
        records.fill(0xff);
        Ok(Self { buffer, reflection: reflection.clone() })
    }

    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    /// The text, once the launch has run.
    pub fn text(&self) -> Vec<u8> {
        // SAFETY: the one launch that writes the slice has run.
        format_records(unsafe { self.buffer.bytes() }, &self.reflection.printf_strings)
    }
}

type Strings<'a> = FxHashMap<u32, &'a PrintfString>;

fn take_word(bytes: &mut &[u8]) -> Option<u32> {
    let (word, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    Some(u32::from_le_bytes(*word))
}

fn format_records(mut buffer: &[u8], strings: &[PrintfString]) -> Vec<u8> {
    let strings: Strings = strings.iter().map(|string| (string.id, string)).collect();
    let written = take_word(&mut buffer).map_or(0, |words| (words as usize).saturating_mul(4));
    let mut records = &buffer[..written.min(buffer.len())];
    let mut text = Vec::new();
    while let Some(format) = take_word(&mut records).and_then(|id| strings.get(&id)) {
        let take =
            |&size: &u32| records.split_off(..(size as usize).next_multiple_of(4))?.get(..size as usize);
        let Some(arguments) = format.argument_sizes.iter().map(take).collect::<Option<Vec<_>>>() else {
            break;
        };
        format_record(&mut text, &format.text, &arguments, &strings);
    }
    text
}

/// A conversion that is malformed or has no argument is printed as it is written.
fn format_record(text: &mut Vec<u8>, mut format: &[u8], arguments: &[&[u8]], strings: &Strings) {
    let mut arguments = arguments.iter().copied();
    while let Some((&byte, rest)) = format.split_first() {
        format = rest;
        if byte != b'%' {
            text.push(byte);
        } else if let Some(rest) = rest.strip_prefix(b"%") {
            text.push(b'%');
            format = rest;
        } else if let Some((conversion, rest)) = Conversion::parse(rest, &mut arguments)
            && let Some(argument) = arguments.next()
        {
            conversion.write(text, argument, strings);
            format = rest;
        } else {
            text.push(b'%');
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn print(format: &str, argument: &[u8]) -> String {
        let literal = PrintfString { id: 7, text: b"text".into(), argument_sizes: Vec::new() };
        let mut text = Vec::new();
        format_record(&mut text, format.as_bytes(), &[argument], &Strings::from_iter([(7, &literal)]));
        String::from_utf8(text).unwrap()
    }

    #[test]
    fn integers_characters_and_strings() {
        for (format, value, expected) in [
            ("%d|%%", -12, "-12|%"),
            ("%+5i|", 12, "  +12|"),
            ("%-5d|", 12, "12   |"),
            ("%05d", -12, "-0012"),
            ("%06.3d", 12, "   012"),
            ("% d", 12, " 12"),
            ("%.0d", 0, ""),
            ("%u", -1, "4294967295"),
            ("%hhd", 0x1ff, "-1"),
            ("%hu", -1, "65535"),
            ("%#x", 255, "0xff"),
            ("%#06X", 255, "0X00FF"),
            ("%#x", 0, "0"),
            ("%#o", 8, "010"),
            ("%3c", 65, "  A"),
            ("%-6s|", 7, "text  |"),
            ("%.2s", 7, "te"),
            ("%d %d", 1, "1 %d"),
            ("%y", 1, "%y"),
        ] {
            assert_eq!(print(format, &i32::to_le_bytes(value)), expected, "{format}");
        }
        assert_eq!(print("%ld", &i64::MIN.to_le_bytes()), "-9223372036854775808");
    }

    #[test]
    fn floats() {
        for (format, value, expected) in [
            ("%f", 1.5, "1.500000"),
            ("%.0f", 2.5, "2"),
            ("%#.0f", 3.0, "3."),
            ("%+08.2f", -1.005, "-0001.00"),
            ("%f", -0.0, "-0.000000"),
            ("%e", 12345.678, "1.234568e+04"),
            ("%.0E", 1e-100, "1E-100"),
            ("%g", 100000.0, "100000"),
            ("%g", 999999.5, "1e+06"),
            ("%g", 0.0001234, "0.0001234"),
            ("%G", 0.00001234, "1.234E-05"),
            ("%#g", 1.0, "1.00000"),
            ("%g", 0.0, "0"),
            ("%a", 0.1, "0x1.999999999999ap-4"),
            ("%.1a", 1.97, "0x2.0p+0"),
            ("%010A", 3.0, "0X001.8P+1"),
            ("%a", 0.0, "0x0p+0"),
            ("%05f", f64::NEG_INFINITY, " -inf"),
            ("%F", f64::NAN, "NAN"),
        ] {
            assert_eq!(print(format, &f64::to_le_bytes(value)), expected, "{format}");
        }
        assert_eq!(print("%.2f", &0.25f32.to_le_bytes()), "0.25");
    }

    #[test]
    fn vectors() {
        assert_eq!(print("%#v4hhx", &[1, 2, 3, 255]), "0x1,0x2,0x3,0xff");
        assert_eq!(print("%v2hhd", &[1, 255, 0, 0]), "1,-1");
        assert_eq!(print("%v3hld", [1, -2, 3, 9].map(i32::to_le_bytes).as_flattened()), "1,-2,3");
        assert_eq!(
            print("%4.1v3hlf", [1.0, 2.0, 3.0].map(f32::to_le_bytes).as_flattened()),
            " 1.0, 2.0, 3.0"
        );
        assert_eq!(print("%v2hg", &[0, 0x3c, 0, 0xc0]), "1,-2");
    }

    #[test]
    fn output_ends_at_a_record_that_did_not_fit() {
        let strings = [PrintfString { id: 0, text: b"%d;".into(), argument_sizes: vec![4] }];
        let buffer = [100u32, 0, 1, 0, 2, 0].map(u32::to_le_bytes);
        assert_eq!(format_records(buffer.as_flattened(), &strings), b"1;2;");
    }
}
