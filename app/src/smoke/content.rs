//! What the scenarios do to a model.

use crate::shapes;
use anyhow::Result;
use fire_core::glam::{Vec3, Vec4};
use fire_core::{
    AlphaMode, Bounds, Drawable, Material, MaterialId, Mesh, SceneContent, TextureBinding,
    TextureSlot, Transform,
};
use std::f32::consts::TAU;

/// How many meshes [`add_boxes`] adds.
pub const BOX_MESHES: usize = 2;
/// The radius of the ring of boxes and their size, in radii of the model.
const RING: f32 = 0.95;
const BOX: f32 = 0.07;

fn radius(model: Bounds) -> f32 {
    Some(model.half_extents().length()).filter(|&radius| radius > 0.0).unwrap_or(1.0)
}

pub fn with_room_for_boxes(model: Bounds) -> Bounds {
    let reach = Vec3::new(1.0, 1.0, 0.0) * (RING + BOX) * radius(model);
    model.union(Bounds { min: model.center() - reach, max: model.center() + reach })
}

/// Rings the model with boxes. Neighbours differ in material, and often in mesh, vertex layout,
/// blending and winding, so a binding that is wrongly kept from one draw shows in the next.
pub fn add_boxes(content: &mut SceneContent, model: Bounds, count: u16) -> Result<()> {
    let SceneContent { assets, scene, .. } = content;
    let mapped = assets.add_mesh(Mesh::new(shapes::cuboid(Vec3::ONE))?);
    let mut colored = shapes::cuboid(Vec3::new(0.6, 1.2, 0.6));
    colored.colors =
        colored.uv_sets.remove(0).iter().map(|uv| uv.extend(1.0).extend(1.0)).collect();
    let colored = assets.add_mesh(Mesh::new(colored)?);

    let plain = Material::new(Vec4::new(1.0, 0.45, 0.1, 1.0), 0.0, 0.6);
    let mut glassy = Material::unlit(Vec4::new(1.0, 1.0, 1.0, 0.6));
    glassy.alpha_mode = AlphaMode::Blend;
    // Lavapipe's centroid leaves out the samples that are hidden already, so at an edge the texel
    // that a nearest sampler reads would follow the order of drawing, which differs between paths.
    let mut chequered = |material, index| -> Result<MaterialId> {
        let id = shapes::add_chequered(assets, material, index)?;
        let mut material = assets.material(id)?.clone();
        let smooth =
            material.texture(TextureSlot::BaseColor).map(|it| TextureBinding::new(it.texture));
        material.set_texture(TextureSlot::BaseColor, smooth);
        assets.replace_material(id, material)?;
        Ok(id)
    };
    let unlit = chequered(Material::unlit(Vec4::ONE), 0)?;
    let lit = chequered(Material::new(Vec4::ONE, 0.0, 0.8), 1)?;
    let kinds = [
        (mapped, assets.add_material(plain)?),
        (mapped, unlit),
        (colored, assets.add_material(Material::unlit(Vec4::ONE))?),
        (mapped, lit),
        (colored, assets.add_material(glassy)?),
    ];
    for (index, (mesh, material)) in (0..count).zip(kinds.into_iter().cycle()) {
        let (sine, cosine) = (TAU * f32::from(index) / f32::from(count)).sin_cos();
        let place = model.center() + RING * radius(model) * Vec3::new(cosine, sine, 0.0);
        let mirror = Vec3::new(if index % 3 == 2 { -1.0 } else { 1.0 }, 1.0, 1.0);
        let scale = BOX * radius(model) * mirror;
        let node =
            scene.add_node(None, Transform { scale, ..Transform::from_translation(place) })?;
        scene.set_drawables(node, &[Drawable::new(mesh, material)])?;
    }
    Ok(())
}

pub fn remove_textures(content: &mut SceneContent) -> Result<()> {
    let materials: Vec<_> = content.assets.materials().map(|(id, m)| (id, m.clone())).collect();
    for (id, mut material) in materials {
        let slots: Vec<_> = material.textures().map(|(slot, _)| slot).collect();
        slots.into_iter().for_each(|slot| material.set_texture(slot, None));
        content.assets.replace_material(id, material)?;
    }
    Ok(())
}

/// Replaces each mesh and texture with its equal, which a renderer must upload all the same.
pub fn replace_assets(content: &mut SceneContent) -> Result<()> {
    let assets = &mut content.assets;
    for (id, mesh) in assets.meshes().map(|(id, m)| (id, m.clone())).collect::<Vec<_>>() {
        assets.replace_mesh(id, mesh)?;
    }
    for (id, texture) in assets.textures().map(|(id, t)| (id, t.clone())).collect::<Vec<_>>() {
        assets.replace_texture(id, texture)?;
    }
    Ok(())
}
