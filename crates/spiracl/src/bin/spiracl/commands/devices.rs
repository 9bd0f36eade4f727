//! `spiracl devices`: the Vulkan devices, and what each offers a kernel.

use std::process::ExitCode;

use anyhow::Result;
use spiracl::runtime::{DeviceInfo, DeviceKind, Instance};

pub fn run() -> Result<ExitCode> {
    let instance = Instance::from_environment()?;
    instance.default_adapter()?;
    for (index, adapter) in instance.adapters()?.iter().enumerate() {
        describe(index, &adapter.info);
    }
    Ok(ExitCode::SUCCESS)
}

fn describe(index: usize, info: &DeviceInfo) {
    let DeviceInfo { features, limits, vulkan_version: (major, minor), .. } = info;
    let kind = match info.kind {
        DeviceKind::DiscreteGpu => "discrete GPU",
        DeviceKind::IntegratedGpu => "integrated GPU",
        DeviceKind::VirtualGpu => "virtual GPU",
        DeviceKind::Cpu => "CPU",
        DeviceKind::Other => "other",
    };
    let optional = [
        ("half", features.fp16),
        ("double", features.fp64),
        ("long", features.int64),
        ("images", features.images),
        ("subgroups", features.subgroups),
        ("64-bit atomics", features.int64_atomics),
        ("float atomics", features.float_atomics),
        ("8-bit storage", features.storage_8bit.storage_buffer),
        ("16-bit storage", features.storage_16bit.storage_buffer),
        ("dot products", features.integer_dot_product),
        ("device addresses", info.device_addresses),
    ];
    let names = |present| {
        optional.iter().filter(|(_, has)| *has == present).map(|(name, _)| *name).collect::<Vec<_>>()
    };
    let units = info.compute_units.map(|units| format!(", {units} compute units")).unwrap_or_default();
    let sharing = if info.unified_memory { " shared with the host" } else { "" };

    println!("{index}: {}", info.name);
    println!("   kind        {kind}{units}");
    println!(
        "   driver      {}; Vulkan {major}.{minor}, SPIR-V 1.{}",
        info.driver.trim(),
        info.spirv_minor_version
    );
    println!("   memory      {} MiB{sharing}; {} KiB local", limits.memory >> 20, limits.local_memory >> 10);
    println!(
        "   work-group  up to {} work-items, in subgroups of {}",
        limits.workgroup_items, limits.subgroup_size
    );
    for (label, names) in [("has  ", names(true)), ("lacks", names(false))] {
        if !names.is_empty() {
            println!("   {label}       {}", names.join(", "));
        }
    }
}
