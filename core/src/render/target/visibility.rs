//! Frustum culling: which drawables each viewpoint may see.
//!
//! A chunk that lies wholly inside or outside a frustum is settled at once. The planes come from
//! the matrix as in Gribb and Hartmann, "Fast Extraction of Viewing Frustum Planes" (2001).

use crate::render::prepared::{Box3, Extents, PreparedScene};
use crate::revision::Revision;
use crate::scene::{CHUNK, set_bits};
use crate::{DrawList, Workers};
use glam::{Mat4, Vec3, Vec3A, Vec4};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// The fewest box tests that are worth waking a thread for.
const GRAIN: usize = 4096;

/// Somewhere that objects are drawn from. The camera is the first of a frame's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Viewpoint {
    pub(crate) eye: Vec3,
    /// From world space, less `eye`, to clip space.
    pub(crate) projection: Mat4,
    /// Whether things between the eye and the near plane count too, as shadow casters do.
    pub(crate) sees_before_near: bool,
}

/// Six planes and two that hold everything, four to a register.
#[derive(Clone, Copy, Debug)]
struct Frustum {
    eye: Vec3A,
    planes: [Mat4; 2],
}

#[derive(Clone, Copy, PartialEq)]
enum Overlap {
    Outside,
    Partial,
    Inside,
}

impl Frustum {
    fn new(viewpoint: &Viewpoint) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| viewpoint.projection.row(row));
        let near = if viewpoint.sees_before_near { Vec4::W } else { w - z };
        let planes = [[w + x, w - x, w + y, w - y], [z, near, Vec4::W, Vec4::W]];
        let planes = planes.map(|[a, b, c, d]| Mat4::from_cols(a, b, c, d).transpose());
        Self { eye: viewpoint.eye.into(), planes }
    }

    #[inline]
    fn overlap(&self, bounds: &Box3) -> Overlap {
        let center = bounds.center - self.eye;
        // The margin keeps what rounding, here or on the device, could move across a plane.
        let half = bounds.half + (center.abs() + bounds.center.abs()) * 1e-6;
        let (mut outside, mut inside) = (false, true);
        for planes in &self.planes {
            let distance = *planes * center.extend(1.0);
            let reach = planes.x_axis.abs() * half.x
                + planes.y_axis.abs() * half.y
                + planes.z_axis.abs() * half.z;
            outside |= distance.cmplt(-reach).any();
            inside &= distance.cmpge(reach).all();
        }
        match (outside, inside) {
            (true, _) => Overlap::Outside,
            (_, true) => Overlap::Inside,
            _ => Overlap::Partial,
        }
    }
}

/// Masks of one chunk, before one for each viewpoint.
const ANY: usize = 0;
const MIRRORED: usize = 1;
const SHARED_MASKS: usize = 2;

#[derive(Debug, Default)]
pub(crate) struct Visibility {
    viewpoints: Vec<Viewpoint>,
    frusta: Vec<Frustum>,
    masks: Vec<u64>,
    /// The extents that `masks` were worked out from.
    seen: Revision,
    /// The boxes that the last update tested, as a guess at the next one's work.
    tests: usize,
    /// When a mask last changed.
    pub(crate) changed_at: Revision,
    /// When a mask, a viewpoint or any drawable's place last changed.
    pub(crate) disturbed_at: Revision,
}

/// Who sees one slot.
#[derive(Clone, Copy)]
pub(crate) struct Sight<'a> {
    masks: &'a [u64],
    bit: u64,
}

impl Sight<'_> {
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
    pub(super) fn forget(&mut self) {
        self.viewpoints.clear();
    }

    pub(crate) fn viewpoints(&self) -> &[Viewpoint] {
        &self.viewpoints
    }

    /// `None` if no viewpoint sees the slot.
    #[inline]
    pub(crate) fn sight(&self, slot: u32) -> Option<Sight<'_>> {
        let stride = SHARED_MASKS + self.viewpoints.len();
        let (start, bit) = (slot as usize / CHUNK * stride, 1 << (slot as usize % CHUNK));
        let masks = self.masks.get(start..start + stride)?;
        (masks[ANY] & bit != 0).then_some(Sight { masks, bit })
    }

    pub(crate) fn update(
        &mut self,
        viewpoints: &[Viewpoint],
        draws: &DrawList<'_>,
        scene: &PreparedScene,
        workers: &Workers,
    ) {
        let (chunks, stride) = (&scene.extents.chunks, SHARED_MASKS + viewpoints.len());
        let mut seen = std::mem::replace(&mut self.seen, scene.extents.changed_at);
        let reshaped =
            self.viewpoints.len() != viewpoints.len() || self.masks.len() != chunks.len() * stride;
        if reshaped || self.viewpoints != viewpoints {
            viewpoints.clone_into(&mut self.viewpoints);
            self.frusta.clear();
            self.frusta.extend(viewpoints.iter().map(Frustum::new));
            self.masks.resize(chunks.len() * stride, 0);
            seen = Revision::NEVER;
        } else if seen == self.seen {
            return;
        }
        let (changed, tests) = (AtomicBool::new(reshaped), AtomicUsize::new(0));
        let size = chunks.len().div_ceil(workers.jobs_for(self.tests, GRAIN)).max(1);
        let frusta = &self.frusta;
        workers.for_each(self.masks.chunks_mut(size * stride).enumerate(), |(job, masks)| {
            let mut culler = Culler { frusta, draws, scene, changed: false, tests: 0 };
            for (chunk, masks) in (job * size..).zip(masks.chunks_mut(stride)) {
                if seen == Revision::NEVER || chunks[chunk].changed_at > seen {
                    culler.cull(chunk, masks);
                }
            }
            changed.fetch_or(culler.changed, Relaxed);
            tests.fetch_add(culler.tests, Relaxed);
        });
        self.tests = tests.into_inner();
        self.disturbed_at = Revision::next();
        if changed.into_inner() {
            self.changed_at = self.disturbed_at;
        }
    }
}

struct Culler<'a> {
    frusta: &'a [Frustum],
    draws: &'a DrawList<'a>,
    scene: &'a PreparedScene,
    changed: bool,
    tests: usize,
}

impl Culler<'_> {
    fn cull(&mut self, chunk: usize, masks: &mut [u64]) {
        let PreparedScene { extents, batches, poses, .. } = self.scene;
        let extent = &extents.chunks[chunk];
        let bounds = Box3::from(extent.bounds());
        // Worked out once, for the first frustum that cuts through the chunk.
        let mut boxes = None;
        let mut any = 0;
        for (frustum, mask) in self.frusta.iter().zip(&mut masks[SHARED_MASKS..]) {
            self.tests += 1;
            let seen = match frustum.overlap(&bounds) {
                Overlap::Outside => 0,
                Overlap::Inside => extent.drawn,
                Overlap::Partial => {
                    self.tests += extent.drawn.count_ones() as usize;
                    let boxes = boxes.get_or_insert_with(|| {
                        let mut boxes = [bounds; CHUNK];
                        for bit in set_bits(extent.drawn) {
                            let slot = (chunk * CHUNK + bit) as u32;
                            let world = self.draws.world_at(slot);
                            boxes[bit] = Extents::of_slot(slot, &world, batches, poses);
                        }
                        boxes
                    });
                    set_bits(extent.drawn).fold(0, |seen, bit| {
                        seen | u64::from(frustum.overlap(&boxes[bit]) != Overlap::Outside) << bit
                    })
                }
            };
            any |= seen;
            self.changed |= std::mem::replace(mask, seen) != seen;
        }
        masks[ANY] = any;
        let mirrored = extent.mirrored & any;
        self.changed |= std::mem::replace(&mut masks[MIRRORED], mirrored) != mirrored;
    }
}
