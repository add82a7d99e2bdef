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
