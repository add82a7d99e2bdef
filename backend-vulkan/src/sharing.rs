//! Buffers and timeline semaphores that another API, such as CUDA, imports by file descriptor.

use crate::convert::Native;
use crate::device::Device;
use crate::error::failure;
use crate::instance::Instance;
use crate::memory::buffer_usage;
use ash::{khr, vk};
use fire_core::backend::*;
use rustc_hash::FxHashMap;
use scopeguard::{ScopeGuard, guard};
use std::ffi::CStr;
use std::fs::File;
use std::sync::Arc;

pub(crate) const EXTENSIONS: [&CStr; 2] =
    [khr::external_memory_fd::NAME, khr::external_semaphore_fd::NAME];

const MEMORY: vk::ExternalMemoryHandleTypeFlags = vk::ExternalMemoryHandleTypeFlags::OPAQUE_FD;
const SEMAPHORE: vk::ExternalSemaphoreHandleTypeFlags =
    vk::ExternalSemaphoreHandleTypeFlags::OPAQUE_FD;

fn timeline() -> vk::SemaphoreTypeCreateInfo<'static> {
    vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE)
}

/// The device must have Vulkan 1.1.
pub(crate) fn uuid(instance: &Instance, device: vk::PhysicalDevice) -> [u8; 16] {
    let mut ids = vk::PhysicalDeviceIDProperties::default();
    let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut ids);
    // SAFETY: the device's version has the chained structure.
    unsafe { instance.raw.get_physical_device_properties2(device, &mut chain) };
    ids.device_uuid
}

/// Whether a device with Vulkan 1.3 can export both.
pub(crate) fn works(instance: &Instance, device: vk::PhysicalDevice) -> bool {
    let (mut of_buffers, mut of_timelines, mut kind) =
        (Default::default(), Default::default(), timeline());
    let buffers =
        vk::PhysicalDeviceExternalBufferInfo::default().usage(buffer_usage()).handle_type(MEMORY);
    let timelines = vk::PhysicalDeviceExternalSemaphoreInfo::default()
        .handle_type(SEMAPHORE)
        .push_next(&mut kind);
    // SAFETY: the device belongs to the instance, and its version has both calls.
    unsafe {
        let raw = &instance.raw;
        raw.get_physical_device_external_buffer_properties(device, &buffers, &mut of_buffers);
        raw.get_physical_device_external_semaphore_properties(
            device,
            &timelines,
            &mut of_timelines,
        );
    }
    let memory = of_buffers.external_memory_properties.external_memory_features;
    cfg!(unix)
        && memory.contains(vk::ExternalMemoryFeatureFlags::EXPORTABLE)
        && (of_timelines.external_semaphore_features)
            .contains(vk::ExternalSemaphoreFeatureFlags::EXPORTABLE)
}

/// Takes charge of a descriptor that the driver has just made.
#[cfg(unix)]
fn own(descriptor: i32) -> File {
    // SAFETY: exporting hands the descriptor over, so nothing else closes it.
    unsafe { std::os::fd::FromRawFd::from_raw_fd(descriptor) }
}

#[cfg(not(unix))]
fn own(_: i32) -> File {
    unreachable!("only Unix has file descriptors to share")
}

pub(crate) struct Sharing {
    /// Each has an allocation to itself, of this size.
    buffers: FxHashMap<BufferHandle, (vk::DeviceMemory, u64)>,
    device: Arc<Device>,
}

impl Sharing {
    pub(crate) fn new(device: &Arc<Device>) -> Self {
        Self { buffers: FxHashMap::default(), device: device.clone() }
    }

    pub(crate) fn owns(&self, buffer: BufferHandle) -> bool {
        self.buffers.contains_key(&buffer)
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.buffers.values().map(|(_, size)| size).sum()
    }

    pub(crate) fn create_buffer(
        &mut self,
        token: Token<'_>,
        desc: &BufferDesc,
    ) -> DeviceResult<(BufferHandle, Exported)> {
        let Device { raw, instance, adapter, .. } = &*self.device;
        let mut external = vk::ExternalMemoryBufferCreateInfo::default().handle_types(MEMORY);
        let info = vk::BufferCreateInfo::default().size(desc.size).usage(buffer_usage());
        // SAFETY: the size is above zero and within the limit, and such buffers can be exported.
        let buffer = unsafe { raw.create_buffer(&info.push_next(&mut external), None) };
        // SAFETY: nothing else knows of the buffer.
        let buffer = guard(buffer.map_err(failure)?, |it| unsafe { raw.destroy_buffer(it, None) });
        self.device.name(*buffer, desc.label);
        // SAFETY: the buffer is live, and the adapter belongs to the instance.
        let (needs, offered) = unsafe {
            let offered = instance.raw.get_physical_device_memory_properties(adapter.raw);
            (raw.get_buffer_memory_requirements(*buffer), offered)
        };
        let mut types = (0..).zip(offered.memory_types_as_slice());
        let local = types.find(|(index, it)| {
            needs.memory_type_bits >> index & 1 != 0
                && it.property_flags.contains(vk::MemoryPropertyFlags::DEVICE_LOCAL)
        });
        let (index, _) =
            local.ok_or(DeviceError::Unsupported("exporting its own memory".into()))?;
        let mut export = vk::ExportMemoryAllocateInfo::default().handle_types(MEMORY);
        let mut dedicated = vk::MemoryDedicatedAllocateInfo::default().buffer(*buffer);
        let info = vk::MemoryAllocateInfo::default()
            .allocation_size(needs.size)
            .memory_type_index(index)
            .push_next(&mut export)
            .push_next(&mut dedicated);
        // SAFETY: the size and the type are those that the buffer asks for.
        let memory = unsafe { raw.allocate_memory(&info, None) }.map_err(failure)?;
        // SAFETY: nothing else knows of the memory.
        let memory = guard(memory, |memory| unsafe { raw.free_memory(memory, None) });
        // SAFETY: the buffer is unbound, and the memory is dedicated to it.
        unsafe { raw.bind_buffer_memory(*buffer, *memory, 0) }.map_err(failure)?;
        let info = vk::MemoryGetFdInfoKHR::default().memory(*memory).handle_type(MEMORY);
        let extension = khr::external_memory_fd::Device::new(&instance.raw, raw);
        // SAFETY: by the contract the extension is on, and the memory was made to be exported so.
        let file = own(unsafe { extension.get_memory_fd(&info) }.map_err(failure)?);
        let handle = BufferHandle::wrap(ScopeGuard::into_inner(buffer));
        self.buffers.insert(handle, (ScopeGuard::into_inner(memory), needs.size));
        Ok((handle, Exported::new(token, file, needs.size)))
    }

    pub(crate) fn destroy(&mut self, buffer: BufferHandle) {
        let Some((memory, _)) = self.buffers.remove(&buffer) else { return };
        // SAFETY: by the contract, the buffer is not in use. An importer holds the memory by itself.
        unsafe {
            self.device.raw.destroy_buffer(buffer.vk(), None);
            self.device.raw.free_memory(memory, None);
        }
    }

    pub(crate) fn create_timeline(&self) -> DeviceResult<(TimelineHandle, File)> {
        let Device { raw, instance, .. } = &*self.device;
        let (mut kind, mut export) =
            (timeline(), vk::ExportSemaphoreCreateInfo::default().handle_types(SEMAPHORE));
        let info = vk::SemaphoreCreateInfo::default().push_next(&mut kind).push_next(&mut export);
        // SAFETY: by the contract, the device can export such semaphores.
        let semaphore = unsafe { raw.create_semaphore(&info, None) }.map_err(failure)?;
        // SAFETY: nothing else knows of the semaphore.
        let semaphore = guard(semaphore, |it| unsafe { raw.destroy_semaphore(it, None) });
        let info =
            vk::SemaphoreGetFdInfoKHR::default().semaphore(*semaphore).handle_type(SEMAPHORE);
        let extension = khr::external_semaphore_fd::Device::new(&instance.raw, raw);
        // SAFETY: by the contract the extension is on, and the semaphore was made to be exported so.
        let file = own(unsafe { extension.get_semaphore_fd(&info) }.map_err(failure)?);
        Ok((TimelineHandle::wrap(ScopeGuard::into_inner(semaphore)), file))
    }
}
