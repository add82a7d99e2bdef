//! Telling a lamp's own bulb, which its light must shine through, from what shades the lamp.

use crate::{AlphaMode, Bounds, Material, Shading, TextureSlot};
use glam::Vec3;

/// In metres, the widest lamp that light may pass through, and the widest opaque bulb.
pub(super) const LAMP_SIZE: f32 = 1.5;
const BULB_SIZE: f32 = 0.3;

/// Whether a drawable with this world-space box is the bulb of a light at `light`. A file does not
/// say, and a closed room must still keep its light in, so this goes by material and size.
pub(crate) fn is_bulb(material: &Material, bounds: Bounds, light: Vec3, scene: Bounds) -> bool {
    let (half, offset) = (bounds.half_extents(), (light - bounds.center()).abs());
    if !offset.cmple(half).all() {
        return false;
    }
    let emission = material.emissive.max_element() * material.emissive_strength;
    // Exporters merge the bulbs of many lamps into one mesh, so this may have any size.
    if emission >= 0.5 && material.texture(TextureSlot::Emissive).is_none() {
        return true;
    }
    let size = 2.0 * half.max_element();
    let passes_light = emission > 0.0
        || material.shading == Shading::Unlit
        || material.alpha_mode >= AlphaMode::Blend
        || material.transmission > 0.0
        || material.diffuse_transmission > 0.0;
    let is_ball_around = 4.0 * half.min_element() >= size && offset.cmple(half / 2.0).all();
    size <= scene.half_extents().max_element()
        && (passes_light && size <= LAMP_SIZE || is_ball_around && size <= BULB_SIZE)
}
