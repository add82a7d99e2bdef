//! Shapes land on the right pixels, and hide each other rightly.

use fire_core::glam::{Quat, Vec3};
use fire_core::*;
use fire_tests::device::*;
use std::f32::consts::{FRAC_PI_2, PI};

#[test]
#[ignore = "needs a Vulkan device"]
fn up_is_up_and_right_is_right() {
    let mut content = SceneContent::new();
    place(&mut content, rectangle(20..30, 24..32), flat(RED), 0.0);
    let picture = render(&mut content);
    assert_eq!(picture.pixel(25, 0), Some(RED), "the first row is the top one");
    assert_rectangles(&picture, &[(20..30, 24..32, RED)]);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_child_is_scaled_turned_and_moved_by_its_parent() {
    let mut content = SceneContent::new();
    let child = place(&mut content, rectangle(0..4, 0..2), flat(RED), 0.0);
    content.scene.set_translation(child, Vec3::X).unwrap();
    let transform = Transform {
        translation: Vec3::new(20.0, 10.0, 0.0),
        rotation: Quat::from_rotation_z(FRAC_PI_2),
        scale: Vec3::new(2.0, 3.0, 1.0),
    };
    let parent = content.scene.add_node(None, transform).unwrap();
    content.scene.set_parent(child, parent).unwrap();
    assert_rectangles(&render(&mut content), &[(14..20, 12..20, RED)]);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_nearer_surface_wins_in_any_order() {
    on_device(|rig| {
        let layers = [(0..20, RED, -50.0), (8..24, GREEN, 0.0), (16..32, BLUE, 0.01)];
        for order in [[0, 1, 2], [2, 1, 0], [1, 2, 0]] {
            let mut content = SceneContent::new();
            for (x, color, z) in order.map(|index| layers[index].clone()) {
                place(&mut content, rectangle(x, 0..32), flat(color), z);
            }
            assert_rectangles(
                &rig.picture(&mut content),
                &layers.clone().map(|(x, color, _)| (x, 0..32, color)),
            );
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn perspective_shrinks_with_distance_and_sees_nothing_behind() {
    let mut content = SceneContent::new();
    place(&mut content, rectangle(0..8, 0..8), flat(GREEN), -32.0);
    place(&mut content, rectangle(0..8, 0..8), flat(RED), -16.0);
    place(&mut content, rectangle(0..8, 0..8), flat(BLUE), 16.0);
    let nearest = place(&mut content, rectangle(0..1, 0..1), flat(WHITE), -8.0);
    on_device(|rig| {
        // At a right angle, something as large as its distance spans half of the picture.
        let projection = Projection::perspective(FRAC_PI_2, 0.1);
        rig.view.camera = Camera::new(Vec3::ZERO, Quat::IDENTITY, projection).unwrap();
        let expected = [(16..24, 16..24, RED), (16..18, 16..18, WHITE)];
        assert_rectangles(&rig.picture(&mut content), &expected);
        content.scene.remove_node(nearest).unwrap();
        assert_rectangles(&rig.picture(&mut content), &expected[..1]);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn back_faces_show_only_when_double_sided() {
    let mut content = SceneContent::new();
    for (y, double_sided) in [(0..8, false), (8..16, true)] {
        let mut material = flat(RED);
        material.double_sided = double_sided;
        place(&mut content, rectangle(0..8, y.clone()), material.clone(), 0.0);
        let turned = place(&mut content, rectangle(0..8, y), material, 0.0);
        content.scene.set_rotation(turned, Quat::from_rotation_y(PI)).unwrap();
        content.scene.set_translation(turned, Vec3::X * 32.0).unwrap();
    }
    assert_rectangles(&render(&mut content), &[(0..8, 0..16, RED), (24..32, 8..16, RED)]);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_mirrored_node_keeps_its_front_as_its_scale_changes() {
    let mut content = SceneContent::new();
    let plain = place(&mut content, rectangle(0..4, 0..4), flat(RED), 0.0);
    let drawables: Vec<_> = content.scene.drawables(plain).unwrap().collect();
    let middle = Transform::from_translation(Vec3::new(16.0, 16.0, 0.0));
    let twin = content.scene.add_node(None, middle).unwrap();
    content.scene.set_drawables(twin, &drawables).unwrap();
    on_device(|rig| {
        for (scale, x, y) in [
            (Vec3::ONE, 16..20, 16..20),
            (Vec3::new(-1.0, 1.0, 1.0), 12..16, 16..20),
            (Vec3::new(-1.0, -1.0, 1.0), 12..16, 12..16),
            // A mirror in depth turns the front away.
            (Vec3::new(1.0, 1.0, -1.0), 0..0, 0..0),
            (Vec3::new(1.0, -1.0, 1.0), 16..20, 12..16),
        ] {
            content.scene.set_scale(twin, scale).unwrap();
            assert_rectangles(&rig.picture(&mut content), &[(0..4, 0..4, RED), (x, y, RED)]);
        }
    });
}

fn unindexed(topology: Topology, corners: &[[f32; 2]]) -> MeshData {
    let mut mesh =
        MeshData::new(corners.iter().map(|&[x, y]| Vec3::new(x, y, 0.0)).collect(), vec![]);
    mesh.topology = topology;
    mesh
}

#[test]
#[ignore = "needs a Vulkan device"]
fn lines_are_one_pixel_wide() {
    let mut content = SceneContent::new();
    // They end outside the picture, since drivers differ on a line's last pixel.
    let corners = [[-4.0, 5.5], [36.0, 5.5], [20.5, 36.0], [20.5, -4.0]];
    place(&mut content, unindexed(Topology::Lines, &corners), flat(GREEN), 0.0);
    assert_rectangles(&render(&mut content), &[(0..32, 5..6, GREEN), (20..21, 0..32, GREEN)]);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn points_are_one_pixel_across() {
    let mut content = SceneContent::new();
    let corners = [[3.5, 4.5], [30.5, 17.5]];
    place(&mut content, unindexed(Topology::Points, &corners), flat(BLUE), 0.0);
    assert_rectangles(&render(&mut content), &[(3..4, 4..5, BLUE), (30..31, 17..18, BLUE)]);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn indices_reach_past_sixteen_bits() {
    let mut content = SceneContent::new();
    let shown = rectangle(4..12, 4..12);
    let mut positions = vec![Vec3::ZERO; 70_000];
    positions.extend(shown.positions);
    let indices = shown.indices.iter().map(|index| index + 70_000).collect();
    place(&mut content, MeshData::new(positions, indices), flat(RED), 0.0);
    assert_rectangles(&render(&mut content), &[(4..12, 4..12, RED)]);
}
