//! The device's copy of a scene's transforms, poses, appearances and ids, which every view of the scene reads.
//!
//! The host writes straight into mapped memory, so there are two copies: one may be in use while the
//! other catches up. Frames that see the same state of the scene share one.

use super::Poses;
use super::drawables::DrawableCopy;
use crate::render::Error;
use crate::render::device::{Gpu, Mirror, Serial};
use crate::render::programs::NodeAppearance;
use crate::revision::Revision;
use crate::scene::{CHUNK, TRANSFORM_GRAIN, WorldRows, set_bits};
use crate::{Appearance, Billboard, Scene, Workers};
use bytemuck::Zeroable;
use fire_shaders::constants::objects::{
    BILLBOARD, ON_TOP, UNDEBUGGED, UNSECTIONED, UPRIGHT_BILLBOARD,
};
use glam::Vec3;
use std::sync::Arc;

const COPIES: usize = 2;

#[derive(Default)]
pub(crate) struct SceneTables {
    copies: [TableCopy; COPIES],
    latest: usize,
    /// Where the ids are worked out, since that reads those of parents.
    inherited_ids: Vec<u32>,
    id_lease: IdLease,
}

/// Held by each target that draws ids. The tables of ids last as long as one does.
#[derive(Clone, Default)]
pub(crate) struct IdLease(Arc<()>);

#[derive(Default)]
pub(crate) struct TableCopy {
    pub(crate) worlds: Mirror,
    pub(crate) poses: Mirror,
    pub(crate) appearances: Mirror,
    pub(crate) ids: Mirror,
    pub(crate) drawables: DrawableCopy,
    /// The scene's count of moves when `worlds` was last written.
    moves_seen: u64,
    /// How many nodes `appearances` held then.
    appearances_written: usize,
    /// No later submission reads it.
    used_until: Serial,
}

impl SceneTables {
    /// The copy that [`Self::write`] has brought up to date.
    pub(crate) fn current(&self) -> &TableCopy {
        &self.copies[self.latest]
    }

    pub(super) fn drawables(&mut self) -> &mut DrawableCopy {
        &mut self.copies[self.latest].drawables
    }

    pub(crate) fn id_lease(&self) -> IdLease {
        self.id_lease.clone()
    }

    /// Chooses the copy for the next frame, and waits until it can be written if it must be.
    pub(super) fn choose(
        &mut self,
        gpu: &mut Gpu,
        scene: &Scene,
        poses: &Poses,
        with_ids: bool,
        are_drawables_current: bool,
    ) -> Result<(), Error> {
        let (copy, is_new) = (self.current(), |table: &Mirror| table.buffer.capacity() == 0);
        let (appearances_at, appearance_count) = shaded_appearances(scene);
        let is_current = are_drawables_current
            && copy.worlds.is_current(scene.moved_at, size_of_val(&scene.worlds[..]))
            && copy.poses.is_current(poses.changed_at, size_of_val(&poses.records[..]))
            && copy
                .appearances
                .is_current(appearances_at, appearance_count * size_of::<NodeAppearance>())
            && (!with_ids
                || is_new(&copy.ids)
                || copy.ids.is_current(scene.output_ids_changed_at(), id_bytes(scene)));
        if !is_current {
            let next = (self.latest + 1) % COPIES;
            gpu.wait(self.copies[next].used_until)?;
            self.latest = next;
        }
        Ok(())
    }

    /// Copies whatever changed into the chosen copy, for the next submission to read.
    pub(super) fn write(
        &mut self,
        gpu: &mut Gpu,
        scene: &Scene,
        poses: &Poses,
        with_ids: bool,
        workers: &Workers,
    ) -> Result<(), Error> {
        if Arc::strong_count(&self.id_lease.0) == 1 {
            self.copies.iter_mut().for_each(|copy| copy.ids = Mirror::default());
        }
        let copy = &mut self.copies[self.latest];
        let size = size_of_val(&scene.worlds[..]);
        if let Some(held) = copy.worlds.advance(gpu, "the transform table", size, scene.moved_at)? {
            let seen = std::mem::replace(&mut copy.moves_seen, scene.moves_so_far);
            let moves = scene.moves_so_far - if held == Revision::NEVER { 0 } else { seen };
            // A copy is two changes behind, and what moved in one mostly moved in the other too.
            let work = (moves as usize / COPIES).min(scene.worlds.len());
            copy_moved(scene, held, work, copy.worlds.buffer.map(gpu, scene.worlds.len()), workers);
        }
        let from = &poses.records;
        if copy
            .poses
            .advance(gpu, "the pose table", size_of_val(&from[..]), poses.changed_at)?
            .is_some()
        {
            let size =
                from.len().div_ceil(workers.jobs_for(from.len(), 3 * TRANSFORM_GRAIN)).max(1);
            let jobs =
                copy.poses.buffer.map(gpu, from.len()).chunks_mut(size).zip(from.chunks(size));
            workers.for_each(jobs, |(to, from)| to.copy_from_slice(from));
        }
        let (at, count) = shaded_appearances(scene);
        let size = count * size_of::<NodeAppearance>();
        if let Some(held) = copy.appearances.advance(gpu, "the table of appearances", size, at)? {
            // Nodes that were added since may lie in memory that was never written.
            let known = std::mem::replace(&mut copy.appearances_written, count);
            copy_appearances(scene, held, known, copy.appearances.buffer.map(gpu, count));
        }
        if with_ids
            && copy
                .ids
                .advance(gpu, "the id table", id_bytes(scene), scene.output_ids_changed_at())?
                .is_some()
        {
            self.inherited_ids.resize(scene.drawables.len(), 0);
            scene.write_output_ids(&mut self.inherited_ids);
            copy.ids.buffer.map(gpu, self.inherited_ids.len()).copy_from_slice(&self.inherited_ids);
        }
        Ok(())
    }

    /// Notes that the next submission may read the current copy.
    pub(crate) fn lend_to_next_submission(&mut self, gpu: &Gpu) {
        self.copies[self.latest].used_until = gpu.last_submitted().next();
    }
}

/// When the appearances that shaders read last changed, and how many they are.
fn shaded_appearances(scene: &Scene) -> (Revision, usize) {
    match scene.appearances.need_shaders {
        true => (scene.appearances.changed_at.max(scene.edited_at), scene.drawables.len()),
        false => (Revision::NEVER, 0),
    }
}

fn copy_appearances(scene: &Scene, held: Revision, known: usize, copy: &mut [NodeAppearance]) {
    for (chunk, records) in copy.chunks_mut(CHUNK).enumerate() {
        let is_new = held == Revision::NEVER || chunk * CHUNK >= known;
        if is_new || scene.appearances.chunk_changed_at(chunk) > held {
            for (node_index, record) in ((chunk * CHUNK) as u32..).zip(records) {
                *record = NodeAppearance::of(scene.appearances.of(node_index));
            }
        }
    }
}

impl NodeAppearance {
    fn of(appearance: &Appearance) -> Self {
        let Appearance { tint, opacity, emission, on_top, sectioned, debugged, .. } = *appearance;
        let billboard = appearance.billboard.map_or(0, |kind| match kind {
            Billboard::Facing => BILLBOARD,
            Billboard::Upright => UPRIGHT_BILLBOARD,
        });
        Self {
            tint,
            opacity,
            emission,
            flags: billboard
                | (ON_TOP * u32::from(on_top))
                | (UNSECTIONED * u32::from(!sectioned))
                | (UNDEBUGGED * u32::from(!debugged)),
            data: appearance.data.unwrap_or_default(),
            outline: appearance.outline.unwrap_or_default().min(Vec3::ONE),
            ..Self::zeroed()
        }
    }
}

fn id_bytes(scene: &Scene) -> usize {
    scene.drawables.len() * size_of::<u32>()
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
