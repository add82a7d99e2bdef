//! Batches of views: their frames, their refusals and what they keep.

use fire_backend_mock::{CallKind, Mock, MockConfig};
use fire_core::glam::{Quat, Vec3, Vec4};
use fire_core::*;
use fire_tests::content::{place, triangle};
use fire_tests::rig::*;

fn bench(count: usize) -> (Rig, ViewBatch) {
    let mut rig = Rig::triangle_on(MockConfig::server());
    rig.target = rig.renderer.create_batch_target(SIZE).unwrap();
    let lit = rig.content.assets.add_material(Material::default()).unwrap();
    let drawable = Drawable::new(rig.content.assets.add_mesh(triangle()), lit);
    let bodies = [Vec3::X, Vec3::Y].map(|at| place(&mut rig.content, drawable, at));
    let worlds = Worlds::new(&rig.content.scene, bodies.into(), count).unwrap();
    let cameras = (0..count).map(|world| BatchCamera::new(world, rig.view.camera));
    let batch = ViewBatch::of_worlds(worlds, cameras);
    (rig, batch)
}

fn draw(rig: &mut Rig, batch: &ViewBatch) -> Result<FrameOutcome, Error> {
    rig.renderer.draw_batch(rig.target, &rig.arena.freeze(&mut rig.content), batch)
}

fn refusal(rig: &mut Rig, batch: &ViewBatch) -> String {
    draw(rig, batch).unwrap_err().to_string()
}

#[test]
fn any_number_of_worlds_is_one_submission_that_allocates_nothing() {
    for count in [1, 700] {
        let (mut rig, mut batch) = bench(count);
        batch.look.outputs.depth = true;
        draw(&mut rig, &batch).unwrap();
        let before = rig.probe.count(CallKind::Submit);
        assert_eq!(draw(&mut rig, &batch).unwrap(), FrameOutcome::Presented);
        assert_eq!(rig.probe.count(CallKind::Submit), before + 1);

        rig.probe.keep_events(false);
        let mut frames = || {
            for step in 0..4 {
                batch.worlds.poses_mut()[0] = Pose::new(Vec3::X * step as f32, Quat::IDENTITY);
                draw(&mut rig, &batch).unwrap();
            }
        };
        frames();
        assert_eq!(allocation_counter::measure(frames).count_total, 0);
    }
}

#[test]
fn the_scene_may_move_while_its_batches_are_on_their_way() {
    let (mut rig, batch) = bench(2);
    let node = rig.content.scene.roots().next().unwrap();
    for step in 0..6 {
        rig.content.scene.set_translation(node, Vec3::X * step as f32).unwrap();
        draw(&mut rig, &batch).unwrap();
    }
    assert_eq!(rig.probe.violations(), []);
}

#[test]
fn working_memory_does_not_grow_with_the_batch() {
    let beside_pictures = |count| {
        let (mut rig, batch) = bench(count);
        draw(&mut rig, &batch).unwrap();
        rig.renderer.memory_usage().used - batch.layout(SIZE).size
    };
    assert!(beside_pictures(4096) < beside_pictures(256) + (16 << 20));
}

#[test]
fn a_frame_of_a_batch_can_be_dropped_in_any_state() {
    let (mut rig, batch) = bench(3);
    for steps in 0..3 {
        let draws = rig.arena.freeze(&mut rig.content);
        rig.renderer.prepare(&draws).unwrap();
        let begun = rig.renderer.begin_batch(rig.target, &draws, &batch).unwrap();
        if steps > 0
            && let Acquisition::Ready(acquired) = begun.acquire().unwrap()
            && steps > 1
        {
            drop(acquired.record().unwrap());
        }
        let unread = rig.renderer.request_pictures(rig.target).unwrap_err();
        assert!(matches!(unread, Error::InvalidState(StateError::NothingDrawn)));
    }
    draw(&mut rig, &batch).unwrap();
    let ticket = rig.renderer.request_pictures(rig.target).unwrap();
    rig.renderer.destroy_target(rig.target).unwrap();
    let pictures = rig.renderer.wait_pictures(&ticket).unwrap();
    assert_eq!((pictures.rgba8().len(), pictures.depth()), (3 * 4 * 64 * 64, None));
}

#[test]
fn what_is_wrong_with_a_batch_is_named_and_the_next_is_drawn() {
    type Edit = fn(&mut ViewBatch);
    let edits: [(&str, Edit); 11] = [
        ("no camera", |it| it.cameras.clear()),
        ("no world 3", |it| it.cameras[1].world = 3),
        ("mounted on a body", |it| it.cameras[1].body = Some(2)),
        ("body 1 of world 2", |it| it.worlds.poses_mut()[5].position[1] = f32::NAN),
        ("body 0 of world 1", |it| it.worlds.poses_mut()[2].rotation = [0.0; 4]),
        ("body 1 of world 0", |it| it.worlds.tints_mut()[1].x = -1.0),
        ("sun", |it| it.worlds.lights_mut()[2].sun = Some(Sun::new(Vec3::ZERO, 1.0))),
        ("cannot draw bloom", |it| it.look.bloom = Some(Bloom::default())),
        ("cannot draw a wireframe", |it| it.look.wireframe = Some(glam::Vec4::ONE)),
        ("cannot draw a blurred background", |it| it.look.background_blur = 0.5),
        ("shared semaphores", |it| it.exchange = Some(Exchange::new(1))),
    ];
    let (mut rig, batch) = bench(3);
    for (expected, edit) in edits {
        let mut wrong = batch.clone();
        edit(&mut wrong);
        assert!(refusal(&mut rig, &wrong).contains(expected), "{expected}");
        draw(&mut rig, &batch).unwrap();
    }
    rig.content.scene.remove_node(batch.worlds.bodies()[0]).unwrap();
    assert!(refusal(&mut rig, &batch).contains("a body was removed"));
}

#[test]
fn surfaces_that_a_batch_cannot_draw_are_refused_and_not_left_out() {
    let (mut rig, batch) = bench(1);
    let mut faint = Material::unlit(Vec4::splat(0.5));
    faint.alpha_mode = AlphaMode::Blend;
    let faint = rig.content.assets.add_material(faint).unwrap();
    rig.content.scene.set_material(batch.worlds.bodies()[0], 0, faint).unwrap();
    assert!(refusal(&mut rig, &batch).contains("cannot draw blended"));
    rig.content.scene.set_visible(batch.worlds.bodies()[0], false).unwrap();
    draw(&mut rig, &batch).unwrap();
}

#[test]
fn an_appearance_that_a_batch_cannot_draw_is_refused_only_while_it_is_seen() {
    let changes: [(_, fn(&mut Appearance)); 3] = [
        ("billboards", |it| it.billboard = Some(Billboard::Facing)),
        ("nodes on top", |it| it.on_top = true),
        ("outlines", |it| it.outline = Some(Vec3::ONE)),
    ];
    for (name, change) in changes {
        let (mut rig, batch) = bench(1);
        let node = batch.worlds.bodies()[0];
        rig.content.scene.edit_appearance(node, change).unwrap();
        assert!(refusal(&mut rig, &batch).contains(name));
        rig.content.scene.set_visible(node, false).unwrap();
        draw(&mut rig, &batch).unwrap();
        rig.content.scene.set_visible(node, true).unwrap();
        rig.content.scene.edit_appearance(node, |it| it.layers = Some(!batch.look.layers)).unwrap();
        draw(&mut rig, &batch).unwrap();
    }
}

#[test]
fn a_batch_too_large_for_the_device_is_an_error() {
    let (mut rig, mut batch) = bench(1);
    batch.cameras = batch.cameras.repeat(1 << 19);
    assert!(refusal(&mut rig, &batch).contains("the batch's pictures in bytes is 8589934592"));
    let scene = &rig.content.scene;
    let bodies = batch.worlds.bodies();
    assert_eq!(Worlds::new(scene, bodies.into(), 1 << 40).unwrap_err(), SceneError::TooManyWorlds);
    assert_eq!(
        Worlds::new(scene, bodies.repeat(2), 1).unwrap_err(),
        SceneError::RepeatedBody(bodies[0])
    );
}

#[test]
fn batches_and_views_each_keep_to_their_own_targets_and_devices() {
    let (mut rig, batch) = bench(1);
    assert!(matches!(rig.draw(), Err(Error::InvalidInput(InputError::IsBatchTarget))));
    rig.target = rig.renderer.create_offscreen_target(SIZE).unwrap();
    assert!(matches!(draw(&mut rig, &batch), Err(Error::InvalidInput(InputError::NotBatchTarget))));
    let lesser = Renderer::new(Mock::default()).unwrap().create_batch_target(SIZE);
    assert!(matches!(lesser, Err(Error::Device(DeviceError::Unsupported(_)))));
}

#[test]
fn a_world_or_a_camera_that_a_batch_lacks_is_an_error() {
    let (rig, mut batch) = bench(1);
    assert_eq!(batch.worlds.copy_poses(1, &rig.content.scene), Err(InputError::UnknownWorld(1)));
    assert!(matches!(batch.view(batch.cameras.len()), Err(InputError::InvalidBatch(_))));
}

#[test]
fn a_batch_does_not_move_single_views_to_the_compute_path() {
    let mut device = MockConfig::server();
    device.info.weak_rasterizer = false;
    let mut rig = Rig::triangle_on(device).offscreen();
    let (single, batch) = (rig.target, ViewBatch::new([rig.view.camera]));
    rig.target = rig.renderer.create_batch_target(SIZE).unwrap();
    draw(&mut rig, &batch).unwrap();
    rig.target = single;
    assert!(rig.show().dispatches().is_empty());
}

#[test]
fn the_scene_is_as_it_was_after_showing_a_world() {
    let (mut rig, mut batch) = bench(2);
    let body = batch.worlds.bodies()[1];
    batch.worlds.poses_mut()[3] = Pose::new(Vec3::Z, Quat::from_rotation_x(1.0));
    (batch.worlds.visible_mut()[3], batch.worlds.tints_mut()[3]) = (false, Vec3::X);
    let state = |content: &mut SceneContent| {
        let scene = &content.scene;
        let at = scene.world_transform(body).unwrap().translation;
        (Vec3::from(at), scene.is_visible(body).unwrap(), scene.appearance(body).unwrap().tint)
    };
    let (at, is_visible, tint) = batch.worlds.with_world(1, &mut rig.content, state).unwrap();
    assert!(at.abs_diff_eq(Vec3::Z, 1e-6) && !is_visible && tint == Vec3::X);
    assert_eq!(state(&mut rig.content), (Vec3::Y, true, Vec3::ONE));
}

#[test]
fn an_exchange_takes_rising_steps_and_buffers_that_fit() {
    let (mut rig, mut batch) = bench(3);
    let size = batch.layout(SIZE).size;
    let [poses, pictures, small] =
        [6 * 28, size, 4].map(|size| rig.renderer.create_shared_buffer(size).unwrap().0);
    let foreign = bench(1).0.renderer.create_shared_buffer(size).unwrap().0;
    rig.renderer.share_semaphores(rig.target).unwrap();
    for (step, poses, pictures, expected) in [
        (0, &poses, &pictures, "a step"),
        (2, &poses, &pictures, ""),
        (2, &poses, &pictures, "a step"),
        (1 << 40, &poses, &pictures, "a step"),
        (3, &small, &pictures, "too small"),
        (3, &poses, &poses, "too small"),
        (3, &pictures, &pictures, "share one buffer"),
        (3, &poses, &foreign, "another renderer"),
        (3, &poses, &pictures, ""),
    ] {
        let exchange = batch.exchange.insert(Exchange::new(step));
        (exchange.poses, exchange.pictures) = (Some(poses.clone()), Some(pictures.clone()));
        let refusal = draw(&mut rig, &batch).err().map(|it| it.to_string()).unwrap_or_default();
        assert!(
            refusal.contains(expected) && refusal.is_empty() == expected.is_empty(),
            "{refusal}"
        );
    }
    let unread = rig.renderer.request_pictures(rig.target).unwrap_err();
    assert!(matches!(unread, Error::InvalidState(StateError::NothingDrawn)));

    rig.renderer.wait_idle().unwrap();
    let before = rig.renderer.memory_usage().used;
    drop((batch, pictures));
    rig.renderer.prepare(&rig.arena.freeze(&mut rig.content)).unwrap();
    rig.renderer.wait_idle().unwrap();
    assert_eq!(rig.renderer.memory_usage().used, before - size);
}
