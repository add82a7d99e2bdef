//! The triangles that a ray meets.
//!
//! Vertices are moved into a space whose z axis is the ray, which leaves no gap between triangles:
//! Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection" (2013). No matrix is inverted, so
//! a node that is scaled flat is hit like any other.

use super::{Hit, PickOptions};
use crate::{Bounds, DrawList, Ray};
use glam::{DAffine3, DMat3, DMat4, DVec3, DVec4, Quat};
use std::cmp::Reverse;

/// Orders hits: by distance along the ray, and in an exact tie by node index and triangle, so that
/// the shape of a hierarchy never decides.
type Rank = (f64, Reverse<(u32, u32)>);

impl DrawList<'_> {
    /// The first triangle along `ray`, by the rules of [`Self::pick`], except that nothing is on
    /// top, and that billboards face the ray.
    pub fn cast_ray(&self, ray: &Ray, options: &PickOptions<'_>) -> Option<Hit> {
        self.nearest_hit(ray, (None, facing(ray)), options, &|_| true)
    }

    /// Every triangle along `ray`, nearest first, as for selecting what lies behind. A ray exactly
    /// through an edge hits the triangles on both sides.
    pub fn cast_ray_all(&self, ray: &Ray, options: &PickOptions<'_>) -> Vec<Hit> {
        self.all_hits(ray, facing(ray), options)
    }

    pub(super) fn all_hits(&self, ray: &Ray, facing: Quat, options: &PickOptions<'_>) -> Vec<Hit> {
        let mut hits = Vec::new();
        self.trace(ray, (None, facing), options, &|_| true, &mut |rank, hit| {
            hits.push((rank, hit));
            ray.end
        });
        hits.sort_by(|(a, _), (b, _)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        hits.into_iter().map(|(_, hit)| hit).collect()
    }

    /// Distances count from the eye in `sight`, or else along the ray. Billboards face its rotation.
    /// `is_wanted` is asked about node indices.
    pub(super) fn nearest_hit(
        &self,
        ray: &Ray,
        sight: (Option<DVec3>, Quat),
        options: &PickOptions<'_>,
        is_wanted: &dyn Fn(u32) -> bool,
    ) -> Option<Hit> {
        let mut nearest: Option<(Rank, Hit)> = None;
        self.trace(ray, sight, options, is_wanted, &mut |rank, hit| {
            if nearest.is_none_or(|(best, _)| rank < best) {
                nearest = Some((rank, hit));
            }
            rank.0
        });
        let cap = self.cap_hit(ray, sight, options).filter(|(_, cap)| is_wanted(cap.node.0.index));
        let hits = cap.into_iter().chain(nearest.map(|(rank, hit)| (rank.0, hit)));
        hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, hit)| hit)
    }

    /// Reports the hits that count. Each report returns how far along the ray more are wanted.
    fn trace(
        &self,
        ray: &Ray,
        (eye, facing): (Option<DVec3>, Quat),
        options: &PickOptions<'_>,
        is_wanted: &dyn Fn(u32) -> bool,
        report: &mut dyn FnMut(Rank, Hit) -> f64,
    ) {
        let (world, mut limit) = (LocalRay::new(ray, &DAffine3::IDENTITY), ray.end);
        let visit_drawable = |node_index| {
            let is_faint =
                !options.ignore_alpha && self.scene().appearances.of(node_index).opacity < 0.5;
            let candidate = (is_wanted(node_index) && !is_faint)
                .then(|| self.candidate(node_index, facing, options));
            let Some(candidate) = candidate.flatten() else { return limit };
            let (local, first_limit) = (LocalRay::new(ray, &candidate.to_world), limit);
            let material = candidate.material;
            let mut visit = |triangle| {
                let crossing = local.crossing(candidate.corners(triangle));
                let Some((along, barycentrics)) = crossing else { return limit };
                let sight = |at| (ray.direction, eye.map_or(along, |eye| eye.distance(at)));
                if (ray.start..=limit).contains(&along)
                    && let Some(hit) = candidate.hit(triangle, barycentrics, sight)
                    && (!hit.back_face || options.back_faces || material.shows_back_faces())
                    && (options.ignore_alpha
                        || candidate
                            .point(triangle, barycentrics)
                            .is_solid(material, self.assets()))
                    && options.accepts_hit(&hit, candidate.appearance)
                {
                    limit = report((along, Reverse((node_index, triangle))), hit);
                }
                limit
            };
            if !candidate.is_rigid() {
                candidate.triangles().for_each(|triangle| _ = visit(triangle));
            } else if local.reaches(candidate.mesh.bounds()).is_some() {
                // A mesh whose own box is missed never has its hierarchy built.
                candidate.mesh.bvh().search(first_limit, |it| local.reaches(it), visit);
            }
            limit
        };
        self.placements().boxes.search(ray.end, |it| world.reaches(it), visit_drawable);
    }
}

/// The rotation of a level camera that looks along the ray.
fn facing(ray: &Ray) -> Quat {
    let direction = ray.direction.as_vec3();
    Quat::from_rotation_y(f32::atan2(-direction.x, -direction.z))
        * Quat::from_rotation_x(direction.y.clamp(-1.0, 1.0).asin())
}

/// A ray, as the points of some space see it.
struct LocalRay {
    /// To how far right of the ray, above it and along it a point is.
    to_ray: DAffine3,
    /// To a point's offset from three planes through the ray, each parallel to an axis, and then to
    /// its distance along the ray. A line meets a box unless one of those planes misses the box.
    to_planes: DMat4,
    /// From a box's half extents to how far it reaches in each of those four.
    to_reach: DMat4,
    start: f64,
}

impl LocalRay {
    fn new(ray: &Ray, to_world: &DAffine3) -> Self {
        let right = ray.direction.any_orthonormal_vector();
        let turn = DMat3::from_cols(right, right.cross(ray.direction), ray.direction).transpose();
        let matrix3 = turn * to_world.matrix3;
        let to_ray = DAffine3 { matrix3, translation: turn * (to_world.translation - ray.origin) };
        let rows = matrix3.transpose();
        let column = |it: DVec3| (rows.y_axis * it.x - rows.x_axis * it.y).extend(it.z);
        let [x, y, z, w] =
            [matrix3.x_axis, matrix3.y_axis, matrix3.z_axis, to_ray.translation].map(column);
        Self {
            to_ray,
            to_planes: DMat4::from_cols(x, y, z, w),
            to_reach: DMat4::from_cols(x.abs(), y.abs(), z.abs(), DVec4::ZERO),
            start: ray.start,
        }
    }

    /// If the ray may meet something in the box, a distance before which it does not.
    #[inline]
    fn reaches(&self, bounds: Bounds) -> Option<f64> {
        let (min, max) = (bounds.min.as_dvec3(), bounds.max.as_dvec3());
        let center = self.to_planes * ((min + max) / 2.0).extend(1.0);
        // Rounding must not lose a ray along the box's side, or a tie at its front.
        let slack = 1e-7 * min.abs().max(max.abs()).max_element();
        let reach = self.to_reach * ((max - min) / 2.0 + slack).extend(0.0);
        let meets = center.abs().truncate().cmple(reach.truncate()).all();
        (meets && center.w + reach.w >= self.start).then_some(center.w - reach.w)
    }

    /// The distance at which the line passes through the triangle, and the barycentrics there.
    #[inline]
    fn crossing(&self, corners: [DVec3; 3]) -> Option<(f64, DVec3)> {
        let [a, b, c] = corners.map(|corner| self.to_ray.transform_point3(corner));
        // Swapping an edge's ends only changes the sign of its area, so neighbours agree about it.
        let areas = DVec3::new(b.cross(c).z, c.cross(a).z, a.cross(b).z);
        let total = areas.element_sum();
        let inside = (areas.min_element() >= 0.0 || areas.max_element() <= 0.0) && total != 0.0;
        inside.then(|| {
            let weights = areas / total;
            (a.z + (b.z - a.z) * weights.y + (c.z - a.z) * weights.z, weights)
        })
    }
}
