//! Joint matrices and morph weights of each deformed drawable, as `deform.wesl` reads them.
//!
//! A pose is a run of four-word records: two of header, one for each morph target (its row in the
//! mesh's table and its weight, with those in use first), then three for each joint.

use super::{Batches, Box3};
use crate::revision::Revision;
use crate::scene::{CHUNK, WorldRows, set_bits};
use crate::{DrawList, Mesh, Skin, Workers};
use bytemuck::cast;

/// The fewest records that are worth waking a thread for.
const GRAIN: usize = 2048;
const HEADER: usize = 2;

pub(crate) type Record = [u32; 4];

#[derive(Debug)]
pub(crate) struct Pose {
    slot: u32,
    /// The index of its first record, which is what its draws get as their instance.
    pub(crate) start: u32,
    length: u32,
    pub(crate) bounds: Box3,
    /// Whether the latest update changed it.
    moved: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Poses {
    /// By rising slot.
    list: Vec<Pose>,
    pub(crate) records: Vec<Record>,
    /// The scene's transforms that `records` holds, or `NEVER` after a new layout.
    seen: Revision,
    pub(crate) changed_at: Revision,
}

impl Poses {
    /// The pose of a deformed slot.
    pub(crate) fn of(&self, slot: u32) -> &Pose {
        &self.list[self.list.partition_point(|pose| pose.slot < slot)]
    }

    pub(super) fn moved_slots(&mut self) -> impl Iterator<Item = u32> {
        self.list.iter_mut().filter_map(|pose| std::mem::take(&mut pose.moved).then_some(pose.slot))
    }

    /// Lays the poses out again if any of `slots` was or is deformed.
    pub(super) fn apply(&mut self, draws: &DrawList<'_>, batches: &Batches, slots: &[u32]) {
        let involved = |&slot: &u32| {
            batches.deformed[slot as usize / CHUNK] >> (slot as usize % CHUNK) & 1 != 0
                || self.list.binary_search_by_key(&slot, |pose| pose.slot).is_ok()
        };
        if !slots.iter().any(involved) {
            return;
        }
        self.list.clear();
        let mut start = 0;
        for (chunk, &mask) in batches.deformed.iter().enumerate() {
            for slot in set_bits(mask).map(|bit| (chunk * CHUNK + bit) as u32) {
                let (mesh, skin) = mesh_and_skin(draws, slot);
                let joints = skin.map_or(0, |_| mesh.joint_count());
                let length = HEADER + mesh.shape().morph_targets + 3 * joints;
                self.list.push(Pose {
                    slot,
                    start: start as u32,
                    length: length as u32,
                    bounds: Box3::from(mesh.bounds()),
                    moved: false,
                });
                start += length;
            }
        }
        self.records.resize(start, Record::default());
        self.seen = Revision::NEVER;
    }

    pub(super) fn update(&mut self, draws: &DrawList<'_>, batches: &Batches, workers: &Workers) {
        let seen = std::mem::replace(&mut self.seen, draws.scene().moved_at);
        if seen == self.seen || self.list.is_empty() {
            return;
        }
        let size = self.list.len().div_ceil(workers.jobs_for(self.records.len(), GRAIN));
        let mut rest = &mut self.records[..];
        let jobs = self.list.chunks_mut(size).map(|poses| {
            let length: usize = poses.iter().map(|pose| pose.length as usize).sum();
            (poses, rest.split_off_mut(..length).expect("the records were sized for the poses"))
        });
        workers.for_each(jobs, |(poses, records)| {
            let first = poses[0].start;
            for pose in poses {
                let records = &mut records[(pose.start - first) as usize..][..pose.length as usize];
                pose.update(draws, batches, seen, records);
            }
        });
        if self.list.iter().any(|pose| pose.moved) {
            self.changed_at = Revision::next();
        }
    }
}

fn mesh_and_skin<'a>(draws: &DrawList<'a>, slot: u32) -> (&'a Mesh, Option<&'a Skin>) {
    let drawable = draws.scene().drawables[slot as usize];
    let mesh = drawable.and_then(|drawable| draws.assets().mesh(drawable.mesh).ok());
    let mesh = mesh.expect("a batched slot has a mesh");
    (mesh, draws.scene().skin_at(slot).filter(|_| mesh.joint_count() > 0))
}

impl Pose {
    fn update(
        &mut self,
        draws: &DrawList<'_>,
        batches: &Batches,
        seen: Revision,
        records: &mut [Record],
    ) {
        let (scene, slot) = (draws.scene(), self.slot);
        let (mesh, skin) = mesh_and_skin(draws, slot);
        // Removing a joint marks its slot as moved too.
        let moved = |slot: u32| {
            scene.moves[slot as usize / CHUNK].since(seen) >> (slot as usize % CHUNK) & 1 != 0
        };
        let mut joints = skin.iter().flat_map(|skin| skin.joints());
        self.moved = moved(slot) || joints.any(|joint| moved(joint.0.index));
        if !self.moved {
            return;
        }
        let (header, rest) = records.split_at_mut(HEADER);
        let (targets, palette) = rest.split_at_mut(mesh.shape().morph_targets);
        let batched = &batches.meshes[batches.placement(slot).mesh as usize];
        let (weights, place) = (scene.morph_weights_at(slot), batched.deformation);
        let mut in_use = 0;
        for (target, weight) in (0..targets.len() as u32).zip(weights).filter(|(_, w)| **w != 0.0) {
            targets[in_use] = [place.table + target * place.row_length, weight.to_bits(), 0, 0];
            in_use += 1;
        }
        let joint_sets = skin.map_or(0, |_| mesh.shape().joint_sets as u32);
        let palette_start = self.start + (HEADER + targets.len()) as u32;
        header[0] = [slot, batched.draw.vertex_offset as u32, place.table, in_use as u32];
        header[1] = [joint_sets, place.table + place.influences, palette_start, place.row_length];

        let margin = mesh.morph_margin(weights);
        let Some(skin) = skin else {
            self.bounds =
                Box3::from(mesh.bounds().grown(margin)).transformed(&draws.world_at(slot));
            return;
        };
        // A skinned vertex is a weighted mean of where its joints put it, so it stays in this union.
        let mut bounds = mesh.unweighted_bounds().grown(margin).transformed(&draws.world_at(slot));
        let joints = draws.joint_matrices(slot, skin).zip(mesh.joint_bounds());
        for ((matrix, reach), rows) in joints.zip(palette.as_chunks_mut::<3>().0) {
            *rows = cast(WorldRows::new(&matrix));
            bounds = bounds.union(reach.grown(margin).transformed(&matrix));
        }
        self.bounds = Box3::from(bounds);
    }
}
