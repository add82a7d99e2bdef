//! A texture on the device, in a format and size that it can read, with its mipmaps.

use super::streaming::{Arrival, Request, Route};
use super::{Compiler, TargetTexture, alpha_bleed, mipmaps};
use crate::backend::*;
use crate::render::device::{DropQueue, Gpu, Image, Upload};
use crate::render::{Error, InputError};
use crate::revision::Revision;
use crate::{
    AlphaMode, Material, RenderAssets, Texture, TextureBinding, TextureFormat, TextureId,
    TextureSlot,
};
use std::borrow::Cow;

/// Colour space belongs to the use, so one texture can have several copies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct TextureKey {
    pub(super) id: TextureId,
    pub(super) srgb: bool,
    pub(super) mipmapped: bool,
    /// Whether alpha hides some texels, whose colour must then not show.
    hides_texels: bool,
}

impl TextureKey {
    pub(super) fn of(
        material: &Material,
        slot: TextureSlot,
        binding: &TextureBinding,
        assets: &RenderAssets,
    ) -> Self {
        let reads_alpha = match material.alpha_mode {
            AlphaMode::Opaque => false,
            AlphaMode::Mask => material.alpha_cutoff > 0.0,
            AlphaMode::Blend | AlphaMode::Add => true,
        };
        let has_alpha = |texture: &Texture| !texture.is_opaque && texture.target.is_none();
        Self {
            id: binding.texture,
            srgb: material.reads_as_color(slot),
            mipmapped: binding.sampler.mipmaps.is_some(),
            hides_texels: slot == TextureSlot::BaseColor
                && reads_alpha
                && assets.texture(binding.texture).is_ok_and(has_alpha),
        }
    }

    pub(super) fn revision(&self, assets: &RenderAssets) -> Option<Revision> {
        assets.textures.get(self.id.0).map(|entry| entry.revision)
    }
}

#[derive(Debug)]
pub(super) struct GpuTexture {
    pub(super) revision: Revision,
    pub(super) image: Image,
}

/// An image whose first `stored` levels are written, and in the state `CopyDestination`.
#[derive(Debug)]
pub(super) struct Filled {
    image: Image,
    stored: u32,
}

impl Compiler<'_, '_> {
    /// The texture's view, uploaded now if it is not there yet.
    pub(super) fn texture(&mut self, key: TextureKey) -> Result<ViewHandle, Error> {
        Ok(self.try_texture(key, true)?.expect("an urgent texture is never put off"))
    }

    /// `None` while the texture is on its way.
    pub(super) fn try_texture(
        &mut self,
        key: TextureKey,
        urgent: bool,
    ) -> Result<Option<ViewHandle>, Error> {
        let entry = self.assets.textures.get(key.id.0).expect("a used texture cannot be removed");
        let (texture, revision) = (&entry.value, entry.revision);
        let copies = [&self.resident.textures, &self.candidate.textures].map(|all| all.get(&key));
        if let Some(copy) = copies.into_iter().flatten().find(|copy| copy.revision == revision) {
            return Ok(Some(copy.image.view()));
        }
        let filled = match self.route(Request::Texture(key, texture.clone()), revision, urgent)? {
            Route::Later => return Ok(None),
            Route::Arrived(Arrival::Texture(filled)) => filled,
            Route::Arrived(Arrival::Mesh { .. }) => unreachable!("a texture was asked for"),
            Route::Now => Filled::for_key(self.gpu, self.upload, key, texture)?,
        };
        let image = filled.complete(self.gpu, self.upload)?;
        let view = image.view();
        self.candidate
            .target_textures
            .extend(texture.target.map(|target| (key, TargetTexture::new(target, &image))));
        self.candidate.textures.insert(key, GpuTexture { revision, image });
        Ok(Some(view))
    }
}

impl Filled {
    pub(super) fn for_key(
        gpu: &mut Gpu,
        upload: &mut Upload<'_>,
        key: TextureKey,
        texture: &Texture,
    ) -> Result<Self, Error> {
        if texture.is_released() {
            return Err(InputError::ReleasedTexture(key.id).into());
        }
        // No format of 16 bits decodes sRGB.
        let texture = if key.srgb { texture.narrowed() } else { texture.clone() };
        let cleaned = key.hides_texels.then(|| alpha_bleed::cleaned(&texture)).flatten();
        let texture = fit_to_device(&cleaned.unwrap_or(texture), gpu.info())
            .map_err(|cause| InputError::UnusableTexture { texture: key.id, cause })?;
        Ok(Self::new(gpu, upload, &texture, key.srgb, key.mipmapped)?)
    }

    pub(super) fn new(
        gpu: &mut Gpu,
        upload: &mut Upload<'_>,
        texture: &Texture,
        srgb: bool,
        mipmapped: bool,
    ) -> DeviceResult<Self> {
        let extent = Extent::new(texture.width(), texture.height());
        let stored = if mipmapped { texture.levels().len() as u32 } else { 1 };
        let generate = mipmapped && stored == 1 && !texture.format().is_compressed();
        let levels =
            if generate { Texture::full_level_count(extent.width, extent.height) } else { stored };
        let format = device_format(texture.format(), srgb);
        let desc = ImageDesc::new(extent, format).used_as("texture", ImageUsage::TEXTURE);
        let image = Image::new(gpu, ImageDesc { levels, ..desc })?;
        for (level, bytes) in (0..stored).zip(texture.levels()) {
            upload.write_image(gpu, &image.level(level), bytes, ImageState::CopyDestination)?;
        }
        if !generate || !gpu.tuning.mipmaps_on_host || texture.format() != TextureFormat::Rgba8 {
            return Ok(Self { image, stored });
        }
        let mut bytes = Cow::Borrowed(texture.levels().next().expect("one level is stored"));
        for level in 1..levels {
            bytes = mipmaps::next_level(&bytes, extent, level - 1, srgb).into();
            upload.write_image(gpu, &image.level(level), &bytes, ImageState::CopyDestination)?;
        }
        Ok(Self { image, stored: levels })
    }

    /// Makes the missing mip levels, and leaves the image `Sampled`. This needs the drawing queue.
    pub(super) fn complete(self, gpu: &mut Gpu, upload: &mut Upload<'_>) -> DeviceResult<Image> {
        upload.complete_image(gpu, &self.image, self.stored).map(|()| self.image)
    }

    pub(super) fn hand_over(&mut self, queue: &DropQueue) {
        self.image.hand_over(queue);
    }
}

fn device_format(format: TextureFormat, srgb: bool) -> Format {
    let (linear, encoded) = match format {
        TextureFormat::Rgba8 => (Format::Rgba8Unorm, Format::Rgba8Srgb),
        TextureFormat::Rgba16 => (Format::Rgba16Unorm, Format::Rgba16Unorm),
        TextureFormat::Bc7 => (Format::Bc7Unorm, Format::Bc7Srgb),
        TextureFormat::Astc4x4 => (Format::Astc4x4Unorm, Format::Astc4x4Srgb),
        TextureFormat::Etc2 => (Format::Etc2Unorm, Format::Etc2Srgb),
    };
    if srgb { encoded } else { linear }
}

pub(super) fn fit_to_device(texture: &Texture, device: &DeviceInfo) -> Result<Texture, String> {
    let (extent, format) = (Extent::new(texture.width(), texture.height()), texture.format());
    let fits = |extent: Extent| extent.width.max(extent.height) <= device.max_image_side;
    if format == TextureFormat::Rgba16 && !(device.filters_rgba16 && fits(extent)) {
        return fit_to_device(&texture.narrowed(), device);
    }
    let readable = !format.is_compressed() || device.compressed_formats.contains(&format);
    if readable && fits(extent) {
        return Ok(texture.clone());
    }
    let skipped = (0..u32::BITS).find(|&level| fits(extent.mip(level))).unwrap_or(0) as usize;
    let small = extent.mip(skipped as u32);
    let has_small_level = skipped < texture.levels().len();
    let usable = match device.compressed_formats.first() {
        _ if !has_small_level => TextureFormat::Rgba8,
        _ if readable => format,
        first => first.copied().unwrap_or(TextureFormat::Rgba8),
    };
    let mut levels = match &texture.transcoder {
        _ if usable == format => texture.levels().map(<[u8]>::to_vec).collect(),
        Some(transcode) => transcode(usable)?,
        None if readable => return Err(format!("no side may exceed {}", device.max_image_side)),
        None => return Err(format!("the device cannot read {format:?}")),
    };
    if skipped > 0 {
        log::warn!("a texture of {extent:?} is too large for the device, and shrinks to {small:?}");
    }
    let levels = if has_small_level {
        levels.split_off(skipped)
    } else {
        let large = image::RgbaImage::from_raw(extent.width, extent.height, levels.swap_remove(0));
        let large = large.ok_or("its first level is cut short")?;
        vec![image::imageops::thumbnail(&large, small.width, small.height).into_raw()]
    };
    Texture::from_levels(small.width, small.height, usable, levels).map_err(|e| e.to_string())
}
