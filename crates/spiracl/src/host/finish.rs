//! Finishing a kernel with what a launch shows: its work-group size, and its buffers and integers.
//!
//! Each launch is checked against what each variant assumes. A new variant assumes only what held in
//! the earlier ones too, so a program that keeps changing its arguments soon stops making more.

use super::Error;
use super::kernel::Lowered;
use crate::Assumptions;
use crate::runtime::{Arg, Buffer, Limits, Range};
use std::sync::{Arc, OnceLock};

/// Past this many variants, launches that none serves take the general kernel.
const MAX_VARIANTS: usize = 24;
/// Only the first variants are tied to a work-group size.
const MAX_SIZED: usize = 16;

pub(super) struct Variant {
    pub assumptions: Assumptions,
    /// Absent if it is past a limit that the general kernel is within.
    pub lowered: Option<Arc<Lowered>>,
}

#[derive(Default)]
pub(super) struct Finished([OnceLock<Box<Variant>>; MAX_VARIANTS]);

impl Finished {
    /// The first variant that assumes no more than `shown`. `lower` makes one, given those made so far.
    pub fn find(
        &self,
        mut shown: Assumptions,
        lower: impl Fn(Assumptions, Vec<&Arc<Lowered>>) -> Result<Arc<Lowered>, Error>,
    ) -> Option<&Variant> {
        for (index, slot) in self.0.iter().enumerate() {
            shown.group_size = shown.group_size.filter(|_| index < MAX_SIZED);
            let variant = slot.get_or_init(|| {
                let earlier = self.0[..index].iter().filter_map(|slot| slot.get()?.lowered.as_ref());
                Box::new(Variant { assumptions: shown, lowered: lower(shown, earlier.collect()).ok() })
            });
            shown = shown.shared_with(variant.assumptions);
            if shown == variant.assumptions {
                return Some(variant);
            }
        }
        None
    }
}

fn overlap(a: &Buffer, b: &Buffer) -> bool {
    a.range_beside(b).zip(b.range_beside(a)).is_some_and(|(a, b)| a.start < b.end && b.start < a.end)
}

/// All that a kernel may assume of this launch, whose work-groups are of size `local`.
pub(super) fn shown_by(args: &[Arg], range: &Range, local: [u32; 3], limits: &Limits) -> Assumptions {
    let is_whole = |axis: usize| {
        range.offset[axis] == 0
            && range.global[axis].is_multiple_of(local[axis])
            && range.global[axis] / local[axis] <= limits.workgroup_count[axis]
    };
    let mut shown =
        Assumptions { group_size: (0..3).all(is_whole).then_some(local), ..Assumptions::default() };
    for (ordinal, arg) in args.iter().enumerate().take(64) {
        let bit = |holds: bool| u64::from(holds) << ordinal;
        match arg {
            Arg::Buffer(buffer) => {
                let overlaps = |other: &&Arg| matches!(other, Arg::Buffer(other) if overlap(buffer, other));
                let fits = (1..=Assumptions::COMPACT_SIZE).contains(&buffer.size());
                shown.compact |= bit(fits && buffer.is_aligned(Assumptions::MULTIPLE));
                shown.bindable |= bit(buffer.size() <= limits.storage_buffer_range.into());
                shown.apart |= bit(args.iter().filter(overlaps).count() <= 1);
            }
            Arg::Bytes(bytes) if matches!(bytes.len(), 4 | 8) => {
                shown.multiples |= bit(u32::from(bytes[0]).is_multiple_of(Assumptions::MULTIPLE));
            }
            _ => {}
        }
    }
    shown
}
