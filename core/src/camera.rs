//! The application's camera: a plain value, passed with each frame.

use crate::Bounds;
use glam::camera::rh::{proj::directx, view};
use glam::{Mat4, Quat, Vec3};
use std::f32::consts::PI;

/// Why a camera cannot be drawn from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CameraError {
    /// The position or rotation holds a NaN or an infinity, or the rotation is zero.
    #[error("the camera's position and rotation must be finite, and the rotation not zero")]
    InvalidPose,
    /// The eye is at its target, or `up` is zero.
    #[error("the camera has no direction: the eye must differ from the target, and up from zero")]
    NoDirection,
    /// The field of view or the orthographic height is out of range.
    #[error("the field of view must be between 0 and 180 degrees, an orthographic height above 0")]
    InvalidFieldOfView,
    /// The near and far planes enclose nothing.
    #[error("the near plane must lie before the far one, and in front of a perspective camera")]
    InvalidDepthRange,
}

/// How a camera maps view space to the picture. The width follows the target's aspect ratio.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// Things shrink with distance.
    Perspective {
        /// The vertical field of view, in radians.
        fov_y: f32,
        /// The distance to the near plane.
        near: f32,
        /// The distance to the far plane, or `None` to see everything.
        far: Option<f32>,
    },
    /// Things keep their size.
    Orthographic {
        /// Half the height of what is seen, in world units.
        half_height: f32,
        /// The distance to the near plane.
        near: f32,
        /// The distance to the far plane.
        far: f32,
    },
}

impl Projection {
    /// A perspective projection with no far plane.
    pub fn perspective(fov_y: f32, near: f32) -> Self {
        Self::Perspective { fov_y, near, far: None }
    }

    /// View space to clip space: y up, with depth 1 at the near plane and 0 at the far one.
    pub fn matrix(&self, aspect_ratio: f32) -> Mat4 {
        match *self {
            Self::Perspective { fov_y, near, far: None } => {
                directx::perspective_infinite_reverse(fov_y, aspect_ratio, near)
            }
            Self::Perspective { fov_y, near, far: Some(far) } => {
                directx::perspective(fov_y, aspect_ratio, far, near)
            }
            Self::Orthographic { half_height: y, near, far } => {
                directx::orthographic(-y * aspect_ratio, y * aspect_ratio, -y, y, far, near)
            }
        }
    }

    pub(crate) fn validate(&self) -> Result<(), CameraError> {
        let (opening, depth) = match *self {
            Self::Perspective { fov_y, near, far } => (
                fov_y > 0.0 && fov_y < PI,
                near > 0.0 && near.is_finite() && far.is_none_or(|f| f > near && f.is_finite()),
            ),
            Self::Orthographic { half_height, near, far } => (
                half_height > 0.0 && half_height.is_finite(),
                near < far && (far - near).is_finite(),
            ),
        };
        let matrix = self.matrix(1.0);
        if !opening || !matrix.y_axis.is_finite() {
            Err(CameraError::InvalidFieldOfView)
        } else if !depth || !matrix.is_finite() {
            Err(CameraError::InvalidDepthRange)
        } else {
            Ok(())
        }
    }
}

/// A viewpoint in a right-handed world. It looks down its own -z, with +y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    position: Vec3,
    rotation: Quat,
    projection: Projection,
}

impl Camera {
    /// A camera at `position`, turned by `rotation`.
    pub fn new(
        position: Vec3,
        rotation: Quat,
        projection: Projection,
    ) -> Result<Self, CameraError> {
        projection.validate()?;
        let rotation = rotation.normalize();
        if !(position.is_finite() && rotation.is_finite() && rotation.is_normalized()) {
            return Err(CameraError::InvalidPose);
        }
        Ok(Self { position, rotation, projection })
    }

    /// A camera at `eye` that faces `target`. Looking straight along `up` is allowed.
    pub fn look_at(
        eye: Vec3,
        target: Vec3,
        up: Vec3,
        projection: Projection,
    ) -> Result<Self, CameraError> {
        if !(eye.is_finite() && target.is_finite() && up.is_finite()) {
            return Err(CameraError::InvalidPose);
        }
        let forward = (target - eye).try_normalize().ok_or(CameraError::NoDirection)?;
        let mut up = up.try_normalize().ok_or(CameraError::NoDirection)?;
        if forward.cross(up).length_squared() < 1e-10 {
            // The limit of tilting towards the pole from the +z side.
            up = Quat::from_rotation_arc(Vec3::Y, up) * Vec3::Z * forward.dot(up);
        }
        Self::new(eye, view::look_to_quat(forward, up).inverse(), projection)
    }

    /// A perspective camera that looks along `direction` at the middle of `bounds`, with +y up,
    /// from as close as shows all of the box with a small margin.
    pub fn framing(
        bounds: Bounds,
        direction: Vec3,
        fov_y: f32,
        aspect_ratio: f32,
    ) -> Result<Self, CameraError> {
        const MARGIN: f32 = 1.1;
        let center = if bounds.is_empty() { Vec3::ZERO } else { bounds.center() };
        let has_size = !bounds.is_empty() && bounds.min != bounds.max;
        let half = if has_size { bounds.half_extents() } else { Vec3::ONE };
        let projection = Projection::perspective(fov_y, half.length() / 100.0);
        let rotation = Self::look_at(Vec3::ZERO, direction, Vec3::Y, projection)?.rotation;
        let slope = (fov_y / 2.0).tan() / MARGIN;
        let distance_for = |corner: u32| {
            let sign = |bit: u32| if corner & bit == 0 { -1.0 } else { 1.0 };
            let seen = rotation.inverse() * (half * Vec3::new(sign(1), sign(2), sign(4)));
            seen.z + (seen.x.abs() / aspect_ratio).max(seen.y.abs()) / slope
        };
        let distance = (0..8).map(distance_for).fold(half.length() * MARGIN, f32::max);
        Self::new(center + rotation * Vec3::Z * distance, rotation, projection)
    }

    /// Where the camera is.
    pub fn position(&self) -> Vec3 {
        self.position
    }

    /// How the camera is turned.
    pub fn rotation(&self) -> Quat {
        self.rotation
    }

    /// How the camera projects.
    pub fn projection(&self) -> Projection {
        self.projection
    }

    /// World space to clip space, as [`Projection::matrix`] defines it.
    pub fn view_projection(&self, aspect_ratio: f32) -> Mat4 {
        self.eye_relative_view_projection(aspect_ratio) * Mat4::from_translation(-self.position)
    }

    /// For points given relative to the eye, which keeps precision far from the origin.
    pub(crate) fn eye_relative_view_projection(&self, aspect_ratio: f32) -> Mat4 {
        self.projection.matrix(aspect_ratio) * Mat4::from_quat(self.rotation.inverse())
    }
}
