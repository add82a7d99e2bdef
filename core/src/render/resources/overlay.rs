//! The device's copies of overlay textures.

use super::feed::Feed;
use super::texture::{Filled, fit_to_device};
use crate::Texture;
use crate::backend::*;
use crate::id::{Table, Tag, Watch};
use crate::render::device::{Gpu, Image, Owned, Uploader};
use crate::render::target::Target;
use crate::render::{Error, InputError, Overlay, OverlayTexture};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;

pub(crate) const OVERLAY_LAYOUT: BindLayout = &[BindingKind::Texture, BindingKind::Sampler];

#[derive(Default)]
pub(crate) struct OverlayTextures(FxHashMap<Tag, Resident>);

struct Resident {
    watch: Watch,
    feed: Option<Feed>,
    copy: Owned<(Image, BindGroupHandle)>,
}

impl OverlayTextures {
    /// The image and the group of a texture that [`Self::update`] has seen.
    pub(crate) fn get(&self, texture: &OverlayTexture) -> (Image, BindGroupHandle) {
        *self.0[&texture.0.identity.tag].copy
    }

    /// Uploads what `overlay` draws with, and brings its copies of targets up to date.
    pub(crate) fn update(
        &mut self,
        (gpu, uploader): (&mut Gpu, &mut Uploader),
        targets: &Table<Target>,
        overlay: &Overlay,
    ) -> Result<(), Error> {
        for OverlayTexture(data) in overlay.batches.iter().map(|batch| &batch.texture) {
            let (tag, sampler) = (data.identity.tag, data.sampler);
            if let Entry::Vacant(entry) = self.0.entry(tag) {
                let feed = data.texture.target.map(Feed::new);
                let texture = match feed {
                    Some(_) => Texture::clear(1, 1),
                    None => fit_to_device(&data.texture, gpu.info())
                        .map_err(InputError::UnusableOverlayTexture)?,
                };
                // A target's values are copied as they are only between two sRGB images.
                let copy = upload(gpu, uploader, &texture, sampler, feed.is_some())?;
                entry.insert(Resident { watch: data.identity.watch(), feed, copy });
            }
            let Some(Resident { feed: Some(feed), copy, .. }) = self.0.get_mut(&tag) else {
                continue;
            };
            let Some((source, _)) = feed.news(targets) else { continue };
            let Extent { width, height } = source.desc.extent;
            if copy.0.desc.extent != source.desc.extent {
                let resized = upload(gpu, uploader, &Texture::clear(width, height), sampler, true)?;
                gpu.retire([std::mem::replace(copy, resized)]);
            }
            let mut upload = uploader.begin();
            feed.record((gpu, &mut upload), targets, copy.0)?;
            upload.finish(gpu)?;
            feed.note_copied(targets);
        }
        Ok(())
    }

    pub(crate) fn forget_dropped(&mut self, gpu: &mut Gpu) {
        gpu.retire(self.0.extract_if(|_, it| !it.watch.is_alive()).map(|(_, it)| it.copy));
    }

    pub(crate) fn release(&mut self, gpu: &mut Gpu) {
        gpu.retire(self.0.drain().map(|(_, resident)| resident.copy));
    }
}

fn upload(
    gpu: &mut Gpu,
    uploader: &mut Uploader,
    texture: &Texture,
    sampler: crate::Sampler,
    srgb: bool,
) -> Result<Owned<(Image, BindGroupHandle)>, Error> {
    if texture.is_released() {
        return Err(InputError::UnusableOverlayTexture("its data was released".into()).into());
    }
    gpu.build(|new| {
        let mut upload = uploader.begin();
        let filled = Filled::new(new, &mut upload, texture, srgb, sampler.mipmaps.is_some())?;
        let image = filled.complete(new.gpu, &mut upload)?;
        upload.finish(new.gpu)?;
        let sampler = new.gpu.sampler(SamplerDesc { sampler, anisotropy: 1, compare: false })?;
        let bindings = [Binding::Texture(image.view), Binding::Sampler(sampler)];
        Ok((image, new.bind_group("overlay", OVERLAY_LAYOUT, &bindings)?))
    })
}
