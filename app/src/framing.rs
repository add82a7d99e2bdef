//! How a model is seen when nobody says otherwise.

use anyhow::Result;
use fire_core::backend::Extent;
use fire_core::glam::Vec3;
use fire_core::{Background, Bounds, Camera, View};

pub const BACKGROUND: [u8; 3] = [0x20, 0x24, 0x2c];
pub const FOV_DEGREES: f32 = 40.0;
pub const SIZE: Extent = Extent::new(800, 600);
/// From the front, which glTF puts at +z, a little to the right and above.
pub const DIRECTION: Vec3 = Vec3::new(-0.55, -0.4, -1.0);

/// A view of all of `bounds` in a picture of `extent`.
pub fn view(bounds: Bounds, extent: Extent) -> Result<View> {
    let fov = FOV_DEGREES.to_radians();
    let mut view = View::new(Camera::framing(bounds, DIRECTION, fov, extent.aspect_ratio())?);
    view.background = Background::srgb8(BACKGROUND);
    Ok(view)
}
