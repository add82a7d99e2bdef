//! A camera that circles a point, as in a model viewer.

use crate::framing::{self, Fit};
use crate::{Camera, CameraError, Extent, Framable, Projection};
use glam::{EulerRot, Quat, Vec2, Vec3};
use std::f32::consts::{FRAC_PI_2, PI, TAU};

const FOV_Y: f32 = 40.0_f32.to_radians();
/// From the front, which glTF puts at +z, a little to the right and above.
const FIRST_DIRECTION: Vec3 = Vec3::new(-0.55, -0.4, -1.0);
/// Zooming goes this many times closer, or further, than where it started.
const ZOOM_RANGE: f32 = 1e4;
/// The near plane, as a share of the distance. Reversed depth stays precise with it this close.
const NEAR: f32 = 1.0 / 256.0;

/// A perspective camera that circles a target with +y up, moved by drags in pixels.
///
/// It behaves alike at any scale. A move that would give no valid camera, as with a NaN or an empty
/// extent, is ignored, so input can be passed on unchecked.
///
/// ```
/// # use fire_core::{Bounds, Extent, Orbit, View, glam::{Vec2, Vec3}};
/// # let bounds = Bounds { min: Vec3::ZERO, max: Vec3::ONE };
/// let size = Extent::new(800, 600);
/// let mut orbit = Orbit::framing(bounds, size);
/// orbit.turn(Vec2::new(40.0, 0.0), size); // The mouse was dragged 40 pixels to the right.
/// orbit.zoom(1.2);
/// let view = View::new(orbit.camera());
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    target: Vec3,
    distance: f32,
    /// About +y, then about the camera's x: positive looks up.
    angles: Vec2,
    /// How far right and up the eye is, for each unit of distance. It centres what was framed.
    shift: Vec2,
    /// The distance before any zooming.
    home: f32,
}

impl Orbit {
    /// Fills a picture of `extent` with `shape`, from the front, a little right and above.
    pub fn framing(shape: impl Framable, extent: Extent) -> Self {
        let angles = angles_of(FIRST_DIRECTION);
        let mut orbit =
            Self { target: Vec3::ZERO, distance: 1.0, angles, shift: Vec2::ZERO, home: 1.0 };
        orbit.frame(shape, extent);
        orbit
    }

    /// Circles the middle of `shape` from as close as shows all of it, centred, and keeps the direction.
    pub fn frame(&mut self, shape: impl Framable, extent: Extent) {
        let aspect_ratio = if extent.is_empty() { 1.0 } else { extent.aspect_ratio() };
        let Fit { pivot: target, eye, .. } =
            framing::fit(&shape, None, self.rotation(), FOV_Y, aspect_ratio);
        let (distance, shift) = (eye.z, eye.truncate() / eye.z);
        self.change(Self { target, distance, shift, home: distance, ..*self });
    }

    /// Circles `target` from `eye`.
    pub fn look_at(&mut self, eye: Vec3, target: Vec3) {
        let distance = eye.distance(target);
        let angles = angles_of(target - eye);
        self.change(Self { target, distance, angles, shift: Vec2::ZERO, home: distance });
    }

    /// Turns the scene with a drag, y down: half a turn for the picture's height. It stops straight
    /// above and below the target.
    pub fn turn(&mut self, pixels: Vec2, extent: Extent) {
        let turned = self.angles - pixels * PI / extent.height as f32;
        if turned.is_finite() {
            self.angles = Vec2::new(turned.x % TAU, turned.y.clamp(-FRAC_PI_2, FRAC_PI_2));
        }
    }

    /// Slides the scene with a drag, y down. What is as deep as the target stays under the pointer.
    pub fn pan(&mut self, pixels: Vec2, extent: Extent) {
        let pixel = 2.0 * self.distance * (FOV_Y / 2.0).tan() / extent.height as f32;
        let target = self.target + self.rotation() * Vec3::new(-pixels.x, pixels.y, 0.0) * pixel;
        self.change(Self { target, ..*self });
    }

    /// Makes things at the target `factor` times as large, up to 10,000 times either way in all.
    pub fn zoom(&mut self, factor: f32) {
        // Any closer, and rounding would decide where the eye is.
        let resolved = (self.target.abs().max_element() * 1e-5).min(self.home);
        let closest = (self.home / ZOOM_RANGE).max(resolved);
        if factor > 0.0 {
            let distance = (self.distance / factor).clamp(closest, self.home * ZOOM_RANGE);
            self.change(Self { distance, ..*self });
        }
    }

    /// The point that is circled.
    pub fn target(&self) -> Vec3 {
        self.target
    }

    /// The present view: 40 degrees high, with no far plane and a near one that follows the zoom.
    pub fn camera(&self) -> Camera {
        self.checked_camera().expect("only states with a valid camera are kept")
    }

    fn rotation(&self) -> Quat {
        Quat::from_euler(EulerRot::YXZ, self.angles.x, self.angles.y, 0.0)
    }

    fn checked_camera(&self) -> Result<Camera, CameraError> {
        let rotation = self.rotation();
        let projection = Projection::perspective(FOV_Y, self.distance * NEAR);
        Camera::new(
            self.target + rotation * self.shift.extend(1.0) * self.distance,
            rotation,
            projection,
        )
    }

    fn change(&mut self, changed: Self) {
        // Turning is not checked again, so the eye must be finite all the way round.
        let reach = changed.target.abs() + 2.0 * changed.distance * (1.0 + changed.shift.length());
        if reach.is_finite() && changed.checked_camera().is_ok() {
            *self = changed;
        }
    }
}

fn angles_of(direction: Vec3) -> Vec2 {
    let level = direction.x.hypot(direction.z);
    let yaw = if level == 0.0 { 0.0 } else { (-direction.x).atan2(-direction.z) };
    Vec2::new(yaw, direction.y.atan2(level))
}
