//! What a physical device can do, and whether that is enough.

use crate::VulkanConfig;
use crate::instance::{Extensions, Instance, MAINTENANCE};
use crate::quirks::Quirks;
use crate::sharing;
use ash::{ext, khr, vk};
use fire_core::TextureFormat;
use fire_core::backend::{BindingKind, DeviceInfo, DeviceKind};
use std::ffi::{CStr, FromBytesUntilNulError};

/// A usable physical device, with what to enable on it.
pub(crate) struct Adapter {
    pub(crate) raw: vk::PhysicalDevice,
    pub(crate) info: DeviceInfo,
    pub(crate) queue_family: u32,
    /// A family that only copies, which is a DMA engine that runs beside drawing.
    pub(crate) transfer_family: Option<u32>,
    pub(crate) extensions: Vec<&'static CStr>,
    pub(crate) features: vk::PhysicalDeviceFeatures,
    /// The most bytes in one buffer or image.
    pub(crate) max_allocation: u64,
    pub(crate) nanoseconds_per_tick: f32,
    pub(crate) timestamp_bits: u32,
    pub(crate) quirks: Quirks,
}

/// The name, kind and versions of any device, however old.
pub(crate) fn identify(instance: &Instance, device: vk::PhysicalDevice) -> DeviceInfo {
    // SAFETY: the device belongs to the instance.
    let properties = unsafe { instance.raw.get_physical_device_properties(device) };
    let kind = match properties.device_type {
        vk::PhysicalDeviceType::DISCRETE_GPU => DeviceKind::Discrete,
        vk::PhysicalDeviceType::INTEGRATED_GPU => DeviceKind::Integrated,
        vk::PhysicalDeviceType::VIRTUAL_GPU => DeviceKind::Virtual,
        vk::PhysicalDeviceType::CPU => DeviceKind::Software,
        _ => DeviceKind::Other,
    };
    let mut info = DeviceInfo::new(text(properties.device_name_as_c_str()), kind);
    let version = properties.api_version;
    info.api = format!(
        "Vulkan {}.{}.{}",
        vk::api_version_major(version),
        vk::api_version_minor(version),
        vk::api_version_patch(version)
    );
    info.driver = if version >= vk::API_VERSION_1_2 {
        let driver = driver_properties(instance, device);
        format!("{} {}", text(driver.driver_name_as_c_str()), text(driver.driver_info_as_c_str()))
    } else {
        format!("version {:#x}", properties.driver_version)
    };
    if version >= vk::API_VERSION_1_1 {
        info.uuid = sharing::uuid(instance, device);
    }
    info
}

/// The device must have Vulkan 1.2.
fn driver_properties(
    instance: &Instance,
    device: vk::PhysicalDevice,
) -> vk::PhysicalDeviceDriverProperties<'static> {
    let mut driver = vk::PhysicalDeviceDriverProperties::default();
    let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
    // SAFETY: the device's version has the chained structure.
    unsafe { instance.raw.get_physical_device_properties2(device, &mut chain) };
    driver
}

fn text(field: Result<&CStr, FromBytesUntilNulError>) -> String {
    field.unwrap_or_default().to_string_lossy().into_owned()
}

impl Adapter {
    /// The device's abilities, or why it cannot be used. It must present to `surface`, if given.
    pub(crate) fn inspect(
        instance: &Instance,
        raw: vk::PhysicalDevice,
        surface: Option<vk::SurfaceKHR>,
        config: &VulkanConfig,
    ) -> Result<Self, String> {
        let mut info = identify(instance, raw);
        // SAFETY: the device belongs to the instance.
        let properties = unsafe { instance.raw.get_physical_device_properties(raw) };
        if properties.api_version < vk::API_VERSION_1_3 {
            return Err(format!("it has {}, and 1.3 is needed", info.api));
        }
        check_required_features(instance, raw)?;
        let extensions = choose_extensions(instance, raw, config.present_fences)?;
        if surface.is_some() && !extensions.contains(&khr::swapchain::NAME) {
            return Err("it cannot present to windows".to_owned());
        }
        let (queue_family, timestamp_bits) = choose_queue_family(instance, raw, surface)?;
        let mut features = choose_features(instance, raw);
        describe_limits(&mut info, &properties.limits, &features);
        info.filters_rgba16 = is_filterable(instance, raw, vk::Format::R16G16B16A16_UNORM);
        describe_compute(&mut info, instance, raw, &properties.limits);
        let driver = driver_properties(instance, raw).driver_id;
        let quirks = Quirks::new(info.kind, properties.api_version, driver);
        quirks.restrict(&mut info);
        config.limits.restrict(&mut info);
        // Left off where a limit hides it, so that validation reports any use.
        features.fragment_stores_and_atomics = info.fragment_stores.into();
        features.shader_int64 = info.wide_atomics.into();
        features.shader_sampled_image_array_dynamic_indexing = info.bindless.into();
        features.shader_storage_buffer_array_dynamic_indexing = info.bindless.into();
        info.timestamps = timestamp_bits > 0;
        info.shares_memory = sharing::EXTENSIONS.iter().all(|name| extensions.contains(name));
        info.present_fences = MAINTENANCE.iter().any(|(_, name)| extensions.contains(name));
        Ok(Self {
            raw,
            info,
            queue_family,
            transfer_family: choose_transfer_family(instance, raw),
            extensions,
            features,
            max_allocation: max_allocation(instance, raw),
            nanoseconds_per_tick: properties.limits.timestamp_period,
            timestamp_bits,
            quirks,
        })
    }

    pub(crate) fn has(&self, extension: &CStr) -> bool {
        self.extensions.contains(&extension)
    }
}

/// One structure of features. The device's version or extensions must include it.
pub(crate) fn query_features<Features: Default + vk::ExtendsPhysicalDeviceFeatures2>(
    instance: &Instance,
    device: vk::PhysicalDevice,
) -> Features {
    let mut features = Features::default();
    let mut chain = vk::PhysicalDeviceFeatures2::default().push_next(&mut features);
    // SAFETY: the device belongs to the instance, and knows the chained structure.
    unsafe { instance.raw.get_physical_device_features2(device, &mut chain) };
    features
}

fn choose_transfer_family(instance: &Instance, device: vk::PhysicalDevice) -> Option<u32> {
    use vk::QueueFlags as Flags;
    // SAFETY: the device belongs to the instance.
    let families = unsafe { instance.raw.get_physical_device_queue_family_properties(device) };
    let only_copies = |flags: Flags| flags & !Flags::SPARSE_BINDING == Flags::TRANSFER;
    (0..).zip(families).find(|(_, family)| only_copies(family.queue_flags)).map(|(index, _)| index)
}

fn check_required_features(instance: &Instance, device: vk::PhysicalDevice) -> Result<(), String> {
    let features: vk::PhysicalDeviceVulkan13Features<'_> = query_features(instance, device);
    let timelines: vk::PhysicalDeviceTimelineSemaphoreFeatures<'_> =
        query_features(instance, device);
    // SAFETY: the device belongs to the instance.
    let depth = unsafe {
        instance.raw.get_physical_device_format_properties(device, vk::Format::D32_SFLOAT)
    };
    let depth_attachment = vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT;
    let required = [
        (features.dynamic_rendering == vk::TRUE, "dynamic rendering"),
        (features.synchronization2 == vk::TRUE, "synchronization2"),
        (features.private_data == vk::TRUE, "private data"),
        (timelines.timeline_semaphore == vk::TRUE, "timeline semaphores"),
        (depth.optimal_tiling_features.contains(depth_attachment), "32-bit depth attachments"),
    ];
    match required.iter().find(|(present, _)| !present) {
        Some((_, name)) => Err(format!("it lacks {name}")),
        None => Ok(()),
    }
}

fn choose_extensions(
    instance: &Instance,
    device: vk::PhysicalDevice,
    present_fences: bool,
) -> Result<Vec<&'static CStr>, String> {
    // SAFETY: the device belongs to the instance.
    let offered = unsafe { instance.raw.enumerate_device_extension_properties(device) };
    let offered = Extensions(offered.map_err(|error| format!("its driver failed: {error}"))?);
    let mut chosen = vec![khr::portability_subset::NAME, ext::memory_budget::NAME];
    chosen.retain(|name| offered.has(name));
    if sharing::EXTENSIONS.iter().all(|name| offered.has(name)) && sharing::works(instance, device)
    {
        chosen.extend(sharing::EXTENSIONS);
    }
    if instance.has(khr::surface::NAME) && offered.has(khr::swapchain::NAME) {
        chosen.push(khr::swapchain::NAME);
        let complete = |&(of_instance, of_device): &(&CStr, &CStr)| {
            instance.has(of_instance) && offered.has(of_device)
        };
        if present_fences && let Some((_, name)) = MAINTENANCE.into_iter().find(complete) {
            let features: vk::PhysicalDeviceSwapchainMaintenance1FeaturesEXT<'_> =
                query_features(instance, device);
            chosen.extend((features.swapchain_maintenance1 == vk::TRUE).then_some(name));
        }
    }
    Ok(chosen)
}

/// The family's index, and the valid bits of its timestamps.
fn choose_queue_family(
    instance: &Instance,
    device: vk::PhysicalDevice,
    surface: Option<vk::SurfaceKHR>,
) -> Result<(u32, u32), String> {
    // SAFETY: the device belongs to the instance.
    let families = unsafe { instance.raw.get_physical_device_queue_family_properties(device) };
    let mut problem = "it has no queue for both graphics and compute";
    for (index, family) in (0..).zip(families) {
        if family.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE) {
            if surface
                .is_none_or(|surface| instance.can_present(device, index, surface) == Ok(true))
            {
                return Ok((index, family.timestamp_valid_bits));
            }
            problem = "it cannot present to the window";
        }
    }
    Err(problem.to_owned())
}

/// The optional features that we use, where the device has them.
fn choose_features(instance: &Instance, device: vk::PhysicalDevice) -> vk::PhysicalDeviceFeatures {
    // SAFETY: the device belongs to the instance.
    let offered = unsafe { instance.raw.get_physical_device_features(device) };
    vk::PhysicalDeviceFeatures {
        full_draw_index_uint32: offered.full_draw_index_uint32,
        multi_draw_indirect: offered.multi_draw_indirect,
        draw_indirect_first_instance: offered.draw_indirect_first_instance,
        fragment_stores_and_atomics: offered.fragment_stores_and_atomics,
        vertex_pipeline_stores_and_atomics: offered.vertex_pipeline_stores_and_atomics,
        sample_rate_shading: offered.sample_rate_shading,
        sampler_anisotropy: offered.sampler_anisotropy,
        texture_compression_bc: offered.texture_compression_bc,
        texture_compression_astc_ldr: offered.texture_compression_astc_ldr,
        texture_compression_etc2: offered.texture_compression_etc2,
        ..Default::default()
    }
}

/// Whether a texture of this format can be sampled smoothly, and its mip levels be blitted.
fn is_filterable(instance: &Instance, device: vk::PhysicalDevice, format: vk::Format) -> bool {
    use vk::FormatFeatureFlags as Flags;
    // SAFETY: the device belongs to the instance.
    let properties = unsafe { instance.raw.get_physical_device_format_properties(device, format) };
    let needed = Flags::SAMPLED_IMAGE_FILTER_LINEAR | Flags::BLIT_SRC | Flags::BLIT_DST;
    properties.optimal_tiling_features.contains(needed)
}

fn describe_limits(
    info: &mut DeviceInfo,
    limits: &vk::PhysicalDeviceLimits,
    features: &vk::PhysicalDeviceFeatures,
) {
    info.max_image_side = (limits.max_image_dimension2_d)
        .min(limits.max_framebuffer_width)
        .min(limits.max_framebuffer_height);
    info.max_storage_range = limits.max_storage_buffer_range.into();
    if features.multi_draw_indirect & features.draw_indirect_first_instance == vk::TRUE {
        info.max_indirect_draws = limits.max_draw_indirect_count;
    }
    info.max_shader_textures = limits.max_per_stage_descriptor_sampled_images;
    info.max_shader_samplers = limits.max_per_stage_descriptor_samplers;
    info.max_shader_storage_buffers = limits.max_per_stage_descriptor_storage_buffers;
    info.max_image_layers = limits.max_image_array_layers;
    info.max_workgroups = limits.max_compute_work_group_count.into_iter().fold(u32::MAX, u32::min);
    let [width, height, _] = limits.max_compute_work_group_size;
    info.max_workgroup_size = limits.max_compute_work_group_invocations.min(width).min(height);
    info.vertex_stores = features.vertex_pipeline_stores_and_atomics == vk::TRUE;
    info.sample_shading = features.sample_rate_shading == vk::TRUE;
    info.fragment_stores = features.fragment_stores_and_atomics == vk::TRUE;
    if features.sampler_anisotropy == vk::TRUE {
        info.max_anisotropy = limits.max_sampler_anisotropy as u8;
    }
    info.sample_counts =
        (limits.framebuffer_color_sample_counts & limits.framebuffer_depth_sample_counts).as_raw();
    let compressed = [
        (features.texture_compression_bc, TextureFormat::Bc7),
        (features.texture_compression_astc_ldr, TextureFormat::Astc4x4),
        (features.texture_compression_etc2, TextureFormat::Etc2),
    ];
    info.compressed_formats = compressed
        .into_iter()
        .filter(|(has, _)| *has == vk::TRUE)
        .map(|(_, format)| format)
        .collect();
}

/// What the core's compute path needs. `Limits::restrict` checks the room for bindings.
fn describe_compute(
    info: &mut DeviceInfo,
    instance: &Instance,
    device: vk::PhysicalDevice,
    limits: &vk::PhysicalDeviceLimits,
) {
    // SAFETY: the device belongs to the instance.
    let basic = unsafe { instance.raw.get_physical_device_features(device) };
    let later: vk::PhysicalDeviceVulkan12Features<'_> = query_features(instance, device);
    info.wide_atomics = basic.shader_int64 & later.shader_buffer_int64_atomics == vk::TRUE;
    let indexing = [
        basic.shader_sampled_image_array_dynamic_indexing,
        basic.shader_storage_buffer_array_dynamic_indexing,
        later.shader_sampled_image_array_non_uniform_indexing,
        later.shader_storage_buffer_array_non_uniform_indexing,
        later.descriptor_binding_partially_bound,
    ];
    // The limits of a set and of all kinds together are rarely the lower ones.
    let sets = [
        (BindingKind::StorageArray, limits.max_descriptor_set_storage_buffers),
        (BindingKind::TextureArray, limits.max_descriptor_set_sampled_images),
        (BindingKind::SamplerArray, limits.max_descriptor_set_samplers),
    ];
    let needed = sets.map(|(kind, _)| kind.elements().1 + 32);
    info.bindless = indexing.iter().all(|&it| it == vk::TRUE)
        && sets.iter().zip(needed).all(|(&(_, most), needed)| needed <= most)
        && needed.iter().sum::<u32>() <= limits.max_per_stage_resources;
}

fn max_allocation(instance: &Instance, device: vk::PhysicalDevice) -> u64 {
    let mut memory = vk::PhysicalDeviceMaintenance3Properties::default();
    let mut buffers = vk::PhysicalDeviceMaintenance4Properties::default();
    let mut chain =
        vk::PhysicalDeviceProperties2::default().push_next(&mut memory).push_next(&mut buffers);
    // SAFETY: the device has Vulkan 1.3, which includes both structures.
    unsafe { instance.raw.get_physical_device_properties2(device, &mut chain) };
    memory.max_memory_allocation_size.min(buffers.max_buffer_size)
}
