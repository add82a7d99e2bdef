//! Rays, for picking and for dragging things along a plane.

use glam::{DVec3, Vec3};
use std::ops::RangeInclusive;

/// Why some numbers make no ray.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RayError {
    /// The origin holds a NaN or an infinity.
    #[error("a ray's origin must be finite")]
    InvalidOrigin,
    /// The direction is zero, or holds a NaN or an infinity.
    #[error("a ray's direction must be finite and not zero, so its two ends must differ")]
    NoDirection,
    /// The range holds a NaN, or ends before it starts.
    #[error("a ray's range must not end before it starts")]
    InvalidRange,
}

/// A part of a line in world space: the points at a range of distances from an origin.
///
/// [`Camera::pixel_to_ray`](crate::Camera::pixel_to_ray) gives the one under the pointer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    // In double precision, so that neighbouring pixels' rays differ far from the world's origin.
    pub(crate) origin: DVec3,
    pub(crate) direction: DVec3,
    pub(crate) start: f64,
    pub(crate) end: f64,
}

impl Ray {
    /// From `origin` without end. `direction` may have any length.
    pub fn new(origin: Vec3, direction: Vec3) -> Result<Self, RayError> {
        Self::along(origin, direction.as_dvec3())
    }

    /// From one point as far as another, as for a line of sight.
    pub fn between(from: Vec3, to: Vec3) -> Result<Self, RayError> {
        let step = to.as_dvec3() - from.as_dvec3();
        Ok(Self { end: step.length(), ..Self::along(from, step)? })
    }

    fn along(origin: Vec3, direction: DVec3) -> Result<Self, RayError> {
        if !origin.is_finite() {
            return Err(RayError::InvalidOrigin);
        }
        let direction = direction.try_normalize().ok_or(RayError::NoDirection)?;
        Ok(Self { origin: origin.as_dvec3(), direction, start: 0.0, end: f64::INFINITY })
    }

    /// The same line with another range of distances, which may be negative or infinite.
    pub fn with_range(self, range: RangeInclusive<f32>) -> Result<Self, RayError> {
        if range.is_empty() {
            return Err(RayError::InvalidRange);
        }
        Ok(Self { start: (*range.start()).into(), end: (*range.end()).into(), ..self })
    }

    /// Where distances count from.
    pub fn origin(&self) -> Vec3 {
        self.origin.as_vec3()
    }

    /// The unit direction.
    pub fn direction(&self) -> Vec3 {
        self.direction.as_vec3()
    }

    /// The distances at which it can hit something.
    pub fn range(&self) -> RangeInclusive<f32> {
        self.start as f32..=self.end as f32
    }

    /// The point at `distance` from the origin.
    pub fn at(&self, distance: f32) -> Vec3 {
        (self.origin + self.direction * f64::from(distance)).as_vec3()
    }

    /// Where, within its range, it crosses the plane through `point` that `normal` stands on.
    pub fn intersect_plane(&self, point: Vec3, normal: Vec3) -> Option<Vec3> {
        let normal = normal.as_dvec3();
        let distance = (point.as_dvec3() - self.origin).dot(normal) / self.direction.dot(normal);
        let crossing = (self.origin + self.direction * distance).as_vec3();
        ((self.start..=self.end).contains(&distance) && crossing.is_finite()).then_some(crossing)
    }
}
