//! Making images, and asking about them.

// OpenCL fixes these signatures.
#![allow(clippy::too_many_arguments)]

use super::{Memory, Recipe, Shape, flags, formats};
use crate::context::Context;
use crate::error::{OrCode, Result, fail, require};
use crate::ffi::{HostPtr, In, Info, Ref};
use opencl_sys::*;
use spiracl::runtime::{ImageDescription, ImageFormat, ImageKind, Layout};

/// What the application asks for, before it is checked against the devices.
struct Wanted {
    kind: ImageKind,
    size: [usize; 3],
    row_pitch: usize,
    slice_pitch: usize,
    buffer: Option<Ref<Memory>>,
}

/// How a box of an image lies in host memory. A pitch of zero means no gaps. The layers of a 1D
/// array are the rows of its box, but OpenCL spaces them by the slice pitch.
pub(super) fn host_layout(
    kind: ImageKind,
    extent: [u64; 3],
    row_pitch: usize,
    slice_pitch: usize,
) -> Option<Layout> {
    let at_least = |given: usize, least: u64| {
        if given == 0 { Some(least) } else { Some(given as u64).filter(|&pitch| pitch >= least) }
    };
    let mut row_pitch = at_least(row_pitch, extent[0])?;
    if kind == ImageKind::LineArray {
        row_pitch = at_least(slice_pitch, row_pitch)?;
    }
    let rows = row_pitch.checked_mul(extent[1])?;
    let has_slices = matches!(kind, ImageKind::PlaneArray | ImageKind::Volume);
    Some(Layout {
        offset: 0,
        row_pitch,
        slice_pitch: if has_slices { at_least(slice_pitch, rows)? } else { rows },
    })
}

/// The slice pitch as OpenCL reports it.
pub(super) fn slice_pitch(kind: ImageKind, layout: Layout) -> usize {
    match kind {
        ImageKind::LineArray => layout.row_pitch as usize,
        ImageKind::PlaneArray | ImageKind::Volume => layout.slice_pitch as usize,
        _ => 0,
    }
}

fn read_format(format: &In<cl_image_format>) -> Result<ImageFormat> {
    format.read().and_then(formats::parse).or_code(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)
}

fn read_description(description: &In<cl_image_desc>) -> Option<Wanted> {
    let (given, memory) = (description.read()?, description.memory::<Memory>());
    let kind = formats::image_kind(given.image_type)?;
    let size = match kind {
        ImageKind::Line | ImageKind::Buffer => [given.image_width, 1, 1],
        ImageKind::LineArray => [given.image_width, given.image_array_size, 1],
        ImageKind::Plane => [given.image_width, given.image_height, 1],
        ImageKind::PlaneArray => [given.image_width, given.image_height, given.image_array_size],
        ImageKind::Volume => [given.image_width, given.image_height, given.image_depth],
    };
    let buffer = if memory.is_null() { None } else { Some(memory.get().ok()?) };
    let valid = given.num_mip_levels == 0
        && given.num_samples == 0
        && (buffer.is_some() || kind != ImageKind::Buffer);
    valid.then_some(Wanted {
        kind,
        size,
        row_pitch: given.image_row_pitch,
        slice_pitch: given.image_slice_pitch,
        buffer,
    })
}

fn new(
    context: Ref<Context>,
    properties: Vec<cl_mem_properties>,
    mut flags: cl_mem_flags,
    format: ImageFormat,
    wanted: Wanted,
    host: HostPtr,
) -> Result<Ref<Memory>> {
    let Wanted { kind, size, row_pitch, slice_pitch, buffer } = wanted;
    context.require_images()?;
    flags::check(flags)?;
    let size = size.map(|along| u32::try_from(along).unwrap_or(u32::MAX));
    let fits = |most: [u32; 3]| (0..3).all(|axis| (1..=most[axis]).contains(&size[axis]));
    require(
        context.devices.iter().any(|device| fits(kind.max_size(device.limits()))),
        CL_INVALID_IMAGE_SIZE,
    )?;
    let description = ImageDescription { kind, format, size };
    let extent = description.extent();

    let mut host = flags::host_pointer(flags, host)?;
    let pitches_allowed = host.is_some() || buffer.is_some() || (row_pitch, slice_pitch) == (0, 0);
    let given = host_layout(kind, extent, row_pitch, slice_pitch)
        .filter(|layout| {
            pitches_allowed && layout.row_pitch % format.pixel_size() == 0 && layout.end(extent).is_some()
        })
        .or_code(CL_INVALID_IMAGE_DESCRIPTOR)?;
    if let Some(buffer) = &buffer {
        require(kind == ImageKind::Buffer, CL_INVALID_OPERATION)?;
        require(
            matches!(buffer.shape, Shape::Buffer { .. }) && buffer.context == context,
            CL_INVALID_IMAGE_DESCRIPTOR,
        )?;
        require(extent[0] <= buffer.shape.size(), CL_INVALID_IMAGE_DESCRIPTOR)?;
        (flags, host) = (flags::inherit(flags, buffer.flags)?, buffer.host);
    }
    require(
        context.devices.iter().any(|device| formats::is_supported(device, flags, kind, format)),
        CL_IMAGE_FORMAT_NOT_SUPPORTED,
    )?;

    let kept = if flags & CL_MEM_USE_HOST_PTR != 0 { given } else { Layout::packed(extent) };
    let host = host.map(|host| (host, given));
    Memory::create(
        context,
        Recipe { flags, shape: Shape::Image(description, kept), parent: buffer, properties, host },
    )
}

pub fn create(
    context: Ref<Context>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    description: In<cl_image_desc>,
    host: HostPtr,
) -> Result<Ref<Memory>> {
    let format = read_format(&format)?;
    new(
        context,
        Vec::new(),
        flags,
        format,
        read_description(&description).or_code(CL_INVALID_IMAGE_DESCRIPTOR)?,
        host,
    )
}

pub fn create_with_properties(
    context: Ref<Context>,
    properties: In<cl_mem_properties>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    description: In<cl_image_desc>,
    host: HostPtr,
) -> Result<Ref<Memory>> {
    let (properties, format) = (flags::properties(&properties)?, read_format(&format)?);
    new(
        context,
        properties,
        flags,
        format,
        read_description(&description).or_code(CL_INVALID_IMAGE_DESCRIPTOR)?,
        host,
    )
}

/// The functions of OpenCL 1.0 have no descriptor to blame.
fn create_old(
    context: Ref<Context>,
    flags: cl_mem_flags,
    format: &In<cl_image_format>,
    wanted: Wanted,
    host: HostPtr,
) -> Result<Ref<Memory>> {
    match new(context, Vec::new(), flags, read_format(format)?, wanted, host) {
        Err(error) if error.0 == CL_INVALID_IMAGE_DESCRIPTOR => fail(CL_INVALID_IMAGE_SIZE),
        result => result,
    }
}

pub fn create_2d(
    context: Ref<Context>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    width: usize,
    height: usize,
    row_pitch: usize,
    host: HostPtr,
) -> Result<Ref<Memory>> {
    let wanted =
        Wanted { kind: ImageKind::Plane, size: [width, height, 1], row_pitch, slice_pitch: 0, buffer: None };
    create_old(context, flags, &format, wanted, host)
}

pub fn create_3d(
    context: Ref<Context>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    width: usize,
    height: usize,
    depth: usize,
    row_pitch: usize,
    slice_pitch: usize,
    host: HostPtr,
) -> Result<Ref<Memory>> {
    let wanted = Wanted {
        kind: ImageKind::Volume,
        size: [width, height, depth],
        row_pitch,
        slice_pitch,
        buffer: None,
    };
    create_old(context, flags, &format, wanted, host)
}

pub fn get_info(image: Ref<Memory>, name: cl_image_info) -> Result<Info> {
    use ImageKind::*;
    let Shape::Image(ImageDescription { kind, format, size }, layout) = image.shape else {
        return fail(CL_INVALID_MEM_OBJECT);
    };
    let [width, y, z] = size.map(|along| along as usize);
    let [height, depth, layers] = match kind {
        Line | Buffer => [0, 0, 0],
        LineArray => [0, 0, y],
        Plane => [y, 0, 0],
        PlaneArray => [y, 0, z],
        Volume => [y, z, 0],
    };
    Ok(match name {
        CL_IMAGE_FORMAT => [format.order as cl_uint, format.data_type as cl_uint].into(),
        CL_IMAGE_ELEMENT_SIZE => (format.pixel_size() as usize).into(),
        CL_IMAGE_ROW_PITCH => (layout.row_pitch as usize).into(),
        CL_IMAGE_SLICE_PITCH => slice_pitch(kind, layout).into(),
        CL_IMAGE_WIDTH => width.into(),
        CL_IMAGE_HEIGHT => height.into(),
        CL_IMAGE_DEPTH => depth.into(),
        CL_IMAGE_ARRAY_SIZE => layers.into(),
        CL_IMAGE_BUFFER => (&image.parent).into(),
        CL_IMAGE_NUM_MIP_LEVELS | CL_IMAGE_NUM_SAMPLES => 0u32.into(),
        _ => return fail(CL_INVALID_VALUE),
    })
}
