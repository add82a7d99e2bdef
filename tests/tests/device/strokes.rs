//! Wide lines and points, and feature edges.

use fire_core::glam::{Quat, Vec2, Vec3};
use fire_core::*;
use fire_tests::device::*;
use std::f32::consts::PI;

fn stroke(topology: Topology, positions: &[Vec3], width: f32) -> MeshData {
    let mut data = MeshData::new(positions.to_vec(), Vec::new());
    (data.topology, data.width) = (topology, Some(width));
    data
}

fn ink(picture: &Picture) -> f32 {
    picture.rgba8().iter().step_by(4).map(|&red| decode(red)).sum()
}

#[test]
#[ignore = "needs a Vulkan device"]
fn lines_and_points_cover_their_width_with_round_ends() {
    on_device(|rig| {
        rig.view.samples = 4;
        let middle = Vec3::new(16.2, 15.9, 0.0);
        for (width, angle) in [(1.5, 0.3), (3.0, 0.0), (6.0, 2.0), (12.0, 4.0)] {
            let half = (8.0 * Vec2::from_angle(angle)).extend(5.0);
            let disc = PI * width * width / 4.0;
            let shapes = [
                (Topology::Lines, &[middle - half, middle + half][..], disc + 16.0 * width),
                (Topology::Lines, &[middle - Vec3::Z, middle + Vec3::Z], disc),
                (Topology::Points, &[middle], disc),
            ];
            for (topology, positions, area) in shapes {
                let mut content = SceneContent::new();
                place(&mut content, stroke(topology, positions, width), flat(WHITE), 0.0);
                let found = ink(&rig.picture(&mut content));
                assert!(
                    (found - area).abs() < 0.06 * area + 0.5,
                    "{positions:?} {width}: {found}, not {area}"
                );
            }
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_wide_line_just_outside_the_picture_reaches_into_it() {
    let side = SIDE as f32;
    on_device(|rig| {
        for [from, to] in [
            [Vec2::new(-3.0, -9.0), Vec2::new(-3.0, 99.0)],
            [Vec2::new(-9.0, side + 3.0), Vec2::new(99.0, side + 3.0)],
        ] {
            let (mut content, ends) = (SceneContent::new(), [from, to].map(|it| it.extend(0.0)));
            place(&mut content, stroke(Topology::Lines, &ends, 10.0), flat(WHITE), 0.0);
            assert_eq!(ink(&rig.picture(&mut content)), 2.0 * side, "{from}");
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_line_that_passes_behind_the_eye_keeps_its_width_over_the_floor_that_it_lies_in() {
    let mut content = SceneContent::new();
    let ends = [Vec3::Z * 50.0, Vec3::Z * -50.0];
    place(&mut content, stroke(Topology::Lines, &ends, 6.0), flat(RED), 0.0);
    place(&mut content, MeshData::plane(Vec2::splat(100.0)), flat(BLUE), 0.0);
    on_device(|rig| {
        rig.view.camera =
            Camera::new(Vec3::Y, Quat::IDENTITY, Projection::perspective(1.0, 0.1)).unwrap();
        let picture = rig.picture(&mut content);
        for y in [22, 31] {
            let red: Vec<_> = (0..SIDE).filter(|&x| picture.pixel(x, y) == Some(RED)).collect();
            assert_eq!(red, [13, 14, 15, 16, 17, 18], "in row {y}");
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn feature_edges_frame_a_box_and_follow_its_morph() {
    let mut data = MeshData::cuboid(Vec3::splat(16.0));
    let mut shift = MorphTarget::default();
    shift.positions = vec![Vec3::X * 4.0; data.positions.len()];
    data.morph_targets.push(shift);
    let mut content = SceneContent::new();
    let edges = Mesh::new(data.clone()).unwrap().feature_edges(0.5, 2.0).unwrap().unwrap();
    let node = place(&mut content, data, flat(BLUE), 0.0);
    let faces = content.scene.drawables(node).unwrap().next().unwrap();
    let edges = Drawable::new(
        content.assets.add_mesh(edges),
        content.assets.add_material(flat(RED)).unwrap(),
    );
    content.scene.set_drawables(node, &[faces, edges]).unwrap();
    content.scene.set_translation(node, Vec3::new(16.0, 16.0, 0.0)).unwrap();
    content.scene.set_morph_weights(node, &[1.0]).unwrap();
    let picture = render(&mut content);
    for x in 0..SIDE {
        let expected = match x {
            11 | 12 | 27 | 28 => RED,
            13..27 => BLUE,
            _ => BLACK,
        };
        assert_eq!(picture.pixel(x, 16), Some(expected), "at {x}");
    }
}
