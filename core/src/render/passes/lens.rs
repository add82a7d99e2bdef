//! The camera's view volume, in the terms that fitting maps and placing lights need.

use crate::camera::ViewVolume;
use crate::{Bounds, Camera, Extent};
use glam::{Mat3, Vec2, Vec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Lens {
    pub(super) eye: Vec3,
    /// Its columns point right, up and forwards.
    pub(super) axes: Mat3,
    /// How far right and up the middle of the picture is at depth 1. Only a pinhole's is off centre.
    pub(super) middle: Vec2,
    /// Half the width and height of what is seen: at depth 1 if `perspective`, else everywhere.
    pub(super) half_size: Vec2,
    pub(super) perspective: bool,
    pub(super) near: f32,
    pub(super) far: f32,
}

impl Lens {
    pub(super) fn of(camera: &Camera, extent: Extent) -> Self {
        let ViewVolume { middle, half_size, perspective, near, far } =
            camera.fitted(extent.aspect_ratio()).projection().volume(extent.aspect_ratio());
        let mut axes = Mat3::from_quat(camera.rotation());
        axes.z_axis = -axes.z_axis;
        Self { eye: camera.position(), axes, middle, half_size, perspective, near, far }
    }

    /// The line of sight through the middle of the picture, as far as depth 1.
    pub(super) fn middle_ray(&self) -> Vec3 {
        self.axes * self.middle.extend(1.0)
    }

    /// How far right, up and ahead of the eye a point is.
    pub(super) fn locate(&self, from_eye: Vec3) -> Vec3 {
        self.axes.transpose() * from_eye
    }

    pub(super) fn half_size_at(&self, depth: f32) -> Vec2 {
        if self.perspective { self.half_size * depth } else { self.half_size }
    }

    /// The nearest and furthest depth at which something in `bounds` can be seen.
    pub(super) fn depths(&self, bounds: Bounds) -> Option<(f32, f32)> {
        let middle = self.axes.z_axis.dot(bounds.center() - self.eye);
        // The margin gives a flat scene that faces the camera some depth.
        let half = bounds.half_extents();
        let reach = self.axes.z_axis.abs().dot(half) + 1e-3 * half.max_element();
        let (near, far) = (self.near.max(middle - reach), self.far.min(middle + reach));
        (!bounds.is_empty() && near <= far && far.is_finite()).then_some((near, far))
    }

    /// False only if none of a sphere, with its centre as [`Self::locate`] gives it, is in view.
    pub(super) fn may_see(&self, center: Vec3, radius: f32) -> bool {
        let beyond =
            (center.truncate() - self.middle * center.z).abs() - self.half_size_at(center.z);
        let slope = if self.perspective { self.half_size + self.middle.abs() } else { Vec2::ZERO };
        let slant = (slope * slope + 1.0).map(f32::sqrt);
        (self.near - radius..=self.far + radius).contains(&center.z)
            && beyond.cmple(slant * radius).all()
    }
}
