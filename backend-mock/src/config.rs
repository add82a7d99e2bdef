//! What kind of device the mock is.

use fire_core::backend::{DeviceInfo, DeviceKind};

/// How late the simulated GPU finishes. A wait with a timeout above zero always lets it catch up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Latency {
    /// Work has finished as soon as it is submitted.
    Immediate,
    /// A submission finishes when this many more have followed it.
    Behind(u32),
    /// Nothing finishes until it is waited for, however often it is asked about.
    UntilWaited,
    /// Any amount of work finishes at each submission and each question, drawn from this seed.
    Random(u64),
}

/// The order in which a swapchain hands out images. One that the caller still holds is skipped.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImageOrder {
    /// 0, 1, 2 and round again.
    InOrder,
    /// From the last down to 0, and round again.
    Reversed,
    /// Drawn from this seed. The same image may come twice running.
    Random(u64),
    /// These indices, modulo the number of images, over and over.
    Scripted(Vec<u32>),
}

/// The settings of a [`Mock`](crate::Mock).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MockConfig {
    /// The abilities that it reports and the limits that it enforces.
    pub info: DeviceInfo,
    /// The bytes of buffers and images beyond which it is out of memory.
    pub memory_budget: u64,
    /// The most bytes in one buffer or image.
    pub max_allocation: u64,
    /// How late work finishes.
    pub latency: Latency,
    /// The order of swapchain images.
    pub image_order: ImageOrder,
    /// Whether it has a second queue for streaming. Calls then arrive from two threads, in an order
    /// that differs from run to run.
    pub background_queue: bool,
}

impl MockConfig {
    /// A device with what Vulkan 1.3 guarantees and nothing more: no indirect draws, present
    /// fences, timestamps, fragment stores or second queue. The exception is that a shader can use
    /// 8 storage buffers: Vulkan guarantees 4, but a lit, skinned mesh takes 7.
    pub fn minimal() -> Self {
        let mut info = DeviceInfo::new("Mock device", DeviceKind::Other);
        info.driver = "fire-backend-mock".into();
        info.api = "Mock".into();
        info.max_shader_storage_buffers = 8;
        Self {
            info,
            memory_budget: 4 << 30,
            max_allocation: 1 << 30,
            latency: Latency::UntilWaited,
            image_order: ImageOrder::InOrder,
            background_queue: false,
        }
    }

    /// A GPU for servers, on which every frame is [drawn in compute](fire_core::RendererConfig::compute_path).
    /// The mock runs no shader, so it checks those frames' hazards, but sees no objects in them.
    pub fn server() -> Self {
        let mut config = Self::default();
        let info = &mut config.info;
        (info.wide_atomics, info.bindless, info.weak_rasterizer) = (true, true, true);
        info.shares_memory = true;
        info.max_shader_textures = 1 << 20;
        info.max_shader_samplers = 1 << 20;
        info.max_shader_storage_buffers = 1 << 20;
        config
    }
}

impl Default for MockConfig {
    /// A desktop GPU with 4 GiB, which finishes nothing until it is waited for.
    fn default() -> Self {
        let mut config = Self::minimal();
        config.background_queue = true;
        config.max_allocation = 4 << 30;
        let info = &mut config.info;
        info.max_image_side = 16384;
        info.max_storage_range = 1 << 31;
        info.max_indirect_draws = u32::MAX;
        info.max_shader_textures = 128;
        info.max_shader_samplers = 128;
        info.max_shader_storage_buffers = 64;
        info.max_image_layers = 2048;
        info.max_anisotropy = 16;
        info.sample_counts = 1 | 2 | 4 | 8;
        info.compressed_formats = vec![fire_core::TextureFormat::Bc7];
        info.filters_rgba16 = true;
        info.fragment_stores = true;
        info.vertex_stores = true;
        info.max_workgroup_size = 1024;
        info.sample_shading = true;
        info.present_fences = true;
        info.timestamps = true;
        config
    }
}
