//! Tone mapping, backgrounds and edges.

use super::*;

const CURVES: [ToneMapping; 4] =
    [ToneMapping::Neutral, ToneMapping::Agx, ToneMapping::Aces, ToneMapping::None];

/// An unlit rectangle whose right edge runs down the middle of column 16.
fn half_covering(color: Vec3) -> SceneContent {
    let mut content = SceneContent::new();
    let node = place(&mut content, backdrop(), Material::unlit(color.extend(1.0)), 0.0);
    content.scene.set_translation(node, Vec3::X * -15.5).unwrap();
    content
}

#[test]
#[ignore = "needs a Vulkan device"]
fn each_curve_gives_its_published_values() {
    use ToneMapping::*;
    let cases = [
        (None, Vec3::new(0.1, 0.5, 3.0), Vec3::new(0.1, 0.5, 1.0)),
        (Neutral, Vec3::new(0.14, 0.54, 0.74), Vec3::new(0.1, 0.5, 0.7)),
        (Neutral, Vec3::new(0.04, 0.3, 0.3), Vec3::new(0.01, 0.27, 0.27)),
        // The peak of 2 becomes 1 - 0.24^2 / 1.48, and 13.5% of the way to white is gone.
        (Neutral, Vec3::new(2.04, 1.04, 0.14), Vec3::new(0.9611, 0.5453, 0.1712)),
        // Middle grey is the turning point, at half of a display with gamma 2.2.
        (Agx, Vec3::splat(0.18), Vec3::splat(0.5f32.powf(2.2))),
        (Agx, Vec3::splat(0.18 * 6.5f32.exp2()), Vec3::ONE),
        (Aces, Vec3::splat(0.6), Vec3::splat(1.024_488 / 1.654_761)),
    ];
    on_device(|rig| {
        rig.view.exposure = 4.0;
        for (curve, light, expected) in cases {
            rig.view.tone_mapping = curve;
            let mut content = scene_of(backdrop(), Material::unlit((light / 4.0).extend(1.0)));
            assert_light(middle(rig, &mut content), expected, (curve, light));
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_background_colour_comes_out_exactly_under_every_curve_and_exposure() {
    on_device(|rig| {
        (rig.view.samples, rig.view.exposure) = (4, 3.0);
        for curve in CURVES {
            for [r, g, b] in [[255; 3], [0; 3], [128; 3], [255, 0, 1], [3, 40, 250]] {
                (rig.view.tone_mapping, rig.view.background) =
                    (curve, Background::srgb8([r, g, b]));
                assert_picture(&rig.picture(&mut SceneContent::new()), 0, |_, _| [r, g, b, 255]);
            }
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn an_edge_against_white_is_half_way_there() {
    on_device(|rig| {
        (rig.view.samples, rig.view.background) = (4, Background::Color(Vec3::ONE));
        for curve in CURVES {
            rig.view.tone_mapping = curve;
            let picture = rig.picture(&mut half_covering(Vec3::ZERO));
            let row = [15, 16, 17].map(|x| light_at(&picture, x, 16).y);
            assert!(
                row[0] == 0.0 && (0.45..0.7).contains(&row[1]) && row[2] == 1.0,
                "{curve:?}: {row:?}"
            );
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_transparent_background_gives_straight_alpha_with_no_fringe() {
    let color = Vec3::new(0.64, 0.34, 0.14);
    let [r, g, b, _] = encode(color - 0.04);
    let mut content = half_covering(color);
    let veil = with(Material::unlit(color.extend(0.25)), |it| it.alpha_mode = AlphaMode::Blend);
    place(&mut content, rectangle(24..SIDE, 0..SIDE), veil, 0.0);
    on_device(|rig| {
        (rig.view.samples, rig.view.tone_mapping) = (4, ToneMapping::Neutral);
        rig.view.background = Background::Transparent;
        assert_picture(&rig.picture(&mut content), 1, |x, _| match x {
            ..16 => [r, g, b, 255],
            16 => [r, g, b, 128],
            17..24 => [0; 4],
            24.. => [r, g, b, 64],
        });
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn lit_surfaces_keep_their_alpha_mode() {
    on_device(|rig| {
        rig.view.environment = Environment::uniform(Vec3::splat(0.8));
        let cases = [
            (AlphaMode::Opaque, 0.25, 1.0),
            (AlphaMode::Mask, 0.25, 0.0),
            (AlphaMode::Mask, 0.5, 1.0),
            (AlphaMode::Blend, 0.25, 0.25),
        ];
        for translucency in [0.0, 0.5] {
            for (mode, alpha, share) in cases {
                let mut material =
                    with(matt(Vec3::ONE), |it| it.diffuse_transmission = translucency);
                (material.alpha_mode, material.base_color.w) = (mode, alpha);
                let found = middle(rig, &mut scene_of(facing(Vec3::Z), material));
                assert_light(found, Vec3::splat(0.8 * share), (translucency, mode, alpha));
            }
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn light_is_rounded_to_the_nearest_srgb_byte() {
    // Each pixel lies 0.3 of a step above or below its byte.
    let byte = |x: u32, y: u32| (1 + (y * SIDE + x) / 2 % 254) as u8;
    let mut content = SceneContent::new();
    for (x, y) in (0..SIDE * SIDE).map(|index| (index % SIDE, index / SIDE)) {
        let neighbor = if x % 2 == 0 { byte(x, y) - 1 } else { byte(x, y) + 1 };
        let light = 0.7 * decode(byte(x, y)) + 0.3 * decode(neighbor);
        let material = Material::unlit(Vec3::splat(light).extend(1.0));
        place(&mut content, rectangle(x..x + 1, y..y + 1), material, 0.0);
    }
    on_device(|rig| {
        rig.view.background = Background::Transparent;
        assert_picture(&rig.picture(&mut content), 0, |x, y| {
            [byte(x, y), byte(x, y), byte(x, y), 255]
        });
    });
}
