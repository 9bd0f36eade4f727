//! Numbers as text, and as the bytes that a device holds.

use crate::host::{Numeric, Scalar};
use anyhow::{Context, Result, bail, ensure};
use rustc_apfloat::ieee::{Double, Half};
use rustc_apfloat::{Float, FloatConvert};

/// The value of one lane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Integer(i128),
    Float(f64),
}

/// A decimal or `0x` integer.
pub fn parse_integer(text: &str) -> Result<i128> {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    let magnitude = match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(hexadecimal) => u64::from_str_radix(hexadecimal, 16),
        None => digits.parse(),
    };
    let magnitude = i128::from(magnitude.ok().with_context(|| format!("'{text}' is not an integer"))?);
    Ok(if text.starts_with('-') { -magnitude } else { magnitude })
}

/// What C's `strtod` takes.
pub fn parse_float(text: &str) -> Result<f64> {
    let hexadecimal = || {
        let exponent = if text.contains(['p', 'P']) { "" } else { "p0" };
        let value = format!("{text}{exponent}").parse::<Double>().ok()?;
        Some(f64::from_bits(value.to_bits() as u64))
    };
    let value = if text.contains(['x', 'X']) { hexadecimal() } else { text.parse().ok() };
    value.with_context(|| format!("'{text}' is not a number"))
}

impl Number {
    pub fn parse(scalar: Scalar, text: &str) -> Result<Self> {
        match scalar {
            Scalar::Float(_) => parse_float(text).map(Self::Float),
            _ => parse_integer(text).map(Self::Integer),
        }
    }

    /// Like [`Number::parse`], but an integer must fit. Hexadecimal may give a signed type its bits.
    pub fn parse_exact(scalar: Scalar, text: &str) -> Result<Self> {
        let number = Self::parse(scalar, text)?;
        let fits = |scalar| Self::from_bits(scalar, number.to_bits(scalar)) == number;
        let is_bits = text.starts_with("0x") && fits(Scalar::Unsigned(scalar.size()));
        ensure!(
            matches!(scalar, Scalar::Float(_)) || fits(scalar) || is_bits,
            "{text} does not fit in {scalar}"
        );
        Ok(number)
    }

    pub fn from_bits(scalar: Scalar, bits: u64) -> Self {
        let unused = 64 - 8 * scalar.size();
        match scalar {
            Scalar::Signed(_) => Self::Integer(((bits as i64) << unused >> unused).into()),
            Scalar::Unsigned(_) => Self::Integer((bits << unused >> unused).into()),
            Scalar::Float(2) => {
                let wide: Double = Half::from_bits(bits.into()).convert(&mut false).value;
                Self::Float(f64::from_bits(wide.to_bits() as u64))
            }
            Scalar::Float(4) => Self::Float(f32::from_bits(bits as u32).into()),
            Scalar::Float(_) => Self::Float(f64::from_bits(bits)),
        }
    }

    /// Integers wrap, and floats round to nearest.
    pub fn to_bits(self, scalar: Scalar) -> u64 {
        let (integer, float) = match self {
            Self::Integer(value) => (value, value as f64),
            Self::Float(value) => (value as i128, value),
        };
        match scalar {
            Scalar::Float(2) => {
                let narrow: Half = Double::from_bits(float.to_bits().into()).convert(&mut false).value;
                narrow.to_bits() as u64
            }
            Scalar::Float(4) => (float as f32).to_bits().into(),
            Scalar::Float(_) => float.to_bits(),
            _ => integer as u64,
        }
    }

    /// Any integer, or a float from 0 up to 1.
    pub fn random(scalar: Scalar, generator: &mut fastrand::Rng) -> Self {
        match scalar {
            Scalar::Float(_) => Self::Float(generator.f64()),
            _ => Self::from_bits(scalar, generator.u64(..)),
        }
    }
}

/// A lane's value, with as many digits as its type needs.
pub fn show(scalar: Scalar, bits: u64) -> String {
    match Number::from_bits(scalar, bits) {
        Number::Integer(value) => value.to_string(),
        Number::Float(value) if scalar.size() == 8 => format!("{value:?}"),
        Number::Float(value) => format!("{:?}", value as f32),
    }
}

/// `count` zeroed elements.
pub fn zeros(element: Numeric, count: usize) -> Result<Vec<u8>> {
    let (size, mut bytes) = (count.saturating_mul(element.size()), Vec::new());
    if count == 0 || bytes.try_reserve_exact(size).is_err() {
        bail!("there cannot be {count} elements");
    }
    bytes.resize(size, 0);
    Ok(bytes)
}

/// `count` elements, whose lanes `lane` gives by their index.
pub fn pack(element: Numeric, count: usize, mut lane: impl FnMut(usize) -> Number) -> Result<Vec<u8>> {
    let mut bytes = zeros(element, count)?;
    let size = element.scalar.size();
    let lanes =
        bytes.chunks_mut(element.size()).flat_map(|vector| vector.chunks_mut(size).take(element.lanes));
    for (index, target) in lanes.enumerate() {
        target.copy_from_slice(&lane(index).to_bits(element.scalar).to_le_bytes()[..size]);
    }
    Ok(bytes)
}

/// The bytes of each lane, leaving out the padding of three-lane vectors.
pub fn lane_bytes(element: Numeric, bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes
        .chunks(element.size())
        .flat_map(move |vector| vector.chunks_exact(element.scalar.size()).take(element.lanes))
}

/// The bits of each lane.
pub fn lanes(element: Numeric, bytes: &[u8]) -> impl Iterator<Item = u64> {
    lane_bytes(element, bytes)
        .map(|lane| lane.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
}
