//! Where frames go: windows, offscreen images and buffers of batches, the frames in flight for each, and readback.

mod batch;
mod offscreen;
mod pixels;
mod shared;
mod slot;
mod tickets;
mod timer;
mod window;

pub(super) use batch::BatchSurface;
pub(super) use offscreen::{KeptImages, LightEncoding, Offscreen};
pub(super) use pixels::ReadbackLayout;
pub use shared::{SharedBuffer, SharedSemaphores};
pub(super) use shared::{SharedBuffers, SizedBuffer};
pub(super) use slot::{FRAME_SLOTS, FrameSlot};
pub use tickets::Readback;
pub(super) use tickets::{ReadbackBuffer, ReadbackBuffers};
pub(super) use timer::GpuTimer;
pub(super) use window::Window;

use super::FrameOutcome;
use super::device::{Gpu, Image, Serial};
use crate::backend::*;

#[allow(clippy::large_enum_variant, reason = "there is one for each target")]
pub(super) enum Surface {
    Offscreen(Offscreen),
    Window(Window),
    Batch(BatchSurface),
}

impl Surface {
    /// What the next frame draws into, or why there will be no frame.
    pub(super) fn refresh(
        &mut self,
        gpu: &mut Gpu,
    ) -> DeviceResult<Result<ImageDesc, FrameOutcome>> {
        match self {
            Self::Offscreen(offscreen) => {
                Ok(offscreen.image().map(|image| *image.desc()).ok_or(FrameOutcome::ZeroSize))
            }
            Self::Batch(batch) if batch.extent.is_empty() => Ok(Err(FrameOutcome::ZeroSize)),
            Self::Batch(batch) => Ok(Ok(ImageDesc::new(batch.extent, Format::Rgba8Srgb))),
            Self::Window(window) => window.refresh(gpu),
        }
    }

    /// A window's next image. An offscreen surface has only the one that its frame already names.
    pub(super) fn acquire(
        &mut self,
        gpu: &mut Gpu,
        slot: usize,
    ) -> DeviceResult<Result<(), FrameOutcome>> {
        match self {
            Self::Offscreen(_) | Self::Batch(_) => Ok(Ok(())),
            Self::Window(window) => window.acquire(gpu, slot),
        }
    }

    /// The swapchain image that has been acquired and not yet presented.
    pub(super) fn acquired(&self) -> Option<&Image> {
        match self {
            Self::Offscreen(_) | Self::Batch(_) => None,
            Self::Window(window) => window.acquired(),
        }
    }

    pub(super) fn submit(
        &mut self,
        gpu: &mut Gpu,
        commands: CommandsHandle,
    ) -> DeviceResult<Serial> {
        match self {
            Self::Offscreen(offscreen) => offscreen.submit(gpu, commands),
            Self::Batch(batch) => batch.submit(gpu, commands),
            Self::Window(window) => window.submit(gpu, commands),
        }
    }

    pub(super) fn present(&mut self, gpu: &mut Gpu) -> DeviceResult<FrameOutcome> {
        match self {
            Self::Offscreen(_) | Self::Batch(_) => Ok(FrameOutcome::Presented),
            Self::Window(window) => window.present(gpu),
        }
    }

    /// A window is let go at once, which needs a wait. All else retires itself.
    pub(super) fn close(self, gpu: &mut Gpu) {
        if let Self::Window(window) = self {
            window.close(gpu);
        }
    }
}
