//! A surface that is one buffer of many pictures.

use super::shared::{SharedSemaphores, SizedBuffer, check_sharing};
use crate::backend::*;
use crate::render::device::{Gpu, Owned, Serial};
use crate::render::{BatchLayout, Error, InputError, RendererConfig};
use fire_shaders::constants::triangle::GUARD_BAND;

#[derive(Default)]
pub(crate) struct BatchSurface {
    /// Of one picture.
    pub(crate) extent: Extent,
    /// With its size.
    pictures: Option<(Owned<BufferHandle>, u64)>,
    /// What the frame that began last will leave there, and its step. They count once it is submitted.
    next: (Option<BatchLayout>, Option<u64>),
    drawn: Option<BatchLayout>,
    /// Ready and done, and the step that the second was given last.
    semaphores: Option<([Owned<TimelineHandle>; 2], u64)>,
}

impl BatchSurface {
    pub(crate) fn new(gpu: &Gpu, extent: Extent) -> Result<Self, Error> {
        if !RendererConfig::can_compute(gpu.info()) {
            let what = "batches of views, which need 64-bit atomics and arrays of textures";
            return Err(DeviceError::Unsupported(what.into()).into());
        }
        let mut surface = Self::default();
        surface.resize(extent)?;
        Ok(surface)
    }

    pub(crate) fn resize(&mut self, extent: Extent) -> Result<(), InputError> {
        let side = extent.width.max(extent.height).into();
        InputError::check_limit("the target's longer side", side, GUARD_BAND as u64 / 2)?;
        if std::mem::replace(&mut self.extent, extent) != extent {
            (self.pictures, self.drawn) = (None, None);
        }
        Ok(())
    }

    pub(crate) fn share_semaphores(&mut self, gpu: &mut Gpu) -> Result<SharedSemaphores, Error> {
        check_sharing(gpu.info())?;
        let mut create = || {
            let (timeline, file) = gpu.backend.create_shared_timeline(TOKEN)?;
            DeviceResult::Ok((gpu.own(timeline), file))
        };
        let ((waited, ready), (signaled, done)) = (create()?, create()?);
        self.semaphores = Some(([waited, signaled], 0));
        Ok(SharedSemaphores { ready, done })
    }

    /// Returns what the frame draws into, which is `shared` if there is one.
    pub(crate) fn begin(
        &mut self,
        gpu: &mut Gpu,
        layout: &BatchLayout,
        shared: Option<SizedBuffer>,
        step: Option<u64>,
    ) -> Result<SizedBuffer, Error> {
        // Vulkan promises no longer stride than this between a semaphore's values.
        let follows = |step, &(_, last): &(_, u64)| (last + 1..last + (1 << 30)).contains(&step);
        if step.is_some_and(|step| !self.semaphores.as_ref().is_some_and(|it| follows(step, it))) {
            let rule = "an exchange needs shared semaphores, and a step a little above the last";
            return Err(InputError::InvalidBatch(rule).into());
        }
        self.next = (shared.is_none().then(|| layout.clone()), step);
        if let Some(shared) = shared {
            return Ok(shared);
        }
        let fits = |(_, size): &(_, u64)| (layout.size..=4 * layout.size).contains(size);
        let (buffer, size) = match &mut self.pictures {
            Some(pictures) if fits(pictures) => pictures,
            pictures => {
                let buffer = gpu.buffer("pictures", layout.size, Memory::Device)?;
                self.drawn = None;
                pictures.insert((buffer, layout.size))
            }
        };
        Ok((**buffer, *size))
    }

    /// The last batch that was submitted, unless it went into a shared buffer.
    pub(crate) fn drawn(&self) -> Option<(BatchLayout, SizedBuffer)> {
        self.drawn.clone().zip(self.pictures.as_ref().map(|(buffer, size)| (**buffer, *size)))
    }

    pub(super) fn submit(
        &mut self,
        gpu: &mut Gpu,
        commands: CommandsHandle,
    ) -> DeviceResult<Serial> {
        let submitted = match (self.next.1, &mut self.semaphores) {
            (Some(step), Some(([ready, done], last))) => {
                let handshake = Handshake { ready: **ready, done: **done, step };
                gpu.submit_in_turn(commands, handshake).inspect(|_| *last = step)?
            }
            _ => gpu.submit(Some(commands), None, None)?,
        };
        self.drawn = self.next.0.take();
        Ok(submitted)
    }
}
