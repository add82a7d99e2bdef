//! Random calls of the whole API, with each frame checked against a renderer that has no past.

use fire_backend_mock::{ImageOrder, Latency, MockConfig};
use fire_core::glam::Vec3;
use fire_core::*;
use fire_tests::decode::{forward_summary, positions, summary};
use fire_tests::effort;
use fire_tests::rig::{Rig, both_devices, serial_config};
use fire_tests::tour::Look;
use fire_tests::wander::Wanderer;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Returns how many frames were compared, and how many batches drawn.
fn wander(seed: u64, mut device: MockConfig, keeps_shadows: bool) -> (usize, usize) {
    (device.latency, device.image_order) = (Latency::Random(seed), ImageOrder::Random(seed));
    let mut config = RendererConfig::default();
    (config.workers, config.gpu_timings) = (Workers::new(1 + seed as usize % 3), true);
    config.kept_shadow_bytes *= u64::from(keeps_shadows);
    let summary = if keeps_shadows { forward_summary } else { summary };
    let Rig { probe, renderer, target, window, .. } = Rig::with(device.clone(), config);
    window.set_swapchain_sets_size(seed.is_multiple_of(4));
    let mut wanderer = Wanderer::new(seed, renderer, &[target], Rig::empty().target);
    let mut compared = 0;
    for step in 0..250 {
        probe.clear();
        let drawn = wanderer.step();
        assert_eq!(probe.violations(), [], "step {step}");
        let Some(drawn) = drawn.filter(|_| step % 2 == 0) else { continue };

        // A kept map is drawn even if nothing reads it, so the twin keeps as much.
        let mut config = serial_config();
        config.kept_shadow_bytes *= u64::from(keeps_shadows);
        let mut twin = Rig::with(device.clone(), config).offscreen();
        twin.renderer.resize(twin.target, drawn.extent).unwrap();
        twin.renderer.set_draw_mode(wanderer.mode);
        let view = wanderer.view.clone();
        let draws = twin.arena.freeze(wanderer.content(drawn.content));
        match twin.renderer.draw_frame(twin.target, &draws, &view) {
            Err(Error::InvalidInput(
                InputError::ReleasedMesh(_) | InputError::ReleasedTexture(_),
            )) => {
                continue;
            }
            other => assert_eq!(other.unwrap(), FrameOutcome::Presented),
        }
        let [found, expected] = [&probe, &twin.probe].map(|it| summary(&it.last_frame().unwrap()));
        let difference = found.iter().zip(&expected).find(|(a, b)| a != b);
        assert_eq!((difference, found.len()), (None, expected.len()), "step {step}");
        compared += 1;
    }
    let batches = wanderer.batches;
    wanderer.finish();
    (compared, batches)
}

#[test]
fn shadows_keep_no_trace_of_an_object_that_has_left() {
    let leavings: [fn(&mut Scene, NodeId) -> _; 3] = [
        |scene, node| scene.remove_node(node),
        |scene, node| scene.set_visible(node, false),
        |scene, node| scene.set_translation(node, Vec3::Y),
    ];
    for leave in leavings {
        let [mut rig, mut twin] = [(); 2].map(|()| Rig::empty());
        (rig.content, rig.view, twin.view) =
            (Look::Full.content(), Look::Full.view(), Look::Full.view());
        let node = rig.add_triangles(1)[0];
        rig.content.scene.set_translation(node, Vec3::X * 500.0).unwrap();
        rig.show();
        leave(&mut rig.content.scene, node).unwrap();
        let found = summary(&rig.show());
        twin.content = rig.content;
        assert!(found == summary(&twin.show()));
    }
}

#[test]
fn a_far_neighbour_keeps_no_object_from_being_culled() {
    let mut rig = Rig::empty();
    let places = [Vec3::ZERO, Vec3::X * 500.0, Vec3::X * 1e30];
    for (node, place) in rig.add_triangles(3).into_iter().zip(places) {
        rig.content.scene.set_translation(node, place).unwrap();
    }
    assert_eq!(positions(&rig.show()), [Vec3::ZERO]);
}

#[test]
fn careless_calls_are_refused_or_draw_what_a_new_renderer_would() {
    let (seeds, mut compared, mut batches, mut broken) = (effort(40, 1000), 0, 0, Vec::new());
    for seed in 0..seeds + seeds / 2 {
        let device = match seed % 5 {
            1 => MockConfig::server(),
            rest => both_devices()[usize::from(rest == 0)].clone(),
        };
        match catch_unwind(AssertUnwindSafe(|| wander(seed, device, seed >= seeds))) {
            Ok(counts) => (compared, batches) = (compared + counts.0 as u64, batches + counts.1),
            Err(_) => broken.push(seed),
        }
    }
    println!("{compared} frames compared, {batches} batches drawn");
    assert!(broken.is_empty(), "seeds {broken:?}");
    assert!(compared > 4 * seeds, "only {compared} frames were compared");
    assert!(batches as u64 > seeds / 5, "only {batches} batches were drawn");
}
