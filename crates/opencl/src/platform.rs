//! The one platform. It finds its devices when first asked, so a host that only lists platforms
//! never opens Vulkan.

use crate::device::Device;
use crate::error::{Error, Result, fail, require};
use crate::ffi::{Handle, Info, Kind, Out, Raw, Ref, named_version, version};
use crate::log;
use opencl_sys::*;
use spiracl::runtime::Instance;
use std::sync::{LazyLock, OnceLock};

pub const VERSION: &str = concat!("OpenCL 3.0 spiracl ", env!("CARGO_PKG_VERSION"));

/// The extensions that every device has, and that are not part of the language.
pub const EXTENSIONS: [&str; 7] = [
    "cl_khr_icd",
    "cl_khr_create_command_queue",
    "cl_khr_device_uuid",
    "cl_khr_extended_versioning",
    "cl_khr_il_program",
    "cl_khr_spirv_linkonce_odr",
    "cl_khr_spirv_no_integer_wrap_decoration",
];

pub static PLATFORM: LazyLock<Ref<Platform>> =
    LazyLock::new(|| Ref::new(Platform { devices: OnceLock::new() }));

pub struct Platform {
    devices: OnceLock<Vec<Ref<Device>>>,
}

impl Kind for Platform {
    const INVALID: cl_int = CL_INVALID_PLATFORM;
}

impl Platform {
    /// The first is the default. There are none without a Vulkan driver.
    pub fn devices(&self) -> &[Ref<Device>] {
        self.devices.get_or_init(|| {
            let profile = spiracl::host::profile_from_environment().unwrap_or_else(|error| {
                log::always(format_args!("{error}"));
                None
            });
            let adapters =
                Instance::from_environment().and_then(|instance| instance.adapters()).map_err(Error::from);
            adapters.into_iter().flatten().map(|adapter| Ref::new(Device::new(adapter, profile))).collect()
        })
    }
}

/// Null means this platform too.
pub fn check(platform: &Handle<Platform>) -> Result<()> {
    if platform.is_null() { Ok(()) } else { platform.get().map(drop) }
}

pub fn get_ids(room: cl_uint, platforms: Out<Raw>, count: Out<cl_uint>) -> Result<()> {
    require(if platforms.is_null() { !count.is_null() } else { room != 0 }, CL_INVALID_VALUE)?;
    platforms.set_list(room, &count, vec![PLATFORM.raw()]);
    Ok(())
}

pub fn get_info(platform: Handle<Platform>, name: cl_platform_info) -> Result<Info> {
    check(&platform)?;
    Ok(match name {
        CL_PLATFORM_PROFILE => "FULL_PROFILE".into(),
        CL_PLATFORM_VERSION => VERSION.into(),
        CL_PLATFORM_NUMERIC_VERSION => version(3, 0).into(),
        CL_PLATFORM_NAME | CL_PLATFORM_VENDOR => "spiracl".into(),
        CL_PLATFORM_EXTENSIONS => EXTENSIONS.join(" ").into(),
        CL_PLATFORM_EXTENSIONS_WITH_VERSION => {
            EXTENSIONS.map(|name| named_version(name, version(1, 0))).into()
        }
        CL_PLATFORM_HOST_TIMER_RESOLUTION => 0u64.into(),
        CL_PLATFORM_ICD_SUFFIX_KHR => "SPIRACL".into(),
        _ => return fail(CL_INVALID_VALUE),
    })
}

/// The compiler holds nothing between builds.
pub fn unload_compiler() -> Result<()> {
    Ok(())
}

pub fn unload_platform_compiler(_: Ref<Platform>) -> Result<()> {
    unload_compiler()
}
