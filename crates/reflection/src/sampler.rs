//! The bits of an OpenCL C `sampler_t`.

/// A sampler, as the `CLK_*` constants of OpenCL C combine to describe it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct SamplerMask(pub u32);

/// What a coordinate outside the image reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Addressing {
    None = 0,
    ClampToEdge = 2,
    Clamp = 4,
    Repeat = 6,
    MirroredRepeat = 8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filter {
    Nearest = 0x10,
    Linear = 0x20,
}

impl SamplerMask {
    pub fn new(normalized: bool, addressing: Addressing, filter: Filter) -> Self {
        Self(u32::from(normalized) | addressing as u32 | filter as u32)
    }

    pub fn normalized(self) -> bool {
        self.0 & 1 != 0
    }

    pub fn addressing(self) -> Addressing {
        match self.0 & 0xe {
            2 => Addressing::ClampToEdge,
            4 => Addressing::Clamp,
            6 => Addressing::Repeat,
            8 => Addressing::MirroredRepeat,
            _ => Addressing::None,
        }
    }

    pub fn filter(self) -> Filter {
        if self.0 & 0x30 == Filter::Linear as u32 { Filter::Linear } else { Filter::Nearest }
    }
}

/// The expression that makes this sampler in OpenCL C.
impl std::fmt::Display for SamplerMask {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let normalized = if self.normalized() { "TRUE" } else { "FALSE" };
        let addressing = match self.addressing() {
            Addressing::None => "NONE",
            Addressing::ClampToEdge => "CLAMP_TO_EDGE",
            Addressing::Clamp => "CLAMP",
            Addressing::Repeat => "REPEAT",
            Addressing::MirroredRepeat => "MIRRORED_REPEAT",
        };
        let filter = match self.filter() {
            Filter::Nearest => "NEAREST",
            Filter::Linear => "LINEAR",
        };
        write!(f, "CLK_NORMALIZED_COORDS_{normalized}|CLK_ADDRESS_{addressing}|CLK_FILTER_{filter}")
    }
}
