//! A camera that circles a point, as in a model viewer.

use crate::framing::{self, Fit, Opening};
use crate::{Bounds, Camera, CameraError, Extent, Framable, Projection};
use glam::{DQuat, DVec3, DVec4, EulerRot, Quat, Vec2, Vec3};
use std::f32::consts::{FRAC_PI_2, PI, TAU};

const FIRST_FOV_Y: f32 = 40.0_f32.to_radians();
/// From the front, which glTF puts at +z, a little to the right and above.
const FIRST_DIRECTION: DVec3 = DVec3::new(-0.55, -0.4, -1.0);
/// Zooming goes this many times closer, or further, than where it started.
const ZOOM_RANGE: f32 = 1e4;
/// The near plane, as a share of the distance. Reversed depth stays precise with it this close.
const NEAR: f32 = 1.0 / 256.0;
/// An orthographic view reaches at least this many distances before and behind the target. Its
/// depth is linear, so reaching further costs precision everywhere.
const DEPTH_REACH: f32 = 16.0;
/// An angle this close to a quarter turn, in radians, is one.
const QUARTER_TOLERANCE: f64 = 1e-6;

/// A camera that circles a target, moved by drags in pixels. It starts in perspective, with +y up.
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
    /// From the eye to the target, along the camera's axis. It sets an orthographic view's height.
    distance: f32,
    azimuth: f32,
    elevation: f32,
    /// How far right and up the eye is, for each unit of distance. It centres what was framed.
    shift: Vec2,
    /// The distance before any zooming.
    home: f32,
    up: Vec3,
    fov_y: f32,
    orthographic: bool,
    /// Around all that was ever framed, which an orthographic view keeps between its planes.
    framed: Bounds,
}

impl Default for Orbit {
    /// Circles the origin from 1 away, from the front, a little right and above.
    fn default() -> Self {
        let (azimuth, elevation) = angles_of(-FIRST_DIRECTION);
        Self {
            target: Vec3::ZERO,
            distance: 1.0,
            azimuth,
            elevation,
            shift: Vec2::ZERO,
            home: 1.0,
            up: Vec3::Y,
            fov_y: FIRST_FOV_Y,
            orthographic: false,
            framed: Bounds::EMPTY,
        }
    }
}

impl Orbit {
    /// Fills a picture of `extent` with `shape`, from the front, a little right and above.
    pub fn framing(shape: impl Framable, extent: Extent) -> Self {
        let mut orbit = Self::default();
        orbit.frame(shape, extent);
        orbit
    }

    /// Circles the middle of `shape` from as close as shows all of it, centred, and keeps the direction.
    pub fn frame(&mut self, shape: impl Framable, extent: Extent) {
        let aspect_ratio = if extent.is_empty() { 1.0 } else { extent.aspect_ratio() };
        let (Fit { pivot: target, eye, .. }, distance) = if self.orthographic {
            let (fit, height) = framing::fit_orthographic(&shape, self.rotation(), aspect_ratio);
            (fit, height / self.slope())
        } else {
            let opening = Opening::centered(self.fov_y, aspect_ratio);
            let fit = framing::fit(&shape, None, self.rotation(), opening);
            let distance = fit.eye.z;
            (fit, distance)
        };
        let bounds = framing::bounds_of(&shape);
        let framed = if bounds.is_empty() { self.framed } else { self.framed.union(bounds) };
        let shift = eye.truncate() / distance;
        self.change(Self { target, distance, shift, home: distance, framed, ..*self });
    }

    /// Circles `target` from `eye`.
    pub fn look_at(&mut self, eye: Vec3, target: Vec3) {
        let distance = eye.distance(target);
        let mut changed = Self { target, distance, shift: Vec2::ZERO, home: distance, ..*self };
        changed.view_from(eye - target);
        self.change(changed);
    }

    /// Circles `point` from now on, and leaves the picture as it is. In perspective, the point must
    /// be in front of the camera.
    pub fn pivot_on(&mut self, point: Vec3) {
        let eye = self.rotation().inverse() * (self.target - point) + self.eye_offset();
        let distance = if self.orthographic { self.distance } else { eye.z };
        self.change(Self { target: point, distance, shift: eye.truncate() / distance, ..*self });
    }

    /// Turns the scene with a drag, y down: half a turn for the picture's height. It stops straight
    /// above and below the target.
    pub fn turn(&mut self, pixels: Vec2, extent: Extent) {
        let turn = pixels * PI / extent.height as f32;
        self.set_angles(self.azimuth - turn.x, self.elevation + turn.y);
    }

    /// Slides the scene with a drag, y down. What is as deep as the target stays under the pointer,
    /// and in an orthographic view everything does.
    pub fn pan(&mut self, pixels: Vec2, extent: Extent) {
        let pixel = 2.0 * self.distance * self.slope() / extent.height as f32;
        let target = self.target + self.rotation() * Vec3::new(-pixels.x, pixels.y, 0.0) * pixel;
        self.change(Self { target, ..*self });
    }

    /// Makes things at the target `factor` times as large, up to 10,000 times either way in all.
    pub fn zoom(&mut self, factor: f32) {
        if let Some(distance) = self.zoomed(factor) {
            self.change(Self { distance, ..*self });
        }
    }

    /// [`Self::zoom`] that keeps whatever is at `pixel` there, at any depth.
    pub fn zoom_at(&mut self, factor: f32, pixel: Vec2, extent: Extent) {
        let Some(distance) = self.zoomed(factor).filter(|_| !extent.is_empty()) else { return };
        // The whole rig shrinks about the point under the pixel that is as deep as the target.
        let from_middle = (2.0 * pixel - extent.as_vec2()) / extent.height as f32;
        let aside = self.shift + from_middle * Vec2::new(1.0, -1.0) * self.slope();
        let target = self.target + self.rotation() * aside.extend(0.0) * (self.distance - distance);
        self.change(Self { target, distance, ..*self });
    }

    /// How far round the up axis the eye is from the front, in radians from -π to π. It grows
    /// anticlockwise as seen from above, so a quarter turn shows the right side.
    pub fn azimuth(&self) -> f32 {
        self.azimuth
    }

    /// How far the eye is above the target's horizon, in radians from -π/2 to π/2.
    pub fn elevation(&self) -> f32 {
        self.elevation
    }

    /// Sets [`Self::azimuth`] and [`Self::elevation`]. Quarter turns give views exactly along the
    /// axes. From straight above, an azimuth of 0 has the front at the bottom of the picture.
    pub fn set_angles(&mut self, azimuth: f32, elevation: f32) {
        if azimuth.is_finite() && elevation.is_finite() {
            let azimuth = azimuth % TAU;
            self.azimuth =
                if azimuth.abs() > PI { azimuth - TAU.copysign(azimuth) } else { azimuth };
            self.elevation = elevation.clamp(-FRAC_PI_2, FRAC_PI_2);
        }
    }

    /// Turns to look from the side that `direction` points to, such as the normal of a view cube's
    /// face. Straight above and below, the azimuth is 0.
    pub fn view_from(&mut self, direction: Vec3) {
        if let Some(direction) = direction.as_dvec3().try_normalize() {
            (self.azimuth, self.elevation) = angles_of(self.upright().inverse() * direction);
        }
    }

    /// The unit axis that is turned about, and that points up in the picture.
    pub fn up(&self) -> Vec3 {
        self.up
    }

    /// Sets [`Self::up`], and keeps the angles. The front is at +z with +y up, and at -y with +z up;
    /// +x is to the right in both.
    pub fn set_up(&mut self, up: Vec3) {
        self.up = up.as_dvec3().try_normalize().map_or(self.up, |up| up.as_vec3());
    }

    /// Whether the view has no perspective.
    pub fn is_orthographic(&self) -> bool {
        self.orthographic
    }

    /// Switches the projection. What is as deep as the target keeps its place and size.
    pub fn set_orthographic(&mut self, orthographic: bool) {
        self.change(Self { orthographic, ..*self });
    }

    /// The vertical field of view in radians, which starts at 40 degrees. An orthographic view is as
    /// high as this angle is at the target.
    pub fn fov_y(&self) -> f32 {
        self.fov_y
    }

    /// Sets [`Self::fov_y`], above 0 and below π. The eye stays where it is.
    pub fn set_fov_y(&mut self, fov_y: f32) {
        if fov_y > 0.0 && fov_y < PI {
            self.change(Self { fov_y, ..*self });
        }
    }

    /// The point that is circled.
    pub fn target(&self) -> Vec3 {
        self.target
    }

    /// How far the target is in front of the camera.
    pub fn distance(&self) -> f32 {
        self.distance
    }

    /// The present view. In perspective it has no far plane, and a near one that
    /// follows the zoom. An orthographic one also sees behind the camera's position, so that zooming
    /// in cuts nothing off what has been framed.
    pub fn camera(&self) -> Camera {
        self.checked_camera().expect("only states with a valid camera are kept")
    }

    /// The distance after zooming by `factor`, if that is valid.
    fn zoomed(&self, factor: f32) -> Option<f32> {
        // Any closer, and rounding would decide where the eye is.
        let resolved = (self.target.abs().max_element() * 1e-5).min(self.home);
        let closest = (self.home / ZOOM_RANGE).max(resolved).min(self.distance);
        let furthest = (self.home * ZOOM_RANGE).max(self.distance);
        (factor > 0.0).then(|| (self.distance / factor).clamp(closest, furthest))
    }

    /// Half the height of the view, for each unit of distance.
    fn slope(&self) -> f32 {
        (self.fov_y / 2.0).tan()
    }

    /// From the target to the eye, along the camera's axes.
    fn eye_offset(&self) -> Vec3 {
        self.shift.extend(1.0) * self.distance
    }

    /// From a world with +y up to this one.
    fn upright(&self) -> DQuat {
        DQuat::from_rotation_arc(DVec3::Y, self.up.as_dvec3().normalize())
    }

    fn rotation(&self) -> Quat {
        let (yaw, pitch) = (exact_angle(self.azimuth), exact_angle(-self.elevation));
        let turn = DVec4::from(self.upright() * DQuat::from_euler(EulerRot::YXZ, yaw, pitch, 0.0));
        // Even in double precision, the cosine of a quarter turn is not quite zero.
        let is_noise = turn.abs().cmplt(DVec4::splat(1e-12));
        Quat::from_vec4(DVec4::select(is_noise, DVec4::ZERO, turn).as_vec4())
    }

    fn projection(&self) -> Projection {
        if !self.orthographic {
            return Projection::perspective(self.fov_y, self.distance * NEAR);
        }
        let mut reach = DEPTH_REACH * self.home.max(self.distance);
        if !self.framed.is_empty() {
            let Bounds { min, max } = self.framed;
            let furthest = (min - self.target).abs().max((max - self.target).abs()).length();
            reach = reach.max((2.0 * furthest).min(self.home * ZOOM_RANGE));
        }
        let (near, far) = (self.distance - reach, self.distance + reach);
        Projection::Orthographic { half_height: self.distance * self.slope(), near, far }
    }

    fn checked_camera(&self) -> Result<Camera, CameraError> {
        let rotation = self.rotation();
        Camera::new(self.target + rotation * self.eye_offset(), rotation, self.projection())
    }

    fn change(&mut self, changed: Self) {
        // Turning is not checked again, so the eye must be finite all the way round.
        let reach = changed.target.abs() + 2.0 * changed.distance * (1.0 + changed.shift.length());
        if reach.is_finite() && changed.checked_camera().is_ok() {
            *self = changed;
        }
    }
}

/// The azimuth and elevation of an eye in this direction, with +y up.
fn angles_of(eye: DVec3) -> (f32, f32) {
    let level = eye.x.hypot(eye.z);
    let is_pole = level <= QUARTER_TOLERANCE * eye.y.abs();
    (if is_pole { 0.0 } else { eye.x.atan2(eye.z) as f32 }, eye.y.atan2(level) as f32)
}

/// No `f32` is a quarter turn, so those that are nearly one stand for it.
fn exact_angle(angle: f32) -> f64 {
    let (angle, quarter) = (f64::from(angle), std::f64::consts::FRAC_PI_2);
    let nearest = (angle / quarter).round() * quarter;
    if (angle - nearest).abs() < QUARTER_TOLERANCE { nearest } else { angle }
}
