//! Materials. Two tables say where each value lives, for loading and for animation pointers alike.

use super::Result;
use super::context::Context;
use super::document::Document;
use super::image::known;
use super::json::Json;
use super::mesh::MAX_SETS;
use crate::{
    AlphaMode, Material, MaterialProperty, Shading, TextureSlot, UvTransform, WarningKind,
};

/// The object that holds a value: the material, its `pbrMetallicRoughness`, or an extension by the
/// end of its name.
type Holder = &'static str;

const CORE: Holder = "";
const METALLIC: Holder = "pbrMetallicRoughness";
const GLOSSY: Holder = "pbrSpecularGlossiness";
const EXTENSION_PREFIX: &str = "KHR_materials_";

const FACTORS: &[(Holder, &str, MaterialProperty)] = {
    use MaterialProperty::*;
    &[
        (CORE, "alphaCutoff", AlphaCutoff),
        (CORE, "emissiveFactor", Emissive),
        (CORE, "normalTexture/scale", NormalScale),
        (CORE, "occlusionTexture/strength", OcclusionStrength),
        (METALLIC, "baseColorFactor", BaseColor),
        (METALLIC, "metallicFactor", Metallic),
        (METALLIC, "roughnessFactor", Roughness),
        (GLOSSY, "diffuseFactor", BaseColor),
        (GLOSSY, "glossinessFactor", Glossiness),
        (GLOSSY, "specularFactor", SpecularColor),
        ("anisotropy", "anisotropyRotation", AnisotropyRotation),
        ("anisotropy", "anisotropyStrength", AnisotropyStrength),
        ("clearcoat", "clearcoatFactor", Clearcoat),
        ("clearcoat", "clearcoatNormalTexture/scale", ClearcoatNormalScale),
        ("clearcoat", "clearcoatRoughnessFactor", ClearcoatRoughness),
        ("diffuse_transmission", "diffuseTransmissionColorFactor", DiffuseTransmissionColor),
        ("diffuse_transmission", "diffuseTransmissionFactor", DiffuseTransmission),
        ("dispersion", "dispersion", Dispersion),
        ("emissive_strength", "emissiveStrength", EmissiveStrength),
        ("ior", "ior", Ior),
        ("iridescence", "iridescenceFactor", Iridescence),
        ("iridescence", "iridescenceIor", IridescenceIor),
        ("iridescence", "iridescenceThicknessMaximum", IridescenceThicknessMax),
        ("iridescence", "iridescenceThicknessMinimum", IridescenceThicknessMin),
        ("sheen", "sheenColorFactor", SheenColor),
        ("sheen", "sheenRoughnessFactor", SheenRoughness),
        ("specular", "specularColorFactor", SpecularColor),
        ("specular", "specularFactor", Specular),
        ("transmission", "transmissionFactor", Transmission),
        ("volume", "attenuationColor", AttenuationColor),
        ("volume", "attenuationDistance", AttenuationDistance),
        ("volume", "thicknessFactor", Thickness),
    ]
};

const SLOTS: &[(Holder, &str, TextureSlot)] = {
    use TextureSlot::*;
    &[
        (METALLIC, "baseColorTexture", BaseColor),
        (METALLIC, "metallicRoughnessTexture", MetallicRoughness),
        (GLOSSY, "diffuseTexture", BaseColor),
        (GLOSSY, "specularGlossinessTexture", SpecularGlossiness),
        (CORE, "normalTexture", Normal),
        (CORE, "occlusionTexture", Occlusion),
        (CORE, "emissiveTexture", Emissive),
        ("anisotropy", "anisotropyTexture", Anisotropy),
        ("clearcoat", "clearcoatNormalTexture", ClearcoatNormal),
        ("clearcoat", "clearcoatRoughnessTexture", ClearcoatRoughness),
        ("clearcoat", "clearcoatTexture", Clearcoat),
        ("diffuse_transmission", "diffuseTransmissionColorTexture", DiffuseTransmissionColor),
        ("diffuse_transmission", "diffuseTransmissionTexture", DiffuseTransmission),
        ("iridescence", "iridescenceTexture", Iridescence),
        ("iridescence", "iridescenceThicknessTexture", IridescenceThickness),
        ("sheen", "sheenColorTexture", SheenColor),
        ("sheen", "sheenRoughnessTexture", SheenRoughness),
        ("specular", "specularColorTexture", SpecularColor),
        ("specular", "specularTexture", Specular),
        ("transmission", "transmissionTexture", Transmission),
        ("volume", "thicknessTexture", Thickness),
    ]
};

/// What materials ask of the meshes that they are drawn on.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Needs {
    /// A bit for each set that is read.
    pub(super) uv_sets: u64,
    /// The UV set that tangents follow, if they are needed.
    pub(super) tangent_set: Option<u32>,
}

impl Needs {
    pub(super) fn and(self, other: Self) -> Self {
        let tangent_set = self.tangent_set.or(other.tangent_set);
        Self { uv_sets: self.uv_sets | other.uv_sets, tangent_set }
    }
}

pub(super) struct SlotPlan {
    pub(super) slot: TextureSlot,
    pub(super) texture: u32,
    pub(super) uv_set: u32,
    pub(super) transform: UvTransform,
}

/// A material whose images are not decoded yet.
pub(super) struct MaterialPlan {
    pub(super) material: Material,
    pub(super) slots: Vec<SlotPlan>,
    pub(super) needs: Needs,
}

fn holder<'a>(material: &Json<'a>, holder: Holder) -> Result<Option<Json<'a>>> {
    match holder {
        CORE => Ok(Some(material.clone())),
        METALLIC => material.object(METALLIC),
        _ if material.member("extensions").is_none() => Ok(None),
        _ => material.extension(&format!("{EXTENSION_PREFIX}{holder}")),
    }
}

/// The two shading models share fields, and a file may hold one as a fallback for the other.
fn applies(holder: &str, shading: Shading) -> bool {
    match shading {
        Shading::SpecularGlossiness => !matches!(holder, METALLIC | "specular"),
        _ => holder != GLOSSY,
    }
}

pub(super) fn read(
    json: &Json<'_>,
    document: &Document<'_>,
    context: &Context<'_>,
) -> Result<MaterialPlan> {
    let mut material = Material::default();
    if holder(json, "unlit")?.is_some() {
        material.shading = Shading::Unlit;
    } else if holder(json, GLOSSY)?.is_some() {
        material.shading = Shading::SpecularGlossiness;
    }
    material.double_sided = json.or("doubleSided", false)?;
    material.alpha_mode = known(json, "alphaMode", context)?.unwrap_or(AlphaMode::Opaque);
    let find = |name, path| holder(json, name)?.map_or(Ok(None), |holder| holder.find(path));
    for &(holder, path, property) in FACTORS {
        let Some(factor) = find(holder, path)? else { continue };
        let floats: Vec<f32> =
            if property.width() == 1 { vec![factor.parse()?] } else { factor.parse()? };
        if floats.len() != property.width() {
            if !(3..=4).contains(&floats.len()) {
                return Err(factor.expected(&format!("{} numbers", property.width())));
            }
            context.warn(WarningKind::Repaired, &factor, "a colour's alpha was added or dropped");
        }
        if applies(holder, material.shading) {
            let value = std::array::from_fn(|index| floats.get(index).copied().unwrap_or(1.0));
            property.set(&mut material, glam::Vec4::from_array(value));
        }
    }
    // Exporters write both for "no attenuation".
    if material.attenuation_distance <= 0.0 || material.attenuation_distance == f32::MAX {
        material.attenuation_distance = f32::INFINITY;
    }

    let (mut slots, mut needs) = (Vec::new(), Needs::default());
    let is_lit = material.shading != Shading::Unlit;
    for &(holder, key, slot) in SLOTS {
        let Some(info) = find(holder, key)? else { continue };
        let plan = read_slot(&info.clone().into_object()?, slot, document)?;
        if !applies(holder, material.shading) || !is_lit && slot != TextureSlot::BaseColor {
            continue;
        }
        let uv_sets = needs.uv_sets | 1 << plan.uv_set;
        if uv_sets.count_ones() as usize > Material::MAX_UV_SETS {
            let message = "the material reads too many UV sets, so this texture is left out";
            context.warn(WarningKind::Skipped, info, message);
            continue;
        }
        needs =
            needs.and(Needs { uv_sets, tangent_set: slot.is_direction().then_some(plan.uv_set) });
        slots.push(plan);
    }
    if is_lit && holder(json, "anisotropy")?.is_some() {
        needs.tangent_set.get_or_insert(0);
    }
    Ok(MaterialPlan { material, slots, needs })
}

fn read_slot(info: &Json<'_>, slot: TextureSlot, document: &Document<'_>) -> Result<SlotPlan> {
    let texture = info.needed("index")?.index_into(&document.textures)?;
    let (mut uv_set, mut transform) = (info.member("texCoord"), UvTransform::IDENTITY);
    if let Some(json) = info.extension("KHR_texture_transform")? {
        uv_set = json.member("texCoord").or(uv_set);
        transform = UvTransform {
            offset: json.or("offset", [0.0; 2])?.into(),
            rotation: json.or("rotation", 0.0)?,
            scale: json.or("scale", [1.0; 2])?.into(),
        };
    }
    let uv_set = uv_set.map_or(Ok(0), |json| match json.parse::<usize>()? {
        set @ ..MAX_SETS => Ok(set as u32),
        _ => Err(json.expected(&format!("a UV set below {MAX_SETS}"))),
    })?;
    Ok(SlotPlan { slot, texture, uv_set, transform })
}

/// The property that the part of an animation pointer after `/materials/N/` names, if this
/// shading model reads it.
pub(super) fn property_at(pointer: &str, shading: Shading) -> Option<MaterialProperty> {
    let extension =
        pointer.strip_prefix("extensions/").and_then(|p| p.strip_prefix(EXTENSION_PREFIX));
    let (holder, path) = match (extension, pointer.split_once('/')) {
        (Some(rest), _) => rest.split_once('/')?,
        (None, Some((METALLIC, path))) => (METALLIC, path),
        _ => (CORE, pointer),
    };
    let property = match path.split_once("/extensions/KHR_texture_transform/") {
        Some((key, part)) => {
            let &(.., slot) = SLOTS.iter().find(|entry| (entry.0, entry.1) == (holder, key))?;
            match part {
                "offset" => MaterialProperty::UvOffset(slot),
                "rotation" => MaterialProperty::UvRotation(slot),
                "scale" => MaterialProperty::UvScale(slot),
                _ => return None,
            }
        }
        None => FACTORS.iter().find(|entry| (entry.0, entry.1) == (holder, path))?.2,
    };
    applies(holder, shading).then_some(property)
}
