//! Small pieces of content.

use fire_core::glam::{Vec2, Vec3, Vec4};
use fire_core::*;

/// A triangle around the origin that faces +z, with one UV set.
pub fn triangle_data() -> MeshData {
    let corners = vec![Vec3::new(-0.5, -0.5, 0.0), Vec3::new(0.5, -0.5, 0.0), Vec3::Y * 0.5];
    let mut data = MeshData::new(corners, vec![0, 1, 2]);
    data.uv_sets = vec![vec![Vec2::Y, Vec2::ONE, Vec2::ZERO]];
    data
}

/// The mesh of [`triangle_data`].
pub fn triangle() -> Mesh {
    triangles(1)
}

/// That triangle `count` times over, so that a draw's index count tells which mesh it is.
pub fn triangles(count: usize) -> Mesh {
    let mut data = triangle_data();
    data.indices = data.indices.repeat(count);
    Mesh::new(data).unwrap()
}

/// A black and white texture of `side` by `side` texels.
pub fn checker(side: u32) -> Texture {
    let shade = |texel: u32| if (texel / side + texel % side).is_multiple_of(2) { 0 } else { 255 };
    let texels = (0..side * side).map(shade).flat_map(|shade| [shade, shade, shade, 255]);
    Texture::from_rgba8(side, side, texels.collect()).unwrap()
}

/// An unlit material that shows `texture`.
pub fn textured(texture: TextureId) -> Material {
    let mut material = Material::unlit(Vec4::ONE);
    material.set_texture(TextureSlot::BaseColor, Some(TextureBinding::new(texture)));
    material
}

/// Adds a triangle and a plain material.
pub fn add_drawable(content: &mut SceneContent) -> Drawable {
    let material = content.assets.add_material(Material::unlit(Vec4::ONE)).unwrap();
    Drawable::new(content.assets.add_mesh(triangle()), material)
}

/// Adds a triangle and a material with a texture of its own.
pub fn add_textured_drawable(content: &mut SceneContent) -> (Drawable, TextureId) {
    let texture = content.assets.add_texture(checker(8));
    let material = content.assets.add_material(textured(texture)).unwrap();
    (Drawable::new(content.assets.add_mesh(triangle()), material), texture)
}

/// Adds a root that draws `drawable` at `position`.
pub fn place(content: &mut SceneContent, drawable: Drawable, position: Vec3) -> NodeId {
    let node = content.scene.add_node(None, Transform::from_translation(position)).unwrap();
    content.scene.set_drawables(node, &[drawable]).unwrap();
    node
}

/// A point in the cube from -1 to 1.
pub fn random_vector(rng: &mut fastrand::Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
}
