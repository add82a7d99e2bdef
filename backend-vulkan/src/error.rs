//! Why a backend could not start, and what the driver's result codes mean.

use crate::{DeviceChoice, DeviceReport};
use ash::vk;
use fire_core::backend::DeviceError;

/// Why a [`Vulkan`](crate::Vulkan) backend could not be created.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InitError {
    /// The Vulkan loader library is missing or too old. The text says which.
    #[error(
        "the Vulkan loader cannot be used ({0}); install it (on Debian and Ubuntu, the package \
         libvulkan1; on Windows, your GPU's driver; on macOS, the Vulkan SDK)"
    )]
    NoLoader(String),
    /// The loader found no driver, or no driver found a device.
    #[error(
        "no Vulkan driver was found; install your GPU's driver, or a software one (on Debian and \
         Ubuntu, the package mesa-vulkan-drivers)"
    )]
    NoDriver,
    /// Validation was asked for, but its layer could not be loaded.
    #[error(
        "the Vulkan validation layer could not be loaded; install it (on Debian and Ubuntu, the \
         package vulkan-validationlayers; elsewhere, the Vulkan SDK) or turn validation off"
    )]
    NoValidationLayer,
    /// None of these devices, which are all that the configuration allows, can be used.
    #[error(
        "no usable Vulkan device among {}; update the driver or choose another device",
        list(.0)
    )]
    NoUsableDevice(Vec<DeviceReport>),
    /// No device matches the choice.
    #[error("there is no Vulkan device {choice}; choose from {}", list(devices))]
    #[non_exhaustive]
    NoSuchDevice {
        /// What was asked for.
        choice: DeviceChoice,
        /// What there is.
        devices: Vec<DeviceReport>,
    },
    /// The driver or the window system failed.
    #[error("Vulkan could not start: {0}")]
    Device(#[from] DeviceError),
}

fn list(devices: &[DeviceReport]) -> String {
    let describe = |DeviceReport { index, name, problem, .. }: &DeviceReport| match problem {
        Some(problem) => format!("{index} {name:?} ({problem})"),
        None => format!("{index} {name:?}"),
    };
    devices.iter().map(describe).collect::<Vec<_>>().join(", ")
}

/// What a failed Vulkan call means to the core.
pub(crate) fn failure(result: vk::Result) -> DeviceError {
    match result {
        vk::Result::ERROR_OUT_OF_HOST_MEMORY
        | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY
        | vk::Result::ERROR_OUT_OF_POOL_MEMORY
        | vk::Result::ERROR_FRAGMENTED_POOL
        | vk::Result::ERROR_FRAGMENTATION
        | vk::Result::ERROR_MEMORY_MAP_FAILED
        | vk::Result::ERROR_TOO_MANY_OBJECTS => DeviceError::OutOfMemory,
        vk::Result::ERROR_DEVICE_LOST => DeviceError::DeviceLost,
        vk::Result::ERROR_SURFACE_LOST_KHR => DeviceError::SurfaceLost,
        other => DeviceError::Driver(format!("{other} ({other:?})")),
    }
}
