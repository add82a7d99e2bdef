//! The overlay and textures of targets: what is refused, what is freed, and what a frame costs.

use fire_backend_mock::{CallKind, Fault};
use fire_core::glam::{Vec2, Vec3};
use fire_core::*;
use fire_tests::content::{checker, place, textured, triangle};
use fire_tests::rig::{Rig, SIZE, view_from};

fn corners(scale: f32) -> [OverlayVertex; 3] {
    [Vec2::ZERO, Vec2::X, Vec2::Y].map(|uv| OverlayVertex::new(uv * scale, uv, [255; 4]))
}

fn show(rig: &mut Rig, texture: &OverlayTexture) {
    rig.view.overlay.clear();
    rig.view.overlay.add_triangles(corners(9.0), &[0, 1, 2], Some(texture), None);
}

/// A window that shows a new offscreen target in a material and in its overlay.
fn with_inset() -> (Rig, TargetId<fire_backend_mock::Mock>, OverlayTexture) {
    let mut rig = Rig::empty();
    let inset = rig.renderer.create_offscreen_target(SIZE).unwrap();
    let texture = rig.renderer.target_texture(inset).unwrap();
    let assets = &mut rig.content.assets;
    let material = textured(assets.add_texture(texture.clone()));
    let drawable =
        Drawable::new(assets.add_mesh(triangle()), assets.add_material(material).unwrap());
    place(&mut rig.content, drawable, Vec3::ZERO);
    let texture = OverlayTexture::new(texture, Sampler::default());
    show(&mut rig, &texture);
    (rig, inset, texture)
}

fn draw_both(rig: &mut Rig, inset: TargetId<fire_backend_mock::Mock>) -> Result<(), Error> {
    rig.renderer.draw_frame(inset, &rig.arena.freeze(&mut rig.content), &view_from(5.0))?;
    rig.draw().map(drop)
}

#[test]
fn a_wrong_overlay_is_refused_before_an_image_is_acquired() {
    let cases: [(f32, f32, &[u32], f32); 6] = [
        (0.0, 1.0, &[0, 1, 2], 1.0),
        (f32::NAN, 1.0, &[0, 1, 2], 1.0),
        (1.0, f32::INFINITY, &[0, 1, 2], 1.0),
        (1.0, 1.0, &[0, 1, 3], 1.0),
        (1.0, 1.0, &[0, 1], 1.0),
        (1.0, 1.0, &[0, 1, 2], f32::NAN),
    ];
    let mut rig = Rig::triangle();
    for (scale, size, indices, clip) in cases {
        let overlay = &mut rig.view.overlay;
        overlay.clear();
        overlay.pixels_per_point = scale;
        overlay.add_triangles(corners(1.0), &[0, 1, 2], None, None);
        overlay.add_triangles(corners(size), indices, None, Some([Vec2::ZERO, Vec2::splat(clip)]));
        assert_fails!(rig.draw(), Error::InvalidInput(InputError::InvalidView(_)));
    }
    assert_eq!(rig.probe.count(CallKind::Acquire), 0);
    rig.view.overlay.clear();
    assert!(rig.show().draws().iter().all(|draw| draw.pass == "forward"));
}

#[test]
fn a_texture_is_uploaded_once_and_freed_when_it_is_replaced() {
    let mut rig = Rig::triangle();
    rig.show();
    let mut replace = || {
        show(&mut rig, &OverlayTexture::new(checker(16), Sampler::default()));
        rig.probe.clear();
        rig.show_frames(4);
        assert_eq!(rig.probe.count(CallKind::CopyToImage), 1);
        rig.renderer.wait_idle().unwrap();
        rig.probe.live_bytes()
    };
    let held: Vec<_> = (0..6).map(|_| replace()).collect();
    assert_eq!(held[3..], [held[2]; 3]);
}

#[test]
fn a_steady_frame_with_an_overlay_and_an_inset_allocates_nothing() {
    let (mut rig, inset, texture) = with_inset();
    rig.probe.keep_events(false);
    let mut frames = || {
        for _ in 0..12 {
            show(&mut rig, &texture);
            draw_both(&mut rig, inset).unwrap();
        }
    };
    frames();
    assert_eq!(allocation_counter::measure(frames).count_total, 0);
}

#[test]
fn a_target_is_copied_only_when_it_has_a_new_frame() {
    let (mut rig, inset, _) = with_inset();
    draw_both(&mut rig, inset).unwrap();
    rig.probe.clear();
    rig.show_frames(3);
    assert_eq!(rig.probe.count(CallKind::Blit), 0);
    draw_both(&mut rig, inset).unwrap();
    assert_ne!(rig.probe.count(CallKind::Blit), 0);
}

#[test]
fn only_a_living_offscreen_target_has_a_texture_and_any_renderer_can_draw_it() {
    let (mut rig, inset, texture) = with_inset();
    let mut other = Rig::triangle().offscreen();
    show(&mut other, &texture);
    other.show_frames(3);
    let refusal = |rig: &Rig, target| rig.renderer.target_texture(target);
    assert_fails!(refusal(&other, inset), Error::InvalidInput(InputError::UnknownTarget));
    assert_fails!(refusal(&rig, rig.target), Error::InvalidInput(InputError::NotOffscreen));
    rig.renderer.destroy_target(inset).unwrap();
    assert_fails!(refusal(&rig, inset), Error::InvalidInput(InputError::UnknownTarget));
    rig.show_frames(3);
}

#[test]
fn running_out_of_memory_in_any_call_leaves_the_next_frame_possible() {
    for nth in 1.. {
        let (mut rig, inset, _) = with_inset();
        rig.view.debug_view = Some(DebugView::Wireframe);
        rig.probe.fail_any(nth, Fault::OutOfMemory);
        if let Err(error) = (0..2).try_for_each(|_| draw_both(&mut rig, inset)) {
            assert!(matches!(error, Error::Device(DeviceError::OutOfMemory)), "{error}");
        }
        let untouched = rig.probe.pending_faults() > 0;
        rig.probe.cancel_faults();
        (0..2).for_each(|_| draw_both(&mut rig, inset).unwrap());
        assert!(rig.show().draws().iter().any(|draw| draw.pass == "overlay"));
        if untouched {
            return assert!(nth > 20);
        }
    }
}

#[test]
fn dropped_textures_are_freed_though_a_still_scene_is_never_prepared_again() {
    let mut rig = Rig::triangle();
    rig.show();
    let mut frame = || {
        show(&mut rig, &OverlayTexture::new(checker(16), Sampler::default()));
        let draws = rig.arena.freeze(&mut rig.content);
        let frame = rig.renderer.begin_frame(rig.target, &draws, &rig.view).unwrap();
        let Acquisition::Ready(frame) = frame.acquire().unwrap() else { panic!("no image") };
        frame.record().unwrap().submit().unwrap().present().unwrap();
        rig.probe.live_bytes()
    };
    let held: Vec<_> = (0..40).map(|_| frame()).collect();
    assert!(held[20..].iter().max() <= held[..20].iter().max(), "{held:?}");
}
