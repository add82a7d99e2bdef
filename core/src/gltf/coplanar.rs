//! Whether a flat mesh lies in a face of another mesh.

use crate::bvh::Bvh;
use crate::{Bounds, Mesh, MeshData};
use arrayvec::ArrayVec;
use glam::{Affine3A, DAffine3, DVec3, Vec3};
use std::cell::Cell;

/// The cosine of the widest angle between normals of one plane.
const PARALLEL: f64 = 0.9999;
/// How far a point may be from a plane, as shares of the label's size and of the largest coordinate.
const TOLERANCE: (f64, f64) = (1e-5, 1e-6);
/// Areas within this share of each other are equal.
const EQUAL_AREAS: f64 = 1e-3;
/// A mesh is scanned this often before a hierarchy of its boxes pays.
const SCANS: u32 = 16;
/// How many of a flat mesh's triangles are looked for in other meshes, by four points each.
const SAMPLED: usize = 4;

/// How many more boxes and triangles may be tested.
pub(super) struct Budget(Cell<u64>);

impl Budget {
    pub(super) fn new(tests: u64) -> Self {
        Self(Cell::new(tests))
    }

    /// Whether there was enough left.
    pub(super) fn take(&self, tests: u64) -> bool {
        let left = self.0.get();
        self.0.set(left.saturating_sub(tests));
        left >= tests
    }
}

fn corners(data: &MeshData, triangle: u32) -> [DVec3; 3] {
    data.triangle(triangle).map(|vertex| data.positions[vertex].as_dvec3())
}

/// The normal, as long as the area.
fn area_vector([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a) / 2.0
}

/// An area vector after `world`. A mirror does not turn the front away.
fn placed_area(area: DVec3, world: &DAffine3) -> DVec3 {
    let [x, y, z] = [0, 1, 2].map(|axis| world.matrix3.col(axis));
    let placed = y.cross(z) * area.x + z.cross(x) * area.y + x.cross(y) * area.z;
    if world.matrix3.determinant() < 0.0 { -placed } else { placed }
}

pub(super) fn overlap(a: Bounds, b: Bounds) -> bool {
    a.min.cmple(b.max).all() && b.min.cmple(a.max).all()
}

/// A mesh whose triangles share a plane and a front.
pub(super) struct Flat {
    area: DVec3,
    /// Well inside its triangles, so that none is in a face that only touches them.
    samples: Vec<DVec3>,
    bounds: Bounds,
}

impl Flat {
    /// Most meshes that are not flat are known by their first few triangles.
    pub(super) fn of(mesh: &Mesh) -> Option<Self> {
        let (data, bounds) = (mesh.data(), mesh.bounds());
        let size = f64::from(bounds.half_extents().length());
        let triangles = (0..data.triangle_count())
            .map(|triangle| corners(data, triangle))
            .filter(|&triangle| area_vector(triangle).length() > 1e-7 * size * size);
        let first = triangles.clone().next()?;
        let normal = area_vector(first).normalize();
        let (mut area, mut count) = (DVec3::ZERO, 0_usize);
        for triangle in triangles.clone() {
            let own = area_vector(triangle);
            if own.dot(normal) < 0.99 * own.length()
                || triangle.iter().any(|&at| (at - first[0]).dot(normal).abs() > 0.01 * size)
            {
                return None;
            }
            (area, count) = (area + own, count + 1);
        }
        let samples = triangles.step_by(count.div_ceil(SAMPLED)).flat_map(|[a, b, c]| {
            let middle = (a + b + c) / 3.0;
            [middle, a, b, c].map(|corner| middle.lerp(corner, 0.85))
        });
        Some(Self { area, samples: samples.collect(), bounds })
    }

    /// `None` if `world` leaves it no area.
    pub(super) fn placed(&self, world: &DAffine3) -> Option<Patch> {
        let (area, bounds) =
            (placed_area(self.area, world), self.bounds.transformed(&world.as_affine3a()));
        let size = 2.0 * f64::from(bounds.half_extents().length());
        let reach = f64::from(bounds.min.abs().max(bounds.max.abs()).max_element());
        let tolerance = TOLERANCE.0 * size + TOLERANCE.1 * reach;
        let samples = self.samples.iter().map(|&at| world.transform_point3(at));
        tolerance.is_finite().then_some(Patch {
            normal: area.try_normalize()?,
            area: area.length(),
            samples: samples.collect(),
            bounds: bounds.grown(Vec3::splat(tolerance as f32)),
            tolerance,
        })
    }
}

/// A flat mesh in world space.
pub(super) struct Patch {
    normal: DVec3,
    area: f64,
    samples: ArrayVec<DVec3, { 4 * SAMPLED }>,
    pub(super) bounds: Bounds,
    tolerance: f64,
}

impl Patch {
    /// Whether a mesh in this box could have a face for it.
    pub(super) fn may_lie_in(&self, bounds: Bounds) -> bool {
        let size = 2.0 * bounds.half_extents().as_dvec3();
        let widest_section = size.x * size.y + size.y * size.z + size.z * size.x;
        let bounds = bounds.grown(Vec3::splat(self.tolerance as f32));
        let is_inside = |at: &DVec3| overlap(bounds, Bounds::of_points([at.as_vec3()]));
        widest_section >= self.area * (1.0 - EQUAL_AREAS) && self.samples.iter().any(is_inside)
    }

    /// Whether part of it lies in a face of `host` that has the same front, and that is larger, or
    /// as large if it `wins_ties`. Only the triangles near it count as that face.
    pub(super) fn lies_in(
        &self,
        host: &mut Host<'_>,
        world: &DAffine3,
        wins_ties: bool,
        budget: &Budget,
    ) -> bool {
        let needed = self.area * if wins_ties { 1.0 - EQUAL_AREAS } else { 1.0 + EQUAL_AREAS };
        let near = self.bounds.grown(Vec3::splat(self.bounds.half_extents().length()));
        let (mut area, mut is_met) = (0.0, false);
        host.any_triangle(&world.as_affine3a(), near, budget, |triangle| {
            let own = placed_area(area_vector(triangle), world);
            if own.dot(self.normal) > PARALLEL * own.length() {
                let triangle = triangle.map(|at| world.transform_point3(at));
                let reach =
                    triangle.map(|at| at.abs().max_element()).into_iter().fold(0.0, f64::max);
                let (normal, tolerance) = (own.normalize(), self.tolerance + TOLERANCE.1 * reach);
                let height = |at: DVec3| (at - triangle[0]).dot(normal).abs();
                // A small triangle's plane is less certain away from it.
                if height(self.samples[0]) <= 100.0 * tolerance {
                    area += own.length();
                    let is_in = |&at: &DVec3| height(at) <= tolerance && is_over(at, triangle);
                    is_met = is_met || self.samples.iter().any(is_in);
                }
            }
            is_met && area > needed
        })
    }
}

fn is_over(point: DVec3, [a, b, c]: [DVec3; 3]) -> bool {
    let normal = area_vector([a, b, c]);
    [(a, b), (b, c), (c, a)]
        .iter()
        .all(|&(from, to)| area_vector([from, to, point]).dot(normal) >= 0.0)
}

/// A mesh in which labels are looked for.
pub(super) struct Host<'a> {
    data: &'a MeshData,
    scans: u32,
    /// Not the mesh's own, which would stay in memory. It is smaller than the copies for drawing,
    /// for which the loader has left room.
    bvh: Option<Bvh>,
}

impl<'a> Host<'a> {
    pub(super) fn new(mesh: &'a Mesh) -> Self {
        Self { data: mesh.data(), scans: 0, bvh: None }
    }

    /// Whether a triangle whose box `world` puts in `region` passes `test`, before the budget ends.
    fn any_triangle(
        &mut self,
        world: &Affine3A,
        region: Bounds,
        budget: &Budget,
        mut test: impl FnMut([DVec3; 3]) -> bool,
    ) -> bool {
        let (data, mut all) = (self.data, 0..self.data.triangle_count());
        let box_of =
            |triangle| Bounds::of_points(data.triangle(triangle).map(|it| data.positions[it]));
        let enters = |bounds: Bounds| budget.take(1) && overlap(bounds.transformed(world), region);
        let passes = |triangle| enters(box_of(triangle)) && test(corners(data, triangle));
        if self.scans < SCANS {
            self.scans += 1;
            return all.any(passes);
        }
        self.bvh.get_or_insert_with(|| Bvh::new(all.map(box_of))).any(enters, passes)
    }
}
