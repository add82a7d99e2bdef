//! One swapchain with the synchronisation that belongs to its images.

use crate::backend::*;
use crate::render::FrameOutcome;
use crate::render::device::{Gpu, Image, Owned, Serial};
use crate::render::target::{OutputImage, SLOTS};
use std::time::Duration;

/// A hidden window may never free an image, and some layers never signal a present fence.
const PATIENCE: Duration = Duration::from_secs(1);

struct ChainImage {
    image: Image,
    /// By image and not by slot: a slot's fence says nothing of when presenting has waited for it.
    finished: SemaphoreHandle,
    fence: Option<FenceHandle>,
    fence_in_use: bool,
}

struct Objects {
    handle: SwapchainHandle,
    images: Vec<ChainImage>,
    /// By slot.
    available: Vec<SemaphoreHandle>,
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
    objects: Owned<Objects>,
    held: Option<Held>,
    last_submitted: Serial,
    /// Whether a presentation may be running that no fence will report.
    unfenced: bool,
}

impl Chain {
    pub(super) fn new(gpu: &mut Gpu, desc: SwapchainDesc) -> DeviceResult<Self> {
        let fenced = gpu.info().present_fences;
        let objects = gpu.build(|new| {
            let Swapchain { handle, images } = new.swapchain(&desc)?;
            let images = images.into_iter().map(|image| {
                Ok(ChainImage {
                    image: new.viewed(image, Self::images_of(&desc))?,
                    finished: new.create(|backend| backend.create_semaphore(TOKEN))?,
                    fence: fenced.then(|| new.create(|b| b.create_fence(TOKEN))).transpose()?,
                    fence_in_use: false,
                })
            });
            let images = images.collect::<DeviceResult<_>>()?;
            let available = (0..SLOTS).map(|_| new.create(|b| b.create_semaphore(TOKEN)));
            DeviceResult::Ok(Objects {
                handle,
                images,
                available: available.collect::<Result<_, _>>()?,
            })
        })?;
        Ok(Self { desc, objects, held: None, last_submitted: Serial::default(), unfenced: false })
    }

    pub(super) fn handle(&self) -> SwapchainHandle {
        self.objects.handle
    }

    /// What was asked for, and the number of images that came.
    pub(super) fn description(&self) -> (&SwapchainDesc, usize) {
        (&self.desc, self.objects.images.len())
    }

    pub(super) fn image_desc(&self) -> ImageDesc {
        Self::images_of(&self.desc)
    }

    fn images_of(desc: &SwapchainDesc) -> ImageDesc {
        ImageDesc::flat("window", desc.extent, desc.format, ImageUsage::ATTACHMENT)
    }

    pub(super) fn acquire(
        &mut self,
        gpu: &mut Gpu,
        slot: usize,
    ) -> DeviceResult<Result<OutputImage, FrameOutcome>> {
        let held = match self.held {
            Some(held) => held,
            None => {
                let ready = self.objects.available[slot];
                let (index, suboptimal) =
                    match gpu.backend.acquire(TOKEN, self.objects.handle, ready, PATIENCE)? {
                        AcquireStatus::Image(index) => (index, false),
                        AcquireStatus::Suboptimal(index) => (index, true),
                        AcquireStatus::OutOfDate => return Ok(Err(FrameOutcome::OutOfDate)),
                        AcquireStatus::TimedOut => return Ok(Err(FrameOutcome::TimedOut)),
                    };
                *self.held.insert(Held { index, ready, suboptimal })
            }
        };
        let image = &mut self.objects.images[held.index as usize];
        self.unfenced |= !image.recycle_fence(gpu)?;
        let (before, after) = (ImageState::Acquired, ImageState::Present);
        Ok(Ok(OutputImage { image: image.image, before, after }))
    }

    pub(super) fn submit(
        &mut self,
        gpu: &mut Gpu,
        commands: CommandsHandle,
    ) -> DeviceResult<Serial> {
        let held = self.held.as_mut().expect("the frame acquired an image");
        let finished = self.objects.images[held.index as usize].finished;
        self.last_submitted = gpu.submit(Some(commands), Some(held.ready), Some(finished))?;
        held.ready = finished;
        Ok(self.last_submitted)
    }

    pub(super) fn present(&mut self, gpu: &mut Gpu) -> DeviceResult<FrameOutcome> {
        let held = self.held.expect("the frame acquired an image");
        let swapchain = self.objects.handle;
        let image = &mut self.objects.images[held.index as usize];
        let fence = image.fence.filter(|_| !image.fence_in_use);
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
        for image in &mut self.objects.images {
            self.unfenced |= !image.recycle_fence(gpu)?;
        }
        if self.unfenced {
            gpu.backend.wait_idle(TOKEN)?;
            self.unfenced = false;
        }
        Ok(())
    }

    pub(super) fn destroy(self, gpu: &mut Gpu) {
        gpu.destroy(self.objects);
    }
}

impl ChainImage {
    /// Returns whether the image's last fenced presentation has ended.
    fn recycle_fence(&mut self, gpu: &mut Gpu) -> DeviceResult<bool> {
        if let Some(fence) = self.fence.filter(|_| self.fence_in_use)
            && gpu.backend.wait_fence(TOKEN, fence, PATIENCE)?
        {
            gpu.backend.reset_fence(TOKEN, fence)?;
            self.fence_in_use = false;
        }
        Ok(!self.fence_in_use)
    }
}
