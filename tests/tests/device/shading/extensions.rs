//! Each material extension, on against off.

use super::*;

/// What a surface that faces the camera shows of a sun alone.
fn sunlit(rig: &mut Rig, material: &Material, towards: Vec3, lux: f32) -> Vec3 {
    rig.view.environment_intensity = 0.0;
    let mut content = scene_of(facing(Vec3::Z), material.clone());
    add_sun(&mut content, towards, lux);
    middle(rig, &mut content)
}

/// GGX head-on at roughness 0.5, without Fresnel: D is 1 / (pi / 16), and V a quarter.
const HIGHLIGHT: f32 = 4.0 / PI;

#[test]
#[ignore = "needs a Vulkan device"]
fn ior_specular_and_glossiness_set_the_reflectance() {
    let plain = Material::new(Vec4::W, 0.0, 0.5);
    let tint = Vec3::new(1.0, 0.5, 0.25);
    let glossy = |it: &mut Material| {
        (it.shading, it.metallic, it.roughness) = (Shading::SpecularGlossiness, 1.0, 1.0);
        (it.specular_color, it.glossiness) = (0.1 * tint, 0.5);
    };
    let cases = [
        ("off", plain.clone(), Vec3::splat(0.04)),
        ("ior", with(plain.clone(), |it| it.ior = 2.0), Vec3::splat(1.0 / 9.0)),
        ("specular", with(plain.clone(), |it| it.specular = 0.5), Vec3::splat(0.02)),
        ("specular colour", with(plain.clone(), |it| it.specular_color = tint), 0.04 * tint),
        ("specular-glossiness", with(plain, glossy), 0.1 * tint),
    ];
    on_device(|rig| {
        for (case, material, f0) in cases {
            assert_light(sunlit(rig, &material, Vec3::Z, 5.0), 5.0 * HIGHLIGHT * f0, case);
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn emissive_strength_scales_emission_and_unlit_ignores_light() {
    let color = Vec3::new(0.2, 0.1, 0.05);
    on_device(|rig| {
        let mut material = with(matt(Vec3::ZERO), |it| it.emissive = color);
        assert_light(sunlit(rig, &material, Vec3::Z, 1.0), color, "off");
        material.emissive_strength = 4.0;
        assert_light(sunlit(rig, &material, Vec3::Z, 1.0), 4.0 * color, "on");

        let mut material = matt(color);
        assert_light(sunlit(rig, &material, tilted(60.0), 9.0), color * 4.5 / PI, "lit");
        material.shading = Shading::Unlit;
        assert_light(sunlit(rig, &material, tilted(60.0), 9.0), color, "unlit");
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_clearcoat_adds_its_highlight_and_takes_that_share_from_below() {
    on_device(|rig| {
        let mut material = with(matt(Vec3::X * 0.25), |it| it.emissive = Vec3::Y * 0.7);
        material.clearcoat_roughness = 0.5;
        let below = Vec3::new(2.0 / PI, 0.7, 0.0);
        assert_light(sunlit(rig, &material, Vec3::Z, 8.0), below, "off");
        material.clearcoat = 1.0;
        let expected = (0.96 * below + 0.04 * 8.0 * HIGHLIGHT).min(Vec3::ONE);
        assert_light(sunlit(rig, &material, Vec3::Z, 8.0), expected, "on");
        assert_light(sunlit(rig, &material, Vec3::Z, 0.0), Vec3::Y * 0.7 * 0.96, "emission");
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn sheen_scatters_light_from_the_side() {
    // With the sun at 60 degrees, D is 3 sin 30 / 2 pi, and the fitted lambdas are 0 and 0.710.
    let lobe = 1.5 / TAU / (1.710 * 4.0 * 0.5);
    on_device(|rig| {
        let mut material = with(matt(Vec3::ZERO), |it| it.sheen_roughness = 1.0);
        assert_light(sunlit(rig, &material, tilted(60.0), 20.0), Vec3::ZERO, "off");
        material.sheen_color = Vec3::new(1.0, 0.5, 0.0);
        let expected = material.sheen_color * lobe * 10.0;
        assert_light(sunlit(rig, &material, tilted(60.0), 20.0), expected, "on");
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn anisotropy_stretches_the_highlight_along_its_direction() {
    // D * V * cos for a sun 60 degrees along x, with alphas of 1/4 and 1/4, 1 and 1/4, 1/4 and 1.
    let [round, along, across] =
        [0.2257 * 0.4785, 1.2732 / 3.0, 0.05643 * 0.4785].map(|it| it / 2.0);
    let diagonal = Quat::from_rotation_z(PI / 4.0) * tilted(60.0);
    let cases = [
        (0.0, 0.0, tilted(60.0), round),
        (1.0, 0.0, tilted(60.0), along),
        (1.0, PI / 2.0, tilted(60.0), across),
        (1.0, PI / 4.0, diagonal, along),
        (1.0, -PI / 4.0, diagonal, across),
    ];
    on_device(|rig| {
        for (strength, rotation, sun, expected) in cases {
            let mut material = Material::new(Vec4::ONE, 1.0, 0.5);
            (material.anisotropy_strength, material.anisotropy_rotation) = (strength, rotation);
            let found = sunlit(rig, &material, sun, 4.0);
            assert_light(found, Vec3::splat(4.0 * expected), (strength, rotation));
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_quarter_wave_film_cancels_the_reflection_and_a_half_wave_film_restores_it() {
    // A film whose index is the root of the base's is the ideal lens coating.
    let bare = 8.0 * (0.69f32 / 2.69).powi(2);
    on_device(|rig| {
        rig.view.environment = Environment::uniform(Vec3::splat(8.0));
        let mut green = |strength: f32, waves: f32| {
            let mut material = Material::new(Vec4::W, 0.0, 0.0);
            (material.ior, material.iridescence_ior, material.iridescence) = (1.69, 1.3, strength);
            material.iridescence_thickness_max = waves * 545.0 / 1.3;
            middle(rig, &mut scene_of(facing(Vec3::Z), material)).y / bare
        };
        let found = [green(0.0, 0.25), green(1.0, 0.25), green(1.0, 0.5), green(1.0, 0.0)];
        for (found, expected) in found.into_iter().zip([1.0, 0.0, 1.0, 1.0]) {
            assert!((found - expected).abs() < 0.1, "found {found}, expected {expected}");
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_specular_factor_weakens_the_base_under_a_film() {
    on_device(|rig| {
        rig.view.environment = Environment::uniform(Vec3::splat(8.0));
        let [by_factor, by_color, full] =
            [(0.3, 1.0), (1.0, 0.3), (1.0, 1.0)].map(|(factor, color)| {
                let mut material = Material::new(Vec4::W, 0.0, 0.0);
                (material.specular, material.specular_color) = (factor, Vec3::splat(color));
                (material.iridescence, material.iridescence_thickness_max) = (1.0, 210.0);
                middle(rig, &mut scene_of(facing(Vec3::Z), material)).y
            });
        assert!(
            (by_factor - by_color).abs() < 0.01 && full > by_factor + 0.1,
            "{by_factor}, {by_color}, {full}"
        );
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn diffuse_transmission_moves_light_to_the_far_side() {
    let tint = Vec3::new(0.2, 1.0, 0.5);
    on_device(|rig| {
        let mut material = with(matt(Vec3::splat(0.8)), |it| it.diffuse_transmission_color = tint);
        assert_light(sunlit(rig, &material, -Vec3::Z, PI), Vec3::ZERO, "off");
        material.diffuse_transmission = 0.25;
        assert_light(sunlit(rig, &material, -Vec3::Z, PI), 0.25 * tint, "from behind");
        assert_light(sunlit(rig, &material, Vec3::Z, PI), Vec3::splat(0.6), "from the front");

        (rig.view.environment, rig.view.environment_intensity) = (environment_of(compass), 1.0);
        let expected =
            0.6 * compass(Vec3::Z * 2.0 / 3.0) + 0.25 * tint * compass(Vec3::Z * -2.0 / 3.0);
        assert_light(middle(rig, &mut scene_of(facing(Vec3::Z), material)), expected, "all round");
    });
}
