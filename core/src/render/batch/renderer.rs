//! The renderer's calls for batches.

use super::{BatchReadback, Pictures, ViewBatch};
use crate::backend::{Backend, Exported};
use crate::render::surfaces::{BatchSurface, SharedBuffer, SharedSemaphores, Surface};
use crate::render::{Begun, Error, Frame, FrameOutcome, Renderer, TargetId};
use crate::{DrawList, Extent};

impl<B: Backend> Renderer<B> {
    /// Adds a target for batches of pictures, each of this size. The device needs what the
    /// [compute path](crate::RendererConfig::compute_path) does, which every batch takes.
    pub fn create_batch_target(&mut self, extent: Extent) -> Result<TargetId<B>, Error> {
        self.call(|engine, gpu| {
            let surface = BatchSurface::new(gpu, extent)?;
            Ok(TargetId::new(engine.add_target(Surface::Batch(surface))))
        })
    }

    /// [`Self::begin_frame`] for a batch: one frame that draws all its cameras.
    pub fn begin_batch<'frame>(
        &'frame mut self,
        target: TargetId<B>,
        draws: &'frame DrawList<'_>,
        batch: &ViewBatch,
    ) -> Result<Frame<'frame, B, Begun>, Error> {
        let (parts, skip) = self.engine.begin_batch(&mut self.gpu, target.0, draws, batch)?;
        Ok(Frame::new(parts, skip))
    }

    /// [`Self::draw_frame`] for a batch.
    pub fn draw_batch(
        &mut self,
        target: TargetId<B>,
        draws: &DrawList<'_>,
        batch: &ViewBatch,
    ) -> Result<FrameOutcome, Error> {
        self.prepare(draws)?;
        self.begin_batch(target, draws, batch)?.take_all_steps()
    }

    /// Starts copying the target's latest batch to the host. It does not wait, and drawing can go on.
    pub fn request_pictures(&mut self, target: TargetId<B>) -> Result<BatchReadback, Error> {
        self.call(|engine, gpu| {
            let (ticket, layout) = engine.request_batch(gpu, target.0)?;
            Ok(BatchReadback { ticket, layout })
        })
    }

    /// Whether the ticket's pictures have arrived, so that taking them will not wait.
    pub fn poll_pictures(&mut self, ticket: &BatchReadback) -> Result<bool, Error> {
        self.poll_pixels(&ticket.ticket)
    }

    /// Waits for the ticket's pictures, and lends them without a copy.
    pub fn wait_pictures<'a>(
        &'a mut self,
        BatchReadback { ticket, layout }: &'a BatchReadback,
    ) -> Result<Pictures<'a>, Error> {
        self.call(|engine, gpu| Ok(gpu.wait(engine.readbacks.get(ticket)?.submitted)?))?;
        let buffer = &self.engine.readbacks.get(ticket)?.buffer;
        Ok(Pictures { layout, bytes: buffer.map(&mut self.gpu, layout.size as usize) })
    }

    /// Device memory for an [`Exchange`](super::Exchange), and what another API imports it by. It needs
    /// [`DeviceInfo::shares_memory`](crate::backend::DeviceInfo::shares_memory).
    pub fn create_shared_buffer(&mut self, size: u64) -> Result<(SharedBuffer, Exported), Error> {
        self.call(|engine, gpu| engine.shared_buffers.create(gpu, size))
    }

    /// Gives a target for batches the semaphores of its exchanges, in place of any that it had.
    pub fn share_semaphores(&mut self, target: TargetId<B>) -> Result<SharedSemaphores, Error> {
        self.call(|engine, gpu| engine.target(target.0)?.batch()?.share_semaphores(gpu))
    }
}
