//! Image-based light.

use super::*;

/// Its normals run from head-on in the middle to 80 degrees in the corners.
fn dome() -> MeshData {
    let mut mesh = backdrop();
    let normal = |at: &Vec3| (*at - Vec3::new(16.0, 16.0, -4.0)).normalize();
    mesh.normals = mesh.positions.iter().map(normal).collect();
    mesh
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_white_furnace_keeps_its_energy_at_every_roughness_and_angle() {
    type Edit = fn(&mut Material);
    let kinds: [(&str, Edit); 7] = [
        ("dielectric", |_| {}),
        ("metal", |it| it.metallic = 1.0),
        ("half metal", |it| it.metallic = 0.5),
        ("brushed", |it| (it.metallic, it.anisotropy_strength) = (1.0, 0.8)),
        ("coated", |it| (it.clearcoat, it.clearcoat_roughness) = (1.0, it.roughness)),
        ("velvet", |it| (it.sheen_color, it.sheen_roughness) = (Vec3::ONE, it.roughness)),
        ("leaf", |it| it.diffuse_transmission = 0.5),
    ];
    on_device(|rig| {
        // Not `uniform`, so that the whole filter has its chance to lose light.
        rig.view.environment = environment_of(|_| Vec3::splat(0.8));
        for (kind, edit) in kinds {
            for roughness in (0..=10).map(|tenths| tenths as f32 / 10.0) {
                let material = with(Material::new(Vec4::ONE, 0.0, roughness), edit);
                let picture = rig.picture(&mut scene_of(dome(), material));
                for (x, y) in (0..SIDE * SIDE).map(|index| (index % SIDE, index / SIDE)) {
                    let error = (light_at(&picture, x, y) / 0.8 - 1.0).abs().max_element();
                    assert!(error < 0.02, "{kind} at roughness {roughness}: off by {error}");
                }
            }
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_rough_coloured_metal_loses_light_at_each_bounce() {
    // Head-on, GGX at roughness 1 lets 1 - ln 2 of the light leave after one bounce.
    let leaving = 1.0 - 2f32.ln();
    let color = Vec3::new(0.9, 0.5, 0.2);
    let bounces = |f0: f32| f0 * leaving / (1.0 - (f0 + (1.0 - f0) / 21.0) * (1.0 - leaving));
    on_device(|rig| {
        rig.view.environment = Environment::uniform(Vec3::ONE);
        let mut content = scene_of(facing(Vec3::Z), Material::new(color.extend(1.0), 1.0, 1.0));
        assert_light(middle(rig, &mut content), color.map(bounces), "metal");
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_mirror_shows_each_direction_and_a_matt_surface_two_thirds_of_it() {
    on_device(|rig| {
        rig.view.environment = environment_of(compass);
        let skewed = [Vec3::new(0.6, 0.3, -0.74), Vec3::new(-0.3, -0.8, 0.52)];
        for seen in [Vec3::X, -Vec3::X, Vec3::Y, -Vec3::Y, Vec3::Z].into_iter().chain(skewed) {
            let mut content = scene_of(facing(seen + Vec3::Z), mirror());
            assert_light(middle(rig, &mut content), compass(seen), ("mirror", seen));
            let mut content = scene_of(facing(seen), matt(Vec3::ONE));
            assert_light(middle(rig, &mut content), compass(seen * 2.0 / 3.0), ("matt", seen));
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn each_roughness_blurs_by_the_width_of_its_lobe() {
    let mean_cosine = |roughness: f32| {
        let weight =
            |cosine: f32| cosine / ((1.0 + cosine) / 2.0 * (roughness.powi(4) - 1.0) + 1.0).powi(2);
        let cosines = (0..10_000).map(|step| (step as f32 + 0.5) / 10_000.0);
        cosines.clone().map(|it| it * weight(it)).sum::<f32>() / cosines.map(weight).sum::<f32>()
    };
    on_device(|rig| {
        rig.view.environment = environment_of(compass);
        for roughness in [0.25, 0.5, 0.75, 1.0] {
            let mut content = scene_of(facing(Vec3::Z), Material::new(Vec4::ONE, 1.0, roughness));
            let expected = compass(Vec3::Z * mean_cosine(roughness));
            assert_light(middle(rig, &mut content), expected, roughness);
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_sun_beyond_half_precision_lights_by_its_power_and_the_cosine() {
    on_device(|rig| {
        rig.view.exposure = 0.25;
        // On the horizon at +z, and then off the axes.
        for (column, row) in [(768, 256), (707, 199), (801, 301)] {
            let mut texels = vec![Vec3::ZERO; 1024 * 512];
            texels[row * 1024 + column] = Vec3::splat(200_000.0);
            rig.view.environment = Environment::from_texels(1024, 512, &texels).unwrap();
            let (radius, y) = (PI * (row as f32 + 0.5) / 512.0).sin_cos();
            let (z, x) = (TAU * ((column as f32 + 0.5) / 1024.0 - 0.5)).sin_cos();
            let sun = Vec3::new(radius * x, y, radius * z);
            let lux = 200_000.0 * radius * (TAU / 1024.0) * (PI / 512.0);
            for degrees in [0.0, 25.0, 45.0, 60.0] {
                let found = middle(rig, &mut scene_of(facing(tilted(degrees)), matt(Vec3::ONE)));
                let expected = 0.25 * lux * tilted(degrees).dot(sun) / PI;
                assert_light(found, Vec3::splat(expected), (column, row, degrees));
            }
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn rotation_intensity_and_exposure_apply_to_the_light_and_the_background_alike() {
    on_device(|rig| {
        rig.view.environment = environment_of(compass);
        // A quarter turn brings what was at -x to +z, and what was at +x to -z.
        rig.view.environment_rotation = PI / 2.0;
        (rig.view.environment_intensity, rig.view.exposure) = (0.25, 2.0);
        rig.view.background = Background::Environment;
        let mut content = scene_of(facing(Vec3::Z), mirror());
        assert_light(middle(rig, &mut content), compass(-Vec3::X) / 2.0, "mirror");

        let picture = rig.picture(&mut SceneContent::new());
        let offset = |pixel: u32| ((pixel as f32 + 0.5) / 16.0 - 1.0) * (PI / 8.0).tan();
        for (x, y) in [(16, 16), (0, 0), (31, 4)] {
            let ray = Vec3::new(1.0, -offset(y), offset(x)).normalize();
            assert_light(light_at(&picture, x, y), compass(ray) / 2.0, (x, y));
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn broken_texels_and_degenerate_normals_do_not_spread() {
    let mut texels = vec![Vec3::splat(0.5); 256 * 128];
    (texels[9000], texels[20_000], texels[5]) = (Vec3::NAN, Vec3::INFINITY, Vec3::NEG_INFINITY);
    let mut broken = backdrop();
    broken.normals = vec![Vec3::ZERO, Vec3::Z, -Vec3::Z, Vec3::splat(1e-30)];
    broken.tangents = vec![Vec4::new(0.0, 0.0, 1.0, 0.0); 4];
    broken.uv_sets[0].fill(glam::Vec2::ZERO);
    on_device(|rig| {
        rig.view.environment = Environment::from_texels(256, 128, &texels).unwrap();
        let mut content = SceneContent::new();
        let no_direction = unfiltered(&mut content, texture(1, &[[128, 128, 128, 255]]));
        let mut material = Material::new(Vec4::ONE, 0.0, 1.0);
        material.set_texture(TextureSlot::Normal, Some(no_direction));
        place(&mut content, broken, material, 0.0);
        assert_picture(&rig.picture(&mut content), 2, |_, _| encode(Vec3::splat(0.5)));
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_studio_lights_every_side_in_grey_and_the_top_most() {
    on_device(|rig| {
        let sides = [Vec3::Y, Vec3::X, -Vec3::X, Vec3::Z, -Vec3::Z, -Vec3::Y];
        let lit =
            sides.map(|side| middle(rig, &mut scene_of(facing(side), matt(Vec3::splat(0.5)))));
        for light in lit {
            assert_light(light, Vec3::splat(light.x), "grey");
            assert!((0.12..=lit[0].x).contains(&light.x) && lit[0].x < 0.8, "{lit:?}");
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_wholly_blurred_background_is_what_a_matt_surface_gives_back() {
    on_device(|rig| {
        rig.view.environment = environment_of(compass);
        rig.view.background = Background::Environment;
        let mut behind = |blur| {
            rig.view.background_blur = blur;
            middle(rig, &mut SceneContent::new())
        };
        let (sharp, soft, matt) = (behind(0.0), behind(0.3), behind(1.0));
        // The cosine keeps two thirds of what changes linearly with the direction.
        let mean = (compass(Vec3::Z) + compass(-Vec3::Z)) / 2.0;
        assert!(matt.abs_diff_eq(mean.lerp(sharp, 2.0 / 3.0), 0.03), "{matt} from {sharp}");
        assert!(soft != sharp && soft.distance(sharp) < matt.distance(sharp) / 2.0, "{soft}");
    });
}
