//! Joint matrices and morph weights of each deformed drawable, as `deform.wesl` reads them.
//!
//! A pose is a run of four-word records: four of header, then one for each morph target. Their first
//! words list the dense targets in use, and the second word of each is that target's weight. After
//! the poses comes a palette for each skin, with three records for each joint.

use super::{Batches, Box3};
use crate::revision::Revision;
use crate::scene::{CHUNK, Scene, WorldRows, set_bits};
use crate::{DrawList, Mesh, NodeId, Skin, Workers};
use bytemuck::cast;
use fire_shaders::constants::deform;
use rustc_hash::FxHashMap;

/// The fewest records that are worth waking a thread for.
const GRAIN: usize = 2048;
const HEADER: usize = deform::POSE_HEADER as usize;
/// Stands for a joint that was removed, whose vertices then follow each drawable's own node.
const REMOVED: [Record; 3] = [[deform::REMOVED; 4]; 3];

pub(crate) type Record = [u32; 4];

#[derive(Debug)]
pub(crate) struct Pose {
    node_index: u32,
    /// The index of its first record, which is what its draws get as their instance.
    pub(crate) start: u32,
    length: u32,
    /// The index of its skin's palette.
    palette: Option<u32>,
    pub(crate) bounds: Box3,
    /// Whether the latest update changed it.
    moved: bool,
}

/// The joint matrices of one skin, which all of its drawables share.
#[derive(Debug)]
struct Palette {
    skin: Skin,
    /// The index of its first record.
    start: usize,
    /// How many of the skin's joints its meshes need.
    joints: usize,
    /// Whether the latest update changed it.
    moved: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Poses {
    /// By rising node index.
    list: Vec<Pose>,
    palettes: Vec<Palette>,
    pub(crate) records: Vec<Record>,
    /// The scene's transforms that `records` holds, or `NEVER` after a new layout.
    seen: Revision,
    pub(crate) changed_at: Revision,
}

impl Poses {
    /// The pose of a deformed node.
    pub(crate) fn of(&self, node_index: u32) -> &Pose {
        &self.list[self.list.partition_point(|pose| pose.node_index < node_index)]
    }

    /// Each deformed node, and the index of its first record.
    pub(super) fn starts(&self) -> impl Iterator<Item = (u32, u32)> {
        self.list.iter().map(|pose| (pose.node_index, pose.start))
    }

    /// Each joint of each palette, with the index of its first record.
    pub(crate) fn joints(&self) -> impl Iterator<Item = (usize, NodeId)> {
        self.palettes.iter().flat_map(|it| {
            (it.start..).step_by(3).zip(it.skin.joints().iter().copied().take(it.joints))
        })
    }

    pub(super) fn moved_nodes(&mut self) -> impl Iterator<Item = u32> {
        self.list
            .iter_mut()
            .filter_map(|pose| std::mem::take(&mut pose.moved).then_some(pose.node_index))
    }

    /// Lays the poses out again if any of `node_indices` was or is deformed.
    pub(super) fn apply(&mut self, draws: &DrawList<'_>, batches: &Batches, node_indices: &[u32]) {
        let involved = |&node_index: &u32| {
            batches.deformed[node_index as usize / CHUNK] >> (node_index as usize % CHUNK) & 1 != 0
                || self.list.binary_search_by_key(&node_index, |pose| pose.node_index).is_ok()
        };
        if !node_indices.iter().any(involved) {
            return;
        }
        self.list.clear();
        self.palettes.clear();
        let (mut start, mut by_skin) = (0, FxHashMap::default());
        for (chunk, &mask) in batches.deformed.iter().enumerate() {
            for node_index in set_bits(mask).map(|bit| (chunk * CHUNK + bit) as u32) {
                let (mesh, skin) = mesh_and_skin(draws, node_index);
                let palette = skin.map(|skin| {
                    let index = *by_skin.entry(skin.address()).or_insert_with(|| {
                        let skin = skin.clone();
                        self.palettes.push(Palette { skin, start: 0, joints: 0, moved: false });
                        self.palettes.len() - 1
                    });
                    let palette = &mut self.palettes[index];
                    palette.joints = palette.joints.max(mesh.joint_count());
                    index as u32
                });
                let length = HEADER + mesh.shape().morph_targets;
                self.list.push(Pose {
                    node_index,
                    start: start as u32,
                    length: length as u32,
                    palette,
                    bounds: Box3::from(mesh.bounds()),
                    moved: false,
                });
                start += length;
            }
        }
        for palette in &mut self.palettes {
            (palette.start, start) = (start, start + 3 * palette.joints);
        }
        self.records.resize(start, Record::default());
        self.seen = Revision::NEVER;
    }

    pub(super) fn update(&mut self, draws: &DrawList<'_>, batches: &Batches, workers: &Workers) {
        let seen = std::mem::replace(&mut self.seen, draws.scene().moved_at);
        if seen == self.seen || self.list.is_empty() {
            return;
        }
        let jobs = workers.jobs_for(self.records.len(), GRAIN);
        let first_joint = self.palettes.first().map_or(self.records.len(), |first| first.start);
        let (records, joints) = self.records.split_at_mut(first_joint);
        let length = |palette: &Palette| 3 * palette.joints;
        for_each_run(&mut self.palettes, joints, length, jobs, workers, |palette, records| {
            palette.update(draws, seen, records.as_chunks_mut().0);
        });
        let length = |pose: &Pose| pose.length as usize;
        for_each_run(&mut self.list, records, length, jobs, workers, |pose, records| {
            let palette = pose.palette.map(|index| &self.palettes[index as usize]);
            pose.moved = has_moved(draws.scene(), pose.node_index, seen)
                || palette.is_some_and(|palette| palette.moved);
            if pose.moved {
                let palette = palette.map(|it| (it.start, &joints[it.start - first_joint..]));
                pose.update(draws, batches, palette, records);
                let Box3 { center, half } = pose.bounds;
                records[2..HEADER].copy_from_slice(&[center, half].map(|it| cast(it.extend(0.0))));
            }
        });
        if self.list.iter().any(|pose| pose.moved) {
            self.changed_at = Revision::next();
        }
    }
}

/// Calls `update` with each item and its run of `records`, in up to `jobs` jobs.
fn for_each_run<T: Send>(
    items: &mut [T],
    mut records: &mut [Record],
    length: impl Fn(&T) -> usize + Sync,
    jobs: usize,
    workers: &Workers,
    update: impl Fn(&mut T, &mut [Record]) + Sync,
) {
    const SIZED: &str = "the records were sized for the items";
    let jobs = items.chunks_mut(items.len().div_ceil(jobs).max(1)).map(|items| {
        let all = items.iter().map(&length).sum();
        (items, records.split_off_mut(..all).expect(SIZED))
    });
    workers.for_each(jobs, |(items, mut records)| {
        for item in items {
            let run = records.split_off_mut(..length(item)).expect(SIZED);
            update(item, run);
        }
    });
}

/// Removing a node marks its node as moved too.
fn has_moved(scene: &Scene, node_index: u32, seen: Revision) -> bool {
    scene.moves[node_index as usize / CHUNK].since(seen) >> (node_index as usize % CHUNK) & 1 != 0
}

fn mesh_and_skin<'a>(draws: &DrawList<'a>, node_index: u32) -> (&'a Mesh, Option<&'a Skin>) {
    let drawable = draws.scene().drawables[node_index as usize];
    let mesh = drawable.and_then(|drawable| draws.assets().mesh(drawable.mesh).ok());
    let mesh = mesh.expect("a batched node_index has a mesh");
    (mesh, draws.scene().skin_at(node_index).filter(|_| mesh.joint_count() > 0))
}

impl Palette {
    fn update(&mut self, draws: &DrawList<'_>, seen: Revision, matrices: &mut [[Record; 3]]) {
        let mut joints = self.skin.joints().iter().take(self.joints);
        self.moved = joints.any(|joint| has_moved(draws.scene(), joint.0.index, seen));
        for (joint, rows) in matrices.iter_mut().enumerate().take_while(|_| self.moved) {
            let matrix = draws.joint_matrix(&self.skin, joint);
            *rows = matrix.map_or(REMOVED, |matrix| cast(WorldRows::new(&matrix)));
        }
    }
}

impl Pose {
    /// `palette` is the index of its first record, and the records from there on.
    fn update(
        &mut self,
        draws: &DrawList<'_>,
        batches: &Batches,
        palette: Option<(usize, &[Record])>,
        records: &mut [Record],
    ) {
        let (node_index, (mesh, _)) = (self.node_index, mesh_and_skin(draws, self.node_index));
        let (header, targets) = records.split_at_mut(HEADER);
        let batched = &batches.meshes[batches.placement(node_index).mesh as usize];
        let (weights, place) = (draws.scene().morph_weights_at(node_index), batched.deformation);
        let mut in_use = 0;
        for target in 0..targets.len() {
            let weight = weights.get(target).copied().unwrap_or(0.0);
            targets[target][1] = weight.to_bits();
            if weight != 0.0 && !mesh.is_sparse_target(target) {
                targets[in_use][0] = target as u32;
                in_use += 1;
            }
        }
        let (joint_sets, first_joint) =
            palette.map_or((0, 0), |(start, _)| (mesh.shape().joint_sets as u32, start as u32));
        header[0] = [node_index, batched.draw.vertex_offset as u32, place.table, in_use as u32];
        header[1] = [joint_sets, place.table + place.influences, first_joint, place.row_length];

        let (margin, world) = (mesh.morph_margin(weights), draws.world_at(node_index));
        let Some((_, palette)) = palette else {
            self.bounds = Box3::from(mesh.bounds().grown(margin)).transformed(&world);
            return;
        };
        // A skinned vertex is a weighted mean of where its joints put it, so it stays in this union.
        let mut bounds = mesh.unweighted_bounds().grown(margin).transformed(&world);
        for &(joint, reach) in mesh.joint_bounds() {
            let matrix = match palette.as_chunks().0[usize::from(joint)] {
                REMOVED => world,
                rows => cast::<_, WorldRows>(rows).to_affine(),
            };
            bounds = bounds.union(reach.grown(margin).transformed(&matrix));
        }
        self.bounds = Box3::from(bounds);
    }
}
