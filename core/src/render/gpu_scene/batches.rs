//! Drawables sorted into batches that share all their state, kept up to date edit by edit.

use super::assets::{Deformation, MaterialClass, RenderQueue, ResidentAssets, Tier, VertexLayout};
use super::{Box3, Level, LevelDemand, MAX_LEVELS};
use crate::backend::{BindGroupHandle, DrawIndexed};
use crate::render::device::BatchState;
use crate::revision::Revision;
use crate::scene::CHUNK;
use crate::{AlphaMode, DrawList, Drawable, Material, MaterialId, MeshId, Topology, Workers};
use arrayvec::ArrayVec;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The fewest members that are worth waking a thread to merge.
const GRAIN: usize = 8192;

/// All that decides a batch's pipeline in any pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ShaderKey {
    pub(crate) material: MaterialClass,
    pub(crate) topology: Topology,
    /// Skinned or morphed.
    pub(crate) deformed: bool,
    /// Points or lines without normals, which no light can shade.
    pub(crate) without_normals: bool,
    /// Solid, unlit triangles without vertex colours, which have the cheapest shader of all.
    pub(crate) uncolored: bool,
    /// Of nodes with an opacity below 1.
    pub(crate) faded: bool,
    /// The mesh's, or 0 for points and lines.
    pub(crate) label_layer: u8,
}

impl ShaderKey {
    pub(crate) fn queue(&self) -> RenderQueue {
        match self.material.queue {
            RenderQueue::Opaque if self.faded => RenderQueue::Blended,
            queue => queue,
        }
    }

    /// Whether it is mixed with what is behind it.
    pub(crate) fn is_blended(&self) -> bool {
        self.faded || self.material.alpha_mode >= AlphaMode::Blend
    }

    /// How far its material may move a vertex, in model space.
    pub(crate) fn max_displacement(&self) -> f32 {
        self.material.shader.map_or(0.0, |shader| shader.max_displacement)
    }

    /// Whether its depth follows from its mesh and world transform alone.
    pub(crate) fn is_solid(&self) -> bool {
        (self.queue(), self.material.alpha_mode) == (RenderQueue::Opaque, AlphaMode::Opaque)
            && !self.deformed
            && self.material.shader.is_none()
    }
}

/// Batches are drawn in the order of their keys, the dearest state to change first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct BatchKey {
    pub(crate) class: ShaderKey,
    pub(crate) material: MaterialId,
    pub(crate) layout: VertexLayout,
    pub(crate) page: u32,
}

/// A drawable in a batch. Those that share a mesh sort together, and become one instanced draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Member {
    pub(crate) mesh: u32,
    pub(crate) node_index: u32,
}

#[derive(Debug)]
pub(crate) struct Batch {
    pub(crate) key: BatchKey,
    /// Sorted.
    pub(crate) members: Vec<Member>,
    added: Vec<Member>,
    removed: Vec<Member>,
}

/// What batches have in common that every pass draws with the same pipeline and geometry.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PipelineKey {
    pub(crate) class: ShaderKey,
    pub(crate) page: u32,
    pub(crate) layout: VertexLayout,
    /// The mesh's UV set for each of the shader's.
    pub(crate) uv_sets: ArrayVec<u32, { Material::MAX_UV_SETS }>,
}

/// Where a node's drawable is batched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Placement {
    pub(crate) group: u32,
    pub(crate) mesh: u32,
}

impl Placement {
    const NOWHERE: Self = Self { group: u32::MAX, mesh: u32::MAX };
}

/// What frames need to know of a mesh, by its index.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BatchedMesh {
    pub(crate) draw: DrawIndexed,
    pub(crate) deformation: Deformation,
    /// Of level 0. Lines and points have none.
    pub(crate) triangles: u32,
    width: u16,
    level_0: Level,
    id: Option<MeshId>,
    users: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Batches {
    /// By node index.
    placements: Vec<Placement>,
    /// By chunk, the nodes that are in a batch, and those of them that are deformed or billboards.
    pub(crate) present: Vec<u64>,
    pub(crate) deformed: Vec<u64>,
    pub(crate) billboards: Vec<u64>,
    /// By chunk, the nodes whose material may move their vertices.
    pub(super) displaced: Vec<u64>,
    /// By chunk, the nodes whose assets have not arrived, and how many they are.
    pub(crate) waiting: Vec<u64>,
    pub(crate) waiting_count: usize,
    pub(crate) meshes: Vec<BatchedMesh>,
    /// Apart from `meshes`, because every moving drawable reads one in every frame.
    mesh_bounds: Vec<Box3>,
    /// By mesh, up to the last that has had levels of detail, and how many have them now.
    levels: Vec<Option<Arc<[Level]>>>,
    leveled_meshes: usize,
    /// The triangles of all batched drawables, at level 0.
    pub(crate) placed_triangles: u64,
    /// Of the lines and points that are batched, in pixels.
    pub(crate) widest_stroke: u16,
    /// Empty ones are free to be used again.
    table: Vec<Batch>,
    free: Vec<u32>,
    by_key: FxHashMap<BatchKey, u32>,
    /// The batches in use, by key.
    order: Vec<u32>,
    /// By index, what a batch binds, gathered once so that a frame looks nothing up.
    pub(crate) states: Vec<BatchState>,
    /// What `states` name. A pass does some work for each kind, and none for each batch.
    pub(crate) kinds: Vec<PipelineKey>,
    by_kind: FxHashMap<PipelineKey, u32>,
    /// By index, for a solid batch, the first one that a pass without colour draws in the same way.
    pub(crate) depth_groups: Vec<Option<u32>>,
    by_depth_state: FxHashMap<(Topology, VertexLayout, u32), u32>,
    /// How many batches have a user's shader that the compute path could run.
    pub(super) with_shaders: usize,
    pub(crate) changed_at: Revision,
}

impl Batches {
    /// The batches with their indices, in the order of drawing.
    pub(crate) fn groups(&self) -> impl Iterator<Item = (u32, &Batch)> {
        self.order.iter().map(|&index| (index, self.group(index)))
    }

    #[inline]
    pub(crate) fn group(&self, index: u32) -> &Batch {
        &self.table[index as usize]
    }

    /// Of a node that is `present`.
    #[inline]
    pub(crate) fn placement(&self, node_index: u32) -> Placement {
        self.placements[node_index as usize]
    }

    /// The local box of the mesh in a node that is `present`.
    #[inline]
    pub(crate) fn bounds_of_mesh_in(&self, node_index: u32) -> &Box3 {
        &self.mesh_bounds[self.placement(node_index).mesh as usize]
    }

    /// From the mesh as given to the coarsest.
    #[inline]
    pub(crate) fn levels(&self, mesh: u32) -> &[Level] {
        match self.levels.get(mesh as usize) {
            Some(Some(levels)) => levels,
            _ => std::slice::from_ref(&self.meshes[mesh as usize].level_0),
        }
    }

    /// Whether it has more than level 0.
    #[inline]
    pub(crate) fn has_levels(&self, mesh: u32) -> bool {
        matches!(self.levels.get(mesh as usize), Some(Some(_)))
    }

    /// No mesh in use has more levels than this.
    #[inline]
    pub(crate) fn level_count(&self) -> usize {
        if self.leveled_meshes == 0 { 1 } else { MAX_LEVELS }
    }

    /// Draws instance 0 of one level of a mesh.
    #[inline]
    pub(crate) fn draw(&self, mesh: u32, level: usize) -> DrawIndexed {
        let draw = self.meshes[mesh as usize].draw;
        if level == 0 {
            return draw;
        }
        let Level { first_index, index_count, .. } = self.levels(mesh)[level];
        DrawIndexed { first_index, index_count, ..draw }
    }

    fn set_levels(&mut self, mesh: usize, levels: Option<&Arc<[Level]>>) {
        let old = self.levels.get(mesh).and_then(Option::as_ref);
        if old.map(Arc::as_ptr) != levels.map(Arc::as_ptr) {
            self.leveled_meshes += usize::from(levels.is_some());
            self.leveled_meshes -= usize::from(old.is_some());
            self.levels.resize(self.levels.len().max(mesh + 1), None);
            self.levels[mesh] = levels.cloned();
        }
    }

    pub(super) fn used_meshes(&self) -> impl Iterator<Item = MeshId> {
        self.meshes.iter().filter(|mesh| mesh.users > 0).filter_map(|mesh| mesh.id)
    }

    /// For each batched node of a chunk, its bit and the indices of its mesh and material.
    pub(super) fn assets_in_chunk(
        &self,
        chunk: usize,
    ) -> impl Iterator<Item = (usize, (u32, u32))> {
        crate::scene::set_bits(self.present.get(chunk).copied().unwrap_or(0)).map(move |bit| {
            let Placement { group, mesh } = self.placements[chunk * CHUNK + bit];
            (bit, (mesh, self.group(group).key.material.0.index))
        })
    }

    /// Batches `node_indices` again. They are proved, so this cannot fail, and they include all that waited.
    pub(super) fn apply(
        &mut self,
        draws: &DrawList<'_>,
        (copies, demand): (&ResidentAssets, &LevelDemand),
        node_indices: &[u32],
        workers: &Workers,
    ) {
        let scene = draws.scene();
        self.placements.resize(scene.drawables.len(), Placement::NOWHERE);
        self.present.resize(scene.flags.len(), 0);
        self.deformed.resize(scene.flags.len(), 0);
        self.billboards.resize(scene.flags.len(), 0);
        self.displaced.resize(scene.flags.len(), 0);
        self.waiting.clear();
        self.waiting.resize(scene.flags.len(), 0);
        self.waiting_count = 0;
        if !node_indices.is_empty() || self.changed_at == Revision::NEVER {
            self.regroup(draws, (copies, demand), node_indices, workers);
        }
        self.kinds.clear();
        self.with_shaders = 0;
        self.by_kind.clear();
        let unused = BatchState {
            pipeline_state: 0,
            material: BindGroupHandle::from_raw(0),
            double_sided: false,
        };
        self.states.resize(self.table.len(), unused);
        for &index in &self.order {
            let BatchKey { class, material, layout, page } = self.table[index as usize].key;
            let copy = &copies.materials[&material];
            self.with_shaders +=
                usize::from(class.material.shader.is_some() && class.can_be_computed());
            let kind = PipelineKey { class, page, layout, uv_sets: copy.state.uv_sets.clone() };
            let pipeline_state = *self.by_kind.entry(kind).or_insert_with_key(|kind| {
                self.kinds.push(kind.clone());
                self.kinds.len() as u32 - 1
            });
            self.states[index as usize] = BatchState {
                pipeline_state,
                material: *copy.group,
                double_sided: copy.state.double_sided,
            };
        }
    }

    fn regroup(
        &mut self,
        draws: &DrawList<'_>,
        copies: (&ResidentAssets, &LevelDemand),
        node_indices: &[u32],
        workers: &Workers,
    ) {
        let scene = draws.scene();
        self.changed_at = Revision::next();
        let groups_before = self.order.len();
        for &node_index in node_indices {
            let drawable = scene.drawables[node_index as usize];
            let new = drawable.and_then(|drawable| self.place(draws, copies, node_index, drawable));
            if drawable.is_some() && new.is_none() {
                self.waiting[node_index as usize / CHUNK] |= 1 << (node_index as usize % CHUNK);
                self.waiting_count += 1;
            }
            self.move_node(node_index, new.unwrap_or(Placement::NOWHERE));
            let (mask, bit) =
                (&mut self.billboards[node_index as usize / CHUNK], node_index as usize % CHUNK);
            *mask = *mask & !(1 << bit)
                | u64::from(scene.appearances.of(node_index).billboard.is_some()) << bit;
        }
        self.merge_edits(workers);
        let table = &self.table;
        if self.order.len() != groups_before {
            self.order.sort_unstable_by_key(|&index| table[index as usize].key);
        }
        for index in self.order.extract_if(.., |&mut i| table[i as usize].members.is_empty()) {
            self.by_key.remove(&table[index as usize].key);
            self.free.push(index);
        }
        let is_thin =
            |&index: &u32| table[index as usize].key.class.topology != Topology::Triangles;
        let meshes = if self.order.iter().any(is_thin) { &self.meshes[..] } else { &[] };
        self.widest_stroke =
            meshes.iter().filter(|it| it.users > 0).map(|it| it.width).max().unwrap_or(0);
        self.by_depth_state.clear();
        self.depth_groups.resize(table.len(), None);
        for &index in &self.order {
            let BatchKey { class, layout, page, .. } = table[index as usize].key;
            let first = self.by_depth_state.entry((class.topology, layout, page));
            self.depth_groups[index as usize] = class.is_solid().then(|| *first.or_insert(index));
        }
    }

    /// `None` while an asset is on its way.
    fn place(
        &mut self,
        draws: &DrawList<'_>,
        (copies, demand): (&ResidentAssets, &LevelDemand),
        node_index: u32,
        Drawable { mesh: id, material }: Drawable,
    ) -> Option<Placement> {
        let is_leveled = demand.is_leveled(id);
        let (copy, state) = (copies.mesh(id, is_leveled)?, &copies.materials.get(&material)?.state);
        let mesh = draws.assets().mesh(id).expect("the plan has checked the id");
        let index = id.0.index as usize;
        let batched = BatchedMesh {
            draw: copy.placed.draw,
            deformation: copy.placed.deformation,
            triangles: mesh.shape().triangles,
            width: mesh.shape().width,
            level_0: Level::whole(copy.placed.draw),
            id: Some(id),
            users: self.meshes.get(index).map_or(0, |mesh| mesh.users),
        };
        if index >= self.meshes.len() {
            self.meshes.resize(index + 1, BatchedMesh { id: None, ..batched });
        }
        // The drawables that a replaced mesh still has leave with its new count.
        self.placed_triangles -= u64::from(batched.users) * u64::from(self.meshes[index].triangles);
        self.placed_triangles += u64::from(batched.users) * u64::from(batched.triangles);
        self.meshes[index] = batched;
        self.set_levels(index, copy.placed.levels.as_ref().filter(|_| is_leveled));
        let bounds = Box3::from(mesh.bounds());
        self.mesh_bounds.resize(self.meshes.len(), bounds);
        self.mesh_bounds[index] = bounds;
        let skinned = mesh.joint_count() > 0 && draws.scene().skin_at(node_index).is_some();
        let mut class = ShaderKey {
            material: state.class,
            topology: mesh.shape().topology,
            deformed: skinned || mesh.shape().morph_targets > 0,
            without_normals: mesh.shape().topology != Topology::Triangles
                && !copy.placed.layout.normals,
            uncolored: false,
            faded: draws.scene().appearances.of(node_index).is_faded(),
            label_layer: mesh.shape().label_layer,
        };
        class.uncolored = (state.class.tier, class.topology) == (Tier::Unlit, Topology::Triangles)
            && class.is_solid()
            && !copy.placed.layout.colors;
        let key = BatchKey { class, material, layout: copy.placed.layout, page: copy.block.page };
        Some(Placement { group: self.group_for(key), mesh: id.0.index })
    }

    fn group_for(&mut self, key: BatchKey) -> u32 {
        *self.by_key.entry(key).or_insert_with(|| {
            let index = self.free.pop().unwrap_or_else(|| {
                let [members, added, removed] = Default::default();
                self.table.push(Batch { key, members, added, removed });
                self.table.len() as u32 - 1
            });
            self.table[index as usize].key = key;
            self.order.push(index);
            index
        })
    }

    fn move_node(&mut self, node_index: u32, new: Placement) {
        let old = std::mem::replace(&mut self.placements[node_index as usize], new);
        if old == new {
            return;
        }
        let (chunk, bit) = (node_index as usize / CHUNK, node_index as usize % CHUNK);
        if old != Placement::NOWHERE {
            self.table[old.group as usize].removed.push(Member { mesh: old.mesh, node_index });
            let mesh = &mut self.meshes[old.mesh as usize];
            mesh.users -= 1;
            self.placed_triangles -= u64::from(mesh.triangles);
            if mesh.users == 0 && new.mesh != old.mesh {
                self.set_levels(old.mesh as usize, None);
            }
            self.present[chunk] &= !(1 << bit);
            self.deformed[chunk] &= !(1 << bit);
            self.displaced[chunk] &= !(1 << bit);
        }
        if new != Placement::NOWHERE {
            let group = &mut self.table[new.group as usize];
            group.added.push(Member { mesh: new.mesh, node_index });
            self.meshes[new.mesh as usize].users += 1;
            self.placed_triangles += u64::from(self.meshes[new.mesh as usize].triangles);
            self.present[chunk] |= 1 << bit;
            self.deformed[chunk] |= u64::from(group.key.class.deformed) << bit;
            self.displaced[chunk] |= u64::from(group.key.class.max_displacement() > 0.0) << bit;
        }
    }

    fn merge_edits(&mut self, workers: &Workers) {
        let edited = self.table.iter().filter(|group| group.is_edited());
        let work: usize = edited.map(|group| group.members.len() + 8 * group.added.len()).sum();
        let size = self.table.len().div_ceil(workers.jobs_for(work, GRAIN)).max(1);
        workers.for_each(self.table.chunks_mut(size), |groups| {
            groups.iter_mut().filter(|group| group.is_edited()).for_each(Batch::merge_edits);
        });
    }
}

impl Batch {
    fn is_edited(&self) -> bool {
        !(self.added.is_empty() && self.removed.is_empty())
    }

    /// Moves whole runs of members between the edits, so few edits cost little more than a copy.
    fn merge_edits(&mut self) {
        let members = &mut self.members;
        self.removed.sort_unstable();
        let (mut read, mut write) = (0, 0);
        for gone in self.removed.drain(..) {
            let at = read + members[read..].partition_point(|member| *member < gone);
            members.copy_within(read..at, write);
            (read, write) = (at + 1, write + at - read);
        }
        members.drain(write..read);

        self.added.sort_unstable();
        let mut end = members.len();
        members.extend(&self.added);
        for (earlier, new) in self.added.drain(..).enumerate().rev() {
            let at = members[..end].partition_point(|member| *member < new);
            members.copy_within(at..end, at + earlier + 1);
            members[at + earlier] = new;
            end = at;
        }
    }
}
