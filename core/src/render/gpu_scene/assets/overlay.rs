//! The device's copies of overlay textures.

use super::TargetTexture;
use super::texture::{Filled, fit_to_device};
use crate::id::{RawId, Tag, Watch};
use crate::render::device::{Gpu, Image, Uploader};
use crate::render::{Error, InputError, Overlay, OverlayTexture};
use crate::{Extent, Texture};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(crate) struct OverlayTextures(FxHashMap<Tag, Resident>);

struct Resident {
    watch: Watch,
    image: Image,
    follows: Option<TargetTexture>,
    /// Whether the last overlay draws with it.
    is_shown: bool,
}

impl OverlayTextures {
    /// The image of a texture that [`Self::update`] has seen.
    pub(crate) fn get(&self, texture: &OverlayTexture) -> &Image {
        &self.0[&texture.0.identity.tag].image
    }

    /// Uploads what `overlay` draws with. One that shows a target gets the size of its last frame.
    pub(crate) fn update(
        &mut self,
        gpu: &mut Gpu,
        uploader: &mut Uploader,
        overlay: &Overlay,
        drawn_extent: impl Fn(RawId) -> Option<Extent>,
    ) -> Result<(), Error> {
        self.0.values_mut().for_each(|resident| resident.is_shown = false);
        for OverlayTexture(data) in overlay.batches.iter().map(|batch| &batch.texture) {
            let (tag, target) = (data.identity.tag, data.texture.target);
            let extent = target.and_then(&drawn_extent);
            let suits =
                |it: &&mut Resident| extent.is_none_or(|extent| it.image.desc().extent == extent);
            if let Some(resident) = self.0.get_mut(&tag).filter(suits) {
                resident.is_shown = true;
                continue;
            }
            let texture = match (target, extent.unwrap_or(Extent::new(1, 1))) {
                (Some(_), Extent { width, height }) => Texture::clear(width, height),
                _ if data.texture.is_released() => {
                    return Err(
                        InputError::UnusableOverlayTexture("its data was released".into()).into()
                    );
                }
                _ => fit_to_device(&data.texture, gpu.info())
                    .map_err(InputError::UnusableOverlayTexture)?,
            };
            // A target's values are copied as they are only between two sRGB images.
            let (srgb, mut upload) = (target.is_some(), uploader.begin());
            let filled =
                Filled::new(gpu, &mut upload, &texture, srgb, data.sampler.mipmaps.is_some())?;
            let image = filled.complete(gpu, &mut upload)?;
            upload.finish(gpu)?;
            let follows = target.map(|target| TargetTexture::new(target, &image));
            self.0.insert(
                tag,
                Resident { watch: data.identity.watch(), image, follows, is_shown: true },
            );
        }
        Ok(())
    }

    /// Those of the last overlay that show a target.
    pub(crate) fn target_textures(&mut self) -> impl Iterator<Item = &mut TargetTexture> {
        self.0.values_mut().filter(|it| it.is_shown).filter_map(|it| it.follows.as_mut())
    }

    pub(crate) fn forget_dropped(&mut self) {
        self.0.retain(|_, resident| resident.watch.is_alive());
    }
}
