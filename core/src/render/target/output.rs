//! What offscreen and window targets have in common.

use super::{Offscreen, Window};
use crate::backend::*;
use crate::render::FrameOutcome;
use crate::render::device::{Gpu, Image, Serial};

pub(crate) enum Output {
    Offscreen(Offscreen),
    Window(Window),
}

/// The image that one frame ends in.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OutputImage {
    pub(crate) image: Image,
    /// Its state before the frame.
    pub(crate) before: ImageState,
    /// The state to leave it in.
    pub(crate) after: ImageState,
}

impl Output {
    /// What the next frame draws into, or why there will be no frame.
    pub(crate) fn refresh(
        &mut self,
        gpu: &mut Gpu,
    ) -> DeviceResult<Result<ImageDesc, FrameOutcome>> {
        match self {
            Self::Offscreen(offscreen) => Ok(offscreen.image().map(|output| output.image.desc)),
            Self::Window(window) => window.refresh(gpu),
        }
    }

    pub(crate) fn acquire(
        &mut self,
        gpu: &mut Gpu,
        slot: usize,
    ) -> DeviceResult<Result<OutputImage, FrameOutcome>> {
        match self {
            Self::Offscreen(offscreen) => Ok(offscreen.image()),
            Self::Window(window) => window.acquire(gpu, slot),
        }
    }

    pub(crate) fn submit(
        &mut self,
        gpu: &mut Gpu,
        commands: CommandsHandle,
    ) -> DeviceResult<Serial> {
        match self {
            Self::Offscreen(offscreen) => offscreen.submit(gpu, commands),
            Self::Window(window) => window.submit(gpu, commands),
        }
    }

    pub(crate) fn present(&mut self, gpu: &mut Gpu) -> DeviceResult<FrameOutcome> {
        match self {
            Self::Offscreen(_) => Ok(FrameOutcome::Presented),
            Self::Window(window) => window.present(gpu),
        }
    }

    pub(super) fn release(self, gpu: &mut Gpu) {
        match self {
            Self::Offscreen(offscreen) => offscreen.release(gpu),
            Self::Window(window) => window.release(gpu),
        }
    }
}
