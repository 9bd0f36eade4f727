//! Compiler options that suit one device.

use super::{Error, Executable};
use crate::options::{Arch, Extension, Features, FloatWidths, Math, Profile, SpirvVersion, Standard};
use crate::runtime::{Device, DeviceInfo, DeviceKind};
use crate::{Includes, MemoryIncludes, Options, Program, Source};

/// The profile that the variable `SPIRACL_PROFILE` names, if it is set.
pub fn profile_from_environment() -> Result<Option<Profile>, crate::Error> {
    let value = std::env::var_os("SPIRACL_PROFILE").filter(|value| !value.is_empty());
    let parsed = value.map(|value| value.to_string_lossy().parse::<Profile>()).transpose();
    parsed.map_err(|error| crate::Error::new(format_args!("SPIRACL_PROFILE: {error}")))
}

/// What a device and this runtime can do, as options. Without a profile, the device's best is used.
pub fn device_options(info: &DeviceInfo, profile: Option<Profile>) -> Options {
    let mut options = Options { device: info.features, ..Options::default() };
    options.language.features = Features::All;
    options.output.kernel_argument_info = true;
    options.output.spirv_version = Some(match info.spirv_minor_version {
        ..=3 => SpirvVersion::V1_3,
        4 => SpirvVersion::V1_4,
        5 => SpirvVersion::V1_5,
        _ => SpirvVersion::V1_6,
    });

    // Khronos's tests let a GPU's samplers round in their own way, but not a CPU's.
    options.workarounds.wrap_integer_reads = info.kind == DeviceKind::Cpu;

    let lacking = [
        (Extension::ReadWriteImages, info.read_write_images),
        (Extension::KhrSubgroupClusteredReduce, info.subgroup_clusters),
    ];
    options.language.unannounced = lacking.iter().filter(|entry| !entry.1).map(|entry| entry.0).collect();

    let interface = &mut options.interface;
    interface.profile =
        profile.unwrap_or(if info.device_addresses { Profile::Native } else { Profile::Portable });
    interface.arch = (!info.device_addresses).then_some(Arch::Spir);
    interface.arm_non_uniform_work_group_size = true;
    interface.global_offset = true;
    interface.printf = true;
    interface.module_constants_in_storage_buffer = true;

    let device = &mut options.device;
    // OpenCL lets `float` denormals be flushed, which is faster on some devices, but not `double` ones.
    device.denorm_flush_to_zero = FloatWidths::NONE;
    device.denorm_preserve.float &= !info.independent_denormals;
    if interface.profile == Profile::Portable {
        device.float_atomics = false;
        device.integer_dot_product = false;
    }
    options
}

fn needs_uniform_groups(options: &Options) -> bool {
    options.language.standard < Standard::Cl2_0 || options.interface.uniform_work_group_size
}

/// The runtime splits long ranges whatever the program asks for.
fn splittable(options: &Options) -> Options {
    let mut options = options.clone();
    options.interface.uniform_work_group_size = false;
    options
}

/// A device to build programs for.
pub struct Target {
    device: Device,
    options: Options,
}

impl Target {
    /// Without a profile, the device's best is used.
    pub fn new(device: Device, profile: Option<Profile>) -> Self {
        Self { options: device_options(device.info(), profile), device }
    }

    /// The device.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The options to start from: add build options to a copy.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Compiles and links `sources`. Each kernel is lowered when it is first used.
    pub fn build(
        &self,
        sources: Vec<Source>,
        options: &Options,
        includes: &dyn Includes,
    ) -> Result<Executable, Error> {
        let program = Program::compile(sources, &splittable(options), includes)?;
        Ok(Executable::from_program(&self.device, program, needs_uniform_groups(options)))
    }

    /// Compiles each unit, which includes nothing, under its own options, and links them.
    pub fn link(&self, units: &[(Source, Options)]) -> Result<Executable, Error> {
        let mut options = splittable(units.first().map_or(self.options(), |(_, first)| first));
        // The math library serves every unit, so it may relax only what they all allow.
        if units.iter().any(|(_, own)| own.math != options.math) {
            let exact = units.iter().any(|(_, own)| own.math.correctly_rounded_divide_sqrt);
            options.math = Math { correctly_rounded_divide_sqrt: exact, ..Math::default() };
        }
        let program = Program::link(units, &options, &MemoryIncludes::new())?;
        let uniform = units.iter().any(|(_, own)| needs_uniform_groups(own));
        Ok(Executable::from_program(&self.device, program, uniform))
    }

    /// Takes a finished Vulkan module that has clspv's reflection.
    pub fn load(&self, words: &[u32]) -> Result<Executable, Error> {
        Executable::from_module(&self.device, words)
    }
}
