//! The work-items of a launch.
//!
//! Vulkan dispatches a limited number of equal work-groups. So each axis is cut into its whole groups
//! and its remainder, giving up to eight *regions* with a pipeline each, and each region is cut again
//! into dispatches. Push constants tell the kernel where in the range it is.

use crate::Limits;
use smallvec::SmallVec;

/// Enough work-items to hide latency, and few enough to leave each one its registers.
const TARGET_GROUP: u32 = 256;

/// An N-dimensional range. Axes beyond `dimensions` have size 1 and offset 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub dimensions: u32,
    pub global: [u32; 3],
    pub offset: [u32; 3],
    /// The work-group size. Without one, the kernel's required size or a good one is used.
    pub local: Option<[u32; 3]>,
    /// Whether every work-group must have the same size, as before OpenCL C 2.0.
    pub uniform: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RangeError {
    #[error("a range has 1, 2 or 3 dimensions")]
    Dimensions,
    #[error("global ids must be below 2^32")]
    TooLarge,
    #[error("the work-group size {local:?} must be between 1 and {most:?} along each axis")]
    ItemSize { local: [u32; 3], most: [u32; 3] },
    #[error("the work-group size {local:?} is more than the device's {most} work-items")]
    GroupSize { local: [u32; 3], most: u32 },
    #[error("the kernel requires the work-group size {0:?}")]
    Required([u32; 3]),
    #[error("the work-group size {local:?} must divide the global size {global:?}")]
    NonUniform { local: [u32; 3], global: [u32; 3] },
    #[error("the module was compiled without -global-offset")]
    NoOffset,
    #[error(
        "the range needs several dispatches, and the module was compiled without -cl-arm-non-uniform-work-group-size"
    )]
    NoRegions,
}

/// Equal work-groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Region {
    pub local: [u32; 3],
    pub first_group: [u32; 3],
    pub groups: [u32; 3],
}

fn padded(sizes: &[u32], rest: u32) -> [u32; 3] {
    std::array::from_fn(|axis| sizes.get(axis).copied().unwrap_or(rest))
}

impl Range {
    /// A range with as many dimensions as `global` has sizes.
    pub fn new(global: &[u32]) -> Self {
        Self {
            dimensions: global.len() as u32,
            global: padded(global, 1),
            offset: [0; 3],
            local: None,
            uniform: false,
        }
    }

    pub fn with_local(self, local: &[u32]) -> Self {
        Self { local: Some(padded(local, 1)), ..self }
    }

    pub fn with_offset(self, offset: &[u32]) -> Self {
        Self { offset: padded(offset, 0), ..self }
    }

    /// Checks the range, and gives the work-group size for a kernel that may require one.
    pub fn local_size(&self, required: Option<[u32; 3]>, limits: &Limits) -> Result<[u32; 3], RangeError> {
        if !(1..=3).contains(&self.dimensions) {
            return Err(RangeError::Dimensions);
        }
        if (0..3).any(|axis| u64::from(self.global[axis]) + u64::from(self.offset[axis]) > 1 << 32) {
            return Err(RangeError::TooLarge);
        }
        let local = self.local.or(required).unwrap_or_else(|| self.choose_local(limits));
        if let Some(required) = required.filter(|&required| required != local) {
            return Err(RangeError::Required(required));
        }
        if (0..3).any(|axis| !(1..=limits.workgroup_size[axis]).contains(&local[axis])) {
            return Err(RangeError::ItemSize { local, most: limits.workgroup_size });
        }
        if local.into_iter().fold(1, u32::saturating_mul) > limits.workgroup_items {
            return Err(RangeError::GroupSize { local, most: limits.workgroup_items });
        }
        if self.uniform && (0..3).any(|axis| !self.global[axis].is_multiple_of(local[axis])) {
            return Err(RangeError::NonUniform { local, global: self.global });
        }
        Ok(local)
    }

    /// Prefers, in turn: powers of two that divide the range, since few pipelines then serve many
    /// ranges; any divisors; and if those leave subgroups mostly idle, uneven groups.
    fn choose_local(&self, limits: &Limits) -> [u32; 3] {
        let target = TARGET_GROUP.min(limits.workgroup_items);
        let global = self.global.map(|size| size.max(1));
        let fill = |fit: fn(u32, u32) -> u32| {
            let mut local = [1; 3];
            // One subgroup along x first, so that images and matrices get tiles rather than lines.
            for (axis, most) in [(0, limits.subgroup_size.max(16)), (1, target), (2, target), (0, target)] {
                let room = target / (local.iter().product::<u32>() / local[axis]);
                local[axis] = fit(global[axis], most.min(room).min(limits.workgroup_size[axis]).max(1));
            }
            local
        };
        let enough = global.into_iter().fold(1, u32::saturating_mul).min(64).min(target);
        let is_enough = |local: &[u32; 3]| local.iter().product::<u32>() >= enough;
        let powers = fill(|size, most| 1 << size.trailing_zeros().min(most.ilog2()));
        if is_enough(&powers) {
            return powers;
        }
        let divisors = fill(|size, most| (1..=most).rev().find(|divisor| size % divisor == 0).unwrap_or(1));
        if self.uniform || is_enough(&divisors) { divisors } else { fill(u32::min) }
    }

    pub(super) fn regions(&self, local: [u32; 3]) -> SmallVec<[Region; 8]> {
        let region = |remainders: u32| {
            let mut region = Region { local, first_group: [0; 3], groups: [0; 3] };
            for (axis, local) in local.into_iter().enumerate() {
                let (whole, rest) = (self.global[axis] / local, self.global[axis] % local);
                (region.local[axis], region.first_group[axis], region.groups[axis]) =
                    if remainders >> axis & 1 == 0 { (local, 0, whole) } else { (rest, whole, rest.min(1)) };
            }
            region
        };
        (0..8).map(region).filter(|region| !region.groups.contains(&0)).collect()
    }
}

impl Region {
    /// Parts of at most `most` groups along each axis.
    pub fn dispatches(self, most: [u32; 3]) -> impl Iterator<Item = Region> {
        let along = move |axis: usize| {
            let starts = (0..self.groups[axis]).step_by(most[axis] as usize);
            starts
                .map(move |start| (self.first_group[axis] + start, most[axis].min(self.groups[axis] - start)))
        };
        along(2).flat_map(move |z| {
            along(1).flat_map(move |y| {
                along(0).map(move |x| Region {
                    first_group: [x.0, y.0, z.0],
                    groups: [x.1, y.1, z.1],
                    ..self
                })
            })
        })
    }
}
