//! Where shadows can be seen: the part of the scene's box that is in the camera's view.

use crate::Bounds;
use crate::render::visibility::Viewpoint;
use arrayvec::ArrayVec;
use glam::{DVec3, DVec4};

/// The sides of a box and of a view.
const PLANES: usize = 12;

/// Each cut adds at most one corner to a square. The rest is room for rounding.
type Polygon = ArrayVec<DVec3, { 2 * (4 + PLANES) }>;

/// A convex solid, as its corners from the camera's eye.
#[derive(Default)]
pub(super) struct Receivers(Vec<DVec3>);

impl Receivers {
    /// Returns whether any of `bounds` is in view.
    pub(super) fn find(&mut self, camera: &Viewpoint, bounds: Bounds) -> bool {
        self.0.clear();
        self.0.reserve(PLANES * Polygon::new().capacity());
        if bounds.is_empty() {
            return false;
        }
        let center = bounds.center().as_dvec3() - camera.eye.as_dvec3();
        let half = bounds.half_extents().as_dvec3();
        // The margin gives a flat scene some thickness.
        let half = half + 1e-3 * half.max_element();
        let normals = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let of_box =
            normals.map(|normal| normal.extend(normal.abs().dot(half) - normal.dot(center)));
        let of_view = camera.planes().into_iter().map(|plane| plane.as_dvec4());
        let of_view = of_view.map(|plane| plane / plane.truncate().length());
        let planes: ArrayVec<_, PLANES> = of_box.chain(of_view).filter(|p| p.is_finite()).collect();

        for (face, plane) in planes.iter().enumerate() {
            let normal = plane.truncate();
            let middle = center - normal * plane.dot(center.extend(1.0));
            let (u, v) = normal.any_orthonormal_pair();
            let square = [u, v, -u, -v].map(|way| middle + way * 2.0 * half.length());
            let others = planes.iter().enumerate().filter(|&(other, _)| other != face);
            let polygon =
                others.fold(square.into_iter().collect(), |rest, (_, by)| cut(&rest, *by));
            self.0.extend(polygon);
        }
        !self.0.is_empty()
    }

    /// How far the solid reaches along `direction`, from the eye.
    pub(super) fn reach(&self, direction: DVec3) -> f64 {
        self.0.iter().map(|corner| corner.dot(direction)).fold(f64::NEG_INFINITY, f64::max)
    }
}

/// The part of a convex polygon on the inner side of a plane.
fn cut(polygon: &Polygon, plane: DVec4) -> Polygon {
    let mut kept = Polygon::new();
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let (a, b) = (plane.dot(from.extend(1.0)), plane.dot(to.extend(1.0)));
        let crossing = ((a < 0.0) != (b < 0.0)).then(|| from.lerp(to, a / (a - b)));
        let room = kept.remaining_capacity();
        kept.extend((a >= 0.0).then_some(from).into_iter().chain(crossing).take(room));
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Camera, Projection};
    use glam::{Quat, Vec3};

    /// What a camera at `eye` sees of a thin, wide floor when it looks 45 degrees down.
    fn seen_of_floor(eye: Vec3) -> Option<Receivers> {
        let lens = Projection::perspective(30_f32.to_radians(), 0.1);
        let camera = Camera::new(eye, Quat::from_rotation_x(-45_f32.to_radians()), lens).unwrap();
        let viewpoint = Viewpoint::new(eye, camera.eye_relative_view_projection(1.0));
        let floor =
            Bounds { min: Vec3::new(-100.0, 0.0, -100.0), max: Vec3::new(100.0, 0.0, 100.0) };
        let mut receivers = Receivers::default();
        receivers.find(&viewpoint, floor).then_some(receivers)
    }

    #[test]
    fn a_floor_is_seen_from_the_lowest_ray_to_the_highest() {
        let seen = seen_of_floor(Vec3::Y * 10.0).unwrap();
        // The margin makes the floor reach from -0.1 to 0.1.
        let (nearest, furthest) =
            (9.9 / 60_f64.to_radians().tan(), 10.1 / 30_f64.to_radians().tan());
        assert!((seen.reach(DVec3::Z) + nearest).abs() < 1e-3);
        assert!((seen.reach(DVec3::NEG_Z) - furthest).abs() < 1e-3);
    }

    #[test]
    fn a_floor_above_the_view_is_not_seen() {
        assert!(seen_of_floor(Vec3::NEG_Y).is_none());
    }
}
