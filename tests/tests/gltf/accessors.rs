//! Every way that numbers can be stored.

use crate::fixture::{Component, Fixture, TRIANGLE};
use crate::{assert_near, first_mesh, samples};
use fire_core::glam::{Vec2, Vec3, Vec4, vec3};
use fire_core::gltf::LoadErrorKind;
use serde_json::json;

fn first_position<T: Component>(position: [T; 3], normalized: bool) -> Vec3 {
    let mut file = Fixture::with_positions(&[position; 3]);
    first_mesh(&file.set("/accessors/0/normalized", normalized.into()).load()).positions[0]
}

#[test]
fn quantized_numbers_follow_the_normalized_flag() {
    assert_near(first_position([-128i8, -127, 127], true), [-1.0, -1.0, 1.0]);
    assert_near(first_position([0u8, 51, 255], true), [0.0, 0.2, 1.0]);
    assert_near(first_position([-32768i16, 0, 32767], true), [-1.0, 0.0, 1.0]);
    assert_near(first_position([0u16, 13107, 65535], true), [0.0, 0.2, 1.0]);
    assert_near(first_position([-128i8, 0, 127], false), [-128.0, 0.0, 127.0]);
    assert_near(first_position([0u16, 300, 65535], false), [0.0, 300.0, 65535.0]);

    let mut file = Fixture::triangle();
    file.attribute("TEXCOORD_0", &[[-3i16, 4000]; 3]);
    assert_eq!(first_mesh(&file.load()).uv_sets[0], [Vec2::new(-3.0, 4000.0); 3]);
}

#[test]
fn interleaved_data_need_not_be_aligned_or_fill_its_last_stride() {
    let mut file = Fixture::triangle();
    let row = |index: u8| {
        [&[0xee, index * 51, 0, 255], bytemuck::cast_slice(&[f32::from(index), 2.0, 3.0]), &[0xee]]
            .concat()
    };
    let view = file.view(&[row(0), row(1), row(2)].concat()[..50]);
    file.set("/bufferViews/1/byteStride", json!(17));
    let accessor = |offset, code| json!({"bufferView": view, "byteOffset": offset, "componentType": code, "count": 3, "type": "VEC3"});
    file.set("/accessors", json!([accessor(4, 5126), accessor(1, 5121)]));
    file.primitive()["attributes"]["COLOR_0"] = 1.into();
    let mesh = first_mesh(&file.load());
    assert_eq!(mesh.positions, [0.0, 1.0, 2.0].map(|x| vec3(x, 2.0, 3.0)));
    assert_eq!(mesh.colors[2], Vec4::new(0.4, 0.0, 1.0, 1.0));
}

#[test]
fn a_stride_of_zero_means_tightly_packed() {
    let model = Fixture::triangle().set("/bufferViews/0/byteStride", json!(0)).load();
    assert_eq!(first_mesh(&model).positions, TRIANGLE.map(Vec3::from));
}

fn sparse_triangle(indices: [u16; 2]) -> Fixture {
    let mut file = Fixture::triangle();
    let indices = file.view(bytemuck::cast_slice(&indices));
    let values = file.view(bytemuck::cast_slice(&[9.0f32, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0]));
    let sparse = json!({"count": 2, "indices": {"bufferView": indices, "componentType": 5123},
        "values": {"bufferView": values, "byteOffset": 4}});
    file.set("/accessors/0/sparse", sparse);
    file
}

#[test]
fn sparse_values_replace_those_of_a_view_or_zeros() {
    let mut file = sparse_triangle([0, 2]);
    let (first, last) = (vec3(4.0, 5.0, 6.0), vec3(7.0, 8.0, 9.0));
    assert_eq!(first_mesh(&file.load()).positions, [first, Vec3::X, last]);
    file.set("/accessors/0/bufferView", json!(null));
    assert_eq!(first_mesh(&file.load()).positions, [first, Vec3::ZERO, last]);
    file.set("/accessors/0/sparse", json!(null));
    assert_eq!(first_mesh(&file.load()).positions, [Vec3::ZERO; 3]);
}

#[test]
fn sparse_data_out_of_range_is_refused() {
    sparse_triangle([0, 3])
        .assert_refused(LoadErrorKind::OutOfRange, "/accessors/0/sparse/indices");
    let mut file = sparse_triangle([0, 1]);
    file.set("/accessors/0/sparse/values/byteOffset", json!(8));
    file.assert_refused(LoadErrorKind::OutOfRange, "/accessors/0/sparse/values");
    file.set("/accessors/0/sparse/count", json!(4));
    file.assert_refused(LoadErrorKind::OutOfRange, "/accessors/0/sparse");
}

#[test]
fn the_columns_of_a_small_matrix_are_padded() {
    let mut file = Fixture::triangle();
    // Three columns of three bytes take twelve, so the view's 36 hold three matrices, not four.
    file.push(
        "accessors",
        json!({"bufferView": 0, "componentType": 5121, "count": 3, "type": "MAT3"}),
    );
    file.load();
    file.set("/accessors/1/count", json!(4))
        .assert_refused(LoadErrorKind::OutOfRange, "/accessors/1");
}

#[test]
fn draco_attributes_are_found_by_their_ids() {
    let mut file = samples::draco();
    // Exporters leave the count from before compression.
    file.set("/accessors/0/count", json!(5));
    let mesh = first_mesh(&file.load());
    assert_eq!((mesh.positions, mesh.indices), (TRIANGLE.map(Vec3::from).into(), vec![2, 0, 1]));
    assert_eq!(mesh.colors, [Vec4::new(1.0, 0.0, 0.2, 1.0); 3]);
    file.primitive()["extensions"]["KHR_draco_mesh_compression"]["attributes"]["POSITION"] =
        0.into();
    file.assert_refused(LoadErrorKind::InvalidData, crate::PRIMITIVE);
}

#[test]
fn meshopt_views_decode_under_both_extension_names() {
    let file = samples::meshopt();
    let mut older = file.clone();
    older.json = serde_json::from_str(&file.json.to_string().replace("KHR_", "EXT_")).unwrap();
    older.set(
        "/buffers/1",
        json!({"byteLength": 36, "uri": "absent.bin",
        "extensions": {"EXT_meshopt_compression": {"fallback": true}}}),
    );
    for file in [file, older] {
        let mesh = first_mesh(&file.load());
        assert_eq!(
            (mesh.positions, mesh.indices),
            (TRIANGLE.map(Vec3::from).into(), vec![0, 1, 2])
        );
        assert_eq!(mesh.normals, [Vec3::NEG_Y; 3]);
        assert!(
            mesh.colors[0].abs_diff_eq(Vec4::new(1.0, 0.0, 0.0, 1.0), 0.01),
            "{:?}",
            mesh.colors
        );
    }
}

#[test]
fn corrupt_compressed_data_is_refused() {
    for (mut file, place) in
        [(samples::draco(), crate::PRIMITIVE), (samples::meshopt(), "/bufferViews/0")]
    {
        file.binary[0] = 0x55;
        file.assert_refused(LoadErrorKind::InvalidData, place);
    }
}
