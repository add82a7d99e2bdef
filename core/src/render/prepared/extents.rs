//! Where each chunk of drawables is in the world, so that culling can settle 64 at a time.

use super::{Batches, Poses};
use crate::revision::Revision;
use crate::scene::{CHUNK, set_bits};
use crate::{Bounds, DrawList, Workers};
use glam::{Affine3A, Vec3A};

/// The fewest boxes that are worth waking a thread for.
const GRAIN: usize = 2048;

/// A chunk's box only grows while few of its drawables move. After this many it is made tight.
const MAX_GROWTH: u32 = 1024;

/// A box as its middle and half extents, in vector registers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Box3 {
    pub(crate) center: Vec3A,
    pub(crate) half: Vec3A,
}

impl From<Bounds> for Box3 {
    fn from(bounds: Bounds) -> Self {
        Self { center: bounds.center().into(), half: bounds.half_extents().into() }
    }
}

impl Box3 {
    #[inline]
    pub(crate) fn transformed(&self, matrix: &Affine3A) -> Self {
        let center = matrix.transform_point3a(self.center);
        Self { center, half: matrix.matrix3.abs() * self.half }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ChunkExtent {
    min: Vec3A,
    max: Vec3A,
    /// The slots with a drawable that is neither hidden nor at infinity.
    pub(crate) drawn: u64,
    /// Those of them whose world transform mirrors.
    pub(crate) mirrored: u64,
    pub(crate) changed_at: Revision,
    /// Slots whose box may differ although they did not move.
    invalid: u64,
    growth: u32,
}

impl ChunkExtent {
    const EMPTY: Self = Self {
        min: Vec3A::INFINITY,
        max: Vec3A::NEG_INFINITY,
        drawn: 0,
        mirrored: 0,
        changed_at: Revision::NEVER,
        invalid: 0,
        growth: 0,
    };

    /// Around everything that is `drawn`.
    pub(crate) fn bounds(&self) -> Bounds {
        Bounds { min: self.min.into(), max: self.max.into() }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Extents {
    pub(crate) chunks: Vec<ChunkExtent>,
    seen: Revision,
    any_invalid: bool,
    pub(crate) changed_at: Revision,
}

impl Extents {
    /// Around everything that is drawn, though not always tightly. It reads every chunk.
    pub(crate) fn bounds(&self) -> Bounds {
        let grown =
            |(min, max): (Vec3A, Vec3A), it: &ChunkExtent| (min.min(it.min), max.max(it.max));
        let (min, max) = self.chunks.iter().fold((Vec3A::INFINITY, Vec3A::NEG_INFINITY), grown);
        Bounds { min: min.into(), max: max.into() }
    }

    pub(super) fn invalidate(&mut self, slots: impl Iterator<Item = u32>) {
        for slot in slots {
            if let Some(chunk) = self.chunks.get_mut(slot as usize / CHUNK) {
                chunk.invalid |= 1 << (slot as usize % CHUNK);
                self.any_invalid = true;
            }
        }
    }

    pub(super) fn update(
        &mut self,
        draws: &DrawList<'_>,
        batches: &Batches,
        poses: &Poses,
        workers: &Workers,
    ) {
        let scene = draws.scene();
        let seen = std::mem::replace(&mut self.seen, scene.moved_at);
        if !std::mem::take(&mut self.any_invalid) && seen == self.seen {
            return;
        }
        self.changed_at = Revision::next();
        // Slots that were added without a drawable are not batched yet, and need no box.
        self.chunks.resize(batches.present.len(), ChunkExtent::EMPTY);
        let changes = self.chunks.iter().zip(&scene.moves);
        let work = changes.map(|(chunk, log)| (chunk.invalid | log.since(seen)).count_ones());
        let jobs = workers.jobs_for(work.sum::<u32>() as usize, GRAIN);
        let size = self.chunks.len().div_ceil(jobs).max(1);
        let revision = self.changed_at;
        workers.for_each(self.chunks.chunks_mut(size).enumerate(), |(job, chunks)| {
            for (index, chunk) in (job * size..).zip(chunks) {
                let changed = std::mem::take(&mut chunk.invalid) | scene.moves[index].since(seen);
                if changed != 0 {
                    chunk.changed_at = revision;
                    chunk.update(index, changed, draws, batches, poses);
                }
            }
        });
    }

    /// The world box of a batched slot.
    #[inline]
    pub(crate) fn of_slot(slot: u32, world: &Affine3A, batches: &Batches, poses: &Poses) -> Box3 {
        if batches.deformed[slot as usize / CHUNK] >> (slot as usize % CHUNK) & 1 != 0 {
            return poses.of(slot).bounds;
        }
        batches.meshes[batches.placement(slot).mesh as usize].bounds.transformed(world)
    }
}

impl ChunkExtent {
    fn update(
        &mut self,
        index: usize,
        mut changed: u64,
        draws: &DrawList<'_>,
        batches: &Batches,
        poses: &Poses,
    ) {
        self.growth += changed.count_ones();
        if self.drawn & !changed == 0 || self.growth > MAX_GROWTH {
            changed |= self.drawn;
            (self.min, self.max, self.growth) = (Self::EMPTY.min, Self::EMPTY.max, 0);
        }
        let (mut min, mut max) = (self.min, self.max);
        let (mut drawn, mut mirrored) = (self.drawn & !changed, self.mirrored & !changed);
        let shown = batches.present[index] & !draws.scene().flags[index].hidden;
        for bit in set_bits(changed & shown) {
            let slot = (index * CHUNK + bit) as u32;
            let world = draws.world_at(slot);
            let Box3 { center, half } = Extents::of_slot(slot, &world, batches, poses);
            let (low, high) = (center - half, center + half);
            if (high - low).is_finite() {
                (min, max) = (min.min(low), max.max(high));
                drawn |= 1 << bit;
                mirrored |= u64::from(world.matrix3.determinant() < 0.0) << bit;
            }
        }
        (self.min, self.max, self.drawn, self.mirrored) = (min, max, drawn, mirrored);
    }
}
