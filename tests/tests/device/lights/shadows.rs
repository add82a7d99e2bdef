//! Where shadows fall, and where they must not.

use super::*;
use fire_core::glam::Affine3A;
use std::f32::consts::PI;
use std::ops::Range;

/// Shines along +x at 45 degrees, and makes the wall half white.
fn add_sun(content: &mut SceneContent) -> NodeId {
    let light = Light::new(LightKind::Directional, PI / 2.0_f32.sqrt());
    add_light(content, light, Vec3::ZERO, Vec3::new(1.0, 0.0, -1.0))
}

/// Out of the camera's sight. At z = 50, its shadow covers x from 10 to 40 and y from 20 to 50.
fn awning() -> MeshData {
    panel(Vec2::new(-40.0, 20.0), Vec2::new(-10.0, 50.0))
}

fn sunlit(mesh: MeshData, material: Material) -> (SceneContent, NodeId) {
    let mut content = wall();
    add_sun(&mut content);
    let node = place(&mut content, mesh, material, 50.0);
    (content, node)
}

#[track_caller]
fn assert_shadow(picture: &Picture, xs: Range<u32>, ys: Range<u32>) {
    let lit = encode(Vec3::splat(0.5));
    assert_picture(picture, 1, |x, y| if xs.contains(&x) && ys.contains(&y) { BLACK } else { lit });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_sun_casts_a_shadow_to_the_pixel_at_any_scale_and_place() {
    facing_the_wall(|rig| {
        for (scale, offset) in [(1.0, 0.0), (1e-5, 0.0), (1e4, 0.0), (1.0, 20_000.0)] {
            let (mut content, _) = sunlit(awning(), chalk());
            let roots: Vec<_> = content.scene.roots().collect();
            let moved = Transform::from_translation(Vec3::splat(offset));
            let top = Transform { scale: Vec3::splat(scale), ..moved };
            let top = content.scene.add_node(None, top).unwrap();
            roots.iter().for_each(|&root| content.scene.set_parent(root, Some(top)).unwrap());
            let eye = Vec3::new(32.0, 32.0, 100.0) * scale + offset;
            let (half_height, near, far) = (32.0 * scale, scale, 200.0 * scale);
            let perspective = Projection::perspective(2.0 * 0.32_f32.atan(), near);
            for projection in [Projection::Orthographic { half_height, near, far }, perspective] {
                rig.view.camera = Camera::new(eye, Quat::IDENTITY, projection).unwrap();
                assert_shadow(&rig.picture(&mut content), 10..40, 20..50);
            }
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_view_and_each_light_can_switch_shadows_off() {
    let mut content = wall();
    let sun = add_sun(&mut content);
    place(&mut content, awning(), chalk(), 50.0);
    facing_the_wall(|rig| {
        assert_shadow(&rig.picture(&mut content), 10..40, 20..50);
        let shadows = rig.view.shadows.take();
        assert_shadow(&rig.picture(&mut content), 0..0, 0..0);
        rig.view.shadows = shadows;
        let mut light = content.scene.light(sun).unwrap().unwrap();
        light.casts_shadow = false;
        content.scene.set_light(sun, Some(light)).unwrap();
        assert_shadow(&rig.picture(&mut content), 0..0, 0..0);

        content.scene.set_light(sun, None).unwrap();
        rig.view.sun = Some(Sun::new(Vec3::new(-1.0, 0.0, 1.0), light.intensity));
        assert_shadow(&rig.picture(&mut content), 10..40, 20..50);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_spot_light_casts_a_shadow_that_widens_with_distance() {
    let mut content = wall();
    // Halfway from the light to the wall, so its shadow is twice its size.
    place(&mut content, panel(Vec2::new(-25.0, 26.0), Vec2::new(-10.0, 41.0)), chalk(), 40.0);
    let at = Vec3::new(-60.0, 32.0, 80.0);
    add_light(&mut content, spot(0.6, 0.7, 30_000.0), at, Vec3::new(32.0, 32.0, 0.0) - at);
    facing_the_wall(|rig| {
        // The soft edge is then less than a pixel wide.
        rig.view.shadows.as_mut().unwrap().resolution = 4096;
        let shadowed = rig.picture(&mut content);
        rig.view.shadows = None;
        let lit = rig.picture(&mut content);
        assert!(brightness(&lit, 25, 35) > 0.3);
        assert_picture(&shadowed, 1, |x, y| match (x, y) {
            (10..40, 20..50) => BLACK,
            _ => lit.pixel(x, WIDTH - 1 - y).unwrap(),
        });
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_plane_never_shadows_itself_even_at_a_grazing_angle() {
    facing_the_wall(|rig| {
        for (degrees, filter_radius) in [(90.0_f32, 1), (45.0, 8), (10.0, 3), (3.0, 1), (1.0, 8)] {
            let (sin, cos) = degrees.to_radians().sin_cos();
            let shining = -Vec3::new(0.6 * cos, 0.8 * cos, sin);
            let at = Vec3::new(32.0, 32.0, 0.0) - 150.0 * shining;
            let sun = Light::new(LightKind::Directional, 1.5 / sin);
            for light in [sun, spot(0.5, 0.6, 15_000.0 / sin)] {
                let mut content = wall();
                add_light(&mut content, light, at, shining);
                rig.view.shadows = None;
                let lit = rig.picture(&mut content);
                assert!(brightness(&lit, 32, 32) > 0.15);
                let shadows = rig.view.shadows.insert(Shadows::default());
                (shadows.resolution, shadows.filter_radius) = (256, filter_radius);
                let shadowed = rig.picture(&mut content);
                assert_ne!(shadow_maps(rig), 0);
                assert_picture(&shadowed, 1, |x, y| lit.pixel(x, WIDTH - 1 - y).unwrap());
            }
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_shadow_starts_at_the_foot_of_what_casts_it() {
    // It stands on the wall along x = 10, with its back to the sun.
    let mut fence = panel(Vec2::new(0.0, 20.0), Vec2::new(30.0, 50.0));
    fence.positions.iter_mut().for_each(|at| *at = Vec3::new(10.0, at.y, 30.0 - at.x));
    let mut content = wall();
    add_sun(&mut content);
    place(&mut content, fence, chalk(), 0.0);
    assert_shadow(&facing_the_wall(|rig| rig.picture(&mut content)), 10..40, 20..50);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_wider_filter_gives_a_wider_even_edge() {
    let (mut content, _) = sunlit(awning(), chalk());
    let [narrow, wide] = facing_the_wall(|rig| {
        [2, 8].map(|filter_radius| {
            let shadows = rig.view.shadows.insert(Shadows::default());
            (shadows.resolution, shadows.filter_radius) = (256, filter_radius);
            let picture = rig.picture(&mut content);
            let edge: Vec<_> = (5..35).map(|y| brightness(&picture, 25, y)).collect();
            assert!(edge.is_sorted_by(|a, b| a >= b), "{edge:?}");
            // The light that an edge at y = 20 lets through, within a texel.
            assert!((edge.iter().sum::<f32>() / 0.5 - 15.0).abs() < 0.6, "{edge:?}");
            edge.iter().filter(|value| (0.01..0.49).contains(*value)).count()
        })
    });
    assert!(narrow >= 1 && wide >= 2 * narrow + 2, "{narrow} and {wide}");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn masked_and_blended_casters_have_holes_and_glass_casts_nothing() {
    facing_the_wall(|rig| {
        for alpha_mode in [AlphaMode::Mask, AlphaMode::Blend] {
            let mut content = wall();
            add_sun(&mut content);
            let texels = texture(2, &[[255, 255, 255, 100], [255, 255, 255, 160]]);
            let mut material = chalk();
            material.set_texture(TextureSlot::BaseColor, Some(unfiltered(&mut content, texels)));
            material.alpha_mode = alpha_mode;
            // A blended material has no use for its cutoff.
            material.alpha_cutoff = if alpha_mode == AlphaMode::Mask { 0.6 } else { 0.9 };
            place(&mut content, awning(), material, 50.0);
            assert_shadow(&rig.picture(&mut content), 25..40, 20..50);
        }
        let mut glass = chalk();
        glass.transmission = 1.0;
        assert_shadow(&rig.picture(&mut sunlit(awning(), glass).0), 0..0, 0..0);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_shadow_follows_morph_targets_and_joints() {
    let mut mesh = awning();
    let mut target = MorphTarget::default();
    target.positions = vec![Vec3::ZERO, Vec3::ZERO, Vec3::Y * 20.0, Vec3::Y * 20.0];
    mesh.morph_targets.push(target);
    mesh.joint_sets.push(JointSet { joints: vec![[0; 4]; 4], weights: vec![Vec4::X; 4] });
    let (mut content, node) = sunlit(mesh, chalk());
    facing_the_wall(|rig| {
        content.scene.set_morph_weights(node, &[0.5]).unwrap();
        assert_shadow(&rig.picture(&mut content), 10..40, 20..60);
        let joint = Transform::from_translation(Vec3::new(0.0, -15.0, 60.0));
        let joint = content.scene.add_node(None, joint).unwrap();
        let skin = Skin::new(vec![joint], vec![Affine3A::IDENTITY]).unwrap();
        content.scene.set_skin(node, Some(skin)).unwrap();
        assert_shadow(&rig.picture(&mut content), 20..50, 5..45);
    });
}

/// A wall far larger than the view, with a turned awning whose edges cross the texels.
fn wide_scene() -> SceneContent {
    let mut content = SceneContent::new();
    place(&mut content, panel(Vec2::splat(-2000.0), Vec2::splat(2000.0)), chalk(), 0.0);
    add_sun(&mut content);
    let node = place(&mut content, awning(), chalk(), 50.0);
    content.scene.set_rotation(node, Quat::from_rotation_z(0.15)).unwrap();
    content
}

#[test]
#[ignore = "needs a Vulkan device"]
fn shadow_edges_stay_still_while_the_camera_moves() {
    let mut content = wide_scene();
    facing_the_wall(|rig| {
        // Texels as large as pixels show any shift of the map. With a second cascade, the band in
        // which one gives way to the other would move with the camera, as it must.
        let shadows = rig.view.shadows.as_mut().unwrap();
        (shadows.resolution, shadows.filter_radius, shadows.cascades) = (256, 1, 1);
        let projection = Projection::perspective(2.0 * 0.32_f32.atan(), 1.0);
        let mut from = |shift: u32| {
            let eye = Vec3::new(32.0 + shift as f32, 32.0 + shift as f32, 100.0);
            rig.view.camera = Camera::new(eye, Quat::IDENTITY, projection).unwrap();
            rig.picture(&mut content)
        };
        let first = from(0);
        let partly_lit = |x: &u32| (0.05..0.45).contains(&brightness(&first, *x / 64, *x % 64));
        assert!((0..64 * 64).filter(partly_lit).count() > 20);
        for shift in [1, 2, 5] {
            let moved = from(shift);
            for (x, y) in (shift..WIDTH).flat_map(|x| (shift..WIDTH).map(move |y| (x, y))) {
                let change = brightness(&moved, x - shift, y - shift) - brightness(&first, x, y);
                assert!(change.abs() < 0.015, "{change} at {x}, {y} after a shift of {shift}");
            }
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_floor_that_runs_to_the_horizon_leaves_a_near_shadow_sharp() {
    facing_the_wall(|rig| {
        let (eye, projection) = (Vec3::new(0.0, -3.0, 1.5), Projection::perspective(1.0, 0.1));
        rig.view.camera = Camera::look_at(eye, Vec3::ZERO, Vec3::Z, projection).unwrap();
        let [small, huge] = [20.0, 10_000.0].map(|half| {
            let mut content = SceneContent::new();
            place(&mut content, panel(Vec2::splat(-half), Vec2::splat(half)), chalk(), 0.0);
            place(&mut content, panel(Vec2::new(-1.6, -0.6), Vec2::new(-0.4, 0.9)), chalk(), 0.5);
            add_sun(&mut content);
            rig.picture(&mut content)
        });
        // Above these rows the small floor ends.
        let near = || (0..WIDTH).flat_map(|x| (0..50).map(move |y| (x, y)));
        let shadow: f32 = near().map(|(x, y)| 0.5 - brightness(&small, x, y)).sum();
        let change = |(x, y)| (brightness(&huge, x, y) - brightness(&small, x, y)).abs();
        let changed: f32 = near().map(change).sum();
        assert!(shadow > 40.0 && changed < 0.15 * shadow, "{changed} of {shadow}");
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn four_cascades_shadow_a_long_view_from_near_to_far() {
    // A kilometre of wall, seen along +y, with a strip of shadow from x = 0 on to its right.
    let mut content = SceneContent::new();
    place(&mut content, panel(Vec2::new(-900.0, -10.0), Vec2::splat(1000.0)), chalk(), 0.0);
    place(&mut content, panel(Vec2::new(-50.0, -10.0), Vec2::splat(1000.0)), chalk(), 50.0);
    add_sun(&mut content);
    facing_the_wall(|rig| {
        let (eye, projection) = (Vec3::Z * 2.0, Projection::perspective(0.8, 0.1));
        rig.view.camera = Camera::look_at(eye, eye + Vec3::Y, Vec3::Z, projection).unwrap();
        let picture = rig.picture(&mut content);
        assert_eq!(shadow_maps(rig), 4);
        // These rows show the wall from 5 to 300 away.
        for (x, y) in (0..WIDTH).flat_map(|x| (0..32).map(move |y| (x, y))) {
            let expected = if x < 32 { 0.5 } else { 0.0 };
            let found = brightness(&picture, x, y);
            assert!(
                (31..33).contains(&x) || (found - expected).abs() < 0.01,
                "{found} at {x}, {y}"
            );
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn overlapping_frames_each_have_their_own_maps() {
    let (mut content, node) = sunlit(awning(), chalk());
    facing_the_wall(|rig| {
        rig.renderer.set_recording(Recording::Participants(2)).unwrap();
        for frame in 0..8_u32 {
            content.scene.set_translation(node, Vec3::new(0.0, frame as f32, 50.0)).unwrap();
            rig.view.shadows.as_mut().unwrap().resolution = 512 << (frame / 3);
            rig.abandon_frame(&mut content, frame as usize % (STEPS_BEFORE_PRESENTING + 1));
            rig.draw(&mut content);
        }
        assert_shadow(&rig.renderer.read_pixels(rig.target).unwrap(), 10..40, 27..57);
    });
}
