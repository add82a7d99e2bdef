//! Where a camera stands to fill its picture with a shape.

use crate::{Bounds, Hull};
use glam::{Mat3, Quat, Vec2, Vec3};

/// The picture is this many times as large as the shape, in the direction that is tighter.
const MARGIN: f32 = 1.14;
/// How near the shape may come to the plane of the eye, in radii.
const CLEARANCE: f32 = 0.1;

/// What a camera can frame: a [`Hull`], or a [`Bounds`], which leaves more room around anything
/// but a box.
pub trait Framable: sealed::Shape {}

impl Framable for Bounds {}
impl Framable for &Hull {}

mod sealed {
    use super::*;

    pub trait Shape {
        fn bounds(&self) -> Bounds;
        fn points(&self) -> impl Iterator<Item = Vec3>;
    }

    impl Shape for Bounds {
        fn bounds(&self) -> Bounds {
            *self
        }

        fn points(&self) -> impl Iterator<Item = Vec3> {
            self.corners().into_iter()
        }
    }

    impl Shape for &Hull {
        fn bounds(&self) -> Bounds {
            Hull::bounds(self)
        }

        fn points(&self) -> impl Iterator<Item = Vec3> {
            Hull::points(self).iter().copied()
        }
    }
}

/// A camera's place.
pub(crate) struct Fit {
    /// The middle of the shape's box, or the point that was to be looked at.
    pub(crate) pivot: Vec3,
    /// From there to the eye, along the camera's own axes.
    pub(crate) eye: Vec3,
    /// Of the shape's box.
    pub(crate) radius: f32,
}

/// As close as shows all of `shape`, looking at `target`, or else with the shape's outline centred.
pub(crate) fn fit(
    shape: &impl Framable,
    target: Option<Vec3>,
    rotation: Quat,
    fov_y: f32,
    aspect_ratio: f32,
) -> Fit {
    let bounds = shape.bounds();
    let middle = if bounds.is_empty() { Vec3::ZERO } else { bounds.center() };
    if bounds.is_empty() || bounds.min == bounds.max {
        // Any size will do that rounding leaves.
        let some_size = Vec3::splat((middle.abs().max_element() * 1e-3).max(1.0));
        let around = Bounds { min: middle, max: middle }.grown(some_size);
        if around.min.cmplt(around.max).all() {
            return fit(&around, target.or(Some(middle)), rotation, fov_y, aspect_ratio);
        }
    }
    let (pivot, radius) = (target.unwrap_or(middle), bounds.half_extents().length());
    let to_view = Mat3::from_quat(rotation.inverse());
    let points = || shape.points().map(|point| to_view * (point - pivot));

    // Each side of the view is a plane, which is pushed in until it touches the shape.
    let slope = Vec2::new(aspect_ratio, 1.0) * ((fov_y / 2.0).tan() / MARGIN);
    let (mut high, mut low, mut front) = (Vec2::NEG_INFINITY, Vec2::NEG_INFINITY, 0.0_f32);
    for point in points() {
        high = high.max(slope * point.z + point.truncate());
        low = low.max(slope * point.z - point.truncate());
        front = front.max(point.z);
    }
    let reach = if target.is_some() { high.max(low) } else { (high + low) / 2.0 };
    let distance = (reach / slope).max_element().max(front + CLEARANCE * radius);
    if target.is_some() {
        return Fit { pivot, eye: Vec3::Z * distance, radius };
    }

    // Along an axis with room to spare, the eye slides until the gaps on both sides are equal.
    let (mut least, mut most) = (high - slope * distance, slope * distance - low);
    for _ in 0..20 {
        let eye = least.midpoint(most);
        let seen = points().map(|point| (point.truncate() - eye) / (distance - point.z));
        let (min, max) = seen.fold((Vec2::INFINITY, Vec2::NEG_INFINITY), |(min, max), at| {
            (min.min(at), max.max(at))
        });
        let is_short = (min + max).cmpgt(Vec2::ZERO);
        (least, most) = (Vec2::select(is_short, eye, least), Vec2::select(is_short, most, eye));
    }
    Fit { pivot, eye: least.midpoint(most).extend(distance), radius }
}
