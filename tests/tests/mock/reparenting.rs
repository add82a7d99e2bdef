//! Reparenting that keeps a node where it is.

use fire_core::glam::{Quat, Vec3};
use fire_core::*;
use fire_tests::content::random_vector;

#[test]
fn no_node_moves_under_turned_mirrored_and_stretched_parents() {
    let (mut content, mut rng) = (SceneContent::new(), fastrand::Rng::with_seed(4));
    let mut nodes: Vec<NodeId> = Vec::new();
    for _ in 0..20 {
        let transform = Transform {
            translation: random_vector(&mut rng),
            rotation: Quat::from_scaled_axis(random_vector(&mut rng) * 2.0),
            scale: random_vector(&mut rng).map(|it| it * 0.5 + 0.8 * it.signum()),
        };
        let parent = nodes.get(rng.usize(..=nodes.len())).copied();
        nodes.push(content.scene.add_node(parent, transform).unwrap());
    }
    let worlds = Vec::from_iter(nodes.iter().map(|&it| content.scene.world_transform(it).unwrap()));
    let (mut arena, mut moved) = (DrawListArena::new(), 0);
    for _ in 0..100 {
        let (node, parent) = (nodes[rng.usize(..20)], nodes.get(rng.usize(..24)).copied());
        match content.scene.set_parent_in_place(node, parent) {
            Ok(()) => moved += usize::from(content.scene.parent(node) == Ok(parent)),
            Err(error) => assert_eq!(error, SceneError::Cycle(node)),
        }
        let draws = arena.freeze(&mut content);
        for (&node, world) in nodes.iter().zip(&worlds) {
            assert!(draws.world_transform(node).unwrap().abs_diff_eq(*world, 1e-4));
        }
    }
    assert!(moved > 60, "{moved}");
}

#[test]
fn a_parent_that_cannot_be_undone_is_refused_and_nothing_changes() {
    let mut scene = Scene::new();
    let transform = Transform::from_translation(Vec3::ONE);
    let node = scene.add_node(None, transform).unwrap();
    let flat = Transform {
        rotation: Quat::from_rotation_x(0.3),
        scale: Vec3::ONE.with_y(0.0),
        ..transform
    };
    let flat = scene.add_node(None, flat).unwrap();
    assert_eq!(scene.set_parent_in_place(node, flat), Err(SceneError::InvalidTransform));
    scene.remove_node(flat).unwrap();
    assert_eq!(scene.set_parent_in_place(node, flat), Err(SceneError::UnknownNode(flat)));
    assert_eq!((scene.parent(node), scene.transform(node)), (Ok(None), Ok(transform)));
}

#[test]
fn a_far_ancestor_that_is_kept_costs_no_precision() {
    let mut scene = Scene::new();
    let far = scene.add_node(None, Transform::from_translation(Vec3::splat(1e30))).unwrap();
    let [hand, prop] =
        [0.25, 1.0].map(|x| scene.add_node(far, Transform::from_translation(Vec3::X * x)).unwrap());
    scene.set_parent_in_place(prop, hand).unwrap();
    assert_eq!(scene.transform(prop), Ok(Transform::from_translation(Vec3::X * 0.75)));
}
