//! Section planes, which cut a view open.

use glam::{Vec3, Vec4};

/// What closes a solid where a section cuts it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cap {
    /// Nothing: its inside shows.
    None,
    /// A face in the base colour factor of the node's first material, with its tint.
    OwnColor,
    /// A face in this linear colour.
    Color(Vec3),
}

/// A plane that cuts away all on the side that its normal points to.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Section {
    /// Any point of the plane, in world space.
    pub point: Vec3,
    /// Towards what is cut away, of any length.
    pub normal: Vec3,
    /// Only solids get one: nodes whose triangles close a volume.
    pub cap: Cap,
    /// The distance between diagonal lines on the caps, in pixels. A hatched cap has a contour too.
    /// The default, `None`, draws neither.
    pub hatching: Option<f32>,
}

impl Section {
    /// The most sections that a view can have.
    pub const MAX_COUNT: usize = fire_shaders::constants::objects::MAX_SECTIONS as usize;

    /// A section whose caps have their solids' colours.
    pub fn new(point: Vec3, normal: Vec3) -> Self {
        Self { point, normal, cap: Cap::OwnColor, hatching: None }
    }

    /// Whether it cuts this point away.
    pub(crate) fn removes(&self, point: Vec3) -> bool {
        self.normal.dot(point - self.point) > 0.0
    }

    /// Dotted with a point from `eye` and 1, how far that is on the side that stays.
    pub(crate) fn plane_from(&self, eye: Vec3) -> Vec4 {
        let normal = self.normal.normalize();
        (-normal).extend(normal.dot(self.point - eye))
    }

    pub(crate) fn is_valid(&self) -> bool {
        self.point.is_finite()
            && self.normal.try_normalize().is_some()
            && !matches!(self.cap, Cap::Color(color) if !color.is_finite())
            && self.hatching.is_none_or(|it| it.is_finite() && it > 0.0)
    }
}
