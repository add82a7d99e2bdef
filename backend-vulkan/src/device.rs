//! The logical device, which every other part shares.

use crate::adapter::{Adapter, query_features};
use crate::error::failure;
use crate::fault::Fault;
use crate::instance::Instance;
use arrayvec::ArrayVec;
use ash::{ext, khr, vk};
use fire_core::backend::DeviceResult;
use std::ffi::CStr;

pub(crate) struct Device {
    pub(crate) raw: ash::Device,
    pub(crate) adapter: Adapter,
    /// Present while validating.
    pub(crate) debug: Option<ext::debug_utils::Device>,
    pub(crate) fault: Option<Fault>,
    pub(crate) instance: Instance,
}

impl Device {
    pub(crate) fn new(instance: Instance, adapter: Adapter) -> DeviceResult<Self> {
        let fault = Fault::from_environment()?;
        let queue = vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0]);
        let families = std::iter::once(adapter.queue_family).chain(adapter.transfer_family);
        let queues: Vec<_> = families.map(|family| queue.queue_family_index(family)).collect();
        let extensions: Vec<_> = adapter.extensions.iter().map(|name| name.as_ptr()).collect();
        let mut required = vk::PhysicalDeviceVulkan13Features::default()
            .dynamic_rendering(true)
            .synchronization2(true)
            // Without this feature, equal objects may share a handle, and handles are our keys.
            .private_data(true);
        let mut earlier = vk::PhysicalDeviceVulkan12Features::default()
            .timeline_semaphore(true)
            .shader_buffer_int64_atomics(adapter.info.wide_atomics)
            .shader_sampled_image_array_non_uniform_indexing(adapter.info.bindless)
            .shader_storage_buffer_array_non_uniform_indexing(adapter.info.bindless)
            .descriptor_binding_partially_bound(adapter.info.bindless);
        let mut info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .enabled_features(&adapter.features)
            .push_next(&mut required)
            .push_next(&mut earlier);
        let mut maintenance = vk::PhysicalDeviceSwapchainMaintenance1FeaturesEXT::default()
            .swapchain_maintenance1(true);
        if adapter.info.present_fences {
            info = info.push_next(&mut maintenance);
        }
        let mut portability: vk::PhysicalDevicePortabilitySubsetFeaturesKHR<'_>;
        if adapter.has(khr::portability_subset::NAME) {
            // These are core abilities, such as comparison samplers, so we take all that there are.
            portability = query_features(&instance, adapter.raw);
            info = info.push_next(&mut portability);
        }
        // SAFETY: the adapter offers each of these extensions and features, and has the families.
        let raw =
            unsafe { instance.raw.create_device(adapter.raw, &info, None) }.map_err(failure)?;
        let debug = (instance.has(ext::debug_utils::NAME))
            .then(|| ext::debug_utils::Device::new(&instance.raw, &raw));
        Ok(Self { raw, adapter, debug, fault, instance })
    }

    /// Names a new object in the validation layer's messages and in debuggers.
    pub(crate) fn name(&self, object: impl vk::Handle, name: &str) {
        let Some(debug) = &self.debug else { return };
        let name = Label::new(name);
        let info = vk::DebugUtilsObjectNameInfoEXT::default()
            .object_handle(object)
            .object_name(name.get());
        // SAFETY: the object is live, and no other thread has seen it yet.
        if let Err(error) = unsafe { debug.set_debug_utils_object_name(&info) } {
            log::debug!("cannot name an object: {error}");
        }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: the parts that own objects hold the device and so have gone, and by the contract
        // the core has destroyed the rest.
        unsafe { self.raw.destroy_device(None) };
    }
}

/// A short C string on the stack, cut to fit.
pub(crate) struct Label(ArrayVec<u8, 64>);

impl Label {
    pub(crate) fn new(text: &str) -> Self {
        Self(text[..text.floor_char_boundary(63)].bytes().chain([0]).collect())
    }

    pub(crate) fn get(&self) -> &CStr {
        CStr::from_bytes_until_nul(&self.0).unwrap_or_default()
    }
}
