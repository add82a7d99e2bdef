//! Where each chunk of drawables is in the world, so that culling can settle 64 at a time.

use super::{Batches, Poses};
use crate::revision::Revision;
use crate::scene::lanes::{Affine4, Scattered, lane_bits, quads, transpose};
use crate::scene::{CHUNK, ChangeLog, Role, Scene, Selection, set_bits};
use crate::{Billboard, Bounds, DrawList, Workers};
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

/// The world boxes of four nodes, by axis, each in one lane.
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

    /// The low and high corners by axis, which hold nothing where a box is not finite, and a bit for
    /// each such lane.
    #[inline(always)]
    fn corners(&self) -> ([Vec4; 3], [Vec4; 3], u32) {
        let Self { center: c, half: h } = self;
        let finite = (c[0] + c[1] + c[2] + h[0] + h[1] + h[2]).is_finite_mask();
        let low = |axis: usize| Vec4::select(finite, c[axis] - h[axis], Vec4::INFINITY);
        let high = |axis: usize| Vec4::select(finite, c[axis] + h[axis], Vec4::NEG_INFINITY);
        ([low(0), low(1), low(2)], [high(0), high(1), high(2)], (!finite).bitmask())
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ChunkExtent {
    min: Vec3A,
    max: Vec3A,
    /// The nodes with a drawable that is neither hidden nor at infinity.
    pub(crate) drawn: u64,
    /// Those of them whose world transform mirrors.
    pub(crate) mirrored: u64,
    /// When a drawable in it last moved or was edited.
    pub(crate) changed_at: Revision,
    /// When its box or masks last changed. That is rare while few drawables move.
    pub(crate) reshaped_at: Revision,
    /// Nodes whose box may differ although they did not move.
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
        reshaped_at: Revision::NEVER,
        invalid: 0,
        growth: 0,
    };

    /// Around everything that is `drawn`.
    pub(crate) fn bounds(&self) -> Bounds {
        Bounds { min: self.min.into(), max: self.max.into() }
    }
}

#[derive(Debug, Default)]
pub(crate) struct SceneBounds {
    pub(crate) chunks: Vec<ChunkExtent>,
    /// By chunk, the nodes that were posed or batched again, which the scene does not log as moves.
    invalidated: Vec<ChangeLog>,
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

impl SceneBounds {
    pub(super) fn invalidate(&mut self, node_indices: impl Iterator<Item = u32>) {
        let revision = Revision::next();
        for node_index in node_indices {
            let (index, bit) = (node_index as usize / CHUNK, 1 << (node_index as usize % CHUNK));
            if index >= self.invalidated.len() {
                self.invalidated.resize(index + 1, ChangeLog::default());
            }
            self.invalidated[index].add(revision, bit);
            if let Some(chunk) = self.chunks.get_mut(index) {
                chunk.invalid |= bit;
                self.invalid_count += 1;
            }
        }
    }

    /// A bit for at least each node of the chunk that was invalidated after `seen`.
    pub(super) fn invalidated_since(&self, chunk: usize, seen: Revision) -> u64 {
        self.invalidated.get(chunk).map_or(0, |log| log.since(seen))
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
        // Nodes that were added without a drawable are not batched yet, and need no box.
        self.chunks.resize(batches.present.len(), ChunkExtent::EMPTY);
        let jobs = scene.jobs_for_moves(invalid.max(moves as usize), workers);
        self.jobs = jobs;
        let size = self.chunks.len().div_ceil(jobs).max(1);
        let mut results: ArrayVec<_, { Workers::MAX_THREADS }> =
            (0..jobs).map(|_| (Bounds::EMPTY, false)).collect();
        let jobs = self.chunks.chunks_mut(size).zip(&mut results).enumerate();
        workers.for_each(jobs, |(job, (chunks, result))| {
            let (first, masks_changed) = (job * size, false);
            let mut range =
                ChunkRange { scene, batches, poses, revision, first, chunks, masks_changed };
            range.update(seen);
            let corners = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
            let (min, max) = (range.chunks.iter())
                .fold(corners, |(min, max), chunk| (min.min(chunk.min), max.max(chunk.max)));
            *result = (Bounds { min: min.into(), max: max.into() }, range.masks_changed);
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

    /// The index of each node that is drawn and selected.
    pub(crate) fn playing(&self, scene: &Scene, selection: Selection) -> impl Iterator<Item = u32> {
        self.chunks.iter().enumerate().flat_map(move |(index, chunk)| {
            let bits = set_bits(chunk.drawn & scene.appearances.selected(index, selection));
            bits.map(move |bit| (index * CHUNK + bit) as u32)
        })
    }

    /// [`Self::bounds`], less what is on other layers or does not count.
    pub(super) fn on_layers(
        &self,
        layers: u32,
        scene: &Scene,
        batches: &Batches,
        poses: &Poses,
    ) -> Bounds {
        let selection = Selection { layers, role: Role::Bounding };
        let counted = || {
            let chunks = self.chunks.iter().enumerate();
            chunks.map(|(at, chunk)| {
                (at, chunk, chunk.drawn & scene.appearances.selected(at, selection))
            })
        };
        let is_plain = scene.appearances.are_unused() && selection.holds(&Default::default());
        if is_plain || counted().all(|(_, chunk, mask)| mask == chunk.drawn) {
            return self.bounds;
        }
        counted().fold(Bounds::EMPTY, |all, (index, chunk, mask)| {
            if mask == chunk.drawn && chunk.growth == 0 || all.union(chunk.bounds()) == all {
                return all.union(chunk.bounds());
            }
            let mut exact = ChunkExtent::EMPTY;
            exact.update(index, mask, scene, batches, poses);
            all.union(exact.bounds())
        })
    }

    /// The world boxes and matrices of four batched nodes of a chunk.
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
        let node_index = |lane: usize| (chunk * CHUNK + quad[lane]) as u32;
        if batches.deformed[chunk] | batches.billboards[chunk] | batches.displaced[chunk] != 0 {
            let boxes = [0, 1, 2, 3].map(|lane| {
                Self::of_node(node_index(lane), &world(lane).to_affine(), batches, poses)
            });
            return (Box4::gather(boxes.each_ref()), matrices);
        }
        let local = |lane| batches.bounds_of_mesh_in(node_index(lane));
        (Box4::gather([local(0), local(1), local(2), local(3)]).transformed(&matrices), matrices)
    }

    /// The world box of a batched node.
    #[inline]
    pub(crate) fn of_node(
        node_index: u32,
        world: &Affine3A,
        batches: &Batches,
        poses: &Poses,
    ) -> Box3 {
        let is_in = |masks: &[u64]| {
            masks[node_index as usize / CHUNK] >> (node_index as usize % CHUNK) & 1 != 0
        };
        let class = || batches.group(batches.placement(node_index).group).key.class;
        let margin = is_in(&batches.displaced).then(|| Vec3A::splat(class().max_displacement()));
        if is_in(&batches.deformed) {
            let mut posed = poses.of(node_index).bounds;
            posed.half += margin.map_or(Vec3A::ZERO, |margin| world.matrix3.abs() * margin);
            return posed;
        }
        let mut local = *batches.bounds_of_mesh_in(node_index);
        local.half += margin.unwrap_or(Vec3A::ZERO);
        if is_in(&batches.billboards) {
            let (min, max) = (local.center - local.half, local.center + local.half);
            let reach = Billboard::reach(Bounds { min: min.into(), max: max.into() }, world);
            return Box3 { center: world.translation, half: Vec3A::splat(reach) };
        }
        local.transformed(world)
    }
}

/// The chunks that one job brings up to date.
struct ChunkRange<'a> {
    scene: &'a Scene,
    batches: &'a Batches,
    poses: &'a Poses,
    revision: Revision,
    /// The index of the first of `chunks`.
    first: usize,
    chunks: &'a mut [ChunkExtent],
    masks_changed: bool,
}

impl ChunkRange<'_> {
    fn update(&mut self, seen: Revision) {
        let Self { scene, batches, poses, revision, first, .. } = *self;
        let mut scattered = Scattered::default();
        for index in first..first + self.chunks.len() {
            let chunk = &mut self.chunks[index - first];
            let changed = chunk.invalid | scene.moves[index].since(seen);
            if changed == 0 {
                continue;
            }
            (chunk.invalid, chunk.changed_at) = (0, revision);
            let rigid = batches.present[index]
                & !(batches.deformed[index]
                    | batches.billboards[index]
                    | batches.displaced[index]
                    | scene.flags[index].hidden);
            let only_grows = chunk.drawn & !changed != 0 && chunk.growth < MAX_GROWTH;
            if Scattered::suits(changed) && changed & !rigid == 0 && only_grows {
                chunk.growth += 1;
                if scattered.add(index * CHUNK, changed) {
                    scattered.flush(|quads| self.grow(quads));
                }
                continue;
            }
            let masks = (chunk.drawn, chunk.mirrored);
            chunk.update(index, changed, scene, batches, poses);
            chunk.reshaped_at = revision;
            self.masks_changed |= masks != (chunk.drawn, chunk.mirrored);
        }
        scattered.flush(|quads| self.grow(quads));
    }

    /// Takes the boxes of rigid, shown nodes into those of their chunks.
    fn grow(&mut self, quads: &[[usize; 4]]) {
        for node_indices in quads {
            let world = |lane: usize| &self.scene.worlds[node_indices[lane]];
            let local = |lane: usize| self.batches.bounds_of_mesh_in(node_indices[lane] as u32);
            let matrices = Affine4::gather([world(0), world(1), world(2), world(3)]);
            let boxes = Box4::gather([local(0), local(1), local(2), local(3)]);
            let (low, high, boundless) = boxes.transformed(&matrices).corners();
            let mirroring = matrices.determinants().cmplt(Vec4::ZERO).bitmask() & !boundless;
            let [low, high] = [low, high].map(|[x, y, z]| transpose(x, y, z, z));
            for (lane, node_index) in node_indices.iter().enumerate() {
                let (chunk, bit) =
                    (&mut self.chunks[node_index / CHUNK - self.first], node_index % CHUNK);
                let with = |mask: u64, lanes: u32| {
                    mask & !(1 << bit) | u64::from(lanes >> lane & 1) << bit
                };
                let masks = (with(chunk.drawn, !boundless), with(chunk.mirrored, mirroring));
                let (low, high) = (Vec3A::from_vec4(low[lane]), Vec3A::from_vec4(high[lane]));
                let masks_changed = masks != (chunk.drawn, chunk.mirrored);
                if masks_changed || (low.cmplt(chunk.min) | high.cmpgt(chunk.max)).any() {
                    (chunk.drawn, chunk.mirrored) = masks;
                    (chunk.min, chunk.max) = (chunk.min.min(low), chunk.max.max(high));
                    chunk.reshaped_at = self.revision;
                    self.masks_changed |= masks_changed;
                }
            }
        }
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
            let (boxes, matrices) = SceneBounds::of_quad((index, quad), scene, batches, poses);
            let (low, high, lanes) = boxes.corners();
            for axis in 0..3 {
                (min[axis], max[axis]) = (min[axis].min(low[axis]), max[axis].max(high[axis]));
            }
            boundless |= lane_bits(quad, lanes);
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
