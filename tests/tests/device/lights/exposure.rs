//! The default look: its exposure, and how true it keeps base colours.

use super::*;
use std::f32::consts::PI;

/// 1000 W, as Blender exports it.
const LAMP: f32 = 683e3 / (4.0 * PI);

fn matt(color: Vec3) -> Material {
    Material::new(color.extend(1.0), 0.0, 1.0)
}

/// A cube of side `2 * scale` on a floor that is `floor` times as wide.
fn cube_on_floor(scale: f32, floor: f32) -> SceneContent {
    let (mut content, grey) = (SceneContent::new(), matt(Vec3::splat(0.8)));
    place(&mut content, MeshData::cuboid(Vec3::splat(2.0 * scale)), grey.clone(), 0.0);
    let floor = place(&mut content, MeshData::plane(Vec2::splat(2.0 * scale * floor)), grey, 0.0);
    content.scene.set_translation(floor, Vec3::NEG_Y * scale).unwrap();
    content
}

fn lit_by(mut content: SceneContent, lights: &[(Light, Vec3)]) -> SceneContent {
    for &(light, at) in lights {
        add_light(&mut content, light, at, -at);
    }
    content
}

fn default_view(distance: f32) -> View {
    let eye = Vec3::new(0.55, 0.4, 1.0).normalize() * distance;
    let lens = Projection::perspective(0.7, distance / 100.0);
    let mut view = View::new(Camera::look_at(eye, Vec3::ZERO, Vec3::Y, lens).unwrap());
    view.shadows.as_mut().unwrap().resolution = 256;
    view
}

fn light_exposure(content: &mut SceneContent) -> f32 {
    DrawListArena::new().freeze(content).light_exposure()
}

#[test]
#[ignore = "needs a Vulkan device"]
fn lights_in_physical_units_neither_burn_the_picture_out_nor_leave_it_dark() {
    let (lamp, above) = (Light::new(LightKind::Point, LAMP), Vec3::new(4.0, 6.0, 3.0));
    let ring: Vec<_> = (0..40_u8).map(|it| (lamp, above.rotate_y(f32::from(it)))).collect();
    let mut room = cube_on_floor(1.0, 6.0);
    let mut walls = matt(Vec3::splat(0.8));
    walls.double_sided = true;
    place(&mut room, MeshData::cuboid(Vec3::splat(14.0)), walls, 0.0);
    let mut white = SceneContent::new();
    place(&mut white, MeshData::sphere(2.0, 32), matt(Vec3::ONE), 0.0);
    let cases = [
        ("a white ball", 1.0, lit_by(white, &[(Light::new(LightKind::Directional, 1e5), above)])),
        ("a lamp", 1.0, lit_by(cube_on_floor(1.0, 3.0), &[(lamp, above)])),
        ("a wide floor", 1.0, lit_by(cube_on_floor(1.0, 200.0), &[(lamp, above)])),
        ("a tiny scene", 0.01, lit_by(cube_on_floor(0.01, 3.0), &[(lamp, above * 0.01)])),
        (
            "the sun",
            1.0,
            lit_by(cube_on_floor(1.0, 3.0), &[(Light::new(LightKind::Directional, 1e5), above)]),
        ),
        ("many lamps", 1.0, lit_by(cube_on_floor(1.0, 3.0), &ring)),
        ("a narrow spot", 1.0, lit_by(cube_on_floor(1.0, 50.0), &[(spot(0.15, 0.2, LAMP), above)])),
        ("a room", 1.0, lit_by(room, &[(lamp, Vec3::new(3.0, 5.0, 3.0))])),
        (
            "a lamp on the floor",
            1.0,
            lit_by(cube_on_floor(1.0, 3.0), &[(lamp, Vec3::new(2.5, -0.99, 2.5))]),
        ),
    ];
    on_device(|rig| {
        for (name, scale, mut content) in cases {
            rig.view = default_view(6.0 * scale);
            let share_above = |picture: Picture, level: u8| {
                let reds = picture.rgba8().iter().step_by(4);
                reds.filter(|&&red| red >= level).count() as f32 / (SIDE * SIDE) as f32
            };
            let burnt = share_above(rig.picture(&mut content), 250);
            (rig.view.environment_intensity, rig.view.sun) = (0.0, None);
            let bright = share_above(rig.picture(&mut content), 100);
            assert!(burnt < 0.05 && bright > 0.1, "{name}: {burnt} is burnt, {bright} bright");
        }
    });
}

#[test]
fn lights_near_1_are_left_alone_and_stronger_ones_come_out_alike() {
    let exposure = |kind, intensity| {
        let lights = [(Light::new(kind, intensity), Vec3::new(2.0, 3.0, 1.0))];
        light_exposure(&mut lit_by(cube_on_floor(1.0, 3.0), &lights))
    };
    for kind in [LightKind::Directional, LightKind::Point, spot(0.2, 0.5, 0.0).kind] {
        assert_eq!([0.0, 0.01, 1.0, PI, 8.0].map(|it| exposure(kind, it)), [1.0; 5]);
        let [strong, stronger] = [1e4, 1e9].map(|it| it * exposure(kind, it));
        assert!((strong / stronger - 1.0).abs() < 1e-3, "{strong} and {stronger}");
        assert!((0.0..=1.0).contains(&exposure(kind, f32::MAX)));
    }
    let lights = [(Light::new(LightKind::Point, LAMP), Vec3::ONE)];
    assert_eq!(light_exposure(&mut lit_by(SceneContent::new(), &lights)), 1.0);
}

#[test]
fn a_lamps_own_bulb_and_hidden_lights_do_not_count() {
    let (lamp, at) = (Light::new(LightKind::Point, LAMP), Vec3::new(2.0, 3.0, 1.0));
    let mut content = lit_by(cube_on_floor(1.0, 3.0), &[(lamp, at)]);
    let before = light_exposure(&mut content);
    let bulb = place(&mut content, MeshData::sphere(0.2, 8), chalk(), 0.0);
    content.scene.set_translation(bulb, at + Vec3::X * 0.25).unwrap();
    let hidden = add_light(&mut content, lamp, Vec3::Y * 1.5, Vec3::X);
    content.scene.set_visible(hidden, false).unwrap();
    assert!(before < 0.01 && light_exposure(&mut content) == before);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_chosen_exposure_dims_only_the_scenes_lights_and_a_number_dims_everything() {
    let mut content = cube_on_floor(1.0, 3.0);
    let mut glowing = matt(Vec3::splat(0.2));
    glowing.emissive = Vec3::X * 0.4;
    place(&mut content, MeshData::sphere(0.5, 8), glowing, 1.5);
    place(&mut content, MeshData::sphere(0.4, 8), Material::unlit(Vec4::splat(0.5)), 2.2);
    on_device(|rig| {
        rig.view = default_view(6.0);
        let without = rig.picture(&mut content);
        // It lights only the cube's far side and the floor's underside.
        let sun = Light::new(LightKind::Directional, 1e5);
        let node = add_light(&mut content, sun, Vec3::ZERO, Vec3::new(0.55, 0.4, 1.0));
        let with = rig.picture(&mut content);
        assert!(light_exposure(&mut content) < 1e-4);
        assert!(with.rgba8().iter().zip(without.rgba8()).all(|(with, without)| with >= without));

        content.scene.set_rotation(node, Quat::IDENTITY).unwrap();
        let chosen = rig.picture(&mut content);
        rig.view.light_exposure = Some(light_exposure(&mut content));
        assert!(rig.picture(&mut content) == chosen && chosen != with);

        (rig.view.exposure, rig.view.light_exposure) = (2e-5, None);
        let by_number = rig.picture(&mut content);
        rig.view.light_exposure = Some(1.0);
        assert!(rig.picture(&mut content) == by_number);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_matt_surface_that_faces_the_default_camera_comes_out_near_its_base_colour() {
    let normals = [
        [0., 1., 0.],
        [0., 0., 1.],
        [1., 0., 0.],
        [0.55, 0.4, 1.],
        [0., 1., 1.],
        [1., 1., 0.],
        [-1., 1., 1.],
    ];
    let colors = [[0.5; 3], [0.18; 3], [0.8; 3], [0.6, 0.2, 0.1], [0.1, 0.3, 0.7]];
    on_device(|rig| {
        rig.view = default_view(6.0);
        for (normal, color) in
            normals.iter().flat_map(|&it| colors.map(|color| (Vec3::from(it), Vec3::from(color))))
        {
            let mut content = SceneContent::new();
            let node = place(&mut content, MeshData::plane(Vec2::splat(3.0)), matt(color), 0.0);
            content
                .scene
                .set_rotation(node, Quat::from_rotation_arc(Vec3::Y, normal.normalize()))
                .unwrap();
            let found = rig.picture(&mut content).pixel(SIDE / 2, SIDE / 2).unwrap();
            let is_near =
                found.iter().zip(encode(color)).all(|(found, right)| found.abs_diff(right) <= 16);
            assert!(is_near, "{found:?} for {color} facing {normal}");
        }
    });
}
