//! Transfers between the host and the device.
//!
//! A buffer on unified memory is read and written in place. Anything else goes through staging
//! memory a piece at a time, so that the host's copying overlaps the device's.

use super::copy::End;
use super::region::pieces;
use crate::stream::STAGING_BLOCK;
use crate::{Buffer, Device, Image, ImageDescription, Layout, Place, Result, Ticket, copy_rectangle};
use smallvec::SmallVec;

/// The device takes about as long to start on a shorter piece as the host does to copy it.
const SMALLEST_PIECE: u64 = 256 << 10;
/// How many pieces the device may be ahead of the host in a long read.
const READ_AHEAD: usize = 3;

/// About eight pieces, so that little of the transfer is left without an overlap.
fn staged_pieces(extent: [u64; 3]) -> impl Iterator<Item = ([u64; 3], [u64; 3])> {
    let eighth = extent.iter().product::<u64>() / 8;
    pieces(extent, eighth.clamp(SMALLEST_PIECE, STAGING_BLOCK).next_power_of_two())
}

/// A snapshot of a box, on its way to the host.
pub struct Download {
    device: Device,
    extent: [u64; 3],
    pieces: SmallVec<[Piece; 1]>,
}

struct Piece {
    staged: Buffer,
    corner: [u64; 3],
    extent: [u64; 3],
    ticket: Ticket,
}

impl Piece {
    fn deliver(&self, device: &Device, data: &mut [u8], layout: Layout) -> Result<()> {
        device.wait(self.ticket)?;
        // SAFETY: the one command that writes the slice has run.
        let staged = unsafe { self.staged.bytes() };
        copy_rectangle(staged, Layout::packed(self.extent), data, layout.moved(self.corner), self.extent);
        Ok(())
    }
}

impl Download {
    /// Waits for the snapshot and copies it into `data`.
    pub fn finish(self, data: &mut [u8], layout: Layout) -> Result<()> {
        layout.check(self.extent, data.len() as u64)?;
        self.pieces.iter().try_for_each(|piece| piece.deliver(&self.device, data, layout))
    }
}

impl Device {
    /// Writes a box. `data` is not needed after the call, though the device may not have it yet.
    pub fn write(&self, data: &[u8], layout: Layout, target: Place, extent: [u64; 3]) -> Result<()> {
        let target = target.resolve(self, extent)?;
        layout.check(extent, data.len() as u64)?;
        if let Place::Buffer(buffer, to) = target
            && buffer.host_pointer().is_some()
        {
            let idle = self.host_access_ticket(buffer, true);
            // Copying a large block twice costs more than waiting for the device.
            if self.has_reached(idle) || extent.iter().product::<u64>() >= STAGING_BLOCK {
                self.wait(idle)?;
                let mut buffer = buffer.clone();
                // SAFETY: no pending command uses the buffer.
                copy_rectangle(data, layout, unsafe { buffer.bytes_mut() }, to, extent);
                return Ok(());
            }
        }
        for (corner, piece) in staged_pieces(extent) {
            let mut staged = self.stream().stage(piece.iter().product())?;
            // SAFETY: a fresh staging slice has no other user.
            copy_rectangle(
                data,
                layout.moved(corner),
                unsafe { staged.bytes_mut() },
                Layout::packed(piece),
                piece,
            );
            self.record_copy(End::Staged(&staged, piece), End::Tracked(target.moved(corner)), piece)?;
            if staged.size() >= SMALLEST_PIECE / 2 {
                self.stream().feed()?;
            }
        }
        Ok(())
    }

    /// Reads a box, waiting for the commands that write it.
    pub fn read(&self, source: Place, extent: [u64; 3], data: &mut [u8], layout: Layout) -> Result<()> {
        let source = source.resolve(self, extent)?;
        layout.check(extent, data.len() as u64)?;
        if let Place::Buffer(buffer, from) = source
            && buffer.host_pointer().is_some()
        {
            self.wait(self.host_access_ticket(buffer, false))?;
            // SAFETY: no pending command writes the buffer.
            copy_rectangle(unsafe { buffer.bytes() }, from, data, layout, extent);
            return Ok(());
        }
        let mut ahead = SmallVec::<[Piece; READ_AHEAD + 1]>::new();
        for (corner, piece) in staged_pieces(extent) {
            ahead.push(self.download_piece(source, corner, piece)?);
            self.flush()?;
            if ahead.len() > READ_AHEAD {
                ahead.remove(0).deliver(self, data, layout)?;
            }
        }
        ahead.iter().try_for_each(|piece| piece.deliver(self, data, layout))
    }

    /// Starts reading a box without waiting. The snapshot takes staging memory until it is finished.
    pub fn download(&self, source: Place, extent: [u64; 3]) -> Result<Download> {
        let source = source.resolve(self, extent)?;
        let pieces =
            pieces(extent, STAGING_BLOCK).map(|(corner, piece)| self.download_piece(source, corner, piece));
        Ok(Download { device: self.clone(), extent, pieces: pieces.collect::<Result<_>>()? })
    }

    fn download_piece(&self, source: Place, corner: [u64; 3], extent: [u64; 3]) -> Result<Piece> {
        let staged = self.stream().stage(extent.iter().product())?;
        let ticket =
            self.record_copy(End::Tracked(source.moved(corner)), End::Staged(&staged, extent), extent)?;
        Ok(Piece { staged, corner, extent, ticket })
    }

    pub fn write_buffer(&self, buffer: &Buffer, offset: u64, data: &[u8]) -> Result<()> {
        self.write(data, Layout::at(0), Place::Buffer(buffer, Layout::at(offset)), [data.len() as u64, 1, 1])
    }

    pub fn read_buffer(&self, buffer: &Buffer, offset: u64, data: &mut [u8]) -> Result<()> {
        self.read(Place::Buffer(buffer, Layout::at(offset)), [data.len() as u64, 1, 1], data, Layout::at(0))
    }

    pub fn read_to_vec(&self, buffer: &Buffer) -> Result<Vec<u8>> {
        let mut data = vec![0; buffer.size() as usize];
        self.read_buffer(buffer, 0, &mut data)?;
        Ok(data)
    }

    /// An image that holds `data`, packed.
    pub fn image_from(&self, description: ImageDescription, data: &[u8]) -> Result<Image> {
        let (image, extent) = (self.image(description)?, description.extent());
        self.write(data, Layout::packed(extent), Place::Image(&image, [0; 3]), extent)?;
        Ok(image)
    }

    /// All of an image's pixels, packed.
    pub fn read_image_to_vec(&self, image: &Image) -> Result<Vec<u8>> {
        let extent = image.description().extent();
        let mut data = vec![0; extent.iter().product::<u64>() as usize];
        self.read(Place::Image(image, [0; 3]), extent, &mut data, Layout::packed(extent))?;
        Ok(data)
    }
}
