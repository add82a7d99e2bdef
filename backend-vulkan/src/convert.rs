//! The core's plain values in Vulkan's terms.

use crate::error::unsupported;
use arrayvec::ArrayVec;
use ash::vk::{self, Handle};
use fire_core::Extent;
use fire_core::backend::*;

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
    FenceHandle => vk::Fence,
    SemaphoreHandle => vk::Semaphore,
    CommandsHandle => vk::CommandBuffer,
    SwapchainHandle => vk::SwapchainKHR,
}

/// The stages that see every binding and push constant.
pub(crate) const SHADER_STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::from_raw(
    vk::ShaderStageFlags::VERTEX.as_raw() | vk::ShaderStageFlags::FRAGMENT.as_raw(),
);

/// A table that pairs the core's values with Vulkan's, read in either direction.
pub(crate) struct Pairs<Core: 'static, Vulkan: 'static>(&'static [(Core, Vulkan)]);

impl<Core: Copy + PartialEq + std::fmt::Debug, Vulkan: Copy + PartialEq> Pairs<Core, Vulkan> {
    pub(crate) fn vk(&self, value: Core) -> DeviceResult<Vulkan> {
        let pair = self.0.iter().find(|pair| pair.0 == value);
        pair.map(|pair| pair.1).ok_or_else(|| unsupported(value))
    }

    pub(crate) fn core(&self, value: Vulkan) -> Option<Core> {
        self.0.iter().find(|pair| pair.1 == value).map(|pair| pair.0)
    }
}

pub(crate) const FORMATS: Pairs<Format, vk::Format> = Pairs(&[
    (Format::Rgba8Unorm, vk::Format::R8G8B8A8_UNORM),
    (Format::Rgba8Srgb, vk::Format::R8G8B8A8_SRGB),
    (Format::Bgra8Unorm, vk::Format::B8G8R8A8_UNORM),
    (Format::Bgra8Srgb, vk::Format::B8G8R8A8_SRGB),
    (Format::Rgb10a2Unorm, vk::Format::A2B10G10R10_UNORM_PACK32),
    (Format::Bgr10a2Unorm, vk::Format::A2R10G10B10_UNORM_PACK32),
    (Format::R8Unorm, vk::Format::R8_UNORM),
    (Format::R32Float, vk::Format::R32_SFLOAT),
    (Format::R32Uint, vk::Format::R32_UINT),
    (Format::Rg16Float, vk::Format::R16G16_SFLOAT),
    (Format::Rgba16Float, vk::Format::R16G16B16A16_SFLOAT),
    (Format::Depth16, vk::Format::D16_UNORM),
    (Format::Depth32Float, vk::Format::D32_SFLOAT),
    (Format::Bc7Unorm, vk::Format::BC7_UNORM_BLOCK),
    (Format::Bc7Srgb, vk::Format::BC7_SRGB_BLOCK),
    (Format::Astc4x4Unorm, vk::Format::ASTC_4X4_UNORM_BLOCK),
    (Format::Astc4x4Srgb, vk::Format::ASTC_4X4_SRGB_BLOCK),
    (Format::Etc2Unorm, vk::Format::ETC2_R8G8B8A8_UNORM_BLOCK),
    (Format::Etc2Srgb, vk::Format::ETC2_R8G8B8A8_SRGB_BLOCK),
]);

pub(crate) const PRESENT_MODES: Pairs<PresentMode, vk::PresentModeKHR> = Pairs(&[
    (PresentMode::Fifo, vk::PresentModeKHR::FIFO),
    (PresentMode::Mailbox, vk::PresentModeKHR::MAILBOX),
    (PresentMode::Immediate, vk::PresentModeKHR::IMMEDIATE),
]);

/// A pass's formats, as pipelines and secondary command buffers declare them.
pub(crate) struct PassFormats {
    pub(crate) colors: ArrayVec<vk::Format, 4>,
    pub(crate) depth: vk::Format,
    pub(crate) samples: vk::SampleCountFlags,
}

impl PassFormats {
    pub(crate) fn new(formats: &AttachmentFormats) -> DeviceResult<Self> {
        let colors = formats.colors().iter().map(|&format| FORMATS.vk(format));
        Ok(Self {
            colors: colors.collect::<DeviceResult<_>>()?,
            depth: formats
                .depth()
                .map_or(Ok(vk::Format::UNDEFINED), |format| FORMATS.vk(format))?,
            samples: vk::SampleCountFlags::from_raw(formats.samples()),
        })
    }
}

pub(crate) fn extent(Extent { width, height }: Extent) -> vk::Extent2D {
    vk::Extent2D { width, height }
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

/// Vulkan takes the largest number as no limit.
pub(crate) fn nanoseconds(timeout: std::time::Duration) -> u64 {
    timeout.as_nanos().try_into().unwrap_or(u64::MAX)
}
