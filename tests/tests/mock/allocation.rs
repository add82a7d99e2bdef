//! Heap allocations in a steady frame.

use fire_core::glam::Vec3;
use fire_core::{DrawMode, Recording};
use fire_tests::rig::{Rig, both_devices, view_from};

#[test]
fn a_steady_frame_allocates_nothing_in_the_core_or_the_mock() {
    let [fenced, unfenced] = both_devices().map(Rig::triangle_on);
    for mut rig in [fenced, unfenced, Rig::triangle().offscreen()] {
        let nodes = rig.add_triangles(200);
        rig.probe.keep_events(false);
        rig.renderer.set_recording(Recording::Participants(2)).unwrap();
        for mode in [DrawMode::Batched, DrawMode::PerDraw] {
            rig.renderer.set_draw_mode(mode);
            let mut frames = || {
                for (frame, &node) in nodes.iter().enumerate().take(12) {
                    rig.content.scene.set_translation(node, Vec3::Y * frame as f32 / 9.0).unwrap();
                    rig.view = view_from(10.0 + frame as f32);
                    rig.show_frames(1);
                }
            };
            frames();
            assert_eq!(allocation_counter::measure(frames).count_total, 0, "{mode:?}");
        }
        rig.probe.keep_events(true);
        assert_ne!(allocation_counter::measure(|| rig.show_frames(1)).count_total, 0);
    }
}

#[test]
fn sharing_a_frame_among_threads_allocates_nothing_on_the_calling_one() {
    let mut config = fire_core::RendererConfig::default();
    (config.workers, config.draw_mode) = (fire_core::Workers::new(3), DrawMode::PerDraw);
    let mut rig = Rig::with(Default::default(), config);
    let nodes = rig.add_triangles(13_000);
    rig.probe.keep_events(false);
    let mut frames = || {
        for frame in 0..6 {
            for &node in &nodes {
                rig.content.scene.set_translation(node, Vec3::Y * frame as f32).unwrap();
            }
            rig.show_frames(1);
        }
    };
    frames();
    assert_eq!(allocation_counter::measure(frames).count_total, 0);
    assert_eq!(rig.renderer.report(rig.target).unwrap().participants().len(), 3);
}
