//! How a model is seen when nobody says otherwise.

use anyhow::Result;
use fire_core::glam::Vec3;
use fire_core::{Bounds, Camera, Extent};

pub const FOV_DEGREES: f32 = 40.0;
pub const SIZE: Extent = Extent::new(800, 600);
/// From the front, which glTF puts at +z, a little to the right and above.
pub const DIRECTION: Vec3 = Vec3::new(-0.55, -0.4, -1.0);

/// A camera that sees all of `bounds` in a picture of `extent`.
pub fn camera(bounds: Bounds, extent: Extent) -> Result<Camera> {
    Ok(Camera::framing(bounds, DIRECTION, FOV_DEGREES.to_radians(), extent.aspect_ratio())?)
}
