//! `SPIRACL_WITHOUT`: features to do without, to test a poorer device or to avoid a driver's fault.
//!
//! They are struck from what Vulkan reports. So they are not enabled either, and the validation layer
//! objects to any use of them.

use super::features;
use super::info::Report;
use crate::{Error, Result};
use ash::vk::{self, FALSE};

type Strike = fn(&mut Report);

/// The names that do not touch a report, but the instance.
const VERSIONS: [(&str, u32); 2] = [("vulkan-1.2", vk::API_VERSION_1_1), ("vulkan-1.3", vk::API_VERSION_1_2)];

const FEATURES: &[(&str, Strike)] = &[
    ("addresses", |report| report.features.addresses = Default::default()),
    ("dot-product", |report| report.features.dot_product = Default::default()),
    ("float-atomics", |report| report.features.atomic_float = Default::default()),
    ("float-controls", |report| report.properties.floats = Default::default()),
    ("fp16", |report| report.features.narrow.shader_float16 = FALSE),
    ("fp64", |report| report.core_features.shader_float64 = FALSE),
    ("high-limits", lower_limits),
    ("int8", |report| report.features.narrow.shader_int8 = FALSE),
    ("int16", |report| report.core_features.shader_int16 = FALSE),
    ("int64", |report| {
        report.core_features.shader_int64 = FALSE;
        report.features.atomic_int64 = Default::default();
    }),
    ("int64-atomics", |report| report.features.atomic_int64 = Default::default()),
    ("push-descriptors", |report| {
        report
            .support
            .extensions
            .retain(|listed| listed.extension_name_as_c_str() != Ok(features::PUSH_DESCRIPTOR.0));
        report.properties.push_descriptors = Default::default();
    }),
    ("std430-uniforms", |report| report.features.uniform_layout = Default::default()),
    ("storage8", |report| report.features.storage_8bit = Default::default()),
    ("storage16", |report| report.features.storage_16bit = Default::default()),
    ("subgroups", |report| report.features.subgroup_types = Default::default()),
    ("timestamps", |report| report.timestamp_bits = 0),
    ("unformatted-reads", |report| report.core_features.shader_storage_image_read_without_format = FALSE),
    ("unformatted-writes", |report| report.core_features.shader_storage_image_write_without_format = FALSE),
    ("unified-memory", |report| report.unified_memory = false),
];

/// The least that Vulkan allows, of the limits that the runtime works around.
fn lower_limits(report: &mut Report) {
    let limits = &mut report.core_properties.limits;
    limits.max_push_constants_size = 128;
    limits.max_uniform_buffer_range = 16 << 10;
    limits.max_bound_descriptor_sets = 4;
    limits.max_compute_work_group_count = [65535; 3];
    limits.min_storage_buffer_offset_alignment = 256;
}

pub(super) struct Mask {
    /// The newest version of Vulkan that is left.
    pub version: u32,
    strikes: Vec<Strike>,
}

impl Mask {
    pub fn from_environment() -> Result<Self> {
        let mut mask = Self { version: u32::MAX, strikes: Vec::new() };
        let list = std::env::var_os("SPIRACL_WITHOUT").unwrap_or_default();
        for name in list.to_string_lossy().split(',').filter(|name| !name.is_empty()) {
            if let Some(&(_, version)) = VERSIONS.iter().find(|known| known.0 == name) {
                mask.version = mask.version.min(version);
            } else if let Some(&(_, strike)) = FEATURES.iter().find(|known| known.0 == name) {
                mask.strikes.push(strike);
            } else {
                let known = FEATURES.iter().map(|known| known.0).chain(VERSIONS.map(|known| known.0));
                return Err(Error::NoFeature { name: name.into(), known: known.collect() });
            }
        }
        Ok(mask)
    }

    pub fn apply(&self, report: &mut Report) {
        self.strikes.iter().for_each(|strike| strike(report));
    }
}
