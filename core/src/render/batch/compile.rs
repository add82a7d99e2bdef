//! From a batch to a target's script.

use super::{BatchLayout, ViewBatch};
use crate::DrawList;
use crate::backend::{Extent, ImageDesc};
use crate::id::RawId;
use crate::render::device::Gpu;
use crate::render::engine::Engine;
use crate::render::frame::FrameParts;
use crate::render::passes::BatchInputs;
use crate::render::report::Phase;
use crate::render::surfaces::Surface;
use crate::render::target::Target;
use crate::render::{Error, FrameOutcome, InputError, Pose, Readback, StateError};
use std::time::Instant;

impl Engine {
    /// As [`Engine::begin`].
    pub(super) fn begin_batch<'frame>(
        &'frame mut self,
        gpu: &'frame mut Gpu,
        id: RawId,
        draws: &DrawList<'_>,
        batch: &ViewBatch,
    ) -> Result<(FrameParts<'frame>, Option<FrameOutcome>), Error> {
        let skip = gpu.guarded(|gpu| {
            self.target(id)?.batch()?;
            batch.validate()?;
            match self.wait_for_turn(gpu, id, draws, &batch.look)? {
                Ok(ImageDesc { extent, .. }) => {
                    self.compile_batch(gpu, id, draws, batch, extent).map(|()| None)
                }
                Err(outcome) => Ok(Some(outcome)),
            }
        })?;
        Ok((self.lend(gpu, id, draws), skip))
    }

    fn compile_batch(
        &mut self,
        gpu: &mut Gpu,
        id: RawId,
        draws: &DrawList<'_>,
        batch: &ViewBatch,
        extent: Extent,
    ) -> Result<(), Error> {
        let (mut clock, key) = (Instant::now(), draws.dependency_key());
        self.update_textures(gpu, key.assets, &batch.look.overlay)?;
        let workers = &self.config.workers;
        let scene = self.scenes.get_mut(&key.scene).ok_or(StateError::NotPrepared)?;
        let target = self.targets.get_mut(id).ok_or(InputError::UnknownTarget)?;
        let Target {
            surface: Surface::Batch(surface), batch_passes: passes, script, report, ..
        } = target
        else {
            return Err(InputError::NotBatchTarget.into());
        };
        let (slot, slot_index) = (&mut target.slots[target.next_slot], target.next_slot);

        let layout = batch.layout(extent);
        let what = "the size of the batch's pictures in bytes";
        InputError::check_limit(what, layout.size, gpu.info().max_storage_range)?;
        let pose_bytes = size_of_val::<[Pose]>(batch.worlds.poses()) as u64;
        let poses = batch.shared_poses().map(|it| self.shared_buffers.get(it, pose_bytes));
        let shared = batch.exchange.as_ref().and_then(|it| it.pictures.as_ref());
        let shared = shared.map(|it| self.shared_buffers.get(it, layout.size)).transpose()?;
        let poses = poses.transpose()?;
        if poses.is_some() && poses == shared {
            return Err(InputError::InvalidBatch("poses and pictures share one buffer").into());
        }

        scene.keep_drawables(gpu, &self.assets, draws);
        scene.follow_transforms(draws, workers);
        report.lap(Phase::Bounds, &mut clock);
        passes.plan(batch, extent, (draws, scene), gpu.info())?;
        let placed = scene.batches.placed_triangles * batch.cameras.len() as u64;
        (report.triangles.placed, report.triangles.outside_view) = (placed, placed);
        report.lap(Phase::Lists, &mut clock);

        target.id_lease = Some(scene.tables.id_lease());
        scene.choose_tables(gpu, draws.scene(), true)?;
        report.lap(Phase::SlotWait, &mut clock);
        scene.write_tables(gpu, draws.scene(), true, workers)?;
        report.lap(Phase::Write, &mut clock);

        let step = batch.exchange.as_ref().map(|it| it.step);
        let pictures = surface.begin(gpu, &layout, shared, step)?;
        let (uploader, graphs) = (&mut self.uploader, &mut self.graphs);
        self.environments.upload(gpu, uploader, graphs, &batch.look.environment)?;
        let inputs = BatchInputs {
            batch,
            layout: &layout,
            slot: slot_index,
            draws,
            scene,
            environments: &self.environments,
            poses,
            pictures,
        };
        self.graphs.compile(gpu, script, &mut slot.uploads, |graph| {
            passes.declare(graph, &inputs);
        })?;
        scene.tables.lend_to_next_submission(gpu);
        slot.reserve_commands(gpu, std::iter::empty())?;
        if self.config.gpu_timings && gpu.info().timestamps {
            slot.timer.arm(gpu, script.timed_passes())?;
        }
        report.lap(Phase::Compile, &mut clock);
        Ok(())
    }

    /// Starts copying the target's last batch to the host.
    pub(super) fn request_batch(
        &mut self,
        gpu: &mut Gpu,
        target: RawId,
    ) -> Result<(Readback, BatchLayout), Error> {
        let drawn = self.target(target)?.batch()?.drawn();
        let (layout, (buffer, size)) = drawn.ok_or(StateError::NothingDrawn)?;
        let (ticket, readback) = self.readbacks.take(gpu, layout.extent.into(), layout.size)?;
        readback.fill(gpu, &mut self.graphs, &mut self.readback_script, |graph, to| {
            let from = graph.import_shared_buffer("pictures", buffer, size);
            graph.copy_buffer(&from, to, layout.size);
        })?;
        Ok((ticket, layout))
    }
}
