//! What reaches the device: batches, culling, order and shaders.

use fire_backend_mock::{CallKind as Kind, MockConfig};
use fire_core::glam::{Affine3A, Quat, Vec3, Vec4};
use fire_core::*;
use fire_tests::content::*;
use fire_tests::decode::{instances, positions};
use fire_tests::rig::{Rig, serial_config, view_from};
use std::collections::HashSet;

const MODES: [DrawMode; 2] = [DrawMode::Batched, DrawMode::PerDraw];

fn rig_in(mode: DrawMode) -> Rig {
    let mut rig = Rig::empty();
    rig.renderer.set_draw_mode(mode);
    rig
}

fn add_material(rig: &mut Rig, alpha_mode: AlphaMode) -> MaterialId {
    let mut material = Material::unlit(Vec4::ONE);
    material.alpha_mode = alpha_mode;
    rig.content.assets.add_material(material).unwrap()
}

fn deformable() -> MeshData {
    let (mut data, mut target) = (triangle_data(), MorphTarget::default());
    target.positions = vec![Vec3::NEG_X * 100.0; 3];
    data.morph_targets.push(target);
    data.joint_sets.push(JointSet { joints: vec![[0; 4]; 3], weights: vec![Vec4::X; 3] });
    data
}

#[test]
fn objects_that_share_a_mesh_and_material_are_one_draw_on_any_number_of_threads() {
    for threads in [1, 4] {
        let mut config = RendererConfig::default();
        config.workers = Workers::new(threads);
        let mut rig = Rig::with(MockConfig::default(), config);
        rig.add_triangles(20_000);
        let frame = rig.show();
        assert_eq!((frame.draws().len(), instances(&frame).len()), (1, 20_000));
    }
}

#[test]
fn meshes_that_share_a_material_take_as_few_commands_as_the_device_allows() {
    for (limit, indirect, direct) in [(u32::MAX, 1, 0), (4, 3, 0), (1, 0, 10), (0, 0, 10)] {
        let mut device = MockConfig::default();
        device.info.max_indirect_draws = limit;
        let mut rig = Rig::with(device, serial_config());
        let material = add_material(&mut rig, AlphaMode::Opaque);
        for count in 1..=10 {
            let mesh = rig.content.assets.add_mesh(triangles(count));
            place(&mut rig.content, Drawable::new(mesh, material), Vec3::ZERO);
        }
        let frame = rig.show();
        assert_eq!(
            [Kind::DrawIndirect, Kind::DrawIndexed].map(|it| frame.count(it)),
            [indirect, direct]
        );
        assert!(instances(&frame).iter().map(|it| it.corners.len() / 3).eq(1..=10));
    }
}

#[test]
fn a_still_scene_writes_only_the_camera() {
    let mut rig = Rig::empty();
    rig.add_triangles(100);
    rig.show_frames(2);
    rig.probe.clear();
    rig.show();
    // Its row in the table of views, and its settings.
    assert_eq!(rig.probe.count(Kind::Map), 2);
}

#[test]
fn blended_objects_are_layers_in_scene_order_after_all_solid_parts() {
    for mode in MODES {
        let mut rig = rig_in(mode);
        let opaque = add_drawable(&mut rig.content);
        let blended = Drawable::new(opaque.mesh, add_material(&mut rig, AlphaMode::Blend));
        for (drawable, z) in [(blended, 1.0), (blended, -2.0), (opaque, 3.0), (blended, 2.0)] {
            place(&mut rig.content, drawable, Vec3::Z * z);
        }
        // The device orders the layers, so the camera's place changes no draw.
        for distance in [10.0, -10.0] {
            rig.view = view_from(distance);
            let frame = rig.show();
            assert_eq!(
                Vec::from_iter(positions(&frame).iter().map(|it| it.z)),
                [3.0, 1.0, -2.0, 2.0]
            );
            let passes = frame.passes().map(|pass| pass.label);
            assert_eq!(passes.skip(1).filter(|&label| label == "transparent").count(), 8);
        }
    }
}

#[test]
fn winding_follows_the_world_transform_frame_by_frame() {
    for mode in MODES {
        let mut rig = rig_in(mode);
        let child = rig.add_triangles(1)[0];
        let parent = rig.content.scene.add_node(None, Transform::IDENTITY).unwrap();
        rig.content.scene.set_parent(child, parent).unwrap();
        for (above, own, mirrored) in [(1.0, 1.0, false), (-1.0, 1.0, true), (-1.0, -1.0, false)] {
            rig.content.scene.set_scale(parent, Vec3::new(above, 1.0, 1.0)).unwrap();
            rig.content.scene.set_scale(child, Vec3::new(1.0, own, 1.0)).unwrap();
            assert_eq!(rig.show().draws()[0].faces.mirrored, mirrored);
        }
    }
}

#[test]
fn what_lies_beyond_any_plane_is_culled_and_what_touches_it_is_not() {
    let lens =
        Projection::Perspective { fov_y: std::f32::consts::FRAC_PI_2, near: 1.0, far: Some(20.0) };
    let sides = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y];
    let touching = sides.map(|side| side * 10.4).into_iter().chain([Vec3::Z * 8.9, Vec3::Z * -9.9]);
    let beyond = sides.map(|side| side * 10.6).into_iter().chain([Vec3::Z * 9.1, Vec3::Z * -10.1]);
    for mode in MODES {
        let mut rig = rig_in(mode);
        rig.view.camera = Camera::new(Vec3::Z * 10.0, Quat::IDENTITY, lens).unwrap();
        let drawable = add_drawable(&mut rig.content);
        for position in touching.clone().chain(beyond.clone()) {
            place(&mut rig.content, drawable, position);
        }
        assert_eq!(positions(&rig.show()), touching.clone().collect::<Vec<_>>());
    }
}

#[test]
fn culling_follows_the_aspect_ratio_and_the_mesh() {
    let mut rig = Rig::empty();
    let drawable = add_drawable(&mut rig.content);
    place(&mut rig.content, drawable, Vec3::X * 15.0);
    assert_eq!(rig.show().draws().len(), 0);
    rig.resize(128, 64);
    assert_eq!(rig.show().draws().len(), 1);
    let mut far_out = triangle_data();
    far_out.positions.iter_mut().for_each(|position| position.x += 100.0);
    rig.content.assets.replace_mesh(drawable.mesh, Mesh::new(far_out).unwrap()).unwrap();
    assert_eq!(rig.show().draws().len(), 0);
}

#[test]
fn culling_agrees_with_testing_each_box_while_objects_and_camera_move() {
    let mut rng = fastrand::Rng::with_seed(7);
    let mut rig = Rig::empty();
    let nodes = rig.add_triangles(1000);
    for frame in 0..40 {
        // Neighbours in the scene start near each other, so whole chunks are in and out of view.
        for (index, &node) in nodes.iter().enumerate() {
            if frame == 0 || rng.u8(..100) == 0 {
                let spread = random_vector(&mut rng) * if frame == 0 { 2.0 } else { 30.0 };
                rig.content
                    .scene
                    .set_translation(node, Vec3::X * (index / 64) as f32 * 4.0 + spread)
                    .unwrap();
            }
        }
        if frame % 3 == 0 {
            let [eye, target] = [(); 2].map(|()| Vec3::X * 30.0 + random_vector(&mut rng) * 30.0);
            rig.view.camera =
                Camera::look_at(eye, target, Vec3::Y, Projection::perspective(1.0, 0.1)).unwrap();
        }
        let clip = rig.view.camera.view_projection(1.0);
        let is_within = |margin: f32, center: Vec3| {
            let corners = [(-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)]
                .map(|(x, y)| clip * (center + Vec3::new(x, y, 0.0)).extend(1.0))
                .map(|it| [it.w + it.x, it.w - it.x, it.w + it.y, it.w - it.y, it.w - it.z]);
            (0..5).all(|plane| corners.iter().any(|distances| distances[plane] >= -margin))
        };
        let drawn = positions(&rig.show());
        // Culling keeps what rounding could bring into view: a millionth of the coordinates' size.
        let is_expected = |&center: &Vec3| {
            is_within(0.0, center) || is_within(5e-4, center) && drawn.contains(&center)
        };
        let centers =
            nodes.iter().map(|&node| rig.content.scene.transform(node).unwrap().translation);
        assert_eq!(drawn, centers.filter(is_expected).collect::<Vec<_>>(), "frame {frame}");
    }
}

#[test]
fn one_object_among_still_ones_is_followed_out_of_view_and_back() {
    let mut rig = rig_in(DrawMode::PerDraw);
    let node = rig.add_triangles(200)[100];
    rig.show();
    // After its first trip, it stays within where it has been.
    for (x, scale, drawn, mirrored) in [
        (0.5, -1.0, 200, 1),
        (100.0, -1.0, 199, 0),
        (5.0, -1.0, 200, 1),
        (50.0, 1.0, 199, 0),
        (5.0, 1.0, 200, 0),
        (f32::MAX, f32::MAX, 199, 0),
        (0.5, 1.0, 200, 0),
    ] {
        rig.content.scene.set_translation(node, Vec3::X * x).unwrap();
        rig.content.scene.set_scale(node, Vec3::new(scale, 1.0, 1.0)).unwrap();
        let frame = rig.show();
        let turned = frame.draws().iter().filter(|draw| draw.faces.mirrored).count();
        assert_eq!((frame.draws().len(), turned), (drawn, mirrored), "at {x}");
    }
}

#[test]
fn a_deformed_mesh_is_culled_where_its_pose_puts_it() {
    let mut rig = Rig::empty();
    let mesh = rig.content.assets.add_mesh(Mesh::new(deformable()).unwrap());
    let drawable = Drawable::new(mesh, add_material(&mut rig, AlphaMode::Opaque));
    let node = place(&mut rig.content, drawable, Vec3::X * 100.0);
    let joint = rig.content.scene.add_node(None, Transform::IDENTITY).unwrap();
    let skin = Skin::new(vec![joint], [Affine3A::IDENTITY]).ok();
    type Edit<'a> = &'a dyn Fn(&mut Scene) -> Result<(), SceneError>;
    let steps: [(Edit<'_>, usize); 7] = [
        (&|_| Ok(()), 0),
        (&|scene| scene.set_morph_weights(node, &[1.0]), 1),
        (&|scene| scene.set_morph_weights(node, &[]), 0),
        (&|scene| scene.set_skin(node, skin.clone()), 1),
        (&|scene| scene.set_translation(joint, Vec3::Y * 100.0), 0),
        (&|scene| scene.set_translation(node, Vec3::ZERO), 0),
        (&|scene| scene.remove_node(joint), 1),
    ];
    for (step, (edit, draws)) in steps.into_iter().enumerate() {
        edit(&mut rig.content.scene).unwrap();
        assert_eq!(rig.show().draws().len(), draws, "step {step}");
    }
}

#[test]
fn an_object_whose_transform_overflows_is_left_out_and_hides_no_other() {
    let mut rig = Rig::empty();
    let nodes = rig.add_triangles(3);
    rig.content.scene.set_parent(nodes[2], nodes[1]).unwrap();
    for &node in &nodes[1..] {
        rig.content.scene.set_scale(node, Vec3::splat(1e30)).unwrap();
    }
    let drawn = instances(&rig.show());
    assert!(drawn.iter().all(|instance| instance.world.is_finite()));
    assert!(drawn.iter().any(|instance| instance.world == Affine3A::IDENTITY));
}

#[test]
fn every_topology_alpha_mode_and_deformation_has_a_pipeline_that_suits_its_shaders() {
    let mut rig = Rig::empty();
    for topology in [Topology::Triangles, Topology::Lines, Topology::Points] {
        for mut data in [triangle_data(), deformable()] {
            (data.topology, data.indices) = (topology, data.indices.repeat(2));
            let mesh = rig.content.assets.add_mesh(Mesh::new(data).unwrap());
            for alpha_mode in [AlphaMode::Opaque, AlphaMode::Mask, AlphaMode::Blend] {
                let drawable = Drawable::new(mesh, add_material(&mut rig, alpha_mode));
                place(&mut rig.content, drawable, Vec3::ZERO);
            }
        }
    }
    let frame = rig.show();
    let in_pass = |name| frame.draws().iter().filter(move |draw| draw.pass == name);
    assert_eq!((in_pass("forward").count(), in_pass("transparent").count()), (18, 8 * 6));
    // A blended surface's solid part is drawn as a masked one.
    let pipelines: HashSet<_> = in_pass("forward").map(|draw| &draw.pipeline).collect();
    assert_eq!(pipelines.len(), 12);
    rig.view = View::new(rig.view.camera);
    // The mock has checked each against the interfaces of its shaders.
    let forward = rig.show().draws().iter().filter(|draw| draw.pass == "forward").count();
    assert_eq!(forward, 18);
}
