//! Image views and samplers: the ways in which shaders and passes see an image.

use crate::convert::{self, Native, address_mode, filter, subresources};
use crate::device::Device;
use crate::error::failure;
use ash::vk;
use fire_core::Filter;
use fire_core::backend::*;

/// Vulkan has no way to turn mipmaps off. This clamp always picks level 0, and still lets the
/// sampler tell minifying from magnifying.
const FIRST_LEVEL_ONLY: f32 = 0.25;

pub(crate) fn create_view(device: &Device, desc: &ViewDesc) -> DeviceResult<ViewHandle> {
    let kind = match desc.kind {
        ViewKind::Flat => vk::ImageViewType::TYPE_2D,
        ViewKind::Array => vk::ImageViewType::TYPE_2D_ARRAY,
        ViewKind::Cube => vk::ImageViewType::CUBE,
    };
    let info = vk::ImageViewCreateInfo::default()
        .image(desc.range.image.vk())
        .view_type(kind)
        .format(convert::format(desc.range.format))
        .subresource_range(subresources(&desc.range));
    // SAFETY: by the contract, the image is live and has this format, these levels and layers.
    unsafe { device.raw.create_image_view(&info, None) }.map(ViewHandle::wrap).map_err(failure)
}

pub(crate) fn create_sampler(device: &Device, desc: &SamplerDesc) -> DeviceResult<SamplerHandle> {
    let (mipmap_mode, max_lod) = match desc.sampler.mipmaps {
        None => (vk::SamplerMipmapMode::NEAREST, FIRST_LEVEL_ONLY),
        Some(Filter::Nearest) => (vk::SamplerMipmapMode::NEAREST, vk::LOD_CLAMP_NONE),
        Some(_) => (vk::SamplerMipmapMode::LINEAR, vk::LOD_CLAMP_NONE),
    };
    let info = vk::SamplerCreateInfo::default()
        .mag_filter(filter(desc.sampler.magnify))
        .min_filter(filter(desc.sampler.minify))
        .mipmap_mode(mipmap_mode)
        .max_lod(max_lod)
        .address_mode_u(address_mode(desc.sampler.wrap_u))
        .address_mode_v(address_mode(desc.sampler.wrap_v))
        .address_mode_w(vk::SamplerAddressMode::CLAMP_TO_EDGE)
        .anisotropy_enable(desc.anisotropy > 1)
        .max_anisotropy(desc.anisotropy.into())
        .compare_enable(desc.compare)
        .compare_op(vk::CompareOp::GREATER_OR_EQUAL);
    // SAFETY: by the contract, the anisotropy is within the device's limit.
    unsafe { device.raw.create_sampler(&info, None) }.map(SamplerHandle::wrap).map_err(failure)
}
