//! Lights, shadows, occlusion and environments.

use super::stage::*;
use fire_core::glam::{Vec3, Vec4, vec3};
use fire_core::*;
use image::RgbaImage;
use std::f32::consts::{PI, TAU};

golden!(lights_and_shadows: sun_cascades, spot_shadows, cut_shadows, point_lights, occlusion, ground);
golden!(environments: sky_studio, sky_panorama);

fn shadows(stage: &mut Stage<'_>) {
    let mut shadows = Shadows::default();
    shadows.resolution = 256;
    stage.view.shadows = stage.has("shadows").then_some(shadows);
}

/// Leaves the scene's own lights, and a trace of the environment.
fn night(stage: &mut Stage<'_>) {
    stage.look_down();
    stage.add_floor(12.0);
    (stage.view.sun, stage.view.environment_intensity) = (None, 0.05);
}

/// An avenue so long that one map would blur the near shadows.
fn sun_cascades(stage: &mut Stage<'_>) -> RgbaImage {
    stage.view.camera = camera(vec3(0.3, 2.6, 6.0), vec3(0.0, 0.0, -1.0));
    stage.view.sun = Some(Sun::new(vec3(-1.0, 0.7, 0.2), 3.0));
    stage.view.environment_intensity = 0.3;
    shadows(stage);
    let cascades = stage.pick("cascades", 4, 1);
    let filter_radius = stage.pick("filter radius", 2, 6);
    if let Some(shadows) = &mut stage.view.shadows {
        (shadows.cascades, shadows.filter_radius) = (cascades, filter_radius);
    }
    stage.add_floor(90.0);
    for z in [1.5, -0.5, -3.5, -8.0, -16.0, -32.0] {
        stage.add(MeshData::cuboid(vec3(0.5, 2.0, 0.6)), matt(CLAY), vec3(-1.4, 1.0, z));
    }
    stage.colors()
}

fn spot_shadows(stage: &mut Stage<'_>) -> RgbaImage {
    night(stage);
    shadows(stage);
    stage.add(ball(), matt(GREY), vec3(-0.9, 0.88, 0.0));
    stage.add_deformed(matt(GREY), vec3(0.9, 1.0, 0.0));
    let outer_angle = stage.pick("cone", 0.55, 0.9);
    for (feature, color, at) in [
        ("first shadow", vec3(1.0, 0.5, 0.2), vec3(-3.0, 4.0, -1.0)),
        ("second shadow", vec3(0.2, 0.5, 1.0), vec3(3.0, 4.0, 1.5)),
    ] {
        let mut light = Light::new(LightKind::Spot { inner_angle: 0.3, outer_angle }, 90.0);
        (light.color, light.casts_shadow) = (color, stage.has(feature));
        stage.add_light(light, at);
    }
    stage.colors()
}

/// The casters hang above the picture, so that only their shadows can change it.
fn cut_shadows(stage: &mut Stage<'_>) -> RgbaImage {
    night(stage);
    shadows(stage);
    let towards_light = vec3(0.0, 6.0, 6.0);
    stage.add_light(Light::new(LightKind::Directional, 4.0), towards_light);
    let masked = stage.cut(matt(GREY), AlphaMode::Mask);
    let blended = stage.cut(matt(GREY), AlphaMode::Blend);
    stage.add(card(1.7, 2.6), masked.clone(), towards_light + Vec3::X * -2.0);
    stage.add(card(1.7, 2.6), blended, towards_light);
    stage.add_deformed(masked, towards_light + Vec3::X * 1.7);
    stage.colors()
}

/// Enough lights with a range to be sorted into clusters.
fn point_lights(stage: &mut Stage<'_>) -> RgbaImage {
    night(stage);
    stage.add(ball(), Material::new(GREY, 0.0, 0.4), Vec3::Y * 0.88);
    for index in 0..20_u8 {
        let mut light = Light::new(LightKind::Point, 1.2);
        let hue = f32::from(index) * 2.4;
        light.color = vec3(hue, hue + 2.1, hue + 4.2).map(f32::cos) * 0.5 + 0.5;
        light.range = stage.has("range").then_some(1.3);
        let at = vec3(f32::from(index % 5) - 2.0, 0.35, f32::from(index / 5) - 1.7) * 1.4;
        if index != 16 || stage.has("one light of many") {
            stage.add_light(light, at);
        }
    }
    stage.colors()
}

fn still_life(stage: &mut Stage<'_>) {
    stage.look_down();
    stage.add(ball(), matt(CLAY), vec3(-1.5, 0.88, 0.4));
    stage.add(MeshData::cuboid(Vec3::splat(1.3)), matt(GREY), vec3(0.1, 0.65, -0.4));
    stage.add(MeshData::cylinder(0.5, 1.6, 16), matt(TEAL), vec3(1.5, 0.8, 0.6));
}

fn occlusion(stage: &mut Stage<'_>) -> RgbaImage {
    still_life(stage);
    stage.add_floor(12.0);
    stage.view.sun = None;
    let mut occlusion = AmbientOcclusion::default();
    occlusion.radius = stage.pick("radius", Some(1.2), None);
    stage.view.ambient_occlusion = stage.has("occlusion").then_some(occlusion);
    stage.colors()
}

fn ground(stage: &mut Stage<'_>) -> RgbaImage {
    still_life(stage);
    stage.view.shadows = Some(Shadows::default());
    stage.view.shadows.iter_mut().for_each(|it| it.resolution = 256);
    stage.view.background = Background::srgb8([200, 205, 215]);
    stage.view.ground = stage.has("ground").then_some(Ground::at(0.0));
    stage.colors()
}

/// Metal of rising roughness, which reads each level of the filtered environment, then chalk.
fn sky(stage: &mut Stage<'_>) -> RgbaImage {
    let lens = Projection::perspective(1.2, 0.1);
    stage.view.camera = Camera::look_at(Vec3::Z * 4.0, Vec3::ZERO, Vec3::Y, lens).unwrap();
    stage.view.sun = None;
    stage.view.environment_rotation = stage.pick("rotation", 2.2, 0.0);
    if stage.has("sky") {
        stage.view.background = Background::Environment;
    }
    for index in 0..5 {
        let roughness = stage.pick("roughness", 0.2 + 0.17 * index as f32, 0.2);
        stage.add(ball(), Material::new(Vec4::ONE, 1.0, roughness), cell(index));
    }
    stage.add(ball(), matt(Vec4::ONE), cell(5));
    stage.colors()
}

fn sky_studio(stage: &mut Stage<'_>) -> RgbaImage {
    sky(stage)
}

fn sky_panorama(stage: &mut Stage<'_>) -> RgbaImage {
    // One for all frames, as each new environment is filtered anew.
    static PANORAMA: std::sync::LazyLock<Environment> = std::sync::LazyLock::new(|| {
        let radiance = |index: u16| {
            let (around, down) =
                (f32::from(index % 64) / 64.0 * TAU, f32::from(index / 64) / 32.0 * PI);
            let bands = Vec3::splat(3.0 * around) + vec3(0.0, 2.1, 4.2);
            let horizon = (bands.map(f32::cos) * 0.5 + 0.5) * down.sin().powi(8);
            vec3(0.1, 0.25, 0.6) * (1.05 + down.cos()) + horizon
        };
        Environment::from_texels(64, 32, &(0..64 * 32).map(radiance).collect::<Vec<_>>()).unwrap()
    });
    if stage.has("panorama") {
        stage.view.environment = PANORAMA.clone();
    }
    sky(stage)
}
