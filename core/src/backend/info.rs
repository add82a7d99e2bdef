//! What a device is, and how it fails.

use crate::TextureFormat;

/// A failure that the caller of a device could not have foreseen.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DeviceError {
    /// Host or device memory ran out. The device still works.
    #[error("out of memory; use fewer or smaller assets and targets")]
    OutOfMemory,
    /// The device stopped working for good. A new renderer can draw the same content.
    #[error("the device was lost; create a new renderer")]
    DeviceLost,
    /// The window's surface is gone. The next frame tries to connect to the window again.
    #[error("the window's surface was lost")]
    SurfaceLost,
    /// The device cannot do what the text says.
    #[error("the device does not support {0}")]
    Unsupported(String),
    /// The driver failed in another way.
    #[error("the driver failed: {0}")]
    Driver(String),
    /// One image or buffer is larger than the device can allocate in one piece, however much memory
    /// is free. The device still works.
    #[error(
        "one image or buffer ({label}) takes {size} bytes, above this device's limit of {limit} \
         for one allocation; use a smaller target or fewer samples"
    )]
    AllocationTooLarge {
        /// What it is for.
        label: &'static str,
        /// In bytes.
        size: u64,
        /// The most bytes in one allocation.
        limit: u64,
    },
    /// The window gave no handle. On Windows and macOS, winit gives one only on the main thread.
    #[error(
        "the window gives no handle on this thread; create the backend and the window's target on \
         the main thread, and move the renderer to another afterwards"
    )]
    NoWindowHandle,
}

/// What kind of processor a device is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// A GPU with its own memory.
    Discrete,
    /// A GPU that shares the CPU's memory.
    Integrated,
    /// A GPU of a virtual machine.
    Virtual,
    /// The CPU.
    Software,
    /// Anything else.
    Other,
}

/// A device's name, abilities and limits.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The device's name.
    pub name: String,
    /// The driver's name and version.
    pub driver: String,
    /// The graphics API and its version.
    pub api: String,
    /// What kind of processor it is.
    pub kind: DeviceKind,
    /// The longest side of an image or attachment.
    pub max_image_side: u32,
    /// The most bytes that a storage binding can span.
    pub max_storage_range: u64,
    /// The most draws in one indirect command, each with its own first instance; 0 if there is no
    /// such command.
    pub max_indirect_draws: u32,
    /// The most sampled images that one shader can read.
    pub max_shader_textures: u32,
    /// The most samplers that one shader can use.
    pub max_shader_samplers: u32,
    /// The most storage buffers that one shader can use.
    pub max_shader_storage_buffers: u32,
    /// The most layers of an image.
    pub max_image_layers: u32,
    /// The most workgroups of a dispatch, along each axis.
    pub max_workgroups: u32,
    /// The most invocations of a workgroup.
    pub max_workgroup_size: u32,
    /// The highest anisotropy of a sampler; 1 if there is no anisotropic filtering.
    pub max_anisotropy: u8,
    /// The sample counts that colour and depth attachments can all have, combined by bitwise or.
    pub sample_counts: u32,
    /// The block-compressed formats that can be sampled, both as sRGB and as linear.
    pub compressed_formats: Vec<TextureFormat>,
    /// Whether [`Format::Rgba16Unorm`](super::Format::Rgba16Unorm) can be filtered and blitted.
    pub filters_rgba16: bool,
    /// Whether vertex strides can be set while recording, so that a pipeline serves any layout.
    pub dynamic_strides: bool,
    /// Whether fragment shaders can write to storage buffers and images.
    pub fragment_stores: bool,
    /// Whether vertex shaders can write to storage buffers.
    pub vertex_stores: bool,
    /// Whether a fragment shader can run once for each sample.
    pub sample_shading: bool,
    /// Whether shaders have 64-bit integers, and atomics on those in storage buffers.
    pub wide_atomics: bool,
    /// Whether a shader can bind an array of each kind beside 32 other bindings of that kind, and each
    /// invocation can index them differently.
    pub bindless: bool,
    /// Whether its anisotropic filter heeds the gradients that a shader gives.
    #[doc(hidden)]
    pub anisotropic_gradients: bool,
    /// Whether a compute shader of fire's can run a user's loops.
    #[doc(hidden)]
    pub loops_in_compute: bool,
    /// Whether only a few of its cores run vertex and fragment shaders, as in GPUs for servers.
    pub weak_rasterizer: bool,
    /// Whether a presentation can signal a fence.
    pub present_fences: bool,
    /// Whether command buffers can write timestamps.
    pub timestamps: bool,
    /// Whether buffers and timeline semaphores can be exported as opaque file descriptors.
    pub shares_memory: bool,
    /// What other APIs, such as CUDA, know the device by.
    pub uuid: [u8; 16],
}

impl DeviceInfo {
    /// A device with what Vulkan 1.3 guarantees, and nothing more.
    pub fn new(name: impl Into<String>, kind: DeviceKind) -> Self {
        Self {
            name: name.into(),
            driver: String::new(),
            api: String::new(),
            kind,
            max_image_side: 4096,
            max_storage_range: 1 << 27,
            max_indirect_draws: 0,
            max_shader_textures: 16,
            max_shader_samplers: 16,
            max_shader_storage_buffers: 4,
            max_image_layers: 256,
            max_workgroups: 65535,
            max_workgroup_size: 128,
            max_anisotropy: 1,
            sample_counts: 1 | 4,
            compressed_formats: Vec::new(),
            filters_rgba16: false,
            dynamic_strides: true,
            fragment_stores: false,
            vertex_stores: false,
            sample_shading: false,
            wide_atomics: false,
            bindless: false,
            anisotropic_gradients: true,
            loops_in_compute: true,
            weak_rasterizer: false,
            present_fences: false,
            timestamps: false,
            shares_memory: false,
            uuid: [0; 16],
        }
    }
}

/// How much device memory a renderer holds, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryUsage {
    /// In live buffers and images.
    pub used: u64,
    /// Taken from the driver, which includes room for more.
    pub reserved: u64,
    /// What the process can expect to get in all.
    pub budget: u64,
}
