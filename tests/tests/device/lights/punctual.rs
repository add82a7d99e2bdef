//! Lights against the formulas of `KHR_lights_punctual`.

use super::*;
use fastrand::Rng;
use std::f32::consts::PI;

/// What a light at `at` makes of a point of the wall.
fn reflected(light: &Light, at: Vec3, shining: Vec3, point: Vec3) -> Vec3 {
    let (distance, ray) = (at.distance(point), (point - at).normalize());
    let window = light.range.map_or(1.0, |range| (1.0 - (distance / range).powi(4)).max(0.0));
    let cone = match light.kind {
        LightKind::Spot { inner_angle, outer_angle } => {
            let (inner, outer) = (inner_angle.cos(), outer_angle.cos());
            ((ray.dot(shining.normalize()) - outer) / (inner - outer)).clamp(0.0, 1.0).powi(2)
        }
        _ => 1.0,
    };
    light.color * light.intensity * window * cone * -ray.z / (distance * distance * PI)
}

fn middle_of(x: u32, y: u32) -> Vec3 {
    Vec3::new(x as f32 + 0.5, y as f32 + 0.5, 0.0)
}

fn assert_matches_formula(light: Light, at: Vec3, shining: Vec3) -> Picture {
    let mut content = wall();
    let node = add_light(&mut content, light, at, shining);
    content.scene.set_scale(node, Vec3::splat(3.0)).unwrap();
    let picture = facing_the_wall(|rig| rig.picture(&mut content));
    assert_picture(&picture, 1, |x, y| encode(reflected(&light, at, shining, middle_of(x, y))));
    picture
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_directional_light_gives_its_lux_times_the_cosine() {
    let mut light = Light::new(LightKind::Directional, PI);
    light.color = Vec3::new(1.0, 0.5, 0.25);
    let mut content = wall();
    add_light(&mut content, light, Vec3::splat(-500.0), Vec3::new(4.0, 0.0, -3.0));
    let picture = facing_the_wall(|rig| rig.picture(&mut content));
    assert_picture(&picture, 1, |_, _| encode(Vec3::new(0.6, 0.3, 0.15)));
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_point_light_falls_off_with_the_square_of_distance() {
    let light = Light::new(LightKind::Point, 50.0 * PI);
    let picture = assert_matches_formula(light, Vec3::new(20.5, 30.5, 10.0), Vec3::X);
    assert!((brightness(&picture, 20, 30) - 0.5).abs() < 0.005);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_light_ends_at_its_range() {
    let mut light = Light::new(LightKind::Point, 200.0 * PI);
    light.range = Some(25.0);
    let picture = assert_matches_formula(light, Vec3::new(30.5, 30.5, 15.0), Vec3::X);
    assert!(brightness(&picture, 49, 30) > 0.01);
    assert_eq!(brightness(&picture, 51, 30), 0.0);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_spot_light_fades_between_its_angles() {
    let light = spot(0.25_f32.atan(), 0.5_f32.atan(), 1200.0 * PI);
    let picture = assert_matches_formula(light, Vec3::new(30.5, 30.5, 40.0), Vec3::NEG_Z);
    assert!(brightness(&picture, 49, 30) > 0.001);
    assert_eq!(brightness(&picture, 51, 30), 0.0);
    assert_matches_formula(
        spot(0.0, PI / 2.0, 900.0),
        Vec3::splat(20.0),
        Vec3::new(1.0, 0.5, -1.0),
    );
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_light_follows_its_node_and_goes_out_when_hidden() {
    let (mut content, light) = (wall(), Light::new(LightKind::Point, 100.0));
    let node = add_light(&mut content, light, Vec3::splat(10.0), Vec3::X);
    facing_the_wall(|rig| {
        rig.draw(&mut content);
        let at = Vec3::new(50.0, 40.0, 8.0);
        content.scene.set_translation(node, at).unwrap();
        let moved = rig.picture(&mut content);
        assert_picture(&moved, 1, |x, y| encode(reflected(&light, at, Vec3::X, middle_of(x, y))));
        content.scene.set_visible(node, false).unwrap();
        assert_picture(&rig.picture(&mut content), 0, |_, _| BLACK);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn hundreds_of_lights_add_up_as_if_each_were_applied_everywhere() {
    let mut rng = Rng::with_seed(4);
    let mut content = SceneContent::new();
    place(&mut content, panel(Vec2::splat(-400.0), Vec2::splat(400.0)), chalk(), 0.0);
    let mut lights = Vec::new();
    let (eye, target) = (Vec3::new(32.0, -30.0, 40.0), Vec3::new(32.0, 20.0, 0.0));
    let orthographic = Projection::Orthographic { half_height: 25.0, near: 1.0, far: 300.0 };
    facing_the_wall(|rig| {
        for projection in [Projection::perspective(0.8, 0.1), orthographic] {
            // The second round makes the tables grow while a frame is in flight.
            for index in 0..300 {
                let mut vector = || Vec3::new(rng.f32(), rng.f32(), rng.f32());
                let at = vector() * Vec3::new(140.0, 140.0, 4.0) + Vec3::new(-40.0, -30.0, 2.0);
                let shining = vector() - Vec3::new(0.5, 0.5, 1.0);
                let mut light = match index % 2 {
                    0 => Light::new(LightKind::Point, 3.0),
                    _ => spot(0.2, 0.4 + vector().x, 4.0),
                };
                light.color = vector();
                light.range = (index % 100 != 0).then_some(5.0 + 10.0 * vector().x);
                add_light(&mut content, light, at, shining);
                lights.push((light, at, shining));
                if index == 10 {
                    rig.draw(&mut content);
                }
            }
            let camera = Camera::look_at(eye, target, Vec3::Z, projection).unwrap();
            rig.view.camera = camera;
            let to_world = camera.view_projection(1.0).as_dmat4().inverse();
            assert_picture(&rig.picture(&mut content), 2, |x, y| {
                let clip = (middle_of(x, y).truncate() * 2.0 / WIDTH as f32 - 1.0).as_dvec2();
                let [a, b] = [1.0, 0.01].map(|depth| to_world.project_point3(clip.extend(depth)));
                let point = a.lerp(b, a.z / (a.z - b.z)).as_vec3();
                let each = lights.iter().map(|(light, at, way)| reflected(light, *at, *way, point));
                encode(each.sum::<Vec3>().min(Vec3::ONE))
            });
        }
    });
}
