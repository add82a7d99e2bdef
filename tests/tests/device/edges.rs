//! The edges of triangles under MSAA, and what lies in a face.

use fire_core::glam::{Quat, Vec3, Vec4};
use fire_core::*;
use fire_tests::device::*;

/// A rectangle whose right edge runs through the middle of column 16.
fn to_half_a_pixel() -> MeshData {
    let mut mesh = rectangle(0..16, 0..SIDE);
    mesh.positions.iter_mut().for_each(|at| at.x *= 16.45 / 16.0);
    mesh
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_partly_covered_pixel_reads_no_texel_beyond_its_triangle() {
    let mut content = SceneContent::new();
    // The texture repeats, so just past the green edge lies red.
    let material = textured(unfiltered(&mut content, texture(2, &[RED, GREEN])));
    place(&mut content, to_half_a_pixel(), material, 0.0);
    let picture = on_device(|rig| {
        rig.view.samples = 4;
        rig.picture(&mut content)
    });
    assert_eq!(picture.pixel(16, 5).unwrap(), encode(Vec3::Y / 2.0));
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_very_bright_edge_is_as_smooth_as_a_white_one() {
    let mut material = Material::new(Vec4::W, 0.0, 1.0);
    (material.emissive, material.emissive_strength) = (Vec3::ONE, 1000.0);
    let mut content = SceneContent::new();
    place(&mut content, to_half_a_pixel(), material, 0.0);
    let picture = on_device(|rig| {
        (rig.view.samples, rig.view.tone_mapping) = (4, ToneMapping::Auto);
        rig.picture(&mut content)
    });
    let edge = encode(Vec3::splat(0.5));
    assert_picture(&picture, 1, |x, _| [WHITE, edge, BLACK][(x as usize).clamp(15, 17) - 15]);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn lines_and_labels_that_lie_in_a_slanted_face_are_whole() {
    let mut line =
        MeshData::new(vec![Vec3::new(3.0, 4.3, 0.0), Vec3::new(29.0, 27.9, 0.0)], vec![0, 1]);
    line.topology = Topology::Lines;
    let label = |alpha_mode, alpha| {
        let mut material = flat(RED);
        (material.alpha_mode, material.base_color.w) = (alpha_mode, alpha);
        (rectangle(7..23, 9..20), material)
    };
    let marks = [
        (line, flat(RED)),
        label(AlphaMode::Mask, 1.0),
        label(AlphaMode::Blend, 1.0),
        label(AlphaMode::Blend, 0.5),
    ];
    on_device(|rig| {
        for (samples, (mesh, material)) in
            [1, 4].into_iter().flat_map(|it| marks.clone().map(|mark| (it, mark)))
        {
            rig.view.samples = samples;
            let turn = Quat::from_rotation_y(0.7) * Quat::from_rotation_x(0.5);
            let mut content = SceneContent::new();
            let mark = place(&mut content, mesh, material, 0.0);
            content.scene.set_rotation(mark, turn).unwrap();
            let alone = rig.picture(&mut content);
            assert!(alone.rgba8().iter().step_by(4).any(|&red| red > 0));
            let face = place(&mut content, backdrop(), flat(BLACK), 0.0);
            content.scene.set_rotation(face, turn).unwrap();
            assert!(rig.picture(&mut content) == alone, "with {samples} samples");
        }
    });
}

/// Draws the labels in one plane, and then 0.5 apart along the line of sight, which must look the same.
fn assert_stacks_as_if_apart(rig: &mut Rig, stack: &[(u8, AlphaMode, Pixel)]) {
    let parallel = rig.view.camera;
    let eye = Vec3::new(16.0, 16.0, 60.0);
    let lens = Projection::perspective(0.6, 0.1);
    let perspective = Camera::new(eye, Quat::IDENTITY, lens).unwrap();
    let turns = [(0.0, 0.0), (0.004, 0.001), (0.7, 0.5), (-0.3, 1.0), (1.35, -0.2)];
    for (camera, samples) in [(parallel, 1), (parallel, 4), (perspective, 1), (perspective, 4)] {
        (rig.view.camera, rig.view.samples) = (camera, samples);
        for (yaw, pitch) in turns {
            let turn = Quat::from_rotation_y(yaw) * Quat::from_rotation_x(pitch);
            let [together, apart] = [0.0, 0.5].map(|gap| {
                let mut content = SceneContent::new();
                // The topmost comes first, so that scene order is of no help.
                for (index, &(layer, alpha_mode, color)) in stack.iter().enumerate().rev() {
                    let inset = 3 * index as u32;
                    let mut mesh = rectangle(inset..SIDE - inset, inset + 1..SIDE - inset);
                    let lift = gap * index as f32;
                    for at in &mut mesh.positions {
                        *at = turn * (*at - eye.with_z(0.0)) + eye.with_z(0.0);
                        *at += if camera == parallel { Vec3::Z } else { (eye - *at) / 64.0 } * lift;
                    }
                    mesh.label_layer = if gap == 0.0 { layer } else { 0 };
                    let mut material = flat(color);
                    material.alpha_mode = alpha_mode;
                    place(&mut content, mesh, material, 0.0);
                }
                rig.picture(&mut content)
            });
            assert_ne!(apart.pixel(16, 16).unwrap(), BLACK);
            let (found, expected) = (together.rgba8().chunks(4), apart.rgba8().chunks(4));
            // Half-covered pixels lie between two bytes.
            let differs =
                |(a, b): &(&[u8], &[u8])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 1);
            let wrong = found.zip(expected).filter(differs).count();
            assert_eq!(wrong, 0, "{stack:?} at {yaw}, {pitch} with {samples} samples, {camera:?}");
        }
    }
    rig.view.camera = parallel;
}

#[test]
#[ignore = "needs a Vulkan device"]
fn solid_labels_are_drawn_in_the_order_of_their_layers() {
    use AlphaMode::{Blend, Mask, Opaque};
    on_device(|rig| {
        let colors = [WHITE, RED, GREEN, BLUE, WHITE];
        let stack =
            [0, 1, 2, 3, 200].map(|layer| (layer, Opaque, colors[usize::from(layer.min(4))]));
        assert_stacks_as_if_apart(rig, &stack);
        let stack = [(1, Opaque, WHITE), (1, Mask, RED), (2, Opaque, GREEN), (2, Blend, BLUE)];
        assert_stacks_as_if_apart(rig, &stack);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn blended_labels_are_drawn_once_each_in_the_order_of_their_layers() {
    use AlphaMode::{Blend, Opaque};
    let [red, green, blue] = [RED, GREEN, BLUE].map(|[r, g, b, _]| [r, g, b, 128]);
    on_device(|rig| {
        let stack = [
            (0, Blend, red),
            (1, Blend, blue),
            (2, Blend, green),
            (3, Blend, red),
            (4, Blend, blue),
        ];
        assert_stacks_as_if_apart(rig, &stack);
        let mixed = [
            (0, Opaque, WHITE),
            (1, Blend, red),
            (2, Opaque, GREEN),
            (2, Blend, blue),
            (3, Blend, red),
        ];
        assert_stacks_as_if_apart(rig, &mixed);
        rig.view.transparent_layers = 2;
        assert_stacks_as_if_apart(rig, &stack[..4]);
    });
}
