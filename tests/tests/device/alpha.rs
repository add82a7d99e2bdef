//! What alpha does in each mode.

use fire_core::glam::{Quat, Vec3};
use fire_core::*;
use fire_tests::device::*;
use std::f32::consts::PI;

fn with_alpha(color: Pixel, alpha_mode: AlphaMode, alpha: f32) -> Material {
    let mut material = flat(color);
    (material.alpha_mode, material.base_color.w) = (alpha_mode, alpha);
    material
}

#[test]
#[ignore = "needs a Vulkan device"]
fn an_opaque_material_ignores_alpha() {
    let mut content = SceneContent::new();
    place(&mut content, backdrop(), with_alpha(RED, AlphaMode::Opaque, 0.0), 0.0);
    assert_picture(&render(&mut content), 0, |_, _| RED);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_mask_drops_texels_below_the_cutoff_and_shows_what_is_behind() {
    let mut content = SceneContent::new();
    let texels = [0, 70, 80, 255].map(|alpha| [255, 0, 0, alpha]);
    let mut material = textured(unfiltered(&mut content, texture(4, &texels)));
    (material.alpha_mode, material.alpha_cutoff) = (AlphaMode::Mask, 0.3);
    place(&mut content, backdrop(), material, 1.0);
    place(&mut content, backdrop(), flat(BLUE), 0.0);
    assert_rectangles(&render(&mut content), &[(0..16, 0..32, BLUE), (16..32, 0..32, RED)]);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_mask_keeps_alpha_equal_to_the_cutoff() {
    let mut content = SceneContent::new();
    place(&mut content, rectangle(0..8, 0..8), with_alpha(RED, AlphaMode::Mask, 0.5), 0.0);
    place(&mut content, rectangle(8..16, 0..8), with_alpha(RED, AlphaMode::Mask, 0.499), 0.0);
    assert_rectangles(&render(&mut content), &[(0..8, 0..8, RED)]);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn blended_surfaces_are_drawn_furthest_first_from_either_side() {
    let mut content = SceneContent::new();
    for (color, z) in [(GREEN, 0.0), (RED, 10.0), (BLUE, -10.0)] {
        let mut material = with_alpha(color, AlphaMode::Blend, 0.5);
        material.double_sided = true;
        place(&mut content, backdrop(), material, z);
    }
    on_device(|rig| {
        assert_picture(&rig.picture(&mut content), 2, |_, _| encode(Vec3::new(0.5, 0.25, 0.125)));
        let (front, turned) = (rig.view.camera, Quat::from_rotation_y(PI));
        let behind = front.position().with_z(-100.0);
        rig.view.camera = Camera::new(behind, turned, front.projection()).unwrap();
        assert_picture(&rig.picture(&mut content), 2, |_, _| encode(Vec3::new(0.125, 0.25, 0.5)));
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_blended_surface_tints_what_is_behind_and_hides_behind_what_is_in_front() {
    let mut content = SceneContent::new();
    place(&mut content, backdrop(), with_alpha(RED, AlphaMode::Blend, 0.25), 0.0);
    place(&mut content, rectangle(0..16, 0..32), flat(GREEN), 1.0);
    place(&mut content, rectangle(16..32, 0..32), flat(BLUE), -1.0);
    let tinted = encode(Vec3::new(0.25, 0.0, 0.75));
    assert_picture(&render(&mut content), 1, |x, _| if x < 16 { GREEN } else { tinted });
}
