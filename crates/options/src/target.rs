//! The GPU stack that a program is compiled for, and the forms that its output can take.

use std::fmt;
use std::str::FromStr;

use crate::flags::values::choice;

/// A GPU stack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Target {
    /// Vulkan SPIR-V.
    #[default]
    Vulkan,
    /// OpenCL SPIR-V, for `clCreateProgramWithIL`.
    OpenCl,
    /// LLVM IR for the `spir` and `spir64` triples.
    Spir,
    /// LLVM IR for AMD's GPUs and the ROCm device libraries.
    AmdGpu,
    /// DXIL, for Direct3D 12.
    DirectX,
}

/// A kind of output file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// A SPIR-V module.
    Spirv,
    /// LLVM IR as text.
    LlvmText,
    /// LLVM bitcode.
    LlvmBitcode,
    /// An AMDGPU code object, which the LLVM tools on this machine make.
    CodeObject,
    /// A DXIL container.
    Dxil,
}

impl Target {
    const ALL: [Self; 5] = [Self::Vulkan, Self::OpenCl, Self::Spir, Self::AmdGpu, Self::DirectX];

    /// What `--target` calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Vulkan => "vulkan",
            Self::OpenCl => "opencl",
            Self::Spir => "spir",
            Self::AmdGpu => "amdgpu",
            Self::DirectX => "directx",
        }
    }

    /// The formats that it can be written in. The first is the default.
    pub fn formats(self) -> &'static [Format] {
        match self {
            Self::Vulkan | Self::OpenCl => &[Format::Spirv],
            Self::Spir => &[Format::LlvmText, Format::LlvmBitcode],
            Self::AmdGpu => &[Format::LlvmText, Format::LlvmBitcode, Format::CodeObject],
            Self::DirectX => &[Format::Dxil, Format::LlvmText],
        }
    }

    /// Whether it has OpenCL's own pointers and builtins, so that calls and addresses reach it as they are.
    pub fn is_opencl(self) -> bool {
        matches!(self, Self::OpenCl | Self::Spir | Self::AmdGpu)
    }

    /// Fails, saying what would do, unless it can be written in `format`.
    pub fn check_format(self, format: Format) -> Result<(), String> {
        if self.formats().contains(&format) {
            return Ok(());
        }
        let known: Vec<_> = self.formats().iter().map(|format| format.name()).collect();
        Err(format!("the {self} target has no format '{}': it has {}", format.name(), known.join(", ")))
    }
}

impl FromStr for Target {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        choice(name, &Self::ALL.map(|target| (target.name(), target)))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl Format {
    /// What `--output-format` calls it, which is also its files' extension.
    pub fn name(self) -> &'static str {
        match self {
            Self::Spirv => "spv",
            Self::LlvmText => "ll",
            Self::LlvmBitcode => "bc",
            Self::CodeObject => "hsaco",
            Self::Dxil => "dxil",
        }
    }
}

/// The processors that both LLVM 22 and the ROCm 6.4 device libraries know, from the first that can shuffle.
const PROCESSORS: &str = "gfx801 gfx802 gfx803 gfx805 gfx810 gfx900 \
    gfx902 gfx904 gfx906 gfx908 gfx909 gfx90a gfx90c gfx942 gfx950 gfx1010 gfx1011 gfx1012 gfx1013 gfx1030 \
    gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 \
    gfx1153 gfx1200 gfx1201 gfx9-generic gfx9-4-generic gfx10-1-generic gfx10-3-generic gfx11-generic \
    gfx12-generic";

/// An AMD GPU. It parses from a name such as `gfx1100`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Processor(&'static str);

impl Processor {
    /// What `-mcpu` calls it.
    pub fn name(self) -> &'static str {
        self.0
    }

    /// The name without its `gfx`.
    pub fn version(self) -> &'static str {
        &self.0[3..]
    }

    /// The major version: 9 for `gfx90a`, 11 for `gfx1100`.
    pub fn generation(self) -> u32 {
        let digits = if self.version().starts_with('1') { 2 } else { 1 };
        self.version().bytes().take(digits).fold(0, |number, digit| number * 10 + u32::from(digit - b'0'))
    }

    /// The work-items in a sub-group.
    pub fn wave_size(self) -> u32 {
        if self.generation() >= 10 { 32 } else { 64 }
    }
}

impl FromStr for Processor {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        choice(name, &PROCESSORS.split(' ').map(|known| (known, Self(known))).collect::<Vec<_>>())
    }
}
