//! Picking, against places worked out by hand. `device/picking.rs` compares it with pictures.

use fire_core::glam::{Affine3A, Quat, Vec2, Vec3, Vec4};
use fire_core::*;
use fire_tests::device::{SIDE, WHITE, backdrop, flat, pixel_view, place, rectangle};

const SIZE: Extent = Extent::new(SIDE, SIDE);

/// What is seen at world (x, y), from z = 100.
fn pick(content: &mut SceneContent, x: f32, y: f32) -> Option<Hit> {
    let pixel = Vec2::new(x, SIDE as f32 - y);
    DrawListArena::new().freeze(content).pick(&pixel_view(SIZE).camera, SIZE, pixel)
}

fn picked(content: &mut SceneContent, x: f32, y: f32) -> Option<NodeId> {
    pick(content, x, y).map(|hit| hit.node)
}

#[test]
fn a_hit_has_the_nearest_node_its_drawable_and_the_point() {
    let mut content = SceneContent::new();
    let near = place(&mut content, rectangle(0..8, 0..8), flat(WHITE), 5.0);
    let far = place(&mut content, backdrop(), flat(WHITE), 0.0);
    let hit = pick(&mut content, 4.0, 7.0).unwrap();
    assert_eq!((hit.node, hit.drawable_index), (near, 0));
    assert_eq!((hit.position, hit.normal), (Vec3::new(4.0, 7.0, 5.0), Vec3::Z));
    assert!((hit.distance - Vec3::new(12.0, 9.0, 95.0).length()).abs() < 1e-4);
    assert_eq!(picked(&mut content, 4.0, 9.0), Some(far));

    let both = [near, far].map(|node| content.scene.drawables(node).unwrap().next().unwrap());
    content.scene.set_drawables(near, &both).unwrap();
    let hit = pick(&mut content, 4.0, 9.0).unwrap();
    assert_eq!((hit.node, hit.drawable_index), (near, 1));
}

#[test]
fn what_is_hidden_clipped_or_turned_away_is_not_hit() {
    let mut content = SceneContent::new();
    let hidden = place(&mut content, backdrop(), flat(WHITE), 0.0);
    content.scene.set_visible(hidden, false).unwrap();
    place(&mut content, backdrop(), flat(WHITE), 99.5);
    place(&mut content, backdrop(), flat(WHITE), -101.0);
    let mut turned = backdrop();
    turned.indices.reverse();
    place(&mut content, turned.clone(), flat(WHITE), 0.0);
    assert_eq!(pick(&mut content, 4.0, 9.0), None);

    let mut both_sides = flat(WHITE);
    both_sides.double_sided = true;
    place(&mut content, turned, both_sides, 0.0);
    assert_eq!(pick(&mut content, 4.0, 9.0).unwrap().normal, Vec3::Z);
}

#[test]
fn a_pixel_outside_the_picture_hits_nothing() {
    let (mut content, mut arena) = (SceneContent::new(), DrawListArena::new());
    place(&mut content, MeshData::cuboid(Vec3::new(999.0, 999.0, 1.0)), flat(WHITE), 0.0);
    let (draws, camera) = (arena.freeze(&mut content), pixel_view(SIZE).camera);
    assert!(draws.pick(&camera, SIZE, Vec2::ZERO).is_some());
    for pixel in [Vec2::new(-0.1, 1.0), Vec2::new(1.0, 32.0), Vec2::NAN] {
        assert_eq!(draws.pick(&camera, SIZE, pixel), None);
    }
    assert_eq!(draws.pick(&camera, Extent::new(0, 0), Vec2::ZERO), None);
}

#[test]
fn a_morphed_and_skinned_mesh_is_hit_where_it_has_gone() {
    let (mut mesh, mut target) = (rectangle(0..4, 0..4), MorphTarget::default());
    target.positions = vec![Vec3::X * 20.0; 4];
    mesh.morph_targets.push(target);
    mesh.joint_sets = vec![JointSet { joints: vec![[0; 4]; 4], weights: vec![Vec4::X; 4] }];
    let mut content = SceneContent::new();
    let node = place(&mut content, mesh, flat(WHITE), 0.0);
    content.scene.set_morph_weights(node, &[0.5]).unwrap();
    assert_eq!([2.0, 12.0].map(|x| picked(&mut content, x, 2.0)), [None, Some(node)]);

    let joint = Transform::from_translation(Vec3::new(0.0, 20.0, 3.0));
    let joint = content.scene.add_node(None, joint).unwrap();
    let skin = Skin::new(vec![joint], [Affine3A::IDENTITY]).unwrap();
    content.scene.set_skin(node, Some(skin)).unwrap();
    assert_eq!(pick(&mut content, 12.0, 2.0), None);
    assert_eq!(pick(&mut content, 12.0, 22.0).unwrap().position, Vec3::new(12.0, 22.0, 3.0));
}

#[test]
fn each_copy_of_a_model_is_told_apart_even_far_from_the_origin() {
    let no_files = |_: &str| Err(std::io::ErrorKind::NotFound.into());
    let cube = gltf::Loader::new().load_bytes("cube", fire_assets::CUBE_GLB, no_files).unwrap();
    let (mut content, mut arena) = (SceneContent::new(), DrawListArena::new());
    let middle = Vec3::splat(1e5);
    let copies = [-3.0, 3.0].map(|x| {
        let copy = content.add_model(&cube).unwrap();
        content.scene.set_translation(copy.root(), middle + Vec3::X * x).unwrap();
        copy
    });
    let lens = Projection::perspective(std::f32::consts::FRAC_PI_2, 0.1);
    let camera = Camera::new(middle + Vec3::Z * 9.0, Quat::IDENTITY, lens).unwrap();
    let draws = arena.freeze(&mut content);
    for (copy, x) in copies.iter().zip([-3.0, 3.0]) {
        // The front faces are 8 away, where a unit is 2 pixels.
        let hit = draws.pick(&camera, SIZE, Vec2::new(16.0 + 2.0 * x, 16.0)).unwrap();
        assert_eq!((Some(hit.node), hit.position), (copy.node(0), middle + Vec3::new(x, 0.0, 1.0)));
    }
}
