//! OpenCL's three floating-point types. Values of all three are held as `f64`.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Half,
    Float,
    Double,
}

/// 2^n, for any n from -1074 to 1023.
pub fn power_of_two(n: i32) -> f64 {
    f64::from_bits(if n < -1022 { 1 << (n + 1074) } else { ((n + 1023) as u64) << 52 })
}

/// The exponent of a normal `x`; for zero and denormals, one below that of any normal number.
fn exponent_of(x: f64) -> i32 {
    (x.to_bits() >> 52 & 0x7ff) as i32 - 1023
}

impl Format {
    pub const ALL: [Self; 3] = [Self::Half, Self::Float, Self::Double];

    pub fn name(self) -> &'static str {
        ["half", "float", "double"][self as usize]
    }

    pub fn bytes(self) -> usize {
        [2, 4, 8][self as usize]
    }

    pub fn fraction_bits(self) -> i32 {
        [10, 23, 52][self as usize]
    }

    pub fn max_exponent(self) -> i32 {
        [15, 127, 1023][self as usize]
    }

    pub fn min_normal(self) -> f64 {
        power_of_two(1 - self.max_exponent())
    }

    pub fn max(self) -> f64 {
        (2.0 - self.ulp(1.0)) * power_of_two(self.max_exponent())
    }

    pub fn is_denormal(self, x: f64) -> bool {
        x != 0.0 && x.abs() < self.min_normal()
    }

    /// The spacing of this type's values from `x` outward.
    pub fn ulp(self, x: f64) -> f64 {
        power_of_two(
            exponent_of(x).clamp(1 - self.max_exponent(), self.max_exponent()) - self.fraction_bits(),
        )
    }

    /// The nearest value, with ties to even.
    pub fn round(self, x: f64) -> f64 {
        match self {
            Self::Half => {
                let rounded = (x / self.ulp(x)).round_ties_even() * self.ulp(x);
                if rounded.abs() > self.max() { rounded * f64::INFINITY } else { rounded }
            }
            Self::Float => f64::from(x as f32),
            Self::Double => x,
        }
    }

    /// The bits of a value of this type.
    pub fn encode(self, x: f64) -> u64 {
        match self {
            Self::Half if x.is_nan() => 0x7e00,
            Self::Half => {
                let a = x.abs().min(65536.0);
                let below = (exponent_of(a).clamp(-14, 15) + 14) as u64;
                u64::from(x.is_sign_negative()) << 15 | ((below << 10) + (a / self.ulp(a)) as u64)
            }
            Self::Float => u64::from((x as f32).to_bits()),
            Self::Double => x.to_bits(),
        }
    }

    /// The value of the low bits.
    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Self::Half => {
                let magnitude = match ((bits >> 10 & 31) as i32, bits & 1023) {
                    (31, 0) => f64::INFINITY,
                    (31, _) => f64::NAN,
                    (0, fraction) => fraction as f64 * power_of_two(-24),
                    (field, fraction) => (fraction + 1024) as f64 * power_of_two(field - 25),
                };
                if bits & 0x8000 == 0 { magnitude } else { -magnitude }
            }
            Self::Float => f64::from(f32::from_bits(bits as u32)),
            Self::Double => f64::from_bits(bits),
        }
    }

    /// The value `count` places further from zero than `x`.
    pub fn step(self, x: f64, count: i64) -> f64 {
        self.decode(self.encode(x).wrapping_add_signed(count))
    }
}

#[cfg(test)]
mod tests {
    use super::Format::Half;

    #[test]
    fn every_half_survives_decoding_rounding_and_encoding() {
        for bits in (0..0x10000).filter(|bits| bits & 0x7fff <= 0x7c00) {
            assert_eq!(Half.encode(Half.round(Half.decode(bits))), bits);
        }
        assert_eq!(Half.decode(0x3c00), 1.0);
        assert_eq!(
            [2049.0, 2051.0, 65519.0, 65520.0].map(|x| Half.round(x)),
            [2048.0, 2052.0, 65504.0, f64::INFINITY]
        );
    }
}
