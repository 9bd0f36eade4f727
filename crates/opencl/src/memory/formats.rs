//! Image kinds and formats: which exist, which a device has, and how a colour is stored in one.

use super::flags;
use crate::context::Context;
use crate::device::Device;
use crate::error::{OrCode, Result, require};
use crate::ffi::{Out, Ref};
use opencl_sys::*;
use spiracl::runtime::{ChannelOrder, ChannelType, ImageFormat, ImageKind};

const KINDS: [(cl_mem_object_type, ImageKind); 6] = [
    (CL_MEM_OBJECT_IMAGE1D, ImageKind::Line),
    (CL_MEM_OBJECT_IMAGE1D_ARRAY, ImageKind::LineArray),
    (CL_MEM_OBJECT_IMAGE1D_BUFFER, ImageKind::Buffer),
    (CL_MEM_OBJECT_IMAGE2D, ImageKind::Plane),
    (CL_MEM_OBJECT_IMAGE2D_ARRAY, ImageKind::PlaneArray),
    (CL_MEM_OBJECT_IMAGE3D, ImageKind::Volume),
];

pub fn image_kind(object_type: cl_mem_object_type) -> Option<ImageKind> {
    KINDS.iter().find(|(known, _)| *known == object_type).map(|&(_, kind)| kind)
}

pub fn object_type(kind: ImageKind) -> cl_mem_object_type {
    KINDS.iter().find(|(_, known)| *known == kind).map_or(0, |&(object_type, _)| object_type)
}

/// `None` if OpenCL has no such format.
pub fn parse(format: cl_image_format) -> Option<ImageFormat> {
    use {ChannelOrder::*, ChannelType::*};
    let order = *ChannelOrder::ALL.iter().find(|&&order| order as cl_uint == format.image_channel_order)?;
    let data_type = *ChannelType::ALL.iter().find(|&&ty| ty as cl_uint == format.image_channel_data_type)?;
    let valid = match (order, data_type) {
        (_, UnormShort565 | UnormShort555 | UnormInt101010) => matches!(order, Rgb | Rgbx),
        (_, UnormInt1010102) => order == Rgba,
        (Rgb | Rgbx, _) => false,
        (Intensity | Luminance, _) => {
            matches!(data_type, UnormInt8 | UnormInt16 | SnormInt8 | SnormInt16 | HalfFloat | Float)
        }
        (Bgra | Argb | Abgr, _) => matches!(data_type, UnormInt8 | SnormInt8 | SignedInt8 | UnsignedInt8),
        (Srgb | Srgbx | Srgba | Sbgra, _) => data_type == UnormInt8,
        (Depth, _) => matches!(data_type, UnormInt16 | Float),
        _ => true,
    };
    valid.then_some(ImageFormat { order, data_type })
}

pub fn is_supported(device: &Device, flags: cl_mem_flags, kind: ImageKind, format: ImageFormat) -> bool {
    let access = device.adapter.image_access(kind, format);
    (access.read_only || flags & CL_MEM_WRITE_ONLY != 0)
        && (access.write_only || flags & CL_MEM_READ_ONLY != 0)
        && (access.read_write || flags & CL_MEM_KERNEL_READ_AND_WRITE == 0)
}

pub fn get_supported(
    context: Ref<Context>,
    flags: cl_mem_flags,
    object_type: cl_mem_object_type,
    room: cl_uint,
    formats: Out<cl_image_format>,
    count: Out<cl_uint>,
) -> Result<()> {
    flags::check(flags & !CL_MEM_KERNEL_READ_AND_WRITE)?;
    let kind = image_kind(object_type).or_code(CL_INVALID_VALUE)?;
    require(room != 0 || formats.is_null(), CL_INVALID_VALUE)?;
    let all = ChannelOrder::ALL.iter().flat_map(|&order| {
        ChannelType::ALL.iter().map(move |&ty| cl_image_format {
            image_channel_order: order as cl_uint,
            image_channel_data_type: ty as cl_uint,
        })
    });
    let on_any_device =
        |format| context.devices.iter().any(|device| is_supported(device, flags, kind, format));
    formats.set_list(room, &count, all.filter(|&format| parse(format).is_some_and(on_any_device)).collect());
    Ok(())
}

/// The bytes of a fill colour for this format: one `float` of depth, or four 32-bit channels.
pub fn color_size(format: ImageFormat) -> usize {
    if format.order == ChannelOrder::Depth { 4 } else { 16 }
}

/// The pixel that a kernel would store for `color`, in a format that the runtime supports.
pub fn pixel(format: ImageFormat, color: &[u8]) -> Vec<u8> {
    use ChannelType::*;
    let size = (format.pixel_size() / format.order.channels()) as usize;
    let stored = |position: usize| {
        let channel =
            if format.order == ChannelOrder::Bgra && position < 3 { 2 - position } else { position };
        let bits = u32::from_ne_bytes(color.as_chunks().0[channel]);
        let mut float = f32::from_bits(bits);
        if format.order == ChannelOrder::Srgba && channel < 3 {
            float = if float <= 0.003_130_8 { 12.92 * float } else { 1.055 * float.powf(1.0 / 2.4) - 0.055 };
        }
        let most = u32::MAX >> (32 - 8 * size);
        let most_signed = (most / 2) as i32;
        match format.data_type {
            UnormInt8 | UnormInt16 => (float.clamp(0.0, 1.0) * most as f32).round_ties_even() as u32,
            SnormInt8 | SnormInt16 => ((float * most_signed as f32).round_ties_even() as i32)
                .clamp(-most_signed - 1, most_signed) as u32,
            SignedInt8 | SignedInt16 => (bits as i32).clamp(-most_signed - 1, most_signed) as u32,
            HalfFloat => half::f16::from_f32(float).to_bits().into(),
            _ => bits.min(most),
        }
    };
    (0..format.order.channels() as usize)
        .flat_map(|position| stored(position).to_le_bytes().into_iter().take(size))
        .collect()
}
