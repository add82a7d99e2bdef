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

/// The opening of a perspective camera, at depth 1.
#[derive(Clone, Copy)]
pub(crate) struct Opening {
    /// How far right and up the middle of the picture is.
    middle: Vec2,
    /// Half the width and height that the shape may fill.
    slope: Vec2,
}

impl Opening {
    pub(crate) fn new(middle: Vec2, half_size: Vec2) -> Self {
        Self { middle, slope: half_size / MARGIN }
    }

    pub(crate) fn centered(fov_y: f32, aspect_ratio: f32) -> Self {
        let slope = Vec2::new(aspect_ratio, 1.0) * ((fov_y / 2.0).tan() / MARGIN);
        Self { middle: Vec2::ZERO, slope }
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
    opening: Opening,
) -> Fit {
    let bounds = shape.bounds();
    let middle = middle_of(bounds);
    if let Some(around) = stand_in(bounds) {
        return fit(&around, target.or(Some(middle)), rotation, opening);
    }
    let (pivot, radius) = (target.unwrap_or(middle), bounds.half_extents().length());
    // The shear puts the middle of the picture on the camera's axis.
    let shear = Mat3::from_cols(Vec3::X, Vec3::Y, opening.middle.extend(1.0));
    let to_view = shear * Mat3::from_quat(rotation.inverse());
    let eye_at = |aside: Vec2, distance: f32| (aside - opening.middle * distance).extend(distance);
    let points = || shape.points().map(|point| to_view * (point - pivot));

    // Each side of the view is a plane, which is pushed in until it touches the shape.
    let slope = opening.slope;
    let (mut high, mut low, mut front) = (Vec2::NEG_INFINITY, Vec2::NEG_INFINITY, 0.0_f32);
    for point in points() {
        high = high.max(slope * point.z + point.truncate());
        low = low.max(slope * point.z - point.truncate());
        front = front.max(point.z);
    }
    let reach = if target.is_some() { high.max(low) } else { (high + low) / 2.0 };
    let distance = (reach / slope).max_element().max(front + CLEARANCE * radius);
    if target.is_some() {
        return Fit { pivot, eye: eye_at(Vec2::ZERO, distance), radius };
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
    Fit { pivot, eye: eye_at(least.midpoint(most), distance), radius }
}

/// The same without perspective, and half the height that is then seen. The eye is two radii away.
pub(crate) fn fit_orthographic(
    shape: &impl Framable,
    rotation: Quat,
    aspect_ratio: f32,
) -> (Fit, f32) {
    let bounds = shape.bounds();
    if let Some(around) = stand_in(bounds) {
        return fit_orthographic(&around, rotation, aspect_ratio);
    }
    let (pivot, radius) = (middle_of(bounds), bounds.half_extents().length());
    let to_view = Mat3::from_quat(rotation.inverse());
    let seen = Bounds::of_points(shape.points().map(|point| to_view * (point - pivot)));
    let half_height = (seen.half_extents().truncate() / Vec2::new(aspect_ratio, 1.0)).max_element();
    // A line that is seen end-on has no outline to fill the picture with.
    let half_height = if half_height > 1e-5 * radius { half_height } else { radius };
    (Fit { pivot, eye: seen.center().with_z(2.0 * radius), radius }, half_height * MARGIN)
}

/// The box around `shape`.
pub(crate) fn bounds_of(shape: &impl Framable) -> Bounds {
    shape.bounds()
}

fn middle_of(bounds: Bounds) -> Vec3 {
    if bounds.is_empty() { Vec3::ZERO } else { bounds.center() }
}

/// What to frame instead of a box that has no size.
fn stand_in(bounds: Bounds) -> Option<Bounds> {
    let middle = middle_of(bounds);
    // Any size will do that rounding leaves.
    let some_size = Vec3::splat((middle.abs().max_element() * 1e-3).max(1.0));
    let around = Bounds { min: middle, max: middle }.grown(some_size);
    let has_no_size = bounds.is_empty() || bounds.min == bounds.max;
    (has_no_size && around.min.cmplt(around.max).all()).then_some(around)
}
