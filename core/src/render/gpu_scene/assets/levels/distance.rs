//! The furthest that a level and the original are from each other, at rest and in the trial poses.

use super::original::Original;
use super::surface::Surface;
use crate::Bounds;
use crate::bvh::Bvh;
use glam::Vec3A;

/// A surface in one pose.
struct Posed {
    points: Vec<Vec3A>,
    triangles: Vec<[u32; 3]>,
    tree: Bvh,
}

pub(super) struct Gauge<'a> {
    original: &'a Original<'a>,
    poses: Vec<Posed>,
}

impl<'a> Gauge<'a> {
    pub(super) fn new(original: &'a Original<'a>) -> Self {
        Self { original, poses: Posed::all(&original.surface, original).collect() }
    }

    /// The Hausdorff distance, as measured at vertices and the middles of triangles.
    pub(super) fn distance_to(&self, level: &Surface) -> f32 {
        let pairs = self.poses.iter().zip(Posed::all(level, self.original));
        let furthest = pairs.fold(0.0, |furthest, (original, level)| {
            original.furthest(level.probes(), level.furthest(original.probes(), furthest))
        });
        furthest.sqrt()
    }
}

impl Posed {
    fn all(surface: &Surface, original: &Original<'_>) -> impl Iterator<Item = Self> {
        std::iter::once(None).chain(original.poses.iter().map(Some)).map(|pose| {
            let offset = |source: u32| pose.map(|pose| pose[source as usize]).unwrap_or_default();
            let points = surface.vertices.iter().map(|it| (it.position + offset(it.source)).into());
            let mut posed = Self {
                points: points.collect(),
                triangles: surface.triangles.clone(),
                tree: Bvh::default(),
            };
            let bounds = |triangle| Bounds::of_points(posed.corners(triangle).map(Into::into));
            posed.tree = Bvh::new((0..posed.triangles.len() as u32).map(bounds));
            posed
        })
    }

    #[inline]
    fn corners(&self, triangle: u32) -> [Vec3A; 3] {
        let [a, b, c] = self.triangles[triangle as usize];
        [self.points[a as usize], self.points[b as usize], self.points[c as usize]]
    }

    fn probes(&self) -> impl Iterator<Item = Vec3A> {
        let middles =
            (0..self.triangles.len() as u32).map(|it| self.corners(it).iter().sum::<Vec3A>() / 3.0);
        self.points.iter().copied().chain(middles)
    }

    /// The greatest squared distance from any of the points to this surface, or `furthest` if that
    /// is more. A search ends as soon as it cannot raise that, mostly at the last one's triangle.
    fn furthest(&self, points: impl Iterator<Item = Vec3A>, mut furthest: f32) -> f32 {
        let mut last = 0;
        for point in points {
            let mut least = squared_distance(point, self.corners(last));
            if least <= furthest {
                continue;
            }
            let to_box = |Bounds { min, max }| {
                Some(point.max(min.into()).min(max.into()).distance_squared(point).into())
            };
            self.tree.search(least.into(), to_box, |triangle| {
                if least > furthest {
                    let distance = squared_distance(point, self.corners(triangle));
                    (least, last) =
                        if distance < least { (distance, triangle) } else { (least, last) };
                }
                if least > furthest { least.into() } else { -1.0 }
            });
            furthest = furthest.max(least);
        }
        furthest
    }
}

#[inline]
fn squared_distance(point: Vec3A, [a, b, c]: [Vec3A; 3]) -> f32 {
    let normal = (b - a).cross(c - a);
    let is_inside = |from: Vec3A, to: Vec3A| (to - from).cross(point - from).dot(normal) > 0.0;
    if is_inside(a, b) && is_inside(b, c) && is_inside(c, a) {
        return (point - a).dot(normal).powi(2) / normal.length_squared();
    }
    let to_edge = |from: Vec3A, to: Vec3A| {
        let (edge, offset) = (to - from, point - from);
        let along = offset.dot(edge) / edge.length_squared().max(f32::MIN_POSITIVE);
        offset.distance_squared(edge * along.clamp(0.0, 1.0))
    };
    to_edge(a, b).min(to_edge(b, c)).min(to_edge(c, a))
}
