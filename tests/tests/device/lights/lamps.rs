//! The shadows of point lights, of wide spot lights, and of many lights at once.

use super::*;
use std::f32::consts::FRAC_PI_2;

fn point(intensity: f32) -> Light {
    Light::new(LightKind::Point, intensity)
}

fn place_at(content: &mut SceneContent, mesh: MeshData, material: Material, at: Vec3) -> NodeId {
    let node = place(content, mesh, material, 0.0);
    content.scene.set_translation(node, at).unwrap();
    node
}

/// With shadows, and without.
fn both_pictures(rig: &mut Rig, content: &mut SceneContent) -> [Picture; 2] {
    let shadows = rig.view.shadows.take();
    let lit = rig.picture(content);
    rig.view.shadows = shadows;
    [rig.picture(content), lit]
}

fn pixels() -> impl Iterator<Item = (u32, u32)> {
    (0..WIDTH * WIDTH).map(|index| (index % WIDTH, index / WIDTH))
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_shadow_crosses_the_faces_of_a_cube_without_a_seam() {
    facing_the_wall(|rig| {
        // The turns put the wall behind each face in turn, and behind edges and corners.
        let turns = [Vec3::Z, Vec3::NEG_Z, Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::ONE];
        let lens = rig.view.camera.projection();
        for (up, light) in
            turns.into_iter().zip([point(400.0), spot(1.5, FRAC_PI_2, 400.0)].iter().cycle())
        {
            let mut content = wall();
            // Halfway down from the light, so its shadow is x from 36 to 60 and y from 8 to 56.
            place(&mut content, panel(Vec2::new(34.0, 20.0), Vec2::new(46.0, 44.0)), chalk(), 4.0);
            add_light(&mut content, *light, Vec3::new(32.0, 32.0, 8.0), Vec3::NEG_Z);
            let turn = Quat::from_rotation_arc(Vec3::Z, up.normalize());
            let roots: Vec<_> = content.scene.roots().collect();
            let top = content.scene.add_node(None, Transform::from_rotation(turn)).unwrap();
            roots.iter().for_each(|&root| content.scene.set_parent(root, Some(top)).unwrap());
            rig.view.camera = Camera::new(turn * Vec3::new(32.0, 32.0, 100.0), turn, lens).unwrap();
            let [shadowed, lit] = both_pictures(rig, &mut content);
            assert!(brightness(&lit, 58, 54) > 0.01);
            for (x, y) in pixels() {
                let is_caster = (34..46).contains(&x) && (20..44).contains(&y);
                let within = |more: i32| {
                    (36 - more..60 + more).contains(&(x as i32))
                        && (8 - more..56 + more).contains(&(y as i32))
                };
                let (found, unshadowed) = (brightness(&shadowed, x, y), brightness(&lit, x, y));
                if is_caster || !within(1) {
                    assert!(found >= 0.97 * unshadowed, "{found} at {x}, {y} for {up}");
                } else if within(-1) {
                    assert_eq!(found, 0.0, "at {x}, {y} for {up}");
                }
            }
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn neither_a_plane_nor_a_ball_shadows_itself_under_a_point_light() {
    facing_the_wall(|rig| {
        for (resolution, filter_radius, height) in [(2048, 3, 1.0), (256, 8, 9.0), (300, 1, 3.0)] {
            let shadows = rig.view.shadows.insert(Shadows::default());
            (shadows.resolution, shadows.filter_radius) = (resolution, filter_radius);
            let (mut plane, mut ball) = (wall(), SceneContent::new());
            add_light(&mut plane, point(3000.0), Vec3::new(20.0, 27.0, height), Vec3::X);
            place_at(&mut ball, MeshData::sphere(25.0, 64), chalk(), Vec3::new(32.0, 32.0, 0.0));
            add_light(&mut ball, point(2000.0), Vec3::new(60.0, 50.0, 40.0), Vec3::X);
            for content in [&mut plane, &mut ball] {
                let [shadowed, lit] = both_pictures(rig, content);
                assert!(brightness(&lit, 40, 40) > 0.05 && shadow_maps(rig) > 0);
                for (x, y) in pixels() {
                    let loss = brightness(&lit, x, y) - brightness(&shadowed, x, y);
                    assert!(loss < 0.02, "{loss} at {x}, {y} with {resolution} texels");
                }
            }
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn with_msaa_a_lit_crease_has_no_dark_line() {
    let mut content = wall();
    let fence = MeshData::cuboid(Vec3::new(8.0, 400.0, 80.0));
    place_at(&mut content, fence, chalk(), Vec3::new(32.0, 32.0, 0.0));
    add_light(&mut content, point(1500.0), Vec3::new(60.0, 32.0, 25.0), Vec3::NEG_Z);
    facing_the_wall(|rig| {
        rig.view.samples = 4;
        let (foot, projection) = (Vec3::new(36.0, 32.0, 0.0), Projection::perspective(0.2, 1.0));
        for way in [Vec3::new(1.0, 0.2, 1.0), Vec3::new(1.0, -0.3, 0.45), Vec3::new(1.0, 0.4, 2.0)]
        {
            let eye = foot + way.normalize() * 100.0;
            rig.view.camera = Camera::look_at(eye, foot, Vec3::Z, projection).unwrap();
            let [shadowed, lit] = both_pictures(rig, &mut content);
            for (x, y) in pixels() {
                let (found, unshadowed) = (brightness(&shadowed, x, y), brightness(&lit, x, y));
                assert!(
                    unshadowed > 0.02 && found >= 0.95 * unshadowed,
                    "{found} of {unshadowed} at {x}, {y} from {way}"
                );
            }
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn none_of_hundreds_of_lights_shines_through_a_wall() {
    let mut content = wall();
    let fence = MeshData::cuboid(Vec3::new(2.0, 400.0, 160.0));
    place_at(&mut content, fence, chalk(), Vec3::new(32.0, 32.0, 0.0));
    for index in 0..300_u16 {
        let at = Vec3::new(f32::from(index % 10) * 2.0, f32::from(index / 10) * 2.0, 20.0);
        let (light, shining) = match index % 30 {
            0 => (Light::new(LightKind::Directional, 0.1), Vec3::new(1.0, at.y / 200.0, -1.0)),
            1..10 => (spot(0.8, 1.0, 3.0), Vec3::new(1.0, 0.0, -1.0)),
            _ => (point(3.0), Vec3::X),
        };
        add_light(&mut content, light, at, shining);
    }
    facing_the_wall(|rig| {
        for (resolution, recording) in
            [(256, Recording::Participants(2)), (1024, Recording::Participants(1))]
        {
            rig.renderer.set_recording(recording).unwrap();
            rig.view.shadows.as_mut().unwrap().resolution = resolution;
            let [shadowed, lit] = both_pictures(rig, &mut content);
            for (x, y) in pixels() {
                let (found, unshadowed) = (brightness(&shadowed, x, y), brightness(&lit, x, y));
                match x {
                    ..26 => assert!(found >= 0.97 * unshadowed, "{found} at {x}, {y}"),
                    // The fence, and on each side a texel or two of the smallest maps.
                    26..35 => {}
                    _ => assert!(found == 0.0 && unshadowed > 0.2, "{found} at {x}, {y}"),
                }
            }
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_lamp_shines_through_its_own_bulb_but_not_out_of_a_box_or_through_another_bulb() {
    let with = |change: fn(&mut Material)| {
        let mut material = chalk();
        change(&mut material);
        material
    };
    let glowing = with(|it| it.emissive = Vec3::ONE);
    let lamp = Vec3::new(32.0, 32.0, 20.0);
    let ball = |radius| MeshData::sphere(radius, 16);
    let cases = [
        (ball(3.0), glowing.clone(), lamp, true),
        (ball(3.0), with(|it| it.transmission = 1.0), lamp, true),
        (ball(0.5), with(|it| it.alpha_mode = AlphaMode::Blend), lamp, true),
        (ball(0.5), Material::unlit(Vec4::ONE), lamp, true),
        (ball(0.1), chalk(), lamp, true),
        (MeshData::cuboid(Vec3::ONE), chalk(), lamp, false),
        (MeshData::cuboid(Vec3::splat(6.0)), Material::unlit(Vec4::ONE), lamp, false),
        (ball(3.0), glowing, lamp - Vec3::Z * 4.0, false),
    ];
    facing_the_wall(|rig| {
        for (index, (mesh, material, at, shines)) in cases.into_iter().enumerate() {
            for light in [point(1000.0), spot(0.7, 0.8, 1000.0)] {
                let mut content = wall();
                place_at(&mut content, mesh.clone(), material.clone(), at);
                add_light(&mut content, light, lamp, Vec3::NEG_Z);
                let found = brightness(&rig.picture(&mut content), 42, 32);
                assert!(if shines { found > 0.5 } else { found == 0.0 }, "{found} in case {index}");
            }
        }
    });
}
