//! How a model is seen when nobody says otherwise.

use anyhow::Result;
use fire_core::glam::Vec3;
use fire_core::{Bounds, Camera, Extent};

pub const FOV_DEGREES: f32 = 40.0;
pub const SIZE: Extent = Extent::new(800, 600);
pub const DIRECTION: Vec3 = Camera::FRONT_VIEW;

/// A camera that sees all of `bounds` in a picture of `extent`.
pub fn camera(bounds: Bounds, extent: Extent) -> Result<Camera> {
    Ok(Camera::framing(bounds, DIRECTION, FOV_DEGREES.to_radians(), extent.aspect_ratio())?)
}
