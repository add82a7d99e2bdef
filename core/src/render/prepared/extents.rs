//! Where each chunk of drawables is in the world, so that culling can settle 64 at a time.

use super::{Batches, Poses};
use crate::revision::Revision;
use crate::scene::lanes::{Affine4, lane_bits, quads, transpose};
use crate::scene::{CHUNK, Scene};
use crate::{Bounds, DrawList, Workers};
use arrayvec::ArrayVec;
use glam::{Affine3A, Vec3A, Vec4};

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

/// The world boxes of four slots, by axis, each in one lane.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Box4 {
    pub(crate) center: [Vec4; 3],
    pub(crate) half: [Vec4; 3],
}

impl Box4 {
    #[inline(always)]
    fn gather([a, b, c, d]: [&Box3; 4]) -> Self {
        let [x, y, z, _] = transpose(
            a.center.extend(0.0),
            b.center.extend(0.0),
            c.center.extend(0.0),
            d.center.extend(0.0),
        );
        let [width, height, depth, _] = transpose(
            a.half.extend(0.0),
            b.half.extend(0.0),
            c.half.extend(0.0),
            d.half.extend(0.0),
        );
        Self { center: [x, y, z], half: [width, height, depth] }
    }

    #[inline(always)]
    fn transformed(&self, Affine4([x, y, z]): &Affine4) -> Self {
        let Self { center: c, half: h } = self;
        let center = |row: &[Vec4; 4]| row[0] * c[0] + row[1] * c[1] + row[2] * c[2] + row[3];
        let half =
            |row: &[Vec4; 4]| row[0].abs() * h[0] + row[1].abs() * h[1] + row[2].abs() * h[2];
        Self { center: [center(x), center(y), center(z)], half: [half(x), half(y), half(z)] }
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
    moves_seen: u64,
    invalid_count: usize,
    /// How many jobs the last update cut the chunks into.
    pub(crate) jobs: usize,
    /// Around everything that is drawn.
    pub(crate) bounds: Bounds,
    pub(crate) changed_at: Revision,
    tightened_at: Revision,
    /// When a chunk's `drawn` or `mirrored` last changed.
    pub(crate) masks_changed_at: Revision,
}

impl Extents {
    pub(super) fn invalidate(&mut self, slots: impl Iterator<Item = u32>) {
        for slot in slots {
            if let Some(chunk) = self.chunks.get_mut(slot as usize / CHUNK) {
                chunk.invalid |= 1 << (slot as usize % CHUNK);
                self.invalid_count += 1;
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
        let moves =
            scene.moves_so_far - std::mem::replace(&mut self.moves_seen, scene.moves_so_far);
        let invalid = std::mem::take(&mut self.invalid_count);
        if invalid == 0 && seen == self.seen {
            return;
        }
        let revision = Revision::next();
        self.changed_at = revision;
        // Slots that were added without a drawable are not batched yet, and need no box.
        self.chunks.resize(batches.present.len(), ChunkExtent::EMPTY);
        let jobs = scene.jobs_for_moves(invalid.max(moves as usize), workers);
        self.jobs = jobs;
        let size = self.chunks.len().div_ceil(jobs).max(1);
        let mut results: ArrayVec<_, { Workers::MAX_THREADS }> =
            (0..jobs).map(|_| (Bounds::EMPTY, false)).collect();
        let jobs = self.chunks.chunks_mut(size).zip(&mut results).enumerate();
        workers.for_each(jobs, |(job, (chunks, result))| {
            let (mut all, mut masks_changed) = (ChunkExtent::EMPTY, false);
            for (index, chunk) in (job * size..).zip(chunks) {
                let changed = chunk.invalid | scene.moves[index].since(seen);
                if changed != 0 {
                    let masks = (chunk.drawn, chunk.mirrored);
                    (chunk.invalid, chunk.changed_at) = (0, revision);
                    chunk.update(index, changed, scene, batches, poses);
                    masks_changed |= masks != (chunk.drawn, chunk.mirrored);
                }
                (all.min, all.max) = (all.min.min(chunk.min), all.max.max(chunk.max));
            }
            *result = (all.bounds(), masks_changed);
        });
        self.bounds = results.iter().fold(Bounds::EMPTY, |all, (bounds, _)| all.union(*bounds));
        if results.iter().any(|(_, masks_changed)| *masks_changed) {
            self.masks_changed_at = revision;
        }
    }

    /// Makes `bounds` exact. Otherwise it may still reach to where drawables used to be, which costs
    /// culling little, but would make shadows depend on earlier frames.
    pub(super) fn tighten(&mut self, scene: &Scene, batches: &Batches, poses: &Poses) {
        if std::mem::replace(&mut self.tightened_at, self.changed_at) == self.changed_at {
            return;
        }
        let (outer, mut exact) = (self.bounds, Bounds::EMPTY);
        let is_outermost =
            |it: Bounds| it.min.cmple(outer.min).any() || it.max.cmpge(outer.max).any();
        // The outermost go first, since what they then cover spares most of the others.
        for first_pass in [true, false] {
            for (index, chunk) in self.chunks.iter_mut().enumerate() {
                let loose = chunk.bounds();
                if (!first_pass || is_outermost(loose)) && exact.union(loose) != exact {
                    if chunk.growth > 0 {
                        chunk.update(index, chunk.drawn, scene, batches, poses);
                    }
                    exact = exact.union(chunk.bounds());
                }
            }
        }
        self.bounds = exact;
    }

    /// The world boxes and matrices of four batched slots of a chunk.
    #[inline(always)]
    pub(crate) fn of_quad(
        (chunk, quad): (usize, [usize; 4]),
        scene: &Scene,
        batches: &Batches,
        poses: &Poses,
    ) -> (Box4, Affine4) {
        let worlds = &scene.worlds.as_chunks::<CHUNK>().0[chunk];
        let world = |lane: usize| &worlds[quad[lane] % CHUNK];
        let matrices = Affine4::gather([world(0), world(1), world(2), world(3)]);
        let slot = |lane: usize| (chunk * CHUNK + quad[lane]) as u32;
        if batches.deformed[chunk] != 0 {
            let boxes = [0, 1, 2, 3]
                .map(|lane| Self::of_slot(slot(lane), &world(lane).to_affine(), batches, poses));
            return (Box4::gather(boxes.each_ref()), matrices);
        }
        let local = |lane| &batches.mesh_bounds[batches.placement(slot(lane)).mesh as usize];
        (Box4::gather([local(0), local(1), local(2), local(3)]).transformed(&matrices), matrices)
    }

    /// The world box of a batched slot.
    #[inline]
    pub(crate) fn of_slot(slot: u32, world: &Affine3A, batches: &Batches, poses: &Poses) -> Box3 {
        if batches.deformed[slot as usize / CHUNK] >> (slot as usize % CHUNK) & 1 != 0 {
            return poses.of(slot).bounds;
        }
        batches.mesh_bounds[batches.placement(slot).mesh as usize].transformed(world)
    }
}

impl ChunkExtent {
    fn update(
        &mut self,
        index: usize,
        mut changed: u64,
        scene: &Scene,
        batches: &Batches,
        poses: &Poses,
    ) {
        self.growth += changed.count_ones();
        if self.drawn & !changed == 0 || self.growth > MAX_GROWTH {
            changed |= self.drawn;
            (self.min, self.max, self.growth) = (Self::EMPTY.min, Self::EMPTY.max, 0);
        }
        let (mut min, mut max) = ([Vec4::INFINITY; 3], [Vec4::NEG_INFINITY; 3]);
        let shown = changed & batches.present[index] & !scene.flags[index].hidden;
        let (mut boundless, mut mirrored) = (0, 0);
        for quad in quads(shown) {
            let (Box4 { center, half }, matrices) =
                Extents::of_quad((index, quad), scene, batches, poses);
            let sum = center[0] + center[1] + center[2] + half[0] + half[1] + half[2];
            let finite = sum.is_finite_mask();
            for axis in 0..3 {
                let low = Vec4::select(finite, center[axis] - half[axis], Vec4::INFINITY);
                let high = Vec4::select(finite, center[axis] + half[axis], Vec4::NEG_INFINITY);
                (min[axis], max[axis]) = (min[axis].min(low), max[axis].max(high));
            }
            boundless |= lane_bits(quad, (!finite).bitmask());
            mirrored |= lane_bits(quad, matrices.determinants().cmplt(Vec4::ZERO).bitmask());
        }
        let [a, b, c, d] = transpose(min[0], min[1], min[2], min[2]);
        self.min = self.min.min(Vec3A::from_vec4(a.min(b).min(c.min(d))));
        let [a, b, c, d] = transpose(max[0], max[1], max[2], max[2]);
        self.max = self.max.max(Vec3A::from_vec4(a.max(b).max(c.max(d))));
        self.drawn = self.drawn & !changed | shown & !boundless;
        self.mirrored = self.mirrored & !changed | mirrored & !boundless;
    }
}
