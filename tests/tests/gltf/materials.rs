//! Every factor and slot, and the pointers that animate them.

use crate::fixture::{Fixture, plain_image};
use crate::{posed, samples};
use fire_core::glam::{Vec2, Vec4, vec3, vec4};
use fire_core::{
    AlphaMode, LightKind, Material, Model, Projection, Shading, TextureSlot, UvTransform,
    WarningKind,
};
use serde_json::{Value, json};

fn material(model: &Model) -> &Material {
    model.assets().material(model.primitives(0).next().unwrap().material).unwrap()
}

fn with_material(json: Value) -> Fixture {
    let mut file = Fixture::with_image(&plain_image([0; 3], image::ImageFormat::Png));
    file.set("/materials/0", json);
    file
}

#[test]
fn no_material_means_the_default_one_and_not_the_first() {
    let mut file = Fixture::triangle();
    assert_eq!(
        *material(&file.set("/materials/0/doubleSided", json!(true)).load()),
        Material::default()
    );
}

#[test]
fn every_factor_reaches_its_own_field() {
    let file = with_material(json!({
        "alphaMode": "BLEND", "alphaCutoff": 1, "doubleSided": true, "emissiveFactor": [2, 3, 4],
        "normalTexture": {"index": 0, "scale": 5}, "occlusionTexture": {"index": 0, "strength": 6},
        "pbrMetallicRoughness": {"baseColorFactor": [7, 8, 9, 10], "metallicFactor": 11, "roughnessFactor": 12},
        "extensions": {
            "KHR_materials_anisotropy": {"anisotropyStrength": 13, "anisotropyRotation": 14},
            "KHR_materials_clearcoat": {"clearcoatFactor": 15, "clearcoatRoughnessFactor": 16,
                "clearcoatNormalTexture": {"index": 0, "scale": 17}},
            "KHR_materials_diffuse_transmission": {"diffuseTransmissionFactor": 18,
                "diffuseTransmissionColorFactor": [0, 0, 19]},
            "KHR_materials_dispersion": {"dispersion": 20},
            "KHR_materials_emissive_strength": {"emissiveStrength": 21},
            "KHR_materials_ior": {"ior": 22},
            "KHR_materials_iridescence": {"iridescenceFactor": 23, "iridescenceIor": 24,
                "iridescenceThicknessMinimum": 25, "iridescenceThicknessMaximum": 26},
            "KHR_materials_sheen": {"sheenColorFactor": [0, 0, 27], "sheenRoughnessFactor": 28},
            "KHR_materials_specular": {"specularFactor": 29, "specularColorFactor": [0, 0, 30]},
            "KHR_materials_transmission": {"transmissionFactor": 31},
            "KHR_materials_volume": {"thicknessFactor": 32, "attenuationDistance": 33, "attenuationColor": [0, 0, 34]},
        },
    }));
    let model = file.load();
    let m = material(&model);
    let fields = [
        &[m.alpha_cutoff][..],
        &m.emissive.to_array(),
        &[m.normal_scale, m.occlusion_strength],
        &m.base_color.to_array(),
        &[m.metallic, m.roughness, m.anisotropy_strength, m.anisotropy_rotation],
        &[m.clearcoat, m.clearcoat_roughness, m.clearcoat_normal_scale],
        &[m.diffuse_transmission, m.diffuse_transmission_color.z, m.dispersion],
        &[m.emissive_strength, m.ior, m.iridescence, m.iridescence_ior],
        &[m.iridescence_thickness_min, m.iridescence_thickness_max],
        &[m.sheen_color.z, m.sheen_roughness, m.specular, m.specular_color.z],
        &[m.transmission, m.thickness, m.attenuation_distance, m.attenuation_color.z],
    ];
    assert_eq!(fields.concat(), Vec::from_iter((1..=34u8).map(f32::from)));
    assert_eq!((m.alpha_mode, m.double_sided), (AlphaMode::Blend, true));
}

#[test]
fn every_slot_has_its_own_transform_and_uv_set_and_can_be_animated() {
    use TextureSlot::*;
    let extension = |name: &str, key: &str| format!("extensions/KHR_materials_{name}/{key}Texture");
    for (path, slot) in [
        ("pbrMetallicRoughness/baseColorTexture".into(), BaseColor),
        ("pbrMetallicRoughness/metallicRoughnessTexture".into(), MetallicRoughness),
        ("normalTexture".into(), Normal),
        ("occlusionTexture".into(), Occlusion),
        ("emissiveTexture".into(), Emissive),
        (extension("pbrSpecularGlossiness", "diffuse"), BaseColor),
        (extension("pbrSpecularGlossiness", "specularGlossiness"), SpecularGlossiness),
        (extension("specular", "specular"), Specular),
        (extension("specular", "specularColor"), SpecularColor),
        (extension("clearcoat", "clearcoat"), Clearcoat),
        (extension("clearcoat", "clearcoatRoughness"), ClearcoatRoughness),
        (extension("clearcoat", "clearcoatNormal"), ClearcoatNormal),
        (extension("sheen", "sheenColor"), SheenColor),
        (extension("sheen", "sheenRoughness"), SheenRoughness),
        (extension("transmission", "transmission"), Transmission),
        (extension("volume", "thickness"), Thickness),
        (extension("iridescence", "iridescence"), Iridescence),
        (extension("iridescence", "iridescenceThickness"), IridescenceThickness),
        (extension("anisotropy", "anisotropy"), Anisotropy),
        (extension("diffuse_transmission", "diffuseTransmission"), DiffuseTransmission),
        (extension("diffuse_transmission", "diffuseTransmissionColor"), DiffuseTransmissionColor),
    ] {
        let mut file = with_material(json!({}));
        file.attribute("TEXCOORD_3", &[[0.0f32; 2]; 3]);
        let place = format!("/materials/0/{path}");
        let transform = format!("{place}/extensions/KHR_texture_transform");
        file.set(&place, json!({"index": 0, "texCoord": 1}));
        file.set(
            &transform,
            json!({"offset": [1, 2], "rotation": 3, "scale": [4, 5], "texCoord": 3}),
        );
        file.channel(&format!("{transform}/rotation"), "LINEAR", &[0.0, 2.0], &[[0.0f32], [1.0]]);
        let (content, copy) = posed(&file.load(), 1.0);
        let material = content.assets.material(copy.material(0).unwrap()).unwrap();
        let slots =
            Vec::from_iter(material.textures().map(|(slot, b)| (slot, b.uv_set, b.transform)));
        let expected =
            UvTransform { offset: Vec2::new(1.0, 2.0), rotation: 0.5, scale: Vec2::new(4.0, 5.0) };
        assert_eq!(slots, [(slot, 3, expected)], "{path}");
    }
}

#[test]
fn specular_glossiness_and_unlit_leave_their_fallbacks_unread() {
    let mut file = with_material(json!({
        "pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1], "baseColorTexture": {"index": 0}},
        "extensions": {"KHR_materials_pbrSpecularGlossiness": {"specularFactor": [0, 1, 0], "glossinessFactor": 0.25}},
    }));
    let model = file.load();
    let m = material(&model);
    assert_eq!(
        (m.shading, m.base_color, m.textures().count()),
        (Shading::SpecularGlossiness, Vec4::ONE, 0)
    );
    assert_eq!((m.specular_color, m.glossiness), (vec3(0.0, 1.0, 0.0), 0.25));

    file.set("/materials/0/extensions/KHR_materials_unlit", json!({}));
    let model = file.set("/materials/0/normalTexture", json!({"index": 0, "texCoord": 5})).load();
    let m = material(&model);
    assert_eq!(
        (m.shading, m.base_color, m.textures().count()),
        (Shading::Unlit, vec4(1.0, 0.0, 0.0, 1.0), 1)
    );
}

#[test]
fn sloppy_factors_are_read_as_their_exporters_meant() {
    let file = with_material(json!({"pbrMetallicRoughness": {"baseColorFactor": [0.5, 0.5, 0.5]},
        "extensions": {"KHR_materials_volume": {"attenuationDistance": 1e308}}}));
    let model = file.load_warning(&[(
        WarningKind::Repaired,
        "/materials/0/pbrMetallicRoughness/baseColorFactor",
    )]);
    assert_eq!(material(&model).base_color, vec4(0.5, 0.5, 0.5, 1.0));
    assert_eq!(material(&model).attenuation_distance, f32::INFINITY);
}

#[test]
fn pointers_move_materials_lights_cameras_and_visibility() {
    let model = samples::showroom().load();
    let (content, copy) = posed(&model, 0.5);
    let (shape, rig) = (copy.node(0).unwrap(), copy.find_node("rig").unwrap());
    let material = content.assets.material(copy.material(0).unwrap()).unwrap();
    assert_eq!(material.base_color, Vec4::splat(0.75));
    assert_eq!(
        material.texture(TextureSlot::Normal).unwrap().transform.offset,
        Vec2::new(0.5, 1.0)
    );
    let light = content.scene.light(rig).unwrap().unwrap();
    // The inner angle is beyond the outer one's rest value.
    assert_eq!(
        (light.intensity, light.kind),
        (15.0, LightKind::Spot { inner_angle: 1.0, outer_angle: 1.25 })
    );
    assert_eq!(content.scene.projection(rig), Ok(Some(Projection::perspective(0.875, 0.1))));
    assert_eq!(content.scene.is_visible(shape), Ok(true));

    let (content, copy) = posed(&model, 1.5);
    assert_eq!(content.scene.is_visible(copy.node(0).unwrap()), Ok(false));
}

#[test]
fn a_channel_with_an_unknown_target_is_skipped_and_the_rest_play() {
    let mut file = Fixture::triangle();
    file.channel("/nodes/0/extras/glow", "STEP", &[0.0], &[[1.0f32]]);
    file.channel("/nodes/0/translation", "STEP", &[0.0], &[[1.0f32, 2.0, 3.0]]);
    let model = file.load_warning(&[(WarningKind::Skipped, "/animations/0/channels/0/target")]);
    crate::assert_bounds(&mut posed(&model, 0.0).0, [1.0, 2.0, 3.0], [2.0, 3.0, 3.0]);
}
