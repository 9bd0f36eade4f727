//! Boxes of bytes. Every transfer moves an *extent*, `[bytes in a row, rows, slices]`, between two
//! places; a plain range of bytes is the extent `[size, 1, 1]`.

use super::image::Backing;
use crate::{Buffer, Device, Error, Image, Result};

/// Where the rows of a box lie in linear memory, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    pub offset: u64,
    pub row_pitch: u64,
    pub slice_pitch: u64,
}

/// The corner of a box in device memory.
#[derive(Clone, Copy)]
pub enum Place<'a> {
    Buffer(&'a Buffer, Layout),
    /// The corner is in pixels.
    Image(&'a Image, [u32; 3]),
}

impl Layout {
    /// One row that starts at `offset`.
    pub fn at(offset: u64) -> Self {
        Self { offset, ..Self::default() }
    }

    /// Rows and slices with no gap between them.
    pub fn packed([row, rows, _]: [u64; 3]) -> Self {
        Self { offset: 0, row_pitch: row, slice_pitch: row.saturating_mul(rows) }
    }

    /// The layout of the box whose corner is `[byte, row, slice]` in this one.
    pub fn moved(self, [x, y, z]: [u64; 3]) -> Self {
        Self { offset: self.offset + x + y * self.row_pitch + z * self.slice_pitch, ..self }
    }

    /// The offset after the box's last byte. `None` if the box is empty or too large to count.
    pub fn end(self, [row, rows, slices]: [u64; 3]) -> Option<u64> {
        let last_row = self.row_pitch.checked_mul(rows.checked_sub(1)?)?;
        let last_slice = self.slice_pitch.checked_mul(slices.checked_sub(1)?)?;
        [row, last_row, last_slice].into_iter().try_fold(self.offset, u64::checked_add).filter(|_| row != 0)
    }

    pub(super) fn check(self, extent: [u64; 3], size: u64) -> Result<()> {
        if self.end(extent).is_some_and(|end| end <= size) { Ok(()) } else { Err(Error::InvalidRegion) }
    }

    /// Whether the box is one unbroken range.
    pub(super) fn is_packed(self, [row, rows, slices]: [u64; 3]) -> bool {
        (rows == 1 || self.row_pitch == row) && (slices == 1 || self.slice_pitch == row * rows)
    }
}

/// The unbroken runs that make up a box, as (source offset, target offset, length).
pub(super) fn runs(
    source: Layout,
    target: Layout,
    mut extent: [u64; 3],
) -> impl Iterator<Item = (u64, u64, u64)> {
    if source.is_packed(extent) && target.is_packed(extent) {
        extent = [extent.iter().product(), 1, 1];
    }
    let corners = (0..extent[2]).flat_map(move |z| (0..extent[1]).map(move |y| [0, y, z]));
    corners.map(move |corner| (source.moved(corner).offset, target.moved(corner).offset, extent[0]))
}

/// Copies a box in host memory.
///
/// # Panics
/// If it does not lie inside both slices.
pub fn copy_rectangle(source: &[u8], from: Layout, target: &mut [u8], to: Layout, extent: [u64; 3]) {
    for (from, to, length) in runs(from, to, extent) {
        target[to as usize..][..length as usize].copy_from_slice(&source[from as usize..][..length as usize]);
    }
}

/// Cuts a box into (corner, extent) pieces of at most `limit` bytes. `limit` is a power of two, so
/// pixels and patterns stay whole.
pub(super) fn pieces(extent: [u64; 3], limit: u64) -> impl Iterator<Item = ([u64; 3], [u64; 3])> {
    let row = extent[0].min(limit);
    let rows = extent[1].min(limit / row);
    let slices = extent[2].min(limit / (row * rows));
    let along = move |axis: usize, step: u64| {
        (0..extent[axis]).step_by(step as usize).map(move |start| (start, step.min(extent[axis] - start)))
    };
    along(2, slices).flat_map(move |z| {
        along(1, rows).flat_map(move |y| along(0, row).map(move |x| ([x.0, y.0, z.0], [x.1, y.1, z.1])))
    })
}

impl<'a> Place<'a> {
    /// Checks that the box lies inside, and names an image that is a buffer as that buffer.
    pub(super) fn resolve(self, device: &Device, extent: [u64; 3]) -> Result<Self> {
        let (image, corner) = match self {
            Self::Buffer(buffer, layout) if buffer.belongs_to(device) => {
                return layout.check(extent, buffer.size()).map(|()| self);
            }
            Self::Image(image, corner) if image.belongs_to(device) => (image, corner),
            _ => return Err(Error::InvalidRegion),
        };
        let pixel = image.description().format.pixel_size();
        let [x, y, z] = corner.map(u64::from);
        let (start, whole) = ([x * pixel, y, z], image.description().extent());
        let inside =
            |axis: usize| extent[axis] != 0 && start[axis].saturating_add(extent[axis]) <= whole[axis];
        if !extent[0].is_multiple_of(pixel) || !(0..3).all(inside) {
            return Err(Error::InvalidRegion);
        }
        Ok(match &image.0.backing {
            Backing::Buffer(_, buffer) => Self::Buffer(buffer, Layout::at(start[0])),
            Backing::Tiled(_) => self,
        })
    }

    /// The place of the box whose corner is `[byte, row, slice]` in this one.
    pub(super) fn moved(self, by: [u64; 3]) -> Self {
        match self {
            Self::Buffer(buffer, layout) => Self::Buffer(buffer, layout.moved(by)),
            Self::Image(image, [x, y, z]) => {
                let pixels = by[0] / image.description().format.pixel_size();
                Self::Image(image, [x + pixels as u32, y + by[1] as u32, z + by[2] as u32])
            }
        }
    }
}
