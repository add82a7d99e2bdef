//! The optional parts of a [`View`](super::View): a sun, shadows, a ground, bloom and occlusion.

use super::InputError;
use crate::Extent;
use glam::Vec3;

fn require(holds: bool, what: &'static str) -> Result<(), InputError> {
    if holds { Ok(()) } else { Err(InputError::InvalidView(what)) }
}

fn is_positive(value: f32) -> bool {
    value > 0.0 && value.is_finite()
}

/// A directional light that belongs to the view instead of the scene. It casts shadows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sun {
    /// Towards the sun, of any length.
    pub direction: Vec3,
    /// Linear RGB.
    pub color: Vec3,
    /// In lux.
    pub intensity: f32,
}

impl Sun {
    /// In the middle of the studio's key light: 32 degrees left of +z, and 42 up.
    pub(super) const STUDIO: Self =
        Self { direction: Vec3::new(-0.3938, 0.6691, 0.6302), color: Vec3::ONE, intensity: 1.1 };

    /// A white sun that lies in `direction`.
    pub fn new(direction: Vec3, intensity: f32) -> Self {
        Self { direction, color: Vec3::ONE, intensity }
    }

    pub(super) fn validate(&self) -> Result<(), InputError> {
        let strength = self.color.extend(self.intensity);
        let shines = strength.is_finite() && strength.min_element() >= 0.0;
        require(shines && self.direction.try_normalize().is_some(), "sun")
    }
}

/// How lights cast shadows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shadows {
    /// The side of the largest maps in texels, from 256 to 4096. The default is 2048. A point
    /// light's six have at most half of it, and all get smaller when many lights share the atlas.
    pub resolution: u32,
    /// The most maps that a directional light spreads over the view, from 1 to 4, which is the
    /// default. It takes fewer where more would be no sharper.
    pub cascades: u32,
    /// The radius of the filter that softens edges, from 1 to 8 texels. The default is 3. A pixel
    /// reads the map this many times, squared. Smaller maps get a smaller radius.
    pub filter_radius: u32,
    /// How far from the camera a directional light's shadows must reach. The default, `None`, is
    /// the far side of the scene.
    pub distance: Option<f32>,
}

impl Default for Shadows {
    fn default() -> Self {
        Self {
            resolution: 2048,
            cascades: Self::MAX_CASCADES as u32,
            filter_radius: fire_shaders::constants::lights::DEFAULT_FILTER_RADIUS,
            distance: None,
        }
    }
}

impl Shadows {
    /// The most directional lights that cast shadows in one frame. The brightest are chosen.
    pub const MAX_DIRECTIONAL_LIGHTS: usize = 48;
    /// The most spot lights that cast shadows in one frame. Of those that shine into the view, the
    /// ones that light the most of it are chosen.
    pub const MAX_SPOT_LIGHTS: usize = 1024;
    /// The same for point lights.
    pub const MAX_POINT_LIGHTS: usize = 1024;
    pub(super) const MAX_CASCADES: usize = 4;

    /// Halves the maps for a picture that is too small to show their texels, as a CPU takes longer to
    /// clear and fill them than to draw it. The filter narrows, so that edges stay about as soft.
    #[must_use]
    pub fn fitted(self, picture: Extent) -> Self {
        const TEXELS_PER_PIXEL: u32 = 2;
        let (resolution, filter_radius) = (self.resolution / 2, self.filter_radius.div_ceil(2));
        let is_small = picture.width.max(picture.height) <= resolution / TEXELS_PER_PIXEL;
        if is_small && resolution >= 256 {
            Self { resolution, filter_radius, ..self }
        } else {
            self
        }
    }

    pub(super) fn validate(&self) -> Result<(), InputError> {
        require((256..=4096).contains(&self.resolution), "shadows.resolution")?;
        require((1..=Self::MAX_CASCADES as u32).contains(&self.cascades), "shadows.cascades")?;
        require((1..=8).contains(&self.filter_radius), "shadows.filter_radius")?;
        require(self.distance.is_none_or(is_positive), "shadows.distance")
    }
}

/// A level floor that shows only the scene's shadow, and hides nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ground {
    /// How far along `up` it is from the world's origin.
    pub height: f32,
    /// The way that it faces, which is +y by default.
    pub up: Vec3,
    /// How dark the shadow is, from 0 to 1, which is the default.
    pub opacity: f32,
}

impl Ground {
    /// A floor at this y.
    pub fn at(height: f32) -> Self {
        Self { height, up: Vec3::Y, opacity: 1.0 }
    }

    pub(super) fn validate(&self) -> Result<(), InputError> {
        require(self.up.try_normalize().is_some(), "ground.up")?;
        require(self.height.is_finite() && (0.0..=1.0).contains(&self.opacity), "ground")
    }
}

/// A glow around whatever is brighter than white.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bloom {
    /// The share of the light above `threshold` that is added as glow, from 0 to 1. The default is 0.2.
    pub strength: f32,
    /// The brightness, after exposure, above which light is spread. The default is 1.
    pub threshold: f32,
}

impl Default for Bloom {
    fn default() -> Self {
        Self { strength: 0.2, threshold: 1.0 }
    }
}

impl Bloom {
    pub(super) fn validate(&self) -> Result<(), InputError> {
        let threshold = (0.0..f32::INFINITY).contains(&self.threshold);
        require(threshold && (0.0..=1.0).contains(&self.strength), "bloom")
    }
}

/// Dims the environment's light in creases and corners, as far as the camera sees them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AmbientOcclusion {
    /// How far away a surface still occludes, in world units. The default, `None`, is an eighth of
    /// the picture's height, which suits a scene of any size.
    pub radius: Option<f32>,
    /// The power to which the share of open sky is raised: 1 is physical. The default is 1.5.
    pub strength: f32,
}

impl Default for AmbientOcclusion {
    fn default() -> Self {
        Self { radius: None, strength: 1.5 }
    }
}

impl AmbientOcclusion {
    pub(super) fn validate(&self) -> Result<(), InputError> {
        let strength = (0.0..f32::INFINITY).contains(&self.strength);
        require(strength && self.radius.is_none_or(is_positive), "ambient_occlusion")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_small_pictures_get_smaller_shadow_maps() {
        let fitted = |width, height| {
            let shadows = Shadows::default().fitted(Extent::new(width, height));
            (shadows.resolution, shadows.filter_radius)
        };
        assert_eq!([fitted(1, 1), fitted(512, 512)], [(1024, 2); 2]);
        assert_eq!([fitted(513, 16), fitted(16, 513), fitted(u32::MAX, 1)], [(2048, 3); 3]);
    }
}
