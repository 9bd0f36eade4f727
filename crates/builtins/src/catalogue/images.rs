//! Image reads, writes and queries.

use super::notation::*;
use super::row::Images;
use crate::Access::{ReadOnly, ReadWrite, WriteOnly};
use crate::ImageKind::{self, *};
use crate::Scalar::{Float, Half, Int, UInt};
use crate::pattern::Pattern::{Coordinate, Extent, Image, Texel};
use crate::{Access, ImageOp, Level};

type Kinds = &'static [ImageKind];

const COLOR: Kinds = &[D1, D1Buffer, D1Array, D2, D2Array, D3];
const UNSAMPLED: Kinds = &[D1, D1Buffer, D1Array, D2, D2Array, D3, D2Depth, D2ArrayDepth];
const SAMPLED_COLOR: Kinds = &[D1, D1Array, D2, D2Array, D3];
const SAMPLED: Kinds = &[D1, D1Array, D2, D2Array, D3, D2Depth, D2ArrayDepth];
const MSAA: Kinds = &[D2Msaa, D2ArrayMsaa, D2MsaaDepth, D2ArrayMsaaDepth];
const ARRAYS: Kinds = &[D1Array, D2Array, D2ArrayDepth, D2ArrayMsaa, D2ArrayMsaaDepth];
const TALL: Kinds = ImageKind::ALL.split_at(D2 as usize).1;

const READS: &[Access] = &[ReadOnly, ReadWrite];
const WRITES: &[Access] = &[WriteOnly, ReadWrite];
const SAMPLER: Pattern = Pattern::Fixed(Ty::Sampler);

const fn image(name: &str, result: Pattern, params: &[Pattern], images: Images, op: ImageOp) -> Row {
    Row { images, ..row(name, PLAIN, result, params, Lowering::Image(op)) }
}

const fn sample(name: &str, texel: Scalar, kinds: Kinds, coordinate: Scalar) -> Row {
    let params = [Image, SAMPLER, Coordinate(coordinate)];
    image(name, Texel(texel), &params, Images::of(kinds, &[ReadOnly]), ImageOp::SampledRead(Level::Base))
}

const fn sample_level(name: &str, texel: Scalar, kinds: Kinds) -> Row {
    let params = [Image, SAMPLER, Coordinate(Float), number(Float, 1)];
    image(name, Texel(texel), &params, Images::of(kinds, READS), ImageOp::SampledRead(Level::Explicit))
        .needs(Extension::KhrMipmapImage)
}

const fn sample_gradients(name: &str, texel: Scalar, kinds: Kinds) -> Row {
    let params = [Image, SAMPLER, Coordinate(Float), Extent(Float), Extent(Float)];
    image(name, Texel(texel), &params, Images::of(kinds, READS), ImageOp::SampledRead(Level::Gradients))
        .needs(Extension::KhrMipmapImage)
}

const fn read(name: &str, texel: Scalar, kinds: Kinds) -> Row {
    image(name, Texel(texel), &[Image, Coordinate(Int)], Images::of(kinds, READS), ImageOp::Read).since(120)
}

const fn read_sample(name: &str, texel: Scalar, kinds: Kinds) -> Row {
    image(name, Texel(texel), &[Image, Coordinate(Int), INT], Images::of(kinds, READS), ImageOp::Read)
        .needs(Extension::KhrGlMsaaSharing)
}

const fn write(name: &str, texel: Scalar, kinds: Kinds) -> Row {
    let params = [Image, Coordinate(Int), Texel(texel)];
    image(name, VOID, &params, Images::of(kinds, WRITES), ImageOp::Write(Level::Base))
}

const fn write_level(name: &str, texel: Scalar, kinds: Kinds) -> Row {
    let params = [Image, Coordinate(Int), INT, Texel(texel)];
    image(name, VOID, &params, Images::of(kinds, WRITES), ImageOp::Write(Level::Explicit))
        .needs(Extension::KhrMipmapImageWrites)
}

const fn query(name: &str, result: Pattern, kinds: Kinds, op: ImageOp) -> Row {
    image(name, result, &[Image], Images::of(kinds, &Access::ALL), op)
}

#[rustfmt::skip]
pub const IMAGE: &[Row] = &[
    sample("read_imagef", Float, SAMPLED, Int),
    sample("read_imagef", Float, SAMPLED, Float),
    read("read_imagef", Float, UNSAMPLED),
    write("write_imagef", Float, UNSAMPLED),
    read_sample("read_imagef", Float, MSAA),
    sample_level("read_imagef", Float, SAMPLED),
    sample_gradients("read_imagef", Float, SAMPLED),
    write_level("write_imagef", Float, SAMPLED),

    sample("read_imagei", Int, SAMPLED_COLOR, Int),
    sample("read_imagei", Int, SAMPLED_COLOR, Float),
    read("read_imagei", Int, COLOR),
    write("write_imagei", Int, COLOR),
    read_sample("read_imagei", Int, &[D2Msaa, D2ArrayMsaa]),
    sample_level("read_imagei", Int, SAMPLED_COLOR),
    sample_gradients("read_imagei", Int, SAMPLED_COLOR),
    write_level("write_imagei", Int, SAMPLED_COLOR),

    sample("read_imageui", UInt, SAMPLED_COLOR, Int),
    sample("read_imageui", UInt, SAMPLED_COLOR, Float),
    read("read_imageui", UInt, COLOR),
    write("write_imageui", UInt, COLOR),
    read_sample("read_imageui", UInt, &[D2Msaa, D2ArrayMsaa]),
    sample_level("read_imageui", UInt, SAMPLED_COLOR),
    sample_gradients("read_imageui", UInt, SAMPLED_COLOR),
    write_level("write_imageui", UInt, SAMPLED_COLOR),

    sample("read_imageh", Half, SAMPLED_COLOR, Int),
    sample("read_imageh", Half, SAMPLED_COLOR, Float),
    read("read_imageh", Half, COLOR),
    write("write_imageh", Half, COLOR),

    query("get_image_width", INT, &ImageKind::ALL, ImageOp::Width),
    query("get_image_height", INT, TALL, ImageOp::Height),
    query("get_image_depth", INT, &[D3], ImageOp::Depth),
    query("get_image_dim", Extent(Int), TALL, ImageOp::Dim),
    query("get_image_array_size", SIZE, ARRAYS, ImageOp::ArraySize),
    query("get_image_channel_order", INT, &ImageKind::ALL, ImageOp::ChannelOrder),
    query("get_image_channel_data_type", INT, &ImageKind::ALL, ImageOp::ChannelDataType),
    query("get_image_num_mip_levels", INT, SAMPLED, ImageOp::MipLevels).needs(Extension::KhrMipmapImage),
    query("get_image_num_samples", INT, MSAA, ImageOp::Samples).needs(Extension::KhrGlMsaaSharing),
];
