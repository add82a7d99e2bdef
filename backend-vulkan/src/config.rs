//! How a backend is set up.

use crate::{ValidationLog, Window};
use fire_core::backend::{BindingKind, DeviceInfo};
use std::convert::Infallible;
use std::fmt;
use std::str::FromStr;

/// How to set up a [`Vulkan`](crate::Vulkan) backend.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct VulkanConfig {
    /// The device to use. By default it is the usable device of the fastest kind.
    pub device: Option<DeviceChoice>,
    /// What the Khronos validation layer checks. Off by default.
    pub validation: Validation,
    /// Where the validation layer's findings are kept.
    pub validation_log: ValidationLog,
    /// A window that the device must be able to present to. This only narrows the choice of device,
    /// which matters on a machine with several.
    pub window: Option<Window>,
    /// Whether to use present fences where the driver has them, which is the default. Turning this
    /// off exercises the path that other drivers take.
    pub present_fences: bool,
    /// For fire's own tests: ceilings on what the device reports. By default there are none.
    #[doc(hidden)]
    pub limits: Limits,
}

impl Default for VulkanConfig {
    fn default() -> Self {
        Self {
            device: None,
            validation: Validation::Off,
            validation_log: ValidationLog::default(),
            window: None,
            present_fences: true,
            limits: Limits::default(),
        }
    }
}

/// Ceilings on the fields of [`DeviceInfo`] with the same names, so that a test can take the paths
/// of a lesser device. None of them raises what the device has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The most sampled images that one shader may read.
    pub max_shader_textures: u32,
    /// The most samplers that one shader may use.
    pub max_shader_samplers: u32,
    /// The most draws in one indirect command; 0 turns such commands off.
    pub max_indirect_draws: u32,
    /// Whether vertex strides may be set while recording.
    pub dynamic_strides: bool,
    /// Whether fragment shaders may write to storage buffers and images.
    pub fragment_stores: bool,
    /// Whether shaders may use 64-bit integers and atomics.
    pub wide_atomics: bool,
    /// Whether shaders may index arrays of bindings.
    pub bindless: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_shader_textures: u32::MAX,
            max_shader_samplers: u32::MAX,
            max_indirect_draws: u32::MAX,
            dynamic_strides: true,
            fragment_stores: true,
            wide_atomics: true,
            bindless: true,
        }
    }
}

/// Beside as many other bindings as [`DeviceInfo::bindless`] promises.
fn has_room_for_arrays(info: &DeviceInfo) -> bool {
    let limits = [
        (BindingKind::StorageArray, info.max_shader_storage_buffers),
        (BindingKind::TextureArray, info.max_shader_textures),
        (BindingKind::SamplerArray, info.max_shader_samplers),
    ];
    limits.into_iter().all(|(kind, most)| kind.elements().1 + 32 <= most)
}

impl Limits {
    pub(crate) fn restrict(self, info: &mut DeviceInfo) {
        info.max_shader_textures = info.max_shader_textures.min(self.max_shader_textures);
        info.max_shader_samplers = info.max_shader_samplers.min(self.max_shader_samplers);
        info.max_indirect_draws = info.max_indirect_draws.min(self.max_indirect_draws);
        info.dynamic_strides &= self.dynamic_strides;
        info.fragment_stores &= self.fragment_stores;
        info.wide_atomics &= self.wide_atomics;
        info.bindless &= self.bindless && has_room_for_arrays(info);
    }
}

/// One of the devices that [`Vulkan::devices`](crate::Vulkan::devices) lists.
///
/// Parsing takes a whole number as an index, and anything else as part of a name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeviceChoice {
    /// The device at this place in the list, counted from 0.
    Index(usize),
    /// The best device whose name contains this text, in any letter case.
    Name(String),
}

impl DeviceChoice {
    pub(crate) fn matches(&self, index: usize, name: &str) -> bool {
        match self {
            Self::Index(wanted) => *wanted == index,
            Self::Name(part) => name.to_lowercase().contains(&part.to_lowercase()),
        }
    }
}

impl FromStr for DeviceChoice {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(text.parse().map_or_else(|_| Self::Name(text.to_owned()), Self::Index))
    }
}

impl fmt::Display for DeviceChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Index(index) => write!(f, "{index}"),
            Self::Name(part) => write!(f, "{part:?}"),
        }
    }
}

/// What the Khronos validation layer checks. Checking is slow, and needs the layer installed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Validation {
    /// The layer is not loaded.
    #[default]
    Off,
    /// The rules of valid usage, and leaks.
    Standard,
    /// Those, and hazards between commands that use the same memory.
    Sync,
}

#[cfg(test)]
mod tests {
    use super::*;
    use fire_core::backend::DeviceKind;

    #[test]
    fn limits_only_lower_what_a_device_reports() {
        let device = DeviceInfo::new("", DeviceKind::Other);
        let mut info = device.clone();
        Limits::default().restrict(&mut info);
        assert_eq!(info, device);

        Limits { max_shader_samplers: 8, dynamic_strides: false, ..Limits::default() }
            .restrict(&mut info);
        assert_eq!((info.max_shader_textures, info.max_shader_samplers), (16, 8));
        assert!(!info.dynamic_strides);
    }
}
