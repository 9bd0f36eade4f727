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

/// What steers [`Target::DirectX`], which makes a shader of one kernel.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct DirectX {
    /// `-kernel`, which a program with several needs.
    pub kernel: Option<String>,
    /// `-local-size`: the size of a work-group, unless the kernel requires one.
    pub local_size: Option<[u32; 3]>,
    /// `-shader-model`. Without it, the lowest that serves.
    pub shader_model: Option<ShaderModel>,
}

/// A version of Direct3D's shader model. It parses from a name such as `6.2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ShaderModel(u32);

impl ShaderModel {
    /// The first with DXIL.
    pub const V6_0: Self = Self(0);
    /// The first with 16-bit types.
    pub const V6_2: Self = Self(2);
    /// The first with 64-bit atomics.
    pub const V6_6: Self = Self(6);

    /// The number after `6.`.
    pub fn minor(self) -> u32 {
        self.0
    }
}

impl FromStr for ShaderModel {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = "6.0 6.1 6.2 6.3 6.4 6.5 6.6 6.7".split(' ').zip((0..).map(Self));
        choice(name, &known.collect::<Vec<_>>())
    }
}

impl fmt::Display for ShaderModel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "6.{}", self.0)
    }
}
