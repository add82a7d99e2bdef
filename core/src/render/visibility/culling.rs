//! Frustum culling: which drawables each viewpoint may see.
//!
//! A chunk that lies wholly inside or outside a frustum is settled at once. The planes come from
//! the matrix as in Gribb and Hartmann, "Fast Extraction of Viewing Frustum Planes" (2001).

use super::{IgnoredNodes, Viewpoint};
use crate::render::gpu_scene::{Box3, Box4, GpuScene, SceneBounds};
use crate::revision::Revision;
use crate::scene::lanes::{lane_bits, quads};
use crate::scene::{CHUNK, Selection, set_bits};
use crate::{DrawList, Workers};
use arrayvec::ArrayVec;
use glam::{Mat4, Vec3A, Vec4};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// The fewest box tests that are worth waking a thread for.
const GRAIN: usize = 2048;

#[derive(Clone, Debug)]
struct Frustum {
    eye: Vec3A,
    /// Filled up to a multiple of four with planes that hold everything.
    planes: ArrayVec<Vec4, 16>,
    /// The same by component, four to a register.
    packed: ArrayVec<Mat4, 4>,
    ignored: IgnoredNodes,
    selection: Selection,
    is_computed: bool,
}

/// Keeps what rounding, here or on the device, could move across a plane.
const MARGIN: f32 = 1e-6;

/// Each box gets its own, or one far neighbour in its chunk would keep it from being culled.
#[inline]
fn with_margin(Box4 { center, half }: Box4) -> Box4 {
    let widened = |axis: usize| half[axis] + (center[axis].abs() + half[axis]) * MARGIN;
    Box4 { center, half: [widened(0), widened(1), widened(2)] }
}

impl Frustum {
    fn new(viewpoint: &Viewpoint) -> Self {
        let sides = viewpoint.planes_beyond(viewpoint.overscan).into_iter().chain([Vec4::W; 2]);
        let planes: ArrayVec<_, 16> = sides.chain(viewpoint.limits.into_iter().flatten()).collect();
        let pack = |&[a, b, c, d]: &[Vec4; 4]| Mat4::from_cols(a, b, c, d).transpose();
        let packed = planes.as_chunks().0.iter().map(pack).collect();
        let (ignored, selection) = (viewpoint.ignored.clone(), viewpoint.selection);
        Self {
            eye: viewpoint.eye.into(),
            planes,
            packed,
            ignored,
            selection,
            is_computed: viewpoint.canvas.is_some(),
        }
    }

    /// A bit for each plane that cuts through the box, or `None` if it is wholly outside one.
    #[inline]
    fn cutting_planes(&self, bounds: &Box3) -> Option<u32> {
        let center = bounds.center - self.eye;
        let half = bounds.half + (bounds.center.abs() + bounds.half + self.eye.abs()) * MARGIN;
        let mut cutting = 0;
        for (shift, planes) in (0..).step_by(4).zip(&self.packed) {
            let distance = *planes * center.extend(1.0);
            let reach = planes.x_axis.abs() * half.x
                + planes.y_axis.abs() * half.y
                + planes.z_axis.abs() * half.z;
            if distance.cmplt(-reach).any() {
                return None;
            }
            cutting |= (!distance.cmpge(reach)).bitmask() << shift;
        }
        Some(cutting)
    }

    /// Of `boxes`, which are [`with_margin`], the nodes that are wholly outside one of `planes`.
    #[inline]
    fn outside(&self, planes: u32, boxes: &[([usize; 4], Box4)]) -> u64 {
        let mut outside = 0;
        for plane in set_bits(planes.into()).map(|index| self.planes[index]) {
            let normal = Vec3A::from_vec4(plane);
            let offset = plane.w - normal.dot(self.eye) + normal.abs().dot(self.eye.abs()) * MARGIN;
            let size = normal.abs();
            for (quad, Box4 { center, half }) in boxes {
                let distance = center[0] * normal.x + center[1] * normal.y + center[2] * normal.z;
                let reach = half[0] * size.x + half[1] * size.y + half[2] * size.z;
                outside |=
                    lane_bits(*quad, (distance + reach).cmplt(Vec4::splat(-offset)).bitmask());
            }
        }
        outside
    }
}

/// Masks of one chunk, before one for each viewpoint.
const MIRRORED: usize = 0;
/// Not 0 if a frustum cuts through the chunk, so that a move within its box can matter.
const CUT: usize = 1;
const SHARED_MASKS: usize = 2;

/// What is asked of every node. It is apart from the masks, so that a million nodes stay in cache.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Summary {
    seen_at_all: u64,
    seen_by_camera: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Visibility {
    viewpoints: Vec<Viewpoint>,
    frusta: Vec<Frustum>,
    masks: Vec<u64>,
    /// By chunk.
    summaries: Vec<Summary>,
    /// Whether every viewpoint saw the whole scene at the last update.
    saw_everything: bool,
    /// The extents and appearances that `masks` were worked out from.
    seen: Revision,
    selected_at: Revision,
    /// The boxes that the last update tested, as a guess at the next one's work.
    tests: usize,
    /// When a mask last changed.
    pub(crate) changed_at: Revision,
    /// When a viewpoint last changed.
    pub(crate) turned_at: Revision,
}

/// Who sees one node.
#[derive(Clone, Copy)]
pub(crate) struct SeenBy<'a> {
    masks: &'a [u64],
    bit: u64,
}

impl SeenBy<'_> {
    #[inline]
    pub(crate) fn is_mirrored(&self) -> bool {
        self.masks[MIRRORED] & self.bit != 0
    }

    /// The indices of the viewpoints that see it.
    #[inline]
    pub(crate) fn viewpoints(&self) -> impl Iterator<Item = usize> {
        let masks = self.masks[SHARED_MASKS..].iter().enumerate();
        masks.filter(|(_, mask)| **mask & self.bit != 0).map(|(index, _)| index)
    }
}

impl Visibility {
    pub(crate) fn forget(&mut self) {
        self.viewpoints.clear();
    }

    pub(crate) fn viewpoints(&self) -> &[Viewpoint] {
        &self.viewpoints
    }

    /// Whether the compute path takes its share of every viewpoint.
    pub(crate) fn is_all_computed(&self) -> bool {
        self.viewpoints.iter().all(|it| it.canvas.is_some())
    }

    /// By chunk, what one viewpoint sees.
    pub(crate) fn seen_by(&self, viewpoint: usize, chunk: usize) -> u64 {
        match self.summaries.get(chunk) {
            None | Some(Summary { seen_at_all: 0, .. }) => 0,
            Some(_) => {
                self.masks
                    [chunk * (SHARED_MASKS + self.viewpoints.len()) + SHARED_MASKS + viewpoint]
            }
        }
    }

    #[inline]
    pub(crate) fn camera_sees(&self, node_index: u32) -> bool {
        let summary = self.summaries.get(node_index as usize / CHUNK);
        summary.is_some_and(|it| it.seen_by_camera >> (node_index as usize % CHUNK) & 1 != 0)
    }

    /// `None` if no viewpoint sees the node.
    #[inline]
    pub(crate) fn views_of(&self, node_index: u32) -> Option<SeenBy<'_>> {
        let (chunk, bit) = (node_index as usize / CHUNK, 1 << (node_index as usize % CHUNK));
        let stride = SHARED_MASKS + self.viewpoints.len();
        let seen = self.summaries.get(chunk)?.seen_at_all & bit != 0;
        seen.then(|| SeenBy { masks: &self.masks[chunk * stride..][..stride], bit })
    }

    pub(crate) fn update(
        &mut self,
        viewpoints: &[Viewpoint],
        draws: &DrawList<'_>,
        scene: &GpuScene,
        workers: &Workers,
    ) {
        let is_idle =
            viewpoints.iter().all(|it| it.canvas.is_some()) && scene.batches.are_all_computed();
        let chunks = if is_idle { &[][..] } else { &scene.extents.chunks };
        let stride = SHARED_MASKS + viewpoints.len();
        let seen = std::mem::replace(&mut self.seen, scene.extents.changed_at);
        let computed_at = scene.drawables().map_or(Revision::NEVER, |it| it.computed_at);
        let reselected_at = draws.scene().appearances.reselected_at.max(computed_at);
        let selections =
            |views| <[Viewpoint]>::iter(views).map(|it| (it.selection, it.canvas.is_some()));
        let reshaped = std::mem::replace(&mut self.selected_at, reselected_at) != reselected_at
            || !selections(&self.viewpoints).eq(selections(viewpoints))
            || self.summaries.len() != chunks.len();
        let turned = reshaped || self.viewpoints != viewpoints;
        if turned {
            self.turned_at = Revision::next();
            viewpoints.clone_into(&mut self.viewpoints);
            self.frusta.clear();
            self.frusta.extend(viewpoints.iter().map(Frustum::new));
            self.masks.resize(chunks.len() * stride, 0);
            self.summaries.resize(chunks.len(), Summary::default());
        } else if seen == self.seen {
            return;
        }
        let (frusta, everything) = (&self.frusta, Box3::from(scene.extents.bounds));
        let sees_everything = frusta
            .iter()
            .all(|it| it.ignored.is_empty() && it.cutting_planes(&everything) == Some(0));
        let saw_everything = std::mem::replace(&mut self.saw_everything, sees_everything);
        if sees_everything && saw_everything && !reshaped && scene.extents.masks_changed_at <= seen
        {
            return;
        }

        let (changed, tests) = (AtomicBool::new(reshaped), AtomicUsize::new(0));
        let jobs = workers.uneven_jobs_for(self.tests, GRAIN);
        let jobs = if seen == self.seen { jobs } else { jobs.max(scene.extents.jobs) };
        let size = chunks.len().div_ceil(jobs).max(1);
        let jobs = self.masks.chunks_mut(size * stride).zip(self.summaries.chunks_mut(size));
        workers.for_each(jobs.enumerate(), |(job, (masks, summaries))| {
            let mut culler = Culler { frusta, draws, scene, changed: false, tests: 0 };
            for (chunk, (masks, summary)) in
                (job * size..).zip(masks.chunks_mut(stride).zip(summaries))
            {
                let extent = &chunks[chunk];
                let at = if masks[CUT] == 0 { extent.reshaped_at } else { extent.changed_at };
                if turned || at > seen {
                    store(summary, culler.cull(chunk, masks));
                }
            }
            changed.fetch_or(culler.changed, Relaxed);
            tests.fetch_add(culler.tests, Relaxed);
        });
        self.tests = tests.into_inner();
        if changed.into_inner() {
            self.changed_at = Revision::next();
        }
    }
}

/// Returns whether the mask changed. An equal one is not written, so other cores keep their copies.
#[inline]
fn store<T: PartialEq>(mask: &mut T, value: T) -> bool {
    let changed = *mask != value;
    if changed {
        *mask = value;
    }
    changed
}

struct Culler<'a> {
    frusta: &'a [Frustum],
    draws: &'a DrawList<'a>,
    scene: &'a GpuScene,
    changed: bool,
    tests: usize,
}

impl Culler<'_> {
    fn cull(&mut self, chunk: usize, masks: &mut [u64]) -> Summary {
        let GpuScene { extents, batches, poses, .. } = self.scene;
        let extent = &extents.chunks[chunk];
        let bounds = Box3::from(extent.bounds());
        let computed = self.scene.drawables().map_or(0, |it| it.computed[chunk]);
        // Worked out once, for the first frustum that cuts through the chunk.
        let mut boxes = ArrayVec::<_, { CHUNK / 4 }>::new();
        let (mut any, mut cut) = (0, false);
        for (frustum, mask) in self.frusta.iter().zip(&mut masks[SHARED_MASKS..]) {
            self.tests += 1;
            let listed = if frustum.is_computed { extent.drawn & !computed } else { extent.drawn };
            let seen = match (listed != 0).then(|| frustum.cutting_planes(&bounds)).flatten() {
                None => 0,
                Some(0) => listed,
                Some(planes) => {
                    if boxes.is_empty() {
                        for quad in quads(extent.drawn) {
                            let scene = self.draws.scene();
                            let (exact, _) =
                                SceneBounds::of_quad((chunk, quad), scene, batches, poses);
                            boxes.push((quad, with_margin(exact)));
                        }
                    }
                    self.tests += 2 * boxes.len();
                    cut = true;
                    listed & !frustum.outside(planes, &boxes)
                }
            };
            let ignored =
                frustum.ignored.iter().filter(|&&node_index| node_index as usize / CHUNK == chunk);
            let seen = ignored
                .fold(seen, |seen, &node_index| seen & !(1 << (node_index as usize % CHUNK)));
            let appearances = &self.draws.scene().appearances;
            let seen =
                if seen == 0 { 0 } else { seen & appearances.selected(chunk, frustum.selection) };
            any |= seen;
            self.changed |= store(mask, seen);
        }
        store(&mut masks[CUT], cut.into());
        self.changed |= store(&mut masks[MIRRORED], extent.mirrored & any);
        Summary { seen_at_all: any, seen_by_camera: masks[SHARED_MASKS] }
    }
}
