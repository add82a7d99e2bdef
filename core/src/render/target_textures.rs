//! Copies targets' frames into the textures that show them.

use super::device::{Gpu, HostBuffers, Image, Serial};
use super::engine::Engine;
use super::gpu_scene::TargetTexture;
use super::target::Target;
use super::{Error, Overlay};
use crate::id::{Table, Tag};

impl TargetTexture {
    /// The target's last frame, if the texture does not hold it yet.
    fn uncopied_frame<'a>(&self, targets: &'a Table<Target>) -> Option<(&'a Image, Serial)> {
        let frame = targets.get(self.target)?.offscreen()?.drawn()?;
        (frame.submitted > self.copied_frame).then_some((&frame.color, frame.submitted))
    }
}

impl Engine {
    /// Uploads the overlay's textures, and brings up to date those that show a target, as well as
    /// those of the collection `assets`.
    pub(super) fn update_textures(
        &mut self,
        gpu: &mut Gpu,
        assets: Tag,
        overlay: &Overlay,
    ) -> Result<(), Error> {
        let Self { targets, uploader, overlay_textures: of_overlay, assets: of_assets, .. } = self;
        let drawn_extent =
            |target| Some(targets.get(target)?.offscreen()?.drawn()?.color.desc().extent);
        of_overlay.update(gpu, uploader, overlay, drawn_extent)?;
        let mut textures = of_assets.target_textures(assets).chain(of_overlay.target_textures());
        if textures.all(|texture| texture.uncopied_frame(targets).is_none()) {
            return Ok(());
        }
        drop(textures);

        let script = &mut self.texture_script;
        self.graphs.compile(gpu, script, &mut HostBuffers::default(), |graph| {
            for texture in of_assets.target_textures(assets).chain(of_overlay.target_textures()) {
                if let Some((frame, _)) = texture.uncopied_frame(targets) {
                    let (frame, mut copy) =
                        (graph.import(frame), graph.import_to_overwrite(&texture.image));
                    graph.copy(&frame, &mut copy);
                    graph.generate_mipmaps(&mut copy);
                }
            }
        })?;
        let mut upload = uploader.begin();
        script.record(upload.recorder(gpu)?)?;
        upload.finish(gpu)?;
        for texture in of_assets.target_textures(assets).chain(of_overlay.target_textures()) {
            if let Some((_, submitted)) = texture.uncopied_frame(targets) {
                texture.copied_frame = submitted;
            }
        }
        Ok(())
    }
}
