//! Promotes the arguments of `printf`, and holds them against its format.

use crate::parse::{Parser, Result};
use crate::tree::{ExprId, ExprKind};
use crate::types::Type;
use spiracl_source::Loc;

/// What one conversion of a format takes.
struct Conversion {
    text: String,
    letter: u8,
    lanes: u8,
    /// The width that a length modifier names.
    bits: Option<u32>,
}

fn conversions(mut format: &[u8]) -> Vec<Conversion> {
    let mut found = Vec::new();
    while let Some(start) = format.iter().position(|&byte| byte == b'%') {
        let rest = &format[start + 1..];
        let length = rest.iter().take_while(|byte| b"-+ #.0123456789vhl".contains(byte)).count();
        let (modifiers, letter) =
            (String::from_utf8_lossy(&rest[..length]), rest.get(length).copied().unwrap_or(0));
        format = rest.get(length + 1..).unwrap_or_default();
        if letter != b'%' {
            let stem = modifiers.trim_end_matches(['h', 'l']);
            let bits = match &modifiers[stem.len()..] {
                "" => None,
                "hh" => Some(8),
                "h" => Some(16),
                "hl" => Some(32),
                _ => Some(64),
            };
            let lanes = stem.split_once('v').map_or(1, |(_, lanes)| lanes.parse().unwrap_or(0));
            let text = format!("%{modifiers}{}", [letter].escape_ascii()).replace("\\x00", "");
            found.push(Conversion { text, letter, lanes, bits });
        }
    }
    found
}

impl Parser<'_, '_> {
    pub(super) fn check_printf(&mut self, arguments: &mut [ExprId], loc: Loc) -> Result {
        let Some((&mut format, values)) = arguments.split_first_mut() else { return Ok(()) };
        for value in values.iter_mut() {
            let ty = self.value_type(*value);
            if ty.number().is_none() && ty != Type::BOOL && !self.types.is_pointer(ty) {
                return self
                    .fail(self.tree[*value].loc, format!("printf cannot print a '{}'", self.show(ty)));
            }
            // A `float` is not widened, so that printing one does not ask the device for doubles.
            *value = if ty == Type::HALF { self.convert(*value, Type::FLOAT) } else { self.promote(*value) };
        }
        let Some(conversions) = self.pointed_string(format).map(conversions) else { return Ok(()) };
        for (conversion, &value) in conversions.iter().zip(values.iter()) {
            let (text, ty) = (&conversion.text, self.value_type(value));
            match self.suits(conversion, ty) {
                Some(true) => {}
                Some(false) => {
                    self.warn(self.tree[value].loc, format!("'{text}' does not print a '{}'", self.show(ty)))
                }
                None => {
                    self.warn(self.tree[format].loc, format!("'{text}' is not a conversion that printf has"));
                    return Ok(());
                }
            }
        }
        if conversions.len() != values.len() {
            self.warn(
                loc,
                format!("the format takes {} values, but is given {}", conversions.len(), values.len()),
            );
        }
        Ok(())
    }

    fn pointed_string(&self, mut pointer: ExprId) -> Option<&[u8]> {
        loop {
            match self.tree[pointer].kind {
                ExprKind::Convert(inner) => pointer = inner,
                ExprKind::Address(string) => return self.string_bytes(string),
                _ => return None,
            }
        }
    }

    /// Gives nothing for a conversion that does not exist.
    fn suits(&self, &Conversion { letter, lanes, bits, .. }: &Conversion, ty: Type) -> Option<bool> {
        let floats = match letter {
            b'd' | b'i' | b'o' | b'u' | b'x' | b'X' | b'c' => false,
            b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G' => true,
            b's' => {
                return Some(self.types.pointee(ty).is_some_and(|to| to.is_integer() && to.lane_bits() == 8));
            }
            b'p' => return Some(self.types.is_pointer(ty)),
            _ => return None,
        };
        let width_fits = match bits {
            Some(bits) if lanes > 1 => bits == ty.lane_bits(),
            _ => floats || lanes > 1 || (bits == Some(64)) == (ty.lane_bits() == 64),
        };
        Some(ty.number().is_some() && ty.has_floats() == floats && ty.lanes() == lanes && width_fits)
    }
}
