//! A target that is a plain image, and needs no display.

use super::OutputImage;
use crate::backend::*;
use crate::render::device::{Gpu, Image, Owned, Serial, Uploader};
use crate::render::picture::{KeptImages, padded_length};
use crate::render::{Error, FrameOutcome, InputError, Picture, StateError};

#[derive(Default)]
pub(crate) struct Offscreen {
    /// Absent at zero size.
    image: Option<Owned<Image>>,
    /// Whether a frame was submitted to this image. It then rests in the state `Sampled`.
    drawn: bool,
}

impl Offscreen {
    /// Keeps the old image if the new one cannot be made.
    pub(crate) fn resize(&mut self, gpu: &mut Gpu, extent: Extent) -> Result<(), Error> {
        if self.image.as_ref().is_some_and(|image| image.desc.extent == extent) {
            return Ok(());
        }
        let (side, limit) = (extent.width.max(extent.height), gpu.info().max_image_side);
        InputError::check_limit("the target's longer side", side.into(), limit.into())?;
        let desc = ImageDesc::flat("target", extent, Format::Rgba8Srgb, ImageUsage::ALL);
        let image = (!extent.is_empty()).then(|| gpu.build(|new| new.image(desc))).transpose()?;
        std::mem::replace(self, Self { image, drawn: false }).release(gpu);
        Ok(())
    }

    pub(crate) fn image(&self) -> Result<OutputImage, FrameOutcome> {
        let image = **self.image.as_ref().ok_or(FrameOutcome::ZeroSize)?;
        let before = if self.drawn { ImageState::Sampled } else { ImageState::Unused };
        Ok(OutputImage { image, before, after: ImageState::Sampled })
    }

    pub(super) fn submit(
        &mut self,
        gpu: &mut Gpu,
        commands: CommandsHandle,
    ) -> DeviceResult<Serial> {
        gpu.submit(Some(commands), None, None).inspect(|_| self.drawn = true)
    }

    /// `kept` is of the last submitted frame.
    pub(super) fn read(
        &self,
        gpu: &mut Gpu,
        uploader: &mut Uploader,
        kept: &KeptImages,
    ) -> Result<Picture, Error> {
        use ImageState::{CopySource, Sampled};
        let color = **self.image.as_ref().filter(|_| self.drawn).ok_or(StateError::NothingDrawn)?;
        let size = kept.after(color).map(padded_length).sum();
        let buffer = gpu.build(|new| {
            let buffer = new.buffer("readback", size, Memory::Host)?;
            let mut upload = uploader.begin();
            let recorder = upload.recorder(new.gpu)?;
            let mut offset = 0;
            for image in kept.after(color) {
                let level = image.level(0);
                recorder.transition(TOKEN, &[level.range.transition(Sampled, CopySource)]);
                recorder.copy_from_image(TOKEN, &level, buffer, offset);
                recorder.transition(TOKEN, &[level.range.transition(CopySource, Sampled)]);
                offset += padded_length(image);
            }
            upload.finish(new.gpu)?;
            new.gpu.wait_for_all()?;
            DeviceResult::Ok(buffer)
        })?;
        let picture = Picture::from_bytes(color, kept, gpu.backend.mapped(TOKEN, *buffer, 0..size));
        gpu.retire([buffer]);
        Ok(picture)
    }

    pub(super) fn release(self, gpu: &mut Gpu) {
        gpu.retire(self.image);
    }
}
