//! Breaking a rule on purpose, so that tests can prove that validation would notice.
//!
//! Neither fault lets the device follow a bad index or use freed memory.

use fire_core::backend::{DeviceError, DeviceResult};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    /// Buffers are copied from without having declared that use, which standard validation reports.
    SkipBufferUsage,
    /// Image barriers change layouts but order nothing, which only sync validation reports.
    SkipBarriers,
}

impl Fault {
    /// The fault that `FIRE_VULKAN_FAULT` names, in a build with the feature `fault-injection`.
    pub(crate) fn from_environment() -> DeviceResult<Option<Self>> {
        if !cfg!(feature = "fault-injection") {
            return Ok(None);
        }
        let name = std::env::var_os("FIRE_VULKAN_FAULT").unwrap_or_default();
        match name.to_str() {
            Some("") => Ok(None),
            Some("skip-buffer-usage") => Ok(Some(Self::SkipBufferUsage)),
            Some("skip-barriers") => Ok(Some(Self::SkipBarriers)),
            _ => Err(DeviceError::Unsupported(format!("FIRE_VULKAN_FAULT={name:?}"))),
        }
    }
}
