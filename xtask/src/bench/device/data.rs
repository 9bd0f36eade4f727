//! A kernel's arguments: their notation, their seeded contents, and the comparison of outputs.

use anyhow::{Context, Result, bail, ensure};

/// Contents repeat after this many elements. It is prime, so that no two rows are alike.
const PERIOD: usize = 65_521;

#[derive(Clone, Copy, PartialEq)]
pub enum Scalar {
    /// An integer of this many bytes.
    Integer(usize),
    Float,
    Double,
}

pub enum Argument {
    Value(Vec<u8>),
    /// So many bytes of local memory.
    Local(usize),
    Array(Array),
}

/// A buffer, or an image.
pub struct Array {
    pub scalar: Scalar,
    pub channels: usize,
    /// The length of a buffer, or the width and height of an image.
    pub extent: Vec<usize>,
    pub is_output: bool,
    /// The range that contents are drawn from.
    values: (f64, f64),
}

/// The value of a sum of products and quotients of numbers and `n`.
pub fn evaluate(text: &str, n: usize) -> Result<usize> {
    if let Some((left, right)) = text.split_once('+') {
        return Ok(evaluate(left, n)? + evaluate(right, n)?);
    }
    let Some(at) = text.rfind(['*', '/']) else { return Ok(if text == "n" { n } else { text.parse()? }) };
    let (left, right) = (evaluate(&text[..at], n)?, evaluate(&text[at + 1..], n)?);
    Ok(if text[at..].starts_with('*') { left * right } else { left / right })
}

impl Scalar {
    fn named(name: &str) -> Result<Self> {
        Ok(match name.trim_start_matches('u') {
            "char" => Self::Integer(1),
            "short" => Self::Integer(2),
            "int" => Self::Integer(4),
            "long" => Self::Integer(8),
            "float" => Self::Float,
            "double" => Self::Double,
            _ => bail!("no type is called {name}"),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::Integer(size) => size,
            Self::Float => 4,
            Self::Double => 8,
        }
    }

    fn append(self, value: f64, bytes: &mut Vec<u8>) {
        let bits = match self {
            Self::Integer(_) => value as u64,
            Self::Float => (value as f32).to_bits().into(),
            Self::Double => value.to_bits(),
        };
        bytes.extend_from_slice(&bits.to_le_bytes()[..self.size()]);
    }

    fn read(self, bytes: &[u8]) -> f64 {
        let mut word = [0; 8];
        word[..bytes.len()].copy_from_slice(bytes);
        let bits = u64::from_le_bytes(word);
        match self {
            Self::Integer(_) => bits as f64,
            Self::Float => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits),
        }
    }
}

impl Argument {
    pub fn parse(text: &str, n: usize) -> Result<Self> {
        let (head, values) = text.split_once('=').unwrap_or((text, "0..0"));
        let Some((name, extent)) = head.strip_suffix(']').and_then(|head| head.split_once('[')) else {
            let (scalar, mut bytes) = (Scalar::named(head)?, Vec::new());
            for lane in values.split(',') {
                scalar.append(
                    lane.parse().or_else(|_| evaluate(lane, n).map(|value| value as f64))?,
                    &mut bytes,
                );
            }
            return Ok(Self::Value(bytes));
        };
        if name == "local" {
            return Ok(Self::Local(evaluate(extent, n)?));
        }
        let (low, high) = values.split_once("..").context("the contents are not `LOW..HIGH`")?;
        Ok(Self::Array(Array {
            scalar: Scalar::named(name.trim_matches(['>', '4']))?,
            channels: if name.ends_with('4') { 4 } else { 1 },
            extent: extent.split(',').map(|side| evaluate(side, n)).collect::<Result<_>>()?,
            is_output: name.starts_with('>'),
            values: (low.parse()?, high.parse()?),
        }))
    }

    pub fn output(&self) -> Option<&Array> {
        match self {
            Self::Array(array) if array.is_output => Some(array),
            _ => None,
        }
    }
}

impl Array {
    pub fn size(&self) -> usize {
        self.extent.iter().product::<usize>() * self.channels * self.scalar.size()
    }

    pub fn contents(&self, seed: u64) -> Vec<u8> {
        let (low, high) = self.values;
        if low == high {
            return vec![0; self.size()];
        }
        let (mut random, mut period) = (fastrand::Rng::with_seed(seed), Vec::new());
        for _ in 0..PERIOD.min(self.size()) {
            self.scalar.append(low + (high - low) * random.f64(), &mut period);
        }
        let mut bytes = period.repeat(self.size().div_ceil(period.len()));
        bytes.truncate(self.size());
        bytes
    }

    /// Fails unless the two outputs agree and hold something. A NaN agrees with nothing.
    pub fn compare(&self, ours: &[u8], theirs: &[u8], tolerance: f64) -> Result<()> {
        let (scalar, size) = (self.scalar, self.scalar.size());
        let sample = ours.chunks(size).step_by((ours.len() / size / PERIOD) | 1);
        let mean = sample.clone().map(|bytes| scalar.read(bytes).abs()).sum::<f64>() / sample.len() as f64;
        ensure!(mean > 0.0 && mean.is_finite(), "the output's mean size is {mean}");
        if ours == theirs {
            return Ok(());
        }
        for (index, (ours, theirs)) in ours.chunks(size).zip(theirs.chunks(size)).enumerate() {
            if ours != theirs {
                let (ours, theirs) = (scalar.read(ours), scalar.read(theirs));
                let unit = if let Scalar::Integer(_) = scalar { 1.0 } else { ours.abs() + mean };
                let near = tolerance > 0.0 && (ours - theirs).abs() <= tolerance * unit;
                ensure!(near, "element {index} is {theirs:e}, and ours is {ours:e}");
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_evaluated_from_the_left() {
        assert_eq!(evaluate("n/64*68+n*2+1", 128).unwrap(), 393);
    }

    #[test]
    fn a_wrong_or_empty_output_is_caught() {
        let argument = Argument::parse(">float[2]", 0).unwrap();
        let agree = |ours: [f32; 2], theirs: [f32; 2]| {
            let [ours, theirs] = [ours, theirs].map(|values| values.map(f32::to_le_bytes).concat());
            argument.output().unwrap().compare(&ours, &theirs, 1e-4).is_ok()
        };
        assert!(agree([1.0, 2.0], [1.0, 2.0001]));
        assert!(!agree([1.0, 2.0], [1.0, 2.001]));
        assert!(!agree([1.0, 2.0], [1.0, f32::NAN]));
        assert!(!agree([0.0, 0.0], [0.0, 0.0]));
    }
}
