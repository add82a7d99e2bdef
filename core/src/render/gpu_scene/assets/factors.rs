//! A material's numbers, as the shaders read them.

use super::class::{CORE_MAPS, FEW_LAYER_MAPS, LAYER_SLOTS, MaterialClass, shared_samplers};
use crate::render::programs::MaterialFactors;
use crate::{AlphaMode, Material, Shading, TextureSlot};
use fire_shaders::constants::material::{ALPHA_ADD, ALPHA_BLEND, ALPHA_MASK};
use glam::{Affine2, UVec4, Vec2, Vec3, Vec4};
use std::mem::offset_of;

impl MaterialFactors {
    /// `slots` gives what each texture binding holds, and `uv_sets` the mesh's set for each of the
    /// shader's.
    pub(super) fn of(material: &Material, slots: &[Option<TextureSlot>], uv_sets: &[u32]) -> Self {
        let shader_uv = |slot| {
            let set = material.texture(slot)?.uv_set;
            uv_sets.iter().position(|&other| other == set)
        };
        let samplers = shared_samplers(material);
        let map = |binding: usize| {
            let slot = slots.get(binding).copied().flatten();
            let texture = slot.and_then(|slot| material.texture(slot));
            let transform = texture.map_or(Affine2::IDENTITY, |it| it.transform.to_affine());
            let sampler =
                texture.and_then(|it| samplers.iter().position(|&other| other == it.sampler));
            [(0, slot.and_then(shader_uv)), (1, sampler)].map(|(row, index)| {
                transform
                    .matrix2
                    .row(row)
                    .extend(transform.translation[row])
                    .extend(index.unwrap_or(0) as f32)
            })
        };
        let source = |slot| {
            let holds = |index| f32::from(slots.get(CORE_MAPS + index) == Some(&Some(slot)));
            Vec4::from(std::array::from_fn::<_, FEW_LAYER_MAPS, _>(holds))
        };
        let has = |slot| material.read_textures().any(|(other, _)| other == slot);
        let is_lit = material.shading != Shading::Unlit;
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
            alpha_cutoff: material.alpha_cutoff,
            metallic: if glossy { 0.0 } else { material.metallic },
            roughness: if glossy { material.glossiness } else { material.roughness },
            emissive: if is_lit {
                material.emissive * material.emissive_strength
            } else {
                Vec3::ZERO
            },
            normal_scale: scale_if(TextureSlot::Normal, material.normal_scale),
            f0: f0 * material.specular_color,
            specular: if glossy { 1.0 } else { unit(material.specular) },
            occlusion_strength: unit(material.occlusion_strength),
            glossy: glossy.into(),
            alpha_mode: match material.alpha_mode {
                AlphaMode::Opaque => 0,
                AlphaMode::Mask => ALPHA_MASK,
                AlphaMode::Blend => ALPHA_BLEND,
                AlphaMode::Add => ALPHA_ADD,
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
            dispersion: if material.ior == 0.0 { 0.0 } else { material.dispersion.max(0.0) },
            max_displacement: material.shader().map_or(0.0, |it| it.max_displacement),
            mesh_uv_sets: std::array::from_fn(|four| {
                UVec4::from_array(std::array::from_fn(|index| {
                    uv_sets.get(4 * four + index).copied().unwrap_or(0)
                }))
            }),
            sources: LAYER_SLOTS.map(source),
            maps: std::array::from_fn(map),
            ..bytemuck::Zeroable::zeroed()
        }
    }

    /// As much as the shaders of `class` declare.
    pub(super) fn bytes(&self, class: MaterialClass) -> &[u8] {
        let size = offset_of!(Self, maps) + class.maps.textures() * size_of::<[Vec4; 2]>();
        &bytemuck::bytes_of(self)[..size]
    }
}
