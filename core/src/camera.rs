//! The application's camera: a plain value, passed with each frame.

use crate::framing::{self, Fit, Opening};
use crate::tile::WholePicture;
use crate::{Bounds, Extent, Framable};
use glam::camera::rh::{proj::directx, view};
use glam::{Mat4, Quat, Vec2, Vec3};
use std::f32::consts::{FRAC_PI_2, PI};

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
    /// The numbers of a pinhole camera or a tile describe no picture.
    #[error("the focal lengths and image size must be above 0, and the principal point finite")]
    InvalidIntrinsics,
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
    /// A calibrated camera without distortion. In a target of the size `image`, a point `x` to the
    /// right, `y` down and `z` ahead lands at `focal_length * (x, y) / z + principal_point`.
    ///
    /// Another target shows the same height, scaled, and more or less to each side.
    Pinhole {
        /// `fx` and `fy`, in pixels.
        focal_length: Vec2,
        /// `cx` and `cy`, in pixels from the top left corner, so the first pixel's centre is
        /// (0.5, 0.5). OpenCV puts that centre at (0, 0): add 0.5 to its numbers.
        principal_point: Vec2,
        /// The size of the picture that the other numbers were measured in.
        image: Extent,
        /// The distance to the near plane.
        near: f32,
        /// The distance to the far plane, or `None` to see everything.
        far: Option<f32>,
    },
}

/// What a projection sees, in view space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ViewVolume {
    /// How far right and up the middle of the picture is, at depth 1. Zero unless `perspective`.
    pub(crate) middle: Vec2,
    /// Half the width and height of what is seen: at depth 1 if `perspective`, else everywhere.
    pub(crate) half_size: Vec2,
    pub(crate) perspective: bool,
    pub(crate) near: f32,
    pub(crate) far: f32,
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
            Self::Pinhole { near, far, .. } => {
                let ViewVolume { middle, half_size, .. } = self.volume(aspect_ratio);
                let mut matrix = Self::Perspective { fov_y: FRAC_PI_2, near, far }.matrix(1.0);
                [matrix.x_axis.x, matrix.y_axis.y] = half_size.recip().to_array();
                [matrix.z_axis.x, matrix.z_axis.y] = (middle / half_size).to_array();
                matrix
            }
        }
    }

    pub(crate) fn volume(&self, aspect_ratio: f32) -> ViewVolume {
        let shape = Vec2::new(aspect_ratio, 1.0);
        let (middle, half_size, near, far) = match *self {
            Self::Perspective { fov_y, near, far } => {
                (Vec2::ZERO, (fov_y / 2.0).tan() * shape, near, far)
            }
            Self::Orthographic { half_height, near, far } => {
                (Vec2::ZERO, half_height * shape, near, Some(far))
            }
            Self::Pinhole { focal_length, principal_point, image, near, far } => {
                let half = Vec2::new(image.width as f32, image.height as f32) / 2.0;
                let middle = (half - principal_point) / focal_length * Vec2::new(1.0, -1.0);
                (middle, half.y * shape / focal_length, near, far)
            }
        };
        let perspective = !matches!(self, Self::Orthographic { .. });
        ViewVolume { middle, half_size, perspective, near, far: far.unwrap_or(f32::INFINITY) }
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
            Self::Pinhole { image, near, far, .. } => {
                Self::Perspective { fov_y: FRAC_PI_2, near, far }.validate()?;
                let half_size = self.volume(1.0).half_size;
                let opens = half_size.is_finite() && half_size.min_element() > 0.0;
                let valid = opens && !image.is_empty() && self.matrix(1.0).is_finite();
                return valid.then_some(()).ok_or(CameraError::InvalidIntrinsics);
            }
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
    /// 0 if only the height is kept.
    least_aspect_ratio: f32,
    /// Present if it draws a tile.
    pub(crate) whole: Option<WholePicture>,
}

impl Camera {
    /// A direction to frame a model along: from the front, which glTF puts at +z, a little to the right
    /// and above.
    pub const FRONT_VIEW: Vec3 = Vec3::new(-0.55, -0.4, -1.0);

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
        Ok(Self { position, rotation, projection, least_aspect_ratio: 0.0, whole: None })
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

    /// A perspective camera at `eye` that faces `target`, or else the middle of `bounds`. Its near plane
    /// suits what lies in those.
    pub fn facing(
        eye: Vec3,
        target: Option<Vec3>,
        up: Vec3,
        fov_y: f32,
        bounds: Bounds,
    ) -> Result<Self, CameraError> {
        let (middle, reach) = match bounds.is_empty() {
            true => (Vec3::ZERO, 0.0),
            false => (bounds.center(), bounds.half_extents().length()),
        };
        let target = target.unwrap_or(middle);
        // Reversed depth loses nothing to a close near plane. The target may be far past the model.
        let scale = [eye.distance(target), reach].into_iter().filter(|&length| length > 0.0);
        let near = scale.reduce(f32::min).unwrap_or(1.0) / 1000.0;
        Self::look_at(eye, target, up, Projection::perspective(fov_y, near))
    }

    /// A perspective camera that looks along `direction` with +y up, from where `shape` is in the
    /// middle of the picture and fills it but for a small margin.
    pub fn framing(
        shape: impl Framable,
        direction: Vec3,
        fov_y: f32,
        aspect_ratio: f32,
    ) -> Result<Self, CameraError> {
        Self::fit(&shape, None, direction, fov_y, aspect_ratio)
    }

    /// [`Self::framing`] with `target` in the middle of the picture, as for a turntable.
    pub fn framing_around(
        shape: impl Framable,
        target: Vec3,
        direction: Vec3,
        fov_y: f32,
        aspect_ratio: f32,
    ) -> Result<Self, CameraError> {
        Self::fit(&shape, Some(target), direction, fov_y, aspect_ratio)
    }

    /// This camera, moved without turning to where `shape` is in the middle of the picture and fills
    /// it but for a small margin. That frames with any axis up, and with any projection.
    ///
    /// The near and far planes are set to enclose the shape, and an orthographic height to fit it.
    pub fn framed(&self, shape: impl Framable, aspect_ratio: f32) -> Result<Self, CameraError> {
        if !(aspect_ratio > 0.0 && aspect_ratio.is_finite()) {
            return Err(CameraError::InvalidFieldOfView);
        }
        let (rotation, mut projection) = (self.rotation, self.fitted(aspect_ratio).projection);
        let ViewVolume { middle, half_size, .. } = projection.volume(aspect_ratio);
        let fit = match &mut projection {
            Projection::Perspective { near, far, .. } | Projection::Pinhole { near, far, .. } => {
                let fit = framing::fit(&shape, None, rotation, Opening::new(middle, half_size));
                *near = fit.radius / 100.0;
                *far = far.map(|far| far.max(fit.eye.z + 2.0 * fit.radius));
                fit
            }
            Projection::Orthographic { half_height, near, far } => {
                let fit;
                (fit, *half_height) = framing::fit_orthographic(&shape, rotation, aspect_ratio);
                (*near, *far) = (0.0, 2.0 * fit.eye.z);
                fit
            }
        };
        Self::new(fit.pivot + rotation * fit.eye, rotation, projection)
    }

    fn fit(
        shape: &impl Framable,
        target: Option<Vec3>,
        direction: Vec3,
        fov_y: f32,
        aspect_ratio: f32,
    ) -> Result<Self, CameraError> {
        let projection = |near| Projection::perspective(fov_y, near);
        let rotation = Self::look_at(Vec3::ZERO, direction, Vec3::Y, projection(1.0))?.rotation;
        let opening = Opening::centered(fov_y, aspect_ratio);
        let Fit { pivot, eye, radius } = framing::fit(shape, target, rotation, opening);
        Self::new(pivot + rotation * eye, rotation, projection(radius / 100.0))
    }

    /// The same camera in another place.
    pub(crate) fn moved(self, position: Vec3, rotation: Quat) -> Result<Self, CameraError> {
        Ok(Self::new(position, rotation, self.projection)?.keeping_width(self.least_aspect_ratio))
    }

    /// Another camera with this one's rotation, to the bit.
    pub(crate) fn turned_alike(
        &self,
        position: Vec3,
        projection: Projection,
        whole: Option<WholePicture>,
    ) -> Self {
        Self { position, rotation: self.rotation, projection, least_aspect_ratio: 0.0, whole }
    }

    /// The same camera, which shows at least the width that it has at `aspect_ratio`.
    pub(crate) fn keeping_width(self, aspect_ratio: f32) -> Self {
        Self { least_aspect_ratio: aspect_ratio, ..self }
    }

    /// The camera with the projection that it draws a picture of this shape with.
    ///
    /// That differs only for one of a file's cameras that has a width of its own: a narrower picture
    /// shows more above and below, instead of less at the sides.
    #[must_use]
    pub fn fitted(&self, aspect_ratio: f32) -> Self {
        let (mut projection, zoom) = (self.projection, self.least_aspect_ratio / aspect_ratio);
        // Files round their ratios, as 1.7778 for 16:9.
        if zoom > 1.0001 {
            match &mut projection {
                Projection::Perspective { fov_y, .. } => {
                    *fov_y = 2.0 * ((*fov_y / 2.0).tan() * zoom).atan()
                }
                Projection::Orthographic { half_height, .. } => *half_height *= zoom,
                Projection::Pinhole { .. } => {}
            }
            projection = projection.validate().map_or(self.projection, |()| projection);
        }
        Self { projection, least_aspect_ratio: 0.0, ..*self }
    }

    /// Where the camera is.
    pub fn position(&self) -> Vec3 {
        self.position
    }

    /// How the camera is turned.
    pub fn rotation(&self) -> Quat {
        self.rotation
    }

    /// How the camera projects, before it is [`fitted`](Self::fitted) to a picture.
    pub fn projection(&self) -> Projection {
        self.projection
    }

    /// World space to clip space, as [`Projection::matrix`] defines it.
    pub fn view_projection(&self, aspect_ratio: f32) -> Mat4 {
        self.eye_relative_view_projection(aspect_ratio) * Mat4::from_translation(-self.position)
    }

    /// For points given relative to the eye, which keeps precision far from the origin.
    pub(crate) fn eye_relative_view_projection(&self, aspect_ratio: f32) -> Mat4 {
        self.fitted(aspect_ratio).projection.matrix(aspect_ratio)
            * Mat4::from_quat(self.rotation.inverse())
    }
}
