//! Surfaces on macOS. The layer that ash-window would make keeps the scale that it began with, so
//! a window that moves to another display would be blurred or drawn at the wrong size.

use crate::error::failure;
use ash::{ext, vk};
use fire_core::backend::{DeviceError, DeviceResult};
use raw_window_handle::AppKitWindowHandle;
use raw_window_metal::Layer;

// SAFETY: this is its signature in libSystem, and it has no requirement.
unsafe extern "C" {
    safe fn pthread_main_np() -> std::ffi::c_int;
}

/// A surface on a layer that follows the view's size and scale.
///
/// # Safety
///
/// The instance must have `VK_EXT_metal_surface`, and the view must outlive the surface.
pub(crate) unsafe fn create_surface(
    entry: &ash::Entry,
    instance: &ash::Instance,
    window: AppKitWindowHandle,
) -> DeviceResult<vk::SurfaceKHR> {
    // Not every window library refuses a handle here, and `from_ns_view` would panic.
    if pthread_main_np() == 0 {
        return Err(DeviceError::NoWindowHandle);
    }
    // SAFETY: the handle points to a live `NSView`.
    let layer = unsafe { Layer::from_ns_view(window.ns_view) };
    let info = vk::MetalSurfaceCreateInfoEXT::default().layer(layer.as_ptr().as_ptr());
    let surfaces = ext::metal_surface::Instance::new(entry, instance);
    // SAFETY: the extension is enabled, and the view keeps the layer once ours is dropped.
    unsafe { surfaces.create_metal_surface(&info, None) }.map_err(failure)
}
