//! Transmission, volume and dispersion.

use super::*;

/// Glass that reflects nothing, so that only what passes through is seen.
fn glass() -> Material {
    with(matt(Vec3::ONE), |it| (it.transmission, it.roughness) = (1.0, 0.0))
}

/// Glass in front of a wall that runs from black at the left edge to white at the right.
fn before_a_ramp(normal: Vec3, material: Material) -> SceneContent {
    let mut content = scene_of(facing(normal), material);
    let mut wall = backdrop();
    let color = |at: &Vec3| Vec3::splat(at.x / SIDE as f32).extend(1.0);
    wall.colors = wall.positions.iter().map(color).collect();
    place(&mut content, wall, flat(WHITE), -50.0);
    content
}

/// The ramp, `shift` to the left of the middle pixel.
fn ramp(shift: f32) -> f32 {
    (16.5 - shift) / SIDE as f32
}

#[test]
#[ignore = "needs a Vulkan device"]
fn glass_shows_what_is_behind_it_in_its_own_colour() {
    let tint = Vec3::new(1.0, 0.5, 0.25);
    on_device(|rig| {
        rig.view.environment_intensity = 0.0;
        for (samples, transmission) in [(1, 0.0), (1, 0.5), (1, 1.0), (4, 1.0)] {
            rig.view.samples = samples;
            let mut material = with(glass(), |it| it.transmission = transmission);
            material.base_color = tint.extend(1.0);
            let found = middle(rig, &mut before_a_ramp(tilted(45.0), material));
            assert_light(found, transmission * tint * ramp(0.0), (samples, transmission));
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_volume_absorbs_by_its_depth_in_the_world() {
    let color = Vec3::new(0.9, 0.7, 0.5);
    on_device(|rig| {
        rig.view.background = Background::Color(Vec3::ONE);
        for (thickness, scale) in [(0.0, 1.0), (3.0, 1.0), (3.0, 2.0)] {
            let mut material = with(glass(), |it| it.thickness = thickness);
            (material.attenuation_color, material.attenuation_distance) = (color, 2.0);
            let mut content = SceneContent::new();
            let node = place(&mut content, facing(Vec3::Z), material, 0.0);
            content.scene.set_scale(node, Vec3::splat(scale)).unwrap();
            let expected = color.powf(thickness * scale / 2.0);
            assert_light(middle(rig, &mut content), expected, (thickness, scale));
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_volume_bends_rays_by_snells_law_and_dispersion_bends_blue_most() {
    let shift = |ior: f32| 20.0 * (PI / 4.0 - ((PI / 4.0).sin() / ior).asin()).sin();
    on_device(|rig| {
        for (dispersion, iors) in [(0.0, Vec3::splat(1.5)), (10.0, Vec3::new(1.375, 1.5, 1.625))] {
            let material = with(glass(), |it| (it.thickness, it.dispersion) = (20.0, dispersion));
            let found = middle(rig, &mut before_a_ramp(tilted(45.0), material));
            assert_light(found, iors.map(shift).map(ramp), dispersion);
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn rough_glass_blurs_unless_it_does_not_refract() {
    on_device(|rig| {
        for (roughness, ior, expected) in
            [(0.0, 1.5, 4.5 / 32.0), (1.0, 1.5, 0.5), (1.0, 1.0, 4.5 / 32.0)]
        {
            let material = with(glass(), |it| (it.roughness, it.ior) = (roughness, ior));
            let picture = rig.picture(&mut before_a_ramp(Vec3::Z, material));
            assert_light(light_at(&picture, 4, 16), Vec3::splat(expected), (roughness, ior));
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_blended_surface_shows_through_glass_unless_something_hides_it() {
    let mut content = scene_of(facing(Vec3::Z), glass());
    let veil = with(flat([255, 0, 0, 255]), |it| {
        (it.alpha_mode, it.base_color.w) = (AlphaMode::Blend, 0.5)
    });
    place(&mut content, backdrop(), veil, -20.0);
    place(&mut content, rectangle(0..16, 0..SIDE), flat(GREEN), -10.0);
    on_device(|rig| {
        rig.view.background = Background::Color(Vec3::Z);
        for samples in [1, 4] {
            rig.view.samples = samples;
            let mixed = encode(Vec3::new(0.5, 0.0, 0.5));
            assert_picture(
                &rig.picture(&mut content),
                1,
                |x, _| if x < 16 { GREEN } else { mixed },
            );
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn clear_glass_keeps_a_white_background_white_and_a_transparent_one_transparent() {
    let mut content = scene_of(facing(Vec3::Z), glass());
    on_device(|rig| {
        rig.view.tone_mapping = ToneMapping::Neutral;
        rig.view.background = Background::Color(Vec3::ONE);
        assert_picture(&rig.picture(&mut content), 1, |_, _| WHITE);
        rig.view.background = Background::Transparent;
        assert_eq!(rig.picture(&mut content).pixel(16, 16).unwrap()[3], 0);
    });
}
