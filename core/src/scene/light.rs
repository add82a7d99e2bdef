use glam::Vec3;
use std::f32::consts::FRAC_PI_2;

/// Where a light shines. Directional and spot lights shine down their node's -z.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LightKind {
    /// From infinitely far away, in lux.
    Directional,
    /// In all directions, in candela.
    Point,
    /// In a cone, in candela.
    Spot {
        /// The angle from the axis, in radians, at which the light starts to fade.
        inner_angle: f32,
        /// The angle from the axis, in radians, at which it is gone.
        outer_angle: f32,
    },
}

/// A punctual light, as in `KHR_lights_punctual`. A node's scale does not affect it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// Where it shines.
    pub kind: LightKind,
    /// Linear RGB.
    pub color: Vec3,
    /// Lux for a directional light, candela for the others.
    pub intensity: f32,
    /// The distance at which a point or spot light has faded out, or `None` for no limit.
    pub range: Option<f32>,
    /// Whether it casts shadows in a view that has them.
    pub casts_shadow: bool,
}

impl Light {
    /// A white light with no limit to its range, which casts shadows.
    pub fn new(kind: LightKind, intensity: f32) -> Self {
        Self { kind, color: Vec3::ONE, intensity, range: None, casts_shadow: true }
    }

    /// The share of its intensity that it sends out at an angle with this cosine from its axis.
    pub(super) fn cone_share(&self, cosine: f32) -> f32 {
        let LightKind::Spot { inner_angle, outer_angle } = self.kind else { return 1.0 };
        let width = (inner_angle.cos() - outer_angle.cos()).max(1e-6);
        ((cosine - outer_angle.cos()) / width).clamp(0.0, 1.0).powi(2)
    }

    pub(crate) fn is_valid(&self) -> bool {
        let strength = self.color.extend(self.intensity);
        let cone = match self.kind {
            LightKind::Spot { inner_angle, outer_angle } => {
                (0.0..=outer_angle).contains(&inner_angle) && outer_angle <= FRAC_PI_2
            }
            _ => true,
        };
        cone && strength.is_finite()
            && strength.min_element() >= 0.0
            && self.range.is_none_or(|range| range > 0.0)
    }
}
