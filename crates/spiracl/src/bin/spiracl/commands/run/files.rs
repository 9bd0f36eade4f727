//! Arrays in NumPy's `.npy` files, and pictures in PNG files.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, WriterBuilder};
use spiracl::host::Scalar;

/// Numbers with no padding between them, the last axis running fastest.
pub struct Array {
    /// Absent for records.
    pub scalar: Option<Scalar>,
    pub shape: Vec<u64>,
    pub bytes: Vec<u8>,
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

impl Array {
    /// A picture becomes rows of RGBA pixels.
    pub fn read(path: &Path) -> Result<Self> {
        let read = || {
            let file = BufReader::new(File::open(path)?);
            if has_extension(path, "png") { Self::read_png(file) } else { Self::read_npy(file) }
        };
        read().with_context(|| format!("cannot read '{}'", path.display()))
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let write = || {
            anyhow::Ok(std::fs::write(
                path,
                if has_extension(path, "png") { self.png()? } else { self.npy()? },
            )?)
        };
        write().with_context(|| format!("cannot write '{}'", path.display()))
    }

    fn read_npy(mut file: BufReader<File>) -> Result<Self> {
        let header = NpyHeader::from_reader(&mut file)?;
        let shape = header.shape().to_vec();
        ensure!(
            header.order() == Order::C || shape.len() < 2,
            "it is in Fortran order; save numpy.ascontiguousarray of it"
        );
        let scalar = match header.dtype() {
            DType::Plain(ty) if ty.endianness() == Endianness::Big => bail!("it is big-endian"),
            DType::Plain(ty) => Some(match (ty.type_char(), ty.size_field() as usize) {
                (TypeChar::Int, size) => Scalar::Signed(size),
                (TypeChar::Uint | TypeChar::Bool, size) => Scalar::Unsigned(size),
                (TypeChar::Float, size @ ..=8) => Scalar::Float(size),
                _ => bail!("OpenCL C has no type like {ty}"),
            }),
            _ => None,
        };
        let item = header.dtype().num_bytes().context("it holds Python objects")? as u64;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        ensure!(
            shape.iter().fold(item, |size, &along| size.saturating_mul(along)) == bytes.len() as u64,
            "its length does not match its shape"
        );
        ensure!(!bytes.is_empty(), "it is empty");
        Ok(Self { scalar, shape, bytes })
    }

    fn read_png(file: BufReader<File>) -> Result<Self> {
        let mut decoder = png::Decoder::new(file);
        decoder
            .set_transformations(png::Transformations::normalize_to_color8() | png::Transformations::ALPHA);
        let mut reader = decoder.read_info()?;
        let mut bytes =
            vec![0; reader.output_buffer_size().filter(|&size| size < 1 << 32).context("it is too large")?];
        let frame = reader.next_frame(&mut bytes)?;
        bytes.truncate(frame.buffer_size());
        if frame.color_type == png::ColorType::GrayscaleAlpha {
            bytes =
                bytes.chunks_exact(2).flat_map(|pixel| [pixel[0], pixel[0], pixel[0], pixel[1]]).collect();
        }
        Ok(Self {
            scalar: Some(Scalar::Unsigned(1)),
            shape: vec![frame.height.into(), frame.width.into(), 4],
            bytes,
        })
    }

    fn npy(&self) -> Result<Vec<u8>> {
        let descriptor = match self.scalar.unwrap_or(Scalar::Unsigned(1)) {
            Scalar::Signed(size) => format!("<i{size}"),
            Scalar::Unsigned(size) => format!("<u{size}"),
            Scalar::Float(size) => format!("<f{size}"),
        };
        let shape = if self.scalar.is_some() { &self.shape[..] } else { &[self.bytes.len() as u64] };
        let mut file = Vec::new();
        let options = npyz::WriteOptions::new_header_only().dtype(DType::Plain(descriptor.parse()?));
        options.shape(shape).writer(&mut file).write_header_only()?;
        file.extend(&self.bytes);
        Ok(file)
    }

    fn png(&self) -> Result<Vec<u8>> {
        let (height, width, color) = match (self.scalar, &self.shape[..]) {
            (Some(Scalar::Unsigned(1)), &[height, width, 4]) => (height, width, png::ColorType::Rgba),
            (Some(Scalar::Unsigned(1)), &[height, width, 3]) => (height, width, png::ColorType::Rgb),
            (Some(Scalar::Unsigned(1)), &([height, width] | [height, width, 1])) => {
                (height, width, png::ColorType::Grayscale)
            }
            _ => bail!("a PNG file takes rows of pixels with 8-bit channels; save this as .npy"),
        };
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, width.try_into()?, height.try_into()?);
        encoder.set_color(color);
        encoder.write_header()?.write_image_data(&self.bytes)?;
        Ok(file)
    }
}
