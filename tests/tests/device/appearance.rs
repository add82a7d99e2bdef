//! What a node's appearance does to the picture, the outputs and the shadows.

use fire_core::glam::{Quat, Vec3, Vec4};
use fire_core::*;
use fire_tests::device::*;

fn edit(content: &mut SceneContent, node: NodeId, edit: impl FnOnce(&mut Appearance)) {
    content.scene.edit_appearance(node, edit).unwrap();
}

/// The same material, unlit and then as a black surface that only emits.
fn glowing(color: Pixel) -> [Material; 2] {
    let mut lit = Material::new(Vec4::W, 0.0, 1.0);
    lit.emissive = flat(color).base_color.truncate();
    [flat(color), lit]
}

#[test]
#[ignore = "needs a Vulkan device"]
fn tints_multiply_and_emissions_add_down_the_tree_and_follow_a_new_parent() {
    let mut content = SceneContent::new();
    let parent = place(&mut content, rectangle(0..8, 0..8), flat(WHITE), 0.0);
    let child = place(&mut content, rectangle(8..16, 0..8), flat(WHITE), 0.0);
    on_device(|rig| {
        let mut check = |content: &mut SceneContent, [first, second]: [Vec3; 2]| {
            let expected = |x, y| match (x / 8, y / 8) {
                (0, 0) => encode(first),
                (1, 0) => encode(second),
                _ => BLACK,
            };
            // Both copies of the table must catch up.
            (0..3).for_each(|_| assert_picture(&rig.picture(content), 1, expected));
        };
        check(&mut content, [Vec3::ONE; 2]);
        edit(&mut content, parent, |it| (it.tint, it.emission) = (Vec3::X * 0.5, Vec3::Z * 0.25));
        edit(&mut content, child, |it| (it.tint, it.emission) = (Vec3::splat(0.5), Vec3::Z * 0.25));
        let (own, alone) = (Vec3::new(0.5, 0.0, 0.25), Vec3::new(0.5, 0.5, 0.75));
        check(&mut content, [own, alone]);
        content.scene.set_parent(child, parent).unwrap();
        check(&mut content, [own, Vec3::new(0.25, 0.0, 0.5)]);
        content.scene.set_parent(child, None).unwrap();
        check(&mut content, [own, alone]);

        // A new node takes the removed one's place in the tables, and none of its looks.
        content.scene.remove_node(child).unwrap();
        place(&mut content, rectangle(8..16, 0..8), flat(WHITE), 0.0);
        check(&mut content, [own, Vec3::ONE]);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn opacity_fades_every_kind_of_material_and_below_a_half_leaves_the_outputs() {
    on_device(|rig| {
        (rig.view.outputs.ids, rig.view.environment_intensity) = (true, 0.0);
        let modes = [(AlphaMode::Opaque, 1.0), (AlphaMode::Mask, 1.0), (AlphaMode::Blend, 0.6)];
        for (mut material, (mode, own)) in
            glowing(RED).iter().flat_map(|it| modes.map(|mode| (it.clone(), mode)))
        {
            (material.alpha_mode, material.base_color.w) = (mode, 0.6);
            let mut content = SceneContent::new();
            place(&mut content, backdrop(), flat(BLUE), -1.0);
            let node = place(&mut content, backdrop(), material, 0.0);
            content.scene.set_output_id(node, Some(7)).unwrap();
            for opacity in [0.75, 0.25, 0.0, 1.0] {
                edit(&mut content, node, |it| it.opacity = opacity);
                let (picture, share) = (rig.picture(&mut content), own * opacity);
                assert_picture(&picture, 2, |_, _| encode(Vec3::new(share, 0.0, 1.0 - share)));
                assert_eq!(picture.ids().unwrap()[0] == 7, opacity >= 0.5, "{mode:?} {opacity}");
            }
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn additive_surfaces_add_their_light_and_are_dimmed_only_by_what_is_in_front() {
    on_device(|rig| {
        (rig.view.environment_intensity, rig.view.outputs.ids) = (0.0, true);
        for mut spark in glowing(GREEN) {
            (spark.alpha_mode, spark.base_color.w) = (AlphaMode::Add, 0.05);
            let mut content = SceneContent::new();
            let wall = place(&mut content, backdrop(), flat(BLUE), 0.0);
            content.scene.set_output_id(wall, Some(7)).unwrap();
            // One is behind the wall, and there are more than the exact layers.
            for z in (-1..12).filter(|&z| z != 0) {
                place(&mut content, backdrop(), spark.clone(), z as f32);
            }
            let picture = rig.picture(&mut content);
            assert_picture(&picture, 3, |_, _| encode(Vec3::new(0.0, 0.55, 1.0)));
            assert_eq!(picture.ids().unwrap()[0], 7);

            let mut veil = Material::unlit(Vec4::W * 0.5);
            veil.alpha_mode = AlphaMode::Blend;
            place(&mut content, backdrop(), veil, 8.5);
            let expected = encode(Vec3::new(0.0, 0.5 * 0.4 + 0.15, 0.5));
            assert_picture(&rig.picture(&mut content), 3, |_, _| expected);
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn nodes_on_top_hide_the_rest_and_keep_their_own_order() {
    let mut content = SceneContent::new();
    let near = place(&mut content, rectangle(0..16, 0..8), flat(RED), -20.0);
    let far = place(&mut content, rectangle(8..24, 0..8), flat(GREEN), -21.0);
    place(&mut content, backdrop(), flat(BLUE), 50.0);
    [near, far].into_iter().for_each(|node| edit(&mut content, node, |it| it.on_top = true));
    on_device(|rig| {
        rig.view.outputs.depth = true;
        let picture = rig.picture(&mut content);
        assert_rectangles(
            &picture,
            &[(0..32, 0..32, BLUE), (8..24, 0..8, GREEN), (0..16, 0..8, RED)],
        );
        assert!((picture.depth().unwrap()[31 * 32] - 120.0).abs() < 1e-3);

        let lens = Projection::perspective(0.3, 0.1);
        rig.view.camera = Camera::new(Vec3::new(12.0, 4.0, 100.0), Quat::IDENTITY, lens).unwrap();
        assert_eq!(rig.picture(&mut content).pixel(16, 16), Some(RED));
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn only_casters_and_lights_on_the_views_layers_count() {
    let mut content = SceneContent::new();
    place(&mut content, backdrop(), Material::new(Vec4::ONE, 0.0, 1.0), 0.0);
    let caster = place(&mut content, rectangle(20..32, 0..32), flat(RED), 12.0);
    let lamp = content.scene.add_node(None, Transform::IDENTITY).unwrap();
    content.scene.set_light(lamp, Some(Light::new(LightKind::Directional, 1.0))).unwrap();
    edit(&mut content, lamp, |it| it.layers = Some(4));
    on_device(|rig| {
        (rig.view.environment_intensity, rig.view.shadows) = (0.0, Some(Shadows::default()));
        rig.view.sun = Some(Sun::new(Vec3::new(1.0, 0.0, 1.0), 2.0));
        let mut look = |content: &mut SceneContent, layers| {
            rig.view.layers = layers;
            let picture = rig.picture(content);
            (picture.pixel(14, 16).unwrap()[0] > 50, picture.pixel(26, 16) == Some(RED))
        };
        let (shadowed, lit, shown, absent) = (false, true, true, false);
        assert_eq!(look(&mut content, 1), (shadowed, shown));
        edit(&mut content, caster, |it| it.casts_shadow = false);
        assert_eq!(look(&mut content, 1), (lit, shown));
        edit(&mut content, caster, |it| (it.casts_shadow, it.layers) = (true, Some(2)));
        assert_eq!(look(&mut content, 1), (lit, absent));
        assert_eq!(look(&mut content, 3), (shadowed, shown));
        assert_eq!(look(&mut content, 2), (shadowed, shown));
        rig.view.shadows = None;
        rig.view.sun = None;
        for (layers, is_lit) in [(1, false), (5, true)] {
            rig.view.layers = layers;
            assert_eq!(rig.picture(&mut content).pixel(2, 16).unwrap()[0] > 50, is_lit);
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_billboard_faces_the_camera_and_is_not_culled_by_where_it_would_lie() {
    let mut content = SceneContent::new();
    let node = place(&mut content, rectangle(0..8, 0..4), flat(RED), 0.0);
    let edge_on = Transform {
        rotation: Quat::from_rotation_y(-2.0),
        translation: Vec3::new(-4.0, 2.0, 0.0),
        scale: Vec3::splat(2.0),
    };
    content.scene.set_transform(node, edge_on).unwrap();
    on_device(|rig| {
        assert_rectangles(&rig.picture(&mut content), &[]);
        for kind in [Billboard::Facing, Billboard::Upright] {
            edit(&mut content, node, |it| it.billboard = Some(kind));
            assert_rectangles(&rig.picture(&mut content), &[(0..12, 2..10, RED)]);
        }
        // Leaning back by 60 degrees halves the height of an upright one alone.
        content.scene.set_rotation(node, Quat::from_rotation_x(-60_f32.to_radians())).unwrap();
        assert_rectangles(&rig.picture(&mut content), &[(0..12, 2..6, RED)]);
        edit(&mut content, node, |it| it.billboard = Some(Billboard::Facing));
        assert_rectangles(&rig.picture(&mut content), &[(0..12, 2..10, RED)]);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn an_outline_has_its_width_and_colour_around_a_hidden_node_and_over_nothing() {
    let mut content = SceneContent::new();
    let node = place(&mut content, rectangle(10..20, 10..20), flat(RED), 0.0);
    place(&mut content, rectangle(0..15, 0..32), flat(BLUE), 1.0);
    edit(&mut content, node, |it| it.outline = Some(Vec3::Y));
    on_device(|rig| {
        rig.view.outline_width = 3.0;
        let backgrounds =
            [(Background::Color(Vec3::ZERO), BLACK), (Background::Transparent, [0; 4])];
        for ((background, empty), samples) in backgrounds.into_iter().zip([1, 4]) {
            (rig.view.background, rig.view.samples) = (background, samples);
            let picture = rig.picture(&mut content);
            for x in 0..SIDE {
                let expected = match x {
                    7..10 | 20..23 => GREEN,
                    ..15 => BLUE,
                    15..20 => RED,
                    _ => empty,
                };
                assert_eq!(picture.pixel(x, 16), Some(expected), "at {x}");
            }
            assert_eq!(
                [8, 9, 24, 25].map(|y| picture.pixel(17, y) == Some(GREEN)),
                [false, true, true, false]
            );
            assert_eq!(picture.pixel(22, 9), Some(empty), "corners are round");
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_bright_additive_surface_blooms_over_a_plain_background() {
    let mut flame = Material::new(Vec4::W, 0.0, 1.0);
    (flame.emissive, flame.alpha_mode) = (Vec3::X * 50.0, AlphaMode::Add);
    let mut content = SceneContent::new();
    place(&mut content, rectangle(12..20, 12..20), flame, 0.0);
    on_device(|rig| {
        (rig.view.tone_mapping, rig.view.bloom) = (ToneMapping::Auto, Some(Bloom::default()));
        let picture = rig.picture(&mut content);
        assert!(picture.pixel(22, 16).unwrap()[0] > 30, "it has no glow");
        assert!(picture.pixel(16, 16).unwrap()[1] > 150, "it is clipped, not tone-mapped");
    });
}
