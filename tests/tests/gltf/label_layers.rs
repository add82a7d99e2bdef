//! Which primitives the loader takes for labels.

use crate::fixture::Fixture;
use crate::placed;
use fire_core::glam::{Quat, Vec3};
use serde_json::{Value, json};

const OPAQUE: usize = 0;
const BLENDED: usize = 1;

/// A square around `(x, y, z)` that faces +z.
fn square([x, y, z]: [f32; 3], half: f32) -> Vec<[f32; 3]> {
    let corners = [(-1, -1), (1, -1), (1, 1), (-1, -1), (1, 1), (-1, 1)];
    corners.map(|(u, v)| [x + u as f32 * half, y + v as f32 * half, z]).into()
}

fn reversed(corners: Vec<[f32; 3]>) -> Vec<[f32; 3]> {
    corners.into_iter().rev().collect()
}

/// The front, at z = 0, and the back of a box.
fn slab(half: f32) -> Vec<[f32; 3]> {
    [square([0.0; 3], half), reversed(square([0.0, 0.0, -1.0], half))].concat()
}

/// A node and a mesh for each part, below one root that is turned and moved.
fn file_of(parts: &[(Vec<[f32; 3]>, usize)]) -> Fixture {
    let mut file = Fixture::empty();
    file.set("/materials", json!([{}, {"alphaMode": "BLEND"}]));
    for (corners, material) in parts {
        let attributes = json!({"POSITION": file.accessor(corners)});
        let primitive = json!({"attributes": attributes, "material": material});
        let mesh = file.push("meshes", json!({"primitives": [primitive]}));
        file.push("nodes", json!({"mesh": mesh}));
    }
    let turn = Quat::from_axis_angle(Vec3::ONE.normalize(), 0.8).to_array();
    let children = Vec::from_iter(0..parts.len());
    file.push("nodes", json!({"children": children, "rotation": turn, "translation": [3, 4, 5]}));
    file
}

/// Of each geometry, in the file's order.
fn layers_in(file: &Fixture) -> Vec<u8> {
    file.load().assets().meshes().map(|(_, mesh)| mesh.data().label_layer).collect()
}

fn layers(parts: &[(Vec<[f32; 3]>, usize)]) -> Vec<u8> {
    layers_in(&file_of(parts))
}

fn centered(half: f32, material: usize) -> (Vec<[f32; 3]>, usize) {
    (square([0.0; 3], half), material)
}

#[test]
fn the_smaller_is_on_top_whatever_the_order_in_the_file() {
    let (wall, beside) = ((slab(4.0), OPAQUE), (square([3.0, 3.0, 0.0], 0.5), OPAQUE));
    let parts =
        [centered(0.5, OPAQUE), wall, centered(2.0, BLENDED), centered(1.0, BLENDED), beside];
    assert_eq!(layers(&parts), [3, 0, 1, 2, 1]);
    let stack = [7.0, 6.0, 5.0, 4.0, 3.0, 2.0].map(|half| centered(half, OPAQUE));
    assert_eq!(layers(&stack), [0, 1, 2, 3, 4, 4]);
}

#[test]
fn of_two_as_large_the_blended_or_else_the_later_is_on_top() {
    assert_eq!(layers(&[centered(1.0, BLENDED), centered(1.0, OPAQUE)]), [1, 0]);
    assert_eq!(layers(&[centered(1.0, OPAQUE), (square([1.0, 0.5, 0.0], 1.0), OPAQUE)]), [0, 1]);
}

#[test]
fn what_only_touches_or_is_near_is_no_label() {
    let standing_box = [reversed(square([0.0; 3], 3.0)), square([0.0, 0.0, 1.0], 3.0)].concat();
    let ring = [[-2.0, 0.0], [2.0, 0.0], [0.0, -2.0], [0.0, 2.0]];
    let others = [
        ("a box that stands on it", standing_box),
        ("a larger tile beside it", square([3.0, 0.0, 0.0], 2.0)),
        ("tiles around it", ring.map(|[x, y]| square([x, y, 0.0], 1.0)).concat()),
        ("a wall just behind", square([0.0, 0.0, -0.001], 3.0)),
        ("a wall just in front", square([0.0, 0.0, 0.001], 3.0)),
        (
            "a small flush face of a large thing",
            [square([0.0; 3], 0.9), square([0.0, 0.0, -1.0], 9.0)].concat(),
        ),
    ];
    for (name, other) in others {
        assert_eq!(layers(&[centered(1.0, OPAQUE), (other, OPAQUE)]), [0, 0], "{name}");
    }
    assert_eq!(layers(&[centered(1.0, OPAQUE), centered(3.0, BLENDED)]), [0, 0], "a stain");
}

#[test]
fn a_wall_and_its_label_may_share_a_geometry_and_be_mirrored() {
    for (scale, expected) in [([0.2, 0.2, 1.0], 1), ([-0.2, 0.2, 1.0], 1), ([0.2, 0.2, -1.0], 0)] {
        let mut file = file_of(&[centered(1.0, OPAQUE), centered(1.0, OPAQUE)]);
        file.set("/meshes/1/primitives/0/attributes/POSITION", Value::from(0));
        let model = file.set("/nodes/1/scale", json!(scale)).load();
        let (content, instance) = placed(&model);
        let layer = |node| {
            let drawable = content.scene.drawables(instance.node(node).unwrap()).unwrap().next();
            content.assets.mesh(drawable.unwrap().mesh).unwrap().data().label_layer
        };
        assert_eq!([layer(0), layer(1)], [0, expected], "{scale:?}");
    }
}

#[test]
fn thousands_of_labels_on_a_fine_wall_are_all_found() {
    let grid = |side: u32, step: f32, half: f32| {
        let at = move |index: u32| (index as f32 + 0.5) * step;
        (0..side * side).map(move |it| square([at(it % side), at(it / side), 0.0], half))
    };
    let mut parts = Vec::from_iter(grid(50, 2.0, 0.7).map(|label| (label, OPAQUE)));
    parts.push((grid(100, 1.0, 0.5).flatten().collect(), OPAQUE));
    assert_eq!(layers(&parts), [vec![1; 2500], vec![0]].concat());
}

#[test]
fn a_heap_too_deep_to_search_gets_the_same_layers_every_time() {
    let parts = Vec::from_iter((0..3000).map(|_| centered(1.0, OPAQUE)));
    let found = layers(&parts);
    assert_eq!((found[0], found[2999]), (0, 4));
    assert!(found == layers(&parts));
}
