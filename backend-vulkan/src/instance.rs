//! The instance and its validation layer.

use crate::error::failure;
use crate::{InitError, Validation, ValidationLog, VulkanConfig, Window, quirks};
use ash::{ext, khr, vk};
use fire_core::backend::{DeviceError, DeviceResult};
use raw_window_handle::HandleError;
use std::ffi::CStr;

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// Enabled where present, so that a window of any system can be attached later.
const WINDOW_SYSTEMS: [&CStr; 6] = [
    khr::android_surface::NAME,
    khr::wayland_surface::NAME,
    khr::win32_surface::NAME,
    khr::xcb_surface::NAME,
    khr::xlib_surface::NAME,
    ext::metal_surface::NAME,
];

/// Each instance extension with the device extension that needs it. The KHR pair is newer than
/// ash's headers, and has the same structures.
pub(crate) const MAINTENANCE: [(&CStr, &CStr); 2] = [
    (ext::surface_maintenance1::NAME, ext::swapchain_maintenance1::NAME),
    (c"VK_KHR_surface_maintenance1", c"VK_KHR_swapchain_maintenance1"),
];

/// Sync validation, between submissions and of shaders too, in a layer that has `VK_EXT_layer_settings`.
const SYNC_SETTINGS: [&CStr; 3] =
    [c"validate_sync", c"syncval_submit_time_validation", c"syncval_shader_accesses_heuristic"];

/// The extensions that an instance, layer or device offers.
#[derive(Default)]
pub(crate) struct Extensions(pub(crate) Vec<vk::ExtensionProperties>);

impl Extensions {
    pub(crate) fn has(&self, name: &CStr) -> bool {
        self.0.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
    }
}

pub(crate) struct Instance {
    pub(crate) raw: ash::Instance,
    /// Callable only on a surface, which cannot exist without the extension.
    pub(crate) surfaces: khr::surface::Instance,
    enabled: Vec<&'static CStr>,
    messenger: Option<(ext::debug_utils::Instance, vk::DebugUtilsMessengerEXT)>,
    /// The layer writes here until the instance is gone.
    log: ValidationLog,
    /// Keeps the loader library in memory.
    entry: ash::Entry,
}

impl Instance {
    pub(crate) fn new(config: &VulkanConfig) -> Result<Self, InitError> {
        let entry = load()?;
        quirks::keep_drivers_loaded(&entry);
        #[cfg(feature = "fault-injection")]
        let entry = crate::interception::wrap(entry);
        // SAFETY: the call has no requirement.
        let offered = unsafe { entry.enumerate_instance_extension_properties(None) };
        let mut enabled = optional_extensions(&Extensions(offered.map_err(start_failure)?), config);
        let validating = config.validation != Validation::Off;
        let log = config.validation_log.clone();

        let application =
            vk::ApplicationInfo::default().engine_name(c"fire").api_version(vk::API_VERSION_1_3);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        if enabled.contains(&khr::portability_enumeration::NAME) {
            info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        }

        let layers = [VALIDATION_LAYER.as_ptr()];
        // Chained here, it also hears of leaks that are found when the instance is destroyed.
        let mut messenger = log.messenger_info();
        let settings = SYNC_SETTINGS.map(switched_on);
        let mut settings = vk::LayerSettingsCreateInfoEXT::default().settings(&settings);
        let features = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut features =
            vk::ValidationFeaturesEXT::default().enabled_validation_features(&features);
        if validating {
            let of_layer = layer_extensions(&entry)?;
            enabled.push(ext::debug_utils::NAME);
            info = info.enabled_layer_names(&layers).push_next(&mut messenger);
            if config.validation == Validation::Sync {
                if of_layer.has(ext::layer_settings::NAME) {
                    // The layer reads these without its extension being named, and a loader that
                    // is older than the layer would refuse the name.
                    info = info.push_next(&mut settings);
                } else {
                    // Such a layer checks within each command buffer. Its checks between
                    // submissions are experimental, and this interface cannot ask for them.
                    enabled.push(ext::validation_features::NAME);
                    info = info.push_next(&mut features);
                }
            }
        }

        let names: Vec<_> = enabled.iter().map(|name| name.as_ptr()).collect();
        // SAFETY: all that `info` points to is alive, and `Self` keeps the log and the library.
        let raw = unsafe { entry.create_instance(&info.enabled_extension_names(&names), None) };
        let raw = raw.map_err(start_failure)?;
        let surfaces = khr::surface::Instance::new(&entry, &raw);
        let mut instance = Self { raw, surfaces, enabled, messenger: None, log, entry };
        if validating {
            let debug = ext::debug_utils::Instance::new(&instance.entry, &instance.raw);
            // SAFETY: the extension is enabled, and the messenger is destroyed before the log.
            let raw =
                unsafe { debug.create_debug_utils_messenger(&instance.log.messenger_info(), None) };
            instance.messenger = Some((debug, raw.map_err(failure)?));
        }
        Ok(instance)
    }

    pub(crate) fn has(&self, extension: &CStr) -> bool {
        self.enabled.contains(&extension)
    }

    pub(crate) fn physical_devices(&self) -> Result<Vec<vk::PhysicalDevice>, InitError> {
        // SAFETY: the instance is live.
        match unsafe { self.raw.enumerate_physical_devices() }.map_err(start_failure)? {
            devices if devices.is_empty() => Err(InitError::NoDriver),
            devices => Ok(devices),
        }
    }

    /// The caller keeps `window` until it has destroyed the surface.
    pub(crate) fn create_surface(&self, window: &Window) -> DeviceResult<vk::SurfaceKHR> {
        let foreign = || DeviceError::Unsupported("this window system".to_owned());
        let (display, window) = window.raw_handles().map_err(|error| match error {
            HandleError::Unavailable => DeviceError::NoWindowHandle,
            _ => foreign(),
        })?;
        let needed = ash_window::enumerate_required_extensions(display).map_err(|_| foreign())?;
        // SAFETY: ash-window returns pointers to static C strings.
        if !needed.iter().all(|&name| self.has(unsafe { CStr::from_ptr(name) })) {
            return Err(foreign());
        }
        #[cfg(target_os = "macos")]
        if let raw_window_handle::RawWindowHandle::AppKit(window) = window {
            // SAFETY: the Metal extension is enabled, and the caller keeps the view alive.
            return unsafe { crate::metal::create_surface(&self.entry, &self.raw, window) };
        }
        // SAFETY: the window system's extension is enabled, and the caller keeps the handles valid.
        unsafe { ash_window::create_surface(&self.entry, &self.raw, display, window, None) }
            .map_err(failure)
    }

    /// The surface may be null, and has no swapchain left.
    pub(crate) fn destroy_surface(&self, surface: vk::SurfaceKHR) {
        // SAFETY: the surface came from `create_surface`, and the caller does not use it again.
        unsafe { self.surfaces.destroy_surface(surface, None) };
    }

    pub(crate) fn can_present(
        &self,
        device: vk::PhysicalDevice,
        queue_family: u32,
        surface: vk::SurfaceKHR,
    ) -> DeviceResult<bool> {
        // SAFETY: all three belong to this instance.
        unsafe { self.surfaces.get_physical_device_surface_support(device, queue_family, surface) }
            .map_err(failure)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: whatever was made from the instance holds it, and so has gone.
        unsafe {
            if let Some((debug, messenger)) = &self.messenger {
                debug.destroy_debug_utils_messenger(*messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

fn load() -> Result<ash::Entry, InitError> {
    let entry = crate::loader::open().map_err(|error| InitError::NoLoader(error.to_string()))?;
    // SAFETY: the call has no requirement.
    match unsafe { entry.try_enumerate_instance_version() }.map_err(failure)? {
        Some(version) if version >= vk::API_VERSION_1_1 => Ok(entry),
        _ => Err(InitError::NoLoader("it is older than Vulkan 1.1".to_owned())),
    }
}

fn optional_extensions(offered: &Extensions, config: &VulkanConfig) -> Vec<&'static CStr> {
    let mut wanted = vec![khr::portability_enumeration::NAME];
    if offered.has(khr::surface::NAME) {
        wanted.push(khr::surface::NAME);
        wanted.extend(WINDOW_SYSTEMS);
        if offered.has(khr::get_surface_capabilities2::NAME) {
            wanted.push(khr::get_surface_capabilities2::NAME);
            wanted.extend(MAINTENANCE.map(|(of_instance, _)| of_instance));
        }
    }
    let wayland = quirks::may_use_wayland(config.window.as_ref());
    wanted.retain(|&name| name != khr::wayland_surface::NAME || wayland);
    wanted.retain(|name| offered.has(name));
    wanted
}

fn layer_extensions(entry: &ash::Entry) -> Result<Extensions, InitError> {
    // SAFETY: the call has no requirement.
    let offered = unsafe { entry.enumerate_instance_extension_properties(Some(VALIDATION_LAYER)) };
    offered.map(Extensions).map_err(start_failure)
}

fn switched_on(name: &'static CStr) -> vk::LayerSettingEXT<'static> {
    static ON: vk::Bool32 = vk::TRUE;
    // ash's `values` would count bytes instead of values.
    vk::LayerSettingEXT { value_count: 1, p_values: (&raw const ON).cast(), ..Default::default() }
        .layer_name(VALIDATION_LAYER)
        .setting_name(name)
        .ty(vk::LayerSettingTypeEXT::BOOL32)
}

fn start_failure(result: vk::Result) -> InitError {
    match result {
        vk::Result::ERROR_LAYER_NOT_PRESENT => InitError::NoValidationLayer,
        vk::Result::ERROR_INCOMPATIBLE_DRIVER | vk::Result::ERROR_INITIALIZATION_FAILED => {
            InitError::NoDriver
        }
        other => failure(other).into(),
    }
}
