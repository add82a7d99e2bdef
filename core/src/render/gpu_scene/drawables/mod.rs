//! What each node draws, as `drawables.wesl` reads it. Only a scene on the compute path has these tables.

mod records;
mod share;

use super::assets::{Bindless, BoundMaterial, MATERIAL_WORDS, ResidentAssets};
use super::batches::BatchKey;
use super::{Batches, Heap, Poses, ShaderKey, Tier};
use crate::backend::{BindGroupHandle, DeviceInfo, DeviceResult};
use crate::render::Error;
use crate::render::device::{Gpu, Mirror};
use crate::render::programs::{BatchRecord, LevelRecord, MeshRecord};
use crate::revision::Revision;
use crate::scene::CHUNK;
use crate::{AlphaMode, DrawList};
use arrayvec::ArrayVec;
use bytemuck::Zeroable;
use fire_shaders::constants::draw_list::DRAW_BITS;
use fire_shaders::constants::drawables::*;
use fire_shaders::constants::peel::LAYER_STEPS;
use fire_shaders::constants::visibility::MIN_ID_BITS;
use records::Records;
pub(crate) use share::MAX_WITH_SHADERS;

const _: () = assert!(super::MAX_LEVELS <= MAX_LEVELS as usize);

/// Beyond this, a key's depth would keep fewer than 16 bits of its mantissa.
const MAX_ID_BITS: u32 = MIN_ID_BITS + 7;

/// The device's copy of the placements, pose starts, batches, meshes and materials.
pub(crate) type DrawableCopy = [Mirror; 5];

#[derive(Debug)]
pub(crate) struct Drawables {
    /// These two have a record for each chunk.
    placements: Records,
    pose_starts: Records,
    batches: Records,
    meshes: Records,
    materials: Records,
    /// By batch, what its record in `materials` was made from.
    bound: Vec<Option<BoundMaterial>>,
    /// By mesh, when its record was last made.
    meshes_made_at: Vec<Revision>,
    bindless: Bindless,
    /// By chunk, the nodes that are drawn in compute, and when those last changed.
    pub(crate) computed: Vec<u64>,
    pub(crate) computed_at: Revision,
    /// How many they are.
    pub(crate) count: usize,
    /// Those of their batches that have a user's shader, and whether such batches were allowed.
    pub(crate) with_shaders: ArrayVec<u32, MAX_WITH_SHADERS>,
    computes_shaders: bool,
    /// Of a key: the bits that name a triangle, and those that name its node too.
    pub(crate) triangle_bits: u32,
    pub(crate) id_bits: u32,
    /// Whether it is within the limits of the compute path.
    pub(crate) fits: bool,
}

/// What the tables are made from.
pub(super) struct Sources<'a> {
    pub(super) draws: &'a DrawList<'a>,
    pub(super) batches: &'a Batches,
    pub(super) poses: &'a Poses,
    pub(super) heap: &'a Heap,
    pub(super) copies: &'a ResidentAssets,
}

impl Drawables {
    pub(super) fn new(gpu: &Gpu, sources: &Sources<'_>) -> Self {
        let mut tables = Self {
            placements: Records::new("the table of placements", 2 * CHUNK),
            pose_starts: Records::new("the table of poses' starts", CHUNK),
            batches: Records::new("the table of batches", size_of::<BatchRecord>() / 4),
            meshes: Records::new("the table of meshes", size_of::<MeshRecord>() / 4),
            materials: Records::new("the table of materials", MATERIAL_WORDS),
            bound: Vec::new(),
            meshes_made_at: Vec::new(),
            bindless: Bindless::default(),
            computed: Vec::new(),
            computed_at: Revision::next(),
            count: 0,
            with_shaders: ArrayVec::new(),
            computes_shaders: sources.batches.computes_shaders(),
            triangle_bits: 0,
            id_bits: 0,
            fits: true,
        };
        let all = 0..(sources.batches.present.len() * CHUNK) as u32;
        tables.update(gpu, sources, all);
        tables
    }

    /// Whether [`Self::update`] will do, or all must be made again.
    pub(super) fn can_follow(&self, batches: &Batches) -> bool {
        self.computes_shaders == batches.computes_shaders()
    }

    /// Follows the batches, in which these nodes were just placed again.
    pub(super) fn update(
        &mut self,
        gpu: &Gpu,
        sources: &Sources<'_>,
        node_indices: impl Iterator<Item = u32>,
    ) {
        let (batches, now) = (sources.batches, Revision::next());
        self.computed.resize(batches.present.len(), 0);
        self.meshes_made_at.resize(batches.meshes.len(), Revision::NEVER);
        node_indices.for_each(|node_index| self.place(batches, node_index, now));
        for (node_index, start) in sources.poses.starts() {
            self.pose_starts.write(node_index as usize, &[start], now);
        }

        self.bindless.restart();
        self.count = 0;
        self.with_shaders.clear();
        for (index, batch) in batches.groups().filter(|(_, it)| batches.computes(it.key.class)) {
            self.with_shaders.extend(batch.key.class.material.shader.map(|_| index));
            self.describe_batch(gpu, sources, (index, batch.key), now);
            self.count += batch.members.len();
        }
        let triangles = batches.used_meshes().map(|id| level_ends(batches, id.0.index).last());
        let bits = |count: usize| count.next_power_of_two().ilog2();
        self.triangle_bits = bits(triangles.flatten().max().unwrap_or(0) as usize);
        self.id_bits = MIN_ID_BITS.max(self.triangle_bits + bits(self.computed.len() * CHUNK));
        let fits = self.bindless.finish() && self.is_within(gpu.info(), batches);
        if std::mem::replace(&mut self.fits, fits) && !fits {
            log::warn!(
                "the scene is beyond the compute path's limits, and is left to the rasteriser"
            );
        }
    }

    fn is_within(&self, device: &DeviceInfo, batches: &Batches) -> bool {
        let sizes = self.tables().map(|table| table.size() as u64);
        self.id_bits <= MAX_ID_BITS
            && self.count < 1 << DRAW_BITS
            && batches.placed_triangles < 1 << (u64::BITS - DRAW_BITS)
            && sizes.iter().all(|&size| size <= device.max_storage_range)
    }

    fn place(&mut self, batches: &Batches, node_index: u32, now: Revision) {
        let (chunk, bit) = (node_index as usize / CHUNK, 1 << (node_index as usize % CHUNK));
        let placement = (batches.present[chunk] & bit != 0).then(|| batches.placement(node_index));
        let placement = placement.filter(|it| batches.computes(batches.group(it.group).key.class));
        if placement.is_some() != (self.computed[chunk] & bit != 0) {
            self.computed[chunk] ^= bit;
            self.computed_at = now;
        }
        let Some(placement) = placement else { return };
        self.placements.write(2 * node_index as usize, &[placement.group, placement.mesh], now);
        if std::mem::replace(&mut self.meshes_made_at[placement.mesh as usize], now) != now {
            self.meshes.set(placement.mesh, &MeshRecord::of(batches, node_index), now);
        }
    }

    fn describe_batch(
        &mut self,
        gpu: &Gpu,
        Sources { draws, heap, copies, .. }: &Sources<'_>,
        (index, key): (u32, BatchKey),
        now: Revision,
    ) {
        let state = &copies.materials[&key.material].state;
        let bound = self.bindless.material(gpu, copies, key.material);
        self.bound.resize(self.bound.len().max(index as usize + 1), None);
        if self.bound[index as usize].replace(bound) != Some(bound) {
            self.materials.set(
                index,
                &bound.factors(draws.assets(), gpu.info(), &state.uv_sets),
                now,
            );
        }
        let ShaderKey { material, deformed, label_layer, .. } = key.class;
        let is_masked = material.alpha_mode == AlphaMode::Mask;
        let flags = [
            (DOUBLE_SIDED, state.double_sided),
            (IS_DEFORMED, deformed),
            (IS_MASKED, is_masked),
            (IS_UNLIT, material.tier == Tier::Unlit),
            (SHARP_TEXELS, material.sharp_texels),
            (IS_LABEL, label_layer > 0),
            (USER_SHADES, material.shader.is_some()),
            (USER_PLACES, key.class.is_placed_by_user()),
        ];
        let record = BatchRecord {
            page: self.bindless.page(gpu, heap, key.page),
            last_word: (heap.page(key.page).size / 4 - 1) as u32,
            flags: flags.into_iter().map(|(flag, is_set)| flag * u32::from(is_set)).sum(),
            // As `Technique::solid` has it.
            bias: (u32::from(is_masked) + u32::from(label_layer) * LAYER_STEPS) as f32,
            reach: key.class.max_displacement(),
            ..key.layout.record(&state.uv_sets)
        };
        self.batches.set(index, &record, now);
    }

    /// In the order of a [`DrawableCopy`].
    fn tables(&self) -> [&Records; 5] {
        [&self.placements, &self.pose_starts, &self.batches, &self.meshes, &self.materials]
    }

    pub(super) fn is_in(&self, copy: &DrawableCopy) -> bool {
        self.tables().into_iter().zip(copy).all(|(table, copy)| table.is_in(copy))
    }

    pub(super) fn copy_to(&self, gpu: &mut Gpu, copy: &mut DrawableCopy) -> Result<(), Error> {
        self.tables().into_iter().zip(copy).try_for_each(|(table, copy)| table.copy_to(gpu, copy))
    }

    /// The group of `bindless.wesl`.
    pub(crate) fn bindless_group(&self, gpu: &mut Gpu) -> DeviceResult<BindGroupHandle> {
        self.bindless.group(gpu)
    }
}

/// Where each level of the mesh ends, in triangles from its first.
fn level_ends(batches: &Batches, mesh: u32) -> impl Iterator<Item = u32> {
    let levels = batches.levels(mesh);
    levels.iter().map(|it| (it.first_index + it.index_count - levels[0].first_index) / 3)
}

impl MeshRecord {
    /// Of the mesh in this node.
    fn of(batches: &Batches, node_index: u32) -> Self {
        let (mesh, bounds) =
            (batches.placement(node_index).mesh, batches.bounds_of_mesh_in(node_index));
        let (draw, levels) = (batches.meshes[mesh as usize].draw, batches.levels(mesh));
        let mut record = Self {
            center: bounds.center.into(),
            first_index: draw.first_index,
            half: bounds.half.into(),
            first_vertex: draw.vertex_offset as u32,
            level_count: levels.len() as u32,
            ..Self::zeroed()
        };
        let all = record.levels.iter_mut().zip(level_ends(batches, mesh)).zip(levels);
        all.for_each(|((to, end), level)| {
            *to = LevelRecord { end, error: level.error, shaded_error: level.shaded_error }
        });
        record
    }
}
