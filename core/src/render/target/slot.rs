//! What one frame in flight owns: its copy of the scene's data, and its command buffers.

use super::{GpuTimer, Lists, SLOTS, Viewpoint};
use crate::backend::*;
use crate::render::device::{Commands, Gpu, HostBuffer, Owned, Serial};
use crate::render::prepared::Poses;
use crate::render::{Error, InputError};
use crate::revision::Revision;
use crate::scene::{CHUNK, TRANSFORM_GRAIN, WorldRows, set_bits};
use crate::{Scene, Workers};
use glam::{Mat4, Vec4};

/// Group 0 of every pass that draws objects: a viewpoint, world transforms, instances and poses.
pub(crate) const OBJECTS_LAYOUT: BindLayout =
    &[BindingKind::Uniform, BindingKind::Storage, BindingKind::Storage, BindingKind::Storage];

#[derive(Default)]
pub(crate) struct Slot {
    /// The last frame that used it.
    pub(crate) submitted: Serial,
    pub(crate) data: SlotData,
    pub(crate) commands: SlotCommands,
    pub(crate) timer: GpuTimer,
}

impl Slot {
    pub(super) fn release(mut self, gpu: &mut Gpu) {
        let data = &mut self.data;
        gpu.retire(data.groups.drain(..));
        data.viewpoints.release(gpu);
        for table in [&mut data.worlds, &mut data.instances, &mut data.draws, &mut data.poses] {
            table.buffer.release(gpu);
        }
        let secondaries = self.commands.secondaries.into_iter().flatten();
        gpu.retire(self.commands.primary.into_iter().chain(secondaries));
        self.timer.release(gpu);
    }
}

/// Every command buffer has a pool of its own, so no two threads ever share one.
#[derive(Default)]
pub(crate) struct SlotCommands {
    pub(crate) primary: Option<Owned<Commands>>,
    /// By participant, one for each pass that it has a share of.
    pub(crate) secondaries: Vec<Vec<Owned<Commands>>>,
}

impl SlotCommands {
    /// `shares` gives the number of participants in each pass.
    pub(crate) fn reserve(
        &mut self,
        gpu: &mut Gpu,
        shares: impl Iterator<Item = usize> + Clone,
    ) -> DeviceResult<()> {
        if self.primary.is_none() {
            self.primary = Some(gpu.build(|new| new.commands(CommandLevel::Primary))?);
        }
        let participants = shares.clone().max().unwrap_or(0);
        self.secondaries.resize_with(self.secondaries.len().max(participants), Vec::new);
        for (participant, buffers) in self.secondaries.iter_mut().enumerate() {
            while buffers.len() < shares.clone().filter(|&count| participant < count).count() {
                buffers.push(gpu.build(|new| new.commands(CommandLevel::Secondary))?);
            }
        }
        Ok(())
    }
}

/// A mapped copy of one of the core's tables, which remembers the revision that it holds.
#[derive(Default)]
struct Mirror {
    buffer: HostBuffer,
    holds: Revision,
}

impl Mirror {
    fn reserve(&mut self, gpu: &mut Gpu, label: &'static str, size: usize) -> DeviceResult<()> {
        if self.buffer.reserve(gpu, label, size as u64)? {
            self.holds = Revision::NEVER;
        }
        Ok(())
    }

    /// The revision that it held, if that was not `revision`. The caller then brings it up to date.
    fn advance(&mut self, revision: Revision) -> Option<Revision> {
        Some(std::mem::replace(&mut self.holds, revision)).filter(|&held| held != revision)
    }
}

/// `Viewpoint` in `objects.wesl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct ViewpointUniform {
    projection: Mat4,
    eye: Vec4,
}

#[derive(Default)]
pub(crate) struct SlotData {
    viewpoints: HostBuffer,
    worlds: Mirror,
    /// The scene's count of moves when `worlds` was last written.
    moves_seen: u64,
    instances: Mirror,
    draws: Mirror,
    poses: Mirror,
    /// By viewpoint.
    groups: Vec<Owned<BindGroupHandle>>,
}

impl SlotData {
    pub(super) fn forget(&mut self) {
        self.worlds.holds = Revision::NEVER;
    }

    /// The group with [`OBJECTS_LAYOUT`] for a viewpoint.
    pub(crate) fn objects_group(&self, viewpoint: usize) -> BindGroupHandle {
        *self.groups[viewpoint]
    }

    pub(crate) fn indirect_buffer(&self) -> BufferHandle {
        self.draws.buffer.handle()
    }

    /// Copies in whatever changed since this slot's last frame, which has finished.
    pub(crate) fn write(
        &mut self,
        gpu: &mut Gpu,
        viewpoints: &[Viewpoint],
        (scene, poses, lists): (&Scene, &Poses, &Lists),
        workers: &Workers,
    ) -> Result<(), Error> {
        let batched = &lists.batched;
        let instance_count = batched.instance_count + lists.singles.len();
        let storage = [
            (&mut self.worlds, "the transform table", size_of_val(&scene.worlds[..])),
            (&mut self.instances, "the instance table", 4 * instance_count),
            (&mut self.poses, "the pose table", size_of_val(&poses.records[..])),
        ];
        for (table, label, size) in storage {
            InputError::check_limit(label, size as u64, gpu.info().max_storage_range)?;
            // Groups go before the buffers that they bind.
            if size as u64 > table.buffer.capacity() {
                gpu.retire(self.groups.drain(..));
            }
            table.reserve(gpu, label, size)?;
        }
        self.draws.reserve(gpu, "the draw table", size_of::<DrawIndexed>() * batched.draw_count)?;
        self.write_viewpoints(gpu, viewpoints)?;

        if let Some(held) = self.worlds.advance(scene.moved_at) {
            let seen = std::mem::replace(&mut self.moves_seen, scene.moves_so_far);
            let moves = scene.moves_so_far - if held == Revision::NEVER { 0 } else { seen };
            // A slot is two frames behind, and what moved in one mostly moved in the other too.
            let work = (moves as usize / SLOTS).min(scene.worlds.len());
            copy_moved(scene, held, work, self.worlds.buffer.map(gpu, scene.worlds.len()), workers);
        }
        if self.poses.advance(poses.changed_at).is_some() {
            let (from, to) = (&poses.records, self.poses.buffer.map(gpu, poses.records.len()));
            let size =
                from.len().div_ceil(workers.jobs_for(from.len(), 3 * TRANSFORM_GRAIN)).max(1);
            let jobs = to.chunks_mut(size).zip(from.chunks(size));
            workers.for_each(jobs, |(to, from)| to.copy_from_slice(from));
        }
        if self.draws.advance(lists.unsorted_changed_at).is_some() {
            batched.write_draws(self.draws.buffer.map(gpu, batched.draw_count), workers);
        }
        if let Some(held) = self.instances.advance(lists.singles_changed_at) {
            let instances = self.instances.buffer.map(gpu, instance_count);
            let (together, singles) = instances.split_at_mut(batched.instance_count);
            if held < lists.unsorted_changed_at {
                batched.write_instances(together, workers);
            }
            singles.copy_from_slice(&lists.singles);
        }
        Ok(())
    }

    fn write_viewpoints(&mut self, gpu: &mut Gpu, viewpoints: &[Viewpoint]) -> DeviceResult<()> {
        let size = BINDING_ALIGNMENT * viewpoints.len() as u64;
        if size > self.viewpoints.capacity() {
            gpu.retire(self.groups.drain(..));
        }
        self.viewpoints.reserve(gpu, "viewpoints", size)?;
        let bytes: &mut [u8] = self.viewpoints.map(gpu, size as usize);
        for (bytes, viewpoint) in bytes.chunks_mut(BINDING_ALIGNMENT as usize).zip(viewpoints) {
            let uniform = ViewpointUniform {
                projection: viewpoint.projection,
                eye: viewpoint.eye.extend(0.0),
            };
            bytes[..size_of_val(&uniform)].copy_from_slice(bytemuck::bytes_of(&uniform));
        }
        while self.groups.len() < viewpoints.len() {
            let start = BINDING_ALIGNMENT * self.groups.len() as u64;
            let range = start..start + size_of::<ViewpointUniform>() as u64;
            let bindings = [
                Binding::Buffer(self.viewpoints.handle(), range),
                self.worlds.buffer.storage_binding(gpu),
                self.instances.buffer.storage_binding(gpu),
                self.poses.buffer.storage_binding(gpu),
            ];
            self.groups
                .push(gpu.build(|new| new.bind_group("objects", OBJECTS_LAYOUT, &bindings))?);
        }
        Ok(())
    }
}

fn copy_moved(
    scene: &Scene,
    held: Revision,
    work: usize,
    copy: &mut [WorldRows],
    workers: &Workers,
) {
    let size = scene.moves.len().div_ceil(scene.jobs_for_moves(work, workers)).max(1);
    let from = scene.worlds.as_chunks::<CHUNK>().0.chunks(size);
    let jobs =
        copy.as_chunks_mut::<CHUNK>().0.chunks_mut(size).zip(from).zip(scene.moves.chunks(size));
    workers.for_each(jobs, |((to, from), logs)| {
        for ((to, from), log) in to.iter_mut().zip(from).zip(logs) {
            match log.since(held) {
                u64::MAX => *to = *from,
                mask => set_bits(mask).for_each(|bit| to[bit] = from[bit]),
            }
        }
    });
}
