//! A user's material, for the mock and for a device.

use crate::device::{BLACK, WHITE, texture};
use fire_core::extend::ShaderTexture;
use fire_core::glam::{Vec3, Vec4};
use fire_core::{SceneContent, include_shader};

include_shader!(pub paint);

pub use paint::Paint;

/// The shader with values that change nothing, and room to move 100 units.
pub fn idle(content: &mut SceneContent) -> Paint {
    let [black, white] = [BLACK, WHITE].map(|it| content.assets.add_texture(texture(1, &[it])));
    Paint {
        shift: Vec3::ZERO,
        velocity: Vec3::ZERO,
        slope: 0.0,
        color: Vec4::ONE,
        glow: Vec3::ZERO,
        roughness: 0.0,
        edge: f32::MIN,
        turns: 0,
        heights: ShaderTexture::data(black),
        pattern: ShaderTexture::color(white),
        max_displacement: 100.0,
    }
}
