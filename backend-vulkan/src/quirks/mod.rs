//! Every workaround for a fault of a driver, the loader or the validation layer, with its evidence.

mod pinned_branches;

use crate::Window;
use crate::convert::spirv_words;
use ash::vk;
use fire_core::backend::{DeviceInfo, DeviceKind, Format, Shader, ShaderStage, SwapchainDesc};
use gpu_allocator::AllocationSizes;
use raw_window_handle::RawDisplayHandle;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

/// The faults of one device's driver.
#[derive(Clone, Copy)]
pub(crate) struct Quirks {
    /// A CPU driver from before Vulkan 1.4, such as Debian 12's.
    old_lavapipe: bool,
    molten_vk: bool,
}

impl Quirks {
    pub(crate) fn new(kind: DeviceKind, api_version: u32, driver: vk::DriverId) -> Self {
        Self {
            old_lavapipe: kind == DeviceKind::Software && vk::api_version_minor(api_version) < 4,
            molten_vk: driver == vk::DriverId::MOLTENVK,
        }
    }

    /// Takes away the abilities that the driver reports but does not have.
    pub(crate) fn restrict(self, info: &mut DeviceInfo) {
        // In Mesa 22, the anisotropic filter never ends on some models.
        if self.old_lavapipe {
            info.max_anisotropy = 1;
        }
        // In Mesa 26, it takes its direction from the neighbouring invocations, which in a compute shader
        // may be on other triangles: a helmet came out speckled wherever they were.
        info.anisotropic_gradients = info.kind != DeviceKind::Software;
        // It also enters loops with no lane active, and then reads through a null descriptor that was
        // first loaded inside one. A `vertex` function with a loop crashed it in this way.
        info.loops_in_compute = info.kind != DeviceKind::Software;
        // Vulkan 1.3 requires dynamic vertex strides, but Metal has them only from macOS 14. Before
        // that, MoltenVK refuses a pipeline that asks for them.
        if self.molten_vk {
            info.dynamic_strides = false;
        }
        // An H100 or H200 runs vertex and fragment shaders on 4 of its 132 multiprocessors. Nothing
        // but the name says so. The others are the same chip.
        let is_hopper = |word| matches!(word, "H20" | "H100" | "H200" | "H800" | "GH200");
        info.weak_rasterizer = info.name.split([' ', '-']).any(is_hopper);
    }

    /// Old lavapipe sends X11 every image as 24 bits deep, and ignores the refusal.
    pub(crate) fn warn_of_swapchain(self, desc: &SwapchainDesc) {
        if self.old_lavapipe && desc.format == Format::Bgr10a2Unorm && desc.replaces.is_none() {
            log::warn!(
                "if the window stays black, update Mesa: older lavapipe shows nothing on a 30-bit screen"
            );
        }
    }

    /// The SPIR-V to give the driver for this shader.
    pub(crate) fn patch_shader(self, shader: &Shader) -> Vec<u32> {
        let code = spirv_words(shader);
        // fire's own vertex and compute shaders have no branch that needs it.
        let may_branch_on_uniforms = shader.stage == ShaderStage::Fragment || !shader.is_built_in();
        (self.old_lavapipe && may_branch_on_uniforms)
            .then(|| pinned_branches::pin_branches(&code))
            .flatten()
            .unwrap_or(code)
    }
}

/// The loader unloads a driver with its last instance, and NVIDIA's fails to load after about 32
/// times. So a process that starts Vulkan a second time gets an idle instance that it never destroys.
pub(crate) fn keep_drivers_loaded(entry: &ash::Entry) {
    static HAS_STARTED: AtomicBool = AtomicBool::new(false);
    static KEPT: Mutex<Option<(ash::Entry, vk::Instance)>> = Mutex::new(None);
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    if HAS_STARTED.swap(true, Relaxed) && kept.is_none() {
        // SAFETY: the default description is valid, and `KEPT` holds the library.
        let idle = unsafe { entry.create_instance(&Default::default(), None) };
        // Whatever is wrong, the real instance reports it.
        *kept = idle.ok().map(|idle| (entry.clone(), idle.handle()));
    }
}

/// Small blocks, since NVIDIA's driver holds up other threads while it allocates one: by 5 ms for
/// 256 MiB of device memory, or for 12 MiB of host memory.
pub(crate) fn background_block_sizes() -> AllocationSizes {
    AllocationSizes::new(16 << 20, 4 << 20).with_max_device_memblock_size(32 << 20)
}

/// Given the Wayland extension, Mesa looks for a compositor, and prints errors on a server where
/// nothing says where one could be.
pub(crate) fn may_use_wayland(window: Option<&Window>) -> bool {
    let variables = ["XDG_RUNTIME_DIR", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"];
    matches!(window.map(Window::raw_handles), Some(Ok((RawDisplayHandle::Wayland(_), _))))
        || variables.iter().any(|name| std::env::var_os(name).is_some())
}

/// With NVIDIA's driver 580, the layer warns that this instance function was asked of a device.
/// The loader or the driver asks: ash names it only in its table for video encoding, which we never
/// load.
pub(crate) fn is_false_warning(message: &str) -> bool {
    message.contains("WARNING-vkGetDeviceProcAddr-device")
        && message.contains("vkGetPhysicalDeviceVideoEncodeQualityLevelPropertiesKHR")
}

/// Windows drivers report the loss of an exclusive mode that they entered by themselves, which
/// means no more than that the swapchain must be replaced.
pub(crate) fn is_out_of_date(result: vk::Result) -> bool {
    matches!(
        result,
        vk::Result::ERROR_OUT_OF_DATE_KHR | vk::Result::ERROR_FULL_SCREEN_EXCLUSIVE_MODE_LOST_EXT
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_faulty_driver_loses_an_ability() {
        let abilities = |kind, minor, driver| {
            let mut info = DeviceInfo::new("", kind);
            info.max_anisotropy = 16;
            Quirks::new(kind, vk::make_api_version(0, 1, minor, 0), driver).restrict(&mut info);
            (info.max_anisotropy, info.dynamic_strides)
        };
        assert_eq!(abilities(DeviceKind::Software, 3, vk::DriverId::MESA_LLVMPIPE), (1, true));
        assert_eq!(abilities(DeviceKind::Software, 4, vk::DriverId::MESA_LLVMPIPE), (16, true));
        assert_eq!(abilities(DeviceKind::Integrated, 3, vk::DriverId::MOLTENVK), (16, false));
    }
}
