//! The 2D overlay, and targets used as textures.

use fire_core::glam::Vec2;
use fire_core::*;
use fire_tests::device::*;

const NEAREST: Sampler = Sampler::new(Filter::Nearest, None, Wrap::ClampToEdge);

/// Fills the square from the top left corner to `side`, in points.
fn square(overlay: &mut Overlay, side: f32, color: Pixel, texture: Option<&OverlayTexture>) {
    clipped_square(overlay, side, color, texture, None);
}

fn clipped_square(
    overlay: &mut Overlay,
    side: f32,
    color: Pixel,
    texture: Option<&OverlayTexture>,
    clip: Option<[Vec2; 2]>,
) {
    let corners = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];
    let vertices = corners.map(|uv| OverlayVertex::new(uv * side, uv, color));
    // One triangle of each winding.
    overlay.add_triangles(vertices, &[0, 1, 2, 0, 3, 2], texture, clip);
}

fn filled(color: Pixel) -> SceneContent {
    let mut content = SceneContent::new();
    place(&mut content, backdrop(), flat(color), 0.0);
    content
}

#[test]
#[ignore = "needs a Vulkan device"]
fn triangles_are_scaled_clipped_and_drawn_in_order_over_any_look() {
    const ODD: Pixel = [10, 128, 250, 255];
    on_device(|rig| {
        let overlay = &mut rig.view.overlay;
        overlay.pixels_per_point = 2.0;
        square(overlay, 8.0, RED, None);
        clipped_square(
            overlay,
            99.0,
            ODD,
            None,
            Some([Vec2::new(4.0, -9.0), Vec2::new(99.0, 2.0)]),
        );
        clipped_square(overlay, 99.0, GREEN, None, Some([Vec2::splat(9.0), Vec2::splat(3.0)]));
        let expected = [(0..16, 16..32, RED), (8..32, 28..32, ODD)];
        assert_rectangles(&rig.picture(&mut filled(BLACK)), &expected);
        (rig.view.samples, rig.view.exposure, rig.view.tone_mapping) = (4, 9.0, ToneMapping::Aces);
        assert_rectangles(&rig.picture(&mut filled(BLACK)), &expected);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_transparent_picture_keeps_straight_alpha_under_an_overlay() {
    on_device(|rig| {
        rig.view.background = Background::Transparent;
        for (mut content, text, expected) in [
            (SceneContent::new(), [128; 4], [255, 255, 255, 128]),
            (SceneContent::new(), [0, 0, 0, 128], [0, 0, 0, 128]),
            (filled(RED), [0, 0, 128, 128], [127, 0, 128, 255]),
        ] {
            rig.view.overlay.clear();
            square(&mut rig.view.overlay, 32.0, text, None);
            assert_picture(&rig.picture(&mut content), 1, |_, _| expected);
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn colors_blend_as_srgb_values() {
    on_device(|rig| {
        // Text on a panel, then text and a shadow on the picture itself.
        for (picture, panel, text, expected) in [
            (RED, [40, 40, 40, 255], [128; 4], 148),
            (BLACK, [0; 4], [128; 4], 128),
            (WHITE, [0; 4], [0, 0, 0, 128], 127),
        ] {
            rig.view.overlay.clear();
            square(&mut rig.view.overlay, 32.0, panel, None);
            square(&mut rig.view.overlay, 32.0, text, None);
            let found = rig.picture(&mut filled(picture));
            assert_picture(&found, 1, |_, _| [expected, expected, expected, 255]);
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn textures_are_tinted_and_read_with_straight_or_premultiplied_alpha() {
    on_device(|rig| {
        let straight = OverlayTexture::new(texture(1, &[[200, 200, 200, 128], WHITE]), NEAREST);
        let texels = texture(1, &[[100, 100, 100, 128], WHITE]);
        for texture in [straight, OverlayTexture::premultiplied(texels, NEAREST)] {
            rig.view.overlay.clear();
            square(&mut rig.view.overlay, 32.0, GREEN, Some(&texture));
            let found = rig.picture(&mut filled(BLACK));
            assert_picture(&found, 1, |_, y| if y < 16 { GREEN } else { [0, 100, 0, 255] });
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_target_shows_in_a_material_and_an_overlay_whatever_becomes_of_it() {
    const ODD: Pixel = [10, 128, 250, 255];
    on_device(|rig| {
        let source = rig.renderer.create_offscreen_target(Extent::new(8, 8)).unwrap();
        let shown = rig.renderer.target_texture(source).unwrap();
        let mut content = SceneContent::new();
        let binding = TextureBinding::new(content.assets.add_texture(shown.clone()));
        place(&mut content, rectangle(28..32, 0..4), textured(binding), 0.0);
        square(&mut rig.view.overlay, 16.0, WHITE, Some(&OverlayTexture::new(shown, NEAREST)));
        let mut expect = |rig: &mut Rig, color| {
            let expected = [(0..16, 16..32, color), (28..32, 0..4, color)];
            assert_rectangles(&rig.picture(&mut content), &expected);
        };
        let paint = |rig: &mut Rig, color| {
            let (mut content, view) = (filled(color), pixel_view(Extent::new(SIDE, SIDE)));
            rig.renderer.draw_frame(source, &rig.arena.freeze(&mut content), &view).unwrap();
        };

        expect(rig, BLACK);
        for color in [RED, ODD] {
            paint(rig, color);
            expect(rig, color);
        }
        for side in [0, 20] {
            rig.renderer.resize(source, Extent::new(side, side)).unwrap();
            expect(rig, ODD);
        }
        paint(rig, GREEN);
        expect(rig, GREEN);
        rig.renderer.destroy_target(source).unwrap();
        expect(rig, GREEN);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_target_that_shows_itself_sees_its_previous_frame() {
    on_device(|rig| {
        let own = OverlayTexture::new(rig.renderer.target_texture(rig.target).unwrap(), NEAREST);
        square(&mut rig.view.overlay, 16.0, WHITE, Some(&own));
        rig.draw(&mut filled(RED));
        rig.draw(&mut filled(GREEN));
        let nested = [(0..32, 0..32, BLUE), (0..16, 16..32, GREEN), (0..8, 24..32, RED)];
        assert_rectangles(&rig.picture(&mut filled(BLUE)), &nested);
    });
}
