//! Graphs that run between frames and copy a target: into the textures that show it, or to the host.

use super::device::{Gpu, HostBuffers, Image, Serial};
use super::engine::Engine;
use super::gpu_scene::TargetTexture;
use super::graph::Script;
use super::surfaces::{Readback, ReadbackLayout};
use super::target::Target;
use super::{Error, InputError, Overlay, StateError};
use crate::Rect;
use crate::backend::TOKEN;
use crate::id::{RawId, Table, Tag};

#[derive(Default)]
pub(super) struct CopyScripts {
    to_textures: Script,
    to_host: Script,
}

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

        let script = &mut self.copy_scripts.to_textures;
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

    /// Starts copying `area` of the target's last frame to the host; with `None`, all of it.
    pub(super) fn request_readback(
        &mut self,
        gpu: &mut Gpu,
        target: RawId,
        area: Option<Rect>,
    ) -> Result<Readback, Error> {
        let target = self.targets.get(target).ok_or(InputError::UnknownTarget)?;
        let frame = target
            .offscreen()
            .ok_or(InputError::NotOffscreen)?
            .drawn()
            .ok_or(StateError::NothingDrawn)?;
        let extent = frame.color.desc().extent;
        let area = area.unwrap_or(extent.into());
        if area.extent.is_empty() || !area.fits(extent) {
            return Err(InputError::InvalidRect { rect: area, target: extent }.into());
        }
        let layout = ReadbackLayout::new(frame, area.extent);
        let (ticket, readback) = self.readbacks.take(gpu, area, layout.size)?;
        let script = &mut self.copy_scripts.to_host;
        self.graphs.compile(gpu, script, &mut HostBuffers::default(), |graph| {
            let mut buffer = graph.import_buffer("readback", &readback.buffer);
            for (image, range) in
                frame.images().into_iter().flatten().zip(layout.ranges.iter().flatten())
            {
                let image = graph.import(image);
                graph.copy_to_buffer(&image, area, &mut buffer, range.start);
            }
        })?;
        let recorder = &mut *readback.commands.recorder;
        recorder.reset(TOKEN)?;
        recorder.begin(TOKEN, None)?;
        script.record(recorder)?;
        recorder.end(TOKEN)?;
        readback.submitted = gpu.submit(Some(*readback.commands.handle), None, None)?;
        readback.layout = layout;
        Ok(ticket)
    }
}
