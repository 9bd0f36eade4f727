//! Devices. Each is opened by its first context, and stays open.

mod info;

pub use info::get_info;

use crate::error::{Result, fail, require};
use crate::ffi::{self, Handle, Ignored, Kind, Out, Raw, Ref};
use crate::platform::{self, PLATFORM, Platform};
use crate::queue::Completions;
use opencl_sys::*;
use spiracl::Options;
use spiracl::host::{Target, device_options};
use spiracl::options::{Extension, Profile, Standard};
use spiracl::runtime::{self, Adapter, DeviceKind};
use std::sync::OnceLock;

pub struct Device {
    pub adapter: Adapter,
    /// The options of an OpenCL C 3.0 program, from which the device's abilities are reported.
    abilities: Options,
    profile: Option<Profile>,
    target: OnceLock<Result<Target>>,
    pub completions: Completions,
}

impl Kind for Device {
    const INVALID: cl_int = CL_INVALID_DEVICE;
}

/// The options that every program starts from, and from which the device's extensions are reported.
pub fn for_driver(mut options: Options) -> Options {
    options.language.device_version = Some(300);
    // These promise more than the language: independent progress, device queries, or another kind of device.
    let unreported = [
        Extension::KhrSubgroups,
        Extension::ExtFloatAtomics,
        Extension::ArmNonUniformWorkGroupSize,
        Extension::EmbeddedInt64,
    ];
    let lacking =
        Extension::ALL.iter().copied().filter(|&known| options.language.unannounced.contains(known));
    options.language.unannounced = lacking.chain(unreported).collect();
    options.output.kernel_argument_info = false;
    options
}

impl Device {
    pub fn new(adapter: Adapter, profile: Option<Profile>) -> Self {
        let mut abilities = for_driver(device_options(&adapter.info, profile));
        abilities.language.standard = Standard::Cl3_0;
        Self { adapter, abilities, profile, target: OnceLock::new(), completions: Completions::default() }
    }

    pub fn target(&self) -> Result<&Target> {
        let open = || {
            let device = self.adapter.open()?;
            device.set_printf_sink(ffi::print);
            Ok(Target::new(device, self.profile))
        };
        self.target.get_or_init(open).as_ref().map_err(|&error| error)
    }

    pub fn runtime(&self) -> Result<&runtime::Device> {
        Ok(self.target()?.device())
    }

    pub fn limits(&self) -> &runtime::Limits {
        &self.adapter.info.limits
    }

    pub fn has_images(&self) -> bool {
        self.abilities.device.images
    }

    pub fn has_subgroups(&self) -> bool {
        self.abilities.device.subgroups
    }

    pub fn address_bits(&self) -> u32 {
        self.abilities.pointer_bits()
    }

    pub fn max_allocation(&self) -> u64 {
        let descriptor = if self.abilities.device_addresses() {
            u64::MAX
        } else {
            self.limits().storage_buffer_range.into()
        };
        self.limits().buffer_size.min(descriptor)
    }

    fn device_type(&self) -> cl_device_type {
        match self.adapter.info.kind {
            DeviceKind::Cpu => CL_DEVICE_TYPE_CPU,
            DeviceKind::Other => CL_DEVICE_TYPE_ACCELERATOR,
            _ => CL_DEVICE_TYPE_GPU,
        }
    }
}

/// The devices of any of these types. It is an error if there is none.
pub fn of_type(types: cl_device_type) -> Result<Vec<Ref<Device>>> {
    let known = CL_DEVICE_TYPE_DEFAULT
        | CL_DEVICE_TYPE_CPU
        | CL_DEVICE_TYPE_GPU
        | CL_DEVICE_TYPE_ACCELERATOR
        | CL_DEVICE_TYPE_CUSTOM;
    require(types == CL_DEVICE_TYPE_ALL || (types != 0 && types & !known == 0), CL_INVALID_DEVICE_TYPE)?;
    let matches = |(index, device): &(usize, &Ref<Device>)| {
        types & (device.device_type() | if *index == 0 { CL_DEVICE_TYPE_DEFAULT } else { 0 }) != 0
    };
    let devices: Vec<_> =
        PLATFORM.devices().iter().enumerate().filter(matches).map(|(_, device)| device.clone()).collect();
    require(!devices.is_empty(), CL_DEVICE_NOT_FOUND).map(|()| devices)
}

pub fn get_ids(
    platform: Handle<Platform>,
    types: cl_device_type,
    room: cl_uint,
    devices: Out<Raw>,
    count: Out<cl_uint>,
) -> Result<()> {
    platform::check(&platform)?;
    require(if devices.is_null() { !count.is_null() } else { room != 0 }, CL_INVALID_VALUE)?;
    // Many hosts read the count without looking at the code.
    let found = of_type(types).inspect_err(|_| count.set(0))?;
    devices.set_list(room, &count, found.iter().map(Ref::raw).collect());
    Ok(())
}

/// No device can be partitioned, so no properties are valid.
pub fn create_sub_devices(
    _: Ref<Device>,
    _: Ignored<*const isize>,
    _: cl_uint,
    _: Out<Raw>,
    _: Out<cl_uint>,
) -> Result<()> {
    fail(CL_INVALID_VALUE)
}

/// Only sub-devices count their references.
pub fn retain_or_release(_: Ref<Device>) -> Result<()> {
    Ok(())
}
