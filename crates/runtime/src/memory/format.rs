//! OpenCL's image formats, and the Vulkan formats that hold them.

use crate::{Adapter, ImageKind};
use ash::vk;

/// Declares an enumeration of OpenCL constants.
macro_rules! constants {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $value:literal $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($variant = $value,)*
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// OpenCL's name for it, without `CL_`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }
    };
}

constants! {
    /// Which channels a pixel has. The values are OpenCL's.
    ChannelOrder {
        R = 0x10B0 "R",
        A = 0x10B1 "A",
        Rg = 0x10B2 "RG",
        Ra = 0x10B3 "RA",
        Rgb = 0x10B4 "RGB",
        Rgba = 0x10B5 "RGBA",
        Bgra = 0x10B6 "BGRA",
        Argb = 0x10B7 "ARGB",
        Intensity = 0x10B8 "INTENSITY",
        Luminance = 0x10B9 "LUMINANCE",
        Rx = 0x10BA "Rx",
        Rgx = 0x10BB "RGx",
        Rgbx = 0x10BC "RGBx",
        Depth = 0x10BD "DEPTH",
        Srgb = 0x10BF "sRGB",
        Srgbx = 0x10C0 "sRGBx",
        Srgba = 0x10C1 "sRGBA",
        Sbgra = 0x10C2 "sBGRA",
        Abgr = 0x10C3 "ABGR",
    }
}

constants! {
    /// How a channel is stored. The values are OpenCL's.
    ChannelType {
        SnormInt8 = 0x10D0 "SNORM_INT8",
        SnormInt16 = 0x10D1 "SNORM_INT16",
        UnormInt8 = 0x10D2 "UNORM_INT8",
        UnormInt16 = 0x10D3 "UNORM_INT16",
        UnormShort565 = 0x10D4 "UNORM_SHORT_565",
        UnormShort555 = 0x10D5 "UNORM_SHORT_555",
        UnormInt101010 = 0x10D6 "UNORM_INT_101010",
        SignedInt8 = 0x10D7 "SIGNED_INT8",
        SignedInt16 = 0x10D8 "SIGNED_INT16",
        SignedInt32 = 0x10D9 "SIGNED_INT32",
        UnsignedInt8 = 0x10DA "UNSIGNED_INT8",
        UnsignedInt16 = 0x10DB "UNSIGNED_INT16",
        UnsignedInt32 = 0x10DC "UNSIGNED_INT32",
        HalfFloat = 0x10DD "HALF_FLOAT",
        Float = 0x10DE "FLOAT",
        UnormInt1010102 = 0x10E0 "UNORM_INT_101010_2",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageFormat {
    pub order: ChannelOrder,
    pub data_type: ChannelType,
}

/// The ways in which kernels can use an image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Access {
    pub read_only: bool,
    pub write_only: bool,
    pub read_write: bool,
}

impl ChannelOrder {
    pub fn channels(self) -> u64 {
        use ChannelOrder::*;
        match self {
            R | A | Intensity | Luminance | Depth => 1,
            Rg | Ra | Rx => 2,
            Rgb | Rgx | Srgb => 3,
            Rgba | Bgra | Argb | Abgr | Rgbx | Srgbx | Srgba | Sbgra => 4,
        }
    }
}

impl ImageFormat {
    /// The bytes in a pixel.
    pub fn pixel_size(self) -> u64 {
        use ChannelType::*;
        match self.data_type {
            UnormShort565 | UnormShort555 => 2,
            UnormInt101010 | UnormInt1010102 => 4,
            SnormInt8 | UnormInt8 | SignedInt8 | UnsignedInt8 => self.order.channels(),
            SnormInt16 | UnormInt16 | SignedInt16 | UnsignedInt16 | HalfFloat => 2 * self.order.channels(),
            SignedInt32 | UnsignedInt32 | Float => 4 * self.order.channels(),
        }
    }

    pub(super) fn vulkan(self) -> Option<vk::Format> {
        use {ChannelOrder::*, ChannelType::*, vk::Format as F};
        let by_width = match self.data_type {
            SnormInt8 => [F::R8_SNORM, F::R8G8_SNORM, F::R8G8B8A8_SNORM, F::B8G8R8A8_SNORM],
            UnormInt8 => [F::R8_UNORM, F::R8G8_UNORM, F::R8G8B8A8_UNORM, F::B8G8R8A8_UNORM],
            SignedInt8 => [F::R8_SINT, F::R8G8_SINT, F::R8G8B8A8_SINT, F::B8G8R8A8_SINT],
            UnsignedInt8 => [F::R8_UINT, F::R8G8_UINT, F::R8G8B8A8_UINT, F::B8G8R8A8_UINT],
            SnormInt16 => [F::R16_SNORM, F::R16G16_SNORM, F::R16G16B16A16_SNORM, F::UNDEFINED],
            UnormInt16 => [F::R16_UNORM, F::R16G16_UNORM, F::R16G16B16A16_UNORM, F::UNDEFINED],
            SignedInt16 => [F::R16_SINT, F::R16G16_SINT, F::R16G16B16A16_SINT, F::UNDEFINED],
            UnsignedInt16 => [F::R16_UINT, F::R16G16_UINT, F::R16G16B16A16_UINT, F::UNDEFINED],
            HalfFloat => [F::R16_SFLOAT, F::R16G16_SFLOAT, F::R16G16B16A16_SFLOAT, F::UNDEFINED],
            SignedInt32 => [F::R32_SINT, F::R32G32_SINT, F::R32G32B32A32_SINT, F::UNDEFINED],
            UnsignedInt32 => [F::R32_UINT, F::R32G32_UINT, F::R32G32B32A32_UINT, F::UNDEFINED],
            Float => [F::R32_SFLOAT, F::R32G32_SFLOAT, F::R32G32B32A32_SFLOAT, F::UNDEFINED],
            UnormShort565 | UnormShort555 | UnormInt101010 | UnormInt1010102 => return None,
        };
        let format = match (self.order, self.data_type) {
            // A depth image is one channel of colour: kernels read the same from either.
            (R, _) | (Depth, UnormInt16 | Float) => by_width[0],
            (Intensity | Luminance, SnormInt8 | UnormInt8 | SnormInt16 | UnormInt16 | HalfFloat | Float) => {
                by_width[0]
            }
            (Rg, _) => by_width[1],
            (Rgba, _) => by_width[2],
            (Bgra, _) => by_width[3],
            (Srgba, UnormInt8) => F::R8G8B8A8_SRGB,
            _ => return None,
        };
        (format != F::UNDEFINED).then_some(format)
    }

    /// How a sampled view spreads one stored channel over four, for the orders that do.
    pub(super) fn swizzle(self) -> Option<vk::ComponentMapping> {
        let value = vk::ComponentSwizzle::R;
        let a = match self.order {
            ChannelOrder::Intensity => value,
            ChannelOrder::Luminance => vk::ComponentSwizzle::ONE,
            _ => return None,
        };
        Some(vk::ComponentMapping { r: value, g: value, b: value, a })
    }
}

impl Adapter {
    /// How kernels can use an image of this kind and format.
    pub fn image_access(&self, kind: ImageKind, format: ImageFormat) -> Access {
        use vk::FormatFeatureFlags2 as Feature;
        let flat = matches!(kind, ImageKind::Plane | ImageKind::PlaneArray);
        let swizzled = format.swizzle().is_some();
        let possible = self.info.features.images
            && (flat || format.order != ChannelOrder::Depth)
            && (!swizzled || (self.swizzles && kind != ImageKind::Buffer));
        let Some(raw) = format.vulkan().filter(|_| possible) else { return Access::default() };

        let per_format = self.info.vulkan_version >= (1, 3);
        let mut extended = vk::FormatProperties3::default();
        let mut query = vk::FormatProperties2::default();
        if per_format {
            query = query.push_next(&mut extended);
        }
        // SAFETY: the chain holds only structures that the device knows.
        unsafe { self.instance.raw().get_physical_device_format_properties2(self.raw, raw, &mut query) };
        let basic = query.format_properties;
        let (basic, extended, read, write) = if kind == ImageKind::Buffer {
            (
                basic.buffer_features,
                extended.buffer_features,
                Feature::UNIFORM_TEXEL_BUFFER,
                Feature::STORAGE_TEXEL_BUFFER,
            )
        } else {
            (
                basic.optimal_tiling_features,
                extended.optimal_tiling_features,
                Feature::SAMPLED_IMAGE,
                Feature::STORAGE_IMAGE,
            )
        };
        let unformatted = Feature::STORAGE_READ_WITHOUT_FORMAT | Feature::STORAGE_WRITE_WITHOUT_FORMAT;
        let features =
            if per_format { extended } else { Feature::from_raw(basic.as_raw().into()) | unformatted };
        Access {
            read_only: features.contains(read),
            write_only: features.contains(write | Feature::STORAGE_WRITE_WITHOUT_FORMAT),
            read_write: features.contains(write | unformatted) && self.info.read_write_images && !swizzled,
        }
    }
}
