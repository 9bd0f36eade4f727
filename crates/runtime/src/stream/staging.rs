//! Host-visible scratch memory for transfers, plain-data arguments and `printf`.
//!
//! Slices are cut from the current block in turn. A slice shares its block's reference count, and so
//! does each batch that uses it, so a block that nothing else refers to is free.

use super::Stream;
use crate::{Buffer, Result};

/// The size of a block, and so of the pieces in which large transfers overlap their staging.
pub const STAGING_BLOCK: u64 = 4 << 20;
/// The host waits for the device rather than have more blocks than this.
const MAX_BLOCKS: usize = 8;

#[derive(Default)]
pub(super) struct Blocks {
    /// The last is the current one.
    blocks: Vec<Buffer>,
    used: u64,
}

impl Stream {
    /// A slice that no pending command uses. This may submit the open batch, so it comes before
    /// the next command's accesses are declared.
    pub fn stage(&mut self, size: u64) -> Result<Buffer> {
        if size > STAGING_BLOCK {
            return Buffer::new(&self.context, size, true);
        }
        let start = match self.staging.blocks.last() {
            Some(current) if current.is_unique() => 0,
            Some(_) if self.staging.used + size <= STAGING_BLOCK => self.staging.used,
            _ => {
                let block = self.free_block()?;
                self.staging.blocks.push(block);
                0
            }
        };
        self.staging.used = (start + size).next_multiple_of(self.context.info().limits.buffer_alignment);
        self.staging.blocks[self.staging.blocks.len() - 1].slice(start, size)
    }

    fn free_block(&mut self) -> Result<Buffer> {
        self.flush()?;
        self.retire()?;
        loop {
            let blocks = &mut self.staging.blocks;
            if let Some(index) = blocks.iter().position(Buffer::is_unique) {
                return Ok(blocks.remove(index));
            }
            if blocks.len() < MAX_BLOCKS {
                return Buffer::new(&self.context, STAGING_BLOCK, true);
            }
            if self.in_flight.is_empty() {
                // Downloads hold every block. The oldest is left to them, and freed with them.
                let block = Buffer::new(&self.context, STAGING_BLOCK, true)?;
                blocks.remove(0);
                return Ok(block);
            }
            self.wait_for_oldest()?;
        }
    }
}
