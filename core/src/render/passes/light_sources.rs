//! The lights that can reach what the camera sees.

use super::lens::Lens;
use crate::render::View;
use crate::{DrawList, Light, LightKind};
use glam::Vec3;

/// A light without a range ends where it gives this many lux, after exposure. A white surface then
/// reflects half of the smallest step that eight bits of sRGB can show.
const NEGLIGIBLE: f32 = 1.0 / 2048.0;

/// A light, placed relative to the camera's eye.
#[derive(Clone, Copy, Debug)]
pub(super) struct LightSource {
    pub(super) kind: LightKind,
    pub(super) casts_shadow: bool,
    /// Colour times intensity.
    pub(super) strength: Vec3,
    pub(super) from_eye: Vec3,
    /// The same point in world space.
    pub(super) position: Vec3,
    /// The unit vector against which it shines.
    pub(super) back: Vec3,
    /// Infinite for a directional light.
    pub(super) range: f32,
}

impl LightSource {
    pub(super) fn new(light: &Light, position: Vec3, eye: Vec3, back: Vec3, exposure: f32) -> Self {
        let strength = light.color * light.intensity;
        let range = match light.kind {
            LightKind::Directional => f32::INFINITY,
            _ => (light.range.filter(|range| range.is_finite()))
                .unwrap_or_else(|| (strength.max_element() * exposure / NEGLIGIBLE).sqrt()),
        };
        // A node that is scaled to nothing still shines.
        let back = back.normalize_or(Vec3::Z);
        let (Light { kind, casts_shadow, .. }, from_eye) = (*light, position - eye);
        Self { kind, casts_shadow, strength, from_eye, position, back, range }
    }

    pub(super) fn is_directional(&self) -> bool {
        self.kind == LightKind::Directional
    }

    /// The centre, from the eye, and the radius of a sphere around all that it lights.
    pub(super) fn sphere(&self) -> (Vec3, f32) {
        let LightKind::Spot { outer_angle, .. } = self.kind else {
            return (self.from_eye, self.range);
        };
        let (sin, cos) = outer_angle.sin_cos();
        // A wide cone is held by the sphere on its rim; a narrow one's must take in the tip too.
        let (along, radius) = if sin > cos { (cos, sin) } else { (0.5 / cos, 0.5 / cos) };
        (self.from_eye - self.back * (along * self.range), radius * self.range)
    }
}

/// Appends the view's sun and the scene's lights, less those that cannot show.
pub(super) fn gather(
    view: &View,
    draws: &DrawList<'_>,
    lens: &Lens,
    sources: &mut Vec<LightSource>,
) {
    let (exposure, gain) = (view.exposure, view.light_gain(draws));
    let sun = view.sun.map(|sun| {
        let light = Light { color: sun.color, ..Light::new(LightKind::Directional, sun.intensity) };
        LightSource::new(&light, lens.eye, lens.eye, sun.direction, exposure)
    });
    let lights = draws.scene().shining_lights(view.layers).map(|(node_index, light)| {
        let world = draws.world_at(node_index);
        LightSource::new(
            &Light { intensity: light.intensity * gain, ..*light },
            world.translation.into(),
            lens.eye,
            world.z_axis.into(),
            exposure,
        )
    });
    sources.extend(sun.into_iter().chain(lights).filter(|source| {
        let (center, radius) = source.sphere();
        let in_view = || radius > 0.0 && lens.may_see(lens.locate(center), radius);
        source.strength.is_finite()
            && source.strength != Vec3::ZERO
            && (source.is_directional() || center.is_finite() && in_view())
    }));
}
