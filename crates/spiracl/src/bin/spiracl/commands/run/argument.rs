//! A kernel argument as the command line spells it, and what it holds after the launch.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use spiracl::host::{Numeric, Parameter, ParameterKind, Scalar};
use spiracl::reflection::{Addressing, Filter, SamplerMask};
use spiracl::runtime::{Arg, ChannelOrder, ChannelType, Device, ImageDescription, ImageFormat, ImageKind};

use super::files::{Array, has_extension};
use spiracl::cases::values::{self, Number};

const BYTE: Numeric = Numeric { scalar: Scalar::Unsigned(1), lanes: 1 };

/// The channel type that holds each scalar. Bytes are normalised, as pictures are.
const CHANNEL_TYPES: [(Scalar, ChannelType); 12] = [
    (Scalar::Unsigned(1), ChannelType::UnormInt8),
    (Scalar::Unsigned(2), ChannelType::UnsignedInt16),
    (Scalar::Unsigned(4), ChannelType::UnsignedInt32),
    (Scalar::Signed(1), ChannelType::SignedInt8),
    (Scalar::Signed(2), ChannelType::SignedInt16),
    (Scalar::Signed(4), ChannelType::SignedInt32),
    (Scalar::Float(2), ChannelType::HalfFloat),
    (Scalar::Float(4), ChannelType::Float),
    (Scalar::Unsigned(1), ChannelType::UnsignedInt8),
    (Scalar::Unsigned(2), ChannelType::UnormInt16),
    (Scalar::Signed(1), ChannelType::SnormInt8),
    (Scalar::Signed(2), ChannelType::SnormInt16),
];

pub struct Argument {
    pub value: Arg,
    /// The type of a buffer's elements or an image's pixels.
    pub element: Numeric,
    /// Counts elements, the fastest axis last.
    pub shape: Vec<u64>,
}

/// How a value for this parameter can be spelled.
pub fn examples(parameter: &Parameter) -> &'static str {
    match parameter.kind {
        ParameterKind::Value(_) if parameter.element.is_some() => "a number, or one for each lane: 1,2,3,4",
        ParameterKind::Value(_) => "FILE.npy, or its bytes as numbers of a type: int:1,2",
        ParameterKind::Buffer => "1,2,3 or zeros:N, range:N, random:N, FILE.npy or null",
        ParameterKind::Local => "the number of elements",
        ParameterKind::Image(_) => "FILE.png, FILE.npy, or the size of a blank one: 640x480",
        ParameterKind::Sampler => "words such as linear,repeat,normalized",
        ParameterKind::Unknown => "anything",
    }
}

/// `640x480` or `640,480`.
pub fn parse_sizes(text: &str) -> Result<Vec<u32>> {
    let sizes = text.split([',', 'x']).map(|size| size.parse().ok()).collect::<Option<Vec<_>>>();
    sizes
        .filter(|sizes| sizes.len() <= 3)
        .with_context(|| format!("'{text}' is not 1 to 3 sizes, such as 1024 or 640x480"))
}

fn is_file(text: &str) -> bool {
    ["npy", "png"].iter().any(|extension| has_extension(Path::new(text), extension))
}

impl Argument {
    pub fn parse(device: &Device, parameter: &Parameter, text: &str) -> Result<Self> {
        let typed =
            text.split_once(':').and_then(|(name, rest)| Some((Some(Numeric::from_name(name)?), rest)));
        let (element, text) = typed.unwrap_or((parameter.element, text));
        let plain = |value| Ok(Self { value, element: BYTE, shape: Vec::new() });
        match parameter.kind {
            ParameterKind::Buffer if text == "null" => plain(Arg::Null),
            ParameterKind::Buffer => {
                let (element, shape, bytes) = parse_data(element, text)?;
                Ok(Self { value: Arg::Buffer(device.buffer_from(&bytes)?), element, shape })
            }
            ParameterKind::Value(_) => {
                // One number stands for every lane.
                let lanes = element
                    .map_or(1, |element| if text.contains(',') || is_file(text) { 1 } else { element.lanes });
                plain(Arg::bytes(&parse_data(element, &vec![text; lanes].join(","))?.2))
            }
            ParameterKind::Local => {
                let count: u32 = text.parse().with_context(|| format!("'{text}' is not a count"))?;
                plain(Arg::Local(count.saturating_mul(element.context(NEEDS_TYPE)?.size() as u32)))
            }
            ParameterKind::Image(kind) => parse_image(device, kind.unwrap_or(ImageKind::Plane), text),
            ParameterKind::Sampler => plain(Arg::Sampler(parse_sampler(text)?)),
            ParameterKind::Unknown => plain(Arg::Unset),
        }
    }

    /// What a buffer or image now holds.
    pub fn read(&self, device: &Device) -> Result<Option<Array>> {
        let bytes = match &self.value {
            Arg::Buffer(buffer) => device.read_to_vec(buffer)?,
            Arg::Image(image) => device.read_image_to_vec(image)?,
            _ => return Ok(None),
        };
        let Numeric { scalar, lanes } = self.element;
        let shape = self.shape.iter().copied().chain((lanes > 1).then_some(lanes as u64)).collect();
        Ok(Some(Array {
            scalar: Some(scalar),
            shape,
            bytes: values::lane_bytes(self.element, &bytes).flatten().copied().collect(),
        }))
    }
}

const NEEDS_TYPE: &str = "its elements are not plain numbers, so put a type in front, as in uint:16";

/// The element type, the shape in elements, and the bytes.
fn parse_data(element: Option<Numeric>, text: &str) -> Result<(Numeric, Vec<u64>, Vec<u8>)> {
    if is_file(text) {
        return from_array(element, Array::read(Path::new(text))?);
    }
    let element =
        element.context("its elements are not plain numbers, so put a type in front, as in uint:1,2")?;
    if let Some((generator, sizes)) = text.split_once(':') {
        let shape: Vec<u64> = parse_sizes(sizes)?.into_iter().rev().map(u64::from).collect();
        let count = shape.iter().fold(1usize, |count, &along| count.saturating_mul(along as usize));
        let mut random = fastrand::Rng::with_seed(count as u64);
        let bytes = match generator {
            "zeros" => values::zeros(element, count),
            "range" => values::pack(element, count, |lane| Number::Integer(lane as i128)),
            "random" => values::pack(element, count, |_| Number::random(element.scalar, &mut random)),
            _ => bail!("'{generator}' is not a type, zeros, range or random"),
        };
        return Ok((element, shape, bytes?));
    }
    let words = text.trim_matches(['[', ']']).split(',');
    let numbers =
        words.map(|word| Number::parse_exact(element.scalar, word.trim())).collect::<Result<Vec<_>>>()?;
    ensure!(
        numbers.len() % element.lanes == 0,
        "{} numbers do not make whole {element} values",
        numbers.len()
    );
    let count = numbers.len() / element.lanes;
    Ok((element, vec![count as u64], values::pack(element, count, |lane| numbers[lane])?))
}

fn from_array(element: Option<Numeric>, array: Array) -> Result<(Numeric, Vec<u64>, Vec<u8>)> {
    let Array { scalar, mut shape, bytes } = array;
    let Some(scalar) = scalar else { return Ok((BYTE, vec![bytes.len() as u64], bytes)) };
    let (flat, count) = (Numeric { scalar, lanes: 1 }, bytes.len() / scalar.size());
    let element = element.unwrap_or(flat);
    ensure!(
        element.scalar == scalar,
        "the file holds {scalar}, not {}; convert it with NumPy's astype",
        element.scalar
    );
    if element.lanes == 1 {
        return Ok((element, shape, bytes));
    }
    ensure!(count % element.lanes == 0, "{count} numbers do not make whole {element} values");
    if shape.pop() != Some(element.lanes as u64) {
        shape = vec![(count / element.lanes) as u64];
    }
    let mut padded = values::zeros(element, count / element.lanes)?;
    for (target, vector) in padded.chunks_mut(element.size()).zip(bytes.chunks(element.lanes * scalar.size()))
    {
        target[..vector.len()].copy_from_slice(vector);
    }
    Ok((element, shape, padded))
}

/// A file or a size, then optionally `:ORDER` and `:TYPE`.
fn parse_image(device: &Device, kind: ImageKind, mut text: &str) -> Result<Argument> {
    let (mut order, mut data_type) = (None, None);
    while let Some((rest, word)) = text.rsplit_once(':').filter(|_| !is_file(text)) {
        let as_order =
            ChannelOrder::ALL.iter().copied().find(|order| order.name().eq_ignore_ascii_case(word));
        let as_type = CHANNEL_TYPES.into_iter().find(|(_, ty)| ty.name().eq_ignore_ascii_case(word));
        ensure!(
            as_order.is_some() || as_type.is_some(),
            "'{word}' is not a channel order or type, such as RGBA or FLOAT"
        );
        (order, data_type, text) = (order.or(as_order), data_type.or(as_type), rest);
    }
    let axes = match kind {
        ImageKind::Line | ImageKind::Buffer => 1,
        ImageKind::LineArray | ImageKind::Plane => 2,
        ImageKind::PlaneArray | ImageKind::Volume => 3,
    };
    let array = is_file(text).then(|| Array::read(Path::new(text))).transpose()?;
    let (shape, channels) = match &array {
        Some(array) if array.shape.len() == axes + 1 => (array.shape[..axes].to_vec(), array.shape[axes]),
        Some(array) => (array.shape.clone(), 1),
        None => (
            parse_sizes(text)?.into_iter().rev().map(u64::from).collect(),
            order.map_or(4, ChannelOrder::channels),
        ),
    };
    ensure!(shape.len() == axes, "this kind of image has {axes} dimensions, not {}", shape.len());
    let natural = [ChannelOrder::R, ChannelOrder::Rg, ChannelOrder::Rgba];
    let order = order.into_iter().chain(natural).find(|order| order.channels() == channels);
    let stored = |(scalar, _): &(Scalar, _)| array.as_ref().is_none_or(|array| array.scalar == Some(*scalar));
    let candidates = data_type.map_or(CHANNEL_TYPES.to_vec(), |chosen| vec![chosen]);
    let (scalar, data_type) =
        candidates.into_iter().find(stored).context("the file's numbers do not suit the channel type")?;
    let format = ImageFormat { order: order.context("a pixel has 1, 2 or 4 channels")?, data_type };
    let size = std::array::from_fn(|axis| {
        shape.iter().rev().nth(axis).map_or(1, |&along| along.min(u32::MAX.into()) as u32)
    });
    let description = ImageDescription { kind, format, size };
    let image = match array {
        Some(array) => device.image_from(description, &array.bytes)?,
        None => {
            let image = device.image(description)?;
            device.fill(spiracl::runtime::Place::Image(&image, [0; 3]), description.extent(), &[0])?;
            image
        }
    };
    Ok(Argument { value: Arg::Image(image), element: Numeric { scalar, lanes: channels as usize }, shape })
}

fn parse_sampler(text: &str) -> Result<SamplerMask> {
    let (mut normalized, mut addressing, mut filter) = (false, Addressing::ClampToEdge, Filter::Nearest);
    for word in text.split(',') {
        match word {
            "normalized" => normalized = true,
            "nearest" => filter = Filter::Nearest,
            "linear" => filter = Filter::Linear,
            "none" => addressing = Addressing::None,
            "clamp" => addressing = Addressing::Clamp,
            "clamp_to_edge" => addressing = Addressing::ClampToEdge,
            "repeat" => addressing = Addressing::Repeat,
            "mirrored_repeat" => addressing = Addressing::MirroredRepeat,
            _ => bail!(
                "'{word}' is not one of normalized, nearest, linear, none, clamp, clamp_to_edge, repeat and mirrored_repeat"
            ),
        }
    }
    let repeats = matches!(addressing, Addressing::Repeat | Addressing::MirroredRepeat);
    ensure!(normalized || !repeats, "repeating needs normalized coordinates");
    Ok(SamplerMask::new(normalized, addressing, filter))
}
