//! What framing goes by, how tightly it fits, and the width of a file's camera.

use crate::fixture::{Fixture, TRIANGLE};
use crate::{assert_bounds, placed, posed, samples};
use fire_core::glam::{Quat, Vec2, Vec3};
use fire_core::*;
use fire_tests::content::random_vector;
use serde_json::json;

/// The corners of the rectangle that the points take in a picture from -1 to 1.
fn outline(points: &[Vec3], camera: &Camera, aspect_ratio: f32) -> (Vec2, Vec2) {
    let matrix = camera.view_projection(aspect_ratio);
    let seen = Bounds::of_points(points.iter().map(|&point| matrix.project_point3(point)));
    assert!(seen.min.z > 0.0 && seen.max.z < 1.0, "{seen:?} is clipped");
    (seen.min.truncate(), seen.max.truncate())
}

#[track_caller]
fn assert_tight(points: &[Vec3], camera: &Camera, aspect_ratio: f32) {
    let (min, max) = outline(points, camera, aspect_ratio);
    assert!((0.85..0.95).contains(&max.max(-min).max_element()), "{min} to {max}");
    assert!((min + max).abs().max_element() < 0.05, "{min} to {max} is off centre");
}

#[test]
fn any_shape_fills_the_picture_and_is_centred() {
    let mut rng = fastrand::Rng::with_seed(5);
    for (count, scale) in [(4, 1.0), (30, 1e-4), (300, 1e4), (150_000, 1.0)] {
        for is_round in [false, true] {
            let stretch = (random_vector(&mut rng).abs() + 0.2) * scale;
            let turn = Quat::from_scaled_axis(random_vector(&mut rng) * 3.0);
            let point = |_| {
                let point = random_vector(&mut rng);
                turn * (if is_round { point.normalize() } else { point } * stretch) + 3.0 * scale
            };
            let points: Vec<Vec3> = (0..count).map(point).collect();
            let hull: Hull = points.iter().copied().collect();
            assert!(hull.points().len() < 40_000);
            for size in [Extent::new(800, 600), Extent::new(200, 900), Extent::new(900, 400)] {
                let (ratio, direction) = (size.aspect_ratio(), random_vector(&mut rng));
                assert_tight(&points, &Orbit::framing(&hull, size).camera(), ratio);
                assert_tight(
                    &points,
                    &Camera::framing(&hull, direction, 0.6, ratio).unwrap(),
                    ratio,
                );
            }
        }
    }
}

#[test]
fn many_copies_are_framed_as_their_vertices_are() {
    let mut file = Fixture::triangle();
    let offset = |index: usize| [index % 40, index / 40 % 5, index / 200].map(|it| it as f32);
    let offsets: Vec<_> = (0..1000).map(offset).collect();
    let accessor = file.accessor(&offsets);
    file.set("/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/TRANSLATION", accessor.into());
    let hull = DrawListArena::new().freeze(&mut placed(&file.load()).0).hull();
    let corners = offsets.iter().flat_map(|&at| TRIANGLE.map(|it| Vec3::from(it) + Vec3::from(at)));
    let camera = Orbit::framing(&hull, Extent::new(64, 64)).camera();
    assert_tight(&Vec::from_iter(corners), &camera, 1.0);
}

#[test]
fn what_is_not_drawn_is_not_framed() {
    let far = [[50.0, 0.0, 0.0], [0.0, 60.0, 0.0], [0.0, 0.0, 70.0]];
    let with_node = |mut node: serde_json::Value| {
        let mut file = Fixture::triangle();
        (node["mesh"], node["translation"]) = (json!(1), json!([0, -100, 0]));
        file.set("/meshes/1/primitives/0/attributes/POSITION", json!(0));
        file.set("/nodes/1", node).set("/scenes/0/nodes/1", json!(1));
        file
    };
    let with_material = |material| {
        let mut file = with_node(json!({}));
        file.set("/materials/0", material).set("/meshes/1/primitives/0/material", json!(0));
        file
    };
    let with_indices = |indices: &[u16]| {
        Fixture::with_positions(&[TRIANGLE, far].concat()).indices(indices).clone()
    };
    let alpha = |alpha: f32| json!({"baseColorFactor": [1, 1, 1, alpha]});
    let files = [
        with_node(json!({"scale": [0, 0, 0]})),
        with_node(json!({"scale": [0, 1, 0]})),
        with_node(json!({"extensions": {"KHR_node_visibility": {"visible": false}}})),
        with_material(json!({"alphaMode": "BLEND", "pbrMetallicRoughness": alpha(0.0)})),
        with_material(json!({"alphaMode": "MASK", "pbrMetallicRoughness": alpha(0.4)})),
        with_indices(&[0, 1, 2]),
        with_indices(&[0, 1, 2, 3, 4, 4]),
    ];
    for file in files {
        let mut content = placed(&file.load()).0;
        assert_bounds(&mut content, [0.0; 3], [1.0, 1.0, 0.0]);
        let mut arena = DrawListArena::new();
        let draws = arena.freeze(&mut content);
        assert_eq!(draws.hull().bounds(), draws.exact_bounds());
    }
    let flattened = with_node(json!({"scale": [1, 1, 0]}));
    assert_bounds(&mut placed(&flattened.load()).0, [0.0, -100.0, 0.0], [1.0, 1.0, 0.0]);
}

#[test]
fn a_skin_is_framed_by_its_joints_whatever_the_scale_of_its_node() {
    let bounds =
        |file: &Fixture| DrawListArena::new().freeze(&mut placed(&file.load()).0).exact_bounds();
    let mut file = samples::skinned();
    let whole = bounds(&file);
    assert_eq!(bounds(file.set("/nodes/0/scale", json!([0, 0, 0]))), whole);
    let top = file.json["skins"][0]["joints"][0].clone();
    assert!(bounds(file.set(&format!("/nodes/{top}/scale"), json!([0, 0, 0]))).is_empty());
}

fn with_camera(camera: serde_json::Value) -> Fixture {
    let mut file = Fixture::triangle();
    file.set("/cameras/0", camera)
        .set("/nodes/1/camera", json!(0))
        .set("/scenes/0/nodes/1", json!(1));
    file
}

/// Half of what is seen one unit ahead.
fn half_size((content, copy): &(SceneContent, ModelInstance), aspect_ratio: f32) -> Vec2 {
    let camera = content.scene.camera(copy.node(1).unwrap()).unwrap().unwrap();
    let matrix = camera.view_projection(aspect_ratio);
    matrix.project_point3(Vec3::new(1.0, 1.0, -1.0)).truncate().recip()
}

#[test]
fn a_files_camera_shows_all_of_its_own_picture_in_any_other() {
    let yfov = std::f32::consts::FRAC_PI_2;
    let cameras = [
        ("perspective", "aspectRatio", json!({"yfov": yfov, "aspectRatio": 2, "znear": 0.1})),
        ("orthographic", "xmag", json!({"xmag": 2, "ymag": 1, "znear": 0, "zfar": 9})),
    ];
    for (kind, key, lens) in cameras {
        let mut file = with_camera(json!({"type": kind, kind: lens}));
        for (ratio, expected) in
            [(0.5, [2.0, 4.0]), (1.0, [2.0, 2.0]), (2.0, [2.0, 1.0]), (3.0, [3.0, 1.0])]
        {
            let found = half_size(&placed(&file.load()), ratio);
            assert!(found.abs_diff_eq(expected.into(), 1e-4), "{kind} at {ratio}: {found}");
        }
        file.channel(
            &format!("/cameras/0/{kind}/{key}"),
            "LINEAR",
            &[0.0, 1.0],
            &[[2.0f32], [4.0]],
        );
        assert!(half_size(&posed(&file.load(), 0.5), 1.0).abs_diff_eq(Vec2::splat(3.0), 1e-4));
    }
    let file =
        with_camera(json!({"type": "perspective", "perspective": {"yfov": yfov, "znear": 0.1}}));
    assert!(half_size(&placed(&file.load()), 0.5).abs_diff_eq(Vec2::new(0.5, 1.0), 1e-4));
}
