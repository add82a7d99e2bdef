//! Hierarchies, scenes, instances, cameras, lights and labels.

use crate::fixture::Fixture;
use crate::{assert_bounds, placed, posed, samples};
use fire_core::gltf::LoadErrorKind;
use fire_core::{DrawListArena, ItemKind, Light, LightKind, Projection, SceneContent, WarningKind};
use serde_json::json;

#[test]
fn transforms_scale_then_rotate_then_translate_from_child_to_parent() {
    let mut file = Fixture::triangle();
    // The rotation, a quarter turn about z, is not of unit length.
    file.set(
        "/nodes/0",
        json!({"mesh": 0, "scale": [2, -3, 1], "rotation": [0, 0, 5, 5], "translation": [1, 0, 0]}),
    );
    file.set("/nodes/1", json!({"children": [0], "scale": [10, 1, 1]}))
        .set("/scenes/0/nodes", json!([1]));
    assert_bounds(&mut placed(&file.load()).0, [10.0, 0.0, 0.0], [40.0, 2.0, 0.0]);
}

#[test]
fn a_matrix_keeps_its_mirror_shear_or_flat_axis() {
    for (matrix, min, max) in [
        (
            json!([-1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 2, 0, 1]),
            [-1.0, 2.0, 0.0],
            [0.0, 3.0, 0.0],
        ),
        (json!([1, 0, 0, 0, 3, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]), [0.0; 3], [3.0, 1.0, 0.0]),
        (json!([0, 0, 2, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1]), [0.0; 3], [0.0, 0.0, 2.0]),
    ] {
        assert_bounds(
            &mut placed(&Fixture::triangle().set("/nodes/0/matrix", matrix).load()).0,
            min,
            max,
        );
    }
}

#[test]
fn exact_bounds_are_of_turned_vertices_and_not_of_a_turned_box() {
    let (sine, cosine) = std::f32::consts::FRAC_PI_8.sin_cos();
    let model = Fixture::triangle().set("/nodes/0/rotation", json!([0, 0, sine, cosine])).load();
    let reach = std::f32::consts::FRAC_1_SQRT_2;
    assert_bounds(&mut placed(&model).0, [-reach, 0.0, 0.0], [reach, reach, 0.0]);
}

#[test]
fn the_default_scene_is_the_named_one_the_first_or_all_roots() {
    let mut file = Fixture::triangle();
    file.set("/nodes/1", json!({"mesh": 0}))
        .set("/scenes/1/nodes", json!([1]))
        .set("/scenes/2", json!({}));
    let placed_nodes =
        |file: &Fixture| Vec::from_iter(placed(&file.load()).1.nodes().map(|(index, _)| index));
    assert_eq!(placed_nodes(&file), [0]);
    assert_eq!(placed_nodes(file.set("/scene", json!(1))), [1]);
    assert_eq!(placed_nodes(file.set("/scene", json!(2))), [0; 0]);
    assert_eq!(placed_nodes(file.set("/scene", json!(null)).set("/scenes", json!([]))), [0, 1]);
    assert_eq!(placed_nodes(&Fixture::empty()), [0; 0]);
}

#[test]
fn a_node_that_is_listed_twice_is_placed_once() {
    let mut file = Fixture::triangle();
    file.set("/nodes/1/children", json!([0, 0])).set("/nodes/2/children", json!([1]));
    file.set("/scenes/0/nodes", json!([0, 2, 2]));
    let repairs = ["/nodes/1/children", "/scenes/0"].map(|place| (WarningKind::Repaired, place));
    let (content, copy) = placed(&file.load_warning(&repairs));
    assert_eq!(content.scene.node_count(), 4);
    assert_eq!(content.scene.parent(copy.node(0).unwrap()), Ok(copy.node(1)));
}

#[test]
fn cycles_and_second_parents_are_refused_even_outside_the_scene() {
    for (nodes, place) in [
        (json!([{}, {"children": [1]}]), "/nodes/1"),
        (json!([{}, {"children": [2]}, {"children": [1, 0]}]), "/nodes/2"),
        (json!([{}, {"children": [0]}, {"children": [0]}]), "/nodes/2/children"),
    ] {
        Fixture::triangle().set("/nodes", nodes).assert_refused(LoadErrorKind::Hierarchy, place);
    }
}

#[test]
fn a_very_deep_chain_needs_no_stack() {
    const DEPTH: usize = 70_000;
    let mut file = Fixture::triangle();
    let links = (1..=DEPTH).map(|child| json!({"children": [child], "translation": [0, 0, 1]}));
    let bytes = file.set("/nodes", links.chain([json!({"mesh": 0})]).collect()).glb();
    let thread = std::thread::Builder::new().stack_size(256 << 10).spawn(move || {
        let (mut content, copy) = placed(&crate::load_bytes(&bytes).unwrap());
        assert_bounds(&mut content, [0.0, 0.0, DEPTH as f32], [1.0, 1.0, DEPTH as f32]);
        content.remove_model(&copy).unwrap();
    });
    thread.unwrap().join().unwrap();
}

#[test]
fn gpu_instances_sit_below_their_node_and_take_its_morph_weights() {
    let mut file = samples::forest();
    let (mut content, copy) = placed(&file.load());
    assert_eq!(DrawListArena::new().freeze(&mut content).items().count(), 2);
    assert_eq!((copy.nodes().count(), copy.node(2)), (2, None));
    assert_bounds(&mut content, [7.0, -3.0, 0.0], [11.0, 1.0, 4.0]);

    file.morph_target(&[[0.0, 0.0, 1.0]; 3]);
    file.channel("0/weights", "STEP", &[0.0], &[[1.0f32]]);
    assert_bounds(&mut posed(&file.load(), 0.0).0, [7.0, -3.0, 1.0], [11.0, 1.0, 7.0]);
}

#[test]
fn an_invisible_node_hides_its_descendants() {
    let mut file = samples::forest();
    file.set("/nodes/1/extensions/KHR_node_visibility/visible", json!(false));
    assert!(DrawListArena::new().freeze(&mut placed(&file.load()).0).exact_bounds().is_empty());
}

#[test]
fn cameras_and_lights_reach_their_nodes_and_useless_ones_are_skipped() {
    let mut file = samples::showroom();
    file.set(
        "/cameras/1",
        json!({"type": "orthographic", "orthographic": {"xmag": 9, "ymag": 2, "zfar": 5}}),
    );
    file.set("/cameras/2", json!({"type": "perspective", "perspective": {"yfov": 1, "znear": 0}}));
    file.set("/nodes/0/camera", json!(1))
        .set("/nodes/2/camera", json!(2))
        .set("/scenes/0/nodes/2", json!(2));
    let (content, copy) = placed(&file.load_warning(&[(WarningKind::Skipped, "/cameras/2")]));
    let cameras = copy
        .cameras()
        .map(|(index, node)| (index, content.scene.projection(node).unwrap().unwrap()));
    let flat = Projection::Orthographic { half_height: 2.0, near: 0.0, far: 5.0 };
    assert_eq!(Vec::from_iter(cameras), [(1, flat), (0, Projection::perspective(1.0, 0.1))]);

    let mut spot = Light::new(
        LightKind::Spot { inner_angle: 0.0, outer_angle: std::f32::consts::FRAC_PI_4 },
        1.0,
    );
    spot.range = Some(9.0);
    assert_eq!(content.scene.light(copy.node(1).unwrap()), Ok(Some(spot)));
}

#[test]
fn names_and_extras_can_be_searched() {
    let mut file = samples::showroom();
    let model = file.set("/asset/extras", json!({"author": "A \"B\"", "tags": [1, 2]})).load();
    assert_eq!(
        (model.find(ItemKind::Material, "red"), model.find(ItemKind::Mesh, "red")),
        (Some(1), None)
    );
    let asset = &model.labels(ItemKind::Asset)[0];
    assert_eq!(
        [asset.extra("author"), asset.extra("tags"), asset.extra("x")],
        [Some("A \"B\"".into()), Some("[1,2]".into()), None]
    );
    assert_eq!(model.labels(ItemKind::Node)[1].extras(), Some(r#"{"lens":35}"#));

    let mut content = SceneContent::new();
    let copy = content.add_model(&model).unwrap();
    assert_eq!(content.scene.find_node("rig").unwrap(), copy.node(1).unwrap());
}
