//! A surface that is a plain image, and needs no display.

use crate::backend::*;
use crate::render::device::{Gpu, Image, Serial};
use crate::render::{Error, InputError};
use glam::Vec3;

#[derive(Default)]
pub(crate) struct Offscreen {
    /// Absent at zero size.
    image: Option<Image>,
    /// What the frame that began last will keep. It counts only once that frame is submitted.
    pub(crate) next: KeptImages,
    drawn: Option<DrawnFrame>,
}

/// The last frame that was submitted. Its images rest in the state `Sampled`.
pub(crate) struct DrawnFrame {
    pub(crate) color: Image,
    pub(crate) kept: KeptImages,
    pub(crate) submitted: Serial,
}

/// The images that hold a frame's [`Outputs`](crate::Outputs).
#[derive(Clone, Default)]
pub(crate) struct KeptImages {
    pub(crate) depth: Option<Image>,
    pub(crate) normals: Option<Image>,
    pub(crate) ids: Option<Image>,
    /// Its alpha is how much of the background is covered.
    pub(crate) light: Option<Image>,
    pub(crate) light_encoding: LightEncoding,
}

/// What it takes to turn the scene's light into a picture's linear colours.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LightEncoding {
    /// The background's colour, less the light that the image was cleared to.
    pub(crate) missing: Vec3,
    pub(crate) transparent: bool,
}

impl Offscreen {
    /// Keeps the old image if the new one cannot be made.
    pub(crate) fn resize(&mut self, gpu: &mut Gpu, extent: Extent) -> Result<(), Error> {
        if self.image.as_ref().is_some_and(|image| image.desc().extent == extent) {
            return Ok(());
        }
        let (side, limit) = (extent.width.max(extent.height), gpu.info().max_image_side);
        InputError::check_limit("the target's longer side", side.into(), limit.into())?;
        let desc =
            ImageDesc::new(extent, Format::Rgba8Srgb).used_as("target", ImageUsage::DRAWN_TEXTURE);
        let image = (!extent.is_empty()).then(|| Image::new(gpu, desc)).transpose()?;
        *self = Self { image, ..Self::default() };
        Ok(())
    }

    pub(crate) fn image(&self) -> Option<&Image> {
        self.image.as_ref()
    }

    pub(crate) fn drawn(&self) -> Option<&DrawnFrame> {
        self.drawn.as_ref()
    }

    pub(super) fn submit(
        &mut self,
        gpu: &mut Gpu,
        commands: CommandsHandle,
    ) -> DeviceResult<Serial> {
        let submitted = gpu.submit(Some(commands), None, None)?;
        self.drawn = self.image.clone().map(|color| DrawnFrame {
            color,
            kept: self.next.clone(),
            submitted,
        });
        Ok(submitted)
    }
}

impl DrawnFrame {
    /// In the order of a readback's buffer: colours, depth, normals, ids and light.
    pub(crate) fn images(&self) -> [Option<&Image>; 5] {
        let KeptImages { depth, normals, ids, light, .. } = &self.kept;
        [Some(&self.color), depth.as_ref(), normals.as_ref(), ids.as_ref(), light.as_ref()]
    }
}
