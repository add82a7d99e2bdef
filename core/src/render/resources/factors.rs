//! A material's numbers, as `Material` in `material.wesl` reads them.

use super::class::{CORE_MAPS, FEW_LAYER_MAPS, LAYER_SLOTS, Maps, MaterialClass};
use crate::{AlphaMode, Material, Shading, TextureSlot};
use glam::{Affine2, Vec2, Vec3, Vec4};
use std::mem::offset_of;

/// The fields up to `uv_set` are all that an unlit or depth-only shader declares.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Factors {
    base_color: Vec4,
    uv_rows: [Vec4; 2],
    alpha_cutoff: f32,
    uv_set: u32,
    metallic: f32,
    roughness: f32,
    emissive: Vec3,
    normal_scale: f32,
    f0: Vec3,
    specular: f32,
    occlusion_strength: f32,
    glossy: u32,
    alpha_mode: u32,
    tangent_uv: u32,
    sheen_color: Vec3,
    sheen_roughness: f32,
    clearcoat: f32,
    clearcoat_roughness: f32,
    clearcoat_normal_scale: f32,
    ior: f32,
    iridescence: f32,
    iridescence_ior: f32,
    iridescence_thickness: Vec2,
    anisotropy_turn: Vec2,
    anisotropy: f32,
    has_anisotropy_map: u32,
    diffuse_transmission_color: Vec3,
    diffuse_transmission: f32,
    absorption: Vec3,
    thickness: f32,
    transmission: f32,
    dispersion: f32,
    padding: Vec2,
    mesh_uv_sets: [u32; Material::MAX_UV_SETS],
    /// For each layer's slot, a 1 at the one of [`FEW_LAYER_MAPS`] bindings that fills it.
    sources: [Vec4; LAYER_SLOTS.len()],
    /// For each binding, the rows of its UV transform. The first ends in the shader's UV set.
    maps: [[Vec4; 2]; Maps::All.count()],
}

impl Factors {
    /// `slots` gives what each texture binding holds, and `uv_sets` the mesh's set for each of the
    /// shader's.
    pub(super) fn of(material: &Material, slots: &[Option<TextureSlot>], uv_sets: &[u32]) -> Self {
        let shader_uv = |slot| {
            let set = material.texture(slot)?.uv_set;
            uv_sets.iter().position(|&other| other == set)
        };
        let map = |binding: usize| {
            let slot = slots.get(binding).copied().flatten();
            let texture = slot.and_then(|slot| material.texture(slot));
            let transform = texture.map_or(Affine2::IDENTITY, |it| it.transform.to_affine());
            let set = slot.and_then(shader_uv).unwrap_or(0) as f32;
            [0, 1].map(|row| {
                transform.matrix2.row(row).extend(transform.translation[row]).extend(set)
            })
        };
        let source = |slot| {
            let holds = |index| f32::from(slots.get(CORE_MAPS + index) == Some(&Some(slot)));
            Vec4::from(std::array::from_fn::<_, FEW_LAYER_MAPS, _>(holds))
        };
        let has = |slot| material.texture(slot).is_some();
        // An absent normal map reads white, which a scale of 0 flattens.
        let scale_if = |slot, scale| if has(slot) { scale } else { 0.0 };
        let glossy = material.shading == Shading::SpecularGlossiness;
        // glTF writes an infinite index of refraction as 0.
        let ior = if material.ior == 0.0 { 1e6 } else { material.ior.clamp(1.0, 1e6) };
        let f0 = if glossy { 1.0 } else { ((ior - 1.0) / (ior + 1.0)).powi(2) };
        let unit = |value: f32| value.clamp(0.0, 1.0);
        let tangent_slots =
            [TextureSlot::Normal, TextureSlot::ClearcoatNormal, TextureSlot::Anisotropy];
        let attenuation = material.attenuation_color.clamp(Vec3::splat(1e-30), Vec3::ONE);
        Self {
            base_color: material.base_color,
            uv_rows: map(0),
            alpha_cutoff: material.alpha_cutoff,
            uv_set: uv_sets.first().copied().unwrap_or(0),
            metallic: if glossy { 0.0 } else { material.metallic },
            roughness: if glossy { material.glossiness } else { material.roughness },
            emissive: material.emissive * material.emissive_strength,
            normal_scale: scale_if(TextureSlot::Normal, material.normal_scale),
            f0: f0 * material.specular_color,
            specular: if glossy { 1.0 } else { unit(material.specular) },
            occlusion_strength: unit(material.occlusion_strength),
            glossy: glossy.into(),
            alpha_mode: match material.alpha_mode {
                AlphaMode::Opaque => 0,
                AlphaMode::Mask => 1,
                AlphaMode::Blend => 2,
            },
            tangent_uv: tangent_slots.into_iter().find_map(shader_uv).unwrap_or(0) as u32,
            sheen_color: material.sheen_color.map(unit),
            sheen_roughness: unit(material.sheen_roughness),
            clearcoat: unit(material.clearcoat),
            clearcoat_roughness: unit(material.clearcoat_roughness),
            clearcoat_normal_scale: scale_if(
                TextureSlot::ClearcoatNormal,
                material.clearcoat_normal_scale,
            ),
            ior,
            iridescence: unit(material.iridescence),
            iridescence_ior: material.iridescence_ior.max(1.0),
            iridescence_thickness: Vec2::new(
                material.iridescence_thickness_min,
                material.iridescence_thickness_max,
            ),
            anisotropy_turn: Vec2::from_angle(material.anisotropy_rotation),
            anisotropy: unit(material.anisotropy_strength),
            has_anisotropy_map: has(TextureSlot::Anisotropy).into(),
            diffuse_transmission_color: material.diffuse_transmission_color,
            diffuse_transmission: unit(material.diffuse_transmission),
            absorption: -attenuation.map(f32::ln) / material.attenuation_distance.max(1e-30),
            thickness: material.thickness.max(0.0),
            transmission: unit(material.transmission),
            dispersion: material.dispersion.max(0.0),
            padding: Vec2::ZERO,
            mesh_uv_sets: std::array::from_fn(|index| uv_sets.get(index).copied().unwrap_or(0)),
            sources: LAYER_SLOTS.map(source),
            maps: std::array::from_fn(map),
        }
    }

    /// As much as the shaders of `class` declare. A debug view reads unlit materials as lit ones.
    pub(super) fn bytes(&self, class: MaterialClass) -> &[u8] {
        let size = offset_of!(Self, maps) + class.maps.count() * size_of::<[Vec4; 2]>();
        &bytemuck::bytes_of(self)[..size]
    }
}
