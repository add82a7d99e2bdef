//! Axis-aligned boxes.

use glam::{Affine3A, BVec3, Vec3, Vec3A};

/// An axis-aligned box, possibly empty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The corner with the lowest coordinates.
    pub min: Vec3,
    /// The corner with the highest coordinates.
    pub max: Vec3,
}

impl Bounds {
    /// The box that holds nothing, and changes nothing in a union.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The smallest box around `points`.
    pub fn of_points(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, min| all.union(Self { min, max: min }))
    }

    /// Whether the box holds no point.
    pub fn is_empty(&self) -> bool {
        !self.min.cmple(self.max).all()
    }

    /// The smallest box around both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The middle of a box that is not empty.
    pub fn center(&self) -> Vec3 {
        0.5 * self.min + 0.5 * self.max
    }

    /// Half the width, height and depth of a box that is not empty.
    pub fn half_extents(&self) -> Vec3 {
        0.5 * self.max - 0.5 * self.min
    }

    /// The smallest axis-aligned box around this one after `transform`.
    #[must_use]
    pub fn transformed(self, transform: &Affine3A) -> Self {
        if self.is_empty() {
            return self;
        }
        let center = transform.transform_point3a(self.center().into());
        let half = transform.matrix3.abs() * Vec3A::from(self.half_extents());
        Self { min: (center - half).into(), max: (center + half).into() }
    }

    pub(crate) fn corners(self) -> [Vec3; 8] {
        let is_high = |bits: usize| BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0);
        std::array::from_fn(|bits| Vec3::select(is_high(bits), self.max, self.min))
    }

    pub(crate) fn grown(self, margin: Vec3) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }
}

impl Default for Bounds {
    fn default() -> Self {
        Self::EMPTY
    }
}
