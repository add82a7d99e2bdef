//! Boxes and chequers, for scenes that are made in code.

use anyhow::Result;
use fire_core::glam::{Vec2, Vec3};
use fire_core::{Filter, Material, MaterialId, MeshData, RenderAssets, Sampler, Texture};
use fire_core::{TextureBinding, TextureSlot, Wrap};

/// A box with positions and one UV set, which lays a whole texture on each face.
pub fn cuboid(half_extents: Vec3) -> MeshData {
    const CORNERS: [Vec2; 4] = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];
    let mut positions = Vec::new();
    for axis in 0..3 {
        for sign in [1.0, -1.0] {
            positions.extend(CORNERS.map(|uv| {
                let mut corner = Vec3::ZERO;
                corner[axis] = sign;
                corner[(axis + 1) % 3] = sign * (2.0 * uv.x - 1.0);
                corner[(axis + 2) % 3] = 2.0 * uv.y - 1.0;
                corner * half_extents
            }));
        }
    }
    let indices = (0..6).flat_map(|face| [0, 1, 2, 0, 2, 3].map(|corner| 4 * face + corner));
    let mut data = MeshData::new(positions, indices.collect());
    data.uv_sets = vec![CORNERS.repeat(6)];
    data
}

/// Adds `material` with a new 16x16 texture of four squares, whose colour follows from `index`.
pub fn add_chequered(
    assets: &mut RenderAssets,
    mut material: Material,
    index: u32,
) -> Result<MaterialId> {
    const SIDE: u32 = 16;
    let color = [(37, 191), (101, 96), (59, 0)].map(|(step, start)| (step * index + start) % 192);
    let texel = |at: u32| {
        let dark = (at % SIDE / 8 + at / SIDE / 8) % 2;
        let [r, g, b] = color.map(|channel| (64 + channel as u8) >> dark);
        [r, g, b, 255]
    };
    let texture = Texture::from_rgba8(SIDE, SIDE, (0..SIDE * SIDE).flat_map(texel).collect())?;
    let mut binding = TextureBinding::new(assets.add_texture(texture));
    binding.sampler = Sampler::new(Filter::Nearest, None, Wrap::ClampToEdge);
    material.set_texture(TextureSlot::BaseColor, Some(binding));
    Ok(assets.add_material(material)?)
}
