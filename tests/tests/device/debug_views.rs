//! Views of one property of the surfaces.

use fire_core::glam::{Vec3, Vec4};
use fire_core::*;
use fire_tests::device::*;

#[test]
#[ignore = "needs a Vulkan device"]
fn each_property_comes_out_as_its_own_bytes_whatever_the_look() {
    let mut content = SceneContent::new();
    let mut mesh = backdrop();
    mesh.normals = vec![Vec3::new(0.6, 0.0, 0.8); 4];
    let mut material = Material::default();
    (material.base_color, material.roughness) = (Vec4::new(decode(200), 1.0, 0.0, 1.0), 0.5);
    let finish = unfiltered(&mut content, texture(1, &[[0, 102, 0, 255]]));
    material.set_texture(TextureSlot::MetallicRoughness, Some(finish));
    place(&mut content, mesh, material, 0.0);
    place(&mut content, rectangle(0..8, 0..SIDE), flat(BLUE), 1.0);
    on_device(|rig| {
        (rig.view.exposure, rig.view.tone_mapping) = (5.0, ToneMapping::Aces);
        for (shown, samples, unlit, lit) in [
            (DebugView::Normals, 1, [128, 128, 255, 255], [204, 128, 230, 255]),
            (DebugView::BaseColor, 4, BLUE, [200, 255, 0, 255]),
            (DebugView::Roughness, 1, WHITE, [51, 51, 51, 255]),
        ] {
            (rig.view.debug_view, rig.view.samples) = (Some(shown), samples);
            assert_picture(&rig.picture(&mut content), 1, |x, _| if x < 8 { unlit } else { lit });
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_wireframe_shows_the_edge_between_coplanar_triangles_but_no_hidden_one() {
    let mut content = SceneContent::new();
    place(&mut content, backdrop(), flat(RED), 0.0);
    place(&mut content, rectangle(20..28, 2..10), flat(RED), -1.0);
    on_device(|rig| {
        rig.view.debug_view = Some(DebugView::Wireframe);
        let picture = rig.picture(&mut content);
        let surface = picture.pixel(2, 2).unwrap();
        for (x, y) in (0..SIDE).flat_map(|x| (0..SIDE).map(move |y| (x, y))) {
            let found = picture.pixel(x, SIDE - 1 - y).unwrap();
            match x.abs_diff(y) {
                0 => assert!(found[0] > surface[0] + 60, "no line at {x}, {y}: {found:?}"),
                1 => {}
                _ => assert_eq!(found, surface, "at {x}, {y}"),
            }
        }
    });
}
