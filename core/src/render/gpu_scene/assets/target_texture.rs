//! Textures that show an offscreen target.
//!
//! Such a texture is an image of its own, into which the target's newest frame is copied on the
//! device. So no bind group ever holds a target's image, and a target may be resized, destroyed or
//! drawn into whatever shows it.

use crate::id::RawId;
use crate::render::device::{Image, Serial};

#[derive(Debug)]
pub(crate) struct TargetTexture {
    pub(crate) target: RawId,
    pub(crate) image: Image,
    /// The frame that the image holds.
    pub(crate) copied_frame: Serial,
}

impl TargetTexture {
    pub(super) fn new(target: RawId, image: &Image) -> Self {
        Self { target, image: image.clone(), copied_frame: Serial::default() }
    }
}
