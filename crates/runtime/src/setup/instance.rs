//! The Vulkan loader, opened at run time, and the validation layer's messages.

use super::mask::Mask;
use crate::{Adapter, Error, Result};
use ash::vk;
use parking_lot::Mutex;
use std::ffi::{CStr, c_void};
use std::sync::Arc;

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// The newest version whose rules this crate follows.
const NEWEST_VERSION: u32 = vk::API_VERSION_1_3;

/// A connection to the Vulkan loader.
#[derive(Clone)]
pub struct Instance(Arc<Shared>);

struct Shared {
    raw: ash::Instance,
    version: u32,
    mask: Mask,
    messenger: Option<(ash::ext::debug_utils::Instance, vk::DebugUtilsMessengerEXT)>,
    /// Boxed because the layer's callback keeps its address.
    messages: Box<Mutex<String>>,
    _loader: ash::Entry,
}

impl Instance {
    /// Like [`Instance::new`], validating if the variable `SPIRACL_VALIDATE` is set and not `0`.
    pub fn from_environment() -> Result<Self> {
        Self::new(std::env::var_os("SPIRACL_VALIDATE").is_some_and(|value| !value.is_empty() && value != "0"))
    }

    /// With `validate`, the Khronos validation layer checks every call and all synchronization, and
    /// whatever it says makes the next wait, or the making of a module or pipeline, fail. Devices lack
    /// the features that the variable `SPIRACL_WITHOUT` lists.
    pub fn new(validate: bool) -> Result<Self> {
        let mask = Mask::from_environment()?;
        // SAFETY: this loads the system's Vulkan loader, which `Shared` keeps open while it is in use.
        let loader = unsafe { ash::Entry::load() }
            .map_err(|error| Error::NoDevice(format!("the Vulkan loader cannot be opened ({error})")))?;
        // SAFETY: both queries take no arguments.
        let (version, extensions) = unsafe {
            (loader.try_enumerate_instance_version()?, loader.enumerate_instance_extension_properties(None)?)
        };
        let Some(version) = version.map(|version| version.min(NEWEST_VERSION).min(mask.version)) else {
            return Err(Error::NoDevice("the Vulkan loader is older than version 1.1".into()));
        };

        let application = vk::ApplicationInfo::default().engine_name(c"spiracl").api_version(version);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        let mut enabled = Vec::new();
        // Drivers layered on another API, such as MoltenVK, are listed only on request.
        let portability = ash::khr::portability_enumeration::NAME;
        if extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(portability)) {
            enabled.push(portability.as_ptr());
            info.flags |= vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR;
        }
        let layers = [VALIDATION_LAYER.as_ptr()];
        let settings = [c"validate_sync", c"syncval_shader_accesses_heuristic"].map(switch_on);
        let mut settings = vk::LayerSettingsCreateInfoEXT::default().settings(&settings);
        if validate {
            // The layer reads its settings without their extension, which older loaders refuse.
            enabled.push(ash::ext::debug_utils::NAME.as_ptr());
            info = info.enabled_layer_names(&layers).push_next(&mut settings);
        }
        // SAFETY: everything that `info` points to outlives the call.
        let raw = match unsafe { loader.create_instance(&info.enabled_extension_names(&enabled), None) } {
            Ok(raw) => raw,
            Err(vk::Result::ERROR_LAYER_NOT_PRESENT) => return Err(Error::NoValidationLayer),
            Err(error) => return Err(Error::NoDevice(format!("no Vulkan driver answers ({error:?})"))),
        };
        let mut shared =
            Shared { raw, version, mask, messenger: None, messages: Box::default(), _loader: loader };
        if validate {
            shared.listen()?;
        }
        Ok(Self(Arc::new(shared)))
    }

    /// The devices that can run kernels, the most capable kind first.
    pub fn adapters(&self) -> Result<Vec<Adapter>> {
        // SAFETY: the instance is alive.
        let physical = unsafe { self.raw().enumerate_physical_devices() }
            .map_err(|error| Error::NoDevice(format!("the Vulkan drivers list none ({error:?})")))?;
        let mut adapters: Vec<_> = physical.into_iter().filter_map(|raw| Adapter::query(self, raw)).collect();
        adapters.sort_by_key(|adapter| adapter.info.kind);
        Ok(adapters)
    }

    /// The first of [`Instance::adapters`].
    pub fn default_adapter(&self) -> Result<Adapter> {
        let first = self.adapters()?.into_iter().next();
        first.ok_or(Error::NoDevice("no driver has a Vulkan 1.1 device with a compute queue".into()))
    }

    /// Fails with whatever the validation layer has said since the last check.
    pub fn check(&self) -> Result<()> {
        if self.0.messenger.is_none() {
            return Ok(());
        }
        let messages = std::mem::take(&mut *self.0.messages.lock());
        if messages.is_empty() { Ok(()) } else { Err(Error::Validation(messages)) }
    }

    pub(crate) fn raw(&self) -> &ash::Instance {
        &self.0.raw
    }

    pub(super) fn mask(&self) -> &Mask {
        &self.0.mask
    }

    pub(crate) fn version(&self) -> u32 {
        self.0.version
    }
}

fn switch_on(name: &'static CStr) -> vk::LayerSettingEXT<'static> {
    let mut setting = vk::LayerSettingEXT::default().layer_name(VALIDATION_LAYER).setting_name(name);
    setting.ty = vk::LayerSettingTypeEXT::BOOL32;
    setting.value_count = 1;
    setting.p_values = std::ptr::from_ref::<vk::Bool32>(&vk::TRUE).cast();
    setting
}

impl Shared {
    fn listen(&mut self) -> Result<()> {
        use vk::DebugUtilsMessageSeverityFlagsEXT as Severity;
        let functions = ash::ext::debug_utils::Instance::new(&self._loader, &self.raw);
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::ERROR | Severity::WARNING)
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(collect_message))
            .user_data(std::ptr::from_ref(&*self.messages).cast_mut().cast());
        // SAFETY: the extension is enabled, and `messages` outlives the messenger.
        let messenger = unsafe { functions.create_debug_utils_messenger(&info, None) }?;
        self.messenger = Some((functions, messenger));
        Ok(())
    }
}

unsafe extern "system" fn collect_message(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    messages: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and the pointer that `listen` registered.
    let (text, messages) = unsafe { ((*data).message_as_c_str(), &*messages.cast::<Mutex<String>>()) };
    messages.lock().extend([&*text.unwrap_or_default().to_string_lossy(), "\n"]);
    // Refusing the call keeps an invalid module away from the driver, which may crash on it.
    vk::TRUE
}

impl Drop for Shared {
    fn drop(&mut self) {
        // SAFETY: every device holds the instance, so none is left.
        unsafe {
            if let Some((functions, messenger)) = &self.messenger {
                functions.destroy_debug_utils_messenger(*messenger, None);
            }
            self.raw.destroy_instance(None);
        }
        // Nobody is left to return these to.
        eprint!("{}", self.messages.get_mut());
    }
}
