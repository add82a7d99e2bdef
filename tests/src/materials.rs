//! A user's material, for the mock and for a device.

use crate::device::{BLACK, WHITE, place, texture};
use fire_core::extend::ShaderTexture;
use fire_core::glam::{Vec3, Vec4};
use fire_core::{Material, MeshData, SceneContent, include_shader};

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

/// Nothing but an unlit cube with the [`idle`] shader.
pub fn painted_cube() -> SceneContent {
    let mut content = SceneContent::new();
    let painted = Material::unlit(Vec4::ONE).with_shader(idle(&mut content));
    place(&mut content, MeshData::cuboid(Vec3::ONE), painted, 0.0);
    content
}
