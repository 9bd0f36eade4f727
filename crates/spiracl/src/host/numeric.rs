//! The types of OpenCL C whose values a host can spell.

use std::fmt;

/// A scalar type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    /// A signed integer of this many bytes.
    Signed(usize),
    /// An unsigned integer of this many bytes.
    Unsigned(usize),
    /// A floating-point number of this many bytes.
    Float(usize),
}

/// A scalar or a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Numeric {
    /// The type of each lane.
    pub scalar: Scalar,
    /// 1 for a scalar.
    pub lanes: usize,
}

const NAMES: [(&str, Scalar); 11] = [
    ("char", Scalar::Signed(1)),
    ("uchar", Scalar::Unsigned(1)),
    ("short", Scalar::Signed(2)),
    ("ushort", Scalar::Unsigned(2)),
    ("int", Scalar::Signed(4)),
    ("uint", Scalar::Unsigned(4)),
    ("long", Scalar::Signed(8)),
    ("ulong", Scalar::Unsigned(8)),
    ("half", Scalar::Float(2)),
    ("float", Scalar::Float(4)),
    ("double", Scalar::Float(8)),
];

impl Scalar {
    /// Its size in bytes.
    pub fn size(self) -> usize {
        let (Self::Signed(size) | Self::Unsigned(size) | Self::Float(size)) = self;
        size
    }
}

impl Numeric {
    /// The type that OpenCL C calls `name`, such as `uint` or `float4`.
    pub fn from_name(name: &str) -> Option<Self> {
        let (scalar, lanes) = name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap_or(name.len()));
        let lanes = match lanes {
            "" => 1,
            "2" | "3" | "4" | "8" | "16" => lanes.parse().ok()?,
            _ => return None,
        };
        NAMES.iter().find(|(name, _)| *name == scalar).map(|&(_, scalar)| Self { scalar, lanes })
    }

    /// What `sizeof` gives: three lanes take the room of four.
    pub fn size(self) -> usize {
        self.scalar.size() * self.lanes.next_power_of_two()
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(NAMES.iter().find(|(_, scalar)| scalar == self).map_or("?", |(name, _)| name))
    }
}

impl fmt::Display for Numeric {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.scalar.fmt(formatter)?;
        if self.lanes == 1 { Ok(()) } else { self.lanes.fmt(formatter) }
    }
}
