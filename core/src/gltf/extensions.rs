//! Which extensions a file may use or require.

use super::context::Context;
use super::json::Json;
use super::{LoadErrorKind, Result};
use crate::WarningKind;

pub(super) const PRIMITIVE_RESTART: &str = "KHR_mesh_primitive_restart";

/// Each extension that is understood, with the cargo feature that it lacks, if any.
const EXTENSIONS: &[(&str, Option<&str>)] = &[
    ("CESIUM_RTC", None),
    ("EXT_mesh_gpu_instancing", None),
    ("EXT_meshopt_compression", lacking(cfg!(feature = "meshopt"), "meshopt")),
    ("EXT_texture_webp", lacking(cfg!(feature = "webp"), "webp")),
    ("KHR_animation_pointer", None),
    ("KHR_draco_mesh_compression", lacking(cfg!(feature = "draco"), "draco")),
    ("KHR_lights_punctual", None),
    ("KHR_materials_anisotropy", None),
    ("KHR_materials_clearcoat", None),
    ("KHR_materials_diffuse_transmission", None),
    ("KHR_materials_dispersion", None),
    ("KHR_materials_emissive_strength", None),
    ("KHR_materials_ior", None),
    ("KHR_materials_iridescence", None),
    ("KHR_materials_pbrSpecularGlossiness", None),
    ("KHR_materials_sheen", None),
    ("KHR_materials_specular", None),
    ("KHR_materials_transmission", None),
    ("KHR_materials_unlit", None),
    ("KHR_materials_variants", None),
    ("KHR_materials_volume", None),
    (PRIMITIVE_RESTART, None),
    ("KHR_mesh_quantization", None),
    ("KHR_meshopt_compression", lacking(cfg!(feature = "meshopt"), "meshopt")),
    ("KHR_node_visibility", None),
    ("KHR_texture_basisu", lacking(cfg!(feature = "basisu"), "basisu")),
    ("KHR_texture_transform", None),
];

const fn lacking(enabled: bool, feature: &str) -> Option<&str> {
    if enabled { None } else { Some(feature) }
}

/// Extensions that say nothing of how a model looks, so that ignoring them loses nothing.
const METADATA: &[&str] = &[
    "AGI_articulations",
    "AGI_stk_metadata",
    "EXT_feature_metadata",
    "EXT_instance_features",
    "EXT_mesh_features",
    "EXT_mesh_manifold",
    "EXT_structural_metadata",
    "FB_geometry_metadata",
    "FB_ngon_encoding",
    "GRIFFEL_bim_data",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_xmp",
    "KHR_xmp_json_ld",
    "NGA_gpm_local",
];

/// The names of all that the file lists, sorted.
pub(super) fn check(head: &Json<'_>, context: &Context<'_>) -> Result<Vec<String>> {
    let lack = |name: &str| match EXTENSIONS.iter().find(|(known, _)| *known == name) {
        Some((_, lacking)) => lacking.map(|feature| format!("needs the cargo feature `{feature}`")),
        None if METADATA.contains(&name) => None,
        None => Some("is not supported".to_owned()),
    };
    let mut names = head.each("extensionsRequired", |json| {
        let name: &str = json.parse()?;
        let Some(lack) = lack(name) else { return Ok(name.to_owned()) };
        let message = format_args!("the file requires the extension {name}, which {lack}");
        Err(json.error(LoadErrorKind::UnsupportedExtension, message))
    })?;
    names.extend(head.each("extensionsUsed", |json| {
        let name: &str = json.parse()?;
        if let Some(lack) = lack(name) {
            let message = format_args!("the optional extension {name} {lack}, and was ignored");
            context.warn(WarningKind::UnsupportedExtension, &json, message);
        }
        Ok(name.to_owned())
    })?);
    names.sort_unstable();
    names.dedup();
    Ok(names)
}
