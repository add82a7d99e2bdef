//! Buffers and images, with the memory behind them.

use crate::convert::{self, Native};
use crate::device::Device;
use crate::error::failure;
use crate::fault::Fault;
use crate::quirks;
use ash::{ext, vk};
use fire_core::Extent;
use fire_core::backend::*;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};
use gpu_allocator::{AllocationError, AllocationSizes, MemoryLocation};
use rustc_hash::FxHashMap;
use scopeguard::{ScopeGuard, guard};
use std::ops::Range;
use std::sync::Arc;

const MIB: u64 = 1 << 20;

/// Buffers start on a cache line, which is more than the contract's 16 bytes.
const BUFFER_ALIGNMENT: u64 = 64;

/// A driver may allow only 4,096 allocations.
const FEW_OBJECTS: usize = 1024;

pub(crate) struct Allocations {
    allocator: Allocator,
    live: FxHashMap<Resource, Allocation>,
    used: u64,
    /// The queue families that its objects move between, if there are two.
    families: Option<[u32; 2]>,
    /// Last, because dropping the allocator frees its blocks through the device.
    device: Arc<Device>,
}

impl Allocations {
    pub(crate) fn new(device: &Arc<Device>) -> DeviceResult<Self> {
        // Blocks double, so a small scene takes little and a large one takes few blocks.
        let sizes = AllocationSizes::new(16 * MIB, 8 * MIB)
            .with_max_device_memblock_size(256 * MIB)
            .with_max_host_memblock_size(64 * MIB);
        Self::with_blocks(device, sizes)
    }

    pub(crate) fn for_background(device: &Arc<Device>) -> DeviceResult<Self> {
        Self::with_blocks(device, quirks::background_block_sizes())
    }

    fn with_blocks(device: &Arc<Device>, allocation_sizes: AllocationSizes) -> DeviceResult<Self> {
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: device.instance.raw.clone(),
            device: device.raw.clone(),
            physical_device: device.adapter.raw,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes,
        });
        let allocator = allocator.map_err(allocation_failure)?;
        Ok(Self {
            allocator,
            live: FxHashMap::default(),
            used: 0,
            families: None,
            device: device.clone(),
        })
    }

    /// For objects that the background fills and the drawing queue then uses.
    pub(crate) fn for_handing_over(device: &Arc<Device>) -> DeviceResult<Self> {
        let families =
            device.adapter.transfer_family.map(|family| [family, device.adapter.queue_family]);
        Ok(Self { families, ..Self::for_background(device)? })
    }

    pub(crate) fn owns(&self, resource: Resource) -> bool {
        self.live.contains_key(&resource)
    }

    pub(crate) fn create_buffer(&mut self, desc: &BufferDesc) -> DeviceResult<BufferHandle> {
        let location = match desc.memory {
            Memory::Device => MemoryLocation::GpuOnly,
            Memory::Host => MemoryLocation::GpuToCpu,
            // Where mappable device memory is absent or full, the allocator gives host memory.
            Memory::Shared => MemoryLocation::CpuToGpu,
        };
        self.check_size(desc.label, desc.size)?;
        let mut info = vk::BufferCreateInfo::default().size(desc.size).usage(buffer_usage());
        if self.device.fault == Some(Fault::SkipBufferUsage) {
            info.usage &= !vk::BufferUsageFlags::TRANSFER_SRC;
        }
        let (device, families) = (self.device.clone(), self.families);
        if let Some(families) = &families {
            info = info.sharing_mode(vk::SharingMode::CONCURRENT).queue_family_indices(families);
        }
        // SAFETY: the size is above zero by the contract, and within the limit.
        let buffer = unsafe { device.raw.create_buffer(&info, None) }.map_err(failure)?;
        // SAFETY: nothing else knows of the buffer.
        let buffer = guard(buffer, |buffer| unsafe { device.raw.destroy_buffer(buffer, None) });
        device.name(*buffer, desc.label);
        // SAFETY: the buffer is live.
        let mut requirements = unsafe { device.raw.get_buffer_memory_requirements(*buffer) };
        self.check_size(desc.label, requirements.size)?;
        requirements.alignment = requirements.alignment.max(BUFFER_ALIGNMENT);
        let request = AllocationCreateDesc {
            name: desc.label,
            requirements,
            location,
            linear: true,
            allocation_scheme: match self.is_large(requirements) {
                true => AllocationScheme::DedicatedBuffer(*buffer),
                false => AllocationScheme::GpuAllocatorManaged,
            },
        };
        // SAFETY: the buffer is unbound, and the memory meets its requirements.
        let bind =
            |memory, offset| unsafe { device.raw.bind_buffer_memory(*buffer, memory, offset) };
        self.allocate(BufferHandle::wrap(*buffer).into(), &request, bind)?;
        Ok(BufferHandle::wrap(ScopeGuard::into_inner(buffer)))
    }

    pub(crate) fn create_image(&mut self, desc: &ImageDesc) -> DeviceResult<ImageHandle> {
        let (device, families) = (self.device.clone(), self.families);
        let mut info: vk::ImageCreateInfo<'_> = image_info(&device, desc)?;
        // Even asking for an image far above the limit breaks a rule, so its first level is checked now.
        let copies = u64::from(desc.layers) * u64::from(desc.samples);
        self.check_size(desc.label, desc.format.byte_length(desc.extent).saturating_mul(copies))?;
        if let Some(families) = &families {
            info = info.sharing_mode(vk::SharingMode::CONCURRENT).queue_family_indices(families);
        }
        // SAFETY: `image_info` has checked that the device supports this image.
        let image = unsafe { device.raw.create_image(&info, None) }.map_err(failure)?;
        // SAFETY: nothing else knows of the image.
        let image = guard(image, |image| unsafe { device.raw.destroy_image(image, None) });
        device.name(*image, desc.label);

        let mut dedicated = vk::MemoryDedicatedRequirements::default();
        let mut chain = vk::MemoryRequirements2::default().push_next(&mut dedicated);
        let query = vk::ImageMemoryRequirementsInfo2::default().image(*image);
        // SAFETY: the image is live.
        unsafe { device.raw.get_image_memory_requirements2(&query, &mut chain) };
        let requirements = chain.memory_requirements;
        self.check_size(desc.label, requirements.size)?;
        // Drivers allow few allocations, so smaller textures share blocks whatever they would prefer.
        let alone = dedicated.requires_dedicated_allocation == vk::TRUE
            || self.is_large(requirements)
            || (dedicated.prefers_dedicated_allocation == vk::TRUE && desc.usage.attachment);
        let request = AllocationCreateDesc {
            name: desc.label,
            requirements,
            location: MemoryLocation::GpuOnly,
            linear: false,
            allocation_scheme: if alone {
                AllocationScheme::DedicatedImage(*image)
            } else {
                AllocationScheme::GpuAllocatorManaged
            },
        };
        // SAFETY: the image is unbound, and the memory meets its requirements.
        let bind = |memory, offset| unsafe { device.raw.bind_image_memory(*image, memory, offset) };
        self.allocate(ImageHandle::wrap(*image).into(), &request, bind)?;
        Ok(ImageHandle::wrap(ScopeGuard::into_inner(image)))
    }

    /// Such an object would have the allocator double its blocks, and leave most of one empty.
    fn is_large(&self, requirements: vk::MemoryRequirements) -> bool {
        requirements.size >= 16 * MIB && self.live.len() < FEW_OBJECTS
    }

    pub(crate) fn check_size(&self, label: &'static str, size: u64) -> DeviceResult<()> {
        let limit = self.device.adapter.max_allocation;
        if size > limit {
            return Err(DeviceError::AllocationTooLarge { label, size, limit });
        }
        Ok(())
    }

    fn allocate(
        &mut self,
        owner: Resource,
        request: &AllocationCreateDesc<'_>,
        bind: impl FnOnce(vk::DeviceMemory, u64) -> ash::prelude::VkResult<()>,
    ) -> DeviceResult<()> {
        let allocation = self.allocator.allocate(request).map_err(allocation_failure)?;
        // SAFETY: the memory is only bound, never freed or mapped behind the allocator's back.
        let bound = bind(unsafe { allocation.memory() }, allocation.offset());
        self.used += allocation.size();
        self.live.insert(owner, allocation);
        bound.map_err(failure).inspect_err(|_| self.free(owner))
    }

    fn free(&mut self, owner: Resource) {
        let Some(allocation) = self.live.remove(&owner) else { return };
        self.used -= allocation.size();
        if let Err(error) = self.allocator.free(allocation) {
            log::error!("cannot free device memory: {error}");
        }
    }

    pub(crate) fn destroy_buffer(&mut self, buffer: BufferHandle) {
        // SAFETY: by the contract, the buffer is live and not in use.
        unsafe { self.device.raw.destroy_buffer(buffer.vk(), None) };
        self.free(buffer.into());
    }

    pub(crate) fn destroy_image(&mut self, image: ImageHandle) {
        // SAFETY: by the contract, the image is live, not in use and not a swapchain's.
        unsafe { self.device.raw.destroy_image(image.vk(), None) };
        self.free(image.into());
    }

    pub(crate) fn mapped(&mut self, buffer: BufferHandle, range: Range<u64>) -> &mut [u8] {
        let bytes = self.live.get_mut(&buffer.into()).and_then(Allocation::mapped_slice_mut);
        let bytes = bytes.expect("the core maps only live host buffers");
        &mut bytes[range.start as usize..range.end as usize]
    }

    pub(crate) fn usage(&self) -> MemoryUsage {
        let mut usage = MemoryUsage::default();
        usage.used = self.used;
        usage.reserved = self.allocator.capacity();
        usage.budget = budget(&self.device);
        usage
    }
}

pub(crate) fn buffer_usage() -> vk::BufferUsageFlags {
    use vk::BufferUsageFlags as Usage;
    Usage::VERTEX_BUFFER
        | Usage::INDEX_BUFFER
        | Usage::INDIRECT_BUFFER
        | Usage::UNIFORM_BUFFER
        | Usage::STORAGE_BUFFER
        | Usage::TRANSFER_SRC
        | Usage::TRANSFER_DST
}

/// What the device's own heaps can give this process, or their size if the driver does not say.
fn budget(device: &Device) -> u64 {
    let reported = device.adapter.has(ext::memory_budget::NAME);
    let mut budgets = vk::PhysicalDeviceMemoryBudgetPropertiesEXT::default();
    let mut chain = vk::PhysicalDeviceMemoryProperties2::default();
    if reported {
        chain = chain.push_next(&mut budgets);
    }
    let (instance, adapter) = (&device.instance.raw, device.adapter.raw);
    // SAFETY: the budget is chained only if its extension is there.
    unsafe { instance.get_physical_device_memory_properties2(adapter, &mut chain) };
    let memory = chain.memory_properties;
    (memory.memory_heaps_as_slice().iter().zip(budgets.heap_budget))
        .filter(|(heap, _)| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL))
        .map(|(heap, budget)| if reported { budget } else { heap.size })
        .sum()
}

/// Describes the image, if the device supports it: limits differ by format and use.
fn image_info(device: &Device, desc: &ImageDesc) -> DeviceResult<vk::ImageCreateInfo<'static>> {
    use vk::ImageUsageFlags as Usage;
    let mut usage = Usage::empty();
    if desc.usage.attachment {
        let depth = desc.format.is_depth();
        usage |= if depth { Usage::DEPTH_STENCIL_ATTACHMENT } else { Usage::COLOR_ATTACHMENT };
    }
    if desc.usage.sampled {
        usage |= Usage::SAMPLED;
    }
    if desc.usage.storage {
        usage |= Usage::STORAGE;
    }
    if desc.usage.copied {
        usage |= Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
    }
    let flags = if desc.cube { vk::ImageCreateFlags::CUBE_COMPATIBLE } else { Default::default() };
    let info = vk::ImageCreateInfo::default()
        .flags(flags)
        .image_type(vk::ImageType::TYPE_2D)
        .format(convert::format(desc.format))
        .extent(convert::extent(desc.extent).into())
        .mip_levels(desc.levels)
        .array_layers(desc.layers)
        .samples(vk::SampleCountFlags::from_raw(desc.samples))
        .tiling(vk::ImageTiling::OPTIMAL)
        .usage(usage);

    // SAFETY: the adapter belongs to the instance.
    let limits = unsafe {
        device.instance.raw.get_physical_device_image_format_properties(
            device.adapter.raw,
            info.format,
            info.image_type,
            info.tiling,
            usage,
            flags,
        )
    };
    let fits = |limits: vk::ImageFormatProperties| {
        desc.extent.width <= limits.max_extent.width
            && desc.extent.height <= limits.max_extent.height
            && desc.levels <= limits.max_mip_levels
            && desc.layers <= limits.max_array_layers
            && limits.sample_counts.contains(info.samples)
    };
    match limits.map(fits) {
        Ok(true) => Ok(info),
        Ok(false) | Err(vk::Result::ERROR_FORMAT_NOT_SUPPORTED) => {
            let ImageDesc { label, extent: Extent { width, height }, format, samples, .. } = desc;
            let what =
                format!("a {width}x{height} {format:?} image of {samples} samples ({label})");
            Err(DeviceError::Unsupported(what))
        }
        Err(other) => Err(failure(other)),
    }
}

fn allocation_failure(error: AllocationError) -> DeviceError {
    match error {
        AllocationError::OutOfMemory | AllocationError::FailedToMap(_) => DeviceError::OutOfMemory,
        // The allocator passes on the driver's other results only as text.
        AllocationError::Internal(text) if text.contains("OUT_OF_HOST_MEMORY") => {
            DeviceError::OutOfMemory
        }
        other => DeviceError::Driver(other.to_string()),
    }
}
