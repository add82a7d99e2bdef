//! The core's plain values in Vulkan's terms.
//!
//! The enums that are public settings are `non_exhaustive`, so one variant of each is matched by `_`.

use arrayvec::ArrayVec;
use ash::vk::{self, Handle};
use fire_core::backend::*;
use fire_core::{Extent, Filter, Rect, Topology, Wrap};

/// A core handle whose number is the driver's own handle.
pub(crate) trait Native {
    type Vulkan: Handle;

    fn wrap(object: Self::Vulkan) -> Self;
    fn vk(self) -> Self::Vulkan;
}

macro_rules! native {
    ($($handle:ty => $vulkan:ty,)*) => {$(
        impl Native for $handle {
            type Vulkan = $vulkan;

            #[inline]
            fn wrap(object: $vulkan) -> Self {
                Self::from_raw(object.as_raw())
            }

            #[inline]
            fn vk(self) -> $vulkan {
                <$vulkan>::from_raw(self.raw())
            }
        }
    )*};
}

native! {
    BufferHandle => vk::Buffer,
    ImageHandle => vk::Image,
    ViewHandle => vk::ImageView,
    SamplerHandle => vk::Sampler,
    BindGroupHandle => vk::DescriptorSet,
    TimestampsHandle => vk::QueryPool,
    TimelineHandle => vk::Semaphore,
    FenceHandle => vk::Fence,
    SemaphoreHandle => vk::Semaphore,
    CommandsHandle => vk::CommandBuffer,
    SwapchainHandle => vk::SwapchainKHR,
}

/// The stages that see every binding and push constant.
pub(crate) const SHADER_STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::from_raw(
    vk::ShaderStageFlags::VERTEX.as_raw()
        | vk::ShaderStageFlags::FRAGMENT.as_raw()
        | vk::ShaderStageFlags::COMPUTE.as_raw(),
);

macro_rules! formats {
    ($($core:ident => $vulkan:ident,)*) => {
        pub(crate) fn format(format: Format) -> vk::Format {
            match format {
                $(Format::$core => vk::Format::$vulkan,)*
            }
        }

        pub(crate) fn core_format(format: vk::Format) -> Option<Format> {
            match format {
                $(vk::Format::$vulkan => Some(Format::$core),)*
                _ => None,
            }
        }
    };
}

formats! {
    Rgba8Unorm => R8G8B8A8_UNORM,
    Rgba8Srgb => R8G8B8A8_SRGB,
    Bgra8Unorm => B8G8R8A8_UNORM,
    Bgra8Srgb => B8G8R8A8_SRGB,
    Rgb10a2Unorm => A2B10G10R10_UNORM_PACK32,
    Bgr10a2Unorm => A2R10G10B10_UNORM_PACK32,
    Rgba16Unorm => R16G16B16A16_UNORM,
    R8Unorm => R8_UNORM,
    R32Float => R32_SFLOAT,
    R32Uint => R32_UINT,
    Rg16Float => R16G16_SFLOAT,
    Rgba16Float => R16G16B16A16_SFLOAT,
    Depth16 => D16_UNORM,
    Depth32Float => D32_SFLOAT,
    Bc7Unorm => BC7_UNORM_BLOCK,
    Bc7Srgb => BC7_SRGB_BLOCK,
    Astc4x4Unorm => ASTC_4X4_UNORM_BLOCK,
    Astc4x4Srgb => ASTC_4X4_SRGB_BLOCK,
    Etc2Unorm => ETC2_R8G8B8A8_UNORM_BLOCK,
    Etc2Srgb => ETC2_R8G8B8A8_SRGB_BLOCK,
}

pub(crate) fn present_mode(mode: PresentMode) -> vk::PresentModeKHR {
    match mode {
        PresentMode::Mailbox => vk::PresentModeKHR::MAILBOX,
        PresentMode::Immediate => vk::PresentModeKHR::IMMEDIATE,
        _ => vk::PresentModeKHR::FIFO,
    }
}

pub(crate) fn core_present_mode(mode: vk::PresentModeKHR) -> Option<PresentMode> {
    let modes = [PresentMode::Fifo, PresentMode::Mailbox, PresentMode::Immediate];
    modes.into_iter().find(|&ours| present_mode(ours) == mode)
}

pub(crate) fn topology(topology: Topology) -> vk::PrimitiveTopology {
    match topology {
        Topology::Points => vk::PrimitiveTopology::POINT_LIST,
        Topology::Lines => vk::PrimitiveTopology::LINE_LIST,
        _ => vk::PrimitiveTopology::TRIANGLE_LIST,
    }
}

pub(crate) fn filter(filter: Filter) -> vk::Filter {
    match filter {
        Filter::Nearest => vk::Filter::NEAREST,
        _ => vk::Filter::LINEAR,
    }
}

pub(crate) fn address_mode(wrap: Wrap) -> vk::SamplerAddressMode {
    match wrap {
        Wrap::ClampToEdge => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        Wrap::MirroredRepeat => vk::SamplerAddressMode::MIRRORED_REPEAT,
        _ => vk::SamplerAddressMode::REPEAT,
    }
}

pub(crate) fn spirv_words(shader: &Shader) -> Vec<u32> {
    shader.code.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)).collect()
}

/// A pass's formats, as pipelines and secondary command buffers declare them.
pub(crate) struct PassFormats {
    pub(crate) colors: ArrayVec<vk::Format, 4>,
    pub(crate) depth: vk::Format,
    pub(crate) samples: vk::SampleCountFlags,
}

impl PassFormats {
    pub(crate) fn new(formats: &AttachmentFormats) -> Self {
        Self {
            colors: formats.colors().iter().copied().map(format).collect(),
            depth: formats.depth().map_or(vk::Format::UNDEFINED, format),
            samples: vk::SampleCountFlags::from_raw(formats.samples()),
        }
    }
}

pub(crate) fn extent(Extent { width, height }: Extent) -> vk::Extent2D {
    vk::Extent2D { width, height }
}

pub(crate) fn rect(Rect { x, y, extent: size }: Rect) -> vk::Rect2D {
    vk::Rect2D { offset: vk::Offset2D { x: x as i32, y: y as i32 }, extent: extent(size) }
}

pub(crate) fn subresources(range: &ImageRange) -> vk::ImageSubresourceRange {
    use vk::ImageAspectFlags as Aspect;
    vk::ImageSubresourceRange {
        aspect_mask: if range.format.is_depth() { Aspect::DEPTH } else { Aspect::COLOR },
        base_mip_level: range.levels.start,
        level_count: range.levels.end - range.levels.start,
        base_array_layer: range.layers.start,
        layer_count: range.layers.end - range.layers.start,
    }
}

pub(crate) fn layers(image: &ImageLevel) -> vk::ImageSubresourceLayers {
    let range = subresources(&image.range);
    vk::ImageSubresourceLayers {
        aspect_mask: range.aspect_mask,
        mip_level: range.base_mip_level,
        base_array_layer: range.base_array_layer,
        layer_count: range.layer_count,
    }
}

/// An area of a level, tightly packed in a buffer from `offset`.
pub(crate) fn packed(image: &ImageLevel, area: Rect, offset: u64) -> vk::BufferImageCopy {
    vk::BufferImageCopy::default()
        .buffer_offset(offset)
        .image_subresource(layers(image))
        .image_offset(vk::Offset3D { x: area.x as i32, y: area.y as i32, z: 0 })
        .image_extent(extent(area.extent).into())
}

/// Vulkan takes the largest number as no limit.
pub(crate) fn nanoseconds(timeout: std::time::Duration) -> u64 {
    timeout.as_nanos().try_into().unwrap_or(u64::MAX)
}
