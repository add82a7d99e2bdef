//! Valid files that between them use every part of the loader. The fuzzer starts from these too.

use crate::fixture::{Fixture, TRIANGLE, draco_triangle, ktx2_of, plain_image, uastc_ktx2};
use image::ImageFormat;
use meshoptimizer_rs::{Workspace, codec};
use serde_json::{Value, json};

pub fn all() -> Vec<(&'static str, Fixture)> {
    vec![
        ("character", character()),
        ("showroom", showroom()),
        ("forest", forest()),
        ("draco", draco()),
        ("meshopt", meshopt()),
        ("ktx2", image_in("KHR_texture_basisu", &uastc_ktx2([200, 100, 50, 255]))),
        ("bc1", Fixture::with_image(&ktx2_of(131, [5, 3], 0, &[&[7; 16], &[9; 8]], b""))),
        ("webp", image_in("EXT_texture_webp", &plain_image([9, 8, 7], ImageFormat::WebP))),
        ("jpeg", Fixture::with_image(&plain_image([9, 8, 7], ImageFormat::Jpeg))),
    ]
}

/// A triangle whose first vertex follows the joint "hip" at (0, 0, 5), its second "knee" one above
/// that, and its third both equally. The rest pose is the bind pose moved by 5 along z.
pub fn skinned() -> Fixture {
    let mut file = Fixture::triangle();
    file.attribute("JOINTS_0", &[[0u8, 0, 0, 0], [1, 0, 0, 0], [0, 1, 0, 0]]);
    file.attribute(
        "WEIGHTS_0",
        &[[1.0f32, 0.0, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0], [0.5, 0.5, 0.0, 0.0]],
    );
    file.push("nodes", json!({"name": "hip", "translation": [0, 0, 5], "children": [2]}));
    file.push("nodes", json!({"name": "knee", "translation": [0, 1, 0]}));
    let lowered =
        |y: f32| [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, -y, 0.0, 1.0];
    let matrices = file.accessor(&[lowered(0.0), lowered(1.0)]);
    file.push("skins", json!({"joints": [1, 2], "inverseBindMatrices": matrices, "skeleton": 1}));
    file.set("/nodes/0/skin", json!(0)).set("/scenes/0/nodes", json!([0, 1]));
    file
}

/// Skinned and morphed, with a clip of every interpolation.
pub fn character() -> Fixture {
    let mut file = skinned();
    file.morph_target(&[[0.0, 0.0, 1.0]; 3]);
    let (indices, values) = (file.view(&[2]), file.view(bytemuck::cast_slice(&[0.0f32, 3.0, 0.0])));
    let sparse = json!({"count": 1, "indices": {"bufferView": indices, "componentType": 5121},
        "values": {"bufferView": values}});
    let offsets = file.push(
        "accessors",
        json!({"componentType": 5126, "count": 3, "type": "VEC3", "sparse": sparse}),
    );
    file.set("/meshes/0/primitives/0/targets/1/POSITION", offsets.into());
    file.set("/meshes/0/weights", json!([0.5, 0]));
    file.channel("2/rotation", "LINEAR", &[0.0, 2.0], &[[0i16, 0, 0, 32767], [0, 0, 32767, 0]]);
    file.channel("1/translation", "CUBICSPLINE", &[0.0, 1.0], &[[1.0f32, 0.0, 0.0]; 6]);
    file.channel("1/scale", "STEP", &[0.0, 1.0], &[[1.0f32; 3], [2.0; 3]]);
    file.channel("0/weights", "LINEAR", &[0.0, 1.0], &[[0.0f32], [1.0], [1.0], [0.0]]);
    file.set("/animations/0/name", json!("kick"));
    file
}

/// A textured, layered material with a variant, a light and a camera, all animated by pointers.
pub fn showroom() -> Fixture {
    let mut file = Fixture::with_image(&plain_image([128, 128, 255], ImageFormat::Png));
    file.attribute("NORMAL", &[[0.0f32, 0.0, 1.0]; 3]);
    file.indices(&[0u16, 1, 2]);
    file.push("samplers", json!({"magFilter": 9728, "minFilter": 9987, "wrapS": 33071}));
    let transform =
        json!({"KHR_texture_transform": {"offset": [0.5, 0], "rotation": 1, "texCoord": 0}});
    file.set("/textures/0/sampler", json!(0))
        .set(
            "/materials/0/normalTexture",
            json!({"index": 0, "scale": 0.5, "extensions": transform}),
        )
        .set("/materials/0/extensions/KHR_materials_volume", json!({"attenuationDistance": 2}))
        .set(
            "/materials/1",
            json!({"name": "red", "alphaMode": "MASK", "emissiveFactor": [1, 0, 0]}),
        )
        .set(
            "/extensions/KHR_materials_variants/variants",
            json!([{"name": "Glowing"}, {"name": "Plain"}]),
        )
        .set(
            "/extensions/KHR_lights_punctual/lights/0",
            json!({"type": "spot", "range": 9, "spot": {}}),
        )
        .set("/cameras/0", json!({"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}))
        .set(
            "/nodes/1",
            json!({"name": "rig", "camera": 0, "extras": {"lens": 35},
            "extensions": {"KHR_lights_punctual": {"light": 0}}}),
        )
        .set("/scenes/0/nodes", json!([0, 1]));
    file.primitive()["extensions"] =
        json!({"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [0]}]}});
    let offset = "/materials/0/normalTexture/extensions/KHR_texture_transform/offset";
    let light = "/extensions/KHR_lights_punctual/lights/0";
    let times = [0.0, 2.0];
    file.channel(
        "/materials/0/pbrMetallicRoughness/baseColorFactor",
        "LINEAR",
        &times,
        &[[1.0f32; 4], [0.0; 4]],
    )
    .channel(offset, "LINEAR", &times, &[[0.0f32, 0.0], [2.0, 4.0]])
    .channel(&format!("{light}/intensity"), "LINEAR", &times, &[[10.0f32], [30.0]])
    .channel(&format!("{light}/spot/innerConeAngle"), "LINEAR", &times, &[[1.0f32], [1.0]])
    .channel(&format!("{light}/spot/outerConeAngle"), "LINEAR", &times, &[[1.25f32], [1.25]])
    .channel("/cameras/0/perspective/yfov", "LINEAR", &times, &[[1.0f32], [0.5]])
    .channel(
        "/nodes/0/extensions/KHR_node_visibility/visible",
        "STEP",
        &[0.0, 1.5],
        &[[1u8], [0]],
    );
    file
}

/// A strip with two GPU instances, under a node that a matrix moves by 10 along x.
pub fn forest() -> Fixture {
    let mut file = Fixture::triangle();
    file.primitive()["mode"] = 5.into();
    let attributes = json!({
        "TRANSLATION": file.accessor(&[[0.0f32, 0.0, 0.0], [0.0, 0.0, 4.0]]),
        "ROTATION": file.accessor(&[[0.0f32, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 0.0]]),
        "SCALE": file.accessor(&[[1.0f32; 3], [3.0; 3]]),
    });
    file.set("/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes", attributes)
        .set(
            "/nodes/1",
            json!({"children": [0], "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 10, 0, 0, 1]}),
        )
        .set("/scenes/0/nodes", json!([1]));
    file
}

pub fn draco() -> Fixture {
    let mut file = Fixture::empty();
    let view = file.view(&draco_triangle(&TRIANGLE, &[[255, 0, 51, 255]; 3]));
    file.push("accessors", json!({"componentType": 5126, "count": 3, "type": "VEC3"}));
    file.push(
        "accessors",
        json!({"componentType": 5121, "normalized": true, "count": 3, "type": "VEC4"}),
    );
    file.push("accessors", json!({"componentType": 5123, "count": 3, "type": "SCALAR"}));
    let extension = json!({"bufferView": view, "attributes": {"POSITION": 7, "COLOR_0": 3}});
    *file.primitive() = json!({"attributes": {"POSITION": 0, "COLOR_0": 1}, "indices": 2,
        "extensions": {"KHR_draco_mesh_compression": extension}});
    file.set("/nodes/0/mesh", json!(0))
        .set("/extensionsRequired", json!(["KHR_draco_mesh_compression"]));
    file
}

/// Every view is compressed, with a mode and filter of its own, into a fallback buffer.
pub fn meshopt() -> Fixture {
    let work = &mut Workspace::default();
    let positions = codec::encode_filter_exp(
        3,
        12,
        16,
        TRIANGLE.as_flattened(),
        codec::ExpMode::Separate,
        work,
    );
    let normals = codec::encode_filter_oct(3, 4, 8, &[0.0, -1.0, 0.0, 0.0].repeat(3), work);
    let colors = codec::encode_filter_color(3, 4, 8, &[1.0, 0.0, 0.0, 1.0].repeat(3), work);
    let mut file = Fixture::empty();
    let mut add = |bytes: Vec<u8>, mut codec: Value, component: u32, shape: &str| {
        let view = file.view(&bytes);
        let source = file.json["bufferViews"][view].take();
        codec
            .as_object_mut()
            .expect("an object")
            .extend(source.as_object().expect("an object").clone());
        codec["count"] = 3.into();
        let stride = codec["byteStride"].as_u64().expect("a stride");
        file.json["bufferViews"][view] = json!({"buffer": 1, "byteLength": 3 * stride, "byteStride": stride,
            "extensions": {"KHR_meshopt_compression": codec}});
        file.push(
            "accessors",
            json!({"bufferView": view, "componentType": component, "count": 3, "type": shape}),
        );
    };
    for (bytes, stride, filter, component, shape) in [
        (positions, 12, "EXPONENTIAL", 5126, "VEC3"),
        (normals, 4, "OCTAHEDRAL", 5120, "VEC3"),
        (colors, 4, "COLOR", 5121, "VEC4"),
    ] {
        let bytes = codec::encode_vertex_buffer(
            &bytes.expect("filtered"),
            3,
            stride,
            Default::default(),
            work,
        );
        let codec = json!({"mode": "ATTRIBUTES", "filter": filter, "byteStride": stride});
        add(bytes.expect("encoded"), codec, component, shape);
    }
    let indices =
        codec::encode_index_buffer(&[0, 1, 2], Default::default(), work).expect("encoded");
    add(indices, json!({"mode": "TRIANGLES", "byteStride": 2}), 5123, "SCALAR");
    *file.primitive() =
        json!({"attributes": {"POSITION": 0, "NORMAL": 1, "COLOR_0": 2}, "indices": 3});
    file.set("/buffers/1/byteLength", json!(36)).set("/nodes/0/mesh", json!(0));
    file
}

/// A texture whose only image is named by `extension`.
pub fn image_in(extension: &str, bytes: &[u8]) -> Fixture {
    let mut file = Fixture::with_image(bytes);
    file.set("/textures/0", json!({"extensions": {extension: {"source": 0}}}));
    file.set("/extensionsRequired", json!([extension]));
    file
}
