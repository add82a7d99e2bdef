//! One swapchain with the synchronisation that belongs to its images.

use crate::backend::*;
use crate::render::FrameOutcome;
use crate::render::device::{Gpu, Image, Owned, Serial};
use crate::render::surfaces::FRAME_SLOTS;
use std::time::Duration;

/// A hidden window may never free an image, and some layers never signal a present fence.
const PATIENCE: Duration = Duration::from_secs(1);

struct ChainImage {
    image: Image,
    /// By image and not by slot: that a frame has finished does not mean that presenting has waited for it.
    finished: Owned<SemaphoreHandle>,
    fence: Option<Owned<FenceHandle>>,
    fence_in_use: bool,
}

/// An image that was acquired and not yet presented. If its frame is dropped, the next frame draws
/// into it instead of acquiring another, so the swapchain never runs dry.
#[derive(Clone, Copy)]
struct Held {
    index: u32,
    /// The one semaphore that is signalled, or will be, and that nothing waits for yet.
    ready: SemaphoreHandle,
    suboptimal: bool,
}

pub(super) struct Chain {
    desc: SwapchainDesc,
    images: Vec<ChainImage>,
    /// By frame slot.
    available: Vec<Owned<SemaphoreHandle>>,
    /// After the views of its images, which must go first.
    handle: Owned<SwapchainHandle>,
    held: Option<Held>,
    last_submitted: Serial,
    /// Whether a presentation may be running that no fence will report.
    unfenced: bool,
}

impl Chain {
    pub(super) fn new(gpu: &mut Gpu, desc: SwapchainDesc) -> DeviceResult<Self> {
        let fenced = gpu.info().present_fences;
        let Swapchain { handle, images } = gpu.backend.create_swapchain(TOKEN, &desc)?;
        let handle = gpu.own(handle);
        let images = images.into_iter().map(|image| {
            Ok(ChainImage {
                image: Image::borrowed(gpu, image, Self::images_of(&desc))?,
                finished: gpu.create(|backend| backend.create_semaphore(TOKEN))?,
                fence: fenced
                    .then(|| gpu.create(|backend| backend.create_fence(TOKEN)))
                    .transpose()?,
                fence_in_use: false,
            })
        });
        let images = images.collect::<DeviceResult<_>>()?;
        let available =
            (0..FRAME_SLOTS).map(|_| gpu.create(|backend| backend.create_semaphore(TOKEN)));
        let (available, last_submitted) =
            (available.collect::<DeviceResult<_>>()?, Serial::default());
        Ok(Self { desc, images, available, handle, held: None, last_submitted, unfenced: false })
    }

    pub(super) fn handle(&self) -> SwapchainHandle {
        *self.handle
    }

    /// What was asked for, and the number of images that came.
    pub(super) fn description(&self) -> (&SwapchainDesc, usize) {
        (&self.desc, self.images.len())
    }

    pub(super) fn image_desc(&self) -> ImageDesc {
        Self::images_of(&self.desc)
    }

    fn images_of(desc: &SwapchainDesc) -> ImageDesc {
        ImageDesc::new(desc.extent, desc.format).used_as("window", ImageUsage::ATTACHMENT)
    }

    pub(super) fn acquire(
        &mut self,
        gpu: &mut Gpu,
        slot: usize,
    ) -> DeviceResult<Result<(), FrameOutcome>> {
        let held = match self.held {
            Some(held) => held,
            None => {
                let ready = *self.available[slot];
                let (index, suboptimal) =
                    match gpu.backend.acquire(TOKEN, *self.handle, ready, PATIENCE)? {
                        AcquireStatus::Image(index) => (index, false),
                        AcquireStatus::Suboptimal(index) => (index, true),
                        AcquireStatus::OutOfDate => return Ok(Err(FrameOutcome::OutOfDate)),
                        AcquireStatus::TimedOut => return Ok(Err(FrameOutcome::TimedOut)),
                    };
                *self.held.insert(Held { index, ready, suboptimal })
            }
        };
        let image = &mut self.images[held.index as usize];
        self.unfenced |= !image.recycle_fence(gpu)?;
        Ok(Ok(()))
    }

    pub(super) fn acquired(&self) -> Option<&Image> {
        Some(&self.images[self.held?.index as usize].image)
    }

    pub(super) fn submit(
        &mut self,
        gpu: &mut Gpu,
        commands: CommandsHandle,
    ) -> DeviceResult<Serial> {
        let held = self.held.as_mut().expect("the frame acquired an image");
        let finished = *self.images[held.index as usize].finished;
        self.last_submitted = gpu.submit(Some(commands), Some(held.ready), Some(finished))?;
        held.ready = finished;
        Ok(self.last_submitted)
    }

    pub(super) fn present(&mut self, gpu: &mut Gpu) -> DeviceResult<FrameOutcome> {
        let held = self.held.expect("the frame acquired an image");
        let swapchain = *self.handle;
        let image = &mut self.images[held.index as usize];
        let fence = image.fence.as_deref().copied().filter(|_| !image.fence_in_use);
        let request = Presentation { swapchain, image: held.index, wait: held.ready, fence };
        let status = gpu.backend.present(TOKEN, &request);
        if matches!(status, Ok(_) | Err(DeviceError::SurfaceLost)) {
            self.held = None;
            image.fence_in_use |= fence.is_some();
            self.unfenced |= fence.is_none();
        }
        Ok(match status? {
            PresentStatus::Presented if !held.suboptimal => FrameOutcome::Presented,
            PresentStatus::Presented | PresentStatus::Suboptimal => FrameOutcome::Suboptimal,
            PresentStatus::OutOfDate => FrameOutcome::OutOfDate,
        })
    }

    /// Waits until nothing uses the swapchain. It can only be destroyed after this.
    pub(super) fn drain(&mut self, gpu: &mut Gpu) -> DeviceResult<()> {
        if let Some(held) = self.held {
            // Only a wait clears a semaphore that an acquisition will signal.
            self.last_submitted = gpu.submit(None, Some(held.ready), None)?;
            self.held = None;
        }
        gpu.wait(self.last_submitted)?;
        for image in &mut self.images {
            self.unfenced |= !image.recycle_fence(gpu)?;
        }
        if self.unfenced {
            gpu.backend.wait_idle(TOKEN)?;
            self.unfenced = false;
        }
        Ok(())
    }
}

impl ChainImage {
    /// Returns whether the image's last fenced presentation has ended.
    fn recycle_fence(&mut self, gpu: &mut Gpu) -> DeviceResult<bool> {
        if let Some(fence) = self.fence.as_deref().copied().filter(|_| self.fence_in_use)
            && gpu.backend.wait_fence(TOKEN, fence, PATIENCE)?
        {
            gpu.backend.reset_fence(TOKEN, fence)?;
            self.fence_in_use = false;
        }
        Ok(!self.fence_in_use)
    }
}
