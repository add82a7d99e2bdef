//! The ground, bloom and ambient occlusion.

use super::*;

/// Looks straight down at y = 0, where a pixel (x, y) shows the point (x, 0, -y).
fn from_above() -> View {
    let projection = Projection::Orthographic { half_height: 32.0, near: 1.0, far: 400.0 };
    let down = Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2);
    let mut view = dark_view(Camera::new(Vec3::new(32.0, 200.0, -32.0), down, projection).unwrap());
    view.background = Background::Transparent;
    view.ground = Some(Ground::at(0.0));
    view
}

/// A level roof, which `from_above` would see from `min` to `max`.
fn roof(min: Vec2, max: Vec2, height: f32) -> SceneContent {
    let mut mesh = panel(min, max);
    mesh.positions.iter_mut().for_each(|at| *at = Vec3::new(at.x, height, -at.y));
    let mut content = SceneContent::new();
    place(&mut content, mesh, flat(RED), 0.0);
    content
}

/// The share of the light that the shadow takes, on a white page that blends sRGB values.
fn alpha(picture: &Picture, x: u32, y: u32) -> f32 {
    1.0 - decode(255 - picture.pixel(x, WIDTH - 1 - y).unwrap()[3])
}

/// That is at the left and right edge, and 45 degrees up.
fn bright_towards_minus_x() -> Environment {
    let mut texels = [Vec3::splat(0.1); 32 * 18];
    (texels[4 * 32], texels[4 * 32 + 31]) = (Vec3::splat(50.0), Vec3::splat(50.0));
    Environment::from_texels(32, 18, &texels).unwrap()
}

/// Its shadow falls 50 along +x, out of reach of the shade that it casts straight down.
fn sunlit_roof(rig: &mut Rig) -> SceneContent {
    rig.view = from_above();
    rig.view.sun = Some(Sun::new(Vec3::new(-2.0, 1.0, 0.0), 1.0));
    roof(Vec2::new(-40.0, 16.0), Vec2::new(-10.0, 48.0), 25.0)
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_ground_shows_the_suns_shadow_and_is_otherwise_clear() {
    facing_the_wall(|rig| {
        let mut content = sunlit_roof(rig);
        let picture = rig.picture(&mut content);
        assert_eq!(picture.pixel(25, 32).unwrap()[..3], [0; 3]);
        let umbra = alpha(&picture, 25, 32);
        assert!((0.45..0.55).contains(&umbra), "{umbra}");
        // Half as dark on the geometric edge, and gone beyond the penumbra.
        for (a, b) in [((39, 32), (40, 32)), ((25, 15), (25, 16)), ((25, 47), (25, 48))] {
            let edge = (alpha(&picture, a.0, a.1) + alpha(&picture, b.0, b.1)) / 2.0;
            assert!((edge - umbra / 2.0).abs() < 0.05, "{edge} at {a:?}");
        }
        assert_eq!([(56, 32), (30, 1), (30, 62)].map(|(x, y)| alpha(&picture, x, y)), [0.0; 3]);

        rig.view.background = Background::Color(Vec3::ONE);
        rig.view.ground.as_mut().unwrap().opacity = 0.5;
        let picture = rig.picture(&mut content);
        assert_eq!(picture.pixel(60, 32), Some(WHITE));
        assert!((brightness(&picture, 25, 32) - (1.0 - umbra / 2.0)).abs() < 0.02);

        rig.view.shadows = None;
        assert_picture(&rig.picture(&mut content), 0, |_, _| WHITE);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_ground_that_is_turned_with_the_whole_world_has_the_same_shadow() {
    facing_the_wall(|rig| {
        for (up, has_sun) in [(Vec3::Z, true), (Vec3::NEG_X, false), (Vec3::NEG_Y, true)] {
            let mut content = sunlit_roof(rig);
            if !has_sun {
                (rig.view.sun, rig.view.environment) = (None, bright_towards_minus_x());
                content = roof(Vec2::new(-40.0, 16.0), Vec2::new(-10.0, 48.0), 50.0);
            }
            rig.view.ground = Some(Ground::at(2.0));
            let level = rig.picture(&mut content);
            assert!(alpha(&level, 25, 32) > 0.45, "{up}");

            let turn = Quat::from_rotation_arc(up, Vec3::Y).inverse();
            let roof = content.scene.roots().next().unwrap();
            content.scene.set_rotation(roof, turn).unwrap();
            let (view, old) = (&mut rig.view, from_above().camera);
            let (eye, rotation) = (turn * old.position(), turn * old.rotation());
            view.camera = Camera::new(eye, rotation, old.projection()).unwrap();
            view.sun.iter_mut().for_each(|sun| sun.direction = turn * sun.direction);
            (view.environment_up, view.ground.as_mut().unwrap().up) = (up, up);
            assert_picture(&rig.picture(&mut content), 3, |x, y| level.pixel(x, y).unwrap());
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_ground_hides_nothing_and_is_not_seen_from_below() {
    let mut content = roof(Vec2::splat(16.0), Vec2::splat(48.0), 5.0);
    facing_the_wall(|rig| {
        rig.view = from_above();
        let picture = rig.picture(&mut content);
        assert_eq!(picture.pixel(17, 17), Some(RED));
        assert!(alpha(&picture, 48, 32) > 0.15);

        let (eye, target) = (Vec3::new(32.0, -100.0, -32.0), Vec3::new(32.0, 0.0, -32.0));
        let projection = Projection::perspective(0.8, 1.0);
        rig.view.camera = Camera::look_at(eye, target, Vec3::Z, projection).unwrap();
        assert_picture(&rig.picture(&mut content), 0, |_, _| [0; 4]);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn without_a_sun_the_environments_brightest_part_casts_the_grounds_shadow() {
    let mut content = roof(Vec2::new(-40.0, 16.0), Vec2::new(-10.0, 48.0), 50.0);
    facing_the_wall(|rig| {
        rig.view = from_above();
        rig.view.environment = bright_towards_minus_x();
        let picture = rig.picture(&mut content);
        assert!(alpha(&picture, 25, 32) > 0.45 && alpha(&picture, 58, 32) < 0.02);
        rig.view.environment_rotation = std::f32::consts::PI;
        assert!(alpha(&rig.picture(&mut content), 25, 32) < 0.02);
    });
}

fn lamp(strength: f32) -> SceneContent {
    let mut material = chalk();
    (material.emissive, material.emissive_strength) = (Vec3::X, strength);
    let mut content = SceneContent::new();
    place(&mut content, panel(Vec2::splat(30.0), Vec2::splat(34.0)), material, 0.0);
    content
}

#[test]
#[ignore = "needs a Vulkan device"]
fn bloom_spreads_its_share_of_the_light_above_the_threshold() {
    facing_the_wall(|rig| {
        assert_rectangles(&rig.picture(&mut lamp(21.0)), &[(30..34, 30..34, RED)]);
        rig.view.bloom.insert(Bloom::default()).strength = 0.25;
        assert_rectangles(&rig.picture(&mut lamp(1.0)), &[(30..34, 30..34, RED)]);

        let picture = rig.picture(&mut lamp(21.0));
        let fading: Vec<_> = (34..50).map(|x| brightness(&picture, x, 32)).collect();
        assert!(fading.is_sorted_by(|a, b| a >= b) && fading[10] > 0.002, "{fading:?}");
        assert_picture(&picture, 1, |x, y| picture.pixel(WIDTH - 1 - y, x).unwrap());
        // Sixteen pixels give a quarter of 20 each. What lands on themselves is clipped.
        let all: f32 =
            (0..WIDTH * WIDTH).map(|at| brightness(&picture, at / WIDTH, at % WIDTH)).sum();
        assert!((0.7 * 80.0..80.0).contains(&(all - 16.0)), "{all}");
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn occlusion_halves_the_ambient_light_in_a_corner_and_leaves_the_rest() {
    // A right-angled valley along x = 32.
    let mut content = SceneContent::new();
    for (from, to, side) in [(-16.0, 32.0, 1.0), (32.0, 80.0, -1.0)] {
        let mut slope = panel(Vec2::new(from, -16.0), Vec2::new(to, 80.0));
        slope.positions.iter_mut().for_each(|at| at.z = (at.x - 32.0).abs());
        slope.normals = vec![Vec3::new(side, 0.0, 1.0).normalize(); 4];
        place(&mut content, slope, chalk(), 0.0);
    }
    facing_the_wall(|rig| {
        let mut occlusion = AmbientOcclusion::default();
        (occlusion.radius, occlusion.strength) = (Some(16.0), 1.0);
        let mut on_and_off = |rig: &mut Rig| {
            [Some(occlusion), None].map(|occlusion| {
                rig.view.ambient_occlusion = occlusion;
                rig.picture(&mut content)
            })
        };
        rig.view.sun = Some(Sun::new(Vec3::Z, 2.0));
        let [on, off] = on_and_off(rig);
        assert!(on == off && brightness(&on, 32, 32) > 0.4);

        rig.view.sun = None;
        (rig.view.environment, rig.view.environment_intensity) =
            (Environment::uniform(Vec3::ONE), 0.5);
        for projection in [rig.view.camera.projection(), Projection::perspective(0.6, 1.0)] {
            rig.view.camera =
                Camera::new(rig.view.camera.position(), Quat::IDENTITY, projection).unwrap();
            let [on, off] = on_and_off(rig);
            let kept = |x| brightness(&on, x, 32) / brightness(&off, x, 32);
            // Exactly in the corner, half of the sky is hidden. The pixel averages 4 by 4 around it.
            assert!((0.45..0.7).contains(&kept(32)), "{}", kept(32));
            assert!(kept(32) < kept(38) && kept(38) < 1.0);
            assert_eq!([kept(8), kept(56)], [1.0; 2]);
        }
    });
}
