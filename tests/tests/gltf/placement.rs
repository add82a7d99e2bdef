//! Copies of a model in content.

use crate::{assert_bounds, placed, samples};
use fire_core::glam::{Vec3, Vec4};
use fire_core::{ItemKind, ModelError, ModelInstance, Player, SceneContent, SceneError, Transform};
use std::time::Duration;

/// Nodes, meshes, textures and materials.
fn counts(content: &SceneContent) -> [usize; 4] {
    let assets = &content.assets;
    [
        content.scene.node_count(),
        assets.meshes().count(),
        assets.textures().count(),
        assets.materials().count(),
    ]
}

#[test]
fn copies_share_assets_which_go_with_the_last() {
    let model = samples::showroom().load();
    let (mut content, first) = placed(&model);
    let [nodes, meshes, textures, materials] = counts(&content);
    let second = content.add_model(&model.clone()).unwrap();
    // The clip animates one of the two materials.
    assert_eq!(counts(&content), [2 * nodes, meshes, textures, materials + 1]);
    assert!(first.material(0) != second.material(0) && first.material(1) == second.material(1));

    content.remove_model(&first).unwrap();
    assert_eq!(counts(&content), [nodes, meshes, textures, materials]);
    assert_eq!(content.remove_model(&first), Err(ModelError::UnknownInstance));
    assert_bounds(&mut content, [0.0; 3], [1.0, 1.0, 0.0]);
    content.remove_model(&second).unwrap();
    assert_eq!(counts(&content), [0; 4]);
}

#[test]
fn each_copy_is_animated_on_its_own() {
    let model = samples::showroom().load();
    let (mut content, moved) = placed(&model);
    content.animate(&mut Player::new(moved.clip(0).unwrap()), Duration::from_secs(1));
    let later = content.add_model(&model).unwrap();
    let state = |copy: &ModelInstance| {
        let color = content.assets.material(copy.material(0).unwrap()).unwrap().base_color;
        (color, content.scene.light(copy.node(1).unwrap()).unwrap().unwrap().intensity)
    };
    assert_eq!([state(&moved), state(&later)], [(Vec4::splat(0.5), 20.0), (Vec4::ONE, 1.0)]);
}

#[test]
fn a_copy_follows_its_parent_and_root_with_its_own_skeleton() {
    let model = samples::skinned().load();
    let (mut content, _) = placed(&model);
    let parent = content.scene.add_node(None, Transform::from_translation(Vec3::X * 10.0)).unwrap();
    let copy = content.add_model_scene(&model, 0, parent).unwrap();
    content.scene.set_translation(copy.root(), Vec3::Y * 20.0).unwrap();
    assert_bounds(&mut content, [0.0, 0.0, 5.0], [11.0, 21.0, 5.0]);
}

#[test]
fn a_variant_changes_one_copy_and_can_be_undone() {
    let model = samples::showroom().load();
    let (mut content, copy) = placed(&model);
    let other = content.add_model(&model).unwrap();
    for (variant, material) in
        [(model.find(ItemKind::Variant, "Glowing"), 1), (Some(1), 0), (Some(0), 1), (None, 0)]
    {
        content.select_variant(&copy, variant).unwrap();
        let drawn = |copy: &ModelInstance| {
            content.scene.drawables(copy.node(0).unwrap()).unwrap().next().map(|d| d.material)
        };
        assert_eq!([drawn(&copy), drawn(&other)], [copy.material(material), other.material(0)]);
    }
    assert!(matches!(
        content.select_variant(&copy, Some(2)),
        Err(ModelError::UnknownItem { kind: ItemKind::Variant, index: 2, count: 2, .. })
    ));
    assert_eq!(placed(&model).0.select_variant(&copy, None), Err(ModelError::UnknownInstance));
}

#[test]
fn a_refused_placement_leaves_the_content_untouched() {
    let model = samples::showroom().load();
    let (mut content, foreign) = (SceneContent::new(), placed(&model).1.root());
    assert!(matches!(
        content.add_model_scene(&model, 1, None),
        Err(ModelError::UnknownItem { kind: ItemKind::Scene, index: 1, count: 1, .. })
    ));
    assert_eq!(
        content.add_model_scene(&model, 0, foreign).unwrap_err(),
        SceneError::UnknownNode(foreign).into()
    );
    assert_eq!(counts(&content), [0; 4]);
}

#[test]
fn the_callers_own_edits_break_neither_later_copies_nor_removal() {
    let model = samples::showroom().load();
    let (mut content, first) = placed(&model);
    let mesh = content.assets.meshes().next().unwrap().0;
    content.assets.remove_mesh(mesh).unwrap();
    content.scene.set_parent(first.node(1).unwrap(), None).unwrap();
    content.scene.remove_node(first.root()).unwrap();
    content.animate(&mut Player::new(first.clip(0).unwrap()), Duration::from_secs(1));

    let second = content.add_model(&model).unwrap();
    assert_bounds(&mut content, [0.0; 3], [1.0, 1.0, 0.0]);
    [first, second].iter().for_each(|copy| content.remove_model(copy).unwrap());
    assert_eq!(counts(&content), [0; 4]);
}
