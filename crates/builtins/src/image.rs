//! Image types, and the classification of the builtins that take them.

use std::fmt;

use crate::Scalar;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum ImageKind {
    D1,
    D1Buffer,
    D1Array,
    D2,
    D2Array,
    D2Depth,
    D2ArrayDepth,
    D2Msaa,
    D2ArrayMsaa,
    D2MsaaDepth,
    D2ArrayMsaaDepth,
    D3,
}

use ImageKind::*;

impl ImageKind {
    #[rustfmt::skip]
    pub const ALL: [ImageKind; 12] = [
        D1, D1Buffer, D1Array, D2, D2Array, D2Depth, D2ArrayDepth,
        D2Msaa, D2ArrayMsaa, D2MsaaDepth, D2ArrayMsaaDepth, D3,
    ];

    /// The type's name in OpenCL C.
    pub const fn name(self) -> &'static str {
        match self {
            D1 => "image1d_t",
            D1Buffer => "image1d_buffer_t",
            D1Array => "image1d_array_t",
            D2 => "image2d_t",
            D2Array => "image2d_array_t",
            D2Depth => "image2d_depth_t",
            D2ArrayDepth => "image2d_array_depth_t",
            D2Msaa => "image2d_msaa_t",
            D2ArrayMsaa => "image2d_array_msaa_t",
            D2MsaaDepth => "image2d_msaa_depth_t",
            D2ArrayMsaaDepth => "image2d_array_msaa_depth_t",
            D3 => "image3d_t",
        }
    }

    /// The number of spatial dimensions, not counting an array's layers.
    pub const fn dimensions(self) -> u8 {
        match self {
            D1 | D1Buffer | D1Array => 1,
            D3 => 3,
            _ => 2,
        }
    }

    pub const fn is_array(self) -> bool {
        matches!(self, D1Array | D2Array | D2ArrayDepth | D2ArrayMsaa | D2ArrayMsaaDepth)
    }

    pub const fn is_depth(self) -> bool {
        matches!(self, D2Depth | D2ArrayDepth | D2MsaaDepth | D2ArrayMsaaDepth)
    }

    pub const fn is_multisampled(self) -> bool {
        matches!(self, D2Msaa | D2ArrayMsaa | D2MsaaDepth | D2ArrayMsaaDepth)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Access {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

impl Access {
    pub const ALL: [Access; 3] = [Access::ReadOnly, Access::WriteOnly, Access::ReadWrite];

    pub const fn name(self) -> &'static str {
        match self {
            Access::ReadOnly => "read_only",
            Access::WriteOnly => "write_only",
            Access::ReadWrite => "read_write",
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Image {
    pub kind: ImageKind,
    pub access: Access,
}

impl Image {
    /// A dense number for each image type, below 36.
    pub(crate) const fn index(self) -> u8 {
        self.access as u8 * 12 + self.kind as u8
    }

    pub(crate) const fn from_index(index: u8) -> Image {
        Image { kind: ImageKind::ALL[index as usize % 12], access: Access::ALL[index as usize / 12] }
    }
}

impl fmt::Display for Image {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.access.name(), self.kind.name())
    }
}

/// What an image builtin does. The image is always the first argument.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum ImageOp {
    /// `(image, sampler, coordinate, level arguments...)`
    SampledRead(Level),
    /// `(image, coordinate)`, then the sample index for a multisampled image.
    Read,
    /// `(image, coordinate, level arguments..., texel)`
    Write(Level),
    Width,
    Height,
    Depth,
    Dim,
    ArraySize,
    ChannelOrder,
    ChannelDataType,
    MipLevels,
    Samples,
}

/// How a read or write chooses its mipmap level.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Level {
    Base,
    /// One argument: a float for reads, an int for writes.
    Explicit,
    /// Two arguments: the coordinate's gradients in x and y.
    Gradients,
}

/// All that a back end needs to know about a call of an image builtin.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct ImageCall {
    pub op: ImageOp,
    pub image: Image,
    /// `Float`, `Half`, `Int` or `UInt`; `None` for a query.
    pub texel: Option<Scalar>,
    pub float_coordinates: bool,
}
