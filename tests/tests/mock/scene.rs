//! The scene's rules, its draw list and the dependency key.

use fire_core::glam::{Affine3A, Quat, Vec3};
use fire_core::*;
use fire_tests::content::{add_drawable, place};
use fire_tests::model::ModelledScene;

const STEP: Transform = Transform::from_translation(Vec3::X);

#[test]
fn random_edits_agree_with_a_naive_model() {
    for seed in 0..60 {
        let mut scene = ModelledScene::new(seed);
        let mut arena = DrawListArena::with_workers(Workers::new(1));
        for round in 0..40 {
            scene.edit(1 + round % 13);
            scene.assert_agrees(&mut arena);
        }
    }
}

#[test]
fn large_scenes_resolved_on_four_threads_agree_with_a_naive_model() {
    let mut arena = DrawListArena::with_workers(Workers::new(4));
    for seed in 0..2 {
        let mut scene = ModelledScene::new(seed);
        scene.grow(40_000);
        for edits in [0, 1, 30, 0, 3] {
            scene.edit(edits);
            scene.assert_agrees(&mut arena);
            scene.move_roots();
            scene.assert_agrees(&mut arena);
        }
    }
}

#[test]
fn a_chain_too_deep_for_recursion_is_resolved_hidden_and_removed() {
    let mut content = SceneContent::new();
    let drawable = add_drawable(&mut content);
    let root = content.scene.add_node(None, STEP).unwrap();
    let tip = (1..200_000).fold(root, |parent, _| content.scene.add_node(parent, STEP).unwrap());
    content.scene.set_drawables(tip, &[drawable]).unwrap();
    let mut arena = DrawListArena::new();
    let item = arena.freeze(&mut content).items().next().unwrap();
    assert_eq!(item.world_transform.translation.x, 200_000.0);
    content.scene.set_visible(root, false).unwrap();
    assert_eq!(arena.freeze(&mut content).items().count(), 0);
    content.scene.remove_node(root).unwrap();
    assert_eq!(content.scene.node_count(), 0);
}

#[test]
fn a_node_has_its_id_from_insertion_and_parents_come_first() {
    let mut scene = Scene::new();
    let [first, second] = [(); 2].map(|()| scene.add_node(None, STEP).unwrap());
    let child = scene.add_node(first, STEP).unwrap();
    assert_eq!(scene.nodes().collect::<Vec<_>>(), [first, child, second]);
    assert_eq!(scene.parent(child), Ok(Some(first)));
    assert_eq!(scene.world_transform(child).unwrap().translation.x, 2.0);
}

#[test]
fn stale_and_foreign_nodes_are_errors() {
    let mut scene = Scene::new();
    let stale = scene.add_node(None, STEP).unwrap();
    scene.remove_node(stale).unwrap();
    let live = scene.add_node(None, STEP).unwrap();
    for node in [stale, Scene::new().add_node(None, STEP).unwrap()] {
        let unknown = || SceneError::UnknownNode(node);
        assert_eq!(scene.add_node(node, STEP), Err(unknown()));
        assert_eq!(scene.set_parent(live, node), Err(unknown()));
        assert_eq!(scene.set_translation(node, Vec3::Y), Err(unknown()));
        assert_eq!(scene.set_drawables(node, &[]), Err(unknown()));
        assert_eq!(scene.remove_node(node), Err(unknown()));
    }
    assert_eq!((scene.node_count(), scene.transform(live)), (1, Ok(STEP)));
}

#[test]
fn a_node_cannot_become_its_own_ancestor() {
    let mut scene = Scene::new();
    let root = scene.add_node(None, STEP).unwrap();
    let child = scene.add_node(root, STEP).unwrap();
    assert_eq!(scene.set_parent(root, root), Err(SceneError::Cycle(root)));
    assert_eq!(scene.set_parent(root, child), Err(SceneError::Cycle(root)));
}

#[test]
fn a_transform_must_be_finite_and_its_rotation_is_normalised() {
    let mut scene = Scene::new();
    let node = scene.add_node(None, STEP).unwrap();
    let invalid = Err(SceneError::InvalidTransform);
    assert_eq!(scene.set_translation(node, Vec3::NAN), invalid);
    assert_eq!(scene.set_scale(node, Vec3::INFINITY), invalid);
    assert_eq!(scene.set_rotation(node, Quat::from_xyzw(0.0, 0.0, 0.0, 0.0)), invalid);
    assert_eq!(scene.set_matrix(node, Affine3A::NAN), invalid);
    assert_eq!(scene.transform(node), Ok(STEP));
    scene.set_rotation(node, Quat::from_xyzw(0.0, 3.0, 0.0, 0.0)).unwrap();
    assert_eq!(scene.transform(node).unwrap().rotation, Quat::from_xyzw(0.0, 1.0, 0.0, 0.0));
}

#[test]
fn invalid_roles_are_refused() {
    let mut scene = Scene::new();
    let node = scene.add_node(None, STEP).unwrap();
    let dark = Light::new(LightKind::Point, -1.0);
    assert_eq!(scene.set_light(node, Some(dark)), Err(SceneError::InvalidLight));
    assert_eq!(scene.set_morph_weights(node, &[f32::NAN]), Err(SceneError::InvalidMorphWeights));
    assert_eq!(Skin::new(vec![node], Vec::new()), Err(SceneError::InvalidSkin));
    let blind = scene.set_projection(node, Some(Projection::perspective(0.0, 1.0)));
    assert_eq!(blind, Err(SceneError::InvalidCamera(CameraError::InvalidFieldOfView)));
}

#[test]
fn a_new_node_inherits_no_role_from_a_removed_one() {
    let mut scene = Scene::new();
    let old = scene.add_node(None, STEP).unwrap();
    scene.set_name(old, Some("lamp")).unwrap();
    scene.set_light(old, Some(Light::new(LightKind::Point, 1.0))).unwrap();
    scene.set_morph_weights(old, &[1.0]).unwrap();
    scene.set_visible(old, false).unwrap();
    assert_eq!(scene.find_node("lamp"), Some(old));
    scene.remove_node(old).unwrap();
    let new = scene.add_node(None, STEP).unwrap();
    assert_eq!((scene.find_node("lamp"), scene.light(new)), (None, Ok(None)));
    assert_eq!((scene.morph_weights(new), scene.is_visible(new)), (Ok(&[][..]), Ok(true)));
}

#[test]
fn a_camera_node_ignores_scale() {
    let mut scene = Scene::new();
    let rotation = Quat::from_rotation_y(1.0);
    let transform = Transform { translation: Vec3::Y, rotation, scale: Vec3::new(2.0, 3.0, 4.0) };
    let node = scene.add_node(None, transform).unwrap();
    scene.set_projection(node, Some(Projection::perspective(1.0, 0.1))).unwrap();
    let camera = scene.camera(node).unwrap().unwrap();
    assert_eq!(camera.position(), Vec3::Y);
    assert!(camera.rotation().angle_between(rotation) < 1e-3);
}

#[test]
fn the_dependency_key_ignores_transforms_visibility_and_morph_weights() {
    let (mut content, mut arena) = (SceneContent::new(), DrawListArena::new());
    let drawable = add_drawable(&mut content);
    let node = place(&mut content, drawable, Vec3::ZERO);
    let before = arena.freeze(&mut content).dependency_key();
    content.scene.set_transform(node, STEP).unwrap();
    content.scene.set_visible(node, false).unwrap();
    content.scene.set_morph_weights(node, &[0.5]).unwrap();
    content.scene.set_drawables(node, &[drawable]).unwrap();
    content.scene.add_node(node, STEP).unwrap();
    assert_eq!(DrawListArena::new().freeze(&mut content).dependency_key(), before);
}

#[test]
fn the_dependency_key_follows_drawables_and_assets() {
    let (mut content, mut arena) = (SceneContent::new(), DrawListArena::new());
    let [drawable, other] = [(); 2].map(|()| add_drawable(&mut content));
    let node = place(&mut content, drawable, Vec3::ZERO);
    let edits: [&dyn Fn(&mut SceneContent); 6] = [
        &|_| {},
        &|content| content.scene.set_drawables(node, &[drawable, drawable]).unwrap(),
        &|content| content.scene.set_material(node, 1, other.material).unwrap(),
        &|content| _ = content.assets.replace_material(other.material, Material::default()),
        &|content| content.scene.remove_node(node).unwrap(),
        &|content| content.assets = RenderAssets::new(),
    ];
    let mut keys = std::collections::HashSet::new();
    for (step, edit) in edits.iter().enumerate() {
        edit(&mut content);
        assert!(keys.insert(arena.freeze(&mut content).dependency_key()), "step {step}");
    }
}

#[test]
fn one_arena_serves_several_scenes() {
    let mut arena = DrawListArena::new();
    let mut scenes = [ModelledScene::new(1), ModelledScene::new(2)];
    for round in 0..40 {
        scenes[round % 2].edit(10 + 20 * (round % 2));
        scenes[round % 2].assert_agrees(&mut arena);
    }
}

#[test]
fn the_number_of_workers_is_clamped() {
    assert_eq!([0, 1, 3].map(|threads| Workers::new(threads).threads()), [1, 1, 3]);
}

#[test]
fn a_bulk_update_changes_each_known_node_once_in_any_order() {
    let mut rng = fastrand::Rng::with_seed(3);
    for (threads, shuffled) in [(1, false), (4, false), (4, true)] {
        let (mut content, workers) = (SceneContent::new(), Workers::new(threads));
        let scene = &mut content.scene;
        let all: Vec<_> = (0..9000).map(|_| scene.add_node(None, STEP).unwrap()).collect();
        let mut chosen: Vec<_> = all.iter().copied().filter(|_| rng.u8(..4) != 0).collect();
        if shuffled {
            rng.shuffle(&mut chosen);
        }
        let mut arena = DrawListArena::with_workers(workers.clone());
        arena.freeze(&mut content);
        let (removed, spoiled) = (chosen[10], 5000);
        content.scene.remove_node(removed).unwrap();
        let result = content.scene.update_transforms(&chosen, &workers, |position, transform| {
            transform.translation.y += if position == spoiled { f32::NAN } else { position as f32 };
        });
        assert!(matches!(result, Err(SceneError::UnknownNode(_) | SceneError::InvalidTransform)));

        let mut heights: std::collections::HashMap<_, _> = chosen.iter().zip(0..).collect();
        heights.remove(&chosen[spoiled]);
        let draws = arena.freeze(&mut content);
        for node in all.iter().filter(|&&node| node != removed) {
            let expected = Vec3::new(1.0, heights.get(node).map_or(0.0, |&y| y as f32), 0.0);
            assert_eq!(Vec3::from(draws.world_transform(*node).unwrap().translation), expected);
        }
    }
}

#[test]
fn a_new_light_casts_shadows() {
    let casts = |kind| Light::new(kind, 1.0).casts_shadow;
    assert_eq!([LightKind::Directional, LightKind::Point].map(casts), [true, true]);
}
