//! Models in map and Earth-centred coordinates.

use crate::fixture::{Fixture, TRIANGLE};
use crate::{placed, posed, samples};
use fire_core::glam::{DMat4, DQuat, DVec3, Vec3};
use fire_core::*;
use serde_json::json;

const FAR: DVec3 = DVec3::new(4_201_000.123, 168_000.456, 4_780_000.789);

/// In the file's coordinates.
fn bounds(content: &mut SceneContent) -> [DVec3; 2] {
    let Bounds { min, max } = DrawListArena::new().freeze(content).exact_bounds();
    [min, max].map(|corner| content.origin() + corner.as_dvec3())
}

#[track_caller]
fn assert_spans(content: &mut SceneContent, min: DVec3, size: [f64; 3]) {
    let [low, high] = bounds(content);
    let is_exact = low.abs_diff_eq(min, 1e-5) && (high - low).abs_diff_eq(size.into(), 1e-5);
    assert!(is_exact, "{low} to {high} is not {size:?} from {min}");
}

/// The file's only root becomes a child of `node`.
fn below(mut file: Fixture, mut node: serde_json::Value) -> Fixture {
    node["children"] = file.json["scenes"][0]["nodes"].clone();
    let index = file.push("nodes", node);
    file.set("/scenes/0/nodes", json!([index]));
    file
}

fn triangle_at(at: DVec3) -> Fixture {
    Fixture::triangle().set("/nodes/0/translation", json!(at.to_array())).clone()
}

/// With Cesium's centre, which has z up.
fn triangle_around(center: DVec3) -> Fixture {
    let mut file = Fixture::triangle();
    file.set("/extensions/CESIUM_RTC/center", json!(center.to_array()))
        .set("/extensionsRequired", json!(["CESIUM_RTC"]))
        .set("/extensionsUsed", json!(["CESIUM_RTC"]));
    file
}

#[test]
fn a_tile_with_a_higher_center_stands_on_its_neighbour() {
    let mut content = SceneContent::new();
    for center in [FAR, FAR + DVec3::Z] {
        content.add_model(&triangle_around(center).load()).unwrap();
    }
    assert_spans(&mut content, DVec3::new(FAR.x, FAR.z, -FAR.y), [1.0, 2.0, 0.0]);
}

#[test]
fn a_far_offset_keeps_its_digits_wherever_it_is() {
    let files = [
        triangle_around(DVec3::new(FAR.x, -FAR.z, FAR.y)),
        triangle_at(FAR),
        below(Fixture::triangle(), json!({"translation": FAR.to_array()})),
        below(Fixture::triangle(), json!({"matrix": DMat4::from_translation(FAR).to_cols_array()})),
        below(
            below(triangle_at(FAR * 0.25), json!({})),
            json!({"translation": (FAR * 0.75).to_array()}),
        ),
    ];
    for file in files {
        assert_spans(&mut placed(&file.load()).0, FAR, [1.0, 1.0, 0.0]);
    }
}

#[test]
fn far_offsets_may_be_turned_scaled_or_cancelled_above() {
    let z_up = DQuat::from_rotation_x(-std::f64::consts::FRAC_PI_2);
    let turned = below(triangle_at(FAR), json!({"rotation": z_up.to_array(), "scale": [2, 2, 2]}));
    assert_spans(&mut placed(&turned.load()).0, z_up * FAR * 2.0 - DVec3::Z * 2.0, [2.0, 0.0, 2.0]);

    let model = below(triangle_at(FAR), json!({"translation": (0.3 - FAR).to_array()})).load();
    assert_eq!(model.origin(), DVec3::ZERO);
    assert_spans(&mut placed(&model).0, DVec3::splat(0.3), [1.0, 1.0, 0.0]);
}

#[test]
fn far_vertices_are_brought_near() {
    let (at, turn) = (FAR.round(), DQuat::from_rotation_y(0.7));
    let mut file =
        Fixture::with_positions(&TRIANGLE.map(|it| (Vec3::from(it) + at.as_vec3()).to_array()));
    file.set("/nodes/0/rotation", json!(turn.to_array()));
    let (sine, cosine) = 0.7_f64.sin_cos();
    assert_spans(&mut placed(&file.load()).0, turn * at - DVec3::Z * sine, [cosine, 1.0, sine]);
}

#[test]
fn clips_skins_and_cameras_come_along() {
    let far = json!({"translation": FAR.to_array()});
    for time in [0.0, 0.4] {
        let [low, high] = bounds(&mut posed(&samples::character().load(), time).0);
        let model = below(samples::character(), far.clone()).load();
        assert_spans(&mut posed(&model, time).0, FAR + low, (high - low).into());
    }

    let mut file = triangle_at(FAR.round());
    let keys = [0.0, 1.0].map(|x| (FAR.round() + DVec3::X * x).as_vec3().to_array());
    file.channel("0/translation", "LINEAR", &[0.0, 1.0], &keys);
    file.set(
        "/cameras/0",
        json!({"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}),
    );
    file.set("/nodes/1", json!({"camera": 0, "translation": FAR.to_array()}))
        .set("/scenes/0/nodes/1", json!(1));
    let (mut content, copy) = posed(&file.load(), 0.1);
    assert_spans(&mut content, FAR.round() + DVec3::X * 0.1, [1.0, 1.0, 0.0]);
    let eye = content.scene.camera(copy.node(1).unwrap()).unwrap().unwrap().position();
    assert!((content.origin() + eye.as_dvec3()).abs_diff_eq(FAR, 1e-5));
}

#[test]
fn far_models_lie_where_they_belong_beside_each_other() {
    let mut content = placed(&triangle_at(FAR).load()).0;
    let second = content.add_model(&triangle_at(FAR + DVec3::X * 7.3).load()).unwrap();
    assert_spans(&mut content, FAR, [8.3, 1.0, 0.0]);
    content.scene.set_translation(second.root(), Vec3::X).unwrap();
    assert_spans(&mut content, FAR, [9.3, 1.0, 0.0]);
}

#[test]
fn near_and_large_models_and_a_chosen_origin_keep_the_files_coordinates() {
    assert_eq!(triangle_at(DVec3::splat(3000.0)).load().origin(), DVec3::ZERO);
    assert_eq!(
        triangle_at(FAR).set("/nodes/0/scale", json!([1e6, 1e6, 1e6])).load().origin(),
        DVec3::ZERO
    );
    let mut content = SceneContent::new();
    content.set_origin(DVec3::ZERO);
    content.add_model(&triangle_at(FAR.round()).load()).unwrap();
    assert_eq!(DrawListArena::new().freeze(&mut content).exact_bounds().min, FAR.round().as_vec3());
}
