//! Contexts.

use crate::device::{self, Device};
use crate::error::{OrCode, Result, fail, require};
use crate::ffi::{
    Callback, ContextNotify, Destructors, Handles, HostPtr, In, Info, Kind, ObjectNotify, Raw, Ref,
};
use crate::platform::PLATFORM;
use crate::queue::Blocked;
use opencl_sys::*;

pub struct Context {
    pub devices: Vec<Ref<Device>>,
    /// Hears of the failures that no call can return.
    pub notify: Callback<ContextNotify>,
    pub blocked: Blocked,
    properties: Vec<cl_context_properties>,
    destructors: Destructors,
}

impl Kind for Context {
    const INVALID: cl_int = CL_INVALID_CONTEXT;

    fn destroy(&mut self, handle: Raw) {
        self.destructors.schedule(handle);
    }
}

impl Context {
    pub fn index_of(&self, device: &Ref<Device>) -> Result<usize> {
        self.devices.iter().position(|own| own == device).or_code(CL_INVALID_DEVICE)
    }

    pub fn require_images(&self) -> Result<()> {
        require(self.devices.iter().any(|device| device.has_images()), CL_INVALID_OPERATION)
    }
}

/// The names and values in a list of properties. A repeated name is the error `invalid`.
pub fn property_pairs<T: PartialEq + Copy>(list: &[T], invalid: cl_int) -> Result<&[[T; 2]]> {
    let pairs = list.as_chunks::<2>().0;
    let repeats = |index: usize| pairs[..index].iter().any(|earlier| earlier[0] == pairs[index][0]);
    require(!(0..pairs.len()).any(repeats), invalid).map(|()| pairs)
}

fn check_properties(properties: &In<cl_context_properties>) -> Result<Vec<cl_context_properties>> {
    let properties = properties.properties();
    for &[name, value] in property_pairs(&properties, CL_INVALID_PROPERTY)? {
        match name {
            CL_CONTEXT_PLATFORM => require(value as usize == PLATFORM.raw().addr(), CL_INVALID_PLATFORM)?,
            CL_CONTEXT_INTEROP_USER_SYNC => require(matches!(value, 0 | 1), CL_INVALID_PROPERTY)?,
            _ => return fail(CL_INVALID_PROPERTY),
        }
    }
    Ok(properties)
}

fn open(
    properties: Vec<cl_context_properties>,
    listed: Vec<Ref<Device>>,
    notify: Callback<ContextNotify>,
) -> Result<Ref<Context>> {
    let mut devices = Vec::new();
    for device in listed {
        device.target().ok().or_code(CL_DEVICE_NOT_AVAILABLE)?;
        if !devices.contains(&device) {
            devices.push(device);
        }
    }
    Ok(Ref::new(Context {
        devices,
        notify,
        blocked: Blocked::default(),
        properties,
        destructors: Destructors::default(),
    }))
}

pub fn create(
    properties: In<cl_context_properties>,
    count: cl_uint,
    devices: Handles<Device>,
    notify: Callback<ContextNotify>,
    data: HostPtr,
) -> Result<Ref<Context>> {
    let (properties, notify) = (check_properties(&properties)?, notify.with(data)?);
    require(count != 0, CL_INVALID_VALUE)?;
    open(properties, devices.get(count, CL_INVALID_VALUE)?, notify)
}

pub fn create_from_type(
    properties: In<cl_context_properties>,
    types: cl_device_type,
    notify: Callback<ContextNotify>,
    data: HostPtr,
) -> Result<Ref<Context>> {
    let (properties, notify) = (check_properties(&properties)?, notify.with(data)?);
    open(properties, device::of_type(types)?, notify)
}

pub fn get_info(context: Ref<Context>, name: cl_context_info) -> Result<Info> {
    Ok(match name {
        CL_CONTEXT_REFERENCE_COUNT => context.references().into(),
        CL_CONTEXT_NUM_DEVICES => (context.devices.len() as cl_uint).into(),
        CL_CONTEXT_DEVICES => (&context.devices).into(),
        CL_CONTEXT_PROPERTIES => (&context.properties).into(),
        _ => return fail(CL_INVALID_VALUE),
    })
}

pub fn set_destructor_callback(
    context: Ref<Context>,
    callback: Callback<ObjectNotify>,
    data: HostPtr,
) -> Result<()> {
    context.destructors.add(callback, data)
}
