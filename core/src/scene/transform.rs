use super::SceneError;
use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};

/// How far from 1 a rotation's squared length may be before it is normalised.
const UNIT_TOLERANCE: f32 = 1e-6;

/// A node's place relative to its parent: scaled, then rotated, then translated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// Applied last.
    pub translation: Vec3,
    /// A scene normalises it.
    pub rotation: Quat,
    /// Applied first. An odd number of negative factors mirrors.
    pub scale: Vec3,
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self =
        Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// Only a translation.
    pub const fn from_translation(translation: Vec3) -> Self {
        Self { translation, ..Self::IDENTITY }
    }

    /// Only a rotation.
    pub const fn from_rotation(rotation: Quat) -> Self {
        Self { rotation, ..Self::IDENTITY }
    }

    /// Only a scale.
    pub const fn from_scale(scale: Vec3) -> Self {
        Self { scale, ..Self::IDENTITY }
    }

    /// The same as a matrix.
    #[inline]
    pub fn to_affine(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// The closest transform to `matrix`, which loses any shear.
    pub(crate) fn nearest(matrix: &Affine3A) -> Self {
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        // An axis of zero length leaves the rotation undefined.
        let rotation = unit_rotation(rotation).unwrap_or(Quat::IDENTITY);
        Self { translation, rotation, scale: if scale.is_finite() { scale } else { Vec3::ONE } }
    }

    /// A quick test that nearly every valid transform passes, and no invalid one.
    #[inline(always)]
    pub(super) fn is_plainly_valid(&self) -> bool {
        let (rotation, sum) = (Vec4::from(self.rotation), self.translation + self.scale);
        // Zero times an infinity or a NaN is a NaN, which fails the comparison.
        (rotation.length_squared() + 0.0 * sum.element_sum() - 1.0).abs() < UNIT_TOLERANCE
    }

    #[inline]
    pub(crate) fn validated(self) -> Result<Self, SceneError> {
        if self.is_plainly_valid() {
            return Ok(self);
        }
        Ok(Self {
            translation: finite(self.translation)?,
            rotation: unit_rotation(self.rotation)?,
            scale: finite(self.scale)?,
        })
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

#[inline]
pub(super) fn finite(vector: Vec3) -> Result<Vec3, SceneError> {
    if vector.is_finite() { Ok(vector) } else { Err(SceneError::InvalidTransform) }
}

#[inline]
pub(super) fn unit_rotation(rotation: Quat) -> Result<Quat, SceneError> {
    if (rotation.length_squared() - 1.0).abs() < UNIT_TOLERANCE {
        return Ok(rotation);
    }
    Vec4::from(rotation).try_normalize().map(Quat::from_vec4).ok_or(SceneError::InvalidTransform)
}

/// The top three rows of a world matrix, as the GPU reads them.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct WorldRows(pub(crate) [Vec4; 3]);

impl WorldRows {
    pub(crate) const IDENTITY: Self = Self([Vec4::X, Vec4::Y, Vec4::Z]);

    #[inline]
    pub(crate) fn new(matrix: &Affine3A) -> Self {
        let rows = Mat4::from(*matrix).transpose();
        Self([rows.x_axis, rows.y_axis, rows.z_axis])
    }

    #[inline]
    pub(crate) fn to_affine(self) -> Affine3A {
        let [x, y, z] = self.0;
        Affine3A::from_mat4(Mat4::from_cols(x, y, z, Vec4::W).transpose())
    }
}
