//! Offscreen images, several targets, and several renderers.

use fire_backend_mock::{CallKind as Kind, Fault, MockWindow};
use fire_core::glam::Vec3;
use fire_core::*;
use fire_tests::decode::positions;
use fire_tests::rig::{Rig, SIZE, view_from};

#[test]
fn readback_gives_the_background_of_the_latest_frame() {
    let mut rig = Rig::triangle().offscreen();
    for color in [[255, 0, 0], [1, 128, 254], [30, 20, 10]] {
        rig.view.background = Background::srgb8(color);
        rig.show_frames(1 + usize::from(color[0] % 2));
        let picture = rig.renderer.read_pixels(rig.target).unwrap();
        let pixel = [color[0], color[1], color[2], 255];
        assert_eq!(picture.rgba8(), pixel.repeat((SIZE.width * SIZE.height) as usize));
        assert_eq!((picture.pixel(63, 63), picture.pixel(64, 0)), (Some(pixel), None));
    }
    assert_eq!(rig.probe.count(Kind::Acquire) + rig.probe.count(Kind::Present), 0);
}

#[test]
fn there_is_nothing_to_read_until_a_frame_is_submitted_at_the_present_size() {
    let mut rig = Rig::triangle().offscreen();
    rig.with_frame(|frame| drop(frame.record()));
    assert_fails!(
        rig.renderer.read_pixels(rig.target),
        Error::InvalidState(StateError::NothingDrawn)
    );
    rig.show();
    rig.resize(3, 5);
    assert_fails!(
        rig.renderer.read_pixels(rig.target),
        Error::InvalidState(StateError::NothingDrawn)
    );
    rig.show();
    assert_eq!(rig.renderer.read_pixels(rig.target).unwrap().extent(), Extent::new(3, 5));
}

#[test]
fn a_failed_resize_keeps_the_old_picture() {
    let mut rig = Rig::triangle().offscreen();
    rig.show();
    let huge = rig.renderer.resize(rig.target, Extent::new(u32::MAX, 1));
    assert_fails!(huge, Error::InvalidInput(InputError::TooLarge { limit: 16384, .. }));
    rig.probe.fail(Kind::CreateView, 0, Fault::OutOfMemory);
    let short = rig.renderer.resize(rig.target, Extent::new(5, 5));
    assert_fails!(short, Error::Device(DeviceError::OutOfMemory));
    assert_eq!(rig.renderer.read_pixels(rig.target).unwrap().extent(), SIZE);
}

#[test]
fn a_call_for_the_other_kind_of_target_is_an_error() {
    let mut rig = Rig::triangle();
    assert_fails!(
        rig.renderer.read_pixels(rig.target),
        Error::InvalidInput(InputError::NotOffscreen)
    );
    let mut rig = rig.offscreen();
    let recreated = rig.renderer.recreate_presentation(rig.target);
    assert_fails!(recreated, Error::InvalidInput(InputError::NotWindow));
}

#[test]
fn destroyed_and_foreign_targets_are_errors() {
    let rig = Rig::triangle();
    let destroyed = rig.target;
    let mut rig = rig.offscreen();
    for target in [destroyed, Rig::empty().offscreen().target] {
        rig.target = target;
        assert_fails!(rig.draw(), Error::InvalidInput(InputError::UnknownTarget));
        assert_fails!(
            rig.renderer.resize(target, SIZE),
            Error::InvalidInput(InputError::UnknownTarget)
        );
        assert_fails!(
            rig.renderer.destroy_target(target),
            Error::InvalidInput(InputError::UnknownTarget)
        );
    }
}

#[test]
fn a_target_holds_its_window_and_memory_until_it_is_destroyed() {
    let mut rig = Rig::triangle();
    // The scene's own tables come with the first frame of any target.
    let other = rig.renderer.create_offscreen_target(SIZE).unwrap();
    rig.renderer.draw_frame(other, &rig.arena.freeze(&mut rig.content), &rig.view).unwrap();
    rig.renderer.destroy_target(other).unwrap();
    rig.renderer.wait_idle().unwrap();
    let without_frames = rig.probe.live_bytes();
    rig.show_frames(3);
    assert!(rig.window.has_surface());
    assert_eq!(rig.renderer.memory_usage().used, rig.probe.live_bytes());
    rig.renderer.destroy_target(rig.target).unwrap();
    assert!(!rig.window.has_surface());
    assert_eq!(rig.probe.live_bytes(), without_frames);
}

#[test]
fn targets_share_assets_but_each_has_its_own_camera() {
    let mut rig = Rig::empty();
    let nodes = rig.add_triangles(2);
    rig.content.scene.set_translation(nodes[1], Vec3::X * 50.0).unwrap();
    let window = MockWindow::new(9, 9);
    let second =
        rig.renderer.create_window_target(window.clone(), window.size(), PresentMode::Fifo);
    let third = rig.renderer.create_offscreen_target(SIZE).unwrap();
    let looks = [(rig.target, 10.0, 1), (second.unwrap(), 100.0, 2), (third, 20.0, 1)];
    for (target, distance, seen) in looks.repeat(4) {
        (rig.target, rig.view) = (target, view_from(distance));
        assert_eq!(positions(&rig.show()).len(), seen);
    }
    assert_eq!(rig.probe.count(Kind::CopyToImage), 2, "the white texel and one texture");
}

#[test]
fn a_target_may_show_a_different_scene_each_frame() {
    let (mut rig, mut other) = (Rig::triangle(), Rig::triangle());
    let node = other.content.scene.roots().next().unwrap();
    other.content.scene.set_translation(node, Vec3::Y).unwrap();
    other.arena.freeze(&mut other.content);
    for expected in [Vec3::ZERO, Vec3::Y].repeat(3) {
        for _ in 0..3 {
            assert_eq!(positions(&rig.show()), [expected]);
        }
        std::mem::swap(&mut rig.content, &mut other.content);
    }
}

#[test]
fn a_second_renderer_that_draws_seldom_misses_no_change() {
    let (mut often, mut seldom) = (Rig::empty(), Rig::empty());
    let nodes = often.add_triangles(9);
    for (frame, &node) in nodes.iter().enumerate() {
        often.content.scene.set_translation(node, Vec3::Y * frame as f32).unwrap();
        let expected = positions(&often.show());
        if frame % 4 == 0 {
            std::mem::swap(&mut often.content, &mut seldom.content);
            assert_eq!(positions(&seldom.show()), expected);
            std::mem::swap(&mut often.content, &mut seldom.content);
        }
    }
}
