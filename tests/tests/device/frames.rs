//! Targets change, and frames stop half way, without harm to the next frame.

use fire_core::glam::Vec3;
use fire_core::*;
use fire_tests::device::*;
use std::time::Duration;

fn red_square() -> (SceneContent, NodeId) {
    let mut content = SceneContent::new();
    let node = place(&mut content, rectangle(0..4, 0..4), flat(RED), 0.0);
    (content, node)
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_target_can_be_resized_while_frames_run() {
    let (mut content, _) = red_square();
    on_device(|rig| {
        for extent in [Extent::new(61, 7), Extent::new(1, 1), Extent::new(5, 130)] {
            rig.draw(&mut content);
            rig.renderer.resize(rig.target, extent).unwrap();
            rig.view = pixel_view(extent);
            let picture = rig.picture(&mut content);
            assert_eq!(picture.extent(), extent);
            assert_rectangles(&picture, &[(0..4, 0..4, RED)]);
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_target_of_no_size_skips_frames_until_it_grows() {
    let (mut content, _) = red_square();
    on_device(|rig| {
        rig.draw(&mut content);
        rig.renderer.resize(rig.target, Extent::new(0, SIDE)).unwrap();
        let outcome =
            rig.renderer.draw_frame(rig.target, &rig.arena.freeze(&mut content), &rig.view);
        assert_eq!(outcome.unwrap(), FrameOutcome::ZeroSize);
        rig.renderer.resize(rig.target, Extent::new(SIDE, SIDE)).unwrap();
        assert_rectangles(&rig.picture(&mut content), &[(0..4, 0..4, RED)]);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn two_targets_each_keep_up_with_one_scene() {
    let (mut content, node) = red_square();
    on_device(|rig| {
        let (often, extent) = (rig.target, Extent::new(20, 10));
        let seldom = rig.renderer.create_offscreen_target(extent).unwrap();
        for x in 0..=10 {
            content.scene.set_translation(node, Vec3::X * x as f32).unwrap();
            rig.draw(&mut content);
            if x % 3 == 0 {
                let draws = rig.arena.freeze(&mut content);
                rig.renderer.draw_frame(seldom, &draws, &pixel_view(extent)).unwrap();
            }
        }
        assert_rectangles(&rig.renderer.read_pixels(seldom).unwrap(), &[(9..13, 0..4, RED)]);
        assert_rectangles(&rig.renderer.read_pixels(often).unwrap(), &[(10..14, 0..4, RED)]);

        // One goes while its frame is running, and the other is none the worse.
        rig.renderer.draw_frame(seldom, &rig.arena.freeze(&mut content), &rig.view).unwrap();
        rig.renderer.destroy_target(seldom).unwrap();
        assert_rectangles(&rig.picture(&mut content), &[(10..14, 0..4, RED)]);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_frame_dropped_in_any_state_loses_no_change() {
    let (mut content, node) = red_square();
    on_device(|rig| {
        let mut x = 0;
        for steps in 0..=STEPS_BEFORE_PRESENTING {
            // Once for each frame slot, and once more.
            for _ in 0..3 {
                x += 2;
                content.scene.set_translation(node, Vec3::X * x as f32).unwrap();
                rig.abandon_frame(&mut content, steps);
            }
            assert_rectangles(&rig.picture(&mut content), &[(x..x + 4, 0..4, RED)]);
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_renderer_can_be_dropped_after_a_frame_in_any_state() {
    for steps in 0..=STEPS_BEFORE_PRESENTING {
        let (mut content, _) = red_square();
        // What is asserted is the log: nothing leaks, and nothing is destroyed while in use.
        on_device(|rig| rig.abandon_frame(&mut content, steps));
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_device_times_each_pass() {
    let (mut content, _) = red_square();
    validated(|device| {
        let mut config = RendererConfig::default();
        config.gpu_timings = true;
        let mut rig = Rig::new(device, config);
        (0..4).for_each(|_| rig.draw(&mut content));
        let times: Vec<_> = rig.renderer.report(rig.target).unwrap().gpu_times().collect();
        assert_ne!(times.len(), 0);
        assert!(times.iter().all(|(_, time)| *time > Duration::ZERO), "{times:?}");
    });
}
