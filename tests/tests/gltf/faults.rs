//! Each way that the JSON can be wrong gives its own kind of error, at its own place.

use crate::fixture::Fixture;
use crate::samples::{character, forest, showroom};
use fire_core::gltf::LoadErrorKind::{OutOfRange, Reference, Schema};
use serde_json::json;

#[test]
fn every_index_is_checked() {
    let places: [(Fixture, &[&str]); 3] = [
        (
            character(),
            &[
                "/scene",
                "/scenes/0/nodes/1",
                "/nodes/0/mesh",
                "/nodes/0/skin",
                "/nodes/1/children/0",
                "/skins/0/joints/1",
                "/skins/0/skeleton",
                "/skins/0/inverseBindMatrices",
                "/bufferViews/0/buffer",
                "/accessors/0/bufferView",
                "/accessors/5/sparse/indices/bufferView",
                "/accessors/5/sparse/values/bufferView",
                "/meshes/0/primitives/0/attributes/POSITION",
                "/meshes/0/primitives/0/attributes/_CUSTOM",
                "/meshes/0/primitives/0/indices",
                "/meshes/0/primitives/0/material",
                "/meshes/0/primitives/0/targets/0/POSITION",
                "/animations/0/samplers/0/input",
                "/animations/0/samplers/0/output",
                "/animations/0/channels/0/target/node",
            ],
        ),
        (
            showroom(),
            &[
                "/images/0/bufferView",
                "/textures/0/source",
                "/textures/0/sampler",
                "/textures/0/extensions/KHR_texture_basisu/source",
                "/materials/0/normalTexture/index",
                "/nodes/1/camera",
                "/nodes/1/extensions/KHR_lights_punctual/light",
                "/meshes/0/primitives/0/extensions/KHR_materials_variants/mappings/0/material",
                "/meshes/0/primitives/0/extensions/KHR_materials_variants/mappings/0/variants/0",
            ],
        ),
        (forest(), &["/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/SCALE"]),
    ];
    for (file, places) in places {
        for place in places {
            file.clone().set(place, json!(1u64 << 32)).assert_refused(Reference, place);
            file.clone().set(place, json!(-2)).assert_refused(Schema, place);
            file.clone().set(place, json!(0.5)).assert_refused(Schema, place);
        }
    }
    let channel = "/animations/0/channels/0";
    character().set(&format!("{channel}/sampler"), json!(9)).assert_refused(Reference, channel);
    let mut file = Fixture::triangle();
    file.channel("/materials/0/alphaCutoff", "STEP", &[0.0], &[[0.0f32]]);
    file.assert_refused(Reference, "/animations/0/channels/0/target");
}

#[test]
fn wrong_types_and_values_are_refused() {
    for (place, value) in [
        ("/nodes", json!({})),
        ("/nodes/0", json!(7)),
        ("/nodes/0/translation", json!([1, 2])),
        ("/scenes/0/name", json!(42)),
        ("/meshes/0/primitives", json!({})),
        ("/meshes/0/primitives/0/mode", json!(7)),
        ("/accessors/0/componentType", json!(5130)),
        ("/accessors/0/type", json!("VEC5")),
        ("/materials/0/pbrMetallicRoughness", json!([])),
        ("/materials/0/normalTexture/scale", json!("large")),
        ("/materials/0/normalTexture/extensions/KHR_texture_transform", json!(1)),
        ("/materials/0/normalTexture/extensions/KHR_texture_transform/texCoord", json!(64)),
        ("/cameras/0/type", json!("fisheye")),
        ("/animations/0/samplers/0/interpolation", json!("SMOOTH")),
    ] {
        showroom().set(place, value).assert_refused(Schema, place);
    }
}

#[test]
fn a_missing_property_is_reported_at_its_object() {
    for (place, key) in [
        ("", "asset"),
        ("/asset", "version"),
        ("/accessors/0", "count"),
        ("/cameras/0", "perspective"),
    ] {
        showroom().set(&format!("{place}/{key}"), json!(null)).assert_refused(Schema, place);
    }
    showroom().set("/buffers/1/byteLength", json!(4)).assert_refused(Schema, "/buffers/1");
}

#[test]
fn every_byte_range_is_checked_without_overflow() {
    for (place, key, value) in [
        ("/buffers/0", "byteLength", 37),
        ("/bufferViews/0", "byteLength", 37),
        ("/bufferViews/0", "byteOffset", 1),
        ("/bufferViews/0", "byteOffset", u64::MAX),
        ("/accessors/0", "count", 4),
        ("/accessors/0", "byteOffset", 1),
        ("/accessors/0", "byteOffset", u64::MAX),
    ] {
        Fixture::triangle()
            .set(&format!("{place}/{key}"), value.into())
            .assert_refused(OutOfRange, place);
    }
    for stride in [8, 16, u64::MAX] {
        Fixture::triangle()
            .set("/bufferViews/0/byteStride", stride.into())
            .assert_refused(OutOfRange, "/accessors/0");
    }
}
